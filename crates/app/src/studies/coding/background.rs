//! Suggesting as a job, which any server that offers the model carries out.

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::id::StudyId;
use tacit_llm::Budget;
use tacit_llm::config::{Config, ModelConfig};
use tacit_store::Store;
use tacit_store::jobs::JobState;
use tacit_store::studies::Study;

use super::suggesting::{Suggester, SuggestionCounts};
use super::{CodingData, suggesting};
use crate::jobs;

/// A study's latest job.
#[derive(Serialize)]
pub struct CodeJobStatus {
    pub model: String,
    pub running: bool,
    pub failed: bool,
    /// How it ended, in words; `None` if it is running or was stopped.
    pub outcome: Option<String>,
}

pub async fn status(store: &Store, study: StudyId) -> Result<Option<CodeJobStatus>> {
    Ok(store.read().await?.code_job(study).await?.map(|(job, outcome)| CodeJobStatus {
        model: job.model,
        running: job.state == JobState::Wanted,
        failed: job.state == JobState::Failed,
        outcome,
    }))
}

pub async fn start(store: &Store, config: &Config, study: &Study, model: &str, now: Timestamp) -> Result<()> {
    jobs::usable(config, model)?;
    let mut db = store.write().await?;
    db.lock_study(study.id).await?;
    if db.code_job(study.id).await?.is_some_and(|(job, _)| job.state == JobState::Wanted) {
        return Err(Error::invalid("a model is already suggesting codes. Wait for it, or stop it first."));
    }
    db.enqueue_code_job(study.id, &study.name, model, now).await?;
    db.commit().await
}

/// What was suggested so far is kept.
pub async fn stop(store: &Store, study: StudyId) -> Result<()> {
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
pub async fn run_job(store: &Store, study: &str, offer: &ModelConfig) -> Result<()> {
    let (study, outcome) = (store.read().await?.study(study).await?, &SuggestionCounts::default());
    let ended = async {
        let material = &CodingData::gather(store, &study, &[]).await?;
        let (caller, prompts) =
            (&suggesting::caller(store, offer, Budget::default()), &suggesting::prompts(None)?);
        Suggester { store, material, model: &offer.model, caller, prompts, outcome }.run().await
    };
    let ended = ended.await;
    let words = match &ended {
        Ok(()) => outcome.describe(),
        Err(error) if error.is_refusal() => error.to_string(),
        Err(_) => return ended,
    };
    let mut db = store.write().await?;
    db.set_code_job_outcome(study.id, &words).await?;
    db.commit().await.and(ended)
}
