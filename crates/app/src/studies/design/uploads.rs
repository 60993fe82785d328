//! Tables that were uploaded, for a study to ask about or for their ratings to be imported.

use jiff::{SignedDuration, Timestamp};
use tacit_base::error::{Error, Result};
use tacit_files::tabular;
use tacit_files::tabular::{Dialect, InputFile, WithNotes};
use tacit_forms::definition::Draft;
use tacit_items::item_table::ItemTable;
use tacit_store::Store;
use tacit_store::studies::Study;
use tacit_store::studies::item_tables::EncodedTable;

use super::sampling;
use crate::accounts::{Actor, Rank, Role};

/// How long an upload waits for a study to be made of it.
const UNCLAIMED_FOR: SignedDuration = SignedDuration::from_hours(24);

pub struct StoredTable {
    pub digest: String,
    pub table: ItemTable,
}

/// Stores a table of items for `study`, or with none for a study that is still to be made.
pub async fn upload_items(
    store: &Store,
    actor: Actor<'_>,
    study: Option<&Study>,
    file: InputFile<'_>,
    dialect: Dialect,
    now: Timestamp,
) -> Result<WithNotes<StoredTable>> {
    match study {
        Some(study) => actor.require_role(store, &study.name, Role::Organiser).await?,
        None => actor.require_rank(Rank::Researcher)?,
    }
    let WithNotes { value: table, notes } = tabular::items::read(file.name, file.bytes, dialect)?;
    Ok(WithNotes { value: keep(store, table, now).await?, notes })
}

/// Stores a table of ratings while the organiser checks how it is read.
pub async fn upload_ratings(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    file: InputFile<'_>,
    dialect: Dialect,
    now: Timestamp,
) -> Result<StoredTable> {
    actor.require_role(store, &study.name, Role::Organiser).await?;
    let frame = tabular::ratings::open(file, dialect)?;
    keep(store, frame.to_item_table(), now).await
}

/// Stores a table until a study is made of it, or for a day.
pub(crate) async fn keep(store: &Store, table: ItemTable, now: Timestamp) -> Result<StoredTable> {
    let encoded = EncodedTable::new(&table)?;
    let mut db = store.write().await?;
    db.delete_unclaimed_item_tables(now.checked_sub(UNCLAIMED_FOR).map_err(Error::internal)?).await?;
    let digest = db.insert_item_table(encoded, now).await?;
    db.commit().await?;
    Ok(StoredTable { digest, table })
}

pub async fn fetch(store: &Store, digest: &str) -> Result<StoredTable> {
    Ok(StoredTable { table: store.read().await?.item_table(digest).await?, digest: digest.to_owned() })
}

/// The rows that a study of a table asks people about.
pub async fn load_table(store: &Store, draft: &Draft) -> Result<StoredTable> {
    match sampling::draw(store, draft).await?.zip(draft.table.clone()) {
        Some((draw, digest)) => Ok(StoredTable { digest, table: draw.table }),
        None => load_whole_table(store, draft).await,
    }
}

/// With the rows that a sample leaves out.
pub async fn load_whole_table(store: &Store, draft: &Draft) -> Result<StoredTable> {
    let none = || Error::not_found(format!("`{}` is no study of a table.", draft.definition.name));
    fetch(store, draft.table.as_deref().ok_or_else(none)?).await
}

/// Deletes an upload. Of two who try at once, one is told that it is gone.
pub(crate) async fn take(store: &Store, digest: &str) -> Result<()> {
    let mut db = store.write().await?;
    match db.lock_item_tables().await?.into_iter().find(|(stored, _)| stored == digest) {
        Some((_, false)) => db.delete_item_table(digest).await?,
        // A study has the very same table.
        Some((_, true)) => {}
        None => return Err(Error::not_found("the upload is gone.")),
    }
    db.commit().await
}
