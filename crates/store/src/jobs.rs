//! Jobs. Each thing that a model works on has one, which holds its budget, its tally and its last error.

mod claims;
#[cfg(test)]
mod tests;

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::AssertSqlSafe;
use sqlx::any::AnyRow;
use tacit_base::error::{Error, Result};
use tacit_base::id::{JobId, JudgeId, ModelCohortId, RunId, StudyId, WorkbenchId};
use tacit_llm::{Budget, CallTally, Prices};

pub use self::claims::{Claimant, JobClaim};
use crate::database::columns::Columns;
use crate::database::query::{Execute, Fetch};
use crate::{Backend, Db, to_json};

/// A claim whose last heartbeat is older than this has lapsed.
pub const LEASE: Duration = Duration::from_secs(8);

#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub id: JobId,
    pub subject: JobSubject,
    /// Only a worker that offers it takes the job. Empty if none has been named yet.
    pub model: String,
    pub state: JobState,
    pub holder: ClaimHolder,
    /// By the database's clock, in milliseconds. It changes each second while a process has the job.
    pub heartbeat: Option<i64>,
    /// Under all its claims, up to the last heartbeat. `None` if it was never claimed.
    pub worked: Option<Duration>,
    /// Record a run's contexts on which the server fails as failed, and do not leave them for another try.
    pub skip_failed: bool,
    pub policy: JobPolicy,
    /// Over all tries.
    pub tally: CallTally,
    /// Why the last try stopped short, if it did.
    pub error: Option<Error>,
    /// What the last try achieved, in words, if it had anything to say.
    pub outcome: Option<String>,
    claim: i64,
}

/// What a job works on. The job is deleted with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobSubject {
    /// With its embeddings.
    Run(RunId),
    Sittings(ModelCohortId),
    Judge(JudgeId),
    Coding(StudyId),
    /// The questions about a workbench's conflicts.
    Questions(WorkbenchId),
}

/// How a job may ask its model. It holds for every later try, until it is changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct JobPolicy {
    /// For the whole job, with what it has already used.
    pub budget: Budget,
    pub prices: Option<Prices>,
    /// As the user gave it. Ollama is told it with each request.
    pub context_tokens: Option<usize>,
    /// The token limit of every reply, as the user gave it.
    pub reply_tokens: Option<u32>,
    /// Cached replies from before this are not used.
    pub fresh_since: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobState {
    /// No worker takes it: it is only prepared, or is worked on in the foreground.
    Manual,
    Wanted,
    Cancelled,
    Failed,
    Done,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClaimHolder {
    Nobody,
    Alive,
    /// Its claim has lapsed.
    Vanished,
}

impl Db {
    pub async fn jobs(&mut self) -> Result<Vec<Job>> {
        let rows = sqlx::query("SELECT * FROM jobs ORDER BY id").all(self).await?;
        self.read_jobs(&rows).await
    }

    /// The longest wanted first, held or not.
    pub async fn pending_jobs(&mut self) -> Result<Vec<Job>> {
        let select = sqlx::query("SELECT * FROM jobs WHERE state = 'wanted' ORDER BY wanted_at, id");
        let rows = select.all(self).await?;
        self.read_jobs(&rows).await
    }

    pub async fn job(&mut self, subject: JobSubject) -> Result<Option<Job>> {
        let (column, id) = subject.column();
        let select = AssertSqlSafe(format!("SELECT * FROM jobs WHERE {column} = $1"));
        let rows = sqlx::query(select).bind(id).all(self).await?;
        Ok(self.read_jobs(&rows).await?.pop())
    }

    /// The subject's job, which is made if it has none. It stays as it is until the transaction ends.
    pub async fn lock_job(&mut self, subject: JobSubject, model: &str) -> Result<Job> {
        let (column, id) = subject.column();
        let upsert = AssertSqlSafe(format!(
            "INSERT INTO jobs ({column}, model, state, wanted_at) VALUES ($1, $2, 'manual', 0)
            ON CONFLICT ({column}) DO UPDATE SET state = jobs.state RETURNING *"
        ));
        let row = sqlx::query(upsert).bind(id).bind(model).one(self).await?;
        job(&row, self.clock().await?)
    }

    /// Stores the model, policy and tally of a job that [`Self::lock_job`] gave.
    pub async fn update_job(&mut self, job: &Job) -> Result<()> {
        let update = sqlx::query("UPDATE jobs SET model = $1, policy = $2, tally = $3 WHERE id = $4");
        let query = update.bind(&job.model).bind(to_json(&job.policy)?).bind(to_json(&job.tally)?);
        query.bind(job.id.0).run(self).await?;
        Ok(())
    }

    /// Has a worker take a job that [`Self::lock_job`] gave. `false` if it is under way, and is left as it is.
    pub async fn enqueue_job(&mut self, job: &Job, skip_failed: bool) -> Result<bool> {
        if job.is_under_way() {
            return Ok(false);
        }
        let update = "UPDATE jobs SET state = 'wanted', wanted_at = $1, skip_failed = $2, vanished = 0,
            error = NULL, outcome = NULL WHERE id = $3";
        let query = sqlx::query(update).bind(self.clock().await?).bind(i64::from(skip_failed));
        query.bind(job.id.0).run(self).await?;
        Ok(true)
    }

    /// Whether the subject's job was under way until now.
    pub async fn cancel_job(&mut self, subject: JobSubject) -> Result<bool> {
        let Some(job) = self.job(subject).await?.filter(Job::is_under_way) else { return Ok(false) };
        let update = "UPDATE jobs SET state = 'cancelled' WHERE id = $1 AND state IN ('wanted', 'manual')";
        Ok(sqlx::query(update).bind(job.id.0).run(self).await? == 1)
    }

    /// Servers that share a database need not agree on the time, so claims go by the database's.
    async fn clock(&mut self) -> Result<i64> {
        let select = "SELECT CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)";
        match self.backend {
            Backend::Sqlite => Ok(Timestamp::now().as_millisecond()),
            Backend::Postgres => sqlx::query_scalar(select).one(self).await,
        }
    }

    async fn read_jobs(&mut self, rows: &[AnyRow]) -> Result<Vec<Job>> {
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let now = self.clock().await?;
        rows.iter().map(|row| job(row, now)).collect()
    }
}

impl Job {
    /// Whether it waits for a worker or is being worked on, and is not cancelled.
    pub fn is_under_way(&self) -> bool {
        self.state == JobState::Wanted || (self.state == JobState::Manual && self.is_held())
    }

    pub fn is_held(&self) -> bool {
        self.holder == ClaimHolder::Alive
    }
}

impl JobSubject {
    fn column(self) -> (&'static str, i64) {
        match self {
            Self::Run(id) => ("run_id", id.0),
            Self::Sittings(id) => ("model_cohort_id", id.0),
            Self::Judge(id) => ("judge_id", id.0),
            Self::Coding(id) => ("coded_study_id", id.0),
            Self::Questions(id) => ("workbench_id", id.0),
        }
    }

    fn from_row(row: &AnyRow) -> Result<Self> {
        let subjects = [
            row.read::<Option<_>>("run_id")?.map(Self::Run),
            row.read::<Option<_>>("model_cohort_id")?.map(Self::Sittings),
            row.read::<Option<_>>("judge_id")?.map(Self::Judge),
            row.read::<Option<_>>("coded_study_id")?.map(Self::Coding),
            row.read::<Option<_>>("workbench_id")?.map(Self::Questions),
        ];
        subjects.into_iter().flatten().next().ok_or_else(|| Error::internal("a job has nothing to work on"))
    }
}

impl JobPolicy {
    /// With the `earlier` policy where this is silent. Replies that were fresh stay so.
    pub fn over(self, earlier: Self) -> Self {
        Self {
            budget: self.budget.or(earlier.budget),
            prices: self.prices.or(earlier.prices),
            context_tokens: self.context_tokens.or(earlier.context_tokens),
            reply_tokens: self.reply_tokens.or(earlier.reply_tokens),
            fresh_since: earlier.fresh_since.or(self.fresh_since),
        }
    }
}

impl JobState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Manual => "manual",
            Self::Wanted => "wanted",
            Self::Cancelled => "cancelled",
            Self::Failed => "failed",
            Self::Done => "done",
        }
    }

    fn named(name: &str) -> Result<Self> {
        let states = [Self::Manual, Self::Wanted, Self::Cancelled, Self::Failed, Self::Done];
        let state = states.into_iter().find(|state| state.name() == name);
        state.ok_or_else(|| Error::internal(format!("a job has the unknown state {name}")))
    }
}

fn job(row: &AnyRow, now: i64) -> Result<Job> {
    let heartbeat: Option<i64> = row.read("heartbeat_at")?;
    let holder = match heartbeat {
        None => ClaimHolder::Nobody,
        Some(heartbeat) if heartbeat < lapsed_before(now) => ClaimHolder::Vanished,
        Some(_) => ClaimHolder::Alive,
    };

    let claim: i64 = row.read("claim")?;
    let claimed_at: Option<i64> = row.read("claimed_at")?;
    let under_claim = heartbeat.zip(claimed_at).map_or(0, |(end, start)| (end - start).max(0));
    let worked = row.read::<Duration>("worked")? + Duration::from_millis(under_claim as u64);

    let policy: JobPolicy = row.json("policy")?;
    let mut tally: CallTally = row.json("tally")?;
    tally.reprice(policy.prices);

    Ok(Job {
        id: row.read("id")?,
        subject: JobSubject::from_row(row)?,
        model: row.read("model")?,
        state: JobState::named(&row.read::<String>("state")?)?,
        holder,
        heartbeat,
        worked: (claim > 0).then_some(worked),
        skip_failed: row.read("skip_failed")?,
        policy,
        tally,
        error: row.json("error")?,
        outcome: row.json("outcome")?,
        claim,
    })
}

fn lapsed_before(now: i64) -> i64 {
    now - LEASE.as_millis() as i64
}
