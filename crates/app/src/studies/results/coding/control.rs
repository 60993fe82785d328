//! Having a model suggest a study's codes, from any front end. It costs money, so it is for organisers.

use jiff::Timestamp;
use tacit_base::error::Result;
use tacit_base::id::StudyId;
use tacit_llm::ModelConfig;
use tacit_store::Store;
use tacit_store::jobs::{JobState, JobSubject};
use tacit_store::studies::Study;
use tacit_store::studies::codes::CodeCall;

use super::CodingData;
use super::suggesting::Suggester;
use crate::accounts::{Actor, Role};
use crate::jobs::{Foreground, JobOptions, JobRequest, JobStatus, Lease, Submission};
use crate::{accounts, jobs};

/// The least role that may set a model to work on the codes.
pub const ROLE_TO_SUGGEST: Role = Role::Organiser;

/// A study has one job for its codes, whichever model it was last given.
pub struct CodingJob {
    pub model: Option<String>,
    pub status: JobStatus,
    /// What the last try achieved, in words, if it got to the end.
    pub outcome: Option<String>,
}

pub async fn job(store: &Store, study: StudyId) -> Result<CodingJob> {
    let job = store.read().await?.job(JobSubject::Coding(study)).await?;
    let is_finished = job.as_ref().is_some_and(|job| job.state == JobState::Done);
    Ok(CodingJob {
        model: job.as_ref().map(|job| job.model.clone()),
        outcome: job.as_ref().and_then(|job| job.outcome.clone()),
        status: JobStatus::new(job, is_finished),
    })
}

/// Has a worker suggest the missing codes. If the model is at work already, it takes the new budget.
pub async fn start(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    model: &ModelConfig,
    options: JobOptions,
) -> Result<Submission> {
    actor.require_role(store, &study.name, ROLE_TO_SUGGEST).await?;
    let mut db = store.write().await?;
    let submission =
        JobRequest { subject: JobSubject::Coding(study.id), model, options }.submit(&mut db).await?;
    match submission {
        Submission::Started => jobs::commit_as(db, actor, Some(&study.name), &started(model)).await?,
        Submission::BudgetChanged => {
            jobs::commit_as(db, actor, Some(&study.name), "set the budget for suggesting codes").await?;
        }
        Submission::Unchanged => db.commit().await?,
    }
    Ok(submission)
}

/// Suggests the missing codes in this process.
pub async fn complete(
    store: &Store,
    actor: Actor<'_>,
    suggester: &Suggester<'_>,
    model: &ModelConfig,
    options: JobOptions,
    foreground: &Foreground,
) -> Result<()> {
    let CodingData { study, study_name, .. } = suggester.material;
    actor.require_role(store, study_name, ROLE_TO_SUGGEST).await?;
    let request = JobRequest { subject: JobSubject::Coding(*study), model, options };
    let busy = "a model is already suggesting codes. Wait for it, or stop it first.";
    let lease = Lease::in_foreground(store, &request, foreground, busy).await?;

    let work = async {
        accounts::audit(store, actor, Some(study_name), &started(model), Timestamp::now()).await?;
        suggester.run(store, &lease).await
    };
    lease.hold(work).await
}

/// What was suggested so far is kept. Stopping costs nothing, so any analyst may.
pub async fn stop(store: &Store, actor: Actor<'_>, study: &Study) -> Result<()> {
    actor.require_role(store, &study.name, Role::Analyst).await?;
    let mut db = store.write().await?;
    if !db.cancel_job(JobSubject::Coding(study.id)).await? {
        return Ok(());
    }
    jobs::commit_as(db, actor, Some(&study.name), "stopped the suggesting of codes").await
}

/// The raw replies behind the suggestions, which may quote participants.
pub async fn replies(store: &Store, actor: Actor<'_>, material: &CodingData) -> Result<Vec<CodeCall>> {
    actor.require_role(store, &material.study_name, Role::Analyst).await?;
    let action = "listed the replies of the models that coded";
    accounts::audit(store, actor, Some(&material.study_name), action, Timestamp::now()).await?;
    store.read().await?.code_calls(material.study).await
}

fn started(model: &ModelConfig) -> String {
    format!("had {} suggest codes", model.model)
}
