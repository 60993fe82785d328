//! The replies that are kept for all who ask.

use jiff::Timestamp;
use tacit_base::error::Result;
use tacit_llm::ModelSpec;
use tacit_store::Store;

use crate::accounts::{Actor, Rank};

/// How many there are of each model, by its name.
pub async fn counts(store: &Store) -> Result<Vec<(String, i64)>> {
    store.read().await?.count_replies().await
}

/// Gives how many there were. Runs keep their own.
pub async fn forget(store: &Store, actor: Actor<'_>, model: &ModelSpec) -> Result<u64> {
    actor.require_rank(Rank::Administrator)?;
    let mut db = store.write().await?;
    let count = db.forget_replies(&model.to_string()).await?;
    actor.record(&mut db, None, &format!("removed the cached replies of {model}"), Timestamp::now()).await?;
    db.commit().await?;
    store.forget_overwritten().await;
    Ok(count)
}
