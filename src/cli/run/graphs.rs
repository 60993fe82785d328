//! A relationship run as text for people, and as files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use tacit_app::pipelines::relations::GraphCounts;
use tacit_base::disk::out_file;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::{counted, listed};
use tacit_files::graph_file;
use tacit_files::graph_file::GraphFormat;
use tacit_items::graph::{Claim, ConflictAnswer, ConflictQuestion, Edge, EdgeOrigin, Graph, GraphRun};
use tacit_report::graph_export;

use crate::cli::choices::Choice;
use crate::cli::output;

/// A novel has more than a terminal can show. The files have them all.
const MAX_ROWS: usize = 60;

pub fn readable(run: &GraphRun) -> String {
    let mut blocks: Vec<String> = run.documents.iter().flat_map(document).collect();
    let method = if run.method.is_empty() { String::new() } else { format!(" ({})", run.method) };
    let example = if run.example { " It is an example, and no model's run made it." } else { "" };
    let documents = counted(run.documents.len(), "document");
    let counts = GraphCounts::from_graphs(&run.documents);
    blocks.push(format!("Run \"{}\" by {}{method}: {documents}, {counts}.{example}", run.name, run.model));
    blocks.join("\n\n")
}

pub fn next_step(run: &str) -> String {
    format!("Next, draw it: tacit run export {run} --out graph.svg")
}

/// The extension decides. `None` is the run's own JSON.
pub fn format_of(path: &Path) -> Result<Option<GraphFormat>> {
    match path.extension().map(|it| GraphFormat::named(&it.to_string_lossy())) {
        None | Some(Some(GraphFormat::Json)) => Ok(None),
        Some(Some(format)) => Ok(Some(format)),
        Some(None) => {
            let endings = GraphFormat::ALL.iter().map(|(format, _, _)| format!(".{}", format.extension()));
            Err(Error::invalid(format!(
                "{}: the endings that can be written are {}.",
                path.display(),
                listed(endings)
            )))
        }
    }
}

/// Gives the files written. Where a format holds one graph, each document's file gets its number.
pub fn write(run: &GraphRun, path: &Path) -> Result<Vec<PathBuf>> {
    let save = |path: PathBuf, content: Vec<u8>| out_file::write(&path, content).map(|()| path.clone());
    let whole = match format_of(path)? {
        None => (serde_json::to_string_pretty(run).map_err(Error::internal)? + "\n").into_bytes(),
        Some(GraphFormat::Csv) => graph_file::csv(&run.documents)?,
        Some(format) => {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let one = |(number, graph): (usize, &Graph)| {
                let numbered = path.with_file_name(format!("{stem}-{number}.{}", format.extension()));
                let content = graph_export::write(graph, format, run.example.then_some(graph_file::EXAMPLE))?;
                save(if run.documents.len() == 1 { path.to_owned() } else { numbered }, content)
            };
            return (1..).zip(&run.documents).map(one).collect();
        }
    };
    Ok(vec![save(path.to_owned(), whole)?])
}

fn document(graph: &Graph) -> Vec<String> {
    let mut blocks = vec![format!("Document \"{}\"", graph.context.id)];
    blocks.extend(graph.failure.iter().map(|why| format!("Failed: {why}")));
    let votes = |votes: Option<u32>| votes.map(|votes| votes.to_string()).unwrap_or_default();
    let characters = graph
        .characters
        .iter()
        .map(|it| vec![it.name.clone(), votes(it.votes), it.mentions.len().to_string(), listed(&it.aliases)]);
    blocks.extend(table(&["Character", "Votes", "Mentions", "Also called"], characters));
    let groups: Vec<String> =
        graph.alias_groups.iter().map(|it| format!("Perhaps one person: {}.", listed(it))).collect();
    blocks.push(groups.join("\n"));
    let relations = graph.relations.iter().map(|edge| {
        let Claim { subject, relation, object } = edge.claim.clone();
        vec![subject, relation, object, votes(edge.votes), standing(edge)]
    });
    blocks.extend(table(&["Subject", "Is", "Of", "Votes", "Origin"], relations));
    blocks.extend(graph.questions.iter().take(MAX_ROWS).map(question));
    blocks.push(graph.warnings.iter().map(|warning| format!("Warning: {warning}\n")).collect());
    blocks.iter().map(|block| block.trim_end().to_owned()).filter(|block| !block.is_empty()).collect()
}

fn table(header: &[&str], rows: impl ExactSizeIterator<Item = Vec<String>>) -> Option<String> {
    let more = match rows.len() {
        0 => return None,
        1..=MAX_ROWS => String::new(),
        count => format!("… and {} more, which --json and --out give.", count - MAX_ROWS),
    };
    Some(output::table(header, rows.take(MAX_ROWS)) + &more)
}

fn standing(edge: &Edge) -> String {
    let origin = match edge.origin {
        EdgeOrigin::Annotated => "annotated",
        EdgeOrigin::Extracted => "extracted",
        EdgeOrigin::Inferred => "inferred",
        EdgeOrigin::Suggested => "suggested",
        EdgeOrigin::Rejected => "rejected",
    };
    if edge.conflicts_with.is_empty() { origin.to_owned() } else { format!("{origin}, in conflict") }
}

fn question(question: &ConflictQuestion) -> String {
    let claims: BTreeSet<String> = question
        .rejected
        .iter()
        .map(|it| format!("({}, {}, {})", it.subject, it.relation, it.object))
        .collect();
    let outcome = match question.answer {
        ConflictAnswer::Unreadable => "The model's answer could not be read.".to_owned(),
        _ if claims.is_empty() => "The model stood by it.".to_owned(),
        _ => format!("The model gave up {}.", listed(claims)),
    };
    format!("Conflict: {}\n  {outcome}", question.conflict)
}
