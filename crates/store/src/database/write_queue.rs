//! Many small writes, made by a task of their own. Those that wait share one commit, and no future that
//! its owner has stopped polling can hold the write lock.

use std::sync::{Arc, OnceLock};

use futures_util::future::BoxFuture;
use tacit_base::error::{Error, Result};
use tokio::sync::{mpsc, oneshot};

use crate::database::failure::db_error;
use crate::{Backend, Db, Store};

/// Keeps a transaction short, as participants' answers wait for the same lock.
const MAX_BATCH_SIZE: usize = 64;
/// Any number, as long as every process uses the same.
const POSTGRES_LOCK: i64 = 0x7ac1;

#[derive(Clone)]
pub struct WriteQueue {
    store: Store,
    /// The task starts with the first write, and ends after the last.
    queue: Arc<OnceLock<mpsc::UnboundedSender<QueuedWrite>>>,
}

type WriteFn = Box<dyn for<'a> FnOnce(&'a mut Db) -> BoxFuture<'a, Result<()>> + Send>;
type QueuedWrite = (WriteFn, oneshot::Sender<Result<()>>);

impl WriteQueue {
    pub fn new(store: &Store) -> Self {
        Self { store: store.clone(), queue: Arc::default() }
    }

    /// Writes are made in the order of the calls, awaited or not. The future ends with the commit.
    pub fn write<T, W>(&self, write: W) -> impl Future<Output = Result<T>> + Send + use<T, W>
    where
        T: Send + 'static,
        W: for<'a> FnOnce(&'a mut Db) -> BoxFuture<'a, Result<T>> + Send + 'static,
    {
        let queue = self.queue.get_or_init(|| {
            let (queue, entries) = mpsc::unbounded_channel();
            self.store.home.spawn(work(self.store.clone(), entries));
            queue
        });
        let ((written, value), (done, committed)) = (oneshot::channel(), oneshot::channel());
        let write: WriteFn =
            Box::new(|db| Box::pin(async { write(db).await.map(|it| drop(written.send(it))) }));
        // If the task is gone, so is `done`, and the wait below fails.
        queue.send((write, done)).ok();
        async {
            let stopped = |_| Error::internal("writing to the database has stopped");
            committed.await.map_err(stopped)??;
            value.await.map_err(stopped)
        }
    }
}

async fn work(store: Store, mut entries: mpsc::UnboundedReceiver<QueuedWrite>) {
    let mut batch = Vec::new();
    while entries.recv_many(&mut batch, MAX_BATCH_SIZE).await > 0 {
        let (writes, waiting): (Vec<_>, Vec<_>) = batch.drain(..).unzip();
        let outcome = commit(&store, writes).await;
        for done in waiting {
            done.send(outcome.clone()).ok();
        }
    }
}

async fn commit(store: &Store, writes: Vec<WriteFn>) -> Result<()> {
    let mut db = store.write().await?;
    if db.backend == Backend::Postgres {
        // Two batches could otherwise take the same rows in opposite orders.
        let lock = sqlx::query("SELECT 1 FROM pg_advisory_xact_lock($1)").bind(POSTGRES_LOCK);
        lock.execute(db.connection()).await.map_err(db_error)?;
    }
    for write in writes {
        write(&mut db).await?;
    }
    db.commit().await
}
