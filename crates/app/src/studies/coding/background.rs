//! Suggesting as a job, which any server that offers the model carries out.

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_llm::Budget;
use tacit_llm::config::{Config, Offer};
use tacit_store::Store;
use tacit_store::jobs::State;
use tacit_store::studies::Study;

use super::suggesting::{Outcome, Suggesting};
use super::{Material, suggesting};
use crate::jobs;

/// A study's latest job.
#[derive(Serialize)]
pub struct Status {
    pub model: String,
    pub running: bool,
    pub failed: bool,
    /// How it ended, in words; `None` if it is running or was stopped.
    pub outcome: Option<String>,
}

pub async fn status(store: &Store, study: i64) -> Result<Option<Status>> {
    Ok(store.read().await?.code_job(study).await?.map(|(job, outcome)| Status {
        model: job.model,
        running: job.state == State::Wanted,
        failed: job.state == State::Failed,
        outcome,
    }))
}

pub async fn start(store: &Store, config: &Config, study: &Study, model: &str, now: Timestamp) -> Result<()> {
    jobs::usable(config, model)?;
    let mut db = store.write().await?;
    db.lock_study(study.id).await?;
    if db.code_job(study.id).await?.is_some_and(|(job, _)| job.state == State::Wanted) {
        return Err(Error::invalid("a model is already suggesting codes. Wait for it, or stop it first."));
    }
    db.want_codes(study.id, &study.name, model, now).await?;
    db.commit().await
}

/// What was suggested so far is kept.
pub async fn stop(store: &Store, study: i64) -> Result<()> {
    let mut db = store.write().await?;
    if let Some((job, _)) = db.code_job(study).await? {
        db.cancel_job(job.id).await?;
    }
    db.commit().await
}

/// A count that grows as the job advances.
pub async fn progress(store: &Store, study: &str) -> Result<usize> {
    let mut db = store.read().await?;
    let study = db.study(study).await?.id;
    db.count_code_calls(study).await
}

/// The job itself.
pub async fn perform(store: &Store, study: &str, offer: &Offer) -> Result<()> {
    let (study, outcome) = (store.read().await?.study(study).await?, &Outcome::default());
    let ended = async {
        let material = &Material::gather(store, &study, &[]).await?;
        let (caller, prompts) =
            (&suggesting::caller(store, offer, Budget::default()), &suggesting::prompts(None)?);
        Suggesting { store, material, model: &offer.model, caller, prompts, outcome }.run().await
    };
    let ended = ended.await;
    let words = match &ended {
        Ok(()) => outcome.describe(),
        Err(Error::Invalid(message)) => message.clone(),
        Err(_) => return ended,
    };
    let mut db = store.write().await?;
    db.set_code_job_outcome(study.id, &words).await?;
    db.commit().await.and(ended)
}
