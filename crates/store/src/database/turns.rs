//! Taking turns at SQLite's one write lock, which a server shares with the command line.
//!
//! SQLite keeps no queue, and by itself a writer looks for the lock ever more rarely. Here writers look often, and long
//! work leaves a gap between its transactions.

use std::time::{Duration, Instant};

use sqlx::{Sqlite, SqlitePool, Transaction};
use tacit_base::error::Result;

use crate::Store;
use crate::database::failure::{db_error, is_busy};

const LONGEST_WAIT: Duration = Duration::from_secs(10);
const GAP: Duration = Duration::from_millis(4);

/// Each try takes as long as the writer's own `busy_timeout`.
pub(crate) async fn begin(writers: &SqlitePool) -> Result<Transaction<'static, Sqlite>> {
    let start = Instant::now();
    loop {
        match writers.begin_with("BEGIN IMMEDIATE").await.map_err(db_error) {
            Err(error) if is_busy(&error) && start.elapsed() < LONGEST_WAIT => {}
            outcome => return outcome,
        }
    }
}

impl Store {
    /// For long work, between two of its transactions: whoever waits to write goes first.
    pub async fn give_way(&self) {
        tokio::time::sleep(GAP).await;
    }
}
