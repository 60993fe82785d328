//! Reads the TOML files that users write, with errors that give the line.

use std::ops::Range;

use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::format_version;

pub const MAX_MEBIBYTES: usize = 4;
/// The limit is the parser's.
const TOO_DEEP: &str =
    "lists and tables are nested more than 80 deep. Look for a bracket that is not closed.";

#[derive(Clone, Copy)]
pub struct TomlFile<'a> {
    name: &'a str,
    text: &'a str,
}

impl<'a> TomlFile<'a> {
    pub fn new(name: &'a str, text: &'a str) -> Self {
        Self { name, text }
    }

    /// Parses a file whose `format` key is at most `newest_format`.
    pub fn parse<T: DeserializeOwned>(self, newest_format: u32) -> Result<T> {
        #[derive(serde::Deserialize)]
        struct TomlFileVersion {
            format: Option<u32>,
        }
        let name = self.name;
        // Read first, so that a newer file is not reported as one full of unknown keys.
        match self.deserialize::<TomlFileVersion>()?.format {
            None => Err(Error::invalid(format!("{name}: start the file with `format = {newest_format}`."))),
            Some(format) => {
                format_version::check(name, format, newest_format)?;
                self.deserialize()
            }
        }
    }

    pub fn deserialize<T: DeserializeOwned>(self) -> Result<T> {
        if self.text.len() > MAX_MEBIBYTES << 20 {
            return Err(Error::invalid(format!(
                "{} is over the limit of {MAX_MEBIBYTES} MiB. Check that it is the right file, and shorten it.",
                self.name
            )));
        }
        toml::from_str(self.text).map_err(|error| {
            let message = match error.message() {
                message if message.contains("recursion") && !message.contains('`') => TOO_DEEP,
                message => message,
            };
            self.error(error.span().unwrap_or(0..0), message)
        })
    }

    pub fn error(self, span: Range<usize>, message: &str) -> Error {
        let line = 1 + self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        Error::invalid(format!("{}, line {line}: {message}", self.name))
    }
}
