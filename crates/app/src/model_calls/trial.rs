//! One small call, to learn whether a model can be asked at all.

use std::time::Instant;

use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_llm::{ChatRequest, FinishReason, Message, MessageRole, ModelConfig, ModelError, Usage};

/// A model that thinks may use them all up before it answers, which shows as well that it can be asked.
const MAX_TOKENS: u32 = 64;

#[derive(Debug, Serialize)]
pub struct TestCall {
    pub seconds: f64,
    pub served_by: Option<String>,
    #[serde(flatten)]
    pub usage: Usage,
    /// Parameters that the server would not take.
    pub dropped: Vec<String>,
}

/// Neither cached nor tried again.
pub async fn make_test_call(config: &ModelConfig) -> Result<TestCall> {
    let messages = [(MessageRole::System, "Answer in one word."), (MessageRole::User, "Is a kite a toy?")];
    let request = ChatRequest {
        messages: messages.map(|(role, content)| Message { role, content: content.to_owned() }).into(),
        grammar: r#"start: "yes" | "no""#.to_owned(),
        max_tokens: MAX_TOKENS,
        temperature: 0.0,
        sample: 0,
        attempt: 0,
    };
    let model = config.connect().await?;
    let start = Instant::now();
    let reply = model.reply(&request).await.map_err(|error| match error {
        ModelError::Fatal(message) | ModelError::Failed(message) => Error::invalid(message),
        ModelError::Passing { error, .. } => error,
    })?;
    if !matches!(reply.finish, FinishReason::Complete | FinishReason::Cut) {
        return Err(Error::invalid(format!("the server declined a harmless question: {:.200}", reply.text)));
    }
    let seconds = start.elapsed().as_secs_f64();
    let usage = reply.usage_for(&request);
    Ok(TestCall { seconds, usage, served_by: reply.served_by, dropped: reply.dropped })
}
