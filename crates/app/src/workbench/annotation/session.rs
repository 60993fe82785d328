//! What an annotator does, by their personal link.

use jiff::Timestamp;
use tacit_base::digest;
use tacit_base::error::{Error, Result};
use tacit_base::id::{TaskId, WorkbenchId};
use tacit_forms::definition::StudyState;
use tacit_forms::observations::CohortKind;
use tacit_items::curation::CurationMode;
use tacit_store::{Db, Store};

use super::{AnnotationDocument, AnnotationStudy, AnnotationTask, Annotator};
use crate::workbench;
use crate::workbench::NewWorkbench;

/// Someone who has come by their link.
pub struct AnnotatorSession {
    pub study: AnnotationStudy,
    pub annotator: Annotator,
    pub tasks: Vec<AnnotationTask>,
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

    pub fn may_work(&self) -> bool {
        self.annotator.consented_at.is_some()
            && self.annotator.left_at.is_none()
            && self.study.closed_at.is_none()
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
        let AnnotationDocument { source, example, .. } = self.document(&mut db, task).await?;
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
        let workbench = workbench::create(&mut db, new, now).await?;
        db.set_task_workbench(task.id, workbench).await?;
        db.commit().await.map(|()| workbench)
    }

    pub async fn document(&self, db: &mut Db, task: &AnnotationTask) -> Result<AnnotationDocument> {
        let documents = db.annotation_documents(self.study.id).await?;
        documents.into_iter().find(|document| document.id == task.document).ok_or_else(not_yours)
    }

    /// The token that joins the usability questionnaire. It asks about the help, so it is offered after an
    /// assisted task, or else after the last.
    pub async fn questionnaire(&self, store: &Store) -> Result<Option<String>> {
        let finished = || self.tasks.iter().filter(|task| task.finished_at.is_some());
        let is_due = finished()
            .any(|task| task.mode == CurationMode::Assisted || finished().count() == self.tasks.len());
        let Some(name) = self.study.settings.questionnaire.as_ref().filter(|_| is_due) else {
            return Ok(None);
        };
        let mut db = store.read().await?;
        let Some(study) = db.find_study(name).await?.filter(|it| it.state == StudyState::Open) else {
            return Ok(None);
        };
        let mut cohorts = db.cohorts(study.id).await?.into_iter();
        Ok(cohorts.find(|cohort| cohort.settings.kind == CohortKind::People).map(|cohort| cohort.link))
    }
}

/// From now on it counts, and its graph and its time are fixed. Doing so twice changes nothing.
pub async fn submit_task(store: &Store, workbench: WorkbenchId, now: Timestamp) -> Result<()> {
    let mut db = store.write().await?;
    if db.lock_workbench(workbench).await?.finished_at.is_none() {
        db.finish_workbench(workbench, Some(now)).await?;
    }
    db.commit().await
}

fn not_yours() -> Error {
    Error::not_found("This text is not on your list.")
}
