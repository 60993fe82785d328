//! Verdicts on what of each free-text answer may be published.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use tacit_base::digest;
use tacit_base::error::Result;
use tacit_base::id::{SittingId, StudyId};

use crate::database::query::{Execute, Fetch};
use crate::{Db, from_json, to_json};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScreeningVerdict {
    Release,
    Withhold,
    /// Release this text in its place.
    Redact(String),
}

/// A study's verdicts.
pub struct Screenings(HashMap<(SittingId, String), (String, ScreeningVerdict)>);

impl Screenings {
    /// `None` if the answer was never screened, or has changed since.
    pub fn verdict(&self, sitting: SittingId, question: &str, text: &str) -> Option<&ScreeningVerdict> {
        let (screened, verdict) = self.0.get(&(sitting, question.to_owned()))?;
        (*screened == digest::sha256_hex(text)).then_some(verdict)
    }
}

impl Db {
    pub async fn screenings(&mut self, study: StudyId) -> Result<Screenings> {
        let select = "SELECT sitting_id, question, digest, verdict FROM screenings
            JOIN sittings ON sittings.id = sitting_id JOIN cohorts ON cohorts.id = cohort_id WHERE study_id = $1";
        let rows: Vec<(i64, String, String, String)> = sqlx::query_as(select).bind(study.0).all(self).await?;
        let entries = rows.into_iter().map(|(sitting, question, digest, verdict)| {
            Ok(((SittingId(sitting), question), (digest, from_json(&verdict)?)))
        });
        entries.collect::<Result<_>>().map(Screenings)
    }

    pub async fn save_screening(
        &mut self,
        sitting: SittingId,
        question: &str,
        text: &str,
        verdict: &ScreeningVerdict,
    ) -> Result<()> {
        let upsert = "INSERT INTO screenings (sitting_id, question, digest, verdict) VALUES ($1, $2, $3, $4)
            ON CONFLICT (sitting_id, question) DO UPDATE SET digest = excluded.digest, verdict = excluded.verdict";
        let query = sqlx::query(upsert)
            .bind(sitting.0)
            .bind(question)
            .bind(digest::sha256_hex(text))
            .bind(to_json(verdict)?);
        query.run(self).await?;
        Ok(())
    }

    pub async fn delete_screenings(&mut self, sitting: SittingId) -> Result<()> {
        sqlx::query("DELETE FROM screenings WHERE sitting_id = $1").bind(sitting.0).run(self).await?;
        Ok(())
    }
}
