//! A model's sittings as a bundle keeps them: only what it was asked and replied, from which its answers follow.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use tacit_base::error::{Error, Result};
use tacit_forms::form::{Answer, Form, Key, Route};
use tacit_forms::model_cohort::{ModelCohort, Paper, Recipe};
use tacit_forms::observations::Item;
use tacit_llm::Exchange;
use tacit_store::Store;
use tacit_store::model_sittings::StoredModelCohort;

use crate::model_calls::Caller;
use crate::studies::model_sittings::{Examiner, Go};

/// Those that models sat, by `NAME/vVERSION`.
pub type Forms = BTreeMap<String, Published>;

#[derive(Serialize, Deserialize)]
pub struct Published {
    name: String,
    form: Form,
    key: Key,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    recipe: Recipe,
    /// The finished ones.
    sittings: Vec<Sitting>,
}

#[derive(Serialize, Deserialize)]
struct Sitting {
    form: String,
    sample: u32,
    calls: Vec<Exchange>,
}

impl Record {
    /// Adds its forms to `forms`.
    pub async fn of(store: &Store, cohort: StoredModelCohort, forms: &mut Forms) -> Result<Self> {
        let (mut db, mut sittings) = (store.read().await?, Vec::new());
        for sitting in db.model_sittings(cohort.id).await?.iter().filter(|sitting| sitting.is_finished()) {
            let published = db.form(sitting.form).await?;
            let form = format!("{}/v{}", published.name, published.version);
            forms.entry(form.clone()).or_insert_with(|| Published {
                name: published.name.clone(),
                form: published.form.clone(),
                key: published.key.clone(),
            });
            let calls = db.model_sitting_calls(sitting.id).await?.into_iter().map(|(_, call)| call).collect();
            sittings.push(Sitting { form, sample: sitting.sample, calls });
        }
        Ok(Self { recipe: cohort.recipe, sittings })
    }

    /// Gives the number of calls, if they lead to every answer that the leaderboard has of `cohort`.
    pub async fn replay(self, forms: &Forms, cohort: &ModelCohort, items: &[Item]) -> Result<usize> {
        let (examiner, mut calls, mut given) = (Examiner::new(&self.recipe)?, 0, HashSet::new());
        for sitting in self.sittings {
            let Published { name, form, key } =
                forms.get(&sitting.form).ok_or_else(|| Error::invalid("one of its forms is missing."))?;
            let (caller, mut paper) = (Caller::replaying(sitting.calls), Paper::default());
            let go = Go { name, form, sample: sitting.sample };
            while examiner.turn_page(&caller, go, &mut paper).await?.is_some() {}
            calls += paper.effort.calls;
            let route = Route::new(form, &paper.sheet, &[]);
            let asked =
                key.read(&route).filter(|it| !matches!(it.answer, Answer::NotShown | Answer::Skipped));
            given.extend(asked.map(|it| {
                (
                    it.subject.measure.clone(),
                    it.subject.item.clone(),
                    go.sample,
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
