//! People's sittings and models', as an export sees both.

use std::collections::BTreeMap;

use jiff::Timestamp;
use tacit_base::error::Result;
use tacit_base::id::{FormId, StudyId};
use tacit_files::tabular::write::OutputCell;
use tacit_forms::definition::{AdaptiveSettings, CohortKind};
use tacit_forms::form::{KeyedAnswer, Route, Sheet};
use tacit_forms::lineage::{Lineage, QuestionMeaning};
use tacit_forms::observations::Standing;
use tacit_store::Store;
use tacit_store::studies::cohorts::StoredCohort;
use tacit_store::studies::forms::PublishedForm;
use tacit_store::studies::model_sittings::StoredModelCohort;

use crate::studies::answers::model_cohorts::LoadedModelSitting;
use crate::studies::answers::sheets::Participant;
use crate::studies::answers::{model_cohorts, sheets};

pub struct Respondents {
    cohorts: Vec<StoredCohort>,
    models: Vec<StoredModelCohort>,
}

pub struct Respondent<'a> {
    pub participant: String,
    pub cohort: &'a str,
    pub simulated: bool,
    pub standing: Standing,
    pub failed_checks: u32,
    pub started_at: Option<Timestamp>,
    pub seconds: Option<f64>,
    /// The name and the version that stand for all of the participant's forms.
    pub whole_form: (&'a str, i64),
    form_id: FormId,
    pub form: &'a PublishedForm,
    pub sheet: &'a Sheet,
    pub route: Route<'a>,
    pub model: Option<ModelRespondent<'a>>,
}

#[derive(Clone, Copy)]
pub struct ModelRespondent<'a> {
    name: &'a str,
    sample: u32,
    pub orders: &'a BTreeMap<String, Vec<String>>,
}

impl Respondents {
    /// Of the cohorts called `names`, or with none of every cohort.
    pub async fn load(store: &Store, study: StudyId, names: &[String]) -> Result<Self> {
        let (models, others) = match names {
            [] => (store.read().await?.model_cohorts(study).await?, Vec::new()),
            _ => model_cohorts::named(store, study, names).await?,
        };
        Ok(Self { cohorts: sheets::cohorts(store, study, &others, |_| names.is_empty()).await?, models })
    }

    /// The settings of each cohort that weighs raters, by its name.
    pub fn weighing_cohorts(&self) -> BTreeMap<String, AdaptiveSettings> {
        self.cohorts
            .iter()
            .filter_map(|it| Some((it.settings.name.clone(), it.settings.weighing()?)))
            .collect()
    }

    /// `callback` gets one participant's sittings at a time.
    pub async fn each(
        &self,
        store: &Store,
        mut callback: impl FnMut(&[Respondent<'_>]) -> Result<()>,
    ) -> Result<()> {
        sheets::each_participant(store, &self.cohorts, |cohort, it| {
            callback(&Respondent::person(cohort, it))
        })
        .await?;
        model_cohorts::each(store, &self.models, |sat| callback(&[Respondent::model(&sat)])).await
    }
}

impl<'a> Respondent<'a> {
    /// One for each of their sittings.
    pub fn person(cohort: &'a StoredCohort, participant: &'a Participant) -> Vec<Self> {
        let whole = &participant.whole;
        let sittings = participant.sittings(cohort).map(|answered| Self {
            participant: whole.pseudonym.clone(),
            cohort: &cohort.settings.name,
            simulated: cohort.settings.kind == CohortKind::Simulated,
            standing: answered.standing(),
            failed_checks: whole.failed_checks,
            started_at: Some(whole.started_at),
            seconds: whole.seconds(),
            whole_form: participant.form(),
            form_id: answered.sitting.form,
            form: answered.form,
            sheet: answered.sheet,
            route: answered.route(),
            model: None,
        });
        sittings.collect()
    }

    fn model(sat: &LoadedModelSitting<'a>) -> Self {
        let LoadedModelSitting { cohort, sitting, sheet, form, .. } = *sat;
        Self {
            participant: sat.participant(),
            cohort: &cohort.name,
            simulated: false,
            standing: sat.standing(),
            failed_checks: sat.failed_checks(),
            started_at: None,
            seconds: None,
            whole_form: (&form.name, form.version),
            form_id: sitting.form,
            form,
            sheet: &sheet.sheet,
            route: sat.route(),
            model: Some(ModelRespondent {
                name: &cohort.recipe.model,
                sample: sitting.sample,
                orders: &sheet.orders,
            }),
        }
    }

    /// Every question on their route, with what it now stands for.
    pub fn read<'r>(
        &'r self,
        lineage: &'r Lineage,
    ) -> impl Iterator<Item = (KeyedAnswer<'r>, QuestionMeaning<'r>)> {
        let traced = |reading: KeyedAnswer<'r>| {
            Some((reading, self.form.meaning(self.form_id, reading.question, lineage)?))
        };
        self.form.key.read(&self.route).filter_map(traced)
    }

    /// Whether any answer of the participant with these sittings is in the report's figures.
    pub fn is_included(sittings: &[Self], lineage: &Lineage) -> bool {
        sittings.iter().any(|it| it.standing.is_included() && !it.form.is_set_aside(it.form_id, lineage))
    }

    /// The columns `model` and `sample`.
    pub fn model_cells(&self) -> [OutputCell<'a>; 2] {
        self.model.map_or([OutputCell::Empty; 2], |model| {
            [OutputCell::Text(model.name), OutputCell::Integer(model.sample.into())]
        })
    }
}
