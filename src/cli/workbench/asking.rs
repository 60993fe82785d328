//! The commands that call on a model.

use tacit_app::accounts::Actor;
use tacit_app::pipelines::relations::{estimate_conflict, give_narrator};
use tacit_app::workbench;
use tacit_app::workbench::model;
use tacit_app::workbench::model::SuggestionTarget;
use tacit_base::error::{Error, Result};
use tacit_llm::ModelSpec;
use tacit_store::Store;

use super::readable::WorkbenchSummary;
use super::{RelationArgs, named};
use crate::cli::choices::Choice;
use crate::cli::model_args::{LimitArgs, this_terminal};
use crate::cli::run::ExecutionArgs;
use crate::cli::{GlobalArgs, output};

#[derive(clap::Args)]
pub struct ReadArgs {
    /// The workbench's name
    workbench: String,
    /// As PROVIDER:NAME
    #[arg(long, value_name = "M")]
    model: ModelSpec,
    /// What to ask for
    #[arg(long, default_value = "relations", value_parser = SuggestionTarget::parser())]
    seek: SuggestionTarget,
    /// Who "I" or "you" is, if the document names no narrator
    #[arg(long, value_name = "NAME")]
    narrator: Option<String>,
    #[command(flatten)]
    execution: ExecutionArgs,
}

#[derive(clap::Args)]
pub struct AskArgs {
    #[command(flatten)]
    relation: RelationArgs,
    /// As PROVIDER:NAME
    #[arg(long, value_name = "M")]
    model: ModelSpec,
    #[command(flatten)]
    limits: LimitArgs,
}

impl ReadArgs {
    pub async fn run(self, store: &Store, global: &GlobalArgs) -> Result<()> {
        let workbench = named(store, &self.workbench).await?;
        let config = self.execution.model_config(&self.model, global)?;
        let (mut plan, task) = model::plan(store, &workbench, &config, self.seek).await?;
        give_narrator(&mut plan.contexts, self.narrator.as_deref());
        if self.execution.only_estimates() {
            return self.execution.start(plan, task, global).await;
        }
        config.check()?;
        let run = model::await_run(store, workbench.id, (plan, task)).await?;
        self.execution.complete_quietly(store, &run, global).await?;
        let snapshot = workbench::open(store, named(store, &self.workbench).await?.id).await?;
        let shown = WorkbenchSummary::from_snapshot(&snapshot);
        global.print(&shown, || shown.to_string())
    }
}

impl AskArgs {
    pub async fn run(self, store: &Store, global: &GlobalArgs) -> Result<()> {
        let id = named(store, &self.relation.workbench).await?.id;
        let claim = self.relation.claim();
        let snapshot = workbench::open(store, id).await?;
        snapshot.curation.check_claim(&claim, &snapshot.rules).map_err(Error::invalid)?;

        let config = self.limits.model_config(&self.model, global)?;
        if !self.limits.print_estimate(
            estimate_conflict().for_model(Some(store), &config).await?,
            &config,
            global,
        )? {
            return Ok(());
        }

        let options = self.limits.job_options();
        let advice =
            model::advise(store, Actor::CommandLine, id, vec![claim], &config, options, &this_terminal()?)
                .await;
        output::note(&model::questions_status(store, id).await?.tally.to_string());
        let advice = advice?;
        global.print(&advice, || format!("{}\n{}", advice.question.conflict, advice.verdict))
    }
}
