//! What is kept about the changes to a study: decisions, corrected checks and the draft's revisions.

use tacit_base::error::Result;
use tacit_forms::definition::DraftRevision;
use tacit_forms::form::{CorrectedChecks, Sheet};
use tacit_forms::lineage::{ChangeDecisions, RecordedDecision};
use tacit_forms::sitting::Sitting;

use crate::failure::db_error;
use crate::sittings::with_sheet;
use crate::{Backend, Db, from_json, to_json};

impl Db {
    pub async fn change_decisions(&mut self, study: i64) -> Result<ChangeDecisions> {
        let select = sqlx::query_as("SELECT change_id, decision FROM change_decisions WHERE study_id = $1");
        let rows: Vec<(String, String)> =
            select.bind(study).fetch_all(self.connection()).await.map_err(db_error)?;
        rows.into_iter().map(|(change, decision)| Ok((change, from_json(&decision)?))).collect()
    }

    pub async fn save_change_decision(
        &mut self,
        study: i64,
        change: &str,
        decision: &RecordedDecision,
    ) -> Result<()> {
        let upsert = "INSERT INTO change_decisions (study_id, change_id, decision) VALUES ($1, $2, $3)
            ON CONFLICT (study_id, change_id) DO UPDATE SET decision = excluded.decision";
        let query = sqlx::query(upsert).bind(study).bind(change).bind(to_json(decision)?);
        query.execute(self.connection()).await.map_err(db_error)?;
        Ok(())
    }

    pub async fn corrected_checks(&mut self, form: i64) -> Result<CorrectedChecks> {
        let select = sqlx::query_scalar("SELECT right_answers FROM corrected_checks WHERE form_id = $1");
        let stored: Option<String> =
            select.bind(form).fetch_optional(self.connection()).await.map_err(db_error)?;
        Ok(stored.as_deref().map(from_json).transpose()?.unwrap_or_default())
    }

    pub async fn save_corrected_checks(&mut self, form: i64, corrected: &CorrectedChecks) -> Result<()> {
        let upsert = "INSERT INTO corrected_checks (form_id, right_answers) VALUES ($1, $2)
            ON CONFLICT (form_id) DO UPDATE SET right_answers = excluded.right_answers";
        sqlx::query(upsert)
            .bind(form)
            .bind(to_json(corrected)?)
            .execute(self.connection())
            .await
            .map_err(db_error)?;
        Ok(())
    }

    pub async fn drawn_form_ids(&mut self, study: i64) -> Result<Vec<i64>> {
        let select = sqlx::query_scalar("SELECT id FROM forms WHERE study_id = $1 AND drawn = 1 ORDER BY id");
        Ok(select.bind(study).fetch_all(self.connection()).await.map_err(db_error)?)
    }

    /// Makes other writers to the form's sittings wait for this transaction.
    pub async fn lock_sittings_on(&mut self, form: i64) -> Result<()> {
        if self.backend == Backend::Postgres {
            let lock =
                sqlx::query("SELECT id FROM sittings WHERE form_id = $1 ORDER BY id FOR NO KEY UPDATE");
            lock.bind(form).execute(self.connection()).await.map_err(db_error)?;
        }
        Ok(())
    }

    pub async fn sheets_on(&mut self, form: i64) -> Result<Vec<(Sitting, Sheet)>> {
        let select = "SELECT sittings.*, sheet FROM sittings JOIN sheets ON sitting_id = sittings.id
            WHERE form_id = $1";
        sqlx::query(select)
            .bind(form)
            .fetch_all(self.connection())
            .await
            .map_err(db_error)?
            .iter()
            .map(with_sheet)
            .collect()
    }

    /// Oldest first.
    pub async fn draft_revisions(&mut self, study: i64) -> Result<Vec<DraftRevision>> {
        let select =
            sqlx::query_scalar("SELECT revision FROM draft_revisions WHERE study_id = $1 ORDER BY id");
        let rows: Vec<String> = select.bind(study).fetch_all(self.connection()).await.map_err(db_error)?;
        rows.iter().map(|revision| from_json(revision)).collect()
    }

    pub async fn insert_draft_revision(&mut self, study: i64, revision: &DraftRevision) -> Result<()> {
        let insert = sqlx::query("INSERT INTO draft_revisions (study_id, revision) VALUES ($1, $2)");
        insert.bind(study).bind(to_json(revision)?).execute(self.connection()).await.map_err(db_error)?;
        Ok(())
    }

    /// The names of the studies that were published before any of this was kept.
    pub async fn studies_to_upgrade(&mut self) -> Result<Vec<String>> {
        let select = "SELECT name FROM studies_to_upgrade JOIN studies ON id = study_id ORDER BY id";
        Ok(sqlx::query_scalar(select).fetch_all(self.connection()).await.map_err(db_error)?)
    }

    /// Tells whether it was still to be done.
    pub async fn take_study_to_upgrade(&mut self, study: i64) -> Result<bool> {
        let delete = sqlx::query("DELETE FROM studies_to_upgrade WHERE study_id = $1").bind(study);
        Ok(delete.execute(self.connection()).await.map_err(db_error)?.rows_affected() > 0)
    }
}
