//! A database as it stood at one moment. It is never migrated or written to.

use std::path::Path;

use sqlx::AssertSqlSafe;
use tacit_base::error::{Error, Result};

use super::{TableSchema, TransferRow, tables_after};
use crate::database::direct::DirectConnection;
use crate::database::failure::db_error;
use crate::database::failure::is_busy;
use crate::database::migrations::RECORD;
use crate::{Backend, DatabaseLocation};

pub struct TransferSource {
    direct: DirectConnection,
    pub migrations: Vec<i64>,
    pub tables: Vec<TableSchema>,
    /// The names of tables that Tacit did not make.
    pub foreign_tables: Vec<String>,
}

impl TransferSource {
    /// Others go on reading and writing, unhindered and unseen.
    pub async fn snapshot(location: &DatabaseLocation) -> Result<Self> {
        let mut direct = DirectConnection::open_existing(location).await?;
        let begin = match direct.backend {
            Backend::Sqlite => "BEGIN",
            Backend::Postgres => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
        };
        direct.run(begin).await?;
        Self::from_connection(direct).await
    }

    /// The folder's SQLite database, which nobody else has open or can open until this is closed.
    pub async fn alone(folder: &Path) -> Result<Self> {
        let mut direct =
            DirectConnection::open_existing(&DatabaseLocation::Folder(folder.to_owned())).await?;
        match direct.run("PRAGMA busy_timeout = 1000; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE").await
        {
            Err(error) if is_busy(&error) => Err(Error::invalid(format!(
                "a server or another command has the database in {} open, and what it wrote from now on \
                 would be left behind. Stop it, then try again.",
                folder.display()
            ))),
            Err(error) => Err(error),
            Ok(()) => Self::from_connection(direct).await,
        }
    }

    async fn from_connection(mut direct: DirectConnection) -> Result<Self> {
        let migrations = match direct.applied().await {
            Ok(migrations) if !migrations.is_empty() => migrations,
            refused => {
                direct.close().await;
                let empty = || Error::invalid("this database holds nothing of Tacit's. Name the right one.");
                return Err(refused.err().unwrap_or_else(empty));
            }
        };
        let tables = tables_after(&migrations).await?;
        let mut foreign_tables = direct.table_names().await?;
        foreign_tables.retain(|name| name != RECORD && tables.iter().all(|table| table.name != *name));
        Ok(Self { direct, migrations, tables, foreign_tables })
    }

    /// In all tables together.
    pub async fn count_rows(&mut self) -> Result<usize> {
        let mut total = 0;
        for table in &self.tables {
            let select = AssertSqlSafe(format!("SELECT COUNT(*) FROM {}", table.quoted_name()));
            let count: i64 =
                sqlx::query_scalar(select).fetch_one(&mut self.direct.connection).await.map_err(db_error)?;
            total += count as usize;
        }
        Ok(total)
    }

    pub async fn each_row(
        &mut self,
        table: &TableSchema,
        visit: impl FnMut(&TransferRow) -> Result<()>,
    ) -> Result<()> {
        self.direct.each_row(table, visit).await
    }

    /// The highest id that the table has ever given out.
    pub async fn last_id(&mut self, table: &TableSchema) -> Result<Option<i64>> {
        self.direct.last_id(table).await
    }

    pub async fn close(self) {
        self.direct.close().await;
    }
}
