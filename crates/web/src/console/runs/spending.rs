//! What asking a model is likely to use, has used and may use. The `spending.*` components show it.

use jiff::Timestamp;
use serde::Serialize;
use tacit_app::jobs::{JobOptions, JobPolicy, JobStatus};
use tacit_app::model_calls::{EstimateView, UsageEstimate};
use tacit_base::error::Result;
use tacit_base::text::words::{counted, grouped, listed};
use tacit_llm::config::Config;
use tacit_llm::{Budget, CallTally, ModelConfig, Prices, ThinkingAllowance, Usage};
use tacit_store::Store;

use crate::console::form::FormState;

#[derive(Serialize)]
pub struct SpendingView {
    /// Once anything has been asked.
    used: Option<UsageFigures>,
    /// Of what is left to do.
    estimate: Option<UsageFigures>,
    /// What the estimate rests on.
    caveat: Option<String>,
    reused: Option<String>,
    faults: Option<String>,
    budget: Option<String>,
    has_prices: bool,
    /// Where the model is yet to be chosen: the label of each that has prices, and the estimate at those.
    costs: Vec<[String; 2]>,
}

#[derive(Serialize)]
struct UsageFigures {
    calls: String,
    tokens_in: String,
    tokens_out: String,
    cost: Option<String>,
    /// The server did not count every call's tokens.
    is_rough: bool,
}

impl SpendingView {
    pub fn new(
        tally: &CallTally,
        budget: Budget,
        prices: Option<Prices>,
        forecast: Option<EstimateView>,
    ) -> Self {
        let limits = [
            budget.calls.map(|most| counted(most as usize, "call")),
            budget.tokens.map(|most| counted(most as usize, "token")),
            budget.cost.map(|most| format!("a cost of {}", Prices::amount(most))),
        ];
        Self {
            used: (tally.calls > 0)
                .then(|| UsageFigures::new(tally.calls, tally.usage, tally.cost, tally.unmetered > 0)),
            estimate: forecast.map(|it| UsageFigures::new(it.calls, it.usage, it.cost, true)),
            caveat: forecast.map(|it| it.caveat()),
            reused: (tally.reused > 0).then(|| grouped(tally.reused)),
            faults: tally.faults(),
            budget: Some(listed(limits.into_iter().flatten())).filter(|words| !words.is_empty()),
            has_prices: prices.is_some(),
            costs: Vec::new(),
        }
    }

    /// For work that any of the server's models may be given.
    pub async fn for_any_model(
        store: &Store,
        job: &JobStatus,
        config: &Config,
        rest: Option<UsageEstimate>,
    ) -> Result<Self> {
        let mut costs = Vec::new();
        for (model, rest) in config.models.iter().filter_map(|model| Some((model, rest?))) {
            let cost = rest.for_model(Some(store), model).await?.cost;
            costs.extend(cost.map(|cost| [model.label.clone(), Prices::amount(cost)]));
        }
        let caveat =
            "Each cost allows for that model's thinking, and the tokens do not. Cached replies make it less.";
        let without_thinking = rest.map(|rest| rest.at(None, ThinkingAllowance::default()));
        Ok(Self {
            has_prices: job.policy.prices.is_some()
                || config.models.iter().any(|model| model.prices.is_some()),
            costs,
            caveat: Some(caveat.to_owned()),
            ..Self::new(&job.tally, job.policy.budget, None, without_thinking)
        })
    }
}

impl UsageFigures {
    fn new(calls: usize, usage: Usage, cost: Option<f64>, is_rough: bool) -> Self {
        Self {
            calls: grouped(calls),
            tokens_in: grouped(usage.prompt_tokens as usize),
            tokens_out: grouped(usage.completion_tokens as usize),
            cost: cost.map(Prices::amount),
            is_rough,
        }
    }
}

/// Reads the fields of `spending.budget`. `prices` are those that a limit on cost would go by.
pub fn budget(form: &mut FormState, prices: Option<Prices>) -> Budget {
    let budget = Budget {
        calls: count(form, "max_calls"),
        tokens: count(form, "max_tokens"),
        cost: form.amount("max_cost"),
    };
    if budget.check(prices).is_err() {
        form.refuse("max_cost", "this model has no prices in `tacit.toml`. Limit calls or tokens instead.");
    }
    budget
}

/// The fields of `spending.budget`, filled in.
pub fn form_of(budget: Budget) -> FormState {
    let form = FormState::default().with_any("max_calls", budget.calls).with_any("max_tokens", budget.tokens);
    form.with_any("max_cost", budget.cost)
}

/// The name and the label of each model that the server offers.
pub fn model_choices(config: &Config) -> Vec<[String; 2]> {
    config.models.iter().map(|listed| [listed.model.to_string(), listed.label.clone()]).collect()
}

/// Of a new run.
pub(super) fn job_options(form: &mut FormState, model: Option<&ModelConfig>) -> JobOptions {
    let budget = budget(form, model.and_then(|model| model.prices));
    let fresh_since = form.is_ticked("fresh").then(Timestamp::now);
    JobOptions { policy: JobPolicy { budget, fresh_since, ..JobPolicy::default() }, ..JobOptions::default() }
}

/// With or without marks between the thousands, as the page itself writes counts with them.
fn count(form: &mut FormState, field: &str) -> Option<u64> {
    let typed = form.optional(field)?;
    let groups: Vec<&str> = typed.split([',', '.', ' ', '\u{a0}', '\u{202f}', '\'']).collect();
    let count = groups.concat().parse().ok().filter(|_| groups[1..].iter().all(|group| group.len() == 3));
    if count.is_none() {
        form.refuse(field, "enter a whole number, such as 5000.");
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_may_have_its_thousands_marked_but_no_fraction() {
        let read = |typed: &str| count(&mut FormState::default().with("most", typed), "most");
        assert_eq!(["5000", " 5,000", "5.000", "5 000"].map(read), [Some(5000); 4]);
        assert_eq!(["1.5", "5k", "-1", "1,00", ""].map(read), [None; 5]);
    }
}
