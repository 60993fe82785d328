//! Deleting a study, with all that only it uses. Its runs stay: they are the whole server's, and cost money.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::{counted, listed};
use tacit_forms::definition::{CohortKind, Draft, StudyState};
use tacit_store::jobs::JobSubject;
use tacit_store::studies::Study;
use tacit_store::{Db, DeletionTraces, Store};

use super::erasing;
use crate::accounts::{Actor, Role};
use crate::studies::fieldwork::closing;

/// What would be lost with a study.
#[derive(Debug, Serialize)]
pub struct StudyContents {
    /// Of people.
    pub sittings: usize,
    pub simulated_sittings: usize,
    pub model_cohorts: usize,
    pub judges: usize,
    /// The runs that no other study uses. They stay.
    pub unused_runs: Vec<String>,
}

/// What the audit log calls a study once it is deleted, so that a new one of its name starts with an empty log.
fn name_in_log(name: &str) -> String {
    format!("{name} (deleted)")
}

/// Where the audit log has the entries of the study called `name`, which may have been deleted.
pub async fn logged_as(db: &mut Db, name: &str) -> Result<String> {
    let Err(missing) = db.study(name).await else { return Ok(name.to_owned()) };
    for logged in [name_in_log(name), name.to_owned()] {
        if !name.is_empty() && !db.audit(Some(&logged), i64::MAX, 1).await?.is_empty() {
            return Ok(logged);
        }
    }
    Err(missing)
}

/// Refuses a study that [`delete`] would refuse.
async fn contents(db: &mut Db, study: &Study, now: Timestamp) -> Result<StudyContents> {
    if study.state == StudyState::Open {
        let name = &study.name;
        return Err(Error::invalid(format!(
            "`{name}` is open, so people may be answering it. Close it first, in the console or with \
             `tacit study close {name}`."
        )));
    }
    closing::refuse_during_grace(db, study, now).await?;
    if is_worked_on(db, study).await? {
        return Err(Error::invalid(format!(
            "a model is sitting `{}`, judging its rows or suggesting its codes. Stop it first, and give it a second.",
            study.name
        )));
    }

    let mut sittings = 0;
    let mut simulated_sittings = 0;
    for cohort in db.cohorts(study.id).await? {
        let is_people = cohort.settings.kind == CohortKind::People;
        *(if is_people { &mut sittings } else { &mut simulated_sittings }) += db.starts(cohort.id).await?.0;
    }
    let (own, others): (Vec<_>, Vec<_>) =
        db.all_drafts().await?.into_iter().partition(|(name, _)| *name == study.name);
    let runs = |drafts: Vec<(String, Draft)>| -> BTreeSet<String> {
        drafts.into_iter().flat_map(|(_, draft)| draft.definition.runs).collect()
    };
    let unused_runs = (&runs(own) - &runs(others)).into_iter().collect();
    let model_cohorts = db.model_cohorts(study.id).await?.len();
    let judges = db.judges(study.id).await?.len();
    Ok(StudyContents { sittings, simulated_sittings, model_cohorts, judges, unused_runs })
}

/// What [`delete`] would delete. Refuses a study that it would refuse.
pub async fn preview(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    now: Timestamp,
) -> Result<StudyContents> {
    actor.require_role(store, &study.name, Role::Owner).await?;
    contents(&mut store.read().await?, study, now).await
}

pub async fn delete(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    now: Timestamp,
) -> Result<(StudyContents, DeletionTraces)> {
    actor.require_role(store, &study.name, Role::Owner).await?;

    // Its members and the invitations to its team go too.
    let mut db = store.write_accounts().await?;
    db.lock_study(study.id).await?;
    let study = &db.study_with_id(study.id).await?;
    let name = &study.name;
    let contents = contents(&mut db, study, now).await?;

    erasing::erase_logged_reasons(&mut db, study).await?;
    delete_own_tables(&mut db, name).await?;
    db.delete_study(study.id).await?;

    // What refers to the study by name must not pass to the next one of that name.
    db.delete_links(now, |link| link.purpose.study() == Some(name.as_str())).await?;
    withdraw_as_questionnaire(&mut db, name).await?;
    let action = format!("deleted the study, with {}", counted(contents.sittings, "sitting"));
    actor.record(&mut db, Some(name), &action, now).await?;
    db.rename_in_audit(name, &name_in_log(name)).await?;
    db.commit().await?;
    Ok((contents, store.vacuum().await))
}

/// A table that was replaced before it was published, or only checked, has no link to its study. So all go that
/// no other study uses, but for another file that someone has just uploaded.
async fn delete_own_tables(db: &mut Db, study: &str) -> Result<()> {
    let tables = db.lock_item_tables().await?;
    let (own, others): (Vec<_>, Vec<_>) =
        db.all_drafts().await?.into_iter().partition(|(name, _)| name == study);
    let is_own_file = |file: &str| {
        own.iter().any(|(_, draft)| draft.definition.table.as_ref().is_some_and(|it| it.file == file))
    };
    for (digest, is_claimed) in tables {
        let is_used = others.iter().any(|(_, draft)| draft.table.as_ref() == Some(&digest));
        if !is_used && (is_claimed || is_own_file(&db.item_table(&digest).await?.file)) {
            db.delete_item_table(&digest).await?;
        }
    }
    Ok(())
}

async fn is_worked_on(db: &mut Db, study: &Study) -> Result<bool> {
    let mut subjects = vec![JobSubject::Coding(study.id)];
    subjects.extend(db.model_cohorts(study.id).await?.iter().map(|cohort| JobSubject::Sittings(cohort.id)));
    subjects.extend(db.judges(study.id).await?.iter().map(|judge| JobSubject::Judge(judge.id)));
    Ok(db.jobs().await?.iter().any(|job| job.is_held() && subjects.contains(&job.subject)))
}

/// Annotators are no longer led to the study.
async fn withdraw_as_questionnaire(db: &mut Db, name: &str) -> Result<()> {
    for annotated in db.annotation_studies().await? {
        if annotated.settings.questionnaire.as_deref() == Some(name) {
            let mut annotated = db.lock_annotation_study(annotated.id).await?;
            annotated.settings.questionnaire = None;
            db.update_annotation_study(&annotated).await?;
        }
    }
    Ok(())
}

impl StudyContents {
    pub fn in_words(&self) -> String {
        let others = [
            (self.simulated_sittings, "simulated sitting"),
            (self.model_cohorts, "model cohort"),
            (self.judges, "judge"),
        ];
        let others =
            others.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun));
        listed([format!("{} of people", counted(self.sittings, "sitting"))].into_iter().chain(others))
    }
}
