//! One small question, to learn whether a model can be asked at all.

use std::time::Instant;

use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_llm::{
    ChatRequest, Exchange, FinishReason, Message, MessageRole, ModelConfig, ModelError, ThinkingRecord, Usage,
};

use super::reply_room::{ReplyRoom, still_thinking};

#[derive(Debug, Serialize)]
pub struct TestCall {
    pub seconds: f64,
    pub served_by: Option<String>,
    #[serde(flatten)]
    pub usage: Usage,
    /// The part of the reply's tokens that it thought for.
    pub thinking_tokens: u64,
    /// Parameters that the server would not take.
    pub dropped: Vec<String>,
}

/// It gets the room that real work would. It is neither cached nor tried again after a fault.
pub async fn make_test_call(config: &ModelConfig) -> Result<TestCall> {
    let messages = [(MessageRole::System, "Answer in one word."), (MessageRole::User, "Is a kite a toy?")];
    let messages = messages.map(|(role, content)| Message { role, content: content.to_owned() }).into();
    let question = ChatRequest::new(messages, r#"start: "yes" | "no""#.to_owned()).sampled(config.sampling);
    let model = config.connect().await?;
    let room = ReplyRoom::new(config, ThinkingRecord::default());
    loop {
        let request = room.given_to(&question);
        let start = Instant::now();
        let reply = model.reply(&request).await.map_err(|error| match error {
            ModelError::Fatal(message) | ModelError::Failed(message) => Error::invalid(message),
            ModelError::Passing { error, .. } => error,
        })?;

        let exchange = room.learn_from(Exchange { request, reply });
        if exchange.reply.is_unfinished {
            return Err(still_thinking(&exchange));
        }
        if !room.has_more_for(&exchange) {
            return outcome(exchange, start.elapsed().as_secs_f64());
        }
    }
}

fn outcome(exchange: Exchange, seconds: f64) -> Result<TestCall> {
    let thinking_tokens = ThinkingRecord::of_exchange(&exchange).tokens;
    let Exchange { request, reply } = exchange;
    if !matches!(reply.finish, FinishReason::Complete | FinishReason::Cut) {
        return Err(Error::invalid(format!("the server declined a harmless question: {:.200}", reply.text)));
    }
    let usage = reply.usage_for(&request);
    Ok(TestCall { seconds, usage, thinking_tokens, served_by: reply.served_by, dropped: reply.dropped })
}
