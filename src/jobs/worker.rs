//! The loop that takes jobs, and the heartbeat that holds on to them.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::task::{Id, JoinSet};
use tokio::time::{Instant, sleep, timeout_at};

use crate::config::{Config, Offer};
use crate::error::{Error, Result};
use crate::llm::ModelSpec;
use crate::pipeline::{self, Options};
use crate::store::Store;
use crate::store::jobs::{Claim, Holder, Job, LEASE, State, Task};
use crate::{coding, sit};

/// Between looks for work, and between heartbeats.
const TICK: Duration = Duration::from_secs(1);
/// A holder that cannot renew its claim stops well before another may take over.
const PATIENCE: Duration = LEASE.saturating_sub(Duration::from_secs(2));
const MOST_JOBS_AT_ONCE: usize = 4;
/// A job that brings its server down, as a model too big for the memory does, must not do so for ever.
const MOST_VANISHED: i64 = 3;

/// Does jobs for the models in `config`, until it is dropped. While there are none it only reads.
pub async fn work(store: Store, config: Arc<Config>) {
    let mut worker = Worker { store, config, tasks: JoinSet::new(), busy: BTreeMap::new() };
    let mut was_failing = false;
    loop {
        let outcome = worker.take_jobs().await;
        if let Err(error) = &outcome
            && !was_failing
        {
            tracing::warn!("cannot look for jobs, and will keep trying: {error}");
        }
        was_failing = outcome.is_err();
        tokio::select! {
            () = sleep(TICK) => {}
            Some(ended) = worker.tasks.join_next_with_id() => {
                worker.busy.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
            }
        }
    }
}

struct Worker {
    store: Store,
    config: Arc<Config>,
    tasks: JoinSet<()>,
    /// The model of each task.
    busy: BTreeMap<Id, ModelSpec>,
}

/// A claimed job.
struct Held {
    store: Store,
    job: Job,
    claim: Claim,
    /// No later than the claim's first heartbeat.
    since: Instant,
    config: Arc<Config>,
    offer: Offer,
}

impl Worker {
    async fn take_jobs(&mut self) -> Result<()> {
        let wanted = self.store.read().await?.wanted_jobs().await?;
        for job in wanted.into_iter().filter(|job| job.holder != Holder::Alive) {
            let Some(offer) = self.config.offer(&job.model).filter(|offer| self.has_room_for(offer)) else {
                continue;
            };
            if let Some(held) = Held::claim(self, job, offer).await? {
                self.busy.insert(self.tasks.spawn(held.see_through()).id(), offer.model.clone());
            }
        }
        Ok(())
    }

    /// One embedded model takes every core, and gigabytes.
    fn has_room_for(&self, offer: &Offer) -> bool {
        let is_local = |model: &ModelSpec| matches!(model, ModelSpec::Local(_));
        self.busy.len() < MOST_JOBS_AT_ONCE && !(is_local(&offer.model) && self.busy.values().any(is_local))
    }
}

impl Held {
    async fn claim(Worker { store, config, .. }: &Worker, job: Job, offer: &Offer) -> Result<Option<Self>> {
        let progress = match &job.task {
            Task::Run { name, .. } => store.read().await?.run(name).await?.calls,
            Task::SuggestCodes { study } => coding::background::progress(store, study).await?,
            Task::Sit { study, cohort } => sit::background::progress(store, study, cohort).await?,
        };
        let mut db = store.write().await?;
        let since = Instant::now();
        let claim = db.claim_job(&job, progress).await?;
        db.commit().await?;
        Ok(claim.map(|claim| Self {
            store: store.clone(),
            job,
            claim,
            since,
            config: Arc::clone(config),
            offer: offer.clone(),
        }))
    }

    async fn see_through(self) {
        let outcome = tokio::select! {
            biased;
            () = self.keep_claim() => None,
            outcome = AssertUnwindSafe(self.perform()).catch_unwind() => Some(outcome.unwrap_or_else(|_| {
                Err(Error::internal("Tacit met a fault of its own. The server's log has the details."))
            })),
        };
        if let Err(error) = self.release(outcome).await {
            tracing::warn!("job {} is left for its claim to lapse: {error}", self.job.id);
        }
    }

    async fn perform(&self) -> Result<()> {
        if self.claim.vanished >= MOST_VANISHED {
            return Err(Error::Invalid(format!(
                "the work was broken off {MOST_VANISHED} times at the same point. Check the server's log, \
                 and that it has enough memory for this model."
            )));
        }
        match &self.job.task {
            Task::Run { name, skip_failed } => {
                let options = Options { skip_failed: *skip_failed };
                pipeline::execute(&self.store, &self.config, name, &self.offer, options).await
            }
            Task::Sit { study, cohort } => {
                sit::background::perform(&self.store, study, cohort, &self.offer).await
            }
            Task::SuggestCodes { study } => {
                coding::background::perform(&self.store, study, &self.offer).await
            }
        }
    }

    /// Returns when work must stop: the job is cancelled, deleted or another's, or may soon be another's.
    async fn keep_claim(&self) {
        let mut renewed = self.since;
        loop {
            let beat = async {
                sleep(TICK).await;
                let asked = Instant::now();
                let mut db = self.store.write().await?;
                let held = db.renew_claim(self.claim).await?;
                db.commit().await.map(|()| held.then_some(asked))
            };
            match timeout_at(renewed + PATIENCE, beat).await {
                Ok(Ok(Some(asked))) => renewed = asked,
                Ok(Err(error)) => tracing::warn!("job {} missed a heartbeat: {error}", self.job.id),
                Ok(Ok(None)) | Err(_) => return,
            }
        }
    }

    async fn release(&self, outcome: Option<Result<()>>) -> Result<()> {
        let ending = match &outcome {
            None => None,
            Some(Ok(())) => Some(State::Done),
            // Not the job's fault: when its claim lapses it is tried again.
            Some(Err(Error::Database(error))) => return Err(Error::internal(error)),
            Some(Err(_)) => Some(State::Failed),
        };
        let mut db = self.store.write().await?;
        // The run before the job, as in deleting a run, so that the two cannot deadlock.
        if let (Some(Err(error)), Some(run)) = (&outcome, self.job.run) {
            db.set_run_error(run, Some(&error.to_string())).await?;
        }
        db.release_claim(self.claim, ending).await?;
        db.commit().await
    }
}
