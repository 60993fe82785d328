//! One context of a run: all that the model made of it, and the calls behind that.

use std::collections::BTreeMap;

use actix_web::HttpResponse;
use serde::Serialize;
use serde_json::{Value, json};
use tacit_base::error::{Error, Result};
use tacit_items::extraction::{Extraction, Named, Temporal};
use tacit_llm::Reply;
use tacit_report::diagram;
use tacit_report::diagram::{Marked, Timeline};
use tacit_store::runs::{Call, RunSummary};

use super::overview::PAGE_SIZE;
use super::{for_page, json_file, trail};
use crate::console::request::Visit;

/// What the address names.
struct Found {
    run: RunSummary,
    /// From 1.
    number: usize,
    is_done: bool,
    extraction: Extraction,
    calls: Vec<Call>,
}

/// A call without its instructions and examples, which are the same for every call of a step.
#[derive(Serialize)]
struct Exchange<'a> {
    step: &'a str,
    sample: u32,
    attempt: u32,
    question: &'a str,
    reply: &'a Reply,
}

pub async fn show(visit: Visit) -> Result<HttpResponse> {
    let Found { run, number, is_done, extraction, calls } = &find(&visit).await?;
    let marked = Marked::of(extraction);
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
        "trails": trail::of(extraction),
        "fabricated": extraction.fabricated,
        "marked": marked,
        "relational": diagram::relational(extraction),
        "order": order(extraction),
        "calls": calls.iter().map(exchange).collect::<Vec<_>>(),
    });
    visit.page("runs/context", view).await
}

pub async fn export_calls(visit: Visit) -> Result<HttpResponse> {
    let Found { run, number, calls, .. } = find(&visit).await?;
    json_file(&format!("{}-calls-{number}", run.name), &calls)
}

async fn find(visit: &Visit) -> Result<Found> {
    let mut db = visit.store().read().await?;
    let (run, number) = (db.run(visit.part("run")).await?, visit.number::<usize>("context")?);
    let missing = || Error::NotFound(format!("this run's contexts are numbered from 1 to {}.", run.contexts));
    let position = number.checked_sub(1).filter(|&position| position < run.contexts).ok_or_else(missing)?;
    let (context, result) = db.run_results(&run, position..number).await?.pop().ok_or_else(missing)?;
    let (is_done, calls) = (result.is_some(), db.calls(run.id, position).await?);
    Ok(Found {
        run,
        number,
        is_done,
        extraction: result.unwrap_or_else(|| Extraction::empty(context)),
        calls,
    })
}

/// The temporal tier, or `None` if it is too large to lay out.
fn order(extraction: &Extraction) -> Option<Value> {
    let timeline = Timeline::of(extraction)?;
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

fn exchange(Call { step, request, reply, .. }: &Call) -> Exchange<'_> {
    let question = request.messages.last().map_or("", |message| &message.content);
    Exchange { step, sample: request.sample, attempt: request.attempt, question, reply }
}
