//! The options of every command that asks a model.

use clap::builder::RangedU64ValueParser;
use jiff::Timestamp;
use tacit_app::jobs::{Foreground, JobOptions, JobPolicy};
use tacit_app::model_calls::{CachePolicy, CallPolicy, EstimateView};
use tacit_base::error::{Error, Result};
use tacit_base::process::shutdown::ShutdownSignal;
use tacit_llm::{
    Budget, CONTEXT_TOKENS, EXAMPLE_MODEL, MAX_CONCURRENCY, ModelConfig, ModelSpec, Prices, REPLY_TOKENS,
    RateLimits, ReasoningEffort, Sampling,
};

use super::{GlobalArgs, output};

const HEADING: &str = "Limits and cost";
const REPLIES: &str = "The model's replies";

/// How fast a model may be asked, and how much. Every command that asks one has these.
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
    /// Only say how many calls and tokens it would take, and at what cost
    #[arg(long, help_heading = HEADING)]
    estimate: bool,
    #[command(flatten)]
    replies: ReplyArgs,
}

/// What a model's replies are to be like.
#[derive(clap::Args)]
pub struct ReplyArgs {
    /// For every request, from 0 to 2 [default: 0; 0.7 for further samples and after an unreadable reply]
    #[arg(long, value_name = "T", help_heading = REPLIES, value_parser = temperature, allow_negative_numbers = true)]
    temperature: Option<f64>,
    /// How hard it thinks: none, minimal, low, medium, high, xhigh or max [default: the model's own]
    #[arg(long, value_name = "E", help_heading = REPLIES)]
    reasoning_effort: Option<ReasoningEffort>,
    /// The most tokens in one reply, thinking included [default: raised as the model needs, up to 64000]
    #[arg(long, value_name = "N", help_heading = REPLIES, value_parser = between(*REPLY_TOKENS.start(), *REPLY_TOKENS.end()))]
    reply_tokens: Option<usize>,
}

/// For work whose replies are cached.
#[derive(clap::Args)]
pub struct ModelCallArgs {
    #[command(flatten)]
    pub limits: LimitArgs,
    /// The model's token window: how many tokens it takes, prompt and reply together [default: by its name, or 8192]
    #[arg(long, value_name = "N", help_heading = HEADING, value_parser = between(*CONTEXT_TOKENS.start(), *CONTEXT_TOKENS.end()))]
    context_tokens: Option<usize>,
    /// Ask the model again, and do not use replies cached by earlier work
    #[arg(long, help_heading = HEADING)]
    fresh: bool,
}

impl ReplyArgs {
    /// `model` as the configuration describes it, but for what is given here.
    pub fn applied_to(&self, model: ModelConfig) -> ModelConfig {
        model.replying(self.sampling(), self.reply_tokens())
    }

    fn sampling(&self) -> Sampling {
        Sampling { temperature: self.temperature, reasoning_effort: self.reasoning_effort }
    }

    fn reply_tokens(&self) -> Option<u32> {
        self.reply_tokens.map(|tokens| tokens as u32)
    }
}

impl LimitArgs {
    /// `model` as the configuration describes it, but for what is given here. It may yet lack its key.
    pub fn model_config(&self, model: &ModelSpec, global: &GlobalArgs) -> Result<ModelConfig> {
        let Self { concurrency, requests_per_minute, tokens_per_minute, .. } = *self;
        let limits = RateLimits { concurrency, requests_per_minute, tokens_per_minute };
        Ok(self.replies.applied_to(global.config()?.resolve(model)?).with(limits, None, self.prices()))
    }

    pub fn job_options(&self) -> JobOptions {
        let reply_tokens = self.replies.reply_tokens();
        let policy =
            JobPolicy { budget: self.budget(), prices: self.prices(), reply_tokens, ..JobPolicy::default() };
        JobOptions { policy, ..JobOptions::default() }
    }

    /// At the prices given now, or else those that its job was given before.
    pub fn resumed(&self, model: ModelConfig, earlier: &JobPolicy) -> ModelConfig {
        model.with(RateLimits::default(), None, self.prices().or(earlier.prices))
    }

    /// Refuses to go on with other settings than those that work `began` with.
    pub fn check_sampling(&self, began: Sampling) -> Result<()> {
        if self.replies.sampling().or(began) == began {
            return Ok(());
        }
        Err(Error::invalid(
            "this work began with another temperature or reasoning effort, and keeps it. Leave out --temperature \
             and --reasoning-effort, or start anew with them.",
        ))
    }

    pub fn only_estimates(&self) -> bool {
        self.estimate
    }

    /// Refuses work that could not even begin. Under a budget of no calls, no key is needed.
    pub fn check(&self, model: &ModelConfig) -> Result<()> {
        self.budget().check(model.prices)?;
        if self.max_calls == Some(0) { Ok(()) } else { model.check() }
    }

    /// Prints the estimate, and says whether to go on with the work.
    pub fn print_estimate(
        &self,
        forecast: EstimateView,
        model: &ModelConfig,
        global: &GlobalArgs,
    ) -> Result<bool> {
        if self.estimate {
            return global.print(&forecast, || forecast.to_string()).map(|()| false);
        }
        if forecast.calls > 0 {
            self.check(model)?;
            output::note(&forecast.to_string());
        }
        Ok(true)
    }

    fn budget(&self) -> Budget {
        Budget { calls: self.max_calls, tokens: self.max_tokens, cost: self.max_cost }
    }

    fn prices(&self) -> Option<Prices> {
        Some(Prices { input: self.input_price?, output: self.output_price? })
    }
}

impl ModelCallArgs {
    pub fn model_config(&self, model: &ModelSpec, global: &GlobalArgs) -> Result<ModelConfig> {
        Ok(self.limits.model_config(model, global)?.with(RateLimits::default(), self.context_tokens, None))
    }

    /// For work that has no job.
    pub fn call_policy(&self) -> CallPolicy {
        let JobPolicy { budget, fresh_since, .. } = self.job_options().policy;
        CallPolicy { budget, reuse: fresh_since.map_or(CachePolicy::Any, CachePolicy::Since) }
    }

    pub fn job_options(&self) -> JobOptions {
        let mut options = self.limits.job_options();
        options.policy.context_tokens = self.context_tokens;
        options.policy.fresh_since = self.fresh.then(Timestamp::now);
        options
    }
}

/// From now on Ctrl-C and SIGTERM hand the job back.
pub fn this_terminal() -> Result<Foreground> {
    let on_wait: fn() = || {
        output::note(
            "The process that had this work has gone quiet. Waiting a few seconds for its lease to lapse.",
        )
    };
    Ok(Foreground { stop: Some(ShutdownSignal::on_signal()?), on_wait: Some(on_wait) })
}

/// The help of `--model`.
pub fn model_help() -> String {
    format!("PROVIDER:NAME, such as {EXAMPLE_MODEL}, or local; see `tacit models`")
}

fn temperature(text: &str) -> Result<f64, &'static str> {
    Sampling::check_temperature(text.trim().parse().unwrap_or(f64::NAN))
}

fn between(least: usize, most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least as u64..=most as u64)
}
