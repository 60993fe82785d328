//! A connection to either kind of database, which runs the queries of sqlx's `Any`.
//!
//! sqlx's own `AnyConnection` is opened by a URL alone, and so always sends PostgreSQL a start-up parameter
//! that PgBouncer refuses.

use futures_util::future::{self, BoxFuture};
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt};
use sqlx::any::{AnyQueryResult, AnyRow, AnyStatement, AnyTypeInfo};
use sqlx::pool::PoolConnection;
use sqlx::{Any, Connection, Database, Either, Execute, Executor, Postgres, SqlStr, Sqlite, Transaction};
use sqlx_core::any::AnyConnectionBackend;

#[derive(Debug)]
pub(crate) enum DbConnection {
    Sqlite(Held<Sqlite>),
    Postgres(Held<Postgres>),
}

#[derive(Debug)]
pub(crate) enum Held<D: Database> {
    Alone(Box<D::Connection>),
    FromPool(PoolConnection<D>),
    /// Rolled back unless committed.
    Transaction(Transaction<'static, D>),
}

impl<D: Database> Held<D> {
    fn connection(&mut self) -> &mut D::Connection {
        match self {
            Self::Alone(connection) => connection,
            Self::FromPool(connection) => connection,
            Self::Transaction(transaction) => transaction,
        }
    }

    async fn finish(self) -> sqlx::Result<()> {
        match self {
            Self::Alone(connection) => connection.close().await,
            Self::FromPool(_) => Ok(()),
            Self::Transaction(transaction) => transaction.commit().await,
        }
    }
}

impl DbConnection {
    pub fn driver(&mut self) -> &mut dyn AnyConnectionBackend {
        match self {
            Self::Sqlite(held) => held.connection(),
            Self::Postgres(held) => held.connection(),
        }
    }

    /// Commits a pool's transaction, and closes a connection that belongs to no pool.
    pub async fn finish(self) -> sqlx::Result<()> {
        match self {
            Self::Sqlite(held) => held.finish().await,
            Self::Postgres(held) => held.finish().await,
        }
    }
}

impl<'c> Executor<'c> for &'c mut DbConnection {
    type Database = Any;

    fn fetch_many<'e, 'q: 'e, E>(
        self,
        mut query: E,
    ) -> BoxStream<'e, sqlx::Result<Either<AnyQueryResult, AnyRow>>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Any>,
    {
        let persistent = query.persistent();
        match query.take_arguments() {
            Ok(arguments) => self.driver().fetch_many(query.sql(), persistent, arguments),
            Err(error) => stream::iter([Err(sqlx::Error::Encode(error))]).boxed(),
        }
    }

    fn fetch_optional<'e, 'q: 'e, E>(self, mut query: E) -> BoxFuture<'e, sqlx::Result<Option<AnyRow>>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Any>,
    {
        let persistent = query.persistent();
        match query.take_arguments() {
            Ok(arguments) => self.driver().fetch_optional(query.sql(), persistent, arguments),
            Err(error) => future::err(sqlx::Error::Encode(error)).boxed(),
        }
    }

    fn prepare_with<'e>(
        self,
        sql: SqlStr,
        types: &'e [AnyTypeInfo],
    ) -> BoxFuture<'e, sqlx::Result<AnyStatement>>
    where
        'c: 'e,
    {
        self.driver().prepare_with(sql, types)
    }
}
