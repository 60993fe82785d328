//! Starting runs, following them, and fetching what they made.

use actix_web::http::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use tacit_app::accounts::Rank;
use tacit_app::jobs::RunProgress;
use tacit_app::pipelines::relations::RelationsOptions;
use tacit_app::pipelines::{PipelineTask, RunName, RunPlan, relations};
use tacit_app::{jobs, pipelines};
use tacit_base::error::{Error, Result};
use tacit_files::tabular::{WithNotes, contexts};
use tacit_items::graph;
use tacit_llm::{Budget, ModelConfig};
use tacit_store::run_usage::RunPolicy;
use tacit_store::runs::RunKind;

use super::call::{ApiRequest, ApiResult, created, encoded, reply, reply_encoded};
use super::router::ApiRouter;
use crate::offload;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewRunBody {
    kind: RunKind,
    model: String,
    /// Strings, or the rows of a table.
    texts: Vec<Value>,
    name: Option<String>,
    method: Option<graph::Method>,
    #[serde(default)]
    budget: Budget,
    #[serde(default)]
    estimate_only: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ResumeBody {
    #[serde(default)]
    budget: Budget,
    #[serde(default)]
    skip_failed: bool,
}

pub fn routes(table: &mut ApiRouter) {
    table
        .open_to(Rank::Researcher)
        .get("/models", models)
        .get("/runs", list)
        .on(Method::POST, "/runs", start)
        .get("/runs/{run}", show)
        .get("/runs/{run}/results", results)
        .on(Method::POST, "/runs/{run}/cancel", cancel)
        .on(Method::POST, "/runs/{run}/resume", resume);
}

async fn models(call: ApiRequest) -> ApiResult {
    let about = |offer: &ModelConfig| {
        let problem = offer.check().err().map(|error| error.to_string());
        json!({ "model": offer.model.to_string(), "label": offer.label, "problem": problem })
    };
    reply(call.server.config.models.iter().map(about).collect::<Vec<_>>())
}

async fn list(call: ApiRequest) -> ApiResult {
    reply(RunProgress::load_all(&mut call.store().read().await?).await?.iter().map(about).collect::<Vec<_>>())
}

async fn show(call: ApiRequest) -> ApiResult {
    reply(in_full(&call, call.part("run")).await?)
}

async fn results(call: ApiRequest) -> ApiResult {
    let (store, name) = (call.store().clone(), call.part("run").to_owned());
    let run = offload::queue(async move || encoded(store.read().await?.any_finished_run(&name).await?));
    let run = run.await?;
    call.audit(None, &format!("downloaded the run {}", call.part("run"))).await?;
    reply_encoded(run)
}

async fn start(mut call: ApiRequest) -> ApiResult {
    let new: NewRunBody = call.body().await?;
    let (store, config) = (call.store(), &call.server.config);
    let (budget, estimate_only, offer) = (new.budget, new.estimate_only, jobs::usable(config, &new.model)?);
    budget.check(offer.prices).map_err(Error::invalid)?;
    let own_offer = offer.clone();
    let WithNotes { value: (plan, task), notes } = offload::run(async move || new.plan(&own_offer)).await?;
    let run = pipelines::create(store, plan, task).await?;
    if !run.finished {
        pipelines::update_policy(store, &run, offer, within(budget)).await?;
        let started = !estimate_only && jobs::start(store, config, &run.name, false).await?;
        let verb = if started { "started" } else { "prepared" };
        call.audit(None, &format!("{verb} the run {} with {}", run.name, run.model)).await?;
    }
    let mut run = in_full(&call, &run.name).await?;
    run["notes"] = json!(notes);
    created(run)
}

async fn cancel(call: ApiRequest) -> ApiResult {
    jobs::cancel(call.store(), call.part("run")).await?;
    call.audit(None, &format!("cancelled the run {}", call.part("run"))).await?;
    show(call).await
}

async fn resume(mut call: ApiRequest) -> ApiResult {
    let ResumeBody { budget, skip_failed } = call.body().await?;
    let (store, config) = (call.store(), &call.server.config);
    let RunProgress { run, stage, .. } =
        RunProgress::load(&mut store.read().await?, call.part("run")).await?;
    if !run.finished && !stage.is_live() {
        pipelines::update_policy(store, &run, jobs::usable(config, &run.model)?, within(budget)).await?;
        jobs::start(store, config, &run.name, skip_failed).await?;
        call.audit(None, &format!("resumed the run {}", run.name)).await?;
    }
    show(call).await
}

fn within(budget: Budget) -> impl FnOnce(RunPolicy) -> RunPolicy {
    move |earlier| RunPolicy { budget, ..RunPolicy::default() }.over(earlier)
}

fn about(progress: &RunProgress) -> Value {
    let mut about = json!(progress.run);
    about["stage"] = json!(progress.stage);
    about
}

/// With what it has used, and for a run at rest an estimate of what is left.
async fn in_full(call: &ApiRequest, name: &str) -> Result<Value> {
    let progress = RunProgress::load(&mut call.store().read().await?, name).await?;
    let ledger = call.store().read().await?.ledger(progress.run.id).await?;
    let (store, run) = (call.store().clone(), progress.run.clone());
    let estimate = match run.finished || progress.stage.is_live() {
        true => None,
        false => offload::run(async move || pipelines::estimate_rest(&store, &run).await).await.ok(),
    };
    let mut about = about(&progress);
    about["budget"] = json!(ledger.terms.budget);
    about["used"] = json!(ledger.tally);
    about["estimate"] = json!(estimate.map(|estimate| estimate.at(ledger.terms.prices)));
    Ok(about)
}

impl NewRunBody {
    fn plan(self, offer: &ModelConfig) -> Result<WithNotes<(RunPlan, PipelineTask)>> {
        let row = |text: Value| if text.is_string() { json!({ "text": text }) } else { text };
        let rows = Value::from_iter(self.texts.into_iter().map(row)).to_string();
        let method = self.method.unwrap_or_default();
        type TextsReader<T> = fn(&str, &[u8], Option<&str>) -> T;
        let (read, unnamed, prompts, task): (TextsReader<_>, _, _, _) = match self.kind {
            RunKind::Iie if self.method.is_some() => {
                return Err(Error::invalid("`method` is for runs of the kind `relations`. Leave it out."));
            }
            RunKind::Iie => (
                contexts::read,
                RunName::After("texts".into()),
                pipelines::iie_prompts(None)?,
                PipelineTask::Iie,
            ),
            RunKind::Relations => (
                contexts::read_documents,
                relations::named_after("texts", method),
                relations::prompts(None)?,
                RelationsOptions { method, ..RelationsOptions::default() }.task(offer)?,
            ),
        };
        let WithNotes { value: contexts, notes } = read("texts.json", rows.as_bytes(), Some("text"))?;
        let name = self.name.map_or(unnamed, RunName::Chosen);
        Ok(WithNotes {
            value: (RunPlan { name, model: offer.model.clone(), prompts, contexts }, task),
            notes,
        })
    }
}
