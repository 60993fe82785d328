//! A study's front page: what is left to do, or how fieldwork is going.

use actix_web::HttpResponse;
use serde_json::{Value, json};
use tacit_app::accounts::Role;
use tacit_app::studies::fieldwork::closing::UnderWay;
use tacit_app::studies::fieldwork::dashboard::{AdaptiveProgress, CohortProgress, SampleProgress};
use tacit_app::studies::fieldwork::{closing, dashboard};
use tacit_base::error::Result;
use tacit_forms::definition::{CohortKind, StudyState};

use super::cohorts;
use super::readiness::Readiness;
use crate::console::form::FormState;
use crate::console::request::StudyRequest;
use crate::console::router::ConsoleRouter;
use crate::offload;

const SIMULATED_STAMP: &str = "Simulated participants";
/// In each cohort's table.
const MAX_FORMS: usize = 50;

pub fn routes(table: &mut ConsoleRouter) {
    table.open_to(Role::Analyst).get("", show);
    table.open_to(Role::Organiser).post("/state", set_state);
}

async fn show(request: StudyRequest) -> Result<HttpResponse> {
    let store = request.store().clone();
    let study = request.study().clone();
    let now = request.now;
    let progress = offload::run(async move || dashboard::progress(&store, &study, now).await).await?;
    // A refresh replaces only the figures, so it need not compose the forms.
    let readiness =
        if request.is_refresh() { Default::default() } else { Readiness::at_a_glance(&request).await? };
    let cohorts = progress.iter().map(|progress| cohort(&request, progress)).collect::<Result<Vec<_>>>()?;
    let view = json!({
        "cohorts": cohorts,
        "readiness": readiness,
        "contact": request.study().draft.definition.contact,
        "grace": closing::grace(request.store(), request.study(), now).await?,
    });
    request.page(if request.study().version == 0 { "study/steps" } else { "study/dashboard" }, view).await
}

fn cohort(request: &StudyRequest, progress: &CohortProgress) -> Result<Value> {
    let stamp = (progress.cohort.kind == CohortKind::Simulated).then_some(SIMULATED_STAMP);
    Ok(json!({
        "about": cohorts::about(request, &progress.cohort, &progress.link),
        "total": progress.total,
        "pay_rate": progress.pay_rate,
        "forms": &progress.forms[..progress.forms.len().min(MAX_FORMS)],
        "unlisted_forms": progress.forms.len().saturating_sub(MAX_FORMS),
        "adaptive": progress.adaptive.as_ref().map(AdaptiveProgress::figures),
        "sample": progress.sample.as_ref().map(|progress| sample(progress, stamp)).transpose()?,
        "experts": progress.experts,
        "dropouts": progress.dropouts,
        "doubtful_checks": progress.doubtful_checks,
    }))
}

fn sample(progress: &SampleProgress, stamp: Option<&str>) -> Result<Value> {
    Ok(json!({
        "is_done": progress.participants_needed == 0,
        "state": progress.in_words(),
        "figures": progress.figures(),
        "rows": progress.rows(),
        "charts": progress.charts(stamp)?,
    }))
}

async fn set_state(request: StudyRequest, form: FormState) -> Result<HttpResponse> {
    let state = form.choice("state")?;
    let change = (state, UnderWay::cut_off_if(form.is_ticked("now")));
    let grace =
        closing::set_state(request.store(), request.actor(), &request.study().name, change, request.now)
            .await?;

    let message = match state {
        StudyState::Paused => "Paused. Nobody new can start; those under way can finish.",
        StudyState::Closed if grace.is_some() => {
            "Closed. Nobody new can start; those under way have time to finish."
        }
        StudyState::Closed => "Closed. It takes no more answers.",
        StudyState::Open | StudyState::Draft => "The study is open again.",
    };
    request.flash(message, "").await
}
