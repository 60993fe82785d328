//! What a workbench is made from: a text, a graph's file, or a document of a run.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::de::IgnoredAny;
use tacit_base::error::{Error, Remedy, Result};
use tacit_base::process::background;
use tacit_base::text::words::first_few;
use tacit_base::text::{encoding, names};
use tacit_files::graph_file::{Graphs, WorkbenchAttachment};
use tacit_files::tabular::WithNotes;
use tacit_files::{graph_file, tabular};
use tacit_items::curation::{CurationMode, names_by_capitals};
use tacit_items::graph::{Graph, GraphDecisions, GraphRun};
use tacit_reasoner::Rules;
use tacit_store::runs::{RunKind, RunSummary};
use tacit_store::workbench::Workbench;
use tacit_store::{Db, Store};

use super::naming::free_name;
use super::{NewWorkbench, insert, name_of, rules};
use crate::accounts::{Actor, Rank};
use crate::assets;

const DEMO: &str = "demo";
const STORY: &str = "story.json";
const MAX_TITLE_CHARS: usize = 120;

pub struct WorkbenchSource {
    pub graph: Graph,
    /// Who made the graph, in words.
    pub source: String,
    pub example: bool,
    pub attached: WorkbenchAttachment,
}

impl WorkbenchSource {
    /// One text or a table of texts, whose capitalised names are proposed, or graphs with their texts.
    pub fn all_of_file(file_name: &str, bytes: &[u8], column: Option<&str>) -> Result<WithNotes<Vec<Self>>> {
        if encoding::decode(file_name, bytes).is_ok_and(|text| holds_graphs(&text.value)) {
            let WithNotes { value: Graphs { graphs, model, example, attached, .. }, notes } =
                graph_file::read_with_source(file_name, bytes)?;
            let source = model.unwrap_or_else(|| file_name.to_owned());
            let to_source = |(graph, attached): (Graph, WorkbenchAttachment)| {
                let example = example || graph.warnings.iter().any(|it| it == graph_file::EXAMPLE);
                Self { graph, source: source.clone(), example, attached }
            };
            let attached = attached.into_iter().chain(std::iter::repeat_with(WorkbenchAttachment::default));
            return Ok(WithNotes { value: graphs.into_iter().zip(attached).map(to_source).collect(), notes });
        }

        let WithNotes { value: texts, notes } = tabular::contexts::read_documents(file_name, bytes, column)?;
        let to_source = |text| Self {
            graph: names_by_capitals(text),
            source: "capital letters".to_owned(),
            example: false,
            attached: WorkbenchAttachment::default(),
        };
        Ok(WithNotes { value: texts.into_iter().map(to_source).collect(), notes })
    }

    /// `document` picks one of several.
    pub fn of_file(file_name: &str, bytes: &[u8], document: Option<&str>) -> Result<WithNotes<Self>> {
        let WithNotes { value: mut sources, notes } = Self::all_of_file(file_name, bytes, None)?;
        let place = pick(sources.iter().map(|source| &source.graph), document, file_name)?;
        Ok(WithNotes { value: sources.swap_remove(place), notes })
    }

    pub async fn of_run(store: &Store, run: &str, document: Option<&str>) -> Result<Self> {
        let run = graph_run(store, run).await?;
        let place = pick(run.documents.iter(), document, &format!("the run \"{}\"", run.name))?;
        Ok(Self::all_of_run(run).swap_remove(place))
    }

    /// With the run's rules, and the sexes that it was given.
    pub(crate) fn all_of_run(run: GraphRun) -> Vec<Self> {
        let rules = run.own_rules().map(Arc::<str>::from);
        let casts = run.settings.map(|settings| settings.casts).unwrap_or_default();
        let to_source = |mut graph: Graph| {
            let workbench =
                casts.get(&graph.context.id).map(|cast| GraphDecisions::state_sexes(&mut graph, cast));
            let attached = WorkbenchAttachment { rules: rules.clone(), workbench };
            Self { graph, source: run.model.clone(), example: run.example, attached }
        };
        run.documents.into_iter().map(to_source).collect()
    }

    pub fn titled(mut self, title: Option<&str>) -> Result<Self> {
        if let Some(title) = title {
            if title.chars().count() > MAX_TITLE_CHARS || title.contains(char::is_control) {
                return Err(Error::invalid(format!(
                    "a title is one line of up to {MAX_TITLE_CHARS} letters."
                )));
            }
            self.graph.context.tags.insert("title".to_owned(), title.to_owned());
        }
        Ok(self)
    }
}

/// Without a `name`, the workbench gets a free one after its title.
pub async fn create(
    store: &Store,
    actor: Actor<'_>,
    source: WorkbenchSource,
    name: Option<String>,
    now: Timestamp,
) -> Result<Workbench> {
    actor.require_rank(Rank::Researcher)?;

    let (mut db, workbench) = begin_creating(store, actor, source, name, now).await?;
    actor.record(&mut db, None, &format!("made the workbench {}", name_of(&workbench)), now).await?;
    db.commit().await?;
    Ok(workbench)
}

/// The name of the example story's workbench, which stays as it was left if it has been opened before.
pub async fn demo(store: &Store, now: Timestamp) -> Result<String> {
    let exists = store.read().await?.find_workbench(DEMO).await?.is_some();
    if !exists {
        let source = WorkbenchSource::of_file(STORY, assets::EXAMPLES.text(STORY)?.as_bytes(), None)?.value;
        let (db, _) = begin_creating(store, Actor::CommandLine, source, Some(DEMO.to_owned()), now).await?;
        db.commit().await?;
    }
    Ok(DEMO.to_owned())
}

/// The finished runs that hold graphs.
pub async fn graph_runs(store: &Store) -> Result<Vec<RunSummary>> {
    let mut runs = store.read().await?.runs().await?;
    runs.retain(|run| run.finished && run.kind == RunKind::Relations);
    Ok(runs)
}

pub async fn graph_run(store: &Store, name: &str) -> Result<GraphRun> {
    store.read().await?.finished_graphs(name).await
}

pub async fn document_ids(store: &Store, run: &str) -> Result<Vec<String>> {
    let mut db = store.read().await?;
    let run = db.run(run).await?;
    let contexts = db.run_contexts(run.id).await?;
    Ok(contexts.into_iter().map(|(context, _)| context.id).collect())
}

/// Does the slow reasoning first, and then stores the workbench in a transaction that the caller commits.
async fn begin_creating(
    store: &Store,
    actor: Actor<'_>,
    WorkbenchSource { graph, source, example, attached }: WorkbenchSource,
    name: Option<String>,
    now: Timestamp,
) -> Result<(Db, Workbench)> {
    let own_rules = match &attached.rules {
        Some(text) => Some(rules::check("the graph's rules", text).await?),
        None => None,
    };
    let reasoning_by = own_rules.as_ref().map(|checked| checked.rules.clone());
    let (decisions, graph) = background::run(async move || {
        let rules = reasoning_by.as_deref().unwrap_or(Rules::built_in());
        let decisions = attached.workbench.or_else(|| GraphDecisions::infer_stated_sexes(&graph, rules));
        Ok((decisions, graph))
    })
    .await?;

    let mut db = store.write().await?;
    let name = match name {
        Some(name) => name,
        None => {
            let taken: Vec<String> = db.workbenches().await?.into_iter().filter_map(|it| it.name).collect();
            free_name(graph.context.tags.get("title").unwrap_or(&graph.context.id), &taken)
        }
    };
    names::check("workbench", &name).map_err(Error::invalid)?;
    let rules = match &own_rules {
        Some(checked) => rules::find_or_store(&mut db, checked, &name, actor.display_name(), now).await?,
        None => None,
    };

    let new = NewWorkbench {
        name: Some(name),
        graph,
        decisions,
        source,
        mode: CurationMode::Assisted,
        rules,
        example,
        made_by: actor.id(),
    };
    let id = insert(&mut db, new, now).await?;
    let workbench = db.workbench(id).await?;
    Ok((db, workbench))
}

/// As opposed to records of texts, which are JSON too.
fn holds_graphs(text: &str) -> bool {
    let mut objects = serde_json::Deserializer::from_str(text).into_iter::<BTreeMap<String, IgnoredAny>>();
    let first = objects.next().and_then(|object| object.ok()).unwrap_or_default();
    ["documents", "characters", "relations"].iter().any(|&key| first.contains_key(key))
}

fn pick<'a>(graphs: impl Iterator<Item = &'a Graph>, document: Option<&str>, place: &str) -> Result<usize> {
    let ids: Vec<String> = graphs.map(|graph| graph.context.id.clone()).collect();
    match document {
        None if ids.len() == 1 => Ok(0),
        None if ids.is_empty() => Err(Error::invalid(format!("{place} has no documents."))),
        None => {
            let ids = first_few(ids);
            Err(Error::invalid(format!("{place} has several documents, and a workbench takes one."))
                .with_remedy(Remedy::ChooseDocument { ids }))
        }
        Some(wanted) => ids.iter().position(|id| id == wanted).ok_or_else(|| {
            let nearest = names::nearest(wanted, &ids);
            Error::not_found(format!("{place} has no document \"{wanted:.80}\".{nearest}"))
        }),
    }
}
