//! The example study of `tacit demo`.

use jiff::Timestamp;

use super::{drafting, publishing, simulation};
use crate::assets;
use crate::definition::Cohort;
use crate::error::Result;
use crate::observations::CohortKind;
use crate::pipeline;
use crate::store::Store;
use crate::store::cohorts::StoredCohort;

pub const NAME: &str = "demo";
const OPEN: &str = "open";
pub const SIMULATED: &str = "simulated";
const SIMULATED_PARTICIPANTS: usize = 60;

/// Stores the example runs, and gives their names.
pub async fn import_examples(store: &Store) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for (file, text) in assets::EXAMPLES.texts("example-")? {
        let run = pipeline::read_run(&file, text.as_bytes())?;
        names.push(run.name.clone());
        pipeline::import(store, run).await?;
    }
    Ok(names)
}

/// Publishes a demo of `runs`, or continues the one there is, and gives its open cohort.
pub async fn set_up(store: &Store, runs: &[String], now: Timestamp) -> Result<StoredCohort> {
    let existing = store.read().await?.find_study(NAME).await?;
    if existing.is_none() {
        let mut draft = drafting::starter(NAME, runs)?;
        let simulated =
            Cohort { kind: CohortKind::Simulated, demographics: true, ..Cohort::named(SIMULATED) };
        draft.definition.cohorts = vec![Cohort::named(OPEN), simulated];
        draft.definition.drop = contexts_without_checks(store, runs).await?;
        publishing::publish(store, &draft, now).await?;
    }
    let study = store.read().await?.study(NAME).await?;
    simulation::fill(store, study.id, SIMULATED, SIMULATED_PARTICIPANTS, study.draft.definition.seed, now)
        .await?;
    store.read().await?.cohort_named(study.id, OPEN).await
}

/// A live model may fail to make up a check, and here no organiser is at hand to write one.
async fn contexts_without_checks(store: &Store, runs: &[String]) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for name in runs {
        let run = store.read().await?.finished_run(name).await?;
        let unchecked = run.contexts.iter().filter(|extraction| extraction.fabricated.is_empty());
        ids.extend(unchecked.map(|extraction| crate::compose::context_id(name, &extraction.context.id)));
    }
    Ok(ids)
}
