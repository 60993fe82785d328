//! Carrying out a stored run until it is finished.

#[cfg(test)]
mod tests;

use tacit_base::error::{Remedy, Result};
use tacit_base::id::RunId;
use tacit_items::extraction::{Context, Extraction};
use tacit_llm::config::Config;
use tacit_store::Store;
use tacit_store::runs::ContextResult;

use super::context_caller::{ContextCaller, Pipeline, RunSession, StopReason};
use super::iie;
use super::procedure::{PipelineTask, Procedure};
use super::relations::RelationsPipeline;
use crate::jobs::Lease;

struct Iie;

impl Pipeline for Iie {
    type Outcome = Extraction;

    async fn work(&self, asker: &ContextCaller<'_>) -> Result<Extraction, StopReason> {
        iie::extract(asker).await
    }
}

/// Does whatever is left of the run whose job `lease` holds. The future may be dropped at any point, as each
/// reply is stored when it arrives.
pub(crate) async fn execute(
    store: &Store,
    config: &Config,
    lease: &Lease,
    id: RunId,
    skip_failed: bool,
) -> Result<()> {
    let run = &store.read().await?.run_with_id(id).await?;
    if run.finished {
        return Ok(());
    }
    let recipe = store.read().await?.run_recipe(id).await?;
    let procedure = &Procedure::from_recipe(&run.name, recipe)?;
    let caller = &lease.caller(procedure.sampling);
    process_contexts(
        procedure,
        RunSession { store, config, writes: lease.writes(), run, caller },
        skip_failed,
    )
    .await?;

    let used = store.read().await?.model_use_of_calls(id).await?;
    lease.writes().write(move |db| Box::pin(async move { db.finish_run(id, &used).await })).await
}

/// Stores the outcome of every context that has none.
pub(super) async fn process_contexts(
    procedure: &Procedure,
    session: RunSession<'_>,
    skip_failed: bool,
) -> Result<()> {
    match procedure.task.clone() {
        PipelineTask::Iie => work_through(&Iie, procedure, session, skip_failed).await,
        PipelineTask::Relations { method, settings } => {
            let pipeline = RelationsPipeline::prepare(method, settings, session.caller, session.config)?;
            work_through(&pipeline, procedure, session, skip_failed).await
        }
    }
}

async fn work_through(
    pipeline: &impl Pipeline,
    procedure: &Procedure,
    session: RunSession<'_>,
    skip_failed: bool,
) -> Result<()> {
    let RunSession { store, run, caller, .. } = session;
    let contexts = &store.read().await?.run_contexts(run.id).await?;
    let pending: Vec<usize> = (0..contexts.len()).filter(|&position| !contexts[position].1).collect();
    let work = |position: usize| {
        work_and_save(pipeline, procedure, session, position, &contexts[position].0, skip_failed)
    };
    let mut failures = caller.each(pending.into_iter().map(work)).await?;

    let failed = format!("{} of the {}s", failures.len(), run.kind.unit());
    let Some(last) = failures.pop() else { return Ok(()) };
    Err(last
        .map_problem(|why| format!("the model gave no reply for {failed}: {why}"))
        .with_remedy(Remedy::SkipFailed { run: run.name.clone() }))
}

async fn work_and_save(
    pipeline: &impl Pipeline,
    procedure: &Procedure,
    session: RunSession<'_>,
    position: usize,
    context: &Context,
    skip_failed: bool,
) -> Result<(), StopReason> {
    let asker =
        ContextCaller::new(session, &procedure.prompts, procedure.reads_literally, position, context).await?;
    let outcome = match pipeline.work(&asker).await {
        Err(StopReason::Context(why)) if skip_failed => {
            ContextResult::failed(context.clone(), why.to_string())
        }
        outcome => outcome?,
    };
    let run = session.run.id;
    let saved = session
        .writes
        .write(move |db| Box::pin(async move { db.save_outcome(run, position, &outcome).await }));
    Ok(saved.await?)
}
