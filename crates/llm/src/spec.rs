//! How users name a model.

use std::fmt;
use std::str::FromStr;

use tacit_base::error::{Error, Result};
use tacit_base::text::names;

/// A current model, for every example in help and messages.
pub const EXAMPLE_MODEL: &str = "openai:gpt-6-luna";
const DEFAULT_LOCAL: &str = "HuggingFaceTB/SmolLM2-1.7B-Instruct";
const MAX_CHARS: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelSpec {
    /// The embedded model: a name on the Hugging Face hub, or a folder.
    Local(String),
    /// The provider is a built-in one, or one that the configuration names.
    Served { provider: String, name: String },
}

impl ModelSpec {
    /// The name without its provider.
    pub fn name(&self) -> &str {
        let (Self::Local(name) | Self::Served { name, .. }) = self;
        name
    }

    /// The name without its provider, owner or folder.
    pub fn short_name(&self) -> &str {
        self.name().rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(self.name())
    }
}

impl FromStr for ModelSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (provider, name) = text.trim().split_once(':').unwrap_or((text.trim(), ""));
        let provider = provider.trim().to_lowercase();
        let name = name.trim();
        // An address given for a model may hold a key, so it is neither stored nor repeated.
        if text.contains("://") {
            return Err(Error::invalid(
                "an address names no model. Write openai:NAME, and set OPENAI_BASE_URL to the address.",
            ));
        }

        let is_usable = (1..=MAX_CHARS).contains(&name.len())
            && !name.contains(char::is_control)
            && names::check("provider", &provider).is_ok();
        match provider.as_str() {
            "local" if name.is_empty() => Ok(Self::Local(DEFAULT_LOCAL.to_owned())),
            "local" if is_usable => Ok(Self::Local(name.to_owned())),
            _ if is_usable => Ok(Self::Served { provider, name: name.to_owned() }),
            _ => Err(Error::invalid(format!(
                "\"{text:.80}\" names no model. Write PROVIDER:NAME, as in {EXAMPLE_MODEL}, \
                 or local for the embedded one. `tacit models` lists the providers."
            ))),
        }
    }
}

impl fmt::Display for ModelSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local(name) => write!(f, "local:{name}"),
            Self::Served { provider, name } => write!(f, "{provider}:{name}"),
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
        assert_eq!(stored("Ollama:llama3.2:3b"), Some("ollama:llama3.2:3b".into()));
        for text in ["gpt-4o", "openai:", ":gpt-4o", "openai:http://lab.example/v1?key=1"] {
            assert_eq!(stored(text), None, "{text}");
        }
    }
}
