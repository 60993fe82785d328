//! The table of the API's routes. A handler can only be reached through the guard it was entered under,
//! and no file that it gives can miss the audit log.

use std::collections::BTreeMap;
use std::rc::Rc;

use actix_web::http::{Method, StatusCode, header};
use actix_web::{HttpRequest, HttpResponse, web};
use futures_util::future::LocalBoxFuture;
use tacit_app::accounts::{Rank, Role, members};
use tacit_app::studies;
use tacit_store::studies::Study;

use super::call::{ApiError, ApiRequest, ApiResult};
use crate::{AppState, downloads};

#[derive(Default)]
pub struct ApiRouter {
    pub(super) entries: Vec<ApiRoute>,
}

pub(super) struct ApiRoute {
    pub method: Method,
    /// Below the API's root.
    pub path: String,
    handler: ApiHandler,
}

type ApiHandler = Rc<dyn Fn(ApiRequest) -> LocalBoxFuture<'static, ApiResult>>;

/// Routes that share a guard: a least [`Rank`], or a least [`Role`] in the study that the path names.
pub struct ApiRouteGroup<'a, G> {
    table: &'a mut ApiRouter,
    least: G,
}

impl ApiRouter {
    pub fn open_to<G>(&mut self, least: G) -> ApiRouteGroup<'_, G> {
        ApiRouteGroup { table: self, least }
    }

    pub(super) fn install(self, config: &mut web::ServiceConfig) {
        let mut by_path: BTreeMap<String, Vec<ApiRoute>> = BTreeMap::new();
        self.entries.into_iter().for_each(|entry| by_path.entry(entry.path.clone()).or_default().push(entry));
        for (path, entries) in by_path {
            let entries: Rc<[ApiRoute]> = entries.into();
            let handle = move |server, request, payload| serve(Rc::clone(&entries), server, request, payload);
            config.service(web::resource(path).to(handle));
        }
    }
}

impl ApiRouteGroup<'_, Rank> {
    pub fn get(self, path: &str, handler: impl AsyncFn(ApiRequest) -> ApiResult + Copy + 'static) -> Self {
        self.on(Method::GET, path, handler)
    }

    pub fn on(
        self,
        method: Method,
        path: &str,
        handler: impl AsyncFn(ApiRequest) -> ApiResult + Copy + 'static,
    ) -> Self {
        let least = self.least;
        let handler: ApiHandler = Rc::new(move |call| {
            Box::pin(async move {
                call.account.rank.require_at_least(least).map_err(ApiError::forbidden)?;
                handler(call).await
            })
        });
        self.table.entries.push(ApiRoute { method, path: path.to_owned(), handler });
        self
    }
}

/// Paths go on from `/studies/{study}`.
impl ApiRouteGroup<'_, Role> {
    pub fn get(
        self,
        path: &str,
        handler: impl AsyncFn(ApiRequest, Study) -> ApiResult + Copy + 'static,
    ) -> Self {
        self.on(Method::GET, path, handler)
    }

    pub fn on(
        self,
        method: Method,
        path: &str,
        handler: impl AsyncFn(ApiRequest, Study) -> ApiResult + Copy + 'static,
    ) -> Self {
        let least = self.least;
        let handler: ApiHandler = Rc::new(move |mut call| {
            Box::pin(async move {
                let study = admit(&mut call, least).await?;
                handler(call, study).await
            })
        });
        self.table.entries.push(ApiRoute { method, path: format!("/studies/{{study}}{path}"), handler });
        self
    }
}

/// To an outsider, a study that exists looks like one that does not.
async fn admit(call: &mut ApiRequest, least: Role) -> Result<Study, ApiError> {
    let unknown = || ApiError::new(StatusCode::NOT_FOUND, "you are not a member of any study of that name.");
    let found = members::study(call.store(), &call.account, call.part("study")).await?;
    let (study, role) = found.ok_or_else(unknown)?;
    role.require_at_least(least).map_err(ApiError::forbidden)?;
    call.role = Some(role);
    Ok(study)
}

/// The body is left to the handler, so that a stranger's is never read.
async fn serve(
    entries: Rc<[ApiRoute]>,
    server: web::Data<AppState>,
    request: HttpRequest,
    payload: web::Payload,
) -> HttpResponse {
    let Some(entry) = entries.iter().find(|entry| entry.method == request.method()) else {
        let allowed = entries.iter().map(|entry| entry.method.as_str()).collect::<Vec<_>>().join(", ");
        let refusal = ApiError::new(StatusCode::METHOD_NOT_ALLOWED, format!("this address takes {allowed}."));
        return refusal.into_response_with((header::ALLOW, allowed));
    };

    let outcome = match ApiRequest::begin(server, request.clone(), payload).await {
        Ok(call) => handle(entry, call, request.match_info().get("study")).await,
        Err(refusal) => Err(refusal),
    };
    outcome.unwrap_or_else(|refusal| refusal.logged(&request).into_response())
}

async fn handle(route: &ApiRoute, call: ApiRequest, study: Option<&str>) -> ApiResult {
    let requester = call.requester();
    let response = (route.handler)(call).await?;
    if let Some(file) = downloads::name_to_log(&response) {
        studies::results::downloads::record(&requester.store, requester.actor(), study, &file, requester.now)
            .await?;
    }
    Ok(response)
}
