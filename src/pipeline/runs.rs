//! The life of a run: created, executed until it is finished, or deleted before then.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use futures_util::{StreamExt, stream};
use unicode_normalization::UnicodeNormalization;

use super::asker::{Asker, Halt};
use super::iie;
use super::prompts::Prompts;
use super::relations::{self, Relations};
use crate::error::{Error, Result};
use crate::extraction::{Context, Extraction, FORMAT, check_contexts};
use crate::graph::{self, Method, Settings, check_documents};
use crate::llm::{Model, ModelSpec};
use crate::store::runs::{NewRun, Outcome, Recipe, RunSummary};
use crate::store::{Db, Store};
use crate::{digest, names};

/// After so many contexts in a row without a reply, the fault is not theirs.
const MOST_FAILURES_IN_A_ROW: usize = 5;

/// What a run is to do.
pub struct Plan {
    pub name: Name,
    pub model: ModelSpec,
    pub prompts: Prompts,
    pub contexts: Vec<Context>,
}

pub enum Name {
    Chosen(String),
    /// Made of these words, such as a file's name, and the model's name; numbered if that is taken.
    After(String),
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// How many contexts are in progress at once. It does not affect the result.
    pub concurrency: Option<usize>,
    /// Record a context on which the server fails as failed, and do not leave it for another try.
    pub skip_failed: bool,
}

/// What a kind of run does with each context.
pub(super) trait Pipeline {
    type Outcome: Outcome;

    async fn work(&self, asker: &Asker<'_>) -> Result<Self::Outcome, Halt>;
}

struct Iie;

impl Pipeline for Iie {
    type Outcome = Extraction;

    async fn work(&self, asker: &Asker<'_>) -> Result<Extraction, Halt> {
        iie::extract(asker).await
    }
}

/// Stores a run with nothing done yet. The same plan again gives the same run, however far it has got.
pub async fn create(store: &Store, plan: Plan) -> Result<RunSummary> {
    check_contexts(plan.contexts.iter()).map_err(Error::Invalid)?;
    store_plan(store, plan, |prompts, digests| Recipe::Iie { format: FORMAT, prompts, digests }).await
}

/// As [`create`], for a run whose contexts are documents and whose results are character graphs.
pub async fn create_relations(
    store: &Store,
    plan: Plan,
    method: Method,
    settings: Settings,
) -> Result<RunSummary> {
    check_documents(&plan.contexts).map_err(Error::Invalid)?;
    let recipe =
        |prompts, digests| Recipe::Relations { format: graph::FORMAT, prompts, digests, method, settings };
    store_plan(store, plan, recipe).await
}

/// `recipe` is given the prompts and their digests.
async fn store_plan(
    store: &Store,
    plan: Plan,
    recipe: impl FnOnce(BTreeMap<String, String>, BTreeMap<String, String>) -> Recipe,
) -> Result<RunSummary> {
    let prompts = plan.prompts.sources();
    let digests = prompts.iter().map(|(step, source)| (step.clone(), digest::of(source))).collect();
    let first_name = match &plan.name {
        Name::Chosen(name) => name.clone(),
        Name::After(words) => slug(&format!("{words:.28} {:.28}", plan.model.short_name())),
    };
    names::check("run", &first_name).map_err(Error::Invalid)?;
    let mut run = NewRun {
        name: first_name.clone(),
        model: plan.model.to_string(),
        example: false,
        recipe: recipe(prompts, digests),
        contexts: plan.contexts,
    };
    let mut db = store.write().await?;
    for number in 2.. {
        if db.insert_run(&run).await?.is_some() {
            break;
        }
        match (difference(&mut db, &run).await?, &plan.name) {
            (None, _) => break,
            (Some(_), Name::After(_)) => run.name = format!("{first_name}-{number}"),
            (Some(what), Name::Chosen(name)) => {
                return Err(Error::Invalid(format!(
                    "the run \"{name}\" already exists, with {what}. Give the new run another name."
                )));
            }
        }
    }
    let summary = db.run(&run.name).await?;
    db.commit().await?;
    Ok(summary)
}

/// Does whatever is left of a run. The future may be dropped at any point: each reply is stored as it
/// arrives, and [`Db::run`] gives the progress and the last error.
pub async fn execute(store: &Store, name: &str, options: Options) -> Result<()> {
    let run = store.read().await?.run(name).await?;
    if run.finished {
        return Ok(());
    }
    note_error(store, &run, None).await?;
    let outcome = async {
        let spec: ModelSpec = run.model.parse()?;
        let options = Options { concurrency: Some(spec.concurrency(options.concurrency)), ..options };
        carry_out(store, &run, &*spec.connect().await?, options).await
    };
    let outcome = outcome.await;
    if let Err(error) = &outcome {
        // If the database is what failed, the first error says more than a second would.
        note_error(store, &run, Some(&error.to_string())).await.ok();
    }
    outcome
}

pub async fn delete_unfinished(store: &Store, name: &str) -> Result<()> {
    let mut db = store.write().await?;
    let run = db.run(name).await?;
    if !db.delete_unfinished_run(run.id).await? {
        return Err(Error::Invalid(format!(
            "the run \"{name}\" is finished, and is kept because studies may refer to it."
        )));
    }
    db.commit().await
}

pub(super) async fn carry_out(
    store: &Store,
    run: &RunSummary,
    model: &dyn Model,
    options: Options,
) -> Result<()> {
    let recipe = store.read().await?.run_recipe(run.id).await?;
    match recipe {
        Recipe::Iie { format: FORMAT, prompts, .. } => {
            work_through(&Iie, &Prompts::parse(iie::STEPS, &prompts)?, store, run, model, options).await
        }
        Recipe::Relations { format: graph::FORMAT, prompts, method, settings, .. } => {
            let prompts = Prompts::parse(relations::STEPS, &prompts)?;
            let pipeline = Relations::prepare(method, settings, options.concurrency.unwrap_or(1)).await?;
            work_through(&pipeline, &prompts, store, run, model, options).await
        }
        _ => Err(Error::Invalid(format!("this release of Tacit cannot continue the run \"{}\".", run.name))),
    }
}

async fn work_through(
    pipeline: &impl Pipeline,
    prompts: &Prompts,
    store: &Store,
    run: &RunSummary,
    model: &dyn Model,
    options: Options,
) -> Result<()> {
    let contexts = store.read().await?.run_contexts(run.id).await?;
    let pending = contexts.into_iter().enumerate().filter(|(_, (_, done))| !done);
    let work = stream::iter(pending).map(|(position, (context, _))| async move {
        work_and_save(pipeline, Asker { store, run, model, prompts, position, context: &context }, options)
            .await
    });
    // Nothing else may be awaited in this loop: a context that is not polled may hold the write lock.
    let mut outcomes = work.buffer_unordered(options.concurrency.unwrap_or(1));
    let (mut failures, mut in_a_row) = (Vec::new(), 0);
    while in_a_row < MOST_FAILURES_IN_A_ROW
        && let Some(outcome) = outcomes.next().await
    {
        match outcome {
            Ok(()) => in_a_row = 0,
            Err(Halt::Run(error)) => return Err(error),
            Err(Halt::Context(why)) => {
                failures.push(why);
                in_a_row += 1;
            }
        }
    }
    drop(outcomes);
    if let Some(why) = failures.last() {
        return Err(Error::Invalid(format!(
            "the model gave no reply for {} of the {}s: {why} If that lasts, \
             `tacit run resume {} --skip-failed` finishes the run without them.",
            failures.len(),
            run.kind.unit(),
            run.name
        )));
    }
    let mut db = store.write().await?;
    db.finish_run(run.id).await?;
    db.commit().await
}

async fn work_and_save(pipeline: &impl Pipeline, asker: Asker<'_>, options: Options) -> Result<(), Halt> {
    let outcome = match pipeline.work(&asker).await {
        Err(Halt::Context(why)) if options.skip_failed => Outcome::failed(asker.context.clone(), why),
        outcome => outcome?,
    };
    let mut db = asker.store.write().await?;
    db.save_outcome(asker.run.id, asker.position, &outcome).await?;
    Ok(db.commit().await?)
}

async fn note_error(store: &Store, run: &RunSummary, error: Option<&str>) -> Result<()> {
    let mut db = store.write().await?;
    db.set_run_error(run.id, error).await?;
    db.commit().await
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

fn slug(words: &str) -> String {
    let plain: String = words.nfd().filter(|&c| !unicode_normalization::char::is_combining_mark(c)).collect();
    let pieces = plain.split(|c: char| !c.is_ascii_alphanumeric());
    let slug = pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join("-").to_lowercase();
    if slug.is_empty() { "run".to_owned() } else { slug }
}
