//! The job that suggests a study's codes.

use jiff::Timestamp;
use tacit_base::error::Result;

use crate::failure::db_error;
use crate::jobs::{Job, JobKind};
use crate::{Db, from_json, to_json};

impl Db {
    /// The study's latest job, and how it ended.
    pub async fn code_job(&mut self, study: i64) -> Result<Option<(Job, Option<String>)>> {
        let select = sqlx::query_as("SELECT job_id, outcome FROM code_jobs WHERE study_id = $1");
        let row: Option<(i64, String)> =
            select.bind(study).fetch_optional(self.connection()).await.map_err(db_error)?;
        let Some((id, outcome)) = row else { return Ok(None) };
        let outcome = from_json(&outcome)?;
        Ok(self.jobs().await?.into_iter().find(|job| job.id == id).map(|job| (job, outcome)))
    }

    pub async fn enqueue_code_job(
        &mut self,
        study: i64,
        name: &str,
        model: &str,
        now: Timestamp,
    ) -> Result<()> {
        let job = self.insert_job(&JobKind::SuggestCodes { study: name.to_owned() }, model, now).await?;
        let upsert = "INSERT INTO code_jobs (study_id, job_id, outcome) VALUES ($1, $2, 'null')
            ON CONFLICT (study_id) DO UPDATE SET job_id = $2, outcome = 'null'";
        sqlx::query(upsert).bind(study).bind(job).execute(self.connection()).await.map_err(db_error)?;
        Ok(())
    }

    pub async fn set_code_job_outcome(&mut self, study: i64, outcome: &str) -> Result<()> {
        let update = sqlx::query("UPDATE code_jobs SET outcome = $1 WHERE study_id = $2");
        update.bind(to_json(&outcome)?).bind(study).execute(self.connection()).await.map_err(db_error)?;
        Ok(())
    }
}
