//! One context of a run: all that the model made of it, and the calls behind that.

use std::collections::BTreeMap;

use actix_web::HttpResponse;
use serde::Serialize;
use serde_json::{Value, json};
use tacit_base::error::{Error, Result};
use tacit_items::extraction::{Extraction, Named, Temporal};
use tacit_llm::ChatReply;
use tacit_report::diagram;
use tacit_report::diagram::{HighlightedText, Timeline};
use tacit_store::runs::{RunCall, RunSummary};

use super::overview::PAGE_SIZE;
use super::{correction_chains, for_page, json_file};
use crate::console::request::ConsoleRequest;

/// What the address names.
struct RunContext {
    run: RunSummary,
    /// From 1.
    number: usize,
    is_done: bool,
    extraction: Extraction,
    calls: Vec<RunCall>,
}

/// A call without its instructions and examples, which are the same for every call of a step.
#[derive(Serialize)]
struct ExchangeView<'a> {
    step: &'a str,
    sample: u32,
    attempt: u32,
    question: &'a str,
    reply: &'a ChatReply,
}

pub async fn show(visit: ConsoleRequest) -> Result<HttpResponse> {
    let RunContext { run, number, is_done, extraction, calls } = &find(&visit).await?;
    let marked = HighlightedText::from_extraction(extraction);
    let entities = extraction.entities.iter().map(|entity| (&entity.name, entity.kind.name()));
    let by_id = extraction.triplets.iter().map(|statement| (statement.id.to_string(), statement));
    let view = json!({
        "run": run,
        "number": number,
        "list_page": number.div_ceil(PAGE_SIZE),
        "is_done": is_done,
        "context": extraction.context,
        "failure": extraction.failure.as_deref().map(for_page),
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
    visit.page("runs/context", view).await
}

pub async fn export_calls(visit: ConsoleRequest) -> Result<HttpResponse> {
    let RunContext { run, number, calls, .. } = find(&visit).await?;
    json_file(&format!("{}-calls-{number}", run.name), &calls)
}

async fn find(visit: &ConsoleRequest) -> Result<RunContext> {
    let mut db = visit.store().read().await?;
    let (run, number) = (db.run(visit.part("run")).await?, visit.number::<usize>("context")?);
    let missing =
        || Error::not_found(format!("this run's contexts are numbered from 1 to {}.", run.contexts));
    let position = number.checked_sub(1).filter(|&position| position < run.contexts).ok_or_else(missing)?;
    let (context, result) = db.run_results(&run, position..number).await?.pop().ok_or_else(missing)?;
    let (is_done, calls) = (result.is_some(), db.calls(run.id, position).await?);
    Ok(RunContext {
        run,
        number,
        is_done,
        extraction: result.unwrap_or_else(|| Extraction::empty(context)),
        calls,
    })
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
