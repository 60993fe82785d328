//! A run's graphs as files.

use actix_web::HttpResponse;
use actix_web::http::header;
use tacit_app::pipelines::queries;
use tacit_app::pipelines::queries::RunContext;
use tacit_base::error::{Error, Result};
use tacit_files::graph_file;
use tacit_files::graph_file::{GraphFormat, WorkbenchAttachment};
use tacit_items::graph::Graph;
use tacit_report::graph_export;

use super::{RunDocument, find};
use crate::console::request::ConsoleRequest;
use crate::{downloads, offload};

/// Every document's relations in one table.
pub async fn table(request: ConsoleRequest) -> Result<HttpResponse> {
    let run = queries::graphs(request.store(), request.part("run")).await?;
    Ok(downloads::download(&format!("{}.csv", run.name), graph_file::csv(&run.documents)?))
}

pub async fn download(request: ConsoleRequest) -> Result<HttpResponse> {
    let found = find(&request).await?;
    let format = request.query()?.choice::<GraphFormat>("format")?;
    let name = format!("{}-{}.{}", found.run.name, found.number, format.extension());
    let mut response = downloads::download(&name, write(found, format).await?);
    response
        .headers_mut()
        .insert(header::CONTENT_TYPE, header::HeaderValue::from_static(format.media_type()));
    Ok(response)
}

/// Of everyone, or of one character and those related to them.
pub async fn drawing(request: ConsoleRequest) -> Result<HttpResponse> {
    let mut found = find(&request).await?;
    if let Some(name) = request.query()?.optional("character") {
        keep_around(&mut found.graph, &name);
    }
    Ok(HttpResponse::Ok()
        .content_type(GraphFormat::Svg.media_type())
        .body(write(found, GraphFormat::Svg).await?))
}

pub async fn calls(request: ConsoleRequest) -> Result<HttpResponse> {
    let number = request.number("document")?;
    let RunContext { run, calls, .. } =
        queries::context::<Graph>(request.store(), request.part("run"), number, true).await?;
    json_file(&format!("{}-calls-{number}", run.name), &calls)
}

pub fn json_file(stem: &str, value: &impl serde::Serialize) -> Result<HttpResponse> {
    let json = serde_json::to_string_pretty(value).map_err(Error::internal)?;
    Ok(downloads::download(&format!("{stem}.json"), json + "\n"))
}

async fn write(
    RunDocument { run, graph, rules, is_done, .. }: RunDocument,
    format: GraphFormat,
) -> Result<Vec<u8>> {
    if !is_done {
        return Err(Error::not_found("the model has not finished this document yet."));
    }
    let stamp = run.example.then_some(graph_file::EXAMPLE);
    let attached = WorkbenchAttachment { rules: rules.map(Into::into), workbench: None };
    offload::run(async move || graph_export::write_with(&graph, &attached, format, stamp)).await
}

fn keep_around(graph: &mut Graph, name: &str) {
    graph.relations.retain(|edge| edge.claim.subject == name || edge.claim.object == name);
    let is_near =
        |other: &str| graph.relations.iter().any(|it| it.claim.subject == other || it.claim.object == other);
    graph.characters.retain(|character| character.name == name || is_near(&character.name));
}
