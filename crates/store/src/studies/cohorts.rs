//! Cohorts, and the places that their sittings hold.

use jiff::Timestamp;
use sqlx::any::AnyRow;
use tacit_base::error::{Error, Result};
use tacit_base::id::{CohortId, FormId, StudyId};
use tacit_base::text::names;
use tacit_forms::definition::{Cohort, StudyState};

use crate::database::columns::Columns;
use crate::database::query::{Execute, Fetch};
use crate::{Db, searchable, studies, to_json};

#[derive(Clone, Debug)]
pub struct StoredCohort {
    pub id: CohortId,
    /// The secret part of its address.
    pub link: String,
    pub settings: Cohort,
    pub study: StudyId,
    pub study_state: StudyState,
    pub study_version: i64,
    /// Until when those who had started may go on, once the study is closed.
    pub answers_until: Option<Timestamp>,
    /// The published version draws a sample.
    study_has_sample: bool,
}

impl StoredCohort {
    /// From those who have started.
    pub fn takes_answers(&self, now: Timestamp) -> bool {
        self.study_state != StudyState::Closed || self.answers_until.is_some_and(|until| now < until)
    }

    /// Whether its forms are drawn from the study's sample, in its order. A panel's are dealt out in advance.
    pub fn is_sampled(&self) -> bool {
        self.study_has_sample && self.settings.panel.is_none()
    }

    /// Whether each participant gets a form of the items that need votes just then.
    pub fn has_drawn_forms(&self) -> bool {
        self.is_sampled() || self.settings.adaptive.is_some()
    }
}

/// The places held on one form, in any of its versions. Where forms are drawn, on all forms together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlaceCounts {
    pub form: String,
    /// By finished sittings that count, and by those under way.
    pub held: i64,
    pub finished: i64,
    /// When the one under way who has been idle longest was last seen, in milliseconds.
    pub idle_since: Option<i64>,
}

impl PlaceCounts {
    pub fn all_held(places: &[Self]) -> i64 {
        places.iter().map(|places| places.held).sum()
    }
}

macro_rules! cohorts {
    ($rest:literal) => {
        concat!(
            "SELECT cohorts.id AS cohort_id, link, settings, study_id, state, version, sample, answers_until
            FROM cohorts JOIN studies ON studies.id = study_id ",
            $rest
        )
    };
}

impl Db {
    /// Oldest first.
    pub async fn cohorts(&mut self, study: StudyId) -> Result<Vec<StoredCohort>> {
        let select = sqlx::query(cohorts!("WHERE study_id = $1 ORDER BY cohorts.id")).bind(study.0);
        select.all(self).await?.iter().map(cohort).collect()
    }

    pub async fn cohort(&mut self, id: CohortId) -> Result<StoredCohort> {
        cohort(&sqlx::query(cohorts!("WHERE cohorts.id = $1")).bind(id.0).one(self).await?)
    }

    pub async fn cohort_named(&mut self, study: StudyId, name: &str) -> Result<StoredCohort> {
        let cohorts = self.cohorts(study).await?;
        cohorts.iter().find(|cohort| cohort.settings.name == name).cloned().ok_or_else(|| {
            let nearest = names::nearest(name, cohorts.iter().map(|cohort| &cohort.settings.name));
            Error::not_found(format!("the study has no cohort called `{name}`.{nearest}"))
        })
    }

    pub async fn cohort_by_link(&mut self, link: &str) -> Result<Option<StoredCohort>> {
        let select = sqlx::query(cohorts!("WHERE link = $1")).bind(searchable(link));
        select.optional(self).await?.as_ref().map(cohort).transpose()
    }

    /// Adds the cohort with `link`, or changes its settings and keeps the link it has.
    pub async fn save_cohort(&mut self, study: StudyId, settings: &Cohort, link: &str) -> Result<()> {
        let upsert = "INSERT INTO cohorts (study_id, name, link, settings) VALUES ($1, $2, $3, $4)
            ON CONFLICT (study_id, name) DO UPDATE SET settings = excluded.settings";
        let query =
            sqlx::query(upsert).bind(study.0).bind(&settings.name).bind(link).bind(to_json(settings)?);
        query.run(self).await?;
        Ok(())
    }

    pub async fn delete_cohort(&mut self, id: CohortId) -> Result<()> {
        sqlx::query("DELETE FROM cohorts WHERE id = $1").bind(id.0).run(self).await?;
        Ok(())
    }

    /// Whether anyone has started in the cohort or been invited to it.
    pub async fn cohort_is_used(&mut self, id: CohortId) -> Result<bool> {
        let select = "SELECT id FROM sittings WHERE cohort_id = $1
            UNION ALL SELECT id FROM invitations WHERE cohort_id = $1 LIMIT 1";
        Ok(sqlx::query(select).bind(id.0).optional(self).await?.is_some())
    }

    /// Places are counted and never stored, so that none can be freed twice. The rule here is that of
    /// `Sitting::holds_place`.
    pub async fn places(&mut self, cohort: &StoredCohort, now: Timestamp) -> Result<Vec<PlaceCounts>> {
        let select = "SELECT CASE WHEN $4 = 1 THEN '' ELSE forms.name END, COUNT(*), COUNT(finished_at),
                MIN(CASE WHEN finished_at IS NULL THEN last_seen_at END)
            FROM sittings JOIN forms ON forms.id = form_id
            WHERE cohort_id = $1 AND withdrawn_at IS NULL AND COALESCE(include, 1 - returned) = 1
                AND CASE WHEN finished_at IS NULL THEN last_seen_at > $2
                    ELSE include IS NOT NULL OR $3 = 0 OR failed_checks < $3 END
            GROUP BY 1";
        let rows: Vec<(String, i64, i64, Option<i64>)> = sqlx::query_as(select)
            .bind(cohort.id.0)
            .bind(cohort.settings.idle_since(now).as_millisecond())
            .bind(i64::from(cohort.settings.exclude_after))
            .bind(i64::from(cohort.has_drawn_forms()))
            .all(self)
            .await?;
        let counts = |(form, held, finished, idle_since)| PlaceCounts { form, held, finished, idle_since };
        Ok(rows.into_iter().map(counts).collect())
    }

    /// The people who are in the middle of a form, and have not been idle for too long.
    pub async fn count_under_way(&mut self, cohort: &StoredCohort, now: Timestamp) -> Result<usize> {
        let select = "SELECT COUNT(*) FROM sittings WHERE cohort_id = $1 AND last_seen_at > $2
            AND finished_at IS NULL AND withdrawn_at IS NULL AND returned = 0 AND consent_version <> ''";
        let query = sqlx::query_scalar::<_, i64>(select).bind(cohort.id.0);
        Ok(query.bind(cohort.settings.idle_since(now).as_millisecond()).one(self).await? as usize)
    }

    /// Of the current forms that are under way and were last worked on by `seen_by`, the one that the fewest people
    /// have, and of those the one that has lain longest.
    pub async fn idlest_form(
        &mut self,
        cohort: &StoredCohort,
        seen_by: Timestamp,
        now: Timestamp,
    ) -> Result<Option<FormId>> {
        let select = "SELECT form_id FROM sittings JOIN forms ON forms.id = form_id
            WHERE cohort_id = $1 AND version = $2 AND withdrawn_at IS NULL AND returned = 0
                AND (finished_at IS NOT NULL OR last_seen_at > $3)
            GROUP BY form_id HAVING COUNT(finished_at) < COUNT(*) AND MAX(last_seen_at) <= $4
            ORDER BY COUNT(*), MAX(last_seen_at) LIMIT 1";
        let query = sqlx::query_scalar(select)
            .bind(cohort.id.0)
            .bind(cohort.study_version)
            .bind(cohort.settings.idle_since(now).as_millisecond())
            .bind(seen_by.as_millisecond());
        Ok(query.optional(self).await?.map(FormId))
    }
}

pub(crate) fn cohort(row: &AnyRow) -> Result<StoredCohort> {
    Ok(StoredCohort {
        id: row.read("cohort_id")?,
        link: row.read("link")?,
        settings: row.json("settings")?,
        study: row.read("study_id")?,
        study_state: studies::state(&row.read::<String>("state")?)?,
        study_version: row.read("version")?,
        answers_until: row.read("answers_until")?,
        study_has_sample: row.read::<Option<String>>("sample")?.is_some(),
    })
}
