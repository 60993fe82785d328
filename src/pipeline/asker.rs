//! Asking a model about one context: every call is stored, none is repeated, and an unreadable reply
//! is asked for again.

use std::collections::BTreeMap;

use super::prompts::{Prompts, Step};
use crate::digest;
use crate::error::Error;
use crate::extraction::Context;
use crate::llm::{Finish, Message, Model, ModelError, Reply, Request};
use crate::store::Store;
use crate::store::runs::{Call, RunSummary};

const ATTEMPTS: u32 = 3;
/// Far more than any answer needs, because reasoning counts too. A cut reply may triple it.
const FIRST_TOKEN_LIMIT: u32 = 1800;
/// For every request but the first, which would otherwise get the same reply again.
const VARIED_TEMPERATURE: f64 = 0.7;

pub struct Asker<'a> {
    pub store: &'a Store,
    pub run: &'a RunSummary,
    pub model: &'a dyn Model,
    pub prompts: &'a Prompts,
    pub position: usize,
    pub context: &'a Context,
}

pub struct Question<'a> {
    pub step: Step,
    /// One for each of the step's variables, in their order.
    pub values: &'a [&'a str],
    pub grammar: String,
    pub sample: u32,
}

pub type Reading<T> = Result<T, Unreadable<T>>;

#[derive(Debug, PartialEq)]
pub struct Unreadable<T> {
    /// Told to the model on the next attempt, and to the user after the last.
    pub problem: String,
    /// The part of a list that could be read.
    pub salvage: Option<T>,
}

/// Why work on a context stops short.
#[derive(Debug)]
pub enum Halt {
    /// The model gave no reply for this context. Others may fare better.
    Context(String),
    Run(Error),
}

impl Asker<'_> {
    /// The first reply that `read` accepts, or else the last problem.
    pub async fn ask<T>(
        &self,
        question: Question<'_>,
        read: impl Fn(&str) -> Reading<T>,
    ) -> Result<Reading<T>, Halt> {
        let Question { step, values, grammar, sample } = question;
        let mut values: BTreeMap<_, _> = step.variables.iter().copied().zip(values.iter().copied()).collect();
        values.insert("text", &self.context.text);
        let messages = self.prompts.messages(step, &values)?;
        ask_until_readable(messages, grammar, sample, |request| self.reply(step, request), read).await
    }

    async fn reply(&self, step: Step, request: Request) -> Result<Reply, Halt> {
        let identity = serde_json::to_string(&(&self.run.model, &self.context.id, &request));
        let digest = digest::of(&identity.map_err(Error::internal)?);
        if let Some(call) = self.store.read().await?.call(self.run.id, &digest).await? {
            return Ok(call.reply);
        }
        let reply = self.model.reply(&request).await?;
        let call = Call { context: self.context.id.clone(), step: step.name.to_owned(), request, reply };
        let mut db = self.store.write().await?;
        db.insert_call(self.run.id, self.position, &digest, &call).await?;
        // Another process on the same run may have been first, and the result must follow the record.
        let stored = db.call(self.run.id, &digest).await?;
        db.commit().await?;
        Ok(stored.unwrap_or(call).reply)
    }
}

/// Sends requests to `reply` until `read` accepts what comes back, or the attempts run out.
pub async fn ask_until_readable<T, F: Future<Output = Result<Reply, Halt>>>(
    messages: Vec<Message>,
    grammar: String,
    sample: u32,
    reply: impl Fn(Request) -> F,
    read: impl Fn(&str) -> Reading<T>,
) -> Result<Reading<T>, Halt> {
    let temperature = if sample == 0 { 0.0 } else { VARIED_TEMPERATURE };
    let mut request = Request {
        messages: messages.clone(),
        grammar,
        max_tokens: FIRST_TOKEN_LIMIT,
        temperature,
        sample,
        attempt: 0,
    };
    let mut salvaged = None;
    loop {
        let reply = reply(request.clone()).await?;
        let Unreadable { problem, salvage } = match interpret(&reply, &read) {
            Ok(answer) => return Ok(Ok(answer)),
            Err(unreadable) => unreadable,
        };
        salvaged = salvage.or(salvaged);
        request.attempt += 1;
        if request.attempt == ATTEMPTS || reply.finish == Finish::TooLong {
            return Ok(Err(Unreadable { problem, salvage: salvaged }));
        }
        request.temperature = VARIED_TEMPERATURE;
        // More room helps where thinking used it up, and not where the answer itself ran away.
        if reply.finish == Finish::Cut && reply.answer().len() < request.max_tokens as usize {
            request.max_tokens *= 3;
        } else if let (Some(last), Some(original)) = (request.messages.last_mut(), messages.last()) {
            last.content = format!(
                "{}\n\nAn earlier reply was unusable: {problem}. Keep to the format.",
                original.content
            );
        }
    }
}

fn interpret<T>(reply: &Reply, read: impl Fn(&str) -> Reading<T>) -> Reading<T> {
    match reply.finish {
        Finish::Complete if reply.answer().is_empty() => unreadable("the reply was empty"),
        Finish::Complete => read(reply.answer()),
        Finish::Cut => {
            let whole_lines = reply.answer().rsplit_once('\n').map(|(lines, _)| read(lines));
            let salvage =
                whole_lines.and_then(|reading| reading.map_or_else(|partial| partial.salvage, Some));
            Err(Unreadable { problem: "the reply was cut off at the token limit".to_owned(), salvage })
        }
        Finish::Refused => unreadable("the model refused"),
        Finish::Filtered => unreadable("the provider's content filter blocked it"),
        Finish::TooLong => unreadable("the prompt is too long for this model"),
    }
}

pub fn unreadable<T>(problem: impl ToString) -> Reading<T> {
    Err(Unreadable { problem: problem.to_string(), salvage: None })
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Run(error)
    }
}

impl From<ModelError> for Halt {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::Fatal(message) => Self::Run(Error::Invalid(message)),
            ModelError::Failed(message) => Self::Context(message),
        }
    }
}
