//! `tacit.toml` as it is written. No message repeats an address or what may be a key.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;
use tacit_base::error::{Error, Result};
use tacit_base::text::names;
use tacit_base::text::toml_file::TomlFile;
use tacit_base::text::words::grouped;
use toml::Spanned;

use super::Config;
use crate::{
    CONTEXT_TOKENS, MAX_CONCURRENCY, ModelConfig, Prices, Provider, ProviderKind, REPLY_TOKENS, RateLimits,
    Sampling,
};

const FORMAT: u32 = 1;
const MAX_LISTED: usize = 100;
const MAX_LABEL_CHARS: usize = 80;
const PER_MINUTE: RangeInclusive<usize> = 1..=1_000_000_000;
const TIMEOUT_SECONDS: RangeInclusive<usize> = 1..=86_400;

type Number = Option<Spanned<i64>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawConfig {
    #[serde(rename = "format")]
    _format: u32,
    #[serde(default)]
    providers: BTreeMap<Spanned<String>, RawProvider>,
    #[serde(default)]
    models: Vec<RawModelConfig>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawProvider {
    kind: Option<Spanned<String>>,
    url: Option<String>,
    key_variable: Option<Spanned<String>>,
    /// Only to be refused with the remedy.
    #[serde(alias = "api_key")]
    key: Option<Spanned<IgnoredAny>>,
    timeout: Number,
    concurrency: Number,
    requests_per_minute: Number,
    tokens_per_minute: Number,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawModelConfig {
    label: Option<Spanned<String>>,
    model: Spanned<String>,
    context_tokens: Number,
    reply_tokens: Number,
    temperature: Option<Spanned<f64>>,
    reasoning_effort: Option<Spanned<String>>,
    input_price: Option<Spanned<f64>>,
    output_price: Option<Spanned<f64>>,
    concurrency: Number,
    requests_per_minute: Number,
    tokens_per_minute: Number,
}

pub fn read(file: TomlFile) -> Result<Config> {
    let written = file.parse::<RawConfig>(FORMAT)?;
    let mut config = Config::default();
    for (count, (name, provider)) in written.providers.iter().enumerate() {
        if count == MAX_LISTED {
            return Err(file.error(name.span(), &format!("list at most {MAX_LISTED} providers.")));
        }
        let RawProvider { concurrency, requests_per_minute, tokens_per_minute, .. } = provider;
        let limits = limits(file, concurrency, requests_per_minute, tokens_per_minute)?;
        config.add_provider(provider.understand(file, name)?, limits);
    }

    let mut models: Vec<ModelConfig> = Vec::new();
    for written in written.models {
        let listed = written.understand(file, &config)?;
        let refuse = |message: String| Err(file.error(written.model.span(), &message));
        if models.len() == MAX_LISTED {
            return refuse(format!("list at most {MAX_LISTED} models."));
        }
        if models.iter().any(|earlier| earlier.model == listed.model) {
            return refuse(format!("{} is listed twice. Remove one.", listed.model));
        }
        if models.iter().any(|earlier| earlier.label == listed.label) {
            return refuse(format!("two models are labelled \"{}\". Give each its own label.", listed.label));
        }
        models.push(listed);
    }
    Ok(if models.is_empty() { config } else { Config { models, ..config } })
}

impl RawProvider {
    fn understand(&self, file: TomlFile, written_name: &Spanned<String>) -> Result<Provider> {
        let refuse = |message: &str| file.error(written_name.span(), message);
        let name = written_name.get_ref().to_lowercase();
        names::check("provider", &name).map_err(|message| refuse(&message))?;
        if name == "local" {
            return Err(refuse("`local` is the embedded model. Give this provider another name."));
        }
        if let Some(key) = &self.key {
            let remedy = "Put it in an environment variable, and give that one's name as `key_variable`.";
            return Err(file.error(key.span(), &format!("a key does not belong in this file. {remedy}")));
        }

        let kind_named =
            |name: &str| ProviderKind::ALL.into_iter().find(|kind| kind.name() == name.trim().to_lowercase());
        let kind = match &self.kind {
            None => kind_named(&name).unwrap_or(ProviderKind::OpenAi),
            Some(written) => kind_named(written.get_ref()).ok_or_else(|| {
                let kinds = ProviderKind::ALL.map(ProviderKind::name).join(", ");
                file.error(
                    written.span(),
                    &format!("the kinds are {kinds}. Most other servers are of the kind openai."),
                )
            })?,
        };
        // A provider that only has a name would send the user's texts to OpenAI.
        if self.url.is_none() && self.kind.is_none() && name != kind.name() {
            return Err(refuse(&format!(
                "give the provider {name} a `url`, such as \"http://127.0.0.1:8080/v1\"."
            )));
        }

        let is_of_a_name = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
        let is_name =
            |text: &str| text.starts_with(|c: char| c.is_ascii_uppercase()) && text.chars().all(is_of_a_name);
        if let Some(variable) = self.key_variable.as_ref().filter(|it| !is_name(it.get_ref())) {
            let message =
                "key_variable is the name of a variable in capitals, such as LAB_KEY, and not the key.";
            return Err(file.error(variable.span(), message));
        }

        let timeout = within(file, "timeout", &self.timeout, TIMEOUT_SECONDS)?;
        Ok(Provider {
            name,
            kind,
            url: self.url.as_ref().map(|url| url.trim().to_owned()),
            key_variable: self.key_variable.clone().map(Spanned::into_inner),
            timeout: timeout.map(|seconds| Duration::from_secs(seconds as u64)),
        })
    }
}

impl RawModelConfig {
    fn understand(&self, file: TomlFile, config: &Config) -> Result<ModelConfig> {
        let refuse = |error: Error| file.error(self.model.span(), &error.to_string());
        let listed = self.model.get_ref().parse().and_then(|model| config.resolve(&model)).map_err(refuse)?;
        let reply_tokens = within(file, "reply_tokens", &self.reply_tokens, REPLY_TOKENS)?;
        let listed = listed.replying(self.sampling(file)?, reply_tokens.map(|tokens| tokens as u32));
        let mut listed = listed.with(
            limits(file, &self.concurrency, &self.requests_per_minute, &self.tokens_per_minute)?,
            within(file, "context_tokens", &self.context_tokens, CONTEXT_TOKENS)?,
            self.prices(file)?,
        );
        if let Some(label) = &self.label {
            listed.label = label.get_ref().trim().to_owned();
            if !(1..=MAX_LABEL_CHARS).contains(&listed.label.chars().count()) {
                return Err(
                    file.error(label.span(), &format!("a label has 1 to {MAX_LABEL_CHARS} characters."))
                );
            }
        }
        Ok(listed)
    }

    fn sampling(&self, file: TomlFile) -> Result<Sampling> {
        let temperature = self.temperature.as_ref().map(|written| {
            Sampling::check_temperature(*written.get_ref())
                .map_err(|why| file.error(written.span(), &format!("{why}.")))
        });
        let effort = self.reasoning_effort.as_ref().map(|written| {
            written.get_ref().parse().map_err(|why| file.error(written.span(), &format!("{why}.")))
        });
        Ok(Sampling { temperature: temperature.transpose()?, reasoning_effort: effort.transpose()? })
    }

    fn prices(&self, file: TomlFile) -> Result<Option<Prices>> {
        let amount = |price: &Spanned<f64>| {
            Prices::check_amount(*price.get_ref()).map_err(|why| file.error(price.span(), &format!("{why}.")))
        };
        match (&self.input_price, &self.output_price) {
            (None, None) => Ok(None),
            (Some(input), Some(output)) => {
                Ok(Some(Prices { input: amount(input)?, output: amount(output)? }))
            }
            (Some(one), None) | (None, Some(one)) => {
                Err(file
                    .error(one.span(), "give both input_price and output_price, each for a million tokens."))
            }
        }
    }
}

fn limits(file: TomlFile, concurrency: &Number, requests: &Number, tokens: &Number) -> Result<RateLimits> {
    Ok(RateLimits {
        concurrency: within(file, "concurrency", concurrency, 1..=MAX_CONCURRENCY)?,
        requests_per_minute: within(file, "requests_per_minute", requests, PER_MINUTE)?
            .map(|most| most as u32),
        tokens_per_minute: within(file, "tokens_per_minute", tokens, PER_MINUTE)?.map(|most| most as u32),
    })
}

fn within(
    file: TomlFile,
    key: &str,
    written: &Number,
    range: RangeInclusive<usize>,
) -> Result<Option<usize>> {
    let Some(written) = written else { return Ok(None) };
    let number = usize::try_from(*written.get_ref()).ok().filter(|number| range.contains(number));
    let refusal = || format!("{key} is from {} to {}.", grouped(*range.start()), grouped(*range.end()));
    number.map(Some).ok_or_else(|| file.error(written.span(), &refusal()))
}
