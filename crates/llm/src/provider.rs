//! Who serves a model, at which address, and with which key.

#[cfg(test)]
mod tests;

use std::time::Duration;

use reqwest::Url;
use serde::{Deserialize, Serialize};
use tacit_base::error::{Error, Result};

const OLLAMA_PORT: u16 = 11434;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ProviderKind {
    /// Also any server in its style.
    OpenAi,
    Azure,
    Mistral,
    Anthropic,
    Gemini,
    Ollama,
}

/// One with its kind's name reads that kind's usual variables. Any other reads only its `key_variable`, so
/// that no key goes to a server that it was not meant for.
#[derive(Clone)]
pub struct Provider {
    pub name: String,
    pub kind: ProviderKind,
    /// May hold a password or a key.
    pub url: Option<String>,
    pub key_variable: Option<String>,
    pub timeout: Option<Duration>,
}

/// Everything that a request needs. Only the address's origin may be shown.
pub(super) struct Endpoint {
    pub kind: ProviderKind,
    pub url: Url,
    pub key: Option<String>,
    /// If the user gave one.
    pub timeout: Option<Duration>,
    /// Where the user sets the address and the key, for messages.
    pub url_setting: String,
    pub key_setting: String,
}

/// Gives a variable's value.
pub(super) type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// What a provider's own tools go by.
struct ProviderDefaults {
    name: &'static str,
    url: Option<&'static str>,
    url_variable: &'static str,
    key_variables: &'static [&'static str],
}

impl ProviderKind {
    pub const ALL: [Self; 6] =
        [Self::OpenAi, Self::Azure, Self::Mistral, Self::Anthropic, Self::Gemini, Self::Ollama];

    pub fn name(self) -> &'static str {
        self.usual().name
    }

    fn usual(self) -> ProviderDefaults {
        let usual = |name, url, url_variable, key_variables| ProviderDefaults {
            name,
            url,
            url_variable,
            key_variables,
        };
        match self {
            Self::OpenAi => {
                usual("openai", Some("https://api.openai.com/v1"), "OPENAI_BASE_URL", &["OPENAI_API_KEY"])
            }
            Self::Azure => usual("azure", None, "AZURE_OPENAI_ENDPOINT", &["AZURE_OPENAI_API_KEY"]),
            Self::Mistral => {
                usual("mistral", Some("https://api.mistral.ai"), "MISTRAL_BASE_URL", &["MISTRAL_API_KEY"])
            }
            Self::Anthropic => usual(
                "anthropic",
                Some("https://api.anthropic.com"),
                "ANTHROPIC_BASE_URL",
                &["ANTHROPIC_API_KEY"],
            ),
            Self::Gemini => usual(
                "gemini",
                Some("https://generativelanguage.googleapis.com"),
                "GOOGLE_GEMINI_BASE_URL",
                &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
            ),
            Self::Ollama => {
                usual("ollama", Some("http://127.0.0.1:11434"), "OLLAMA_HOST", &["OLLAMA_API_KEY"])
            }
        }
    }
}

impl Provider {
    pub fn built_in(kind: ProviderKind) -> Self {
        Self { name: kind.name().to_owned(), kind, url: None, key_variable: None, timeout: None }
    }

    /// Finds what would stop any request, without making one.
    pub fn check(&self) -> Result<()> {
        self.endpoint("model", &variable).map(drop)
    }

    /// The scheme, host and port, which is all of an address that is safe to show.
    pub fn origin(&self) -> Option<String> {
        self.base(&variable).ok().map(|url| url.origin().ascii_serialization())
    }

    /// The variables that may hold the key, in the order they are tried.
    pub fn key_variables(&self) -> Vec<&str> {
        match &self.key_variable {
            Some(name) => vec![name],
            None if self.is_built_in() => self.kind.usual().key_variables.to_vec(),
            None => Vec::new(),
        }
    }

    /// Where `model` is served, without any credential: a new key makes it no other model.
    pub(super) fn place(&self, model: &str) -> Result<String> {
        let url = self.address(model, &variable)?;
        Ok(format!("{}{}", url.origin().ascii_serialization(), url.path()))
    }

    pub(super) fn endpoint(&self, model: &str, variable: Environment) -> Result<Endpoint> {
        let url = self.address(model, variable)?;

        let names = self.key_variables();
        let found = names.iter().find_map(|&name| Some((name, variable(name)?)));
        let key_setting = (found.as_ref().map(|(name, _)| *name).or(names.first().copied()))
            .map_or_else(|| format!("a variable named by {}", self.setting("key_variable")), str::to_owned);
        let key = found.map(|(_, key)| key);
        if key.as_ref().is_some_and(|key| !key.chars().all(|c| c.is_ascii_graphic())) {
            return Err(Error::invalid(format!(
                "{key_setting} holds a space or another character that no key has. Copy it again."
            )));
        }

        let is_the_service = self.given_url(variable).is_none() && self.kind != ProviderKind::Ollama;
        if key.is_none()
            && (is_the_service || self.key_variable.is_some() || self.kind == ProviderKind::Azure)
        {
            let otherwise = match self.kind {
                ProviderKind::OpenAi if self.key_variable.is_none() => {
                    format!(", or {} to a server that needs none", self.url_setting())
                }
                _ => String::new(),
            };
            return Err(Error::invalid(format!("set {key_setting} to your key{otherwise}.")));
        }

        let timeout = if self.timeout.is_some() { self.timeout } else { general_timeout(variable)? };
        Ok(Endpoint { kind: self.kind, url, key, timeout, url_setting: self.url_setting(), key_setting })
    }

    /// Users give a base with or without its version, or the whole address from a provider's example.
    fn address(&self, model: &str, variable: Environment) -> Result<Url> {
        let mut url = self.base(variable)?;
        let written = url.path().trim_end_matches('/').trim_end_matches("/chat/completions").to_owned();
        let without =
            |endings: &[&str]| endings.iter().fold(written.as_str(), |path, end| path.trim_end_matches(end));
        let path = match self.kind {
            ProviderKind::OpenAi => format!("{written}/chat/completions"),
            ProviderKind::Mistral => format!("{}/v1/chat/completions", without(&["/v1"])),
            ProviderKind::Anthropic => format!("{}/v1/messages", without(&["/messages", "/v1"])),
            ProviderKind::Gemini => {
                format!("{}/v1beta/openai/chat/completions", without(&["/openai", "/v1beta"]))
            }
            ProviderKind::Ollama => format!("{}/api/chat", without(&["/chat", "/api", "/v1"])),
            ProviderKind::Azure => {
                let is_dated = |url: &Url| url.query_pairs().any(|(name, _)| name == "api-version");
                let version =
                    variable("OPENAI_API_VERSION").filter(|_| self.is_built_in() && !is_dated(&url));
                if let Some(version) = version {
                    url.query_pairs_mut().append_pair("api-version", &version);
                }
                let root = written.split("/openai/").next().unwrap_or_default().trim_end_matches("/openai");
                match is_dated(&url) {
                    true => format!("{root}/openai/deployments/{model}/chat/completions"),
                    false => format!("{root}/openai/v1/chat/completions"),
                }
            }
        };
        url.set_path(&path);
        Ok(url)
    }

    fn base(&self, variable: Environment) -> Result<Url> {
        let example = match self.kind {
            ProviderKind::OpenAi => "http://127.0.0.1:8080/v1",
            kind => kind.usual().url.unwrap_or("https://RESOURCE.openai.azure.com"),
        };
        let refusal =
            || Error::invalid(format!("set {} to an address such as {example}.", self.url_setting()));
        let written = self.given_url(variable).or(self.kind.usual().url.map(str::to_owned));
        let url = written.and_then(|written| match self.kind {
            ProviderKind::Ollama if !written.contains("://") => bare_host(&written),
            _ => Url::parse(&written).ok(),
        });
        url.filter(|url| ["http", "https"].contains(&url.scheme())).ok_or_else(refusal)
    }

    fn given_url(&self, variable: Environment) -> Option<String> {
        self.url.clone().or_else(|| variable(self.kind.usual().url_variable).filter(|_| self.is_built_in()))
    }

    fn url_setting(&self) -> String {
        match self.url.is_none() && self.is_built_in() {
            true => self.kind.usual().url_variable.to_owned(),
            false => self.setting("url"),
        }
    }

    fn setting(&self, key: &str) -> String {
        format!("`{key}` under [providers.{}]", self.name)
    }

    fn is_built_in(&self) -> bool {
        self.name == self.kind.name()
    }
}

/// The process's environment, in which a blank value counts as none.
pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn general_timeout(variable: Environment) -> Result<Option<Duration>> {
    match variable("TACIT_MODEL_TIMEOUT").map(|seconds| seconds.parse::<u32>()) {
        None => Ok(None),
        Some(Ok(seconds @ 1..)) => Ok(Some(Duration::from_secs(seconds.into()))),
        Some(_) => Err(Error::invalid("TACIT_MODEL_TIMEOUT must be a whole number of seconds, such as 600.")),
    }
}

/// Ollama's server reads the same variable, so it often holds `0.0.0.0` or `:11434`.
fn bare_host(written: &str) -> Option<Url> {
    let host = if written.starts_with(':') { "127.0.0.1" } else { "" };
    let mut url = Url::parse(&format!("http://{host}{written}")).ok()?;
    if url.host_str() == Some("0.0.0.0") {
        url.set_host(Some("127.0.0.1")).ok()?;
    }
    if url.port().is_none() && !written.ends_with(":80") {
        url.set_port(Some(OLLAMA_PORT)).ok()?;
    }
    Some(url)
}
