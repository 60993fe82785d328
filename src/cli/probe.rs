//! `tacit probe`.

use std::path::PathBuf;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;
use tacit_app::studies::{drafting, observing, probe, sources};
use tacit_base::error::Result;
use tacit_base::text::words::{counted, grouped};
use tacit_items::entailment::Pair;
use tacit_llm::nli;
use tacit_report::analysis::Results;
use tacit_report::render;
use tacit_store::Store;

use super::progress::LOG_INTERVAL;
use super::{GlobalArgs, audit, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Ask an NLI model whether each context entails its triplets, and compare it with people and the pipeline
    #[command(after_help = "Example:\n  tacit probe first")]
    Probe(Arguments),
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The study's name
    study: String,
    /// The NLI model: its name on the Hugging Face hub, or a folder
    #[arg(long, value_name = "NAME_OR_FOLDER", default_value = nli::DEFAULT_MODEL)]
    model: String,
    /// Take people's labels from this cohort; repeat for several [default: every cohort of people]
    #[arg(long = "cohort", value_name = "COHORT")]
    cohorts: Vec<String>,
    /// An analysis plan to follow in place of the study's
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// Score nothing, and delete the scores that this NLI model gave the study's triplets
    #[arg(long, value_name = "NAME", conflicts_with = "model")]
    forget: Option<String>,
}

pub async fn run(Command::Probe(arguments): Command, global: &GlobalArgs) -> Result<()> {
    let store = &global.existing_store().await?;
    let study = store.read().await?.study(&arguments.study).await?;
    sources::require_triplets(store, &study.draft.definition, "the probe").await?;
    let plan = drafting::plan_or_file(&study.draft, arguments.plan.as_deref())?;
    let pairs = probe::pairs(&observing::observe(store, &study, &arguments.cohorts).await?, &plan)?;
    if let Some(model) = &arguments.forget {
        let forgotten = probe::forget(store, model, &pairs).await?;
        let scores = format!("{} of {model}", counted(forgotten, "score"));
        audit(store, &study.name, &format!("deleted {scores}")).await?;
        return global.print(&json!({ "forgotten": forgotten }), || format!("Deleted {scores}."));
    }
    let model = nli::NliModelSource::find(&arguments.model)?;
    complete(store, &model, &pairs).await?;
    print(observing::results(store, &study, &arguments.cohorts, plan).await?, &model.name, global)
}

/// The model is loaded only if it has something left to score.
async fn complete(store: &Store, model: &nli::NliModelSource, pairs: &[Pair]) -> Result<()> {
    let unscored = probe::unscored(store, &model.name, pairs).await?;
    if unscored.is_empty() {
        return Ok(());
    }
    let scorer = model.load().await?;
    output::note(&format!(
        "Scoring {} of {} with {}. If this is interrupted, the same command continues it.",
        grouped(unscored.len()),
        counted(pairs.len(), "triplet"),
        model.name
    ));
    let style = ProgressStyle::with_template("{bar:30} {pos} of {len} scored, {eta} left");
    let bar = ProgressBar::new(unscored.len() as u64).with_finish(ProgressFinish::AndClear);
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let mut logged = Instant::now();
    let stored = || {
        bar.inc(1);
        if bar.is_hidden() && logged.elapsed() >= LOG_INTERVAL {
            output::note(&format!("{} of {} scored", bar.position(), unscored.len()));
            logged = Instant::now();
        }
    };
    probe::score(store, &model.name, &*scorer, &unscored, stored).await
}

fn print(mut results: Results, model: &str, global: &GlobalArgs) -> Result<()> {
    results.study.iter_mut().for_each(|study| study.probes.retain(|probe| probe.nli_model == model));
    let probes = results.study.as_ref().map(|study| &study.probes);
    global
        .print(&json!({ "notice": results.stamp(), "probes": probes }), || render::probe_summary(&results))?;
    if !results.has_ratings() {
        output::note("The other two checks need people's answers, and none count yet.");
    }
    Ok(())
}
