//! A model's sittings as a bundle keeps them: only what it was asked and replied, from which its answers follow.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use tacit_base::error::{Error, Result};
use tacit_forms::form::{AnswerState, Form, FormKey, Route};
use tacit_forms::model_cohort::{ModelCohort, ModelSheet, SittingRecipe};
use tacit_forms::observations::Item;
use tacit_llm::Exchange;
use tacit_store::Store;
use tacit_store::studies::model_sittings::StoredModelCohort;

use crate::model_calls::Caller;
use crate::studies::model_sittings::{FormFiller, FormSample};

/// Those that models sat, by `NAME/vVERSION`.
pub type BundledForms = BTreeMap<String, BundledForm>;

#[derive(Serialize, Deserialize)]
pub struct BundledForm {
    name: String,
    form: Form,
    key: FormKey,
}

#[derive(Serialize, Deserialize)]
pub struct BundledCohort {
    recipe: SittingRecipe,
    /// The finished ones.
    sittings: Vec<BundledSitting>,
}

#[derive(Serialize, Deserialize)]
struct BundledSitting {
    form: String,
    sample: u32,
    calls: Vec<Exchange>,
}

impl BundledCohort {
    /// Adds its forms to `forms`.
    pub async fn load(store: &Store, cohort: StoredModelCohort, forms: &mut BundledForms) -> Result<Self> {
        let mut db = store.read().await?;
        let mut sittings = Vec::new();
        for sitting in db.model_sittings(cohort.id).await?.iter().filter(|sitting| sitting.is_finished()) {
            let published = db.form(sitting.form).await?;
            let form = format!("{}/v{}", published.name, published.version);
            forms.entry(form.clone()).or_insert_with(|| BundledForm {
                name: published.name.clone(),
                form: published.form.clone(),
                key: published.key.clone(),
            });
            let calls = db.model_sitting_calls(sitting.id).await?.into_iter().map(|(_, call)| call).collect();
            sittings.push(BundledSitting { form, sample: sitting.sample, calls });
        }
        Ok(Self { recipe: cohort.recipe, sittings })
    }

    /// Gives the number of calls, if they lead to every answer that the leaderboard has of `cohort`.
    pub async fn replay(self, forms: &BundledForms, cohort: &ModelCohort, items: &[Item]) -> Result<usize> {
        let filler = FormFiller::new(&self.recipe)?;
        let mut calls = 0;
        let mut given = HashSet::new();
        for sitting in self.sittings {
            let BundledForm { name, form, key } =
                forms.get(&sitting.form).ok_or_else(|| Error::invalid("one of its forms is missing."))?;
            let caller = Caller::replaying(sitting.calls);
            let mut answers = ModelSheet::default();
            let filled = FormSample { name, form, sample: sitting.sample };
            while filler.answer_next_page(&caller, filled, &mut answers).await?.is_some() {}
            calls += answers.effort.calls;
            let route = Route::new(form, &answers.sheet, &[]);
            let asked = key
                .read(&route)
                .filter(|it| !matches!(it.answer, AnswerState::NotShown | AnswerState::Skipped));
            given.extend(asked.map(|it| {
                (
                    it.subject.measure.clone(),
                    it.subject.item.clone(),
                    filled.sample,
                    it.answer.given().map(Box::from),
                )
            }));
        }

        let follows = cohort.answers.iter().all(|answer| {
            let Item { measure, id, .. } = &items[answer.item as usize];
            given.contains(&(measure.clone(), id.clone(), answer.sample, answer.code.clone()))
        });
        follows
            .then_some(calls)
            .ok_or_else(|| Error::invalid("its recording leads to other answers than the report's."))
    }
}
