//! One connection outside the pools, for work on a database as a whole. Opening it changes nothing.

use std::path::Path;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Executor, PgConnection};
use tacit_base::disk::sqlite_files::SQLITE_FILE;
use tacit_base::error::{Error, Result};

use crate::database::connection::{DbConnection, Held};
use crate::database::failure::db_error;
use crate::database::location::sqlite_url;
use crate::database::postgres;
use crate::{Backend, DatabaseLocation};

/// Closed or dropped, it rolls back a transaction that is still open. On PostgreSQL every query must be in
/// one, for the sake of a pooler.
pub(crate) struct DirectConnection {
    pub connection: DbConnection,
    pub backend: Backend,
}

impl DirectConnection {
    pub async fn open(location: &DatabaseLocation) -> Result<Self> {
        match location {
            DatabaseLocation::Folder(folder) => Self::sqlite(&folder.join(SQLITE_FILE)).await,
            DatabaseLocation::Postgres { url } => Ok(Self::postgres(postgres::reach(url).await?.0)),
        }
    }

    pub async fn open_existing(location: &DatabaseLocation) -> Result<Self> {
        location.check_exists()?;
        Self::open(location).await
    }

    pub async fn sqlite(file: &Path) -> Result<Self> {
        let url = sqlite_url(file)?;
        survive_file_size_limit();
        let mut direct = Self::connect_sqlite(&url).await.map_err(|error| {
            Error::invalid(format!("cannot open {} ({error}). Check who may write there.", file.display()))
        })?;
        // Another process may be migrating a large database.
        direct.run("PRAGMA busy_timeout = 60000").await?;
        Ok(direct)
    }

    /// An SQLite database without a name, which is gone when it is closed.
    pub async fn temporary() -> Result<Self> {
        Self::connect_sqlite("sqlite:?mode=rwc").await.map_err(db_error)
    }

    pub fn postgres(connection: PgConnection) -> Self {
        Self {
            connection: DbConnection::Postgres(Held::Alone(connection.into())),
            backend: Backend::Postgres,
        }
    }

    async fn connect_sqlite(url: &str) -> sqlx::Result<Self> {
        // Reading a whole table is meant to take long, and needs no warning.
        let connection = url.parse::<SqliteConnectOptions>()?.disable_statement_logging().connect().await?;
        Ok(Self {
            connection: DbConnection::Sqlite(Held::Alone(connection.into())),
            backend: Backend::Sqlite,
        })
    }

    /// Does `work` in a transaction, which it commits if all went well.
    pub async fn transaction<T>(&mut self, work: impl AsyncFnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.run("BEGIN").await?;
        let done = work(self).await?;
        self.run("COMMIT").await.map(|()| done)
    }

    /// `statements` hold nothing from outside.
    pub async fn run(&mut self, statements: impl Into<String>) -> Result<()> {
        self.connection.execute(AssertSqlSafe(statements.into())).await.map_err(db_error)?;
        Ok(())
    }

    /// Sorted, and without SQLite's own.
    pub async fn table_names(&mut self) -> Result<Vec<String>> {
        let select = match self.backend {
            Backend::Sqlite => {
                "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
            }
            Backend::Postgres => {
                "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = current_schema()"
            }
        };
        let mut names: Vec<String> =
            sqlx::query_scalar(select).fetch_all(&mut self.connection).await.map_err(db_error)?;
        names.sort();
        Ok(names)
    }

    pub async fn close(self) {
        self.connection.finish().await.ok();
    }
}

/// A write past `ulimit -f` then fails as on a full disk. Unhandled, SIGXFSZ would end the process.
pub(crate) fn survive_file_size_limit() {
    #[cfg(unix)]
    drop(tokio::signal::unix::signal(tokio::signal::unix::SignalKind::from_raw(25)));
}
