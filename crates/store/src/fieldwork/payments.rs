//! What a recruitment service says of a cohort's people, and the bonuses that they were paid.

use jiff::Timestamp;
use sqlx::any::AnyRow;
use tacit_base::error::Result;
use tacit_base::id::{CohortId, SittingId, StudyId};
use tacit_forms::submission::{BonusPayment, Submission};

use crate::database::columns::Columns;
use crate::database::query::{Execute, Fetch};
use crate::fieldwork::participant_lookup::normalise_person;
use crate::{Db, to_json};

impl Db {
    pub async fn submissions(&mut self, cohort: CohortId) -> Result<Vec<Submission>> {
        let select = sqlx::query("SELECT * FROM submissions WHERE cohort_id = $1 ORDER BY person");
        select.bind(cohort.0).all(self).await?.iter().map(submission).collect()
    }

    /// In place of what the cohort had on that person.
    pub async fn save_submission(&mut self, cohort: CohortId, submission: &Submission) -> Result<()> {
        let upsert =
            "INSERT INTO submissions (cohort_id, person, status, code, completed_at, as_of, submission_id)
            VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (cohort_id, person) DO UPDATE
            SET status = excluded.status, code = excluded.code, completed_at = excluded.completed_at,
                as_of = excluded.as_of, submission_id = excluded.submission_id";
        sqlx::query(upsert)
            .bind(cohort.0)
            .bind(&submission.person)
            .bind(to_json(&submission.status)?)
            .bind(to_json(&submission.code)?)
            .bind(submission.completed_at.map(Timestamp::as_millisecond))
            .bind(submission.as_of.as_millisecond())
            .bind(to_json(&submission.id)?)
            .run(self)
            .await?;
        Ok(())
    }

    /// How many of the study's cohorts have a submission of the person with this recruitment id.
    pub async fn count_submissions_of(&mut self, study: StudyId, id: &str) -> Result<usize> {
        let select = "SELECT COUNT(*) FROM submissions JOIN cohorts ON cohorts.id = cohort_id
            WHERE study_id = $1 AND person = $2";
        let query = sqlx::query_scalar::<_, i64>(select).bind(study.0).bind(normalise_person(id));
        Ok(query.one(self).await? as usize)
    }

    /// In every cohort of the study.
    pub async fn delete_submissions_of(&mut self, study: StudyId, id: &str) -> Result<()> {
        let delete = "DELETE FROM submissions
            WHERE person = $2 AND cohort_id IN (SELECT id FROM cohorts WHERE study_id = $1)";
        sqlx::query(delete).bind(study.0).bind(normalise_person(id)).run(self).await?;
        Ok(())
    }

    /// Its votes are counted again.
    pub async fn set_returned(&mut self, sitting: SittingId, is_returned: bool) -> Result<()> {
        let update = sqlx::query("UPDATE sittings SET returned = $1, tallied_as = -1 WHERE id = $2");
        update.bind(i64::from(is_returned)).bind(sitting.0).run(self).await.map(drop)
    }

    /// Round by round, and in each the oldest sitting first.
    pub async fn bonus_payments(&mut self, cohort: CohortId) -> Result<Vec<BonusPayment>> {
        let select = "SELECT bonus_payments.* FROM bonus_payments JOIN sittings ON sittings.id = sitting_id
            WHERE cohort_id = $1 ORDER BY round, sitting_id";
        sqlx::query(select).bind(cohort.0).all(self).await?.iter().map(bonus_payment).collect()
    }

    pub async fn insert_bonus_payment(&mut self, payment: &BonusPayment) -> Result<()> {
        sqlx::query(
            "INSERT INTO bonus_payments (sitting_id, round, cents, recorded_at) VALUES ($1, $2, $3, $4)",
        )
        .bind(payment.sitting.0)
        .bind(i64::from(payment.round))
        .bind(payment.cents)
        .bind(payment.recorded_at.as_millisecond())
        .run(self)
        .await?;
        Ok(())
    }

    pub async fn cancel_bonus_round(&mut self, cohort: CohortId, round: u32) -> Result<()> {
        let update = "UPDATE bonus_payments SET cancelled = 1
            WHERE round = $2 AND sitting_id IN (SELECT id FROM sittings WHERE cohort_id = $1)";
        sqlx::query(update).bind(cohort.0).bind(i64::from(round)).run(self).await.map(drop)
    }
}

fn submission(row: &AnyRow) -> Result<Submission> {
    Ok(Submission {
        person: row.read("person")?,
        id: row.json("submission_id")?,
        status: row.json("status")?,
        code: row.json("code")?,
        completed_at: row.read("completed_at")?,
        as_of: row.read("as_of")?,
    })
}

fn bonus_payment(row: &AnyRow) -> Result<BonusPayment> {
    Ok(BonusPayment {
        sitting: row.read("sitting_id")?,
        round: row.read("round")?,
        cents: row.read("cents")?,
        recorded_at: row.read("recorded_at")?,
        is_cancelled: row.read("cancelled")?,
    })
}
