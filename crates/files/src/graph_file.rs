//! Character graphs as files: tables of facts, JSON and GraphML in; those and drawings out.
//!
//! `docs/reference/scoring.md` states the formats and limits.

mod builder;
mod facts;
mod graphml;
mod json;
mod table;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use tacit_base::error::{Error, Result};
use tacit_base::text::encoding;
use tacit_items::graph::{EdgeOrigin, Graph, GraphDecisions};
use tacit_items::model_use::ModelUse;

pub use self::facts::{FactRow, for_each_fact};
pub use self::json::write as to_json;
pub use self::table::csv;
use crate::tabular;
use crate::tabular::{WithNotes, file_stem};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GraphFormat {
    /// Everything, with the text, mentions and evidence.
    Json,
    /// A row for each relation, with its origin.
    Csv,
    /// A network, for Gephi, Cytoscape and NetworkX.
    Graphml,
    /// A drawing.
    Svg,
    /// The drawing, in pixels.
    Png,
    /// The drawing, for a paper.
    Pdf,
}

/// The stamp of a drawing whose graph is an example.
pub const EXAMPLE: &str = "An example, written to show Tacit: no model's run made this graph.";

/// Graphs, and what a run's file says made them.
#[derive(Debug, Default)]
pub struct Graphs {
    pub graphs: Vec<Graph>,
    pub model: Option<String>,
    pub model_use: ModelUse,
    pub method: Option<String>,
    pub example: bool,
    /// For each graph of a JSON file. Empty for the other formats.
    pub attached: Vec<WorkbenchAttachment>,
}

/// What a workbench needs, beside a graph, to open it as it was. Only JSON holds it.
#[derive(Clone, Debug, Default)]
pub struct WorkbenchAttachment {
    /// The text of the rule base, unless it is the built-in one. The documents of a run share it.
    pub rules: Option<Arc<str>>,
    /// `None` for a graph that is not from a workbench.
    pub workbench: Option<GraphDecisions>,
}

/// The graphs in a file, one for each document. A document that has no id takes the file's stem.
/// The content decides the format, because files are often misnamed.
pub fn read(file_name: &str, bytes: &[u8]) -> Result<WithNotes<Vec<Graph>>> {
    read_with_source(file_name, bytes)
        .map(|WithNotes { value, notes }| WithNotes { value: value.graphs, notes })
}

pub fn read_with_source(file_name: &str, bytes: &[u8]) -> Result<WithNotes<Graphs>> {
    let id = file_stem(file_name);
    // What is not text may yet be a workbook, and the table reader explains any other failure.
    if let Ok(WithNotes { value: text, mut notes }) = encoding::decode(file_name, bytes) {
        let graphs = match text.trim_start().chars().next() {
            Some('<') => Some(graphml::read(&text, &id)),
            Some('{') => json::read(&text, &id).transpose(),
            _ => None,
        };
        if let Some(graphs) = graphs {
            let graphs = graphs.map_err(|problem| Error::invalid(format!("{file_name}: {problem}")))?;
            notes.extend(graphs.notes.into_iter().map(|note| note.at(file_name)));
            return Ok(WithNotes { value: graphs.value, notes });
        }
    }
    table::read(file_name, bytes, &id)
}

pub fn to_graphml(graph: &Graph, attached: &WorkbenchAttachment) -> String {
    // Programs that measure a network count every edge. Only a workbench's export has a scope, by which its
    // user chooses whether to have suggestions.
    let is_edge = |origin: EdgeOrigin| {
        origin.is_held() || origin == EdgeOrigin::Suggested && attached.workbench.is_some()
    };
    graphml::write(graph, is_edge)
}

impl From<Vec<Graph>> for Graphs {
    fn from(graphs: Vec<Graph>) -> Self {
        Self { graphs, ..Self::default() }
    }
}

impl GraphFormat {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Csv => "csv",
            Self::Graphml => "graphml",
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Pdf => "pdf",
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Json => "application/json",
            Self::Csv => tabular::write::TableFormat::Csv.media_type(),
            Self::Graphml => "application/graphml+xml",
            Self::Svg => "image/svg+xml",
            Self::Png => "image/png",
            Self::Pdf => "application/pdf",
        }
    }
}

/// The name that JSON gives to a variant, which the other formats share.
fn code(variant: impl serde::Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
}

fn from_code<T: serde::de::DeserializeOwned>(code: &str) -> Option<T> {
    serde_json::from_value(code.to_lowercase().into()).ok()
}
