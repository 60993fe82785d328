//! Language models behind one trait.

pub mod config;
mod hosted;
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
pub mod vectors;

use std::time::Duration;

use async_trait::async_trait;
pub use limiter::{Limiter, MAX_CONCURRENCY, RateLimits};
pub use model_config::{CONTEXT_TOKENS, ModelConfig};
pub use provider::{Provider, ProviderKind};
use serde::{Deserialize, Serialize};
pub use spec::ModelSpec;
use tacit_base::error::Error;
pub use tally::{Budget, CallTally, Prices};

/// What a chat template adds around each message.
const TOKENS_PER_MESSAGE: u64 = 4;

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
    pub max_tokens: u32,
    pub temperature: f64,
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
    /// As it came, with any `<think>` block.
    pub text: String,
    pub finish: FinishReason,
    /// Reasoning that came apart from the text.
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
        Self { messages, grammar: String::new(), max_tokens: 0, temperature: 0.0, sample: 0, attempt: 0 }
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
        self.usage.unwrap_or_else(|| match self.finish {
            FinishReason::TooLong => Usage::default(),
            // Vectors are not written as tokens.
            _ if request.max_tokens == 0 => {
                Usage { prompt_tokens: estimate_prompt_tokens(&request.messages), completion_tokens: 0 }
            }
            _ => Usage {
                prompt_tokens: estimate_prompt_tokens(&request.messages),
                completion_tokens: estimate_tokens(&self.text)
                    + self.reasoning.as_deref().map_or(0, estimate_tokens),
            },
        })
    }

    /// The text without the model's thinking.
    pub fn answer(&self) -> &str {
        tacit_base::text::words::after_thinking(&self.text).split("<think>").next().unwrap_or_default().trim()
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
