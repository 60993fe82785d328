//! Finding a person by what they can tell an organiser. Capitals make no difference.

use tacit_base::error::Result;
use tacit_base::id::StudyId;

use crate::database::query::Fetch;
use crate::{Db, searchable};

impl Db {
    /// The pseudonyms of the study's sittings that have `name` as their pseudonym, recruitment id or
    /// completion code. Oldest first.
    pub async fn sittings_known_as(&mut self, study: StudyId, name: &str) -> Result<Vec<String>> {
        let select = "SELECT pseudonym FROM sittings JOIN cohorts ON cohorts.id = cohort_id
            LEFT JOIN recruits ON sitting_id = sittings.id
            WHERE cohorts.study_id = $1 AND part = 1
                AND $2 IN (pseudonym, person, LOWER(recruitment_id), LOWER(shown_code), LOWER(own_code))
            ORDER BY sittings.id";
        let query = sqlx::query_scalar(select).bind(study.0).bind(normalise_person(name));
        query.all(self).await
    }

    /// How many of the study's cohorts have invited the person with this recruitment id.
    pub async fn count_invitations_of(&mut self, study: StudyId, id: &str) -> Result<usize> {
        let select = "SELECT COUNT(*) FROM invitations JOIN cohorts ON cohorts.id = cohort_id
            WHERE study_id = $1 AND person = $2";
        let query = sqlx::query_scalar::<_, i64>(select).bind(study.0).bind(normalise_person(id));
        Ok(query.one(self).await? as usize)
    }

    /// The names of the studies that hold this recruitment id, and of the annotation studies.
    pub async fn studies_with_id(&mut self, id: &str) -> Result<(Vec<String>, Vec<String>)> {
        let studies = "SELECT name FROM studies WHERE id IN (
                SELECT study_id FROM recruits WHERE $1 IN (person, LOWER(recruitment_id))
                UNION SELECT study_id FROM invitations JOIN cohorts ON cohorts.id = cohort_id WHERE person = $1
                UNION SELECT study_id FROM submissions JOIN cohorts ON cohorts.id = cohort_id WHERE person = $1
            ) ORDER BY name";
        let annotated = "SELECT name FROM annotation_studies
            WHERE id IN (SELECT study_id FROM annotators WHERE LOWER(identity) = $1 OR identity = $2) ORDER BY name";
        let studies = sqlx::query_scalar(studies).bind(normalise_person(id)).all(self).await?;
        let annotated = sqlx::query_scalar(annotated).bind(normalise_person(id)).bind(searchable(id));
        Ok((studies, annotated.all(self).await?))
    }
}

/// As `person` is stored.
pub(crate) fn normalise_person(name: &str) -> String {
    searchable(name).trim().to_lowercase()
}
