//! The responses that were imported from other tools.

use jiff::Timestamp;
use sqlx::any::AnyRow;
use tacit_base::error::Result;
use tacit_base::id::{SittingId, StudyId};
use tacit_forms::sitting::Sitting;

use crate::database::columns::Columns;
use crate::database::query::{Execute, Fetch};
use crate::studies::cohorts::StoredCohort;
use crate::{Db, to_json};

/// What a response is known again by. The migration explains the fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResponseFingerprint {
    pub response_id: Option<String>,
    pub fingerprint: String,
    pub stamp: Option<String>,
}

#[derive(Clone, Debug)]
pub struct ImportedResponse {
    pub trace: ResponseFingerprint,
    pub pseudonym: String,
    /// Their recruitment id as it is compared, if one is kept.
    pub person: Option<String>,
    pub cohort: String,
    pub form: String,
    pub finished: bool,
    pub withdrawn: bool,
    /// Whether someone has decided on its inclusion.
    pub reviewed: bool,
}

impl Db {
    /// Oldest first, and then those of erased people, who count as withdrawn and have no pseudonym.
    pub async fn imported(&mut self, study: StudyId, tool: &str) -> Result<Vec<ImportedResponse>> {
        let select = "SELECT response_id, fingerprint, stamp, pseudonym, person, cohorts.name AS cohort,
                forms.name AS form, finished_at, withdrawn_at, include
            FROM imported_responses JOIN sittings ON sittings.id = imported_responses.sitting_id
                JOIN cohorts ON cohorts.id = cohort_id JOIN forms ON forms.id = form_id
                LEFT JOIN recruits ON recruits.sitting_id = sittings.id
            WHERE imported_responses.study_id = $1 AND tool = $2 ORDER BY sittings.id";
        let rows = sqlx::query(select).bind(study.0).bind(tool).all(self).await?;
        let mut known = rows.iter().map(imported).collect::<Result<Vec<_>>>()?;

        let select = "SELECT response_id, fingerprint, stamp, cohort, form FROM erased_responses
            WHERE study_id = $1 AND tool = $2 ORDER BY id";
        let erased = sqlx::query_as(select).bind(study.0).bind(tool).all(self).await?;
        known.extend(erased.into_iter().map(|(response_id, fingerprint, stamp, cohort, form)| {
            ImportedResponse {
                trace: ResponseFingerprint { response_id, fingerprint, stamp },
                pseudonym: String::new(),
                person: None,
                cohort,
                form,
                finished: false,
                withdrawn: true,
                reviewed: false,
            }
        }));
        Ok(known)
    }

    /// The sitting that an import last added to the study.
    pub async fn latest_import(&mut self, study: StudyId) -> Result<Option<SittingId>> {
        let select =
            "SELECT sitting_id FROM imported_responses WHERE study_id = $1 ORDER BY sitting_id DESC LIMIT 1";
        Ok(sqlx::query_scalar(select).bind(study.0).optional(self).await?.map(SittingId))
    }

    /// Whether any of the study's `cohorts` has imported responses.
    pub async fn has_imports(&mut self, study: StudyId, cohorts: &[StoredCohort]) -> Result<bool> {
        let select =
            "SELECT DISTINCT cohort_id FROM imported_responses JOIN sittings ON sittings.id = sitting_id
            WHERE imported_responses.study_id = $1 AND withdrawn_at IS NULL";
        let ids: Vec<i64> = sqlx::query_scalar(select).bind(study.0).all(self).await?;
        Ok(cohorts.iter().any(|cohort| ids.contains(&cohort.id.0)))
    }

    pub async fn save_trace(
        &mut self,
        study: StudyId,
        sitting: SittingId,
        tool: &str,
        trace: &ResponseFingerprint,
        now: Timestamp,
    ) -> Result<()> {
        let upsert = "INSERT INTO imported_responses
                (sitting_id, study_id, tool, response_id, fingerprint, stamp, imported_at)
            VALUES ($1, $2, $3, $4, $5, $6, $7)
            ON CONFLICT (sitting_id) DO UPDATE SET fingerprint = $5, stamp = $6, imported_at = $7";
        sqlx::query(upsert)
            .bind(sitting.0)
            .bind(study.0)
            .bind(tool)
            .bind(trace.response_id.as_deref())
            .bind(&trace.fingerprint)
            .bind(trace.stamp.as_deref())
            .bind(now.as_millisecond())
            .run(self)
            .await?;
        Ok(())
    }

    /// Stores what is otherwise fixed at the start, because a later import can complete an unfinished sitting.
    pub async fn restart_sitting(&mut self, sitting: &Sitting) -> Result<()> {
        sqlx::query("UPDATE sittings SET form_id = $1, extras = $2, started_at = $3 WHERE id = $4")
            .bind(sitting.form.0)
            .bind(to_json(&sitting.extras)?)
            .bind(sitting.started_at.as_millisecond())
            .bind(sitting.id.0)
            .run(self)
            .await?;
        Ok(())
    }
}

fn imported(row: &AnyRow) -> Result<ImportedResponse> {
    Ok(ImportedResponse {
        trace: ResponseFingerprint {
            response_id: row.read("response_id")?,
            fingerprint: row.read("fingerprint")?,
            stamp: row.read("stamp")?,
        },
        pseudonym: row.read("pseudonym")?,
        person: row.read("person")?,
        cohort: row.read("cohort")?,
        form: row.read("form")?,
        finished: row.has("finished_at")?,
        withdrawn: row.has("withdrawn_at")?,
        reviewed: row.has("include")?,
    })
}
