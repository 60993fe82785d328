//! Every row of every table, out of one database and into another of either kind.
//!
//! Nothing here names a table: the migrations that a database has had say which are Tacit's.

mod rows;
mod source;
mod target;

use serde::{Deserialize, Serialize};
pub use source::TransferSource;
use tacit_base::error::{Error, Result};
pub use target::TransferTarget;

use crate::database::direct::DirectConnection;
use crate::database::failure::db_error;
use crate::database::migrations::RECORD;
pub use crate::database::migrations::known as known_migrations;

/// A value for each column: null, a number or a text.
pub type TransferRow = Vec<serde_json::Value>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TableSchema {
    pub name: String,
    columns: Vec<(String, ColumnType)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ColumnType {
    Integer,
    Real,
    Text,
}

/// The tables that `migrations` make, by name. SQLite is asked, as both kinds of database have the same.
async fn tables_after(migrations: &[i64]) -> Result<Vec<TableSchema>> {
    let mut model = DirectConnection::temporary().await?;
    model.migrate(migrations).await?;
    let mut tables = Vec::new();
    for name in model.table_names().await?.into_iter().filter(|name| name != RECORD) {
        let select = sqlx::query_as("SELECT name, type FROM pragma_table_info($1) ORDER BY cid");
        let declared: Vec<(String, String)> =
            select.bind(&name).fetch_all(&mut model.connection).await.map_err(db_error)?;
        let columns = declared
            .into_iter()
            .map(|(column, declared)| Ok((column, ColumnType::from_declared(&declared)?)));
        tables.push(TableSchema { name, columns: columns.collect::<Result<_>>()? });
    }
    model.close().await;
    Ok(tables)
}

impl ColumnType {
    fn from_declared(declared: &str) -> Result<Self> {
        match declared {
            "BIGINT" | "INTEGER" => Ok(Self::Integer),
            "DOUBLE PRECISION" => Ok(Self::Real),
            "TEXT" => Ok(Self::Text),
            _ => Err(Error::internal(format!("a column of type {declared} cannot be copied"))),
        }
    }
}

impl TableSchema {
    fn quoted_name(&self) -> String {
        format!("\"{}\"", self.name)
    }

    fn quoted_columns(&self) -> String {
        self.columns.iter().map(|(name, _)| format!("\"{name}\"")).collect::<Vec<_>>().join(", ")
    }
}
