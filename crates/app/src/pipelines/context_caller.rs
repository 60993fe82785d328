//! Asking a model about one context. Every call is recorded with the run, and the record is read first,
//! so a run's result follows from its record alone.

use std::collections::{BTreeMap, HashMap};

use tacit_base::error::Result;
use tacit_items::extraction::Context;
use tacit_llm::config::Config;
use tacit_llm::{ChatReply, ChatRequest};
use tacit_store::Store;
use tacit_store::database::write_queue::WriteQueue;
use tacit_store::runs::{ContextResult, RunCall, RunSummary};

use super::prompts::{PromptStep, Prompts};
use crate::model_calls::{Caller, ModelQuery, ask_until_readable};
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
    pub context: &'a Context,
    session: RunSession<'a>,
    position: usize,
    /// By earlier tries, under each call's digest.
    recorded: HashMap<String, ChatReply>,
}

pub struct StepQuery<'a> {
    pub step: PromptStep,
    /// One for each of the step's variables, in their order.
    pub values: &'a [&'a str],
    pub grammar: String,
    pub sample: u32,
}

impl<'a> ContextCaller<'a> {
    pub(super) async fn new(
        session: RunSession<'a>,
        prompts: &'a Prompts,
        position: usize,
        context: &'a Context,
    ) -> Result<Self> {
        let calls = session.store.read().await?.calls(session.run.id, position).await?;
        let keyed = |call: RunCall| Ok((RunCall::digest(&call.context, &call.request)?, call.reply));
        let recorded = calls.into_iter().map(keyed).collect::<Result<_>>()?;
        Ok(Self { prompts, context, session, position, recorded })
    }

    /// The first reply that `read` accepts, or else the last problem. Any number may be awaited together.
    pub async fn ask<T>(
        &self,
        question: StepQuery<'_>,
        read: impl Fn(&str) -> ReplyParseResult<T>,
    ) -> Result<ReplyParseResult<T>, StopReason> {
        let StepQuery { step, values, grammar, sample } = question;
        let mut values: BTreeMap<_, _> = step.variables.iter().copied().zip(values.iter().copied()).collect();
        values.entry("text").or_insert(&self.context.text);
        let query = ModelQuery { messages: self.prompts.messages(step, &values)?, grammar, sample };
        Ok(ask_until_readable(query, |request| self.reply(step, request), read).await?.reading)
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
                false => work.await.map(|text| ChatReply { text, ..ChatReply::default() }),
            }
        };
        Ok(self.record(step, request.clone(), answer).await?.text)
    }

    pub fn caller(&self) -> &Caller {
        self.session.caller
    }

    async fn reply(&self, step: PromptStep, request: ChatRequest) -> Result<ChatReply, StopReason> {
        self.record(step.name, request.clone(), self.caller().reply(request)).await
    }

    async fn record(
        &self,
        step: &str,
        request: ChatRequest,
        reply: impl Future<Output = Result<ChatReply, StopReason>>,
    ) -> Result<ChatReply, StopReason> {
        if let Some(reply) = self.recorded.get(&RunCall::digest(&self.context.id, &request)?) {
            return Ok(reply.clone());
        }
        let reply = reply.await?;
        let call = RunCall { context: self.context.id.clone(), step: step.to_owned(), request, reply };
        let run = self.session.run.id;
        let position = self.position;
        Ok(self.session.writes.write(move |db| Box::pin(db.insert_call(run, position, call))).await?)
    }
}
