//! Works out what a table's columns are for, from their names and their cells. Whatever the user says stands.

mod criteria;
mod models;
mod numbers;
mod sets;
mod texts;

use std::collections::BTreeSet;

use tacit_base::error::{Error, Result};
use tacit_base::text::reading::word_count;
use tacit_base::text::words::{among, listed};
use tacit_base::text::{names, spelling};
use tacit_files::tabular::heading::has_word;
use tacit_files::tabular::{Dialect, plain_name};
use tacit_forms::definition::{MAX_LABELS, TableChoice};
use tacit_items::item_table::{ID_PARTS, ItemTable, names_family, verdict};

use super::headings::{
    A, B, CLUSTER, CONTEXT, GOLD, HeadingNames, ID, LABELLING, PASSAGE, PROMPT, SYSTEM_A, SYSTEM_B, TAGS,
    TEXT,
};
use super::labels::ColumnValues;
use super::{TableTask, headings, labels};
use crate::studies::design::built_in;

/// A column with more values than this is a tag only if each has several rows.
const FEW_TAG_VALUES: usize = 12;
const MAX_TAG_VALUES: usize = 100;
const FEWEST_WORDS_IN_PROSE: usize = 4;
const NO_LABELS: &str = "no column is known to hold labels, and people need some to choose from.";

/// What the user has said. `None` leaves it to be guessed, and an empty name means that there is no such column.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ColumnOverrides {
    #[serde(skip)]
    pub task: Option<TableTask>,
    pub question: Option<String>,
    pub labels: Vec<String>,
    pub step: Option<f64>,
    pub criteria: Option<Vec<String>>,
    pub id: Option<String>,
    pub context: Option<String>,
    pub prompt: Option<String>,
    pub text: Option<String>,
    pub a: Option<String>,
    pub b: Option<String>,
    pub system: Option<String>,
    pub system_a: Option<String>,
    pub system_b: Option<String>,
    pub cluster: Option<String>,
    pub gold: Option<String>,
    pub models: Option<Vec<String>>,
    pub tags: Option<Vec<String>>,
    pub missing: Vec<String>,
    pub markdown: Option<bool>,
    pub rows_apart: bool,
    pub practice_row: String,
    pub no_header: bool,
    pub no_quotes: bool,
    pub example: bool,
}

#[derive(Debug)]
pub struct ColumnGuess {
    pub task: TableTask,
    pub choice: TableChoice,
    /// What could not be worked out: the key of [`TableChoice`] that would settle it, and why.
    pub ambiguities: Vec<(&'static str, String)>,
}

impl ColumnOverrides {
    pub fn dialect(&self) -> Dialect {
        Dialect { no_header: self.no_header, no_quotes: self.no_quotes }
    }
}

impl ColumnGuess {
    pub fn settled(&self) -> Result<&TableChoice> {
        self.ambiguities.first().map_or(Ok(&self.choice), |(_, ambiguity)| Err(Error::invalid(ambiguity)))
    }
}

pub fn guess(table: &ItemTable, overrides: &ColumnOverrides) -> Result<ColumnGuess> {
    let singles = [
        &overrides.context,
        &overrides.prompt,
        &overrides.text,
        &overrides.a,
        &overrides.b,
        &overrides.system,
        &overrides.system_a,
        &overrides.system_b,
        &overrides.cluster,
        &overrides.gold,
    ];
    let named = singles.into_iter().flatten().chain(overrides.models.iter().chain(&overrides.tags).flatten());
    let taken = named.filter(|name| !name.is_empty()).map(|name| table.column(name).map_err(Error::invalid));
    let id = table.id_columns(overrides.id.as_deref().unwrap_or_default()).map_err(Error::invalid)?;
    let taken = taken.chain(id.iter().copied().map(Ok)).collect::<Result<_>>()?;

    let example = overrides.example || table.is_example();
    let mut choice = TableChoice {
        file: table.file.clone(),
        example,
        labels: overrides.labels.clone(),
        step: overrides.step,
        criteria: overrides.criteria.clone().unwrap_or_default(),
        missing: overrides.missing.clone(),
        markdown: overrides.markdown,
        rows_apart: overrides.rows_apart,
        practice_row: overrides.practice_row.clone(),
        no_header: overrides.no_header,
        no_quotes: overrides.no_quotes,
        ..TableChoice::default()
    };

    choice.criteria.retain(|name| !name.is_empty());

    let mut guesser = ColumnGuesser { table, said: choice.clone(), taken, ambiguities: Vec::new() };

    choice.id = match overrides.id {
        Some(_) => id.iter().map(|&at| table.columns[at].as_str()).collect::<Vec<_>>().join(ID_PARTS),
        None => guesser.column("id", &None, ID),
    };
    choice.cluster = guesser.column("cluster", &overrides.cluster, CLUSTER);

    let has = |given: &Option<String>, names| {
        given.as_ref().map_or(!guesser.called(names).is_empty(), |it| !it.is_empty())
    };
    let has_pair = has(&overrides.a, A) && has(&overrides.b, B);
    let mut task = overrides.task.unwrap_or(if has_pair { TableTask::Comparison } else { TableTask::Choice });

    guesser.shown(task, overrides, &mut choice);
    guesser.systems(task, overrides, &mut choice);
    choice.gold = guesser.column("gold", &overrides.gold, if task == TableTask::Own { &[] } else { GOLD });
    if overrides.task.is_none() && task == TableTask::Choice && guesser.has_sets(overrides.models.as_deref())
    {
        task = TableTask::Several;
    }
    choice.models = overrides.models.clone().unwrap_or_else(|| guesser.models(task, &choice));
    choice.models.retain(|name| !name.is_empty());
    if task != TableTask::Own {
        guesser.criteria(overrides, &mut choice);
    }
    choice.tags = overrides.tags.clone().unwrap_or_else(|| guesser.tags());
    choice.tags.retain(|name| !name.is_empty());

    match task {
        TableTask::Choice | TableTask::Scale => task = guesser.labels(overrides.task, &mut choice),
        TableTask::Several => guesser.members(&mut choice),
        TableTask::Slider | TableTask::Number => guesser.ends(&mut choice, task == TableTask::Slider),
        TableTask::Comparison => choice.labels.clear(),
        TableTask::Own => {}
    }
    let usual = if task == TableTask::Own { "" } else { &built_in::named(task.form())?.question };
    choice.question = overrides.question.clone().unwrap_or_else(|| usual.to_owned());
    Ok(ColumnGuess { task, choice, ambiguities: guesser.ambiguities })
}

struct ColumnGuesser<'a> {
    table: &'a ItemTable,
    /// Before anything was guessed.
    said: TableChoice,
    /// The columns that have a use already.
    taken: BTreeSet<usize>,
    ambiguities: Vec<(&'static str, String)>,
}

impl ColumnGuesser<'_> {
    /// A record is not, since its parts have columns of their own.
    fn free(&self) -> impl Iterator<Item = usize> {
        let names = &self.table.columns;
        let is_record = |at: usize| {
            let is_part = |name: &String| name.strip_prefix(&names[at]).is_some_and(|it| it.starts_with('.'));
            names.iter().any(is_part) && self.table.cells(at).all(|it| it.is_empty() || it.starts_with('{'))
        };
        (0..names.len()).filter(move |&at| !self.taken.contains(&at) && !is_record(at))
    }

    /// The free columns that have the surest of the names that any has. Failing that, a text may have a longer name.
    fn called(&self, names: HeadingNames) -> Vec<usize> {
        let name = |at: usize| &self.table.columns[at];
        let is_text = [TEXT, CONTEXT, PASSAGE, PROMPT].contains(&names);
        let surest = |fits: &dyn Fn(&str, usize) -> bool| {
            let mut found = names.iter().map(|&words| self.free().filter(|&at| fits(words, at)).collect());
            found.find(|columns: &Vec<usize>| !columns.is_empty())
        };
        surest(&|words, at| among(words, &plain_name(headings::bare(name(at)))))
            .or_else(|| {
                surest(&|words, at| is_text && headings::is_kind_of(name(at), words) && self.is_prose(at))
            })
            .unwrap_or_default()
    }

    fn column(&mut self, key: &'static str, given: &Option<String>, names: HeadingNames) -> String {
        match (given, &self.called(names)[..]) {
            (Some(name), _) => {
                self.table.column(name).map(|at| self.table.columns[at].clone()).unwrap_or_default()
            }
            (None, []) => String::new(),
            (None, &[only]) => self.take(only),
            (None, several) => {
                self.note_ambiguity(
                    key,
                    &format!("any of {} could be the column for `{key}`.", self.names(several)),
                );
                String::new()
            }
        }
    }

    /// A single text's system is not guessed: a column called so is a tag, which the report takes for it.
    fn systems(&mut self, task: TableTask, overrides: &ColumnOverrides, choice: &mut TableChoice) {
        // `model_a` may also hold one model's verdicts.
        let names_systems = |names: HeadingNames| {
            let found = self.called(names);
            found.len() == 1
                && self.table.cells(found[0]).any(|cell| !cell.is_empty() && verdict(cell).is_none())
        };
        let are_found = task == TableTask::Comparison && names_systems(SYSTEM_A) && names_systems(SYSTEM_B);
        let [first, second]: [HeadingNames; 2] = if are_found { [SYSTEM_A, SYSTEM_B] } else { [&[], &[]] };

        choice.system = self.column("system", &overrides.system, &[]);
        choice.system_a = self.column("system_a", &overrides.system_a, first);
        choice.system_b = self.column("system_b", &overrides.system_b, second);
    }

    fn tags(&self) -> Vec<String> {
        let most = (self.table.rows.len() / 2).clamp(FEW_TAG_VALUES, MAX_TAG_VALUES);
        let is_tag = |&at: &usize| {
            let name = self.table.columns[at].to_lowercase();
            (among(TAGS, &name) || name.starts_with("tag_"))
                && (2..=most).contains(&self.values(at).short.len())
        };
        self.free().filter(is_tag).map(|at| self.table.columns[at].clone()).collect()
    }

    /// Fills in the labels that the models and the gold use, and tells whether they make a scale.
    fn labels(&mut self, named_task: Option<TableTask>, choice: &mut TableChoice) -> TableTask {
        let is_guessed = choice.labels.is_empty();
        if is_guessed {
            choice.labels = labels::used_in(self.label_columns(choice).map(|column| self.answers(column)));
            self.add_gold_labels(choice);
        }

        let codes: Vec<String> = choice.options().into_iter().map(|option| option.code).collect();
        let is_ordered = labels::are_in_order(&codes);
        let is_scale = is_ordered && codes.len() > 2 && !(is_guessed && codes.len() > labels::USUAL_LABELS);
        let task = named_task.unwrap_or(if is_scale { TableTask::Scale } else { TableTask::Choice });
        if !is_guessed {
            return task;
        }

        let has_scores = || !self.named_columns(|at| self.has_numbers(at)).is_empty();
        if labels::are_continuous(&codes) || (codes.is_empty() && has_scores()) {
            choice.labels.clear();
            self.note_ambiguity(
                "labels",
                "a model's scores are continuous, and people need a few steps to choose from, or the slider form.",
            );
        } else if codes.is_empty() {
            self.note_ambiguity("labels", NO_LABELS);
        } else if !(2..=MAX_LABELS).contains(&codes.len()) {
            let found = std::mem::take(&mut choice.labels).len();
            self.note_ambiguity(
                "labels",
                &format!("people need from 2 to {MAX_LABELS} labels to choose from, and it gives {found}."),
            );
        } else if let Some(label) = labels::doubtful(&codes) {
            self.note_ambiguity(
                "labels",
                &format!("`{label}` could be a label, or mean that a model failed."),
            );
        } else if codes.len() == 3 && self.has_rare_minus_one(choice) {
            self.note_ambiguity("labels", "`-1` could be a label, or mean that a model failed.");
        } else if task == TableTask::Scale && !is_ordered {
            self.note_ambiguity("labels", &format!("the order of {} is not known.", listed(codes)));
        } else if task == TableTask::Scale {
            choice.labels = labels::every_step(&codes).unwrap_or(codes);
        }
        task
    }

    /// Gold comes in only where there is no model, so that a mistyped gold answer becomes no option.
    fn label_columns(&self, choice: &TableChoice) -> impl Iterator<Item = usize> {
        let names =
            if choice.models.is_empty() { std::slice::from_ref(&choice.gold) } else { &choice.models };
        names.iter().filter_map(|name| self.table.column(name).ok())
    }

    fn has_rare_minus_one(&self, choice: &TableChoice) -> bool {
        let mut models = choice.models.iter().filter_map(|name| self.table.column(name).ok());
        models.any(|at| labels::has_rare_minus_one(&self.answers(at)))
    }

    /// Among many labels, a model may never use one. Without a model, a few gold rows may not show them all.
    fn add_gold_labels(&mut self, choice: &mut TableChoice) {
        let Ok(gold) = self.table.column(&choice.gold) else { return };
        let gold = self.answers(gold);
        let has_more = |&at: &usize| {
            let values = self.values(at);
            let has_golds = gold.short.keys().all(|key| values.short.contains_key(key));
            has_golds && values.short.len() > gold.short.len() && has_word(&self.table.columns[at], LABELLING)
        };
        let fuller = self.free().find(has_more).filter(|_| choice.models.is_empty());
        if let Some(fuller) = fuller {
            let name = self.names(&[fuller]);
            self.note_ambiguity("labels", &format!("{name} has labels that the gold answers lack."));
        }
        if choice.labels.len() > FEW_TAG_VALUES {
            let keys: Vec<String> = choice.labels.iter().map(|label| spelling::key(label)).collect();
            let is_new = |key: &String| !keys.contains(key) && names::nearest(key, &keys).is_empty();
            choice
                .labels
                .extend(gold.short.into_iter().filter(|(key, _)| is_new(key)).map(|(_, (label, _))| label));
        }
    }

    fn values(&self, column: usize) -> ColumnValues {
        let name = &self.table.columns[column];
        ColumnValues::in_column(
            self.table,
            &self.said,
            column,
            has_word(name, LABELLING) || names_family(name),
        )
    }

    fn answers(&self, column: usize) -> ColumnValues {
        ColumnValues::in_column(self.table, &self.said, column, true)
    }

    fn is_prose(&self, column: usize) -> bool {
        let is_long = |cell: &&str| word_count(cell) >= FEWEST_WORDS_IN_PROSE;
        let cells = self.table.some_cells(column);
        cells.clone().filter(is_long).count() * 2 > cells.count()
    }

    fn take(&mut self, column: usize) -> String {
        self.taken.insert(column);
        self.table.columns[column].clone()
    }

    fn names(&self, columns: &[usize]) -> String {
        listed(columns.iter().map(|&at| format!("`{}`", self.table.columns[at])))
    }

    fn note_ambiguity(&mut self, key: &'static str, problem: &str) {
        if self.ambiguities.iter().all(|&(earlier, _)| earlier != key) {
            self.ambiguities.push((key, format!("{}: {problem}", self.table.file)));
        }
    }
}
