//! Reading what models made of a study's forms, for exports and the analysis.

use std::collections::HashSet;

use tacit_base::digest;
use tacit_base::error::Result;
use tacit_base::id::{FormId, StudyId};
use tacit_forms::form::{AnswerState, CorrectedChecks, Route};
use tacit_forms::lineage::QuestionMeaning;
use tacit_forms::model_cohort::{ModelAnswer, ModelCohort, ModelSheet, ReplyUsage};
use tacit_forms::observations::Standing;
use tacit_llm::Usage;
use tacit_store::Store;
use tacit_store::jobs::JobSubject;
use tacit_store::studies::forms::PublishedForm;
use tacit_store::studies::model_sittings::{ModelSitting, StoredModelCohort};

/// One model's sample of one form.
pub(crate) struct LoadedModelSitting<'a> {
    pub cohort: &'a StoredModelCohort,
    pub sitting: &'a ModelSitting,
    pub sheet: &'a ModelSheet,
    pub form: &'a PublishedForm,
    pub corrected_checks: &'a CorrectedChecks,
}

/// Parts `names` into the model cohorts that they name, and the rest.
pub(crate) async fn named(
    store: &Store,
    study: StudyId,
    names: &[String],
) -> Result<(Vec<StoredModelCohort>, Vec<String>)> {
    let mut models = store.read().await?.model_cohorts(study).await?;
    models.retain(|cohort| names.contains(&cohort.name));
    let others = names.iter().filter(|name| models.iter().all(|cohort| cohort.name != **name));
    let others = others.cloned().collect();
    Ok((models, others))
}

/// Visits every sitting of `cohorts`, cohort by cohort and sample by sample.
pub(crate) async fn each(
    store: &Store,
    cohorts: &[StoredModelCohort],
    mut visit: impl FnMut(LoadedModelSitting<'_>) -> Result<()>,
) -> Result<()> {
    let mut db = store.read().await?;
    for cohort in cohorts {
        for sitting in &db.model_sittings(cohort.id).await? {
            let sheet = db.model_sheet(sitting.id).await?;
            let form = db.form(sitting.form).await?;
            let corrected_checks = &db.corrected_checks(sitting.form).await?;
            visit(LoadedModelSitting { cohort, sitting, sheet: &sheet, form: &form, corrected_checks })?;
        }
    }
    Ok(())
}

/// `item_of` gives the item behind a form's question, and what the question now means.
pub(crate) async fn observe<'a>(
    store: &Store,
    stored: &StoredModelCohort,
    item_of: impl Fn(FormId, &str) -> Option<(u32, QuestionMeaning<'a>)>,
) -> Result<ModelCohort> {
    let prompts = stored.recipe.prompts.iter();
    let mut cohort = ModelCohort {
        name: stored.name.clone(),
        model: stored.recipe.model.clone(),
        shuffled: stored.recipe.shuffle.is_some(),
        prompts: prompts.map(|(step, source)| (step.clone(), digest::sha256_hex(source))).collect(),
        ..ModelCohort::default()
    };

    let mut seen = HashSet::new();
    each(store, std::slice::from_ref(stored), |sat| {
        if !sat.sitting.is_finished() {
            cohort.unfinished += 1;
            return Ok(());
        }
        cohort.sittings += 1;
        cohort.effort += sat.sheet.effort;
        cohort.model_use += &sat.sheet.model_use;
        cohort.retaken += usize::from(sat.sheet.is_retaken);
        let key = &sat.form.key;
        let sample = sat.sitting.sample;
        for reading in key.read(&sat.route()).filter(|reading| !key.is_free_text(reading.subject)) {
            let code = reading.answer.given();
            if (code.is_some() || reading.answer == AnswerState::Unparseable)
                && let Some((item, meaning)) = item_of(sat.sitting.form, reading.question)
                && seen.insert((item, sample))
            {
                let place = code.and_then(|code| sat.sheet.place(reading.question, code));
                let code = code.map(|code| meaning.code(code).into());
                cohort.answers.push(ModelAnswer { item, sample, code, place });
            }
        }
        Ok(())
    })
    .await?;

    let ReplyUsage { prompt_tokens, completion_tokens, .. } = cohort.effort;
    let job = store.read().await?.job(JobSubject::Sittings(stored.id)).await?;
    cohort.cost = job
        .and_then(|job| job.policy.prices)
        .map(|prices| prices.cost(Usage { prompt_tokens, completion_tokens }));
    Ok(cohort)
}

impl<'a> LoadedModelSitting<'a> {
    /// A model gets neither the practice nor the questions about participants.
    pub fn route(&self) -> Route<'a> {
        Route::new(&self.form.form, &self.sheet.sheet, &[])
    }

    /// What stands for a pseudonym.
    pub fn participant(&self) -> String {
        format!("{}/{}/v{}/{}", self.cohort.name, self.form.name, self.form.version, self.sitting.sample)
    }

    /// Failed checks are reported, and exclude no model.
    pub fn standing(&self) -> Standing {
        if self.sitting.is_finished() { Standing::Included } else { Standing::Unfinished }
    }

    pub fn failed_checks(&self) -> u32 {
        self.form.key.failed_checks(&self.route(), self.corrected_checks).len() as u32
    }
}
