//! Who has which role in a study. A study that has an owner always keeps one.

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::id::AccountId;
use tacit_store::accounts::Membership;
use tacit_store::accounts::links::OneTimeLink;
use tacit_store::studies::Study;
use tacit_store::{Db, Store};

use super::{Account, Actor, Rank, Role};

pub struct Team {
    pub members: Vec<Membership>,
    pub invitations: Vec<OneTimeLink>,
    /// The accounts that the actor could add without an invitation.
    pub others: Vec<Account>,
}

/// The study and the account's role in it, unless it has none.
pub async fn study(store: &Store, account: &Account, name: &str) -> Result<Option<(Study, Role)>> {
    let mut db = store.read().await?;
    let Some(role) = role(&mut db, account, name).await? else { return Ok(None) };
    Ok(db.find_study(name).await?.map(|study| (study, role)))
}

pub(super) async fn role(db: &mut Db, account: &Account, study: &str) -> Result<Option<Role>> {
    let held = db.memberships(account.id).await?.into_iter().find(|membership| membership.study == study);
    Ok(acting_role(account, held.map(|membership| membership.role)))
}

/// Every study in which the account has a role, oldest first.
pub async fn studies(store: &Store, account: &Account) -> Result<Vec<(Study, Role)>> {
    let mut db = store.read().await?;
    let memberships = db.memberships(account.id).await?;
    let with_role = |study: Study| {
        let held = memberships.iter().find(|membership| membership.study == study.name);
        Some((study, acting_role(account, held.map(|membership| membership.role))?))
    };
    Ok(db.studies().await?.into_iter().filter_map(with_role).collect())
}

pub async fn team(store: &Store, actor: Actor<'_>, study: &str, now: Timestamp) -> Result<Team> {
    actor.require_role(store, study, Role::Analyst).await?;

    let mut db = store.read().await?;
    let members = db.members(study).await?;
    let mut invitations = db.links(now).await?;
    invitations.retain(|link| link.purpose.study() == Some(study));

    let mut others = if actor.is_administrator() { db.accounts().await? } else { Vec::new() };
    others.retain(|other| members.iter().all(|member| member.account.id != other.id));
    Ok(Team { members, invitations, others })
}

/// The account, if the actor may change its role. Only an administrator reaches beyond the members. Anyone
/// else adds people by link alone, and so learns nothing of who has an account.
pub async fn manageable_account(
    store: &Store,
    actor: Actor<'_>,
    study: &str,
    id: AccountId,
) -> Result<Account> {
    actor.require_role(store, study, Role::Owner).await?;

    let mut db = store.read().await?;
    let is_member = db.members(study).await?.iter().any(|member| member.account.id == id);
    if !is_member && !actor.is_administrator() {
        return Err(Error::not_found("that person is not a member. Invite them by a link."));
    }
    db.account(id).await
}

/// `None` takes the account out of the study.
pub async fn change_role(
    store: &Store,
    actor: Actor<'_>,
    study: &str,
    account: AccountId,
    role: Option<Role>,
    now: Timestamp,
) -> Result<()> {
    let account = manageable_account(store, actor, study, account).await?;
    let study = store.read().await?.study(study).await?;
    set_role(store, actor, &study, &account, role, now).await
}

/// As [`change_role`], with no check of the actor. It is for giving a new study its first owner.
pub(crate) async fn set_role(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    account: &Account,
    role: Option<Role>,
    now: Timestamp,
) -> Result<()> {
    let mut db = store.write_accounts().await?;
    if role != Some(Role::Owner) {
        keep_an_owner(&mut db, &study.name, account).await?;
        // Or an owner on the way out could keep an invitation to come back with.
        db.delete_links(now, |link| {
            link.made_by == Some(account.id) && link.purpose.study() == Some(&study.name)
        })
        .await?;
    }
    db.set_role(study.id, account.id, role).await?;

    let action = match role {
        Some(role) => format!("made {} an {}", account.email, role.as_str()),
        None => format!("removed {} from the study", account.email),
    };
    actor.record(&mut db, Some(&study.name), &action, now).await?;
    db.commit().await
}

pub(super) async fn keep_an_owner(db: &mut Db, study: &str, leaving: &Account) -> Result<()> {
    let mut owners = db.members(study).await?;
    owners.retain(|member| member.role == Role::Owner);
    match owners.as_slice() {
        [only] if only.account.id == leaving.id => Err(Error::invalid(format!(
            "`{}` is the only owner of `{study}`. Make someone else an owner first.",
            leaving.email
        ))),
        _ => Ok(()),
    }
}

fn acting_role(account: &Account, held: Option<Role>) -> Option<Role> {
    if account.rank == Rank::Administrator { Some(Role::Owner) } else { held }
}
