//! OpenAI's embeddings, which Azure, Mistral, Gemini, Ollama and most other servers also offer.

use serde_json::{Value, json};
use tacit_base::error::Result;

use super::{ChatDialect, ContextSize, HostedModel, RejectedParameters};
use crate::provider::Endpoint;
use crate::{ChatReply, ChatRequest, Usage, vectors};

struct Embeddings;

impl HostedModel {
    /// At the address beside `endpoint`, which is that of a chat.
    pub(crate) fn embedding(mut endpoint: Endpoint, model: &str) -> Result<Self> {
        let chat = endpoint.url.path();
        let path = match chat.strip_suffix("/api/chat") {
            Some(root) => format!("{root}/v1/embeddings"),
            None => format!("{}/embeddings", chat.trim_end_matches("/chat/completions")),
        };
        endpoint.url.set_path(&path);
        Ok(Self { dialect: Box::new(Embeddings), ..Self::new(endpoint, model, ContextSize::default())? })
    }
}

impl ChatDialect for Embeddings {
    fn body(&self, model: &str, request: &ChatRequest, _: &RejectedParameters) -> Value {
        let input: Vec<&str> = request.messages.iter().map(|message| message.content.as_str()).collect();
        json!({ "model": model, "input": input })
    }

    fn reply(&self, body: &Value) -> Option<ChatReply> {
        let mut data: Vec<&Value> = body["data"].as_array()?.iter().collect();
        data.sort_by_key(|item| item["index"].as_u64().unwrap_or(0));
        let vector =
            |item: &Value| item["embedding"].as_array()?.iter().map(|it| Some(it.as_f64()? as f32)).collect();
        let found: Vec<Vec<f32>> = data.into_iter().map(vector).collect::<Option<_>>()?;
        let usage = body["usage"]["prompt_tokens"]
            .as_u64()
            .map(|prompt_tokens| Usage { prompt_tokens, completion_tokens: 0 });
        Some(ChatReply { usage, ..vectors::reply(&found) })
    }
}
