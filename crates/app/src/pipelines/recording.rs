//! All that a run was told by its model, from which anyone can make the run again with no model, key or
//! network.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use tacit_base::error::{Error, ErrorKind, Result};
use tacit_base::text::{encoding, names};
use tacit_base::{digest, format_version};
use tacit_items::extraction::{Context, Extraction};
use tacit_items::graph::Graph;
use tacit_llm::config::Config;
use tacit_store::database::write_queue::WriteQueue;
use tacit_store::runs::{AnyRun, ContextResult, NewRun, RunCall, RunKind, RunRecipe, RunSummary};
use tacit_store::{Db, Store};

use super::context_caller::RunSession;
use super::procedure::Procedure;
use super::runs::process_contexts;
use crate::accounts;
use crate::accounts::{Actor, Rank};
use crate::model_calls::Caller;

const FORMAT: u32 = 1;
const REMEDY: &str = "`tacit run record NAME` writes a recording.";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recording {
    pub format: u32,
    pub name: String,
    pub model: String,
    /// The pipeline, its prompts and its settings.
    pub recipe: RunRecipe,
    pub contexts: Vec<Context>,
    /// By context, and then in an order that does not depend on which reply came first.
    pub calls: Vec<RunCall>,
    /// Why the contexts with these ids were given up without a reply.
    pub skipped: BTreeMap<String, String>,
    /// A digest of the results, which a replay must arrive at.
    pub results: String,
}

/// Of a finished run. `None` if it was imported, and so made no calls here.
pub(crate) async fn load_recording(store: &Store, name: &str) -> Result<Option<Recording>> {
    let mut db = store.read().await?;
    let whole = db.any_finished_run(name).await?;
    let run = db.run(name).await?;
    let recipe = db.run_recipe(run.id).await?;
    if matches!(recipe, RunRecipe::Imported { .. } | RunRecipe::ImportedGraphs { .. }) {
        return Ok(None);
    }

    let contexts = db.run_contexts(run.id).await?.into_iter().map(|(context, _)| context).collect();
    let mut calls = Vec::new();
    for position in 0..run.contexts {
        let mut made = db.calls(run.id, position).await?;
        made.sort_by_cached_key(|call| (call.step.clone(), call.request.question_digest()));
        calls.append(&mut made);
    }

    let skipped = match &whole {
        AnyRun::Iie(run) => {
            run.contexts.iter().filter_map(|it| skipped(it, &it.context, &it.failure)).collect()
        }
        AnyRun::Relations(run) => {
            run.documents.iter().filter_map(|it| skipped(it, &it.context, &it.failure)).collect()
        }
    };

    let name = run.name;
    let model = run.model;
    let results = digest_of_results(&whole)?;
    Ok(Some(Recording { format: FORMAT, name, model, recipe, contexts, calls, skipped, results }))
}

/// As [`load_recording`], for someone to take away.
pub async fn export(store: &Store, actor: Actor<'_>, name: &str) -> Result<Recording> {
    actor.require_rank(Rank::Researcher)?;
    let recording = load_recording(store, name).await?.ok_or_else(|| {
        Error::invalid(format!(
            "the run \"{name}\" was imported, so it has no calls. `tacit run export` writes it."
        ))
    })?;
    let action = format!("exported the recording of the run {name}");
    accounts::audit(store, actor, None, &action, jiff::Timestamp::now()).await.map(|()| recording)
}

/// `file_name` is for messages.
pub fn read(file_name: &str, bytes: &[u8]) -> Result<Recording> {
    #[derive(Deserialize)]
    struct RecordingVersion {
        format: u32,
    }
    let text = encoding::decode(file_name, bytes)?.value;
    let refuse = |error| Error::invalid(format!("{file_name} is not a recording: {error}. {REMEDY}"));
    let RecordingVersion { format } = serde_json::from_str(&text).map_err(refuse)?;
    format_version::check(file_name, format, FORMAT)?;
    serde_json::from_str(&text).map_err(refuse)
}

/// Runs the pipeline on the recorded replies, and stores the finished run. Nothing is kept unless the
/// results are those recorded. The replies stay out of the cache, as nobody here heard the model give them.
pub async fn replay(store: &Store, recording: Recording) -> Result<()> {
    let name = recording.name.clone();
    let results = recording.results.clone();
    let procedure = &Procedure::from_recipe(&name, recording.recipe.clone())?;
    procedure.task.check(&recording.contexts)?;
    let Some(run) = &load(store, recording).await? else { return Ok(()) };
    let writes = &WriteQueue::new(store);
    let caller = &Caller::replaying([]);
    let outcome = process_contexts(
        procedure,
        RunSession { store, config: &Config::default(), writes, run, caller },
        false,
    )
    .await;

    let mut db = store.write().await?;
    let outcome = match outcome {
        Ok(()) if digest_of_results(&db.any_run_so_far(run).await?)? == results => {
            let used = db.model_use_of_calls(run.id).await?;
            db.finish_run(run.id, &used).await
        }
        Ok(()) => Err(Error::invalid("the recorded replies lead to other results than those recorded.")),
        Err(error) => Err(error),
    };
    if outcome.is_err() && db.lock_run(&run.name).await? == Some((run.id, false)) {
        db.delete_run(run.id, true).await?;
    }
    db.commit().await?;

    let advice = "The recording was changed, or comes from another release of Tacit.";
    outcome.map_err(|error| match error.kind() {
        ErrorKind::Invalid => error.map_problem(|why| format!("cannot replay \"{name}\": {why} {advice}")),
        _ => error,
    })
}

/// Stores the run with its calls, and no results. `None` if it is here already.
async fn load(store: &Store, recording: Recording) -> Result<Option<RunSummary>> {
    let Recording { name, model, recipe, contexts, calls, skipped, results, .. } = recording;
    names::check("run", &name).map_err(Error::invalid)?;
    let model = model.parse::<tacit_llm::ModelSpec>()?.to_string();
    let new = NewRun { name, model, example: false, recipe: recipe.with_digests(), contexts };

    let mut db = store.write().await?;
    let Some(id) = db.insert_run(&new).await? else {
        return refuse_another(&mut db, &new.name, &results).await.map(|()| None);
    };

    let positions: HashMap<&String, usize> =
        new.contexts.iter().map(|context| &context.id).zip(0..).collect();
    let position = |id: &String| {
        let stray =
            || Error::invalid(format!("the recording names a context \"{id:.80}\" that it lacks. {REMEDY}"));
        positions.get(id).copied().ok_or_else(stray)
    };
    for call in calls {
        db.insert_call(id, position(&call.context)?, call).await?;
    }

    for (context, why) in skipped {
        let at = position(&context)?;
        let context = new.contexts[at].clone();
        match new.recipe.kind() {
            RunKind::Iie => db.save_outcome(id, at, &Extraction::failed(context, why)).await?,
            RunKind::Relations => db.save_outcome(id, at, &Graph::failed(context, why)).await?,
        }
    }

    let run = db.run(&new.name).await?;
    db.commit().await.map(|()| Some(run))
}

async fn refuse_another(db: &mut Db, name: &str, results: &str) -> Result<()> {
    let stored = db.run(name).await?;
    if stored.finished && digest_of_results(&db.any_run_so_far(&stored).await?)? == results {
        return Ok(());
    }
    Err(Error::invalid(format!("a different run is already named \"{name}\". Give this one another name.")))
}

fn skipped<T: ContextResult + PartialEq>(
    outcome: &T,
    context: &Context,
    failure: &Option<String>,
) -> Option<(String, String)> {
    let why = failure.clone()?;
    (*outcome == T::failed(context.clone(), why.clone())).then(|| (context.id.clone(), why))
}

/// Whatever the run is named.
fn digest_of_results(run: &AnyRun) -> Result<String> {
    let json = match run {
        AnyRun::Iie(run) => serde_json::to_string(&run.contexts),
        AnyRun::Relations(run) => serde_json::to_string(&run.documents),
    };
    Ok(digest::sha256_hex(&json.map_err(Error::internal)?))
}
