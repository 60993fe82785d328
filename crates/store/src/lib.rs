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
use tacit_base::error::{Error, Result};
use tacit_base::format_version;
use tokio::runtime::Handle as Runtime;

use crate::database::connection::DbConnection;
use crate::database::failure::db_error;
use crate::database::pools::Pools;

#[derive(Clone)]
pub struct Store {
    backend: Backend,
    pools: Pools,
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
    connection: DbConnection,
    is_writing: bool,
    backend: Backend,
    forms: studies::form_cache::FormCache,
}

impl Store {
    pub async fn read(&self) -> Result<Db> {
        let connection = self.pools.reader(&self.home).await?;
        Ok(Db { connection, is_writing: false, backend: self.backend, forms: self.forms.clone() })
    }

    /// Begins a transaction. PostgreSQL runs several at once, so one that reads before it writes must
    /// first lock the row that owns the data. Never wait for a model or a second transaction inside one.
    pub async fn write(&self) -> Result<Db> {
        let connection = self.pools.writer(&self.home).await?;
        Ok(Db { connection, is_writing: true, backend: self.backend, forms: self.forms.clone() })
    }

    /// Waits for open connections, so that SQLite folds its log into the database file.
    pub async fn close(&self) {
        self.pools.close().await;
    }
}

impl Db {
    /// Once this returns, what was written survives a crash.
    pub async fn commit(self) -> Result<()> {
        self.connection.finish().await.map_err(db_error)
    }

    fn connection(&mut self) -> &mut DbConnection {
        &mut self.connection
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
