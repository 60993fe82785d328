//! What weighing raters reads of an adaptive cohort's tally.

use std::ops::Range;

use tacit_base::error::Result;
use tacit_base::id::CohortId;
use tacit_forms::adaptive::ItemTally;

use crate::database::query::Fetch;
use crate::{Db, from_json};

impl Db {
    /// How many items have a turn in `turns`, counting no further than `limit`.
    pub async fn items_in_turns(&mut self, cohort: CohortId, turns: Range<i64>, limit: i64) -> Result<i64> {
        let select = "SELECT COUNT(*) FROM (
                SELECT 1 FROM item_tallies WHERE cohort_id = $1 AND turn >= $2 AND turn < $3 LIMIT $4
            ) AS counted";
        sqlx::query_scalar(select)
            .bind(cohort.0)
            .bind(turns.start)
            .bind(turns.end)
            .bind(limit)
            .one(self)
            .await
    }

    /// Without the checks.
    pub async fn all_item_tallies(&mut self, cohort: CohortId) -> Result<Vec<ItemTally>> {
        let select =
            "SELECT tally FROM item_tallies WHERE cohort_id = $1 AND settled IS NOT NULL ORDER BY item";
        let rows: Vec<String> = sqlx::query_scalar(select).bind(cohort.0).all(self).await?;
        rows.iter().map(|tally| from_json(tally)).collect()
    }
}
