//! What comes of the graphs that were handed in: adjudication, gold and results.

mod sheet;
mod stale;

use std::sync::Arc;

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::{counted, listed};
use tacit_files::tabular::WithNotes;
use tacit_items::adjudication::results::{AnnotationResults, DocumentInfo, DocumentMeasures};
use tacit_items::adjudication::{AnnotatorGraph, Pool, PoolVerdict, Ruling, pseudonym};
use tacit_items::curation::RelationScope;
use tacit_items::extraction::Context;
use tacit_items::graph;
use tacit_items::graph::{Graph, GraphRun};
use tacit_reasoner::Rules;
use tacit_store::Store;
use tacit_store::annotation::StoredRuling;

pub use self::sheet::{AdjudicationItem, AdjudicationSheet};
pub use self::stale::PageVersion;
use super::{AnnotationDocument, AnnotationStudy};
use crate::workbench;
use crate::workbench::rules;

/// What an adjudicator asks for. Items go by their ids, and characters by their names on the [`AdjudicationSheet`].
#[derive(Clone, Debug)]
pub enum RulingRequest {
    Decide {
        item: String,
        accept: bool,
    },
    /// Accepts each open item that more than half the annotators have, and rejects each that fewer than half have.
    FollowMajority,
    AcceptRest,
    AddCharacter {
        name: String,
    },
    AddRelation {
        subject: String,
        relation: String,
        object: String,
    },
    Rematch {
        member: String,
        to: Option<String>,
    },
}

pub enum RulingOutcome {
    /// So many rulings were stored.
    Made(usize),
    /// Nothing was stored, for this reason.
    Overtaken(String),
}

/// One document, with the graphs that were handed in and the rulings so far.
struct AdjudicationCase {
    document: AnnotationDocument,
    context: Context,
    rules: Arc<Rules>,
    works: Vec<AnnotatorGraph>,
    rulings: Vec<Ruling>,
}

pub async fn sheet(
    store: &Store,
    study: &AnnotationStudy,
    document: &AnnotationDocument,
) -> Result<AdjudicationSheet> {
    AdjudicationCase::load(store, study, document)
        .await?
        .compute(|case| AdjudicationSheet::from_pool(&case.pool()?, &case.context.text, case.rulings.len()))
        .await
}

/// Carries out the wishes in order, all or none. With `seen`, it overturns no decision that was made since.
pub async fn rule(
    store: &Store,
    study: &AnnotationStudy,
    document: &AnnotationDocument,
    (wishes, seen): (Vec<RulingRequest>, Option<PageVersion>),
    author: &str,
    at: Timestamp,
) -> Result<RulingOutcome> {
    loop {
        let case = AdjudicationCase::load(store, study, document).await?;
        if case.works.is_empty() {
            return Err(Error::invalid(format!("nobody has handed in \"{}\" yet.", document.name)));
        }
        let (before, wishes, seen) = (case.rulings.len(), wishes.clone(), seen.clone());
        let planning = case.compute(move |mut case| {
            case.grant(&wishes)?;
            let objection = seen.map(|seen| seen.find_conflict(&case, before, &wishes)).transpose()?;
            Ok((case.rulings.split_off(before), objection.flatten()))
        });
        let new = match planning.await? {
            (new, None) => new,
            (_, Some(objection)) => return Ok(RulingOutcome::Overtaken(objection)),
        };

        // Reasoning is too slow to hold the lock for, so it is done again if someone has ruled meanwhile.
        let mut db = store.write().await?;
        db.lock_annotation_study(study.id).await?;
        if db.rulings(document.id).await?.len() == before {
            for ruling in &new {
                db.insert_ruling(
                    document.id,
                    &StoredRuling { at, author: author.to_owned(), ruling: ruling.clone() },
                )
                .await?;
            }
            return db.commit().await.map(|()| RulingOutcome::Made(new.len()));
        }
    }
}

/// The documents on which nothing is left open, as a run's file. The notes say what was left out.
pub async fn gold(store: &Store, study: &AnnotationStudy) -> Result<WithNotes<GraphRun>> {
    let documents = store.read().await?.annotation_documents(study.id).await?;
    let (mut graphs, mut unsettled, mut notes) = (Vec::new(), Vec::new(), Vec::new());
    for document in &documents {
        let graph = AdjudicationCase::load(store, study, document).await?.compute(|case| {
            let pool = case.pool()?;
            let is_settled = !case.works.is_empty() && pool.open() == 0;
            is_settled.then(|| pool.gold(case.context.clone()).map_err(Error::invalid)).transpose()
        });
        match graph.await? {
            Some(graph) => graphs.push(graph),
            None => unsettled.push(document.name.clone()),
        }
    }
    if graphs.is_empty() {
        return Err(Error::invalid("no document is adjudicated yet. Decide every open item of one first."));
    }
    if !unsettled.is_empty() {
        notes.push(format!("Left out, since they are not adjudicated: {}.", listed(unsettled)).into());
    }
    for graph in graphs.iter().filter(|graph| !graph.warnings.is_empty()) {
        notes.push(
            format!(
                "The gold of \"{}\" has {}.",
                graph.context.id,
                counted(graph.warnings.len(), "conflict")
            )
            .into(),
        );
    }
    Ok(WithNotes {
        value: run_file(store, study, &documents, "annotators", "adjudicated", graphs).await?,
        notes,
    })
}

/// What one annotator handed in, as a run's file under their pseudonym.
pub async fn graphs(store: &Store, study: &AnnotationStudy, annotator: u32) -> Result<GraphRun> {
    let documents = store.read().await?.annotation_documents(study.id).await?;
    let mut graphs = Vec::new();
    for document in &documents {
        let AdjudicationCase { works, context, .. } = AdjudicationCase::load(store, study, document).await?;
        let own = works.into_iter().find(|work| work.annotator == annotator);
        graphs.extend(own.map(|work| Graph { context, ..work.graph }));
    }
    let pseudonym = pseudonym(annotator);
    if graphs.is_empty() {
        return Err(Error::invalid(format!("{pseudonym} has handed nothing in.")));
    }
    run_file(store, study, &documents, &pseudonym, "annotated", graphs).await
}

pub async fn results(store: &Store, study: &AnnotationStudy) -> Result<AnnotationResults> {
    let documents = store.read().await?.annotation_documents(study.id).await?;
    let mut measured = Vec::new();
    for document in &documents {
        let case = AdjudicationCase::load(store, study, document).await?;
        if !case.works.is_empty() {
            let measuring = case.compute(|AdjudicationCase { document, rules, works, rulings, .. }| {
                let subject = DocumentInfo {
                    document: &document.name,
                    genre: &document.genre,
                    letters: document.letters,
                };
                DocumentMeasures::compute(&subject, &rules, &works, &rulings).map_err(Error::invalid)
            });
            measured.push(measuring.await?);
        }
    }
    let (seed, example) = (study.settings.design.seed, documents.iter().any(|document| document.example));
    tokio::task::spawn_blocking(move || AnnotationResults::compute(&measured, seed, example))
        .await
        .map_err(Error::internal)
}

pub fn to_json(graphs: &GraphRun) -> Result<String> {
    serde_json::to_string_pretty(graphs).map(|json| json + "\n").map_err(Error::internal)
}

async fn run_file(
    store: &Store,
    study: &AnnotationStudy,
    all: &[AnnotationDocument],
    maker: &str,
    method: &str,
    documents: Vec<Graph>,
) -> Result<GraphRun> {
    Ok(GraphRun {
        format: graph::FORMAT,
        name: study.name.clone(),
        model: maker.to_owned(),
        method: method.to_owned(),
        example: all.iter().any(|document| document.example),
        settings: None,
        rules: rules::RuleBaseVersion::with_id(&mut store.read().await?, study.rules).await?.own_text(),
        prompts: Default::default(),
        documents,
    })
}

impl AdjudicationCase {
    async fn load(store: &Store, study: &AnnotationStudy, document: &AnnotationDocument) -> Result<Self> {
        let mut db = store.read().await?;
        let (tasks, annotators) = (db.tasks(study.id, None).await?, db.annotators(study.id).await?);
        let (rules, rulings) = (rules::load(&mut db, study.rules).await?, db.rulings(document.id).await?);
        let mut context = db.annotation_graph(document.id).await?.context;
        drop(db);
        context.tags.insert("genre".to_owned(), document.genre.clone());
        let mut works = Vec::new();
        for task in tasks.iter().filter(|task| task.document == document.id && task.finished_at.is_some()) {
            let annotator = annotators.iter().find(|annotator| annotator.id == task.annotator);
            let (Some(annotator), Some(workbench)) = (annotator, task.workbench) else { continue };
            let graph = workbench::graph(store, workbench, RelationScope::Confirmed).await?;
            works.push(AnnotatorGraph {
                annotator: annotator.number,
                mode: task.mode,
                minutes: task.minutes(),
                graph,
            });
        }
        works.sort_by_key(|work| work.annotator);
        Ok(Self { document: document.clone(), context, rules, works, rulings })
    }

    fn pool(&self) -> Result<Pool<'_>> {
        Pool::new(&self.rules, &self.works, &self.rulings).map_err(Error::invalid)
    }

    /// Adds the rulings that `wishes` come to.
    fn grant(&mut self, wishes: &[RulingRequest]) -> Result<()> {
        // Decisions change no id, so a page of them needs one pool.
        for batch in wishes
            .chunk_by(|a, b| matches!((a, b), (RulingRequest::Decide { .. }, RulingRequest::Decide { .. })))
        {
            let pool = self.pool()?;
            let made: Result<Vec<_>, _> = batch.iter().map(|wish| wish.rulings(&pool)).collect();
            self.rulings.extend(made.map_err(Error::invalid)?.concat());
        }
        Ok(())
    }

    /// Reasoning must not hold up the annotators whom this thread also serves.
    async fn compute<T: Send + 'static>(
        self,
        work: impl FnOnce(Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        tokio::task::spawn_blocking(move || work(self)).await.map_err(Error::internal)?
    }
}

impl RulingRequest {
    fn rulings(&self, pool: &Pool) -> Result<Vec<Ruling>, String> {
        let one = match self {
            Self::Decide { item, accept } => pool.rule_on(item, *accept),
            Self::AddCharacter { name } => pool.add_character(name),
            Self::AddRelation { subject, relation, object } => pool.add_relation(subject, relation, object),
            Self::Rematch { member, to } => pool.rematch(member, to.as_deref()),
            Self::FollowMajority | Self::AcceptRest => {
                let roles = pool.roles.iter().map(|role| {
                    (&role.id, role.verdict, pool.works.iter().filter(|work| role.is_in(work)).count())
                });
                let ties = pool.ties.iter().map(|tie| (&tie.id, tie.verdict, tie.holders()));
                let (takes_all, all) = (matches!(self, Self::AcceptRest), pool.works.len());
                let open = roles.chain(ties).filter(|&(_, verdict, holders)| {
                    verdict == PoolVerdict::Open && (takes_all || 2 * holders != all)
                });
                return open
                    .map(|(id, _, holders)| pool.rule_on(id, takes_all || 2 * holders > all))
                    .collect();
            }
        };
        one.map(|ruling| vec![ruling])
    }
}
