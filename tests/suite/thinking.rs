//! Models that think before they answer, their settings, and what reports say of them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use tacit_harness::script::scripted;
use tacit_harness::tacit::Tacit;
use wiremock::ResponseTemplate;

use crate::pipeline::mock::{ModelServer, completion};
use crate::sit::sitter;
use crate::sit::sitter::{entrant, rehearsed};

/// As OpenAI answers when thinking has spent the limit.
async fn thinking_for(tokens: u64, answer: fn(&Value) -> ResponseTemplate) -> ModelServer {
    let said = "Could not finish the message because max_tokens or model output limit was reached.";
    let spent = ResponseTemplate::new(400).set_body_json(json!({ "error": { "message": said } }));
    ModelServer::answering(move |_, body| {
        if body["max_tokens"].as_u64().unwrap() > tokens { answer(body) } else { spent.clone() }
    })
    .await
}

fn sent(server: &ModelServer) -> Vec<Value> {
    server.requests().iter().map(|body| serde_json::from_str(body).unwrap()).collect()
}

fn extraction<'a>(options: &[&'a str]) -> Vec<&'a str> {
    [&["iie", "kites.txt", "--model", "openai:mock", "--concurrency", "1"], options].concat()
}

fn methods(tacit: &Tacit, study: &str, cohort: &str) -> String {
    tacit.json(&["report", study, "--cohort", cohort])["methods"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn a_model_that_needs_20_000_tokens_sits_a_study_with_one_call_more() {
    let server = thinking_for(20_000, sitter::reply).await;
    let tacit = rehearsed(&server).await;
    let sat = tacit.json(&["sit", "pilot", "--model", "openai:steady"]);
    assert_eq!([&sat["unparseable"], &sat["usage"]["cut"]], [0, 1]);
    assert!(sent(&server).iter().all(|body| body["temperature"] == 0.0));

    let again = tacit.json(&["sit", "pilot", "--model", "openai:steady", "--shuffle"]);
    assert_eq!(again["usage"]["cut"], 0, "the next command remembers the limit");
}

#[tokio::test]
async fn a_model_that_never_finishes_fails_its_check_and_stops_a_run_which_a_higher_limit_resumes() {
    let server = thinking_for(70_000, scripted).await;
    let tacit = server.tacit(30).await;
    assert!(tacit.fails(&["models", "check", "openai:mock"]).contains("Raise --reply-tokens"));
    tacit.ok(&["models", "check", "openai:mock", "--reply-tokens", "80000"]);

    let before = server.requests().len();
    assert!(
        tacit
            .fails(&extraction(&["--name", "deep"]))
            .contains("still thinking at the limit of 64,000 tokens")
    );
    assert_eq!(server.requests().len() - before, 5);

    let run = tacit.json(&["run", "resume", "deep", "--reply-tokens", "80000"]);
    assert!(run["contexts"].as_array().unwrap().iter().all(|context| context.get("failure").is_none()));
}

#[tokio::test]
async fn a_page_on_which_a_model_never_finishes_holds_up_its_sitting_until_it_is_skipped() {
    let server = ModelServer::answering(|_, body| {
        let page = body["messages"].as_array().unwrap().last().unwrap().to_string();
        if !page.contains("Zoë baked") || !page.contains("event or a state") {
            return sitter::reply(body);
        }
        let choice = json!({ "message": { "content": "" }, "finish_reason": "length" });
        ResponseTemplate::new(200).set_body_json(json!({ "choices": [choice] }))
    })
    .await;
    let tacit = rehearsed(&server).await;
    assert!(tacit.fails(&["sit", "pilot", "--model", "openai:steady"]).contains("--skip-failed"));

    let sat = tacit.json(&["sit", "pilot", "resume", "steady", "--skip-failed"]);
    assert_eq!([&sat["finished"], &sat["usage"]["cut"]], [1, 4]);
    assert_ne!(sat["unparseable"], 0);
    tacit.ok(&["bundle", "pilot", "--cohort", "crowd", "--out", "bundle.zip"]);
    tacit.ok(&["reproduce", "bundle.zip", "--out", "again"]);
}

#[tokio::test]
async fn settings_come_from_the_file_or_the_options_and_a_run_keeps_those_it_began_with() {
    let server = ModelServer::start().await;
    let tacit = server.tacit(1).await.with_env("TACIT_CONFIG", "lab.toml");
    let listing = |settings: &str| format!("format = 1\n[[models]]\nmodel = 'openai:mock'\n{settings}");
    tacit.write("lab.toml", listing("temperature = 1\nreasoning_effort = 'High'\nreply_tokens = 9000"));
    tacit.fails(&extraction(&["--name", "set", "--reasoning-effort", "low", "--max-calls", "2"]));

    tacit.write("lab.toml", listing("temperature = 0.2\nreply_tokens = 9000"));
    assert!(tacit.fails(&["run", "resume", "set", "--temperature", "0.5"]).contains("and keeps it"));
    assert!(tacit.fails(&extraction(&["--name", "set"])).contains("another temperature or reasoning effort"));
    tacit.ok(&["run", "resume", "set", "--max-calls", "100"]);
    for body in sent(&server) {
        let settings = [&body["temperature"], &body["reasoning_effort"], &body["max_tokens"]];
        assert_eq!(settings, [&json!(1.0), &json!("low"), &json!(9000)]);
    }

    tacit.write("lab.toml", listing("reasoning_effort = 'much'"));
    assert!(tacit.fails(&["models"]).contains("line 4"));
}

#[tokio::test]
async fn the_methods_say_what_was_really_used_also_after_an_export_or_a_replay() {
    let server = ModelServer::answering(|_, body| {
        if body.get("temperature").is_some() {
            return ResponseTemplate::new(400)
                .set_body_json(json!({ "error": "Unsupported parameter: temperature" }));
        }
        let text = tacit_harness::script::scripted_text(body).unwrap_or("1. wrong");
        let choice = json!({ "message": { "content": text }, "finish_reason": "stop" });
        ResponseTemplate::new(200).set_body_json(json!({ "model": "mock-2027-01", "choices": [choice] }))
    })
    .await;
    let tacit = server.tacit(2).await;
    tacit.ok(&extraction(&["--name", "kites", "--reasoning-effort", "low", "--out", "run.json"]));
    tacit.ok(&["run", "record", "kites", "--out", "recording.json"]);
    tacit.ok(&["run", "replay", "recording.json", "--name", "replayed"]);
    tacit.ok(&["run", "import", "run.json", "--name", "imported"]);
    tacit.ok(&["study", "create", "s", "--run", "kites", "--run", "replayed", "--run", "imported"]);
    tacit.ok(&["study", "publish", "s.toml", "--yes"]);
    tacit.ok(&["simulate", "s", "--participants", "9"]);
    tacit.ok(&["sit", "s", "--model", "openai:mock", "--reasoning-effort", "low", "--form", "kites-1"]);

    let used = "(model openai:mock, served as mock-2027-01, reasoning effort low, \
        temperature refused by the server,";
    let methods = methods(&tacit, "s", "open-rehearsal");
    for name in ["kites", "replayed", "imported", "mock-low"] {
        assert!(methods.contains(&format!("{name} {used}")), "{name}: {methods}");
    }
}

#[tokio::test]
async fn an_estimate_guesses_at_thinking_until_it_has_been_measured() {
    let server = ModelServer::start().await;
    let tacit = server.tacit(2).await;
    let estimate = |options: &[&str]| tacit.json(&extraction(&[&["--estimate"], options].concat()));
    let guessed = estimate(&[]);
    assert_eq!(guessed["thinking"], json!({ "tokens_per_call": 1000, "is_measured": false }));
    assert!(guessed["completion_tokens"].as_u64() > guessed["calls"].as_u64().map(|calls| 900 * calls));
    assert_eq!(estimate(&["--reasoning-effort", "none"])["thinking"]["tokens_per_call"], 0);

    tacit.ok(&extraction(&[]));
    assert_eq!(estimate(&[])["thinking"], json!({ "tokens_per_call": 0, "is_measured": true }));
}

/// It is unreadable until the flag is set.
async fn recovering(answer: fn(&Value) -> ResponseTemplate) -> (ModelServer, Arc<AtomicBool>) {
    let is_well = Arc::new(AtomicBool::new(false));
    let seen = Arc::clone(&is_well);
    let reply =
        move |_, body: &Value| if seen.load(Ordering::SeqCst) { answer(body) } else { completion("") };
    (ModelServer::answering(reply).await, is_well)
}

#[tokio::test]
async fn a_sitting_that_was_unreadable_is_asked_again_and_the_report_says_so() {
    let (server, is_well) = recovering(sitter::reply).await;
    let tacit = rehearsed(&server).await;
    let unparseable = tacit.json(&["sit", "pilot", "--model", "openai:steady"])["unparseable"].take();
    assert_ne!(unparseable, 0);

    is_well.store(true, Ordering::SeqCst);
    tacit.fails(&["sit", "pilot", "resume", "steady", "--max-calls", "0"]);
    let listed = tacit.json(&["sit", "pilot", "list"])["models"][0].take();
    assert_eq!([&listed["finished"], &listed["unparseable"]], [&json!(1), &unparseable], "nothing is lost");

    assert_eq!(tacit.json(&["sit", "pilot", "resume", "steady", "--max-calls", "999"])["unparseable"], 0);
    assert_eq!(entrant(&tacit.json(&["report", "pilot", "--cohort", "crowd"]), "steady")["unparseable"], 0);
    assert!(methods(&tacit, "pilot", "crowd").contains("unreadable answers asked for again in 1 sitting"));
    tacit.ok(&["bundle", "pilot", "--cohort", "crowd", "--out", "bundle.zip"]);
    tacit.ok(&["reproduce", "bundle.zip", "--out", "again"]);
}

#[tokio::test]
async fn a_workbench_reads_its_text_once_the_model_is_readable_again() {
    let answer = |body: &Value| match body["messages"][0]["content"].as_str().unwrap() {
        instructions if instructions.starts_with("List the characters") => completion("Ann\nBo"),
        _ => completion("Ann | godmother of | Bo"),
    };
    let (server, is_well) = recovering(answer).await;
    let tacit = server.tacit(0).await;
    tacit.write("tale.txt", "Ann stood godmother to Bo.");
    tacit.ok(&["workbench", "new", "tale.txt", "--name", "tale"]);
    let read = ["workbench", "read", "tale", "--model", "openai:mock", "--seek", "everything"];
    tacit.fails(&read);

    is_well.store(true, Ordering::SeqCst);
    tacit.ok(&read);
    assert!(tacit.ok(&["workbench", "export", "tale"]).contains("godmother"));
}

#[tokio::test]
async fn a_proxy_in_the_environment_gets_nothing_that_is_meant_for_this_machine() {
    let (server, proxy) = (ModelServer::start().await, wiremock::MockServer::builder().start().await);
    let mut tacit = server.tacit(0).await.with_env("NO_PROXY", "").with_env("no_proxy", "");
    for variable in ["HTTP_PROXY", "http_proxy", "ALL_PROXY"] {
        tacit = tacit.with_env(variable, &proxy.uri());
    }
    tacit.ok(&["models", "check", "openai:mock"]);
    assert_eq!(proxy.received_requests().await.unwrap().len(), 0);
}

#[tokio::test]
async fn a_model_that_finds_nothing_has_answered_and_its_contexts_enter_no_study() {
    let server = ModelServer::answering(|_, _| completion("None.")).await;
    let tacit = server.tacit(2).await;
    let run = tacit.json(&extraction(&["--name", "bare"]));
    for context in run["contexts"].as_array().unwrap() {
        assert_eq!(context["failure"], Value::Null);
        assert_eq!(context["warnings"], json!(["the model found no triplets"]));
    }
    tacit.ok(&["study", "create", "bare", "--run", "bare"]);
    let refusal = tacit.fails(&["study", "publish", "bare.toml"]);
    assert!(refusal.contains("no context"), "{refusal}");
}
