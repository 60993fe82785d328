//! What comes of the graphs that were handed in: adjudication, gold and results.

mod case;
mod sheet;
mod stale;

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::process::background;
use tacit_base::text::words::{counted, listed};
use tacit_files::tabular::WithNotes;
use tacit_items::adjudication::pseudonym;
use tacit_items::adjudication::results::AnnotationResults;
use tacit_items::graph;
use tacit_items::graph::{Graph, GraphRun};
use tacit_llm::ModelUse;
use tacit_store::Store;
use tacit_store::workbench::annotation::StoredRuling;

use self::case::AdjudicationCase;
pub use self::case::RulingRequest;
pub use self::sheet::{AdjudicationItem, AdjudicationSheet};
pub use self::stale::PageVersion;
use super::{AnnotationDocument, AnnotationStudy, Annotator, commit_audited, documents, require_organiser};
use crate::accounts::{Actor, Rank};

pub enum RulingOutcome {
    /// So many rulings were stored.
    Made(usize),
    /// Nothing was stored, for this reason.
    Overtaken(String),
}

pub async fn sheet(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    document: &AnnotationDocument,
) -> Result<AdjudicationSheet> {
    actor.require_rank(Rank::Researcher)?;

    let case = AdjudicationCase::load(store, study, document).await?;
    background::run(async move || {
        AdjudicationSheet::from_pool(&case.pool()?, &case.context.text, case.rulings.len())
    })
    .await
}

/// Carries out the requests in order, all or none. With `seen`, it overturns no decision that was made since.
pub async fn rule(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    document: &AnnotationDocument,
    requests: &[RulingRequest],
    seen: Option<&PageVersion>,
    now: Timestamp,
) -> Result<RulingOutcome> {
    actor.require_rank(Rank::Researcher)?;

    loop {
        let mut case = AdjudicationCase::load(store, study, document).await?;
        if case.works.is_empty() {
            return Err(Error::invalid(format!("nobody has handed in \"{}\" yet.", document.name)));
        }

        let before = case.rulings.len();
        let requests = requests.to_vec();
        let seen = seen.cloned();
        let (new, conflict) = background::run(async move || {
            case.apply(&requests)?;
            let conflict = match seen {
                Some(seen) => seen.find_conflict(&case, before, &requests)?,
                None => None,
            };
            Ok((case.rulings.split_off(before), conflict))
        })
        .await?;
        if let Some(conflict) = conflict {
            return Ok(RulingOutcome::Overtaken(conflict));
        }

        // Reasoning is too slow to hold the lock for, so it is done again if someone has ruled meanwhile.
        let mut db = store.write().await?;
        db.lock_annotation_study(study.id).await?;
        if db.rulings(document.id).await?.len() != before {
            continue;
        }

        let made = new.len();
        for ruling in new {
            let stored = StoredRuling { at: now, author: actor.display_name().to_owned(), ruling };
            db.insert_ruling(document.id, &stored).await?;
        }
        let action = format!("made {} on \"{}\"", counted(made, "decision"), document.name);
        commit_audited(db, actor, study, &action, now).await?;
        return Ok(RulingOutcome::Made(made));
    }
}

/// The documents on which nothing is left open, as a run's file. The notes say what was left out.
pub async fn gold(store: &Store, actor: Actor<'_>, study: &AnnotationStudy) -> Result<WithNotes<GraphRun>> {
    actor.require_rank(Rank::Researcher)?;

    let documents = documents::list(store, study).await?;
    let mut graphs = Vec::new();
    let mut unsettled = Vec::new();
    for document in &documents {
        let case = AdjudicationCase::load(store, study, document).await?;
        match background::run(async move || case.gold()).await? {
            Some(graph) => graphs.push(graph),
            None => unsettled.push(document.name.clone()),
        }
    }
    if graphs.is_empty() {
        return Err(Error::invalid("no document is adjudicated yet. Decide every open item of one first."));
    }

    let mut notes = Vec::new();
    if !unsettled.is_empty() {
        notes.push(format!("Left out, since they are not adjudicated: {}.", listed(unsettled)).into());
    }
    for graph in graphs.iter().filter(|graph| !graph.warnings.is_empty()) {
        let conflicts = counted(graph.warnings.len(), "conflict");
        notes.push(format!("The gold of \"{}\" has {conflicts}.", graph.context.id).into());
    }

    let run = run_file(store, study, &documents, "annotators", "adjudicated", graphs).await?;
    Ok(WithNotes { value: run, notes })
}

/// What one annotator handed in, as a run's file under their pseudonym.
pub async fn graphs(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    annotator: &Annotator,
) -> Result<GraphRun> {
    require_organiser(actor, study)?;

    let documents = documents::list(store, study).await?;
    let mut graphs = Vec::new();
    for document in &documents {
        let AdjudicationCase { works, context, .. } = AdjudicationCase::load(store, study, document).await?;
        let own = works.into_iter().find(|work| work.annotator == annotator.number);
        graphs.extend(own.map(|work| Graph { context, ..work.graph }));
    }

    let pseudonym = pseudonym(annotator.number);
    if graphs.is_empty() {
        return Err(Error::invalid(format!("{pseudonym} has handed nothing in.")));
    }
    run_file(store, study, &documents, &pseudonym, "annotated", graphs).await
}

pub async fn results(store: &Store, actor: Actor<'_>, study: &AnnotationStudy) -> Result<AnnotationResults> {
    actor.require_rank(Rank::Researcher)?;

    let documents = documents::list(store, study).await?;
    let mut measured = Vec::new();
    for document in &documents {
        let case = AdjudicationCase::load(store, study, document).await?;
        if !case.works.is_empty() {
            measured.push(background::run(async move || case.measures()).await?);
        }
    }

    let seed = study.settings.design.seed;
    let example = documents.iter().any(|document| document.example);
    background::run(async move || Ok(AnnotationResults::compute(&measured, seed, example))).await
}

/// An annotator's [`graphs`] or else the [`gold`], with an entry in the audit log. The web's routers make their
/// own for every download.
pub async fn export_graphs(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    annotator: Option<&Annotator>,
    now: Timestamp,
) -> Result<WithNotes<GraphRun>> {
    let exported = match annotator {
        Some(annotator) => {
            WithNotes { value: graphs(store, actor, study, annotator).await?, notes: Vec::new() }
        }
        None => gold(store, actor, study).await?,
    };
    commit_audited(store.write().await?, actor, study, "exported graphs", now).await?;
    Ok(exported)
}

/// Likewise for the [`results`].
pub async fn export_results(
    store: &Store,
    actor: Actor<'_>,
    study: &AnnotationStudy,
    now: Timestamp,
) -> Result<AnnotationResults> {
    let results = results(store, actor, study).await?;
    commit_audited(store.write().await?, actor, study, "made the report", now).await?;
    Ok(results)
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
        model_use: ModelUse::default(),
        format: graph::FORMAT,
        name: study.name.clone(),
        model: maker.to_owned(),
        method: method.to_owned(),
        example: all.iter().any(|document| document.example),
        settings: None,
        rules: super::rules(store, study).await?.own_text(),
        prompts: Default::default(),
        documents,
    })
}
