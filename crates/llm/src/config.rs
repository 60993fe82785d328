//! Providers and models, from an optional `tacit.toml`. `docs/reference/configuration.md` describes the file.

mod file;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use tacit_base::disk::in_file;
use tacit_base::error::{Error, Result};
use tacit_base::text::toml_file::TomlFile;
use tacit_base::text::{encoding, names, toml_file};

pub use crate::ModelConfig;
use crate::{Limiter, ModelSpec, Provider, ProviderKind, RateLimits};

const FILE: &str = "tacit.toml";

#[derive(Clone)]
pub struct Config {
    /// The only models that a page can set to work, in the order it lists them.
    pub models: Vec<ModelConfig>,
    /// Each with the limits that its models share.
    providers: Vec<(Provider, Arc<Limiter>)>,
}

impl Config {
    /// Reads `explicit`, or else the data folder's `tacit.toml` if there is one.
    pub fn load(explicit: Option<&Path>, data_folder: &Path) -> Result<Self> {
        let path = explicit.map_or_else(|| data_folder.join(FILE), Path::to_owned);
        if explicit.is_none() && matches!(path.try_exists(), Ok(false)) {
            return Ok(Self::default());
        }
        let bytes = in_file::read_file_within(&path, toml_file::MAX_MEBIBYTES)?;
        let name = path.to_string_lossy();
        file::read(TomlFile::new(&name, &encoding::decode(&name, &bytes)?.value))
    }

    /// The listed settings of `model`, written as runs store it.
    pub fn model_config(&self, model: &str) -> Option<&ModelConfig> {
        self.models.iter().find(|listed| listed.model.to_string() == model)
    }

    /// Any model of a known provider, listed or not.
    pub fn resolve(&self, model: &ModelSpec) -> Result<ModelConfig> {
        if let Some(listed) = self.models.iter().find(|listed| listed.model == *model) {
            return Ok(listed.clone());
        }
        let ModelSpec::Served { provider: name, .. } = model else {
            return Ok(ModelConfig::embedded(model.clone()));
        };
        let (provider, limiter) = self.providers.iter().find(|(it, _)| it.name == *name).ok_or_else(|| {
            let nearest = names::nearest(name, self.providers().map(|provider| &provider.name));
            Error::invalid(format!(
                "there is no provider named \"{name}\".{nearest} Or describe it under [providers.{name}] in {FILE}."
            ))
        })?;
        Ok(ModelConfig::served(model.clone(), provider.clone(), limiter.clone()))
    }

    pub fn providers(&self) -> impl Iterator<Item = &Provider> {
        self.providers.iter().map(|(provider, _)| provider)
    }

    /// In place of any other of its name.
    fn add_provider(&mut self, provider: Provider, limits: RateLimits) {
        // Ollama works through its requests a few at a time, and those that wait would time out.
        let concurrency = Some(if provider.kind == ProviderKind::Ollama { 2 } else { 8 });
        let limiter = Limiter::new(limits.or(RateLimits { concurrency, ..RateLimits::default() }));
        self.providers.retain(|(other, _)| other.name != provider.name);
        self.providers.push((provider, Arc::new(limiter)));
    }
}

impl Default for Config {
    fn default() -> Self {
        let embedded = "local".parse().ok().filter(|_| cfg!(feature = "embedded"));
        let mut models: Vec<ModelConfig> = embedded.map(ModelConfig::embedded).into_iter().collect();
        models.iter_mut().for_each(|listed| listed.label = "The embedded model".to_owned());
        let mut config = Self { models, providers: Vec::new() };
        ProviderKind::ALL
            .into_iter()
            .for_each(|kind| config.add_provider(Provider::built_in(kind), RateLimits::default()));
        config
    }
}
