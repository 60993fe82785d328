//! `tacit graph`.

use std::path::{Path, PathBuf};

use serde_json::json;
use tacit_base::disk::{in_file, out_file};
use tacit_base::error::{Error, Result};
use tacit_base::text::names;
use tacit_base::text::words::{counted, listed};
use tacit_files::graph_file;
use tacit_files::graph_file::{GraphFormat, Graphs};
use tacit_items::graph::Graph;
use tacit_report::graph_export;

use crate::cli::choices::Choice;
use crate::cli::{GlobalArgs, output};

/// Draw a character graph from a file, or write it in another format
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tacit graph examples/family.csv --out family.svg")]
pub struct Arguments {
    /// A table of subject, relation and object, or a graph as JSON or GraphML
    file: PathBuf,
    /// The file to write: .svg, .png, .pdf, .json, .csv or .graphml. Repeat for several
    #[arg(long, value_name = "FILE", required = true)]
    out: Vec<PathBuf>,
    /// Which document, if the file holds several
    #[arg(long, value_name = "ID")]
    document: Option<String>,
}

pub fn run(Arguments { file, out, document }: &Arguments, global: &GlobalArgs) -> Result<()> {
    let formats = out.iter().map(|path| format_of(path, file)).collect::<Result<Vec<_>>>()?;
    let name = file.display().to_string();
    let read = graph_file::read_with_source(&name, &in_file::read_file(file)?)?;
    output::notes(&read.notes);

    let Graphs { graphs, example, attached, .. } = read.value;
    let place = choose(&graphs, document.as_deref())
        .map_err(|problem| Error::invalid(format!("{name} {problem}")))?;
    let graph = &graphs[place];
    let attached = attached.into_iter().nth(place).unwrap_or_default();

    for (path, format) in out.iter().zip(formats) {
        let bytes =
            graph_export::write_with(graph, &attached, format, example.then_some(graph_file::EXAMPLE))?;
        out_file::write(path, bytes)?;
    }

    let characters = graph.characters.len();
    let relations = graph.held().count();
    global.print(&json!({ "characters": characters, "relations": relations, "files": out }), || {
        let files = listed(out.iter().map(|path| path.display().to_string()));
        format!(
            "Wrote {} and {} to {files}.",
            counted(characters, "character"),
            counted(relations, "relation")
        )
    })
}

fn format_of(path: &Path, input: &Path) -> Result<GraphFormat> {
    let refusal = |problem| Error::invalid(format!("{}: {problem}", path.display()));
    if path.canonicalize().is_ok_and(|path| input.canonicalize().is_ok_and(|input| input == path)) {
        return Err(refusal("this is the file being read. Give the new one another name."));
    }
    GraphFormat::named(&path.extension().unwrap_or_default().to_string_lossy())
        .ok_or_else(|| refusal("end the name with .svg, .png, .pdf, .json, .csv or .graphml."))
}

fn choose(graphs: &[Graph], wanted: Option<&str>) -> Result<usize, String> {
    let ids = graphs.iter().map(|graph| &graph.context.id);
    match (graphs, wanted) {
        ([_], None) => Ok(0),
        (_, None) => Err(format!("holds the documents {}. Choose one with --document.", listed(ids))),
        (_, Some(id)) => graphs
            .iter()
            .position(|graph| graph.context.id == id)
            .ok_or_else(|| format!("has no document \"{id}\".{}", names::nearest(id, ids))),
    }
}
