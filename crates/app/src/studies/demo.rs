//! The example studies of `tacit demo`.

use jiff::Timestamp;
use tacit_base::digest;
use tacit_base::error::{Error, Remedy, Result};
use tacit_base::text::words::first_few;
use tacit_files::tabular;
use tacit_files::tabular::Dialect;
use tacit_forms::definition::{Cohort, CohortKind, Draft};
use tacit_llm::ModelConfig;
use tacit_store::Store;
use tacit_store::runs::RunSummary;
use tacit_store::studies::Study;

use super::design::{drafting, uploads};
use super::fieldwork::simulation;
use super::fieldwork::simulation::SimulatedCrowd;
use super::tables;
use super::tables::ColumnOverrides;
use super::versions::publishing;
use crate::pipelines::{RunName, RunPlan};
use crate::{assets, pipelines};

pub const NAME: &str = "demo";
pub const STORY_NAME: &str = "demo-story";
pub const CHAT_NAME: &str = "demo-chat";
const OPEN: &str = "open";
pub const SIMULATED: &str = "simulated";
const SIMULATED_PARTICIPANTS: usize = 60;
const SENTENCES: &str = "sentences.txt";
const STORY: &str = "story.json";
const CONVERSATIONS: &str = "conversations.jsonl";
/// The embedded model takes minutes for each.
const SENTENCES_FOR_LOCAL: usize = 3;

pub struct Demo {
    pub name: String,
    /// Of its open cohort.
    pub link: String,
}

/// Fails if the example study `name` would be new beside real ones: anyone with its link can enter, without limit.
pub async fn refuse_among_real_studies(store: &Store, name: &str) -> Result<()> {
    let mut db = store.read().await?;
    let runs = db.runs().await?;
    let studies = db.studies().await?;
    let (examples, others): (Vec<_>, Vec<_>) = studies.into_iter().partition(|study| is_demo(study, &runs));
    let annotations = db.annotation_studies().await?.into_iter().map(|study| study.name);
    let real: Vec<String> = others.into_iter().map(|study| study.name).chain(annotations).collect();
    if real.is_empty() || examples.iter().any(|study| study.name == name) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "this database holds real studies ({}), and the demo would add open ones that anyone with the link can \
         enter.",
        first_few(real)
    )).with_remedy(Remedy::DemoElsewhere))
}

/// It has a name of the demo's, and its items are examples or of runs with such a name.
fn is_demo(study: &Study, runs: &[RunSummary]) -> bool {
    let is_named = |name: &str| name.split('-').next() == Some(NAME);
    let is_of_demo =
        |name: &String| is_named(name) || runs.iter().any(|run| run.example && run.name == *name);
    let definition = &study.draft.definition;
    let has_demo_runs = !definition.runs.is_empty() && definition.runs.iter().all(is_of_demo);
    is_named(&study.name) && (has_demo_runs || definition.is_example())
}

/// Continues the demo there is, or sets one up from the built-in example runs.
pub async fn of_examples(store: &Store, now: Timestamp) -> Result<Demo> {
    let mut runs = Vec::new();
    for (file, text) in assets::EXAMPLES.texts("example-")? {
        let run = pipelines::read_run(&file, text.as_bytes())?;
        runs.push(run.name.clone());
        pipelines::import(store, run).await?;
    }
    of_runs(store, NAME, &runs, now).await
}

/// Likewise, the questionnaire on the relations of the example story.
pub async fn of_story(store: &Store, now: Timestamp) -> Result<Demo> {
    let run = pipelines::read_any_run(STORY, assets::EXAMPLES.text(STORY)?.as_bytes())?;
    let runs = [run.name().to_owned()];
    pipelines::import(store, run).await?;
    of_runs(store, STORY_NAME, &runs, now).await
}

/// Likewise, a comparison of the example conversations.
pub async fn of_conversations(store: &Store, now: Timestamp) -> Result<Demo> {
    let draft = async || {
        let text = assets::EXAMPLES.text(CONVERSATIONS)?;
        let table = tabular::items::read(CONVERSATIONS, text.as_bytes(), Dialect::default())?.value;
        let stored = uploads::keep(store, table, now).await?;
        let guess = tables::guess(&stored.table, &ColumnOverrides::default())?;
        Ok(tables::make(store, CHAT_NAME, &stored, &guess, Default::default()).await?.draft)
    };
    set_up(store, CHAT_NAME, draft, now).await
}

/// A run of `model` on the example sentences, still to be carried out.
pub async fn create_run(store: &Store, model: &ModelConfig) -> Result<RunSummary> {
    let mut contexts =
        tabular::contexts::read(SENTENCES, assets::EXAMPLES.text(SENTENCES)?.as_bytes(), None)?.value;
    if model.is_embedded() {
        contexts.truncate(SENTENCES_FOR_LOCAL);
    }
    pipelines::create(
        store,
        RunPlan {
            name: RunName::After(NAME.to_owned()),
            model: model.model.clone(),
            sampling: model.sampling,
            prompts: pipelines::iie_prompts(None)?,
            contexts,
        },
        pipelines::PipelineTask::Iie,
    )
    .await
}

/// A demo of a finished run.
pub async fn of_run(store: &Store, run: &str, now: Timestamp) -> Result<Demo> {
    of_runs(store, &name_for_run(store, run).await?, &[run.to_owned()], now).await
}

/// A demo of other items is left as it is, and the new one gets another name.
pub async fn name_for_run(store: &Store, run: &str) -> Result<String> {
    let is_taken =
        store.read().await?.find_study(NAME).await?.is_some_and(|study| study.draft.definition.runs != [run]);
    Ok(if is_taken { format!("{NAME}-{}", &digest::sha256_hex(run)[..4]) } else { NAME.to_owned() })
}

async fn of_runs(store: &Store, name: &str, runs: &[String], now: Timestamp) -> Result<Demo> {
    set_up(store, name, async || drafting::starter(store, name, runs, None).await, now).await
}

async fn set_up(
    store: &Store,
    name: &str,
    draft: impl AsyncFnOnce() -> Result<Draft>,
    now: Timestamp,
) -> Result<Demo> {
    let existing = store.read().await?.find_study(name).await?;
    if existing.is_none() {
        let mut draft = draft().await?;
        let simulated =
            Cohort { kind: CohortKind::Simulated, demographics: true, ..Cohort::named(SIMULATED) };
        draft.definition.cohorts = vec![Cohort { entries_per_hour: 0, ..Cohort::named(OPEN) }, simulated];
        publishing::publish_unasked(store, &draft, now).await?;
    }

    let study = store.read().await?.study(name).await?;
    let simulated =
        store.read().await?.cohorts(study.id).await?.into_iter().find(|it| it.settings.name == SIMULATED);
    // One that has participants may hold the user's own rehearsal.
    if let Some(cohort) = simulated
        && !store.read().await?.cohort_is_used(cohort.id).await?
    {
        let crowd = SimulatedCrowd::usual(study.draft.definition.seed);
        simulation::fill(store, study.id, SIMULATED, SIMULATED_PARTICIPANTS, &crowd, now).await?;
    }

    let link = store.read().await?.cohort_named(study.id, OPEN).await?.link;
    Ok(Demo { name: study.name, link })
}
