//! Deleting sittings, studies and runs, with every row that belongs to them.
//!
//! A table that is not named here must go by `ON DELETE CASCADE`. `tests/suite/erasing/tables.rs` fails for
//! one that does neither.

mod replies;

use sqlx::AssertSqlSafe;
use tacit_base::error::Result;
use tacit_base::id::{CohortId, ExpertId, JudgeId, RunId, SittingId, StudyId};
use tacit_forms::definition::Draft;

use self::replies::ReplyOwner;
use crate::database::query::{Execute, Fetch};
use crate::studies::codes::forgetting_coding_error;
use crate::{Backend, Db};

/// The tables whose `sitting_id` does not cascade.
const OF_SITTING: [&str; 5] = ["codes", "screenings", "imported_responses", "recruits", "sheets"];

/// Likewise for `study_id`, each before the tables that it refers to.
const OF_STUDY: [&str; 8] =
    ["codes", "code_calls", "judges", "model_cohorts", "members", "cohorts", "forms", "publications"];

#[derive(Clone, Copy)]
pub enum SittingScope {
    One(SittingId),
    OfExpert(ExpertId),
    OfCohort(CohortId),
}

impl Db {
    /// With their answers, recruitment ids, codes, and every model call that was shown their words.
    pub async fn delete_sittings(&mut self, which: SittingScope) -> Result<()> {
        let (column, id) = match which {
            SittingScope::One(sitting) => ("id", sitting.0),
            SittingScope::OfExpert(expert) => ("expert_id", expert.0),
            SittingScope::OfCohort(cohort) => ("cohort_id", cohort.0),
        };
        let ids = format!("SELECT id FROM sittings WHERE {column} = $1");
        if self.backend == Backend::Postgres {
            // A page that is being saved locks its sitting before its sheet, and so must this.
            self.run_on(format!("{ids} FOR UPDATE"), id).await?;
        }
        let calls = format!("SELECT call_id FROM code_call_sittings WHERE sitting_id IN ({ids})");
        self.run_on(format!("DELETE FROM code_calls WHERE id IN ({calls})"), id).await?;
        self.run_on(forgetting_coding_error(&ids), id).await?;
        for table in OF_SITTING {
            self.run_on(format!("DELETE FROM {table} WHERE sitting_id IN ({ids})"), id).await?;
        }
        self.run_on(format!("DELETE FROM sittings WHERE {column} = $1"), id).await.map(drop)
    }

    /// Keeps the digests by which an imported response is known, so that no later import brings it back.
    pub async fn remember_erased_response(&mut self, sitting: SittingId) -> Result<()> {
        let insert =
            "INSERT INTO erased_responses (study_id, tool, response_id, fingerprint, stamp, cohort, form)
            SELECT cohorts.study_id, tool, response_id, fingerprint, stamp, cohorts.name, forms.name
            FROM imported_responses JOIN sittings ON sittings.id = sitting_id
                JOIN cohorts ON cohorts.id = cohort_id JOIN forms ON forms.id = form_id
            WHERE sitting_id = $1";
        self.run_on(insert, sitting.0).await.map(drop)
    }

    /// With its jobs, and the cached replies that only its judges and its models' sittings got. The study must be locked.
    pub async fn delete_study(&mut self, study: StudyId) -> Result<()> {
        let replies = self.recorded_replies(ReplyOwner::Study(study)).await?;
        for cohort in self.cohorts(study).await? {
            self.delete_sittings(SittingScope::OfCohort(cohort.id)).await?;
        }
        for table in OF_STUDY {
            self.run_on(format!("DELETE FROM {table} WHERE study_id = $1"), study.0).await?;
        }
        self.run_on("DELETE FROM studies WHERE id = $1", study.0).await?;
        self.forget_unless_recorded(replies).await
    }

    /// With its job, its verdicts, and the cached replies that only it got.
    pub async fn delete_judge(&mut self, judge: JudgeId) -> Result<()> {
        let replies = self.recorded_replies(ReplyOwner::Judge(judge)).await?;
        self.run_on("DELETE FROM judges WHERE id = $1", judge.0).await?;
        self.forget_unless_recorded(replies).await
    }

    /// Every study's draft and publications, each with the study's name. What they use must not be deleted.
    pub async fn all_drafts(&mut self) -> Result<Vec<(String, Draft)>> {
        let mut drafts = Vec::new();
        for study in self.studies().await? {
            let published =
                self.publications(study.id).await?.into_iter().map(|publication| publication.draft);
            drafts.extend(published.chain([study.draft]).map(|draft| (study.name.clone(), draft)));
        }
        Ok(drafts)
    }

    pub async fn is_awaited_by_workbench(&mut self, run: &str) -> Result<bool> {
        let select = sqlx::query("SELECT id FROM workbenches WHERE awaited_run = $1").bind(run);
        Ok(select.optional(self).await?.is_some())
    }

    /// With its texts and calls. Unless `keeps_replies`, also with the cached replies that only it got.
    pub async fn delete_run(&mut self, run: RunId, keeps_replies: bool) -> Result<()> {
        let replies = if keeps_replies {
            Default::default()
        } else {
            self.recorded_replies(ReplyOwner::Run(run)).await?
        };
        for table in ["model_calls", "run_contexts"] {
            self.run_on(format!("DELETE FROM {table} WHERE run_id = $1"), run.0).await?;
        }
        self.run_on("DELETE FROM runs WHERE id = $1", run.0).await?;
        self.forget_unless_recorded(replies).await
    }

    /// `statement` holds nothing from outside, and `id` is its `$1`. Gives the number of rows that it changed.
    async fn run_on(&mut self, statement: impl Into<String>, id: i64) -> Result<usize> {
        let query = sqlx::query(AssertSqlSafe(statement.into())).persistent(false).bind(id);
        Ok(query.run(self).await? as usize)
    }
}
