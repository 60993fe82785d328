//! How far a model has got with its forms.

use std::collections::BTreeSet;

use serde::Serialize;
use tacit_base::error::{Error, Message, Result};
use tacit_llm::{CallTally, Sampling};
use tacit_store::jobs::JobSubject;
use tacit_store::studies::model_sittings::{ModelSitting, StoredModelCohort};
use tacit_store::{Db, Store};

use crate::jobs::{JobStage, JobStatus};

#[derive(Debug, Serialize)]
pub struct ModelCohortStatus {
    pub name: String,
    pub model: String,
    #[serde(flatten)]
    pub sampling: Sampling,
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
    pub last_error: Option<Message>,
    #[serde(skip)]
    pub job: JobStatus,
}

/// The models that sat a study, and what another could sit.
#[derive(Serialize)]
pub struct SittingsOverview {
    /// Oldest first.
    pub models: Vec<ModelCohortStatus>,
    /// The names of the current version's.
    pub forms: Vec<String>,
}

impl SittingsOverview {
    pub async fn load(store: &Store, study: &str) -> Result<Self> {
        let db = &mut store.read().await?;
        let study = db.study(study).await?;

        let mut models = Vec::new();
        for cohort in db.model_cohorts(study.id).await? {
            models.push(ModelCohortStatus::read(db, cohort).await?);
        }

        let current = db.forms(study.id).await?.into_iter().filter(|form| form.version == study.version);
        Ok(Self { models, forms: current.map(|form| form.name).collect() })
    }
}

impl ModelCohortStatus {
    pub async fn load(store: &Store, study: &str, name: &str) -> Result<Self> {
        let db = &mut store.read().await?;
        let study = db.study(study).await?;
        let cohort = db.model_cohort(study.id, name).await?;
        Self::read(db, cohort).await
    }

    async fn read(db: &mut Db, StoredModelCohort { id, name, recipe }: StoredModelCohort) -> Result<Self> {
        let job = db.job(JobSubject::Sittings(id)).await?;
        let sittings = db.model_sittings(id).await?;
        let total = |count: fn(&ModelSitting) -> usize| sittings.iter().map(count).sum::<usize>();
        let finished = total(|sitting| sitting.is_finished().into());
        let unparseable = total(|sitting| sitting.unparseable);
        let is_retaking =
            unparseable > 0 && job.as_ref().is_some_and(|job| job.is_under_way() || job.error.is_some());
        let job = JobStatus::new(job, finished == sittings.len() && !is_retaking);

        Ok(Self {
            name,
            model: recipe.model,
            sampling: recipe.sampling,
            shuffled: recipe.shuffle.is_some(),
            stage: job.stage,
            forms: sittings.iter().map(|sitting| sitting.form).collect::<BTreeSet<_>>().len(),
            samples: sittings.iter().map(|sitting| sitting.sample).max().unwrap_or(0),
            sittings: sittings.len(),
            finished,
            pages: total(|sitting| sitting.pages),
            pages_done: total(|sitting| sitting.page),
            unparseable,
            usage: job.tally.clone(),
            last_error: job.error.as_ref().map(Error::message),
            job,
        })
    }
}
