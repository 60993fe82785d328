//! A study's cohorts. Their links and completion codes are for organisers alone.

use jiff::Timestamp;
use tacit_base::error::Result;
use tacit_forms::definition::{Cohort, CohortKind, Draft};
use tacit_forms::form;
use tacit_stats::median;
use tacit_store::Store;
use tacit_store::studies::Study;
use tacit_store::studies::cohorts::StoredCohort;

use super::pay_rate::PayRate;
use super::payments::Ledger;
use super::simulation::SimulationSummary;
use super::{entry, pay_rate, simulation};
use crate::accounts::{Actor, Role};
use crate::studies::design::editing::DraftChange;
use crate::studies::design::{editing, safeguards};

/// How far a cohort has come.
pub struct CohortOverview {
    pub invited: usize,
    /// It has participants or invitations, and so cannot be removed.
    pub is_used: bool,
    /// Empty unless it is a cohort of people.
    pub ledger: Ledger,
    /// To advertise, once the study is published: the median of enough people, or else the estimate.
    pub minutes: Option<u32>,
    pub is_measured: bool,
    /// At the median, or until there is one at the estimate.
    pub pay_rate: Option<PayRate>,
    pub warnings: Vec<String>,
    /// To advertise it with, once the study is published.
    pub description: Option<String>,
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

pub async fn overview(
    store: &Store,
    study: &Study,
    cohort: &StoredCohort,
    now: Timestamp,
) -> Result<CohortOverview> {
    let settings = &cohort.settings;
    let rehearsal = match settings.kind {
        CohortKind::Simulated => Some(simulation::summary(store, cohort).await?),
        _ => None,
    };

    let mut db = store.read().await?;
    let invited = db.invitations(cohort.id).await?.len();
    let is_used = db.cohort_is_used(cohort.id).await?;
    let ledger = match settings.kind {
        CohortKind::People => Ledger::load(&mut db, cohort, now).await?,
        _ => Ledger::default(),
    };

    let longest = entry::longest_form(&mut db, cohort).await?.filter(|_| settings.panel.is_none());
    let estimated_minutes = longest.as_ref().map(|longest| entry::minutes(cohort, longest));
    let durations = db.durations(cohort.id).await?;
    let median_minutes = median(durations.iter().map(|(_, seconds)| seconds / 60.0)).ok();
    let pay_rate = PayRate::measured(settings, median_minutes, durations.len())
        .or_else(|| PayRate::estimated(settings, estimated_minutes?));
    let warnings = safeguards::warnings(&study.draft.definition, settings, estimated_minutes.unwrap_or(0));
    let measured = median_minutes.filter(|_| durations.len() >= pay_rate::FEWEST_TIMES);
    let minutes = measured.map(|minutes| form::whole_minutes(60.0 * minutes)).or(estimated_minutes);
    let description = longest
        .zip(minutes)
        .map(|(longest, minutes)| safeguards::description(&longest, minutes))
        .transpose()?;
    Ok(CohortOverview {
        invited,
        is_used,
        description,
        ledger,
        minutes,
        is_measured: measured.is_some(),
        pay_rate,
        warnings,
        rehearsal,
    })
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
