//! Recruitment ids and invitations: the only rows that can identify a person.

use std::collections::HashMap;

use tacit_base::error::Result;

use crate::failure::db_error;
use crate::participant_lookup::normalise_person;
use crate::{Db, searchable};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recruit {
    /// As it was given.
    pub id: String,
    /// As it is compared.
    pub person: String,
    /// What lets a later visitor with this id reopen the sitting.
    pub proof: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Invitation {
    pub cohort: i64,
    pub token: String,
    pub recruitment_id: String,
}

impl Db {
    pub async fn insert_recruit(&mut self, study: i64, sitting: i64, recruit: &Recruit) -> Result<()> {
        sqlx::query("INSERT INTO recruits (sitting_id, study_id, recruitment_id, person, proof) VALUES ($1, $2, $3, $4, $5)")
            .bind(sitting)
            .bind(study)
            .bind(&recruit.id)
            .bind(&recruit.person)
            .bind(recruit.proof.as_deref())
            .execute(self.connection())
            .await.map_err(db_error)?;
        Ok(())
    }

    /// The token of the person's sitting in the study, and their proof.
    pub async fn sitting_of_person(
        &mut self,
        study: i64,
        person: &str,
    ) -> Result<Option<(String, Option<String>)>> {
        let select = "SELECT token, proof FROM recruits JOIN sittings ON sittings.id = sitting_id
            WHERE study_id = $1 AND person = $2";
        Ok(sqlx::query_as(select)
            .bind(study)
            .bind(person)
            .fetch_optional(self.connection())
            .await
            .map_err(db_error)?)
    }

    pub async fn recruitment_id(&mut self, sitting: i64) -> Result<Option<String>> {
        let select = sqlx::query_scalar("SELECT recruitment_id FROM recruits WHERE sitting_id = $1");
        Ok(select.bind(sitting).fetch_optional(self.connection()).await.map_err(db_error)?)
    }

    /// By sitting id.
    pub async fn recruitment_ids(&mut self, study: i64) -> Result<HashMap<i64, String>> {
        let select = sqlx::query_as("SELECT sitting_id, recruitment_id FROM recruits WHERE study_id = $1");
        Ok(select.bind(study).fetch_all(self.connection()).await.map_err(db_error)?.into_iter().collect())
    }

    /// Someone already invited keeps their token. Tells whether the invitation is new.
    pub async fn insert_invitation(&mut self, invitation: &Invitation, person: &str) -> Result<bool> {
        let insert =
            "INSERT INTO invitations (cohort_id, token, recruitment_id, person) VALUES ($1, $2, $3, $4)
            ON CONFLICT (cohort_id, person) DO NOTHING";
        let query = sqlx::query(insert)
            .bind(invitation.cohort)
            .bind(&invitation.token)
            .bind(&invitation.recruitment_id);
        Ok(query.bind(person).execute(self.connection()).await.map_err(db_error)?.rows_affected() == 1)
    }

    pub async fn invitation(&mut self, token: &str) -> Result<Option<Invitation>> {
        let select =
            sqlx::query_as("SELECT cohort_id, token, recruitment_id FROM invitations WHERE token = $1");
        Ok(select
            .bind(searchable(token))
            .fetch_optional(self.connection())
            .await
            .map_err(db_error)?
            .map(invitation))
    }

    /// Oldest first.
    pub async fn invitations(&mut self, cohort: i64) -> Result<Vec<Invitation>> {
        let select = sqlx::query_as(
            "SELECT cohort_id, token, recruitment_id FROM invitations WHERE cohort_id = $1 ORDER BY id",
        );
        Ok(select
            .bind(cohort)
            .fetch_all(self.connection())
            .await
            .map_err(db_error)?
            .into_iter()
            .map(invitation)
            .collect())
    }

    /// In every cohort of the study.
    pub async fn delete_invitations_of(&mut self, study: i64, recruitment_id: &str) -> Result<()> {
        let delete = "DELETE FROM invitations
            WHERE person = $2 AND cohort_id IN (SELECT id FROM cohorts WHERE study_id = $1)";
        sqlx::query(delete)
            .bind(study)
            .bind(normalise_person(recruitment_id))
            .execute(self.connection())
            .await
            .map_err(db_error)?;
        Ok(())
    }

    /// Of those who started, and of those who were only invited.
    pub async fn delete_recruitment_ids(&mut self, study: i64) -> Result<()> {
        for delete in [
            "DELETE FROM recruits WHERE study_id = $1",
            "DELETE FROM invitations WHERE cohort_id IN (SELECT id FROM cohorts WHERE study_id = $1)",
        ] {
            sqlx::query(delete).bind(study).execute(self.connection()).await.map_err(db_error)?;
        }
        Ok(())
    }
}

fn invitation((cohort, token, recruitment_id): (i64, String, String)) -> Invitation {
    Invitation { cohort, token, recruitment_id }
}
