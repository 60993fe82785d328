//! From a corrected graph to a questionnaire and its report.

use serde_json::{Value, json};
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;

use super::STORY;
use super::keeping::import_voyage;

/// The workbench `family`, with one suggestion rejected. Of its four inferences, two restate what was said,
/// and two say both ways round that Piet is Lena's grandfather.
async fn corrected() -> Tacit {
    let tacit = Tacit::new().await;
    let edge = |subject, relation, object| json!({ "subject": subject, "relation": relation, "object": object, "origin": "extracted" });
    let relations = [edge("Piet", "father", "Mam"), edge("Joris", "enemy", "Lena")];
    tacit.write(
        "family.json",
        json!({ "model": "openai:mock", "text": STORY, "relations": relations }).to_string(),
    );
    tacit.ok(&["workbench", "new", "family.json"]);
    tacit.ok(&["workbench", "confirm", "family", "Mam", "mother", "Lena"]);
    tacit.ok(&["workbench", "reject", "family", "Joris", "enemy", "Lena"]);
    tacit
}

#[tokio::test]
async fn a_corrected_graph_is_asked_about_and_only_what_the_rules_found_counts_as_the_logics() {
    let tacit = corrected().await;
    assert_eq!(tacit.json(&["workbench", "to-run", "family"]), json!({ "run": "family-corrected" }));
    tacit.ok(&["study", "create", "asked", "--run", "family-corrected"]);
    tacit.ok(&["study", "publish", "asked.toml", "--yes"]);
    tacit.ok(&["simulate", "asked", "--participants", "15", "--mix", "careful=100"]);

    let report = tacit.json(&["report", "asked", "--cohort", "open-rehearsal"]);
    let Value::Array(origins) = &report["acceptance"][0]["origins"] else { panic!("{report:#}") };
    let asked: Vec<Value> = origins
        .iter()
        .map(|it| json!([it["origin"], it["items"].as_u64().unwrap() + it["ties"].as_u64().unwrap()]))
        .collect();
    assert_eq!(json!(asked), json!([["extracted", 1], ["annotated", 1], ["inferred", 4], ["rejected", 1]]));
    let logic = &report["acceptance"][0]["logic"];
    assert_eq!([&logic["changes"], &logic["left_out"]], [1, 4]);
    assert!(report["methods"].as_str().unwrap().contains("openai:mock, corrected in a workbench"));
}

#[tokio::test]
async fn the_same_graph_gives_the_same_run_and_a_changed_one_another() {
    let tacit = corrected().await;
    let saved = || tacit.json(&["workbench", "to-run", "family"])["run"].clone();
    assert_eq!([saved(), saved()], ["family-corrected"; 2]);
    tacit.ok(&["workbench", "confirm", "family", "Joris", "friend", "Lena"]);
    assert_eq!(saved(), "family-corrected-2");
    let taken = tacit.fails(&["workbench", "to-run", "family", "--name", "family-corrected"]);
    assert!(taken.contains("runs never change"), "{taken}");
}

#[tokio::test]
async fn a_run_takes_several_workbenches_if_each_has_relations_under_the_same_rules() {
    let tacit = corrected().await;
    tacit.ok(&["workbench", "new", "family.json", "--name", "copy"]);
    tacit.ok(&["workbench", "to-run", "family", "copy", "--name", "both"]);
    assert_eq!(tacit.json(&["run", "export", "both"])["documents"][1]["id"], "copy");
    let undecided = tacit.fails(&["workbench", "to-run", "copy", "--scope", "confirmed"]);
    assert!(undecided.contains("no relation to ask about"), "{undecided}");
    assert_eq!(tacit.json(&["workbench", "to-run", "copy"])["run"], "copy-uncorrected");

    import_voyage(&tacit);
    tacit.ok(&["workbench", "new", "--run", "voyage"]);
    assert!(tacit.fails(&["workbench", "to-run", "family", "boat"]).contains("different rules"));
}

#[tokio::test]
async fn the_console_leads_from_a_workbench_to_a_study_in_the_words_of_its_rules() {
    let tacit = Tacit::new().await;
    import_voyage(&tacit);
    tacit.ok(&["workbench", "new", "--run", "voyage"]);
    tacit.ok(&["workbench", "confirm", "boat", "Mam", "captain", "Piet"]);
    let server = TestServer::start(&tacit, &["serve"]);
    let console = ConsoleClient::set_up(&server).await;

    let asking = console.post("/workbench/boat/to-run", &[("scope", "confirmed")]).await;
    let made = console.visitor.submit(&asking, &[("name", "crew")]).await;
    assert_eq!(made.url.path(), "/console/study/crew");
    assert!(tacit.ok(&["study", "preview", "crew"]).contains("Mam commands Piet"));
    assert!(console.get("/log").await.says("made the run boat-corrected from the workbench boat"));
}
