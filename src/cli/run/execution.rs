//! Carrying out a run at the terminal: its progress, an interruption, and its result.

use std::convert::Infallible;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{readable, write_run};
use crate::cli::{Global, output};
use crate::error::{Error, Result};
use crate::jobs;
use crate::llm::ModelSpec;
use crate::pipeline::{self, Options};
use crate::store::Store;
use crate::store::runs::{AnyRun, Outcome, RunSummary};
use crate::words::counted;

const POLL: Duration = Duration::from_millis(500);
/// Between lines of progress, where standard error is not a terminal.
const LOG_INTERVAL: Duration = Duration::from_secs(30);
const SMALL_AND_SLOW: &str = "The embedded model is small and slow: expect minutes for a sentence, and weak \
    inferences. It shows that the pipeline works. For a study, name a stronger model, as in \
    --model openai:gpt-4o-mini.";

#[derive(clap::Args)]
pub struct Execution {
    /// Also write the finished run to this file: JSON or, for character graphs, also .csv, .graphml or .svg
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Contexts in progress at once [default: 8; always 1 for a local model]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    concurrency: Option<u16>,
    /// Record contexts on which the server keeps failing as failed, so that the run can finish
    #[arg(long)]
    skip_failed: bool,
}

impl Execution {
    /// Does what is left of `run`, and prints it.
    pub async fn complete(self, store: &Store, run: &RunSummary, global: &Global) -> Result<()> {
        let finished = self.finish(store, run).await?;
        global.print(&finished, || readable::run(&finished))?;
        refuse_if_all_failed(&finished)?;
        output::note(&format!("\n{}", readable::next_step(run)));
        Ok(())
    }

    /// As [`Self::complete`], but leaves standard output to the caller.
    pub async fn complete_aside(self, store: &Store, run: &RunSummary) -> Result<()> {
        let run = self.finish(store, run).await?;
        output::note(&readable::run(&run));
        refuse_if_all_failed(&run)
    }

    async fn finish(self, store: &Store, run: &RunSummary) -> Result<AnyRun> {
        jobs::check_idle(store, &run.name).await?;
        announce(run);
        let options =
            Options { concurrency: self.concurrency.map(usize::from), skip_failed: self.skip_failed };
        let outcome = tokio::select! {
            outcome = pipeline::execute(store, &run.name, options) => outcome,
            never = show_progress(store, run) => match never {},
            Ok(()) = tokio::signal::ctrl_c() => Err(Error::invalid("interrupted.")),
        };
        let summary = store.read().await?.run(&run.name).await?;
        outcome.map_err(|error| Error::Invalid(format!("{error}\n{}", readable::how_to_resume(&summary))))?;

        let run = store.read().await?.any_finished_run(&run.name).await?;
        if let Some(path) = &self.out {
            write_run(&run, path)?;
        }
        Ok(run)
    }
}

fn refuse_if_all_failed(run: &AnyRun) -> Result<()> {
    let (all_failed, unit) = match run {
        AnyRun::Iie(run) => (run.contexts.iter().all(Outcome::is_failure), "context"),
        AnyRun::Relations(run) => (run.documents.iter().all(Outcome::is_failure), "document"),
    };
    if !all_failed {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "every {unit} failed. `tacit run calls {}` shows the model's replies.",
        run.name()
    )))
}

fn announce(run: &RunSummary) {
    let RunSummary { name, model, contexts, calls, .. } = run;
    if run.finished {
        return output::note(&format!(
            "The run \"{name}\" is already finished. A new --name asks the model afresh."
        ));
    }
    output::note(&match calls {
        0 => {
            format!("Starting the run \"{name}\": {}, with {model}.", counted(*contexts, run.kind.unit()))
        }
        _ => format!("Continuing the run \"{name}\", from {}.", counted(*calls, "stored call")),
    });
    if let Ok(ModelSpec::Local(_)) = model.parse() {
        output::note(SMALL_AND_SLOW);
    }
}

/// Draws nothing before the first reply, which leaves the terminal to a model's download.
async fn show_progress(store: &Store, start: &RunSummary) -> Infallible {
    let style = ProgressStyle::with_template("{bar:30} {msg}, {elapsed}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(start.contexts as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    let mut logged = Instant::now();
    loop {
        tokio::time::sleep(POLL).await;
        let now = async { store.read().await?.run(&start.name).await }.await;
        let Some(now) = now.ok().filter(|now| now.calls > start.calls) else { continue };
        let message = format!(
            "{} of {} {}s done, {}",
            now.contexts_done,
            now.contexts,
            now.kind.unit(),
            counted(now.calls, "call")
        );
        if bar.is_hidden() && logged.elapsed() >= LOG_INTERVAL {
            output::note(&message);
            logged = Instant::now();
        }
        bar.set_message(message);
        bar.set_position(now.contexts_done as u64);
    }
}
