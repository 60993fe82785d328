//! The running counts of adaptive and sampled cohorts. They change only while the study is locked.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use sqlx::AssertSqlSafe;
use tacit_base::error::Result;
use tacit_base::id::{CohortId, SittingId};
use tacit_forms::adaptive::{CappedStoppingRule, ItemKey, ItemTally, SittingVotes, VoteNeed};

use crate::database::query::{Execute, Fetch};
use crate::studies::cohorts::StoredCohort;
use crate::{Db, from_json, to_json};

/// Rows in one statement.
const BATCH: usize = 200;

/// All of a sitting's state that decides its ballot. It must read as in the index `sittings_to_tally`.
macro_rules! state {
    () => {
        "(CASE WHEN withdrawn_at IS NOT NULL THEN 0 WHEN finished_at IS NULL THEN 1 ELSE 2 END + 3 * COALESCE(include, 2))"
    };
}

/// A sitting whose ballot is out of date.
pub struct StaleSitting {
    pub token: String,
    state: i64,
}

#[derive(Debug, Default)]
pub struct TallyTotals {
    pub items: usize,
    pub settled: usize,
    pub votes: usize,
    pub votes_on_settled: usize,
}

/// So many contexts of a source have this many headline items compared, and this many of them agreed on.
pub struct ContextGroup {
    pub source: String,
    pub compared: u32,
    pub agreed: u32,
    pub contexts: u32,
}

impl Db {
    pub async fn tally_terms(&mut self, cohort: CohortId) -> Result<Option<String>> {
        let select = sqlx::query_scalar("SELECT terms FROM tallies WHERE cohort_id = $1").bind(cohort.0);
        select.optional(self).await
    }

    /// Drops the cohort's counts, and leaves all its sittings due.
    pub async fn forget_tally(&mut self, cohort: CohortId) -> Result<()> {
        for statement in [
            "DELETE FROM tallies WHERE cohort_id = $1",
            "UPDATE sittings SET tallied_as = -1 WHERE cohort_id = $1 AND tallied_as <> -1",
        ] {
            sqlx::query(statement).bind(cohort.0).run(self).await?;
        }
        Ok(())
    }

    pub async fn insert_tally(&mut self, cohort: CohortId, terms: &str) -> Result<()> {
        let insert = sqlx::query("INSERT INTO tallies (cohort_id, terms) VALUES ($1, $2)");
        insert.bind(cohort.0).bind(terms).run(self).await?;
        Ok(())
    }

    /// Up to `limit` of those that changed since they were tallied, or were in flight and have timed out.
    /// `owner` is the cohort under which the tally is stored.
    pub async fn due_sittings(
        &mut self,
        (owner, cohort): (CohortId, &StoredCohort),
        now: Timestamp,
        limit: usize,
    ) -> Result<Vec<StaleSitting>> {
        let select = concat!(
            "SELECT token, ",
            state!(),
            " FROM sittings WHERE cohort_id = $1 AND tallied_as <> ",
            state!(),
            " UNION ALL SELECT token, tallied_as FROM sitting_tallies CROSS JOIN sittings
            WHERE sitting_tallies.cohort_id = $4 AND in_flight = 1 AND sittings.id = sitting_id
                AND sittings.cohort_id = $1 AND last_seen_at <= $2 AND tallied_as = ",
            state!(),
            " LIMIT $3"
        );
        let query =
            sqlx::query_as(select).bind(cohort.id.0).bind(cohort.settings.idle_since(now).as_millisecond());
        let rows: Vec<(String, i64)> = query.bind(limit as i64).bind(owner.0).all(self).await?;
        Ok(rows.into_iter().map(|(token, state)| StaleSitting { token, state }).collect())
    }

    /// Gives the ballot that this one replaces. A sitting that changed after it was found due stays due.
    pub async fn replace_ballot(
        &mut self,
        due: &StaleSitting,
        (cohort, sitting): (CohortId, SittingId),
        ballot: &SittingVotes,
        stopped_at: Option<&str>,
    ) -> Result<SittingVotes> {
        let select = sqlx::query_scalar("SELECT ballot FROM sitting_tallies WHERE sitting_id = $1");
        let earlier: Option<String> = select.bind(sitting.0).optional(self).await?;
        let upsert = "INSERT INTO sitting_tallies (sitting_id, cohort_id, ballot, in_flight, stopped_at)
            VALUES ($1, $2, $3, $4, $5) ON CONFLICT (sitting_id) DO UPDATE
            SET ballot = excluded.ballot, in_flight = excluded.in_flight, stopped_at = excluded.stopped_at";
        sqlx::query(upsert)
            .bind(sitting.0)
            .bind(cohort.0)
            .bind(to_json(ballot)?)
            .bind(i64::from(ballot.is_in_flight()))
            .bind(stopped_at.map(|title| to_json(&title)).transpose()?)
            .run(self)
            .await?;
        let update = sqlx::query("UPDATE sittings SET tallied_as = $1 WHERE id = $2 AND tallied_as <> $1");
        update.bind(due.state).bind(sitting.0).run(self).await?;
        earlier.map_or(Ok(SittingVotes::default()), |earlier| from_json(&earlier))
    }

    /// In the order in which the sittings began.
    pub async fn ballots(&mut self, cohort: CohortId) -> Result<Vec<SittingVotes>> {
        let select = "SELECT ballot FROM sitting_tallies WHERE cohort_id = $1 ORDER BY sitting_id";
        let rows: Vec<String> = sqlx::query_scalar(select).bind(cohort.0).all(self).await?;
        rows.iter().map(|ballot| from_json(ballot)).collect()
    }

    pub async fn item_tallies(
        &mut self,
        cohort: CohortId,
        items: &BTreeSet<ItemKey>,
    ) -> Result<BTreeMap<ItemKey, ItemTally>> {
        let keys = items.iter().map(|item| item.0.to_string()).collect::<Vec<_>>();
        let mut tallies = BTreeMap::new();
        for keys in keys.chunks(BATCH) {
            let select = format!(
                "SELECT tally FROM item_tallies WHERE cohort_id = $1 AND item IN ({})",
                keys.join(",")
            );
            let query =
                sqlx::query_scalar::<_, String>(AssertSqlSafe(select)).persistent(false).bind(cohort.0);
            for text in query.all(self).await? {
                let tally: ItemTally = from_json(&text)?;
                tallies.insert(tally.key, tally);
            }
        }
        Ok(tallies)
    }

    pub async fn save_item_tallies(
        &mut self,
        cohort: CohortId,
        tallies: &[ItemTally],
        judge: &CappedStoppingRule,
    ) -> Result<()> {
        let or_null = |number: Option<i64>| number.map_or("NULL".to_owned(), |number| number.to_string());
        for tallies in tallies.chunks(BATCH) {
            // Only numbers are spliced in.
            let row = |(tally, row): (&ItemTally, usize)| {
                let (ItemTally { key, place, context, .. }, need) = (tally, judge.need(tally));
                let turn = or_null(if let Some(VoteNeed::Turn(turn)) = need { Some(turn) } else { None });
                let settled = or_null(need.map(|need| i64::from(need == VoteNeed::Settled)));
                let item = key.0;
                let votes = tally.votes();
                let agrees = or_null(tally.agrees().map(i64::from));
                let texts = format!("${}, ${}", 2 * row + 1, 2 * row + 2);
                format!(
                    "({texts}, {cohort}, {item}, {place}, {context}, {votes}, {turn}, {settled}, {agrees})"
                )
            };
            let upsert = format!(
                "INSERT INTO item_tallies (tally, source, cohort_id, item, place, context, votes, turn, settled, agrees)
                VALUES {} ON CONFLICT (cohort_id, item) DO UPDATE SET tally = excluded.tally, votes = excluded.votes,
                    turn = excluded.turn, settled = excluded.settled, agrees = excluded.agrees",
                tallies.iter().zip(0..).map(row).collect::<Vec<_>>().join(", ")
            );
            let mut query = sqlx::query(AssertSqlSafe(upsert)).persistent(false);
            for tally in tallies {
                query = query.bind(to_json(tally)?).bind(tally.source.clone());
            }
            query.run(self).await?;
        }
        Ok(())
    }

    /// The turn and the source of the item that is to be asked next.
    pub async fn next_turn(&mut self, cohort: CohortId) -> Result<Option<(i64, String)>> {
        let select = "SELECT turn, source FROM item_tallies WHERE cohort_id = $1 AND turn IS NOT NULL
            ORDER BY turn, place LIMIT 1";
        sqlx::query_as(select).bind(cohort.0).optional(self).await
    }

    /// With their turns, the source's next `count` items and all others of their contexts that are to be asked.
    pub async fn waiting_items(
        &mut self,
        cohort: CohortId,
        source: &str,
        count: usize,
    ) -> Result<Vec<(i64, ItemTally)>> {
        let select = "SELECT turn, tally FROM item_tallies WHERE cohort_id = $1 AND context IN (
                SELECT context FROM item_tallies WHERE cohort_id = $1 AND turn IS NOT NULL AND source = $2
                ORDER BY turn, place LIMIT $3
            )";
        let query = sqlx::query_as(select).bind(cohort.0).bind(source).bind(count as i64);
        let rows: Vec<(Option<i64>, String)> = query.all(self).await?;
        let waiting = rows.into_iter().filter_map(|(turn, tally)| Some((turn?, tally)));
        let mut waiting: Vec<(i64, ItemTally)> =
            waiting.map(|(turn, tally)| Ok((turn, from_json(&tally)?))).collect::<Result<_>>()?;
        waiting.sort_by_key(|(turn, tally)| (*turn, tally.place));
        Ok(waiting)
    }

    pub async fn tally_totals(&mut self, cohort: CohortId) -> Result<TallyTotals> {
        let select = "SELECT settled, COUNT(*), CAST(SUM(votes) AS BIGINT) FROM item_tallies
            WHERE cohort_id = $1 AND settled IS NOT NULL GROUP BY settled";
        let rows: Vec<(i64, i64, i64)> = sqlx::query_as(select).bind(cohort.0).all(self).await?;
        let mut totals = TallyTotals::default();
        for (settled, items, votes) in rows {
            totals.items += items as usize;
            totals.votes += votes as usize;
            if settled == 1 {
                (totals.settled, totals.votes_on_settled) = (items as usize, votes as usize);
            }
        }
        Ok(totals)
    }

    /// By source.
    pub async fn headline_contexts(&mut self, cohort: CohortId) -> Result<Vec<ContextGroup>> {
        let select = "SELECT source, compared, agreed, COUNT(*) FROM (
                SELECT source, COUNT(*) AS compared, CAST(SUM(agrees) AS BIGINT) AS agreed FROM item_tallies
                WHERE cohort_id = $1 AND agrees IS NOT NULL GROUP BY source, context
            ) AS contexts GROUP BY source, compared, agreed ORDER BY source, compared, agreed";
        let rows: Vec<(String, i64, i64, i64)> = sqlx::query_as(select).bind(cohort.0).all(self).await?;
        let alike = |(source, compared, agreed, contexts): (String, i64, i64, i64)| ContextGroup {
            source,
            compared: compared as u32,
            agreed: agreed as u32,
            contexts: contexts as u32,
        };
        Ok(rows.into_iter().map(alike).collect())
    }

    pub async fn check_tallies(&mut self, cohort: CohortId) -> Result<Vec<ItemTally>> {
        let select = "SELECT tally FROM item_tallies WHERE cohort_id = $1 AND settled IS NULL AND votes > 0 ORDER BY place";
        let rows: Vec<String> = sqlx::query_scalar(select).bind(cohort.0).all(self).await?;
        rows.iter().map(|tally| from_json(tally)).collect()
    }

    /// How many timed out in each section, by its title, the most first.
    pub async fn stopped_in_sections(
        &mut self,
        owner: CohortId,
        cohort: CohortId,
    ) -> Result<Vec<(String, usize)>> {
        let select =
            "SELECT stopped_at, COUNT(*) FROM sitting_tallies JOIN sittings ON sittings.id = sitting_id
            WHERE sitting_tallies.cohort_id = $1 AND stopped_at IS NOT NULL AND sittings.cohort_id = $2
            GROUP BY stopped_at ORDER BY COUNT(*) DESC, stopped_at";
        let rows: Vec<(String, i64)> = sqlx::query_as(select).bind(owner.0).bind(cohort.0).all(self).await?;
        rows.iter().map(|(title, people)| Ok((from_json(title)?, *people as usize))).collect()
    }
}
