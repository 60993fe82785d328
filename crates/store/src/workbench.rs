//! Workbenches, their documents and their logs.

pub mod annotation;
pub mod rule_bases;

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use tacit_base::error::{Error, Result};
use tacit_base::id::{AccountId, RuleVersionId, WorkbenchId};
use tacit_base::text::names;
use tacit_items::curation::{CurationMode, FORMAT, LogEntry};
use tacit_items::extraction::Context;

use crate::database::columns::Columns;
use crate::database::query::{Execute, Fetch};
use crate::{Db, from_json, from_versioned_json, searchable, to_json};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Workbench {
    #[serde(skip)]
    pub id: WorkbenchId,
    /// `None` for one that belongs to a study.
    pub name: Option<String>,
    #[serde(skip)]
    pub token: String,
    #[serde(flatten)]
    pub setting: WorkbenchSettings,
    pub revision: usize,
    pub awaited_run: Option<String>,
    #[serde(rename = "active_seconds", serialize_with = "seconds")]
    pub active: Duration,
    #[serde(skip)]
    pub active_at: Timestamp,
    pub created_at: Timestamp,
    pub changed_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

/// What is fixed when a workbench is made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkbenchSettings {
    pub title: String,
    pub mode: CurationMode,
    /// The version of the rule base that it began with, if not the built-in one.
    pub first_rules: Option<RuleVersionId>,
    pub example: bool,
    /// The id of the account that made it, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub made_by: Option<AccountId>,
}

impl Db {
    /// The new workbench's id, or `None` if the name is taken.
    pub async fn insert_workbench(
        &mut self,
        name: Option<&str>,
        token: &str,
        setting: &WorkbenchSettings,
        context: &Context,
        now: Timestamp,
    ) -> Result<Option<WorkbenchId>> {
        let insert = "INSERT INTO workbenches (name, token, setting, active_at, created_at, changed_at)
            VALUES ($1, $2, $3, $4, $4, $4) ON CONFLICT (name) DO NOTHING RETURNING id";
        let query = sqlx::query_scalar(insert).bind(name).bind(token).bind(to_json(setting)?);
        let id: Option<i64> = query.bind(now.as_millisecond()).optional(self).await?;
        if let Some(id) = id {
            let insert =
                sqlx::query("INSERT INTO workbench_documents (workbench_id, context) VALUES ($1, $2)");
            insert.bind(id).bind(to_json(context)?).run(self).await?;
        }
        Ok(id.map(WorkbenchId))
    }

    /// Those with a name, the latest changed first.
    pub async fn workbenches(&mut self) -> Result<Vec<Workbench>> {
        let select =
            sqlx::query("SELECT * FROM workbenches WHERE name IS NOT NULL ORDER BY changed_at DESC, id");
        select.all(self).await?.iter().map(read).collect()
    }

    pub async fn workbench(&mut self, id: WorkbenchId) -> Result<Workbench> {
        let select = sqlx::query("SELECT * FROM workbenches WHERE id = $1").bind(id.0);
        read(&select.optional(self).await?.ok_or_else(deleted)?)
    }

    /// The workbench, which nobody else can change until the transaction ends.
    pub async fn lock_workbench(&mut self, id: WorkbenchId) -> Result<Workbench> {
        let lock =
            sqlx::query("UPDATE workbenches SET revision = revision WHERE id = $1 RETURNING *").bind(id.0);
        read(&lock.optional(self).await?.ok_or_else(deleted)?)
    }

    pub async fn find_workbench(&mut self, name: &str) -> Result<Option<Workbench>> {
        let select = sqlx::query("SELECT * FROM workbenches WHERE name = $1").bind(searchable(name));
        select.optional(self).await?.as_ref().map(read).transpose()
    }

    pub async fn workbench_named(&mut self, name: &str) -> Result<Workbench> {
        if let Some(workbench) = self.find_workbench(name).await? {
            return Ok(workbench);
        }
        let nearest = names::nearest(name, self.workbenches().await?.into_iter().filter_map(|it| it.name));
        Err(Error::not_found(format!("there is no workbench named \"{name:.80}\".{nearest}")))
    }

    pub async fn workbench_document(&mut self, id: WorkbenchId) -> Result<Context> {
        let select =
            sqlx::query_scalar("SELECT context FROM workbench_documents WHERE workbench_id = $1").bind(id.0);
        let context: Option<String> = select.optional(self).await?;
        from_json(&context.ok_or_else(deleted)?)
    }

    /// The entries after the first `after`, as far as the workbench's revision.
    pub async fn workbench_entries(&mut self, workbench: &Workbench, after: usize) -> Result<Vec<LogEntry>> {
        let select = "SELECT format, entry FROM workbench_entries
            WHERE workbench_id = $1 AND number > $2 AND number <= $3 ORDER BY number";
        let query =
            sqlx::query_as(select).bind(workbench.id.0).bind(after as i64).bind(workbench.revision as i64);
        let rows: Vec<(i64, String)> = query.all(self).await?;
        rows.iter()
            .map(|(format, entry)| from_versioned_json("this workbench", (*format, FORMAT), entry))
            .collect()
    }

    /// The number of the entry that was made under `key`, if one was.
    pub async fn workbench_entry_keyed(&mut self, id: WorkbenchId, key: &str) -> Result<Option<usize>> {
        let select = "SELECT number FROM workbench_entries WHERE workbench_id = $1 AND edit_key = $2";
        let query = sqlx::query_scalar(select).bind(id.0).bind(key);
        Ok(query.optional(self).await?.map(|number: i64| number as usize))
    }

    /// Lock the workbench first.
    pub async fn append_workbench_entry(
        &mut self,
        id: WorkbenchId,
        number: usize,
        key: &str,
        entry: &LogEntry,
    ) -> Result<()> {
        let insert = "INSERT INTO workbench_entries (workbench_id, number, edit_key, format, entry)
            VALUES ($1, $2, $3, $4, $5)";
        let query = sqlx::query(insert).bind(id.0).bind(number as i64).bind(key).bind(i64::from(FORMAT));
        query.bind(to_json(entry)?).run(self).await?;
        let update = sqlx::query("UPDATE workbenches SET revision = $1, changed_at = $2 WHERE id = $3");
        update.bind(number as i64).bind(entry.at.as_millisecond()).bind(id.0).run(self).await?;
        Ok(())
    }

    pub async fn set_awaited_run(&mut self, id: WorkbenchId, run: Option<&str>) -> Result<()> {
        let update = sqlx::query("UPDATE workbenches SET awaited_run = $1 WHERE id = $2");
        update.bind(run).bind(id.0).run(self).await?;
        Ok(())
    }

    pub async fn add_active_time(&mut self, id: WorkbenchId, time: Duration, until: Timestamp) -> Result<()> {
        let update = sqlx::query("UPDATE workbenches SET active = active + $1, active_at = $2 WHERE id = $3");
        update.bind(time.as_millis() as i64).bind(until.as_millisecond()).bind(id.0).run(self).await?;
        Ok(())
    }

    /// `None` opens it again.
    pub async fn finish_workbench(&mut self, id: WorkbenchId, at: Option<Timestamp>) -> Result<()> {
        let update = sqlx::query("UPDATE workbenches SET finished_at = $1 WHERE id = $2");
        update.bind(at.map(Timestamp::as_millisecond)).bind(id.0).run(self).await?;
        Ok(())
    }

    pub async fn delete_workbench(&mut self, id: WorkbenchId) -> Result<()> {
        sqlx::query("DELETE FROM workbenches WHERE id = $1").bind(id.0).run(self).await?;
        Ok(())
    }
}

fn read(row: &AnyRow) -> Result<Workbench> {
    Ok(Workbench {
        id: row.read("id")?,
        name: row.read("name")?,
        token: row.read("token")?,
        setting: row.json("setting")?,
        revision: row.read("revision")?,
        awaited_run: row.read("awaited_run")?,
        active: row.read("active")?,
        active_at: row.read("active_at")?,
        created_at: row.read("created_at")?,
        changed_at: row.read("changed_at")?,
        finished_at: row.read("finished_at")?,
    })
}

fn deleted() -> Error {
    Error::not_found("this workbench has been deleted.")
}

fn seconds<S: serde::Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(time.as_secs())
}
