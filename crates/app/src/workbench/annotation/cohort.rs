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

use super::{AnnotationStudy, AnnotationTask, Annotator, AuditedAction, commit_audited, require_organiser};
use crate::accounts::Actor;
use crate::studies::fieldwork::invitations;
use crate::studies::fieldwork::invitations::InvitationResult;

pub const LINKS_IN_AUDIT_LOG: &str = "the annotators' links";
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

/// Emails or other ids, each with its line.
pub struct AnnotatorList {
    /// Names the list in errors.
    place: String,
    people: WithNotes<Vec<(usize, String)>>,
}

impl AnnotatorList {
    pub fn from_file(file_name: &str, bytes: &[u8]) -> Result<Self> {
        let people = tabular::column::read(file_name, bytes, &invitations::COLUMNS)?;
        Ok(Self { place: file_name.to_owned(), people })
    }

    /// Each id is taken as it is.
    pub fn typed<'a>(ids: impl Iterator<Item = &'a str>) -> Self {
        let value = (1..).zip(ids.map(|id| id.trim().to_owned())).filter(|(_, id)| !id.is_empty()).collect();
        Self { place: "The list".to_owned(), people: WithNotes { value, notes: Vec::new() } }
    }
}

/// Adds everyone in the list, or nobody if a line is wrong. Tacit sends no mail.
pub async fn invite(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    list: AnnotatorList,
    now: Timestamp,
) -> Result<InvitationResult> {
    require_organiser(actor, study)?;
    let AnnotatorList { place, people: WithNotes { value: people, notes } } = list;

    let mut db = store.write().await?;
    db.lock_annotation_study(study.id).await?;
    let earlier = db.annotators(study.id).await?;
    let mut known: HashSet<String> =
        earlier.iter().filter_map(|it| Some(it.identity.as_ref()?.to_lowercase())).collect();

    let mut invited = InvitationResult { notes, ..InvitationResult::default() };
    for (line, identity) in people {
        if identity.chars().count() > MAX_IDENTITY_CHARS || identity.contains(char::is_control) {
            let problem = format!("an id is one line of up to {MAX_IDENTITY_CHARS} characters.");
            return Err(Error::invalid(format!("{place}, line {line}: {problem}")));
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

    commit_audited(db, actor, study, &format!("added {}", counted(invited.added, "annotator")), now).await?;
    Ok(invited)
}

/// Everyone who has not left, with the `address` of their token.
pub async fn links(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    address: impl Fn(&str) -> String,
) -> Result<Vec<AnnotatorLink>> {
    require_organiser(actor, study)?;

    let annotators = store.read().await?.annotators(study.id).await?;
    let link = |it: Annotator| AnnotatorLink {
        annotator: pseudonym(it.number),
        link: address(&it.token),
        id: it.identity.unwrap_or_default(),
    };
    Ok(annotators.into_iter().filter(|it| it.left_at.is_none()).map(link).collect())
}

/// As [`links`], with an entry in the audit log. The web's routers make their own for every download.
pub async fn export_links(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    address: impl Fn(&str) -> String,
    now: Timestamp,
) -> Result<Vec<AnnotatorLink>> {
    let links = links(store, actor, study, address).await?;
    commit_audited(store.write().await?, actor, study, &format!("downloaded {LINKS_IN_AUDIT_LOG}"), now)
        .await?;
    Ok(links)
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
pub async fn named(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    name: &str,
) -> Result<Annotator> {
    require_organiser(actor, study)?;
    find(&mut store.read().await?, study, name).await
}

/// Brings every document up to its number of annotators. No task that exists is changed.
pub async fn assign(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    now: Timestamp,
) -> Result<AssignmentResult> {
    require_organiser(actor, study)?;

    let mut db = store.write().await?;
    let design = db.lock_annotation_study(study.id).await?.settings.design;
    let documents = db.annotation_documents(study.id).await?;
    let annotators = db.annotators(study.id).await?;
    let available: Vec<bool> = annotators.iter().map(|it| it.left_at.is_none()).collect();
    if documents.is_empty() || !available.contains(&true) {
        return Err(Error::invalid("add documents and annotators first."));
    }

    let slot = |task: &AnnotationTask| {
        Some(AssignmentSlot {
            document: documents.iter().position(|it| it.id == task.document)?,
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
    commit_audited(db, actor, study, &format!("assigned {}", counted(new.len(), "task")), now).await?;

    let filled = |document| existing.iter().chain(&new).filter(|slot| slot.document == document).count();
    let unfilled =
        (0..documents.len()).map(|document| design.per_document.saturating_sub(filled(document))).sum();
    Ok(AssignmentResult { tasks: new.len(), unfilled })
}

/// Frees their unfinished tasks for others. To `erase` also deletes what they handed in, and who they are.
pub async fn remove(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    annotator: &Annotator,
    erase: bool,
    now: Timestamp,
) -> Result<AuditedAction> {
    require_organiser(actor, study)?;

    let mut db = store.write().await?;
    leave(&mut db, study, annotator, erase, now).await?;
    let verb = if erase { "erased" } else { "removed" };
    let action =
        commit_audited(db, actor, study, &format!("{verb} {}", pseudonym(annotator.number)), now).await?;

    store.forget_overwritten().await;
    Ok(action)
}

/// What [`remove`] and an annotator's own withdrawal share.
pub(super) async fn leave(
    db: &mut Db,
    study: &AnnotationStudy,
    annotator: &Annotator,
    erase: bool,
    now: Timestamp,
) -> Result<()> {
    let mut annotator = locked(db, study, annotator).await?;
    for task in db.tasks(study.id, Some(annotator.id)).await? {
        if erase || task.finished_at.is_none() {
            db.delete_task(&task).await?;
        }
    }

    annotator.left_at.get_or_insert(now);
    if erase {
        annotator.identity = None;
    }
    db.update_annotator(&annotator).await
}

/// Forgets who the annotators of a closed study are, and gives their number. Their work stays, and so do their
/// links, so that they can still withdraw.
pub async fn purge_ids(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    now: Timestamp,
) -> Result<(usize, DeletionTraces)> {
    require_organiser(actor, study)?;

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

    commit_audited(db, actor, study, &format!("purged {}", counted(named.len(), "id")), now).await?;
    Ok((named.len(), store.vacuum().await))
}

/// For a link that has reached the wrong person. The old one stops working. Gives the new token.
pub async fn renew_link(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    annotator: &Annotator,
    now: Timestamp,
) -> Result<String> {
    require_organiser(actor, study)?;

    let mut db = store.write().await?;
    let renewed = Annotator { token: secret::token()?, ..locked(&mut db, study, annotator).await? };
    db.update_annotator(&renewed).await?;
    commit_audited(db, actor, study, &format!("gave {} a new link", pseudonym(annotator.number)), now)
        .await?;
    Ok(renewed.token)
}

/// Lets the annotator go on with a task that they handed in.
pub async fn reopen(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    annotator: &Annotator,
    document: DocumentId,
    now: Timestamp,
) -> Result<AuditedAction> {
    require_organiser(actor, study)?;
    let who = pseudonym(annotator.number);

    let mut db = store.write().await?;
    if locked(&mut db, study, annotator).await?.left_at.is_some() {
        return Err(Error::invalid(format!("{who} has left the study.")));
    }
    let tasks = db.tasks(study.id, Some(annotator.id)).await?;
    let finished = tasks.iter().find(|task| task.document == document && task.finished_at.is_some());
    let Some(workbench) = finished.and_then(|task| task.workbench) else {
        return Err(Error::invalid(format!("{who} has not handed in that document.")));
    };

    db.finish_workbench(workbench, None).await?;
    commit_audited(db, actor, study, &format!("reopened a task of {who}"), now).await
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
async fn locked(db: &mut Db, study: &AnnotationStudy, annotator: &Annotator) -> Result<Annotator> {
    db.lock_annotation_study(study.id).await?;
    find(db, study, &pseudonym(annotator.number)).await
}

async fn find(db: &mut Db, study: &AnnotationStudy, name: &str) -> Result<Annotator> {
    let annotators = db.annotators(study.id).await?;
    let has_pseudonym = |it: &&Annotator| pseudonym(it.number).eq_ignore_ascii_case(name);
    let has_identity = |it: &&Annotator| {
        it.identity.as_ref().is_some_and(|id| !id.is_empty() && id.eq_ignore_ascii_case(name))
    };

    let found = annotators.iter().find(has_pseudonym).or_else(|| annotators.iter().find(has_identity));
    found.cloned().ok_or_else(|| {
        Error::not_found(format!("the study has no annotator `{name:.80}`. They go by A1, A2 and so on."))
    })
}
