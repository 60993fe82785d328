//! Counting and searching sittings inside the database, for pages that must not load them all.

use std::ops::Range;

use jiff::Timestamp;
use sqlx::AssertSqlSafe;
use tacit_base::error::Result;
use tacit_base::id::{CohortId, FormId};
use tacit_forms::definition::CohortKind;
use tacit_forms::sitting::Sitting;

use crate::database::columns::Columns;
use crate::database::query::Fetch;
use crate::fieldwork::sittings;
use crate::studies::cohorts::StoredCohort;
use crate::{Db, searchable};

/// Sittings that stand alike: on one page of one form, with the same checks failed and the same decision
/// on inclusion. All drawn forms count as one.
pub struct SittingGroup {
    /// Any one of them.
    pub sitting: Sitting,
    pub count: usize,
}

/// Which sittings to look for.
pub struct SittingSearch<'a> {
    pub cohorts: &'a [StoredCohort],
    pub among: StandingFilter,
    /// A part of the pseudonym, in any case.
    pub name: &'a str,
    /// A part of the recruitment id will do too, and so will a whole completion code.
    pub by_recruitment_id: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StandingFilter {
    Everyone,
    Included,
    Excluded,
    Unfinished,
    /// Or returned to the service.
    Withdrawn,
}

impl Db {
    /// Each participant's first sitting, each in one group.
    pub async fn sitting_groups(
        &mut self,
        cohort: &StoredCohort,
        now: Timestamp,
    ) -> Result<Vec<SittingGroup>> {
        let select = "SELECT sittings.*, people FROM sittings JOIN (
                SELECT MIN(id) AS example, COUNT(*) AS people FROM sittings WHERE cohort_id = $1 AND part = 1
                GROUP BY CASE WHEN form_id IN (SELECT id FROM forms WHERE study_id = $3 AND drawn = 0) THEN form_id END,
                    page, failed_checks, failed_questions, include, returned,
                    finished_at IS NULL, withdrawn_at IS NULL, last_seen_at > $2
            ) AS alike ON example = id";
        let query =
            sqlx::query(select).bind(cohort.id.0).bind(cohort.settings.idle_since(now).as_millisecond());
        let rows = query.bind(cohort.study.0).all(self).await?;
        let alike = |row| Ok(SittingGroup { sitting: sittings::sitting(row)?, count: row.read("people")? });
        rows.iter().map(alike).collect()
    }

    /// The form and the seconds of each sitting for which `Sitting::seconds` knows them.
    pub async fn durations(&mut self, cohort: CohortId) -> Result<Vec<(FormId, f64)>> {
        let select = "SELECT form_id, finished_at - started_at FROM sittings
            WHERE cohort_id = $1 AND finished_at IS NOT NULL AND expert_id IS NULL
                AND (consent_version <> '' OR finished_at <> started_at)";
        let rows: Vec<(i64, i64)> = sqlx::query_as(select).bind(cohort.0).all(self).await?;
        Ok(rows
            .into_iter()
            .map(|(form, milliseconds)| (FormId(form), milliseconds as f64 / 1000.0))
            .collect())
    }

    pub async fn count_found(&mut self, search: &SittingSearch<'_>) -> Result<usize> {
        let Some(select) = search.select("COUNT(*)", "") else { return Ok(0) };
        let query = sqlx::query_scalar::<_, i64>(select).bind(search.sought());
        Ok(query.one(self).await? as usize)
    }

    /// The pseudonyms at these places among those found: people before simulated participants, and newest first.
    pub async fn found(&mut self, search: &SittingSearch<'_>, places: Range<usize>) -> Result<Vec<String>> {
        let order = "ORDER BY simulated, started_at DESC, cohort_id, id LIMIT $2 OFFSET $3";
        let Some(select) = search.select("pseudonym", order) else { return Ok(Vec::new()) };
        let query = sqlx::query_scalar(select).bind(search.sought());
        query.bind(places.len() as i64).bind(places.start as i64).all(self).await
    }
}

impl SittingSearch<'_> {
    /// `None` without a cohort. Only numbers are spliced in; the name is `$1`.
    fn select(&self, columns: &str, order: &str) -> Option<AssertSqlSafe<String>> {
        let rule = |StoredCohort { id, settings, .. }: &StoredCohort| {
            format!(
                "({id}, {}, {})",
                u8::from(settings.kind == CohortKind::Simulated),
                settings.exclude_after
            )
        };
        let rules = self.cohorts.iter().map(rule).reduce(|rules, next| format!("{rules}, {next}"))?;

        // REPLACE finds a part of a text in both databases, and has no wildcards to escape.
        let or_by_id = match self.by_recruitment_id {
            true => {
                "OR $1 IN (LOWER(shown_code), LOWER(own_code))
                OR id IN (SELECT sitting_id FROM recruits WHERE REPLACE(person, $1, '') <> person)"
            }
            false => "",
        };

        Some(AssertSqlSafe(format!(
            "WITH rules (cohort, simulated, exclude_after) AS (VALUES {rules})
            SELECT {columns} FROM sittings JOIN rules ON cohort = cohort_id
            WHERE part = 1 AND {} AND ($1 = '' OR REPLACE(pseudonym, $1, '') <> pseudonym {or_by_id}) {order}",
            self.among.condition()
        )))
    }

    fn sought(&self) -> String {
        searchable(self.name).to_lowercase()
    }
}

impl StandingFilter {
    /// The rule here is that of `Sitting::standing`.
    fn condition(self) -> String {
        let standing = "CASE WHEN withdrawn_at IS NOT NULL THEN 'withdrawn'
            WHEN returned = 1 AND COALESCE(include, 0) = 0 THEN 'withdrawn'
            WHEN include = 0 THEN 'excluded'
            WHEN expert_id IS NOT NULL THEN 'included'
            WHEN finished_at IS NULL THEN 'unfinished'
            WHEN include IS NULL AND exclude_after > 0 AND failed_checks >= exclude_after THEN 'excluded'
            ELSE 'included' END";
        match self {
            Self::Everyone => "TRUE".to_owned(),
            Self::Included => format!("{standing} = 'included'"),
            Self::Excluded => format!("{standing} = 'excluded'"),
            Self::Unfinished => format!("{standing} = 'unfinished'"),
            Self::Withdrawn => format!("{standing} = 'withdrawn'"),
        }
    }
}
