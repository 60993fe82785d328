//! Saves participants' pages. Those that are waiting share one read, one write and one commit, and each
//! is acknowledged after that commit.
//!
//! Batching only ever saves time. A page that cannot be batched, for whatever reason, is handed back and
//! gets a transaction of its own, in which it alone succeeds or fails.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::FutureExt;
use tacit_base::error::{Error, Result};
use tacit_forms::form::SubmitOutcome;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until, timeout};

use crate::Store;
use crate::fieldwork::sittings::LoadedSitting;

/// Each size has statements of its own, and a connection keeps a hundred prepared.
const MAX_BATCH_SIZE: usize = 32;
/// From the start of one commit to that of the next. Nobody feels it, and a crowd shares more of them.
const COMMIT_INTERVAL: Duration = Duration::from_millis(10);
/// After this a participant is better served by a page that says so.
const SAVE_TIMEOUT: Duration = Duration::from_secs(5);

/// The task starts with the first page, and ends with the last clone of its store.
#[derive(Clone, Default)]
pub(crate) struct PageBatcher(Arc<OnceLock<mpsc::UnboundedSender<SaveRequest>>>);

type SheetUpdate = dyn Fn(&mut LoadedSitting) -> SubmitOutcome + Send + Sync;
type SheetUpdateResult = (LoadedSitting, SubmitOutcome);

struct SaveRequest {
    token: String,
    change: Arc<SheetUpdate>,
    /// Dropping it hands the page back.
    done: oneshot::Sender<SheetUpdateResult>,
}

impl Store {
    /// Applies `change` to the sitting as it stands, and stores the result if [`SubmitOutcome::is_kept`].
    /// `None` if no sitting has the token. After an error the change may have been stored or not.
    pub async fn update_sheet(
        &self,
        token: &str,
        change: impl Fn(&mut LoadedSitting) -> SubmitOutcome + Send + Sync + 'static,
    ) -> Result<Option<SheetUpdateResult>> {
        let queue = self.page_batcher.0.get_or_init(|| {
            let (queue, requests) = mpsc::unbounded_channel();
            self.home.spawn(work(Self { page_batcher: PageBatcher::default(), ..self.clone() }, requests));
            queue
        });
        let (change, (done, changed)): (Arc<SheetUpdate>, _) = (Arc::new(change), oneshot::channel());
        queue.send(SaveRequest { token: token.to_owned(), change: Arc::clone(&change), done }).ok();
        let outcome = async {
            match changed.await {
                Ok(changed) => Ok(Some(changed)),
                Err(_) => save_alone(self, token, &*change).await,
            }
        };
        timeout(SAVE_TIMEOUT, outcome).await.map_err(|_| Error::database_timeout())?
    }
}

async fn work(store: Store, mut queue: mpsc::UnboundedReceiver<SaveRequest>) {
    let mut requests = Vec::new();
    while queue.recv_many(&mut requests, MAX_BATCH_SIZE).await > 0 {
        let next = Instant::now() + COMMIT_INTERVAL;
        requests.retain(|request| !request.done.is_closed());
        if requests.is_empty() {
            continue;
        }
        let attempt = AssertUnwindSafe(save_together(&store, &requests)).catch_unwind();
        let changed = match timeout(SAVE_TIMEOUT, attempt).await {
            Ok(Ok(Ok(changed))) => changed,
            Ok(Ok(Err(error))) => {
                tracing::warn!("cannot save pages together, so each is tried alone: {error}");
                Vec::new()
            }
            Ok(Err(_)) | Err(_) => Vec::new(),
        };
        for (request, changed) in requests.drain(..).zip(changed) {
            if let Some(changed) = changed {
                request.done.send(changed).ok();
            }
        }
        if queue.len() < MAX_BATCH_SIZE {
            sleep_until(next).await;
        }
    }
}

/// `None` for a sitting that is unknown, damaged, being written by someone else, or here a second time.
async fn save_together(store: &Store, requests: &[SaveRequest]) -> Result<Vec<Option<SheetUpdateResult>>> {
    let mut db = store.write().await?;
    let tokens =
        db.lock_free_sittings(requests.iter().map(|request| request.token.clone()).collect()).await?;
    let sittings = db.load_sittings(&tokens).await?.into_iter().flatten();
    let mut sittings: HashMap<_, _> = sittings.map(|loaded| (loaded.sitting.token.clone(), loaded)).collect();
    let apply = |request: &SaveRequest| {
        let mut loaded = sittings.remove(&request.token)?;
        let submitted = (request.change)(&mut loaded);
        Some((loaded, submitted))
    };
    let changed: Vec<_> = requests.iter().map(apply).collect();
    let mut taken = Vec::new();
    for (loaded, submitted) in changed.iter().flatten() {
        if submitted.is_kept() {
            taken.push((&loaded.sitting, &loaded.sheet));
        }
    }

    db.save_sittings(&taken).await?;
    db.commit().await?;
    Ok(changed)
}

async fn save_alone(store: &Store, token: &str, change: &SheetUpdate) -> Result<Option<SheetUpdateResult>> {
    let mut db = store.write().await?;
    db.lock_sitting(token).await?;
    let Some(mut loaded) = db.load_sitting(token).await? else { return Ok(None) };
    let submitted = change(&mut loaded);
    if submitted.is_kept() {
        db.save_sitting(&loaded.sitting, &loaded.sheet).await?;
        db.commit().await?;
    }
    Ok(Some((loaded, submitted)))
}
