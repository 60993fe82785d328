//! Reaching providers by their variables or by name, against mocks on loopback.

use std::path::Path;

use serde_json::json;
use tacit_harness::tacit::Tacit;
use wiremock::matchers::{header, path};
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::pipeline::mock::{self, KEY, ModelServer};

/// Every file under `folder`, end to end.
fn contents(folder: &Path) -> String {
    let read = |path: &Path| match path.is_dir() {
        true => contents(path),
        false => String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned(),
    };
    std::fs::read_dir(folder).unwrap().map(|entry| read(&entry.unwrap().path())).collect()
}

#[tokio::test]
async fn each_provider_is_reached_by_its_usual_variables_with_its_own_key() {
    let server = MockServer::builder().start().await;
    // One body that is a reply in every dialect.
    let message = json!({ "content": "yes" });
    let body =
        json!({ "choices": [{ "message": message }], "message": message, "content": [{ "text": "yes" }] });
    let (mut tacit, mut models) = (Tacit::new().await, vec!["models", "check"]);
    for (model, address, key, route, key_header) in [
        ("openai:m", "OPENAI_BASE_URL", "OPENAI_API_KEY", "/chat/completions", "authorization"),
        (
            "azure:m",
            "AZURE_OPENAI_ENDPOINT",
            "AZURE_OPENAI_API_KEY",
            "/openai/v1/chat/completions",
            "api-key",
        ),
        ("mistral:m", "MISTRAL_BASE_URL", "MISTRAL_API_KEY", "/v1/chat/completions", "authorization"),
        ("anthropic:m", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "/v1/messages", "x-api-key"),
        (
            "gemini:m",
            "GOOGLE_GEMINI_BASE_URL",
            "GEMINI_API_KEY",
            "/v1beta/openai/chat/completions",
            "authorization",
        ),
        ("ollama:m", "OLLAMA_HOST", "OLLAMA_API_KEY", "/api/chat", "authorization"),
    ] {
        let scheme = if key_header == "authorization" { "Bearer " } else { "" };
        let request = Mock::given(path(route)).and(header(key_header, format!("{scheme}key-of-{model}")));
        request.respond_with(ResponseTemplate::new(200).set_body_json(&body)).expect(1).mount(&server).await;
        tacit = tacit.with_env(address, &server.uri()).with_env(key, &format!("key-of-{model}"));
        models.push(model);
    }
    assert_eq!(tacit.ok(&models).matches(":m answered in").count(), 6);
}

#[tokio::test]
async fn a_provider_named_in_the_file_is_listed_checked_and_used_at_its_prices() {
    let server = ModelServer::start().await;
    let tacit = Tacit::new().await.with_env("TACIT_CONFIG", "lab.toml");
    let provider =
        format!("[providers.lab]\nurl = \"{}?token={KEY}\"\nkey_variable = \"LAB_KEY\"", server.url());
    let model = "[[models]]\nmodel = \"lab:small\"\ninput_price = 1000\noutput_price = 2000";
    tacit.write("lab.toml", format!("format = 1\n{provider}\n{model}"));
    let listed = tacit.ok(&["models"]) + &tacit.ok(&["models", "--json"]);
    assert!(listed.contains("set LAB_KEY to your key"));
    assert!(listed.contains("1000 in, 2000 out"));
    assert!(!listed.contains(KEY));
    assert!(tacit.fails(&["models", "check"]).contains("lab:small: set LAB_KEY"));
    assert!(tacit.fails(&["models", "check", "lba:small"]).contains("no provider named \"lba\""));

    let tacit = tacit.with_env("LAB_KEY", "anything");
    assert_eq!(tacit.json(&["models", "check"])[0]["prompt_tokens"], 100);
    tacit.write("kites.txt", "Zoë dropped kite 1.");
    tacit.ok(&["iie", "kites.txt", "--model", "lab:small"]);
    let usage = tacit.json(&["run", "usage", "kites-small"])["usage"].take();
    assert_eq!((&usage["calls"], &usage["cost"]), (&json!(server.requests().len() - 1), &json!(1.44)));
}

#[tokio::test]
async fn a_check_explains_a_failure_after_one_call() {
    for (status, said, remedy) in [
        (401, KEY, "Set OPENAI_API_KEY to a valid key"),
        (429, "insufficient_quota", "the quota is spent"),
        (429, "too fast", "--requests-per-minute"),
        (404, "no such model", "Check the model's name"),
        (503, "restarting", "answered 503: restarting"),
    ] {
        let refusal = ResponseTemplate::new(status).set_body_json(json!({ "error": { "message": said } }));
        let server = ModelServer::always(refusal).await;
        let error = server.tacit(0).await.fails(&["models", "check", "--model", "openai:mock"]);
        assert!(error.contains(remedy), "{error}");
        assert!(!error.contains(KEY), "{error}");
        assert!(server.requests().len() == 1, "{error}");
    }
}

#[tokio::test]
async fn a_key_that_the_server_echoes_is_in_no_output_export_or_file() {
    let server = ModelServer::answering(|_, body| match body.to_string() {
        asked if asked.contains("kite 1") => mock::completion(&format!("(Zoë, says, {KEY}) | {KEY}")),
        asked if asked.contains("kite 2") => {
            ResponseTemplate::new(400).set_body_string(format!("content_filter {KEY}"))
        }
        _ => ResponseTemplate::new(400)
            .set_body_json(json!({ "error": { "message": format!("Bearer {KEY}") } })),
    })
    .await;
    let tacit = server.tacit(3).await;
    let mut seen = String::new();
    for command in [
        &["iie", "kites.txt", "--model", "openai:mock"][..],
        &["run", "list", "--json"],
        &["run", "resume", "kites-mock", "--skip-failed", "--out", "run.json"],
        &["run", "calls", "kites-mock", "--json"],
        &["run", "record", "kites-mock", "--out", "recording.json"],
    ] {
        let output = tacit.output(command);
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(said.contains("[key]") || said.contains("Wrote recording.json"), "{command:?}: {said}");
        seen += &said;
    }
    assert!(seen.contains("filtered replies"));
    assert!(tacit.read("recording.json").contains("[key]"));
    assert!(!seen.contains(KEY));
    assert!(!contents(tacit.folder()).contains(KEY));
}

#[tokio::test]
async fn a_resumed_run_tells_ollama_the_context_size_that_it_began_with() {
    let server = MockServer::builder().start().await;
    let reply = ResponseTemplate::new(200).set_body_json(json!({ "message": { "content": "none" } }));
    Mock::given(path("/api/chat")).respond_with(reply).mount(&server).await;
    let tacit = Tacit::new().await.with_env("OLLAMA_HOST", &server.uri());
    tacit.write("kites.txt", "Zoë dropped the kite.");
    tacit.fails(&[
        "iie",
        "kites.txt",
        "--model",
        "ollama:m",
        "--context-tokens",
        "20000",
        "--max-calls",
        "1",
    ]);
    tacit.fails(&["run", "resume", "kites-m", "--max-calls", "2"]);
    let requests = server.received_requests().await.unwrap();
    let sizes =
        requests.iter().map(|it| it.body_json::<serde_json::Value>().unwrap()["options"]["num_ctx"].take());
    assert_eq!(sizes.collect::<Vec<_>>(), [20_000; 2]);
}
