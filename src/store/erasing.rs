//! Emptying SQLite's log, which keeps earlier copies of changed rows. PostgreSQL's is the administrator's
//! to manage.

use std::time::Duration;

use sqlx::{AnyPool, Executor};
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

use super::connect::SQLITE_SETTINGS;
use super::{Backend, Store};
use crate::error::{Error, Result};

/// Nobody can write while a try waits for readers, so it waits briefly and tries take turns.
const BRIEFLY: &str = "PRAGMA busy_timeout = 100";
const BETWEEN_TRIES: Duration = Duration::from_millis(900);
static TURN: Mutex<()> = Mutex::const_new(());
const PATIENCE: Duration = Duration::from_secs(3);

impl Store {
    /// A long reader, such as a backup, needs the log. Then this returns, and the tries go on without it.
    pub async fn forget_overwritten(&self) -> Result<()> {
        if self.backend != Backend::Sqlite {
            return Ok(());
        }
        match timeout(PATIENCE, self.home.spawn(keep_trying(self.writers.clone()))).await {
            Ok(outcome) => outcome.map_err(Error::internal)?,
            Err(_) => Ok(()),
        }
    }
}

async fn keep_trying(writers: AnyPool) -> Result<()> {
    let _turn = TURN.lock().await;
    while !empty_log(&writers).await? {
        sleep(BETWEEN_TRIES).await;
    }
    Ok(())
}

/// `false` if a reader was in the way.
async fn empty_log(writers: &AnyPool) -> Result<bool> {
    let mut writer = writers.acquire().await?;
    writer.execute(BRIEFLY).await?;
    let checkpoint = sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)");
    let blocked: sqlx::Result<i64> = checkpoint.fetch_one(&mut *writer).await;
    writer.execute(SQLITE_SETTINGS).await?;
    Ok(blocked? == 0)
}
