//! `tacit iie` and `tacit run`, against a mock of an OpenAI-style server.

pub mod mock;

use mock::{KEY, ModelServer};
use serde_json::json;
use tacit_harness::tacit::Tacit;
use wiremock::ResponseTemplate;

const IIE: [&str; 4] = ["iie", "kites.txt", "--model", "openai:mock"];

pub fn iie<'a>(options: &[&'a str]) -> Vec<&'a str> {
    [&IIE, options].concat()
}

#[tokio::test]
async fn a_run_is_printed_stored_exported_and_imported_elsewhere() {
    let server = ModelServer::start().await;
    let tacit = server.tacit(2).await;
    let output = tacit.output(&iie(&["--out", "run.json"]));
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(printed.contains("validated  (kite, falls, <none>)"), "{printed}");
    assert!(printed.contains("1 before 2"), "{printed}");
    assert!(String::from_utf8(output.stderr).unwrap().contains("tacit study create NAME --run kites-mock"));
    assert_eq!(tacit.ok(&["run", "show", "kites-mock"]), printed);
    assert_eq!(tacit.ok(&["run", "export", "kites-mock"]), tacit.read("run.json"));

    let calls = tacit.json(&["run", "calls", "kites-mock"]);
    assert_eq!(calls.as_array().unwrap().len(), server.requests().len());
    assert!(tacit.ok(&["run", "calls", "kites-mock", "--context", "2"]).starts_with("[2] entities"));

    let elsewhere = Tacit::new().await;
    elsewhere.write("run.json", tacit.read("run.json"));
    elsewhere.ok(&["run", "import", "run.json"]);
    assert_eq!(elsewhere.ok(&["run", "show", "kites-mock"]), printed);
    assert_eq!(elsewhere.json(&["run", "list"])[0]["contexts_done"], 2);
}

#[tokio::test]
async fn a_wrong_key_stops_the_run_unseen_and_a_right_one_resumes_it() {
    let refusal =
        ResponseTemplate::new(401).set_body_json(json!({ "error": { "message": format!("Bad: {KEY}") } }));
    let refusing = ModelServer::always(refusal).await;
    let tacit = refusing.tacit(20).await;
    let said = tacit.fails(&IIE) + &tacit.ok(&["run", "list", "--json"]);
    assert!(said.matches("OPENAI_API_KEY").count() == 2, "{said}");
    assert!(!said.contains(KEY), "{said}");
    assert!(refusing.requests().len() <= 8);

    let server = ModelServer::start().await;
    let tacit = tacit.with_env("OPENAI_BASE_URL", &server.url());
    assert!(tacit.ok(&["run", "resume", "kites-mock"]).contains("20 explicit, 20 validated"));
}

#[tokio::test]
async fn a_run_of_which_nothing_is_readable_fails() {
    let server = ModelServer::always(mock::completion("Lovely weather.")).await;
    assert!(server.tacit(1).await.fails(&IIE).contains("tacit run calls kites-mock"));
}

#[tokio::test]
async fn a_sample_depends_on_its_seed_alone() {
    let server = ModelServer::start().await;
    let tacit = server.tacit(30).await;
    let drawn =
        |seed, name| tacit.json(&iie(&["--sample", "2", "--seed", seed, "--name", name]))["contexts"].take();
    let first = drawn("1", "a");
    assert_eq!(first.as_array().unwrap().len(), 2);
    assert_eq!(drawn("1", "b"), first);
    assert_ne!(drawn("2", "c"), first);
}

#[tokio::test]
async fn an_edited_prompt_is_used_and_a_faulty_one_is_refused_before_any_call() {
    let server = ModelServer::start().await;
    let tacit = server.tacit(1).await;
    let command = iie(&["--prompts", "mine"]);
    tacit.ok(&["run", "prompts", "mine"]);
    let challenge = tacit.read("mine/challenge.toml");

    tacit.write("mine/challenge.toml", challenge.replace("{{ triplet }}", "{{ tripplet }}"));
    assert!(tacit.fails(&command).contains("may use: text, triplet"));
    tacit
        .write("mine/challenge.toml", challenge.replace("Inference:", "<Be & strict>").replace('\n', "\r\n"));
    let stray = tacit.write("mine/chalenge.toml", &challenge);
    assert!(tacit.fails(&command).contains("chalenge.toml is the prompt of no step"));
    assert!(server.requests().is_empty());

    std::fs::remove_file(stray).unwrap();
    assert_eq!(tacit.json(&["run", "prompts", "mine"]), json!({ "written": [] }));
    tacit.ok(&command);
    assert!(server.requests().iter().any(|body| body.contains("<Be & strict> (kite, falls, <none>)")));
}

#[cfg(not(feature = "embedded"))]
#[tokio::test]
async fn a_build_without_the_embedded_model_says_what_to_use() {
    let tacit = Tacit::new().await;
    tacit.write("kites.txt", "Zoë dropped the kite.");
    assert!(tacit.fails(&["iie", "kites.txt"]).contains("--model openai:NAME"));
}

#[cfg(feature = "embedded")]
#[tokio::test]
#[ignore = "downloads a model"]
async fn real_model_takes_a_sentence_through_the_pipeline() {
    let tacit = Tacit::new().await;
    tacit.write("kites.txt", "The wind dropped, so Zoë packed up her kite.");
    let run = tacit.json(&["iie", "kites.txt", "--model", "local:HuggingFaceTB/SmolLM2-135M-Instruct"]);
    let context = &run["contexts"][0];
    assert_eq!(context.get("failure"), None, "{context:#}");
    assert!(context["triplets"][0]["aspect"].is_string(), "{context:#}");
    assert!(context["entities"].to_string().contains("kite"), "{context:#}");
    assert!(!context["warnings"].to_string().contains("not in the text"), "{context:#}");
}
