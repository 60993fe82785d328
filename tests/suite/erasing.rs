//! Deleting studies and runs, erasing people, and purging their ids.

mod pages;
mod people;
mod runs;
mod studies;
mod tables;

use sqlx::{AssertSqlSafe, Connection};
use tacit_harness::database::{connect, postgres_url};
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HtmlPage;

use crate::participant::PilotFixture;
use crate::participant::privacy::is_on_disk;

/// A participant of `pilot`, whose cohort takes worker ids.
struct CrowdWorker {
    pseudonym: String,
    last_page: HtmlPage,
}

impl CrowdWorker {
    /// Types `words` into every box.
    async fn finishes(pilot: &PilotFixture, id: &str, words: &str) -> Self {
        let first = pilot.start_at(&format!("{}?worker_id={id}", pilot.link())).await;
        let last_page = pilot.finish(first, words).await;
        let sitting = pilot.sittings().into_iter().find(|sitting| sitting["recruitment_id"] == id).unwrap();
        Self { pseudonym: sitting["participant"].as_str().unwrap().to_owned(), last_page }
    }

    fn code(&self) -> String {
        self.last_page.completion_code().unwrap()
    }
}

/// Whether `text` is in any byte of SQLite's files, or in any row on PostgreSQL.
async fn is_stored(tacit: &Tacit, text: &str) -> bool {
    if postgres_url(tacit).is_none() {
        return is_on_disk(&tacit.folder().join("tacit-data"), text);
    }
    for table in table_names(tacit).await {
        let rows = texts(tacit, &format!("SELECT CAST(whole AS TEXT) FROM {table} AS whole")).await;
        if rows.iter().any(|row| row.contains(text)) {
            return true;
        }
    }
    false
}

async fn table_names(tacit: &Tacit) -> Vec<String> {
    let select = match postgres_url(tacit) {
        Some(_) => "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = current_schema()",
        None => "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'",
    };
    texts(tacit, select).await
}

/// Asked of the database behind Tacit's back.
async fn texts(tacit: &Tacit, select: &str) -> Vec<String> {
    let mut connection = connect(tacit).await;
    let texts = sqlx::query_scalar(AssertSqlSafe(select)).fetch_all(&mut connection).await.unwrap();
    connection.close().await.unwrap();
    texts
}

fn close_and_delete(tacit: &Tacit, study: &str) -> serde_json::Value {
    tacit.ok(&["study", "close", study, "--now"]);
    tacit.json(&["study", "delete", study, "--yes"])
}

/// The newest entry of the audit log.
fn last_logged(tacit: &Tacit) -> String {
    let entry = &tacit.json(&["audit"])[0];
    format!("{} {}", entry["actor"].as_str().unwrap(), entry["action"].as_str().unwrap())
}
