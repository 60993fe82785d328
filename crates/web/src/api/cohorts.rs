//! A study's cohorts, and their invitations.

use actix_web::HttpResponse;
use actix_web::http::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use tacit_app::accounts::Role;
use tacit_app::studies::fieldwork::panel::organising;
use tacit_app::studies::fieldwork::{cohorts, invitations};
use tacit_base::error::{Error, Result};
use tacit_files::tabular::InputFile;
use tacit_forms::definition::Cohort;
use tacit_store::studies::Study;
use tacit_store::studies::cohorts::StoredCohort;

use super::call::{ApiRequest, ApiResult, created, reply, typed};
use super::drafts::{DraftPatch, merged};
use super::router::ApiRouter;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Invitees {
    ids: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Excusal {
    expert: String,
    excused: bool,
}

pub fn routes(table: &mut ApiRouter) {
    table
        .open_to(Role::Organiser)
        .get("/cohorts", list)
        .on(Method::POST, "/cohorts", add)
        .get("/cohorts/{cohort}", show)
        .on(Method::PATCH, "/cohorts/{cohort}", change)
        .on(Method::DELETE, "/cohorts/{cohort}", remove)
        .get("/cohorts/{cohort}/invitations", personal_links)
        .on(Method::POST, "/cohorts/{cohort}/invitations", invite)
        .get("/cohorts/{cohort}/panel", panel)
        .on(Method::POST, "/excusals", excuse);
}

async fn list(call: ApiRequest, study: Study) -> ApiResult {
    let cohorts = cohorts::list(call.store(), call.actor(), &study).await?;
    reply(cohorts.iter().map(|cohort| about(&call, cohort)).collect::<Vec<_>>())
}

async fn show(call: ApiRequest, study: Study) -> ApiResult {
    reply(about(&call, &stored(&call, &study, call.part("cohort")).await?))
}

async fn add(mut call: ApiRequest, study: Study) -> ApiResult {
    let cohort: Cohort = typed(merged(json!({}), call.body().await?))?;
    cohorts::add(call.store(), call.actor(), &study, &cohort, call.now).await?;
    created(about(&call, &stored(&call, &study, &cohort.name).await?))
}

async fn change(mut call: ApiRequest, study: Study) -> ApiResult {
    let changes: DraftPatch = call.body().await?;
    let name = stored(&call, &study, call.part("cohort")).await?.settings.name;
    if changes.get("name").is_some_and(|new| *new != *name) {
        return Err(Error::invalid("a cohort keeps its name. Leave `name` out.").into());
    }

    let apply = |cohort: &mut Cohort| {
        *cohort = typed(merged(json!(cohort), changes))?;
        Ok(())
    };
    cohorts::change(call.store(), call.actor(), &study, &name, apply, call.now).await?;
    show(call, study).await
}

async fn remove(call: ApiRequest, study: Study) -> ApiResult {
    cohorts::remove(call.store(), call.actor(), &study, call.part("cohort"), call.now).await?;
    Ok(HttpResponse::NoContent().finish())
}

async fn invite(mut call: ApiRequest, study: Study) -> ApiResult {
    let Invitees { ids } = call.body().await?;
    let cohort = call.part("cohort").to_owned();

    let invited = call.requester().run(async move |store, actor, now| {
        let rows = Value::from_iter(ids.iter().map(|id| json!({ "id": id }))).to_string();
        let file = InputFile { name: "ids.json", bytes: rows.as_bytes() };
        invitations::invite(store, actor, &study, &cohort, file, now).await
    });
    reply(invited.await?)
}

async fn personal_links(call: ApiRequest, study: Study) -> ApiResult {
    let address = |token: &str| call.server.site.join_link(token);
    reply(
        invitations::links(call.store(), call.actor(), &study, call.part("cohort"), address, call.now)
            .await?,
    )
}

async fn panel(call: ApiRequest, study: Study) -> ApiResult {
    let cohort = call.part("cohort").to_owned();
    panel_of(call, study, cohort).await
}

async fn excuse(mut call: ApiRequest, study: Study) -> ApiResult {
    let Excusal { expert, excused } = call.body().await?;
    let cohort =
        organising::set_excused(call.store(), call.actor(), &study, &expert, excused, call.now).await?;
    panel_of(call, study, cohort).await
}

async fn panel_of(call: ApiRequest, study: Study, cohort: String) -> ApiResult {
    let overview = call
        .requester()
        .run(async move |store, actor, _| organising::overview(store, actor, &study, &cohort).await);
    reply(overview.await?)
}

async fn stored(call: &ApiRequest, study: &Study, name: &str) -> Result<StoredCohort> {
    cohorts::named(call.store(), call.actor(), study, name).await
}

fn about(call: &ApiRequest, StoredCohort { settings, link, .. }: &StoredCohort) -> Value {
    let link = settings.has_shared_link().then(|| call.server.site.cohort_link(link, settings));
    json!({ "name": settings.name, "link": link, "settings": settings })
}
