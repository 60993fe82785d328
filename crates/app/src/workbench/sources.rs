//! What a workbench is made from: a text, a graph's file, or a document of a run.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::de::IgnoredAny;
use tacit_base::error::{Error, Remedy, Result};
use tacit_base::text::words::first_few;
use tacit_base::text::{encoding, names};
use tacit_files::graph_file::{Graphs, WorkbenchAttachment};
use tacit_files::tabular::WithNotes;
use tacit_files::{graph_file, tabular};
use tacit_items::curation::{CurationMode, names_by_capitals};
use tacit_items::graph::{Graph, GraphDecisions, GraphRun};
use tacit_reasoner::Rules;
use tacit_store::Store;
use tacit_store::workbench::Workbench;

use super::{NewWorkbench, create, rules};
use crate::accounts::{Account, Actor};
use crate::assets;

const DEMO: &str = "demo";
const STORY: &str = "story.json";
const MAX_TITLE_CHARS: usize = 120;
const MAX_STEM_BYTES: usize = 40;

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
            let start = |(graph, attached): (Graph, WorkbenchAttachment)| {
                let example = example || graph.warnings.iter().any(|it| it == graph_file::EXAMPLE);
                Self { graph, source: source.clone(), example, attached }
            };
            let attached = attached.into_iter().chain(std::iter::repeat_with(WorkbenchAttachment::default));
            return Ok(WithNotes { value: graphs.into_iter().zip(attached).map(start).collect(), notes });
        }
        let WithNotes { value: texts, notes } = tabular::contexts::read_documents(file_name, bytes, column)?;
        let start = |text| Self {
            graph: names_by_capitals(text),
            source: "capital letters".to_owned(),
            example: false,
            attached: WorkbenchAttachment::default(),
        };
        Ok(WithNotes { value: texts.into_iter().map(start).collect(), notes })
    }

    /// `document` picks one of several.
    pub fn of_file(file_name: &str, bytes: &[u8], document: Option<&str>) -> Result<WithNotes<Self>> {
        let WithNotes { value: mut starts, notes } = Self::all_of_file(file_name, bytes, None)?;
        let place = pick(starts.iter().map(|start| &start.graph), document, file_name)?;
        Ok(WithNotes { value: starts.swap_remove(place), notes })
    }

    pub async fn of_run(store: &Store, run: &str, document: Option<&str>) -> Result<Self> {
        let run = store.read().await?.finished_graphs(run).await?;
        let place = pick(run.documents.iter(), document, &format!("the run \"{}\"", run.name))?;
        Ok(Self::all_of_run(run).swap_remove(place))
    }

    /// With the run's rules, and the sexes that it was given.
    pub fn all_of_run(run: GraphRun) -> Vec<Self> {
        let rules = run.own_rules().map(Arc::<str>::from);
        let casts = run.settings.map(|settings| settings.casts).unwrap_or_default();
        let start = |mut graph: Graph| {
            let workbench =
                casts.get(&graph.context.id).map(|cast| GraphDecisions::state_sexes(&mut graph, cast));
            let attached = WorkbenchAttachment { rules: rules.clone(), workbench };
            Self { graph, source: run.model.clone(), example: run.example, attached }
        };
        run.documents.into_iter().map(start).collect()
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

    /// Without a `name`, the workbench gets a free one after its title.
    pub async fn create(
        self,
        store: &Store,
        name: Option<String>,
        maker: Option<&Account>,
        now: Timestamp,
    ) -> Result<Workbench> {
        let Self { graph, source, example, attached } = self;
        let own_rules = match &attached.rules {
            Some(text) => Some(rules::check("the graph's rules", text).await?),
            None => None,
        };
        let reasoning_by = own_rules.as_ref().map(|checked| checked.rules.clone());
        let telling = tokio::task::spawn_blocking(move || {
            let rules = reasoning_by.as_deref().unwrap_or(Rules::built_in());
            (attached.workbench.or_else(|| GraphDecisions::infer_stated_sexes(&graph, rules)), graph)
        });
        let (decisions, graph) = telling.await.map_err(Error::internal)?;

        let mut db = store.write().await?;
        let name = match name {
            Some(name) => name,
            None => {
                let taken: Vec<String> =
                    db.workbenches().await?.into_iter().filter_map(|it| it.name).collect();
                free_name(graph.context.tags.get("title").unwrap_or(&graph.context.id), &taken)
            }
        };
        names::check("workbench", &name).map_err(Error::invalid)?;
        let author = maker.map_or(Actor::CommandLine.name(), |account| &account.name);
        let rules = match &own_rules {
            Some(checked) => rules::find_or_store(&mut db, checked, &name, author, now).await?,
            None => None,
        };

        let made_by = maker.map(|account| account.id);
        let new = NewWorkbench {
            name: Some(name),
            graph,
            decisions,
            source,
            mode: CurationMode::Assisted,
            rules,
            example,
            made_by,
        };
        let id = create(&mut db, new, now).await?;
        let workbench = db.workbench(id).await?;
        db.commit().await.map(|()| workbench)
    }
}

/// The name of the example story's workbench, which stays as it was left if it has been opened before.
pub async fn demo(store: &Store, now: Timestamp) -> Result<String> {
    let exists = store.read().await?.find_workbench(DEMO).await?.is_some();
    if !exists {
        let start = WorkbenchSource::of_file(STORY, assets::EXAMPLES.text(STORY)?.as_bytes(), None)?.value;
        start.create(store, Some(DEMO.to_owned()), None, now).await?;
    }
    Ok(DEMO.to_owned())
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

pub(super) fn free_name(title: &str, taken: &[String]) -> String {
    let title = title.to_lowercase();
    let words: Vec<&str> =
        title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let mut stem = if words.is_empty() { "text".to_owned() } else { words.join("-") };
    stem.truncate(MAX_STEM_BYTES);
    let stem = stem.trim_end_matches('-');
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    std::iter::once(stem.to_owned()).chain(numbered).find(|name| !taken.contains(name)).unwrap_or_default()
}
