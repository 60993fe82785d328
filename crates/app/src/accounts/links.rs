//! Links that work once and expire: to set up the server, to join, and to choose a new password.

use jiff::{SignedDuration, Timestamp};
use tacit_base::error::{Error, Result};
use tacit_base::id::LinkId;
use tacit_base::{digest, secret};
pub use tacit_store::accounts::links::{LinkPurpose, OneTimeLink};
use tacit_store::{Db, Store};

use super::credentials::{NewAccount, Password};
use super::{Account, Actor, Rank, Role, people, sign_ins};

const INVITATION_LIFETIME: SignedDuration = SignedDuration::from_hours(24 * 7);
const DEFAULT_LIFETIME: SignedDuration = SignedDuration::from_hours(24);
const MAX_OPEN_LINKS: usize = 1000;

/// The token of a link that makes the first account, unless there is one. Earlier such links lapse.
pub async fn set_up(store: &Store, now: Timestamp) -> Result<Option<String>> {
    let mut db = store.write_accounts().await?;
    if !db.accounts().await?.is_empty() {
        return Ok(None);
    }
    let token = insert(&mut db, Actor::CommandLine, &LinkPurpose::SetUp, now).await?;
    db.commit().await?;
    Ok(Some(token))
}

/// The token of a new link. It cannot be looked up later.
pub async fn make(store: &Store, actor: Actor<'_>, purpose: &LinkPurpose, now: Timestamp) -> Result<String> {
    require_manager(store, actor, purpose.study()).await?;

    let mut db = store.write_accounts().await?;
    if let Some(study) = purpose.study() {
        db.study(study).await?;
    }
    let token = insert(&mut db, actor, purpose, now).await?;
    actor.record(&mut db, purpose.study(), &format!("made {}", purpose.describe()), now).await?;
    db.commit().await?;
    Ok(token)
}

pub async fn find(store: &Store, token: &str, now: Timestamp) -> Result<OneTimeLink> {
    live(&mut store.read().await?, token, now).await
}

/// Every link that can still be used.
pub async fn list(store: &Store, actor: Actor<'_>, now: Timestamp) -> Result<Vec<OneTimeLink>> {
    actor.require_rank(Rank::Administrator)?;
    store.read().await?.links(now).await
}

/// The title of the study that `link` invites to, if it invites to one.
pub async fn study_title(store: &Store, link: &OneTimeLink) -> Result<Option<String>> {
    let Some(name) = link.purpose.study() else { return Ok(None) };
    let study = store.read().await?.study(name).await?;
    Ok(Some(study.draft.definition.title))
}

/// With `study`, only one of that study's invitations can be cancelled.
pub async fn cancel(
    store: &Store,
    actor: Actor<'_>,
    id: LinkId,
    study: Option<&str>,
    now: Timestamp,
) -> Result<()> {
    require_manager(store, actor, study).await?;

    let mut db = store.write_accounts().await?;
    let wanted = |link: &OneTimeLink| link.id == id && (study.is_none() || link.purpose.study() == study);
    let OneTimeLink { purpose, .. } = db.links(now).await?.into_iter().find(wanted).ok_or_else(lapsed)?;
    db.delete_links(now, wanted).await?;
    actor.record(&mut db, purpose.study(), &format!("cancelled {}", purpose.describe()), now).await?;
    db.commit().await
}

/// Makes an account by a set-up link or an invitation, and gives the key of its first sign-in.
pub async fn register(store: &Store, token: &str, new: &NewAccount, now: Timestamp) -> Result<String> {
    let hash = new.password.hash().await?;
    let mut db = store.write_accounts().await?;
    let purpose = spend(&mut db, token, now).await?;
    let rank = match purpose {
        LinkPurpose::SetUp => Rank::Administrator,
        LinkPurpose::Account { rank, .. } => rank,
        LinkPurpose::Member { .. } => Rank::Guest,
        LinkPurpose::Reset { .. } => return Err(lapsed()),
    };

    let account = people::insert(&mut db, new, &hash, rank, now).await?;
    grant(&mut db, &purpose, &account, now).await?;
    let key = sign_ins::start(&mut db, &account, now).await?;
    db.commit().await?;
    Ok(key)
}

/// Takes up an invitation to a study with an account that exists.
pub async fn accept(store: &Store, token: &str, account: &Account, now: Timestamp) -> Result<()> {
    let mut db = store.write_accounts().await?;
    let purpose = spend(&mut db, token, now).await?;
    purpose.study().ok_or_else(lapsed)?;
    grant(&mut db, &purpose, account, now).await?;
    db.commit().await
}

/// Sets a new password, ends the account's sign-ins, and gives the key of a new one.
pub async fn reset(store: &Store, token: &str, password: &Password, now: Timestamp) -> Result<String> {
    let hash = password.hash().await?;
    let mut db = store.write_accounts().await?;
    let LinkPurpose::Reset { account, .. } = spend(&mut db, token, now).await? else { return Err(lapsed()) };
    let account = db.account(account).await?;
    people::replace_hash(&mut db, &account, &hash, None, now).await?;
    db.insert_audit(&account.email, None, "chose a new password by a reset link", now).await?;
    let key = sign_ins::start(&mut db, &account, now).await?;
    db.commit().await?;
    Ok(key)
}

/// A study's invitations are its owners' business, and all other links the administrators'.
async fn require_manager(store: &Store, actor: Actor<'_>, study: Option<&str>) -> Result<()> {
    match study {
        Some(study) => actor.require_role(store, study, Role::Owner).await,
        None => actor.require_rank(Rank::Administrator),
    }
}

async fn insert(db: &mut Db, actor: Actor<'_>, purpose: &LinkPurpose, now: Timestamp) -> Result<String> {
    db.delete_links(now, |link| !purpose.is_invitation() && link.purpose == *purpose).await?;
    if purpose.is_invitation() && db.links(now).await?.len() >= MAX_OPEN_LINKS {
        return Err(Error::invalid(format!("{MAX_OPEN_LINKS} invitations are open. Cancel some first.")));
    }
    let token = secret::token()?;
    let life = if purpose.is_invitation() { INVITATION_LIFETIME } else { DEFAULT_LIFETIME };
    db.insert_link(&digest::sha256_hex(&token), purpose, actor.id(), now + life).await?;
    Ok(token)
}

async fn live(db: &mut Db, token: &str, now: Timestamp) -> Result<OneTimeLink> {
    db.find_link(&digest::sha256_hex(token), now).await?.ok_or_else(lapsed)
}

/// The link stays good if the transaction is rolled back.
async fn spend(db: &mut Db, token: &str, now: Timestamp) -> Result<LinkPurpose> {
    let link = live(db, token, now).await?;
    db.delete_links(now, |other| other.id == link.id).await?;
    Ok(link.purpose)
}

/// An invitation never lowers a role.
async fn grant(db: &mut Db, purpose: &LinkPurpose, account: &Account, now: Timestamp) -> Result<()> {
    if let LinkPurpose::Member { study, role, .. } = purpose {
        let held = db.members(study).await?.into_iter().find(|member| member.account.id == account.id);
        let study = db.study(study).await?.id;
        db.set_role(study, account.id, held.map(|member| member.role).max(Some(*role))).await?;
    }
    db.insert_audit(&account.email, purpose.study(), &format!("used {}", purpose.describe()), now).await
}

fn lapsed() -> Error {
    Error::not_found(
        "this link has been used, has expired or was cancelled. Ask for a new one. \
         A new set-up link is printed each time the server starts.",
    )
}
