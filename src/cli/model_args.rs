//! The options of every command that asks a model.

use clap::builder::RangedU64ValueParser;
use jiff::Timestamp;
use tacit_app::model_calls::{CachePolicy, CallPolicy, UsageEstimate};
use tacit_base::error::{Error, Result};
use tacit_llm::{Budget, CONTEXT_TOKENS, MAX_CONCURRENCY, ModelConfig, ModelSpec, Prices, RateLimits};
use tacit_store::run_usage::RunPolicy;

use super::{GlobalArgs, output};

const HEADING: &str = "Limits and cost";

/// How fast a model may be asked, and how much.
#[derive(clap::Args)]
pub struct LimitArgs {
    /// Requests in flight at once [default: 8; 2 for Ollama; always 1 for the embedded model]
    #[arg(long, value_name = "N", help_heading = HEADING, value_parser = between(1, MAX_CONCURRENCY))]
    concurrency: Option<usize>,
    /// Send no more requests than this in a minute
    #[arg(long, value_name = "N", help_heading = HEADING, value_parser = clap::value_parser!(u32).range(1..))]
    requests_per_minute: Option<u32>,
    /// Use no more tokens than this in a minute
    #[arg(long, value_name = "N", help_heading = HEADING, value_parser = clap::value_parser!(u32).range(1..))]
    tokens_per_minute: Option<u32>,
    /// What a million tokens of prompts cost, in any currency
    #[arg(long, value_name = "PRICE", help_heading = HEADING, value_parser = Prices::parse_amount, requires = "output_price")]
    input_price: Option<f64>,
    /// What a million tokens of replies cost
    #[arg(long, value_name = "PRICE", help_heading = HEADING, value_parser = Prices::parse_amount, requires = "input_price")]
    output_price: Option<f64>,
    /// Stop after so many calls. With 0, only cached replies are used
    #[arg(long, value_name = "N", help_heading = HEADING)]
    max_calls: Option<u64>,
    /// Stop after so many tokens, of prompts and replies together
    #[arg(long, value_name = "N", help_heading = HEADING)]
    max_tokens: Option<u64>,
    /// Stop at this cost
    #[arg(long, value_name = "AMOUNT", help_heading = HEADING, value_parser = Prices::parse_amount)]
    max_cost: Option<f64>,
}

/// For work whose replies are cached, and whose size can be told beforehand.
#[derive(clap::Args)]
pub struct ModelCallArgs {
    #[command(flatten)]
    allowance: LimitArgs,
    /// How many tokens the model takes, prompt and reply together [default: by its name, or 8192]
    #[arg(long, value_name = "N", help_heading = HEADING, value_parser = between(*CONTEXT_TOKENS.start(), *CONTEXT_TOKENS.end()))]
    context_tokens: Option<usize>,
    /// Ask the model again, and do not use replies cached by earlier work
    #[arg(long, help_heading = HEADING)]
    fresh: bool,
    /// Only say how many calls and tokens it would take, and at what cost
    #[arg(long, help_heading = HEADING)]
    estimate: bool,
}

impl LimitArgs {
    /// `model` as the configuration describes it, but for what is given here. It may yet lack its key.
    pub fn model_config(&self, model: &ModelSpec, global: &GlobalArgs) -> Result<ModelConfig> {
        let Self { concurrency, requests_per_minute, tokens_per_minute, .. } = *self;
        let limits = RateLimits { concurrency, requests_per_minute, tokens_per_minute };
        Ok(global.config()?.resolve(model)?.with(limits, None, self.prices()))
    }

    pub fn budget(&self) -> Budget {
        Budget { calls: self.max_calls, tokens: self.max_tokens, cost: self.max_cost }
    }

    fn prices(&self) -> Option<Prices> {
        Some(Prices { input: self.input_price?, output: self.output_price? })
    }
}

impl ModelCallArgs {
    pub fn model_config(&self, model: &ModelSpec, global: &GlobalArgs) -> Result<ModelConfig> {
        Ok(self.allowance.model_config(model, global)?.with(RateLimits::default(), self.context_tokens, None))
    }

    pub fn call_policy(&self) -> CallPolicy {
        let RunPolicy { budget, fresh_since, .. } = self.run_policy();
        CallPolicy {
            budget,
            reuse: fresh_since.map_or(CachePolicy::Any, CachePolicy::Since),
            ..CallPolicy::default()
        }
    }

    pub fn run_policy(&self) -> RunPolicy {
        let (budget, prices) = (self.allowance.budget(), self.allowance.prices());
        RunPolicy {
            budget,
            prices,
            context_tokens: self.context_tokens,
            fresh_since: self.fresh.then(Timestamp::now),
        }
    }

    pub fn only_estimates(&self) -> bool {
        self.estimate
    }

    /// Refuses work that could not even begin. Under a budget of no calls, no key is needed.
    pub fn check(&self, offer: &ModelConfig) -> Result<()> {
        self.allowance.budget().check(offer.prices).map_err(Error::invalid)?;
        if self.allowance.max_calls == Some(0) { Ok(()) } else { offer.check() }
    }

    /// Prints the estimate, and says whether to go on with the work.
    pub fn print_estimate(
        &self,
        estimate: UsageEstimate,
        offer: &ModelConfig,
        global: &GlobalArgs,
    ) -> Result<bool> {
        let forecast = estimate.at(offer.prices);
        if self.estimate {
            return global.print(&forecast, || forecast.to_string()).map(|()| false);
        }
        if estimate.calls > 0 {
            self.check(offer)?;
            output::note(&forecast.to_string());
        }
        Ok(true)
    }
}

fn between(least: usize, most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least as u64..=most as u64)
}
