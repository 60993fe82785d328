//! How far a model has got with its forms.

use std::collections::BTreeSet;

use serde::Serialize;
use tacit_base::error::Result;
use tacit_base::id::StudyId;
use tacit_llm::CallTally;
use tacit_store::Db;
use tacit_store::model_sittings::{ModelSitting, StoredModelCohort};

use crate::jobs::JobStage;

#[derive(Debug, Serialize)]
pub struct ModelCohortStatus {
    pub name: String,
    pub model: String,
    pub shuffled: bool,
    pub stage: JobStage,
    pub forms: usize,
    pub samples: u32,
    pub sittings: usize,
    pub finished: usize,
    /// Over all sittings. A page that is branched around counts as done.
    pub pages: usize,
    pub pages_done: usize,
    /// Questions to which no reply could be read.
    pub unparseable: usize,
    /// Over all tries.
    pub usage: CallTally,
    /// Why the last try stopped short, if it did.
    pub last_error: Option<String>,
}

impl ModelCohortStatus {
    /// Oldest first.
    pub async fn load_all(db: &mut Db, study: StudyId) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for cohort in db.model_cohorts(study).await? {
            all.push(Self::load(db, study, &cohort.name).await?);
        }
        Ok(all)
    }

    pub async fn load(db: &mut Db, study: StudyId, name: &str) -> Result<Self> {
        // The job first: if it has ended, all that it did is in what is read after.
        let jobs = db.jobs().await?;
        let StoredModelCohort { id, name, recipe, tally, last_error, job, .. } =
            db.model_cohort(study, name).await?;
        let sittings = db.model_sittings(id).await?;
        let total = |count: fn(&ModelSitting) -> usize| sittings.iter().map(count).sum::<usize>();
        let finished = total(|sitting| sitting.is_finished().into());
        let job = jobs.iter().find(|it| Some(it.id) == job);
        Ok(Self {
            name,
            model: recipe.model,
            shuffled: recipe.shuffle.is_some(),
            stage: JobStage::from_job(finished == sittings.len(), last_error.is_some(), job),
            forms: sittings.iter().map(|sitting| sitting.form).collect::<BTreeSet<_>>().len(),
            samples: sittings.iter().map(|sitting| sitting.sample).max().unwrap_or(0),
            sittings: sittings.len(),
            finished,
            pages: total(|sitting| sitting.pages),
            pages_done: total(|sitting| sitting.page),
            unparseable: total(|sitting| sitting.unparseable),
            usage: tally,
            last_error,
        })
    }
}
