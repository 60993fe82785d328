//! The organiser's corrections to a matching. `docs/import.md` describes the TOML.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Deserialize;
use tacit_base::error::{Error, Result};
use tacit_base::text::names;
use tacit_base::text::toml_file::TomlFile;
use tacit_base::text::words::{first_few, quoted};
use tacit_files::survey::Survey;
use tacit_files::tabular::without_point_zero;
use toml::Spanned;

use super::targets::{Kind, Target, Targets};
use super::values;
use super::words::letters;

pub const FORMAT: u32 = 1;
pub const IGNORE: &str = "ignore";
pub const PERSON: &str = "person";
/// Leaves a column to be matched as if it had no entry.
pub const UNDECIDED: &str = "?";

/// A file of corrections, not yet held against a survey and a form.
pub struct Corrections<'a> {
    file: TomlFile<'a>,
    content: Content,
}

type WrittenLabels = BTreeMap<String, Spanned<String>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Content {
    #[serde(rename = "format")]
    _format: u32,
    form: Option<String>,
    #[serde(default)]
    ignore_unmatched: bool,
    #[serde(default)]
    values: BTreeMap<Spanned<String>, WrittenLabels>,
    #[serde(default)]
    column: Vec<Spanned<Entry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    number: Option<usize>,
    title: Option<String>,
    question: Option<Spanned<String>>,
    swapped: Option<bool>,
    #[serde(default)]
    values: WrittenLabels,
}

#[derive(Default)]
pub struct Corrected {
    /// By index among the survey's columns.
    pub columns: BTreeMap<usize, Correction>,
    /// By measure.
    pub values: HashMap<String, Labels>,
    pub ignore_unmatched: bool,
}

pub struct Correction {
    pub verdict: Option<Verdict>,
    pub swapped: Option<bool>,
    pub values: Labels,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Question(usize),
    Person,
    Ignore,
}

/// What values stand for, whatever their case. The empty code is no answer.
pub struct Labels {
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

    pub(super) fn resolve(&self, survey: &Survey, targets: &Targets) -> Result<Corrected> {
        let mut corrected =
            Corrected { ignore_unmatched: self.content.ignore_unmatched, ..Corrected::default() };
        for (measure, labels) in &self.content.values {
            let asked: Vec<&Target> =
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
            let is_rival = |other: &Correction| {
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
    fn column(&self, entry: &Spanned<Entry>, survey: &Survey) -> Result<usize> {
        let Entry { number, title, .. } = entry.get_ref();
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

    fn correction(&self, entry: &Spanned<Entry>, targets: &Targets) -> Result<Correction> {
        let Entry { question, swapped, values, .. } = entry.get_ref();
        let verdict = match question.as_ref().map(|question| (question, question.get_ref().trim().to_lowercase())) {
            None => None,
            Some((question, id)) => match id.as_str() {
                UNDECIDED => None,
                IGNORE => Some(Verdict::Ignore),
                PERSON => Some(Verdict::Person),
                _ => Some(Verdict::Question(targets.with_id(&id).ok_or_else(|| {
                    let problem = format!(
                        "the form has no question {}. Give an id that `tacit import --questions` shows, \"{IGNORE}\" or \"{PERSON}\".",
                        quoted(&id)
                    );
                    self.error(question, problem)
                })?)),
            },
        };
        let asked = match verdict {
            Some(Verdict::Question(target)) => vec![&targets.all[target]],
            None if !values.is_empty() => {
                return Err(self.error(entry, "a column with `values` needs its `question`."));
            }
            _ => Vec::new(),
        };
        if *swapped == Some(true) && asked.iter().any(|target| !target.has_sides()) {
            return Err(self.error(entry, "this question has no A and B. Remove `swapped`."));
        }
        Ok(Correction { verdict, swapped: *swapped, values: self.labels(values, &asked)? })
    }

    fn labels(&self, written: &WrittenLabels, asked: &[&Target]) -> Result<Labels> {
        let mut labels = Labels { written: BTreeMap::new(), by_key: HashMap::new() };
        for (label, code) in written {
            let text = code.get_ref().trim();
            if !text.is_empty() && !asked.is_empty() && !asked.iter().any(|target| takes(target, text)) {
                let codes = asked[0].block.input.codes().filter(|_| asked[0].kind != Kind::List);
                let remedy = match (codes, asked[0].kind) {
                    (Some(codes), _) => format!("Use one of {}, or", codes.join(", ")),
                    (None, Kind::List) => "Use the id of one of its rows, \"none\", or".to_owned(),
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

impl Labels {
    pub fn get(&self, value: &str) -> Option<&str> {
        self.by_key.get(&key(value)).map(String::as_str)
    }
}

fn key(label: &str) -> String {
    tacit_items::triplet::folded(without_point_zero(label.trim()))
}

fn takes(target: &Target, code: &str) -> bool {
    let is_row = |id: &str| target.questions().iter().any(|row| row.id == id);
    match target.kind {
        Kind::List => values::means_none(target, code) || code.split_whitespace().all(is_row),
        _ => target.block.input.codes().is_some_and(|codes| codes.iter().any(|known| known == code)),
    }
}

fn clash(targets: &Targets, one: Verdict, other: Verdict) -> bool {
    match (one, other) {
        (Verdict::Question(one), Verdict::Question(other)) => targets.all[one].overlaps(&targets.all[other]),
        (one, other) => one == Verdict::Person && other == Verdict::Person,
    }
}
