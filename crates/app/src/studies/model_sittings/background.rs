//! Sitting as a job, which any server that offers the model carries out.

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::id::StudyId;
use tacit_llm::ModelConfig;
use tacit_store::Store;
use tacit_store::model_sittings::StoredModelCohort;
use tacit_store::studies::Study;

use super::ModelCohortStatus;
use crate::jobs::JobStage;

/// Has a worker do what is left. `false` if that is nothing, or a job is under way already.
pub async fn start(store: &Store, study: &Study, name: &str, now: Timestamp) -> Result<bool> {
    let mut db = store.write().await?;
    db.lock_study(study.id).await?;
    let stage = ModelCohortStatus::load(&mut db, study.id, name).await?.stage;
    if stage == JobStage::Finished || stage.is_live() {
        return Ok(false);
    }
    let cohort = db.model_cohort(study.id, name).await?;
    db.enqueue_sittings(&study.name, &cohort, now).await?;
    db.commit().await.map(|()| true)
}

/// Within a second or so. Every page that is answered is kept.
pub async fn stop(store: &Store, study: StudyId, name: &str) -> Result<()> {
    let mut db = store.write().await?;
    let job = db.model_cohort(study, name).await?.job;
    match job {
        Some(job) if db.cancel_job(job).await? => db.commit().await,
        _ => Err(Error::invalid(format!(
            "`{name}` is not at work in the background. Stop a model at a terminal with Ctrl-C."
        ))),
    }
}

/// The cohort, unless a server has it in hand.
pub async fn idle(store: &Store, study: StudyId, name: &str) -> Result<StoredModelCohort> {
    let mut db = store.read().await?;
    if ModelCohortStatus::load(&mut db, study, name).await?.stage.is_live() {
        return Err(Error::invalid(format!(
            "a server has `{name}` in hand. Stop it first, in the console or with `tacit sit STUDY stop {name}`, and \
             give it a second."
        )));
    }
    db.model_cohort(study, name).await
}

/// A count that grows as the job advances.
pub async fn progress(store: &Store, study: &str, name: &str) -> Result<usize> {
    let mut db = store.read().await?;
    let study = db.study(study).await?.id;
    Ok(ModelCohortStatus::load(&mut db, study, name).await?.pages_done)
}

/// The job itself. Sittings may be added to the cohort while it runs.
pub async fn run_job(store: &Store, study: &str, name: &str, offer: &ModelConfig) -> Result<()> {
    let study = store.read().await?.study(study).await?.id;
    loop {
        let cohort = store.read().await?.model_cohort(study, name).await?;
        super::fill_forms(store, &cohort, offer).await?;
        if ModelCohortStatus::load(&mut store.read().await?, study, name).await?.stage == JobStage::Finished {
            return Ok(());
        }
    }
}
