//! Starting, resuming and cancelling a run, from any front end.

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_llm::ModelConfig;
use tacit_llm::config::Config;
use tacit_store::Store;
use tacit_store::jobs::{JobState, JobSubject};
use tacit_store::runs::RunSummary;

use super::plans::{RunPlan, create};
use super::procedure::PipelineTask;
use super::runs::execute;
use crate::accounts::{Actor, Rank};
use crate::jobs::{Foreground, JobOptions, JobRequest, Lease, Submission};
use crate::{accounts, jobs};

/// Stores the run with its budget, so that its estimate can be read before it is started.
pub async fn prepare(
    store: &Store,
    actor: Actor<'_>,
    model: &ModelConfig,
    (plan, task): (RunPlan, PipelineTask),
    options: JobOptions,
) -> Result<RunSummary> {
    actor.require_rank(Rank::Researcher)?;
    options.policy.budget.check(model.prices)?;
    let run = create(store, plan, task).await?;
    if run.finished {
        return Ok(run);
    }

    let mut db = store.write().await?;
    JobRequest { subject: JobSubject::Run(run.id), model, options }.configure(&mut db).await?;
    jobs::commit_as(db, actor, None, &format!("prepared the run {} with {}", run.name, run.model)).await?;
    Ok(run)
}

/// Stores the run, or finds it, and has a worker do what is left. A run that is under way takes the new budget.
pub async fn start(
    store: &Store,
    actor: Actor<'_>,
    model: &ModelConfig,
    (plan, task): (RunPlan, PipelineTask),
    options: JobOptions,
) -> Result<(RunSummary, Submission)> {
    actor.require_rank(Rank::Researcher)?;
    options.policy.budget.check(model.prices)?;
    let run = create(store, plan, task).await?;
    if run.finished {
        return Ok((run, Submission::Unchanged));
    }
    let submission = submit(store, actor, &run, model, options, &started(&run)).await?;
    Ok((run, submission))
}

/// As [`start`], for a run that is stored.
pub async fn resume(
    store: &Store,
    actor: Actor<'_>,
    config: &Config,
    name: &str,
    options: JobOptions,
) -> Result<Submission> {
    actor.require_rank(Rank::Researcher)?;
    let run = store.read().await?.run(name).await?;
    if run.finished {
        return Ok(Submission::Unchanged);
    }
    let model = jobs::usable(config, &run.model)?;
    submit(store, actor, &run, model, options, &resumed(&run, options)).await
}

/// Does what is left of the run in this process.
pub async fn complete(
    store: &Store,
    actor: Actor<'_>,
    config: &Config,
    run: &RunSummary,
    model: &ModelConfig,
    options: JobOptions,
    foreground: &Foreground,
) -> Result<()> {
    actor.require_rank(Rank::Researcher)?;
    let request = JobRequest { subject: JobSubject::Run(run.id), model, options };
    let lease = Lease::in_foreground(store, &request, foreground, &busy(&run.name)).await?;

    let action = if run.calls == 0 { started(run) } else { resumed(run, options) };
    let work = async {
        accounts::audit(store, actor, None, &action, Timestamp::now()).await?;
        execute(store, config, &lease, run.id, options.skip_failed).await
    };
    lease.hold(work).await
}

/// Stops the run within a second or so, wherever it is going on. Its stored replies are kept.
pub async fn cancel(store: &Store, actor: Actor<'_>, name: &str) -> Result<()> {
    actor.require_rank(Rank::Researcher)?;
    let mut db = store.write().await?;
    let run = db.run(name).await?;
    if run.finished {
        return Err(Error::invalid(format!("the run \"{name}\" has already finished.")));
    }

    let subject = JobSubject::Run(run.id);
    if db.cancel_job(subject).await? {
        return jobs::commit_as(db, actor, None, &format!("cancelled the run {name}")).await;
    }
    match db.job(subject).await? {
        Some(job) if job.state == JobState::Cancelled => Ok(()),
        _ => Err(Error::invalid(format!("the run \"{name}\" is not going on."))),
    }
}

pub(super) fn busy(name: &str) -> String {
    format!(
        "another process is working on the run \"{name}\". Cancel it first, in the console or with \
         `tacit run cancel {name}`, and give it a second to stop."
    )
}

/// `action` is what the audit log says if the run starts.
async fn submit(
    store: &Store,
    actor: Actor<'_>,
    run: &RunSummary,
    model: &ModelConfig,
    options: JobOptions,
    action: &str,
) -> Result<Submission> {
    let mut db = store.write().await?;
    let submission = JobRequest { subject: JobSubject::Run(run.id), model, options }.submit(&mut db).await?;

    let now = Timestamp::now();
    if submission == Submission::BudgetChanged || options.replaces_budget {
        actor.record(&mut db, None, &format!("set the budget of the run {}", run.name), now).await?;
    }
    if submission == Submission::Started {
        actor.record(&mut db, None, action, now).await?;
    }
    db.commit().await.map(|()| submission)
}

fn started(run: &RunSummary) -> String {
    format!("started the run {} with {}", run.name, run.model)
}

fn resumed(run: &RunSummary, options: JobOptions) -> String {
    let manner = if options.skip_failed { ", skipping contexts that fail" } else { "" };
    format!("resumed the run {}{manner}", run.name)
}
