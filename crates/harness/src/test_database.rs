//! An empty database for one test: SQLite, or PostgreSQL when `TACIT_TEST_POSTGRES` holds a server's URL.

use std::sync::atomic::{AtomicU32, Ordering};

use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};

pub struct TestDatabase {
    pub folder: tempfile::TempDir,
    pub postgres_url: Option<String>,
}

impl TestDatabase {
    pub async fn new() -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let postgres_url = match std::env::var("TACIT_TEST_POSTGRES") {
            Ok(server) => Some(create_schema(&server).await),
            Err(_) => None,
        };
        Self { folder, postgres_url }
    }
}

/// A schema of its own is as good as a database of its own, and much quicker to make.
async fn create_schema(server: &str) -> String {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let schema = format!("test_{}_{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
    let mut connection = PgConnection::connect(server).await.expect("TACIT_TEST_POSTGRES names a server");
    let create = format!("DROP SCHEMA IF EXISTS {schema} CASCADE; CREATE SCHEMA {schema}");
    connection.execute(AssertSqlSafe(create)).await.expect("the schema is created");
    let separator = if server.contains('?') { '&' } else { '?' };
    format!("{server}{separator}options=-csearch_path%3D{schema}")
}
