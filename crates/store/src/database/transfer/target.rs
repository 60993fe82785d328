//! A new database as it is being filled. Until it is committed nobody sees it, and dropping it leaves
//! nothing: on PostgreSQL it is one transaction, and on SQLite a file under another name.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tacit_base::disk::partial_file::PartialFile;
use tacit_base::disk::private_file;
use tacit_base::disk::sqlite_files::SQLITE_FILE;
use tacit_base::error::{Error, Remedy, Result};

use super::{TableSchema, TransferRow, known_migrations, tables_after};
use crate::database::direct::DirectConnection;
use crate::database::failure::db_error;
use crate::{Backend, DatabaseLocation};

/// Bounds on one INSERT.
const BATCH_VALUES: usize = 500;
const BATCH_BYTES: usize = 1 << 20;

pub struct TransferTarget {
    direct: DirectConnection,
    pub tables: Vec<TableSchema>,
    /// PostgreSQL's foreign keys are taken off during the load. These statements put them back.
    foreign_keys: Vec<String>,
    batch: InsertBatch,
    file: Option<PartialFile>,
    /// Last, as it must be empty when it is dropped.
    _folder: Option<FolderGuard>,
}

#[derive(Default)]
struct InsertBatch {
    rows: Vec<TransferRow>,
    bytes: usize,
}

/// Goes again if nothing has been left in it.
struct FolderGuard(PathBuf);

impl TransferTarget {
    /// With the tables of `migrations`, all empty. A place that holds a database already is refused.
    pub async fn create(location: &DatabaseLocation, migrations: &[i64]) -> Result<Self> {
        let DatabaseLocation::Folder(folder) = location else {
            return Self::prepare(DirectConnection::open(location).await?, migrations).await;
        };
        refuse_occupied(folder)?;
        let made = (!folder.exists()).then(|| FolderGuard(folder.clone()));
        private_file::create_folder(folder).map_err(Error::at(folder))?;
        let (file, _) = PartialFile::create(&folder.join(SQLITE_FILE))?;
        let prepared = Self::prepare(DirectConnection::sqlite(file.path()).await?, migrations).await?;
        Ok(Self { file: Some(file), _folder: made, ..prepared })
    }

    /// For a rehearsal: nothing is left of it, committed or not.
    pub async fn temporary(migrations: &[i64]) -> Result<Self> {
        Self::prepare(DirectConnection::temporary().await?, migrations).await
    }

    async fn prepare(mut direct: DirectConnection, migrations: &[i64]) -> Result<Self> {
        if direct.backend == Backend::Sqlite {
            direct.run("PRAGMA journal_mode = MEMORY; PRAGMA foreign_keys = OFF").await?;
        }
        direct.begin_migrating().await?;
        if !direct.table_names().await?.is_empty() {
            return Err(Error::invalid(
                "that PostgreSQL database has tables already, and Tacit never overwrites any. Make an empty \
                 one with `createdb`, and start no server on it until this is done.",
            ));
        }

        direct.migrate(migrations).await?;
        let tables = tables_after(migrations).await?;
        let foreign_keys = direct.drop_foreign_keys().await?;
        // A migration may have put in rows that the copy has too.
        for table in &tables {
            direct.run(format!("DELETE FROM {}", table.quoted_name())).await?;
        }
        Ok(Self { direct, tables, foreign_keys, batch: InsertBatch::default(), file: None, _folder: None })
    }

    /// A table's rows come together, and [`Self::end_table`] follows them.
    pub async fn insert(&mut self, table: &TableSchema, row: TransferRow) -> Result<()> {
        self.batch.bytes += row.iter().filter_map(Value::as_str).map(str::len).sum::<usize>();
        self.batch.rows.push(row);
        let values = self.batch.rows.len() * table.columns.len();
        if values >= BATCH_VALUES || self.batch.bytes >= BATCH_BYTES {
            self.flush(table).await
        } else {
            Ok(())
        }
    }

    /// New rows will get ids above `last_id`.
    pub async fn end_table(&mut self, table: &TableSchema, last_id: Option<i64>) -> Result<()> {
        self.flush(table).await?;
        match last_id {
            Some(last) => self.direct.set_last_id(table, last).await,
            None => Ok(()),
        }
    }

    async fn flush(&mut self, table: &TableSchema) -> Result<()> {
        let InsertBatch { rows, .. } = std::mem::take(&mut self.batch);
        if rows.is_empty() {
            return Ok(());
        }
        let inserted = self.direct.insert_rows(table, rows).await;
        inserted.map_err(|error| Error::invalid(format!("cannot load the table {}: {error}.", table.name)))
    }

    pub async fn each_row(
        &mut self,
        table: &TableSchema,
        visit: impl FnMut(&TransferRow) -> Result<()>,
    ) -> Result<()> {
        self.direct.each_row(table, visit).await
    }

    /// After the last table: fails if any row refers to one that is not there. Then applies the migrations
    /// that came after the copy was made.
    pub async fn complete(&mut self) -> Result<()> {
        let dangling =
            |cause: String| Error::invalid(format!("rows refer to others that are missing ({cause})."));
        for add in &self.foreign_keys {
            self.direct.run(add.as_str()).await.map_err(|error| dangling(error.to_string()))?;
        }

        if self.direct.backend == Backend::Sqlite {
            let check = "SELECT \"table\" || ' to ' || parent FROM pragma_foreign_key_check LIMIT 1";
            if let Some(tables) = self.direct.texts(check).await?.pop() {
                return Err(dangling(format!("from {tables}")));
            }
            // Migrations may rely on cascades, which cannot be turned on within a transaction.
            self.direct.run("COMMIT; PRAGMA foreign_keys = ON; BEGIN").await?;
        }

        self.direct.migrate(&known_migrations()?).await?;
        if self.direct.backend == Backend::Postgres {
            // Without statistics the first queries would be planned for empty tables.
            for table in self.direct.table_names().await? {
                self.direct.run(format!("ANALYZE \"{table}\"")).await?;
            }
        }
        Ok(())
    }

    pub async fn commit(mut self) -> Result<()> {
        self.direct.run("COMMIT").await?;
        self.direct.close().await;
        self.file.map_or(Ok(()), PartialFile::finish)
    }
}

impl DirectConnection {
    /// So that tables can be loaded in any order. Gives the statements that add the keys again.
    async fn drop_foreign_keys(&mut self) -> Result<Vec<String>> {
        if self.backend == Backend::Sqlite {
            return Ok(Vec::new());
        }
        let select =
            "SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', CAST(conrelid AS regclass), conname),
                format('ALTER TABLE %s ADD CONSTRAINT %I %s', CAST(conrelid AS regclass), conname,
                    pg_get_constraintdef(oid))
            FROM pg_constraint WHERE contype = 'f'
                AND connamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())";
        let keys: Vec<(String, String)> =
            sqlx::query_as(select).fetch_all(&mut self.connection).await.map_err(db_error)?;
        let (drops, adds): (Vec<_>, Vec<_>) = keys.into_iter().unzip();
        self.run(drops.join("; ")).await.map(|()| adds)
    }
}

/// SQLite would apply a log left by another database to the new one.
fn refuse_occupied(folder: &Path) -> Result<()> {
    let files = ["", "-wal", "-journal"].map(|ending| folder.join(format!("{SQLITE_FILE}{ending}")));
    match files.iter().find(|file| file.exists()) {
        None => Ok(()),
        Some(file) => {
            Err(Error::invalid(format!("{} exists, and Tacit never overwrites a database.", file.display()))
                .with_remedy(Remedy::NewDataFolder))
        }
    }
}

impl Drop for FolderGuard {
    fn drop(&mut self) {
        std::fs::remove_dir(&self.0).ok();
    }
}
