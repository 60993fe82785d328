//! The tokens of the JSON API.

use jiff::Timestamp;
use serde::Serialize;
use sqlx::any::AnyRow;
use tacit_base::error::Result;
use tacit_base::id::{AccountId, ApiTokenId};

use crate::Db;
use crate::database::columns::Columns;
use crate::database::query::{Execute, Fetch};

#[derive(Clone, Debug, Serialize)]
pub struct ApiToken {
    #[serde(skip)]
    pub id: ApiTokenId,
    #[serde(skip)]
    pub account: AccountId,
    pub name: String,
    pub read_only: bool,
    pub created_at: Timestamp,
    pub last_used_at: Option<Timestamp>,
}

impl Db {
    /// Oldest first.
    pub async fn api_tokens(&mut self, account: AccountId) -> Result<Vec<ApiToken>> {
        let select =
            sqlx::query("SELECT * FROM api_tokens WHERE account_id = $1 ORDER BY id").bind(account.0);
        select.all(self).await?.iter().map(api_token).collect()
    }

    pub async fn find_api_token(&mut self, digest: &str) -> Result<Option<ApiToken>> {
        let select = sqlx::query("SELECT * FROM api_tokens WHERE digest = $1").bind(digest);
        select.optional(self).await?.as_ref().map(api_token).transpose()
    }

    pub async fn insert_api_token(&mut self, token: &ApiToken, digest: &str) -> Result<()> {
        let insert = "INSERT INTO api_tokens (account_id, digest, name, read_only, created_at)
            VALUES ($1, $2, $3, $4, $5)";
        sqlx::query(insert)
            .bind(token.account.0)
            .bind(digest)
            .bind(&token.name)
            .bind(i64::from(token.read_only))
            .bind(token.created_at.as_millisecond())
            .run(self)
            .await?;
        Ok(())
    }

    pub async fn touch_api_token(&mut self, id: ApiTokenId, now: Timestamp) -> Result<()> {
        let update = sqlx::query("UPDATE api_tokens SET last_used_at = $1 WHERE id = $2");
        update.bind(now.as_millisecond()).bind(id.0).run(self).await?;
        Ok(())
    }

    pub async fn delete_api_token(&mut self, id: ApiTokenId) -> Result<()> {
        sqlx::query("DELETE FROM api_tokens WHERE id = $1").bind(id.0).run(self).await?;
        Ok(())
    }
}

fn api_token(row: &AnyRow) -> Result<ApiToken> {
    Ok(ApiToken {
        id: row.read("id")?,
        account: row.read("account_id")?,
        name: row.read("name")?,
        read_only: row.read("read_only")?,
        created_at: row.read("created_at")?,
        last_used_at: row.read("last_used_at")?,
    })
}
