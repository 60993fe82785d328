//! Writing a new version of a judge, and seeing its prompt and cost first.

use actix_web::HttpResponse;
use serde_json::{Value, json};
use tacit_app::jobs;
use tacit_app::jobs::JobOptions;
use tacit_app::studies::judges;
use tacit_app::studies::judges::{JudgePlan, JudgeStatus, Scope};
use tacit_base::error::Result;
use tacit_forms::judge::{JudgeRecipe, VerdictPlace, VerdictReading};
use tacit_llm::{ModelConfig, ReasoningEffort, Sampling};

use super::announce;
use crate::console::form::FormState;
use crate::console::request::StudyRequest;
use crate::console::runs::spending;

/// `from` names a judge to begin with.
pub async fn page(request: StudyRequest) -> Result<HttpResponse> {
    let form = match request.query()?.optional("from") {
        Some(name) => form_of(
            &JudgeStatus::load(request.store(), request.actor(), &request.study().name, &name).await?.recipe,
        ),
        None => FormState::default().with("reading", "reply"),
    };
    show(&request, form, Value::Null).await
}

pub async fn add(request: StudyRequest, mut form: FormState) -> Result<HttpResponse> {
    let model = jobs::usable(&request.server.config, form.text("model"));
    let model = form.accept("model", model)?;
    let budget = spending::budget(&mut form, model.and_then(|model| model.prices));
    let Some(model) = model else { return show(&request, form, Value::Null).await };
    let plan = plan(&mut form, model)?;
    if !form.is_valid() {
        return show(&request, form, Value::Null).await;
    }

    let (study, only_estimates) = (request.study().name.clone(), form.text("do") != "run");
    let model = model.clone().replying(plan.sampling, None);
    let work = request.requester().queue(async move |store, actor, _| {
        let (forecast, _) = judges::forecast(store, actor, &study, &plan).await?;
        let name = if only_estimates { None } else { Some(judges::add(store, actor, &study, &plan).await?) };
        Ok((forecast, name))
    });
    match form.accept("", work.await)? {
        Some((_, Some(name))) => {
            let (config, judge) = (&request.server.config, (request.study().name.as_str(), name.as_str()));
            let options = JobOptions::within(budget);
            let started =
                judges::start(request.store(), request.actor(), config, judge, Scope::Rated, options);
            announce(&request, &name, started.await?).await
        }
        Some((forecast, None)) => {
            let estimate = forecast.estimate.for_model(Some(request.store()), &model).await?.to_string();
            show(&request, form, json!({ "estimate": estimate, "messages": forecast.example })).await
        }
        None => show(&request, form, Value::Null).await,
    }
}

async fn show(request: &StudyRequest, form: FormState, preview: Value) -> Result<HttpResponse> {
    let study = request.study().name.clone();
    let outline = request
        .requester()
        .run(async move |store, actor, _| judges::outline(store, actor, &study).await)
        .await?;
    let efforts = ReasoningEffort::ALL.map(|effort| [effort.name(); 2]);
    let view = json!({
        "columns": Vec::from_iter(outline.columns.iter().map(|name| format!("{{{{{name}}}}}"))),
        "labels": outline.labels,
        "criteria": Vec::from_iter(outline.criteria.iter().map(|name| [name; 2])),
        "models": spending::model_choices(&request.server.config),
        "efforts": Vec::from_iter([["", "The model's own"]].into_iter().chain(efforts)),
        "preview": preview,
    });
    request.form_page("judges/new", view, &form).await
}

fn plan(form: &mut FormState, model: &ModelConfig) -> Result<JudgePlan> {
    let place = match (form.text("reading"), form.text("place").to_owned()) {
        ("json_field", field) => VerdictPlace::JsonField(field),
        ("pattern", pattern) => VerdictPlace::Pattern(pattern),
        _ => VerdictPlace::Reply,
    };
    let words = form.read("words", |typed| judges::words(typed.lines()))?.unwrap_or_default();
    let temperature = form.optional("temperature").and_then(|typed| {
        let checked = Sampling::check_temperature(typed.replace(',', ".").parse().unwrap_or(f64::NAN));
        checked.inspect_err(|fault| form.refuse("temperature", fault)).ok()
    });
    let reasoning_effort = form.parsed("effort", "choose one from the list.");
    Ok(JudgePlan {
        name: form.optional("name").map(|_| form.name("name", "judge")),
        criterion: form.text("criterion").to_owned(),
        system: if form.text("system").is_empty() { "" } else { form.exact("system") }.to_owned(),
        prompt: form.exact("prompt").to_owned(),
        model: model.model.clone(),
        sampling: Sampling { temperature, reasoning_effort }.or(model.sampling),
        reading: VerdictReading { place, words, own_scale: form.is_ticked("own_scale") },
    })
}

fn form_of(
    JudgeRecipe { criterion, system, prompt, model, sampling, reading, .. }: &JudgeRecipe,
) -> FormState {
    let (kind, place) = match &reading.place {
        VerdictPlace::Reply => ("reply", ""),
        VerdictPlace::JsonField(field) => ("json_field", field.as_str()),
        VerdictPlace::Pattern(pattern) => ("pattern", pattern.as_str()),
    };
    FormState::default()
        .with("criterion", criterion)
        .with("system", system)
        .with("prompt", prompt)
        .with("model", model)
        .with_any("temperature", sampling.temperature)
        .with_any("effort", sampling.reasoning_effort.map(ReasoningEffort::name))
        .with("reading", kind)
        .with("place", place)
        .with(
            "words",
            String::from_iter(reading.words.iter().map(|(word, label)| format!("{word}={label}\n"))),
        )
        .ticked("own_scale", reading.own_scale)
}
