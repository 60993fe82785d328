//! Carrying out a run at the terminal: its progress, an interruption, and its result.

use std::convert::Infallible;
use std::path::PathBuf;

use tacit_app::accounts::Actor;
use tacit_app::jobs::JobOptions;
use tacit_app::pipelines;
use tacit_app::pipelines::queries::RunProgress;
use tacit_app::pipelines::{PipelineTask, RunPlan, queries};
use tacit_base::disk::out_file;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::counted;
use tacit_llm::config::Config;
use tacit_llm::{EXAMPLE_MODEL, ModelConfig, ModelSpec, Prices};
use tacit_store::Store;
use tacit_store::runs::{AnyRun, ContextResult, RunSummary};

use super::{graphs, readable, write_run};
use crate::cli::model_args::{ModelCallArgs, this_terminal};
use crate::cli::{GlobalArgs, output, progress, remedies};

#[derive(clap::Args)]
pub struct ExecutionArgs {
    /// Also write the finished run to this file: JSON or, for character graphs, also .csv, .graphml or .svg
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Record contexts on which the server keeps failing as failed, so that the run can finish
    #[arg(long)]
    skip_failed: bool,
    #[command(flatten)]
    calling: ModelCallArgs,
}

impl ExecutionArgs {
    pub fn model_config(&self, model: &ModelSpec, global: &GlobalArgs) -> Result<ModelConfig> {
        self.calling.model_config(model, global)
    }

    pub fn only_estimates(&self) -> bool {
        self.calling.limits.only_estimates()
    }

    /// Stores the run that `plan` describes, or finds it, and completes it. An estimate stores nothing.
    pub async fn start(self, plan: RunPlan, task: PipelineTask, global: &GlobalArgs) -> Result<()> {
        let model = self.model_config(&plan.model, global)?;
        self.out.as_deref().map(out_file::refuse_database).transpose()?;
        if let (Some(path), PipelineTask::Relations { .. }) = (&self.out, &task) {
            graphs::format_of(path)?;
        }
        if self.calling.limits.only_estimates() {
            let estimate = task.estimate(&plan.prompts, &plan.contexts);
            let forecast = estimate.for_model(global.store_if_any().await.as_ref(), &model).await?;
            return self.calling.limits.print_estimate(forecast, &model, global).map(drop);
        }

        self.calling.limits.check(&model)?;
        let store = global.store().await?;
        let run = pipelines::create(&store, plan, task).await?;
        self.complete(&store, &run, global).await
    }

    /// Does what is left of `run`, and prints it.
    pub async fn complete(self, store: &Store, run: &RunSummary, global: &GlobalArgs) -> Result<()> {
        let is_written = self.out.is_some();
        let Some(finished) = self.finish(store, run, global).await? else { return Ok(()) };
        global.print(&finished, || readable::run(&finished))?;
        refuse_if_all_failed(&finished)?;
        let has_next_step = match &finished {
            AnyRun::Iie(run) => run.contexts.iter().any(|extraction| !extraction.triplets.is_empty()),
            // The next step with a graph is to write it to a file.
            AnyRun::Relations(_) => !is_written,
        };
        if has_next_step {
            output::note(&format!("\n{}", readable::next_step(run)));
        }
        Ok(())
    }

    /// As [`Self::complete`], but leaves standard output to the caller.
    pub async fn complete_quietly(self, store: &Store, run: &RunSummary, global: &GlobalArgs) -> Result<()> {
        let Some(run) = self.finish(store, run, global).await? else { return Ok(()) };
        output::note(&readable::run(&run));
        refuse_if_all_failed(&run)
    }

    /// `None` if only an estimate is wanted.
    async fn finish(self, store: &Store, run: &RunSummary, global: &GlobalArgs) -> Result<Option<AnyRun>> {
        let limits = &self.calling.limits;
        if !run.finished {
            limits.check_sampling(pipelines::sampling_of(store, run).await?)?;
        }
        if !limits.only_estimates() {
            announce(run);
        }

        if !run.finished || limits.only_estimates() {
            let earlier = queries::progress(store, &run.name).await?.job.policy;
            let model = limits.resumed(self.model_config(&run.model.parse()?, global)?, &earlier);
            if !limits.print_estimate(
                pipelines::estimate_rest(store, run, model.prices).await?,
                &model,
                global,
            )? {
                return Ok(None);
            }
            self.execute(store, &global.config()?, run, &model).await?;
        }

        let run = queries::results(store, &run.name).await?;
        if let Some(path) = &self.out {
            write_run(&run, path)?;
        }
        Ok(Some(run))
    }

    async fn execute(
        &self,
        store: &Store,
        config: &Config,
        run: &RunSummary,
        model: &ModelConfig,
    ) -> Result<()> {
        let options = JobOptions { skip_failed: self.skip_failed, ..self.calling.job_options() };
        let terminal = &this_terminal()?;
        let outcome = tokio::select! {
            outcome = pipelines::complete(store, Actor::CommandLine, config, run, model, options, terminal) => outcome,
            never = show_progress(store, run) => match never {},
        };

        let after = queries::progress(store, &run.name).await?;
        output::note(&after.job.tally.to_string());
        match outcome {
            Err(error) if !after.job.stage.is_live() => {
                Err(remedies::followed_by(&error, &readable::how_to_resume(&after.run)))
            }
            other => other,
        }
    }
}

fn refuse_if_all_failed(run: &AnyRun) -> Result<()> {
    let (all_failed, unit) = match run {
        AnyRun::Iie(run) => (run.contexts.iter().all(ContextResult::is_failure), "context"),
        AnyRun::Relations(run) => (run.documents.iter().all(ContextResult::is_failure), "document"),
    };
    if !all_failed {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "every {unit} failed. `tacit run calls {}` shows the model's replies. A run with a new name asks again.",
        run.name()
    )))
}

fn announce(run: &RunSummary) {
    let RunSummary { name, model, contexts, calls, .. } = run;
    if run.finished {
        return output::note(&format!(
            "The run \"{name}\" is already finished. With a new --name and --fresh, the model is asked again."
        ));
    }
    output::note(&match calls {
        0 => {
            format!("Starting the run \"{name}\": {}, with {model}.", counted(*contexts, run.kind.unit()))
        }
        _ => format!("Continuing the run \"{name}\", from {}.", counted(*calls, "stored call")),
    });
    if let Ok(ModelSpec::Local(_)) = model.parse() {
        output::note(&format!(
            "The embedded model is small and slow: expect minutes for a sentence, and weak inferences. It shows that \
             the pipeline works. For a study, name a stronger model, as in --model {EXAMPLE_MODEL}."
        ));
    }
}

async fn show_progress(store: &Store, start: &RunSummary) -> Infallible {
    let look = async || {
        let RunProgress { run, job } = queries::progress(store, &start.name).await.ok()?;
        if run.calls <= start.calls {
            return None;
        }
        let cost =
            job.tally.cost.map(|cost| format!(", costing {}", Prices::amount(cost))).unwrap_or_default();
        let calls = counted(run.calls, "call");
        let done = run.contexts_done;
        Some((done, format!("{done} of {} {}s done, {calls}{cost}", run.contexts, run.kind.unit())))
    };
    progress::show(start.contexts, look).await
}
