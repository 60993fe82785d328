//! Single statements, run behind Tacit's back.

use sqlx::{AssertSqlSafe, Connection, Executor};
use tacit_harness::database::{connect, postgres_url};
use tacit_harness::tacit::Tacit;

pub async fn execute(tacit: &Tacit, statements: &str) {
    let mut connection = connect(tacit).await;
    connection.execute(AssertSqlSafe(statements)).await.unwrap();
    connection.close().await.unwrap();
}

pub async fn number(tacit: &Tacit, select: &str) -> i64 {
    let mut connection = connect(tacit).await;
    let number = sqlx::query_scalar(AssertSqlSafe(select)).fetch_one(&mut connection).await.unwrap();
    connection.close().await.unwrap();
    number
}

/// Whether there is neither a data folder nor a table.
pub async fn is_absent(tacit: &Tacit) -> bool {
    match postgres_url(tacit) {
        Some(_) => {
            number(tacit, "SELECT COUNT(*) FROM pg_tables WHERE schemaname = current_schema()").await == 0
        }
        None => !tacit.folder().join("tacit-data").exists(),
    }
}
