//! Ollama's own chat API. Its OpenAI-style one cannot set the context size.

use serde_json::{Value, json};

use super::{Dialect, Refused, text};
use crate::{Finish, Reply, Request, Usage};

pub struct Chat {
    pub context_tokens: usize,
}

impl Dialect for Chat {
    fn body(&self, model: &str, request: &Request, _: &Refused) -> Value {
        json!({
            "model": model,
            "messages": request.messages,
            "stream": false,
            // Or else a long chat silently loses its oldest turns, which are the examples.
            "truncate": false,
            "shift": false,
            "options": {
                "num_ctx": self.context_tokens,
                "num_predict": request.max_tokens,
                "temperature": request.temperature,
            },
        })
    }

    fn optional(&self) -> &'static [&'static str] {
        &[]
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let usage = |completion_tokens| Usage {
            prompt_tokens: body["prompt_eval_count"].as_u64().unwrap_or(0),
            completion_tokens,
        };
        let is_cut = body["done_reason"] == "length" || body["done"] == false;
        Some(Reply {
            text: body["message"]["content"].as_str()?.to_owned(),
            finish: if is_cut { Finish::Cut } else { Finish::Complete },
            reasoning: text(&body["message"]["thinking"]),
            usage: body["eval_count"].as_u64().map(usage),
            served_by: text(&body["model"]),
            dropped: Vec::new(),
        })
    }
}
