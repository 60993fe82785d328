//! Sittings and their answer sheets.

use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;
use sqlx::AssertSqlSafe;
use sqlx::any::AnyRow;
use tacit_base::error::{Error, Result};
use tacit_base::id::{CohortId, SittingId, StudyId};
use tacit_forms::form::{AnswerError, CorrectedChecks, Route, Sheet};
use tacit_forms::sitting::{Review, Sitting, pseudonym_in};

use crate::database::columns::Columns;
use crate::database::query::{Execute, Fetch};
use crate::studies::cohorts;
use crate::studies::cohorts::StoredCohort;
use crate::studies::forms::PublishedForm;
use crate::{Backend, Db, placeholders, searchable, to_json};

/// How many sheets [`Db::sheets_after`] gives at a time.
const BATCH: i64 = 500;

/// A sitting with all that its pages need.
pub struct LoadedSitting {
    pub sitting: Sitting,
    pub sheet: Sheet,
    pub form: Arc<PublishedForm>,
    pub corrected_checks: CorrectedChecks,
    pub cohort: StoredCohort,
}

macro_rules! with_sheets {
    ($rest:literal) => {
        concat!("SELECT sittings.*, sheet FROM sittings JOIN sheets ON sitting_id = sittings.id ", $rest)
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SittingStage {
    /// At this page.
    Answering(usize),
    Finished,
    Withdrawn,
    /// The study closed before they finished, or they left off in another tool.
    TooLate,
}

impl LoadedSitting {
    pub fn route(&self) -> Route<'_> {
        Route::new(&self.form.form, &self.sheet, &self.sitting.extras)
    }

    /// What the screen's draft would be refused for.
    pub fn problems(&self, screen: &Range<usize>) -> Vec<AnswerError> {
        self.sheet.problems(&self.form.form, &self.sitting.extras, screen)
    }

    pub fn stage(&self, now: Timestamp) -> SittingStage {
        if self.sitting.withdrawn_at.is_some() {
            return SittingStage::Withdrawn;
        }
        if self.sheet.imported_from().is_some() && self.sitting.finished_at.is_none() {
            return SittingStage::TooLate;
        }
        match self.route().frontier().filter(|_| self.sitting.finished_at.is_none()) {
            None => SittingStage::Finished,
            Some(_) if !self.cohort.takes_answers(now) => SittingStage::TooLate,
            Some(page) => SittingStage::Answering(page),
        }
    }
}

impl Db {
    /// Stores a sitting that has just begun, whatever its `id`, and gives its real one.
    pub async fn insert_sitting(&mut self, sitting: &Sitting, entry_key: &str) -> Result<SittingId> {
        let insert = "INSERT INTO sittings (cohort_id, form_id, token, entry_key, pseudonym, consent_version,
                extras, own_code, started_at, last_seen_at, expert_id, part)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $9, $10, $11) RETURNING id";
        let id = sqlx::query_scalar(insert)
            .bind(sitting.cohort.0)
            .bind(sitting.form.0)
            .bind(&sitting.token)
            .bind(entry_key)
            .bind(sitting.name())
            .bind(&sitting.consent_version)
            .bind(to_json(&sitting.extras)?)
            .bind(&sitting.own_code)
            .bind(sitting.started_at.as_millisecond())
            .bind(sitting.expert.map(|expert| expert.0))
            .bind(i64::from(sitting.part))
            .one(self)
            .await
            .map(SittingId)?;

        let insert = sqlx::query("INSERT INTO sheets (sitting_id, sheet) VALUES ($1, $2)");
        insert.bind(id.0).bind(to_json(&Sheet::default())?).run(self).await?;
        Ok(id)
    }

    pub async fn sitting_by_token(&mut self, token: &str) -> Result<Option<(Sitting, Sheet)>> {
        let select = sqlx::query(with_sheets!("WHERE token = $1")).bind(searchable(token));
        select.optional(self).await?.as_ref().map(with_sheet).transpose()
    }

    pub async fn load_sitting(&mut self, token: &str) -> Result<Option<LoadedSitting>> {
        self.load_sittings(&[token.to_owned()]).await?.pop().transpose()
    }

    /// Of those tokens that are known, in any order. A damaged row is an error of its own.
    pub(crate) async fn load_sittings(&mut self, tokens: &[String]) -> Result<Vec<Result<LoadedSitting>>> {
        if tokens.is_empty() {
            return Ok(Vec::new());
        }
        let select = format!(
            "SELECT sittings.*, sheet, link, settings, study_id, state, version, sample, answers_until, right_answers
            FROM sittings JOIN sheets ON sitting_id = sittings.id JOIN cohorts ON cohorts.id = cohort_id
            JOIN studies ON studies.id = study_id
            LEFT JOIN corrected_checks ON corrected_checks.form_id = sittings.form_id WHERE token IN {}",
            placeholders(1, tokens.len())
        );
        let mut select = sqlx::query(AssertSqlSafe(select));
        for token in tokens {
            select = select.bind(searchable(token));
        }

        let mut sittings = Vec::new();
        for row in select.all(self).await? {
            let form = self.form(row.read("form_id")?).await?;
            sittings.push(loaded_sitting_from_row(&row, form));
        }
        Ok(sittings)
    }

    pub async fn sitting_by_entry_key(&mut self, entry_key: &str) -> Result<Option<Sitting>> {
        let select = sqlx::query("SELECT * FROM sittings WHERE entry_key = $1").bind(searchable(entry_key));
        select.optional(self).await?.as_ref().map(sitting).transpose()
    }

    /// The participant's first sitting. The [`Sitting::name`] of a later one finds that.
    pub async fn sitting_by_pseudonym(
        &mut self,
        study: StudyId,
        pseudonym: &str,
    ) -> Result<(Sitting, Sheet)> {
        let select = with_sheets!(
            "WHERE pseudonym = $1 AND cohort_id IN (SELECT id FROM cohorts WHERE study_id = $2)"
        );
        let row = sqlx::query(select).bind(searchable(pseudonym)).bind(study.0).optional(self).await?;
        let missing =
            || format!("the study has no participant `{pseudonym}`. `tacit sitting list` shows them.");
        with_sheet(&row.ok_or_else(|| Error::not_found(missing()))?)
    }

    /// Makes other writers to the sitting wait for this transaction.
    pub async fn lock_sitting(&mut self, token: &str) -> Result<()> {
        // SQLite's one writer has the whole file already.
        if self.backend == Backend::Postgres {
            let lock = sqlx::query("SELECT id FROM sittings WHERE token = $1 FOR NO KEY UPDATE");
            lock.bind(searchable(token)).run(self).await?;
        }
        Ok(())
    }

    /// As [`Db::lock_sitting`], but it waits for none, and gives the tokens of those that it got.
    pub(crate) async fn lock_free_sittings(&mut self, tokens: Vec<String>) -> Result<Vec<String>> {
        if self.backend == Backend::Sqlite {
            return Ok(tokens);
        }
        let list = placeholders(1, tokens.len());
        let lock = format!("SELECT token FROM sittings WHERE token IN {list} FOR NO KEY UPDATE SKIP LOCKED");
        let mut lock = sqlx::query_scalar(AssertSqlSafe(lock));
        for token in &tokens {
            lock = lock.bind(searchable(token));
        }
        lock.all(self).await
    }

    /// Each participant's, oldest first.
    pub async fn first_sittings(&mut self, cohort: CohortId) -> Result<Vec<Sitting>> {
        let select = sqlx::query("SELECT * FROM sittings WHERE cohort_id = $1 AND part = 1 ORDER BY id")
            .bind(cohort.0);
        select.all(self).await?.iter().map(sitting).collect()
    }

    /// The cohort's next few first sittings after the one with id `after`; none at the end.
    pub async fn sheets_after(
        &mut self,
        cohort: CohortId,
        after: SittingId,
    ) -> Result<Vec<(Sitting, Sheet)>> {
        let select = with_sheets!(
            "WHERE cohort_id = $1 AND part = 1 AND sittings.id > $2 ORDER BY sittings.id LIMIT $3"
        );
        let rows = sqlx::query(select).bind(cohort.0).bind(after.0).bind(BATCH).all(self).await?;
        rows.iter().map(with_sheet).collect()
    }

    /// Stores all that a participant's own actions change.
    pub async fn save_sitting(&mut self, sitting: &Sitting, sheet: &Sheet) -> Result<()> {
        self.save_sittings(&[(sitting, sheet)]).await
    }

    pub(crate) async fn save_sittings(&mut self, sittings: &[(&Sitting, &Sheet)]) -> Result<()> {
        if sittings.is_empty() {
            return Ok(());
        }
        let mut update_sittings = sqlx::query(AssertSqlSafe(format!(
            "UPDATE sittings SET last_seen_at = column2, finished_at = column3, withdrawn_at = column4,
                page = column5, failed_checks = column6, failed_questions = column7, shown_code = column8,
                failed_instructed = column9
            FROM (VALUES {}) AS given WHERE id = column1",
            placeholders(sittings.len(), 9)
        )));

        let mut update_sheets = sqlx::query(AssertSqlSafe(format!(
            "UPDATE sheets SET sheet = column2 FROM (VALUES {}) AS given WHERE sitting_id = column1",
            placeholders(sittings.len(), 2)
        )));
        for (sitting, sheet) in sittings {
            update_sittings = update_sittings
                .bind(sitting.id.0)
                .bind(sitting.last_seen_at.as_millisecond())
                .bind(sitting.finished_at.map(Timestamp::as_millisecond))
                .bind(sitting.withdrawn_at.map(Timestamp::as_millisecond))
                .bind(sitting.page as i64)
                .bind(i64::from(sitting.failed_checks))
                .bind(to_json(&sitting.failed_questions)?)
                .bind(sitting.shown_code.as_deref())
                .bind(i64::from(sitting.failed_instructed));
            update_sheets = update_sheets.bind(sitting.id.0).bind(to_json(sheet)?);
        }

        update_sittings.run(self).await?;
        update_sheets.run(self).await?;
        Ok(())
    }

    /// For all the sittings of this one's participant.
    pub async fn save_review(&mut self, sitting: &Sitting) -> Result<()> {
        let review = &sitting.review;
        let update = "UPDATE sittings SET include = $1, reason = $2, approve = $3, bonus = $4
            WHERE id = $5 OR expert_id = $6";
        sqlx::query(update)
            .bind(review.include.map(i64::from))
            .bind(to_json(&review.reason)?)
            .bind(review.approve.map(i64::from))
            .bind(review.bonus)
            .bind(sitting.id.0)
            .bind(sitting.expert.map(|expert| expert.0))
            .run(self)
            .await?;
        Ok(())
    }
}

fn loaded_sitting_from_row(row: &AnyRow, form: Arc<PublishedForm>) -> Result<LoadedSitting> {
    let (sitting, sheet) = with_sheet(row)?;
    let corrected_checks: Option<_> = row.json("right_answers")?;
    let corrected_checks = corrected_checks.unwrap_or_default();
    Ok(LoadedSitting { sitting, sheet, form, corrected_checks, cohort: cohorts::cohort(row)? })
}

pub(crate) fn with_sheet(row: &AnyRow) -> Result<(Sitting, Sheet)> {
    Ok((sitting(row)?, row.json("sheet")?))
}

pub(crate) fn sitting(row: &AnyRow) -> Result<Sitting> {
    Ok(Sitting {
        id: row.read("id")?,
        cohort: row.read("cohort_id")?,
        form: row.read("form_id")?,
        expert: row.read("expert_id")?,
        part: row.read("part")?,
        token: row.read("token")?,
        pseudonym: pseudonym_in(&row.read::<String>("pseudonym")?).to_owned(),
        consent_version: row.read("consent_version")?,
        extras: row.json("extras")?,
        own_code: row.read("own_code")?,
        shown_code: row.read("shown_code")?,
        started_at: row.read("started_at")?,
        last_seen_at: row.read("last_seen_at")?,
        finished_at: row.read("finished_at")?,
        withdrawn_at: row.read("withdrawn_at")?,
        page: row.read("page")?,
        failed_checks: row.read("failed_checks")?,
        failed_instructed: row.read("failed_instructed")?,
        failed_questions: row.json("failed_questions")?,
        is_returned: row.read("returned")?,
        is_id_purged: row.read("id_purged")?,
        review: Review {
            include: row.read("include")?,
            reason: row.json("reason")?,
            approve: row.read("approve")?,
            bonus: row.read("bonus")?,
        },
    })
}
