//! The one way to ask a model.
//!
//! A [`Caller`] answers from the shared cache where it can, makes identical requests once, keeps to the
//! model's limits and the user's budget, and counts what it uses. Any number of questions may be joined:
//! each call runs in a task of its own, which ends when nobody waits for it any more.

mod dispatcher;
pub mod embedding;
mod estimate;
mod meter;
mod reading;
#[cfg(test)]
mod tests;
mod trial;

use std::collections::HashMap;
use std::sync::Arc;

use dispatcher::Dispatcher;
pub use estimate::UsageEstimate;
use futures_util::stream::FuturesUnordered;
use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
pub use meter::is_about_budget;
pub use reading::{ReplyParseResult, UnreadableReply, ask_until_readable, unreadable};
use tacit_base::digest;
use tacit_base::error::{Error, Result};
use tacit_base::id::RunId;
use tacit_base::text::words::one_line;
use tacit_llm::{Budget, CallTally, ChatReply, ChatRequest, Exchange, Message, ModelConfig};
use tacit_store::Store;
use tacit_store::write_queue::WriteQueue;
pub use trial::{TestCall, make_test_call};

/// After so many pieces of work in a row without a reply, the fault is not theirs.
pub const MAX_FAILURES_IN_A_ROW: usize = 5;

/// Clones share everything.
#[derive(Clone)]
pub struct Caller(ReplySource);

#[derive(Clone)]
enum ReplySource {
    Model(Arc<Dispatcher>),
    /// By the digest of the request.
    Recording(Arc<HashMap<String, ChatReply>>),
}

#[derive(Clone, Debug, Default)]
pub struct CallPolicy {
    /// Counted from nothing, so `spent` is part of it.
    pub budget: Budget,
    pub reuse: CachePolicy,
    /// By earlier tries at the same work.
    pub spent: CallTally,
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
    /// The first is asked at temperature 0, and each other is a draw of its own.
    pub sample: u32,
}

pub struct QueryAnswer<T> {
    pub reading: ReplyParseResult<T>,
    /// One for each attempt.
    pub exchanges: Vec<Exchange>,
}

/// Why work stops short.
#[derive(Clone, Debug)]
pub enum StopReason {
    /// The model gave no reply for this context. Others may fare better.
    Context(String),
    Run(Error),
}

/// Ends a caller's line when its work is broken off. Calls are aborted one by one, and a waiting one could
/// otherwise take the slot of an aborted one, and be sent and paid for.
struct CloseGuard<'a>(&'a Caller);

impl Drop for CloseGuard<'_> {
    fn drop(&mut self) {
        if let ReplySource::Model(line) = &self.0.0 {
            line.close();
        }
    }
}

impl Caller {
    /// Connects only when a reply is not in the cache.
    pub fn new(store: &Store, offer: &ModelConfig, terms: CallPolicy) -> Self {
        Self(ReplySource::Model(Arc::new(Dispatcher::new(store, WriteQueue::new(store), offer, terms))))
    }

    /// As [`Self::new`], and stores the tally with each reply, as that of `run`.
    pub fn for_run(
        store: &Store,
        scribe: &WriteQueue,
        offer: &ModelConfig,
        terms: CallPolicy,
        run: RunId,
    ) -> Self {
        Self(ReplySource::Model(Arc::new(Dispatcher::new(store, scribe.clone(), offer, terms).of_run(run))))
    }

    /// Needs no model, key or database, and halts at the first request that `exchanges` lack.
    pub fn replaying(exchanges: impl IntoIterator<Item = Exchange>) -> Self {
        let keyed = |Exchange { request, reply }| Some((fingerprint("", &request).ok()?, reply));
        Self(ReplySource::Recording(Arc::new(exchanges.into_iter().filter_map(keyed).collect())))
    }

    /// Asks until `read` accepts a reply, or the attempts run out.
    pub async fn ask<T>(
        &self,
        query: ModelQuery,
        read: impl Fn(&str) -> ReplyParseResult<T>,
    ) -> Result<QueryAnswer<T>, StopReason> {
        ask_until_readable(query, |request| self.reply(request), read).await
    }

    /// One request, for those who keep a recording of their own between it and [`ask_until_readable`].
    pub async fn reply(&self, request: ChatRequest) -> Result<ChatReply, StopReason> {
        match &self.0 {
            ReplySource::Model(line) => line.reply(request).await,
            ReplySource::Recording(replies) => {
                replies.get(&fingerprint("", &request)?).cloned().ok_or_else(|| {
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
    pub async fn each<F>(&self, work: impl IntoIterator<Item = F>) -> Result<Vec<String>>
    where
        F: Future<Output = Result<(), StopReason>>,
    {
        let (mut waiting, mut begun) = (work.into_iter(), FuturesUnordered::new());
        // Declared after `begun`, so dropped before it.
        let closing = CloseGuard(self);
        let (mut failures, mut in_a_row) = (Vec::new(), 0);
        while in_a_row < MAX_FAILURES_IN_A_ROW {
            begun.extend(waiting.by_ref().take(self.pieces_at_once() - begun.len()));
            // Nothing else may be awaited in this loop: a piece that is not polled may hold the write lock.
            match begun.next().await {
                None => break,
                Some(Ok(())) => in_a_row = 0,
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
        matches!(self.0, ReplySource::Recording(_))
    }

    pub fn tally(&self) -> CallTally {
        match &self.0 {
            ReplySource::Model(line) => line.tally(),
            ReplySource::Recording(_) => CallTally::default(),
        }
    }

    /// More than may be in flight, so that one can ask while another stores. But one at a time means
    /// in order, which keeps the embedded model on one text.
    fn pieces_at_once(&self) -> usize {
        match &self.0 {
            ReplySource::Model(line) => 2 * line.most_in_flight() - 1,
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
        terms: CallPolicy,
    ) -> Self {
        Self::new(store, &ModelConfig::of_model(model, concurrency), terms)
    }
}

/// Tells apart all requests, and the same request under different names.
pub fn fingerprint(name: &str, request: &ChatRequest) -> Result<String> {
    Ok(digest::sha256_hex(&serde_json::to_string(&(name, request)).map_err(Error::internal)?))
}

impl From<Error> for StopReason {
    fn from(error: Error) -> Self {
        Self::Run(error)
    }
}

impl From<StopReason> for Error {
    fn from(halt: StopReason) -> Self {
        match halt {
            StopReason::Context(why) => Self::invalid(format!("the model gave no reply: {why}")),
            StopReason::Run(error) => error,
        }
    }
}
