//! What a workbench is made from: a text, a graph's file, or a document of a run.

use std::path::Path;

use jiff::Timestamp;

use super::{New, create};
use crate::curation::{Mode, names_by_capitals};
use crate::error::{Error, Result};
use crate::extraction::Context;
use crate::graph::Graph;
use crate::graph_file::{self, Graphs};
use crate::store::Store;
use crate::store::workbench::Workbench;
use crate::tabular::{self, Read};
use crate::{assets, names};

const DEMO: &str = "demo";
const STORY: &str = "story.json";
const MAX_TITLE_CHARS: usize = 120;
const MAX_STEM_BYTES: usize = 40;

pub struct Start {
    pub graph: Graph,
    /// Who made the graph, in words.
    pub source: String,
    pub example: bool,
}

impl Start {
    /// Plain text, whose capitalised names are proposed, or the JSON of a graph with its text.
    /// `document` picks one of several.
    pub fn of_file(file_name: &str, bytes: &[u8], document: Option<&str>) -> Result<Read<Self>> {
        let Read { value: text, notes } = tabular::decode(file_name, bytes)?;
        if text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"')) {
            let Read { value: Graphs { graphs, model, example, .. }, notes } =
                graph_file::read_with_source(file_name, bytes)?;
            let (graph, source) =
                (pick(graphs, document, file_name)?, model.unwrap_or_else(|| file_name.to_owned()));
            return Ok(Read { value: Self { graph, source, example }, notes });
        }
        let id = Path::new(file_name).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let graph = names_by_capitals(Context { id, text, tags: Default::default() });
        Ok(Read { value: Self { graph, source: "capital letters".to_owned(), example: false }, notes })
    }

    pub async fn of_run(store: &Store, run: &str, document: Option<&str>) -> Result<Self> {
        let run = store.read().await?.finished_graphs(run).await?;
        let graph = pick(run.documents, document, &format!("the run \"{}\"", run.name))?;
        Ok(Self { graph, source: run.model, example: run.example })
    }

    pub fn titled(mut self, title: Option<&str>) -> Result<Self> {
        if let Some(title) = title {
            if title.chars().count() > MAX_TITLE_CHARS || title.contains(char::is_control) {
                return Err(Error::Invalid(format!(
                    "a title is one line of up to {MAX_TITLE_CHARS} letters."
                )));
            }
            self.graph.context.tags.insert("title".to_owned(), title.to_owned());
        }
        Ok(self)
    }

    /// Without a `name`, the workbench gets a free one after its title.
    pub async fn create(self, store: &Store, name: Option<String>, now: Timestamp) -> Result<Workbench> {
        let Self { graph, source, example } = self;
        let mut db = store.write().await?;
        let name = match name {
            Some(name) => name,
            None => {
                let taken: Vec<String> =
                    db.workbenches().await?.into_iter().filter_map(|it| it.name).collect();
                free_name(graph.context.tags.get("title").unwrap_or(&graph.context.id), &taken)
            }
        };
        let new = New { name: Some(name), graph, source, mode: Mode::Assisted, rules: None, example };
        let id = create(&mut db, new, now).await?;
        let workbench = db.workbench(id).await?;
        db.commit().await.map(|()| workbench)
    }
}

/// The name of the example story's workbench, which stays as it was left if it has been opened before.
pub async fn demo(store: &Store, now: Timestamp) -> Result<String> {
    let exists = store.read().await?.find_workbench(DEMO).await?.is_some();
    if !exists {
        let start = Start::of_file(STORY, assets::EXAMPLES.text(STORY)?.as_bytes(), None)?.value;
        start.create(store, Some(DEMO.to_owned()), now).await?;
    }
    Ok(DEMO.to_owned())
}

fn pick(mut graphs: Vec<Graph>, document: Option<&str>, place: &str) -> Result<Graph> {
    let ids = || graphs.iter().map(|graph| graph.context.id.clone());
    let index = match document {
        None if graphs.len() == 1 => 0,
        None => {
            let ids = tabular::listed(ids());
            return Err(Error::Invalid(format!("{place} has several documents. Name one of {ids}.")));
        }
        Some(wanted) => ids().position(|id| id == wanted).ok_or_else(|| {
            let nearest = names::nearest(wanted, ids());
            Error::NotFound(format!("{place} has no document \"{wanted:.80}\".{nearest}"))
        })?,
    };
    Ok(graphs.swap_remove(index))
}

fn free_name(title: &str, taken: &[String]) -> String {
    let title = title.to_lowercase();
    let words: Vec<&str> =
        title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let mut stem = if words.is_empty() { "text".to_owned() } else { words.join("-") };
    stem.truncate(MAX_STEM_BYTES);
    let stem = stem.trim_end_matches('-');
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    std::iter::once(stem.to_owned()).chain(numbered).find(|name| !taken.contains(name)).unwrap_or_default()
}
