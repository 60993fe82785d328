//! What is kept about the changes to a study: decisions, corrected checks and the draft's revisions.

use tacit_base::error::Result;
use tacit_base::id::{FormId, StudyId};
use tacit_forms::definition::DraftRevision;
use tacit_forms::form::{CorrectedChecks, Sheet};
use tacit_forms::lineage::{ChangeDecisions, RecordedDecision};
use tacit_forms::sitting::Sitting;

use crate::database::query::{Execute, Fetch};
use crate::fieldwork::sittings::with_sheet;
use crate::{Backend, Db, from_json, to_json};

impl Db {
    pub async fn change_decisions(&mut self, study: StudyId) -> Result<ChangeDecisions> {
        let select = sqlx::query_as("SELECT change_id, decision FROM change_decisions WHERE study_id = $1");
        let rows: Vec<(String, String)> = select.bind(study.0).all(self).await?;
        rows.into_iter().map(|(change, decision)| Ok((change, from_json(&decision)?))).collect()
    }

    pub async fn save_change_decision(
        &mut self,
        study: StudyId,
        change: &str,
        decision: &RecordedDecision,
    ) -> Result<()> {
        let upsert = "INSERT INTO change_decisions (study_id, change_id, decision) VALUES ($1, $2, $3)
            ON CONFLICT (study_id, change_id) DO UPDATE SET decision = excluded.decision";
        let query = sqlx::query(upsert).bind(study.0).bind(change).bind(to_json(decision)?);
        query.run(self).await?;
        Ok(())
    }

    pub async fn corrected_checks(&mut self, form: FormId) -> Result<CorrectedChecks> {
        let select = sqlx::query_scalar("SELECT right_answers FROM corrected_checks WHERE form_id = $1");
        let stored: Option<String> = select.bind(form.0).optional(self).await?;
        Ok(stored.as_deref().map(from_json).transpose()?.unwrap_or_default())
    }

    pub async fn save_corrected_checks(&mut self, form: FormId, corrected: &CorrectedChecks) -> Result<()> {
        let upsert = "INSERT INTO corrected_checks (form_id, right_answers) VALUES ($1, $2)
            ON CONFLICT (form_id) DO UPDATE SET right_answers = excluded.right_answers";
        sqlx::query(upsert).bind(form.0).bind(to_json(corrected)?).run(self).await?;
        Ok(())
    }

    pub async fn drawn_form_ids(&mut self, study: StudyId) -> Result<Vec<FormId>> {
        let select = sqlx::query_scalar("SELECT id FROM forms WHERE study_id = $1 AND drawn = 1 ORDER BY id");
        Ok(select.bind(study.0).all(self).await?.into_iter().map(FormId).collect())
    }

    /// Makes other writers to the form's sittings wait for this transaction.
    pub async fn lock_sittings_on(&mut self, form: FormId) -> Result<()> {
        if self.backend == Backend::Postgres {
            let lock =
                sqlx::query("SELECT id FROM sittings WHERE form_id = $1 ORDER BY id FOR NO KEY UPDATE");
            lock.bind(form.0).run(self).await?;
        }
        Ok(())
    }

    pub async fn sheets_on(&mut self, form: FormId) -> Result<Vec<(Sitting, Sheet)>> {
        let select = "SELECT sittings.*, sheet FROM sittings JOIN sheets ON sitting_id = sittings.id
            WHERE form_id = $1";
        sqlx::query(select).bind(form.0).all(self).await?.iter().map(with_sheet).collect()
    }

    /// Oldest first.
    pub async fn draft_revisions(&mut self, study: StudyId) -> Result<Vec<DraftRevision>> {
        let select =
            sqlx::query_scalar("SELECT revision FROM draft_revisions WHERE study_id = $1 ORDER BY id");
        let rows: Vec<String> = select.bind(study.0).all(self).await?;
        rows.iter().map(|revision| from_json(revision)).collect()
    }

    pub async fn insert_draft_revision(&mut self, study: StudyId, revision: &DraftRevision) -> Result<()> {
        let insert = sqlx::query("INSERT INTO draft_revisions (study_id, revision) VALUES ($1, $2)");
        insert.bind(study.0).bind(to_json(revision)?).run(self).await?;
        Ok(())
    }

    /// The names of the studies that were published before any of this was kept.
    pub async fn studies_to_upgrade(&mut self) -> Result<Vec<String>> {
        let select = "SELECT name FROM studies_to_upgrade JOIN studies ON id = study_id ORDER BY id";
        sqlx::query_scalar(select).all(self).await
    }

    /// Tells whether it was still to be done.
    pub async fn take_study_to_upgrade(&mut self, study: StudyId) -> Result<bool> {
        let delete = sqlx::query("DELETE FROM studies_to_upgrade WHERE study_id = $1").bind(study.0);
        Ok(delete.run(self).await? > 0)
    }
}
