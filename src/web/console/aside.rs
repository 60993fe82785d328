//! Keeping slow work off the threads that serve participants.

use tokio::runtime::Handle;
use tokio::sync::Semaphore;

use crate::error::{Error, Result};

/// Reports and exports hold a whole study in memory.
static HEAVY: Semaphore = Semaphore::const_new(2);

/// Runs a workflow that computes a lot between its queries on a thread of its own.
pub async fn run<T: Send + 'static>(work: impl AsyncFnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let runtime = Handle::current();
    tokio::task::spawn_blocking(move || runtime.block_on(work())).await.map_err(Error::internal)?
}

/// As [`run`], but only a few at a time.
pub async fn queue<T: Send + 'static>(work: impl AsyncFnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let turn = HEAVY.acquire().await.map_err(Error::internal)?;
    run(async move || {
        let _turn = turn;
        work().await
    })
    .await
}
