//! People's sittings and models', as an export sees both.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::error::Result;
use crate::form::{Route, Sheet};
use crate::observations::{CohortKind, Standing};
use crate::store::Store;
use crate::store::cohorts::StoredCohort;
use crate::store::forms::PublishedForm;
use crate::store::model_sittings::StoredModelCohort;
use crate::study::model_cohorts::{self, Sat};
use crate::study::sheets::{self, Answered};
use crate::tabular::write::Cell;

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
    pub form: &'a PublishedForm,
    pub sheet: &'a Sheet,
    pub route: Route<'a>,
    pub model: Option<Model<'a>>,
}

#[derive(Clone, Copy)]
pub struct Model<'a> {
    name: &'a str,
    sample: u32,
    pub orders: &'a BTreeMap<String, Vec<String>>,
}

impl Respondents {
    /// Of the cohorts called `names`, or with none of every cohort.
    pub async fn of(store: &Store, study: i64, names: &[String]) -> Result<Self> {
        let (models, others) = match names {
            [] => (store.read().await?.model_cohorts(study).await?, Vec::new()),
            _ => model_cohorts::named(store, study, names).await?,
        };
        Ok(Self { cohorts: sheets::cohorts(store, study, &others, |_| names.is_empty()).await?, models })
    }

    pub async fn each(
        &self,
        store: &Store,
        mut visit: impl FnMut(Respondent<'_>) -> Result<()>,
    ) -> Result<()> {
        sheets::each(store, &self.cohorts, |answered| visit(Respondent::person(&answered))).await?;
        model_cohorts::each(store, &self.models, |sat| visit(Respondent::model(&sat))).await
    }
}

impl<'a> Respondent<'a> {
    fn person(answered: &Answered<'a>) -> Self {
        let Answered { cohort, sitting, sheet, form } = *answered;
        Self {
            participant: sitting.pseudonym.clone(),
            cohort: &cohort.settings.name,
            simulated: cohort.settings.kind == CohortKind::Simulated,
            standing: answered.standing(),
            failed_checks: sitting.failed_checks,
            started_at: Some(sitting.started_at),
            seconds: sitting.seconds(),
            form,
            sheet,
            route: answered.route(),
            model: None,
        }
    }

    fn model(sat: &Sat<'a>) -> Self {
        let Sat { cohort, sitting, paper, form } = *sat;
        Self {
            participant: sat.participant(),
            cohort: &cohort.name,
            simulated: false,
            standing: sat.standing(),
            failed_checks: sat.failed_checks(),
            started_at: None,
            seconds: None,
            form,
            sheet: &paper.sheet,
            route: sat.route(),
            model: Some(Model { name: &cohort.recipe.model, sample: sitting.sample, orders: &paper.orders }),
        }
    }

    /// The columns `model` and `sample`.
    pub fn model_cells(&self) -> [Cell<'a>; 2] {
        self.model
            .map_or([Cell::Empty; 2], |model| [Cell::Text(model.name), Cell::Integer(model.sample.into())])
    }
}
