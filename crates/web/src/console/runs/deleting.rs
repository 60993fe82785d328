//! Deleting a run. A run has no owner, so a finished one is left to administrators.

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use serde_json::json;
use tacit_app::accounts::{Actor, Rank};
use tacit_app::pipelines;
use tacit_base::error::Result;
use tacit_store::runs::RunSummary;

use crate::console::erasing::{is_confirmed, or_refusal_reason, with_traces};
use crate::console::form::FormState;
use crate::console::request::ConsoleRequest;
use crate::offload;

pub async fn ask(visit: ConsoleRequest) -> Result<HttpResponse> {
    show(&visit, &FormState::default()).await
}

async fn show(visit: &ConsoleRequest, form: &FormState) -> Result<HttpResponse> {
    let run = visit.store().read().await?.run(visit.part("run")).await?;
    if let Some(reason) = refusal(visit, &run) {
        return visit.problem(StatusCode::FORBIDDEN, &reason);
    }
    let (_, obstacle) = or_refusal_reason(pipelines::deletable(visit.store(), &run.name).await)?;
    let view = json!({ "run": run, "unit": run.kind.unit(), "obstacle": obstacle });
    visit.form_page("runs/delete", view, form).await
}

pub async fn delete(visit: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let name = visit.part("run");
    // Before anything else, as the obstacles name studies.
    let stored = visit.store().read().await?.run(name).await?;
    if let Some(reason) = refusal(&visit, &stored) {
        return visit.problem(StatusCode::FORBIDDEN, &reason);
    }
    pipelines::deletable(visit.store(), name).await?;
    if stored.finished && !is_confirmed(&mut form) {
        return show(&visit, &form).await;
    }

    let (store, account, now) = (visit.store().clone(), visit.who.clone(), visit.now);
    let forgets_replies = form.is_ticked("forget_replies");
    let deleting = async move || {
        pipelines::delete(&store, Actor::Account(&account), &stored, forgets_replies, now).await
    };
    let traces = offload::queue(deleting).await?;
    visit.flash(&with_traces(&format!("Deleted the run `{name}`."), &traces), "/runs").await
}

fn refusal(visit: &ConsoleRequest, run: &RunSummary) -> Option<String> {
    visit.who.rank.require_at_least(Rank::Administrator).err().filter(|_| run.finished)
}
