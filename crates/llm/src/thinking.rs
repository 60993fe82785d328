//! Models that think before they answer: how much room their replies get, and what to expect them to use.

use std::collections::HashSet;
use std::ops::{AddAssign, RangeInclusive};

use serde::Serialize;

use crate::{
    Exchange, FinishReason, ModelConfig, ModelSpec, PLAIN_REPLY_TOKENS, ProviderKind, ReasoningEffort,
    estimate_tokens,
};

/// The limits that a user may give.
pub const REPLY_TOKENS: RangeInclusive<usize> = 16..=1_000_000;
/// The second is what OpenAI advises to reserve for reasoning.
const SERVED_LIMITS: [u32; 3] = [PLAIN_REPLY_TOKENS, 25_000, 64_000];
/// The second still fits the usual context. More takes more memory.
const OLLAMA_LIMITS: [u32; 3] = [PLAIN_REPLY_TOKENS, 6000, 25_000];

/// Fewer hidden tokens may be an error in counting.
const LEAST_THINKING_TOKENS: u64 = 50;
const WORDS_SEARCHED_FOR_A_LOOP: usize = 1000;
/// In so many, prose and lists use a word about three times on average.
const USES_OF_A_WORD_IN_A_LOOP: usize = 10;
/// The mean of fewer replies says too little.
const FEWEST_REPLIES_MEASURED: u64 = 10;

/// By the start of a model's name.
const THINKING_MODELS: &[&str] = &[
    "claude-fable",
    "claude-haiku-5",
    "claude-mythos",
    "claude-opus-5",
    "claude-sonnet-5",
    "deepseek-r",
    "gemini-2.5",
    "gemini-3",
    "gpt-5",
    "gpt-6",
    "gpt-oss",
    "magistral",
    "o1",
    "o3",
    "o4",
    "qwen3",
    "qwq",
];
const PLAIN_MODELS: &[&str] =
    &["claude-3", "gemma3", "gpt-3", "gpt-4", "llama", "meta-llama", "ministral", "mistral", "qwen2"];

/// The token limits that a model's replies get in turn, the lowest first. A limit never falls again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReplyLimits(Vec<u32>);

/// What is known of one model at one reasoning effort, from its earlier replies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ThinkingRecord {
    /// Those that it finished.
    pub replies: u64,
    /// Of thinking, in all those.
    pub tokens: u64,
    /// The token limit that it has shown itself to need.
    pub needed_limit: u32,
}

/// What an estimate allows for thinking in each call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ThinkingAllowance {
    pub tokens_per_call: u64,
    /// `false` for a guess.
    pub is_measured: bool,
}

impl ReplyLimits {
    pub fn for_model(model: &ModelConfig) -> Self {
        let usual: &[u32] = match (model.reply_tokens, model.provider_kind()) {
            (Some(given), _) => return Self(vec![given]),
            (None, None) => return Self(vec![PLAIN_REPLY_TOKENS]),
            (None, Some(ProviderKind::Ollama)) => &OLLAMA_LIMITS,
            (None, Some(_)) => &SERVED_LIMITS,
        };
        let skipped = usize::from(model.is_known_to_think());
        Self(usual[skipped..].to_vec())
    }

    /// The lowest that is at least `needed`, or else the highest.
    pub fn fitting(&self, needed: u32) -> u32 {
        let enough = self.0.iter().find(|&&limit| limit >= needed);
        enough.or(self.0.last()).copied().unwrap_or(PLAIN_REPLY_TOKENS)
    }
}

impl ThinkingRecord {
    pub fn of_exchange(exchange: &Exchange) -> Self {
        let Exchange { request, reply } = exchange;
        let tokens = exchange.thinking_tokens();
        let needed_limit = match reply.finish {
            _ if exchange.lacked_room() => request.max_tokens.saturating_add(1),
            // One that thinks at all will think for longer about a harder question.
            _ if tokens > 0 => PLAIN_REPLY_TOKENS + 1,
            _ => 0,
        };
        match reply.finish {
            FinishReason::Complete => Self { replies: 1, tokens, needed_limit },
            _ => Self { needed_limit, ..Self::default() },
        }
    }

    /// Its own mean if it has been measured. Otherwise a model is taken to think, unless it is known not to.
    pub fn allowance(self, model: &ModelSpec, effort: Option<ReasoningEffort>) -> ThinkingAllowance {
        if self.replies >= FEWEST_REPLIES_MEASURED {
            return ThinkingAllowance { tokens_per_call: self.tokens / self.replies, is_measured: true };
        }
        let tokens_per_call = match effort {
            _ if thinks(model, effort) == Some(false) => 0,
            Some(ReasoningEffort::Minimal | ReasoningEffort::Low) => 300,
            Some(ReasoningEffort::High | ReasoningEffort::XHigh | ReasoningEffort::Max) => 3000,
            _ => 1000,
        };
        ThinkingAllowance { tokens_per_call, is_measured: false }
    }
}

impl AddAssign for ThinkingRecord {
    fn add_assign(&mut self, other: Self) {
        self.replies += other.replies;
        self.tokens += other.tokens;
        self.needed_limit = self.needed_limit.max(other.needed_limit);
    }
}

impl Exchange {
    /// Some servers mark only where thinking ends, so a reply that is cut off before that looks like an answer.
    /// Its drafts must not be read as one.
    pub fn with_unmarked_thinking_apart(mut self, is_thinker: bool) -> Self {
        let reply = &self.reply;
        let has_ended = reply.reasoning.is_some() || reply.answer() != reply.text.trim();
        let is_thinking = match loops(&reply.text) {
            true => is_thinker && self.thinking_tokens() == 0,
            false => is_thinker || self.ran_away(),
        };
        if reply.finish == FinishReason::Cut && !has_ended && is_thinking {
            self.reply.reasoning = Some(std::mem::take(&mut self.reply.text));
        }
        self
    }

    /// Whether the reply was cut off, and a higher limit might let it end.
    pub fn lacked_room(&self) -> bool {
        self.reply.finish == FinishReason::Cut && !self.ran_away()
    }

    /// Whether the answer itself, and not thinking, took much of the limit.
    pub fn ran_away(&self) -> bool {
        self.reply.answer().len() >= self.request.max_tokens as usize
    }

    /// Few servers count them apart, so they are what was paid for and is not in the answer.
    fn thinking_tokens(&self) -> u64 {
        let written = self.reply.usage_for(&self.request).completion_tokens;
        // Twice, as triplets and numbers take more tokens than prose.
        let hidden = written.saturating_sub(2 * estimate_tokens(self.reply.answer()));
        // A faulty count must not spoil every later estimate.
        if hidden < LEAST_THINKING_TOKENS { 0 } else { hidden.min(*REPLY_TOKENS.end() as u64) }
    }
}

impl ModelConfig {
    /// By its name or its reasoning effort.
    pub fn is_known_to_think(&self) -> bool {
        thinks(&self.model, self.sampling.reasoning_effort) == Some(true)
    }
}

/// `None` if nothing is known of the model.
fn thinks(model: &ModelSpec, effort: Option<ReasoningEffort>) -> Option<bool> {
    let name = model.short_name().to_lowercase();
    let is_among = |families: &[&str]| families.iter().any(|family| name.starts_with(family));
    match (model, effort) {
        (ModelSpec::Local(_), _) => Some(false),
        (_, Some(effort)) => Some(effort != ReasoningEffort::None),
        _ if is_among(THINKING_MODELS) => Some(true),
        _ if is_among(PLAIN_MODELS) => Some(false),
        _ => None,
    }
}

fn loops(text: &str) -> bool {
    let last_words: Vec<&str> = text.split_whitespace().rev().take(WORDS_SEARCHED_FOR_A_LOOP).collect();
    let distinct: HashSet<&str> = last_words.iter().copied().collect();
    last_words.len() > USES_OF_A_WORD_IN_A_LOOP * distinct.len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;
    use crate::{ChatReply, ChatRequest, Sampling, Usage};

    fn exchange(text: &str, finish: FinishReason, completion_tokens: u64) -> Exchange {
        let usage = Some(Usage { prompt_tokens: 10, completion_tokens });
        let reply = ChatReply { text: text.into(), finish, usage, ..ChatReply::default() };
        Exchange { request: ChatRequest::new(Vec::new(), String::new()), reply }
    }

    #[test]
    fn a_model_that_is_known_or_told_to_think_begins_with_room_for_it() {
        let first = |model: &str, reasoning_effort| {
            let model = Config::default().resolve(&model.parse().unwrap()).unwrap();
            let model = model.replying(Sampling { temperature: None, reasoning_effort }, None);
            ReplyLimits::for_model(&model).fitting(0)
        };
        assert_eq!(first(crate::EXAMPLE_MODEL, None), 25_000);
        assert_eq!(first(crate::EXAMPLE_MODEL, Some(ReasoningEffort::None)), 1800);
        assert_eq!(first("azure:mine", None), 1800);
        assert_eq!(first("azure:mine", Some(ReasoningEffort::Low)), 25_000);
        assert_eq!(first("ollama:qwen3:8b", None), 6000);
        assert_eq!(first("local", Some(ReasoningEffort::High)), 1800);
    }

    #[test]
    fn thinking_and_a_cut_call_for_more_room_but_a_loop_does_not() {
        let is_raised = |text: &str, finish, tokens| {
            let exchange = exchange(text, finish, tokens).with_unmarked_thinking_apart(false);
            ThinkingRecord::of_exchange(&exchange).needed_limit > PLAIN_REPLY_TOKENS
        };
        let musing: String = (0..1000).map(|number| format!("perhaps {number} ")).collect();
        assert!(is_raised("yes", FinishReason::Complete, 400));
        assert!(is_raised("", FinishReason::Cut, 1800));
        assert!(is_raised(&musing, FinishReason::Cut, 1800));
        assert!(!is_raised("yes", FinishReason::Complete, 10));
        assert!(!is_raised(&"(kite, is, red)\n".repeat(450), FinishReason::Cut, 1800));
    }

    #[test]
    fn a_thinkers_cut_reply_has_no_answer_unless_its_thinking_has_ended() {
        let answer = |text: &str, is_thinker| {
            let exchange = exchange(text, FinishReason::Cut, 1800).with_unmarked_thinking_apart(is_thinker);
            exchange.reply.answer().to_owned()
        };
        assert_eq!(answer("Maybe\n(Bo, is, sad)\nWait", true), "");
        assert_eq!(answer("Maybe</think>(Bo, is, sad)", true), "(Bo, is, sad)");
        assert_eq!(answer("(Bo, is, sad)", false), "(Bo, is, sad)");
    }

    #[test]
    fn an_allowance_is_a_guess_until_enough_replies_have_been_measured() {
        let allowed = |model: &str, replies| {
            let record = ThinkingRecord { replies, tokens: 40 * replies, needed_limit: 0 };
            let allowance = record.allowance(&model.parse().unwrap(), None);
            (allowance.tokens_per_call, allowance.is_measured)
        };
        assert_eq!(allowed("openai:unheard-of", 9), (1000, false));
        assert_eq!(allowed("openai:unheard-of", 10), (40, true));
        assert_eq!(allowed("ollama:llama3.2", 0), (0, false));
    }
}
