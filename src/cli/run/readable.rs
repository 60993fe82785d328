//! Runs as text for people.

use tacit_base::text::words::counted;
use tacit_items::extraction::{Correction, Extraction, Named, Run, Statement, StatementStatus, Temporal};
use tacit_llm::FinishReason;
use tacit_store::runs::{AnyRun, RunCall, RunKind, RunSummary};

use super::graphs;
use crate::cli::output;

pub fn run(run: &AnyRun) -> String {
    match run {
        AnyRun::Iie(run) => triplets(run),
        AnyRun::Relations(run) => graphs::readable(run),
    }
}

fn triplets(run: &Run) -> String {
    let mut blocks: Vec<String> = run.contexts.iter().map(context).collect();
    let statements = || run.contexts.iter().flat_map(|extraction| &extraction.triplets);
    let tally =
        STATUSES.map(|name| (statements().filter(|statement| status(statement) == name).count(), name));
    let failed = run.contexts.iter().filter(|extraction| extraction.failure.is_some()).count();

    let mut summary = format!(
        "Run \"{}\" by {}: {}",
        run.name,
        source(&run.model, run.example),
        counted(run.contexts.len(), "context")
    );
    if failed > 0 {
        summary += &format!(", of which {failed} failed");
    }
    let tally = tally.iter().filter(|(count, _)| *count > 0).map(|(count, name)| format!("{count} {name}"));
    blocks
        .push(format!("{summary}.\nTriplets: {}.", joined(tally, ", ").unwrap_or_else(|| "none".to_owned())));
    blocks.join("\n\n")
}

pub fn list(runs: &[RunSummary]) -> String {
    if runs.is_empty() {
        return "There are no runs. Make one with `tacit iie FILE` or `tacit relations FILE`.".to_owned();
    }
    let row = |run: &RunSummary| {
        let state = match (run.finished, run.contexts_failed) {
            (true, 0) => "finished".to_owned(),
            (true, failed) => format!("finished, {failed} failed"),
            (false, _) => format!("unfinished, {} done", run.contexts_done),
        };
        let created = run.created_at.strftime("%Y-%m-%d %H:%M").to_string();
        vec![
            run.name.clone(),
            run.kind.name().to_owned(),
            source(&run.model, run.example),
            run.contexts.to_string(),
            state,
            run.calls.to_string(),
            created,
        ]
    };
    output::table(
        &["Name", "Kind", "Model", "Contexts", "State", "Calls", "Created (UTC)"],
        runs.iter().map(row),
    )
}

pub fn calls(calls: &[RunCall]) -> String {
    let block = |RunCall { context, step, request, reply }: &RunCall| {
        let mut heading = format!("[{context}] {step}");
        for (what, number) in [("sample", request.sample), ("attempt", request.attempt)] {
            if number > 0 {
                heading += &format!(", {what} {}", number + 1);
            }
        }
        heading += match reply.finish {
            FinishReason::Complete => "",
            FinishReason::Cut => " (cut off)",
            FinishReason::Refused => " (refused)",
            FinishReason::Filtered => " (filtered)",
            FinishReason::TooLong => " (too long)",
        };
        let question = request.messages.last().map_or("", |message| &message.content);
        let quoted =
            |mark: char, text: &str| format!("\n  {mark} {}", text.replace('\n', &format!("\n  {mark} ")));
        let reasoning =
            reply.reasoning.as_deref().map(|reasoning| quoted('~', reasoning)).unwrap_or_default();
        format!("{heading}{}{reasoning}{}", quoted('>', question), quoted('<', &reply.text))
    };
    joined(calls.iter().map(block), "\n\n").unwrap_or_else(|| "No calls are stored.".to_owned())
}

pub fn next_step(run: &RunSummary) -> String {
    match run.kind {
        RunKind::Iie => format!("Next, put it to people: tacit study create NAME --run {}", run.name),
        RunKind::Relations => graphs::next_step(&run.name),
    }
}

pub fn how_to_resume(run: &RunSummary) -> String {
    let RunSummary { name, contexts, contexts_done, .. } = run;
    format!(
        "{contexts_done} of {contexts} {}s are done, and every reply is kept. Continue with `tacit run resume {name}`.",
        run.kind.unit()
    )
}

const STATUSES: [&str; 5] = ["explicit", "validated", "discarded", "duplicate", "unjudged"];

fn status(statement: &Statement) -> &'static str {
    match statement.status {
        StatementStatus::Explicit { .. } => "explicit",
        StatementStatus::Validated { .. } => "validated",
        StatementStatus::Discarded { .. } => "discarded",
        StatementStatus::Duplicate { .. } => "duplicate",
        StatementStatus::Unjudged => "unjudged",
    }
}

fn context(extraction: &Extraction) -> String {
    let mut lines = vec![format!("[{}] {}", extraction.context.id, extraction.context.text)];
    let labelled = |label, text: Option<String>| text.map(|text| format!("  {label}: {text}"));
    let entities =
        extraction.entities.iter().map(|entity| format!("{} ({})", entity.name, entity.kind.name()));
    lines.extend(labelled("Entities", joined(entities, ", ")));
    for statement in &extraction.triplets {
        lines.push(format!("  {:>2} {:9}  {}", statement.id, status(statement), statement.triplet));
        lines.extend(joined(details(statement), "; ").map(|details| format!("{:18}{details}", "")));
    }
    lines.extend(labelled("Order", order(extraction)));
    lines.extend(labelled("Offered as an attention check", joined(&extraction.fabricated, ", ")));
    lines.extend(extraction.warnings.iter().map(|warning| format!("  Warning: {warning}")));
    lines.extend(labelled("Failed", extraction.failure.clone()));
    lines.join("\n")
}

fn details(statement: &Statement) -> Vec<String> {
    let mut details = vec![statement.corrects.map(|id| format!("corrects {id}"))];
    match &statement.status {
        StatementStatus::Explicit { snippet } => {
            details.push((!snippet.is_empty()).then(|| format!("\"{snippet}\"")))
        }
        StatementStatus::Validated { premises, inference } => {
            details.push(inference.map(|kind| kind.name().to_owned()));
            details.push(joined(premises, ", ").map(|ids| format!("from {ids}")));
        }
        StatementStatus::Discarded { reason, correction } => {
            let outcome = match correction {
                Correction::Proposed(triplet) => format!("corrected to {triplet}"),
                Correction::NonePossible => "no correction possible".to_owned(),
                Correction::NotAsked => "the third discard is final".to_owned(),
                Correction::Unreadable => "its correction was unreadable".to_owned(),
            };
            details.extend([Some(format!("\"{reason}\"")), Some(outcome)]);
        }
        StatementStatus::Duplicate { of } => details.push(of.map(|id| format!("repeats {id}"))),
        StatementStatus::Unjudged => {}
    }

    details.push(statement.aspect.map(|aspect| aspect.name().to_owned()));
    details.push(statement.time_reference.as_ref().map(|time| format!("time: {time}")));
    details.into_iter().flatten().collect()
}

fn order(extraction: &Extraction) -> Option<String> {
    let pairs = |relation| extraction.temporal.iter().filter(move |pair| pair.relation() == relation);
    let before = extraction.precedences().map(|(earlier, later)| format!("{earlier} before {later}"));
    let overlaps = pairs(Some(Temporal::While)).map(|pair| format!("{} while {}", pair.first, pair.second));
    let others = [(Some(Temporal::None), "with no clear order"), (None, "unjudged")]
        .map(|(relation, what)| (pairs(relation).count(), what));
    let others = others
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{} {what}", counted(*count, "pair")));
    joined(before.chain(overlaps).chain(others), ", ")
}

fn source(model: &str, is_example: bool) -> String {
    if is_example { format!("{model} (an example, not a model's output)") } else { model.to_owned() }
}

/// `None` if there is nothing to join.
fn joined(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> Option<String> {
    items.into_iter().map(|item| item.to_string()).reduce(|all, item| all + separator + &item)
}
