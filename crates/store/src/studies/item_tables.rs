//! Users' tables of items. They are apart from the drafts, which every page of the console reads.

use jiff::Timestamp;
use tacit_base::digest;
use tacit_base::error::{Error, Result};
use tacit_items::item_table::ItemTable;

use crate::database::query::{Execute, Fetch};
use crate::{Backend, Db, from_json, searchable, to_json};

impl Db {
    /// Gives the digest to fetch it by.
    pub async fn insert_item_table(&mut self, table: &ItemTable, now: Timestamp) -> Result<String> {
        let content = to_json(table)?;
        let digest = digest::sha256_hex(&content);
        let insert = "INSERT INTO item_tables (digest, content, unclaimed_since) VALUES ($1, $2, $3)
            ON CONFLICT (digest) DO UPDATE SET unclaimed_since = $3 WHERE item_tables.unclaimed_since IS NOT NULL";
        let query = sqlx::query(insert).bind(&digest).bind(content).bind(now.as_millisecond());
        query.run(self).await?;
        Ok(digest)
    }

    pub async fn item_table(&mut self, digest: &str) -> Result<ItemTable> {
        let select = sqlx::query_scalar("SELECT content FROM item_tables WHERE digest = $1");
        let content: Option<String> = select.bind(searchable(digest)).optional(self).await?;
        from_json(&content.ok_or_else(|| Error::not_found("that table is gone. Upload it again."))?)
    }

    /// A study has taken the table up, so it stays.
    pub async fn claim_item_table(&mut self, digest: &str) -> Result<()> {
        let update =
            "UPDATE item_tables SET unclaimed_since = NULL WHERE digest = $1 AND unclaimed_since IS NOT NULL";
        sqlx::query(update).bind(digest).run(self).await?;
        Ok(())
    }

    /// Every table's digest, and whether a study has taken it up. None is taken up until this transaction ends.
    pub async fn lock_item_tables(&mut self) -> Result<Vec<(String, bool)>> {
        let select = match self.backend {
            Backend::Sqlite => "SELECT digest, COALESCE(unclaimed_since, 0) FROM item_tables",
            Backend::Postgres => "SELECT digest, COALESCE(unclaimed_since, 0) FROM item_tables FOR UPDATE",
        };
        let rows: Vec<(String, i64)> = sqlx::query_as(select).all(self).await?;
        Ok(rows.into_iter().map(|(digest, unclaimed_since)| (digest, unclaimed_since == 0)).collect())
    }

    pub async fn delete_item_table(&mut self, digest: &str) -> Result<()> {
        sqlx::query("DELETE FROM item_tables WHERE digest = $1").bind(digest).run(self).await?;
        Ok(())
    }

    pub async fn delete_unclaimed_item_tables(&mut self, before: Timestamp) -> Result<()> {
        let delete = sqlx::query("DELETE FROM item_tables WHERE unclaimed_since < $1");
        delete.bind(before.as_millisecond()).run(self).await?;
        Ok(())
    }
}
