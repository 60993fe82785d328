//! Whatever gives out free text is in the audit log, once.

use tacit_harness::console_client::ADMINISTRATOR;
use tacit_harness::tacit::Tacit;

use super::pilot;

/// The actor of each entry, newest first.
fn actors(tacit: &Tacit) -> Vec<String> {
    let log = tacit.json(&["audit", "--study", "pilot"]);
    log.as_array().unwrap().iter().map(|entry| entry["actor"].as_str().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn each_download_and_each_command_that_gives_answers_is_logged_once() {
    let (pilot, console) = pilot("").await;
    pilot.finish(pilot.start().await, "typed").await;
    let (tacit, mut expected) = (&pilot.tacit, actors(&pilot.tacit));
    for path in [
        "data/report",
        "data/report.zip",
        "data/export?format=csv",
        "data/release?format=csv",
        "coding/table?format=csv",
        "cohort/main/payments?list=all",
    ] {
        assert_eq!(console.get(&format!("/study/pilot/{path}")).await.status, 200, "{path}");
        expected.insert(0, ADMINISTRATOR.to_owned());
        assert_eq!(actors(tacit), expected, "{path}");
    }

    let show = format!("sitting show pilot {}", pilot.sittings()[0]["participant"].as_str().unwrap());
    let mut expected = actors(tacit);
    for command in
        ["export pilot", "report pilot", "bundle pilot", "screen pilot", "code pilot export", &show]
    {
        tacit.ok(&command.split(' ').collect::<Vec<_>>());
        expected.insert(0, "command line".to_owned());
        assert_eq!(actors(tacit), expected, "{command}");
    }
}
