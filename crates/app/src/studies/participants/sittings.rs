//! Looking at a study's sittings. Only an organiser learns who the participants are.

use std::ops::Range;

use jiff::Timestamp;
use tacit_base::error::{ErrorKind, Result};
use tacit_store::Store;
use tacit_store::studies::Study;

use super::inspection::{IdentityAccess, SittingDetail, SittingFilter, SittingSummary};
use super::{inspection, participant_lookup};
use crate::accounts;
use crate::accounts::{Actor, Role};

/// All the sittings of the cohorts called `cohorts`, or with none of every cohort. It is audited, as an export is.
pub async fn list(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    cohorts: &[String],
    now: Timestamp,
) -> Result<Vec<SittingSummary>> {
    let identities = identity_access(store, actor, study).await?;
    let sittings = inspection::list(store, study.id, cohorts, identities, now).await?;
    accounts::audit(store, actor, Some(&study.name), "listed the sittings", now).await?;
    Ok(sittings)
}

/// Some of the sittings that pass `filter`, and how many do. Told that number, `choose` gives the places wanted.
pub async fn page(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    filter: &SittingFilter,
    choose: impl FnOnce(usize) -> Range<usize>,
    now: Timestamp,
) -> Result<(Vec<SittingSummary>, usize)> {
    let identities = identity_access(store, actor, study).await?;
    inspection::page(store, study.id, filter, choose, identities, now).await
}

pub async fn show(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    pseudonym: &str,
    now: Timestamp,
) -> Result<SittingDetail> {
    let identities = identity_access(store, actor, study).await?;
    inspection::inspect(store, study.id, pseudonym, identities, now).await
}

/// As [`show`], by a pseudonym, a recruitment id or a completion code, and audited.
pub async fn look_up(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    name: &str,
    now: Timestamp,
) -> Result<SittingDetail> {
    actor.require_role(store, &study.name, Role::Organiser).await?;

    let pseudonym = participant_lookup::pseudonym(&mut store.read().await?, study.id, name).await?;
    let detail = inspection::inspect(store, study.id, &pseudonym, IdentityAccess::Shown, now).await?;

    accounts::audit(store, actor, Some(&study.name), &format!("read the answers of {pseudonym}"), now)
        .await?;
    Ok(detail)
}

/// Refuses anyone who is not a member.
async fn identity_access(store: &Store, actor: Actor<'_>, study: &Study) -> Result<IdentityAccess> {
    match actor.require_role(store, &study.name, Role::Organiser).await {
        Ok(()) => Ok(IdentityAccess::Shown),
        Err(error) if error.kind() == ErrorKind::Forbidden => Ok(IdentityAccess::Hidden),
        Err(error) => Err(error),
    }
}
