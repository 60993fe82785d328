//! The tokens of the JSON API.

use jiff::Timestamp;
use serde::Serialize;
use sqlx::Row;
use sqlx::any::AnyRow;
use tacit_base::error::Result;

use crate::failure::db_error;
use crate::{Db, time};

#[derive(Clone, Debug, Serialize)]
pub struct ApiToken {
    #[serde(skip)]
    pub id: i64,
    #[serde(skip)]
    pub account: i64,
    pub name: String,
    pub read_only: bool,
    pub created_at: Timestamp,
    pub last_used_at: Option<Timestamp>,
}

impl Db {
    /// Oldest first.
    pub async fn api_tokens(&mut self, account: i64) -> Result<Vec<ApiToken>> {
        let select = sqlx::query("SELECT * FROM api_tokens WHERE account_id = $1 ORDER BY id").bind(account);
        select.fetch_all(self.connection()).await.map_err(db_error)?.iter().map(api_token).collect()
    }

    pub async fn find_api_token(&mut self, digest: &str) -> Result<Option<ApiToken>> {
        let select = sqlx::query("SELECT * FROM api_tokens WHERE digest = $1").bind(digest);
        select.fetch_optional(self.connection()).await.map_err(db_error)?.as_ref().map(api_token).transpose()
    }

    pub async fn insert_api_token(&mut self, token: &ApiToken, digest: &str) -> Result<()> {
        let insert = "INSERT INTO api_tokens (account_id, digest, name, read_only, created_at)
            VALUES ($1, $2, $3, $4, $5)";
        sqlx::query(insert)
            .bind(token.account)
            .bind(digest)
            .bind(&token.name)
            .bind(i64::from(token.read_only))
            .bind(token.created_at.as_millisecond())
            .execute(self.connection())
            .await
            .map_err(db_error)?;
        Ok(())
    }

    pub async fn touch_api_token(&mut self, id: i64, now: Timestamp) -> Result<()> {
        let update = sqlx::query("UPDATE api_tokens SET last_used_at = $1 WHERE id = $2");
        update.bind(now.as_millisecond()).bind(id).execute(self.connection()).await.map_err(db_error)?;
        Ok(())
    }

    pub async fn delete_api_token(&mut self, id: i64) -> Result<()> {
        sqlx::query("DELETE FROM api_tokens WHERE id = $1")
            .bind(id)
            .execute(self.connection())
            .await
            .map_err(db_error)?;
        Ok(())
    }
}

fn api_token(row: &AnyRow) -> Result<ApiToken> {
    Ok(ApiToken {
        id: row.try_get("id").map_err(db_error)?,
        account: row.try_get("account_id").map_err(db_error)?,
        name: row.try_get("name").map_err(db_error)?,
        read_only: row.try_get::<i64, _>("read_only").map_err(db_error)? != 0,
        created_at: time(row.try_get("created_at").map_err(db_error)?)?,
        last_used_at: row
            .try_get::<Option<i64>, _>("last_used_at")
            .map_err(db_error)?
            .map(time)
            .transpose()?,
    })
}
