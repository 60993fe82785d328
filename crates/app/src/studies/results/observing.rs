//! Gathers what a study observed, and has it analysed.

mod builder;

use tacit_base::error::{Error, Result};
use tacit_base::process::background;
use tacit_forms::compose;
use tacit_forms::definition::{Cohort, CohortKind, Draft, SourceKind};
use tacit_forms::observations::{Item, Observations, ObservedCohort, ObservedSample, Recruitment};
use tacit_forms::plan::AnalysisPlan;
use tacit_report::analysis;
use tacit_report::analysis::Results;
use tacit_store::Store;
use tacit_store::studies::Study;
use tacit_store::studies::cohorts::StoredCohort;

use self::builder::ObservationsBuilder;
use super::logic_changes;
use crate::studies::answers::{model_cohorts, sheets};
use crate::studies::design::{drafting, sampling, uploads};
use crate::studies::verdicts;
use crate::studies::versions::history::History;

/// The results for the cohorts called `cohorts`, or with none for all cohorts of people.
pub async fn results(
    store: &Store,
    study: &Study,
    cohorts: &[String],
    plan: AnalysisPlan,
) -> Result<Results> {
    let observations = for_report(store, study, cohorts).await?;
    background::run(async move || Ok(analysis::analyse(&observations, &plan))).await
}

/// With what only the methods paragraph needs, which takes reading every call for a code.
pub(super) async fn for_report(store: &Store, study: &Study, cohorts: &[String]) -> Result<Observations> {
    let observations = observe(store, study, cohorts).await?;
    let coding_model_use = store.read().await?.model_use_of_code_calls(study.id).await?;
    Ok(Observations { coding_model_use, ..observations })
}

/// With no `cohorts`, of all cohorts of people, or until one of them counts, of the simulated ones.
pub(crate) async fn observe_or_rehearsal(
    store: &Store,
    study: &Study,
    cohorts: &[String],
) -> Result<Observations> {
    let observations = observe(store, study, cohorts).await?;
    if !cohorts.is_empty() || observations.has_included() {
        return Ok(observations);
    }
    let stored = store.read().await?.cohorts(study.id).await?.into_iter().map(|it| it.settings);
    let simulated: Vec<String> =
        stored.filter(|it| it.kind == CohortKind::Simulated).map(|it| it.name).collect();
    if simulated.is_empty() { Ok(observations) } else { observe(store, study, &simulated).await }
}

pub async fn observe(store: &Store, study: &Study, cohorts: &[String]) -> Result<Observations> {
    let (models, names) = model_cohorts::named(store, study.id, cohorts).await?;
    let by_default = |cohort: &StoredCohort| models.is_empty() && cohort.settings.kind == CohortKind::People;
    let cohorts = sheets::cohorts(store, study.id, &names, by_default).await?;
    if !models.is_empty() && !cohorts.is_empty() {
        return Err(Error::invalid(
            "a model is never pooled with participants. Leave its cohort out, and it is on the leaderboard.",
        ));
    }
    let has = |kind| cohorts.iter().any(|cohort| cohort.settings.kind == kind);
    if has(CohortKind::Simulated) && has(CohortKind::People) {
        return Err(Error::invalid(
            "simulated participants are never pooled with people. Name cohorts of one kind.",
        ));
    }

    let history = History::up_to(&mut store.read().await?, study.id, study.version).await?;
    let lineage = history.lineage();
    let mut builder = ObservationsBuilder::new(study, &history, &lineage);

    for cohort in &cohorts {
        let settings = &cohort.settings;
        builder.observations.cohorts.push(ObservedCohort {
            name: settings.name.clone(),
            kind: settings.kind,
            exclude_after: settings.exclusion_limit(),
            adaptive: settings.adaptive,
            panel: settings.panel,
            recruitment: recruitment(store, cohort).await?,
        });
        sheets::each_participant(store, std::slice::from_ref(cohort), |cohort, participant| {
            builder.add_rater(cohort, participant);
            Ok(())
        })
        .await?;
    }

    for cohort in &models {
        let name = cohort.name.clone();
        let kind = CohortKind::Model;
        builder.observations.cohorts.push(ObservedCohort {
            name,
            kind,
            exclude_after: None,
            adaptive: None,
            panel: None,
            recruitment: Recruitment::default(),
        });
        model_cohorts::each(store, std::slice::from_ref(cohort), |sat| {
            builder.add_model(&sat);
            Ok(())
        })
        .await?;
    }

    let others = store.read().await?.model_cohorts(study.id).await?;
    for stored in others.iter().filter(|other| models.iter().all(|named| named.id != other.id)) {
        let item_of = |form, question: &str| builder.known_item(form, question);
        let cohort = model_cohorts::observe(store, stored, item_of).await?;
        builder.observations.model_cohorts.push(cohort);
    }

    let mut observations = builder.finish();
    if cohorts.iter().any(|cohort| cohort.settings.weighing().is_some()) {
        observations.weighed_measures = history.weighed_measures()?;
    }
    if let Some(latest) = history.publications.last().filter(|latest| latest.draft.table.is_some()) {
        add_lengths(store, &latest.draft, &mut observations.items).await?;
        let population = sampling::population(store, &latest.draft).await?;
        let sample = latest.draft.definition.sample.clone().zip(population);
        if let Some((settings, population)) = sample {
            let has_imports = store.read().await?.has_imports(study.id, &cohorts).await?;
            observations.sample = Some(ObservedSample { settings, population, has_imports });
        }
    }

    verdicts::observe(store, study.id, &history, &mut observations).await?;

    let mut db = store.read().await?;
    for source in &observations.sources {
        match source.kind {
            SourceKind::Iie => observations.runs.push(db.finished_run(&source.name).await?),
            SourceKind::Relations => {
                logic_changes::tag(&mut observations.items, &db.finished_graphs(&source.name).await?)?;
            }
            SourceKind::Rules | SourceKind::Table | SourceKind::None => {}
        }
    }
    observations.codes = db.codes(study.id).await?;
    observations.entailment = db.entailment_scores(&observations.entailment_pairs(|_| true)).await?;
    Ok(observations)
}

async fn recruitment(store: &Store, cohort: &StoredCohort) -> Result<Recruitment> {
    let Cohort { kind: CohortKind::People, entry, pay, bonus, currency, .. } = cohort.settings.clone() else {
        return Ok(Recruitment::default());
    };
    let has_imports = store.read().await?.has_imports(cohort.study, std::slice::from_ref(cohort)).await?;
    Ok(Recruitment { entry: (!has_imports).then_some(entry), pay, bonus, currency })
}

/// A form's key has only the beginning of a long text, so its length is taken from the table.
async fn add_lengths(store: &Store, draft: &Draft, items: &mut [Item]) -> Result<()> {
    let table = uploads::load_table(store, draft).await?.table;
    let lengths = compose::text_lengths(&draft.definition, &drafting::template(draft)?, &table)?;
    for item in items {
        let own = lengths.get(&item.id).into_iter().flatten();
        item.tags.extend(own.map(|&(tag, length)| (tag.to_owned(), length.to_string())));
    }
    Ok(())
}
