//! Something to tell a user, in an error or a note.

use std::fmt;

use serde::{Serialize, Serializer};

use super::{Error, Remedy};

#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    /// Whole sentences.
    pub text: String,
    pub remedies: Vec<Remedy>,
}

impl Message {
    pub fn with_remedy(mut self, remedy: Remedy) -> Self {
        self.remedies.push(remedy);
        self
    }

    /// Puts `place`, such as a file's name, before it.
    pub fn at(self, place: &str) -> Self {
        Self { text: format!("{place}: {}", self.text), ..self }
    }

    /// The text, and then each remedy as `word` puts it. One that it leaves empty is left out.
    pub fn worded(&self, word: impl Fn(&Remedy) -> String) -> String {
        let mut worded = self.text.clone();
        for remedy in self.remedies.iter().map(word) {
            if remedy.starts_with(|first: char| !first.is_whitespace()) {
                worded.push(' ');
            }
            worded.push_str(&remedy);
        }
        worded
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { text, remedies: Vec::new() }
    }
}

impl PartialEq<&str> for Message {
    fn eq(&self, text: &&str) -> bool {
        self.text == *text && self.remedies.is_empty()
    }
}

impl From<Error> for Message {
    fn from(error: Error) -> Self {
        error.message()
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// As one text, in the words of [`fmt::Display`].
impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// In words that suit any front end.
impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.worded(Remedy::to_string))
    }
}
