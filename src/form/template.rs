//! A questionnaire as its author writes it, before any item fills it. `docs/forms.md` describes the TOML.

mod check;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::{Choice, Extra, Input};
use crate::error::Result;
use crate::toml_file::TomlFile;
use crate::triplet::Triplet;

const FORMAT: u32 = 1;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Template {
    #[serde(rename = "format")]
    _format: u32,
    pub language: String,
    #[serde(default)]
    pub right_to_left: bool,
    #[serde(default)]
    pub wording: BTreeMap<Spanned<String>, String>,
    #[serde(default, rename = "scale")]
    pub scales: BTreeMap<String, Spanned<Vec<Choice>>>,
    #[serde(rename = "section")]
    pub sections: Vec<SectionTemplate>,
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
    pub extra: Option<Extra>,
    #[serde(default)]
    pub repeat: Repeat,
    /// Which of each context's items the section asks about.
    pub items: Option<String>,
    /// At most this many of them for each context.
    pub sample: Option<usize>,
    /// The text to read in a section that is not repeated.
    pub text: Option<String>,
    #[serde(rename = "block")]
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

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BlockTemplate {
    pub input: InputKind,
    #[serde(default)]
    pub measure: String,
    pub prompt: String,
    #[serde(default)]
    pub hint: String,
    /// A choice's options; for a checklist, the unticked code and then the ticked one.
    pub scale: Option<String>,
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
    pub when: Option<When>,
    #[serde(default)]
    pub new_page: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InputKind {
    Choice,
    Checklist,
    Text,
    Triplets,
    Note,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct When {
    pub measure: String,
    pub is: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "WrittenExhibit")]
pub struct ExhibitTemplate {
    pub label: String,
    pub content: Content,
}

#[derive(Debug)]
pub enum Content {
    Field(String),
    Text(String),
    Triplet(Triplet),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenExhibit {
    #[serde(default)]
    label: String,
    field: Option<String>,
    text: Option<String>,
    triplet: Option<String>,
}

impl Template {
    /// `wording` is the built-in wording, whose entries the template may replace.
    pub fn parse(file_name: &str, text: &str, wording: &BTreeMap<String, String>) -> Result<Self> {
        let file = TomlFile::new(file_name, text);
        let template = file.parse(FORMAT)?;
        check::template(&template, wording).map_err(|(span, message)| file.error(span, &message))?;
        Ok(template)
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
            (InputKind::Text, _) => Input::Text,
            (InputKind::Triplets, _) => Input::Triplets,
            (InputKind::Note, _) => Input::Note,
        }
    }

    fn options(&self, block: &BlockTemplate) -> Option<&[Choice]> {
        Some(self.scales.get(block.scale.as_ref()?)?.get_ref())
    }
}

impl TryFrom<WrittenExhibit> for ExhibitTemplate {
    type Error = String;

    fn try_from(written: WrittenExhibit) -> Result<Self, String> {
        let content = match (written.field, written.text, written.triplet) {
            (Some(field), None, None) => Content::Field(field),
            (None, Some(text), None) => Content::Text(text),
            (None, None, Some(triplet)) => {
                Content::Triplet(triplet.parse().map_err(|error| format!("{error}"))?)
            }
            _ => return Err("give exactly one of `field`, `text` and `triplet`".to_owned()),
        };
        Ok(Self { label: written.label, content })
    }
}
