//! `tacit backup` and `tacit restore`.

use std::os::unix::fs::PermissionsExt;

use serde_json::Value;
use sqlx::Executor;
use tacit_harness::console_client::{ADMINISTRATOR, PASSWORD, submit_in_new_browser};
use tacit_harness::database::{self, postgres_url};
use tacit_harness::process::Process;
use tacit_harness::tacit::{Tacit, has_partial_file};
use tacit_harness::visitor::HttpClient;

use super::sql::{execute, is_absent, number};
use super::{enter, eventually, finish, publish};
use crate::participant::answers;

const MANY: u64 = 20_000;

/// A study with one sitting finished and one begun, and somebody signed in to the console.
pub struct BackupFixture {
    link: String,
    unfinished: String,
    organiser: HttpClient,
    results: [String; 2],
}

impl BackupFixture {
    pub async fn begin(tacit: &Tacit) -> (Self, Process) {
        let (link, server, visitor) = (publish(tacit, ""), Process::serve(tacit, &[]), HttpClient::new());
        finish(&visitor, enter(&visitor, &server.at(&link)).await, "Zoë's \"kite\" \\ 🪁").await;
        let first = enter(&visitor, &server.at(&link)).await;
        let unfinished = visitor.submit(&first, &answers(&first, "")).await.url.path().to_owned();
        let account = [("name", "Test"), ("email", ADMINISTRATOR), ("password", PASSWORD)];
        let cookie = submit_in_new_browser(server.says("set_up_link"), &account).await.cookies.pop();
        (
            Self { link, unfinished, organiser: HttpClient { cookie, ..visitor }, results: results(tacit) },
            server,
        )
    }

    pub async fn goes_on_in(&self, tacit: &Tacit) {
        assert_eq!(results(tacit), self.results);
        let (server, visitor) = (Process::serve(tacit, &[]), HttpClient::new());
        let resumed = visitor.get(server.at(&self.unfinished)).await;
        assert!(!resumed.redirected);
        assert_eq!(resumed.status, 200);
        finish(&visitor, resumed, "resumed").await;
        assert_eq!(enter(&visitor, &server.at(&self.link)).await.status, 200);
        assert_eq!(number(tacit, "SELECT MAX(id) FROM sittings").await, 3);
        let dashboard = self.organiser.get(server.at("/console/study/pilot")).await;
        assert!(!dashboard.redirected, "{}", dashboard.body);
        assert!(dashboard.says("Pilot"), "{}", dashboard.body);
    }
}

fn results(tacit: &Tacit) -> [String; 2] {
    [&["export", "pilot"][..], &["report", "pilot", "--json"]].map(|command| tacit.ok(command))
}

/// Gives the file's whole path.
pub fn back_up(tacit: &Tacit) -> String {
    tacit.ok(&["backup", "copy.backup"]);
    tacit.folder().join("copy.backup").to_str().unwrap().to_owned()
}

async fn with_tables(tacit: Tacit) -> Tacit {
    Process::serve(&tacit, &[]).terminate();
    tacit
}

async fn with_many_rows() -> Tacit {
    let tacit = with_tables(Tacit::new().await).await;
    let numbers =
        format!("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {MANY})");
    execute(
        &tacit,
        &format!("{numbers} INSERT INTO audit (happened_at, actor, action) SELECT i, 'a', 'b' FROM n"),
    )
    .await;
    tacit
}

fn rows_of(contents: &Value, table: &str) -> u64 {
    contents["tables"].as_array().unwrap().iter().find(|it| it["name"] == table).unwrap()["rows"]
        .as_u64()
        .unwrap()
}

#[tokio::test]
async fn fieldwork_goes_on_from_a_backup_made_while_serving() {
    let (old, new) = (Tacit::new().await, Tacit::new().await);
    let (fieldwork, _server) = BackupFixture::begin(&old).await;
    let made = old.output(&["backup", "first.backup"]);
    assert!(String::from_utf8_lossy(&made.stdout).contains("Only you may read"));
    assert!(made.stderr.is_empty());
    let file = back_up(&old);
    assert_eq!(std::fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);

    assert!(new.ok(&["restore", &file, "--check"]).contains("is whole: 1 study, 2 sittings and 1 run"));
    assert!(is_absent(&new).await);
    new.ok(&["restore", &file]);
    fieldwork.goes_on_in(&new).await;
}

#[tokio::test]
async fn odd_values_and_the_ids_of_deleted_rows_survive_between_kinds_of_database() {
    let (first, second, third) =
        (with_tables(Tacit::on_sqlite().await).await, Tacit::new().await, Tacit::on_sqlite().await);
    let odd = "INSERT INTO entailment_scores VALUES ('', 'null', 'a''\n', 0.1, 9e999, 5e-324, -9223372036854775807);
        INSERT INTO audit (id, happened_at, actor, action) VALUES (3, 0, 'a', 'b'), (41, 0, 'a', 'b');
        DELETE FROM audit WHERE id = 41";
    execute(&first, odd).await;
    let file = back_up(&first);
    let tables = second.json(&["restore", &file])["tables"].take();
    assert_eq!(third.json(&["restore", &back_up(&second)])["tables"], tables);
    // The second has logged its own backup since.
    for (tacit, next_id) in [(&second, 43), (&third, 42)] {
        let insert = "INSERT INTO audit (happened_at, actor, action) VALUES (0, 'a', 'b') RETURNING id";
        assert_eq!(number(tacit, insert).await, next_id);
        let same = "SELECT COUNT(*) FROM entailment_scores WHERE entailment = 0.1 AND neutral > 1e308 AND contradiction > 0";
        assert_eq!(number(tacit, same).await, 1);
    }
}

#[tokio::test]
async fn a_backup_shows_one_moment_however_much_is_written_meanwhile() {
    let tacit = with_many_rows().await;
    let mut connection = database::connect(&tacit).await;
    let mut command = tacit.command(&["backup", "copy.backup", "--json"]);
    let (backing_up, mut written) = (std::thread::spawn(move || command.output().unwrap()), 0);
    while !backing_up.is_finished() {
        // The one table is copied early, and the other late.
        let pair = format!(
            "BEGIN; INSERT INTO audit (happened_at, actor, action) VALUES (0, 'a', 'b');
            INSERT INTO replies VALUES ('{written}', 'm', '{{}}', 0); COMMIT"
        );
        connection.execute(sqlx::AssertSqlSafe(pair)).await.unwrap();
        written += 1;
    }
    let contents: Value = serde_json::from_slice(&backing_up.join().unwrap().stdout).unwrap();
    assert_eq!(rows_of(&contents, "audit") - MANY, rows_of(&contents, "replies"));
    assert!(rows_of(&contents, "replies") < written);
}

#[tokio::test]
async fn an_interrupted_backup_or_restore_leaves_nothing() {
    let (old, new) = (with_many_rows().await, Tacit::new().await);
    let mut backing_up = Process::spawn(&old, &["backup", "copy.backup"]);
    eventually("a partial file", async || has_partial_file(old.folder())).await;
    assert!(!backing_up.terminate().success());
    assert!(backing_up.log().contains("Nothing was changed"));
    assert!(!has_partial_file(old.folder()));
    assert!(!old.folder().join("copy.backup").exists());

    let mut restoring = Process::spawn(&new, &["restore", &back_up(&old)]);
    let locks = "SELECT COUNT(*) FROM pg_locks WHERE objid = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())";
    eventually("the load", async || match postgres_url(&new) {
        Some(_) => number(&new, locks).await > 0,
        None => has_partial_file(&new.folder().join("tacit-data")),
    })
    .await;
    assert!(!restoring.terminate().success());
    assert!(is_absent(&new).await);
}

#[tokio::test]
async fn a_damaged_backup_is_refused_with_its_fault_and_nothing_is_made() {
    let (old, new) = (Tacit::on_sqlite().await, Tacit::new().await);
    publish(&old, "");
    back_up(&old);
    let whole = old.read("copy.backup");
    let last_line = whole.trim_end().rfind('\n').unwrap() + 1;
    for (content, fault) in [
        (String::new(), "not a file made by `tacit backup`"),
        (whole[..whole.floor_char_boundary(whole.len() / 2)].to_owned(), "cut short"),
        (whole[..last_line].to_owned(), "cut short"),
        (whole.replacen("\"pilot\",", "\"pivot\",", 1), "a row of the table"),
        (whole.replacen("\n[1]\n", "\n", 1), "the table accounts_lock has 0 of 1 rows"),
        (whole.replacen("\"last_id\":1", "\"last_id\":2", 1), "changed after it was made"),
        (whole.replace('\n', "\r\n"), "line ends were converted"),
        (whole.repeat(2), "added after its end"),
    ] {
        new.write("bad.backup", content);
        for check in [&[][..], &["--check"]] {
            let error = new.fails(&[&["restore", "bad.backup"], check].concat());
            assert!(error.contains(fault), "{fault}: {error}");
        }
    }

    execute(&old, "PRAGMA foreign_keys = OFF; DELETE FROM runs").await;
    old.ok(&["backup", "copy.backup", "--replace"]);
    new.write("bad.backup", old.read("copy.backup"));
    for check in [&[][..], &["--check"]] {
        let error = new.fails(&[&["restore", "bad.backup"], check].concat());
        assert!(error.contains("rows refer to others that are missing"), "{error}");
    }
    assert!(is_absent(&new).await);
}

#[tokio::test]
async fn nothing_is_overwritten_and_other_peoples_tables_are_left_out_with_a_word() {
    let tacit = Tacit::new().await;
    tacit.fails(&["backup", "copy.backup"]);
    assert!(is_absent(&tacit).await);
    assert!(!has_partial_file(tacit.folder()));
    publish(&tacit, "");
    let file = back_up(&tacit);
    assert!(tacit.fails(&["restore", &file]).contains("never overwrites"));
    assert!(tacit.fails(&["backup", &file]).contains("--replace"));
    assert!(tacit.fails(&["backup", "pilot.toml", "--replace"]).contains("is not a backup"));

    execute(&tacit, "CREATE TABLE lab_notes (day DATE)").await;
    let output = tacit.output(&["backup", &file, "--replace"]);
    assert!(output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("lab_notes"));

    let crashed = Tacit::on_sqlite().await;
    crashed.write("tacit-data/tacit.sqlite-wal", "of another database");
    assert!(crashed.fails(&["restore", &file]).contains("tacit.sqlite-wal exists"));
}
