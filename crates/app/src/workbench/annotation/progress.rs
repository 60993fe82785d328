//! How far a study has come.

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::Result;
use tacit_base::id::DocumentId;
use tacit_items::adjudication::pseudonym;
use tacit_items::curation::CurationMode;
use tacit_store::Store;
use tacit_store::workbench::annotation::TaskStage;

use super::{AnnotationDocument, AnnotationStudy, AnnotationTask, Annotator, may_organise};
use crate::accounts::{Actor, Rank};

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
    /// Only the organiser is told who the annotators are.
    pub async fn load(store: &Store, actor: Actor<'_>, study: &AnnotationStudy) -> Result<Self> {
        actor.require_rank(Rank::Researcher)?;

        let mut db = store.read().await?;
        let tasks = db.tasks(study.id, None).await?;
        let annotators = db.annotators(study.id).await?;
        let decisions = db.ruling_counts(study.id).await?;
        let documents = db.annotation_documents(study.id).await?;

        let of_document = |document: AnnotationDocument| {
            let decisions = decisions.get(&document.id).copied().unwrap_or(0);
            DocumentProgress::new(document, decisions, &tasks, &annotators)
        };
        let documents: Vec<_> = documents.into_iter().map(of_document).collect();
        let wanted = study.settings.design.per_document;
        let shows_identities = may_organise(actor, study);

        Ok(Self {
            tasks: tasks.len(),
            finished: count_finished(&tasks),
            unassigned: documents.iter().map(|it| wanted.saturating_sub(it.tasks.len())).sum(),
            minutes: total_minutes(&tasks),
            documents,
            annotators: annotators
                .iter()
                .map(|it| AnnotatorProgress::new(it, &tasks, shows_identities))
                .collect(),
        })
    }
}

impl DocumentProgress {
    fn new(
        document: AnnotationDocument,
        decisions: i64,
        tasks: &[AnnotationTask],
        annotators: &[Annotator],
    ) -> Self {
        let mut own: Vec<&AnnotationTask> =
            tasks.iter().filter(|task| task.document == document.id).collect();
        own.sort_by_key(|task| task.annotator);

        Self {
            id: document.id,
            document,
            is_begun: own.iter().any(|task| task.workbench.is_some()),
            decisions,
            finished: count_finished(own.iter().copied()),
            tasks: own.into_iter().map(|task| TaskProgress::new(task, annotators)).collect(),
        }
    }
}

impl TaskProgress {
    fn new(task: &AnnotationTask, annotators: &[Annotator]) -> Self {
        let annotator = annotators.iter().find(|it| it.id == task.annotator);
        Self {
            annotator: annotator.map(|it| pseudonym(it.number)).unwrap_or_default(),
            condition: task.mode,
            stage: task.stage(),
            minutes: task.minutes(),
            finished_at: task.finished_at,
        }
    }
}

impl AnnotatorProgress {
    fn new(annotator: &Annotator, tasks: &[AnnotationTask], shows_identity: bool) -> Self {
        let own = || tasks.iter().filter(|task| task.annotator == annotator.id);
        Self {
            annotator: pseudonym(annotator.number),
            id: if shows_identity { annotator.identity.clone() } else { None },
            standing: annotator.standing(),
            tasks: own().count(),
            finished: count_finished(own()),
            minutes: total_minutes(own()),
        }
    }
}

fn count_finished<'a>(tasks: impl IntoIterator<Item = &'a AnnotationTask>) -> usize {
    tasks.into_iter().filter(|task| task.finished_at.is_some()).count()
}

/// `sum` would give -0.0 for no tasks.
fn total_minutes<'a>(tasks: impl IntoIterator<Item = &'a AnnotationTask>) -> f64 {
    tasks.into_iter().fold(0.0, |minutes, task| minutes + task.minutes())
}
