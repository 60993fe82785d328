//! One connection outside the pools, for work on a database as a whole. Opening it changes nothing.

use std::path::Path;

use sqlx::any::AnyConnectOptions;
use sqlx::{AnyConnection, AssertSqlSafe, ConnectOptions, Connection, Executor};
use tacit_base::disk::sqlite_files::SQLITE_FILE;
use tacit_base::error::{Error, Remedy, Result};

use crate::database::failure::db_error;
use crate::database::location::sqlite_url;
use crate::{Backend, DatabaseLocation};

/// Closed or dropped, it rolls back a transaction that is still open.
pub(crate) struct DirectConnection {
    pub connection: AnyConnection,
    pub backend: Backend,
}

impl DirectConnection {
    pub async fn open(location: &DatabaseLocation) -> Result<Self> {
        match location {
            DatabaseLocation::Folder(folder) => Self::sqlite(&folder.join(SQLITE_FILE)).await,
            DatabaseLocation::Postgres { url } => Self::postgres(url).await,
        }
    }

    pub async fn open_existing(location: &DatabaseLocation) -> Result<Self> {
        location.check_exists()?;
        Self::open(location).await
    }

    pub async fn sqlite(file: &Path) -> Result<Self> {
        let url = sqlite_url(file)?;
        survive_file_size_limit();
        let mut direct = Self::connect(&url, Backend::Sqlite).await.map_err(|error| {
            Error::invalid(format!("cannot open {} ({error}). Check who may write there.", file.display()))
        })?;
        // Another process may be migrating a large database.
        direct.run("PRAGMA busy_timeout = 60000").await?;
        Ok(direct)
    }

    /// An SQLite database without a name, which is gone when it is closed.
    pub async fn temporary() -> Result<Self> {
        Self::connect("sqlite:?mode=rwc", Backend::Sqlite).await.map_err(db_error)
    }

    async fn postgres(url: &str) -> Result<Self> {
        // The URL may hold a password, so no message repeats it.
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(Error::invalid("a database's URL must start with postgres://.")
                .with_remedy(Remedy::UseFolderForSqlite));
        }
        let connecting = Self::connect(url, Backend::Postgres);
        let connected = match tokio::time::timeout(std::time::Duration::from_secs(15), connecting).await {
            Ok(connected) => connected.map_err(|error| error.to_string()),
            Err(_) => Err("no answer in 15 seconds".to_owned()),
        };
        connected.map_err(|cause| {
            // sqlx passes on only the words of a TLS error.
            let remedy = if cause.contains("UnknownIssuer") {
                "No authority that this machine trusts has signed its certificate. Add the authority's \
                 certificate to the system's store, or name its file in the URL with sslrootcert=FILE."
            } else {
                "Check its URL and the server."
            };
            Error::invalid(format!("cannot reach PostgreSQL ({cause}). {remedy}"))
        })
    }

    async fn connect(url: &str, backend: Backend) -> sqlx::Result<Self> {
        sqlx::any::install_default_drivers();
        // Reading a whole table is meant to take long, and needs no warning.
        let options = url.parse::<AnyConnectOptions>()?.disable_statement_logging();
        Ok(Self { connection: AnyConnection::connect_with(&options).await?, backend })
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
        self.connection.close().await.ok();
    }
}

/// A write past `ulimit -f` then fails as on a full disk. Unhandled, SIGXFSZ would end the process.
pub(crate) fn survive_file_size_limit() {
    #[cfg(unix)]
    drop(tokio::signal::unix::signal(tokio::signal::unix::SignalKind::from_raw(25)));
}
