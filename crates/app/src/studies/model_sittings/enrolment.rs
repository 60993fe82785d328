//! Which forms a model is to fill in, under what name, and what that will take.

use std::collections::HashMap;

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::id::FormId;
use tacit_base::text::names;
use tacit_base::text::words::counted;
use tacit_forms::form::Route;
use tacit_forms::model_cohort::{FORMAT, SittingRecipe};
use tacit_llm::{ModelSpec, Sampling};
use tacit_store::studies::Study;
use tacit_store::studies::model_sittings::StoredModelCohort;
use tacit_store::{Db, Store};

use super::filling::{FormFiller, FormSample};
use crate::accounts::Actor;
use crate::model_calls::UsageEstimate;
use crate::pipelines::Prompts;

pub const MAX_SAMPLES: u32 = 100;

pub struct EnrolmentPlan {
    /// By default after the model, and numbered if that is taken.
    pub name: Option<String>,
    pub model: ModelSpec,
    pub sampling: Sampling,
    pub prompts: Prompts,
    pub shuffle: bool,
    pub samples: u32,
    /// With none, every form of the current version.
    pub forms: Vec<String>,
}

/// A form's id, and a sample's number.
type FormSampleId = (FormId, u32);

/// Stores the plan's sittings, unanswered. The same plan again gives the same cohort, however far it has got,
/// and one with more forms or samples adds to it.
pub(super) async fn store_sittings(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    plan: &EnrolmentPlan,
) -> Result<StoredModelCohort> {
    let mut form_samples = Vec::new();
    let mut db = store.read().await?;
    for (form, sample) in plan.form_samples(&mut db, study).await? {
        form_samples.push((form, sample, db.form(form).await?.form.pages.len()));
    }
    drop(db);

    let recipe = plan.recipe(study);
    let mut db = store.write().await?;
    db.lock_study(study.id).await?;
    let (name, existing) = plan.place(&mut db, study, &recipe).await?;
    if existing.is_none() {
        db.insert_model_cohort(study.id, &name, &recipe).await?;
    }
    let cohort = db.model_cohort(study.id, &name).await?;
    let earlier = db.model_sittings(cohort.id).await?.len();
    for (form, sample, pages) in form_samples {
        db.insert_model_sitting(cohort.id, form, sample, pages).await?;
    }

    // A job that is under way takes these on without being started again.
    let added = db.model_sittings(cohort.id).await?.len() - earlier;
    if existing.is_some() && added > 0 {
        let action = format!("added {} to {name}", counted(added, "sitting"));
        actor.record(&mut db, Some(&study.name), &action, Timestamp::now()).await?;
    }
    db.commit().await?;
    Ok(cohort)
}

/// Of all that would be left to do after enrolling, with the cohort's name if it exists. Nothing is stored.
pub async fn estimate(
    store: &Store,
    study: &str,
    plan: &EnrolmentPlan,
) -> Result<(UsageEstimate, Option<String>)> {
    let db = &mut store.read().await?;
    let study = &db.study(study).await?;
    let recipe = plan.recipe(study);
    let form_samples = plan.form_samples(db, study).await?;
    let (_, existing) = plan.place(db, study, &recipe).await?;
    let estimate = estimate_samples(db, &recipe, form_samples, existing.as_ref()).await?;
    Ok((estimate, existing.map(|cohort| cohort.name)))
}

pub async fn estimate_rest(store: &Store, study: &str, name: &str) -> Result<UsageEstimate> {
    let db = &mut store.read().await?;
    let study = db.study(study).await?;
    let cohort = db.model_cohort(study.id, name).await?;
    estimate_samples(db, &cohort.recipe, Vec::new(), Some(&cohort)).await
}

async fn estimate_samples(
    db: &mut Db,
    recipe: &SittingRecipe,
    form_samples: Vec<FormSampleId>,
    existing: Option<&StoredModelCohort>,
) -> Result<UsageEstimate> {
    let mut first_open: HashMap<FormSampleId, usize> = form_samples.into_iter().map(|id| (id, 0)).collect();
    if let Some(cohort) = existing {
        let sittings = db.model_sittings(cohort.id).await?;
        first_open.extend(sittings.iter().map(|sitting| ((sitting.form, sitting.sample), sitting.page)));
    }
    // Samples that have got equally far cost the same.
    let mut alike: HashMap<(FormId, usize), usize> = HashMap::new();
    first_open.into_iter().for_each(|((form, _), page)| *alike.entry((form, page)).or_default() += 1);

    let filler = FormFiller::new(recipe)?;
    let mut parts = Vec::new();
    for ((form, page), count) in alike {
        let published = db.form(form).await?;
        let filled = FormSample { name: &published.name, form: &published.form, sample: 1 };
        parts.push(filler.estimate(filled, page)?.times(count));
    }
    Ok(parts.into_iter().sum())
}

impl EnrolmentPlan {
    fn recipe(&self, study: &Study) -> SittingRecipe {
        SittingRecipe {
            format: FORMAT,
            model: self.model.to_string(),
            shuffle: self.shuffle.then_some(study.draft.definition.seed),
            prompts: self.prompts.sources(),
            sampling: self.sampling,
        }
    }

    async fn form_samples(&self, db: &mut Db, study: &Study) -> Result<Vec<FormSampleId>> {
        if !(1..=MAX_SAMPLES).contains(&self.samples) {
            return Err(Error::invalid(format!("a model can fill in a form from 1 to {MAX_SAMPLES} times.")));
        }

        let mut forms = db.forms(study.id).await?;
        forms.retain(|form| form.version == study.version);
        if forms.is_empty() {
            return Err(Error::invalid(format!(
                "`{}` has no published forms. Publish it first.",
                study.name
            )));
        }
        if let Some(unknown) = self.forms.iter().find(|name| forms.iter().all(|form| form.name != **name)) {
            let hint = names::nearest(unknown, forms.iter().map(|form| &form.name));
            return Err(Error::not_found(format!("the study has no form `{unknown:.80}`.{hint}")));
        }

        let mut form_samples = Vec::new();
        for form in forms.iter().filter(|form| self.forms.is_empty() || self.forms.contains(&form.name)) {
            if Route::new(&db.form(form.id).await?.form, &Default::default(), &[]).frontier().is_none() {
                return Err(Error::invalid(format!("the form `{}` has nothing to ask a model.", form.name)));
            }
            form_samples.extend((1..=self.samples).map(|sample| (form.id, sample)));
        }
        Ok(form_samples)
    }

    /// The cohort's name, and the cohort if it exists.
    async fn place(
        &self,
        db: &mut Db,
        study: &Study,
        recipe: &SittingRecipe,
    ) -> Result<(String, Option<StoredModelCohort>)> {
        let models = db.model_cohorts(study.id).await?;
        let people = db.cohorts(study.id).await?;
        let shuffled = if self.shuffle { "-shuffled" } else { "" };
        let effort =
            self.sampling.reasoning_effort.map(|effort| format!("-{}", effort.name())).unwrap_or_default();
        let usual = names::slug(&format!("{:.40}", self.model.short_name()), "model") + &effort + shuffled;
        let first = self.name.clone().unwrap_or(usual);
        names::check("cohort", &first).map_err(Error::invalid)?;

        let mut name = first.clone();
        for number in 2.. {
            let obstacle = match models.iter().find(|cohort| cohort.name == name) {
                Some(cohort) if cohort.recipe == *recipe => return Ok((name, Some(cohort.clone()))),
                Some(cohort) if cohort.recipe.model != recipe.model => "another model",
                Some(cohort) if cohort.recipe.prompts != recipe.prompts => "another prompt",
                Some(cohort) if cohort.recipe.sampling != recipe.sampling => {
                    "another temperature or reasoning effort"
                }
                Some(_) => "another order of options",
                None if people.iter().any(|cohort| cohort.settings.name == name) => "participants",
                None => break,
            };
            if self.name.is_some() {
                return Err(Error::invalid(format!(
                    "the cohort `{name}` already exists, with {obstacle}. Choose another name."
                )));
            }
            name = format!("{first}-{number}");
        }
        Ok((name, None))
    }
}
