//! What some work is likely to use, before any of it is done.

use serde::Serialize;
use tacit_base::error::Result;
use tacit_base::text::words::counted;
use tacit_llm::{
    Message, ModelConfig, ModelSpec, Prices, Sampling, ThinkingAllowance, ThinkingRecord, Usage,
    estimate_prompt_tokens,
};
use tacit_store::Store;

/// It takes no account of the cache, or of replies that must be asked for again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UsageEstimate {
    pub calls: usize,
    /// Of those, the ones for vectors, which take no thinking.
    embedding_calls: usize,
    /// Without thinking.
    pub usage: Usage,
}

/// An estimate as it is shown, for one model.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct EstimateView {
    pub calls: usize,
    /// With thinking.
    #[serde(flatten)]
    pub usage: Usage,
    pub thinking: ThinkingAllowance,
    /// `None` without prices.
    pub cost: Option<f64>,
}

/// By the model's earlier replies, if there is a database and it has some.
pub async fn thinking_allowance(
    store: Option<&Store>,
    model: &ModelSpec,
    sampling: Sampling,
) -> Result<ThinkingAllowance> {
    let known = match store {
        Some(store) => store.read().await?.thinking(&model.to_string(), sampling.reasoning_effort).await?,
        None => ThinkingRecord::default(),
    };
    Ok(known.allowance(model, sampling.reasoning_effort))
}

impl UsageEstimate {
    /// One call. With no `reply_tokens` it is for vectors.
    pub(crate) fn for_call(messages: &[Message], reply_tokens: u64) -> Self {
        let usage =
            Usage { prompt_tokens: estimate_prompt_tokens(messages), completion_tokens: reply_tokens };
        Self { calls: 1, embedding_calls: usize::from(reply_tokens == 0), usage }
    }

    /// With so many more tokens to read.
    pub(crate) fn reading(mut self, tokens: u64) -> Self {
        self.usage.prompt_tokens += tokens;
        self
    }

    pub fn times(self, count: usize) -> Self {
        self.scaled(|amount| amount.saturating_mul(count as u64))
    }

    /// What is left once so many of its calls are made. Unfinished work is never put at under a tenth.
    pub fn after(self, made: usize) -> Self {
        let left = self.calls.saturating_sub(made).max(self.calls.div_ceil(10));
        self.scaled(|amount| (amount as f64 * left as f64 / self.calls.max(1) as f64).round() as u64)
    }

    /// At the prices of `model`, and with its thinking.
    pub async fn for_model(self, store: Option<&Store>, model: &ModelConfig) -> Result<EstimateView> {
        Ok(self.at(model.prices, thinking_allowance(store, &model.model, model.sampling).await?))
    }

    /// Tokens are rounded to two digits, since more would claim too much.
    pub fn at(self, prices: Option<Prices>, thinking: ThinkingAllowance) -> EstimateView {
        let thought = thinking.tokens_per_call.saturating_mul((self.calls - self.embedding_calls) as u64);
        let usage = Usage {
            prompt_tokens: rounded(self.usage.prompt_tokens),
            completion_tokens: rounded(self.usage.completion_tokens.saturating_add(thought)),
        };
        EstimateView { calls: self.calls, usage, thinking, cost: prices.map(|prices| prices.cost(usage)) }
    }

    fn scaled(self, scale: impl Fn(u64) -> u64) -> Self {
        let Usage { prompt_tokens, completion_tokens } = self.usage;
        Self {
            calls: scale(self.calls as u64) as usize,
            embedding_calls: scale(self.embedding_calls as u64) as usize,
            usage: Usage { prompt_tokens: scale(prompt_tokens), completion_tokens: scale(completion_tokens) },
        }
    }
}

impl EstimateView {
    /// What it rests on, and why it may be off.
    pub fn caveat(&self) -> String {
        let tokens = counted(rounded(self.thinking.tokens_per_call) as usize, "token");
        let thinking = match (self.thinking.tokens_per_call, self.thinking.is_measured) {
            (0, _) => String::new(),
            (_, true) => {
                format!("It allows {tokens} of thinking for each call, as the model has used so far. ")
            }
            (_, false) => {
                format!("It guesses {tokens} of thinking for each call, until the model has been used. ")
            }
        };
        format!("{thinking}Cached replies make it less.")
    }
}

impl std::fmt::Display for EstimateView {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Estimate: about {}, {}", counted(self.calls, "call"), self.usage)?;
        self.cost.map_or(Ok(()), |cost| write!(f, ", costing {}", Prices::amount(cost)))?;
        write!(f, ". {}", self.caveat())
    }
}

impl std::ops::Add for UsageEstimate {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            calls: self.calls.saturating_add(other.calls),
            embedding_calls: self.embedding_calls.saturating_add(other.embedding_calls),
            usage: self.usage + other.usage,
        }
    }
}

impl std::iter::Sum for UsageEstimate {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| sum + part)
    }
}

fn rounded(number: u64) -> u64 {
    let unit = 10u64.pow(number.checked_ilog10().unwrap_or(0).saturating_sub(1));
    number.saturating_add(unit / 2) / unit * unit
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_estimate_is_rounded_and_priced() {
        assert_eq!([0, 7, 99, 149, 12_500, 996].map(rounded), [0, 7, 99, 150, 13_000, 1000]);
        let one = UsageEstimate::for_call(&[], 20).reading(301);
        assert_eq!(
            [0, 60, 500].map(|made| one.times(100).after(made)),
            [100, 40, 10].map(|left| one.times(left))
        );
        let said = one
            .times(1000)
            .at(Some(Prices { input: 1.0, output: 10.0 }), ThinkingAllowance::default())
            .to_string();
        assert!(
            said.starts_with("Estimate: about 1,000 calls, 300,000 tokens in and 20,000 out, costing 0.50.")
        );
    }

    #[test]
    fn thinking_is_allowed_for_in_every_call_but_those_for_vectors() {
        let work = UsageEstimate::for_call(&[], 20).times(10) + UsageEstimate::for_call(&[], 0).times(5);
        let view = work.at(None, ThinkingAllowance { tokens_per_call: 500, is_measured: true });
        assert_eq!((view.calls, view.usage.completion_tokens), (15, 5200));
        assert!(view.to_string().contains("allows 500 tokens of thinking for each call"));
    }
}
