//! Rehearsals: made-up participants enter a simulated cohort and fill in its forms by the same rules as
//! people. A cohort of people is rehearsed in a simulated copy, so its places stay free.

mod arrivals;
mod crowd;
mod panel;
mod participant;
mod summary;
mod truth;

use std::time::{Duration, Instant};

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::id::StudyId;
use tacit_base::secret;
use tacit_base::text::words::grouped;
use tacit_forms::definition::{Cohort, CohortKind, Draft, EntryMethod, PanelSettings};
use tacit_store::studies::Study;
use tacit_store::studies::cohorts::StoredCohort;
use tacit_store::{Db, Store};

use self::arrivals::Arrivals;
pub use self::crowd::{Mix, SimulatedCrowd};
use self::panel::SimulatedPanel;
use self::participant::SimulatedParticipant;
pub use self::summary::{SimulationSummary, summary};
use self::truth::GroundTruth;
use super::admission::EntryRefusal;
use super::entry;
use crate::accounts;
use crate::accounts::{Actor, Role};
use crate::studies::design::editing;

pub const MAX_PARTICIPANTS: usize = 100_000;
/// How long a transaction goes on. People may be answering meanwhile, and their pages wait for the same lock.
const BATCH_TIME: Duration = Duration::from_millis(40);
const USUAL_PARTICIPANTS: usize = 60;
const USUAL_EXPERTS: usize = 3;
const USUAL_PARTICIPANTS_PER_FORM: usize = 10;
/// A crowd that never passes the checks would never fill a quota.
const MAX_STARTS_PER_PLACE: usize = 10;

/// The simulated cohort in which to rehearse the one called `name`, or else the study's first. For a cohort of
/// people that is a copy, which is made or brought up to date.
pub async fn cohort_for(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    name: Option<&str>,
) -> Result<StoredCohort> {
    actor.require_role(store, &study.name, Role::Organiser).await?;
    if study.version == 0 {
        return Err(Error::invalid(format!(
            "`{}` is not published, so it has no forms to fill in. Publish it first: nobody can enter \
             without a cohort's link.",
            study.name
        )));
    }

    let first = study.draft.definition.cohorts.first().map(|cohort| cohort.name.as_str());
    let name = name.or(first).ok_or_else(|| Error::invalid("the study has no cohort. Add one."))?;
    let named = store.read().await?.cohort_named(study.id, name).await?;
    if named.settings.kind == CohortKind::Simulated {
        return Ok(named);
    }

    let copy = copy_of(&named.settings);
    let put = |Draft { definition, .. }: &mut Draft| {
        match definition.cohorts.iter_mut().find(|other| other.name == copy.name) {
            Some(place) if place.kind == CohortKind::Simulated => *place = copy.clone(),
            Some(_) => {
                return Err(Error::invalid(format!(
                    "`{name}` would be rehearsed as `{}`, but that is a cohort of people. Add a simulated \
                     cohort with the same settings, and name that.",
                    copy.name
                )));
            }
            None => definition.cohorts.push(copy.clone()),
        }
        Ok(())
    };

    let mut db = store.write().await?;
    editing::apply(&mut db, study, None, put).await?;
    let cohort = db.cohort_named(study.id, &copy.name).await?;
    db.commit().await?;
    Ok(cohort)
}

/// All that decides who counts, without the way in.
fn copy_of(cohort: &Cohort) -> Cohort {
    // A name may have 64 letters.
    let stem: String = cohort.name.chars().take(54).collect();
    // The service decides which checks hold back payment.
    let keeps_entry = cohort.entry.allows_only_instructed_checks();
    Cohort {
        name: format!("{stem}-rehearsal"),
        kind: CohortKind::Simulated,
        entry: if keeps_entry { cohort.entry } else { EntryMethod::Open },
        opens: None,
        closes: None,
        completion_code: cohort.completion_code.clone().filter(|_| keeps_entry),
        no_consent_code: None,
        failed_checks_code: None,
        id_parameter: None,
        credit_url: None,
        turned_away_code: None,
        return_url: None,
        exit_url: None,
        pay: None,
        ..cohort.clone()
    }
}

/// How many may start if the user does not say: enough to fill the quota or settle the items, or else a few for each form.
pub async fn usual_participants(store: &Store, cohort: &StoredCohort) -> Result<usize> {
    if let Some(settings) = cohort.settings.panel {
        return usual_experts(store, cohort, settings).await;
    }
    let forms = store.read().await?.forms_of_version(cohort.study, cohort.study_version).await?.len();
    let usual = match (cohort.settings.quota, cohort.settings.adaptive) {
        (Some(quota), _) => (quota as usize).saturating_mul(MAX_STARTS_PER_PLACE),
        (None, Some(adaptive)) => forms * adaptive.max_votes as usize * MAX_STARTS_PER_PLACE,
        (None, None) if cohort.is_sampled() => MAX_PARTICIPANTS,
        (None, None) => forms * USUAL_PARTICIPANTS_PER_FORM,
    };
    Ok(usual.clamp(USUAL_PARTICIPANTS, MAX_PARTICIPANTS))
}

/// As many as are invited to the panel that is rehearsed, or else a few.
async fn usual_experts(store: &Store, cohort: &StoredCohort, settings: PanelSettings) -> Result<usize> {
    let mut db = store.read().await?;
    let cohorts = db.cohorts(cohort.study).await?;
    let invited = match cohorts.iter().find(|other| copy_of(&other.settings).name == cohort.settings.name) {
        Some(original) => db.invitations(original.id).await?.len(),
        None => 0,
    };
    Ok(if invited > 0 { invited } else { USUAL_EXPERTS.max(settings.overlap().unwrap_or(0)) })
}

/// How many have started in the cohort.
pub async fn started(store: &Store, cohort: &StoredCohort) -> Result<usize> {
    let (count, _) = store.read().await?.starts(cohort.id).await?;
    Ok(count)
}

/// Lets participants into a simulated cohort until it has `participants` of them, or takes no more. If it is
/// interrupted, the same call carries on.
pub async fn rehearse(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    cohort: &str,
    participants: usize,
    crowd: &SimulatedCrowd,
    now: Timestamp,
) -> Result<()> {
    actor.require_role(store, &study.name, Role::Organiser).await?;
    // First, since what an interruption leaves is kept.
    let action = format!("simulated participants in the cohort {cohort}");
    accounts::audit(store, actor, Some(&study.name), &action, now).await?;
    fill(store, study.id, cohort, participants, crowd, now).await
}

pub(crate) async fn fill(
    store: &Store,
    study: StudyId,
    cohort: &str,
    participants: usize,
    crowd: &SimulatedCrowd,
    now: Timestamp,
) -> Result<()> {
    crowd.check()?;
    if participants > MAX_PARTICIPANTS {
        return Err(Error::invalid(format!("simulate at most {} participants.", grouped(MAX_PARTICIPANTS))));
    }
    let mut truth = GroundTruth::new(crowd.seed, crowd.agreement);
    let mut panel = SimulatedPanel::new(crowd, participants);
    let mut arrivals = None;
    loop {
        let (mut db, cohort) = lock(store, study, cohort).await?;
        if !is_as_left(&mut db, &cohort, crowd, arrivals.as_ref()).await? {
            check_crowd(&mut db, &cohort, crowd).await?;
            arrivals = None;
        }
        let is_done = match cohort.settings.panel {
            Some(_) => panel.fill_batch(&mut db, &cohort, &mut truth, now).await?,
            None => {
                fill_batch(&mut db, (&cohort, &mut arrivals), participants, crowd, &mut truth, now).await?
            }
        };
        db.commit().await?;
        if is_done {
            return Ok(());
        }
        store.give_way().await;
    }
}

/// Removes a simulated cohort's participants, and gives their number.
pub async fn clear(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    name: &str,
    now: Timestamp,
) -> Result<usize> {
    actor.require_role(store, &study.name, Role::Organiser).await?;

    let (mut db, cohort) = lock(store, study.id, name).await?;
    let removed = db.delete_simulated_sittings(cohort.id).await?;
    db.delete_unused_drawn_forms(study.id).await?;
    db.forget_tally(cohort.id).await?;

    if removed > 0 {
        actor
            .record(&mut db, Some(&study.name), &format!("cleared the simulated cohort {name}"), now)
            .await?;
    }
    db.commit().await?;
    Ok(removed)
}

async fn lock(store: &Store, study: StudyId, cohort: &str) -> Result<(Db, StoredCohort)> {
    let mut db = store.write().await?;
    db.lock_study(study).await?;
    let cohort = db.cohort_named(study, cohort).await?;
    if cohort.settings.kind != CohortKind::Simulated {
        return Err(Error::invalid(format!(
            "`{}` is a cohort of people. Simulate into one of kind \"simulated\".",
            cohort.settings.name
        )));
    }
    Ok((db, cohort))
}

async fn check_crowd(db: &mut Db, cohort: &StoredCohort, crowd: &SimulatedCrowd) -> Result<()> {
    let (started, _) = db.starts(cohort.id).await?;
    if started > 0 && db.sitting_by_entry_key(&crowd.entry_key(cohort, 0)).await?.is_none() {
        return Err(Error::invalid(format!(
            "`{}` was filled with another seed or agreement, under which its items had other true answers. \
             Give the same again, or clear it.",
            cohort.settings.name
        )));
    }
    Ok(())
}

/// Whether nobody else has filled or cleared the cohort since the last of `arrivals`.
async fn is_as_left(
    db: &mut Db,
    cohort: &StoredCohort,
    crowd: &SimulatedCrowd,
    arrivals: Option<&Arrivals>,
) -> Result<bool> {
    let Some(last) = arrivals.and_then(|it| it.started.checked_sub(1)) else { return Ok(false) };
    Ok(db.sitting_by_entry_key(&crowd.entry_key(cohort, last)).await?.is_some()
        && db.sitting_by_entry_key(&crowd.entry_key(cohort, last + 1)).await?.is_none())
}

/// Tells whether the cohort needs no more. `kept` goes from one batch to the next.
async fn fill_batch(
    db: &mut Db,
    (cohort, kept): (&StoredCohort, &mut Option<Arrivals>),
    participants: usize,
    crowd: &SimulatedCrowd,
    truth: &mut GroundTruth,
    now: Timestamp,
) -> Result<bool> {
    let began = Instant::now();
    while began.elapsed() < BATCH_TIME {
        let arrivals = match kept.take().filter(|arrivals| arrivals.is_fresh(cohort)) {
            Some(arrivals) => kept.insert(arrivals),
            None => kept.insert(Arrivals::load(db, cohort, participants, now).await?),
        };
        if arrivals.started >= participants {
            return Ok(true);
        }

        let mut participant = SimulatedParticipant::new(crowd, arrivals.started);
        let Some(arrival) = arrivals.next(db, participant.delay()).await? else { return Ok(true) };
        let key = crowd.entry_key(cohort, arrivals.started);
        let mut begun = entry::begin(db, cohort, &arrivals.loads, String::new(), &key, arrival).await?;
        if begun == Err(EntryRefusal::Awaited) {
            // By now, those who left have timed out.
            super::adaptive::update_tally(db, cohort.id, now).await?;
            begun = entry::begin(db, cohort, &arrivals.loads, String::new(), &key, arrival).await?;
        }
        let Ok(mut sitting) = begun else { return Ok(true) };

        db.set_pseudonym(sitting.id, &participant.kind.pseudonym(&secret::letters(10)?)).await?;
        let form = db.form(sitting.form).await?;
        let sheet = participant.sit(&mut sitting, &form, truth)?;
        db.save_sitting(&sitting, &sheet).await?;
        arrivals.count(&sitting);
    }
    Ok(false)
}
