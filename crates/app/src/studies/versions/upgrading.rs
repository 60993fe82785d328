//! Works out, once, what a migration could not: the marks and revisions of studies published before it.

use tacit_base::error::Result;
use tacit_forms::definition::{DraftRevision, FileOrigin};
use tacit_store::Store;

use super::history::History;
use super::marking;
use super::marking::StandingChanges;

/// Gives the studies in which someone's standing has changed.
pub async fn upgrade_studies(store: &Store) -> Result<Vec<(String, StandingChanges)>> {
    let names = store.read().await?.studies_to_upgrade().await?;
    let mut changed = Vec::new();
    for name in names {
        let standings = upgrade(store, &name).await?;
        changed.extend((standings != StandingChanges::default()).then_some((name, standings)));
    }
    Ok(changed)
}

async fn upgrade(store: &Store, name: &str) -> Result<StandingChanges> {
    let mut db = store.write().await?;
    let id = db.study(name).await?.id;
    db.lock_study(id).await?;
    if !db.take_study_to_upgrade(id).await? {
        return Ok(StandingChanges::default());
    }

    // Who made these edits is not known, so any file is taken to have seen them.
    let publications = db.publications(id).await?;
    let latest = db.study(name).await?.draft;
    let mut before = None;
    for draft in publications.iter().map(|publication| &publication.draft).chain([&latest]) {
        if let Some(revision) =
            DraftRevision::between(before.replace(draft), draft, Some(&FileOrigin::default().shared()))
        {
            db.insert_draft_revision(id, &revision).await?;
        }
    }

    let mut standings = StandingChanges::default();
    if publications.len() > 1 {
        let history = History::load(&mut db, id).await?;
        standings = marking::mark(&mut db, id, &history, &history.lineage()).await?;
    }
    db.commit().await?;
    Ok(standings)
}
