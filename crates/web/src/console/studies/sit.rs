//! Models as participants: having one sit the study, and following it.

use actix_web::HttpResponse;
use serde_json::{Value, json};
use tacit_app::accounts::{Actor, Role};
use tacit_app::jobs;
use tacit_app::jobs::{JobOptions, Submission};
use tacit_app::studies::model_sittings;
use tacit_app::studies::model_sittings::{EnrolmentPlan, MAX_SAMPLES, ModelCohortStatus, SittingsOverview};
use tacit_base::error::{Remedy, Result};

use crate::console::form::FormState;
use crate::console::remedies::worded;
use crate::console::request::StudyRequest;
use crate::console::router::ConsoleRouter;
use crate::console::runs::spending;
use crate::offload;

const HOME: &str = "/models";

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Role::Organiser)
        .get(HOME, page)
        .post(HOME, start)
        .post("/models/{name}/resume", resume)
        .post("/models/{name}/stop", stop)
        .post("/models/{name}/delete", delete);
}

async fn page(request: StudyRequest) -> Result<HttpResponse> {
    show(&request, FormState::default(), None).await
}

async fn show(request: &StudyRequest, form: FormState, estimate: Option<String>) -> Result<HttpResponse> {
    let overview = SittingsOverview::load(request.store(), &request.study().name).await?;
    let current = overview.forms.iter().map(|name| [name.as_str(); 2]);
    let forms: Vec<[&str; 2]> = [["", "All forms"]].into_iter().chain(current).collect();
    let view = json!({
        "cohorts": overview.models.iter().map(cohort).collect::<Vec<_>>(),
        "live": overview.models.iter().any(|status| status.stage.is_live()),
        "forms": forms,
        "models": spending::model_choices(&request.server.config),
        "estimate": estimate,
    });
    request.form_page("study/models", view, &form.over(FormState::default().with("samples", 1))).await
}

fn cohort(status: &ModelCohortStatus) -> Value {
    json!({
        "status": status,
        "live": status.stage.is_live(),
        "usage": status.usage.to_string(),
        "at_budget": status.job.is_at_budget(),
        "can_skip": status.job.error.as_ref().is_some_and(|it| it.remedies().contains(&Remedy::SkipUnfinished)),
        "error": status.last_error.as_ref().map(worded),
    })
}

async fn start(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let model = jobs::usable(&request.server.config, form.text("model"));
    let model = form.accept("model", model)?;
    let samples = form.whole("samples", 1..=MAX_SAMPLES);
    let budget = spending::budget(&mut form, model.and_then(|model| model.prices));
    let Some(model) = model.filter(|_| form.is_valid()) else { return show(&request, form, None).await };
    let plan = EnrolmentPlan {
        name: form.optional("name"),
        model: model.model.clone(),
        sampling: model.sampling,
        prompts: model_sittings::prompts(None)?,
        shuffle: form.is_ticked("shuffle"),
        samples,
        forms: form.optional("form").into_iter().collect(),
    };

    let server = request.server.clone();
    let study = request.study().name.clone();
    if form.text("do") == "estimate" {
        let estimate =
            offload::queue(async move || model_sittings::estimate(&server.store, &study, &plan).await).await;
        let said = match form.accept("", estimate)? {
            Some((estimate, _)) => Some(estimate.for_model(Some(request.store()), model).await?.to_string()),
            None => None,
        };
        return show(&request, form, said).await;
    }

    let account = request.who.account.clone();
    let starting = async move || {
        let options = JobOptions::within(budget);
        model_sittings::start(&server.store, Actor::Account(&account), &server.config, &study, &plan, options)
            .await
    };
    match form.accept("", offload::queue(starting).await)? {
        Some((name, submission)) => announce(&request, &name, submission).await,
        None => show(&request, form, None).await,
    }
}

async fn resume(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let name = request.part("name");
    let options = JobOptions {
        replaces_budget: form.is_ticked("lift"),
        skip_failed: form.is_ticked("skip_failed"),
        ..JobOptions::default()
    };
    let resumed = model_sittings::resume(
        request.store(),
        request.actor(),
        &request.server.config,
        &request.study().name,
        name,
        options,
    );
    match form.accept("", resumed.await)? {
        Some(submission) => announce(&request, name, submission).await,
        None => show(&request, form, None).await,
    }
}

async fn announce(request: &StudyRequest, name: &str, submission: Submission) -> Result<HttpResponse> {
    let news = match submission {
        Submission::Started => "has started. You can leave this page.",
        Submission::BudgetChanged => "is at work already, and now keeps to this budget.",
        Submission::Unchanged => "has done these forms, or is at work on them.",
    };
    request.flash(&format!("`{name}` {news}"), HOME).await
}

async fn stop(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let stopped =
        model_sittings::stop(request.store(), request.actor(), &request.study().name, request.part("name"))
            .await;
    if form.accept("", stopped)?.is_none() {
        return show(&request, form, None).await;
    }
    request.flash("Stopped. Its answers so far are kept.", HOME).await
}

async fn delete(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let name = request.part("name");
    let deleted = model_sittings::delete(request.store(), request.actor(), &request.study().name, name).await;
    if form.accept("", deleted)?.is_none() {
        return show(&request, form, None).await;
    }
    request.flash(&format!("`{name}` is deleted."), HOME).await
}
