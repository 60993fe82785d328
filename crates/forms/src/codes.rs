//! Codes: the judgements of an analyst, or the suggestions of a model, on what a study gathered.
//!
//! A [`CodingPassage`] holds what there is to code about one text. With the stored [`Codes`] it gives a
//! [`Worksheet`] for each source, whose [`CodingTask`]s each take one [`CodeValue`]. Only a [`CodeEditor`] changes codes.

mod editor;
#[cfg(any(test, feature = "fixtures"))]
pub mod fixture;
mod passage;
mod task;
#[cfg(test)]
mod tests;
mod worksheet;

pub use editor::{CodeChange, CodeChangeError, CodeEditor};
pub use passage::{CodingPassage, CodingScope};
pub use task::{CodeSlot, CodingTask, Coverage};
pub use worksheet::{AddedGroup, Worksheet};

pub use crate::observations::codes::{Code, CodeQuestion, CodeValue, Coder, Codes, Sentiment};

/// Equal but for case, spaces and marks.
pub fn reads_alike(first: &str, second: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    letters(first) == letters(second)
}
