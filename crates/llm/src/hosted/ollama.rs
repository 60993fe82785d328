//! Ollama's own chat API. Its OpenAI-style one cannot set the context size.

use serde_json::{Value, json};

use super::{ChatDialect, ContextSize, RejectedParameters, effort_to_send, text};
use crate::{ChatReply, ChatRequest, FinishReason, ReasoningEffort, Usage};

pub struct Chat {
    pub context: ContextSize,
}

impl ChatDialect for Chat {
    fn body(&self, model: &str, request: &ChatRequest, refused: &RejectedParameters) -> Value {
        // Another size makes Ollama load the model again, so it does not follow each prompt's length.
        let limit = request.max_tokens as usize;
        let added = if self.context.may_grow && limit >= self.context.tokens { limit } else { 0 };
        let mut body = json!({
            "model": model,
            "messages": request.messages,
            "stream": false,
            // Or else a long chat silently loses its oldest turns, which are the examples.
            "truncate": false,
            "shift": false,
            "options": {
                "num_ctx": self.context.tokens + added,
                "num_predict": request.max_tokens,
                "temperature": request.temperature,
            },
        });
        match effort_to_send(request, refused) {
            Some(ReasoningEffort::None) => body["think"] = json!(false),
            Some(effort) => body["think"] = json!(effort),
            None => {}
        }
        body
    }

    fn reply(&self, body: &Value) -> Option<ChatReply> {
        let usage = |completion_tokens| Usage {
            prompt_tokens: body["prompt_eval_count"].as_u64().unwrap_or(0),
            completion_tokens,
        };
        let is_cut = body["done_reason"] == "length" || body["done"] == false;
        Some(ChatReply {
            text: body["message"]["content"].as_str()?.to_owned(),
            finish: if is_cut { FinishReason::Cut } else { FinishReason::Complete },
            reasoning: text(&body["message"]["thinking"]),
            usage: body["eval_count"].as_u64().map(usage),
            served_by: text(&body["model"]),
            ..ChatReply::default()
        })
    }
}
