//! The one way to ask a model.
//!
//! A [`Caller`] answers from the shared cache where it can, makes identical requests once, keeps to the
//! model's limits and the user's budget, and counts what it uses. Any number of questions may be joined:
//! each call runs in a task of its own, which ends when nobody waits for it any more.

pub mod cache;
mod dispatcher;
pub mod embedding;
mod estimate;
mod meter;
mod reading;
mod reply_room;
#[cfg(test)]
mod tests;
mod trial;

use std::collections::HashMap;
use std::sync::Arc;

use dispatcher::Dispatcher;
pub use estimate::{EstimateView, UsageEstimate, thinking_allowance};
use futures_util::stream::FuturesUnordered;
use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
pub(crate) use meter::BudgetMeter;
pub use reading::{ReplyParseResult, UnreadableReply, unreadable};
use tacit_base::error::{Error, ErrorKind, Result};
use tacit_base::text::words::one_line;
use tacit_llm::{Budget, CallTally, ChatRequest, Exchange, Message, ModelConfig};
use tacit_store::Store;
use tacit_store::database::write_queue::WriteQueue;
pub use trial::{TestCall, make_test_call};

/// After so many pieces of work in a row without a reply, the fault is not theirs.
pub const MAX_FAILURES_IN_A_ROW: usize = 5;

/// Clones share everything.
#[derive(Clone)]
pub struct Caller {
    source: ReplySource,
    /// Whether a reply that never got beyond thinking is an unreadable one. Otherwise its question waits.
    takes_unfinished: bool,
}

#[derive(Clone)]
enum ReplySource {
    Model(Arc<Dispatcher>),
    /// By the digest of the question.
    Recording(Arc<HashMap<String, Exchange>>),
}

#[derive(Clone, Debug, Default)]
pub struct CallPolicy {
    pub budget: Budget,
    pub reuse: CachePolicy,
}

/// Which cached replies will do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CachePolicy {
    #[default]
    Any,
    /// Fresh replies, which replace older ones. Work that resumes with the same time repeats no call.
    Since(Timestamp),
    /// None is read or kept: a reply may quote a participant, and must go when they withdraw.
    Never,
}

#[derive(Clone, Debug)]
pub struct ModelQuery {
    pub messages: Vec<Message>,
    /// A Lark grammar of the expected reply, for models that can be held to one.
    pub grammar: String,
    /// The first asks for the model's likeliest reply, and each other is a draw of its own.
    pub sample: u32,
}

pub struct QueryAnswer<T> {
    pub reading: ReplyParseResult<T>,
    /// One for each attempt, before the model's own settings were applied.
    pub requests: Vec<ChatRequest>,
    /// The same as they were sent, with their replies.
    pub exchanges: Vec<Exchange>,
}

/// Why work stops short.
#[derive(Clone, Debug)]
pub enum StopReason {
    /// The model gave no reply for this context. Others may fare better.
    Context(Error),
    Run(Error),
}

/// Ends a caller's dispatcher when its work is broken off. Calls are aborted one by one, and a waiting one could
/// otherwise take the slot of an aborted one, and be sent and paid for.
struct CloseGuard<'a>(&'a Caller);

impl Drop for CloseGuard<'_> {
    fn drop(&mut self) {
        if let ReplySource::Model(dispatcher) = &self.0.source {
            dispatcher.close();
        }
    }
}

impl Caller {
    /// For work that is stored nowhere, and so has no job. Connects only when a reply is not in the cache.
    pub fn new(store: &Store, model: &ModelConfig, policy: CallPolicy) -> Self {
        let meter = Arc::new(BudgetMeter::new(policy.budget, model.prices));
        Self::metered(store, &WriteQueue::new(store), model, policy.reuse, &meter)
    }

    /// If `meter` is a job's, its tally is stored with each reply.
    pub(crate) fn metered(
        store: &Store,
        writes: &WriteQueue,
        model: &ModelConfig,
        reuse: CachePolicy,
        meter: &Arc<BudgetMeter>,
    ) -> Self {
        Self::from_source(ReplySource::Model(Arc::new(Dispatcher::new(store, writes, model, reuse, meter))))
    }

    /// Asks `model` at its own prices, within this caller's budget and on its tally.
    pub fn for_other_model(&self, model: &ModelConfig) -> Result<Self> {
        match &self.source {
            ReplySource::Model(dispatcher) => {
                Ok(Self::from_source(ReplySource::Model(Arc::new(dispatcher.secondary(model)?))))
            }
            ReplySource::Recording(_) => Ok(self.clone()),
        }
    }

    /// Needs no model, key or database, and halts at the first request that `exchanges` lack.
    pub fn replaying(exchanges: impl IntoIterator<Item = Exchange>) -> Self {
        Self::from_source(ReplySource::Recording(Arc::new(by_question(exchanges))))
    }

    pub(crate) fn taking_unfinished(self, takes_unfinished: bool) -> Self {
        Self { takes_unfinished, ..self }
    }

    /// Asks until `read` accepts a reply, or the attempts run out.
    pub async fn ask<T>(
        &self,
        query: ModelQuery,
        read: impl Fn(&str) -> ReplyParseResult<T>,
    ) -> Result<QueryAnswer<T>, StopReason> {
        self.ask_through(query, |request| self.reply(request), read).await
    }

    /// As [`Self::ask`], for those who keep a record of their own between it and [`Self::reply`].
    pub async fn ask_through<T, F: Future<Output = Result<Exchange, StopReason>>>(
        &self,
        query: ModelQuery,
        reply: impl Fn(ChatRequest) -> F,
        read: impl Fn(&str) -> ReplyParseResult<T>,
    ) -> Result<QueryAnswer<T>, StopReason> {
        let answer = reading::ask_until_readable(query, reply, read).await?;
        // One bad moment must not answer this question for ever.
        if let (Err(_), ReplySource::Model(dispatcher)) = (&answer.reading, &self.source) {
            dispatcher.forget(answer.requests.clone()).await?;
        }
        Ok(answer)
    }

    /// One request.
    pub async fn reply(&self, request: ChatRequest) -> Result<Exchange, StopReason> {
        match &self.source {
            ReplySource::Model(dispatcher) => match dispatcher.reply(request).await? {
                exchange if exchange.reply.is_unfinished && !self.takes_unfinished => {
                    Err(StopReason::Context(reply_room::still_thinking(&exchange)))
                }
                exchange => Ok(exchange),
            },
            ReplySource::Recording(replies) => {
                replies.get(&request.question_digest()).cloned().ok_or_else(|| {
                    let question = request.messages.last().map_or("", |message| &message.content);
                    let question = one_line(question);
                    StopReason::Run(Error::invalid(format!(
                        "the recording has no reply to \"{question:.120}\"."
                    )))
                })
            }
        }
    }

    /// Does as many pieces of `work` at a time as keep the model busy, and gives why some got no reply.
    /// The rest is left undone after a few such in a row.
    pub async fn each<F>(&self, work: impl IntoIterator<Item = F>) -> Result<Vec<Error>>
    where
        F: Future<Output = Result<(), StopReason>>,
    {
        let mut waiting = work.into_iter();
        let mut begun = FuturesUnordered::new();
        // Declared after `begun`, so dropped before it.
        let closing = CloseGuard(self);

        let mut failures = Vec::new();
        let mut in_a_row = 0;
        while in_a_row < MAX_FAILURES_IN_A_ROW {
            begun.extend(waiting.by_ref().take(self.pieces_at_once() - begun.len()));
            // Nothing else may be awaited in this loop: a piece that is not polled may hold the write lock.
            match begun.next().await {
                None => break,
                Some(Ok(())) => in_a_row = 0,
                Some(Err(StopReason::Run(error))) if error.kind() == ErrorKind::BudgetSpent => {
                    // The others can make no further call, and may have a paid reply still to store.
                    while begun.next().await.is_some() {}
                    return Err(error);
                }
                Some(Err(StopReason::Run(error))) => return Err(error),
                Some(Err(StopReason::Context(why))) => {
                    failures.push(why);
                    in_a_row += 1;
                }
            }
        }
        std::mem::forget(closing);
        Ok(failures)
    }

    /// The answers in the order of the questions, of which as many are open at once as keep the model busy.
    pub async fn all<T>(
        &self,
        questions: Vec<impl Future<Output = Result<T, StopReason>>>,
    ) -> Result<Vec<T>, StopReason> {
        let mut numbered = Vec::new();
        for (place, question) in questions.into_iter().enumerate() {
            numbered.push(async move { question.await.map(|answer| (place, answer)) });
        }
        let mut answers: Vec<_> =
            stream::iter(numbered).buffer_unordered(self.pieces_at_once()).try_collect().await?;
        answers.sort_by_key(|(place, _)| *place);
        Ok(answers.into_iter().map(|(_, answer)| answer).collect())
    }

    pub fn is_replaying(&self) -> bool {
        matches!(self.source, ReplySource::Recording(_))
    }

    pub fn tally(&self) -> CallTally {
        match &self.source {
            ReplySource::Model(dispatcher) => dispatcher.tally(),
            ReplySource::Recording(_) => CallTally::default(),
        }
    }

    fn from_source(source: ReplySource) -> Self {
        Self { source, takes_unfinished: false }
    }

    /// More than may be in flight, so that one can ask while another stores. But one at a time means
    /// in order, which keeps the embedded model on one text.
    fn pieces_at_once(&self) -> usize {
        match &self.source {
            ReplySource::Model(dispatcher) => 2 * dispatcher.most_in_flight() - 1,
            ReplySource::Recording(_) => 1,
        }
    }
}

#[cfg(test)]
impl Caller {
    /// Callers on one store share their cache, whatever their `model`.
    pub fn of_model(
        store: &Store,
        model: Arc<dyn tacit_llm::Model>,
        concurrency: usize,
        policy: CallPolicy,
    ) -> Self {
        Self::new(store, &ModelConfig::of_model(model, concurrency), policy)
    }
}

/// A record in which a request finds its reply, whatever limit and temperature it was once sent with.
pub fn by_question(exchanges: impl IntoIterator<Item = Exchange>) -> HashMap<String, Exchange> {
    exchanges.into_iter().map(|exchange| (exchange.request.question_digest(), exchange)).collect()
}

impl From<Error> for StopReason {
    fn from(error: Error) -> Self {
        Self::Run(error)
    }
}

impl From<StopReason> for Error {
    fn from(stop: StopReason) -> Self {
        match stop {
            StopReason::Context(why) => why.map_problem(|why| format!("the model gave no reply: {why}")),
            StopReason::Run(error) => error,
        }
    }
}
