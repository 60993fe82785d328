//! The documents of a study: uploaded, or a run's.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::id::DocumentId;
use tacit_base::text::names;
use tacit_base::text::words::{counted, grouped, listed};
use tacit_files::tabular::WithNotes;
use tacit_items::extraction::check_label;
use tacit_items::graph;
use tacit_items::graph::{EdgeOrigin, Graph};
use tacit_reasoner::Rules;
use tacit_store::Store;

use super::{AnnotationDocument, AnnotationStudy, AuditedAction, commit_audited, require_organiser};
use crate::accounts::Actor;
use crate::workbench;
use crate::workbench::sources;
use crate::workbench::sources::WorkbenchSource;

pub const MAX_MEBIBYTES: usize = 32;
const MAX_DOCUMENTS: usize = 1000;
const NO_GENRE: &str = "unstated";

#[derive(Debug, Default, Serialize)]
pub struct AddedDocuments {
    pub added: usize,
    /// They have the same name and text as one that the study has.
    pub already_there: usize,
}

/// The documents of a run on which its model did not fail.
pub async fn of_run(store: &Store, name: &str) -> Result<WithNotes<Vec<WorkbenchSource>>> {
    let all = WorkbenchSource::all_of_run(sources::graph_run(store, name).await?);
    let (failed, done): (Vec<WorkbenchSource>, _) =
        all.into_iter().partition(|it| it.graph.failure.is_some());

    let mut notes = Vec::new();
    if !failed.is_empty() {
        let ids: Vec<String> = failed.into_iter().map(|it| it.graph.context.id).collect();
        notes.push(format!("Left out, since the model failed on them: {}.", listed(ids)).into());
    }
    Ok(WithNotes { value: done, notes })
}

/// Adds all or none. `genre` is for those that state none.
pub async fn add(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    sources: Vec<WorkbenchSource>,
    genre: Option<&str>,
    now: Timestamp,
) -> Result<AddedDocuments> {
    require_organiser(actor, study)?;

    let mut db = store.write().await?;
    db.lock_annotation_study(study.id).await?;
    let known = db.annotation_documents(study.id).await?;
    let rules = workbench::rules::load(&mut db, study.rules).await?;

    let mut new = BTreeSet::new();
    let mut outcome = AddedDocuments::default();
    for source in sources {
        check_relations(&source, &rules)?;
        let (document, graph) = prepared(source, genre)?;
        let taken =
            || Error::invalid(format!("two documents would be called \"{}\". Rename one.", document.name));

        if let Some(namesake) = known.iter().find(|it| it.name == document.name) {
            if db.annotation_graph(namesake.id).await?.context.text != graph.context.text {
                return Err(taken());
            }
            outcome.already_there += 1;
        } else if !new.insert(document.name.clone()) {
            return Err(taken());
        } else if known.len() + new.len() > MAX_DOCUMENTS {
            return Err(Error::invalid(format!(
                "a study holds {} documents. Split it.",
                grouped(MAX_DOCUMENTS)
            )));
        } else {
            db.insert_annotation_document(study.id, &document, &graph).await?;
            outcome.added += 1;
        }
    }

    commit_audited(db, actor, study, "added documents", now).await?;
    Ok(outcome)
}

pub async fn list(store: &Store, study: &AnnotationStudy) -> Result<Vec<AnnotationDocument>> {
    store.read().await?.annotation_documents(study.id).await
}

pub async fn named(store: &Store, study: &AnnotationStudy, name: &str) -> Result<AnnotationDocument> {
    let documents = list(store, study).await?;
    documents.iter().find(|document| document.name == name).cloned().ok_or_else(|| {
        let nearest = names::nearest(name, documents.iter().map(|document| &document.name));
        Error::not_found(format!("the study has no document \"{name:.80}\".{nearest}"))
    })
}

pub async fn with_id(store: &Store, study: &AnnotationStudy, id: DocumentId) -> Result<AnnotationDocument> {
    let found = list(store, study).await?.into_iter().find(|document| document.id == id);
    found.ok_or_else(|| Error::not_found("the study has no such document."))
}

pub async fn text(store: &Store, document: &AnnotationDocument) -> Result<String> {
    Ok(store.read().await?.annotation_graph(document.id).await?.context.text)
}

pub async fn set_genre(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    document: &AnnotationDocument,
    genre: &str,
    now: Timestamp,
) -> Result<AuditedAction> {
    require_organiser(actor, study)?;
    let changed = AnnotationDocument { genre: tidy_genre(genre)?, ..document.clone() };

    let mut db = store.write().await?;
    db.update_annotation_document(&changed).await?;
    commit_audited(db, actor, study, &format!("changed the genre of \"{}\"", document.name), now).await
}

/// Only while nobody has opened it, so that no work is lost.
pub async fn remove(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    document: &AnnotationDocument,
    now: Timestamp,
) -> Result<AuditedAction> {
    require_organiser(actor, study)?;
    let name = &document.name;

    let mut db = store.write().await?;
    db.lock_annotation_study(study.id).await?;
    let tasks = db.tasks(study.id, None).await?;
    if tasks.iter().any(|task| task.document == document.id && task.workbench.is_some()) {
        return Err(Error::invalid(format!("someone has begun \"{name}\", so it stays in the study.")));
    }

    db.delete_annotation_document(document.id).await?;
    commit_audited(db, actor, study, &format!("removed \"{name}\""), now).await
}

impl AddedDocuments {
    pub fn summary_message(&self) -> String {
        let news = format!("Added {}.", counted(self.added, "document"));
        if self.already_there == 0 {
            news
        } else {
            format!("{news} The study already had {}.", self.already_there)
        }
    }
}

/// No annotator could confirm a proposal that only the graph's own rules have a word for.
fn check_relations(WorkbenchSource { graph, attached, .. }: &WorkbenchSource, rules: &Rules) -> Result<()> {
    let mut proposals = graph
        .relations
        .iter()
        .filter(|it| matches!(it.origin, EdgeOrigin::Extracted | EdgeOrigin::Annotated));
    match proposals.find(|edge| attached.rules.is_some() && rules.find(&edge.claim.relation).is_err()) {
        Some(edge) => Err(Error::invalid(format!(
            "\"{:.80}\" was read under rules of its own, and the study's rules lack its relation `{}`. Open it in \
             a workbench, which stores its rules, and make the study with those.",
            graph.context.id, edge.claim.relation
        ))),
        None => Ok(()),
    }
}

/// Refuses now what would otherwise stop an annotator later.
fn prepared(
    WorkbenchSource { mut graph, source, example, .. }: WorkbenchSource,
    genre: Option<&str>,
) -> Result<(AnnotationDocument, Graph)> {
    let name = graph.context.id.clone();
    check_label("a document's name", &name).map_err(Error::invalid)?;

    // Nothing may start decided: only an annotator's own decisions count as theirs.
    for edge in &mut graph.relations {
        edge.by_person = false;
        if edge.origin == EdgeOrigin::Annotated {
            edge.origin = EdgeOrigin::Extracted;
        }
    }
    graph.characters.iter_mut().for_each(|character| character.sex = None);
    workbench::check_graph(&graph)?;

    let genre = tidy_genre(graph.genre().as_deref().or(genre).unwrap_or(NO_GENRE))?;
    Ok((
        AnnotationDocument {
            id: Default::default(),
            name,
            genre,
            letters: graph.context.text.chars().count(),
            source,
            example,
        },
        graph,
    ))
}

fn tidy_genre(genre: &str) -> Result<String> {
    let genre = graph::plain_genre(genre);
    check_label("a genre", &genre).map_err(Error::invalid).map(|()| genre)
}
