//! Running a query on a [`Db`], with the database's errors as Tacit's.

use sqlx::any::{AnyArguments, AnyRow};
use sqlx::query::{Query, QueryAs, QueryScalar};
use sqlx::{Any, FromRow};
use tacit_base::error::Result;

use crate::Db;
use crate::database::failure::db_error;

/// A query that gives rows.
pub(crate) trait Fetch {
    type Row;

    fn all(self, db: &mut Db) -> impl Future<Output = Result<Vec<Self::Row>>> + Send;
    fn one(self, db: &mut Db) -> impl Future<Output = Result<Self::Row>> + Send;
    fn optional(self, db: &mut Db) -> impl Future<Output = Result<Option<Self::Row>>> + Send;
}

/// A statement that changes rows.
pub(crate) trait Execute {
    /// Gives how many it changed.
    fn run(self, db: &mut Db) -> impl Future<Output = Result<u64>> + Send;
}

/// sqlx's three kinds of query have these methods, but no trait in common.
macro_rules! fetch_methods {
    () => {
        async fn all(self, db: &mut Db) -> Result<Vec<Self::Row>> {
            self.fetch_all(db.connection()).await.map_err(db_error)
        }

        async fn one(self, db: &mut Db) -> Result<Self::Row> {
            self.fetch_one(db.connection()).await.map_err(db_error)
        }

        async fn optional(self, db: &mut Db) -> Result<Option<Self::Row>> {
            self.fetch_optional(db.connection()).await.map_err(db_error)
        }
    };
}

impl Fetch for Query<'_, Any, AnyArguments> {
    type Row = AnyRow;

    fetch_methods!();
}

impl<T> Fetch for QueryAs<'_, Any, T, AnyArguments>
where
    T: for<'r> FromRow<'r, AnyRow> + Send + Unpin,
{
    type Row = T;

    fetch_methods!();
}

impl<T> Fetch for QueryScalar<'_, Any, T, AnyArguments>
where
    T: Send + Unpin,
    (T,): for<'r> FromRow<'r, AnyRow>,
{
    type Row = T;

    fetch_methods!();
}

impl Execute for Query<'_, Any, AnyArguments> {
    async fn run(self, db: &mut Db) -> Result<u64> {
        let outcome = self.execute(db.connection()).await.map_err(db_error)?;
        Ok(outcome.rows_affected())
    }
}
