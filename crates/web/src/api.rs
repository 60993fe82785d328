//! The JSON API, for scripts. `templates/api/openapi.toml` describes it, and tests hold the two together.

mod call;
mod cohorts;
mod data;
mod drafts;
mod payments;
mod router;
mod runs;
mod studies;
#[cfg(test)]
mod tests;

use actix_web::http::StatusCode;
use actix_web::{HttpResponse, web};
use serde_json::{Value, json};
use tacit_app::accounts::Rank;
use tacit_base::error::{Error, Result};

use self::call::{ApiError, ApiRequest, ApiResult, reply};
use self::router::ApiRouter;
use crate::failure::HttpResult;
use crate::{AppState, Site, TEMPLATES};

/// Within a version, routes and keys are only ever added.
pub(super) const ROOT: &str = "/api/v1";

pub fn routes(config: &mut web::ServiceConfig) {
    let unknown = async || {
        let message = format!("the API has no such address. {ROOT}/openapi.json lists those that it has.");
        ApiError::new(StatusCode::NOT_FOUND, message).into_response()
    };
    let served = web::scope(ROOT).route("/openapi.json", web::get().to(describe));
    let served = served.configure(|config| table().install(config));
    config.service(served.default_service(web::to(unknown)));
}

pub fn description_link(site: &Site) -> String {
    site.url(&format!("{ROOT}/openapi.json"))
}

fn table() -> ApiRouter {
    let mut table = ApiRouter::default();
    table.open_to(Rank::Guest).get("/account", account);
    [runs::routes, studies::routes, cohorts::routes, payments::routes, data::routes]
        .into_iter()
        .for_each(|add| add(&mut table));
    table
}

async fn describe(server: web::Data<AppState>) -> HttpResult {
    let mut description = description()?;
    description["servers"] = json!([{ "url": server.site.url(ROOT) }]);
    Ok(HttpResponse::Ok().json(description))
}

fn description() -> Result<Value> {
    toml::from_str(&TEMPLATES.text("api/openapi.toml")?).map_err(Error::internal)
}

async fn account(call: ApiRequest) -> ApiResult {
    let account = &call.account;
    reply(json!({ "email": account.email, "name": account.name, "rank": account.rank, "token": call.token }))
}
