//! A questionnaire as a participant meets it: sections, pages, blocks and questions.
//!
//! A [`Form`] holds only what may be shown. What each question measures, and the model's or a check's
//! answer to it, is in its [`FormKey`], which no page is rendered from.

mod duration;
mod key;
mod posted;
mod route;
mod screen;
mod selection;
mod sheet;
mod submission;
pub mod template;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt;

pub use duration::whole_minutes;
pub use key::{ATTENTION, CorrectedChecks, FormKey, KeyedAnswer, ON_CHECKS, QuestionSubject};
pub use posted::{AnswerError, AnswerErrorKind, MAX_TEXT_CHARS};
pub use route::{AnswerState, Route};
pub use screen::Triggers;
pub use selection::{Originals, SelectedPage, Selection, Spliced};
use serde::{Deserialize, Serialize};
pub use sheet::{SavedPage, Sheet};
pub use submission::{PostedPage, SubmitOutcome};
use tacit_items::triplet::Triplet;

use crate::definition::ExtraSection;

/// The version of the stored JSON of a form and its key.
pub const FORMAT: u32 = 1;

/// Values by field name. A question's field is named after its id.
pub type Answers = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Form {
    pub format: u32,
    #[serde(rename = "voice")]
    pub presentation: FormPresentation,
    pub sections: Vec<Section>,
    pub pages: Vec<Page>,
}

/// What every page of a study says around its questions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FormPresentation {
    pub title: String,
    pub contact: String,
    pub language: String,
    pub right_to_left: bool,
    /// Replacements for the built-in wording, by key.
    pub wording: BTreeMap<String, String>,
    /// The items are examples, and every page says so.
    pub example: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    pub title: String,
    /// Markdown.
    pub instructions: String,
    pub example: Option<WorkedExample>,
    /// Later sections give its answers away, so leaving it fixes them, and all before them.
    pub closes: bool,
    pub extra: Option<ExtraSection>,
    /// People see the pages of each repetition as one, with the follow-ups appearing in turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub one_page: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkedExample {
    pub text: String,
    pub cases: Vec<WorkedCase>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkedCase {
    pub show: Vec<Exhibit>,
    pub answer: String,
    pub why: String,
}

/// A page without blocks introduces its section.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Page {
    pub section: usize,
    /// The text being asked about.
    pub context: Option<String>,
    /// Which of the section's texts this is, counted from 1, and of how many.
    pub step: Option<(usize, usize)>,
    pub blocks: Vec<Block>,
}

/// A prompt with its questions: one, or a row for each of several items.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub show: Vec<Exhibit>,
    pub prompt: String,
    pub hint: String,
    pub input: Input,
    pub optional: bool,
    pub condition: Option<DisplayCondition>,
    pub questions: Vec<Question>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Input {
    Choice {
        options: Vec<Choice>,
    },
    /// Each row is answered with one of two codes. `none` labels the box that leaves all unticked.
    Checklist {
        ticked: String,
        unticked: String,
        none: String,
    },
    Text,
    Triplets,
    /// Asks nothing; feedback, for instance.
    Note,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an option such as { code = \"yes\", label = \"Yes\" }")]
pub struct Choice {
    pub code: String,
    pub label: String,
    #[serde(default)]
    pub hint: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// Tells nothing but the question's place in the form.
    pub id: String,
    pub row: Option<Stimulus>,
}

/// Holds when a question on an earlier page was shown and answered with one of the codes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DisplayCondition {
    pub question: String,
    pub any_of: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exhibit {
    pub label: String,
    pub stimulus: Stimulus,
}

/// Something to be judged. Always shown as it is, never read as markup.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stimulus {
    Text(String),
    Triplet(Triplet),
}

impl Form {
    pub fn questions(&self) -> impl Iterator<Item = &Question> {
        self.pages.iter().flat_map(|page| &page.blocks).flat_map(|block| &block.questions)
    }

    /// A page as an organiser would name it, such as "Event or state? (text 2 of 5)".
    pub fn page_name(&self, number: usize) -> String {
        let Some(page) = self.pages.get(number) else { return "the end".to_owned() };
        let title = self.sections.get(page.section).map_or("", |section| &section.title);
        match page.step {
            Some((step, steps)) => format!("{title} (text {step} of {steps})"),
            None if page.is_introduction() => format!("{title} (instructions)"),
            None => title.to_owned(),
        }
    }
}

impl Page {
    pub fn is_introduction(&self) -> bool {
        self.blocks.is_empty()
    }

    fn has_field(&self, name: &str) -> bool {
        self.blocks.iter().any(|block| block.has_field(name))
    }
}

impl Block {
    /// The field of a checklist's "none of these" box.
    pub fn none_field(&self) -> Option<String> {
        let first = self.questions.first().filter(|_| matches!(self.input, Input::Checklist { .. }))?;
        Some(format!("{}-none", first.id))
    }

    fn has_field(&self, name: &str) -> bool {
        self.questions.iter().any(|question| question.id == name)
            || self.none_field().as_deref() == Some(name)
    }
}

impl DisplayCondition {
    /// `answer` is to its question, if that was shown and answered.
    fn holds(&self, answer: Option<&str>) -> bool {
        answer.is_some_and(|answer| self.any_of.iter().any(|code| code == answer))
    }
}

impl Input {
    /// The codes that an answer can take, if it is not free text.
    pub fn codes(&self) -> Option<Vec<String>> {
        match self {
            Self::Choice { options } => Some(options.iter().map(|option| option.code.clone()).collect()),
            Self::Checklist { ticked, unticked, .. } => Some(vec![unticked.clone(), ticked.clone()]),
            Self::Text | Self::Triplets | Self::Note => None,
        }
    }
}

impl fmt::Display for Stimulus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Triplet(triplet) => triplet.fmt(f),
        }
    }
}
