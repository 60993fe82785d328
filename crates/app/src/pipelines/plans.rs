//! What a run is to do, what that is likely to use, and storing it under a name.

use tacit_base::digest;
use tacit_base::error::{Error, Result};
use tacit_base::process::background;
use tacit_base::text::names;
use tacit_items::extraction::{Context, FORMAT, check_contexts};
use tacit_items::graph;
use tacit_items::graph::{GraphRunSettings, Method, check_documents};
use tacit_llm::{ModelConfig, ModelSpec};
use tacit_store::runs::{NewRun, RunRecipe, RunSummary};
use tacit_store::{Db, Store};

use super::prompts::Prompts;
use super::relations::RelationsOptions;
use super::run_name::RunName;
use super::{iie, relations};
use crate::model_calls::UsageEstimate;

/// What a run is to do.
pub struct RunPlan {
    pub name: RunName,
    pub model: ModelSpec,
    pub prompts: Prompts,
    pub contexts: Vec<Context>,
}

/// Which pipeline a run goes through.
#[derive(Clone)]
pub enum PipelineTask {
    Iie,
    /// Its contexts are documents, and its results character graphs.
    Relations {
        method: Method,
        settings: GraphRunSettings,
    },
}

impl PipelineTask {
    /// With the defaults of `model` where `options` are silent.
    pub fn relations(options: RelationsOptions, model: &ModelConfig) -> Result<Self> {
        Ok(Self::Relations { method: options.method, settings: options.settings(model)? })
    }

    /// Of a stored run that is to be carried out.
    pub(super) fn from_recipe(run: &str, recipe: RunRecipe) -> Result<(Self, Prompts)> {
        match recipe {
            RunRecipe::Iie { format: FORMAT, prompts, .. } => {
                Ok((Self::Iie, Prompts::parse(iie::STEPS, &prompts)?))
            }
            RunRecipe::Relations { format: graph::FORMAT, prompts, method, settings, .. } => {
                Ok((Self::Relations { method, settings }, Prompts::parse(relations::STEPS, &prompts)?))
            }
            _ => Err(Error::invalid(format!("this release of Tacit cannot carry out the run \"{run}\"."))),
        }
    }

    pub fn estimate(&self, prompts: &Prompts, contexts: &[Context]) -> UsageEstimate {
        let estimate = |context| match self {
            Self::Iie => iie::estimate(prompts, context),
            Self::Relations { method, settings } => relations::estimate(prompts, *method, settings, context),
        };
        contexts.iter().map(estimate).sum()
    }

    pub(super) fn check(&self, contexts: &[Context]) -> Result<()> {
        let checked = match self {
            Self::Iie => check_contexts(contexts.iter()),
            Self::Relations { .. } => check_documents(contexts),
        };
        checked.map_err(Error::invalid)?;
        match self {
            Self::Iie => Ok(()),
            Self::Relations { method, settings } => relations::check(*method, settings, contexts),
        }
    }

    pub(super) fn recipe(self, prompts: &Prompts) -> RunRecipe {
        let prompts = prompts.sources();
        let digests =
            prompts.iter().map(|(step, source)| (step.clone(), digest::sha256_hex(source))).collect();
        match self {
            Self::Iie => RunRecipe::Iie { format: FORMAT, prompts, digests },
            Self::Relations { method, settings } => {
                RunRecipe::Relations { format: graph::FORMAT, prompts, digests, method, settings }
            }
        }
    }
}

/// Of what is still to do.
pub async fn estimate_rest(store: &Store, run: &RunSummary) -> Result<UsageEstimate> {
    if run.finished {
        return Ok(UsageEstimate::default());
    }
    let mut db = store.read().await?;
    let recipe = db.run_recipe(run.id).await?;
    let contexts = db.run_contexts(run.id).await?;
    let made = db.count_calls_of_undone(run.id).await?;
    drop(db);

    let (task, prompts) = PipelineTask::from_recipe(&run.name, recipe)?;
    let rest: Vec<Context> =
        contexts.into_iter().filter(|(_, done)| !done).map(|(context, _)| context).collect();
    background::run(async move || Ok(task.estimate(&prompts, &rest).after(made))).await
}

/// Stores a run with nothing done yet. The same plan again gives the same run, however far it has got.
pub async fn create(store: &Store, plan: RunPlan, task: PipelineTask) -> Result<RunSummary> {
    task.check(&plan.contexts)?;
    let first_name = match &plan.name {
        RunName::Chosen(name) => name.clone(),
        RunName::After(words) => names::slug(&format!("{words:.28} {:.28}", plan.model.short_name()), "run"),
    };
    names::check("run", &first_name).map_err(Error::invalid)?;
    let mut run = NewRun {
        name: first_name.clone(),
        model: plan.model.to_string(),
        example: false,
        recipe: task.recipe(&plan.prompts),
        contexts: plan.contexts,
    };

    let mut db = store.write().await?;
    for number in 2.. {
        if db.insert_run(&run).await?.is_some() {
            break;
        }
        match (difference(&mut db, &run).await?, &plan.name) {
            (None, _) => break,
            (Some(_), RunName::After(_)) => run.name = format!("{first_name}-{number}"),
            (Some(what), RunName::Chosen(name)) => {
                return Err(Error::invalid(format!(
                    "the run \"{name}\" already exists, with {what}. Give the new run another name."
                )));
            }
        }
    }

    let summary = db.run(&run.name).await?;
    db.commit().await?;
    Ok(summary)
}

/// How the stored run of the same name differs from `run`.
async fn difference(db: &mut Db, run: &NewRun) -> Result<Option<&'static str>> {
    let stored = db.run(&run.name).await?;
    let contexts = db.run_contexts(stored.id).await?;
    let recipe = db.run_recipe(stored.id).await?;
    let differences = [
        (stored.kind != run.recipe.kind(), stored.kind.results()),
        (stored.model != run.model, "another model"),
        (!contexts.iter().map(|(context, _)| context).eq(&run.contexts), "other texts"),
        (recipe.digests() != run.recipe.digests(), "other prompts"),
        (recipe != run.recipe, "other settings"),
    ];
    Ok(differences.into_iter().find_map(|(differs, what)| differs.then_some(what)))
}
