//! How users name a model, and what each name connects to.

use std::fmt;
use std::str::FromStr;

use super::Model;
use super::openai::OpenAi;
use crate::error::{Error, Result};

const DEFAULT_LOCAL: &str = "HuggingFaceTB/SmolLM2-1.7B-Instruct";
const MAX_CHARS: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelSpec {
    /// The embedded model: a name on the Hugging Face hub, or a folder.
    Local(String),
    /// A model of any OpenAI-style server.
    OpenAi(String),
}

impl ModelSpec {
    /// Finds what would stop [`Self::connect`], as far as that takes no download or request.
    pub fn check(&self) -> Result<()> {
        match self {
            #[cfg(feature = "embedded")]
            Self::Local(name) => super::local::Source::find(name).map(drop),
            #[cfg(not(feature = "embedded"))]
            Self::Local(_) => Err(not_embedded()),
            Self::OpenAi(name) => OpenAi::from_environment(name).map(drop),
        }
    }

    /// For the embedded model this takes minutes the first time.
    pub async fn connect(&self) -> Result<Box<dyn Model>> {
        match self {
            #[cfg(feature = "embedded")]
            Self::Local(name) => Ok(Box::new(super::local::Local::load(name).await?)),
            #[cfg(not(feature = "embedded"))]
            Self::Local(_) => Err(not_embedded()),
            Self::OpenAi(name) => Ok(Box::new(OpenAi::from_environment(name)?)),
        }
    }

    /// How many contexts to work on at once, given the user's wish.
    pub fn concurrency(&self, wanted: Option<usize>) -> usize {
        match self {
            // One request already takes every core.
            Self::Local(_) => 1,
            Self::OpenAi(_) => wanted.unwrap_or(8).max(1),
        }
    }

    /// The name without its provider, owner or folder.
    pub fn short_name(&self) -> &str {
        let (Self::Local(name) | Self::OpenAi(name)) = self;
        name.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(name)
    }
}

#[cfg(not(feature = "embedded"))]
fn not_embedded() -> Error {
    Error::invalid(
        "this Tacit was built without the embedded model. Name a server's model with --model openai:NAME, \
         or build Tacit with its default features.",
    )
}

impl FromStr for ModelSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (provider, name) = text.trim().split_once(':').unwrap_or((text.trim(), ""));
        let name = name.trim();
        let is_usable = name.len() <= MAX_CHARS && !name.contains(char::is_control);
        match (provider.to_lowercase().as_str(), name) {
            ("local", "") => Ok(Self::Local(DEFAULT_LOCAL.to_owned())),
            ("local", _) if is_usable => Ok(Self::Local(name.to_owned())),
            ("openai", _) if is_usable && !name.is_empty() => Ok(Self::OpenAi(name.to_owned())),
            _ => Err(Error::Invalid(format!(
                "\"{text:.80}\" names no model. Use local, local:HUB_NAME_OR_FOLDER or openai:NAME. \
                 For Ollama, vLLM or another OpenAI-style server, use openai:NAME and set OPENAI_BASE_URL."
            ))),
        }
    }
}

impl fmt::Display for ModelSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local(name) => write!(f, "local:{name}"),
            Self::OpenAi(name) => write!(f, "openai:{name}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_stored_in_full_so_that_a_new_default_changes_no_run() {
        let stored = |text: &str| text.parse::<ModelSpec>().map(|spec| spec.to_string()).ok();
        assert_eq!(stored("local"), Some(format!("local:{DEFAULT_LOCAL}")));
        assert_eq!(stored("OpenAI:llama3.2:3b"), Some("openai:llama3.2:3b".into()));
        assert_eq!((stored("gpt-4o"), stored("openai:")), (None, None));
    }
}
