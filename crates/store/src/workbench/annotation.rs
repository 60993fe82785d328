//! Annotation studies, their documents and what was ruled about them.

mod people;

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use tacit_base::error::{Error, Result};
use tacit_base::id::{AccountId, AnnotationStudyId, DocumentId, RuleVersionId};
use tacit_base::text::names;
use tacit_items::adjudication::assignment::AssignmentDesign;
use tacit_items::adjudication::{FORMAT, Ruling};
use tacit_items::graph::Graph;

pub use self::people::{AnnotationTask, Annotator, TaskStage};
use crate::database::columns::Columns;
use crate::database::query::{Execute, Fetch};
use crate::{Db, from_json, from_versioned_json, searchable, to_json};

#[derive(Clone, Debug, Serialize)]
pub struct AnnotationStudy {
    #[serde(skip)]
    pub id: AnnotationStudyId,
    pub name: String,
    #[serde(flatten)]
    pub settings: AnnotationSettings,
    /// The version of a stored rule base, or `None` for the built-in one.
    #[serde(skip)]
    pub rules: Option<RuleVersionId>,
    #[serde(skip)]
    pub made_by: Option<AccountId>,
    pub created_at: Timestamp,
    pub closed_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AnnotationSettings {
    pub title: String,
    /// Markdown.
    pub instructions: String,
    /// Markdown.
    pub consent: String,
    pub contact: String,
    #[serde(flatten)]
    pub design: AssignmentDesign,
    /// The name of the study that asks about usability, once one is offered.
    pub questionnaire: Option<String>,
}

/// A document without its text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AnnotationDocument {
    #[serde(skip)]
    pub id: DocumentId,
    pub name: String,
    pub genre: String,
    pub letters: usize,
    /// Who made its proposals, in words.
    pub source: String,
    pub example: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredRuling {
    pub at: Timestamp,
    pub author: String,
    pub ruling: Ruling,
}

impl Db {
    /// False if the name is taken.
    pub async fn insert_annotation_study(
        &mut self,
        name: &str,
        settings: &AnnotationSettings,
        rules: Option<RuleVersionId>,
        made_by: Option<AccountId>,
        now: Timestamp,
    ) -> Result<bool> {
        let insert = "INSERT INTO annotation_studies (name, settings, rule_version, made_by, created_at)
            VALUES ($1, $2, $3, $4, $5) ON CONFLICT (name) DO NOTHING";
        let query = sqlx::query(insert)
            .bind(name)
            .bind(to_json(settings)?)
            .bind(rules.map(|id| id.0))
            .bind(made_by.map(|id| id.0));
        Ok(query.bind(now.as_millisecond()).run(self).await? == 1)
    }

    /// The newest first.
    pub async fn annotation_studies(&mut self) -> Result<Vec<AnnotationStudy>> {
        let select = sqlx::query("SELECT * FROM annotation_studies ORDER BY id DESC");
        select.all(self).await?.iter().map(read).collect()
    }

    pub async fn annotation_study_named(&mut self, name: &str) -> Result<AnnotationStudy> {
        let select = sqlx::query("SELECT * FROM annotation_studies WHERE name = $1").bind(searchable(name));
        if let Some(row) = select.optional(self).await? {
            return read(&row);
        }
        let nearest = names::nearest(name, self.annotation_studies().await?.into_iter().map(|it| it.name));
        Err(Error::not_found(format!("there is no annotation study named `{name:.80}`.{nearest}")))
    }

    pub async fn annotation_study(&mut self, id: AnnotationStudyId) -> Result<AnnotationStudy> {
        let select = sqlx::query("SELECT * FROM annotation_studies WHERE id = $1").bind(id.0);
        read(&select.optional(self).await?.ok_or_else(deleted)?)
    }

    /// The study, whose documents, annotators and tasks nobody else can change until the transaction ends.
    pub async fn lock_annotation_study(&mut self, id: AnnotationStudyId) -> Result<AnnotationStudy> {
        let lock = "UPDATE annotation_studies SET closed_at = closed_at WHERE id = $1 RETURNING *";
        read(&sqlx::query(lock).bind(id.0).optional(self).await?.ok_or_else(deleted)?)
    }

    /// Stores its settings, and whether it is closed.
    pub async fn update_annotation_study(&mut self, study: &AnnotationStudy) -> Result<()> {
        let update = sqlx::query("UPDATE annotation_studies SET settings = $1, closed_at = $2 WHERE id = $3");
        let query =
            update.bind(to_json(&study.settings)?).bind(study.closed_at.map(Timestamp::as_millisecond));
        query.bind(study.id.0).run(self).await?;
        Ok(())
    }

    /// Delete its tasks first, or their workbenches stay.
    pub async fn delete_annotation_study(&mut self, id: AnnotationStudyId) -> Result<()> {
        let delete = sqlx::query("DELETE FROM annotation_studies WHERE id = $1").bind(id.0);
        delete.run(self).await?;
        Ok(())
    }

    pub async fn insert_annotation_document(
        &mut self,
        study: AnnotationStudyId,
        about: &AnnotationDocument,
        graph: &Graph,
    ) -> Result<()> {
        let insert =
            sqlx::query("INSERT INTO annotation_documents (study_id, about, graph) VALUES ($1, $2, $3)");
        insert.bind(study.0).bind(to_json(about)?).bind(to_json(graph)?).run(self).await?;
        Ok(())
    }

    /// In the order in which they were added.
    pub async fn annotation_documents(
        &mut self,
        study: AnnotationStudyId,
    ) -> Result<Vec<AnnotationDocument>> {
        let select =
            sqlx::query_as("SELECT id, about FROM annotation_documents WHERE study_id = $1 ORDER BY id");
        let rows: Vec<(i64, String)> = select.bind(study.0).all(self).await?;
        rows.into_iter()
            .map(|(id, about)| Ok(AnnotationDocument { id: DocumentId(id), ..from_json(&about)? }))
            .collect()
    }

    /// The text, with what the assisted condition starts from.
    pub async fn annotation_graph(&mut self, document: DocumentId) -> Result<Graph> {
        let select =
            sqlx::query_scalar("SELECT graph FROM annotation_documents WHERE id = $1").bind(document.0);
        let graph: String = select.one(self).await?;
        from_json(&graph)
    }

    pub async fn update_annotation_document(&mut self, document: &AnnotationDocument) -> Result<()> {
        let update = sqlx::query("UPDATE annotation_documents SET about = $1 WHERE id = $2");
        update.bind(to_json(document)?).bind(document.id.0).run(self).await?;
        Ok(())
    }

    pub async fn delete_annotation_document(&mut self, id: DocumentId) -> Result<()> {
        sqlx::query("DELETE FROM annotation_documents WHERE id = $1").bind(id.0).run(self).await?;
        Ok(())
    }

    pub async fn insert_ruling(&mut self, document: DocumentId, ruled: &StoredRuling) -> Result<()> {
        let insert =
            sqlx::query("INSERT INTO annotation_rulings (document_id, format, entry) VALUES ($1, $2, $3)");
        insert.bind(document.0).bind(i64::from(FORMAT)).bind(to_json(ruled)?).run(self).await?;
        Ok(())
    }

    /// By document.
    pub async fn ruling_counts(&mut self, study: AnnotationStudyId) -> Result<HashMap<DocumentId, i64>> {
        let select = "SELECT document_id, COUNT(*) FROM annotation_rulings
            WHERE document_id IN (SELECT id FROM annotation_documents WHERE study_id = $1) GROUP BY document_id";
        let rows = sqlx::query_as(select).bind(study.0).all(self).await?;
        Ok(rows.into_iter().map(|(document, count)| (DocumentId(document), count)).collect())
    }

    /// Oldest first.
    pub async fn rulings(&mut self, document: DocumentId) -> Result<Vec<Ruling>> {
        let select = "SELECT format, entry FROM annotation_rulings WHERE document_id = $1 ORDER BY id";
        let rows: Vec<(i64, String)> = sqlx::query_as(select).bind(document.0).all(self).await?;
        let ruling = |(format, entry): &(i64, String)| {
            let stored: StoredRuling = from_versioned_json("this adjudication", (*format, FORMAT), entry)?;
            Ok(stored.ruling)
        };
        rows.iter().map(ruling).collect()
    }
}

fn deleted() -> Error {
    Error::not_found("this annotation study has been deleted.")
}

fn read(row: &AnyRow) -> Result<AnnotationStudy> {
    Ok(AnnotationStudy {
        id: row.read("id")?,
        name: row.read("name")?,
        settings: row.json("settings")?,
        rules: row.read("rule_version")?,
        made_by: row.read("made_by")?,
        created_at: row.read("created_at")?,
        closed_at: row.read("closed_at")?,
    })
}
