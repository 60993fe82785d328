//! Deleting a run.

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use serde_json::json;
use tacit_app::accounts::Actor;
use tacit_app::pipelines;
use tacit_app::pipelines::queries;
use tacit_base::error::Result;
use tacit_store::runs::RunSummary;

use crate::console::erasing::{is_confirmed, or_refusal_reason, with_traces};
use crate::console::form::FormState;
use crate::console::request::ConsoleRequest;
use crate::offload;

pub async fn ask(request: ConsoleRequest) -> Result<HttpResponse> {
    show(&request, &FormState::default()).await
}

async fn show(request: &ConsoleRequest, form: &FormState) -> Result<HttpResponse> {
    let run = queries::summary(request.store(), request.part("run")).await?;
    if let Some(reason) = refusal(request, &run) {
        return request.problem(StatusCode::FORBIDDEN, &reason);
    }
    let (_, obstacle) = or_refusal_reason(pipelines::deletable(request.store(), &run.name).await)?;
    let view = json!({ "run": run, "unit": run.kind.unit(), "obstacle": obstacle });
    request.form_page("runs/delete", view, form).await
}

pub async fn delete(request: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let name = request.part("run");
    // Before anything else, as the obstacles name studies.
    let stored = queries::summary(request.store(), name).await?;
    if let Some(reason) = refusal(&request, &stored) {
        return request.problem(StatusCode::FORBIDDEN, &reason);
    }
    pipelines::deletable(request.store(), name).await?;
    if stored.finished && !is_confirmed(&mut form) {
        return show(&request, &form).await;
    }

    let store = request.store().clone();
    let account = request.who.clone();
    let now = request.now;
    let forgets_replies = form.is_ticked("forget_replies");
    let deleting = async move || {
        pipelines::delete(&store, Actor::Account(&account), &stored, forgets_replies, now).await
    };
    let traces = offload::queue(deleting).await?;
    request.flash(&with_traces(&format!("Deleted the run `{name}`."), &traces), "/runs").await
}

fn refusal(request: &ConsoleRequest, run: &RunSummary) -> Option<String> {
    pipelines::require_may_delete(request.actor(), run).err().map(|error| error.to_string())
}
