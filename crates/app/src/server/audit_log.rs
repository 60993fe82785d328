//! Reading the audit log: all of it for administrators, and a study's for its organisers.

use tacit_base::error::Result;
use tacit_store::Store;
use tacit_store::accounts::audit::AuditEntry;

use crate::accounts::{Actor, Rank, Role};
use crate::studies::erasure::deleting;

/// The newest `limit` entries, newest first. `before` is the id of an entry, and `study` may be a deleted one.
pub async fn entries(
    store: &Store,
    actor: Actor<'_>,
    study: Option<&str>,
    before: Option<i64>,
    limit: u32,
) -> Result<Vec<AuditEntry>> {
    match study {
        Some(study) => actor.require_role(store, study, Role::Organiser).await?,
        None => actor.require_rank(Rank::Administrator)?,
    }

    let mut db = store.read().await?;
    let logged_name = match study {
        Some(name) => Some(deleting::logged_as(&mut db, name).await?),
        None => None,
    };
    db.audit(logged_name.as_deref(), before.unwrap_or(i64::MAX), limit).await
}
