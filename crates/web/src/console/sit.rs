//! Models as participants: having one sit the study, and following it.

use actix_web::HttpResponse;
use serde_json::{Value, json};
use tacit_app::accounts::Role;
use tacit_app::jobs;
use tacit_app::jobs::JobStage;
use tacit_app::model_calls::is_about_budget;
use tacit_app::studies::model_sittings;
use tacit_app::studies::model_sittings::{EnrolmentPlan, MAX_SAMPLES, ModelCohortStatus, background};
use tacit_base::error::Result;
use tacit_llm::{Budget, ModelConfig};
use tacit_store::model_sittings::StoredModelCohort;
use tacit_store::run_usage::RunPolicy;

use super::form::FormState;
use super::remedies::sentence;
use super::router::ConsoleRouter;
use super::runs::spending;
use crate::console::request::StudyRequest;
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

async fn page(visit: StudyRequest) -> Result<HttpResponse> {
    show(&visit, FormState::default(), None).await
}

async fn show(visit: &StudyRequest, form: FormState, estimate: Option<String>) -> Result<HttpResponse> {
    let (mut db, study) = (visit.store().read().await?, visit.study());
    let (statuses, entries) =
        (ModelCohortStatus::load_all(&mut db, study.id).await?, db.forms(study.id).await?);
    drop(db);
    let current =
        entries.iter().filter(|entry| entry.version == study.version).map(|entry| [&*entry.name; 2]);
    let forms: Vec<[&str; 2]> = [["", "All forms"]].into_iter().chain(current).collect();
    let offers = visit.server.config.models.iter();
    let models: Vec<[String; 2]> =
        offers.map(|offer| [offer.model.to_string(), offer.label.clone()]).collect();
    let cohorts: Vec<Value> = statuses.iter().map(cohort).collect();
    let live = statuses.iter().any(|status| status.stage.is_live());
    let view =
        json!({ "cohorts": cohorts, "live": live, "forms": forms, "models": models, "estimate": estimate });
    visit.form_page("study/models", view, &form.over(FormState::default().with("samples", 1))).await
}

fn cohort(status: &ModelCohortStatus) -> Value {
    json!({
        "status": status,
        "live": status.stage.is_live(),
        "usage": status.usage.to_string(),
        "at_budget": status.stage == JobStage::Failed && status.last_error.as_deref().is_some_and(is_about_budget),
        "error": status.last_error.as_deref().map(sentence),
    })
}

async fn start(visit: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let offer = jobs::usable(&visit.server.config, form.text("model"));
    let (offer, samples) = (form.accept("model", offer)?, form.whole("samples", 1..=MAX_SAMPLES));
    let budget = spending::budget(&mut form, offer.and_then(|offer| offer.prices));
    let Some(offer) = offer.filter(|_| form.is_valid()) else { return show(&visit, form, None).await };
    let plan = EnrolmentPlan {
        name: form.optional("name"),
        model: offer.model.clone(),
        prompts: model_sittings::prompts(None)?,
        shuffle: form.is_ticked("shuffle"),
        samples,
        forms: form.optional("form").into_iter().collect(),
    };
    let (store, study) = (visit.store().clone(), visit.study().clone());
    if form.text("do") == "estimate" {
        let estimate =
            offload::queue(async move || model_sittings::estimate(&store, &study, &plan).await).await;
        let said = form.accept("", estimate)?.map(|(estimate, _)| estimate.at(offer.prices).to_string());
        return show(&visit, form, said).await;
    }
    let enrolled = offload::queue(async move || model_sittings::enrol(&store, &study, &plan).await).await;
    let Some(cohort) = form.accept("", enrolled)? else { return show(&visit, form, None).await };
    set_to_work(&visit, cohort, offer, RunPolicy { budget, ..RunPolicy::default() }).await
}

async fn resume(visit: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let mut cohort = visit.store().read().await?.model_cohort(visit.study().id, visit.part("name")).await?;
    if form.is_ticked("lift") {
        cohort.terms.budget = Budget::default();
    }
    match form.accept("", jobs::usable(&visit.server.config, &cohort.recipe.model))? {
        Some(offer) => set_to_work(&visit, cohort, offer, RunPolicy::default()).await,
        None => show(&visit, form, None).await,
    }
}

async fn set_to_work(
    visit: &StudyRequest,
    mut cohort: StoredModelCohort,
    offer: &ModelConfig,
    terms: RunPolicy,
) -> Result<HttpResponse> {
    let (store, study) = (visit.store(), visit.study());
    model_sittings::update_policy(store, &mut cohort, offer, terms).await?;
    let name = &cohort.name;
    if !background::start(store, study, name, visit.now).await? {
        return visit.flash(&format!("`{name}` has done these forms, or is at work on them."), HOME).await;
    }
    let action = format!("had {} sit the study as {name}", offer.model);
    visit.done(&action, &format!("`{name}` has started. You can leave this page."), HOME).await
}

async fn stop(visit: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let name = visit.part("name");
    if form.accept("", background::stop(visit.store(), visit.study().id, name).await)?.is_none() {
        return show(&visit, form, None).await;
    }
    visit
        .done(&format!("stopped the sittings of {name}"), "Stopped. Its answers so far are kept.", HOME)
        .await
}

async fn delete(visit: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let name = visit.part("name");
    if form.accept("", model_sittings::delete(visit.store(), visit.study().id, name).await)?.is_none() {
        return show(&visit, form, None).await;
    }
    visit.done(&format!("deleted the sittings of {name}"), &format!("`{name}` is deleted."), HOME).await
}
