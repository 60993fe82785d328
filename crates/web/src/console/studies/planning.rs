//! How large a study must be: from assumptions, or with a study's answers as the pilot. Nothing is stored.

use actix_web::HttpResponse;
use serde_json::{Value, json};
use tacit_app::accounts::{Rank, Role};
use tacit_app::studies::results::piloting;
use tacit_app::studies::results::piloting::PilotSelection;
use tacit_base::error::{Error, Result};
use tacit_forms::definition::CohortKind;
use tacit_report::sizing::{
    Assumptions, Goal, MAX_RATERS, ParticipantEffort, Pay, Sizing, SizingBasis, SizingRequest,
};
use tacit_report::{render, sizing};

use crate::console::form::FormState;
use crate::console::request::{ConsoleRequest, StudyRequest};
use crate::console::router::ConsoleRouter;
use crate::downloads::download;
use crate::offload;

pub fn routes(table: &mut ConsoleRouter) {
    table.open_to(Rank::Guest).get("/planning", from_assumptions);
    table.open_to(Role::Analyst).get("/planning", from_pilot);
}

async fn from_assumptions(request: ConsoleRequest) -> Result<HttpResponse> {
    let mut form = request.query()?.over(usual_form());
    let sizing_request = sizing_request(&mut form);
    let assumed = assumptions(&mut form);
    let work = async move || sizing::size(&sizing_request, &SizingBasis::Assumed(assumed));
    let sizing = if form.is_valid() { form.accept("", offload::run(work).await)? } else { None };
    answer(&request, &form, sizing, Value::Null).await
}

async fn from_pilot(request: StudyRequest) -> Result<HttpResponse> {
    let mut form = request.query()?.over(usual_form());
    let sizing_request = sizing_request(&mut form);
    let store = request.store().clone();
    let study = request.study().clone();
    let choice = PilotSelection {
        cohorts: form.optional("cohort").into_iter().collect(),
        measure: form.optional("measure"),
        models: ["first", "second"].into_iter().filter_map(|field| form.optional(field)).collect(),
    };

    let work = async move || {
        sizing::size(
            &sizing_request,
            &SizingBasis::Piloted(piloting::pilot(&store, &study, &choice, sizing_request.goal).await?),
        )
    };
    let is_asked = form.is_valid() && !request.http().query_string().is_empty();
    let sizing = if is_asked { form.accept("", offload::queue(work).await)? } else { None };

    let cohorts = request.study().draft.definition.cohorts.iter().map(|cohort| {
        let label = if cohort.kind == CohortKind::Simulated { " (made-up participants)" } else { "" };
        json!([cohort.name, format!("{}{label}", cohort.name)])
    });
    let cohorts = [json!(["", "All cohorts of people"])].into_iter().chain(cohorts).collect();
    answer(&request, &form, sizing, cohorts).await
}

/// The page, or one of the report's files if it was asked for.
async fn answer<Who>(
    request: &ConsoleRequest<Who>,
    form: &FormState,
    sizing: Option<Sizing>,
    cohorts: Value,
) -> Result<HttpResponse> {
    match sizing {
        Some(sizing) if form.is_ticked("file") => {
            let files = offload::queue(async move || render::sizing::files(&sizing)).await?;
            let file = files.into_iter().find(|(path, _)| path == form.text("file"));
            let (path, content) = file.ok_or_else(|| Error::not_found("there is no such file."))?;
            Ok(download(path.rsplit('/').next().unwrap_or_default(), content))
        }
        sizing => {
            let blocks = sizing.as_ref().map(render::sizing::view).transpose()?;
            let view =
                json!({ "sizing": sizing, "blocks": blocks, "cohorts": cohorts, "query": form.to_query() });
            request.form_page("planning", view, form).await
        }
    }
}

fn usual_form() -> FormState {
    let assumed = Assumptions::USUAL;
    let percent = |share: f64| (share * 100.0).round();
    FormState::default()
        .with("goal", "width")
        .with("width", percent(Goal::USUAL_WIDTH))
        .with("difference", 5)
        .with("power", percent(Goal::USUAL_POWER))
        .with("rate", Pay::USUAL.hourly_rate)
        .with("fee", percent(Pay::USUAL.fee))
        .with("mha", percent(assumed.mha))
        .with("items_per_context", assumed.items_per_context)
        .with("correlation", assumed.correlation)
        .with("accuracy", percent(assumed.accuracy))
        .with("rater_spread", percent(assumed.rater_spread))
        .with("labels", assumed.labels)
        .with("disagreement", percent(assumed.disagreement))
}

fn sizing_request(form: &mut FormState) -> SizingRequest {
    let goal = if form.text("goal") == "difference" {
        Goal::Difference {
            difference: form.number("difference") / 100.0,
            power: form.number("power") / 100.0,
        }
    } else {
        Goal::Width { width: form.number("width") / 100.0 }
    };

    let mut optional = |field: &str| form.optional(field).map(|_| form.number(field));
    let effort = ParticipantEffort {
        items: optional("per_participant"),
        minutes: optional("minutes"),
        excluded: optional("excluded").map(|percent| percent / 100.0),
    };
    SizingRequest {
        goal,
        raters: form.optional("raters").map(|_| form.whole("raters", 1..=MAX_RATERS)),
        effort,
        pay: Pay { hourly_rate: form.number("rate"), fee: form.number("fee") / 100.0 },
    }
}

fn assumptions(form: &mut FormState) -> Assumptions {
    Assumptions {
        mha: form.number("mha") / 100.0,
        items_per_context: form.whole("items_per_context", 1..=Assumptions::MAX_ITEMS),
        correlation: form.number("correlation"),
        accuracy: form.number("accuracy") / 100.0,
        rater_spread: form.number("rater_spread") / 100.0,
        labels: form.whole("labels", 2..=Assumptions::MAX_LABELS),
        disagreement: form.number("disagreement") / 100.0,
    }
}
