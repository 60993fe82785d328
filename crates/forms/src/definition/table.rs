//! What a study makes of a user's table. `docs/tasks.md` describes the keys.

use serde::{Deserialize, Serialize};
use tacit_base::text::spelling;
use tacit_items::item_table::SYSTEM_TAGS;

use super::{distinct, limited};

pub const MAX_LABELS: usize = 1000;
pub const MAX_CHECKS_PER_FORM: usize = 10;
pub const MAX_QUESTION_CHARS: usize = 1000;
const MAX_LABEL_CHARS: usize = 300;
const MAX_MODELS: usize = 50;
const MAX_MARKS: usize = 50;
const MAX_TAGS: usize = 10;

/// A column is named as in the header, and an empty name means none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TableChoice {
    /// Relative to the study's file.
    pub file: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub question: String,
    /// Each a code, or `code = meaning`. Those of a scale are in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// One column, or several with ` + ` between them.
    pub id: String,
    pub context: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub a: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub b: String,
    /// What made the text, or each of the two answers. Participants never see it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub system: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub system_a: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub system_b: String,
    pub cluster: String,
    pub gold: String,
    pub models: Vec<String>,
    pub tags: Vec<String>,
    /// Cells that stand for no label, beside the usual ones.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    /// The first row is data, and the columns are called 1, 2, 3 and so on.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_header: bool,
    /// Quotation marks are ordinary characters.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_quotes: bool,
    pub checks_per_form: usize,
    /// The rows are made up, and every page and report says so.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub example: bool,
}

impl TableChoice {
    /// Of each label. A meaning may be empty.
    pub(crate) fn codes_and_meanings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.labels.iter().map(|label| parts(label))
    }

    /// The columns that a form shows as `{context}`, `{text}`, `{a}` and `{b}`.
    pub fn shown(&self) -> [(&'static str, &str); 4] {
        [("context", &self.context), ("text", &self.text), ("a", &self.a), ("b", &self.b)]
    }

    /// The columns that name systems, each under its key, which is also its tag.
    pub fn systems(&self) -> [(&'static str, &str); 3] {
        let [one, first, second] = SYSTEM_TAGS;
        [(one, &self.system), (first, &self.system_a), (second, &self.system_b)]
    }

    /// Whether a cell of a model's or of gold answers holds none.
    pub fn is_missing(&self, cell: &str) -> bool {
        let is_marked = |mark: &String| spelling::key(mark) == spelling::key(cell);
        spelling::is_missing(cell, false) || self.missing.iter().any(is_marked)
    }

    pub(super) fn find_fault(&self) -> Result<(), String> {
        if self.file.is_empty() {
            return Err("[table] needs a `file`.".to_owned());
        }
        if self.checks_per_form > MAX_CHECKS_PER_FORM {
            return Err(format!("`checks_per_form` must be from 0 to {MAX_CHECKS_PER_FORM}."));
        }
        if self.models.len() > MAX_MODELS || self.tags.len() > MAX_TAGS {
            return Err(format!("[table] can have at most {MAX_MODELS} `models` and {MAX_TAGS} `tags`."));
        }
        if self.system_a.is_empty() != self.system_b.is_empty() {
            return Err("[table] needs both `system_a` and `system_b`, or neither.".to_owned());
        }
        if self.labels.len() == 1 || self.labels.len() > MAX_LABELS {
            return Err(format!("people need from 2 to {MAX_LABELS} `labels` to choose from."));
        }
        if self.missing.len() > MAX_MARKS {
            return Err(format!("[table] can have at most {MAX_MARKS} marks in `missing`."));
        }

        limited("question", &self.question, MAX_QUESTION_CHARS)?;
        for label in &self.labels {
            limited("labels", label, MAX_LABEL_CHARS)?;
            if parts(label).0.is_empty() || label.contains(char::is_control) {
                return Err("each of the `labels` needs a word or a number, on one line.".to_owned());
            }
        }

        let keys: Vec<String> = self.labels.iter().map(|label| spelling::key(parts(label).0)).collect();
        distinct("label", keys.iter())?;
        distinct("model", self.models.iter())
    }
}

/// A label's code and meaning. Only an `=` after a word, a number or a space parts them, so `<=5` is one code.
fn parts(label: &str) -> (&str, &str) {
    let split =
        label.split_once('=').filter(|(code, _)| code.ends_with(|c: char| c.is_alphanumeric() || c == ' '));
    split.map_or((label.trim(), ""), |(code, meaning)| (code.trim(), meaning.trim()))
}

impl Default for TableChoice {
    fn default() -> Self {
        Self {
            file: String::new(),
            question: String::new(),
            labels: Vec::new(),
            id: String::new(),
            context: String::new(),
            text: String::new(),
            a: String::new(),
            b: String::new(),
            system: String::new(),
            system_a: String::new(),
            system_b: String::new(),
            cluster: String::new(),
            gold: String::new(),
            models: Vec::new(),
            tags: Vec::new(),
            missing: Vec::new(),
            no_header: false,
            no_quotes: false,
            checks_per_form: 2,
            example: false,
        }
    }
}
