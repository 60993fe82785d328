//! Models as participants, and the comparison of runs.

mod comparing;
mod console;
pub mod sitter;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde_json::Value;
use tacit_harness::tacit::Tacit;

use self::sitter::{entrant, rehearsed, sitter};
use crate::participant::{ExportRow, rows};
use crate::pipeline::mock::ModelServer;

fn sit(tacit: &Tacit, model: &str, options: &[&str]) -> Value {
    tacit.json(&[&["sit", "pilot", "--model", model], options].concat())
}

fn export(tacit: &Tacit, cohort: &str) -> Vec<ExportRow> {
    rows(&tacit.ok(&["export", "pilot", "--cohort", cohort, "--unanswered"]))
}

fn report(tacit: &Tacit) -> Value {
    tacit.json(&["report", "pilot", "--cohort", "crowd"])
}

/// The model's line on the board of `classification`.
fn ranked<'a>(report: &'a Value, cohort: &str) -> &'a Value {
    let ranking = report["leaderboard"]["measures"][0]["ranking"].as_array().unwrap();
    ranking.iter().find(|entry| entry["cohort"] == cohort).unwrap()
}

#[tokio::test]
async fn a_model_is_ranked_against_the_crowd_and_changes_none_of_its_figures() {
    let server = sitter().await;
    let tacit = rehearsed(&server).await;
    let (before, status) = (report(&tacit), tacit.json(&["study", "status", "pilot"]));
    sit(
        &tacit,
        "openai:steady",
        &["--samples", "2", "--shuffle", "--input-price", "2", "--output-price", "10"],
    );
    sit(&tacit, "openai:first", &["--samples", "4", "--shuffle"]);
    let after = report(&tacit);
    assert!(after["results"] == before["results"]);
    assert!(after["participants"] == before["participants"]);
    assert_eq!(tacit.json(&["study", "status", "pilot"]), status);
    assert!(!tacit.json(&["sitting", "list", "pilot"]).to_string().contains("steady"));

    let mut votes: BTreeMap<String, BTreeMap<String, usize>> = BTreeMap::new();
    for row in export(&tacit, "crowd") {
        if row["measure"] == "classification" && row["included"] == "true" {
            *votes.entry(row["item"].clone()).or_default().entry(row["answer"].clone()).or_default() += 1;
        }
    }
    let leaders = votes.values().filter_map(|counts| {
        let mut top = counts.iter().filter(|(_, count)| Some(*count) == counts.values().max());
        top.next().filter(|_| top.next().is_none()).map(|(label, _)| label)
    });
    let leaders: Vec<&String> = leaders.collect();
    let share = leaders.iter().filter(|label| **label == "deducible").count() as f64 / leaders.len() as f64;
    let (steady, first) = (ranked(&after, "steady-shuffled"), ranked(&after, "first-shuffled"));
    let near = |figure: &Value, expected: f64| (figure.as_f64().unwrap() - expected).abs() < 1e-9;
    assert!(steady["compared"] == leaders.len(), "{steady}");
    assert!(near(&steady["mha"], share), "{steady}");
    assert!(near(&steady["self_consistency"], 1.0));
    assert!(first["self_consistency"].as_f64().unwrap() < 1.0);
    assert!(near(&first["order_bias"], 2.0 / 3.0), "{first}");
    let paid = entrant(&after, "steady-shuffled");
    assert!(near(&paid["cost"], paid["calls"].as_f64().unwrap() * (100.0 * 2.0 + 10.0 * 10.0) / 1e6));
    assert!(paid["checks"] == 4);
    assert!(paid["checks_passed"] == 0);
    assert_eq!(entrant(&after, "first-shuffled").get("cost"), Some(&serde_json::Value::Null));
}

#[tokio::test]
async fn a_model_branches_as_a_person_does_and_is_told_nothing_that_they_are_not() {
    let server = sitter().await;
    let tacit = rehearsed(&server).await;
    let statuses = |cohort, measure| -> BTreeSet<String> {
        let own = export(&tacit, cohort).into_iter().filter(|row| row["measure"] == measure);
        own.map(|row| row["status"].clone()).collect()
    };
    sit(&tacit, "openai:steady", &[]);
    assert!(!server.requests().concat().contains("Reason:"), "it disagrees, so it sees no reason");
    sit(&tacit, "openai:first", &[]);
    assert_eq!(statuses("steady", "reason"), ["not_shown".to_owned()].into());
    assert_eq!(statuses("first", "reason"), ["answered".to_owned()].into());
    let asked = server.requests().concat();
    assert!(["attention", "example-a", "How old", "Wanjiru"].iter().all(|word| !asked.contains(word)));
}

#[tokio::test]
async fn an_unreadable_reply_is_asked_again_and_then_recorded_as_such() {
    let server = sitter().await;
    let tacit = rehearsed(&server).await;
    assert_eq!(sit(&tacit, "openai:sloppy", &[])["unparseable"], 0);
    assert!(sit(&tacit, "openai:mute", &[])["unparseable"].as_u64().unwrap() > 0);
    assert!(export(&tacit, "mute").iter().all(|row| row["answer"].is_empty() && row["status"] != "answered"));
    let calls = tacit.json(&["sit", "pilot", "calls", "mute"]);
    assert_eq!(calls[2]["request"]["attempt"], 2);
    let report = report(&tacit);
    assert_eq!(ranked(&report, "mute").get("mha"), Some(&serde_json::Value::Null));
    assert!(ranked(&report, "mute")["unparseable_share"] == 1.0);
}

#[tokio::test]
async fn an_estimate_stores_nothing_and_a_budget_stops_what_resume_finishes() {
    let server = sitter().await;
    let tacit = rehearsed(&server).await;
    let foreseen = sit(&tacit, "openai:first", &["--estimate"])["calls"].clone();
    assert!(server.requests().is_empty());
    assert_eq!(tacit.json(&["sit", "pilot"])["models"], serde_json::json!([]));

    let stopped = tacit.fails(&["sit", "pilot", "--model", "openai:first", "--max-calls", "3"]);
    assert!(stopped.contains("budget of 3 calls"), "{stopped}");
    assert!(stopped.contains("tacit sit pilot resume first"), "{stopped}");
    assert!(report(&tacit).to_string().contains("Unfinished sittings of first"));
    assert!(tacit.fails(&["sit", "pilot", "resume", "first"]).contains("budget"));
    assert!(server.requests().len() == 3);
    let done = tacit.json(&["sit", "pilot", "resume", "first", "--max-calls", "99"]);
    assert!(done["stage"] == "finished");
    assert!(done["usage"]["calls"] == foreseen);
    assert!(foreseen == server.requests().len());

    tacit.ok(&["sit", "pilot", "delete", "first"]);
    assert_eq!(report(&tacit)["leaderboard"]["models"], serde_json::json!([]));
    assert_eq!(sit(&tacit, "openai:first", &[])["usage"]["calls"], 0, "the cache has every reply");
}

#[tokio::test]
async fn after_a_kill_the_same_command_repeats_only_the_call_that_was_lost() {
    let delay = |number| Duration::from_secs(if number == 4 { 600 } else { 0 });
    let server =
        ModelServer::answering(move |number, body| sitter::reply(body).set_delay(delay(number))).await;
    let tacit = rehearsed(&server).await;
    let mut killed = tacit.command(&["sit", "pilot", "--model", "openai:first"]).spawn().unwrap();
    while server.requests().len() < 4 {
        assert!(killed.try_wait().unwrap().is_none());
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    killed.kill().and_then(|()| killed.wait()).unwrap();
    assert_eq!(sit(&tacit, "openai:first", &[])["stage"], "finished");
    let requests = server.requests();
    assert_eq!(requests.iter().collect::<BTreeSet<_>>().len() + 1, requests.len());
}

#[tokio::test]
async fn another_prompt_makes_another_entrant_and_wrong_names_are_explained() {
    let server = sitter().await;
    let tacit = rehearsed(&server).await;
    sit(&tacit, "openai:first", &["--form", "example-a-1"]);
    tacit.ok(&["run", "prompts", "own", "--sit"]);
    tacit.write("own/page.toml", tacit.read("own/page.toml").replace("honest", "careful"));
    assert_eq!(sit(&tacit, "openai:first", &["--prompts", "own"])["name"], "first-2");
    assert!(server.requests().last().unwrap().contains("careful"));
    for (options, words) in [
        (&["--name", "first", "--shuffle"][..], "already exists, with another order of options"),
        (&["--name", "crowd"], "already exists, with participants"),
        (&["--form", "b"], "Choose from: example-a-1"),
    ] {
        let error = tacit.fails(&[&["sit", "pilot", "--model", "openai:first"], options].concat());
        assert!(error.contains(words), "{error}");
    }
}
