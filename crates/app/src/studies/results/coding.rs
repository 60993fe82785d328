//! Coding a study: by hand, by spreadsheet, or with a model's suggestions.

pub mod control;
mod questions;
pub mod spreadsheet;
pub mod suggesting;

use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::id::StudyId;
use tacit_base::text::words::counted;
use tacit_forms::codes::{CodeEditor, CodeQuestion, Coder, Codes, CodingPassage, CodingTask, Coverage};
use tacit_forms::definition::CohortKind;
use tacit_store::studies::Study;
use tacit_store::{Db, Store};

use crate::accounts::{Actor, Role};
use crate::jobs;
use crate::studies::design::{drafting, sources};
use crate::studies::results::observing;

/// All that there is to code in a study.
pub struct CodingData {
    pub study: StudyId,
    pub study_name: String,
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
    /// As [`Self::gather`], by the study's name.
    pub async fn load(store: &Store, study: &str, cohorts: &[String]) -> Result<Self> {
        let study = store.read().await?.study(study).await?;
        Self::gather(store, &study, cohorts).await
    }

    pub async fn reload_codes(&mut self, store: &Store) -> Result<()> {
        self.codes = store.read().await?.codes(self.study).await?;
        Ok(())
    }

    /// With no `cohorts`, that of all cohorts of people, or until one of them counts, of the simulated ones.
    pub async fn gather(store: &Store, study: &Study, cohorts: &[String]) -> Result<Self> {
        sources::require_triplets(store, &study.draft.definition, "coding").await?;
        let observations = observing::observe_or_rehearsal(store, study, cohorts).await?;

        let is_simulated = observations.cohorts.iter().any(|cohort| cohort.kind == CohortKind::Simulated);
        Ok(Self {
            study: study.id,
            study_name: study.name.clone(),
            simulated: is_simulated && observations.has_included(),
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

/// What becomes of a model's suggestions.
#[derive(Clone, Copy)]
pub enum Settlement {
    Confirm,
    Discard,
}

/// Has `change` edit the latest codes of `passages` in the actor's name, and stores all that it did, or after an
/// error nothing. `action` gives the audit log's words for its outcome, if anything was done.
pub async fn edit<T>(
    store: &Store,
    actor: Actor<'_>,
    data: &CodingData,
    passages: &[CodingPassage],
    change: impl FnOnce(&mut CodeEditor) -> Result<T>,
    action: impl FnOnce(&T) -> Option<String>,
) -> Result<T> {
    actor.require_role(store, &data.study_name, Role::Analyst).await?;
    let coder = Coder::Person(match actor {
        Actor::CommandLine => "the command line".to_owned(),
        Actor::Account(account) | Actor::Token { account, .. } => account.email.clone(),
    });

    let mut db = store.write().await?;
    let outcome = apply(&mut db, data.study, passages, coder, change).await?;
    match action(&outcome) {
        Some(action) => jobs::commit_as(db, actor, Some(&data.study_name), &action).await?,
        None => db.commit().await?,
    }
    Ok(outcome)
}

/// Settles the suggestions for `questions`, in the context with the number `context` or in all. Gives their number.
pub async fn settle(
    store: &Store,
    actor: Actor<'_>,
    data: &CodingData,
    settlement: Settlement,
    context: Option<usize>,
    questions: &[CodeQuestion],
) -> Result<usize> {
    let passages = match context {
        Some(number) => std::slice::from_ref(data.passage(number)?),
        None => &data.passages,
    };
    let change = |editor: &mut CodeEditor| match settlement {
        Settlement::Confirm => Ok(editor.confirm(questions)),
        Settlement::Discard => Ok(editor.discard_suggestions(questions)),
    };
    edit(store, actor, data, passages, change, |&count| counted_action(settlement.verb(), count)).await
}

impl Settlement {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Confirm => "confirmed",
            Self::Discard => "discarded",
        }
    }
}

fn counted_action(verb: &str, count: usize) -> Option<String> {
    (count > 0).then(|| format!("{verb} {}", counted(count, "code")))
}

async fn apply<T>(
    db: &mut Db,
    study: StudyId,
    passages: &[CodingPassage],
    coder: Coder,
    change: impl FnOnce(&mut CodeEditor) -> Result<T>,
) -> Result<T> {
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
    Ok(outcome)
}
