//! The loop that takes jobs, and the heartbeat that holds on to them.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use futures_util::FutureExt;
use tacit_base::error::{Error, ErrorKind, Result};
use tacit_base::process::background;
use tacit_base::process::shutdown::ShutdownSignal;
use tacit_llm::ModelSpec;
use tacit_llm::config::{Config, ModelConfig};
use tacit_store::Store;
use tacit_store::jobs::{ClaimHolder, Job, JobClaim, JobKind, JobState, LEASE};
use tokio::sync::watch;
use tokio::task::{Id, JoinSet};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::pipelines;
use crate::pipelines::RunOptions;
use crate::studies::{coding, model_sittings};

/// Between looks for work, and between heartbeats.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// A holder that cannot renew its claim stops well before another may take over.
const RENEWAL_TIMEOUT: Duration = LEASE.saturating_sub(Duration::from_secs(2));
const MAX_JOBS_AT_ONCE: usize = 4;
/// A job that brings its server down, as a model too big for the memory does, must not do so for ever.
const MAX_LAPSED_CLAIMS: i64 = 3;
/// For handing jobs back. After that their claims lapse anyway.
const RELEASE_TIMEOUT: Duration = Duration::from_secs(5);
const RELEASE_TRIES: usize = 3;

/// Does jobs for the models in `config` until it is asked to stop, then hands back those under way.
/// While there are none it only reads.
pub async fn work(store: Store, config: Config, stop: ShutdownSignal) -> Result<()> {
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
            () = sleep(POLL_INTERVAL) => {}
            Some(ended) = worker.tasks.join_next_with_id() => {
                worker.busy.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
            }
        }
    }
    if timeout(RELEASE_TIMEOUT, async { while worker.tasks.join_next().await.is_some() {} }).await.is_err() {
        tracing::warn!("could not hand back every job. Their claims will lapse");
    }
    Ok(())
}

struct Worker {
    store: Store,
    config: Arc<Config>,
    stop: ShutdownSignal,
    tasks: JoinSet<()>,
    /// The model of each task.
    busy: BTreeMap<Id, ModelSpec>,
}

/// A claimed job.
struct ClaimedJob {
    store: Store,
    job: Job,
    claim: JobClaim,
    /// No later than the claim's first heartbeat.
    since: Instant,
    config: Arc<Config>,
    offer: ModelConfig,
}

impl Worker {
    async fn take_jobs(&mut self) -> Result<()> {
        let wanted = self.store.read().await?.pending_jobs().await?;
        for job in wanted.into_iter().filter(|job| job.holder != ClaimHolder::Alive) {
            let Some(offer) = self.config.model_config(&job.model).filter(|offer| self.has_room_for(offer))
            else {
                continue;
            };
            if let Some(held) = ClaimedJob::claim(self, job, offer).await? {
                let task = self.tasks.spawn_on(held.see_through(self.stop.clone()), background::runtime()?);
                self.busy.insert(task.id(), offer.model.clone());
            }
        }
        Ok(())
    }

    /// One embedded model takes every core, and gigabytes.
    fn has_room_for(&self, offer: &ModelConfig) -> bool {
        let is_local = |model: &ModelSpec| matches!(model, ModelSpec::Local(_));
        self.busy.len() < MAX_JOBS_AT_ONCE && !(is_local(&offer.model) && self.busy.values().any(is_local))
    }
}

impl ClaimedJob {
    async fn claim(
        Worker { store, config, .. }: &Worker,
        job: Job,
        offer: &ModelConfig,
    ) -> Result<Option<Self>> {
        let progress = match &job.task {
            JobKind::Run { name, .. } => store.read().await?.run(name).await?.calls,
            JobKind::SuggestCodes { study } => coding::background::progress(store, study).await?,
            JobKind::Sit { study, cohort } => {
                model_sittings::background::progress(store, study, cohort).await?
            }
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

    async fn see_through(self, stop: ShutdownSignal) {
        let job = self.job.id.0;
        tracing::info!(job, model = self.job.model.as_str(), "took a job");
        let deadline = watch::Sender::new(self.since + RENEWAL_TIMEOUT);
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
            Some(Ok(())) => Some(JobState::Done),
            // Not the job's fault: when its claim lapses it is tried again.
            Some(Err(error)) if error.kind() == ErrorKind::Database => {
                return tracing::warn!(job, "left a job for its claim to lapse: {error}");
            }
            Some(Err(_)) => Some(JobState::Failed),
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
        if self.claim.vanished >= MAX_LAPSED_CLAIMS {
            return Err(Error::invalid(format!(
                "the work was broken off {MAX_LAPSED_CLAIMS} times at the same point. Check the server's log, \
                 and that it has enough memory for this model."
            )));
        }
        match &self.job.task {
            JobKind::Run { name, skip_failed } => {
                let options = RunOptions { skip_failed: *skip_failed };
                pipelines::execute(&self.store, &self.config, name, &self.offer, options).await
            }
            JobKind::Sit { study, cohort } => {
                model_sittings::background::run_job(&self.store, study, cohort, &self.offer).await
            }
            JobKind::SuggestCodes { study } => {
                coding::background::run_job(&self.store, study, &self.offer).await
            }
        }
    }

    /// Returns when work must stop: the job is cancelled, deleted or another's, or may soon be another's.
    async fn keep_claim(&self, deadline: &watch::Sender<Instant>) {
        loop {
            let beat = async {
                sleep(POLL_INTERVAL).await;
                let asked = Instant::now();
                let mut db = self.store.write().await?;
                let held = db.renew_claim(self.claim).await?;
                db.commit().await.map(|()| held.then_some(asked))
            };
            let latest = *deadline.borrow();
            match timeout_at(latest, beat).await {
                Ok(Ok(Some(asked))) => deadline.send_modify(|deadline| *deadline = asked + RENEWAL_TIMEOUT),
                Ok(Err(error)) => tracing::warn!(job = self.job.id.0, "missed a heartbeat: {error}"),
                Ok(Ok(None)) | Err(_) => return,
            }
        }
    }

    /// `false` if the job is no longer this holder's, who then has no say in how it ended.
    async fn release(&self, ending: Option<JobState>, failure: Option<&Error>) -> Result<bool> {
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
