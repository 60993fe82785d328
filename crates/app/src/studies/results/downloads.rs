//! The audit entry for a file that no other use case has entered.

use jiff::Timestamp;
use tacit_base::error::Result;
use tacit_store::Store;

use crate::accounts;
use crate::accounts::{Actor, Role};

/// Call it before the file is sent. `study` is the one that it is of, if any.
pub async fn record(
    store: &Store,
    actor: Actor<'_>,
    study: Option<&str>,
    file: &str,
    now: Timestamp,
) -> Result<()> {
    if let Some(study) = study {
        actor.require_role(store, study, Role::Analyst).await?;
    }
    accounts::audit(store, actor, study, &format!("downloaded {file}"), now).await
}
