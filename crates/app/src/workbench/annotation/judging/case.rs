//! One document under adjudication, and the rulings that an adjudicator's requests come to.

use std::sync::Arc;

use tacit_base::error::{Error, Result};
use tacit_items::adjudication::results::{DocumentInfo, DocumentMeasures};
use tacit_items::adjudication::{AnnotatorGraph, Pool, PoolVerdict, Ruling};
use tacit_items::curation::RelationScope;
use tacit_items::extraction::Context;
use tacit_items::graph::Graph;
use tacit_reasoner::Rules;
use tacit_store::Store;

use crate::workbench;
use crate::workbench::annotation::{AnnotationDocument, AnnotationStudy};
use crate::workbench::rules;

/// What an adjudicator asks for. Items go by their ids, and characters by their names on the `AdjudicationSheet`.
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

/// One document, with the graphs that were handed in and the rulings so far.
pub(super) struct AdjudicationCase {
    document: AnnotationDocument,
    pub context: Context,
    pub rules: Arc<Rules>,
    pub works: Vec<AnnotatorGraph>,
    pub rulings: Vec<Ruling>,
}

impl AdjudicationCase {
    pub async fn load(store: &Store, study: &AnnotationStudy, document: &AnnotationDocument) -> Result<Self> {
        let mut db = store.read().await?;
        let tasks = db.tasks(study.id, None).await?;
        let annotators = db.annotators(study.id).await?;
        let rules = rules::load(&mut db, study.rules).await?;
        let rulings = db.rulings(document.id).await?;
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

    pub fn pool(&self) -> Result<Pool<'_>> {
        Pool::new(&self.rules, &self.works, &self.rulings).map_err(Error::invalid)
    }

    /// Adds the rulings that `requests` come to.
    pub fn apply(&mut self, requests: &[RulingRequest]) -> Result<()> {
        // Decisions change no id, so a page of them needs one pool.
        for batch in requests
            .chunk_by(|a, b| matches!((a, b), (RulingRequest::Decide { .. }, RulingRequest::Decide { .. })))
        {
            let pool = self.pool()?;
            let made: Result<Vec<_>, _> = batch.iter().map(|request| request.rulings(&pool)).collect();
            self.rulings.extend(made.map_err(Error::invalid)?.concat());
        }
        Ok(())
    }

    /// `None` while nothing is handed in, or an item is open.
    pub fn gold(&self) -> Result<Option<Graph>> {
        let pool = self.pool()?;
        if self.works.is_empty() || pool.open() > 0 {
            return Ok(None);
        }
        pool.gold(self.context.clone()).map(Some).map_err(Error::invalid)
    }

    pub fn measures(&self) -> Result<DocumentMeasures> {
        let AnnotationDocument { name, genre, letters, .. } = &self.document;
        let document = DocumentInfo { document: name, genre, letters: *letters };
        DocumentMeasures::compute(&document, &self.rules, &self.works, &self.rulings).map_err(Error::invalid)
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

                let takes_all = matches!(self, Self::AcceptRest);
                let all = pool.works.len();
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
