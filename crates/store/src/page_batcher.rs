//! Saves participants' pages. Those that are waiting share one read, one write and one commit, and each
//! is acknowledged after that commit.
//!
//! The clerk only ever saves time. A page that it cannot take, for whatever reason, is handed back and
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
use crate::sittings::LoadedSitting;

/// Each size has statements of its own, and a connection keeps a hundred prepared.
const MAX_BATCH_SIZE: usize = 32;
/// From the start of one commit to that of the next. Nobody feels it, and a crowd shares more of them.
const COMMIT_INTERVAL: Duration = Duration::from_millis(10);
/// After this a participant is better served by a page that says so.
const SAVE_TIMEOUT: Duration = Duration::from_secs(5);

/// The task starts with the first page, and ends with the last clone of its store.
#[derive(Clone, Default)]
pub(super) struct PageBatcher(Arc<OnceLock<mpsc::UnboundedSender<SaveRequest>>>);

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
        let queue = self.clerk.0.get_or_init(|| {
            let (queue, errands) = mpsc::unbounded_channel();
            self.home.spawn(work(Self { clerk: PageBatcher::default(), ..self.clone() }, errands));
            queue
        });
        let (change, (done, changed)): (Arc<SheetUpdate>, _) = (Arc::new(change), oneshot::channel());
        queue.send(SaveRequest { token: token.to_owned(), change: Arc::clone(&change), done }).ok();
        let outcome = async {
            match changed.await {
                Ok(changed) => Ok(Some(changed)),
                Err(_) => alone(self, token, &*change).await,
            }
        };
        timeout(SAVE_TIMEOUT, outcome).await.map_err(|_| Error::database_timeout())?
    }
}

async fn work(store: Store, mut queue: mpsc::UnboundedReceiver<SaveRequest>) {
    let mut errands = Vec::new();
    while queue.recv_many(&mut errands, MAX_BATCH_SIZE).await > 0 {
        let next = Instant::now() + COMMIT_INTERVAL;
        errands.retain(|errand| !errand.done.is_closed());
        if errands.is_empty() {
            continue;
        }
        let attempt = AssertUnwindSafe(together(&store, &errands)).catch_unwind();
        let changed = match timeout(SAVE_TIMEOUT, attempt).await {
            Ok(Ok(Ok(changed))) => changed,
            Ok(Ok(Err(error))) => {
                tracing::warn!("cannot save pages together, so each is tried alone: {error}");
                Vec::new()
            }
            Ok(Err(_)) | Err(_) => Vec::new(),
        };
        for (errand, changed) in errands.drain(..).zip(changed) {
            if let Some(changed) = changed {
                errand.done.send(changed).ok();
            }
        }
        if queue.len() < MAX_BATCH_SIZE {
            sleep_until(next).await;
        }
    }
}

/// `None` for a sitting that is unknown, damaged, being written by someone else, or here a second time.
async fn together(store: &Store, errands: &[SaveRequest]) -> Result<Vec<Option<SheetUpdateResult>>> {
    let mut db = store.write().await?;
    let tokens = db.lock_free_sittings(errands.iter().map(|errand| errand.token.clone()).collect()).await?;
    let desks = db.load_sittings(&tokens).await?.into_iter().flatten();
    let mut desks: HashMap<_, _> = desks.map(|desk| (desk.sitting.token.clone(), desk)).collect();
    let apply = |errand: &SaveRequest| {
        let mut desk = desks.remove(&errand.token)?;
        let submitted = (errand.change)(&mut desk);
        Some((desk, submitted))
    };
    let changed: Vec<_> = errands.iter().map(apply).collect();
    let mut taken = Vec::new();
    for (desk, submitted) in changed.iter().flatten() {
        if submitted.is_kept() {
            taken.push((&desk.sitting, &desk.sheet));
        }
    }
    db.save_sittings(&taken).await?;
    db.commit().await?;
    Ok(changed)
}

async fn alone(store: &Store, token: &str, change: &SheetUpdate) -> Result<Option<SheetUpdateResult>> {
    let mut db = store.write().await?;
    db.lock_sitting(token).await?;
    let Some(mut desk) = db.load_sitting(token).await? else { return Ok(None) };
    let submitted = change(&mut desk);
    if submitted.is_kept() {
        db.save_sitting(&desk.sitting, &desk.sheet).await?;
        db.commit().await?;
    }
    Ok(Some((desk, submitted)))
}
