//! What commands and pages show of runs.

use std::ops::Range;

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_items::extraction::Context;
use tacit_items::graph::GraphRun;
use tacit_items::run_diff::{PromptSources, RunDiff};
use tacit_store::jobs::JobSubject;
use tacit_store::runs::{AnyRun, ContextResult, RunCall, RunKind, RunRecipe, RunSummary};
use tacit_store::{Db, Store};

use crate::accounts;
use crate::accounts::{Actor, Rank};
use crate::jobs::JobStatus;

/// A run, and what is being done about it.
#[derive(Clone, Debug)]
pub struct RunProgress {
    pub run: RunSummary,
    pub job: JobStatus,
}

/// One context of a run, or one document.
pub struct RunContext<T> {
    pub run: RunSummary,
    pub recipe: RunRecipe,
    pub context: Context,
    /// Once it is done.
    pub result: Option<T>,
    pub calls: Vec<RunCall>,
}

pub async fn summary(store: &Store, name: &str) -> Result<RunSummary> {
    store.read().await?.run(name).await
}

pub async fn progress(store: &Store, name: &str) -> Result<RunProgress> {
    let mut db = store.read().await?;
    let run = db.run(name).await?;
    let job = db.job(JobSubject::Run(run.id)).await?;
    // The job may have ended since the run was read, leaving its last results.
    let has_ended = job.as_ref().is_some_and(|job| !job.is_under_way()) && !run.finished;
    let run = if has_ended { db.run(name).await? } else { run };
    Ok(RunProgress { job: JobStatus::new(job, run.finished), run })
}

/// Oldest first.
pub async fn list(store: &Store) -> Result<Vec<RunProgress>> {
    let mut db = store.read().await?;
    let jobs = db.jobs().await?;
    let with_job = |run: RunSummary| {
        let job = jobs.iter().find(|job| job.subject == JobSubject::Run(run.id));
        RunProgress { job: JobStatus::new(job.cloned(), run.finished), run }
    };
    Ok(db.runs().await?.into_iter().map(with_job).collect())
}

/// Finished or not.
pub async fn results_so_far(store: &Store, run: &RunSummary) -> Result<AnyRun> {
    store.read().await?.any_run_so_far(run).await
}

/// Refuses an unfinished run.
pub async fn results(store: &Store, name: &str) -> Result<AnyRun> {
    store.read().await?.any_finished_run(name).await
}

/// Refuses a run that is unfinished, or holds triplets.
pub async fn graphs(store: &Store, name: &str) -> Result<GraphRun> {
    store.read().await?.finished_graphs(name).await
}

/// As [`results`], for someone to take away.
pub async fn export(store: &Store, actor: Actor<'_>, name: &str) -> Result<AnyRun> {
    actor.require_rank(Rank::Researcher)?;
    let run = results(store, name).await?;
    accounts::audit(store, actor, None, &format!("exported the run {name}"), Timestamp::now()).await?;
    Ok(run)
}

/// The contexts at `positions`, each with its result once it is done.
pub async fn contexts<T: ContextResult>(
    store: &Store,
    run: &RunSummary,
    positions: Range<usize>,
) -> Result<Vec<(Context, Option<T>)>> {
    store.read().await?.run_results(run, positions).await
}

pub async fn recipe(store: &Store, run: &RunSummary) -> Result<RunRecipe> {
    store.read().await?.run_recipe(run.id).await
}

/// `number` counts from 1. The calls are left out unless `with_calls`.
pub async fn context<T: ContextResult>(
    store: &Store,
    name: &str,
    number: usize,
    with_calls: bool,
) -> Result<RunContext<T>> {
    let mut db = store.read().await?;
    let run = db.run(name).await?;
    let missing = || {
        Error::not_found(format!("this run's {}s are numbered from 1 to {}.", run.kind.unit(), run.contexts))
    };
    if !(1..=run.contexts).contains(&number) {
        return Err(missing());
    }

    let (context, result) = db.run_results(&run, number - 1..number).await?.pop().ok_or_else(missing)?;
    let calls = if with_calls { db.calls(run.id, number - 1).await? } else { Vec::new() };
    Ok(RunContext { recipe: db.run_recipe(run.id).await?, run, context, result, calls })
}

/// Of the whole run, or of the context with the id `context`.
pub async fn calls(store: &Store, name: &str, context: Option<&str>) -> Result<Vec<RunCall>> {
    let mut db = store.read().await?;
    let run = db.run(name).await?;

    let mut positions = 0..run.contexts;
    if let Some(id) = context {
        let position = db.run_contexts(run.id).await?.iter().position(|(context, _)| context.id == id);
        let position = position.ok_or_else(|| {
            Error::not_found(format!(
                "the run has no context \"{id}\". `tacit run show {name}` gives the ids."
            ))
        })?;
        positions = position..position + 1;
    }

    let mut calls = Vec::new();
    for position in positions {
        calls.extend(db.calls(run.id, position).await?);
    }
    Ok(calls)
}

/// How two finished runs differ, and the kind of both.
pub async fn compare(store: &Store, first: &str, second: &str) -> Result<(RunDiff, RunKind)> {
    let db = &mut store.read().await?;
    let (ours, our_prompts) = with_prompts(db, first).await?;
    let (theirs, their_prompts) = with_prompts(db, second).await?;

    let sources = [&our_prompts, &their_prompts];
    match (&ours, &theirs) {
        (AnyRun::Iie(ours), AnyRun::Iie(theirs)) => {
            Ok((RunDiff::of_triplets([ours, theirs], sources), RunKind::Iie))
        }
        (AnyRun::Relations(ours), AnyRun::Relations(theirs)) => {
            Ok((RunDiff::of_graphs([ours, theirs], sources), RunKind::Relations))
        }
        _ => Err(Error::invalid(format!(
            "one of \"{first}\" and \"{second}\" holds triplets, and the other character graphs. Name two runs \
             of one kind; `tacit run list` shows them."
        ))),
    }
}

/// The names of the stored rule bases, under any of which a run can be made.
pub async fn rule_bases(store: &Store) -> Result<Vec<String>> {
    Ok(store.read().await?.rule_bases().await?.into_iter().map(|version| version.name).collect())
}

async fn with_prompts(db: &mut Db, name: &str) -> Result<(AnyRun, PromptSources)> {
    let run = db.any_finished_run(name).await?;
    let id = db.run(name).await?.id;
    Ok(match db.run_recipe(id).await? {
        RunRecipe::Iie { prompts, .. } | RunRecipe::Relations { prompts, .. } => (run, prompts),
        RunRecipe::Imported { .. } | RunRecipe::ImportedGraphs { .. } => (run, PromptSources::new()),
    })
}
