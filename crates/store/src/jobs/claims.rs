//! The claims that keep each job to one process at a time. Once a job has passed to another, its earlier
//! holder can change nothing of it.

use tacit_base::error::{Error, Result};
use tacit_base::id::JobId;
use tacit_llm::CallTally;

use super::{Job, JobPolicy, JobState, lapsed_before};
use crate::database::query::{Execute, Fetch};
use crate::{Db, from_json, to_json};

/// The right to work on a job, for as long as it is renewed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JobClaim {
    job: JobId,
    number: i64,
    /// How many workers in a row vanished without making a call.
    pub vanished: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claimant {
    /// It takes only a wanted job, which another worker takes over if it vanishes.
    Worker,
    /// Someone waits for the result. If they vanish, nobody carries on unasked.
    Foreground,
}

impl Db {
    /// `None` if the job is held, is not for this claimant, or was claimed or given another model after it was read.
    pub async fn claim_job(&mut self, job: &Job, claimant: Claimant) -> Result<Option<JobClaim>> {
        let update = "UPDATE jobs SET claim = claim + 1, claimed_at = $1, heartbeat_at = $1, progress = $2,
                state = $3, error = NULL, outcome = NULL,
                worked = worked + COALESCE(heartbeat_at - claimed_at, 0),
                vanished = CASE WHEN $3 = 'wanted' AND heartbeat_at IS NOT NULL AND progress = $2
                    THEN vanished + 1 ELSE 0 END
            WHERE id = $4 AND claim = $5 AND model = $6 AND ($3 = 'manual' OR state = 'wanted')
                AND (heartbeat_at IS NULL OR heartbeat_at < $7)
            RETURNING vanished";
        let state = match claimant {
            Claimant::Worker => JobState::Wanted,
            Claimant::Foreground => JobState::Manual,
        };
        let now = self.clock().await?;

        let query = sqlx::query_scalar(update).bind(now).bind(job.tally.calls as i64).bind(state.name());
        let query = query.bind(job.id.0).bind(job.claim).bind(&job.model).bind(lapsed_before(now));
        let vanished = query.optional(self).await?;
        Ok(vanished.map(|vanished| JobClaim { job: job.id, number: job.claim + 1, vanished }))
    }

    /// Whether to go on: the job is not cancelled, and still this holder's.
    pub async fn renew_claim(&mut self, claim: JobClaim) -> Result<bool> {
        let update = "UPDATE jobs SET heartbeat_at = $1
            WHERE id = $2 AND claim = $3 AND claimed_at IS NOT NULL AND state <> 'cancelled'";
        let query = sqlx::query(update).bind(self.clock().await?).bind(claim.job.0).bind(claim.number);
        Ok(query.run(self).await? == 1)
    }

    /// The job's policy as it is now. `None` if the holder may not go on.
    pub async fn claimed_policy(&mut self, claim: JobClaim) -> Result<Option<JobPolicy>> {
        let select = "SELECT policy FROM jobs
            WHERE id = $1 AND claim = $2 AND claimed_at IS NOT NULL AND state <> 'cancelled'";
        let query = sqlx::query_scalar(select).bind(claim.job.0).bind(claim.number);
        let policy: Option<String> = query.optional(self).await?;
        policy.as_deref().map(from_json).transpose()
    }

    pub async fn save_tally(&mut self, claim: JobClaim, tally: &CallTally) -> Result<()> {
        let update = sqlx::query("UPDATE jobs SET tally = $1 WHERE id = $2 AND claim = $3");
        update.bind(to_json(tally)?).bind(claim.job.0).bind(claim.number).run(self).await?;
        Ok(())
    }

    pub async fn save_job_outcome(&mut self, claim: JobClaim, outcome: &str) -> Result<()> {
        let update = sqlx::query("UPDATE jobs SET outcome = $1 WHERE id = $2 AND claim = $3");
        update.bind(to_json(&outcome)?).bind(claim.job.0).bind(claim.number).run(self).await?;
        Ok(())
    }

    /// Lets go of the job. With no `ending` it is handed back in the state that it has. `false` if the job has
    /// passed to another, and is left as it is.
    pub async fn release_claim(&mut self, claim: JobClaim, ending: Option<&Result<()>>) -> Result<bool> {
        let (state, error): (_, Option<&Error>) = match ending {
            None => (None, None),
            Some(Ok(())) => (Some(JobState::Done), None),
            Some(Err(error)) => (Some(JobState::Failed), Some(error)),
        };
        let update =
            "UPDATE jobs SET worked = worked + $1 - claimed_at, claimed_at = NULL, heartbeat_at = NULL,
                state = COALESCE($2, state), error = $3
            WHERE id = $4 AND claim = $5 AND claimed_at IS NOT NULL";
        let query = sqlx::query(update).bind(self.clock().await?).bind(state.map(JobState::name));
        let query = query.bind(error.map(to_json).transpose()?).bind(claim.job.0).bind(claim.number);
        Ok(query.run(self).await? == 1)
    }

    /// As if every holder had worked for a minute, and vanished a minute ago.
    #[cfg(any(test, feature = "fixtures"))]
    pub async fn let_claims_lapse(&mut self) -> Result<()> {
        let update =
            "UPDATE jobs SET claimed_at = heartbeat_at - 120000, heartbeat_at = heartbeat_at - 60000";
        sqlx::query(update).run(self).await.map(drop)
    }
}
