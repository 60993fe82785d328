//! `tacit probe`, and its scores in the report.

use serde_json::json;
use tacit_harness::tacit::Tacit;

use crate::participant::{rows, write_study};

async fn rehearsed() -> Tacit {
    let tacit = Tacit::new().await;
    write_study(&tacit, "kind = 'simulated'");
    tacit.ok(&["study", "publish", "pilot.toml", "--yes"]);
    tacit.ok(&["simulate", "pilot", "--cohort", "main", "--participants", "6"]);
    tacit
}

#[tokio::test]
async fn a_probe_that_cannot_start_says_why() {
    let tacit = rehearsed().await;
    std::fs::create_dir(tacit.folder().join("empty")).unwrap();
    tacit.write("plain.toml", "format = 1");
    let unknown =
        if cfg!(feature = "embedded") { "neither a folder nor a hub name" } else { "`embedded` feature" };
    let faults = [
        (["--model", "deberta"], unknown),
        (["--model", "empty"], "empty has no config.json"),
        (["--plan", "plain.toml"], "add \"nli_probe\""),
        (["--cohort", "mian"], "main"),
        (["--forget", "some/model"], "no scores from some/model"),
    ];
    for ([option, value], expected) in faults {
        let error = tacit.fails(&["probe", "pilot", option, value]);
        assert!(error.contains(expected), "{error}");
    }
    tacit.ok(&["study", "duplicate", "pilot", "draft"]);
    assert!(tacit.fails(&["probe", "draft"]).contains("Publish it first"));
}

#[tokio::test]
#[ignore = "downloads a model"]
async fn real_model_scores_a_study_once_and_the_report_shows_the_checks() {
    const MODEL: &str = "cross-encoder/nli-deberta-v3-xsmall";
    let tacit = rehearsed().await;
    let probe = ["probe", "pilot", "--cohort", "main", "--model", MODEL];
    let probes = tacit.json(&probe)["probes"].take();
    assert_eq!(json!([probes[0]["nli_model"], probes[0]["unscored"]]), json!([MODEL, 0]));

    // With no model to be found, only the stored scores can answer.
    let tacit = tacit.with_env("HF_HOME", "pilot.toml");
    assert!(tacit.ok(&probe).contains("NLI scores by people's label"));
    assert_eq!(tacit.json(&["report", "pilot", "--cohort", "main", "--out", "out"])["probes"], probes);
    let by_model = rows(&tacit.read("out/tables/nli-by-model.csv"));
    let entailment = |label: &str| {
        by_model.iter().find(|row| row["label"] == label).unwrap()["mean_entailment"].parse::<f64>().unwrap()
    };
    assert!(entailment("factual") > entailment("wrong"), "{by_model:?}");

    tacit.ok(&["probe", "pilot", "--forget", MODEL]);
    assert_eq!(tacit.json(&["report", "pilot", "--cohort", "main"])["probes"], json!([]));
}
