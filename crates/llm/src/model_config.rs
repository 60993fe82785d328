//! A model with all that the user has said about it.

use std::ops::RangeInclusive;
use std::sync::{Arc, Weak};

use tacit_base::error::{Error, Result};
use tokio::sync::Mutex;

use crate::hosted::{ContextSize, HostedModel};
use crate::provider::{Provider, ProviderKind};
use crate::{Limiter, Model, ModelSpec, Prices, RateLimits, Sampling, provider};

/// The context sizes that a user may give.
pub const CONTEXT_TOKENS: RangeInclusive<usize> = 1024..=100_000_000;
const EMBEDDED_CONTEXT_TOKENS: usize = 4096;
/// For a model that is not known, and for Ollama, where more takes more memory.
const MODEST_CONTEXT_TOKENS: usize = 8192;
/// By the start of a model's name, the first match counting. Each is the least that its family takes.
const KNOWN_CONTEXT_TOKENS: &[(&[&str], usize)] = &[
    (&["gpt-4.1", "gemini-1.5", "gemini-2", "gemini-3"], 1_000_000),
    (&["gpt-6"], 900_000),
    (&["claude-", "o3", "o4"], 200_000),
    (&["gpt-5", "gpt-4o", "gpt-4-turbo", "o1"], 128_000),
    (&["mistral-large-latest", "mistral-medium-latest", "ministral-", "open-mistral-nemo"], 128_000),
    (&["mistral-large", "mistral-medium", "mistral-small", "magistral-", "gemini-"], 32_000),
    (&["gpt-3.5-turbo"], 16_000),
];

/// Clones share their limits and their connection.
#[derive(Clone)]
pub struct ModelConfig {
    pub label: String,
    pub model: ModelSpec,
    /// How many tokens a prompt and its reply may have together.
    pub context_tokens: usize,
    /// Whether the user gave `context_tokens`. If not, Ollama is asked for more when thinking needs it.
    is_context_given: bool,
    /// The token limit of every reply, if the user gave one.
    pub reply_tokens: Option<u32>,
    pub sampling: Sampling,
    pub prices: Option<Prices>,
    /// `None` for the embedded model.
    provider: Option<Provider>,
    /// It answers with [`vectors`](super::vectors), and not with words.
    embeds: bool,
    limiter: Arc<Limiter>,
    /// While anybody uses it: a second copy of the embedded model would take gigabytes.
    connected: Arc<Mutex<Option<Weak<dyn Model>>>>,
}

impl ModelConfig {
    pub fn embedded(model: ModelSpec) -> Self {
        // One request already takes every core.
        let limiter = Limiter::new(RateLimits { concurrency: Some(1), ..RateLimits::default() });
        Self::new(model, None, Arc::new(limiter), EMBEDDED_CONTEXT_TOKENS)
    }

    pub fn served(model: ModelSpec, provider: Provider, limiter: Arc<Limiter>) -> Self {
        let name = model.short_name().to_lowercase();
        let known =
            KNOWN_CONTEXT_TOKENS.iter().find(|(starts, _)| starts.iter().any(|it| name.starts_with(it)));
        let known = known.filter(|_| provider.kind != ProviderKind::Ollama);
        Self::new(model, Some(provider), limiter, known.map_or(MODEST_CONTEXT_TOKENS, |(_, tokens)| *tokens))
    }

    /// With whatever is given here in place of its own. Limits of its own are shared with no other model.
    pub fn with(mut self, limits: RateLimits, context_tokens: Option<usize>, prices: Option<Prices>) -> Self {
        if limits != RateLimits::default() && !self.is_embedded() {
            self.limiter = Arc::new(Limiter::new(limits.or(self.limiter.limits())));
        }
        if let Some(tokens) = context_tokens {
            let most = if self.is_embedded() { EMBEDDED_CONTEXT_TOKENS } else { tokens };
            (self.context_tokens, self.connected) = (tokens.min(most), Arc::default());
            self.is_context_given = true;
        }
        Self { prices: prices.or(self.prices), ..self }
    }

    /// Likewise, for what its replies are to be like.
    pub fn replying(self, sampling: Sampling, reply_tokens: Option<u32>) -> Self {
        Self {
            sampling: sampling.or(self.sampling),
            reply_tokens: reply_tokens.or(self.reply_tokens),
            ..self
        }
    }

    /// The embedding model of this name.
    pub fn for_embeddings(self) -> Result<Self> {
        if self.provider.as_ref().is_some_and(|provider| provider.kind == ProviderKind::Anthropic) {
            return Err(Error::invalid(
                "Anthropic has no embedding models. Name another provider's, or local.",
            ));
        }
        Ok(Self { embeds: true, connected: Arc::default(), ..self })
    }

    pub fn is_embedded(&self) -> bool {
        self.provider.is_none()
    }

    pub(crate) fn provider_kind(&self) -> Option<ProviderKind> {
        self.provider.as_ref().map(|provider| provider.kind)
    }

    /// Whether the first use of this embedded model will take minutes.
    pub fn awaits_download(&self) -> bool {
        self.is_embedded() && !embedded::is_prepared(self.model.name())
    }

    pub fn limiter(&self) -> &Limiter {
        &self.limiter
    }

    /// Finds what would stop [`Self::connect`], as far as that takes no download or request.
    pub fn check(&self) -> Result<()> {
        match &self.provider {
            Some(provider) => provider.check(),
            None => embedded::place(self.model.name()).map(drop),
        }
    }

    /// The same for two models just when one's replies can stand for the other's. It needs no key.
    pub fn identity(&self) -> Result<String> {
        let name = self.model.name();
        let Some(provider) = &self.provider else { return embedded::place(name) };
        let context = if provider.kind == ProviderKind::Ollama { self.context_tokens } else { 0 };
        Ok(format!("{} {name} {context}", provider.place(name)?))
    }

    /// For the embedded model this takes minutes the first time.
    pub async fn connect(&self) -> Result<Arc<dyn Model>> {
        let name = self.model.name();
        let mut connected = self.connected.lock().await;
        if let Some(model) = connected.as_ref().and_then(Weak::upgrade) {
            return Ok(model);
        }

        let model: Arc<dyn Model> = match &self.provider {
            Some(provider) if self.embeds => {
                Arc::new(HostedModel::embedding(provider.endpoint(name, &provider::variable)?, name)?)
            }
            Some(provider) => Arc::new(HostedModel::new(
                provider.endpoint(name, &provider::variable)?,
                name,
                ContextSize { tokens: self.context_tokens, may_grow: !self.is_context_given },
            )?),
            None => embedded::load(name, self.embeds).await?,
        };
        *connected = Some(Arc::downgrade(&model));
        Ok(model)
    }

    fn new(
        model: ModelSpec,
        provider: Option<Provider>,
        limiter: Arc<Limiter>,
        context_tokens: usize,
    ) -> Self {
        let label = model.short_name().to_owned();
        Self {
            label,
            model,
            context_tokens,
            is_context_given: false,
            reply_tokens: None,
            sampling: Sampling::default(),
            prices: None,
            provider,
            embeds: false,
            limiter,
            connected: Arc::default(),
        }
    }
}

#[cfg(feature = "embedded")]
mod embedded {
    use super::*;
    use crate::local::{Encoder, LocalModel, WeightsSource};

    /// New weights in the same folder have another place.
    pub fn place(name: &str) -> Result<String> {
        let folder = WeightsSource::find(name)?.cache_folder()?;
        let place =
            folder.to_str().ok_or_else(|| Error::invalid("set HF_HOME to a folder with a Unicode name."));
        Ok(format!("local {}", place?))
    }

    pub fn is_prepared(name: &str) -> bool {
        LocalModel::is_prepared(name)
    }

    pub async fn load(name: &str, embeds: bool) -> Result<Arc<dyn Model>> {
        Ok(if embeds {
            Arc::new(Encoder::load(name).await?)
        } else {
            Arc::new(LocalModel::load(name).await?)
        })
    }
}

#[cfg(not(feature = "embedded"))]
mod embedded {
    use super::*;

    fn absent() -> Error {
        Error::invalid("this Tacit was built without the embedded model.")
            .with_remedy(tacit_base::error::Remedy::NameServedModel)
    }

    pub fn place(_: &str) -> Result<String> {
        Err(absent())
    }

    pub(crate) fn is_prepared(_: &str) -> bool {
        false
    }

    pub async fn load(_: &str, _: bool) -> Result<Arc<dyn Model>> {
        Err(absent())
    }
}

#[cfg(any(test, feature = "fixtures"))]
impl ModelConfig {
    /// `openai:scripted`, answered by `model`, which is kept for good.
    pub fn of_model(model: Arc<dyn Model>, concurrency: usize) -> Self {
        let spec = ModelSpec::Served { provider: "openai".into(), name: "scripted".into() };
        let provider = Provider {
            url: Some("http://scripted.invalid".into()),
            ..Provider::built_in(ProviderKind::OpenAi)
        };
        let limiter = Limiter::new(RateLimits { concurrency: Some(concurrency), ..RateLimits::default() });
        let connected = Arc::new(Mutex::new(Some(Arc::downgrade(&model))));
        std::mem::forget(model);
        Self { connected, ..Self::served(spec, provider, Arc::new(limiter)) }
    }
}
