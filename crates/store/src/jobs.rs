//! Jobs, and the claims that keep each to one process at a time.

#[cfg(test)]
mod tests;

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use tacit_base::error::{Error, Result};
use tacit_base::id::{JobId, RunId};

use crate::columns::Columns;
use crate::query::{Execute, Fetch};
use crate::runs::RunSummary;
use crate::{Backend, Db, to_json};

/// A claim whose last heartbeat is older than this has lapsed.
pub const LEASE: Duration = Duration::from_secs(8);

#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub id: JobId,
    pub run: Option<RunId>,
    pub task: JobKind,
    pub model: String,
    pub state: JobState,
    pub holder: ClaimHolder,
    /// Under all its claims, up to the last heartbeat.
    pub worked: Duration,
    claim: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "task", rename_all = "snake_case")]
pub enum JobKind {
    Run { name: String, skip_failed: bool },
    SuggestCodes { study: String },
    Sit { study: String, cohort: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobState {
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

/// The right to work on a job, for as long as it is renewed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JobClaim {
    job: JobId,
    number: i64,
    /// How many holders in a row vanished without getting any further.
    pub vanished: i64,
}

macro_rules! jobs {
    ($rest:literal) => {
        concat!(
            "SELECT id, run_id, task, model, state, claim, heartbeat_at,
                worked + COALESCE(heartbeat_at - claimed_at, 0) AS worked
            FROM jobs ",
            $rest
        )
    };
}

impl Db {
    pub async fn jobs(&mut self) -> Result<Vec<Job>> {
        let rows = sqlx::query(jobs!("ORDER BY id")).all(self).await?;
        self.read_jobs(&rows).await
    }

    /// The longest wanted first, held or not.
    pub async fn pending_jobs(&mut self) -> Result<Vec<Job>> {
        let select = sqlx::query(jobs!("WHERE state = 'wanted' ORDER BY wanted_at, id"));
        let rows = select.all(self).await?;
        self.read_jobs(&rows).await
    }

    pub async fn job_of_run(&mut self, run: RunId) -> Result<Option<Job>> {
        let rows = sqlx::query(jobs!("WHERE run_id = $1")).bind(run.0).all(self).await?;
        Ok(self.read_jobs(&rows).await?.pop())
    }

    /// Makes the run's job, or wants it again. `false` if it was already wanted, and is left as it is.
    pub async fn enqueue_run(&mut self, run: &RunSummary, skip_failed: bool) -> Result<bool> {
        let task = to_json(&JobKind::Run { name: run.name.clone(), skip_failed })?;
        let upsert =
            "INSERT INTO jobs (run_id, task, model, state, wanted_at) VALUES ($1, $2, $3, 'wanted', $4)
            ON CONFLICT (run_id) DO UPDATE SET task = $2, state = 'wanted', wanted_at = $4, vanished = 0
            WHERE jobs.state <> 'wanted'";
        let query = sqlx::query(upsert).bind(run.id.0).bind(task).bind(&run.model).bind(self.clock().await?);
        Ok(query.run(self).await? == 1)
    }

    /// A wanted job that belongs to no run. Gives its id.
    pub(super) async fn insert_job(&mut self, task: &JobKind, model: &str, now: Timestamp) -> Result<JobId> {
        let insert =
            "INSERT INTO jobs (task, model, state, wanted_at) VALUES ($1, $2, 'wanted', $3) RETURNING id";
        let query = sqlx::query_scalar(insert).bind(to_json(task)?).bind(model).bind(now.as_millisecond());
        query.one(self).await.map(JobId)
    }

    /// Whether the job was wanted until now.
    pub async fn cancel_job(&mut self, job: JobId) -> Result<bool> {
        let update = sqlx::query("UPDATE jobs SET state = 'cancelled' WHERE id = $1 AND state = 'wanted'");
        Ok(update.bind(job.0).run(self).await? == 1)
    }

    /// `None` if the job is held, not wanted, or was claimed after it was read. `progress` is any
    /// count that grows as the task advances.
    pub async fn claim_job(&mut self, job: &Job, progress: usize) -> Result<Option<JobClaim>> {
        let update = "UPDATE jobs SET claim = claim + 1, claimed_at = $1, heartbeat_at = $1, progress = $2,
                worked = worked + COALESCE(heartbeat_at - claimed_at, 0),
                vanished = CASE WHEN heartbeat_at IS NOT NULL AND progress = $2 THEN vanished + 1 ELSE 0 END
            WHERE id = $3 AND claim = $4 AND state = 'wanted' AND (heartbeat_at IS NULL OR heartbeat_at < $5)
            RETURNING vanished";
        let now = self.clock().await?;
        let query = sqlx::query_scalar(update).bind(now).bind(progress as i64).bind(job.id.0).bind(job.claim);
        let vanished = query.bind(lapsed_before(now)).optional(self).await?;
        Ok(vanished.map(|vanished| JobClaim { job: job.id, number: job.claim + 1, vanished }))
    }

    /// Whether to go on: the job is still wanted, and still this holder's.
    pub async fn renew_claim(&mut self, claim: JobClaim) -> Result<bool> {
        let update = "UPDATE jobs SET heartbeat_at = $1 WHERE id = $2 AND claim = $3 AND state = 'wanted'";
        let query = sqlx::query(update).bind(self.clock().await?).bind(claim.job.0).bind(claim.number);
        Ok(query.run(self).await? == 1)
    }

    /// Lets go of the job, which takes the state `ending` if there is one. `false` if the job has
    /// passed to another, and is left as it is.
    pub async fn release_claim(&mut self, claim: JobClaim, ending: Option<JobState>) -> Result<bool> {
        let update =
            "UPDATE jobs SET worked = worked + $1 - claimed_at, claimed_at = NULL, heartbeat_at = NULL,
                state = COALESCE($2, state)
            WHERE id = $3 AND claim = $4 AND claimed_at IS NOT NULL";
        let query = sqlx::query(update).bind(self.clock().await?).bind(ending.map(JobState::name));
        Ok(query.bind(claim.job.0).bind(claim.number).run(self).await? == 1)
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

impl JobState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Wanted => "wanted",
            Self::Cancelled => "cancelled",
            Self::Failed => "failed",
            Self::Done => "done",
        }
    }

    fn named(name: &str) -> Result<Self> {
        let states = [Self::Wanted, Self::Cancelled, Self::Failed, Self::Done];
        let state = states.into_iter().find(|state| state.name() == name);
        state.ok_or_else(|| Error::internal(format!("a job has the unknown state {name}")))
    }
}

fn job(row: &AnyRow, now: i64) -> Result<Job> {
    let holder = match row.read::<Option<i64>>("heartbeat_at")? {
        None => ClaimHolder::Nobody,
        Some(heartbeat) if heartbeat < lapsed_before(now) => ClaimHolder::Vanished,
        Some(_) => ClaimHolder::Alive,
    };
    Ok(Job {
        id: row.read("id")?,
        run: row.read("run_id")?,
        task: row.json("task")?,
        model: row.read("model")?,
        state: JobState::named(&row.read::<String>("state")?)?,
        holder,
        worked: row.read("worked")?,
        claim: row.read("claim")?,
    })
}

fn lapsed_before(now: i64) -> i64 {
    now - LEASE.as_millis() as i64
}
