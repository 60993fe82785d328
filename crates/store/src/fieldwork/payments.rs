//! What a recruitment service says of a cohort's people, and the bonuses that they were paid.

use std::collections::BTreeMap;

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
    /// By person.
    pub async fn submissions(&mut self, cohort: CohortId) -> Result<BTreeMap<String, Vec<Submission>>> {
        let select = sqlx::query("SELECT * FROM submissions WHERE cohort_id = $1 ORDER BY submission_id");
        let mut by_person: BTreeMap<String, Vec<Submission>> = BTreeMap::new();
        for row in select.bind(cohort.0).all(self).await? {
            by_person.entry(row.read("person")?).or_default().push(submission(&row)?);
        }
        Ok(by_person)
    }

    /// In place of all that the cohort had of that person.
    pub async fn save_submissions(
        &mut self,
        cohort: CohortId,
        person: &str,
        own: &[Submission],
    ) -> Result<()> {
        let delete = sqlx::query("DELETE FROM submissions WHERE cohort_id = $1 AND person = $2");
        delete.bind(cohort.0).bind(person).run(self).await?;

        let insert = "INSERT INTO submissions
            (cohort_id, person, submission_id, status, code, was_returned, completed_at, as_of)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8)";
        for submission in own {
            sqlx::query(insert)
                .bind(cohort.0)
                .bind(person)
                .bind(to_json(&submission.id)?)
                .bind(to_json(&submission.status)?)
                .bind(to_json(&submission.code)?)
                .bind(i64::from(submission.was_returned))
                .bind(submission.completed_at.map(Timestamp::as_millisecond))
                .bind(submission.as_of.as_millisecond())
                .run(self)
                .await?;
        }
        Ok(())
    }

    /// How many the study has of the person with this recruitment id.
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

    /// In the order in which they were recorded.
    pub async fn bonus_payments(&mut self, cohort: CohortId) -> Result<Vec<BonusPayment>> {
        let select = sqlx::query("SELECT * FROM bonus_payments WHERE cohort_id = $1 ORDER BY id");
        select.bind(cohort.0).all(self).await?.iter().map(bonus_payment).collect()
    }

    pub async fn insert_bonus_payment(&mut self, cohort: CohortId, payment: &BonusPayment) -> Result<()> {
        let insert = "INSERT INTO bonus_payments (cohort_id, sitting_id, round, cents, recorded_at)
            VALUES ($1, $2, $3, $4, $5)";
        sqlx::query(insert)
            .bind(cohort.0)
            .bind(payment.sitting.map(|sitting| sitting.0))
            .bind(i64::from(payment.round))
            .bind(payment.cents)
            .bind(payment.recorded_at.as_millisecond())
            .run(self)
            .await?;
        Ok(())
    }

    pub async fn cancel_bonus_round(&mut self, cohort: CohortId, round: u32) -> Result<()> {
        let update =
            sqlx::query("UPDATE bonus_payments SET cancelled = 1 WHERE cohort_id = $1 AND round = $2");
        update.bind(cohort.0).bind(i64::from(round)).run(self).await.map(drop)
    }
}

fn submission(row: &AnyRow) -> Result<Submission> {
    Ok(Submission {
        person: row.read("person")?,
        id: row.json("submission_id")?,
        status: row.json("status")?,
        was_returned: row.read("was_returned")?,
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
