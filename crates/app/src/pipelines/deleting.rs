//! Deleting a run that no study uses.

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::listed;
use tacit_store::runs::RunSummary;
use tacit_store::{Db, DeletionTraces, Store};

use crate::accounts::Actor;
use crate::jobs;
use crate::studies::deleting::users_of_run;

/// The run, unless [`delete`] would refuse it.
pub async fn deletable(store: &Store, name: &str) -> Result<RunSummary> {
    jobs::check_idle(store, name).await?;
    let mut db = store.read().await?;
    let run = db.run(name).await?;
    check_unused(&mut db, &run).await.map(|()| run)
}

/// Deletes what [`deletable`] gave. An unfinished run's replies stay in the cache unless `forgets_replies`, so that
/// starting it afresh costs nothing.
pub async fn delete(
    store: &Store,
    actor: Actor<'_>,
    run: &RunSummary,
    forgets_replies: bool,
    now: Timestamp,
) -> Result<DeletionTraces> {
    let (mut db, name) = (store.write().await?, &run.name);
    if db.lock_run(name).await? != Some((run.id, run.finished)) {
        return Err(Error::invalid(format!(
            "the run \"{name}\" has just finished or been deleted, so nothing was changed. Look at it again."
        )));
    }
    check_unused(&mut db, run).await?;
    db.delete_run(run.id, !run.finished && !forgets_replies).await?;
    db.insert_audit(actor.name(), None, &format!("deleted the run {name}"), now).await?;
    db.commit().await?;
    Ok(store.vacuum().await)
}

/// Nothing can rest on an unfinished run.
async fn check_unused(db: &mut Db, run: &RunSummary) -> Result<()> {
    if !run.finished {
        return Ok(());
    }
    let (name, studies) = (&run.name, users_of_run(db, &run.name).await?);
    if !studies.is_empty() {
        return Err(Error::invalid(format!(
            "the run \"{name}\" is used by {}, now or in a published version. Delete that first.",
            listed(studies.iter().map(|study| format!("the study `{study}`")))
        )));
    }
    if db.is_awaited_by_workbench(name).await? {
        return Err(Error::invalid(format!(
            "a workbench started the run \"{name}\" and has yet to take in its result. Open or delete that \
             workbench first."
        )));
    }
    Ok(())
}
