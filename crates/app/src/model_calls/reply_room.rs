//! The token limit of a model's replies, which rises when it shows that it needs more.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tacit_base::error::{Error, Remedy};
use tacit_base::text::words::grouped;
use tacit_llm::{ChatRequest, Exchange, ModelConfig, PLAIN_REPLY_TOKENS, ReplyLimits, ThinkingRecord};

pub struct ReplyRoom {
    limits: ReplyLimits,
    /// A cut reply of the embedded model has met the end of its context, not of its thinking.
    can_think: bool,
    is_known_to_think: bool,
    shown: Mutex<ThinkingRecord>,
}

impl ReplyRoom {
    /// `shown` is what earlier work has learnt of the model.
    pub fn new(model: &ModelConfig, shown: ThinkingRecord) -> Self {
        Self {
            limits: ReplyLimits::for_model(model),
            can_think: !model.is_embedded(),
            is_known_to_think: model.is_known_to_think(),
            shown: Mutex::new(shown),
        }
    }

    pub fn given_to(&self, request: &ChatRequest) -> ChatRequest {
        let max_tokens = if request.is_chat() { self.limit() } else { 0 };
        ChatRequest { max_tokens, ..request.clone() }
    }

    /// What a reply seldom passes. Counting the whole limit against a minute's tokens would let few requests go.
    pub fn likely_most(&self) -> u64 {
        let ThinkingRecord { replies, tokens, .. } = *self.shown();
        let likely = tokens.checked_div(replies).map(|usual| u64::from(PLAIN_REPLY_TOKENS) + 2 * usual);
        likely.unwrap_or(u64::MAX).min(self.limit().into())
    }

    /// Gives the exchange with its thinking told apart, and marked if the model never got beyond that.
    pub fn learn_from(&self, exchange: Exchange) -> Exchange {
        if !self.can_think {
            return exchange;
        }
        let is_thinker = self.is_known_to_think || self.shown().tokens > 0;
        let mut exchange = exchange.with_unmarked_thinking_apart(is_thinker);
        *self.shown() += ThinkingRecord::of_exchange(&exchange);

        let has_no_answer = exchange.lacked_room() && exchange.reply.answer().is_empty();
        exchange.reply.is_unfinished = has_no_answer && !self.has_more_for(&exchange);
        exchange
    }

    /// Whether the reply was cut off, and the same request would now get more room.
    pub fn has_more_for(&self, exchange: &Exchange) -> bool {
        exchange.lacked_room() && self.limit() > exchange.request.max_tokens
    }

    fn limit(&self) -> u32 {
        self.limits.fitting(self.shown().needed_limit)
    }

    fn shown(&self) -> MutexGuard<'_, ThinkingRecord> {
        self.shown.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Why an unfinished reply is none. A higher limit is no remedy where the server's own has cut it short.
pub fn still_thinking(Exchange { request, reply }: &Exchange) -> Error {
    let limit = request.max_tokens as usize;
    let written = reply.usage_for(request).completion_tokens as usize;
    if (1..limit * 9 / 10).contains(&written) {
        return Error::invalid(format!(
            "the model was still thinking when its server cut it off, after {} tokens. Give it a larger \
             context there, or start anew with a lower reasoning effort.",
            grouped(written)
        ));
    }
    let problem =
        format!("the model was still thinking at the limit of {} tokens for a reply.", grouped(limit));
    Error::invalid(problem).with_remedy(Remedy::AllowLongerReplies)
}
