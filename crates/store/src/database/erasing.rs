//! Ridding SQLite's files of what was deleted. PostgreSQL's are the administrator's to manage.
//!
//! `secure_delete` zeroes a row, but not a copy that was left behind when the row moved to another page.
//! So the file is rewritten. Then the log is emptied, which keeps earlier copies of every changed page.

use std::time::{Duration, Instant};

use serde::{Serialize, Serializer};
use sqlx::{Executor, SqlitePool};
use tacit_base::error::{Error, Result};
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

use crate::Store;
use crate::database::failure::db_error;
use crate::database::pools::{Pools, SQLITE_SETTINGS, SQLITE_WRITER_SETTINGS};

/// Nobody can write while a try waits for readers, so it waits briefly and tries take turns.
const SHORT_BUSY_TIMEOUT: &str = "PRAGMA busy_timeout = 100";
const RETRY_INTERVAL: Duration = Duration::from_millis(900);
static CHECKPOINT_LOCK: Mutex<()> = Mutex::const_new(());
const CHECKPOINT_TIMEOUT: Duration = Duration::from_secs(3);
/// Nobody can write during a rewrite either. Up to this size it is too short to be felt.
const SMALL_FILE_BYTES: i64 = 16 << 20;

/// What the files still hold of rows that were deleted. In JSON it is its warning, or null.
#[derive(Debug)]
pub enum DeletionTraces {
    None,
    /// A long reader, such as a backup, needs the old pages. The tries go on while this process lives.
    InUse,
    Failed(Error),
}

impl Store {
    /// For after a deletion has been committed, which stands whatever happens here.
    pub async fn vacuum(&self) -> DeletionTraces {
        self.vacuum_up_to(i64::MAX).await
    }

    /// As [`Store::vacuum`], for what any visitor can bring about: a large file is not rewritten.
    pub async fn forget_overwritten(&self) {
        if let DeletionTraces::Failed(error) = self.vacuum_up_to(SMALL_FILE_BYTES).await {
            tracing::warn!("traces of erased answers may remain until `tacit vacuum` is run: {error}");
        }
    }

    async fn vacuum_up_to(&self, max_bytes: i64) -> DeletionTraces {
        let Pools::Sqlite(pools) = &self.pools else { return DeletionTraces::None };
        // A task of its own, so that it goes on if the visitor leaves.
        match self.home.spawn(overwrite(pools.writers.clone(), max_bytes)).await {
            Ok(Ok(traces)) => traces,
            Ok(Err(error)) => DeletionTraces::Failed(error),
            Err(error) => DeletionTraces::Failed(Error::internal(error)),
        }
    }
}

impl DeletionTraces {
    pub fn warning(&self) -> Option<String> {
        match self {
            Self::None => None,
            Self::InUse => Some(
                "A backup or another long reader is using the database's file, so what was deleted is still in \
                 it. Run `tacit vacuum` once that has ended."
                    .to_owned(),
            ),
            Self::Failed(error) => Some(format!(
                "The database's file could not be rewritten ({error}), so traces of what was deleted may be in it. \
                 Make room for two copies of the file, and run `tacit vacuum`."
            )),
        }
    }
}

impl Serialize for DeletionTraces {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.warning().serialize(serializer)
    }
}

async fn overwrite(writers: SqlitePool, max_bytes: i64) -> Result<DeletionTraces> {
    let start = Instant::now();
    let rewritten = rewrite(&writers, max_bytes).await;
    // Emptying the log copies the rewritten pages once more.
    let emptied = timeout(CHECKPOINT_TIMEOUT + 2 * start.elapsed(), tokio::spawn(keep_trying(writers))).await;
    rewritten?;
    match emptied {
        Ok(outcome) => outcome.map_err(Error::internal)?.map(|()| DeletionTraces::None),
        Err(_) => Ok(DeletionTraces::InUse),
    }
}

async fn rewrite(writers: &SqlitePool, max_bytes: i64) -> Result<()> {
    let mut writer = writers.acquire().await.map_err(db_error)?;
    let size = sqlx::query_scalar("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
    let bytes: i64 = size.fetch_one(&mut *writer).await.map_err(db_error)?;
    if bytes > max_bytes {
        return Ok(());
    }
    // With the usual wait for the lock.
    writer.execute(SQLITE_SETTINGS).await.map_err(db_error)?;
    // The working copy of a large file may not fit in memory. It holds nothing that was deleted.
    if bytes > SMALL_FILE_BYTES {
        writer.execute("PRAGMA temp_store = FILE").await.map_err(db_error)?;
    }
    let vacuumed = writer.execute("VACUUM").await;
    writer.execute(SQLITE_WRITER_SETTINGS).await.map_err(db_error)?;
    vacuumed.map(drop).map_err(db_error)
}

async fn keep_trying(writers: SqlitePool) -> Result<()> {
    let _turn = CHECKPOINT_LOCK.lock().await;
    while !empty_log(&writers).await? {
        sleep(RETRY_INTERVAL).await;
    }
    Ok(())
}

/// `false` if a reader was in the way.
async fn empty_log(writers: &SqlitePool) -> Result<bool> {
    let mut writer = writers.acquire().await.map_err(db_error)?;
    writer.execute(SHORT_BUSY_TIMEOUT).await.map_err(db_error)?;
    let checkpoint = sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)");
    let blocked: sqlx::Result<i64> = checkpoint.fetch_one(&mut *writer).await;
    writer.execute(SQLITE_WRITER_SETTINGS).await.map_err(db_error)?;
    Ok(blocked.map_err(db_error)? == 0)
}
