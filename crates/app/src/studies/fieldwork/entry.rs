//! From a link to a sitting: who may start, and on which form.

use std::sync::Arc;

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::id::{ExpertId, FormId};
use tacit_base::{digest, secret};
use tacit_forms::definition::{Cohort, CohortKind, EntryMethod, StudyState};
use tacit_forms::form;
use tacit_forms::panel::FormProgress;
use tacit_forms::sitting::{Review, Sitting};
use tacit_store::fieldwork::recruits::Recruit;
use tacit_store::studies::cohorts::{PlaceCounts, StoredCohort};
use tacit_store::studies::forms::{FormEntry, PublishedForm};
use tacit_store::{Db, Store};

use super::admission::{Admission, EntryRefusal};
use super::form_loads::FormLoads;
use super::panel::shares;
use super::{adaptive, recruitment};

/// What a cohort's link or a personal invitation leads to.
pub struct EntryPoint {
    pub cohort: StoredCohort,
    /// Markdown.
    pub consent: String,
    /// It sets the wording of the pages before a form is assigned, and the time that they promise.
    pub longest_form: Arc<PublishedForm>,
    /// Whose personal link this is.
    pub invited: Option<Recruit>,
}

/// What the consent page promises an expert.
pub struct OfferedShare {
    pub items: usize,
    pub minutes: u32,
}

pub async fn find_entry_point(store: &Store, link: &str) -> Result<EntryPoint> {
    let unknown = || Error::not_found("This link leads to no study. Check that you have all of it.");
    let mut db = store.read().await?;
    let (cohort, invited) = match db.cohort_by_link(link).await? {
        Some(cohort) => (cohort, None),
        None => {
            let invitation = db.invitation(link).await?.ok_or_else(unknown)?;
            let invited =
                recruitment::recruit(EntryMethod::Invitation, &invitation.recruitment_id, Some(link));
            (db.cohort(invitation.cohort).await?, invited)
        }
    };

    if cohort.settings.kind != CohortKind::People {
        return Err(unknown());
    }
    let Some(longest_form) = longest_form(&mut db, &cohort).await? else {
        return Err(Error::not_found("This study has not opened yet. Please try again later."));
    };
    let consent = db.consent(cohort.study, cohort.study_version).await?;
    Ok(EntryPoint { consent, longest_form, cohort, invited })
}

/// The settings of the cohort with this link, if its study was never published.
pub async fn unpublished_cohort(store: &Store, link: &str) -> Result<Option<Cohort>> {
    let cohort = store.read().await?.cohort_by_link(link).await?;
    Ok(cohort.filter(|cohort| cohort.study_version == 0).map(|cohort| cohort.settings))
}

/// What opening the link leads to. It starts nothing, so a mail scanner takes no place.
pub async fn check_admission(
    store: &Store,
    entry_point: &EntryPoint,
    recruit: Option<&Recruit>,
    now: Timestamp,
) -> Result<Admission> {
    let mut db = store.read().await?;
    if let Some(outcome) = returning(&mut db, entry_point, recruit).await? {
        return Ok(outcome.map_or_else(Admission::Refused, Admission::Admitted));
    }

    let places = if entry_point.cohort.settings.quota.is_some() {
        db.places(&entry_point.cohort, now).await?
    } else {
        Vec::new()
    };

    drop(db);
    let mut refused = refusal(entry_point, entry_point.cohort.study_state, &places, now);
    if refused.is_none() && adaptive::length(&entry_point.cohort, &entry_point.longest_form).is_some() {
        refused = adaptive::refusal(store, &entry_point.cohort, PlaceCounts::all_held(&places), now).await?;
    }
    if refused.is_none() && share(store, entry_point).await?.is_some_and(|share| share.items == 0) {
        refused = Some(EntryRefusal::Settled);
    }
    Ok(refused.map_or(Admission::Welcome, Admission::Refused))
}

/// What an expert who has not started would get. `None` unless this is a personal link to a panel.
pub async fn share(store: &Store, entry_point: &EntryPoint) -> Result<Option<OfferedShare>> {
    let Some(link) = entry_point.panel_link() else { return Ok(None) };
    shares::refresh(store, &entry_point.cohort).await?;
    let mut db = store.read().await?;
    let Some(expert) = db.invited_expert(link).await? else { return Ok(None) };
    let (_, items) = db.share_size(expert).await?;

    let PublishedForm { form, key, .. } = &*entry_point.longest_form;
    let forms = items as f64 / FormProgress::items_on(form, key).max(1) as f64;
    Ok(Some(OfferedShare { items, minutes: form::whole_minutes(forms * form.estimated_seconds(&[])) }))
}

/// Starts a sitting for someone who has consented, and gives its token. The same `entry_key` leads to the same sitting again.
pub async fn enter(
    store: &Store,
    entry_point: &EntryPoint,
    recruit: Option<&Recruit>,
    entry_key: &str,
    now: Timestamp,
) -> Result<Result<String, EntryRefusal>> {
    let cohort = &entry_point.cohort;
    let entry_key = stored_key(entry_point, recruit, entry_key);
    let mut db = store.write().await?;
    let (state, _) = db.lock_study(cohort.study).await?;

    if let Some(sitting) = db.sitting_by_entry_key(&entry_key).await? {
        return Ok(Ok(sitting.token));
    }
    if let Some(outcome) = returning(&mut db, entry_point, recruit).await? {
        return Ok(outcome);
    }

    // A drawn form does not depend on how the places are spread.
    let needs_places =
        cohort.settings.quota.is_some() || adaptive::length(cohort, &entry_point.longest_form).is_none();
    let places = if needs_places { db.places(cohort, now).await? } else { Vec::new() };
    if let Some(refusal) = refusal(entry_point, state, &places, now) {
        return Ok(Err(refusal));
    }

    let consent = entry_point.consent_version();
    let begun = match entry_point.panel_link() {
        Some(link) => {
            let cohort = shares::update(&mut db, cohort.id).await?;
            match db.invited_expert(link).await? {
                Some(expert) => begin_share(&mut db, &cohort, expert, consent, &entry_key, now).await?,
                None => Err(EntryRefusal::NeedsInvitation),
            }
        }
        None => {
            let loads = FormLoads::new(&mut db, cohort, &places).await?;
            begin(&mut db, cohort, &loads, consent, &entry_key, now).await?
        }
    };
    if let (Ok(sitting), Some(recruit)) = (&begun, recruit) {
        db.insert_recruit(cohort.study, sitting.id, recruit).await?;
    }
    db.commit().await?;
    Ok(begun.map(|sitting| sitting.token))
}

/// What [`enter`] gives someone who has started already, without starting anything.
pub async fn reenter(
    store: &Store,
    entry_point: &EntryPoint,
    recruit: Option<&Recruit>,
    entry_key: &str,
) -> Result<Option<Result<String, EntryRefusal>>> {
    let mut db = store.read().await?;
    match db.sitting_by_entry_key(&stored_key(entry_point, recruit, entry_key)).await? {
        Some(sitting) => Ok(Some(Ok(sitting.token))),
        None => returning(&mut db, entry_point, recruit).await,
    }
}

/// The sitting with this token, if it was started at this entry point and not withdrawn.
pub async fn earlier_sitting(
    store: &Store,
    entry_point: &EntryPoint,
    token: &str,
) -> Result<Option<Sitting>> {
    let sitting = store.read().await?.sitting_by_token(token).await?.map(|(sitting, _)| sitting);
    Ok(sitting.filter(|sitting| sitting.cohort == entry_point.cohort.id && sitting.withdrawn_at.is_none()))
}

/// Two people who send one copy of the consent page with different ids stay two people.
fn stored_key(entry_point: &EntryPoint, recruit: Option<&Recruit>, entry_key: &str) -> String {
    digest::sha256_hex(&format!(
        "{} {entry_key} {}",
        entry_point.cohort.id,
        recruit.map_or("", |recruit| &recruit.person)
    ))
}

/// Stores a new sitting on a form drawn for it, or in a cohort with fixed forms on the form that has the
/// fewest places held. The study must be locked.
pub(super) async fn begin(
    db: &mut Db,
    cohort: &StoredCohort,
    loads: &FormLoads,
    consent_version: String,
    entry_key: &str,
    now: Timestamp,
) -> Result<Result<Sitting, EntryRefusal>> {
    let length = match cohort.has_drawn_forms() {
        true => longest_form(db, cohort).await?.and_then(|longest| adaptive::length(cohort, &longest)),
        false => None,
    };
    let form = match length {
        Some(length) => match adaptive::draw(db, cohort, length, loads.held, now).await? {
            Ok(form) => form,
            Err(refusal) => return Ok(Err(refusal)),
        },
        None => loads.emptiest()?,
    };

    let mut sitting = new_sitting(cohort, form, consent_version, now)?;
    sitting.id = db.insert_sitting(&sitting, entry_key).await?;
    if length.is_some() {
        adaptive::update_tally(db, cohort.id, now).await?;
    }
    Ok(Ok(sitting))
}

/// Stores an expert's first sitting. The study must be locked, and the shares up to date.
pub(crate) async fn begin_share(
    db: &mut Db,
    cohort: &StoredCohort,
    expert: ExpertId,
    consent_version: String,
    entry_key: &str,
    now: Timestamp,
) -> Result<Result<Sitting, EntryRefusal>> {
    let Some(form) = shares::next_form(db, cohort, expert).await? else {
        return Ok(Err(EntryRefusal::Settled));
    };
    let mut sitting = Sitting { expert: Some(expert), ..new_sitting(cohort, form, consent_version, now)? };
    sitting.id = db.insert_sitting(&sitting, entry_key).await?;
    Ok(Ok(sitting))
}

pub(crate) fn longest(forms: &[FormEntry]) -> Option<&FormEntry> {
    forms.iter().max_by(|a, b| a.estimated_seconds.total_cmp(&b.estimated_seconds))
}

/// A sitting that is not stored yet.
pub(crate) fn new_sitting(
    cohort: &StoredCohort,
    form: FormId,
    consent_version: String,
    now: Timestamp,
) -> Result<Sitting> {
    Ok(Sitting {
        id: Default::default(),
        cohort: cohort.id,
        form,
        expert: None,
        part: 1,
        token: secret::token()?,
        pseudonym: format!("p-{}", secret::letters(10)?),
        consent_version,
        extras: cohort.settings.extras(),
        own_code: secret::letters(8)?.to_uppercase(),
        shown_code: None,
        started_at: now,
        last_seen_at: now,
        finished_at: None,
        withdrawn_at: None,
        page: 0,
        failed_checks: 0,
        failed_instructed: 0,
        failed_questions: Vec::new(),
        is_returned: false,
        is_id_purged: false,
        review: Review::default(),
    })
}

impl EntryPoint {
    /// The time that the consent page promises.
    pub fn minutes(&self) -> u32 {
        minutes(&self.cohort, &self.longest_form)
    }

    pub fn consent_version(&self) -> String {
        consent_version(&self.consent)
    }

    /// The token of the invitation, if it is to a panel.
    fn panel_link(&self) -> Option<&str> {
        self.cohort.settings.panel?;
        self.invited.as_ref()?.proof.as_deref()
    }
}

/// `None` until the study is published.
pub(crate) async fn longest_form(db: &mut Db, cohort: &StoredCohort) -> Result<Option<Arc<PublishedForm>>> {
    let forms = db.forms_of_version(cohort.study, cohort.study_version).await?;
    let Some(longest) = longest(&forms) else { return Ok(None) };
    db.form(longest.id).await.map(Some)
}

/// The time that the cohort's consent page promises.
pub(crate) fn minutes(cohort: &StoredCohort, longest: &PublishedForm) -> u32 {
    let drawn = adaptive::length(cohort, longest);
    let more = drawn.map_or(0.0, |length| length.seconds - longest.form.estimated_seconds(&[]));
    form::whole_minutes(longest.form.estimated_seconds(&cohort.settings.extras()) + more)
}

pub fn consent_version(consent: &str) -> String {
    digest::sha256_hex(consent).chars().take(12).collect()
}

/// `None` unless the person already has a sitting, in any cohort of the study.
async fn returning(
    db: &mut Db,
    entry_point: &EntryPoint,
    recruit: Option<&Recruit>,
) -> Result<Option<Result<String, EntryRefusal>>> {
    let Some(recruit) = recruit else { return Ok(None) };
    Ok(db.sitting_of_person(entry_point.cohort.study, &recruit.person).await?.map(|(token, proof)| {
        let proven = proof.is_some() && proof == recruit.proof;
        if proven { Ok(token) } else { Err(EntryRefusal::AlreadyStarted) }
    }))
}

fn refusal(
    entry_point: &EntryPoint,
    state: StudyState,
    places: &[PlaceCounts],
    now: Timestamp,
) -> Option<EntryRefusal> {
    let cohort = &entry_point.cohort.settings;
    let held = PlaceCounts::all_held(places);
    if state == StudyState::Closed || cohort.closes.is_some_and(|closes| closes.end() <= now) {
        Some(EntryRefusal::Closed)
    } else if state != StudyState::Open || cohort.opens.is_some_and(|opens| now < opens.start()) {
        Some(EntryRefusal::NotOpen)
    } else if cohort.entry == EntryMethod::Invitation && entry_point.invited.is_none() {
        Some(EntryRefusal::NeedsInvitation)
    } else if cohort.own_places().is_some_and(|quota| held >= i64::from(quota)) {
        Some(EntryRefusal::Full)
    } else {
        None
    }
}
