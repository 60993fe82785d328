//! What asking a model has used and cost, what went wrong on the way, and how far it may go.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use tacit_base::error::{Error, ErrorKind, Remedy};
use tacit_base::text::words::{counted, grouped, listed};

use crate::{ChatReply, ChatRequest, FinishReason, TransientError, Usage};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CallTally {
    /// Replies that the model gave. Only these count in `usage` and `cost`.
    pub calls: usize,
    /// Replies that were at hand already.
    pub reused: usize,
    #[serde(flatten)]
    pub usage: Usage,
    /// Calls whose tokens are estimated, because the server did not count them.
    pub unmetered: usize,
    /// `None` without prices.
    pub cost: Option<f64>,
    pub timeouts: usize,
    pub rate_limits: usize,
    pub server_errors: usize,
    pub cut: usize,
    pub refused: usize,
    pub filtered: usize,
    pub too_long: usize,
    /// Parameters that the server would not take.
    pub dropped: BTreeSet<String>,
    /// The part of `usage` that is not the job's own model's: an embedding model's, or one's that it replaced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_models: Option<PricedUsage>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PricedUsage {
    #[serde(flatten)]
    usage: Usage,
    cost: f64,
}

/// For a million tokens, in whatever currency the user thinks in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prices {
    pub input: f64,
    pub output: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    pub calls: Option<u64>,
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
}

impl CallTally {
    /// `other_prices` are given for a call to another model than the job's own.
    pub fn add_call(&mut self, request: &ChatRequest, reply: &ChatReply, other_prices: Option<Prices>) {
        self.charge(reply.usage_for(request), other_prices);
        self.unmetered += usize::from(reply.usage.is_none() && reply.finish != FinishReason::TooLong);
        self.add_faults_of(reply);
    }

    /// Counts one call and its tokens.
    pub fn charge(&mut self, usage: Usage, other_prices: Option<Prices>) {
        self.calls += 1;
        self.usage = self.usage + usage;
        if let Some(prices) = other_prices {
            let other = self.other_models.get_or_insert_default();
            other.usage = other.usage + usage;
            other.cost += prices.cost(usage);
        }
    }

    /// Works out `cost` from the prices of the job's own model.
    pub fn reprice(&mut self, prices: Option<Prices>) {
        let other = self.other_models.unwrap_or_default();
        let own = Usage {
            prompt_tokens: self.usage.prompt_tokens.saturating_sub(other.usage.prompt_tokens),
            completion_tokens: self.usage.completion_tokens.saturating_sub(other.usage.completion_tokens),
        };
        self.cost = prices.map(|prices| prices.cost(own) + other.cost);
    }

    /// Fixes the cost so far, before a model with other prices takes over.
    pub fn close_model(&mut self) {
        let cost = self.cost.unwrap_or(self.other_models.unwrap_or_default().cost);
        self.other_models = Some(PricedUsage { usage: self.usage, cost });
    }

    pub fn add_reuse(&mut self, reply: &ChatReply) {
        self.reused += 1;
        self.add_faults_of(reply);
    }

    pub fn add_transient_error(&mut self, cause: TransientError) {
        match cause {
            TransientError::RateLimit => self.rate_limits += 1,
            TransientError::Timeout => self.timeouts += 1,
            TransientError::ServerError | TransientError::Unreachable => self.server_errors += 1,
        }
    }

    /// "2 timeouts and 1 refusal", if anything went wrong.
    pub fn faults(&self) -> Option<String> {
        let counts = [
            (self.timeouts, "timeout", "timeouts"),
            (self.rate_limits, "rate limit", "rate limits"),
            (self.server_errors, "server error", "server errors"),
            (self.cut, "cut reply", "cut replies"),
            (self.refused, "refusal", "refusals"),
            (self.filtered, "filtered reply", "filtered replies"),
            (self.too_long, "prompt too long", "prompts too long"),
        ];
        let counts = counts.into_iter().filter(|(count, ..)| *count > 0);
        let counts = counts
            .map(|(count, one, many)| format!("{} {}", grouped(count), if count == 1 { one } else { many }));
        let dropped = self.dropped.iter().map(|name| format!("a refused {name}"));
        Some(listed(counts.chain(dropped))).filter(|faults| !faults.is_empty())
    }

    fn add_faults_of(&mut self, reply: &ChatReply) {
        match reply.finish {
            FinishReason::Complete => {}
            FinishReason::Cut => self.cut += 1,
            FinishReason::Refused => self.refused += 1,
            FinishReason::Filtered => self.filtered += 1,
            FinishReason::TooLong => self.too_long += 1,
        }
        self.dropped.extend(reply.dropped.iter().cloned());
    }
}

impl fmt::Display for CallTally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let about = if self.unmetered > 0 { "about " } else { "" };
        write!(f, "Usage: {}", counted(self.calls, "call"))?;
        if self.calls > 0 {
            write!(f, ", {about}{}", self.usage)?;
        }
        if let Some(cost) = self.cost {
            write!(f, ", costing {about}{}", Prices::amount(cost))?;
        }
        if self.reused > 0 {
            write!(f, "; {} more answered from the cache", grouped(self.reused))?;
        }
        self.faults().map_or(Ok(()), |faults| write!(f, ". On the way: {faults}"))?;
        f.write_str(".")
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let read = self.prompt_tokens as usize;
        let written = self.completion_tokens as usize;
        write!(f, "{} in and {} out", counted(read, "token"), grouped(written))
    }
}

impl Prices {
    pub const FREE: Self = Self { input: 0.0, output: 0.0 };

    pub fn cost(self, usage: Usage) -> f64 {
        (usage.prompt_tokens as f64 * self.input + usage.completion_tokens as f64 * self.output) / 1e6
    }

    /// A cost as text, with enough places that a small one does not read as nothing.
    pub fn amount(cost: f64) -> String {
        let places = if cost > 0.0 { (1.0 - cost.log10().floor()).clamp(2.0, 8.0) } else { 2.0 };
        format!("{cost:.*}", places as usize)
    }

    /// A price or a cost, as a user typed it.
    pub fn parse_amount(text: &str) -> Result<f64, &'static str> {
        text.trim()
            .parse()
            .map_err(|_| "write a number with a point and no currency, such as 0.15")
            .and_then(Self::check_amount)
    }

    pub(crate) fn check_amount(amount: f64) -> Result<f64, &'static str> {
        Some(amount).filter(|amount| (0.0..=1e9).contains(amount)).ok_or("an amount is from 0 to a billion")
    }
}

impl Budget {
    pub fn or(self, other: Self) -> Self {
        Self {
            calls: self.calls.or(other.calls),
            tokens: self.tokens.or(other.tokens),
            cost: self.cost.or(other.cost),
        }
    }

    /// Refuses a `tally` that passes a limit.
    pub fn admit(self, tally: &CallTally) -> Result<(), Error> {
        let spent = |limit: String, remedy| {
            let problem = format!("the budget of {limit} allows no further call.");
            Err(Error::new(ErrorKind::BudgetSpent, problem).with_remedy(remedy))
        };
        match self {
            Self { calls: Some(most), .. } if tally.calls as u64 > most => {
                spent(counted(most as usize, "call"), Remedy::RaiseCallBudget)
            }
            Self { tokens: Some(most), .. } if tally.usage.total() > most => {
                spent(counted(most as usize, "token"), Remedy::RaiseTokenBudget)
            }
            Self { cost: Some(most), .. } if tally.cost.is_some_and(|cost| cost > most) => {
                spent(Prices::amount(most), Remedy::RaiseCostBudget)
            }
            _ => Ok(()),
        }
    }

    /// Refuses a limit on cost that nothing could measure.
    pub fn check(self, prices: Option<Prices>) -> Result<(), Error> {
        if self.cost.is_some() && prices.is_none() {
            return Err(
                Error::invalid("a budget for cost needs the model's prices.").with_remedy(Remedy::GivePrices)
            );
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_model_is_charged_at_its_own_prices() {
        let million = Usage { prompt_tokens: 1_000_000, completion_tokens: 0 };
        let at = |input| Some(Prices { input, output: 0.0 });
        let mut tally = CallTally::default();
        tally.charge(million, None);
        tally.charge(million, at(0.5));
        tally.reprice(at(10.0));
        assert_eq!(tally.cost, Some(10.5));

        tally.close_model();
        tally.charge(million, None);
        tally.reprice(at(2.0));
        assert_eq!(tally.cost, Some(12.5));
        assert_eq!(tally.usage.total(), 3_000_000);
    }

    #[test]
    fn a_tally_reads_as_a_sentence() {
        let usage = Usage { prompt_tokens: 12_000, completion_tokens: 500 };
        let cost = Some(Prices { input: 0.15, output: 0.6 }.cost(usage));
        let tally =
            CallTally { calls: 20, reused: 3, usage, cost, timeouts: 2, cut: 1, ..CallTally::default() };
        assert_eq!(
            tally.to_string(),
            "Usage: 20 calls, 12,000 tokens in and 500 out, costing 0.0021; 3 more answered from the cache. \
             On the way: 2 timeouts and 1 cut reply."
        );
        assert_eq!([0.0, 0.5, 1234.567].map(Prices::amount), ["0.00", "0.50", "1234.57"]);
    }
}
