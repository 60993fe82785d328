//! The audit log. No entry is ever removed, but erasing takes what is about a person out of one.

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::Result;

use crate::database::connection::DbConnection;
use crate::database::direct::DirectConnection;
use crate::database::failure::db_error;
use crate::database::query::{Execute, Fetch};
use crate::{DatabaseLocation, Db, searchable, time};

#[derive(Clone, Debug, Serialize)]
pub struct AuditEntry {
    pub id: i64,
    pub at: Timestamp,
    pub actor: String,
    pub study: Option<String>,
    pub action: String,
}

impl Db {
    pub async fn insert_audit(
        &mut self,
        actor: &str,
        study: Option<&str>,
        action: &str,
        now: Timestamp,
    ) -> Result<()> {
        insert(self.connection(), actor, study, action, now).await
    }

    pub async fn redact_audit(&mut self, entry: i64, action: &str) -> Result<()> {
        let update = sqlx::query("UPDATE audit SET action = $1 WHERE id = $2");
        update.bind(action).bind(entry).run(self).await?;
        Ok(())
    }

    pub async fn rename_in_audit(&mut self, study: &str, new_name: &str) -> Result<()> {
        let update = sqlx::query("UPDATE audit SET study = $1 WHERE study = $2");
        update.bind(new_name).bind(study).run(self).await?;
        Ok(())
    }

    /// The newest `limit` entries with an id below `before`, newest first.
    pub async fn audit(&mut self, study: Option<&str>, before: i64, limit: u32) -> Result<Vec<AuditEntry>> {
        let select = "SELECT id, happened_at, actor, study, action FROM audit
            WHERE id < $1 AND ($2 = '' OR study = $2) ORDER BY id DESC LIMIT $3";
        let query = sqlx::query_as(select).bind(before).bind(searchable(study.unwrap_or_default()));
        let rows: Vec<(i64, i64, String, Option<String>, String)> =
            query.bind(i64::from(limit)).all(self).await?;
        let entry =
            |(id, at, actor, study, action)| Ok(AuditEntry { id, at: time(at)?, actor, study, action });
        rows.into_iter().map(entry).collect()
    }
}

impl DatabaseLocation {
    /// Without opening the store, which would migrate an older database.
    pub async fn insert_audit(&self, actor: &str, action: &str, now: Timestamp) -> Result<()> {
        let mut direct = DirectConnection::open_existing(self).await?;
        let inserted = direct
            .transaction(async |direct| insert(&mut direct.connection, actor, None, action, now).await)
            .await;
        direct.close().await;
        inserted
    }
}

async fn insert(
    connection: &mut DbConnection,
    actor: &str,
    study: Option<&str>,
    action: &str,
    now: Timestamp,
) -> Result<()> {
    let insert = "INSERT INTO audit (happened_at, actor, study, action) VALUES ($1, $2, $3, $4)";
    let query = sqlx::query(insert).bind(now.as_millisecond()).bind(actor).bind(study.map(searchable));
    query.bind(searchable(action)).execute(connection).await.map_err(db_error)?;
    Ok(())
}
