//! What judges go by: a study's latest version, and the ratings that count.

use tacit_base::error::{Error, Result};
use tacit_forms::definition::Draft;
use tacit_store::Store;
use tacit_store::studies::Study;

use crate::accounts::{Actor, Role};
use crate::studies::verdicts::judge::{JudgedTable, Scope};

/// For an organiser only.
pub(super) async fn study(store: &Store, actor: Actor<'_>, name: &str) -> Result<Study> {
    actor.require_role(store, name, Role::Organiser).await?;
    store.read().await?.study(name).await
}

pub(super) async fn draft(store: &Store, study: &Study) -> Result<Draft> {
    let name = &study.name;
    match store.read().await?.publications(study.id).await?.pop() {
        Some(latest) if latest.draft.table.is_some() => Ok(latest.draft),
        None if study.draft.table.is_some() => {
            Err(Error::invalid(format!("`{name}` has no rows to judge yet. Publish it first.")))
        }
        _ => Err(Error::invalid(format!(
            "`{name}` is no study of a table, so it has no rows for a judge. A model can sit its forms instead."
        ))),
    }
}

pub(super) async fn table(store: &Store, study: &Study, scope: Scope) -> Result<JudgedTable> {
    JudgedTable::load(store, draft(store, study).await?, scope).await
}
