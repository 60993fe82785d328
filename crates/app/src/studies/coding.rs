//! Coding a study: by hand, by spreadsheet, or with a model's suggestions.

pub mod background;
mod questions;
pub mod spreadsheet;
pub mod suggesting;

use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::id::StudyId;
use tacit_forms::codes::{CodeEditor, CodeQuestion, Coder, Codes, CodingPassage, CodingTask, Coverage};
use tacit_forms::observations::{CohortKind, Observations};
use tacit_store::Store;
use tacit_store::studies::Study;

use crate::studies::{drafting, observing, sources};

/// All that there is to code in a study.
pub struct CodingData {
    pub study: StudyId,
    /// Whether the answers are those of simulated participants.
    pub simulated: bool,
    pub passages: Vec<CodingPassage>,
    /// As they stood when the material was gathered.
    pub codes: Codes,
}

#[derive(Serialize)]
pub struct CodingProgress {
    pub simulated: bool,
    #[serde(flatten)]
    pub coverage: Coverage,
    pub questions: Vec<QuestionProgress>,
    pub contexts: Vec<ContextProgress>,
}

#[derive(Serialize)]
pub struct QuestionProgress {
    pub question: CodeQuestion,
    pub title: &'static str,
    #[serde(flatten)]
    pub coverage: Coverage,
}

#[derive(Serialize)]
pub struct ContextProgress {
    pub number: usize,
    pub text: String,
    #[serde(flatten)]
    pub coverage: Coverage,
}

impl CodingData {
    /// With no `cohorts`, that of all cohorts of people, or until one of them counts, of the simulated ones.
    pub async fn gather(store: &Store, study: &Study, cohorts: &[String]) -> Result<Self> {
        sources::require_triplets(store, &study.draft.definition, "coding").await?;
        let mut observations = observing::observe(store, study, cohorts).await?;
        if cohorts.is_empty() && !has_included(&observations) {
            let stored = store.read().await?.cohorts(study.id).await?.into_iter().map(|it| it.settings);
            let simulated: Vec<String> =
                stored.filter(|it| it.kind == CohortKind::Simulated).map(|it| it.name).collect();
            if !simulated.is_empty() {
                observations = observing::observe(store, study, &simulated).await?;
            }
        }
        let is_simulated = observations.cohorts.iter().any(|cohort| cohort.kind == CohortKind::Simulated);
        Ok(Self {
            study: study.id,
            simulated: is_simulated && has_included(&observations),
            passages: CodingPassage::gather(&observations, &drafting::plan(&study.draft)?.coding_scope()),
            codes: observations.codes,
        })
    }

    pub fn passage(&self, number: usize) -> Result<&CodingPassage> {
        let found = self.passages.iter().find(|passage| passage.number() == number);
        found.ok_or_else(|| Error::not_found(format!("there is no context {number} to code.")))
    }

    pub fn progress(&self) -> CodingProgress {
        let tasks: Vec<Vec<CodingTask>> =
            self.passages.iter().map(|passage| passage.tasks(&self.codes)).collect();
        let questions = CodeQuestion::all().into_iter().map(|question| QuestionProgress {
            question,
            title: question.title(),
            coverage: Coverage::from_tasks(tasks.iter().flatten().filter(|task| task.question == question)),
        });
        let contexts = self.passages.iter().zip(&tasks).map(|(passage, tasks)| ContextProgress {
            number: passage.number(),
            text: passage.text.clone(),
            coverage: Coverage::from_tasks(tasks),
        });
        CodingProgress {
            simulated: self.simulated,
            coverage: Coverage::from_tasks(tasks.iter().flatten()),
            questions: questions.filter(|it| it.coverage.total > 0).collect(),
            contexts: contexts.collect(),
        }
    }
}

impl CodingProgress {
    /// The next context where a person has something to do, going round from the one numbered `after`.
    pub fn next_open(&self, after: usize) -> Option<usize> {
        let open = self.contexts.iter().filter(|it| !it.coverage.is_settled() && it.number != after);
        open.map(|it| it.number).min_by_key(|&number| (number < after, number))
    }
}

/// Has `change` edit the latest codes of `passages`, and stores all that it did, or after an error nothing.
pub async fn edit<T>(
    store: &Store,
    study: StudyId,
    passages: &[CodingPassage],
    coder: Coder,
    change: impl FnOnce(&mut CodeEditor) -> Result<T>,
) -> Result<T> {
    let mut db = store.write().await?;
    db.lock_study(study).await?;
    let codes = match passages {
        [only] => db.codes_of_passage(study, &only.digest).await?,
        _ => db.codes(study).await?,
    };
    let mut editor = CodeEditor::new(passages, codes, coder);
    let outcome = change(&mut editor)?;
    let changes: Vec<_> = editor.changes().collect();
    for (slot, code) in changes {
        db.save_code(study, slot, code).await?;
    }
    db.commit().await.map(|()| outcome)
}

fn has_included(observations: &Observations) -> bool {
    observations.raters.iter().any(|rater| rater.standing.is_included())
}
