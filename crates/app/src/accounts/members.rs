//! Who has which role in a study. A study that has an owner always keeps one.

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_store::studies::Study;
use tacit_store::{Db, Store};

use super::{Account, Actor, Rank, Role};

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

/// `None` takes the account out of the study.
pub async fn set_role(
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
    db.insert_audit(actor.name(), Some(&study.name), &action, now).await?;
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
