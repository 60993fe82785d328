//! Starting runs, following them, and fetching what they made.

use actix_web::http::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use tacit_app::accounts::Rank;
use tacit_app::jobs::Progress;
use tacit_app::pipelines::relations::Choices;
use tacit_app::pipelines::{Name, Plan, Task, relations};
use tacit_app::{jobs, pipelines};
use tacit_base::error::{Error, Result};
use tacit_files::tabular::{Read, contexts};
use tacit_items::graph;
use tacit_llm::{Budget, Offer};
use tacit_store::ledgers::RunTerms;
use tacit_store::runs::Kind;

use super::call::{Call, Reply, created, encoded, reply, reply_encoded};
use super::table::Table;
use crate::offload;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewRun {
    kind: Kind,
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
struct Resumption {
    #[serde(default)]
    budget: Budget,
    #[serde(default)]
    skip_failed: bool,
}

pub fn routes(table: &mut Table) {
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

async fn models(call: Call) -> Reply {
    let about = |offer: &Offer| {
        let problem = offer.check().err().map(|error| error.to_string());
        json!({ "model": offer.model.to_string(), "label": offer.label, "problem": problem })
    };
    reply(call.server.config.models.iter().map(about).collect::<Vec<_>>())
}

async fn list(call: Call) -> Reply {
    reply(Progress::of_all(&mut call.store().read().await?).await?.iter().map(about).collect::<Vec<_>>())
}

async fn show(call: Call) -> Reply {
    reply(in_full(&call, call.part("run")).await?)
}

async fn results(call: Call) -> Reply {
    let (store, name) = (call.store().clone(), call.part("run").to_owned());
    let run = offload::queue(async move || encoded(store.read().await?.any_finished_run(&name).await?));
    let run = run.await?;
    call.audit(None, &format!("downloaded the run {}", call.part("run"))).await?;
    reply_encoded(run)
}

async fn start(mut call: Call) -> Reply {
    let new: NewRun = call.body().await?;
    let (store, config) = (call.store(), &call.server.config);
    let (budget, estimate_only, offer) = (new.budget, new.estimate_only, jobs::usable(config, &new.model)?);
    budget.check(offer.prices).map_err(Error::invalid)?;
    let own_offer = offer.clone();
    let Read { value: (plan, task), notes } = offload::run(async move || new.plan(&own_offer)).await?;
    let run = pipelines::create(store, plan, task).await?;
    if !run.finished {
        pipelines::agree(store, &run, offer, within(budget)).await?;
        let started = !estimate_only && jobs::start(store, config, &run.name, false).await?;
        let verb = if started { "started" } else { "prepared" };
        call.audit(None, &format!("{verb} the run {} with {}", run.name, run.model)).await?;
    }
    let mut run = in_full(&call, &run.name).await?;
    run["notes"] = json!(notes);
    created(run)
}

async fn cancel(call: Call) -> Reply {
    jobs::cancel(call.store(), call.part("run")).await?;
    call.audit(None, &format!("cancelled the run {}", call.part("run"))).await?;
    show(call).await
}

async fn resume(mut call: Call) -> Reply {
    let Resumption { budget, skip_failed } = call.body().await?;
    let (store, config) = (call.store(), &call.server.config);
    let Progress { run, stage, .. } = Progress::of(&mut store.read().await?, call.part("run")).await?;
    if !run.finished && !stage.is_live() {
        pipelines::agree(store, &run, jobs::usable(config, &run.model)?, within(budget)).await?;
        jobs::start(store, config, &run.name, skip_failed).await?;
        call.audit(None, &format!("resumed the run {}", run.name)).await?;
    }
    show(call).await
}

fn within(budget: Budget) -> impl FnOnce(RunTerms) -> RunTerms {
    move |earlier| RunTerms { budget, ..RunTerms::default() }.over(earlier)
}

fn about(progress: &Progress) -> Value {
    let mut about = json!(progress.run);
    about["stage"] = json!(progress.stage);
    about
}

/// With what it has used, and for a run at rest an estimate of what is left.
async fn in_full(call: &Call, name: &str) -> Result<Value> {
    let progress = Progress::of(&mut call.store().read().await?, name).await?;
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

impl NewRun {
    fn plan(self, offer: &Offer) -> Result<Read<(Plan, Task)>> {
        let row = |text: Value| if text.is_string() { json!({ "text": text }) } else { text };
        let rows = Value::from_iter(self.texts.into_iter().map(row)).to_string();
        let method = self.method.unwrap_or_default();
        type Reader<T> = fn(&str, &[u8], Option<&str>) -> T;
        let (read, unnamed, prompts, task): (Reader<_>, _, _, _) = match self.kind {
            Kind::Iie if self.method.is_some() => {
                return Err(Error::invalid("`method` is for runs of the kind `relations`. Leave it out."));
            }
            Kind::Iie => {
                (contexts::read, Name::After("texts".into()), pipelines::iie_prompts(None)?, Task::Iie)
            }
            Kind::Relations => (
                contexts::read_documents,
                relations::named_after("texts", method),
                relations::prompts(None)?,
                Choices { method, ..Choices::default() }.task(offer)?,
            ),
        };
        let Read { value: contexts, notes } = read("texts.json", rows.as_bytes(), Some("text"))?;
        let name = self.name.map_or(unnamed, Name::Chosen);
        Ok(Read { value: (Plan { name, model: offer.model.clone(), prompts, contexts }, task), notes })
    }
}
