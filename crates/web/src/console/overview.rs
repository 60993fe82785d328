//! A study's front page: what is left to do, or how fieldwork is going.

use actix_web::HttpResponse;
use serde_json::{Value, json};
use tacit_app::accounts::Role;
use tacit_app::studies::dashboard::{CohortProgress, Settling};
use tacit_app::studies::{dashboard, publishing};
use tacit_base::error::Result;
use tacit_forms::definition::State;

use super::cohorts;
use super::form::Form;
use super::readiness::Readiness;
use super::table::Table;
use crate::console::request::StudyVisit;
use crate::offload;

pub fn routes(table: &mut Table) {
    table.open_to(Role::Analyst).get("", show);
    table.open_to(Role::Organiser).post("/state", set_state);
}

async fn show(visit: StudyVisit) -> Result<HttpResponse> {
    let (store, study, now) = (visit.store().clone(), visit.study().clone(), visit.now);
    let progress = offload::run(async move || dashboard::progress(&store, &study, now).await).await?;
    // A refresh replaces only the figures, so it need not compose the forms.
    let readiness = if visit.is_refresh() { Readiness::default() } else { Readiness::of(&visit).await? };
    let cohorts: Vec<Value> = progress.iter().map(|progress| cohort(&visit, progress)).collect();
    let view = json!({ "cohorts": cohorts, "readiness": readiness, "contact": visit.study().draft.definition.contact });
    visit.page(if visit.study().version == 0 { "study/steps" } else { "study/dashboard" }, view).await
}

fn cohort(visit: &StudyVisit, progress: &CohortProgress) -> Value {
    json!({
        "about": cohorts::about(visit, &progress.cohort, &progress.link),
        "total": progress.total,
        "forms": progress.forms,
        "adaptive": progress.adaptive.as_ref().map(Settling::figures),
        "dropouts": progress.dropouts,
        "doubtful_checks": progress.doubtful_checks,
    })
}

async fn set_state(visit: StudyVisit, form: Form) -> Result<HttpResponse> {
    let state = form.choice("state")?;
    publishing::set_state(visit.store(), &visit.study().name, state).await?;
    let (action, message) = match state {
        State::Paused => ("paused the study", "Paused. Nobody new can start; those under way can finish."),
        State::Closed => ("closed the study", "Closed. It takes no more answers."),
        State::Open | State::Draft => ("opened the study again", "The study is open again."),
    };
    visit.done(action, message, "").await
}
