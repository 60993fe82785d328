//! The token limit of a model's replies, which rises when it shows that it needs more.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use tacit_base::error::{Error, Remedy};
use tacit_base::text::words::grouped;
use tacit_llm::{ChatRequest, Exchange, ModelConfig, PLAIN_REPLY_TOKENS, ReplyLimits, ThinkingRecord};

use super::StopReason;

/// The work stops once so many questions have gone unanswered, if they are also a large share of all.
const MAX_UNANSWERED: u64 = 3;
const ANSWERS_FOR_EACH_UNANSWERED: u64 = 10;

pub struct ReplyRoom {
    limits: ReplyLimits,
    /// A cut reply of the embedded model has met the end of its context, not of its thinking.
    can_think: bool,
    needed_limit: AtomicU32,
    /// In this process.
    answered: AtomicU64,
    thinking_tokens: AtomicU64,
    unanswered: AtomicU64,
}

/// What is to be done with a reply.
pub enum NextStep {
    Take,
    /// The same request, with the limit that there now is.
    AskAgain,
    /// It was still thinking at the highest limit.
    GiveUp(StopReason),
}

impl ReplyRoom {
    pub fn new(model: &ModelConfig, known: ThinkingRecord) -> Self {
        Self {
            limits: ReplyLimits::for_model(model),
            can_think: !model.is_embedded(),
            needed_limit: known.needed_limit.into(),
            answered: 0.into(),
            thinking_tokens: 0.into(),
            unanswered: 0.into(),
        }
    }

    pub fn given_to(&self, request: &ChatRequest) -> ChatRequest {
        let max_tokens = if request.is_chat() { self.limit() } else { 0 };
        ChatRequest { max_tokens, ..request.clone() }
    }

    /// What a reply seldom passes. Counting the whole limit against a minute's tokens would let few requests go.
    pub fn likely_most(&self) -> u64 {
        let usual_thinking = self.thinking_tokens.load(Relaxed) / self.answered.load(Relaxed).max(1);
        (u64::from(PLAIN_REPLY_TOKENS) + 2 * usual_thinking).min(self.limit().into())
    }

    pub fn learn_from(&self, exchange: &Exchange) -> NextStep {
        let shown = ThinkingRecord::of_exchange(exchange);
        self.needed_limit.fetch_max(shown.needed_limit, Relaxed);
        self.thinking_tokens.fetch_add(shown.tokens, Relaxed);
        self.answered.fetch_add(shown.replies, Relaxed);

        if !exchange.lacked_room() {
            NextStep::Take
        } else if self.limit() > exchange.request.max_tokens {
            NextStep::AskAgain
        } else if self.can_think && exchange.reply.answer().is_empty() {
            NextStep::GiveUp(self.give_up())
        } else {
            NextStep::Take
        }
    }

    fn limit(&self) -> u32 {
        self.limits.fitting(self.needed_limit.load(Relaxed))
    }

    fn give_up(&self) -> StopReason {
        let limit = grouped(self.limit() as usize);
        let problem = format!("the model was still thinking at the limit of {limit} tokens for a reply.");
        let error = Error::invalid(problem).with_remedy(Remedy::AllowLongerReplies);

        let unanswered = self.unanswered.fetch_add(1, Relaxed) + 1;
        let is_usual = unanswered * ANSWERS_FOR_EACH_UNANSWERED > self.answered.load(Relaxed);
        if unanswered >= MAX_UNANSWERED && is_usual {
            StopReason::Run(error)
        } else {
            StopReason::Context(error)
        }
    }
}
