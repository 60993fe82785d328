//! Users' tables of items. They are apart from the drafts, which every page of the console reads.

use jiff::Timestamp;
use tacit_base::digest;
use tacit_base::error::{Error, Result};
use tacit_items::item_table::ItemTable;

use crate::database::query::{Execute, Fetch};
use crate::{Backend, Db, from_json, searchable, to_json};

/// In one row of the database.
const PART_BYTES: usize = 16 << 20;

/// Names a long text that belongs to a table.
#[derive(Clone, Copy)]
pub(super) struct TextKey<'a> {
    pub table: &'a str,
    pub sample: &'a str,
    pub kind: &'static str,
}

impl<'a> TextKey<'a> {
    /// What does not fit in the table's own row.
    fn rest_of(table: &'a str) -> Self {
        Self { table, sample: "", kind: "rest" }
    }
}

/// A table as it is stored. For a long one that takes a while, in which no participant should wait for the database.
pub struct EncodedTable {
    content: String,
    digest: String,
}

impl EncodedTable {
    pub fn new(table: &ItemTable) -> Result<Self> {
        let content = to_json(table)?;
        Ok(Self { digest: digest::sha256_hex(&content), content })
    }
}

impl Db {
    /// Gives the digest to fetch it by.
    pub async fn insert_item_table(&mut self, table: EncodedTable, now: Timestamp) -> Result<String> {
        let EncodedTable { content, digest } = table;
        let (first, rest) = split_part(&content);

        let insert = "INSERT INTO item_tables (digest, content, unclaimed_since) VALUES ($1, $2, $3)
            ON CONFLICT (digest) DO NOTHING";
        let query = sqlx::query(insert).bind(&digest).bind(first).bind(now.as_millisecond());
        if query.run(self).await? > 0 {
            self.insert_long_text(TextKey::rest_of(&digest), rest, now).await?;
        } else {
            let update = "UPDATE item_tables SET unclaimed_since = $2 WHERE digest = $1 AND unclaimed_since IS NOT NULL";
            sqlx::query(update).bind(&digest).bind(now.as_millisecond()).run(self).await?;
        }
        Ok(digest)
    }

    pub async fn item_table(&mut self, digest: &str) -> Result<ItemTable> {
        let select = sqlx::query_scalar("SELECT content FROM item_tables WHERE digest = $1");
        let first: Option<String> = select.bind(searchable(digest)).optional(self).await?;
        let first = first.ok_or_else(|| Error::not_found("that table is gone. Upload it again."))?;
        from_json(&self.long_text(TextKey::rest_of(digest), first).await?)
    }

    /// Without reading it. A long table counts only with its first part.
    pub async fn item_table_bytes(&mut self, digest: &str) -> Result<usize> {
        let select = "SELECT CAST(octet_length(content) AS BIGINT) FROM item_tables WHERE digest = $1";
        let bytes: Option<i64> = sqlx::query_scalar(select).bind(digest).optional(self).await?;
        Ok(bytes.unwrap_or(0) as usize)
    }

    /// One that is stored already stays as it is.
    pub(super) async fn insert_long_text(
        &mut self,
        key: TextKey<'_>,
        mut text: &str,
        now: Timestamp,
    ) -> Result<()> {
        let insert = "INSERT INTO item_table_parts (digest, sample, kind, part, stored_at, content)
            VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (digest, sample, kind, part) DO NOTHING";
        let mut number = 0_i64;
        while !text.is_empty() {
            let (part, rest) = split_part(text);
            let query = sqlx::query(insert).bind(key.table).bind(key.sample).bind(key.kind).bind(number);
            query.bind(now.as_millisecond()).bind(part).run(self).await?;
            text = rest;
            number += 1;
        }
        Ok(())
    }

    /// `text`, followed by the parts that are stored.
    pub(super) async fn long_text(&mut self, key: TextKey<'_>, mut text: String) -> Result<String> {
        let select = "SELECT content FROM item_table_parts WHERE digest = $1 AND sample = $2 AND kind = $3 ORDER BY part";
        let query = sqlx::query_scalar::<_, String>(select).bind(key.table).bind(key.sample).bind(key.kind);
        text.extend(query.all(self).await?);
        Ok(text)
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

fn split_part(text: &str) -> (&str, &str) {
    text.split_at(text.floor_char_boundary(PART_BYTES))
}
