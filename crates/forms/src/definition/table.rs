//! What a study makes of a user's table. `docs/guides/table-studies.md` describes the keys.

use serde::{Deserialize, Serialize};
use tacit_base::text::spelling;
use tacit_items::item_table::SYSTEM_TAGS;

use super::{distinct, limited};

pub const MAX_LABELS: usize = 1000;
pub const MAX_CHECKS_PER_FORM: usize = 10;
pub const MAX_QUESTION_CHARS: usize = 1000;
const MAX_LABEL_CHARS: usize = 300;
const MAX_CRITERIA: usize = 20;
/// For each criterion.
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
    /// Between the numbers that people can give, where the labels are the ends of a range.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<f64>,
    /// The question is asked for each: a name, or `name = meaning`. A column that answers one has its name in it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub criteria: Vec<String>,
    /// One column, or several with ` + ` between them.
    pub id: String,
    pub context: String,
    /// What was asked about the context.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub prompt: String,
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
    /// Whether the texts are Markdown. If this is not said, each text tells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub markdown: Option<bool>,
    /// Rows that share a context are dealt out one by one, and not together.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub rows_apart: bool,
    /// The id of a row that is used for practice, and for nothing else.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub practice_row: String,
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

    /// Each criterion's name and meaning, which may be empty.
    pub fn named_criteria(&self) -> impl Iterator<Item = (&str, &str)> {
        self.criteria.iter().map(|criterion| parts(criterion))
    }

    /// The criterion whose name is in that of a `column`, and what is left of it: `gpt` of `gpt_fluency`.
    pub fn criterion_in(&self, column: &str) -> Option<(&str, String)> {
        let is_gap = |c: char| matches!(c, '_' | '-' | '.' | ' ' | '/' | ':' | '(' | ')');
        let plain = |name: &str| name.to_ascii_lowercase().replace(is_gap, " ");
        let is_letter = |c: char| c.is_ascii_alphabetic();
        let heading = plain(column);

        let with_rest = |(name, _)| {
            let wanted = plain(name);
            let mut places =
                heading.match_indices(&wanted).map(|(at, _)| (&column[..at], &column[at + wanted.len()..]));
            let (before, after) = places
                .find(|(before, after)| !before.ends_with(is_letter) && !after.starts_with(is_letter))?;
            let rest = [before, after].map(|part| part.trim_matches(is_gap));
            Some((name, rest.join("_").trim_matches('_').to_owned()))
        };
        self.named_criteria().filter_map(with_rest).max_by_key(|(name, _)| name.len())
    }

    /// The columns that a form shows as `{context}`, `{prompt}`, `{text}`, `{a}` and `{b}`.
    pub fn shown(&self) -> [(&'static str, &str); 5] {
        [
            ("context", &self.context),
            ("prompt", &self.prompt),
            ("text", &self.text),
            ("a", &self.a),
            ("b", &self.b),
        ]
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
        if self.models.len() > MAX_MODELS * self.criteria.len().max(1) || self.tags.len() > MAX_TAGS {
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
        if self.criteria.len() > MAX_CRITERIA {
            return Err(format!("[table] can have at most {MAX_CRITERIA} `criteria`."));
        }

        limited("question", &self.question, MAX_QUESTION_CHARS)?;
        for (key, noun, entries) in
            [("labels", "label", &self.labels), ("criteria", "criterion", &self.criteria)]
        {
            for entry in entries {
                limited(key, entry, MAX_LABEL_CHARS)?;
                if parts(entry).0.is_empty() || entry.contains(char::is_control) {
                    return Err(format!("each of the `{key}` needs a word or a number, on one line."));
                }
            }
            let keys: Vec<String> = entries.iter().map(|entry| spelling::key(parts(entry).0)).collect();
            distinct(noun, keys.iter())?;
        }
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
            step: None,
            criteria: Vec::new(),
            id: String::new(),
            context: String::new(),
            prompt: String::new(),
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
            markdown: None,
            rows_apart: false,
            practice_row: String::new(),
            checks_per_form: 2,
            example: false,
        }
    }
}
