//! Who may use the console, what they may do there, and the record of what was done.

pub mod api_tokens;
pub mod credentials;
mod hashing;
pub mod links;
pub mod members;
pub mod people;
#[cfg(test)]
mod rank_tests;
pub mod sign_ins;
#[cfg(test)]
mod tests;

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::id::AccountId;
pub use tacit_store::accounts::{Account, Rank, Role};
use tacit_store::{Db, Store};

#[derive(Clone, Copy, Debug)]
pub enum Actor<'a> {
    CommandLine,
    Account(&'a Account),
    /// An account, by its API token of this name.
    Token {
        account: &'a Account,
        name: &'a str,
    },
}

/// Records a change, or a download. `action` goes on from the actor's name, as in
/// "published version 2". It names participants by pseudonym alone, so that it outlives a withdrawal.
pub(crate) async fn audit(
    store: &Store,
    actor: Actor<'_>,
    study: Option<&str>,
    action: &str,
    now: Timestamp,
) -> Result<()> {
    let mut db = store.write().await?;
    actor.record(&mut db, study, action, now).await?;
    db.commit().await
}

impl<'a> Actor<'a> {
    pub fn name(self) -> &'a str {
        self.account().map_or("command line", |account| &account.email)
    }

    pub fn account(self) -> Option<&'a Account> {
        match self {
            Self::CommandLine => None,
            Self::Account(account) | Self::Token { account, .. } => Some(account),
        }
    }

    /// As [`audit`], in the transaction that makes the change.
    pub(crate) async fn record(
        self,
        db: &mut Db,
        study: Option<&str>,
        action: &str,
        now: Timestamp,
    ) -> Result<()> {
        let action = match self {
            Self::Token { name, .. } => &format!("{action}, with the API token {name}"),
            Self::CommandLine | Self::Account(_) => action,
        };
        db.insert_audit(self.name(), study, action, now).await
    }

    /// Whoever has the command line has the database, and may do anything.
    pub fn require_rank(self, least: Rank) -> Result<()> {
        let Some(account) = self.account() else { return Ok(()) };
        account.rank.require_at_least(least).map_err(Error::forbidden)
    }

    /// Call it before a transaction begins. To an outsider, a study that exists looks like one that does not.
    pub async fn require_role(self, store: &Store, study: &str, least: Role) -> Result<()> {
        let Some(account) = self.account() else { return Ok(()) };
        let Some(role) = members::role(&mut store.read().await?, account, study).await? else {
            return Err(Error::not_found("You are not a member of any study at this address."));
        };
        role.require_at_least(least).map_err(Error::forbidden)
    }

    pub(crate) fn id(self) -> Option<AccountId> {
        self.account().map(|account| account.id)
    }

    /// What colleagues see beside the actor's work.
    pub(crate) fn display_name(self) -> &'a str {
        self.account().map_or(self.name(), |account| &account.name)
    }

    pub(crate) fn is_administrator(self) -> bool {
        self.require_rank(Rank::Administrator).is_ok()
    }

    /// What has no known maker, such as a thing made by command, is the administrators' alone.
    pub(crate) fn is_maker_or_administrator(self, maker: Option<AccountId>) -> bool {
        self.is_administrator() || self.id() == maker
    }
}
