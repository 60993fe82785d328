//! One question about one thing, and counts of how many are answered.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Code, CodeQuestion, CodeValue, Coder, reads_alike};

const MAX_GROUP: u32 = 1_000_000;

#[derive(Clone, Debug)]
pub struct CodingTask {
    pub question: CodeQuestion,
    pub source: String,
    /// What is judged.
    pub text: String,
    /// What it is judged against: the triplets that options name, or the subject of a comment.
    pub beside: Vec<String>,
    /// Empty for a group, which takes any number.
    pub options: Vec<CodeValue>,
    /// What holds without a code: the pipeline's own type, or a match in wording.
    pub given: Option<CodeValue>,
    pub code: Option<Code>,
    /// Where its code is kept: one, or one for each entry of a group.
    pub slots: Vec<CodeSlot>,
    /// Whether it is part of the work to be done.
    pub counts: bool,
    /// Whether a model may make a suggestion for it.
    pub wants_suggestion: bool,
}

#[derive(Clone, Debug)]
pub struct CodeSlot {
    /// A digest of the question and all that it is about, so that a changed text is uncoded.
    pub key: String,
    pub passage: String,
    /// The pseudonyms of those who wrote the text; none for a model's triplet.
    pub people: BTreeSet<String>,
}

/// `model_labelled` is a part of what is coded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Coverage {
    pub total: usize,
    pub uncoded: usize,
    pub model_labelled: usize,
}

impl CodingTask {
    pub fn id(&self) -> &str {
        self.slots.first().map_or("", |slot| &slot.key)
    }

    pub fn value(&self) -> Option<CodeValue> {
        self.code.as_ref().map(|code| code.value).or(self.given)
    }

    /// The value as it is written; empty if there is none.
    pub fn written(&self) -> String {
        self.value().map(|value| value.to_string()).unwrap_or_default()
    }

    pub fn is_suggested(&self) -> bool {
        self.code.as_ref().is_some_and(Code::is_suggestion)
    }

    pub fn suggester(&self) -> Option<&str> {
        match &self.code.as_ref()?.by {
            Coder::Model(model) => Some(model),
            Coder::Person(_) => None,
        }
    }

    pub fn people(&self) -> BTreeSet<String> {
        self.slots.iter().flat_map(|slot| slot.people.iter().cloned()).collect()
    }

    /// What may be written, for a reader.
    pub fn choices(&self) -> String {
        match self.question {
            CodeQuestion::Group => {
                format!("a number from 1 to {MAX_GROUP}, shared by entries that say the same")
            }
            _ => self.options.iter().map(CodeValue::to_string).collect::<Vec<_>>().join(", "),
        }
    }

    /// Nothing written is no value.
    pub(super) fn read(&self, written: &str) -> Result<Option<CodeValue>, String> {
        let value = match self.question {
            _ if written.is_empty() => return Ok(None),
            CodeQuestion::Group => {
                written.parse().ok().filter(|n| (1..=MAX_GROUP).contains(n)).map(CodeValue::Group)
            }
            _ => self.options.iter().copied().find(|option| reads_alike(&option.to_string(), written)),
        };
        value
            .map(Some)
            .ok_or_else(|| format!("\"{written:.60}\" is no code here. Write: {}.", self.choices()))
    }
}

impl Coverage {
    /// Of the tasks that are part of the work.
    pub fn from_tasks<'a>(tasks: impl IntoIterator<Item = &'a CodingTask>) -> Self {
        let counted = tasks.into_iter().filter(|task| task.counts);
        counted.map(|task| (task.value().is_some(), task.is_suggested())).collect()
    }

    pub fn coded(self) -> usize {
        self.total - self.uncoded
    }

    /// Whether a person has nothing left to do.
    pub fn is_settled(self) -> bool {
        self.uncoded + self.model_labelled == 0
    }
}

/// From whether each thing is coded, and whether by a model.
impl FromIterator<(bool, bool)> for Coverage {
    fn from_iter<I: IntoIterator<Item = (bool, bool)>>(things: I) -> Self {
        things.into_iter().fold(Self::default(), |coverage, (is_coded, is_suggested)| Self {
            total: coverage.total + 1,
            uncoded: coverage.uncoded + usize::from(!is_coded),
            model_labelled: coverage.model_labelled + usize::from(is_coded && is_suggested),
        })
    }
}
