//! One context of a run: all that the model made of it, and the calls behind that.

use std::collections::BTreeMap;

use actix_web::HttpResponse;
use serde::Serialize;
use serde_json::{Value, json};
use tacit_app::pipelines::queries;
use tacit_app::pipelines::queries::RunContext;
use tacit_base::error::Result;
use tacit_items::extraction::{Extraction, Named, Temporal};
use tacit_llm::ChatReply;
use tacit_report::diagram;
use tacit_report::diagram::{HighlightedText, Timeline};
use tacit_store::runs::RunCall;

use super::correction_chains;
use super::overview::PAGE_SIZE;
use crate::console::remedies::sentence;
use crate::console::request::ConsoleRequest;
use crate::console::runs::graphs::json_file;

/// A call without its instructions and examples, which are the same for every call of a step.
#[derive(Serialize)]
struct ExchangeView<'a> {
    step: &'a str,
    sample: u32,
    attempt: u32,
    question: &'a str,
    reply: &'a ChatReply,
}

pub async fn show(request: ConsoleRequest) -> Result<HttpResponse> {
    let (number, RunContext { run, context, result, calls, .. }) = find(&request).await?;
    let is_done = result.is_some();
    let extraction = &result.unwrap_or_else(|| Extraction::empty(context));

    let marked = HighlightedText::from_extraction(extraction);
    let entities = extraction.entities.iter().map(|entity| (&entity.name, entity.kind.name()));
    let by_id = extraction.triplets.iter().map(|statement| (statement.id.to_string(), statement));
    let view = json!({
        "run": run,
        "number": number,
        "list_page": number.div_ceil(PAGE_SIZE),
        "is_done": is_done,
        "context": extraction.context,
        "failure": extraction.failure.as_deref().map(sentence),
        "warnings": extraction.warnings,
        "entities": entities.collect::<Vec<_>>(),
        "statements": by_id.collect::<BTreeMap<_, _>>(),
        "trails": correction_chains::correction_chains(extraction),
        "fabricated": extraction.fabricated,
        "marked": marked,
        "relational": diagram::relational(extraction),
        "order": order(extraction),
        "calls": calls.iter().map(exchange).collect::<Vec<_>>(),
    });
    request.page("runs/context", view).await
}

pub async fn export_calls(request: ConsoleRequest) -> Result<HttpResponse> {
    let (number, RunContext { run, calls, .. }) = find(&request).await?;
    json_file(&format!("{}-calls-{number}", run.name), &calls)
}

async fn find(request: &ConsoleRequest) -> Result<(usize, RunContext<Extraction>)> {
    let number = request.number("context")?;
    Ok((number, queries::context(request.store(), request.part("run"), number, true).await?))
}

/// The temporal tier, or `None` if it is too large to lay out.
fn order(extraction: &Extraction) -> Option<Value> {
    let timeline = Timeline::from_extraction(extraction)?;
    let unsettled = extraction.temporal.iter().filter(|pair| match pair.relation() {
        Some(Temporal::None) => pair.forward != Some(Temporal::None) || pair.backward != Some(Temporal::None),
        relation => relation.is_none(),
    });
    Some(json!({
        "drawing": diagram::temporal(extraction, &timeline),
        "timeline": timeline,
        "unsettled": unsettled.collect::<Vec<_>>(),
    }))
}

fn exchange(RunCall { step, request, reply, .. }: &RunCall) -> ExchangeView<'_> {
    let question = request.messages.last().map_or("", |message| &message.content);
    ExchangeView { step, sample: request.sample, attempt: request.attempt, question, reply }
}
