//! `tacit probe`.

use std::path::PathBuf;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;
use tacit_app::accounts::Actor;
use tacit_app::studies::results::observing;
use tacit_app::studies::results::probe::Probe;
use tacit_base::error::Result;
use tacit_base::text::words::{counted, grouped};
use tacit_llm::nli;
use tacit_report::analysis::Results;
use tacit_report::render;
use tacit_store::Store;

use super::progress::LOG_INTERVAL;
use super::{GlobalArgs, output};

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
    let probe = Probe::load(store, &arguments.study, &arguments.cohorts, arguments.plan.as_deref()).await?;
    if let Some(model) = &arguments.forget {
        let forgotten = probe.forget(store, Actor::CommandLine, model).await?;
        let words = || format!("Deleted {} of {model}.", counted(forgotten, "score"));
        return global.print(&json!({ "forgotten": forgotten }), words);
    }

    let model = nli::NliModelSource::find(&arguments.model)?;
    complete(store, &probe, &model).await?;
    print(observing::results(store, &probe.study, &arguments.cohorts, probe.plan).await?, &model.name, global)
}

async fn complete(store: &Store, probe: &Probe, model: &nli::NliModelSource) -> Result<()> {
    let style = ProgressStyle::with_template("{bar:30} {pos} of {len} scored, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let mut bar = None;
    let mut logged = Instant::now();

    let progress = |done: usize, unscored: usize| {
        let bar = bar.get_or_insert_with(|| {
            output::note(&format!(
                "Scoring {} of {} with {}. If this is interrupted, the same command continues it.",
                grouped(unscored),
                counted(probe.triplets(), "triplet"),
                model.name
            ));
            logged = Instant::now();
            ProgressBar::new(unscored as u64).with_style(style.clone()).with_finish(ProgressFinish::AndClear)
        });
        bar.set_position(done as u64);
        if bar.is_hidden() && logged.elapsed() >= LOG_INTERVAL {
            output::note(&format!("{done} of {unscored} scored"));
            logged = Instant::now();
        }
    };
    probe.complete(store, Actor::CommandLine, model, progress).await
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
