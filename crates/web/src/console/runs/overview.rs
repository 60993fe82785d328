//! The list of runs, and one run's progress or summary with its contexts.

use std::time::Duration;

use actix_web::HttpResponse;
use serde::Serialize;
use serde_json::json;
use tacit_app::jobs::JobStage;
use tacit_app::pipelines::queries;
use tacit_app::pipelines::queries::RunProgress;
use tacit_app::{jobs, pipelines};
use tacit_base::error::{Error, Remedy, Result};
use tacit_items::extraction::{Context, Extraction, StatementStatus};
use tacit_llm::ModelSpec;
use tacit_llm::config::Config;
use tacit_store::runs::{AnyRun, RunKind, RunSummary};

use super::spending;
use super::spending::SpendingView;
use crate::console::form::FormState;
use crate::console::remedies::worded;
use crate::console::request::ConsoleRequest;
use crate::console::runs::graphs;

pub const PAGE_SIZE: usize = 25;
/// Totals need every result read, which for a larger run would make its page slow.
const MAX_CONTEXTS_TOTALLED: usize = 2000;
const EXCERPT_CHARS: usize = 200;

#[derive(Serialize)]
struct RunView {
    #[serde(flatten)]
    run: RunSummary,
    stage: JobStage,
    is_live: bool,
    /// As the configuration labels it, if it does.
    model_label: String,
    is_local: bool,
    worked: Option<String>,
    error: Option<String>,
    /// It stopped as it was told to, which is no failure.
    is_at_budget: bool,
    can_skip_failed: bool,
}

#[derive(Serialize)]
struct ContextListRow {
    number: usize,
    excerpt: String,
    failed: bool,
    /// Once it is done.
    counts: Option<TripletCounts>,
}

#[derive(Default, Serialize)]
struct TripletCounts {
    explicit: usize,
    validated: usize,
    discarded: usize,
    warnings: usize,
}

pub async fn list(request: ConsoleRequest) -> Result<HttpResponse> {
    let runs = queries::list(request.store()).await?;
    let runs: Vec<RunView> =
        runs.into_iter().rev().map(|run| RunView::new(run, &request.server.config)).collect();
    let is_live = runs.iter().any(|run| run.is_live);
    request.page("runs/list", json!({ "runs": runs, "is_live": is_live })).await
}

pub async fn show(request: ConsoleRequest) -> Result<HttpResponse> {
    page(&request, None).await
}

/// `refused` is a budget that was sent with faults.
pub async fn page(request: &ConsoleRequest, refused: Option<FormState>) -> Result<HttpResponse> {
    let store = request.store();
    let config = &request.server.config;
    let progress = queries::progress(store, request.part("run")).await?;
    let RunProgress { run, job } = &progress;

    let pages = run.contexts.div_ceil(PAGE_SIZE);
    let number = request.query()?.optional("page").map_or(Some(1), |number| number.parse().ok());
    let number = (number.filter(|number| (1..=pages).contains(number)))
        .ok_or_else(|| Error::not_found(format!("this run's contexts fill pages 1 to {pages}.")))?;
    let first = (number - 1) * PAGE_SIZE;
    let positions = first..first + PAGE_SIZE;
    let (rows, documents) = match run.kind {
        RunKind::Iie => {
            ((first + 1..).zip(queries::contexts(store, run, positions).await?).map(row).collect(), None)
        }
        RunKind::Relations => (Vec::new(), Some(graphs::listing(store, run, positions).await?)),
    };

    let mut totals = None;
    if run.kind == RunKind::Iie
        && run.finished
        && run.contexts <= MAX_CONTEXTS_TOTALLED
        && let AnyRun::Iie(whole) = queries::results_so_far(store, run).await?
    {
        totals = Some(TripletCounts::from_extractions(&whole.contexts));
    }

    let obstacle = jobs::usable(config, &run.model).err().map(|error| worded(&error.message()));
    let can_go_on = !run.finished && !job.stage.is_live() && obstacle.is_none();
    let prices = job.policy.prices.or_else(|| config.model_config(&run.model)?.prices);
    let rest = if can_go_on { pipelines::estimate_rest(store, run, prices).await.ok() } else { None };

    let view = json!({
        "spending": SpendingView::new(&job.tally, job.policy.budget, prices, rest),
        "run": RunView::new(progress.clone(), config), "rows": rows, "totals": totals, "obstacle": obstacle,
        "number": number, "pages": pages, "documents": documents,
    });
    request
        .form_page("runs/run", view, &refused.unwrap_or_else(|| spending::form_of(job.policy.budget)))
        .await
}

impl RunView {
    fn new(RunProgress { run, job }: RunProgress, config: &Config) -> Self {
        let remedies = job.error.as_ref().map_or(&[][..], Error::remedies);
        Self {
            stage: job.stage,
            is_live: job.stage.is_live(),
            model_label: config.model_config(&run.model).map_or(&run.model, |listed| &listed.label).clone(),
            is_local: matches!(run.model.parse(), Ok(ModelSpec::Local(_))),
            worked: job.worked.map(duration),
            is_at_budget: job.is_at_budget(),
            can_skip_failed: remedies.iter().any(|remedy| matches!(remedy, Remedy::SkipFailed { .. })),
            error: job.error.as_ref().map(|error| worded(&error.message())),
            run,
        }
    }
}

impl TripletCounts {
    fn from_extractions(extractions: &[Extraction]) -> Self {
        let warnings = extractions.iter().map(|extraction| extraction.warnings.len()).sum();
        let mut counts = Self { warnings, ..Self::default() };
        for statement in extractions.iter().flat_map(|extraction| &extraction.triplets) {
            match statement.status {
                StatementStatus::Explicit { .. } => counts.explicit += 1,
                StatementStatus::Validated { .. } => counts.validated += 1,
                StatementStatus::Discarded { .. } => counts.discarded += 1,
                StatementStatus::Duplicate { .. } | StatementStatus::Unjudged => {}
            }
        }
        counts
    }
}

fn row((number, (context, result)): (usize, (Context, Option<Extraction>))) -> ContextListRow {
    let excerpt = match context.text.char_indices().nth(EXCERPT_CHARS) {
        Some((end, _)) => format!("{}…", context.text[..end].trim_end()),
        None => context.text,
    };
    let failed = result.as_ref().is_some_and(|result| result.failure.is_some());
    ContextListRow {
        number,
        excerpt,
        failed,
        counts: result.map(|result| TripletCounts::from_extractions(&[result])),
    }
}

fn duration(worked: Duration) -> String {
    match worked.as_secs() {
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_is_given_in_its_two_largest_units() {
        let written = [59, 60, 3599, 7380].map(|seconds| duration(Duration::from_secs(seconds)));
        assert_eq!(written, ["59 s", "1 min 0 s", "59 min 59 s", "2 h 3 min"]);
    }
}
