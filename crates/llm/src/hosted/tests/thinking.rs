//! What each provider's contract says of models that think.

use super::*;
use crate::{Exchange, ReasoningEffort};

const OPENAI_STYLE: [ProviderKind; 4] =
    [ProviderKind::OpenAi, ProviderKind::Azure, ProviderKind::Mistral, ProviderKind::Gemini];

fn with_effort(effort: ReasoningEffort) -> ChatRequest {
    ChatRequest { reasoning_effort: Some(effort), ..request() }
}

fn with_limit(max_tokens: u32) -> ChatRequest {
    ChatRequest { max_tokens, ..request() }
}

async fn bodies(server: &MockServer) -> Vec<Value> {
    server.received_requests().await.unwrap().iter().map(|sent| sent.body_json().unwrap()).collect()
}

async fn sent(kind: ProviderKind, request: ChatRequest) -> Value {
    let server = serving(reply(kind, "no", "stop")).await;
    client(kind, server.uri(), None).reply(&request).await.unwrap();
    bodies(&server).await.remove(0)
}

/// A server that gives `refusal` to any request which holds `words`.
async fn refusing(kind: ProviderKind, words: &str, refusal: ResponseTemplate) -> MockServer {
    let server = MockServer::builder().start().await;
    Mock::given(body_string_contains(words)).respond_with(refusal).expect(1).mount(&server).await;
    Mock::given(any()).respond_with(reply(kind, "no", "stop")).mount(&server).await;
    server
}

#[tokio::test]
async fn each_provider_gets_the_effort_the_temperature_and_the_limit_in_its_own_words() {
    for kind in ProviderKind::ALL {
        let (effort, temperature, limit) = match kind {
            ProviderKind::Anthropic => ("/output_config/effort", "/temperature", "/max_tokens"),
            ProviderKind::Ollama => ("/think", "/options/temperature", "/options/num_predict"),
            ProviderKind::Azure => ("/reasoning_effort", "/temperature", "/max_completion_tokens"),
            _ => ("/reasoning_effort", "/temperature", "/max_tokens"),
        };
        let request = ChatRequest { temperature: 0.6, max_tokens: 7000, ..with_effort(ReasoningEffort::Low) };
        let body = sent(kind, request).await;
        let found =
            [effort, temperature, limit].map(|place| body.pointer(place).cloned().unwrap_or_default());
        assert_eq!(found, [json!("low"), json!(0.6), json!(7000)], "{kind:?}");
    }
}

#[tokio::test]
async fn each_provider_is_told_not_to_think_in_its_own_words() {
    for kind in ProviderKind::ALL {
        let (key, value) = match kind {
            ProviderKind::Anthropic => ("thinking", json!({ "type": "disabled" })),
            ProviderKind::Ollama => ("think", json!(false)),
            _ => ("reasoning_effort", json!("none")),
        };
        assert_eq!(sent(kind, with_effort(ReasoningEffort::None)).await[key], value, "{kind:?}");
    }
}

#[tokio::test]
async fn an_effort_that_is_refused_is_left_out_and_is_not_claimed() {
    for (kind, status, said) in [
        (ProviderKind::OpenAi, 400, "Unrecognized request argument supplied: reasoning_effort"),
        (ProviderKind::Azure, 400, "Unsupported value: 'reasoning_effort' does not support 'high'."),
        (ProviderKind::Mistral, 422, "reasoning_effort is not enabled for this model"),
        (ProviderKind::Anthropic, 400, "This model does not support the effort parameter."),
        (ProviderKind::Gemini, 400, "Thinking level is not supported for this model."),
        (ProviderKind::Ollama, 400, "\"m\" does not support thinking"),
    ] {
        let server = refusing(kind, "high", error(status, json!(said))).await;
        let (client, request) = (client(kind, server.uri(), None), with_effort(ReasoningEffort::High));
        client.reply(&request).await.unwrap();

        let reply = client.reply(&request).await.unwrap();
        let used = Exchange { request, reply }.model_use().to_string();
        assert_eq!(used, "served as m-1, temperature 0, reasoning_effort refused by the server", "{kind:?}");
    }
}

#[tokio::test]
async fn a_temperature_that_is_refused_is_not_claimed() {
    for kind in OPENAI_STYLE.into_iter().chain([ProviderKind::Anthropic]) {
        let said = json!("`temperature` is not supported with this reasoning effort.");
        let server = refusing(kind, "temperature", error(400, said)).await;
        let request = with_effort(ReasoningEffort::High);
        let reply = client(kind, server.uri(), None).reply(&request).await.unwrap();

        let used = Exchange { request, reply }.model_use();
        assert_eq!(
            (used.temperatures.len(), used.reasoning_effort),
            (0, Some(ReasoningEffort::High)),
            "{kind:?}"
        );
        assert_eq!(Vec::from_iter(used.refused), ["temperature"], "{kind:?}");
    }
}

#[tokio::test]
async fn a_limit_above_the_models_own_is_lowered_to_that() {
    for (kind, said) in [
        (ProviderKind::Anthropic, "max_tokens: 25000 > 8192, which is the maximum for claude-x-20241022"),
        (
            ProviderKind::OpenAi,
            "max_tokens is too large: 25000. This model supports at most 8192 completion tokens.",
        ),
        (ProviderKind::Azure, "max_completion_tokens must be in [1, 8192] for m-2025-04-14"),
    ] {
        let server = refusing(kind, "25000", error(400, json!(said))).await;
        let client = client(kind, server.uri(), None);
        for _ in 0..2 {
            assert_eq!(client.reply(&with_limit(25_000)).await.unwrap().dropped, ["max_tokens above 8,192"]);
        }
        assert!(bodies(&server).await[2].to_string().contains("tokens\":8192"), "{kind:?}");
    }
}

#[tokio::test]
async fn a_limit_that_alone_is_over_a_minutes_tokens_is_left_out() {
    for status in [413, 429] {
        let said = json!("Request too large for m on tokens per min (TPM): Limit 6000, Requested 25020.");
        let server = refusing(ProviderKind::OpenAi, "25000", error(status, said)).await;
        let reply =
            client(ProviderKind::OpenAi, server.uri(), None).reply(&with_limit(25_000)).await.unwrap();
        assert_eq!(reply.answer(), "no");
    }
}

#[tokio::test]
async fn a_raised_limit_that_does_not_fit_is_left_out_in_whatever_words_that_is_said() {
    let together =
        "`inputs` tokens + `max_new_tokens` must be <= 8193. Given: 1200 `inputs` tokens and 25000";
    for (status, said) in [
        (400, json!({ "message": together, "param": "max_tokens" })),
        (422, json!(together)),
        (400, json!("Too many tokens were requested.")),
    ] {
        let server = refusing(ProviderKind::OpenAi, "tokens", error(status, said)).await;
        let client = client(ProviderKind::OpenAi, server.uri(), None);
        for _ in 0..2 {
            assert_eq!(client.reply(&with_limit(25_000)).await.unwrap().answer(), "no");
        }
    }
}

#[tokio::test]
async fn ollama_gets_a_larger_context_only_for_a_limit_that_needs_it() {
    let context =
        async |limit| sent(ProviderKind::Ollama, with_limit(limit)).await["options"]["num_ctx"].take();
    assert_eq!([context(6000).await, context(25_000).await], [8192, 33_192]);

    let given = ollama::Chat { context: ContextSize { tokens: 8192, may_grow: false } };
    assert_eq!(given.body("m", &with_limit(25_000), &RejectedParameters::new())["options"]["num_ctx"], 8192);
}

#[tokio::test]
async fn a_limit_that_thinking_has_spent_is_a_cut_reply_that_is_paid_for() {
    let said = "Could not finish the message because max_tokens or model output limit was reached. Please try again.";
    let only_thinking =
        json!({ "content": [{ "type": "thinking", "thinking": "Hm" }], "stop_reason": "max_tokens" });
    for (kind, response) in [
        (ProviderKind::OpenAi, error(400, json!({ "message": said }))),
        (ProviderKind::Azure, error(400, json!({ "message": said }))),
        (ProviderKind::Gemini, with(200, json!({ "choices": [{ "finish_reason": "length" }] }))),
        (
            ProviderKind::Mistral,
            with(
                200,
                json!({ "choices": [{ "message": { "content": "[THINK]Hm" }, "finish_reason": "length" }] }),
            ),
        ),
        (ProviderKind::Anthropic, with(200, only_thinking)),
        (
            ProviderKind::Ollama,
            with(200, json!({ "message": { "content": "", "thinking": "Hm" }, "done_reason": "length" })),
        ),
    ] {
        let exchange = Exchange { request: request(), reply: outcome(kind, response).await.unwrap() };
        assert!(exchange.lacked_room(), "{kind:?}");
        assert_eq!(exchange.reply.answer(), "", "{kind:?}");
        assert_eq!(exchange.reply.usage_for(&exchange.request).completion_tokens, 50, "{kind:?}");
    }
}

#[tokio::test]
async fn reasoning_that_leaks_into_the_text_is_moved_out_of_it() {
    for kind in ProviderKind::ALL {
        for leaked in ["<thought>yes</thought>", "[THINK]yes[/THINK]", "<|channel>thought\nyes<channel|>"] {
            let got = outcome(kind, reply(kind, &format!("{leaked}no"), "stop")).await.unwrap();
            assert_eq!((got.answer(), got.reasoning.as_deref()), ("no", Some(leaked)), "{kind:?}");
        }
    }
}

#[tokio::test]
async fn a_gateways_403_for_one_input_is_a_filtered_reply_whatever_the_input_says() {
    let metadata = json!({ "reasons": ["violence"], "flagged_input": "He asked for a valid API key." });
    let flagged = json!({ "code": 403, "message": "m requires moderation.", "metadata": metadata });
    for status in [200, 403] {
        let got = outcome(ProviderKind::OpenAi, error(status, flagged.clone())).await.unwrap();
        assert_eq!(got.finish, FinishReason::Filtered);
    }
}

#[tokio::test]
async fn spent_credit_is_never_tried_again() {
    let codes =
        ["credit_balance_exhausted", "organization_usage_limit_exceeded", "project_spend_limit_exceeded"];
    let mut cases = vec![(ProviderKind::OpenAi, error(403, json!({ "message": "Key limit exceeded" })))];
    for kind in [ProviderKind::OpenAi, ProviderKind::Azure] {
        cases.extend(codes.map(|code| (kind, error(429, json!({ "code": code })))));
    }
    for (kind, response) in cases {
        let outcome = outcome(kind, response).await;
        assert!(matches!(&outcome, Err(ModelError::Fatal(why)) if why.contains("Add credit")), "{outcome:?}");
    }
}
