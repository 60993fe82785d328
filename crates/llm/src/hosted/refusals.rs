//! What a server will not take, learnt from its complaints so that no later request repeats the fault.

use std::collections::BTreeSet;

use tacit_base::text::words::grouped;

use super::response::Complaint;
use crate::{ChatRequest, estimate_prompt_tokens};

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
        if complaint.lacks_room {
            let tokens = most_tokens(sent);
            self.too_many_tokens = Some(self.too_many_tokens.map_or(tokens, |known| known.min(tokens)));
            return Parameter::LIMITS.into_iter().any(is_sent);
        }

        let words = complaint.words.to_lowercase();
        if let Some(most) = own_limit(&words, sent.max_tokens) {
            self.most_tokens = Some(self.most_tokens.map_or(most, |known| known.min(most)));
            return true;
        }

        let named = Parameter::ALL.into_iter().find(|&it| it.is_named_in(&words) && is_sent(it));
        if let Some(parameter) = named
            && self.parameters.insert(parameter)
        {
            tracing::warn!("{model} refuses the parameter {}, so it is left out", parameter.name());
        }
        named.is_some()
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
