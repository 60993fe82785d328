//! What an annotator does, by their personal link.

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::digest;
use tacit_base::error::{Error, Result};
use tacit_base::id::{TaskId, WorkbenchId};
use tacit_forms::definition::{CohortKind, StudyState};
use tacit_items::curation::{CurationMode, RelationScope, RelationStanding};
use tacit_store::{Db, Store};

use super::{AnnotationDocument, AnnotationStudy, AnnotationTask, Annotator, cohort};
use crate::workbench;
use crate::workbench::{NewWorkbench, Snapshot};

/// Someone who has come by their link.
pub struct AnnotatorSession {
    pub study: AnnotationStudy,
    pub annotator: Annotator,
    pub tasks: Vec<AnnotationTask>,
}

/// What would be handed in, and what would not count.
#[derive(Serialize)]
pub struct HandInSummary {
    characters: usize,
    relations: usize,
    undecided_characters: usize,
    undecided_relations: usize,
    has_conflict: bool,
}

impl AnnotatorSession {
    pub async fn from_token(store: &Store, token: &str) -> Result<Self> {
        let mut db = store.read().await?;
        let annotator = db.annotator_with_token(token).await?.ok_or_else(|| {
            Error::not_found("This link leads nowhere. Check that you have all of it, or ask for a new one.")
        })?;
        let tasks = db.tasks(annotator.study, Some(annotator.id)).await?;
        Ok(Self { study: db.annotation_study(annotator.study).await?, annotator, tasks })
    }

    /// Whether they have left, or the study has closed.
    pub fn has_ended(&self) -> bool {
        self.annotator.left_at.is_some() || self.study.closed_at.is_some()
    }

    pub fn awaits_consent(&self) -> bool {
        !self.has_ended() && self.annotator.consented_at.is_none()
    }

    pub fn may_work(&self) -> bool {
        !self.has_ended() && self.annotator.consented_at.is_some()
    }

    /// Stands for the consent text, so that nobody agrees to words that they have not seen.
    pub fn consent_version(&self) -> String {
        digest::sha256_hex(&self.study.settings.consent)
    }

    pub async fn consent(&self, store: &Store, now: Timestamp) -> Result<()> {
        let mut db = store.write().await?;
        db.record_annotator_consent(self.annotator.id, &self.study.settings.consent, now).await?;
        db.commit().await
    }

    pub fn task(&self, id: TaskId) -> Result<&AnnotationTask> {
        self.tasks.iter().find(|task| task.id == id).ok_or_else(not_yours)
    }

    /// The task's workbench, which is made the first time, so that its clock starts then.
    pub async fn open(&self, store: &Store, task: &AnnotationTask, now: Timestamp) -> Result<WorkbenchId> {
        if let Some(workbench) = task.workbench {
            return Ok(workbench);
        }

        let mut db = store.write().await?;
        db.lock_annotation_study(self.study.id).await?;
        let tasks = db.tasks(self.study.id, Some(self.annotator.id)).await?;
        if let Some(workbench) = tasks.iter().find(|it| it.id == task.id).ok_or_else(not_yours)?.workbench {
            return Ok(workbench);
        }

        let AnnotationDocument { source, example, .. } = self.find_document(&mut db, task).await?;
        let graph = db.annotation_graph(task.document).await?;
        let new = NewWorkbench {
            name: None,
            graph,
            decisions: None,
            source,
            mode: task.mode,
            rules: self.study.rules,
            example,
            made_by: None,
        };
        let workbench = workbench::insert(&mut db, new, now).await?;
        db.set_task_workbench(task.id, workbench).await?;
        db.commit().await.map(|()| workbench)
    }

    /// The workbench of a task that they have opened, while they may work.
    pub fn begun(&self, task: TaskId) -> Result<WorkbenchId> {
        match self.task(task)?.workbench {
            Some(workbench) if self.may_work() => Ok(workbench),
            _ => Err(Error::invalid("This task is not open. Go back to your list.")),
        }
    }

    pub async fn hand_in_summary(&self, store: &Store, task: TaskId) -> Result<HandInSummary> {
        let snapshot = workbench::open(store, self.begun(task)?).await?;
        snapshot.compute(HandInSummary::from_snapshot).await
    }

    /// From now on it counts, and its graph and its time are fixed. Doing so twice changes nothing.
    pub async fn hand_in(&self, store: &Store, task: TaskId, now: Timestamp) -> Result<()> {
        let workbench = self.begun(task)?;

        let mut db = store.write().await?;
        if db.lock_workbench(workbench).await?.finished_at.is_none() {
            db.finish_workbench(workbench, Some(now)).await?;
        }
        db.commit().await
    }

    /// Erases their work and who they are. It is possible even after the study has closed.
    pub async fn withdraw(&self, store: &Store, now: Timestamp) -> Result<()> {
        let mut db = store.write().await?;
        cohort::leave(&mut db, &self.study, &self.annotator, true, now).await?;
        db.commit().await?;

        store.forget_overwritten().await;
        Ok(())
    }

    pub async fn document(&self, store: &Store, task: &AnnotationTask) -> Result<AnnotationDocument> {
        self.find_document(&mut store.read().await?, task).await
    }

    async fn find_document(&self, db: &mut Db, task: &AnnotationTask) -> Result<AnnotationDocument> {
        let documents = db.annotation_documents(self.study.id).await?;
        documents.into_iter().find(|document| document.id == task.document).ok_or_else(not_yours)
    }

    /// The token that joins the usability questionnaire. It asks about the help, so it is offered after an
    /// assisted task, or else after the last.
    pub async fn questionnaire(&self, store: &Store) -> Result<Option<String>> {
        let finished = || self.tasks.iter().filter(|task| task.finished_at.is_some());
        let is_due = finished()
            .any(|task| task.mode == CurationMode::Assisted || finished().count() == self.tasks.len());
        if !is_due {
            return Ok(None);
        }
        let Some(name) = &self.study.settings.questionnaire else { return Ok(None) };

        let mut db = store.read().await?;
        let Some(study) = db.find_study(name).await?.filter(|it| it.state == StudyState::Open) else {
            return Ok(None);
        };
        let mut cohorts = db.cohorts(study.id).await?.into_iter();
        Ok(cohorts.find(|cohort| cohort.settings.kind == CohortKind::People).map(|cohort| cohort.link))
    }
}

impl HandInSummary {
    fn from_snapshot(snapshot: &Snapshot) -> Self {
        let confirmed = snapshot.curation.graph(&snapshot.rules, RelationScope::Confirmed);
        let everything = snapshot.curation.graph(&snapshot.rules, RelationScope::Everything);
        // A relation and its inverse are one, as in the editor's table.
        let count = |standing| snapshot.view().ties.iter().filter(|tie| tie.standing == standing).count();

        Self {
            characters: confirmed.characters.len(),
            relations: count(RelationStanding::Confirmed),
            undecided_characters: everything.characters.len() - confirmed.characters.len(),
            undecided_relations: count(RelationStanding::Proposed) + count(RelationStanding::Likely),
            has_conflict: confirmed.relations.iter().any(|edge| !edge.conflicts_with.is_empty()),
        }
    }
}

fn not_yours() -> Error {
    Error::not_found("This text is not on your list.")
}
