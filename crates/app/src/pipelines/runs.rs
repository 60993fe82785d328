//! Carrying out a stored run until it is finished, or deleting it before then.

#[cfg(test)]
mod tests;

use tacit_base::error::{Error, Result};
use tacit_items::extraction::{Context, Extraction};
use tacit_llm::ModelConfig;
use tacit_llm::config::Config;
use tacit_store::Store;
use tacit_store::run_usage::{RunPolicy, RunUsage};
use tacit_store::runs::{ContextResult, RunSummary};
use tacit_store::write_queue::WriteQueue;

use super::context_caller::{ContextCaller, RunSession, StopReason};
use super::iie;
use super::plans::PipelineTask;
use super::prompts::Prompts;
use super::relations::RelationsPipeline;
use crate::model_calls::{CachePolicy, CallPolicy, Caller};

#[derive(Clone, Copy, Default)]
pub struct RunOptions {
    /// Record a context on which the server fails as failed, and do not leave it for another try.
    pub skip_failed: bool,
}

/// What a kind of run does with each context.
pub(super) trait Pipeline {
    type Outcome: ContextResult + Send + Sync + 'static;

    async fn work(&self, asker: &ContextCaller<'_>) -> Result<Self::Outcome, StopReason>;
}

struct Iie;

impl Pipeline for Iie {
    type Outcome = Extraction;

    async fn work(&self, asker: &ContextCaller<'_>) -> Result<Extraction, StopReason> {
        iie::extract(asker).await
    }
}

/// Changes an unfinished run's terms. They hold for every later try, so a run that is resumed keeps to its
/// budget and takes the same replies for fresh.
pub async fn update_policy(
    store: &Store,
    run: &RunSummary,
    offer: &ModelConfig,
    change: impl FnOnce(RunPolicy) -> RunPolicy,
) -> Result<RunUsage> {
    let mut db = store.write().await?;
    let RunUsage { terms, tally } = db.ledger(run.id).await?;
    let mut terms = change(terms);
    terms.prices = terms.prices.or(offer.prices);
    terms.budget.check(terms.prices).map_err(Error::invalid)?;
    db.save_run_policy(run.id, &terms).await?;
    db.commit().await.map(|()| RunUsage { terms, tally })
}

/// Does whatever is left of a run, whose model `offer` must be. The future may be dropped at any point:
/// each reply is stored as it arrives, and the run's summary gives the progress and the last error.
pub async fn execute(
    store: &Store,
    config: &Config,
    name: &str,
    offer: &ModelConfig,
    options: RunOptions,
) -> Result<()> {
    let run = &store.read().await?.run(name).await?;
    if run.finished {
        return Ok(());
    }
    let (id, scribe) = (run.id, &WriteQueue::new(store));
    let RunUsage { terms, tally: spent } = update_policy(store, run, offer, |terms| terms).await?;
    scribe.write(move |db| Box::pin(db.set_run_error(id, None))).await?;
    let offer = offer.clone().with(Default::default(), terms.context_tokens, terms.prices);
    let terms = CallPolicy {
        budget: terms.budget,
        reuse: terms.fresh_since.map_or(CachePolicy::Any, CachePolicy::Since),
        spent,
    };
    let caller = &Caller::for_run(store, scribe, &offer, terms, id);
    let outcome = process_contexts(RunSession { store, config, scribe, run, caller }, options).await;
    let (tally, error) = (caller.tally(), outcome.as_ref().err().map(Error::to_string));
    let closed = scribe.write(move |db| {
        Box::pin(async move {
            db.set_run_error(id, error.as_deref()).await?;
            db.save_tally(id, &tally).await?;
            db.finish_run(id).await
        })
    });
    // If the database is what failed, the first error says more than a second would.
    outcome.and(closed.await)
}

/// Stores the outcome of every context that has none.
pub(super) async fn process_contexts(session: RunSession<'_>, options: RunOptions) -> Result<()> {
    let recipe = session.store.read().await?.run_recipe(session.run.id).await?;
    match PipelineTask::from_recipe(&session.run.name, recipe)? {
        (PipelineTask::Iie, prompts) => work_through(&Iie, &prompts, session, options).await,
        (PipelineTask::Relations { method, settings }, prompts) => {
            work_through(
                &RelationsPipeline::prepare(method, settings, session.store, session.config)?,
                &prompts,
                session,
                options,
            )
            .await
        }
    }
}

async fn work_through(
    pipeline: &impl Pipeline,
    prompts: &Prompts,
    session: RunSession<'_>,
    options: RunOptions,
) -> Result<()> {
    let RunSession { store, run, caller, .. } = session;
    let contexts = &store.read().await?.run_contexts(run.id).await?;
    let pending: Vec<usize> = (0..contexts.len()).filter(|&position| !contexts[position].1).collect();
    let work =
        |position: usize| work_and_save(pipeline, prompts, session, position, &contexts[position].0, options);
    let failures = caller.each(pending.into_iter().map(work)).await?;
    let Some(why) = failures.last() else { return Ok(()) };
    Err(Error::invalid(format!(
        "the model gave no reply for {} of the {}s: {why} If that lasts, \
         `tacit run resume {} --skip-failed` finishes the run without them.",
        failures.len(),
        run.kind.unit(),
        run.name
    )))
}

async fn work_and_save(
    pipeline: &impl Pipeline,
    prompts: &Prompts,
    session: RunSession<'_>,
    position: usize,
    context: &Context,
    options: RunOptions,
) -> Result<(), StopReason> {
    let asker = ContextCaller::new(session, prompts, position, context).await?;
    let outcome = match pipeline.work(&asker).await {
        Err(StopReason::Context(why)) if options.skip_failed => ContextResult::failed(context.clone(), why),
        outcome => outcome?,
    };
    let run = session.run.id;
    let saved = session
        .scribe
        .write(move |db| Box::pin(async move { db.save_outcome(run, position, &outcome).await }));
    Ok(saved.await?)
}
