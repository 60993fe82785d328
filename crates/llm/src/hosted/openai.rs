//! OpenAI's chat completions, which Azure, Mistral, Gemini and most other servers also speak.

use serde_json::{Value, json};

use super::{ChatDialect, Parameter, RejectedParameters, effort_to_send, text};
use crate::provider::{Endpoint, ProviderKind};
use crate::{ChatReply, ChatRequest, FinishReason, Usage};

pub struct Completions {
    /// The names of the token limit, in the order they are tried.
    limits: [Parameter; 2],
    /// Some of Mistral's models refuse a temperature of 0 beside their own default for `top_p`.
    states_top_p: bool,
}

impl Completions {
    pub fn at(endpoint: &Endpoint) -> Self {
        // Other servers may ignore OpenAI's newer name in silence.
        let mut limits = [Parameter::MaxTokens, Parameter::MaxCompletionTokens];
        if endpoint.kind == ProviderKind::Azure || endpoint.url.host_str() == Some("api.openai.com") {
            limits.reverse();
        }
        Self { limits, states_top_p: endpoint.kind == ProviderKind::Mistral }
    }
}

impl ChatDialect for Completions {
    fn body(&self, model: &str, request: &ChatRequest, refused: &RejectedParameters) -> Value {
        let mut body = json!({ "model": model, "messages": request.messages });
        if !refused.contains(&Parameter::Temperature) {
            body["temperature"] = json!(request.temperature);
        }
        if self.states_top_p && request.temperature == 0.0 && !refused.contains(&Parameter::TopP) {
            body["top_p"] = json!(1);
        }
        if let Some(limit) = self.limits.into_iter().find(|limit| !refused.contains(limit)) {
            body[limit.name()] = json!(request.max_tokens);
        }
        if let Some(effort) = effort_to_send(request, refused) {
            body["reasoning_effort"] = json!(effort);
        }
        body
    }

    fn reply(&self, body: &Value) -> Option<ChatReply> {
        let choice = &body["choices"][0];
        let message = &choice["message"];
        let reason = choice["finish_reason"].as_str().unwrap_or_default();
        let finish = match reason {
            "error" => return None,
            _ if text(&message["refusal"]).is_some() => FinishReason::Refused,
            "length" | "model_length" | "max_tokens" => FinishReason::Cut,
            // Gemini adds the filter's name, and may leave out the message.
            _ if reason.starts_with("content_filter") => FinishReason::Filtered,
            _ if message.is_object() => FinishReason::Complete,
            _ => return None,
        };

        let chunks = message["content"].as_array().into_iter().flatten();
        let thoughts: String = chunks.map(|chunk| joined(&chunk["thinking"])).collect();
        Some(ChatReply {
            text: text(&message["refusal"]).unwrap_or_else(|| joined(&message["content"])),
            finish,
            reasoning: (text(&message["reasoning"]).or_else(|| text(&message["reasoning_content"])))
                .or((!thoughts.is_empty()).then_some(thoughts)),
            usage: usage(&body["usage"]),
            served_by: text(&body["model"]),
            ..ChatReply::default()
        })
    }
}

/// Gemini counts thinking in the total alone, though it charges for it.
fn usage(counts: &Value) -> Option<Usage> {
    let prompt_tokens = counts["prompt_tokens"].as_u64()?;
    let rest = counts["total_tokens"].as_u64().map(|total| total.saturating_sub(prompt_tokens));
    Some(Usage { prompt_tokens, completion_tokens: counts["completion_tokens"].as_u64().max(rest)? })
}

/// Content is a string, or a list of chunks.
fn joined(content: &Value) -> String {
    match content {
        Value::Array(chunks) => chunks.iter().filter_map(|chunk| chunk["text"].as_str()).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}
