//! `tacit doctor`, against servers and mocks of the test's own.

use serde_json::Value;
use tacit_harness::database::sqlite_file;
use tacit_harness::process::Process;
use tacit_harness::tacit::Tacit;
use wiremock::MockServer;

use super::backups::back_up;
use super::publish;
use super::sql::{is_absent, number};
use crate::pipeline::mock::ModelServer;

/// The verdict and the detail on `subject`.
fn finding(tacit: &Tacit, options: &[&str], subject: &str) -> String {
    let output = tacit.output(&[&["doctor", "--json"], options].concat());
    let findings: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.success(), findings.iter().all(|found| found["verdict"] != "problem"));
    let found = findings.iter().find(|found| found["subject"] == subject).unwrap();
    format!("{}: {}", found["verdict"].as_str().unwrap(), found["detail"].as_str().unwrap())
}

#[track_caller]
fn assert_finds(found: &str, verdict: &str, words: &str) {
    assert!(found.starts_with(verdict), "{found}");
    assert!(found.contains(words), "{found}");
}

#[tokio::test]
async fn a_missing_or_damaged_database_is_found_and_none_is_made() {
    let tacit = Tacit::new().await;
    assert!(!finding(&tacit, &[], "Database").starts_with("ok"));
    assert!(is_absent(&tacit).await);

    let tacit = Tacit::on_sqlite().await;
    publish(&tacit, "");
    assert_finds(&finding(&tacit, &[], "Database"), "ok", "up to date");
    let page = number(&tacit, "SELECT rootpage FROM sqlite_schema WHERE name = 'studies'").await as usize;
    let mut bytes = std::fs::read(sqlite_file(&tacit)).unwrap();
    bytes[(page - 1) * 4096..page * 4096].fill(0xff);
    std::fs::write(sqlite_file(&tacit), bytes).unwrap();
    assert_finds(&finding(&tacit, &[], "Database"), "problem", "Restore a backup");
}

#[tokio::test]
async fn a_missing_key_is_named_and_a_provider_is_called_only_when_asked() {
    let model = ModelServer::start().await;
    let tacit = Tacit::new().await.with_env("TACIT_CONFIG", "lab.toml");
    let provider = format!("[providers.lab]\nurl = '{}'\nkey_variable = 'LAB_KEY'", model.url());
    tacit.write("lab.toml", format!("format = 1\n{provider}\n[[models]]\nmodel = 'lab:small'"));
    assert_finds(&finding(&tacit, &["--call-models"], "lab:small"), "problem", "set LAB_KEY");

    let tacit = tacit.with_env("LAB_KEY", "anything");
    assert_finds(&finding(&tacit, &[], "lab:small"), "ok", "not called");
    assert!(model.requests().is_empty());
    assert_finds(&finding(&tacit, &["--call-models"], "lab:small"), "ok", "answered");
    assert_eq!(model.requests().len(), 1);
}

#[tokio::test]
async fn the_public_url_must_reach_this_database_and_not_a_copy_of_it() {
    let (tacit, copy) = (Tacit::new().await, Tacit::new().await);
    publish(&tacit, "");
    copy.ok(&["restore", &back_up(&tacit)]);
    let (own, other) = (Process::serve(&tacit, &[]), Process::serve(&copy, &[]));
    let misnamed = Process::serve(&tacit, &["--public-url", "http://localhost"]);
    let stranger = MockServer::builder().start().await;
    for (url, verdict, words) in [
        (own.at(""), "ok", "reaches this installation"),
        (other.at(""), "problem", "on another database"),
        (misnamed.at(""), "problem", "hands out links under http://localhost."),
        (own.at("/tacit"), "problem", "passes the whole path"),
        (stranger.uri(), "problem", "not as Tacit does"),
        (own.at("").replace("http:", "https:"), "problem", "nothing answers"),
    ] {
        assert_finds(&finding(&tacit, &["--public-url", &url], "Public URL"), verdict, words);
    }
    assert_finds(&finding(&tacit, &[], "Public URL"), "warning", "TACIT_PUBLIC_URL");
    assert_eq!(number(&tacit, "SELECT COUNT(*) FROM challenges").await, 0);
}
