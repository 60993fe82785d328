//! Every kind of a model's work has one lease, one budget, one tally and one error.
#![cfg(unix)]

use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tacit_harness::console_client::{ADMINISTRATOR, ConsoleClient};
use tacit_harness::script::scripted;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HtmlPage;
use wiremock::ResponseTemplate;

use crate::api::client::Client;
use crate::coding;
use crate::operating::sql::{execute, number};
use crate::participant::NO_CHANGES;
use crate::pipeline::mock::ModelServer;
use crate::sit::sitter;

const RUN: [&str; 8] = ["iie", "kites.txt", "--model", "openai:mock", "--name", "r", "--concurrency", "1"];
const SIT: [&str; 6] = ["sit", "pilot", "--model", "openai:first", "--concurrency", "1"];
const SUGGEST: [&str; 7] = ["code", "pilot", "suggest", "--model", coding::MODEL, "--concurrency", "1"];
const CODING: &str = "/study/pilot/coding";
const MODELS: &str = "/study/pilot/models";
/// Long enough for a second process to start and see a heartbeat.
const HELD_UP: Duration = Duration::from_secs(8);

/// Holds up its second reply.
async fn slow_at_first(reply: fn(&Value) -> ResponseTemplate, delay: Duration) -> ModelServer {
    let delay = move |number| if number == 2 { delay } else { Duration::ZERO };
    ModelServer::answering(move |number, body| reply(body).set_delay(delay(number))).await
}

async fn eventually(what: &str, is_so: impl AsyncFn() -> bool) {
    for _ in 0..1200 {
        if is_so().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    panic!("never came to pass: {what}");
}

async fn held_up(model: &ModelServer) {
    eventually("the second call", async || model.requests().len() >= 2).await;
}

async fn at_rest(console: &ConsoleClient, path: &str) -> HtmlPage {
    eventually("rest", async || console.get(path).await.texts("[data-live]").is_empty()).await;
    console.get(path).await
}

fn spawn(tacit: &Tacit, command: &[&str], options: &[&str]) -> Child {
    tacit.command(&[command, options].concat()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

fn last_words(child: Child) -> String {
    String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap()
}

async fn tally_is(tacit: &Tacit, calls: usize) {
    let select = format!("SELECT COUNT(*) FROM jobs WHERE tally LIKE '{{\"calls\":{calls},%'");
    assert_eq!(number(tacit, &select).await, 1, "no tally of {calls} calls");
}

/// The second process asks for a higher budget, and must not get it.
async fn check_one_budget(model: &ModelServer, tacit: &Tacit, command: &[&str], refusal: &str) {
    let first = spawn(tacit, command, &["--max-calls", "3"]);
    held_up(model).await;
    let second = tacit.fails(&[command, &["--max-calls", "99"]].concat());
    assert!(second.contains(refusal), "{second}");

    let said = last_words(first);
    assert!(
        said.contains("the budget of 3 calls allows no further call. Raise it with --max-calls."),
        "{said}"
    );
    assert!(tacit.fails(command).contains("the budget of 3 calls"));
    assert_eq!(model.requests().len(), 3);
    tally_is(tacit, 3).await;
}

#[tokio::test]
async fn two_terminals_on_one_run_spend_one_budget() {
    let model = slow_at_first(scripted, HELD_UP).await;
    check_one_budget(&model, &model.tacit(2).await, &RUN, "another process is working on the run").await;
}

#[tokio::test]
async fn two_terminals_on_one_models_sittings_spend_one_budget() {
    let model = slow_at_first(sitter::reply, HELD_UP).await;
    check_one_budget(&model, &sitter::rehearsed(&model).await, &SIT, "another process has `first` in hand")
        .await;
}

#[tokio::test]
async fn a_refused_terminal_adds_no_sittings_for_the_first_to_pay_for() {
    let model = slow_at_first(sitter::reply, HELD_UP).await;
    let tacit = sitter::rehearsed(&model).await;
    let first = spawn(&tacit, &SIT, &["--max-calls", "3"]);
    held_up(&model).await;
    let enrolled = number(&tacit, "SELECT COUNT(*) FROM model_sittings").await;

    assert!(tacit.fails(&[&SIT[..], &["--samples", "3"]].concat()).contains("in hand"));
    assert_eq!(number(&tacit, "SELECT COUNT(*) FROM model_sittings").await, enrolled);
    last_words(first);
}

#[tokio::test]
async fn coding_goes_on_at_corrected_prices_and_its_error_goes_with_a_participant() {
    let model = ModelServer::answering(|_, body| coding::scripted(body)).await;
    let (pilot, done) = coding::answered(&model, &["Zoë, is, kind"]).await;
    let tacit = &pilot.tacit;
    for (calls, price) in [("1", "1.0"), ("2", "7.0")] {
        let listed = format!("model = '{}'\ninput_price = {price}\noutput_price = {price}", coding::MODEL);
        tacit.write("tacit-data/tacit.toml", format!("format = 1\n[[models]]\n{listed}"));
        assert!(
            tacit.fails(&[&SUGGEST[..], &["--max-calls", calls]].concat()).contains("allows no further call")
        );
        let priced = format!("SELECT COUNT(*) FROM jobs WHERE policy LIKE '%\"input\":{price}%'");
        assert_eq!(number(tacit, &priced).await, 1, "not at {price}");
    }

    let failed = "SELECT COUNT(*) FROM jobs WHERE error IS NOT NULL";
    assert_eq!(number(tacit, failed).await, 1);
    let withdrawal = done[0].url.join(&done[0].attributes("footer a", "href")[0]).unwrap();
    pilot.visitor.submit(&pilot.visitor.get(withdrawal).await, NO_CHANGES).await;
    assert_eq!(number(tacit, failed).await, 0);
}

#[tokio::test]
async fn two_terminals_on_one_studys_codes_spend_one_budget() {
    let model = slow_at_first(coding::scripted, HELD_UP).await;
    let (pilot, _) = coding::answered(&model, &[]).await;
    check_one_budget(&model, &pilot.tacit, &SUGGEST, "already suggesting codes").await;
}

#[tokio::test]
async fn a_killed_terminals_lease_is_waited_for_and_an_interrupted_one_is_handed_back() {
    for (signal, waits) in [("-KILL", true), ("-INT", false), ("-TERM", false)] {
        let model = ModelServer::stalling_at(2).await;
        let tacit = model.tacit(1).await;
        let first = spawn(&tacit, &RUN, &[]);
        held_up(&model).await;
        let kill = format!("kill {signal} {}", first.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        last_words(first);

        let said = last_words(spawn(&tacit, &RUN, &[]));
        assert_eq!(said.contains("Waiting a few seconds for its lease to lapse"), waits, "{signal}: {said}");
        assert_eq!(tacit.json(&["run", "list"])[0]["finished"], true);
    }
}

#[tokio::test]
async fn a_run_at_a_terminal_can_be_cancelled_from_another() {
    let model = ModelServer::stalling_at(2).await;
    let tacit = model.tacit(1).await;
    let first = spawn(&tacit, &RUN, &[]);
    held_up(&model).await;
    assert!(tacit.fails(&["run", "delete", "r"]).contains("Cancel it first"));

    tacit.ok(&["run", "cancel", "r"]);
    assert!(last_words(first).contains("the work was cancelled"));
    assert_eq!(model.requests().len(), 2);
}

#[tokio::test]
async fn a_live_run_obeys_a_lower_budget_or_a_higher_one_from_its_next_call() {
    for (before, after) in [(20, 4), (3, 6)] {
        let model = slow_at_first(scripted, Duration::from_secs(4)).await;
        let tacit = model.tacit(0).await;
        tacit
            .write("tacit-data/tacit.toml", "format = 1\n[[models]]\nmodel = 'openai:mock'\nconcurrency = 1");
        let server = TestServer::start(&tacit, &["serve"]);
        ConsoleClient::set_up(&server).await;
        let api = Client::new(server.url(), &tacit.ok(&["token", "create", ADMINISTRATOR, "test"])).await;
        let post = async |calls: usize| {
            let texts = ["Zoë dropped kite 1.", "Zoë dropped kite 2."];
            let new = json!({ "kind": "iie", "model": "openai:mock", "name": "r", "texts": texts, "budget": { "calls": calls } });
            api.ok("POST /runs", new).await
        };

        post(before).await;
        held_up(&model).await;
        let live = post(after).await;
        assert_eq!(live["stage"], "running");
        assert_eq!(live["budget"]["calls"], after);

        eventually("its end", async || api.get("/runs/r").await["stage"] == "failed").await;
        assert_eq!(model.requests().len(), after);
        assert_eq!(api.get("/runs/r").await["used"]["calls"], after);
    }
}

#[tokio::test]
async fn coding_is_estimated_keeps_to_its_budget_and_is_not_for_an_analyst_to_start() {
    let model = ModelServer::answering(|_, body| coding::scripted(body)).await;
    let (pilot, _) = coding::answered(&model, &[]).await;
    let foreseen = pilot.tacit.json(&[&SUGGEST[..], &["--estimate"]].concat())["calls"].to_string();
    let owner = ConsoleClient::set_up(&pilot.server).await;
    assert_eq!(owner.get(CODING).await.texts(".estimate dd")[0], foreseen);

    let invitation = pilot.tacit.json(&["account", "invite", "Ada", "--study", "pilot", "--role", "analyst"]);
    let analyst =
        ConsoleClient::register(&pilot.server, invitation["link"].as_str().unwrap(), "b@example.org").await;
    let suggest = format!("{CODING}/suggest");
    let page = analyst.get(CODING).await;
    assert!(page.says("only the study's organisers and owners can start one"));
    assert!(!page.says("Suggest the missing codes"));
    assert_eq!(analyst.post(&suggest, &[("model", coding::MODEL)]).await.status, 403);
    assert_eq!(model.requests().len(), 0);

    owner.post(&suggest, &[("model", coding::MODEL), ("max_calls", "2")]).await;
    let page = at_rest(&owner, CODING).await;
    assert!(page.says("stopped at its budget"));
    assert_eq!(page.attributes("#max_calls", "value"), ["2"]);
    assert_eq!(model.requests().len(), 2);

    owner.post(&suggest, &[("model", coding::MODEL)]).await;
    let page = at_rest(&owner, CODING).await;
    assert_eq!(model.requests().len().to_string(), foreseen, "no paid reply is lost at the budget");
    assert!(page.says(&format!("Usage: {foreseen} calls")));
}

#[tokio::test]
async fn a_sitting_that_keeps_bringing_its_worker_down_says_so() {
    let model = sitter::sitter().await;
    let tacit = sitter::rehearsed(&model).await;
    tacit.write("tacit-data/tacit.toml", "format = 1\n[[models]]\nmodel = 'openai:first'");
    let server = TestServer::start(&tacit, &["serve"]);
    let console = ConsoleClient::set_up(&server).await;
    tacit.fails(&[&SIT[..], &["--max-calls", "0"]].concat());

    let third_death =
        "UPDATE jobs SET state = 'wanted', error = NULL, vanished = 2, claimed_at = 0, heartbeat_at = 0";
    execute(&tacit, third_death).await;
    let words = "broken off 3 times at the same point";
    assert!(at_rest(&console, MODELS).await.says(words));
    let status = tacit.json(&["sit", "pilot"])["models"][0].take();
    assert_eq!(status["stage"], "failed");
    assert!(status["last_error"].as_str().unwrap().contains(words));
}
