//! What is particular to runs that make character graphs. They are started and followed like any other.

pub mod choosing;
mod document;
mod files;

use std::ops::Range;

use serde::Serialize;
use tacit_app::accounts::Rank;
use tacit_app::pipelines::queries;
use tacit_app::pipelines::queries::RunContext;
use tacit_app::pipelines::relations::{GraphCounts, expected_calls};
use tacit_base::error::Result;
use tacit_items::extraction::Context;
use tacit_items::graph::{Graph, GraphRunSettings};
use tacit_store::Store;
use tacit_store::runs::{RunRecipe, RunSummary};

pub(in crate::console) use self::files::json_file;
use crate::console::request::ConsoleRequest;
use crate::console::router::ConsoleRouter;
use crate::offload;

/// What a run's page shows of its documents.
#[derive(Serialize)]
pub struct DocumentListing {
    method: String,
    rows: Vec<DocumentListRow>,
    /// Where the documents are too few to show progress by.
    expected_calls: Option<usize>,
}

#[derive(Serialize)]
struct DocumentListRow {
    number: usize,
    title: String,
    genre: Option<String>,
    failed: bool,
    /// Once it is done.
    counts: Option<GraphCounts>,
}

/// The document that an address names.
struct RunDocument {
    run: RunSummary,
    settings: Option<GraphRunSettings>,
    /// The text of the run's own rule base.
    rules: Option<String>,
    /// From 1.
    number: usize,
    is_done: bool,
    graph: Graph,
}

pub fn routes(table: &mut ConsoleRouter) {
    table
        .open_to(Rank::Researcher)
        .get("/run/{run}/relations", files::table)
        .get("/run/{run}/document/{document}", document::show)
        .get("/run/{run}/document/{document}/drawing", files::drawing)
        .get("/run/{run}/document/{document}/download", files::download)
        .get("/run/{run}/document/{document}/calls", files::calls);
}

pub async fn listing(store: &Store, run: &RunSummary, positions: Range<usize>) -> Result<DocumentListing> {
    let results: Vec<(Context, Option<Graph>)> = queries::contexts(store, run, positions.clone()).await?;
    let row = |(number, (context, graph)): (usize, &(Context, Option<Graph>))| DocumentListRow {
        number,
        title: title(context).to_owned(),
        genre: context.tags.get("genre").cloned(),
        failed: graph.as_ref().is_some_and(|graph| graph.failure.is_some()),
        counts: graph.as_ref().map(|graph| GraphCounts::from_graphs([graph])),
    };
    let rows = (positions.start + 1..).zip(&results).map(row).collect();

    let recipe = queries::recipe(store, run).await?;
    let (method, _) = recipe.graph_method().unwrap_or_default();
    let expected_calls = match recipe {
        RunRecipe::Relations { method, settings, .. } if !run.finished && results.len() == run.contexts => {
            let count = move || results.iter().map(|(it, _)| expected_calls(method, &settings, it)).sum();
            Some(offload::run(async move || Ok(count())).await?)
        }
        _ => None,
    };
    Ok(DocumentListing { method, rows, expected_calls })
}

async fn find(request: &ConsoleRequest) -> Result<RunDocument> {
    let number = request.number("document")?;
    let RunContext { run, recipe, context, result: graph, .. } =
        queries::context::<Graph>(request.store(), request.part("run"), number, false).await?;
    let (_, settings) = recipe.graph_method().unwrap_or_default();
    Ok(RunDocument {
        run,
        rules: settings.as_ref().and_then(|it| it.rules.clone()).or(recipe.stated_rules()),
        settings,
        number,
        is_done: graph.is_some(),
        graph: graph.unwrap_or_else(|| Graph::empty(context)),
    })
}

fn title(document: &Context) -> &str {
    document.tags.get("title").unwrap_or(&document.id)
}
