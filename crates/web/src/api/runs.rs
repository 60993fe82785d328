//! Starting runs, following them, and fetching what they made.

use actix_web::http::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use tacit_app::accounts::Rank;
use tacit_app::jobs::JobOptions;
use tacit_app::pipelines::queries::RunProgress;
use tacit_app::pipelines::relations::RelationsOptions;
use tacit_app::pipelines::{PipelineTask, RunName, RunPlan, queries, relations};
use tacit_app::{jobs, pipelines};
use tacit_base::error::{Error, Result};
use tacit_files::tabular::{WithNotes, contexts};
use tacit_items::graph;
use tacit_llm::{Budget, ModelConfig};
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
    let about = |config: &ModelConfig| {
        let problem = config.check().err().map(|error| error.to_string());
        json!({ "model": config.model.to_string(), "label": config.label, "problem": problem })
    };
    reply(call.server.config.models.iter().map(about).collect::<Vec<_>>())
}

async fn list(call: ApiRequest) -> ApiResult {
    reply(queries::list(call.store()).await?.iter().map(about).collect::<Vec<_>>())
}

async fn show(call: ApiRequest) -> ApiResult {
    reply(in_full(&call, call.part("run")).await?)
}

async fn results(call: ApiRequest) -> ApiResult {
    let requester = call.requester();
    let name = call.part("run").to_owned();
    let export = async move || encoded(queries::export(&requester.store, requester.actor(), &name).await?);
    reply_encoded(offload::queue(export).await?)
}

async fn start(mut call: ApiRequest) -> ApiResult {
    let new: NewRunBody = call.body().await?;
    let options = JobOptions::within(new.budget);
    let only_prepare = new.estimate_only;
    let model = jobs::usable(&call.server.config, &new.model)?;
    let own_model = model.clone();
    let WithNotes { value: planned, notes } = offload::run(async move || new.plan(&own_model)).await?;

    let actor = call.actor();
    let run = if only_prepare {
        pipelines::prepare(call.store(), actor, model, planned, options).await?
    } else {
        pipelines::start(call.store(), actor, model, planned, options).await?.0
    };

    let mut run = in_full(&call, &run.name).await?;
    run["notes"] = json!(notes);
    created(run)
}

async fn cancel(call: ApiRequest) -> ApiResult {
    pipelines::cancel(call.store(), call.actor(), call.part("run")).await?;
    show(call).await
}

async fn resume(mut call: ApiRequest) -> ApiResult {
    let ResumeBody { budget, skip_failed } = call.body().await?;
    let options = JobOptions { skip_failed, ..JobOptions::within(budget) };
    let actor = call.actor();
    pipelines::resume(call.store(), actor, &call.server.config, call.part("run"), options).await?;
    show(call).await
}

fn about(progress: &RunProgress) -> Value {
    let mut about = json!(progress.run);
    about["stage"] = json!(progress.job.stage);
    about
}

/// With what it has used, and for a run at rest an estimate of what is left.
async fn in_full(call: &ApiRequest, name: &str) -> Result<Value> {
    let progress = queries::progress(call.store(), name).await?;
    let mut about = about(&progress);
    let RunProgress { run, job } = progress;

    let store = call.store().clone();
    let estimate = match run.finished || job.stage.is_live() {
        true => None,
        false => offload::run(async move || pipelines::estimate_rest(&store, &run, job.policy.prices).await)
            .await
            .ok(),
    };

    about["budget"] = json!(job.policy.budget);
    about["used"] = json!(job.tally);
    about["estimate"] = json!(estimate);
    Ok(about)
}

impl NewRunBody {
    fn plan(self, config: &ModelConfig) -> Result<WithNotes<(RunPlan, PipelineTask)>> {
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
                PipelineTask::relations(RelationsOptions { method, ..RelationsOptions::default() }, config)?,
            ),
        };

        let WithNotes { value: contexts, notes } = read("texts.json", rows.as_bytes(), Some("text"))?;
        let name = self.name.map_or(unnamed, RunName::Chosen);
        Ok(WithNotes {
            value: (
                RunPlan { name, model: config.model.clone(), sampling: config.sampling, prompts, contexts },
                task,
            ),
            notes,
        })
    }
}
