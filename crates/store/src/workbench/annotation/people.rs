//! Annotators and their tasks.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use sqlx::any::AnyRow;
use tacit_base::error::Result;
use tacit_base::id::{AnnotationStudyId, AnnotatorId, DocumentId, TaskId, WorkbenchId};
use tacit_items::curation::CurationMode;

use crate::database::columns::Columns;
use crate::database::query::{Execute, Fetch};
use crate::{Db, searchable, to_json};

#[derive(Clone, Debug)]
pub struct Annotator {
    pub id: AnnotatorId,
    pub study: AnnotationStudyId,
    pub number: u32,
    /// An email or other id. Empty once the ids are purged, and `None` once their work has been erased.
    pub identity: Option<String>,
    pub token: String,
    pub consented_at: Option<Timestamp>,
    pub left_at: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub struct AnnotationTask {
    pub id: TaskId,
    pub document: DocumentId,
    pub annotator: AnnotatorId,
    pub mode: CurationMode,
    /// `None` until it is first opened.
    pub workbench: Option<WorkbenchId>,
    pub active: Duration,
    pub finished_at: Option<Timestamp>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskStage {
    Waiting,
    Begun,
    Finished,
}

impl AnnotationTask {
    pub fn stage(&self) -> TaskStage {
        match (self.workbench, self.finished_at) {
            (None, _) => TaskStage::Waiting,
            (Some(_), None) => TaskStage::Begun,
            (Some(_), Some(_)) => TaskStage::Finished,
        }
    }

    pub fn minutes(&self) -> f64 {
        self.active.as_secs_f64() / 60.0
    }
}

impl Annotator {
    pub fn standing(&self) -> &'static str {
        match self {
            Self { identity: None, .. } => "erased",
            Self { left_at: Some(_), .. } => "left",
            Self { consented_at: Some(_), .. } => "consented",
            _ => "invited",
        }
    }
}

impl Db {
    pub async fn insert_annotator(
        &mut self,
        study: AnnotationStudyId,
        number: u32,
        identity: &str,
        token: &str,
    ) -> Result<()> {
        let insert = "INSERT INTO annotators (study_id, number, identity, token) VALUES ($1, $2, $3, $4)";
        let query = sqlx::query(insert).bind(study.0).bind(i64::from(number)).bind(identity).bind(token);
        query.run(self).await?;
        Ok(())
    }

    /// By number.
    pub async fn annotators(&mut self, study: AnnotationStudyId) -> Result<Vec<Annotator>> {
        let select =
            sqlx::query("SELECT * FROM annotators WHERE study_id = $1 ORDER BY number").bind(study.0);
        select.all(self).await?.iter().map(annotator).collect()
    }

    pub async fn annotator_with_token(&mut self, token: &str) -> Result<Option<Annotator>> {
        let select = sqlx::query("SELECT * FROM annotators WHERE token = $1").bind(searchable(token));
        select.optional(self).await?.as_ref().map(annotator).transpose()
    }

    /// The first consent stands.
    pub async fn record_annotator_consent(
        &mut self,
        id: AnnotatorId,
        words: &str,
        now: Timestamp,
    ) -> Result<()> {
        let update =
            "UPDATE annotators SET consent = $1, consented_at = $2 WHERE id = $3 AND consented_at IS NULL";
        let query = sqlx::query(update).bind(to_json(&words)?).bind(now.as_millisecond()).bind(id.0);
        query.run(self).await?;
        Ok(())
    }

    /// Stores their identity, their token and whether they have left.
    pub async fn update_annotator(&mut self, annotator: &Annotator) -> Result<()> {
        let update =
            sqlx::query("UPDATE annotators SET identity = $1, token = $2, left_at = $3 WHERE id = $4");
        let query = update.bind(annotator.identity.as_deref()).bind(&annotator.token);
        let query = query.bind(annotator.left_at.map(Timestamp::as_millisecond)).bind(annotator.id.0);
        query.run(self).await?;
        Ok(())
    }

    pub async fn insert_task(
        &mut self,
        document: DocumentId,
        annotator: AnnotatorId,
        mode: CurationMode,
    ) -> Result<()> {
        let insert =
            sqlx::query("INSERT INTO annotation_tasks (document_id, annotator_id, mode) VALUES ($1, $2, $3)");
        insert.bind(document.0).bind(annotator.0).bind(to_json(&mode)?).run(self).await?;
        Ok(())
    }

    /// The study's tasks, or one annotator's, in the order in which they are to be done.
    pub async fn tasks(
        &mut self,
        study: AnnotationStudyId,
        annotator: Option<AnnotatorId>,
    ) -> Result<Vec<AnnotationTask>> {
        let select = "SELECT task.*, bench.active, bench.finished_at FROM annotation_tasks AS task
            JOIN annotators ON annotators.id = task.annotator_id
            LEFT JOIN workbenches AS bench ON bench.id = task.workbench_id
            WHERE annotators.study_id = $1 AND ($2 = 0 OR annotators.id = $2) ORDER BY task.id";
        let query = sqlx::query(select).bind(study.0).bind(annotator.unwrap_or(AnnotatorId(0)).0);
        query.all(self).await?.iter().map(task).collect()
    }

    pub async fn set_task_workbench(&mut self, task: TaskId, workbench: WorkbenchId) -> Result<()> {
        let update = sqlx::query("UPDATE annotation_tasks SET workbench_id = $1 WHERE id = $2");
        update.bind(workbench.0).bind(task.0).run(self).await?;
        Ok(())
    }

    /// With its workbench.
    pub async fn delete_task(&mut self, task: &AnnotationTask) -> Result<()> {
        sqlx::query("DELETE FROM annotation_tasks WHERE id = $1").bind(task.id.0).run(self).await?;
        match task.workbench {
            Some(workbench) => self.delete_workbench(workbench).await,
            None => Ok(()),
        }
    }
}

fn annotator(row: &AnyRow) -> Result<Annotator> {
    Ok(Annotator {
        id: row.read("id")?,
        study: row.read("study_id")?,
        number: row.read("number")?,
        identity: row.read("identity")?,
        token: row.read("token")?,
        consented_at: row.read("consented_at")?,
        left_at: row.read("left_at")?,
    })
}

fn task(row: &AnyRow) -> Result<AnnotationTask> {
    Ok(AnnotationTask {
        id: row.read("id")?,
        document: row.read("document_id")?,
        annotator: row.read("annotator_id")?,
        mode: row.json("mode")?,
        workbench: row.read("workbench_id")?,
        active: row.read::<Option<Duration>>("active")?.unwrap_or_default(),
        finished_at: row.read("finished_at")?,
    })
}
