//! Tokens with which a script acts as an account. A token is shown once, and only its digest is kept.

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::text::names;
use tacit_base::{digest, secret};
use tacit_store::Store;
pub use tacit_store::accounts::api_tokens::ApiToken;

use super::sign_ins::SEEN_PRECISION;
use super::{Account, Actor};

/// It lets people, and scanners for leaked secrets, tell what a token is for.
const PREFIX: &str = "tacit_";
const MAX_PER_ACCOUNT: usize = 50;

pub async fn list(store: &Store, actor: Actor<'_>, account: &Account) -> Result<Vec<ApiToken>> {
    require_holder(actor, account)?;
    store.read().await?.api_tokens(account.id).await
}

/// Gives the token itself.
pub async fn create(
    store: &Store,
    actor: Actor<'_>,
    account: &Account,
    name: &str,
    read_only: bool,
    now: Timestamp,
) -> Result<String> {
    require_holder(actor, account)?;
    names::check("token", name).map_err(Error::invalid)?;

    let mut db = store.write_accounts().await?;
    let held = db.api_tokens(account.id).await?;
    if held.iter().any(|token| token.name == name) {
        return Err(Error::invalid(format!(
            "a token is already called `{name}`. Revoke it, or choose another name."
        )));
    }
    if held.len() >= MAX_PER_ACCOUNT {
        return Err(Error::invalid(format!(
            "an account can have {MAX_PER_ACCOUNT} tokens. Revoke one first."
        )));
    }

    let text = format!("{PREFIX}{}", secret::token()?);
    let token = ApiToken {
        id: Default::default(),
        account: account.id,
        name: name.to_owned(),
        read_only,
        created_at: now,
        last_used_at: None,
    };
    db.insert_api_token(&token, &digest::sha256_hex(&text)).await?;

    let action = format!("made the API token {name} of {}", account.email);
    actor.record(&mut db, None, &action, now).await?;
    db.commit().await?;
    Ok(text)
}

pub async fn revoke(
    store: &Store,
    actor: Actor<'_>,
    account: &Account,
    name: &str,
    now: Timestamp,
) -> Result<()> {
    require_holder(actor, account)?;

    let mut db = store.write_accounts().await?;
    let held = db.api_tokens(account.id).await?;
    let Some(token) = held.iter().find(|token| token.name == name) else {
        let nearest = names::nearest(name, held.iter().map(|token| &token.name));
        return Err(Error::not_found(format!(
            "{} has no token called `{name:.80}`.{nearest}",
            account.email
        )));
    };

    db.delete_api_token(token.id).await?;
    let action = format!("revoked the API token {name} of {}", account.email);
    actor.record(&mut db, None, &action, now).await?;
    db.commit().await
}

/// The token that `text` is, and its account as it is now.
pub async fn recognise(store: &Store, text: &str, now: Timestamp) -> Result<Option<(ApiToken, Account)>> {
    let mut db = store.read().await?;
    let Some(token) = db.find_api_token(&digest::sha256_hex(text)).await? else { return Ok(None) };
    let account = db.account(token.account).await?;
    drop(db);

    if token.last_used_at.is_none_or(|used| now.duration_since(used) > SEEN_PRECISION) {
        let mut db = store.write().await?;
        db.touch_api_token(token.id, now).await?;
        db.commit().await?;
    }
    Ok(Some((token, account)))
}

/// A token acts in its account's name, so not even an administrator handles another's.
fn require_holder(actor: Actor<'_>, account: &Account) -> Result<()> {
    match actor.id() {
        Some(id) if id != account.id => {
            Err(Error::forbidden("An account's tokens are for that account alone."))
        }
        _ => Ok(()),
    }
}
