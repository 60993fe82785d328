//! Gathers what a study observed, and has it analysed.

use std::collections::HashMap;

use super::model_cohorts::{self, Sat};
use super::sheets::{self, Answered};
use crate::analysis::{self, Plan, Results};
use crate::definition::SourceKind;
use crate::entailment::Pair;
use crate::error::{Error, Result};
use crate::form::{Key, Route, Subject};
use crate::item_table::SHOWN_FIRST;
use crate::observations::{Cohort, CohortKind, Item, Observations, Rater, Rating};
use crate::store::Store;
use crate::store::cohorts::StoredCohort;
use crate::store::forms::PublishedForm;
use crate::store::studies::Study;

/// The results for the cohorts called `cohorts`, or with none for all cohorts of people.
pub async fn results(store: &Store, study: &Study, cohorts: &[String], plan: Plan) -> Result<Results> {
    let observations = observe(store, study, cohorts).await?;
    let analysing = tokio::task::spawn_blocking(move || analysis::analyse(&observations, &plan));
    analysing.await.map_err(Error::internal)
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
    let mut gatherer = Gatherer::of_forms(store, study).await?;
    for cohort in &cohorts {
        let settings = &cohort.settings;
        let exclude_after = (settings.exclude_after > 0).then_some(settings.exclude_after);
        gatherer.observations.cohorts.push(Cohort {
            name: settings.name.clone(),
            kind: settings.kind,
            exclude_after,
            adaptive: settings.adaptive,
        });
        sheets::each(store, std::slice::from_ref(cohort), |answered| {
            gatherer.add_rater(&answered);
            Ok(())
        })
        .await?;
    }
    for cohort in &models {
        let (name, kind) = (cohort.name.clone(), CohortKind::Model);
        gatherer.observations.cohorts.push(Cohort { name, kind, exclude_after: None, adaptive: None });
        model_cohorts::each(store, std::slice::from_ref(cohort), |sat| {
            gatherer.add_model(&sat);
            Ok(())
        })
        .await?;
    }
    let others = store.read().await?.model_cohorts(study.id).await?;
    for stored in others.iter().filter(|other| models.iter().all(|named| named.id != other.id)) {
        let item_of = |form, question: &str| gatherer.questions.get(&form)?.get(question).copied();
        let cohort = model_cohorts::observe(store, stored, item_of).await?;
        gatherer.observations.model_cohorts.push(cohort);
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
            let (source, Observations { sources, runs, .. }) = (&form.key.source, &mut gatherer.observations);
            if source.kind != SourceKind::None && sources.iter().all(|known| known.name != source.name) {
                sources.push(source.clone());
                if source.kind == SourceKind::Iie {
                    runs.push(db.finished_run(&source.name).await?);
                }
            }
            gatherer.add_scales(&form.key);
            let questions = form
                .subjects()
                .map(|(id, subject)| (id.clone(), gatherer.item(&form.key, subject)))
                .collect();
            gatherer.questions.insert(id, questions);
            if form.key.source.kind == SourceKind::Table {
                gatherer.add_rows(&form.key);
            }
        }
        let Observations { sources, items, .. } = &mut gatherer.observations;
        for source in sources.iter().filter(|source| source.kind == SourceKind::Relations) {
            super::logic_changes::tag(items, &db.finished_graphs(&source.name).await?)?;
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
                tags: subject.tags.clone(),
            });
            items.len() as u32 - 1
        })
    }

    /// The latest version says what the models answered, so that a model can be added once people have answered.
    fn add_rows(&mut self, key: &Key) {
        for subject in key.subjects.values() {
            let index = self.item(key, subject);
            let item = &mut self.observations.items[index as usize];
            item.tags.clone_from(&subject.tags);
            item.model_answer.clone_from(&subject.expected);
            item.tags.remove(SHOWN_FIRST);
        }
    }

    fn add_rater(&mut self, answered: &Answered<'_>) {
        let sitting = answered.sitting;
        let rater = Rater {
            pseudonym: sitting.pseudonym.clone(),
            cohort: self.last_cohort(),
            standing: answered.standing(),
            failed_checks: sitting.failed_checks,
            seconds: sitting.seconds(),
        };
        self.add(rater, sitting.form, answered.form, &answered.route());
    }

    fn add_model(&mut self, sat: &Sat<'_>) {
        let rater = Rater {
            pseudonym: sat.participant(),
            cohort: self.last_cohort(),
            standing: sat.standing(),
            failed_checks: sat.failed_checks(),
            seconds: None,
        };
        self.add(rater, sat.sitting.form, sat.form, &sat.route());
    }

    fn last_cohort(&self) -> usize {
        self.observations.cohorts.len() - 1
    }

    fn add(&mut self, rater: Rater, form_id: i64, form: &PublishedForm, route: &Route<'_>) {
        let Observations { raters, ratings, shown_first, .. } = &mut self.observations;
        let (questions, number) = (&self.questions, raters.len() as u32);
        raters.push(rater);
        let rating = |id: &str, value: &str| {
            let (published, question) = form.origin(form_id, id);
            Some(Rating {
                item: *questions.get(&published)?.get(question)?,
                rater: number,
                value: value.into(),
            })
        };
        if form.key.source.kind == SourceKind::Table {
            let subjects = form.key.subjects.iter();
            shown_first
                .extend(subjects.filter_map(|(id, subject)| rating(id, subject.tags.get(SHOWN_FIRST)?)));
        }
        ratings.extend(route.answers().filter_map(|(_, id, answer)| rating(id, answer.given()?)));
    }
}
