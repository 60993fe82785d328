//! How far a study has come.

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::Result;
use tacit_base::id::DocumentId;
use tacit_items::adjudication::pseudonym;
use tacit_items::curation::CurationMode;
use tacit_store::Store;
use tacit_store::annotation::TaskStage;

use super::{AnnotationDocument, AnnotationStudy, AnnotationTask, Annotator};

#[derive(Serialize)]
pub struct AnnotationProgress {
    pub tasks: usize,
    pub finished: usize,
    /// The tasks that the design calls for and nobody has.
    pub unassigned: usize,
    pub minutes: f64,
    pub documents: Vec<DocumentProgress>,
    pub annotators: Vec<AnnotatorProgress>,
}

#[derive(Serialize)]
pub struct DocumentProgress {
    pub id: DocumentId,
    #[serde(flatten)]
    pub document: AnnotationDocument,
    pub is_begun: bool,
    /// An adjudicator's.
    pub decisions: i64,
    pub finished: usize,
    pub tasks: Vec<TaskProgress>,
}

#[derive(Serialize)]
pub struct TaskProgress {
    pub annotator: String,
    pub condition: CurationMode,
    pub stage: TaskStage,
    pub minutes: f64,
    pub finished_at: Option<Timestamp>,
}

#[derive(Serialize)]
pub struct AnnotatorProgress {
    pub annotator: String,
    /// For the organiser alone.
    pub id: Option<String>,
    pub standing: &'static str,
    pub tasks: usize,
    pub finished: usize,
    pub minutes: f64,
}

impl AnnotationProgress {
    pub async fn load(store: &Store, study: &AnnotationStudy, with_identities: bool) -> Result<Self> {
        let mut db = store.read().await?;
        let (tasks, annotators) = (db.tasks(study.id, None).await?, db.annotators(study.id).await?);
        let of_task = |task: &AnnotationTask| TaskProgress {
            annotator: annotators
                .iter()
                .filter(|it| it.id == task.annotator)
                .map(|it| pseudonym(it.number))
                .collect(),
            condition: task.mode,
            stage: task.stage(),
            minutes: task.minutes(),
            finished_at: task.finished_at,
        };
        let decisions = db.ruling_counts(study.id).await?;
        let of_document = |document: AnnotationDocument| {
            let mut own: Vec<&AnnotationTask> =
                tasks.iter().filter(|task| task.document == document.id).collect();
            own.sort_by_key(|task| task.annotator);
            let (finished, is_begun) =
                (totals(own.iter().copied()).0, own.iter().any(|it| it.workbench.is_some()));
            DocumentProgress {
                id: document.id,
                decisions: decisions.get(&document.id).copied().unwrap_or(0),
                document,
                is_begun,
                finished,
                tasks: own.into_iter().map(of_task).collect(),
            }
        };
        let of_annotator = |annotator: &Annotator| {
            let own = tasks.iter().filter(|task| task.annotator == annotator.id);
            let (id, (finished, minutes)) =
                (annotator.identity.clone().filter(|_| with_identities), totals(own.clone()));
            let (standing, annotator) = (annotator.standing(), pseudonym(annotator.number));
            AnnotatorProgress { annotator, id, standing, tasks: own.count(), finished, minutes }
        };
        let documents: Vec<_> =
            db.annotation_documents(study.id).await?.into_iter().map(of_document).collect();
        let wanted = study.settings.design.per_document;
        let (finished, minutes) = totals(tasks.iter());
        Ok(Self {
            tasks: tasks.len(),
            finished,
            unassigned: documents.iter().map(|it| wanted.saturating_sub(it.tasks.len())).sum(),
            minutes,
            documents,
            annotators: annotators.iter().map(of_annotator).collect(),
        })
    }
}

/// How many are finished, and the minutes spent on all.
fn totals<'a>(tasks: impl Iterator<Item = &'a AnnotationTask>) -> (usize, f64) {
    tasks.fold((0, 0.0), |(finished, minutes), task| {
        (finished + usize::from(task.finished_at.is_some()), minutes + task.minutes())
    })
}
