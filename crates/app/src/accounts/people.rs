//! Making, changing and removing accounts. There is always an administrator.

use jiff::Timestamp;
use tacit_base::digest;
use tacit_base::error::{Error, Result};
use tacit_base::id::{AccountId, SignInId};
use tacit_store::accounts::Membership;
use tacit_store::accounts::links::LinkPurpose;
use tacit_store::{Db, Store};

use super::credentials::{NewAccount, Password};
use super::{Account, Actor, Rank, members, sign_ins};

pub async fn list(store: &Store, actor: Actor<'_>) -> Result<Vec<Account>> {
    actor.require_rank(Rank::Administrator)?;
    store.read().await?.accounts().await
}

pub async fn with_email(store: &Store, actor: Actor<'_>, email: &str) -> Result<Account> {
    actor.require_rank(Rank::Administrator)?;
    store.read().await?.account_named(email).await
}

pub async fn with_id(store: &Store, actor: Actor<'_>, id: AccountId) -> Result<Account> {
    actor.require_rank(Rank::Administrator)?;
    store.read().await?.account(id).await
}

pub async fn memberships(store: &Store, actor: Actor<'_>, account: &Account) -> Result<Vec<Membership>> {
    actor.require_rank(Rank::Administrator)?;
    store.read().await?.memberships(account.id).await
}

/// Whether the first account is still to be made.
pub async fn needs_set_up(store: &Store) -> Result<bool> {
    Ok(store.read().await?.accounts().await?.is_empty())
}

/// The first account is an administrator, whatever `rank` says.
pub async fn add(
    store: &Store,
    actor: Actor<'_>,
    new: &NewAccount,
    rank: Rank,
    now: Timestamp,
) -> Result<Account> {
    actor.require_rank(Rank::Administrator)?;
    let hash = new.password.hash().await?;

    let mut db = store.write_accounts().await?;
    let account = insert(&mut db, new, &hash, rank, now).await?;
    let action = format!("added {} as {}", account.email, account.rank.as_str());
    actor.record(&mut db, None, &action, now).await?;
    db.commit().await?;
    Ok(account)
}

/// Ends every sign-in of the account but `kept`.
pub async fn change_password(
    store: &Store,
    account: &Account,
    current: &str,
    new: &Password,
    kept: Option<SignInId>,
    now: Timestamp,
) -> Result<()> {
    if sign_ins::try_password(store, &account.email, current, now).await?.is_none() {
        return Err(Error::invalid("your current password is wrong."));
    }
    let hash = new.hash().await?;

    let mut db = store.write_accounts().await?;
    replace_hash(&mut db, account, &hash, kept, now).await?;
    db.insert_audit(&account.email, None, "changed their password", now).await?;
    db.commit().await
}

pub async fn set_rank(
    store: &Store,
    actor: Actor<'_>,
    account: &Account,
    rank: Rank,
    now: Timestamp,
) -> Result<()> {
    actor.require_rank(Rank::Administrator)?;

    let mut db = store.write_accounts().await?;
    if rank < Rank::Administrator && db.account(account.id).await?.rank == Rank::Administrator {
        keep_an_administrator(&mut db, account).await?;
        // A link grants no more than its maker still could.
        db.delete_links(now, |link| link.made_by == Some(account.id)).await?;
    }

    db.set_rank(account.id, rank).await?;
    let action = format!("set the rank of {} to {}", account.email, rank.as_str());
    actor.record(&mut db, None, &action, now).await?;
    db.commit().await
}

pub async fn remove(store: &Store, actor: Actor<'_>, account: &Account, now: Timestamp) -> Result<()> {
    actor.require_rank(Rank::Administrator)?;

    let mut db = store.write_accounts().await?;
    keep_an_administrator(&mut db, account).await?;
    for membership in db.memberships(account.id).await? {
        members::keep_an_owner(&mut db, &membership.study, account).await?;
    }

    db.delete_links(now, |link| link.purpose.resets(account)).await?;
    db.delete_account(account.id).await?;
    actor.record(&mut db, None, &format!("removed the account {}", account.email), now).await?;
    db.commit().await
}

pub(super) async fn insert(
    db: &mut Db,
    new: &NewAccount,
    hash: &str,
    rank: Rank,
    now: Timestamp,
) -> Result<Account> {
    let rank = if db.accounts().await?.is_empty() { Rank::Administrator } else { rank };
    db.delete_links(now, |link| link.purpose == LinkPurpose::SetUp).await?;
    let email = new.email.as_str();
    let account = db.insert_account(email, new.name.as_str(), hash, rank, now).await?;
    account
        .ok_or_else(|| Error::invalid(format!("`{email}` has an account already. Sign in with it instead.")))
}

/// Whatever let someone in under the old password goes with it.
pub(super) async fn replace_hash(
    db: &mut Db,
    account: &Account,
    hash: &str,
    kept: Option<SignInId>,
    now: Timestamp,
) -> Result<()> {
    db.set_password_hash(account.id, hash).await?;
    db.delete_sign_ins(account.id, |sign_in| Some(sign_in.id) != kept).await?;
    db.delete_links(now, |link| link.purpose.resets(account)).await?;
    for token in db.api_tokens(account.id).await? {
        db.delete_api_token(token.id).await?;
    }
    db.clear_password_tries(&digest::sha256_hex(&account.email)).await
}

async fn keep_an_administrator(db: &mut Db, leaving: &Account) -> Result<()> {
    let stays = |other: &Account| other.id != leaving.id && other.rank == Rank::Administrator;
    if db.accounts().await?.iter().any(stays) {
        return Ok(());
    }
    Err(Error::invalid(format!("`{}` is the only administrator. Appoint another first.", leaving.email)))
}
