//! What a server will not take, learnt from its complaints so that no later request repeats the fault.

use std::collections::BTreeSet;

use tacit_base::text::words::grouped;

use super::response::Complaint;
use crate::{ChatRequest, PLAIN_REPLY_TOKENS, estimate_prompt_tokens};

/// Smaller numbers in a complaint are not its token limit.
const LOWEST_OWN_LIMIT: u32 = 1000;

/// Those that a request can do without, in the order that a complaint is searched for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Parameter {
    Temperature,
    TopP,
    MaxCompletionTokens,
    MaxTokens,
    ReasoningEffort,
}

pub type RejectedParameters = BTreeSet<Parameter>;

#[derive(Default)]
pub struct Refusals {
    parameters: RejectedParameters,
    /// The server's own highest token limit.
    most_tokens: Option<u32>,
    /// The fewest tokens, of a prompt and its limit together, that it had no room for.
    too_many_tokens: Option<u64>,
}

/// A request as the server may take it.
pub struct AdaptedRequest {
    pub request: ChatRequest,
    pub refused: RejectedParameters,
    is_limit_lowered: bool,
}

impl Parameter {
    const ALL: [Self; 5] =
        [Self::Temperature, Self::TopP, Self::MaxCompletionTokens, Self::MaxTokens, Self::ReasoningEffort];
    const LIMITS: [Self; 2] = [Self::MaxCompletionTokens, Self::MaxTokens];

    /// As OpenAI has it, and as it is reported for any provider.
    pub fn name(self) -> &'static str {
        match self {
            Self::Temperature => "temperature",
            Self::TopP => "top_p",
            Self::MaxCompletionTokens => "max_completion_tokens",
            Self::MaxTokens => "max_tokens",
            Self::ReasoningEffort => "reasoning_effort",
        }
    }

    fn is_named_in(self, complaint: &str) -> bool {
        match self {
            Self::ReasoningEffort => ["effort", "think"].iter().any(|word| complaint.contains(word)),
            _ => complaint.contains(self.name()),
        }
    }
}

impl Refusals {
    pub fn applied_to(&self, asked: &ChatRequest) -> AdaptedRequest {
        let max_tokens = self.most_tokens.map_or(asked.max_tokens, |most| most.min(asked.max_tokens));
        let request = ChatRequest { max_tokens, ..asked.clone() };

        // Without a limit the server gives the reply whatever room is left, which is less.
        let mut refused = self.parameters.clone();
        if self.too_many_tokens.is_some_and(|too_many| most_tokens(&request) >= too_many) {
            refused.extend(Parameter::LIMITS);
        }
        AdaptedRequest { request, refused, is_limit_lowered: max_tokens < asked.max_tokens }
    }

    /// Whether `sent` can be changed to meet the complaint. `is_sent` tells if a parameter was in it.
    pub fn learn(
        &mut self,
        model: &str,
        sent: &ChatRequest,
        complaint: &Complaint,
        is_sent: impl Fn(Parameter) -> bool,
    ) -> bool {
        let words = complaint.words.to_lowercase();
        let is_about_prompt = ["`inputs`", "input length", "input tokens", "prompt", "context"]
            .iter()
            .any(|word| words.contains(word));
        let is_too_much_together = complaint.lacks_room || (is_about_prompt && words.contains("_tokens"));
        if is_too_much_together && self.do_without_limit(sent, &is_sent) {
            return true;
        }
        if let Some(most) = own_limit(&words, sent.max_tokens).filter(|_| !is_too_much_together) {
            self.most_tokens = Some(self.most_tokens.map_or(most, |known| known.min(most)));
            return true;
        }

        let Some(parameter) = Parameter::ALL.into_iter().find(|&it| it.is_named_in(&words) && is_sent(it))
        else {
            // Servers have many ways to say that a limit is too high, and it was Tacit that raised it.
            let may_be_the_limit = sent.max_tokens > PLAIN_REPLY_TOKENS && words.contains("token");
            return may_be_the_limit && self.do_without_limit(sent, &is_sent);
        };
        if self.parameters.insert(parameter) {
            let (name, said) = (parameter.name(), &complaint.words);
            tracing::warn!(
                "{model} refuses the parameter {name}, so it is left out. Its server says: {said:.200}"
            );
        }
        true
    }

    /// From now on, for requests as large as `sent`. `false` if that had no limit.
    fn do_without_limit(&mut self, sent: &ChatRequest, is_sent: impl Fn(Parameter) -> bool) -> bool {
        let tokens = most_tokens(sent);
        self.too_many_tokens = Some(self.too_many_tokens.map_or(tokens, |known| known.min(tokens)));
        Parameter::LIMITS.into_iter().any(is_sent)
    }
}

impl AdaptedRequest {
    pub fn names_of_refused(&self) -> Vec<String> {
        let mut names: Vec<String> = self.refused.iter().map(|it| it.name().to_owned()).collect();
        if self.is_limit_lowered {
            names.push(format!("max_tokens above {}", grouped(self.request.max_tokens as usize)));
        }
        names.sort();
        names
    }
}

fn most_tokens(request: &ChatRequest) -> u64 {
    estimate_prompt_tokens(&request.messages) + u64::from(request.max_tokens)
}

/// From "max_tokens: 25000 > 8192, which is the maximum", and the like.
fn own_limit(complaint: &str, asked: u32) -> Option<u32> {
    if !Parameter::LIMITS.iter().any(|limit| limit.is_named_in(complaint)) {
        return None;
    }
    // A model's name may hold a year, but that does not stand alone.
    let words = complaint.split(|c: char| !c.is_alphanumeric() && c != '-');
    words
        .filter_map(|word| word.parse().ok())
        .filter(|number| (LOWEST_OWN_LIMIT..asked).contains(number))
        .max()
}
