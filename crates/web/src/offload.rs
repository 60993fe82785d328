//! Keeping slow work off the threads that serve participants, and bounded in number.
//!
//! [`background::run`] is the one way off a thread. Handlers reach it through here, and so wait their turn.
//! Work that has a turn must not ask for another.

use tacit_base::error::{Error, Result};
use tacit_base::process::background;
use tokio::sync::Semaphore;

static LIGHT: Semaphore = Semaphore::const_new(4);
/// Reports and exports hold a whole study in memory.
static HEAVY: Semaphore = Semaphore::const_new(2);
static ALONE: Semaphore = Semaphore::const_new(1);

/// Runs work that computes, with or without queries, in the background.
pub async fn run<T: Send + 'static>(work: impl AsyncFnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    in_turn(&LIGHT, work).await
}

/// As [`run`], for work that can take seconds. It waits in a line of its own.
pub async fn queue<T: Send + 'static>(work: impl AsyncFnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    in_turn(&HEAVY, work).await
}

/// As [`run`], for work that reads all the items of a study. If that `is_large`, one at a time does so.
pub async fn by_size<T: Send + 'static>(
    is_large: bool,
    work: impl AsyncFnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    in_turn(if is_large { &ALONE } else { &LIGHT }, work).await
}

async fn in_turn<T: Send + 'static>(
    turns: &'static Semaphore,
    work: impl AsyncFnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let turn = turns.acquire().await.map_err(Error::internal)?;
    // The turn goes with the work, which runs on even if the visitor leaves.
    background::run(async move || {
        let _turn = turn;
        work().await
    })
    .await
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn work_keeps_its_turn_to_its_end_even_if_the_visitor_has_left() {
        static ONE: Semaphore = Semaphore::const_new(1);
        let (finish, may_finish) = mpsc::channel::<()>();
        let abandoned = in_turn(&ONE, async move || may_finish.recv().map_err(Error::internal));
        assert!(abandoned.now_or_never().is_none());
        assert_eq!(ONE.available_permits(), 0);
        finish.send(()).unwrap();
        assert!(in_turn(&ONE, async || Ok(background::is_current())).await.unwrap());
    }
}
