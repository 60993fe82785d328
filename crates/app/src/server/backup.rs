//! Backing up, restoring, and moving to PostgreSQL, which is one after the other.

mod file;
mod fingerprint;
mod progress;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::path::Path;

use jiff::Timestamp;
pub use progress::BackupProgress;
use serde::Serialize;
use tacit_base::disk::out_file;
use tacit_base::disk::partial_file::PartialFile;
use tacit_base::error::{Error, Remedy, Result};
use tacit_base::process::shutdown::ShutdownSignal;
use tacit_base::text::words::listed;
use tacit_store::DatabaseLocation;
use tacit_store::database::transfer;
use tacit_store::database::transfer::{TableSchema, TransferSource, TransferTarget};

use self::file::{BackupHeader, BackupReader, BackupWriter, TableEnd, TableLine};
use self::fingerprint::Fingerprint;
use crate::accounts::{Actor, Rank};

/// Left in a data folder whose database was moved.
const MOVED_NOTE: &str = "moved-to-postgresql.txt";

/// What a backup holds.
#[derive(Debug, Serialize)]
pub struct BackupContents {
    #[serde(flatten)]
    pub header: BackupHeader,
    pub tables: Vec<CopiedTable>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct CopiedTable {
    #[serde(rename = "name", serialize_with = "name_of")]
    pub table: TableSchema,
    #[serde(flatten)]
    pub end: TableEnd,
}

pub struct MadeBackup {
    pub contents: BackupContents,
    /// Why it is not in the audit log. A backup matters most when the database can no longer be written to.
    pub audit_failure: Option<Error>,
}

/// With `replace`, an earlier backup at `path` gives way once the new one is whole.
pub async fn make(
    location: &DatabaseLocation,
    actor: Actor<'_>,
    path: &Path,
    replace: bool,
    progress: &BackupProgress,
    stop: &ShutdownSignal,
) -> Result<MadeBackup> {
    actor.require_rank(Rank::Administrator)?;
    if let DatabaseLocation::Folder(folder) = location {
        refuse_if_moved(folder)?;
    }
    check_destination(path, replace)?;

    let (partial, file) = PartialFile::create(path)?;
    let mut source = stop.may_interrupt(TransferSource::snapshot(location)).await?;
    let contents = stop.may_interrupt(write(&mut source, &file, path, progress)).await?;
    source.close().await;

    file.sync_all().map_err(Error::at(path))?;
    if replace {
        partial.replace()?;
    } else {
        partial.finish()?;
    }

    let audited = location.insert_audit(actor.name(), "made a backup", Timestamp::now()).await;
    Ok(MadeBackup { contents, audit_failure: audited.err() })
}

/// Into a place that holds no database yet. With no `location` it does the same work and keeps nothing.
pub async fn restore(
    actor: Actor<'_>,
    path: &Path,
    location: Option<&DatabaseLocation>,
    progress: &BackupProgress,
    stop: &ShutdownSignal,
) -> Result<BackupContents> {
    actor.require_rank(Rank::Administrator)?;

    let file = File::open(path).map_err(Error::at(path))?;
    let loading = async {
        let contents = read_through(&file, path, progress).await?;
        let mut target = match location {
            Some(location) => TransferTarget::create(location, &contents.header.migrations).await?,
            None => TransferTarget::temporary(&contents.header.migrations).await?,
        };
        load(&mut target, &file, path, &contents, progress).await?;
        Ok((target, contents))
    };
    let (target, contents) = stop.may_interrupt(loading).await?;
    target.commit().await.map(|()| contents)
}

/// The SQLite database stays as it is, beside a note that keeps servers from starting on it.
pub async fn move_to_postgres(
    actor: Actor<'_>,
    folder: &Path,
    url: &str,
    progress: &BackupProgress,
    stop: &ShutdownSignal,
) -> Result<BackupContents> {
    actor.require_rank(Rank::Administrator)?;
    refuse_if_moved(folder)?;

    let mut source = TransferSource::alone(folder).await?;
    let copying = async {
        let location = DatabaseLocation::Postgres { url: url.to_owned() };
        let mut target = TransferTarget::create(&location, &source.migrations).await?;
        // Without a name the file lasts while it is open, so not even a kill leaves it behind.
        let (_, file) = PartialFile::create(&folder.join("moving"))?;
        let contents = write(&mut source, &file, folder, progress).await?;
        load(&mut target, &file, folder, &contents, progress).await?;
        Ok((target, contents))
    };
    let (target, contents) = stop.may_interrupt(copying).await?;

    // The note comes first: there is no moment at which both databases can be served.
    let note = folder.join(MOVED_NOTE);
    let words = format!(
        "This database was moved to PostgreSQL at {:.0}.\nTo use it again, as it was then, delete this file.\n",
        contents.header.made_at
    );
    let committed = match std::fs::write(&note, words) {
        Ok(()) => target.commit().await,
        Err(error) => Err(Error::at(&note)(error)),
    };
    if committed.is_err() {
        std::fs::remove_file(&note).ok();
    }

    source.close().await;
    committed.map(|()| contents)
}

pub fn refuse_if_moved(folder: &Path) -> Result<()> {
    let note = folder.join(MOVED_NOTE);
    if !note.exists() {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "the database in {} was moved to PostgreSQL. Set TACIT_DATABASE_URL. To go back to this older \
         copy, delete {}.",
        folder.display(),
        note.display()
    )))
}

fn check_destination(path: &Path, replace: bool) -> Result<()> {
    out_file::refuse_database(path)?;
    if !path.exists() {
        return Ok(());
    }

    let shown = path.display();
    if !file::is_backup(path) {
        return Err(Error::invalid(format!("{shown} exists, and is not a backup. Choose another name.")));
    }
    if !replace {
        return Err(Error::invalid(format!("{shown} exists.")).with_remedy(Remedy::ReplaceBackup));
    }
    Ok(())
}

async fn write(
    source: &mut TransferSource,
    file: &File,
    path: &Path,
    progress: &BackupProgress,
) -> Result<BackupContents> {
    if !source.foreign_tables.is_empty() {
        tracing::warn!("left out tables that Tacit did not make: {}", listed(&source.foreign_tables));
    }
    progress.begin("Copying", source.count_rows().await?);
    let header = BackupHeader::new(source.migrations.clone(), Timestamp::now());

    let mut writer = BackupWriter::begin(file, path, &header)?;
    let mut tables = Vec::new();
    for table in source.tables.clone() {
        writer.begin_table(&table)?;
        source.each_row(&table, |row| writer.row(row).map(|()| progress.advance(1))).await?;
        let end = writer.end_table(source.last_id(&table).await?)?;
        tables.push(CopiedTable { table, end });
    }
    writer.end().map(|()| BackupContents { header, tables })
}

/// Checks every count and digest in the file, before any database is touched.
async fn read_through(file: &File, path: &Path, progress: &BackupProgress) -> Result<BackupContents> {
    progress.begin("Reading", file.metadata().map_err(Error::at(path))?.len() as usize);

    let (mut reader, header) = BackupReader::begin(file, path)?;
    let mut tables = Vec::new();
    while let Some(table) = reader.next_table()? {
        let end = loop {
            match reader.next_piece()? {
                TableLine::Row(line) => progress.advance(line.len()),
                TableLine::End(end) => break end,
            }
            tokio::task::coop::consume_budget().await;
        };
        tables.push(CopiedTable { table, end });
    }

    let known = transfer::known_migrations()?;
    if header.migrations.iter().any(|migration| !known.contains(migration)) {
        return Err(file::newer(path));
    }
    Ok(BackupContents { header, tables })
}

/// Fills `target`, and proves from what it then holds that it is `contents`.
async fn load(
    target: &mut TransferTarget,
    file: &File,
    path: &Path,
    contents: &BackupContents,
    progress: &BackupProgress,
) -> Result<()> {
    // Past this check, the names in the file are our own and may stand in SQL.
    if !contents.tables.iter().map(|copied| &copied.table).eq(&target.tables) {
        return Err(file::damaged(path, "its tables are not those of its version"));
    }

    progress.begin("Loading", contents.rows());
    let (mut reader, _) = BackupReader::begin(file, path)?;
    for CopiedTable { table, end } in &contents.tables {
        reader.next_table()?;
        while let TableLine::Row(line) = reader.next_piece()? {
            let row = serde_json::from_slice(line).map_err(|_| file::damaged(path, "a row is not JSON"))?;
            target.insert(table, row).await?;
            progress.advance(1);
        }
        target.end_table(table, end.last_id).await?;
    }

    progress.begin("Comparing", contents.rows());
    for CopiedTable { table, end } in &contents.tables {
        let mut found = Fingerprint::default();
        let add = |row: &_| {
            found.add(&file::line(row)?);
            progress.advance(1);
            Ok(())
        };
        target.each_row(table, add).await?;
        if !end.matches(&found) {
            let name = &table.name;
            return Err(Error::internal(format!("the table {name} came out changed, so nothing was kept.")));
        }
    }
    target.complete().await
}

impl BackupContents {
    pub fn rows(&self) -> usize {
        self.tables.iter().map(|copied| copied.end.rows).sum()
    }

    pub fn rows_of(&self, table: &str) -> usize {
        self.tables.iter().find(|copied| copied.table.name == table).map_or(0, |copied| copied.end.rows)
    }
}

fn name_of<S: serde::Serializer>(table: &TableSchema, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&table.name)
}
