//! Having a model sit a study, stopping it and deleting its sittings, from any front end.

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_llm::config::Config;
use tacit_llm::{Exchange, ModelConfig};
use tacit_store::Store;
use tacit_store::jobs::JobSubject;
use tacit_store::runs::RunCall;
use tacit_store::studies::model_sittings::StoredModelCohort;

use super::enrolment::{EnrolmentPlan, store_sittings};
use super::fill_forms;
use crate::accounts::{Actor, Role};
use crate::jobs::{Foreground, JobOptions, JobRequest, Lease, Submission};
use crate::{accounts, jobs};

/// Stores the plan's sittings, unanswered, and gives the cohort's name.
pub async fn enrol(store: &Store, actor: Actor<'_>, study: &str, plan: &EnrolmentPlan) -> Result<String> {
    actor.require_role(store, study, Role::Organiser).await?;
    let study = store.read().await?.study(study).await?;
    Ok(store_sittings(store, actor, &study, plan).await?.name)
}

/// Before a terminal adds sittings to a cohort: whoever is at work on it would pay for them from its own budget.
pub async fn wait_until_free(
    store: &Store,
    actor: Actor<'_>,
    study: &str,
    name: &str,
    foreground: &Foreground,
) -> Result<()> {
    let cohort = find(store, actor, study, name).await?;
    foreground.wait_until_free(store, JobSubject::Sittings(cohort.id), &busy(study, name)).await
}

/// Enrols the model, and has a worker do what is left. A cohort that is at work takes the new budget.
pub async fn start(
    store: &Store,
    actor: Actor<'_>,
    config: &Config,
    study: &str,
    plan: &EnrolmentPlan,
    options: JobOptions,
) -> Result<(String, Submission)> {
    let name = enrol(store, actor, study, plan).await?;
    let submission = resume(store, actor, config, study, &name, options).await?;
    Ok((name, submission))
}

/// As [`start`], for a cohort that is enrolled.
pub async fn resume(
    store: &Store,
    actor: Actor<'_>,
    config: &Config,
    study: &str,
    name: &str,
    options: JobOptions,
) -> Result<Submission> {
    let cohort = find(store, actor, study, name).await?;
    let model = jobs::usable(config, &cohort.recipe.model)?;

    let mut db = store.write().await?;
    if db
        .model_sittings(cohort.id)
        .await?
        .iter()
        .all(|sitting| sitting.is_finished() && sitting.unparseable == 0)
    {
        return Ok(Submission::Unchanged);
    }
    let submission =
        JobRequest { subject: JobSubject::Sittings(cohort.id), model, options }.submit(&mut db).await?;
    match submission {
        Submission::Started => jobs::commit_as(db, actor, Some(study), &started(&cohort)).await?,
        Submission::BudgetChanged => {
            jobs::commit_as(db, actor, Some(study), &format!("set the budget of {name}")).await?;
        }
        Submission::Unchanged => db.commit().await?,
    }
    Ok(submission)
}

/// Does what is left of the cohort's forms in this process.
pub async fn complete(
    store: &Store,
    actor: Actor<'_>,
    study: &str,
    name: &str,
    model: &ModelConfig,
    options: JobOptions,
    foreground: &Foreground,
) -> Result<()> {
    let cohort = find(store, actor, study, name).await?;
    let request = JobRequest { subject: JobSubject::Sittings(cohort.id), model, options };
    let lease = Lease::in_foreground(store, &request, foreground, &busy(study, name)).await?;

    let work = async {
        accounts::audit(store, actor, Some(study), &started(&cohort), Timestamp::now()).await?;
        fill_forms(store, &lease, cohort.id, options.skip_failed).await
    };
    lease.hold(work).await
}

/// Within a second or so, wherever it is at work. Every page that is answered is kept.
pub async fn stop(store: &Store, actor: Actor<'_>, study: &str, name: &str) -> Result<()> {
    let cohort = find(store, actor, study, name).await?;
    let mut db = store.write().await?;
    if !db.cancel_job(JobSubject::Sittings(cohort.id)).await? {
        return Err(Error::invalid(format!("`{name}` is not at work.")));
    }
    jobs::commit_as(db, actor, Some(study), &format!("stopped the sittings of {name}")).await
}

/// Takes the cohort off the leaderboard. Its replies stay in the cache.
pub async fn delete(store: &Store, actor: Actor<'_>, study: &str, name: &str) -> Result<()> {
    let cohort = find(store, actor, study, name).await?;
    let mut db = store.write().await?;
    let job = db.job(JobSubject::Sittings(cohort.id)).await?;
    if job.is_some_and(|job| job.is_under_way() || job.is_held()) {
        return Err(Error::invalid(busy(study, name)));
    }
    db.delete_model_cohort(cohort.id).await?;
    jobs::commit_as(db, actor, Some(study), &format!("deleted the sittings of {name}")).await
}

/// Sitting by sitting, in the order they were made. A call's context is its form, and its step the page.
pub async fn calls(store: &Store, actor: Actor<'_>, study: &str, name: &str) -> Result<Vec<RunCall>> {
    let cohort = find(store, actor, study, name).await?;
    accounts::audit(store, actor, Some(study), &format!("listed the replies of {name}"), Timestamp::now())
        .await?;

    let mut db = store.read().await?;
    let mut calls = Vec::new();
    for sitting in db.model_sittings(cohort.id).await? {
        let published = db.form(sitting.form).await?;
        let landmarks = published.landmarks();
        for (page, Exchange { request, reply }) in db.model_sitting_calls(sitting.id).await? {
            let step = landmarks.page_name(page);
            calls.push(RunCall { context: published.name.clone(), step, request, reply });
        }
    }
    Ok(calls)
}

/// For an organiser only.
async fn find(store: &Store, actor: Actor<'_>, study: &str, name: &str) -> Result<StoredModelCohort> {
    actor.require_role(store, study, Role::Organiser).await?;
    let mut db = store.read().await?;
    let study = db.study(study).await?;
    db.model_cohort(study.id, name).await
}

fn started(cohort: &StoredModelCohort) -> String {
    format!("had {} sit the study as {}", cohort.recipe.model, cohort.name)
}

fn busy(study: &str, name: &str) -> String {
    format!(
        "another process has `{name}` in hand. Stop it first, in the console or with `tacit sit {study} stop {name}`, \
         and give it a second."
    )
}
