//! Language models behind one trait.

#[cfg(feature = "embedded")]
pub mod hub;
#[cfg(feature = "embedded")]
mod local;
mod openai;
mod spec;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

pub use spec::ModelSpec;

#[async_trait]
pub trait Model: Send + Sync {
    /// Passing faults are retried here. The future may be dropped at any point.
    async fn reply(&self, request: &Request) -> Result<Reply, ModelError>;
}

/// Why no reply came. The message names the remedy, and holds no key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelError {
    /// No other request would fare better: a wrong key, a spent quota, no server.
    Fatal(String),
    /// This request failed, perhaps only for now.
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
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
    pub role: Role,
    pub content: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    System,
    User,
    Assistant,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reply {
    /// As it came, with any `<think>` block.
    pub text: String,
    pub finish: Finish,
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
pub enum Finish {
    #[default]
    Complete,
    /// Stopped at the token limit.
    Cut,
    Refused,
    Filtered,
    /// The request does not fit the model's context window.
    TooLong,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}

impl Reply {
    /// The text without the model's thinking. Some servers leave out the opening tag.
    pub fn answer(&self) -> &str {
        let after = self.text.rsplit("</think>").next().unwrap_or_default();
        after.split("<think>").next().unwrap_or_default().trim()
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
            assert_eq!(Reply { text: text.into(), ..Reply::default() }.answer(), answer);
        }
    }
}
