//! A server's settings, from an optional `tacit.toml`. `docs/configuration.md` describes the file.

use std::io::ErrorKind;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use crate::error::{Error, Result};
use crate::llm::ModelSpec;
use crate::toml_file::TomlFile;

const FILE: &str = "tacit.toml";
const FORMAT: u32 = 1;
const MAX_MODELS: usize = 100;
const MAX_LABEL_CHARS: usize = 80;
const MAX_CONCURRENCY: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    /// The only models that a page can set to work, in the order it lists them.
    pub models: Vec<Offer>,
}

/// A model that the console offers.
#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    pub label: String,
    pub model: ModelSpec,
    /// How many contexts of one run are in progress at once.
    pub concurrency: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "format")]
    _format: u32,
    #[serde(default)]
    models: Vec<WrittenOffer>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenOffer {
    label: Option<Spanned<String>>,
    model: Spanned<String>,
    concurrency: Option<Spanned<i64>>,
}

impl Config {
    /// Reads `explicit`, or else the data folder's `tacit.toml` if there is one.
    pub fn load(explicit: Option<&Path>, data_folder: &Path) -> Result<Self> {
        let path = explicit.map_or_else(|| data_folder.join(FILE), Path::to_owned);
        let bytes = match std::fs::read(&path) {
            Err(error) if explicit.is_none() && error.kind() == ErrorKind::NotFound => {
                return Ok(Self::default());
            }
            read => read.map_err(Error::at(&path))?,
        };
        // A byte order mark overrides UTF-8: Windows PowerShell writes UTF-16.
        let (text, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
        if damaged {
            return Err(Error::Invalid(format!(
                "{} is not valid Unicode. Save it as UTF-8.",
                path.display()
            )));
        }
        Self::parse(TomlFile::new(&path.to_string_lossy(), &text))
    }

    /// The offer of `model`, written as runs store it.
    pub fn offer(&self, model: &str) -> Option<&Offer> {
        self.models.iter().find(|offer| offer.model.to_string() == model)
    }

    fn parse(file: TomlFile) -> Result<Self> {
        let mut models: Vec<Offer> = Vec::new();
        for written in file.parse::<Written>(FORMAT)?.models {
            let offer = written.understand(file)?;
            let refuse = |message: String| Err(file.error(written.model.span(), &message));
            if models.len() == MAX_MODELS {
                return refuse(format!("list at most {MAX_MODELS} models."));
            }
            if models.iter().any(|earlier| earlier.model == offer.model) {
                return refuse(format!("{} is listed twice. Remove one.", offer.model));
            }
            if models.iter().any(|earlier| earlier.label == offer.label) {
                return refuse(format!(
                    "two models are labelled \"{}\". Give each its own label.",
                    offer.label
                ));
            }
            models.push(offer);
        }
        Ok(if models.is_empty() { Self::default() } else { Self { models } })
    }
}

impl Default for Config {
    fn default() -> Self {
        let embedded = "local".parse().ok().filter(|_| cfg!(feature = "embedded"));
        let offer = |model| Offer { label: "The embedded model".to_owned(), model, concurrency: None };
        Self { models: embedded.map(offer).into_iter().collect() }
    }
}

impl WrittenOffer {
    fn understand(&self, file: TomlFile) -> Result<Offer> {
        let model: ModelSpec = (self.model.get_ref().parse())
            .map_err(|error: Error| file.error(self.model.span(), &error.to_string()))?;
        let label = match &self.label {
            None => model.short_name(),
            Some(label) if (1..=MAX_LABEL_CHARS).contains(&label.get_ref().trim().chars().count()) => {
                label.get_ref().trim()
            }
            Some(label) => {
                return Err(
                    file.error(label.span(), &format!("a label has 1 to {MAX_LABEL_CHARS} characters."))
                );
            }
        };
        let in_range = |written: &Spanned<i64>| match usize::try_from(*written.get_ref()) {
            Ok(count @ 1..=MAX_CONCURRENCY) => Ok(count),
            _ => Err(file.error(written.span(), &format!("concurrency is from 1 to {MAX_CONCURRENCY}."))),
        };
        let concurrency = self.concurrency.as_ref().map(in_range).transpose()?;
        Ok(Offer { label: label.to_owned(), model, concurrency })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TWO: &str = "format = 1\n[[models]]\nlabel = \"Modèle\"\nmodel = \"openai:big\"\nconcurrency = 3\n\
        [[models]]\nmodel = \"OpenAI:acme/small\"\n";

    fn loaded(bytes: &[u8]) -> Result<Config> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(FILE), bytes).unwrap();
        Config::load(None, folder.path())
    }

    #[test]
    fn only_the_listed_models_are_offered() {
        let config = loaded(TWO.as_bytes()).unwrap();
        let offered = |model| config.offer(model).map(|offer| (offer.label.as_str(), offer.concurrency));
        assert_eq!(offered("openai:big"), Some(("Modèle", Some(3))));
        assert_eq!(offered("openai:acme/small"), Some(("small", None)));
        assert_eq!((offered("openai:other"), config.models.len()), (None, 2));
    }

    #[test]
    fn the_file_is_optional_unless_it_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let config = Config::load(None, folder.path()).unwrap();
        assert_eq!(config.models.len(), usize::from(cfg!(feature = "embedded")));
        assert_eq!(loaded(b"format = 1").unwrap(), config);
        let error = Config::load(Some(&folder.path().join("typo.toml")), folder.path()).unwrap_err();
        assert!(error.to_string().contains("typo.toml"), "{error}");
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let windows = format!("\u{feff}{}", TWO.replace('\n', "\r\n"));
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [windows.as_bytes(), &utf16] {
            assert_eq!(loaded(bytes).unwrap(), loaded(TWO.as_bytes()).unwrap());
        }
    }

    #[test]
    fn a_mistake_is_reported_with_its_line() {
        for (right, wrong, message) in [
            ("openai:big", "big", "line 4: \"big\" names no model"),
            ("= 3", "= 0", "line 5: concurrency is from 1 to 256"),
            ("concurrency", "key", "line 5: unknown field `key`"),
            ("Modèle", " ", "line 3: a label has 1 to 80"),
            ("Modèle", "small", "line 7: two models are labelled \"small\""),
            ("acme/small", "big", "line 7: openai:big is listed twice"),
            ("format = 1", "format = 2", "Upgrade Tacit"),
        ] {
            let error = loaded(TWO.replace(right, wrong).as_bytes()).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}
