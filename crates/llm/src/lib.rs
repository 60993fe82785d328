//! Language models behind one trait.

pub mod config;
mod hosted;
pub mod http;
#[cfg(feature = "embedded")]
pub mod hub;
mod limiter;
#[cfg(feature = "embedded")]
mod local;
mod model_config;
pub mod nli;
mod provider;
mod spec;
mod tally;
mod thinking;
pub mod vectors;
mod weights;

use std::collections::BTreeMap;
use std::time::Duration;

use async_trait::async_trait;
pub use limiter::{Limiter, MAX_CONCURRENCY, RateLimits};
pub use model_config::{CONTEXT_TOKENS, ModelConfig};
pub use provider::{Provider, ProviderKind};
use serde::{Deserialize, Serialize};
pub use spec::{EXAMPLE_MODEL, ModelSpec};
use tacit_base::error::Error;
use tacit_base::text::words::{one_line, shortened};
pub use tacit_items::model_use::{ModelUse, ReasoningEffort, Sampling};
pub use tally::{Budget, CallTally, Prices};
pub use thinking::{REPLY_TOKENS, ReplyLimits, ThinkingAllowance, ThinkingRecord};

/// More than any answer needs by itself, and little enough that one which loops is soon stopped.
pub const PLAIN_REPLY_TOKENS: u32 = 1800;
/// What a chat template adds around each message.
const TOKENS_PER_MESSAGE: u64 = 4;
/// Of a server's name for its model, which reports repeat.
const MAX_NAME_CHARS: usize = 120;

/// Whether this build can run a model in its own process.
pub const HAS_EMBEDDED_MODELS: bool = cfg!(feature = "embedded");

#[async_trait]
pub trait Model: Send + Sync {
    /// One try. The future may be dropped at any point.
    async fn reply(&self, request: &ChatRequest) -> Result<ChatReply, ModelError>;
}

/// Why no reply came. The message names the remedy, and holds no key.
#[derive(Clone, Debug, PartialEq)]
pub enum ModelError {
    /// No other request would fare better: a wrong key, a spent quota.
    Fatal(String),
    /// This request would fail again.
    Failed(String),
    /// Worth another try, after `wait` if the server asks for one.
    Passing { cause: TransientError, error: Error, wait: Option<Duration> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransientError {
    RateLimit,
    ServerError,
    Timeout,
    Unreachable,
}

/// A request and the reply that it got.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    pub request: ChatRequest,
    pub reply: ChatReply,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChatRequest {
    /// All but the last are the same for many requests, so a model may cache them.
    pub messages: Vec<Message>,
    /// A Lark grammar of the expected reply, for models that can be held to one.
    pub grammar: String,
    /// For the reply, with any thinking.
    pub max_tokens: u32,
    pub temperature: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning_effort: Option<ReasoningEffort>,
    /// Tells apart the draws of one question, which are otherwise the same request.
    pub sample: u32,
    /// How many unreadable replies came before.
    pub attempt: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub role: MessageRole,
    pub content: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MessageRole {
    System,
    User,
    Assistant,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChatReply {
    /// With any `<think>` block.
    pub text: String,
    pub finish: FinishReason,
    /// Reasoning that came apart from the text, or between other marks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    /// The server's own name for the model, which often gives its version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub served_by: Option<String>,
    /// Parameters that the server refused, and that were left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dropped: Vec<String>,
    /// The model was still thinking at the highest token limit, so asking again at once is of no use.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unfinished: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FinishReason {
    #[default]
    Complete,
    /// Stopped at the token limit.
    Cut,
    Refused,
    Filtered,
    /// The request does not fit the model's context window.
    TooLong,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}

/// A rule of thumb, as every model splits text in its own way: four ASCII characters make a token, and
/// so does any other character.
pub fn estimate_tokens(text: &str) -> u64 {
    let quarters: u64 = text.chars().map(|c| if c.is_ascii() { 1 } else { 4 }).sum();
    quarters.div_ceil(4)
}

pub fn estimate_prompt_tokens(messages: &[Message]) -> u64 {
    messages.iter().map(|message| estimate_tokens(&message.content) + TOKENS_PER_MESSAGE).sum()
}

impl ChatRequest {
    /// For work that is no chat: a message for each text, and nothing to sample.
    pub fn from_texts(texts: impl IntoIterator<Item = String>) -> Self {
        let messages =
            texts.into_iter().map(|content| Message { role: MessageRole::User, content }).collect();
        Self { max_tokens: 0, ..Self::new(messages, String::new()) }
    }

    /// The first try at a question, for the model's likeliest reply.
    pub fn new(messages: Vec<Message>, grammar: String) -> Self {
        Self {
            messages,
            grammar,
            max_tokens: PLAIN_REPLY_TOKENS,
            temperature: 0.0,
            reasoning_effort: None,
            sample: 0,
            attempt: 0,
        }
    }

    /// Whether it asks for words, and not for vectors.
    pub fn is_chat(&self) -> bool {
        self.max_tokens > 0
    }

    /// The same for all requests that put one question, whatever their settings. Records are searched by it.
    pub fn question_digest(&self) -> String {
        let question = serde_json::json!([self.messages, self.sample, self.attempt]);
        tacit_base::digest::sha256_hex(&question.to_string())
    }

    /// With whatever the user has set.
    pub fn sampled(self, sampling: Sampling) -> Self {
        let temperature = sampling.temperature.unwrap_or(self.temperature);
        Self { temperature, reasoning_effort: sampling.reasoning_effort, ..self }
    }
}

impl Exchange {
    /// Nothing, for vectors and for a prompt that the model never read.
    pub fn model_use(&self) -> ModelUse {
        let Self { request, reply } = self;
        if !request.is_chat() || reply.finish == FinishReason::TooLong {
            return ModelUse::default();
        }
        let is_taken = |parameter: &str| reply.dropped.iter().all(|name| name != parameter);
        let mut temperatures = BTreeMap::new();
        if is_taken("temperature") {
            temperatures.insert(request.temperature.to_string(), 1);
        }
        let tidied =
            |name: &String| shortened(&one_line(&name.replace(char::is_control, " ")), MAX_NAME_CHARS);
        let served_by = reply.served_by.iter().map(tidied);
        ModelUse {
            served_by: served_by.filter(|name| !name.is_empty()).collect(),
            temperatures,
            reasoning_effort: request.reasoning_effort.filter(|_| is_taken("reasoning_effort")),
            refused: reply.dropped.iter().cloned().collect(),
        }
    }
}

impl Usage {
    pub fn total(self) -> u64 {
        self.prompt_tokens.saturating_add(self.completion_tokens)
    }
}

impl std::ops::Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            prompt_tokens: self.prompt_tokens.saturating_add(other.prompt_tokens),
            completion_tokens: self.completion_tokens.saturating_add(other.completion_tokens),
        }
    }
}

impl std::iter::Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| sum + part)
    }
}

impl ChatReply {
    /// As the server counted it, or else an estimate.
    pub fn usage_for(&self, request: &ChatRequest) -> Usage {
        if let Some(usage) = self.usage {
            return usage;
        }
        let completion_tokens = match self.finish {
            FinishReason::TooLong => return Usage::default(),
            FinishReason::Cut => request.max_tokens.into(),
            _ if request.is_chat() => {
                estimate_tokens(&self.text) + self.reasoning.as_deref().map_or(0, estimate_tokens)
            }
            // Vectors are not written as tokens.
            _ => 0,
        };
        Usage { prompt_tokens: estimate_prompt_tokens(&request.messages), completion_tokens }
    }

    /// The text without any `<think>` block. Other marks are taken out as a reply arrives, so that a stored one
    /// is always read alike.
    pub fn answer(&self) -> &str {
        let after_thinking = self.text.rsplit("</think>").next().unwrap_or_default();
        after_thinking.split("<think>").next().unwrap_or_default().trim()
    }

    /// Moves reasoning that is marked in any other way out of the text.
    fn with_reasoning_apart(self) -> Self {
        let (leaked, answer) = tacit_base::text::thinking::split(&self.text);
        if answer == self.answer() {
            return self;
        }
        let reasoning = self.reasoning.unwrap_or_default() + &leaked;
        Self { text: answer.to_owned(), reasoning: Some(reasoning).filter(|it| !it.is_empty()), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinking_is_never_taken_for_the_answer() {
        for (text, answer) in
            [("<think>yes</think>\nno", "no"), ("yes?</think> no", "no"), ("<think>yes", "")]
        {
            assert_eq!(ChatReply { text: text.into(), ..ChatReply::default() }.answer(), answer);
        }
    }
}
