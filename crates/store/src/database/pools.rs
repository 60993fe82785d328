//! The connections that a store keeps open.

use std::path::Path;
use std::time::Duration;

use sqlx::pool::PoolOptions;
use sqlx::{Connection, Database, Executor, PgConnection, Pool, Postgres, Sqlite};
use tacit_base::disk::sqlite_files::SQLITE_FILE;
use tacit_base::error::{Error, Result};
use tacit_base::process::background;
use tokio::runtime::Handle as Runtime;
use tokio::task::JoinSet;

use crate::database::connection::{DbConnection, Held};
use crate::database::failure::db_error;
use crate::database::location::sqlite_url;
use crate::database::postgres::PostgresServer;
use crate::database::turns;

pub(crate) const SQLITE_SETTINGS: &str = "PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL; \
    PRAGMA synchronous = FULL; PRAGMA secure_delete = ON";
/// A statement that changes many rows would otherwise keep their earlier state in a temporary file. The wait is
/// brief because [`turns`] repeats it.
pub(crate) const SQLITE_WRITER_SETTINGS: &str = "PRAGMA temp_store = MEMORY; PRAGMA busy_timeout = 2";
/// A process that is frozen or cut off must not hold its locks against all others.
const POSTGRES_BEGIN: &str = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '60s'";
const LONGEST_PING: Duration = Duration::from_secs(2);
const POOLER_IDLE_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(crate) enum Pools {
    Sqlite(PoolSet<Sqlite>),
    Postgres { set: PoolSet<Postgres>, is_pooler: bool },
}

pub(crate) struct PoolSet<D: Database> {
    readers: Pool<D>,
    /// So that reports and jobs cannot take every reader from participants.
    background_readers: Pool<D>,
    /// On SQLite a single connection, so that writers queue here and not on the file's lock.
    pub writers: Pool<D>,
}

impl Pools {
    pub async fn sqlite(folder: &Path) -> Result<Self> {
        let url = sqlite_url(&folder.join(SQLITE_FILE))?;
        let writers = sqlite_pool(1).connect(&url).await.map_err(db_error)?;
        writers.execute(SQLITE_WRITER_SETTINGS).await.map_err(db_error)?;
        let readers = sqlite_pool(4).connect(&url).await.map_err(db_error)?;
        let background_readers = sqlite_pool(4).connect_lazy(&url).map_err(db_error)?;
        Ok(Self::Sqlite(PoolSet { readers, background_readers, writers }))
    }

    /// In session pooling each connection takes one of PgBouncer's 20 sessions, even while it is idle. So
    /// behind a pooler there are fewer, and they are soon given back.
    pub fn postgres(PostgresServer { options, is_pooler }: PostgresServer) -> Self {
        let pool = |connections| {
            let pool = match is_pooler {
                true => postgres_pool(4).idle_timeout(POOLER_IDLE_TIMEOUT),
                false => postgres_pool(connections),
            };
            pool.connect_lazy_with(options.clone())
        };
        let set = PoolSet { readers: pool(6), background_readers: pool(4), writers: pool(8) };
        Self::Postgres { set, is_pooler }
    }

    pub async fn reader(&self, home: &Runtime) -> Result<DbConnection> {
        Ok(match self {
            Self::Sqlite(set) => {
                DbConnection::Sqlite(Held::FromPool(set.readers().acquire().await.map_err(db_error)?))
            }
            Self::Postgres { set, is_pooler: false } => {
                DbConnection::Postgres(Held::FromPool(connecting(home, set.readers().acquire()).await?))
            }
            Self::Postgres { set, is_pooler: true } => begin(home, set.readers(), "BEGIN READ ONLY").await?,
        })
    }

    pub async fn writer(&self, home: &Runtime) -> Result<DbConnection> {
        match self {
            Self::Sqlite(set) => {
                Ok(DbConnection::Sqlite(Held::Transaction(turns::begin(&set.writers).await?)))
            }
            Self::Postgres { set, .. } => begin(home, &set.writers, POSTGRES_BEGIN).await,
        }
    }

    pub async fn close(&self) {
        match self {
            Self::Sqlite(set) => set.close().await,
            Self::Postgres { set, .. } => set.close().await,
        }
    }
}

impl<D: Database> PoolSet<D> {
    fn readers(&self) -> &Pool<D> {
        if background::is_current() { &self.background_readers } else { &self.readers }
    }

    async fn close(&self) {
        self.readers.close().await;
        self.background_readers.close().await;
        self.writers.close().await;
    }
}

impl<D: Database> Clone for PoolSet<D> {
    fn clone(&self) -> Self {
        let Self { readers, background_readers, writers } = self;
        Self {
            readers: readers.clone(),
            background_readers: background_readers.clone(),
            writers: writers.clone(),
        }
    }
}

async fn begin(home: &Runtime, pool: &Pool<Postgres>, statement: &'static str) -> Result<DbConnection> {
    let pool = pool.clone();
    let transaction = connecting(home, async move { pool.begin_with(statement).await }).await?;
    Ok(DbConnection::Postgres(Held::Transaction(transaction)))
}

/// A socket stops working with the runtime that opened it, so PostgreSQL's are all opened at home.
async fn connecting<T: Send + 'static>(
    home: &Runtime,
    connect: impl Future<Output = sqlx::Result<T>> + Send + 'static,
) -> Result<T> {
    // Unlike a lone task, a set gives up with its caller.
    let mut task = JoinSet::new();
    task.spawn_on(connect, home);
    let connected = task.join_next().await.ok_or_else(Error::database_timeout)?;
    connected.map_err(Error::internal)?.map_err(db_error)
}

/// Each connection is a thread, with the priority of the one that opened it. So none is ever replaced.
fn sqlite_pool(connections: u32) -> PoolOptions<Sqlite> {
    let options = pool_options::<Sqlite>(connections).idle_timeout(None).max_lifetime(None);
    options.after_connect(|connection, _| {
        Box::pin(async move { connection.execute(SQLITE_SETTINGS).await.map(drop) })
    })
}

/// A connection that was cut without a word would keep its place in the pool for many minutes.
fn postgres_pool(connections: u32) -> PoolOptions<Postgres> {
    pool_options::<Postgres>(connections)
        .before_acquire(|connection, _| Box::pin(answers(connection)))
        .after_release(|connection, _| Box::pin(answers(connection)))
}

async fn answers(connection: &mut PgConnection) -> sqlx::Result<bool> {
    let silent = |_| sqlx::Error::Io(std::io::ErrorKind::TimedOut.into());
    tokio::time::timeout(LONGEST_PING, connection.ping()).await.map_err(silent)?.map(|()| true)
}

fn pool_options<D: Database>(connections: u32) -> PoolOptions<D> {
    let options = PoolOptions::new().max_connections(connections).test_before_acquire(false);
    options.acquire_timeout(Duration::from_secs(15))
}
