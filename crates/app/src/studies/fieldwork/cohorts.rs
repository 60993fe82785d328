//! A study's cohorts. Their links and completion codes are for organisers alone.

use jiff::Timestamp;
use tacit_base::error::Result;
use tacit_forms::definition::{Cohort, CohortKind, Draft};
use tacit_store::Store;
use tacit_store::studies::Study;
use tacit_store::studies::cohorts::StoredCohort;

use super::payments::Payment;
use super::simulation::SimulationSummary;
use super::{payments, simulation};
use crate::accounts::{Actor, Role};
use crate::studies::design::editing;
use crate::studies::design::editing::DraftChange;

/// How far a cohort has come.
pub struct CohortOverview {
    pub invited: usize,
    /// It has participants or invitations, and so cannot be removed.
    pub is_used: bool,
    /// For a cohort of people, one for each who started.
    pub payments: Vec<Payment>,
    /// For a simulated cohort.
    pub rehearsal: Option<SimulationSummary>,
}

pub async fn list(store: &Store, actor: Actor<'_>, study: &Study) -> Result<Vec<StoredCohort>> {
    actor.require_role(store, &study.name, Role::Organiser).await?;
    store.read().await?.cohorts(study.id).await
}

pub async fn named(store: &Store, actor: Actor<'_>, study: &Study, name: &str) -> Result<StoredCohort> {
    actor.require_role(store, &study.name, Role::Organiser).await?;
    store.read().await?.cohort_named(study.id, name).await
}

pub async fn overview(store: &Store, cohort: &StoredCohort) -> Result<CohortOverview> {
    let payments = match cohort.settings.kind {
        CohortKind::People => payments::of_cohort(store, cohort.study, &cohort.settings.name).await?,
        _ => Vec::new(),
    };
    let rehearsal = match cohort.settings.kind {
        CohortKind::Simulated => Some(simulation::summary(store, cohort).await?),
        _ => None,
    };

    let mut db = store.read().await?;
    let invited = db.invitations(cohort.id).await?.len();
    let is_used = db.cohort_is_used(cohort.id).await?;
    Ok(CohortOverview { invited, is_used, payments, rehearsal })
}

/// The names under which models sat the study.
pub async fn model_names(store: &Store, study: &Study) -> Result<Vec<String>> {
    let models = store.read().await?.model_cohorts(study.id).await?;
    Ok(models.into_iter().map(|model| model.name).collect())
}

pub async fn add(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    cohort: &Cohort,
    now: Timestamp,
) -> Result<()> {
    let add = |draft: &mut Draft| draft.definition.add_cohort(cohort.clone());
    editing::edit(store, actor, study, DraftChange::AddedCohort(&cohort.name), add, now).await.map(drop)
}

/// `change` is given the settings as they are stored by then.
pub async fn change(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    name: &str,
    change: impl FnOnce(&mut Cohort) -> Result<()>,
    now: Timestamp,
) -> Result<()> {
    let change_in = |draft: &mut Draft| {
        let cohort = draft.definition.cohorts.iter_mut().find(|cohort| cohort.name == name);
        change(cohort.ok_or_else(editing::edit_conflict)?)
    };
    editing::edit(store, actor, study, DraftChange::ChangedCohort(name), change_in, now).await.map(drop)
}

/// Refused if the cohort has participants or invitations.
pub async fn remove(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    name: &str,
    now: Timestamp,
) -> Result<()> {
    named(store, actor, study, name).await?;
    let take_out = |draft: &mut Draft| {
        draft.definition.cohorts.retain(|cohort| cohort.name != name);
        Ok(())
    };
    editing::edit(store, actor, study, DraftChange::RemovedCohort(name), take_out, now).await.map(drop)
}
