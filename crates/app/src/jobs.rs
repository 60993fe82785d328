//! Work that goes on in the background.
//!
//! A job is a row. A worker ([`work`]), in a server or by itself, claims a wanted job and renews the claim
//! each second. When a claim lapses or is handed back, any worker takes the job over, and the pipeline
//! carries on from its stored calls.

use std::time::Duration;

use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_llm::config::{Config, ModelConfig};
use tacit_store::jobs::{ClaimHolder, Job, JobState};
use tacit_store::runs::RunSummary;
use tacit_store::{Db, Store};

/// A run, and what is being done about it.
#[derive(Clone, Debug, PartialEq)]
pub struct RunProgress {
    pub run: RunSummary,
    pub stage: JobStage,
    /// How long workers have spent on it, if any has.
    pub worked: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum JobStage {
    /// For a worker: the first, or one to take over.
    Waiting,
    Running,
    /// Cancelled, and its worker has yet to notice.
    Stopping,
    Cancelled,
    Failed,
    /// Begun at a terminal, where it may still be going on.
    Unfinished,
    Finished,
}

/// How many jobs are in each state.
pub type JobCounts = [(&'static str, usize); 5];

pub async fn count_jobs(store: &Store) -> Result<JobCounts> {
    let jobs = store.read().await?.jobs().await?;
    let state = |job: &Job| match (job.state, job.holder) {
        (JobState::Wanted, ClaimHolder::Alive) => "running",
        (JobState::Wanted, _) => "waiting",
        (ended, _) => ended.name(),
    };
    let count = |name| (name, jobs.iter().filter(|job| state(job) == name).count());
    Ok(["waiting", "running", "cancelled", "failed", "done"].map(count))
}

/// Has a worker do what is left of the run. `false` if it is finished or under way, and nothing changes.
pub async fn start(store: &Store, config: &Config, name: &str, skip_failed: bool) -> Result<bool> {
    let run = store.read().await?.run(name).await?;
    if run.finished {
        return Ok(false);
    }
    usable(config, &run.model)?;
    let mut db = store.write().await?;
    let started = db.enqueue_run(&run, skip_failed).await?;
    db.commit().await.map(|()| started)
}

/// Refuses a run that a worker is busy with, before it is deleted or continued at a terminal.
pub async fn check_idle(store: &Store, name: &str) -> Result<()> {
    match RunProgress::load(&mut store.read().await?, name).await?.stage {
        JobStage::Running | JobStage::Stopping => Err(Error::invalid(format!(
            "a server is working on the run \"{name}\". Cancel it first, in the console or with \
             `tacit run cancel {name}`, and give it a second to stop."
        ))),
        _ => Ok(()),
    }
}

/// Stops the run's job within a second or so. Its stored replies are kept, so it can be resumed.
pub async fn cancel(store: &Store, name: &str) -> Result<()> {
    let mut db = store.write().await?;
    let run = db.run(name).await?;
    match db.job_of_run(run.id).await? {
        Some(job) if !run.finished && db.cancel_job(job.id).await? => db.commit().await,
        Some(Job { state: JobState::Cancelled, .. }) if !run.finished => Ok(()),
        _ if run.finished => Err(Error::invalid(format!("the run \"{name}\" has already finished."))),
        _ => Err(Error::invalid(format!(
            "the run \"{name}\" is not going on in the background. Stop one at a terminal with Ctrl-C."
        ))),
    }
}

/// The offer of `model`, if there is one and nothing is known to stop it.
pub fn usable<'a>(config: &'a Config, model: &str) -> Result<&'a ModelConfig> {
    let offer = config.model_config(model).ok_or_else(|| {
        Error::invalid(format!(
            "this server does not offer the model \"{model:.80}\". Whoever runs it can list it in `tacit.toml`."
        ))
    })?;
    offer.check().map(|()| offer)
}

impl RunProgress {
    pub async fn load(db: &mut Db, name: &str) -> Result<Self> {
        let run = db.run(name).await?;
        let job = db.job_of_run(run.id).await?;
        // The job may have ended since the run was read, leaving its last results or its error.
        let ended = job.as_ref().is_some_and(|job| job.state != JobState::Wanted) && !run.finished;
        let run = if ended { db.run(name).await? } else { run };
        Ok(Self::new(run, job.as_ref()))
    }

    /// Oldest first.
    pub async fn load_all(db: &mut Db) -> Result<Vec<Self>> {
        let jobs = db.jobs().await?;
        let with_job = |run: RunSummary| {
            let job = jobs.iter().find(|job| job.run == Some(run.id));
            Self::new(run, job)
        };
        Ok(db.runs().await?.into_iter().map(with_job).collect())
    }

    fn new(run: RunSummary, job: Option<&Job>) -> Self {
        let stage = JobStage::from_job(run.finished, run.last_error.is_some(), job);
        Self { run, stage, worked: job.map(|job| job.worked) }
    }
}

impl JobStage {
    /// Of work whose latest job, if it ever had one, is `job`.
    pub fn from_job(is_finished: bool, has_failed: bool, job: Option<&Job>) -> Self {
        match job.map(|job| (job.state, job.holder)) {
            _ if is_finished => Self::Finished,
            Some((JobState::Wanted, ClaimHolder::Alive)) => Self::Running,
            Some((JobState::Wanted, _)) => Self::Waiting,
            Some((JobState::Cancelled, ClaimHolder::Alive)) => Self::Stopping,
            Some((JobState::Cancelled, _)) => Self::Cancelled,
            _ if has_failed => Self::Failed,
            _ => Self::Unfinished,
        }
    }

    /// Whether the run will change without anyone doing anything.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Waiting | Self::Running | Self::Stopping)
    }
}
