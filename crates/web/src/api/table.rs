//! The table of the API's routes. A handler can only be reached through the guard it was entered under.

use std::collections::BTreeMap;
use std::rc::Rc;

use actix_web::http::{Method, StatusCode, header};
use actix_web::{HttpRequest, HttpResponse, web};
use futures_util::future::LocalBoxFuture;
use tacit_app::accounts::{Rank, Role, members};
use tacit_store::studies::Study;

use super::call::{Call, Refusal, Reply};
use crate::Server;

#[derive(Default)]
pub struct Table {
    pub(super) entries: Vec<Entry>,
}

pub(super) struct Entry {
    pub method: Method,
    /// Below the API's root.
    pub path: String,
    handler: Handler,
}

type Handler = Rc<dyn Fn(Call) -> LocalBoxFuture<'static, Reply>>;

/// Routes that share a guard: a least [`Rank`], or a least [`Role`] in the study that the path names.
pub struct Guarded<'a, G> {
    table: &'a mut Table,
    least: G,
}

impl Table {
    pub fn open_to<G>(&mut self, least: G) -> Guarded<'_, G> {
        Guarded { table: self, least }
    }

    pub(super) fn install(self, config: &mut web::ServiceConfig) {
        let mut by_path: BTreeMap<String, Vec<Entry>> = BTreeMap::new();
        self.entries.into_iter().for_each(|entry| by_path.entry(entry.path.clone()).or_default().push(entry));
        for (path, entries) in by_path {
            let entries: Rc<[Entry]> = entries.into();
            let handle = move |server, request, payload| serve(Rc::clone(&entries), server, request, payload);
            config.service(web::resource(path).to(handle));
        }
    }
}

impl Guarded<'_, Rank> {
    pub fn get(self, path: &str, handler: impl AsyncFn(Call) -> Reply + Copy + 'static) -> Self {
        self.on(Method::GET, path, handler)
    }

    pub fn on(
        self,
        method: Method,
        path: &str,
        handler: impl AsyncFn(Call) -> Reply + Copy + 'static,
    ) -> Self {
        let least = self.least;
        let handler: Handler = Rc::new(move |call| {
            Box::pin(async move {
                call.account.rank.must_reach(least).map_err(Refusal::forbidden)?;
                handler(call).await
            })
        });
        self.table.entries.push(Entry { method, path: path.to_owned(), handler });
        self
    }
}

/// Paths go on from `/studies/{study}`.
impl Guarded<'_, Role> {
    pub fn get(self, path: &str, handler: impl AsyncFn(Call, Study) -> Reply + Copy + 'static) -> Self {
        self.on(Method::GET, path, handler)
    }

    pub fn on(
        self,
        method: Method,
        path: &str,
        handler: impl AsyncFn(Call, Study) -> Reply + Copy + 'static,
    ) -> Self {
        let least = self.least;
        let handler: Handler = Rc::new(move |mut call| {
            Box::pin(async move {
                let study = admit(&mut call, least).await?;
                handler(call, study).await
            })
        });
        self.table.entries.push(Entry { method, path: format!("/studies/{{study}}{path}"), handler });
        self
    }
}

/// To an outsider, a study that exists looks like one that does not.
async fn admit(call: &mut Call, least: Role) -> Result<Study, Refusal> {
    let unknown = || Refusal::new(StatusCode::NOT_FOUND, "you are not a member of any study of that name.");
    let found = members::study(call.store(), &call.account, call.part("study")).await?;
    let (study, role) = found.ok_or_else(unknown)?;
    role.must_reach(least).map_err(Refusal::forbidden)?;
    call.role = Some(role);
    Ok(study)
}

/// The body is left to the handler, so that a stranger's is never read.
async fn serve(
    entries: Rc<[Entry]>,
    server: web::Data<Server>,
    request: HttpRequest,
    payload: web::Payload,
) -> HttpResponse {
    let Some(entry) = entries.iter().find(|entry| entry.method == request.method()) else {
        let allowed = entries.iter().map(|entry| entry.method.as_str()).collect::<Vec<_>>().join(", ");
        let refusal = Refusal::new(StatusCode::METHOD_NOT_ALLOWED, format!("this address takes {allowed}."));
        return refusal.into_response_with((header::ALLOW, allowed));
    };
    let outcome = match Call::begin(server, request.clone(), payload).await {
        Ok(call) => (entry.handler)(call).await,
        Err(refusal) => Err(refusal),
    };
    outcome.unwrap_or_else(|refusal| refusal.logged(&request).into_response())
}
