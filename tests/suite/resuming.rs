//! Runs that are interrupted, limited, repeated and replayed.

use std::collections::BTreeSet;
use std::process::Stdio;

use tacit_harness::tacit::Tacit;

use crate::pipeline::iie;
use crate::pipeline::mock::ModelServer;

/// The calls that the mock's replies lead to, for one sentence.
const CALLS: usize = 12;

#[cfg(unix)]
#[tokio::test]
async fn after_ctrl_c_or_a_kill_amid_many_calls_only_those_unanswered_are_repeated() {
    const ANSWERED: usize = 40;
    const AT_ONCE: usize = 8;
    for signal in ["-INT", "-KILL"] {
        let server = ModelServer::stalling_during(ANSWERED + 1..=ANSWERED + AT_ONCE).await;
        let tacit = server.tacit(20).await;
        let mut child = tacit.command(&iie(&[])).stderr(Stdio::piped()).spawn().unwrap();
        while server.requests().len() < ANSWERED + AT_ONCE {
            assert!(child.try_wait().unwrap().is_none(), "it ended before the stall");
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
        let kill = format!("kill {signal} {}", child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let said = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
        assert_eq!(
            said.contains("Usage: 40 calls") && said.contains("tacit run resume"),
            signal == "-INT",
            "{said}"
        );
        assert!(tacit.fails(&["run", "export", "kites-mock"]).contains("tacit run resume kites-mock"));

        assert_eq!(tacit.json(&iie(&[])), tacit.json(&iie(&[])));
        let requests = server.requests();
        assert_eq!([requests.len() - AT_ONCE, BTreeSet::from_iter(&requests).len()], [20 * CALLS; 2]);
        assert_eq!(tacit.json(&["run", "usage", "kites-mock"])["usage"]["calls"], 20 * CALLS);
    }
}

#[tokio::test]
async fn editing_one_prompt_repeats_only_its_calls_and_fresh_repeats_all() {
    let server = ModelServer::start().await;
    let tacit = server.tacit(2).await;
    let calls_of = |options: &[&str]| {
        let before = server.requests().len();
        tacit.ok(&iie(options));
        server.requests().split_off(before)
    };
    assert_eq!(calls_of(&[]).len(), 2 * CALLS);
    tacit.ok(&["run", "prompts", "mine"]);
    let edited = tacit.read("mine/challenge.toml").replace("Inference:", "Claim:");
    tacit.write("mine/challenge.toml", edited);
    let repeated = calls_of(&["--prompts", "mine"]);
    assert!(repeated.len() == 4, "{repeated:?}");
    assert!(repeated.iter().all(|body| body.contains("Claim:")), "{repeated:?}");

    assert!(calls_of(&["--name", "cached", "--max-calls", "0"]).is_empty());
    assert_eq!(calls_of(&["--name", "fresh", "--fresh"]).len(), 2 * CALLS);
    assert_eq!(tacit.json(&["models", "cache"])[0]["replies"], 2 * CALLS + 4);
    tacit.ok(&["models", "forget", "openai:mock"]);
    assert_eq!(calls_of(&["--name", "forgotten"]).len(), 2 * CALLS);
}

#[tokio::test]
async fn an_estimate_costs_nothing_and_a_budget_stops_the_run_until_it_is_raised() {
    let server = ModelServer::start().await;
    let tacit = server.tacit(5).await;
    let priced = |options: &[&'static str]| {
        iie(&[&["--input-price", "1000", "--output-price", "2000"], options].concat())
    };
    let estimate = tacit.json(&priced(&["--estimate"]));
    let number = |key: &str| estimate[key].as_f64().unwrap();
    assert_eq!(number("cost"), (number("prompt_tokens") + 2.0 * number("completion_tokens")) / 1000.0);
    assert!(tacit.fails(&iie(&["--max-cost", "1"])).contains("--input-price"));
    assert!(number("calls") > 0.0);
    assert!(server.requests().is_empty());
    assert!(!tacit.folder().join("tacit-data").exists());

    let said = tacit.fails(&priced(&["--max-cost", "3"]));
    assert!(said.contains("the budget of 3.00 allows no further call. Raise it with --max-cost."), "{said}");
    let usage = tacit.json(&["run", "usage", "kites-mock"])["usage"].take();
    assert!((2.0..=3.0).contains(&usage["cost"].as_f64().unwrap()), "{usage}");
    assert_eq!(usage["calls"], server.requests().len());

    let said =
        String::from_utf8(tacit.output(&["run", "resume", "kites-mock", "--max-cost", "10"]).stderr).unwrap();
    assert!(said.contains("Usage: 60 calls, 6,000 tokens in and 600 out, costing 7.20"), "{said}");
    assert_eq!(server.requests().len(), 5 * CALLS);
}

#[tokio::test]
async fn a_recording_is_the_same_at_any_concurrency_and_replays_without_a_model() {
    let server = ModelServer::start().await;
    let (one, many, offline) = (server.tacit(6).await, server.tacit(6).await, Tacit::new().await);
    one.ok(&iie(&["--concurrency", "1"]));
    many.ok(&iie(&["--concurrency", "32"]));
    drop(server);
    let [record, export] = ["record", "export"].map(|verb| ["run", verb, "kites-mock"]);
    let recording = one.ok(&record);
    assert_eq!(many.ok(&record), recording);

    offline.write("kites.json", format!("\u{feff}{}", recording.replace('\n', "\r\n")));
    assert!(offline.ok(&["run", "replay", "kites.json"]).contains("72 recorded calls"));
    assert_eq!([offline.ok(&export), offline.ok(&record)], [one.ok(&export), recording]);
    offline.write("run.json", one.ok(&export));
    assert!(offline.fails(&["run", "replay", "run.json"]).contains("run.json is not a recording"));
}
