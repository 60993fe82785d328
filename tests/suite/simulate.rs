//! `tacit simulate`, and rehearsals in the console.

use serde_json::Value;
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::tacit::Tacit;

use crate::participant::{PilotFixture, rows, write_study};

async fn published(settings: &str) -> Tacit {
    let tacit = Tacit::new().await;
    write_study(&tacit, settings);
    tacit.ok(&["study", "publish", "pilot.toml", "--yes"]);
    tacit
}

fn simulate(tacit: &Tacit, options: &str) -> Value {
    tacit.json(&["simulate", "pilot"].into_iter().chain(options.split_whitespace()).collect::<Vec<_>>())
}

fn count(summary: &Value, kind: &str, column: &str) -> u64 {
    summary["kinds"].as_array().unwrap().iter().find(|it| it["kind"] == kind).unwrap()[column]
        .as_u64()
        .unwrap()
}

#[tokio::test]
async fn a_rehearsal_fills_a_copy_of_the_quota_and_leaves_the_real_cohort_empty() {
    let tacit = published("quota = 12\nentry = 'worker_id'").await;
    let summary = simulate(&tacit, "--mix careful=40,random=30,dropout=30");
    assert!(summary["cohort"] == "main-rehearsal", "{summary}");
    assert!(summary["total"]["included"] == 12, "{summary}");
    assert!(count(&summary, "dropout", "started") > 3);
    assert!(count(&summary, "dropout", "finished") == 0);
    assert!(count(&summary, "random", "excluded") > count(&summary, "careful", "excluded"));
    assert_eq!(summary["slipped_through"], count(&summary, "random", "included"));
    let exported = rows(&tacit.ok(&["export", "pilot", "--cohort", "main-rehearsal"]));
    assert!(exported.iter().all(|row| row["simulated"] == "true" && row["participant"].starts_with("sim-")));
    assert!(!exported.is_empty());
    assert!(rows(&tacit.ok(&["export", "pilot", "--cohort", "main"])).is_empty());
    let of_people = tacit.json(&["report", "pilot"]);
    assert!(of_people["results"].as_array().unwrap().iter().all(|result| result["compared"] == 0));

    // The study's file knows nothing of the rehearsal, and can still be published.
    tacit.ok(&["study", "publish", "pilot.toml", "--yes"]);
    assert!(!tacit.ok(&["study", "status", "pilot"]).contains("rehearsal"));
}

#[tokio::test]
async fn a_rehearsal_carries_on_as_if_never_stopped_and_can_be_cleared() {
    let tacit = published("kind = 'simulated'").await;
    let answers = || -> Vec<String> {
        rows(&tacit.ok(&["export", "pilot"])).into_iter().map(|row| row["answer"].clone()).collect()
    };
    simulate(&tacit, "--participants 3");
    assert_eq!(simulate(&tacit, "--participants 27")["total"]["started"], 27);
    let resumed = answers();
    assert!(tacit.fails(&["simulate", "pilot", "--seed", "99"]).contains("another seed"));
    assert!(tacit.fails(&["simulate", "pilot", "--fresh", "--agreement", "80"]).contains("from 0 to 1"));
    assert_eq!(simulate(&tacit, "--clear")["removed"], 27);
    simulate(&tacit, "--participants 27");
    assert_eq!(answers(), resumed);
    simulate(&tacit, "--participants 27 --seed 99 --fresh");
    assert_ne!(answers(), resumed);
}

#[tokio::test]
async fn the_report_of_a_careful_crowd_finds_the_agreement_that_was_set() {
    let tacit = published("kind = 'simulated'").await;
    let mha = |agreement: &str| {
        simulate(&tacit, &format!("--fresh --participants 15 --mix careful=100 --agreement {agreement}"));
        let report = tacit.json(&["report", "pilot", "--cohort", "main"]);
        let results = report["results"].as_array().unwrap();
        results.iter().find(|result| result["measure"] == "classification").unwrap()["mha"].as_f64().unwrap()
    };
    assert!(mha("1") > 0.85);
    assert!(mha("0") < 0.25);
}

#[tokio::test]
async fn one_button_rehearses_a_cohort_of_people() {
    let pilot = PilotFixture::new("quota = 5").await;
    let console = ConsoleClient::set_up(&pilot.server).await;
    let page = console.post("/study/pilot/cohort/main/simulate", &[]).await;
    assert!(page.says("main-rehearsal Simulated"));
    assert!(page.says("Filling 5 places took"));
    let refused = console.post("/study/pilot/cohort/main-rehearsal/simulate", &[("noisy", "many")]).await;
    assert!(refused.says("Enter a whole number") && refused.says("Filling 5 places took"));
    assert!(console.post("/study/pilot/cohort/main/clear", &[]).await.says("is a cohort of people"));
    assert!(!console.post("/study/pilot/cohort/main-rehearsal/clear", &[]).await.says("Filling 5 places"));
}
