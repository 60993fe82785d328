//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::{ChatDialect, Parameter, RejectedParameters, effort_to_send, text};
use crate::{ChatReply, ChatRequest, FinishReason, MessageRole, ReasoningEffort, Usage};

pub const VERSION: &str = "2023-06-01";

pub struct Messages;

impl ChatDialect for Messages {
    fn body(&self, model: &str, request: &ChatRequest, refused: &RejectedParameters) -> Value {
        let (system, turns): (Vec<_>, Vec<_>) =
            request.messages.iter().partition(|message| message.role == MessageRole::System);
        let system = system.iter().map(|message| message.content.as_str()).collect::<Vec<_>>().join("\n\n");
        let mut body = json!({ "model": model, "messages": turns, "max_tokens": request.max_tokens });
        if !system.is_empty() {
            body["system"] = json!(system);
        }
        if !refused.contains(&Parameter::Temperature) {
            body["temperature"] = json!(request.temperature);
        }
        match effort_to_send(request, refused) {
            Some(ReasoningEffort::None) => body["thinking"] = json!({ "type": "disabled" }),
            Some(effort) => body["output_config"] = json!({ "effort": effort }),
            None => {}
        }
        body
    }

    fn reply(&self, body: &Value) -> Option<ChatReply> {
        let blocks = body["content"].as_array()?;
        let joined = |kind: &str| blocks.iter().filter_map(|block| block[kind].as_str()).collect::<String>();
        Some(ChatReply {
            text: joined("text"),
            finish: match body["stop_reason"].as_str() {
                Some("max_tokens" | "model_context_window_exceeded") => FinishReason::Cut,
                Some("refusal") => FinishReason::Refused,
                _ => FinishReason::Complete,
            },
            reasoning: Some(joined("thinking")).filter(|thoughts| !thoughts.is_empty()),
            usage: usage(&body["usage"]),
            served_by: text(&body["model"]),
            ..ChatReply::default()
        })
    }
}

/// The prompt is counted in three parts.
fn usage(counts: &Value) -> Option<Usage> {
    let parts = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    Some(Usage {
        prompt_tokens: parts.iter().filter_map(|part| counts[part].as_u64()).reduce(u64::saturating_add)?,
        completion_tokens: counts["output_tokens"].as_u64()?,
    })
}
