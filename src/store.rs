//! All SQL. One query text serves SQLite and PostgreSQL: `$N` placeholders, and only BIGINT, DOUBLE
//! PRECISION and TEXT columns. Times are milliseconds since 1970.
//!
//! Queries are methods of [`Db`], a file per table or two; workflows decide where transactions begin.

pub mod accounts;
pub mod annotation;
pub mod codes;
pub mod cohorts;
mod connect;
pub mod forms;
pub mod imports;
pub mod jobs;
pub mod ledgers;
mod migrations;
pub mod model_sittings;
pub mod probes;
pub mod recruits;
mod replies;
pub mod rule_bases;
pub mod runs;
#[cfg(test)]
pub mod scratch;
pub mod screenings;
pub mod scribe;
pub mod sittings;
pub mod studies;
pub mod workbench;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyConnection, AnyPool, Transaction};

pub use connect::Location;

use crate::error::{Error, Result};

#[derive(Clone)]
pub struct Store {
    backend: Backend,
    readers: AnyPool,
    /// On SQLite a single connection, so that writers queue here and not on the file's lock.
    writers: AnyPool,
    forms: forms::Cache,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Backend {
    Sqlite,
    Postgres,
}

/// A connection to read from, or a transaction, which is rolled back unless committed.
pub struct Db {
    handle: Handle,
    backend: Backend,
    forms: forms::Cache,
}

enum Handle {
    Reading(PoolConnection<Any>),
    Writing(Transaction<'static, Any>),
}

impl Store {
    pub async fn read(&self) -> Result<Db> {
        Ok(Db {
            handle: Handle::Reading(self.readers.acquire().await?),
            backend: self.backend,
            forms: self.forms.clone(),
        })
    }

    /// Begins a transaction. PostgreSQL runs several at once, so one that reads before it writes must
    /// first lock the row that owns the data. Never wait for a model or a second transaction inside one.
    pub async fn write(&self) -> Result<Db> {
        let begin = match self.backend {
            Backend::Sqlite => "BEGIN IMMEDIATE",
            Backend::Postgres => "BEGIN",
        };
        Ok(Db {
            handle: Handle::Writing(self.writers.begin_with(begin).await?),
            backend: self.backend,
            forms: self.forms.clone(),
        })
    }

    /// SQLite's log keeps earlier copies of changed rows until it is emptied. PostgreSQL's is the
    /// administrator's to manage.
    pub async fn forget_overwritten(&self) -> Result<()> {
        if self.backend == Backend::Sqlite {
            sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").execute(&self.writers).await?;
        }
        Ok(())
    }

    /// Waits for open connections, so that SQLite folds its log into the database file.
    pub async fn close(&self) {
        self.readers.close().await;
        self.writers.close().await;
    }
}

impl Db {
    /// Once this returns, what was written survives a crash.
    pub async fn commit(self) -> Result<()> {
        match self.handle {
            Handle::Reading(_) => Ok(()),
            Handle::Writing(transaction) => Ok(transaction.commit().await?),
        }
    }

    fn connection(&mut self) -> &mut AnyConnection {
        match &mut self.handle {
            Handle::Reading(connection) => connection,
            Handle::Writing(transaction) => transaction,
        }
    }
}

/// JSON also escapes NUL, which PostgreSQL refuses in text.
fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| Error::Internal(format!("a stored value is damaged: {error}")))
}

fn time(milliseconds: i64) -> Result<Timestamp> {
    Timestamp::from_millisecond(milliseconds).map_err(Error::internal)
}

/// For text from outside that is only looked up: PostgreSQL refuses NUL, which no stored name has.
fn searchable(text: &str) -> String {
    text.replace('\0', " ")
}

#[cfg(test)]
impl Store {
    /// An empty store, which lasts as long as the returned scratch space.
    pub async fn for_test() -> (Self, scratch::Scratch) {
        let scratch = scratch::Scratch::new().await;
        let location = match &scratch.postgres_url {
            Some(url) => Location::Postgres { url: url.clone() },
            None => Location::Folder(scratch.folder.path().to_owned()),
        };
        (Self::open(&location).await.unwrap(), scratch)
    }
}
