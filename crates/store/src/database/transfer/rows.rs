//! Reading and writing the rows and the id counter of any table.

use futures_util::TryStreamExt;
use serde_json::Value;
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::{Arguments, AssertSqlSafe, Row as _};
use tacit_base::error::{Error, Result};

use super::{ColumnType, TableSchema, TransferRow};
use crate::Backend;
use crate::database::direct::DirectConnection;
use crate::database::failure::db_error;

/// The sequence behind the identity column of the table `$1`, if it has one.
macro_rules! with_sequence {
    ($select:literal) => {
        concat!(
            $select,
            " FROM (SELECT CAST(pg_get_serial_sequence(quote_ident($1), attname) AS regclass) AS sequence
                FROM pg_attribute WHERE attrelid = to_regclass(quote_ident($1)) AND attidentity <> '') AS own"
        )
    };
}

impl DirectConnection {
    pub(super) async fn each_row(
        &mut self,
        table: &TableSchema,
        mut visit: impl FnMut(&TransferRow) -> Result<()>,
    ) -> Result<()> {
        let select = format!("SELECT {} FROM {}", table.quoted_columns(), table.quoted_name());
        let mut rows = sqlx::query(AssertSqlSafe(select)).fetch(&mut self.connection);
        while let Some(row) = rows.try_next().await.map_err(db_error)? {
            let values = table.columns.iter().enumerate().map(|(place, (_, kind))| kind.read(&row, place));
            visit(&values.collect::<sqlx::Result<TransferRow>>().map_err(db_error)?)?;
            // Rows may come without a pause, and an interruption must still be heard.
            tokio::task::coop::consume_budget().await;
        }
        Ok(())
    }

    /// With one statement.
    pub(super) async fn insert_rows(&mut self, table: &TableSchema, rows: Vec<TransferRow>) -> Result<()> {
        let misfit = || Error::invalid("a row does not fit the columns");
        let mut arguments = AnyArguments::default();
        let mut tuples = Vec::new();
        for row in rows {
            if row.len() != table.columns.len() {
                return Err(misfit());
            }
            let values = table.columns.iter().zip(row).map(|((_, kind), value)| match value {
                // A bound null has a type, which PostgreSQL would hold against the column's.
                Value::Null => Some("NULL".to_owned()),
                value => kind.bind(value, &mut arguments).map(|()| format!("${}", arguments.len())),
            });
            tuples.push(format!("({})", values.collect::<Option<Vec<_>>>().ok_or_else(misfit)?.join(", ")));
        }

        let name = table.quoted_name();
        let columns = table.quoted_columns();
        let insert = format!("INSERT INTO {name} ({columns}) VALUES {}", tuples.join(", "));
        let query = sqlx::query_with(AssertSqlSafe(insert), arguments).persistent(false);
        query.execute(&mut self.connection).await.map_err(db_error)?;
        Ok(())
    }

    /// The highest id ever given out. Its row may be gone, and the id must still not come again.
    pub(super) async fn last_id(&mut self, table: &TableSchema) -> Result<Option<i64>> {
        let select = match self.backend {
            Backend::Sqlite => "SELECT seq FROM sqlite_sequence WHERE name = $1",
            Backend::Postgres => with_sequence!("SELECT pg_sequence_last_value(sequence)"),
        };
        let last: Option<Option<i64>> = sqlx::query_scalar(select)
            .bind(&table.name)
            .fetch_optional(&mut self.connection)
            .await
            .map_err(db_error)?;
        Ok(last.flatten().filter(|&last| last > 0))
    }

    pub(super) async fn set_last_id(&mut self, table: &TableSchema, last: i64) -> Result<()> {
        let set = match self.backend {
            Backend::Sqlite => {
                let delete = sqlx::query("DELETE FROM sqlite_sequence WHERE name = $1").bind(&table.name);
                delete.execute(&mut self.connection).await.map_err(db_error)?;
                "INSERT INTO sqlite_sequence (name, seq) VALUES ($1, $2)"
            }
            Backend::Postgres => with_sequence!("SELECT setval(sequence, $2)"),
        };
        sqlx::query(set)
            .bind(&table.name)
            .bind(last)
            .execute(&mut self.connection)
            .await
            .map_err(db_error)?;
        Ok(())
    }
}

impl ColumnType {
    fn read(self, row: &AnyRow, place: usize) -> sqlx::Result<Value> {
        Ok(match self {
            Self::Integer => row.try_get::<Option<i64>, _>(place)?.into(),
            Self::Text => row.try_get::<Option<String>, _>(place)?.into(),
            Self::Real => match row.try_get::<Option<f64>, _>(place)? {
                // JSON has no number for infinity.
                Some(number) if !number.is_finite() => number.to_string().into(),
                // SQLite keeps no minus before a zero.
                number => number.map(|number| number + 0.0).into(),
            },
        })
    }

    /// `None` if the value is of another kind.
    fn bind(self, value: Value, arguments: &mut AnyArguments) -> Option<()> {
        let added = match (self, value) {
            (Self::Integer, Value::Number(number)) => arguments.add(number.as_i64()?),
            (Self::Real, Value::Number(number)) => arguments.add(number.as_f64()?),
            (Self::Real, Value::String(word)) => arguments.add(word.parse::<f64>().ok()?),
            (Self::Text, Value::String(text)) => arguments.add(text),
            _ => return None,
        };
        added.ok()
    }
}
