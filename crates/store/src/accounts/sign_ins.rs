//! Sign-ins, and tries at a password.

use jiff::Timestamp;
use serde::Serialize;
use sqlx::Row;
use sqlx::any::AnyRow;
use tacit_base::error::Result;

use crate::failure::db_error;
use crate::{Db, from_json, time, to_json};

#[derive(Clone, Debug, Serialize)]
pub struct SignIn {
    pub id: i64,
    #[serde(skip)]
    pub account: i64,
    pub started_at: Timestamp,
    pub last_seen_at: Timestamp,
    #[serde(skip)]
    pub flash: Option<String>,
}

impl Db {
    /// Newest first, expired ones too.
    pub async fn sign_ins(&mut self, account: i64) -> Result<Vec<SignIn>> {
        let select =
            sqlx::query("SELECT * FROM sign_ins WHERE account_id = $1 ORDER BY id DESC").bind(account);
        select.fetch_all(self.connection()).await.map_err(db_error)?.iter().map(sign_in).collect()
    }

    pub async fn find_sign_in(&mut self, digest: &str) -> Result<Option<SignIn>> {
        let select = sqlx::query("SELECT * FROM sign_ins WHERE digest = $1").bind(digest);
        select.fetch_optional(self.connection()).await.map_err(db_error)?.as_ref().map(sign_in).transpose()
    }

    pub async fn insert_sign_in(&mut self, account: i64, digest: &str, now: Timestamp) -> Result<()> {
        let insert =
            "INSERT INTO sign_ins (account_id, digest, started_at, last_seen_at) VALUES ($1, $2, $3, $3)";
        let query = sqlx::query(insert).bind(account).bind(digest).bind(now.as_millisecond());
        query.execute(self.connection()).await.map_err(db_error)?;
        Ok(())
    }

    pub async fn touch_sign_in(&mut self, id: i64, now: Timestamp) -> Result<()> {
        let update = sqlx::query("UPDATE sign_ins SET last_seen_at = $1 WHERE id = $2");
        update.bind(now.as_millisecond()).bind(id).execute(self.connection()).await.map_err(db_error)?;
        Ok(())
    }

    pub async fn set_flash(&mut self, id: i64, flash: Option<&str>) -> Result<()> {
        let flash = flash.map(|flash| to_json(&flash)).transpose()?;
        let update = sqlx::query("UPDATE sign_ins SET flash = $1 WHERE id = $2");
        update.bind(flash).bind(id).execute(self.connection()).await.map_err(db_error)?;
        Ok(())
    }

    /// Deletes the account's sign-ins that `unwanted` picks, and says how many.
    pub async fn delete_sign_ins(
        &mut self,
        account: i64,
        unwanted: impl Fn(&SignIn) -> bool,
    ) -> Result<usize> {
        let ended: Vec<SignIn> = self.sign_ins(account).await?.into_iter().filter(unwanted).collect();
        for sign_in in &ended {
            sqlx::query("DELETE FROM sign_ins WHERE id = $1")
                .bind(sign_in.id)
                .execute(self.connection())
                .await
                .map_err(db_error)?;
        }
        Ok(ended.len())
    }

    /// The number of tries and the time of the last. Other writers to the row wait for this transaction.
    pub async fn lock_password_tries(
        &mut self,
        email_digest: &str,
        now: Timestamp,
    ) -> Result<(i64, Timestamp)> {
        let upsert = "INSERT INTO password_tries (email_digest, tries, last_at) VALUES ($1, 0, $2)
            ON CONFLICT (email_digest) DO UPDATE SET tries = password_tries.tries RETURNING tries, last_at";
        let query = sqlx::query_as(upsert).bind(email_digest).bind(now.as_millisecond());
        let (tries, last_at): (i64, i64) = query.fetch_one(self.connection()).await.map_err(db_error)?;
        Ok((tries, time(last_at)?))
    }

    pub async fn count_password_try(&mut self, email_digest: &str, now: Timestamp) -> Result<()> {
        let update =
            sqlx::query("UPDATE password_tries SET tries = tries + 1, last_at = $1 WHERE email_digest = $2");
        update
            .bind(now.as_millisecond())
            .bind(email_digest)
            .execute(self.connection())
            .await
            .map_err(db_error)?;
        Ok(())
    }

    pub async fn clear_password_tries(&mut self, email_digest: &str) -> Result<()> {
        let delete = sqlx::query("DELETE FROM password_tries WHERE email_digest = $1");
        delete.bind(email_digest).execute(self.connection()).await.map_err(db_error)?;
        Ok(())
    }

    pub async fn forget_password_tries(&mut self, before: Timestamp) -> Result<()> {
        let delete = sqlx::query("DELETE FROM password_tries WHERE last_at < $1");
        delete.bind(before.as_millisecond()).execute(self.connection()).await.map_err(db_error)?;
        Ok(())
    }
}

fn sign_in(row: &AnyRow) -> Result<SignIn> {
    Ok(SignIn {
        id: row.try_get("id").map_err(db_error)?,
        account: row.try_get("account_id").map_err(db_error)?,
        started_at: time(row.try_get("started_at").map_err(db_error)?)?,
        last_seen_at: time(row.try_get("last_seen_at").map_err(db_error)?)?,
        flash: row
            .try_get::<Option<String>, _>("flash")
            .map_err(db_error)?
            .map(|flash| from_json(&flash))
            .transpose()?,
    })
}
