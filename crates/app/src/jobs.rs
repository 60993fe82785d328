//! A model's work on a run, on its sittings, as a judge, on a study's codes or on a workbench's questions.
//!
//! A job is a row, with one budget, one tally and one error. Whoever works on it, a worker or a terminal,
//! holds its [`Lease`]. The lease gives the only [`Caller`](crate::model_calls::Caller) for the job, which reads
//! the budget again before each call and stores the tally with each reply.

mod lease;

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::{Error, ErrorKind, Result};
use tacit_llm::config::{Config, ModelConfig};
use tacit_llm::{Budget, CallTally};
pub use tacit_store::jobs::JobPolicy;
use tacit_store::jobs::{Job, JobState, JobSubject};
use tacit_store::{Db, Store};

pub use self::lease::{Foreground, Lease};
use crate::accounts::Actor;

/// What a user asks of a job, in starting it or at any time after.
#[derive(Clone, Copy, Debug, Default)]
pub struct JobOptions {
    /// Where it is silent, the job's earlier policy holds.
    pub policy: JobPolicy,
    /// A limit that `policy` leaves out is lifted.
    pub replaces_budget: bool,
    /// Give up a run's contexts on which the server fails, or a sitting's pages on which the model never stops
    /// thinking, and do not leave them for another try.
    pub skip_failed: bool,
}

/// How a job stands. Work that never had one has the default, but for its stage.
#[derive(Clone, Debug)]
pub struct JobStatus {
    pub stage: JobStage,
    pub policy: JobPolicy,
    pub tally: CallTally,
    /// Why the last try stopped short, if it did.
    pub error: Option<Error>,
    /// How long it has been worked on, if at all.
    pub worked: Option<std::time::Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum JobStage {
    /// For a worker: the first, or one to take over.
    Waiting,
    Running,
    /// Cancelled, and its holder has yet to notice.
    Stopping,
    Cancelled,
    Failed,
    /// Only prepared, or broken off at a terminal.
    Unfinished,
    Finished,
}

/// What came of asking for a job to be done in the background.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Submission {
    Started,
    /// It was under way, and goes on within the new budget.
    BudgetChanged,
    /// It was under way or finished.
    Unchanged,
}

/// A job as a use case wants it.
pub(crate) struct JobRequest<'a> {
    pub subject: JobSubject,
    pub model: &'a ModelConfig,
    pub options: JobOptions,
}

/// How many jobs are in each state.
pub type JobCounts = [(&'static str, usize); 5];

pub async fn count_jobs(store: &Store) -> Result<JobCounts> {
    let jobs = store.read().await?.jobs().await?;
    let state = |job: &Job| match job.state {
        _ if job.is_under_way() && job.is_held() => "running",
        JobState::Wanted => "waiting",
        other => other.name(),
    };
    let count = |name| (name, jobs.iter().filter(|job| state(job) == name).count());
    Ok(["waiting", "running", "cancelled", "failed", "done"].map(count))
}

/// The settings of `model`, if the server offers it and nothing is known to stop it.
pub fn usable<'a>(config: &'a Config, model: &str) -> Result<&'a ModelConfig> {
    let listed = config.model_config(model).ok_or_else(|| {
        Error::invalid(format!(
            "this server does not offer the model \"{model:.80}\". Whoever runs it can list it in `tacit.toml`."
        ))
    })?;
    listed.check().map(|()| listed)
}

/// Enters `action` in the audit log, and commits it with the change that it describes.
pub(crate) async fn commit_as(mut db: Db, actor: Actor<'_>, study: Option<&str>, action: &str) -> Result<()> {
    actor.record(&mut db, study, action, Timestamp::now()).await?;
    db.commit().await
}

impl JobRequest<'_> {
    /// Stores the model and the policy, and starts nothing. A live job obeys them from its next call.
    /// Also says whether the budget has changed.
    pub async fn configure(&self, db: &mut Db) -> Result<(Job, bool)> {
        let model = self.model.model.to_string();
        let mut job = db.lock_job(self.subject, &model).await?;
        let earlier_budget = job.policy.budget;

        if job.model != model && !job.model.is_empty() {
            if job.is_under_way() || job.is_held() {
                let busy = &job.model;
                return Err(Error::invalid(format!(
                    "{busy} is at work on this. Wait for it, or stop it first."
                )));
            }
            job.tally.close_model();
            job.policy = JobPolicy { budget: earlier_budget, ..JobPolicy::default() };
        }
        job.model = model;

        // These jobs last as long as their study or workbench, and so follow the server's prices and limits.
        let is_lasting = matches!(self.subject, JobSubject::Coding(_) | JobSubject::Questions(_));
        if let (Some(earlier), Some(current)) = (job.policy.prices, self.model.prices)
            && is_lasting
            && earlier != current
            && !job.is_held()
        {
            job.tally.close_model();
            job.policy.prices = Some(current);
        }

        if is_lasting {
            job.policy.reply_tokens = None;
        }
        job.policy = self.options.policy.over(job.policy);
        if self.options.replaces_budget {
            job.policy.budget = self.options.policy.budget;
        }
        job.policy.prices = job.policy.prices.or(self.model.prices);
        job.policy.budget.check(job.policy.prices)?;

        db.update_job(&job).await?;
        let is_changed = job.policy.budget != earlier_budget;
        Ok((job, is_changed))
    }

    /// As [`Self::configure`], and has a worker take the job unless it is under way.
    pub async fn submit(&self, db: &mut Db) -> Result<Submission> {
        let (job, is_budget_changed) = self.configure(db).await?;
        Ok(if db.enqueue_job(&job, self.options.skip_failed).await? {
            Submission::Started
        } else if is_budget_changed {
            Submission::BudgetChanged
        } else {
            Submission::Unchanged
        })
    }
}

impl JobOptions {
    /// A limit that `budget` leaves out stays as it was.
    pub fn within(budget: Budget) -> Self {
        Self { policy: JobPolicy { budget, ..JobPolicy::default() }, ..Self::default() }
    }

    /// A limit that `budget` leaves out is lifted.
    pub fn replacing(budget: Budget) -> Self {
        Self { replaces_budget: true, ..Self::within(budget) }
    }
}

impl JobStatus {
    /// Read `job` before finding out whether the work `is_finished`: if it has ended, all that it did is then seen.
    pub(crate) fn new(job: Option<Job>, is_finished: bool) -> Self {
        let stage = match &job {
            _ if is_finished => JobStage::Finished,
            Some(job) if job.is_under_way() && job.is_held() => JobStage::Running,
            Some(job) if job.is_under_way() => JobStage::Waiting,
            Some(job) if job.is_held() => JobStage::Stopping,
            Some(job) if job.state == JobState::Cancelled => JobStage::Cancelled,
            Some(job) if job.error.is_some() => JobStage::Failed,
            _ => JobStage::Unfinished,
        };
        match job {
            Some(Job { policy, tally, error, worked, .. }) => {
                Self { stage, policy, tally, error: error.filter(|_| !is_finished), worked }
            }
            None => Self {
                stage,
                policy: JobPolicy::default(),
                tally: CallTally::default(),
                error: None,
                worked: None,
            },
        }
    }

    /// Whether it stopped as it was told to, which is no failure.
    pub fn is_at_budget(&self) -> bool {
        self.stage == JobStage::Failed
            && self.error.as_ref().is_some_and(|it| it.kind() == ErrorKind::BudgetSpent)
    }
}

impl JobStage {
    /// Whether the work will change without anyone doing anything.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Waiting | Self::Running | Self::Stopping)
    }
}
