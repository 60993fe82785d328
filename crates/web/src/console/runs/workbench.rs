//! What a workbench's model may spend: in reading its text, and on questions about its conflicts.

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::pipelines::relations::estimate_conflict;
use tacit_app::workbench;
use tacit_app::workbench::model;
use tacit_app::workbench::model::{Reading, SuggestionTarget};
use tacit_base::error::Result;
use tacit_llm::ModelConfig;
use tacit_store::workbench::Workbench;

use super::spending;
use super::spending::SpendingView;
use crate::console::form::FormState;
use crate::console::request::ConsoleRequest;

/// From the fields of `spending.budget` and the box for an estimate. Faults are noted in `form`.
pub fn reading<'a>(form: &mut FormState, model: &'a ModelConfig, seek: SuggestionTarget) -> Reading<'a> {
    let options = spending::job_options(form, Some(model));
    Reading { model, seek, options, only_prepare: form.is_ticked("estimate") }
}

/// Gives the path of the page to go on to: the run's, if its estimate is to be read first.
pub async fn start_reading(
    request: &ConsoleRequest,
    workbench: &Workbench,
    reading: &Reading<'_>,
) -> Result<String> {
    let run = model::start_reading(request.store(), request.actor(), workbench, reading).await?;
    if reading.only_prepare && !run.finished {
        return Ok(format!("/run/{}", run.name));
    }
    Ok(format!("/workbench/{}", workbench.name.as_deref().unwrap_or_default()))
}

pub async fn questions(request: ConsoleRequest) -> Result<HttpResponse> {
    show(&request, None).await
}

pub async fn set_budget(request: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let name = request.part("workbench");
    let workbench = workbench::named(request.store(), request.actor(), name).await?;
    let earlier = model::questions_status(request.store(), workbench.id).await?.policy;
    let prices = earlier.prices.or(request.server.config.models.iter().find_map(|model| model.prices));
    let budget = spending::budget(&mut form, prices);
    if !form.is_valid() {
        return show(&request, Some(form)).await;
    }
    model::set_questions_budget(request.store(), request.actor(), &workbench, budget).await?;
    request.flash("The budget is set.", &format!("/workbench/{name}/questions")).await
}

/// `refused` is a budget that was sent with faults.
async fn show(request: &ConsoleRequest, refused: Option<FormState>) -> Result<HttpResponse> {
    let workbench = workbench::named(request.store(), request.actor(), request.part("workbench")).await?;
    let job = model::questions_status(request.store(), workbench.id).await?;
    let view = json!({
        "name": workbench.name,
        "usage": job.tally.to_string(),
        "spending": SpendingView::for_any_model(request.store(), &job, &request.server.config, Some(estimate_conflict())).await?,
    });
    let form = refused.unwrap_or_else(|| spending::form_of(job.policy.budget));
    request.form_page("runs/questions", view, &form).await
}
