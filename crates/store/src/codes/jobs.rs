//! The job that suggests a study's codes.

use jiff::Timestamp;
use tacit_base::error::Result;
use tacit_base::id::{JobId, StudyId};

use crate::jobs::{Job, JobKind};
use crate::query::{Execute, Fetch};
use crate::{Db, from_json, to_json};

impl Db {
    /// The study's latest job, and how it ended.
    pub async fn code_job(&mut self, study: StudyId) -> Result<Option<(Job, Option<String>)>> {
        let select = sqlx::query_as("SELECT job_id, outcome FROM code_jobs WHERE study_id = $1");
        let row: Option<(i64, String)> = select.bind(study.0).optional(self).await?;
        let Some((id, outcome)) = row else { return Ok(None) };
        let outcome = from_json(&outcome)?;
        Ok(self.jobs().await?.into_iter().find(|job| job.id == JobId(id)).map(|job| (job, outcome)))
    }

    pub async fn enqueue_code_job(
        &mut self,
        study: StudyId,
        name: &str,
        model: &str,
        now: Timestamp,
    ) -> Result<()> {
        let job = self.insert_job(&JobKind::SuggestCodes { study: name.to_owned() }, model, now).await?;
        let upsert = "INSERT INTO code_jobs (study_id, job_id, outcome) VALUES ($1, $2, 'null')
            ON CONFLICT (study_id) DO UPDATE SET job_id = $2, outcome = 'null'";
        sqlx::query(upsert).bind(study.0).bind(job.0).run(self).await?;
        Ok(())
    }

    pub async fn set_code_job_outcome(&mut self, study: StudyId, outcome: &str) -> Result<()> {
        let update = sqlx::query("UPDATE code_jobs SET outcome = $1 WHERE study_id = $2");
        update.bind(to_json(&outcome)?).bind(study.0).run(self).await?;
        Ok(())
    }
}
