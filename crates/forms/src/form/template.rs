//! A questionnaire as its author writes it, before any item fills it. `docs/reference/forms.md` describes the TOML.

mod check;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;
use tacit_base::error::{Error, Result};
use tacit_base::text::spelling;
use tacit_base::text::toml_file::TomlFile;
use tacit_base::text::words::sentence_case;
use tacit_items::triplet::Triplet;
use toml::Spanned;

use super::{Choice, ExtraSection, Input, NumberRange, label_set};
use crate::definition::TableChoice;

const FORMAT: u32 = 1;
/// The scale and the words of a prompt that a study of a table supplies.
const LABELS: &str = "{labels}";
const QUESTION: &str = "{question}";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Template {
    #[serde(rename = "format")]
    _format: u32,
    pub language: Spanned<String>,
    #[serde(default)]
    pub right_to_left: bool,
    #[serde(default)]
    pub wording: BTreeMap<Spanned<String>, String>,
    #[serde(default, rename = "scale")]
    pub scales: BTreeMap<String, Spanned<Vec<Choice>>>,
    #[serde(rename = "section")]
    pub sections: Vec<SectionTemplate>,
    /// The file's name and text, for faults that show only beside a table.
    #[serde(skip)]
    file: (String, String),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SectionTemplate {
    pub id: Spanned<String>,
    pub title: String,
    #[serde(default)]
    pub instructions: String,
    pub example: Option<ExampleTemplate>,
    #[serde(default)]
    pub closes: bool,
    pub extra: Option<ExtraSection>,
    /// People see the pages of each repetition as one.
    #[serde(default)]
    pub one_page: bool,
    #[serde(default)]
    pub repeat: Repeat,
    /// Which of each context's items the section asks about.
    pub items: Option<String>,
    /// At most this many of them for each context.
    pub sample: Option<usize>,
    /// The text to read in a section that is not repeated.
    pub text: Option<String>,
    /// What each page shows of a row.
    #[serde(default)]
    pub show: Vec<ExhibitTemplate>,
    /// Two fields that trade places for half of the participants, and the codes of the same names with them.
    pub swap: Option<Spanned<[String; 2]>>,
    /// The id of a section about a table's rows. This one asks its questions of one row, for practice, and
    /// shows its own blocks afterwards if that row has a right answer.
    pub rehearses: Option<Spanned<String>>,
    #[serde(default, rename = "block")]
    pub blocks: Vec<Spanned<BlockTemplate>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Repeat {
    #[default]
    Once,
    /// For each context. Blocks with `rows` list its items; the others ask about the context itself.
    Context,
    /// For each item of each context.
    Item,
    /// For each row of a table.
    Row,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExampleTemplate {
    #[serde(default)]
    pub text: String,
    #[serde(rename = "case")]
    pub cases: Vec<CaseTemplate>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CaseTemplate {
    pub show: Vec<ExhibitTemplate>,
    pub answer: String,
    #[serde(default)]
    pub why: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BlockTemplate {
    pub input: InputKind,
    #[serde(default)]
    pub measure: String,
    pub prompt: String,
    #[serde(default)]
    pub hint: String,
    /// The options. For a checklist, the unticked code and then the ticked one; for a number, its two ends.
    pub scale: Option<String>,
    /// Between two numbers that can be given.
    pub step: Option<f64>,
    /// The question that this block is one criterion of. Criteria on one scale are shown as one grid.
    pub criterion_of: Option<String>,
    /// The field of each item that becomes its row.
    pub rows: Option<String>,
    /// Mix the context's attention checks in among the rows.
    #[serde(default)]
    pub checks: bool,
    #[serde(default)]
    pub show: Vec<ExhibitTemplate>,
    #[serde(default)]
    pub optional: bool,
    /// Only for items that have this field.
    pub needs: Option<String>,
    pub when: Option<Spanned<When>>,
    #[serde(default)]
    pub new_page: bool,
    /// The columns of a table that hold models' answers.
    pub models: Option<Spanned<Models>>,
    /// The column that holds the right answer to the rows that are attention checks.
    pub gold: Option<Spanned<String>>,
    /// Whether the order of the scale means something, for a study that has no plan of its own.
    #[serde(default)]
    pub ordered: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "`models` takes a list of columns, or { model = \"column\" }")]
pub enum Models {
    Columns(Vec<String>),
    Named(BTreeMap<String, String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InputKind {
    Choice,
    Several,
    Number,
    Slider,
    Checklist,
    Text,
    Triplets,
    Note,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct When {
    pub measure: String,
    pub is: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "RawExhibit")]
pub struct ExhibitTemplate {
    pub label: String,
    pub content: ExhibitContent,
    /// Where its field is named.
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub enum ExhibitContent {
    Field(String),
    Text(String),
    Triplet(Triplet),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawExhibit {
    #[serde(default)]
    label: String,
    field: Option<Spanned<String>>,
    text: Option<String>,
    triplet: Option<String>,
}

impl Template {
    /// `wording` is the built-in wording, whose entries the template may replace.
    /// A study's `table` supplies the labels and the question.
    pub fn parse(
        file_name: &str,
        text: &str,
        wording: &BTreeMap<String, String>,
        table: Option<&TableChoice>,
    ) -> Result<Self> {
        let mut template: Self = TomlFile::new(file_name, text).parse(FORMAT)?;
        template.file = (file_name.to_owned(), text.to_owned());
        table.into_iter().try_for_each(|table| template.supply(table))?;
        check::template(&template, wording).map_err(|(span, message)| template.error(span, &message))?;
        Ok(template)
    }

    fn supply(&mut self, table: &TableChoice) -> Result<()> {
        self.add_criteria(table)?;
        let file = TomlFile::new(&self.file.0, &self.file.1);
        for block in self.sections.iter_mut().flat_map(|section| &mut section.blocks) {
            let (span, block) = (block.span(), block.get_mut());
            let lacks = |key| {
                Err(file.error(span.clone(), &format!("the form needs `{key}` in the study's [table].")))
            };
            if block.scale.as_deref() == Some(LABELS) {
                if table.labels.is_empty() {
                    return lacks("labels");
                }
                self.scales.insert(LABELS.to_owned(), Spanned::new(0..0, table.options()));
                block.step = block.step.or(table.step.filter(|_| block.input.is_number()));
            }
            if block.prompt.contains(QUESTION) && table.question.trim().is_empty() {
                return lacks("question");
            }
            block.prompt = block.prompt.replace(QUESTION, &table.question);
        }
        Ok(())
    }

    /// Asks the study's question once for each of its criteria.
    fn add_criteria(&mut self, table: &TableChoice) -> Result<()> {
        if table.criteria.is_empty() {
            return Ok(());
        }
        let is_asked = |block: &Spanned<BlockTemplate>| block.get_ref().prompt.contains(QUESTION);
        let mut lists = self.sections.iter_mut().map(|section| &mut section.blocks);
        let Some((place, blocks)) =
            lists.find_map(|blocks| Some((blocks.iter().position(is_asked)?, blocks)))
        else {
            return Err(self.error(0..0, "[table] has `criteria`, so one prompt needs to be `{question}`."));
        };

        let asked = blocks.remove(place);
        for (number, (name, meaning)) in table.named_criteria().enumerate() {
            let mut block = asked.get_ref().clone();
            block.criterion_of = Some(block.prompt.replace(QUESTION, &table.question));
            (block.measure, block.prompt) = (name.to_owned(), sentence_case(name));
            if !meaning.is_empty() {
                meaning.clone_into(&mut block.hint);
            }
            if number > 0 {
                (block.show, block.new_page) = (Vec::new(), false);
            }
            blocks.insert(place + number, Spanned::new(asked.span(), block));
        }
        Ok(())
    }

    /// A fault at `span` of the template's file.
    pub fn error(&self, span: Range<usize>, message: &str) -> Error {
        TomlFile::new(&self.file.0, &self.file.1).error(span, message)
    }

    pub fn input(&self, block: &BlockTemplate) -> Input {
        let options = self.options(block).unwrap_or_default();
        match (block.input, options) {
            (InputKind::Checklist, [unticked, ticked]) => Input::Checklist {
                ticked: ticked.code.clone(),
                unticked: unticked.code.clone(),
                none: unticked.label.clone(),
            },
            (InputKind::Choice | InputKind::Checklist, _) => Input::Choice { options: options.to_vec() },
            (InputKind::Several, _) => {
                // The page has a box of its own for that.
                let options = options.iter().filter(|option| !label_set::is_none(&option.code));
                Input::Several { options: options.cloned().collect() }
            }
            // A template with a faulty range is refused when it is read.
            (InputKind::Number | InputKind::Slider, _) => self.number(block).unwrap_or(Input::Note),
            (InputKind::Text, _) => Input::Text,
            (InputKind::Triplets, _) => Input::Triplets,
            (InputKind::Note, _) => Input::Note,
        }
    }

    /// The error ends a sentence about the block.
    fn number(&self, block: &BlockTemplate) -> Result<Input, &'static str> {
        let value = |end: &Choice| spelling::value(&spelling::key(&end.code));
        let meaning = |end: &Choice| if end.label == end.code { &end.hint } else { &end.label }.clone();
        if let Some([low, high]) = self.options(block)
            && let Some((min, max)) = value(low).zip(value(high))
        {
            let range = NumberRange::new(min, max, block.step)?;
            return Ok(Input::Number {
                range,
                slider: block.input == InputKind::Slider,
                ends: [low, high].map(meaning),
            });
        }
        Err("needs just two labels, its lowest and its highest number, such as 0 and 100.")
    }

    pub fn options(&self, block: &BlockTemplate) -> Option<&[Choice]> {
        Some(self.scales.get(block.scale.as_ref()?)?.get_ref())
    }
}

impl InputKind {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Number | Self::Slider)
    }

    /// Whether a column of a table can hold answers to it.
    pub fn is_judged(self) -> bool {
        matches!(self, Self::Choice | Self::Several) || self.is_number()
    }
}

impl SectionTemplate {
    /// The field and the code of each of the two sides that trade places.
    pub fn sides(&self) -> Option<[(&str, &str); 2]> {
        let fields = self.swap.as_ref()?.get_ref().each_ref();
        Some(fields.map(|field| (field.as_str(), role(field).unwrap_or(field))))
    }
}

impl Models {
    /// Each model's name and column.
    pub fn pairs(&self) -> Vec<(&str, &str)> {
        match self {
            Self::Columns(columns) => {
                columns.iter().map(|column| (column.as_str(), column.as_str())).collect()
            }
            Self::Named(named) => {
                named.iter().map(|(model, column)| (model.as_str(), column.as_str())).collect()
            }
        }
    }
}

impl TableChoice {
    /// The labels as options. If all have a meaning it stands in the code's place, and otherwise beside it.
    pub fn options(&self) -> Vec<Choice> {
        let all_worded = self.codes_and_meanings().all(|(_, meaning)| !meaning.is_empty());
        let option = |(code, meaning): (&str, &str)| {
            let (label, hint) = if all_worded { (meaning, "") } else { (code, meaning) };
            Choice { code: code.to_owned(), label: label.to_owned(), hint: hint.to_owned() }
        };
        self.codes_and_meanings().map(option).collect()
    }
}

/// The key of `[table]` that a field such as `{text}` stands for.
pub fn role(field: &str) -> Option<&str> {
    field.strip_prefix('{')?.strip_suffix('}')
}

impl TryFrom<RawExhibit> for ExhibitTemplate {
    type Error = String;

    fn try_from(written: RawExhibit) -> Result<Self, String> {
        let span = written.field.as_ref().map_or(0..0, Spanned::span);
        let content = match (written.field, written.text, written.triplet) {
            (Some(field), None, None) => ExhibitContent::Field(field.into_inner()),
            (None, Some(text), None) => ExhibitContent::Text(text),
            (None, None, Some(triplet)) => {
                ExhibitContent::Triplet(triplet.parse().map_err(|error| format!("{error}"))?)
            }
            _ => return Err("give exactly one of `field`, `text` and `triplet`".to_owned()),
        };
        Ok(Self { label: written.label, content, span })
    }
}
