//! The audit log: all of it for administrators, and a study's for its organisers.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::accounts::{Actor, Rank, Role};
use tacit_app::server::audit_log;
use tacit_base::error::Result;

use crate::console::request::{ConsoleRequest, StudyRequest};
use crate::console::router::ConsoleRouter;

const PAGE_SIZE: u32 = 100;

pub fn routes(table: &mut ConsoleRouter) {
    table.open_to(Rank::Administrator).get("/log", whole);
    table.open_to(Role::Organiser).get("/log", of_study);
}

async fn whole(request: ConsoleRequest) -> Result<HttpResponse> {
    show(&request, request.actor(), None).await
}

async fn of_study(request: StudyRequest) -> Result<HttpResponse> {
    show(&request, request.actor(), Some(&request.study().name)).await
}

async fn show<Who>(
    request: &ConsoleRequest<Who>,
    actor: Actor<'_>,
    study: Option<&str>,
) -> Result<HttpResponse> {
    let before = request.query()?.text("before").parse().ok();
    let mut entries = audit_log::entries(request.store(), actor, study, before, PAGE_SIZE + 1).await?;

    let has_older = entries.len() > PAGE_SIZE as usize;
    entries.truncate(PAGE_SIZE as usize);
    let older = if has_older { entries.last().map(|entry| entry.id) } else { None };
    request.page("log", json!({ "entries": entries, "older": older })).await
}
