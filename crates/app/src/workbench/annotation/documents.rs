//! The documents of a study: uploaded, or a run's.

use std::collections::BTreeSet;

use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::text::names;
use tacit_base::text::words::{counted, grouped, listed};
use tacit_files::tabular::WithNotes;
use tacit_items::extraction::check_label;
use tacit_items::graph;
use tacit_items::graph::{EdgeOrigin, Graph};
use tacit_reasoner::Rules;
use tacit_store::{Db, Store};

use super::{AnnotationDocument, AnnotationStudy};
use crate::workbench;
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

pub async fn of_run(store: &Store, name: &str) -> Result<WithNotes<Vec<WorkbenchSource>>> {
    let run = store.read().await?.finished_graphs(name).await?;
    let (failed, done): (Vec<WorkbenchSource>, _) =
        WorkbenchSource::all_of_run(run).into_iter().partition(|it| it.graph.failure.is_some());
    let failed: Vec<String> = failed.into_iter().map(|it| it.graph.context.id).collect();
    let note = (!failed.is_empty())
        .then(|| format!("Left out, since the model failed on them: {}.", listed(failed)));
    Ok(WithNotes { value: done, notes: note.into_iter().map(Into::into).collect() })
}

/// Adds all or none. `genre` is for those that state none.
pub async fn add(
    store: &Store,
    study: &AnnotationStudy,
    starts: Vec<WorkbenchSource>,
    genre: Option<&str>,
) -> Result<AddedDocuments> {
    let mut db = store.write().await?;
    db.lock_annotation_study(study.id).await?;
    let (known, mut new, mut outcome) =
        (db.annotation_documents(study.id).await?, BTreeSet::new(), AddedDocuments::default());
    let rules = workbench::rules::load(&mut db, study.rules).await?;
    for start in starts {
        check_relations(&start, &rules)?;
        let (document, graph) = prepared(start, genre)?;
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
    db.commit().await.map(|()| outcome)
}

pub async fn named(db: &mut Db, study: &AnnotationStudy, name: &str) -> Result<AnnotationDocument> {
    let documents = db.annotation_documents(study.id).await?;
    documents.iter().find(|document| document.name == name).cloned().ok_or_else(|| {
        let nearest = names::nearest(name, documents.iter().map(|document| &document.name));
        Error::not_found(format!("the study has no document \"{name:.80}\".{nearest}"))
    })
}

pub async fn set_genre(store: &Store, document: &AnnotationDocument, genre: &str) -> Result<()> {
    let mut db = store.write().await?;
    db.update_annotation_document(&AnnotationDocument { genre: tidy_genre(genre)?, ..document.clone() })
        .await?;
    db.commit().await
}

/// Only while nobody has opened it, so that no work is lost.
pub async fn remove(store: &Store, study: &AnnotationStudy, document: &AnnotationDocument) -> Result<()> {
    let mut db = store.write().await?;
    db.lock_annotation_study(study.id).await?;
    if db
        .tasks(study.id, None)
        .await?
        .iter()
        .any(|task| task.document == document.id && task.workbench.is_some())
    {
        return Err(Error::invalid(format!(
            "someone has begun \"{}\", so it stays in the study.",
            document.name
        )));
    }
    db.delete_annotation_document(document.id).await?;
    db.commit().await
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
