//! Deleting a run that no study uses.

use std::collections::BTreeSet;

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::listed;
use tacit_store::jobs::JobSubject;
use tacit_store::runs::RunSummary;
use tacit_store::{Db, DeletionTraces, Store};

use super::control::busy;
use crate::accounts::{Actor, Rank};

/// A run has no owner, so a finished one is left to administrators.
pub fn require_may_delete(actor: Actor<'_>, run: &RunSummary) -> Result<()> {
    actor.require_rank(if run.finished { Rank::Administrator } else { Rank::Researcher })
}

/// The run, unless [`delete`] would refuse it.
pub async fn deletable(store: &Store, name: &str) -> Result<RunSummary> {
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
    require_may_delete(actor, run)?;
    let name = &run.name;
    let mut db = store.write().await?;
    if db.lock_run(name).await? != Some((run.id, run.finished)) {
        return Err(Error::invalid(format!(
            "the run \"{name}\" has just finished or been deleted, so nothing was changed. Look at it again."
        )));
    }
    check_unused(&mut db, run).await?;

    db.delete_run(run.id, !run.finished && !forgets_replies).await?;
    actor.record(&mut db, None, &format!("deleted the run {name}"), now).await?;
    db.commit().await?;
    Ok(store.vacuum().await)
}

/// An unfinished run may be being worked on, and only a finished one can have anything rest on it.
async fn check_unused(db: &mut Db, run: &RunSummary) -> Result<()> {
    let name = &run.name;
    if !run.finished {
        let is_held = db.job(JobSubject::Run(run.id)).await?.is_some_and(|job| job.is_held());
        return if is_held { Err(Error::invalid(busy(name))) } else { Ok(()) };
    }

    let mut drafts = db.all_drafts().await?;
    drafts.retain(|(_, draft)| draft.definition.runs.contains(name));
    let studies: BTreeSet<String> = drafts.into_iter().map(|(study, _)| study).collect();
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
