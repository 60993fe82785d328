//! What some work is likely to use, before any of it is done.

use serde::Serialize;
use tacit_base::text::words::counted;
use tacit_llm::{Message, Prices, Usage, estimate_prompt_tokens};

/// It takes no account of the cache, of replies that must be asked for again, or of a model's thinking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UsageEstimate {
    pub calls: usize,
    pub usage: Usage,
}

/// An estimate as it is shown.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct EstimateView {
    pub calls: usize,
    #[serde(flatten)]
    pub usage: Usage,
    /// `None` without prices.
    pub cost: Option<f64>,
}

impl UsageEstimate {
    /// One call.
    pub(crate) fn for_call(messages: &[Message], reply_tokens: u64) -> Self {
        let usage =
            Usage { prompt_tokens: estimate_prompt_tokens(messages), completion_tokens: reply_tokens };
        Self { calls: 1, usage }
    }

    pub fn times(self, count: usize) -> Self {
        let times = |tokens: u64| tokens.saturating_mul(count as u64);
        let usage = Usage {
            prompt_tokens: times(self.usage.prompt_tokens),
            completion_tokens: times(self.usage.completion_tokens),
        };
        Self { calls: self.calls.saturating_mul(count), usage }
    }

    /// What is left once so many of its calls are made. Unfinished work is never put at under a tenth.
    pub fn after(self, made: usize) -> Self {
        let calls = self.calls.saturating_sub(made).max(self.calls.div_ceil(10));
        let share = |tokens: u64| (tokens as f64 * calls as f64 / self.calls.max(1) as f64) as u64;
        let Usage { prompt_tokens, completion_tokens } = self.usage;
        Self {
            calls,
            usage: Usage { prompt_tokens: share(prompt_tokens), completion_tokens: share(completion_tokens) },
        }
    }

    /// Tokens are rounded to two digits, since more would claim too much.
    pub fn at(self, prices: Option<Prices>) -> EstimateView {
        let usage = Usage {
            prompt_tokens: rounded(self.usage.prompt_tokens),
            completion_tokens: rounded(self.usage.completion_tokens),
        };
        EstimateView { calls: self.calls, usage, cost: prices.map(|prices| prices.cost(usage)) }
    }
}

impl std::fmt::Display for EstimateView {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Estimate: about {}, {}", counted(self.calls, "call"), self.usage)?;
        self.cost.map_or(Ok(()), |cost| write!(f, ", costing {}", Prices::amount(cost)))?;
        f.write_str(". Cached replies make it less, and a model that thinks first writes far more.")
    }
}

impl std::ops::Add for UsageEstimate {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { calls: self.calls.saturating_add(other.calls), usage: self.usage + other.usage }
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
        let one = UsageEstimate { calls: 1, usage: Usage { prompt_tokens: 301, completion_tokens: 20 } };
        assert_eq!(
            [0, 60, 500].map(|made| one.times(100).after(made)),
            [100, 40, 10].map(|left| one.times(left))
        );
        let said = one.times(1000).at(Some(Prices { input: 1.0, output: 10.0 })).to_string();
        assert!(
            said.starts_with("Estimate: about 1,000 calls, 300,000 tokens in and 20,000 out, costing 0.50.")
        );
    }
}
