//! Erasing one participant, and purging a study's recruitment ids. Each is one transaction with its entry in
//! the audit log, which names nobody but by pseudonym.

mod reasons;

use std::collections::HashSet;

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::id::StudyId;
use tacit_base::text::words::{counted, listed};
use tacit_forms::definition::{CohortKind, StudyState};
use tacit_store::deleting::SittingScope;
use tacit_store::studies::Study;
use tacit_store::{Db, DeletionTraces, Store};

use self::reasons::IdMatcher;
use crate::accounts::{Actor, Rank, Role};
use crate::studies::fieldwork::tally_group::TallyGroup;
use crate::studies::fieldwork::{adaptive, closing};
use crate::studies::participants::{participant_lookup, screening};

/// What a study holds of one person.
#[derive(Debug, Serialize)]
pub struct PersonalData {
    /// `None` for someone who was invited or sent, and never started.
    pub participant: Option<String>,
    pub recruitment_id: Option<String>,
    pub invitations: usize,
    /// Whether an imported export of a recruitment service has them.
    pub has_submission: bool,
    /// Whether they are on the approval list, from which erasing takes them.
    pub approved: bool,
}

/// How many recruitment ids a study holds.
#[derive(Debug, Serialize)]
pub struct HeldIds {
    pub recruitment_ids: usize,
    pub invitations: usize,
}

#[derive(Debug, Serialize)]
pub struct PurgeResult {
    #[serde(flatten)]
    pub held: HeldIds,
    /// The free-text answers in which someone typed one of the ids. A purge changes no answer.
    pub answers_with_ids: Vec<String>,
    #[serde(rename = "warning")]
    pub traces: DeletionTraces,
}

/// `name` is a pseudonym, a recruitment id or a completion code.
pub async fn person(store: &Store, actor: Actor<'_>, study: &Study, name: &str) -> Result<PersonalData> {
    actor.require_role(store, &study.name, Role::Organiser).await?;
    find_person(&mut store.read().await?, study.id, name).await
}

/// The names of the studies, and of the annotation studies, that hold this recruitment id.
pub async fn studies_with_id(
    store: &Store,
    actor: Actor<'_>,
    id: &str,
) -> Result<(Vec<String>, Vec<String>)> {
    actor.require_rank(Rank::Administrator)?;
    store.read().await?.studies_with_id(id).await
}

async fn find_person(db: &mut Db, study: StudyId, name: &str) -> Result<PersonalData> {
    let Some(pseudonym) = participant_lookup::find(db, study, name).await? else {
        let recruitment_id = Some(name.trim().to_owned());
        let has_submission = db.count_submissions_of(study, name).await? > 0;
        return match db.count_invitations_of(study, name).await? {
            0 if !has_submission => Err(participant_lookup::nobody(name)),
            invitations => Ok(PersonalData {
                participant: None,
                recruitment_id,
                invitations,
                has_submission,
                approved: false,
            }),
        };
    };

    let (sitting, _) = db.sitting_by_pseudonym(study, &pseudonym).await?;
    let sitting = db.participant(sitting).await?;
    let cohort = db.cohort(sitting.cohort).await?.settings;
    if cohort.kind != CohortKind::People {
        return Err(Error::invalid(format!(
            "{pseudonym} is made up. To be rid of them, clear the simulated cohort `{}`.",
            cohort.name
        )));
    }

    let recruitment_id = db.recruitment_id(sitting.id).await?;
    let mut invitations = 0;
    let mut has_submission = false;
    if let Some(id) = &recruitment_id {
        has_submission = db.count_submissions_of(study, id).await? > 0;
        // A Sona id is kept apart from the same number on an invitation, which is someone else's.
        let owner = db.sitting_of_person(study, &id.to_lowercase()).await?;
        if owner.is_some_and(|(token, _)| token == sitting.token) {
            invitations = db.count_invitations_of(study, id).await?;
        }
    }
    Ok(PersonalData {
        participant: Some(pseudonym),
        recruitment_id,
        invitations,
        has_submission,
        approved: sitting.is_approved(&cohort),
    })
}

/// Deletes the person's sitting, recruitment id and invitations, and takes what was written about them out of
/// the audit log and other sittings' reasons.
pub async fn erase(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    name: &str,
    now: Timestamp,
) -> Result<(PersonalData, DeletionTraces)> {
    actor.require_role(store, &study.name, Role::Organiser).await?;

    let mut db = store.write().await?;
    db.lock_study(study.id).await?;
    let person = find_person(&mut db, study.id, name).await?;
    if let Some(pseudonym) = &person.participant {
        delete_sitting(&mut db, study.id, pseudonym, now).await?;
    }
    if let Some(id) = person.recruitment_id.as_ref().filter(|_| person.invitations > 0) {
        db.delete_invitations_of(study.id, id).await?;
    }
    if let Some(id) = &person.recruitment_id {
        db.delete_submissions_of(study.id, id).await?;
    }

    let ids = IdMatcher::new(&person.recruitment_id);
    let erased = person.participant.as_deref();
    reasons::redact(&mut db, study, &ids, |pseudonym| Some(pseudonym) == erased).await?;
    actor.record(&mut db, Some(&study.name), &format!("erased {}", person.label()), now).await?;
    db.commit().await?;
    Ok((person, store.vacuum().await))
}

async fn delete_sitting(db: &mut Db, study: StudyId, pseudonym: &str, now: Timestamp) -> Result<()> {
    let (sitting, _) = db.sitting_by_pseudonym(study, pseudonym).await?;
    // A tally has their votes, so it is counted again without them.
    let cohort = db.cohort(sitting.cohort).await?;
    TallyGroup::load(db, &cohort).await?.forget(db).await?;
    db.remember_erased_response(sitting.id).await?;
    match sitting.expert {
        Some(expert) => db.delete_expert(expert).await?,
        None => db.delete_sittings(SittingScope::One(sitting.id)).await?,
    }
    db.delete_unused_drawn_forms(study).await?;
    adaptive::update_tally(db, sitting.cohort, now).await.map(drop)
}

/// What [`purge_ids`] would delete. Refused while people can still take part.
pub async fn held_ids(store: &Store, actor: Actor<'_>, study: &Study, now: Timestamp) -> Result<HeldIds> {
    actor.require_role(store, &study.name, Role::Owner).await?;
    let mut db = store.read().await?;
    check_purgeable(&mut db, study, now).await?;
    count_ids(&mut db, study.id).await
}

/// Deletes every recruitment id and invitation of the study. Answers and decisions stay, under their pseudonyms.
pub async fn purge_ids(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    now: Timestamp,
) -> Result<PurgeResult> {
    actor.require_role(store, &study.name, Role::Owner).await?;
    let texts = screening::list(store, study.id).await?;

    let mut db = store.write().await?;
    db.lock_study(study.id).await?;
    let study = &db.study_with_id(study.id).await?;
    check_purgeable(&mut db, study, now).await?;
    let (held, ids) = all_ids(&mut db, study.id).await?;
    db.delete_recruitment_ids(study.id).await?;
    reasons::redact(&mut db, study, &ids, |_| false).await?;
    actor.record(&mut db, Some(&study.name), &format!("purged {}", held.in_words()), now).await?;
    db.commit().await?;

    let traces = store.vacuum().await;
    let with_ids = texts.into_iter().filter(|text| ids.are_in(&text.text));
    Ok(PurgeResult { held, answers_with_ids: with_ids.map(|text| text.id).collect(), traces })
}

/// Without the ids nobody could be paid, or kept from taking part twice.
async fn check_purgeable(db: &mut Db, study: &Study, now: Timestamp) -> Result<()> {
    let Study { name, state, .. } = study;
    match state {
        StudyState::Draft | StudyState::Closed => closing::refuse_during_grace(db, study, now).await,
        StudyState::Open | StudyState::Paused => Err(Error::invalid(format!(
            "`{name}` is {}, so people can still finish and need their pay. Close it first, and pay everyone.",
            state.as_str()
        ))),
    }
}

/// Of those who started, were invited, or are in a service's export.
pub(crate) async fn count_ids(db: &mut Db, study: StudyId) -> Result<HeldIds> {
    Ok(all_ids(db, study).await?.0)
}

async fn all_ids(db: &mut Db, study: StudyId) -> Result<(HeldIds, IdMatcher)> {
    let recruited = db.recruitment_ids(study).await?;
    let mut invited = Vec::new();
    let mut sent = Vec::new();
    for cohort in db.cohorts(study).await? {
        invited.extend(db.invitations(cohort.id).await?.into_iter().map(|it| it.recruitment_id));
        sent.extend(db.submissions(cohort.id).await?.into_keys());
    }
    let people: HashSet<String> = recruited.values().chain(&sent).map(|id| id.to_lowercase()).collect();
    let held = HeldIds { recruitment_ids: people.len().max(recruited.len()), invitations: invited.len() };
    Ok((held, IdMatcher::new(recruited.values().chain(&invited).chain(&sent))))
}

impl PersonalData {
    /// Names them without their id.
    pub fn label(&self) -> &str {
        self.participant.as_deref().unwrap_or(if self.invitations > 0 {
            "someone who was invited"
        } else {
            "someone who never started"
        })
    }
}

impl HeldIds {
    pub fn in_words(&self) -> String {
        let ids = self.recruitment_ids;
        let invitations = self.invitations;
        format!("{} and {}", counted(ids, "recruitment id"), counted(invitations, "invitation"))
    }
}

impl PurgeResult {
    pub fn summary_message(&self) -> String {
        let news = format!("Purged {}.", self.held.in_words());
        match self.answers_with_ids.as_slice() {
            [] => news,
            answers => format!(
                "{news} An id is still in {}, as it was typed: {}. Screen them before any release, or erase \
                 their authors.",
                counted(answers.len(), "free-text answer"),
                listed(answers)
            ),
        }
    }
}

/// For a study that is being deleted: no reason about any of its participants stays in the audit log.
pub(crate) async fn erase_logged_reasons(db: &mut Db, study: &Study) -> Result<()> {
    reasons::redact(db, study, &IdMatcher::default(), |_| true).await
}
