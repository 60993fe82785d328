//! The commands that call on a model.

use tacit_app::model_calls::{CallPolicy, Caller};
use tacit_app::workbench;
use tacit_app::workbench::model;
use tacit_app::workbench::model::SuggestionTarget;
use tacit_base::error::{Error, Result};
use tacit_llm::ModelSpec;
use tacit_store::Store;

use super::readable::WorkbenchSummary;
use super::{RelationArgs, named};
use crate::cli::GlobalArgs;
use crate::cli::choices::Choice;
use crate::cli::run::ExecutionArgs;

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
}

impl ReadArgs {
    pub async fn run(self, store: &Store, global: &GlobalArgs) -> Result<()> {
        let (workbench, offer) =
            (named(store, &self.workbench).await?, self.execution.model_config(&self.model, global)?);
        let (plan, task) = model::plan(store, &workbench, &offer, self.seek).await?;
        if self.execution.only_estimates() {
            return self.execution.start(plan, task, global).await;
        }
        offer.check()?;
        let run = model::await_run(store, workbench.id, (plan, task)).await?;
        self.execution.complete_quietly(store, &run, global).await?;
        let snapshot = workbench::open(store, named(store, &self.workbench).await?.id).await?;
        let shown = WorkbenchSummary::from_snapshot(&snapshot);
        global.print(&shown, || shown.to_string())
    }
}

impl AskArgs {
    pub async fn run(self, store: &Store, global: &GlobalArgs) -> Result<()> {
        let (id, claim) = (named(store, &self.relation.workbench).await?.id, self.relation.claim());
        let snapshot = workbench::open(store, id).await?;
        snapshot.curation.check_claim(&claim, &snapshot.rules).map_err(Error::invalid)?;
        let offer = global.config()?.resolve(&self.model)?;
        offer.check()?;
        let advice =
            model::advise(store, id, &Caller::new(store, &offer, CallPolicy::default()), vec![claim]).await?;
        global.print(&advice, || format!("{}\n{}", advice.question.conflict, advice.verdict))
    }
}
