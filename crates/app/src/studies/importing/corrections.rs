//! The organiser's corrections to a matching. `docs/guides/import.md` describes the TOML.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Deserialize;
use tacit_base::error::{Error, Remedy, Result};
use tacit_base::text::names;
use tacit_base::text::toml_file::TomlFile;
use tacit_base::text::words::{first_few, quoted};
use tacit_files::survey::Survey;
use tacit_files::tabular::without_point_zero;
use toml::Spanned;

use super::cells;
use super::targets::{ColumnTarget, ColumnTargets, TargetKind};
use super::words::letters;

pub const FORMAT: u32 = 1;
pub const IGNORE: &str = "ignore";
pub const PERSON: &str = "person";
/// Leaves a column to be matched as if it had no entry.
pub const UNDECIDED: &str = "?";

/// A file of corrections, not yet held against a survey and a form.
pub struct Corrections<'a> {
    file: TomlFile<'a>,
    content: RawCorrections,
}

type RawLabels = BTreeMap<String, Spanned<String>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawCorrections {
    #[serde(rename = "format")]
    _format: u32,
    form: Option<String>,
    #[serde(default)]
    ignore_unmatched: bool,
    #[serde(default)]
    values: BTreeMap<Spanned<String>, RawLabels>,
    #[serde(default)]
    column: Vec<Spanned<RawColumnCorrection>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawColumnCorrection {
    number: Option<usize>,
    title: Option<String>,
    question: Option<Spanned<String>>,
    swapped: Option<bool>,
    #[serde(default)]
    values: RawLabels,
}

#[derive(Default)]
pub struct ResolvedCorrections {
    /// By index among the survey's columns.
    pub columns: BTreeMap<usize, ColumnCorrection>,
    /// By measure.
    pub values: HashMap<String, ValueLabels>,
    pub ignore_unmatched: bool,
}

pub struct ColumnCorrection {
    pub verdict: Option<ColumnAssignment>,
    pub swapped: Option<bool>,
    pub values: ValueLabels,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ColumnAssignment {
    Question(usize),
    Person,
    Ignore,
}

/// What values stand for, whatever their case. The empty code is no answer.
pub struct ValueLabels {
    pub written: BTreeMap<String, String>,
    by_key: HashMap<String, String>,
}

impl<'a> Corrections<'a> {
    pub fn parse(file_name: &'a str, text: &'a str) -> Result<Self> {
        let file = TomlFile::new(file_name, text);
        Ok(Self { file, content: file.parse(FORMAT)? })
    }

    pub fn form(&self) -> Option<&str> {
        self.content.form.as_deref()
    }

    pub(super) fn resolve(&self, survey: &Survey, targets: &ColumnTargets) -> Result<ResolvedCorrections> {
        let mut corrected = ResolvedCorrections {
            ignore_unmatched: self.content.ignore_unmatched,
            ..ResolvedCorrections::default()
        };
        for (measure, labels) in &self.content.values {
            let asked: Vec<&ColumnTarget> =
                targets.all.iter().filter(|target| target.measure == measure.get_ref()).collect();
            if asked.is_empty() {
                let known: BTreeSet<_> = targets.all.iter().map(|target| target.measure).collect();
                let nearest = names::nearest(measure.get_ref(), known);
                return Err(self.error(measure, format!("the form has no measure `{measure}`.{nearest}")));
            }
            corrected.values.insert(measure.get_ref().clone(), self.labels(labels, &asked)?);
        }

        for entry in &self.content.column {
            let column = self.column(entry, survey)?;
            let correction = self.correction(entry, targets)?;
            let is_rival = |other: &ColumnCorrection| {
                correction.verdict.zip(other.verdict).is_some_and(|(one, other)| clash(targets, one, other))
            };
            if let Some((&rival, _)) = corrected.columns.iter().find(|(_, other)| is_rival(other)) {
                let number = survey.columns[rival].number;
                return Err(self.error(
                    entry,
                    format!("column {number} already holds this. Set one of them to \"{IGNORE}\"."),
                ));
            }
            if corrected.columns.insert(column, correction).is_some() {
                return Err(self.error(entry, "this column has an earlier entry. Remove one of them."));
            }
        }
        Ok(corrected)
    }

    /// The title decides, so that corrections outlast a new column. The number tells equal titles apart.
    fn column(&self, entry: &Spanned<RawColumnCorrection>, survey: &Survey) -> Result<usize> {
        let RawColumnCorrection { number, title, .. } = entry.get_ref();
        let wanted = title.as_deref().map(letters);
        let mut found: Vec<usize> = (0..survey.columns.len()).collect();
        let has_number = |&index: &usize| Some(survey.columns[index].number) == *number;
        let has_title = |&index: &usize| {
            let column = &survey.columns[index];
            wanted.as_ref().is_none_or(|wanted| {
                *wanted == letters(&column.title)
                    || (!column.name.is_empty() && *wanted == letters(&column.name))
            })
        };

        if let Some(index) = found.iter().copied().filter(has_number).find(has_title) {
            return Ok(index);
        }

        found.retain(has_title);
        let problem = match (title, number, found.as_slice()) {
            (Some(_), _, &[only]) => return Ok(only),
            (None, None, _) => "give the column's `title` or `number`.".to_owned(),
            (None, Some(number), _) => {
                format!("the file has no answers in a column {number}. Check the number.")
            }
            (Some(title), _, []) => {
                format!("the file has no column {}. Correct the title, or remove the entry.", quoted(title))
            }
            (Some(_), _, several) => {
                let numbers =
                    first_few(several.iter().map(|&index| survey.columns[index].number.to_string()));
                format!("the columns {numbers} have this title. Give the `number` of one.")
            }
        };
        Err(self.error(entry, problem))
    }

    fn correction(
        &self,
        entry: &Spanned<RawColumnCorrection>,
        targets: &ColumnTargets,
    ) -> Result<ColumnCorrection> {
        let RawColumnCorrection { question, swapped, values, .. } = entry.get_ref();
        let verdict = match question
            .as_ref()
            .map(|question| (question, question.get_ref().trim().to_lowercase()))
        {
            None => None,
            Some((question, id)) => match id.as_str() {
                UNDECIDED => None,
                IGNORE => Some(ColumnAssignment::Ignore),
                PERSON => Some(ColumnAssignment::Person),
                _ => Some(ColumnAssignment::Question(targets.with_id(&id).ok_or_else(|| {
                    let problem = format!(
                        "the form has no question {}. Give a question's id, \"{IGNORE}\" or \"{PERSON}\".",
                        quoted(&id)
                    );
                    self.error(question, problem).with_remedy(Remedy::ListQuestions)
                })?)),
            },
        };
        let asked = match verdict {
            Some(ColumnAssignment::Question(target)) => vec![&targets.all[target]],
            None if !values.is_empty() => {
                return Err(self.error(entry, "a column with `values` needs its `question`."));
            }
            _ => Vec::new(),
        };
        if *swapped == Some(true) && asked.iter().any(|target| !target.has_sides()) {
            return Err(self.error(entry, "this question has no A and B. Remove `swapped`."));
        }
        Ok(ColumnCorrection { verdict, swapped: *swapped, values: self.labels(values, &asked)? })
    }

    fn labels(&self, written: &RawLabels, asked: &[&ColumnTarget]) -> Result<ValueLabels> {
        let mut labels = ValueLabels { written: BTreeMap::new(), by_key: HashMap::new() };
        for (label, code) in written {
            let text = code.get_ref().trim();
            if !text.is_empty() && !asked.is_empty() && !asked.iter().any(|target| takes(target, text)) {
                let codes = asked[0].block.input.codes().filter(|_| asked[0].kind != TargetKind::List);
                let remedy = match (codes, asked[0].kind) {
                    (Some(codes), _) => format!("Use one of {}, or", codes.join(", ")),
                    (None, TargetKind::List) => "Use the id of one of its rows, \"none\", or".to_owned(),
                    (None, _) => "For free text, use only".to_owned(),
                };
                return Err(self.error(
                    code,
                    format!("{} is no answer to this question. {remedy} \"\" for no answer.", quoted(text)),
                ));
            }
            if labels.by_key.insert(key(label), text.to_owned()).is_some_and(|other| other != text) {
                return Err(self.error(code, format!("{} is given two meanings. Remove one.", quoted(label))));
            }
            labels.written.insert(label.clone(), text.to_owned());
        }
        Ok(labels)
    }

    fn error<T>(&self, place: &Spanned<T>, problem: impl AsRef<str>) -> Error {
        self.file.error(place.span(), problem.as_ref())
    }
}

impl ValueLabels {
    pub fn get(&self, value: &str) -> Option<&str> {
        self.by_key.get(&key(value)).map(String::as_str)
    }
}

fn key(label: &str) -> String {
    tacit_items::triplet::folded(without_point_zero(label.trim()))
}

fn takes(target: &ColumnTarget, code: &str) -> bool {
    let is_row = |id: &str| target.questions().iter().any(|row| row.id == id);
    match target.kind {
        TargetKind::List => cells::means_none(target, code) || code.split_whitespace().all(is_row),
        TargetKind::Written => target.block.input.read(code).is_some(),
        _ => target.block.input.codes().is_some_and(|codes| codes.iter().any(|known| known == code)),
    }
}

fn clash(targets: &ColumnTargets, one: ColumnAssignment, other: ColumnAssignment) -> bool {
    match (one, other) {
        (ColumnAssignment::Question(one), ColumnAssignment::Question(other)) => {
            targets.all[one].overlaps(&targets.all[other])
        }
        (one, other) => one == ColumnAssignment::Person && other == ColumnAssignment::Person,
    }
}
