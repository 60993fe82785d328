//! Signing in and out. A sign-in's key lives in the browser, and only its digest here.

use jiff::{SignedDuration, Timestamp};
use tacit_base::error::{Error, Result};
use tacit_base::id::SignInId;
use tacit_base::{digest, secret};
pub use tacit_store::accounts::sign_ins::SignIn;
use tacit_store::{Db, Store};

use super::credentials::Email;
use super::{Account, Actor, Rank, credentials};

pub const MAX_LIFETIME: SignedDuration = SignedDuration::from_hours(24 * 30);
const IDLE_TIMEOUT: SignedDuration = SignedDuration::from_hours(24 * 7);
/// Reading a page should seldom write.
pub(super) const SEEN_PRECISION: SignedDuration = SignedDuration::from_mins(5);

const FREE_TRIES: i64 = 5;
const LONGEST_WAIT_MINUTES: i64 = 15;
const TRIES_KEPT: SignedDuration = SignedDuration::from_hours(24);

/// The key of a new sign-in. An unknown email is treated exactly as a wrong password is.
pub async fn sign_in(store: &Store, email: &Email, password: &str, now: Timestamp) -> Result<String> {
    let wrong = || Error::invalid("the email or the password is wrong.");
    let hash = try_password(store, email.as_str(), password, now).await?.ok_or_else(wrong)?;
    let mut db = store.write_accounts().await?;
    // The password may have changed while it was being checked.
    let current = db.account_and_hash(email.as_str()).await?.filter(|(_, current)| *current == hash);
    let (account, _) = current.ok_or_else(wrong)?;

    let key = start(&mut db, &account, now).await?;
    db.insert_audit(&account.email, None, "signed in", now).await?;
    db.commit().await?;
    Ok(key)
}

pub async fn resume(store: &Store, key: &str, now: Timestamp) -> Result<Option<(SignIn, Account)>> {
    let mut db = store.read().await?;
    let Some(sign_in) = db.find_sign_in(&digest::sha256_hex(key)).await?.filter(|found| is_live(found, now))
    else {
        return Ok(None);
    };
    let account = db.account(sign_in.account).await?;
    drop(db);

    if now.duration_since(sign_in.last_seen_at) > SEEN_PRECISION {
        let mut db = store.write().await?;
        db.touch_sign_in(sign_in.id, now).await?;
        db.commit().await?;
    }
    Ok(Some((sign_in, account)))
}

/// Newest first.
pub async fn list(store: &Store, actor: Actor<'_>, account: &Account, now: Timestamp) -> Result<Vec<SignIn>> {
    require_holder_or_administrator(actor, account)?;

    let mut sign_ins = store.read().await?.sign_ins(account.id).await?;
    sign_ins.retain(|sign_in| is_live(sign_in, now));
    Ok(sign_ins)
}

/// Ends the account's sign-ins whose ids `unwanted` picks, and says how many.
pub async fn end(
    store: &Store,
    actor: Actor<'_>,
    account: &Account,
    unwanted: impl Fn(SignInId) -> bool,
    now: Timestamp,
) -> Result<usize> {
    require_holder_or_administrator(actor, account)?;

    let mut db = store.write_accounts().await?;
    let ended = db.delete_sign_ins(account.id, |sign_in| unwanted(sign_in.id)).await?;
    let action = format!("ended {ended} of the sign-ins of {}", account.email);
    actor.record(&mut db, None, &action, now).await?;
    db.commit().await?;
    Ok(ended)
}

/// Leaves a message for the sign-in's next page, or with `None` takes it away.
pub async fn set_flash(store: &Store, sign_in: &SignIn, message: Option<&str>) -> Result<()> {
    let mut db = store.write().await?;
    db.set_flash(sign_in.id, message).await?;
    db.commit().await
}

pub(super) async fn start(db: &mut Db, account: &Account, now: Timestamp) -> Result<String> {
    let key = secret::token()?;
    db.delete_sign_ins(account.id, |sign_in| !is_live(sign_in, now)).await?;
    db.clear_password_tries(&digest::sha256_hex(&account.email)).await?;
    db.insert_sign_in(account.id, &digest::sha256_hex(&key), now).await?;
    Ok(key)
}

/// The account's hash, if `password` is right. The try is counted before it is checked, so that many
/// at once gain nothing.
pub(super) async fn try_password(
    store: &Store,
    email: &str,
    password: &str,
    now: Timestamp,
) -> Result<Option<String>> {
    let email_digest = digest::sha256_hex(email);
    let mut db = store.write().await?;
    db.forget_password_tries(now - TRIES_KEPT).await?;

    let (tries, last_at) = db.lock_password_tries(&email_digest, now).await?;
    let left = wait_after(tries) - now.duration_since(last_at);
    if tries >= FREE_TRIES && left.is_positive() {
        let minutes = left.as_secs().unsigned_abs().div_ceil(60).max(1);
        let unit = if minutes == 1 { "minute" } else { "minutes" };
        return Err(Error::invalid(format!(
            "too many wrong passwords. Wait {minutes} {unit}, or ask an administrator for a reset link."
        )));
    }

    db.count_password_try(&email_digest, now).await?;
    let hash = db.account_and_hash(email).await?.map(|(_, hash)| hash);
    db.commit().await?;
    Ok(if credentials::verify(password, hash.clone()).await? { hash } else { None })
}

fn require_holder_or_administrator(actor: Actor<'_>, account: &Account) -> Result<()> {
    if actor.id() == Some(account.id) { Ok(()) } else { actor.require_rank(Rank::Administrator) }
}

/// A minute, doubling with each further try.
fn wait_after(tries: i64) -> SignedDuration {
    SignedDuration::from_mins(LONGEST_WAIT_MINUTES.min(1 << (tries - FREE_TRIES).clamp(0, 8)))
}

fn is_live(sign_in: &SignIn, now: Timestamp) -> bool {
    now.duration_since(sign_in.started_at) < MAX_LIFETIME
        && now.duration_since(sign_in.last_seen_at) < IDLE_TIMEOUT
}
