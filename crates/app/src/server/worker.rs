//! The loop that takes jobs, and the heartbeat that holds on to them.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use futures_util::FutureExt;
use tacit_base::error::{Error, Result};
use tacit_base::process::background;
use tacit_base::process::stop::Stop;
use tacit_llm::ModelSpec;
use tacit_llm::config::{Config, Offer};
use tacit_store::Store;
use tacit_store::jobs::{Claim, Holder, Job, LEASE, State, Task};
use tokio::sync::watch;
use tokio::task::{Id, JoinSet};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::pipelines;
use crate::pipelines::Options;
use crate::studies::{coding, model_sittings};

/// Between looks for work, and between heartbeats.
const TICK: Duration = Duration::from_secs(1);
/// A holder that cannot renew its claim stops well before another may take over.
const PATIENCE: Duration = LEASE.saturating_sub(Duration::from_secs(2));
const MAX_JOBS_AT_ONCE: usize = 4;
/// A job that brings its server down, as a model too big for the memory does, must not do so for ever.
const MAX_VANISHED: i64 = 3;
/// For handing jobs back. After that their claims lapse anyway.
const PARTING: Duration = Duration::from_secs(5);
const RELEASE_TRIES: usize = 3;

/// Does jobs for the models in `config` until it is asked to stop, then hands back those under way.
/// While there are none it only reads.
pub async fn work(store: Store, config: Config, stop: Stop) -> Result<()> {
    let (config, stopping) = (Arc::new(config), stop.requested());
    let mut worker = Worker { store, config, stop, tasks: JoinSet::new(), busy: BTreeMap::new() };
    let (mut stopping, mut was_failing) = (pin!(stopping), false);
    loop {
        let outcome = tokio::select! {
            biased;
            () = &mut stopping => break,
            outcome = worker.take_jobs() => outcome,
        };
        if let Err(error) = &outcome
            && !was_failing
        {
            tracing::warn!("cannot look for jobs, and will keep trying: {error}");
        }
        was_failing = outcome.is_err();
        tokio::select! {
            () = &mut stopping => break,
            () = sleep(TICK) => {}
            Some(ended) = worker.tasks.join_next_with_id() => {
                worker.busy.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
            }
        }
    }
    if timeout(PARTING, async { while worker.tasks.join_next().await.is_some() {} }).await.is_err() {
        tracing::warn!("could not hand back every job. Their claims will lapse");
    }
    Ok(())
}

struct Worker {
    store: Store,
    config: Arc<Config>,
    stop: Stop,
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
                let task = self.tasks.spawn_on(held.see_through(self.stop.clone()), background::runtime()?);
                self.busy.insert(task.id(), offer.model.clone());
            }
        }
        Ok(())
    }

    /// One embedded model takes every core, and gigabytes.
    fn has_room_for(&self, offer: &Offer) -> bool {
        let is_local = |model: &ModelSpec| matches!(model, ModelSpec::Local(_));
        self.busy.len() < MAX_JOBS_AT_ONCE && !(is_local(&offer.model) && self.busy.values().any(is_local))
    }
}

impl Held {
    async fn claim(Worker { store, config, .. }: &Worker, job: Job, offer: &Offer) -> Result<Option<Self>> {
        let progress = match &job.task {
            Task::Run { name, .. } => store.read().await?.run(name).await?.calls,
            Task::SuggestCodes { study } => coding::background::progress(store, study).await?,
            Task::Sit { study, cohort } => model_sittings::background::progress(store, study, cohort).await?,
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

    async fn see_through(self, stop: Stop) {
        let job = self.job.id;
        tracing::info!(job, model = self.job.model.as_str(), "took a job");
        let deadline = watch::Sender::new(self.since + PATIENCE);
        let performing = AssertUnwindSafe(self.perform()).catch_unwind().map(|caught| {
            let fault = "Tacit met a fault of its own. The server's log has the details.";
            caught.unwrap_or_else(|_| Err(Error::internal(fault)))
        });
        let outcome = tokio::select! {
            biased;
            () = stop.requested() => None,
            () = self.keep_claim(&deadline) => None,
            outcome = before(&deadline, performing) => outcome,
        };
        let ending = match &outcome {
            None => None,
            Some(Ok(())) => Some(State::Done),
            // Not the job's fault: when its claim lapses it is tried again.
            Some(Err(error @ Error::Database(_))) => {
                return tracing::warn!(job, "left a job for its claim to lapse: {error}");
            }
            Some(Err(_)) => Some(State::Failed),
        };
        let failure = outcome.and_then(Result::err);
        for _ in 0..RELEASE_TRIES {
            // A failure's words may quote a text, so they go to the job's page and not to the log.
            match (self.release(ending, failure.as_ref()).await, ending) {
                (Ok(true), None) => return tracing::info!(job, "let go of a job"),
                (Ok(true), Some(state)) => return tracing::info!(job, state = state.name(), "ended a job"),
                (Ok(false), _) => return tracing::warn!(job, "lost a job, which was taken over or deleted"),
                (Err(error), _) => tracing::warn!(job, "cannot let go of a job: {error}"),
            }
        }
    }

    async fn perform(&self) -> Result<()> {
        if self.claim.vanished >= MAX_VANISHED {
            return Err(Error::Invalid(format!(
                "the work was broken off {MAX_VANISHED} times at the same point. Check the server's log, \
                 and that it has enough memory for this model."
            )));
        }
        match &self.job.task {
            Task::Run { name, skip_failed } => {
                let options = Options { skip_failed: *skip_failed };
                pipelines::execute(&self.store, &self.config, name, &self.offer, options).await
            }
            Task::Sit { study, cohort } => {
                model_sittings::background::perform(&self.store, study, cohort, &self.offer).await
            }
            Task::SuggestCodes { study } => {
                coding::background::perform(&self.store, study, &self.offer).await
            }
        }
    }

    /// Returns when work must stop: the job is cancelled, deleted or another's, or may soon be another's.
    async fn keep_claim(&self, deadline: &watch::Sender<Instant>) {
        loop {
            let beat = async {
                sleep(TICK).await;
                let asked = Instant::now();
                let mut db = self.store.write().await?;
                let held = db.renew_claim(self.claim).await?;
                db.commit().await.map(|()| held.then_some(asked))
            };
            let latest = *deadline.borrow();
            match timeout_at(latest, beat).await {
                Ok(Ok(Some(asked))) => deadline.send_modify(|deadline| *deadline = asked + PATIENCE),
                Ok(Err(error)) => tracing::warn!(job = self.job.id, "missed a heartbeat: {error}"),
                Ok(Ok(None)) | Err(_) => return,
            }
        }
    }

    /// `false` if the job is no longer this holder's, who then has no say in how it ended.
    async fn release(&self, ending: Option<State>, failure: Option<&Error>) -> Result<bool> {
        let mut db = self.store.write().await?;
        // The run before the job, as in deleting a run, so that the two cannot deadlock.
        if let (Some(error), Some(run)) = (failure, self.job.run) {
            db.set_run_error(run, Some(&error.to_string())).await?;
        }
        if db.release_claim(self.claim, ending).await? { db.commit().await.map(|()| true) } else { Ok(false) }
    }
}

/// Reads the clock before every step of `work`. A timer is not enough: a process that wakes from a stall
/// may hear a model's reply before its timers, and would make the next call for a job that is another's.
async fn before<T>(deadline: &watch::Sender<Instant>, work: impl Future<Output = T>) -> Option<T> {
    let mut work = pin!(work);
    poll_fn(|context| {
        let is_in_time = Instant::now() < *deadline.borrow();
        if is_in_time { work.as_mut().poll(context).map(Some) } else { Poll::Ready(None) }
    })
    .await
}
