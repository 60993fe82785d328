//! Works out, once, what a migration could not: the marks and revisions of studies published before it.

use tacit_base::error::Result;
use tacit_forms::definition::{Origin, Revision};
use tacit_store::Store;

use super::history::History;
use super::marking;
use super::marking::Remarked;

/// Gives the studies in which someone's standing has changed.
pub async fn catch_up(store: &Store) -> Result<Vec<(String, Remarked)>> {
    let (names, mut changed) = (store.read().await?.studies_to_upgrade().await?, Vec::new());
    for name in names {
        let remarked = upgrade(store, &name).await?;
        changed.extend((remarked != Remarked::default()).then_some((name, remarked)));
    }
    Ok(changed)
}

async fn upgrade(store: &Store, name: &str) -> Result<Remarked> {
    let mut db = store.write().await?;
    let id = db.study(name).await?.id;
    db.lock_study(id).await?;
    if !db.take_study_to_upgrade(id).await? {
        return Ok(Remarked::default());
    }

    // Who made these edits is not known, so any file is taken to have seen them.
    let (publications, latest) = (db.publications(id).await?, db.study(name).await?.draft);
    let mut before = None;
    for draft in publications.iter().map(|publication| &publication.draft).chain([&latest]) {
        if let Some(revision) =
            Revision::between(before.replace(draft), draft, Some(&Origin::default().shared()))
        {
            db.insert_draft_revision(id, &revision).await?;
        }
    }

    let mut remarked = Remarked::default();
    if publications.len() > 1 {
        let history = History::load(&mut db, id).await?;
        remarked = marking::mark(&mut db, id, &history, &history.lineage()).await?;
    }
    db.commit().await?;
    Ok(remarked)
}
