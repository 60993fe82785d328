//! Recruitment ids and invitations. With a service's submissions, they are the only rows that can identify a person.

use std::collections::HashMap;

use tacit_base::error::Result;
use tacit_base::id::{CohortId, SittingId, StudyId};

use crate::database::query::{Execute, Fetch};
use crate::fieldwork::participant_lookup::normalise_person;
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
    pub cohort: CohortId,
    pub token: String,
    pub recruitment_id: String,
}

impl Db {
    pub async fn insert_recruit(
        &mut self,
        study: StudyId,
        sitting: SittingId,
        recruit: &Recruit,
    ) -> Result<()> {
        sqlx::query("INSERT INTO recruits (sitting_id, study_id, recruitment_id, person, proof) VALUES ($1, $2, $3, $4, $5)")
            .bind(sitting.0)
            .bind(study.0)
            .bind(&recruit.id)
            .bind(&recruit.person)
            .bind(recruit.proof.as_deref())
            .run(self).await?;
        Ok(())
    }

    /// The token of the person's sitting in the study, and their proof.
    pub async fn sitting_of_person(
        &mut self,
        study: StudyId,
        person: &str,
    ) -> Result<Option<(String, Option<String>)>> {
        let select = "SELECT token, proof FROM recruits JOIN sittings ON sittings.id = sitting_id
            WHERE study_id = $1 AND person = $2";
        sqlx::query_as(select).bind(study.0).bind(person).optional(self).await
    }

    pub async fn recruitment_id(&mut self, sitting: SittingId) -> Result<Option<String>> {
        let select = sqlx::query_scalar("SELECT recruitment_id FROM recruits WHERE sitting_id = $1");
        select.bind(sitting.0).optional(self).await
    }

    /// By sitting id.
    pub async fn recruitment_ids(&mut self, study: StudyId) -> Result<HashMap<SittingId, String>> {
        let select = sqlx::query_as("SELECT sitting_id, recruitment_id FROM recruits WHERE study_id = $1");
        let rows = select.bind(study.0).all(self).await?;
        Ok(rows.into_iter().map(|(sitting, id)| (SittingId(sitting), id)).collect())
    }

    /// Someone already invited keeps their token. Tells whether the invitation is new.
    pub async fn insert_invitation(&mut self, invitation: &Invitation, person: &str) -> Result<bool> {
        let insert =
            "INSERT INTO invitations (cohort_id, token, recruitment_id, person) VALUES ($1, $2, $3, $4)
            ON CONFLICT (cohort_id, person) DO NOTHING";
        let query = sqlx::query(insert)
            .bind(invitation.cohort.0)
            .bind(&invitation.token)
            .bind(&invitation.recruitment_id);
        Ok(query.bind(person).run(self).await? == 1)
    }

    pub async fn invitation(&mut self, token: &str) -> Result<Option<Invitation>> {
        let select =
            sqlx::query_as("SELECT cohort_id, token, recruitment_id FROM invitations WHERE token = $1");
        Ok(select.bind(searchable(token)).optional(self).await?.map(invitation))
    }

    /// Oldest first.
    pub async fn invitations(&mut self, cohort: CohortId) -> Result<Vec<Invitation>> {
        let select = sqlx::query_as(
            "SELECT cohort_id, token, recruitment_id FROM invitations WHERE cohort_id = $1 ORDER BY id",
        );
        Ok(select.bind(cohort.0).all(self).await?.into_iter().map(invitation).collect())
    }

    /// In every cohort of the study.
    pub async fn delete_invitations_of(&mut self, study: StudyId, recruitment_id: &str) -> Result<()> {
        let delete = "DELETE FROM invitations
            WHERE person = $2 AND cohort_id IN (SELECT id FROM cohorts WHERE study_id = $1)";
        sqlx::query(delete).bind(study.0).bind(normalise_person(recruitment_id)).run(self).await?;
        Ok(())
    }

    /// Of those who started, and of those who were only invited or sent.
    pub async fn delete_recruitment_ids(&mut self, study: StudyId) -> Result<()> {
        for statement in [
            "UPDATE sittings SET id_purged = 1 WHERE id IN (SELECT sitting_id FROM recruits WHERE study_id = $1)",
            "DELETE FROM recruits WHERE study_id = $1",
            "DELETE FROM invitations WHERE cohort_id IN (SELECT id FROM cohorts WHERE study_id = $1)",
            "DELETE FROM submissions WHERE cohort_id IN (SELECT id FROM cohorts WHERE study_id = $1)",
        ] {
            sqlx::query(statement).bind(study.0).run(self).await?;
        }
        Ok(())
    }
}

fn invitation((cohort, token, recruitment_id): (i64, String, String)) -> Invitation {
    Invitation { cohort: CohortId(cohort), token, recruitment_id }
}
