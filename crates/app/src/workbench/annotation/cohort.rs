//! A study's annotators, and the tasks that they are given.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::id::DocumentId;
use tacit_base::secret;
use tacit_base::text::words::counted;
use tacit_files::tabular;
use tacit_files::tabular::WithNotes;
use tacit_files::tabular::write::{OutputCell, TableFormat, TableWriter};
use tacit_items::adjudication::assignment::AssignmentSlot;
use tacit_items::adjudication::pseudonym;
use tacit_store::{Db, DeletionTraces, Store};

use super::{AnnotationStudy, AnnotationTask, Annotator};
use crate::studies::invitations;
use crate::studies::invitations::InvitationResult;

const MAX_ANNOTATORS: usize = 1000;
const MAX_IDENTITY_CHARS: usize = 254;

#[derive(Debug, Serialize)]
pub struct AnnotatorLink {
    pub annotator: String,
    pub id: String,
    pub link: String,
}

#[derive(Debug, Serialize)]
pub struct AssignmentResult {
    pub tasks: usize,
    /// The places that are left, for want of annotators.
    pub unfilled: usize,
}

/// Adds everyone in a list of emails or other ids, or nobody if a line is wrong. Tacit sends no mail.
pub async fn invite(
    store: &Store,
    study: &AnnotationStudy,
    file_name: &str,
    bytes: &[u8],
) -> Result<InvitationResult> {
    add(store, study, file_name, tabular::column::read(file_name, bytes, &invitations::COLUMNS)?).await
}

/// As [`invite`], with each id taken as it is.
pub async fn invite_typed(
    store: &Store,
    study: &AnnotationStudy,
    ids: impl Iterator<Item = &str>,
) -> Result<InvitationResult> {
    let value = (1..).zip(ids.map(|id| id.trim().to_owned())).filter(|(_, id)| !id.is_empty()).collect();
    add(store, study, "The list", WithNotes { value, notes: Vec::new() }).await
}

async fn add(
    store: &Store,
    study: &AnnotationStudy,
    file_name: &str,
    people: WithNotes<Vec<(usize, String)>>,
) -> Result<InvitationResult> {
    let WithNotes { value: people, notes } = people;
    let mut db = store.write().await?;
    db.lock_annotation_study(study.id).await?;
    let earlier = db.annotators(study.id).await?;
    let mut known: HashSet<String> =
        earlier.iter().filter_map(|it| Some(it.identity.as_ref()?.to_lowercase())).collect();
    let mut invited = InvitationResult { notes, ..InvitationResult::default() };
    for (line, identity) in people {
        if identity.chars().count() > MAX_IDENTITY_CHARS || identity.contains(char::is_control) {
            let problem = format!("an id is one line of up to {MAX_IDENTITY_CHARS} characters.");
            return Err(Error::invalid(format!("{file_name}, line {line}: {problem}")));
        }
        if !known.insert(identity.to_lowercase()) {
            invited.already_invited += 1;
            continue;
        }
        invited.added += 1;
        let number = earlier.len() + invited.added;
        if number > MAX_ANNOTATORS {
            return Err(Error::invalid(format!("a study holds {}.", counted(MAX_ANNOTATORS, "annotator"))));
        }
        db.insert_annotator(study.id, number as u32, &identity, &secret::token()?).await?;
    }
    db.commit().await.map(|()| invited)
}

/// Everyone who has not left, with the `address` of their token.
pub async fn links(
    store: &Store,
    study: &AnnotationStudy,
    address: impl Fn(&str) -> String,
) -> Result<Vec<AnnotatorLink>> {
    let present =
        store.read().await?.annotators(study.id).await?.into_iter().filter(|it| it.left_at.is_none());
    let link = |it: Annotator| AnnotatorLink {
        annotator: pseudonym(it.number),
        link: address(&it.token),
        id: it.identity.unwrap_or_default(),
    };
    Ok(present.map(link).collect())
}

/// For a mail merge.
pub fn links_csv(links: &[AnnotatorLink]) -> Result<Vec<u8>> {
    let mut writer = TableWriter::new(TableFormat::Csv, Vec::new(), &["annotator", "id", "link"])?;
    for AnnotatorLink { annotator, id, link } in links {
        writer.row(&[OutputCell::Text(annotator), OutputCell::Text(id), OutputCell::Text(link)])?;
    }
    writer.finish()
}

/// By pseudonym or identity.
pub async fn named(db: &mut Db, study: &AnnotationStudy, name: &str) -> Result<Annotator> {
    let annotators = db.annotators(study.id).await?;
    let by_pseudonym = annotators.iter().find(|it| pseudonym(it.number).eq_ignore_ascii_case(name));
    let by_identity = || {
        annotators
            .iter()
            .find(|it| it.identity.as_ref().is_some_and(|it| !it.is_empty() && it.eq_ignore_ascii_case(name)))
    };
    let missing =
        || Error::not_found(format!("the study has no annotator `{name:.80}`. They go by A1, A2 and so on."));
    by_pseudonym.or_else(by_identity).cloned().ok_or_else(missing)
}

/// Brings every document up to its number of annotators. No task that exists is changed.
pub async fn assign(store: &Store, study: &AnnotationStudy) -> Result<AssignmentResult> {
    let mut db = store.write().await?;
    let design = db.lock_annotation_study(study.id).await?.settings.design;
    let (documents, annotators) = (db.annotation_documents(study.id).await?, db.annotators(study.id).await?);
    let available: Vec<bool> = annotators.iter().map(|it| it.left_at.is_none()).collect();
    if documents.is_empty() || !available.contains(&true) {
        return Err(Error::invalid("add documents and annotators first."));
    }
    let slot = |task: &AnnotationTask| {
        let document = documents.iter().position(|it| it.id == task.document)?;
        Some(AssignmentSlot {
            document,
            annotator: annotators.iter().position(|it| it.id == task.annotator)?,
            mode: task.mode,
        })
    };
    let existing: Vec<AssignmentSlot> = db.tasks(study.id, None).await?.iter().filter_map(slot).collect();
    let genres: Vec<&str> = documents.iter().map(|document| document.genre.as_str()).collect();
    let new = design.assign(&genres, &available, &existing);
    for slot in &new {
        db.insert_task(documents[slot.document].id, annotators[slot.annotator].id, slot.mode).await?;
    }
    let filled = |document| existing.iter().chain(&new).filter(|slot| slot.document == document).count();
    let unfilled =
        (0..documents.len()).map(|document| design.per_document.saturating_sub(filled(document))).sum();
    db.commit().await.map(|()| AssignmentResult { tasks: new.len(), unfilled })
}

/// Frees their unfinished tasks for others. To `erase` also deletes what they handed in, and who they are.
pub async fn remove(store: &Store, annotator: &Annotator, erase: bool, now: Timestamp) -> Result<()> {
    let mut db = store.write().await?;
    let mut annotator = locked(&mut db, annotator).await?;
    for task in db.tasks(annotator.study, Some(annotator.id)).await? {
        if erase || task.finished_at.is_none() {
            db.delete_task(&task).await?;
        }
    }
    annotator.left_at.get_or_insert(now);
    annotator.identity.take_if(|_| erase);
    db.update_annotator(&annotator).await?;
    db.commit().await?;
    store.forget_overwritten().await;
    Ok(())
}

/// Forgets who the annotators of a closed study are, and gives their number. Their work stays, and so do their
/// links, so that they can still withdraw.
pub async fn purge_ids(store: &Store, study: &AnnotationStudy) -> Result<(usize, DeletionTraces)> {
    let mut db = store.write().await?;
    if db.lock_annotation_study(study.id).await?.closed_at.is_none() {
        return Err(Error::invalid("the study is open. Close it first, and pay everyone."));
    }
    let mut named = db.annotators(study.id).await?;
    named.retain(|it| it.identity.as_ref().is_some_and(|identity| !identity.is_empty()));
    for annotator in &mut named {
        annotator.identity = Some(String::new());
        db.update_annotator(annotator).await?;
    }
    db.commit().await?;
    Ok((named.len(), store.vacuum().await))
}

/// For a link that has reached the wrong person. The old one stops working.
pub async fn renew_link(store: &Store, annotator: &Annotator) -> Result<String> {
    let mut db = store.write().await?;
    let renewed = Annotator { token: secret::token()?, ..locked(&mut db, annotator).await? };
    db.update_annotator(&renewed).await?;
    db.commit().await.map(|()| renewed.token)
}

/// Lets the annotator go on with a task that they handed in.
pub async fn reopen(store: &Store, annotator: &Annotator, document: DocumentId) -> Result<()> {
    let mut db = store.write().await?;
    if locked(&mut db, annotator).await?.left_at.is_some() {
        return Err(Error::invalid(format!("{} has left the study.", pseudonym(annotator.number))));
    }
    let tasks = db.tasks(annotator.study, Some(annotator.id)).await?;
    let finished = tasks.iter().find(|task| task.document == document && task.finished_at.is_some());
    let missing =
        || Error::invalid(format!("{} has not handed in that document.", pseudonym(annotator.number)));
    db.finish_workbench(finished.and_then(|task| task.workbench).ok_or_else(missing)?, None).await?;
    db.commit().await
}

impl AssignmentResult {
    pub fn summary_message(&self) -> String {
        let news = format!("Assigned {}.", counted(self.tasks, "task"));
        match self.unfilled {
            0 => news,
            left => format!("{news} Add annotators to fill the other {}.", counted(left, "place")),
        }
    }
}

/// The annotator as they are now, with their study locked.
async fn locked(db: &mut Db, annotator: &Annotator) -> Result<Annotator> {
    let study = db.lock_annotation_study(annotator.study).await?;
    named(db, &study, &pseudonym(annotator.number)).await
}
