//! The loop that takes jobs.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tacit_base::error::{Error, Result};
use tacit_base::process::background;
use tacit_base::process::shutdown::ShutdownSignal;
use tacit_llm::ModelSpec;
use tacit_llm::config::{Config, ModelConfig};
use tacit_store::Store;
use tacit_store::jobs::JobSubject;
use tokio::task::{Id, JoinSet};
use tokio::time::{sleep, timeout};

use crate::jobs::Lease;
use crate::pipelines;
use crate::studies::results::coding;
use crate::studies::{judges, model_sittings};

/// Between looks for work.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
const MAX_JOBS_AT_ONCE: usize = 4;
/// For handing jobs back. After that their claims lapse anyway.
const RELEASE_TIMEOUT: Duration = Duration::from_secs(5);

/// Does jobs for the models in `config` until it is asked to stop, then hands back those under way.
/// While there are none it only reads.
pub async fn work(store: Store, config: Config, stop: ShutdownSignal) -> Result<()> {
    let mut stopping = pin!(stop.requested());
    let mut worker =
        Worker { store, config: Arc::new(config), stop, tasks: JoinSet::new(), busy: BTreeMap::new() };
    let mut was_failing = false;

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

impl Worker {
    async fn take_jobs(&mut self) -> Result<()> {
        let wanted = self.store.read().await?.pending_jobs().await?;
        for job in wanted.iter().filter(|job| !job.is_held()) {
            let Some(model) = self.config.model_config(&job.model) else { continue };
            if !self.has_room_for(model) {
                continue;
            }
            if let Some(lease) = Lease::for_worker(&self.store, job, model, &self.stop).await? {
                let work = see_through(self.store.clone(), Arc::clone(&self.config), lease);
                let task = self.tasks.spawn_on(work, background::runtime()?);
                self.busy.insert(task.id(), model.model.clone());
            }
        }
        Ok(())
    }

    /// One embedded model takes every core, and gigabytes.
    fn has_room_for(&self, wanted: &ModelConfig) -> bool {
        let is_local = |model: &ModelSpec| matches!(model, ModelSpec::Local(_));
        self.busy.len() < MAX_JOBS_AT_ONCE && !(is_local(&wanted.model) && self.busy.values().any(is_local))
    }
}

async fn see_through(store: Store, config: Arc<Config>, lease: Lease) {
    let job = lease.job();
    tracing::info!(job = job.id.0, model = job.model.as_str(), "took a job");
    let work = async {
        match job.subject {
            JobSubject::Run(run) => pipelines::execute(&store, &config, &lease, run, job.skip_failed).await,
            JobSubject::Sittings(cohort) => {
                model_sittings::fill_forms(&store, &lease, cohort, job.skip_failed).await
            }
            JobSubject::Judge(judge) => judges::ask_all(&store, &lease, judge, job.skip_failed).await,
            JobSubject::Coding(study) => coding::suggesting::suggest_all(&store, &lease, study).await,
            JobSubject::Questions(_) => {
                Err(Error::internal("a question was left with nobody to hear the answer"))
            }
        }
    };
    // The job's row has the error.
    lease.hold(work).await.ok();
}
