//! `tacit move`. What needs a PostgreSQL to move to runs only under `TACIT_TEST_POSTGRES`.

use tacit_harness::database::{postgres_url, sqlite_file};
use tacit_harness::process::Process;
use tacit_harness::tacit::Tacit;

use super::backups::BackupFixture;
use super::publish;
use super::sql::is_absent;

#[tokio::test]
#[ignore = "needs PostgreSQL, in TACIT_TEST_POSTGRES"]
async fn fieldwork_goes_on_in_postgresql_and_no_server_starts_on_the_old_copy() {
    let (old, new) = (Tacit::on_sqlite().await, Tacit::new().await);
    let url = postgres_url(&new).expect("TACIT_TEST_POSTGRES is set");
    let (fieldwork, server) = BackupFixture::begin(&old).await;
    assert!(old.fails(&["move", "--to", &url]).contains("Stop it"));
    assert!(is_absent(&new).await);

    // Killed, it leaves its last answers in SQLite's log alone.
    drop(server);
    assert!(old.ok(&["move", "--to", &url]).contains("2 sittings"));
    fieldwork.goes_on_in(&new).await;
    for command in [&["serve", "--port", "0"][..], &["move", "--to", &url], &["backup", "old.backup"]] {
        assert!(old.fails(command).contains("was moved to PostgreSQL"));
    }
    assert!(String::from_utf8_lossy(&old.output(&["export", "pilot"]).stderr).contains("was moved"));

    std::fs::remove_file(old.folder().join("tacit-data/moved-to-postgresql.txt")).unwrap();
    assert!(old.fails(&["move", "--to", &url]).contains("never overwrites"));
    assert_eq!(old.json(&["sitting", "list", "pilot"]).as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn a_move_notices_a_server_and_one_that_fails_changes_nothing() {
    let tacit = Tacit::on_sqlite().await;
    publish(&tacit, "");
    let nowhere = format!("postgres://me:hush@localhost/x?host={}", tacit.folder().display());
    let mut server = Process::serve(&tacit, &["--no-jobs"]);
    assert!(tacit.fails(&["move", "--to", &nowhere]).contains("Stop it"));
    assert!(server.terminate().success());

    let before = std::fs::read(sqlite_file(&tacit)).unwrap();
    let error = tacit.fails(&["move", "--to", &nowhere]);
    assert!(error.contains("cannot reach PostgreSQL"), "{error}");
    assert!(!error.contains("hush"), "{error}");
    assert!(tacit.fails(&["move"]).contains("--to"));
    assert!(std::fs::read(sqlite_file(&tacit)).unwrap() == before);
    Process::serve(&tacit, &[]);
}
