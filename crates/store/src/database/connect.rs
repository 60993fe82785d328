//! Opening the database.

use std::path::Path;
use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use sqlx::{AnyConnection, AnyPool, Connection, Executor};
use tacit_base::disk::sqlite_files;
use tacit_base::disk::sqlite_files::SQLITE_FILE;
use tacit_base::error::{Error, Remedy, Result};

use crate::database::failure::db_error;
use crate::database::location::{DatabaseLocation, sqlite_url};
use crate::database::migrations;
use crate::{Backend, Store};

pub(crate) const SQLITE_SETTINGS: &str = "PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL; \
    PRAGMA synchronous = FULL; PRAGMA secure_delete = ON";
/// A statement that changes many rows would otherwise keep their earlier state in a temporary file. The wait is
/// brief because [`super::turns`] repeats it.
pub(crate) const SQLITE_WRITER_SETTINGS: &str = "PRAGMA temp_store = MEMORY; PRAGMA busy_timeout = 2";
/// A process that is frozen or cut off must not hold its locks against all others.
const POSTGRES_WRITER_SETTINGS: &str = "SET idle_in_transaction_session_timeout = '60s'";
const LONGEST_PING: Duration = Duration::from_secs(2);

impl Store {
    /// Opens the database, creating it and bringing its tables up to date as needed.
    pub async fn open(location: &DatabaseLocation) -> Result<Self> {
        if let DatabaseLocation::Folder(folder) = location {
            sqlite_files::create(folder).map_err(Error::at(folder))?;
            sqlite_files::restrict(folder);
        }
        migrations::apply(location).await?;
        match location {
            DatabaseLocation::Folder(folder) => open_sqlite(folder).await,
            DatabaseLocation::Postgres { url } => open_postgres(url).await,
        }
    }

    /// As [`Store::open`], for commands that only read: a mistyped folder is not created.
    pub async fn open_existing(location: &DatabaseLocation) -> Result<Self> {
        location.check_exists()?;
        Self::open(location).await
    }

    fn from_pools(backend: Backend, writers: AnyPool, readers: AnyPool, background_readers: AnyPool) -> Self {
        let forms = Default::default();
        let page_batcher = Default::default();
        let home = tokio::runtime::Handle::current();
        Self { backend, readers, background_readers, writers, forms, page_batcher, home }
    }
}

async fn open_sqlite(folder: &Path) -> Result<Store> {
    let url = sqlite_url(&folder.join(SQLITE_FILE))?;
    let writers = sqlite_pool(1).connect(&url).await.map_err(db_error)?;
    writers.execute(SQLITE_WRITER_SETTINGS).await.map_err(db_error)?;
    let readers = sqlite_pool(4).connect(&url).await.map_err(db_error)?;
    Ok(Store::from_pools(
        Backend::Sqlite,
        writers,
        readers,
        sqlite_pool(4).connect_lazy(&url).map_err(db_error)?,
    ))
}

/// Each connection is a thread, with the priority of the one that opened it. So none is ever replaced.
fn sqlite_pool(connections: u32) -> AnyPoolOptions {
    let options = pool_options(connections).idle_timeout(None).max_lifetime(None);
    options.after_connect(|connection, _| {
        Box::pin(async move { connection.execute(SQLITE_SETTINGS).await.map(drop) })
    })
}

async fn open_postgres(url: &str) -> Result<Store> {
    let unreachable = |error| {
        Error::invalid(format!("cannot reach PostgreSQL ({error}).")).with_remedy(Remedy::CheckDatabaseUrl)
    };
    let writers = postgres_pool(8).after_connect(|connection, _| {
        Box::pin(async move { connection.execute(POSTGRES_WRITER_SETTINGS).await.map(drop) })
    });
    let writers = writers.connect(url).await.map_err(unreachable)?;
    let readers = |connections| postgres_pool(connections).connect_lazy(url).map_err(unreachable);
    Ok(Store::from_pools(Backend::Postgres, writers, readers(6)?, readers(4)?))
}

/// A connection that was cut without a word would keep its place in the pool for many minutes.
fn postgres_pool(connections: u32) -> AnyPoolOptions {
    pool_options(connections)
        .before_acquire(|connection, _| Box::pin(answers(connection)))
        .after_release(|connection, _| Box::pin(answers(connection)))
}

async fn answers(connection: &mut AnyConnection) -> sqlx::Result<bool> {
    let silent = |_| sqlx::Error::Io(std::io::ErrorKind::TimedOut.into());
    tokio::time::timeout(LONGEST_PING, connection.ping()).await.map_err(silent)?.map(|()| true)
}

fn pool_options(connections: u32) -> AnyPoolOptions {
    let options = AnyPoolOptions::new().max_connections(connections).test_before_acquire(false);
    options.acquire_timeout(Duration::from_secs(15))
}
