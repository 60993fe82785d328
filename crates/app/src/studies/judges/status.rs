//! How far each judge has got.

use serde::Serialize;
use tacit_base::error::{Error, Message, Result};
use tacit_forms::judge::JudgeRecipe;
use tacit_llm::CallTally;
use tacit_store::jobs::{JobState, JobSubject};
use tacit_store::studies::judges::StoredJudge;
use tacit_store::{Db, Store};

use super::published;
use crate::accounts::Actor;
use crate::jobs::{JobStage, JobStatus};
use crate::studies::verdicts::judge::table_digest;

#[derive(Debug, Serialize)]
pub struct JudgeStatus {
    pub name: String,
    #[serde(flatten)]
    pub recipe: JudgeRecipe,
    pub stage: JobStage,
    /// Of its last try, in both parts.
    pub rows: usize,
    pub rows_done: usize,
    pub whole_table: WholeTable,
    /// Over all tries.
    pub usage: CallTally,
    /// Why the last try stopped short, if it did.
    pub last_error: Option<Message>,
    #[serde(skip)]
    pub job: JobStatus,
}

/// Whether a judge has labelled the whole table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WholeTable {
    NotAsked,
    Begun,
    Labelled,
    /// The study has changed since.
    Outdated,
}

impl JudgeStatus {
    /// Oldest first.
    pub async fn all(store: &Store, actor: Actor<'_>, study: &str) -> Result<Vec<Self>> {
        let study = published::study(store, actor, study).await?;
        let table = table_digest(&published::draft(store, &study).await?);
        let db = &mut store.read().await?;
        let mut all = Vec::new();
        for judge in db.judges(study.id).await? {
            all.push(Self::read(db, judge, &table).await?);
        }
        Ok(all)
    }

    pub async fn load(store: &Store, actor: Actor<'_>, study: &str, name: &str) -> Result<Self> {
        let study = published::study(store, actor, study).await?;
        let table = table_digest(&published::draft(store, &study).await?);
        let db = &mut store.read().await?;
        let judge = db.judge(study.id, name).await?;
        Self::read(db, judge, &table).await
    }

    async fn read(db: &mut Db, judge: StoredJudge, table: &str) -> Result<Self> {
        let job = db.job(JobSubject::Judge(judge.id)).await?;
        let is_finished = job.as_ref().is_some_and(|job| job.state == JobState::Done);
        let job = JobStatus::new(job, is_finished);
        // If the job has ended since the judge was read, all that it did is seen.
        let judge = db.judge_with_id(judge.id).await?;

        let whole_table = match &judge.labelled_table {
            Some(labelled) if labelled == table => WholeTable::Labelled,
            _ if judge.wants_whole_table && !is_finished => WholeTable::Begun,
            Some(_) => WholeTable::Outdated,
            None => WholeTable::NotAsked,
        };
        Ok(Self {
            name: judge.name,
            recipe: judge.recipe,
            stage: job.stage,
            rows: judge.rows_wanted,
            rows_done: judge.rows_done,
            whole_table,
            usage: job.tally.clone(),
            last_error: job.error.as_ref().map(Error::message),
            job,
        })
    }
}
