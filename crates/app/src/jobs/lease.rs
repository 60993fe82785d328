//! Taking a job, holding on to it while the work goes on, and letting go.

use std::future::pending;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tacit_base::error::{Error, ErrorKind, Result};
use tacit_base::process::shutdown::ShutdownSignal;
use tacit_llm::{CallTally, ModelConfig, RateLimits, Sampling};
use tacit_store::database::write_queue::WriteQueue;
use tacit_store::jobs::{Claimant, Job, JobClaim, JobSubject, LEASE};
use tacit_store::{Db, Store};
use tokio::time::{Instant, sleep, timeout_at};

use super::JobRequest;
use crate::model_calls::{BudgetMeter, CachePolicy, Caller};

const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(1);
/// A worker that cannot renew its claim stops well before another may take over.
const RENEWAL_TIMEOUT: Duration = LEASE.saturating_sub(Duration::from_secs(2));
/// Between looks at a job that another process may still have.
const WAIT_INTERVAL: Duration = Duration::from_millis(200);
/// A job that brings its server down, as a model too big for the memory does, must not do so for ever.
const MAX_LAPSED_CLAIMS: i64 = 3;
const RELEASE_TRIES: usize = 3;

/// The right to spend a job's budget. One process has it at a time.
pub struct Lease {
    store: Store,
    /// As it stood when it was claimed.
    job: Job,
    claim: JobClaim,
    claimant: Claimant,
    /// With the job's own prices, context size and token limit.
    model: ModelConfig,
    meter: Arc<BudgetMeter>,
    writes: WriteQueue,
    stop: Option<ShutdownSignal>,
}

/// Someone who waits for a job's result, at a terminal or on a page.
#[derive(Clone, Default)]
pub struct Foreground {
    /// Breaks off the work, and hands the job back.
    pub stop: Option<ShutdownSignal>,
    /// Is told once if the job's last holder has gone quiet, and its lease must lapse first.
    pub on_wait: Option<fn()>,
}

impl Lease {
    /// `None` if another worker was quicker, or the job is no longer wanted.
    pub(crate) async fn for_worker(
        store: &Store,
        job: &Job,
        model: &ModelConfig,
        stop: &ShutdownSignal,
    ) -> Result<Option<Self>> {
        let mut db = store.write().await?;
        let lease = Self::claim(store, &mut db, job, model, Claimant::Worker).await?;
        db.commit().await?;
        Ok(lease.map(|lease| Self { stop: Some(stop.clone()), ..lease }))
    }

    /// Configures the job and takes it. It waits for the lease of a holder that has died to lapse. If the holder
    /// is alive it changes nothing, and fails with `busy`.
    pub(crate) async fn in_foreground(
        store: &Store,
        request: &JobRequest<'_>,
        foreground: &Foreground,
        busy: &str,
    ) -> Result<Self> {
        loop {
            foreground.wait_until_free(store, request.subject, busy).await?;

            let mut db = store.write().await?;
            let (job, _) = request.configure(&mut db).await?;
            if let Some(lease) =
                Self::claim(store, &mut db, &job, request.model, Claimant::Foreground).await?
            {
                db.commit().await?;
                return Ok(Self { stop: foreground.stop.clone(), ..lease });
            }
        }
    }

    async fn claim(
        store: &Store,
        db: &mut Db,
        job: &Job,
        model: &ModelConfig,
        claimant: Claimant,
    ) -> Result<Option<Self>> {
        let Some(claim) = db.claim_job(job, claimant).await? else { return Ok(None) };
        // Only now is the tally sure to be the last holder's last.
        let job = db.lock_job(job.subject, &job.model).await?;
        Ok(Some(Self {
            store: store.clone(),
            model: (model.clone().with(RateLimits::default(), job.policy.context_tokens, job.policy.prices))
                .replying(Sampling::default(), job.policy.reply_tokens),
            meter: Arc::new(BudgetMeter::for_job(store, claim, &job)),
            writes: WriteQueue::new(store),
            job,
            claim,
            claimant,
            stop: None,
        }))
    }

    pub(crate) fn job(&self) -> &Job {
        &self.job
    }

    /// What is written here is stored before the job is let go of.
    pub(crate) fn writes(&self) -> &WriteQueue {
        &self.writes
    }

    /// A run or a sitting keeps the `sampling` that it began with, whatever the model's settings are by now.
    pub(crate) fn caller(&self, sampling: Sampling) -> Caller {
        let reuse = self.job.policy.fresh_since.map_or(CachePolicy::Any, CachePolicy::Since);
        let mut model = self.model.clone();
        model.sampling = sampling;
        Caller::metered(&self.store, &self.writes, &model, reuse, &self.meter)
    }

    /// For replies that may quote a participant.
    pub(crate) fn uncached_caller(&self) -> Caller {
        Caller::metered(&self.store, &self.writes, &self.model, CachePolicy::Never, &self.meter)
    }

    pub(crate) async fn save_outcome(&self, words: String) -> Result<()> {
        let claim = self.claim;
        self.writes.write(move |db| Box::pin(async move { db.save_job_outcome(claim, &words).await })).await
    }

    /// Does `work` for as long as the lease can be renewed, and then lets go of the job with its tally and
    /// its error. The work may be dropped at any point.
    pub(crate) async fn hold<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let outcome = tokio::select! {
            biased;
            () = requested(self.stop.as_ref()) => Err(Error::invalid("interrupted.")),
            () = self.keep_claim() => Err(BudgetMeter::revocation()),
            outcome = self.attempt(work) => Ok(outcome),
        };

        let (ending, outcome) = match outcome {
            Err(interruption) => (None, Err(interruption)),
            Ok(Err(error)) if self.meter.is_revoked() => (None, Err(error)),
            // Not the job's fault: when its claim lapses it is tried again.
            Ok(Err(error)) if error.kind() == ErrorKind::Database && self.claimant == Claimant::Worker => {
                tracing::warn!(job = self.job.id.0, "left a job for its claim to lapse: {error}");
                return Err(error);
            }
            Ok(outcome) => (Some(outcome.as_ref().map(drop).map_err(Error::clone)), outcome),
        };
        self.let_go(ending).await;
        outcome
    }

    async fn attempt<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        if self.claim.vanished >= MAX_LAPSED_CLAIMS {
            return Err(Error::invalid(format!(
                "the work was broken off {MAX_LAPSED_CLAIMS} times at the same point. Check the server's log, \
                 and that it has enough memory for this model."
            )));
        }
        let fault = "Tacit met a fault of its own. The log has the details.";
        AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|_| Err(Error::internal(fault)))
    }

    /// Returns when work must stop: the job is cancelled, deleted or another's. In the foreground a slow
    /// database is waited for, since nobody would take over. No call is made on a lost claim in either case.
    async fn keep_claim(&self) {
        let mut deadline = Instant::now() + RENEWAL_TIMEOUT;
        loop {
            let beat = async {
                sleep(HEARTBEAT_INTERVAL).await;
                let asked = Instant::now();
                let mut db = self.store.write().await?;
                let is_held = db.renew_claim(self.claim).await?;
                db.commit().await.map(|()| is_held.then_some(asked))
            };
            let renewed = match self.claimant {
                Claimant::Worker => timeout_at(deadline, beat).await,
                Claimant::Foreground => Ok(beat.await),
            };
            match renewed {
                Ok(Ok(Some(asked))) => deadline = asked + RENEWAL_TIMEOUT,
                Ok(Err(error)) => tracing::warn!(job = self.job.id.0, "missed a heartbeat: {error}"),
                Ok(Ok(None)) | Err(_) => return,
            }
        }
    }

    /// If this fails, the claim lapses by itself.
    async fn let_go(&self, ending: Option<Result<()>>) {
        let job = self.job.id.0;
        for _ in 0..RELEASE_TRIES {
            // A failure's words may quote a text, so they go to the job's page and not to the log.
            match (self.release(ending.clone()).await, &ending) {
                (Err(error), _) => tracing::warn!(job, "cannot let go of a job: {error}"),
                (Ok(_), _) if self.claimant == Claimant::Foreground => return,
                (Ok(false), _) => return tracing::warn!(job, "lost a job, which was taken over or deleted"),
                (Ok(true), None) => return tracing::info!(job, "let go of a job"),
                (Ok(true), Some(Ok(()))) => return tracing::info!(job, state = "done", "ended a job"),
                (Ok(true), Some(Err(_))) => return tracing::info!(job, state = "failed", "ended a job"),
            }
        }
    }

    /// `false` if the job is no longer this holder's, who then has no say in how it ended.
    async fn release(&self, ending: Option<Result<()>>) -> Result<bool> {
        let claim = self.claim;
        let write = |tally: &CallTally| {
            let tally = tally.clone();
            self.writes.write(move |db| {
                Box::pin(async move {
                    db.save_tally(claim, &tally).await?;
                    db.release_claim(claim, ending.as_ref()).await
                })
            })
        };
        self.meter.count(|_| {}, write).await
    }
}

impl Foreground {
    /// Waits for the lease of a holder that has died to lapse. Fails with `busy` if the holder is alive.
    pub(crate) async fn wait_until_free(&self, store: &Store, subject: JobSubject, busy: &str) -> Result<()> {
        tokio::select! {
            biased;
            () = requested(self.stop.as_ref()) => Err(Error::invalid("interrupted.")),
            waited = watch_holder(store, subject, self, busy) => waited,
        }
    }
}

/// A holder shows that it is alive by its next heartbeat.
async fn watch_holder(store: &Store, subject: JobSubject, foreground: &Foreground, busy: &str) -> Result<()> {
    let began = Instant::now();
    let mut first_heartbeat = None;
    let mut on_wait = foreground.on_wait;
    loop {
        let job = store.read().await?.job(subject).await?;
        let Some(held) = job.filter(Job::is_held) else { return Ok(()) };
        if *first_heartbeat.get_or_insert(held.heartbeat) != held.heartbeat {
            return Err(Error::invalid(busy));
        }
        if began.elapsed() > HEARTBEAT_INTERVAL * 3 / 2
            && let Some(tell) = on_wait.take()
        {
            tell();
        }
        sleep(WAIT_INTERVAL).await;
    }
}

async fn requested(stop: Option<&ShutdownSignal>) {
    match stop {
        Some(stop) => stop.requested().await,
        None => pending().await,
    }
}
