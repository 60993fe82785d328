//! A questionnaire as a participant meets it: sections, pages, blocks and questions.
//!
//! A [`Form`] holds only what may be shown. What each question measures, and the model's or a check's
//! answer to it, is in its [`FormKey`], which no page is rendered from.

mod duration;
mod input;
mod instructed;
mod key;
mod landmarks;
mod posted;
mod route;
mod screen;
mod selection;
mod sheet;
pub mod stimulus;
mod submission;
pub mod template;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use duration::whole_minutes;
pub use input::{AnswerShape, Choice, Input, NumberRange, label_set};
pub use instructed::{MAX_INSTRUCTED_CHECKS, add_instructed_checks};
pub use key::{
    ATTENTION, CorrectedChecks, FormKey, IN_PRACTICE, KeyedAnswer, ON_CHECKS, QuestionSubject, passes_check,
};
pub use landmarks::FormLandmarks;
pub use posted::{AnswerError, AnswerErrorKind, MAX_TEXT_CHARS};
pub use route::{AnswerState, Route};
pub use screen::Triggers;
pub use selection::{Originals, SelectedPage, Selection, Spliced};
use serde::{Deserialize, Serialize};
pub use sheet::{Activity, SavedPage, Sheet};
pub use stimulus::{Exhibit, ExhibitPlace, Stimulus};
pub use submission::{PostedPage, SubmitOutcome};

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
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub approval: String,
    /// The consent text says that copying and leaving the tab are counted. Otherwise they never are.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub counts_activity: bool,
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
    /// The question that it is one criterion of. Its own prompt names the criterion.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub criterion_of: Option<String>,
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

impl Form {
    pub fn questions(&self) -> impl Iterator<Item = &Question> {
        self.pages.iter().flat_map(|page| &page.blocks).flat_map(|block| &block.questions)
    }

    /// Whether the page is outside the practice and the questions about the participant.
    pub fn is_for_everyone(&self, page: &Page) -> bool {
        self.sections.get(page.section).is_some_and(|section| section.extra.is_none())
    }

    /// Whether the page's document was on the page before it too.
    pub fn repeats_document(&self, number: usize) -> bool {
        let document = |number: Option<usize>| self.pages.get(number?)?.document();
        document(Some(number)).is_some_and(|own| document(number.checked_sub(1)) == Some(own))
    }
}

impl Page {
    pub fn is_introduction(&self) -> bool {
        self.blocks.is_empty()
    }

    /// What its rows share, which is shown once above them.
    pub fn document(&self) -> Option<&Exhibit> {
        self.blocks.iter().find_map(Block::document)
    }

    fn has_field(&self, name: &str) -> bool {
        self.blocks.iter().any(|block| block.has_field(name))
    }
}

impl Block {
    pub fn document(&self) -> Option<&Exhibit> {
        self.show.iter().find(|exhibit| exhibit.place == ExhibitPlace::Document)
    }

    /// All that it shows but the document.
    pub fn own_exhibits(&self) -> impl Iterator<Item = &Exhibit> {
        self.show.iter().filter(|exhibit| exhibit.place != ExhibitPlace::Document)
    }

    /// The prompt, after the question that it is a criterion of.
    pub fn full_prompt(&self) -> String {
        match &self.criterion_of {
            Some(question) => format!("{question} {}", self.prompt),
            None => self.prompt.clone(),
        }
    }

    /// The field of the "none of these" box, if it has boxes.
    pub fn none_field(&self) -> Option<String> {
        let has_boxes = matches!(self.input, Input::Checklist { .. } | Input::Several { .. });
        Some(format!("{}-none", self.questions.first().filter(|_| has_boxes)?.id))
    }

    /// Where several options can be chosen, each with the field of its box.
    pub fn boxes(&self) -> impl Iterator<Item = (String, &Choice)> {
        let asked = match (&self.input, self.questions.first()) {
            (Input::Several { options }, Some(question)) => Some((options, &question.id)),
            _ => None,
        };
        asked.into_iter().flat_map(|(options, id)| {
            (1..).zip(options).map(move |(number, option)| (format!("{id}-{number}"), option))
        })
    }

    /// What a browser would post to give `answers` to this block's questions.
    pub fn fields_for(&self, answers: &Answers) -> Answers {
        let given = self.questions.iter().filter_map(|question| answers.get_key_value(&question.id));
        let mut given = given.map(|(id, answer)| (id.clone(), answer.clone())).peekable();
        let (mut fields, none): (Answers, &str) = match (&self.input, given.peek()) {
            (Input::Checklist { ticked, unticked, .. }, Some(_)) => {
                (given.filter(|(_, code)| code == ticked).collect(), unticked)
            }
            (Input::Several { .. }, Some((_, answer))) => {
                let members = label_set::members(answer).unwrap_or_default();
                let ticked = self.boxes().filter(|(_, option)| members.contains(&option.code));
                (ticked.map(|(field, option)| (field, option.code.clone())).collect(), label_set::NONE)
            }
            _ => return given.collect(),
        };
        if fields.is_empty() {
            fields.extend(self.none_field().map(|field| (field, none.to_owned())));
        }
        fields
    }

    fn has_field(&self, name: &str) -> bool {
        if self.none_field().as_deref() == Some(name) {
            return true;
        }
        match self.input {
            Input::Several { .. } => self.boxes().any(|(field, _)| field == name),
            _ => self.questions.iter().any(|question| question.id == name),
        }
    }
}

impl DisplayCondition {
    /// `answer` is to its question, if that was shown and answered.
    fn holds(&self, answer: Option<&str>) -> bool {
        answer.is_some_and(|answer| self.any_of.iter().any(|code| code == answer))
    }
}
