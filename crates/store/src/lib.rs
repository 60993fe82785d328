//! All SQL. One query text serves SQLite and PostgreSQL: `$N` placeholders, and only BIGINT, DOUBLE
//! PRECISION and TEXT columns. Times are milliseconds since 1970.
//!
//! Queries are methods of [`Db`], a file per table or two; use cases decide where transactions begin.

pub mod accounts;
pub mod database;
pub mod deleting;
pub mod fieldwork;
pub mod jobs;
mod replies;
pub mod runs;
pub mod studies;
pub mod workbench;

pub use database::erasing::DeletionTraces;
pub use database::location::DatabaseLocation;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyConnection, AnyPool, Transaction};
use tacit_base::error::{Error, Result};
use tacit_base::format_version;
use tacit_base::process::background;
use tokio::runtime::Handle as Runtime;
use tokio::task::JoinSet;

use crate::database::failure::db_error;

#[derive(Clone)]
pub struct Store {
    backend: Backend,
    readers: AnyPool,
    /// So that reports and jobs cannot take every reader from participants.
    background_readers: AnyPool,
    /// On SQLite a single connection, so that writers queue here and not on the file's lock.
    writers: AnyPool,
    forms: studies::form_cache::FormCache,
    page_batcher: fieldwork::page_batcher::PageBatcher,
    /// The runtime that opened the store. It outlives a stopping server's request threads.
    home: Runtime,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Backend {
    Sqlite,
    Postgres,
}

/// A connection to read from, or a transaction, which is rolled back unless committed.
pub struct Db {
    handle: DbHandle,
    backend: Backend,
    forms: studies::form_cache::FormCache,
}

enum DbHandle {
    Reading(PoolConnection<Any>),
    Writing(Transaction<'static, Any>),
}

impl Store {
    pub async fn read(&self) -> Result<Db> {
        let readers = if background::is_current() { &self.background_readers } else { &self.readers };
        Ok(Db {
            handle: DbHandle::Reading(self.connecting(readers.acquire()).await?),
            backend: self.backend,
            forms: self.forms.clone(),
        })
    }

    /// Begins a transaction. PostgreSQL runs several at once, so one that reads before it writes must
    /// first lock the row that owns the data. Never wait for a model or a second transaction inside one.
    pub async fn write(&self) -> Result<Db> {
        let transaction = match self.backend {
            Backend::Sqlite => database::turns::begin(&self.writers).await?,
            Backend::Postgres => {
                let writers = self.writers.clone();
                self.connecting(async move { writers.begin_with("BEGIN").await }).await?
            }
        };
        Ok(Db { handle: DbHandle::Writing(transaction), backend: self.backend, forms: self.forms.clone() })
    }

    /// A socket stops working with the runtime that opened it, so PostgreSQL's are all opened at home.
    async fn connecting<T: Send + 'static>(
        &self,
        connect: impl Future<Output = sqlx::Result<T>> + Send + 'static,
    ) -> Result<T> {
        if self.backend == Backend::Sqlite {
            return connect.await.map_err(db_error);
        }
        // Unlike a lone task, a set gives up with its caller.
        let mut task = JoinSet::new();
        task.spawn_on(connect, &self.home);
        let connected = task.join_next().await.ok_or_else(Error::database_timeout)?;
        connected.map_err(Error::internal)?.map_err(db_error)
    }

    /// Waits for open connections, so that SQLite folds its log into the database file.
    pub async fn close(&self) {
        self.readers.close().await;
        self.background_readers.close().await;
        self.writers.close().await;
    }
}

impl Db {
    /// Once this returns, what was written survives a crash.
    pub async fn commit(self) -> Result<()> {
        match self.handle {
            DbHandle::Reading(_) => Ok(()),
            DbHandle::Writing(transaction) => transaction.commit().await.map_err(db_error),
        }
    }

    fn connection(&mut self) -> &mut AnyConnection {
        match &mut self.handle {
            DbHandle::Reading(connection) => connection,
            DbHandle::Writing(transaction) => transaction,
        }
    }
}

/// `($1, $2), ($3, $4)` for two rows of two columns.
fn placeholders(rows: usize, columns: usize) -> String {
    let row = |row| (1..=columns).map(|column| format!("${}", row * columns + column)).collect::<Vec<_>>();
    (0..rows).map(|number| format!("({})", row(number).join(", "))).collect::<Vec<_>>().join(", ")
}

/// JSON also escapes NUL, which PostgreSQL refuses in text.
fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    // The parser's own message may quote an answer, and this one is logged.
    serde_json::from_str(text).map_err(|error| {
        let kind = std::any::type_name::<T>();
        let column = error.column();
        Error::internal(format!("a stored value is damaged: a {kind}, at character {column}"))
    })
}

/// `what` is named in the refusal of a `stored` format that is later than the `newest`.
fn from_versioned_json<T: DeserializeOwned>(
    what: &str,
    (stored, newest): (i64, u32),
    text: &str,
) -> Result<T> {
    format_version::check(what, stored.unsigned_abs(), newest)?;
    from_json(text)
}

fn time(milliseconds: i64) -> Result<Timestamp> {
    Timestamp::from_millisecond(milliseconds).map_err(Error::internal)
}

/// For text from outside that is only looked up: PostgreSQL refuses NUL, which no stored name has.
fn searchable(text: &str) -> String {
    text.replace('\0', " ")
}

#[cfg(any(test, feature = "fixtures"))]
impl Store {
    /// An empty store, which lasts as long as the returned scratch space.
    pub async fn for_test() -> (Self, tacit_harness::test_database::TestDatabase) {
        let scratch = tacit_harness::test_database::TestDatabase::new().await;
        let location = match &scratch.postgres_url {
            Some(url) => DatabaseLocation::Postgres { url: url.clone() },
            None => DatabaseLocation::Folder(scratch.folder.path().to_owned()),
        };
        (Self::open(&location).await.expect("an empty store opens"), scratch)
    }
}
