//! What has come of a run so far, a few contexts at a time.

use std::ops::Range;

use crate::error::Result;
use crate::extraction::{Context, Extraction};
use crate::store::{Db, from_json};

impl Db {
    /// The contexts at `positions`, each with its result if it is done.
    pub async fn run_results(
        &mut self,
        run: i64,
        positions: Range<usize>,
    ) -> Result<Vec<(Context, Option<Extraction>)>> {
        let select = "SELECT context, result FROM run_contexts
            WHERE run_id = $1 AND position >= $2 AND position < $3 ORDER BY position";
        let query = sqlx::query_as(select).bind(run).bind(positions.start as i64).bind(positions.end as i64);
        let rows: Vec<(String, Option<String>)> = query.fetch_all(self.connection()).await?;
        let read = |(context, result): &(String, Option<String>)| {
            Ok((from_json(context)?, result.as_deref().map(from_json).transpose()?))
        };
        rows.iter().map(read).collect()
    }
}
