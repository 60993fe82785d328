//! What only made-up participants' sittings undergo.

use jiff::Timestamp;
use tacit_base::error::Result;

use crate::deleting::SittingScope;
use crate::failure::db_error;
use crate::{Db, time};

impl Db {
    /// How many have started in the cohort, and when the last did.
    pub async fn starts(&mut self, cohort: i64) -> Result<(usize, Option<Timestamp>)> {
        let select = "SELECT COUNT(*), COALESCE(MAX(started_at), 0) FROM sittings WHERE cohort_id = $1";
        let (count, last): (i64, i64) =
            sqlx::query_as(select).bind(cohort).fetch_one(self.connection()).await.map_err(db_error)?;
        Ok((count as usize, (count > 0).then(|| time(last)).transpose()?))
    }

    pub async fn set_pseudonym(&mut self, sitting: i64, pseudonym: &str) -> Result<()> {
        let update = sqlx::query("UPDATE sittings SET pseudonym = $1 WHERE id = $2");
        update.bind(pseudonym).bind(sitting).execute(self.connection()).await.map_err(db_error)?;
        Ok(())
    }

    /// Gives their number. The cohort must be a simulated one.
    pub async fn delete_simulated_sittings(&mut self, cohort: i64) -> Result<usize> {
        self.delete_sittings(SittingScope::OfCohort(cohort)).await
    }
}
