//! Asking a model about one context. Every call is recorded with the run, and the record is read first,
//! so a run's result follows from its record alone.

use std::collections::HashMap;

use tacit_base::error::Result;
use tacit_items::extraction::Context;
use tacit_llm::config::Config;
use tacit_llm::{ChatReply, ChatRequest, Exchange};
use tacit_store::Store;
use tacit_store::database::write_queue::WriteQueue;
use tacit_store::runs::{ContextResult, RunCall, RunSummary};

use super::prompts::{PromptStep, Prompts};
use crate::model_calls::{Caller, ModelQuery, by_question};
pub use crate::model_calls::{ReplyParseResult, StopReason, UnreadableReply, unreadable};

/// What all the contexts of a run share.
#[derive(Clone, Copy)]
pub struct RunSession<'a> {
    pub store: &'a Store,
    /// For any other model that a pipeline needs.
    pub config: &'a Config,
    pub writes: &'a WriteQueue,
    pub run: &'a RunSummary,
    pub caller: &'a Caller,
}

/// What a kind of run does with each context.
pub(super) trait Pipeline {
    type Outcome: ContextResult + Send + Sync + 'static;

    async fn work(&self, asker: &ContextCaller<'_>) -> Result<Self::Outcome, StopReason>;
}

pub struct ContextCaller<'a> {
    pub prompts: &'a Prompts,
    /// As the run's recipe has it.
    pub reads_literally: bool,
    pub context: &'a Context,
    session: RunSession<'a>,
    position: usize,
    /// By earlier tries, under each question's digest.
    recorded: HashMap<String, Exchange>,
}

pub struct StepQuery<'a> {
    pub step: PromptStep,
    /// As [`PromptStep::values`] takes them.
    pub values: &'a [&'a str],
    pub grammar: String,
    pub sample: u32,
}

impl<'a> ContextCaller<'a> {
    pub(super) async fn new(
        session: RunSession<'a>,
        prompts: &'a Prompts,
        reads_literally: bool,
        position: usize,
        context: &'a Context,
    ) -> Result<Self> {
        let calls = session.store.read().await?.calls(session.run.id, position).await?;
        let recorded = by_question(calls.into_iter().map(RunCall::into_exchange));
        Ok(Self { prompts, reads_literally, context, session, position, recorded })
    }

    /// The first reply that `read` accepts once it has been through `without_remarks`, or else the last problem.
    /// Any number may be awaited together.
    pub async fn ask<T>(
        &self,
        question: StepQuery<'_>,
        without_remarks: impl Fn(&str) -> String,
        read: impl Fn(&str) -> ReplyParseResult<T>,
    ) -> Result<ReplyParseResult<T>, StopReason> {
        let StepQuery { step, values, grammar, sample } = question;
        let values = step.values(values, self.context);
        let read = |reply: &str| {
            if self.reads_literally { read(reply) } else { read(&without_remarks(reply)) }
        };
        let query = ModelQuery { messages: self.prompts.messages(step, &values)?, grammar, sample };
        Ok(self.caller().ask_through(query, |request| self.reply(step, request), read).await?.reading)
    }

    /// The answer that `work` gives to `question`, kept in the record like a reply of the run's own model.
    pub async fn on_record(
        &self,
        step: &str,
        question: String,
        work: impl Future<Output = Result<String, StopReason>>,
    ) -> Result<String, StopReason> {
        let request = ChatRequest::from_texts([question]);
        let answer = async {
            match self.caller().is_replaying() {
                true => self.caller().reply(request.clone()).await,
                false => {
                    let reply = ChatReply { text: work.await?, ..ChatReply::default() };
                    Ok(Exchange { request: request.clone(), reply })
                }
            }
        };
        Ok(self.record(step, &request, answer).await?.reply.text)
    }

    pub fn caller(&self) -> &Caller {
        self.session.caller
    }

    async fn reply(&self, step: PromptStep, request: ChatRequest) -> Result<Exchange, StopReason> {
        self.record(step.name, &request, self.caller().reply(request.clone())).await
    }

    async fn record(
        &self,
        step: &str,
        request: &ChatRequest,
        exchange: impl Future<Output = Result<Exchange, StopReason>>,
    ) -> Result<Exchange, StopReason> {
        if let Some(exchange) = self.recorded.get(&request.question_digest()) {
            return Ok(exchange.clone());
        }
        let Exchange { request, reply } = exchange.await?;
        let call = RunCall { context: self.context.id.clone(), step: step.to_owned(), request, reply };
        let run = self.session.run.id;
        let position = self.position;
        Ok(self.session.writes.write(move |db| Box::pin(db.insert_call(run, position, call))).await?)
    }
}
