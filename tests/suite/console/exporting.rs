//! An export is the same from the console as from the command line, and is whole or plainly failed.

use reqwest::header::{CONTENT_DISPOSITION, COOKIE};
use sqlx::Connection;
use tacit_harness::console_client::{ADMINISTRATOR, ConsoleClient};
use tacit_harness::database;
use tacit_harness::tacit::{Tacit, has_partial_file};

use super::pilot;
use crate::participant::{PilotFixture, rows};

const BOTH_COHORTS: &str = "cohort-main=yes&cohort-rehearsal=yes";

/// One person, and after them enough simulated participants for an export of several chunks.
async fn answered() -> (PilotFixture, ConsoleClient) {
    let (pilot, console) = pilot("[[cohort]]\nname = 'rehearsal'\nkind = 'simulated'").await;
    pilot.finish(pilot.start().await, "=Zoë, \"at\" last").await;
    pilot.tacit.ok(&["simulate", "pilot", "--cohort", "rehearsal", "--participants", "30"]);
    (pilot, console)
}

async fn damage_last_sheet(tacit: &Tacit) {
    let mut database = database::connect(tacit).await;
    let damage = "UPDATE sheets SET sheet = '{' WHERE sitting_id = (SELECT MAX(id) FROM sittings)";
    sqlx::query(damage).execute(&mut database).await.unwrap();
    database.close().await.unwrap();
}

#[tokio::test]
async fn the_console_sends_the_very_bytes_that_the_command_writes() {
    let (PilotFixture { tacit, server: _server, .. }, console) = answered().await;
    for (shape, format) in [("long", "csv"), ("long", "jsonl"), ("wide", "xlsx")] {
        let command = ["export", "pilot", "--format", format, "--wide"];
        let written = tacit.output(&command[..if shape == "wide" { 5 } else { 4 }]).stdout;
        let url = format!(
            "{}/study/pilot/data/export?shape={shape}&format={format}&{BOTH_COHORTS}",
            console.console
        );
        let request =
            console.visitor.client.get(url).header(COOKIE, console.visitor.cookie.as_ref().unwrap());
        let response = request.send().await.unwrap();
        assert_eq!(
            (response.status().as_u16(), response.content_length()),
            (200, Some(written.len() as u64))
        );
        assert!(response.bytes().await.unwrap() == written, "{shape} {format}");
        assert!(format != "jsonl" || written.len() > 256 << 10);
    }
    let array = tacit.json(&["export", "pilot"]);
    assert_eq!(array.as_array().unwrap().len(), rows(&tacit.ok(&["export", "pilot"])).len());
}

#[tokio::test]
async fn an_export_that_fails_half_way_cannot_pass_for_a_whole_file() {
    let (PilotFixture { tacit, server: _server, .. }, console) = answered().await;
    tacit.ok(&["export", "pilot", "--out", "answers.csv"]);
    let whole = tacit.read("answers.csv");
    damage_last_sheet(&tacit).await;

    let page = console.get(&format!("/study/pilot/data/export?shape=long&format=csv&{BOTH_COHORTS}")).await;
    assert!(page.status == 500);
    assert!(!page.headers.contains_key(CONTENT_DISPOSITION));
    assert!(!console.get("/study/pilot/log").await.says(&format!("{ADMINISTRATOR} exported the answers")));

    assert!(tacit.fails(&["export", "pilot", "--out", "answers.csv"]).contains("damaged"));
    assert!(tacit.read("answers.csv") == whole);
    assert!(!has_partial_file(tacit.folder()));
    let cut_short = tacit.output(&["export", "pilot", "--json"]);
    assert!(cut_short.status.code() == Some(1));
    assert!(cut_short.stdout.starts_with(b"[{"));
    assert!(serde_json::from_slice::<serde_json::Value>(&cut_short.stdout).is_err());
}

#[cfg(unix)]
#[tokio::test]
async fn an_export_keeps_the_group_link_or_pipe_that_it_finds() {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    let pilot = PilotFixture::new("").await;
    pilot.finish(pilot.start().await, "typed").await;
    let tacit = &pilot.tacit;
    let whole = tacit.ok(&["export", "pilot"]);
    let at = |name: &str| tacit.folder().join(name);
    let exported = |name: &str| {
        tacit.ok(&["export", "pilot", "--out", name]);
        at(name).symlink_metadata().unwrap()
    };

    std::fs::set_permissions(tacit.write("team.csv", "old"), PermissionsExt::from_mode(0o640)).unwrap();
    assert_eq!(exported("team.csv").permissions().mode() & 0o777, 0o640);
    assert!(tacit.read("team.csv") == whole);

    symlink(tacit.write("target.csv", "old"), at("link.csv")).unwrap();
    assert!(exported("link.csv").is_symlink());
    assert!(tacit.read("target.csv") == whole);

    let pipe = at("pipe.csv");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = std::thread::spawn(|| std::fs::read_to_string(pipe).unwrap());
    assert!(exported("pipe.csv").file_type().is_fifo());
    assert!(reader.join().unwrap() == whole);
}
