//! Each provider's contract, as its documentation gives it, against a mock on loopback.

mod thinking;

use serde_json::json;
use wiremock::matchers::{any, body_string_contains};
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::*;
use crate::{FinishReason, Message, MessageRole, Provider, Usage};

const KEY: &str = "sk-test/0123456789";

fn client(kind: ProviderKind, url: String, timeout: Option<Duration>) -> HostedModel {
    let provider = Provider { url: Some(url), timeout, ..Provider::built_in(kind) };
    let endpoint = provider.endpoint("m", &|name| name.ends_with("_KEY").then(|| KEY.to_owned()));
    HostedModel::new(endpoint.unwrap(), "m", ContextSize { tokens: 8192, may_grow: true }).unwrap()
}

fn request() -> ChatRequest {
    let turns = [
        (MessageRole::System, "Be brief."),
        (MessageRole::User, "Ready?"),
        (MessageRole::Assistant, "yes"),
        (MessageRole::User, "Well?"),
    ];
    let messages = turns.map(|(role, content)| Message { role, content: content.into() }).into();
    ChatRequest { max_tokens: 50, ..ChatRequest::new(messages, String::new()) }
}

fn with(status: u16, body: Value) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_json(body)
}

fn error(status: u16, error: Value) -> ResponseTemplate {
    with(status, json!({ "error": error }))
}

/// A reply of 9 tokens in and 1 out, which ended for `reason`.
fn reply(kind: ProviderKind, text: &str, reason: &str) -> ResponseTemplate {
    let message = json!({ "role": "assistant", "content": text });
    let body = match kind {
        ProviderKind::Anthropic => json!({
            "type": "message", "model": "m-1", "content": [{ "type": "text", "text": text }], "stop_reason": reason,
            "usage": { "input_tokens": 4, "cache_read_input_tokens": 5, "output_tokens": 1 },
        }),
        ProviderKind::Ollama => json!({
            "model": "m-1", "message": message, "done": true, "done_reason": reason,
            "prompt_eval_count": 9, "eval_count": 1,
        }),
        _ => json!({
            "model": "m-1", "choices": [{ "message": message, "finish_reason": reason }],
            "usage": { "prompt_tokens": 9, "completion_tokens": 1, "total_tokens": 10 },
        }),
    };
    with(200, body)
}

async fn serving(response: ResponseTemplate) -> MockServer {
    let server = MockServer::builder().start().await;
    Mock::given(any()).respond_with(response).mount(&server).await;
    server
}

/// What comes of one try, which must take one request and show no key.
async fn outcome(kind: ProviderKind, response: ResponseTemplate) -> Result<ChatReply, ModelError> {
    let server = serving(response).await;
    let outcome = client(kind, server.uri(), None).reply(&request()).await;
    assert!(!format!("{outcome:?}").contains(KEY), "{outcome:?}");
    assert_eq!(server.received_requests().await.unwrap().len(), 1, "{outcome:?}");
    outcome
}

#[tokio::test]
async fn each_provider_gets_its_own_path_key_header_and_fields_and_no_others() {
    let all = request().messages;
    let chat = |limit: &str| json!({ "model": "m", "messages": all, "temperature": 0.0, limit: 50 });
    let mut mistral = chat("max_tokens");
    mistral["top_p"] = json!(1);
    let claude = json!({
        "model": "m", "system": "Be brief.", "messages": all[1..], "max_tokens": 50, "temperature": 0.0,
    });
    let ollama = json!({
        "model": "m", "messages": all, "stream": false, "truncate": false, "shift": false,
        "options": { "num_ctx": 8192, "num_predict": 50, "temperature": 0.0 },
    });
    for (kind, path, header, body) in [
        (ProviderKind::OpenAi, "/chat/completions", "authorization", chat("max_tokens")),
        (ProviderKind::Azure, "/openai/v1/chat/completions", "api-key", chat("max_completion_tokens")),
        (ProviderKind::Mistral, "/v1/chat/completions", "authorization", mistral),
        (ProviderKind::Anthropic, "/v1/messages", "x-api-key", claude),
        (ProviderKind::Gemini, "/v1beta/openai/chat/completions", "authorization", chat("max_tokens")),
        (ProviderKind::Ollama, "/api/chat", "authorization", ollama),
    ] {
        let server = serving(reply(kind, "no", "stop")).await;
        let got = client(kind, server.uri(), None).reply(&request()).await.unwrap();
        let usage = Some(Usage { prompt_tokens: 9, completion_tokens: 1 });
        assert_eq!(
            got,
            ChatReply { text: "no".into(), usage, served_by: Some("m-1".into()), ..ChatReply::default() }
        );

        let sent = server.received_requests().await.unwrap().remove(0);
        assert_eq!(
            (sent.method.as_str(), sent.url.path(), sent.body_json().ok()),
            ("POST", path, Some(body))
        );
        let keyed = sent.headers.iter().filter(|(_, value)| value.to_str().unwrap().contains(KEY));
        let keyed: Vec<_> = keyed.map(|(name, value)| (name.as_str(), value.to_str().unwrap())).collect();
        let scheme = if header == "authorization" { "Bearer " } else { "" };
        assert_eq!(keyed, [(header, format!("{scheme}{KEY}").as_str())]);
        assert_eq!(sent.headers.contains_key("anthropic-version"), kind == ProviderKind::Anthropic);
    }
}

#[test]
fn openai_itself_gets_the_token_limit_under_its_newer_name() {
    let endpoint = Provider::built_in(ProviderKind::OpenAi)
        .endpoint("m", &|name| name.ends_with("_KEY").then(|| KEY.into()));
    let body = openai::Completions::at(&endpoint.unwrap()).body("m", &request(), &RejectedParameters::new());
    assert_eq!((&body["max_completion_tokens"], body.get("max_tokens")), (&json!(50), None));
}

#[tokio::test]
async fn what_no_retry_can_mend_is_fatal_and_names_the_remedy() {
    let said = |message: &str| json!({ "message": message });
    let daily =
        json!([{ "error": { "details": [{ "violations": [{ "quotaId": "RequestsPerDayPerProject" }] }] } }]);
    let later = |value| ResponseTemplate::new(429).insert_header("retry-after", value);
    let mut cases = vec![
        (ProviderKind::OpenAi, error(429, json!({ "code": "insufficient_quota" })), "Add credit"),
        (ProviderKind::OpenAi, error(404, json!({ "code": "model_not_found" })), "model's name"),
        (
            ProviderKind::OpenAi,
            ResponseTemplate::new(307).insert_header("location", "/elsewhere"),
            "ends in /v1",
        ),
        (ProviderKind::OpenAi, later("3600"), "wait of 60 minutes"),
        (ProviderKind::OpenAi, later("Fri, 01 Jan 2100 00:00:00 GMT"), "asks for a wait"),
        (ProviderKind::Azure, error(404, json!({ "code": "DeploymentNotFound" })), "that of a deployment"),
        (
            ProviderKind::Mistral,
            with(400, json!({ "type": "invalid_model", "message": "No m" })),
            "model's name",
        ),
        (ProviderKind::Anthropic, error(400, said("Your credit balance is too low")), "Add credit"),
        (ProviderKind::Anthropic, error(403, said("no")), "ANTHROPIC_API_KEY may use this model"),
        (
            ProviderKind::Gemini,
            with(400, json!([{ "error": said("API key not valid.") }])),
            "Set GEMINI_API_KEY",
        ),
        (ProviderKind::Gemini, with(429, daily), "today's quota"),
        (ProviderKind::Ollama, error(404, json!("model 'm' not found")), "ollama pull"),
    ];
    for kind in ProviderKind::ALL {
        cases.extend([
            (kind, error(401, said(KEY)), "_API_KEY to a valid key"),
            (kind, error(402, said(KEY)), "quota"),
        ]);
    }
    for (kind, response, remedy) in cases {
        let outcome = outcome(kind, response).await;
        assert!(
            matches!(&outcome, Err(ModelError::Fatal(why)) if why.contains(remedy)),
            "{kind:?} {outcome:?}"
        );
    }
}

#[tokio::test]
async fn a_passing_fault_says_of_what_kind_it_is_and_how_long_to_wait() {
    let busy = |status| error(status, json!({ "message": format!("no room for {KEY}") }));
    let delay = json!([{ "error": { "details": [{ "retryDelay": "7s" }] } }]);
    let both = busy(429).insert_header("retry-after", "9").insert_header("retry-after-ms", "250");
    let mut cases = vec![
        (ProviderKind::Azure, both, TransientError::RateLimit, Some(250)),
        (ProviderKind::Gemini, with(429, delay), TransientError::RateLimit, Some(7000)),
        (ProviderKind::Anthropic, busy(529), TransientError::ServerError, None),
        (ProviderKind::OpenAi, busy(409), TransientError::ServerError, None),
        (ProviderKind::OpenAi, error(200, json!({ "code": 502 })), TransientError::ServerError, None),
        (ProviderKind::Mistral, reply(ProviderKind::Mistral, "", "error"), TransientError::ServerError, None),
    ];
    for kind in ProviderKind::ALL {
        cases.push((
            kind,
            busy(429).insert_header("retry-after", "2"),
            TransientError::RateLimit,
            Some(2000),
        ));
        cases.extend([
            (kind, busy(408), TransientError::Timeout, None),
            (kind, busy(503), TransientError::ServerError, None),
        ]);
    }
    for (kind, response, expected, milliseconds) in cases {
        let outcome = outcome(kind, response).await;
        let Err(ModelError::Passing { cause, wait, .. }) = outcome else { panic!("{kind:?} {outcome:?}") };
        assert_eq!((cause, wait), (expected, milliseconds.map(Duration::from_millis)), "{kind:?}");
    }
}

#[tokio::test]
async fn a_server_that_is_silent_times_out() {
    for kind in ProviderKind::ALL {
        let server = serving(reply(kind, "no", "stop").set_delay(Duration::from_secs(600))).await;
        let outcome = client(kind, server.uri(), Some(Duration::from_millis(50))).reply(&request()).await;
        assert!(
            matches!(outcome, Err(ModelError::Passing { cause: TransientError::Timeout, .. })),
            "{outcome:?}"
        );
    }
}

#[tokio::test]
async fn a_reply_that_is_not_whole_says_why() {
    let choice = |choice| with(200, json!({ "choices": [choice] }));
    let ended = |kind, reason, finish| (kind, reply(kind, "ye", reason), finish);
    for (kind, response, finish) in [
        ended(ProviderKind::OpenAi, "length", FinishReason::Cut),
        ended(ProviderKind::Azure, "content_filter", FinishReason::Filtered),
        ended(ProviderKind::Mistral, "model_length", FinishReason::Cut),
        ended(ProviderKind::Anthropic, "max_tokens", FinishReason::Cut),
        ended(ProviderKind::Anthropic, "refusal", FinishReason::Refused),
        ended(ProviderKind::Gemini, "length", FinishReason::Cut),
        ended(ProviderKind::Ollama, "length", FinishReason::Cut),
        (
            ProviderKind::OpenAi,
            choice(json!({ "message": { "content": null, "refusal": "No." } })),
            FinishReason::Refused,
        ),
        (
            ProviderKind::Gemini,
            choice(json!({ "finish_reason": "content_filter: SAFETY" })),
            FinishReason::Filtered,
        ),
        (
            ProviderKind::Azure,
            error(400, json!({ "code": "content_filter", "param": "prompt" })),
            FinishReason::Filtered,
        ),
        (
            ProviderKind::OpenAi,
            error(400, json!({ "code": "context_length_exceeded" })),
            FinishReason::TooLong,
        ),
        (
            ProviderKind::OpenAi,
            error(400, json!("maximum context length: 0 output tokens and 9 in")),
            FinishReason::TooLong,
        ),
        (
            ProviderKind::Anthropic,
            error(400, json!({ "message": "prompt is too long: 9 > 8" })),
            FinishReason::TooLong,
        ),
        (
            ProviderKind::Ollama,
            error(400, json!("the input length exceeds the context length")),
            FinishReason::TooLong,
        ),
    ] {
        assert_eq!(outcome(kind, response).await.unwrap().finish, finish, "{kind:?}");
    }
}

#[tokio::test]
async fn a_page_that_is_no_reply_is_a_failure_and_not_an_empty_reply() {
    for kind in ProviderKind::ALL {
        let outcome = outcome(kind, ResponseTemplate::new(200).set_body_string("<html>Welcome</html>")).await;
        assert!(
            matches!(&outcome, Err(ModelError::Failed(why)) if why.contains("other than")),
            "{outcome:?}"
        );
    }
}

#[tokio::test]
async fn a_refused_parameter_is_dropped_for_good_and_recorded() {
    let temperature =
        ("temperature", json!({ "message": "Only the default is supported.", "param": "temperature" }));
    let limit = ("max_tokens", json!({ "message": "Use max_completion_tokens instead of max_tokens." }));
    for (kind, refusals) in [
        (ProviderKind::OpenAi, vec![limit, temperature.clone()]),
        (ProviderKind::Anthropic, vec![temperature]),
    ] {
        let server = MockServer::builder().start().await;
        for (name, complaint) in &refusals {
            let refusal =
                Mock::given(body_string_contains(*name)).respond_with(error(400, complaint.clone()));
            refusal.expect(1).mount(&server).await;
        }
        Mock::given(body_string_contains("tokens\":50"))
            .respond_with(reply(kind, "no", "stop"))
            .mount(&server)
            .await;
        let (client, names) =
            (client(kind, server.uri(), None), Vec::from_iter(refusals.iter().map(|it| it.0)));
        for _ in 0..2 {
            assert_eq!(client.reply(&request()).await.unwrap().dropped, names);
        }
    }
}

#[tokio::test]
async fn a_token_limit_that_does_not_fit_beside_a_prompt_is_left_out_for_prompts_so_long() {
    for said in [
        "The maximum context length is 60. You want 70 (20 in the messages, 50 in the completion).",
        "The maximum context length is 60. You want 50 output tokens and your prompt has 20 input tokens.",
        "'max_tokens' is too large: 50. The maximum context length is 60.",
    ] {
        let server = MockServer::builder().start().await;
        let refusal = Mock::given(body_string_contains("tokens")).and(body_string_contains("Well?"));
        refusal.respond_with(error(400, json!(said))).mount(&server).await;
        Mock::given(any()).respond_with(reply(ProviderKind::OpenAi, "no", "stop")).mount(&server).await;
        let (client, mut shorter) = (client(ProviderKind::OpenAi, server.uri(), None), request());
        let got = client.reply(&request()).await.unwrap();
        assert_eq!((got.answer(), got.dropped.len()), ("no", 2), "{said}");
        client.reply(&request()).await.unwrap();
        assert_eq!(server.received_requests().await.unwrap().len(), 3, "it is refused only once");
        shorter.messages.truncate(2);
        assert!(client.reply(&shorter).await.unwrap().dropped.is_empty(), "{said}");
    }
}

#[tokio::test]
async fn reasoning_is_kept_apart_from_the_answer() {
    let choice = |message| json!({ "choices": [{ "message": message }] });
    let text = |text| json!({ "type": "text", "text": text });
    for (kind, body) in [
        (ProviderKind::OpenAi, choice(json!({ "content": "no", "reasoning_content": KEY }))),
        (ProviderKind::OpenAi, choice(json!({ "content": "no", "reasoning": KEY }))),
        (
            ProviderKind::Mistral,
            choice(json!({ "content": [{ "type": "thinking", "thinking": [text(KEY)] }, text("no")] })),
        ),
        (
            ProviderKind::Anthropic,
            json!({ "content": [{ "type": "thinking", "thinking": KEY }, text("no")] }),
        ),
        (ProviderKind::Ollama, json!({ "message": { "content": "no", "thinking": KEY } })),
    ] {
        let reply = outcome(kind, with(200, body)).await.unwrap();
        assert_eq!((reply.answer(), reply.reasoning.as_deref()), ("no", Some("[key]")), "{kind:?}");
    }
}

#[tokio::test]
async fn thinking_that_is_counted_only_in_the_total_is_counted() {
    let usage = json!({ "prompt_tokens": 9, "completion_tokens": 1, "total_tokens": 110 });
    let body = json!({ "choices": [{ "message": { "content": "no" } }], "usage": usage });
    assert_eq!(
        outcome(ProviderKind::Gemini, with(200, body)).await.unwrap().usage.unwrap().completion_tokens,
        101
    );
}

#[tokio::test]
async fn a_secret_in_the_address_is_not_repeated_either() {
    let server = serving(error(500, json!("at /v1?token=to%2Fken (to/ken) as me:pass-word"))).await;
    let url = format!("{}/v1?token=to%2Fken", server.uri().replace("://", "://me:pass-word@"));
    let said = format!("{:?}", client(ProviderKind::OpenAi, url, None).reply(&request()).await);
    assert!(said.contains("500: at /v1?token=[key] ([key]) as me:[key]."), "{said}");
    assert!(!said.contains("pass-word"), "{said}");
}
