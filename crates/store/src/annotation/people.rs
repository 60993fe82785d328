//! Annotators and their tasks.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use sqlx::Row;
use sqlx::any::AnyRow;
use tacit_base::error::Result;
use tacit_items::curation::CurationMode;

use super::optional_time;
use crate::failure::db_error;
use crate::{Db, from_json, searchable, to_json};

#[derive(Clone, Debug)]
pub struct Annotator {
    pub id: i64,
    pub study: i64,
    pub number: u32,
    /// An email or other id. Empty once the ids are purged, and `None` once their work has been erased.
    pub identity: Option<String>,
    pub token: String,
    pub consented_at: Option<Timestamp>,
    pub left_at: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub struct AnnotationTask {
    pub id: i64,
    pub document: i64,
    pub annotator: i64,
    pub mode: CurationMode,
    /// `None` until it is first opened.
    pub workbench: Option<i64>,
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
        study: i64,
        number: u32,
        identity: &str,
        token: &str,
    ) -> Result<()> {
        let insert = "INSERT INTO annotators (study_id, number, identity, token) VALUES ($1, $2, $3, $4)";
        let query = sqlx::query(insert).bind(study).bind(i64::from(number)).bind(identity).bind(token);
        query.execute(self.connection()).await.map_err(db_error)?;
        Ok(())
    }

    /// By number.
    pub async fn annotators(&mut self, study: i64) -> Result<Vec<Annotator>> {
        let select = sqlx::query("SELECT * FROM annotators WHERE study_id = $1 ORDER BY number").bind(study);
        select.fetch_all(self.connection()).await.map_err(db_error)?.iter().map(annotator).collect()
    }

    pub async fn annotator_with_token(&mut self, token: &str) -> Result<Option<Annotator>> {
        let select = sqlx::query("SELECT * FROM annotators WHERE token = $1").bind(searchable(token));
        select.fetch_optional(self.connection()).await.map_err(db_error)?.as_ref().map(annotator).transpose()
    }

    /// The first consent stands.
    pub async fn record_annotator_consent(&mut self, id: i64, words: &str, now: Timestamp) -> Result<()> {
        let update =
            "UPDATE annotators SET consent = $1, consented_at = $2 WHERE id = $3 AND consented_at IS NULL";
        let query = sqlx::query(update).bind(to_json(&words)?).bind(now.as_millisecond()).bind(id);
        query.execute(self.connection()).await.map_err(db_error)?;
        Ok(())
    }

    /// Stores their identity, their token and whether they have left.
    pub async fn update_annotator(&mut self, annotator: &Annotator) -> Result<()> {
        let update =
            sqlx::query("UPDATE annotators SET identity = $1, token = $2, left_at = $3 WHERE id = $4");
        let query = update.bind(annotator.identity.as_deref()).bind(&annotator.token);
        let query = query.bind(annotator.left_at.map(Timestamp::as_millisecond)).bind(annotator.id);
        query.execute(self.connection()).await.map_err(db_error)?;
        Ok(())
    }

    pub async fn insert_task(&mut self, document: i64, annotator: i64, mode: CurationMode) -> Result<()> {
        let insert =
            sqlx::query("INSERT INTO annotation_tasks (document_id, annotator_id, mode) VALUES ($1, $2, $3)");
        insert
            .bind(document)
            .bind(annotator)
            .bind(to_json(&mode)?)
            .execute(self.connection())
            .await
            .map_err(db_error)?;
        Ok(())
    }

    /// The study's tasks, or one annotator's, in the order in which they are to be done.
    pub async fn tasks(&mut self, study: i64, annotator: Option<i64>) -> Result<Vec<AnnotationTask>> {
        let select = "SELECT task.*, bench.active, bench.finished_at FROM annotation_tasks AS task
            JOIN annotators ON annotators.id = task.annotator_id
            LEFT JOIN workbenches AS bench ON bench.id = task.workbench_id
            WHERE annotators.study_id = $1 AND ($2 = 0 OR annotators.id = $2) ORDER BY task.id";
        let query = sqlx::query(select).bind(study).bind(annotator.unwrap_or(0));
        query.fetch_all(self.connection()).await.map_err(db_error)?.iter().map(task).collect()
    }

    pub async fn set_task_workbench(&mut self, task: i64, workbench: i64) -> Result<()> {
        let update = sqlx::query("UPDATE annotation_tasks SET workbench_id = $1 WHERE id = $2");
        update.bind(workbench).bind(task).execute(self.connection()).await.map_err(db_error)?;
        Ok(())
    }

    /// With its workbench.
    pub async fn delete_task(&mut self, task: &AnnotationTask) -> Result<()> {
        sqlx::query("DELETE FROM annotation_tasks WHERE id = $1")
            .bind(task.id)
            .execute(self.connection())
            .await
            .map_err(db_error)?;
        match task.workbench {
            Some(workbench) => self.delete_workbench(workbench).await,
            None => Ok(()),
        }
    }
}

fn annotator(row: &AnyRow) -> Result<Annotator> {
    Ok(Annotator {
        id: row.try_get("id").map_err(db_error)?,
        study: row.try_get("study_id").map_err(db_error)?,
        number: row.try_get::<i64, _>("number").map_err(db_error)? as u32,
        identity: row.try_get("identity").map_err(db_error)?,
        token: row.try_get("token").map_err(db_error)?,
        consented_at: optional_time(row, "consented_at")?,
        left_at: optional_time(row, "left_at")?,
    })
}

fn task(row: &AnyRow) -> Result<AnnotationTask> {
    Ok(AnnotationTask {
        id: row.try_get("id").map_err(db_error)?,
        document: row.try_get("document_id").map_err(db_error)?,
        annotator: row.try_get("annotator_id").map_err(db_error)?,
        mode: from_json(&row.try_get::<String, _>("mode").map_err(db_error)?)?,
        workbench: row.try_get("workbench_id").map_err(db_error)?,
        active: Duration::from_millis(
            row.try_get::<Option<i64>, _>("active").map_err(db_error)?.unwrap_or(0) as u64,
        ),
        finished_at: optional_time(row, "finished_at")?,
    })
}
