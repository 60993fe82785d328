//! An owner deletes a study, after being told what would be lost.

use jiff::Timestamp;
use tacit_base::error::Result;
use tacit_store::studies::Study;
use tacit_store::{DeletionTraces, Store};

use super::deleting;
use super::deleting::StudyContents;
use crate::accounts::{Actor, Role};

/// What [`delete`] would delete. Refuses a study that it would refuse.
pub async fn preview(store: &Store, actor: Actor<'_>, study: &Study) -> Result<StudyContents> {
    actor.require_role(store, &study.name, Role::Owner).await?;
    deleting::contents(&mut store.read().await?, study).await
}

pub async fn delete(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    now: Timestamp,
) -> Result<(StudyContents, DeletionTraces)> {
    actor.require_role(store, &study.name, Role::Owner).await?;
    deleting::delete(store, actor, study, now).await
}
