//! Coding a study: how far it has got, a model's suggestions, and the table of codes.

mod context;
mod view;

use actix_web::HttpResponse;
use serde_json::json;
use tacit_app::accounts::{Actor, Role};
use tacit_app::jobs;
use tacit_app::jobs::{JobOptions, JobStage, Submission};
use tacit_app::studies::results::coding;
use tacit_app::studies::results::coding::control::{CodingJob, ROLE_TO_SUGGEST};
use tacit_app::studies::results::coding::{CodingData, Settlement, control, spreadsheet, suggesting};
use tacit_base::error::{ErrorKind, Result};
use tacit_base::text::words::counted;
use tacit_files::tabular::write::TableFormat;
use tacit_forms::codes::CodeQuestion;

use crate::console::form::FormState;
use crate::console::remedies;
use crate::console::request::StudyRequest;
use crate::console::router::ConsoleRouter;
use crate::console::runs::spending;
use crate::console::runs::spending::SpendingView;
use crate::console::upload::UploadedFile;
use crate::{downloads, offload};

const HOME: &str = "/coding";

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Role::Analyst)
        .get(HOME, overview)
        .post("/coding/stop", stop)
        .post("/coding/discard", discard)
        .get("/coding/table", export)
        .upload("/coding/table", spreadsheet::MAX_MEBIBYTES, import)
        .get("/coding/context/{context}", context::page)
        .post("/coding/context/{context}", context::save);
    table.open_to(ROLE_TO_SUGGEST).post("/coding/suggest", suggest);
}

async fn material(request: &StudyRequest) -> Result<CodingData> {
    let store = request.store().clone();
    let study = request.study().clone();
    offload::queue(async move || CodingData::gather(&store, &study, &[]).await).await
}

async fn overview(request: StudyRequest) -> Result<HttpResponse> {
    show(&request, None).await
}

/// `refused` is a form that was sent with faults.
async fn show(request: &StudyRequest, refused: Option<FormState>) -> Result<HttpResponse> {
    let config = &request.server.config;
    // Before the codes: if the job has ended, they then hold all that it did.
    let CodingJob { model, status, outcome } = control::job(request.store(), request.study().id).await?;
    let material = material(request).await?;

    let may_suggest = request.who.role >= ROLE_TO_SUGGEST;
    let wants_estimate = may_suggest && !status.stage.is_live() && !config.models.is_empty();
    let (progress, estimate) = offload::run(async move || {
        if !wants_estimate {
            return Ok((material.progress(), None));
        }
        Ok((material.progress(), Some(suggesting::estimate(&material, &suggesting::prompts(None)?)?)))
    })
    .await?;

    let shown_error = status.error.as_ref().filter(|error| error.is_refusal());
    let job = json!({
        "model": model,
        "running": status.stage.is_live(),
        "failed": status.stage == JobStage::Failed,
        "at_budget": status.is_at_budget(),
        "error": shown_error.map(|error| remedies::worded(&error.message())),
        "usage": (status.tally.calls > 0).then(|| status.tally.to_string()),
    });
    let view = json!({
        "next": progress.next_open(0), "progress": progress, "job": job, "outcome": outcome,
        "models": spending::model_choices(config), "may_suggest": may_suggest,
        "spending": SpendingView::for_any_model(request.store(), &status, config, estimate).await?,
    });
    let stored = spending::form_of(status.policy.budget).with_any("model", model);
    request.form_page("coding/overview", view, &refused.unwrap_or_default().over(stored)).await
}

/// The budget replaces the earlier one, so an empty field lifts a limit.
async fn suggest(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let model = jobs::usable(&request.server.config, form.text("model"));
    let model = form.accept("model", model)?;
    let earlier = control::job(request.store(), request.study().id).await?.status.policy;
    let budget = spending::budget(&mut form, model.and_then(|model| model.prices).or(earlier.prices));
    let Some(model) = model.filter(|_| form.is_valid()) else { return show(&request, Some(form)).await };

    let options = JobOptions::replacing(budget);
    let started = control::start(request.store(), request.actor(), request.study(), model, options).await;
    let news = match form.accept("model", started)? {
        None => return show(&request, Some(form)).await,
        Some(Submission::Started) => "The model has started.",
        Some(Submission::BudgetChanged) => "The model is at work already, and now keeps to this budget.",
        Some(Submission::Unchanged) => "The model is already suggesting codes.",
    };
    request.flash(news, HOME).await
}

async fn stop(request: StudyRequest, _: FormState) -> Result<HttpResponse> {
    control::stop(request.store(), request.actor(), request.study()).await?;
    request.flash("Stopped. The suggestions so far are kept.", HOME).await
}

async fn discard(request: StudyRequest, _: FormState) -> Result<HttpResponse> {
    let material = material(&request).await?;
    let store = request.store().clone();
    let account = request.who.account.clone();
    let discarding = async move || {
        coding::settle(
            &store,
            Actor::Account(&account),
            &material,
            Settlement::Discard,
            None,
            &CodeQuestion::all(),
        )
        .await
    };
    let suggestions = counted(offload::run(discarding).await?, "suggestion");
    request.flash(&format!("{suggestions} discarded."), HOME).await
}

async fn export(request: StudyRequest) -> Result<HttpResponse> {
    let format: TableFormat = request.query()?.choice("format").unwrap_or_default();
    let material = material(&request).await?;
    let bytes = offload::queue(async move || spreadsheet::write(&material, format)).await?;
    Ok(downloads::download(&format!("{}-codes.{}", request.study().name, format.extension()), bytes))
}

async fn import(
    request: StudyRequest,
    mut form: FormState,
    file: Option<UploadedFile>,
) -> Result<HttpResponse> {
    let Some(file) = file else {
        form.refuse("file", "choose the table of codes.");
        return show(&request, Some(form)).await;
    };

    let material = material(&request).await?;
    let store = request.store().clone();
    let account = request.who.account.clone();
    let importing = async move || {
        spreadsheet::import(&store, Actor::Account(&account), &material, &file.name, &file.bytes).await
    };
    let read = match offload::queue(importing).await {
        Err(faults) if faults.kind() == ErrorKind::Invalid => {
            faults.problem().lines().for_each(|fault| form.refuse("", fault));
            return show(&request, Some(form)).await;
        }
        other => other?,
    };

    let codes = counted(read.value, "code");
    let notes = remedies::notes(&read.notes).join(" ").replace(char::is_control, " ");
    request.flash(&format!("{codes} imported. {notes}"), HOME).await
}
