//! Sign-ins, and tries at a password.

use jiff::Timestamp;
use serde::Serialize;
use sqlx::any::AnyRow;
use tacit_base::error::Result;
use tacit_base::id::{AccountId, SignInId};

use crate::database::columns::Columns;
use crate::database::query::{Execute, Fetch};
use crate::{Db, time, to_json};

#[derive(Clone, Debug, Serialize)]
pub struct SignIn {
    pub id: SignInId,
    #[serde(skip)]
    pub account: AccountId,
    pub started_at: Timestamp,
    pub last_seen_at: Timestamp,
    #[serde(skip)]
    pub flash: Option<String>,
}

impl Db {
    /// Newest first, expired ones too.
    pub async fn sign_ins(&mut self, account: AccountId) -> Result<Vec<SignIn>> {
        let select =
            sqlx::query("SELECT * FROM sign_ins WHERE account_id = $1 ORDER BY id DESC").bind(account.0);
        select.all(self).await?.iter().map(sign_in).collect()
    }

    pub async fn find_sign_in(&mut self, digest: &str) -> Result<Option<SignIn>> {
        let select = sqlx::query("SELECT * FROM sign_ins WHERE digest = $1").bind(digest);
        select.optional(self).await?.as_ref().map(sign_in).transpose()
    }

    pub async fn insert_sign_in(&mut self, account: AccountId, digest: &str, now: Timestamp) -> Result<()> {
        let insert =
            "INSERT INTO sign_ins (account_id, digest, started_at, last_seen_at) VALUES ($1, $2, $3, $3)";
        let query = sqlx::query(insert).bind(account.0).bind(digest).bind(now.as_millisecond());
        query.run(self).await?;
        Ok(())
    }

    pub async fn touch_sign_in(&mut self, id: SignInId, now: Timestamp) -> Result<()> {
        let update = sqlx::query("UPDATE sign_ins SET last_seen_at = $1 WHERE id = $2");
        update.bind(now.as_millisecond()).bind(id.0).run(self).await?;
        Ok(())
    }

    pub async fn set_flash(&mut self, id: SignInId, flash: Option<&str>) -> Result<()> {
        let flash = flash.map(|flash| to_json(&flash)).transpose()?;
        let update = sqlx::query("UPDATE sign_ins SET flash = $1 WHERE id = $2");
        update.bind(flash).bind(id.0).run(self).await?;
        Ok(())
    }

    /// Deletes the account's sign-ins that `unwanted` picks, and says how many.
    pub async fn delete_sign_ins(
        &mut self,
        account: AccountId,
        unwanted: impl Fn(&SignIn) -> bool,
    ) -> Result<usize> {
        let ended: Vec<SignIn> = self.sign_ins(account).await?.into_iter().filter(unwanted).collect();
        for sign_in in &ended {
            sqlx::query("DELETE FROM sign_ins WHERE id = $1").bind(sign_in.id.0).run(self).await?;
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
        let (tries, last_at): (i64, i64) = query.one(self).await?;
        Ok((tries, time(last_at)?))
    }

    pub async fn count_password_try(&mut self, email_digest: &str, now: Timestamp) -> Result<()> {
        let update =
            sqlx::query("UPDATE password_tries SET tries = tries + 1, last_at = $1 WHERE email_digest = $2");
        update.bind(now.as_millisecond()).bind(email_digest).run(self).await?;
        Ok(())
    }

    pub async fn clear_password_tries(&mut self, email_digest: &str) -> Result<()> {
        let delete = sqlx::query("DELETE FROM password_tries WHERE email_digest = $1");
        delete.bind(email_digest).run(self).await?;
        Ok(())
    }

    pub async fn forget_password_tries(&mut self, before: Timestamp) -> Result<()> {
        let delete = sqlx::query("DELETE FROM password_tries WHERE last_at < $1");
        delete.bind(before.as_millisecond()).run(self).await?;
        Ok(())
    }
}

fn sign_in(row: &AnyRow) -> Result<SignIn> {
    Ok(SignIn {
        id: row.read("id")?,
        account: row.read("account_id")?,
        started_at: row.read("started_at")?,
        last_seen_at: row.read("last_seen_at")?,
        flash: row.json("flash")?,
    })
}
