//! Accounts, and their roles in studies.

pub mod api_tokens;
pub mod audit;
pub mod links;
pub mod sign_ins;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use tacit_base::error::{Error, Result};
use tacit_base::id::{AccountId, StudyId};
use tacit_base::text::names;

use crate::database::columns::Columns;
use crate::database::failure::db_error;
use crate::database::query::{Execute, Fetch};
use crate::{Db, Store, searchable, to_json};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Account {
    pub id: AccountId,
    pub email: String,
    pub name: String,
    pub rank: Rank,
    pub created_at: Timestamp,
}

/// What an account may do outside its studies. Each rank includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rank {
    /// Works only in the studies they were invited to.
    Guest,
    /// Also sees and starts runs, and creates studies.
    Researcher,
    /// Also manages accounts, and acts as an owner of every study.
    Administrator,
}

/// What an account may do in one study. Each role includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Reads answers and reports, and sees no recruitment ids.
    Analyst,
    /// Also edits and publishes, runs cohorts and pays participants.
    Organiser,
    /// Also decides who the members are.
    Owner,
}

#[derive(Clone, Debug, Serialize)]
pub struct Membership {
    pub study: String,
    pub account: Account,
    pub role: Role,
}

impl Rank {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Guest => "guest",
            Self::Researcher => "researcher",
            Self::Administrator => "administrator",
        }
    }
}

impl Role {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Analyst => "analyst",
            Self::Organiser => "organiser",
            Self::Owner => "owner",
        }
    }
}

impl Rank {
    /// Fails with what to tell someone whose rank is too low.
    pub fn require_at_least(self, least: Self) -> Result<(), String> {
        if self >= least {
            return Ok(());
        }
        Err(format!("This is for {}s. An administrator can change what your account may do.", least.as_str()))
    }
}

impl Role {
    /// Fails with what to tell someone whose role is too low.
    pub fn require_at_least(self, least: Self) -> Result<(), String> {
        if self >= least {
            return Ok(());
        }
        let (least, held) = (least.as_str(), self.as_str());
        Err(format!(
            "This is for the study's {least}s, and you are an {held}. An owner can change your role."
        ))
    }
}

impl Store {
    /// A transaction that no other change to accounts, members or links overlaps.
    pub async fn write_accounts(&self) -> Result<Db> {
        let mut db = self.write().await?;
        sqlx::query("UPDATE accounts_lock SET id = id").execute(db.connection()).await.map_err(db_error)?;
        Ok(db)
    }
}

macro_rules! memberships {
    ($rest:literal) => {
        concat!(
            "SELECT accounts.*, studies.name AS study, role FROM members
            JOIN accounts ON accounts.id = account_id JOIN studies ON studies.id = study_id ",
            $rest
        )
    };
}

impl Db {
    /// Oldest first.
    pub async fn accounts(&mut self) -> Result<Vec<Account>> {
        let rows = sqlx::query("SELECT * FROM accounts ORDER BY id").all(self).await?;
        rows.iter().map(account).collect()
    }

    pub async fn account(&mut self, id: AccountId) -> Result<Account> {
        let select = sqlx::query("SELECT * FROM accounts WHERE id = $1").bind(id.0);
        let row = select.optional(self).await?;
        account(&row.ok_or_else(|| Error::not_found("that account has been removed."))?)
    }

    pub async fn account_named(&mut self, email: &str) -> Result<Account> {
        if let Some((account, _)) = self.account_and_hash(&email.trim().to_lowercase()).await? {
            return Ok(account);
        }
        let nearest = names::nearest(email, self.accounts().await?.iter().map(|account| &account.email));
        Err(Error::not_found(format!("no account has the email `{email}`.{nearest}")))
    }

    pub async fn account_and_hash(&mut self, email: &str) -> Result<Option<(Account, String)>> {
        let select = sqlx::query("SELECT * FROM accounts WHERE email = $1").bind(searchable(email));
        let row = select.optional(self).await?;
        row.map(|row| Ok((account(&row)?, row.read("password_hash")?))).transpose()
    }

    /// `None` if the email is taken.
    pub async fn insert_account(
        &mut self,
        email: &str,
        name: &str,
        password_hash: &str,
        rank: Rank,
        now: Timestamp,
    ) -> Result<Option<Account>> {
        let insert = "INSERT INTO accounts (email, name, password_hash, rank, created_at)
            VALUES ($1, $2, $3, $4, $5) ON CONFLICT (email) DO NOTHING RETURNING *";
        let query = sqlx::query(insert).bind(email).bind(name).bind(password_hash).bind(to_json(&rank)?);
        let row = query.bind(now.as_millisecond()).optional(self).await?;
        row.as_ref().map(account).transpose()
    }

    pub async fn set_password_hash(&mut self, account: AccountId, hash: &str) -> Result<()> {
        let update = sqlx::query("UPDATE accounts SET password_hash = $1 WHERE id = $2");
        update.bind(hash).bind(account.0).run(self).await?;
        Ok(())
    }

    pub async fn set_rank(&mut self, account: AccountId, rank: Rank) -> Result<()> {
        let update = sqlx::query("UPDATE accounts SET rank = $1 WHERE id = $2");
        update.bind(to_json(&rank)?).bind(account.0).run(self).await?;
        Ok(())
    }

    /// Its sign-ins, roles and the links it made go with it.
    pub async fn delete_account(&mut self, account: AccountId) -> Result<()> {
        sqlx::query("DELETE FROM accounts WHERE id = $1").bind(account.0).run(self).await?;
        Ok(())
    }

    pub async fn members(&mut self, study: &str) -> Result<Vec<Membership>> {
        let select = sqlx::query(memberships!("WHERE studies.name = $1 ORDER BY accounts.id"));
        select.bind(searchable(study)).all(self).await?.iter().map(membership).collect()
    }

    pub async fn memberships(&mut self, account: AccountId) -> Result<Vec<Membership>> {
        let select = sqlx::query(memberships!("WHERE account_id = $1 ORDER BY studies.id")).bind(account.0);
        select.all(self).await?.iter().map(membership).collect()
    }

    /// `None` takes the account out of the study.
    pub async fn set_role(&mut self, study: StudyId, account: AccountId, role: Option<Role>) -> Result<()> {
        let delete = sqlx::query("DELETE FROM members WHERE study_id = $1 AND account_id = $2");
        delete.bind(study.0).bind(account.0).run(self).await?;
        if let Some(role) = role {
            let insert = sqlx::query("INSERT INTO members (study_id, account_id, role) VALUES ($1, $2, $3)");
            insert.bind(study.0).bind(account.0).bind(to_json(&role)?).run(self).await?;
        }
        Ok(())
    }
}

fn account(row: &AnyRow) -> Result<Account> {
    Ok(Account {
        id: row.read("id")?,
        email: row.read("email")?,
        name: row.read("name")?,
        rank: row.json("rank")?,
        created_at: row.read("created_at")?,
    })
}

fn membership(row: &AnyRow) -> Result<Membership> {
    let role = row.json("role")?;
    Ok(Membership { study: row.read("study")?, account: account(row)?, role })
}
