//! The threads for work that participants must not wait for: reports, exports and model runs.

use std::cell::Cell;
use std::sync::LazyLock;

use tokio::runtime::{Builder, Handle, Runtime};

use crate::error::{Error, Result};

static RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    let start = || {
        IS_BACKGROUND.set(true);
        give_way();
    };
    Builder::new_multi_thread().thread_name("background").on_thread_start(start).enable_all().build()
});

thread_local! {
    static IS_BACKGROUND: Cell<bool> = const { Cell::new(false) };
}

/// What is spawned here stays here, with all that it spawns in turn.
pub fn runtime() -> Result<&'static Handle> {
    RUNTIME.as_ref().map(Runtime::handle).map_err(Error::internal)
}

/// Runs work that computes a lot, with or without queries, on a thread of its own.
pub async fn run<T: Send + 'static>(work: impl AsyncFnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let runtime = runtime()?;
    runtime.spawn_blocking(move || runtime.block_on(work())).await.map_err(Error::internal)?
}

pub fn is_current() -> bool {
    IS_BACKGROUND.get()
}

/// Leaves this thread about a quarter of a contested core. With less, a job that is writing would keep
/// participants waiting for the database.
#[cfg(target_os = "linux")]
fn give_way() {
    use rustix::process::{getpid, getpriority_process, setpriority_process};
    // On Linux the process's id names its first thread, and no id names the calling one.
    let usual = getpriority_process(Some(getpid())).unwrap_or(0);
    setpriority_process(None, usual + 5).ok();
}

/// Elsewhere niceness belongs to the whole process.
#[cfg(not(target_os = "linux"))]
fn give_way() {}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    fn niceness() -> i32 {
        let stat = std::fs::read_to_string("/proc/thread-self/stat").unwrap();
        stat.rsplit_once(") ").unwrap().1.split(' ').nth(16).unwrap().parse().unwrap()
    }

    #[tokio::test]
    async fn what_background_work_spawns_gives_way_too_and_its_caller_does_not() {
        let own = niceness();
        let spawned = super::run(async || Ok(tokio::task::spawn_blocking(niceness).await.unwrap()));
        assert_eq!((spawned.await.unwrap(), niceness()), ((own + 5).min(19), own));
    }
}
