//! Gathers what a study observed, and has it analysed.

use std::collections::HashMap;

use super::sheets::{self, Answered};
use crate::analysis::{self, Plan, Results};
use crate::entailment::Pair;
use crate::error::{Error, Result};
use crate::form::{Key, Subject};
use crate::observations::{Cohort, CohortKind, Item, Observations, Rater, Rating};
use crate::store::Store;
use crate::store::studies::Study;

/// The results for the cohorts called `cohorts`, or with none for all cohorts of people.
pub async fn results(store: &Store, study: &Study, cohorts: &[String], plan: Plan) -> Result<Results> {
    let observations = observe(store, study, cohorts).await?;
    let analysing = tokio::task::spawn_blocking(move || analysis::analyse(&observations, &plan));
    analysing.await.map_err(Error::internal)
}

pub async fn observe(store: &Store, study: &Study, cohorts: &[String]) -> Result<Observations> {
    let cohorts =
        sheets::cohorts(store, study.id, cohorts, |cohort| cohort.settings.kind == CohortKind::People)
            .await?;
    let has = |kind| cohorts.iter().any(|cohort| cohort.settings.kind == kind);
    if has(CohortKind::Simulated) && has(CohortKind::People) {
        return Err(Error::invalid(
            "simulated participants are never pooled with people. Name cohorts of one kind.",
        ));
    }
    let mut gatherer = Gatherer::of_forms(store, study).await?;
    for cohort in &cohorts {
        let settings = &cohort.settings;
        let exclude_after = (settings.exclude_after > 0).then_some(settings.exclude_after);
        gatherer.observations.cohorts.push(Cohort {
            name: settings.name.clone(),
            kind: settings.kind,
            exclude_after,
        });
        sheets::each(store, std::slice::from_ref(cohort), |answered| {
            gatherer.add_rater(&answered);
            Ok(())
        })
        .await?;
    }
    gatherer.observations.codes = store.read().await?.codes(study.id).await?;
    let pairs = Pair::all(&gatherer.observations, |_| true);
    gatherer.observations.entailment = store.read().await?.entailment_scores(&pairs).await?;
    Ok(gatherer.observations)
}

#[derive(Default)]
struct Gatherer {
    observations: Observations,
    /// By measure and id. Versions of a form share their items.
    items: HashMap<(String, String), u32>,
    /// By text.
    contexts: HashMap<String, usize>,
    /// For each form, the item behind each question.
    questions: HashMap<i64, HashMap<String, u32>>,
}

impl Gatherer {
    async fn of_forms(store: &Store, study: &Study) -> Result<Self> {
        let forms = sheets::forms(store, study.id).await?;
        let mut db = store.read().await?;
        let published = db.publications(study.id).await?.pop();
        let definition =
            &published.as_ref().map_or(&study.draft, |publication| &publication.draft).definition;
        let mut gatherer = Self::default();
        gatherer.observations.study = study.name.clone();
        gatherer.observations.title = definition.title.clone();
        gatherer.observations.seed = definition.seed;
        for (id, form) in forms {
            if gatherer.observations.runs.iter().all(|run| run.name != form.key.source) {
                gatherer.observations.runs.push(db.finished_run(&form.key.source).await?);
            }
            gatherer.add_scales(&form.key);
            let questions = form
                .subjects()
                .map(|(id, subject)| (id.clone(), gatherer.item(&form.key, subject)))
                .collect();
            gatherer.questions.insert(id, questions);
        }
        Ok(gatherer)
    }

    /// A later version may add a code to a scale; no answer may fall off it.
    fn add_scales(&mut self, key: &Key) {
        for (measure, codes) in &key.scales {
            let scale = self.observations.scales.entry(measure.clone()).or_default();
            let added: Vec<String> = codes.iter().filter(|code| !scale.contains(code)).cloned().collect();
            scale.extend(added);
        }
    }

    fn item(&mut self, key: &Key, subject: &Subject) -> u32 {
        let Observations { contexts, items, .. } = &mut self.observations;
        let context = key.context_of(subject).map(|context| {
            *self.contexts.entry(context.text.clone()).or_insert_with(|| {
                contexts.push(context.clone());
                contexts.len() - 1
            })
        });
        *self.items.entry((subject.measure.clone(), subject.item.clone())).or_insert_with(|| {
            items.push(Item {
                id: subject.item.clone(),
                measure: subject.measure.clone(),
                source: key.source_of(subject).to_owned(),
                context,
                statements: subject.statements.clone(),
                text: subject.text.clone(),
                model_answer: subject.expected.clone(),
            });
            items.len() as u32 - 1
        })
    }

    /// To the cohort that was added last.
    fn add_rater(&mut self, answered: &Answered<'_>) {
        let Observations { raters, ratings, cohorts, .. } = &mut self.observations;
        let (sitting, rater) = (answered.sitting, raters.len() as u32);
        raters.push(Rater {
            pseudonym: sitting.pseudonym.clone(),
            cohort: cohorts.len() - 1,
            standing: answered.standing(),
            failed_checks: sitting.failed_checks,
            seconds: sitting.seconds(),
        });
        let questions = self.questions.get(&sitting.form);
        ratings.extend(answered.route().answers().filter_map(|(_, id, answer)| {
            Some(Rating { item: *questions?.get(id)?, rater, value: answer.given()?.into() })
        }));
    }
}
