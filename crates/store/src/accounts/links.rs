//! One-time links. Only their digests are stored.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_base::error::Result;
use tacit_base::id::{AccountId, LinkId};

use super::{Account, Rank, Role};
use crate::database::query::{Execute, Fetch};
use crate::{Db, from_json, time, to_json};

#[derive(Clone, Debug, Serialize)]
pub struct OneTimeLink {
    pub id: LinkId,
    pub purpose: LinkPurpose,
    /// The account that made it, unless a command did.
    pub made_by: Option<AccountId>,
    pub expires_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum LinkPurpose {
    /// Makes the first account.
    SetUp,
    /// Makes an account with this rank. `invitee` only reminds the inviter whom it went to.
    Account {
        invitee: String,
        rank: Rank,
    },
    /// Gives a role to an account, new or old.
    Member {
        invitee: String,
        study: String,
        role: Role,
    },
    Reset {
        account: AccountId,
        email: String,
    },
}

type LinkRow = (i64, String, Option<i64>, i64);

impl LinkPurpose {
    pub fn reset(account: &Account) -> Self {
        Self::Reset { account: account.id, email: account.email.clone() }
    }

    pub fn study(&self) -> Option<&str> {
        match self {
            Self::Member { study, .. } => Some(study),
            _ => None,
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::SetUp => "the set-up link".to_owned(),
            Self::Account { invitee, rank } => {
                format!("an invitation for {invitee} as {}", rank.as_str())
            }
            Self::Member { invitee, role, .. } => format!("an invitation for {invitee} as {}", role.as_str()),
            Self::Reset { email, .. } => format!("a reset link for {email}"),
        }
    }

    pub fn resets(&self, whom: &Account) -> bool {
        matches!(self, Self::Reset { account, .. } if *account == whom.id)
    }

    pub fn is_invitation(&self) -> bool {
        matches!(self, Self::Account { .. } | Self::Member { .. })
    }
}

impl Db {
    /// Those that have not expired, oldest first.
    pub async fn links(&mut self, now: Timestamp) -> Result<Vec<OneTimeLink>> {
        let select =
            "SELECT id, purpose, made_by, expires_at FROM account_links WHERE expires_at > $1 ORDER BY id";
        let rows = sqlx::query_as(select).bind(now.as_millisecond()).all(self).await?;
        rows.into_iter().map(link).collect()
    }

    pub async fn find_link(&mut self, digest: &str, now: Timestamp) -> Result<Option<OneTimeLink>> {
        let select = "SELECT id, purpose, made_by, expires_at FROM account_links WHERE digest = $1 AND expires_at > $2";
        let query = sqlx::query_as(select).bind(digest).bind(now.as_millisecond());
        query.optional(self).await?.map(link).transpose()
    }

    pub async fn insert_link(
        &mut self,
        digest: &str,
        purpose: &LinkPurpose,
        made_by: Option<AccountId>,
        expires_at: Timestamp,
    ) -> Result<()> {
        let insert =
            "INSERT INTO account_links (digest, purpose, made_by, expires_at) VALUES ($1, $2, $3, $4)";
        let query = sqlx::query(insert).bind(digest).bind(to_json(purpose)?).bind(made_by.map(|id| id.0));
        query.bind(expires_at.as_millisecond()).run(self).await?;
        Ok(())
    }

    /// Deletes the links that `unwanted` picks, and the expired ones.
    pub async fn delete_links(
        &mut self,
        now: Timestamp,
        unwanted: impl Fn(&OneTimeLink) -> bool,
    ) -> Result<()> {
        for link in self.links(now).await?.into_iter().filter(unwanted) {
            let delete = sqlx::query("DELETE FROM account_links WHERE id = $1").bind(link.id.0);
            delete.run(self).await?;
        }
        let expired = sqlx::query("DELETE FROM account_links WHERE expires_at <= $1");
        expired.bind(now.as_millisecond()).run(self).await?;
        Ok(())
    }
}

fn link((id, purpose, made_by, expires_at): LinkRow) -> Result<OneTimeLink> {
    Ok(OneTimeLink {
        id: LinkId(id),
        purpose: from_json(&purpose)?,
        made_by: made_by.map(AccountId),
        expires_at: time(expires_at)?,
    })
}
