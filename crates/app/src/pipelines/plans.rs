//! What a run is to do, what that is likely to use, and storing it under a name.

use tacit_base::error::{Error, Result};
use tacit_base::process::background;
use tacit_base::text::names;
use tacit_items::extraction::Context;
use tacit_llm::{ModelSpec, Prices, Sampling};
use tacit_store::runs::{NewRun, RunSummary};
use tacit_store::{Db, Store};

use super::procedure::{PipelineTask, Procedure};
use super::prompts::Prompts;
use super::run_name::RunName;
use crate::model_calls::{EstimateView, UsageEstimate, thinking_allowance};

/// What a run is to do.
pub struct RunPlan {
    pub name: RunName,
    pub model: ModelSpec,
    pub sampling: Sampling,
    pub prompts: Prompts,
    pub contexts: Vec<Context>,
}

/// As the run began with it.
pub async fn sampling_of(store: &Store, run: &RunSummary) -> Result<Sampling> {
    Ok(store.read().await?.run_recipe(run.id).await?.sampling())
}

/// Of what is still to do.
pub async fn estimate_rest(store: &Store, run: &RunSummary, prices: Option<Prices>) -> Result<EstimateView> {
    if run.finished {
        return Ok(UsageEstimate::default().at(prices, Default::default()));
    }
    let mut db = store.read().await?;
    let recipe = db.run_recipe(run.id).await?;
    let contexts = db.run_contexts(run.id).await?;
    let made = db.count_calls_of_undone(run.id).await?;
    drop(db);

    let Procedure { task, prompts, sampling, .. } = Procedure::from_recipe(&run.name, recipe)?;
    let thinking = thinking_allowance(Some(store), &run.model.parse()?, sampling).await?;
    let rest: Vec<Context> =
        contexts.into_iter().filter(|(_, done)| !done).map(|(context, _)| context).collect();
    background::run(async move || Ok(task.estimate(&prompts, &rest).after(made).at(prices, thinking))).await
}

/// Stores a run with nothing done yet. The same plan again gives the same run, however far it has got.
/// But a run that failed altogether is tried anew under another name, unless its name was chosen.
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
        recipe: task.recipe(&plan.prompts, plan.sampling),
        contexts: plan.contexts,
    };

    let mut db = store.write().await?;
    for number in 2.. {
        if db.insert_run(&run).await?.is_some() {
            break;
        }
        let stored = db.run(&run.name).await?;
        let has_failed = stored.finished && stored.contexts_failed == stored.contexts;
        match (difference(&mut db, &stored, &run).await?, &plan.name) {
            (None, RunName::Chosen(_)) => break,
            (None, RunName::After(_)) if !has_failed => break,
            (_, RunName::After(_)) => run.name = format!("{first_name}-{number}"),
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
async fn difference(db: &mut Db, stored: &RunSummary, run: &NewRun) -> Result<Option<&'static str>> {
    let contexts = db.run_contexts(stored.id).await?;
    let recipe = db.run_recipe(stored.id).await?;
    let differences = [
        (stored.kind != run.recipe.kind(), stored.kind.results()),
        (stored.model != run.model, "another model"),
        (!contexts.iter().map(|(context, _)| context).eq(&run.contexts), "other texts"),
        (recipe.digests() != run.recipe.digests(), "other prompts"),
        (recipe.sampling() != run.recipe.sampling(), "another temperature or reasoning effort"),
        (recipe != run.recipe, "other settings"),
    ];
    Ok(differences.into_iter().find_map(|(differs, what)| differs.then_some(what)))
}
