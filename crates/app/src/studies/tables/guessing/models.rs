//! Works out which columns hold models' labels.

use std::collections::BTreeSet;

use tacit_base::text::spelling::verdicts;
use tacit_base::text::words::among;
use tacit_files::tabular::heading::{criterion, has_word, names_family};
use tacit_forms::definition::TableChoice;
use tacit_items::item_table::verdict;

use super::ColumnGuesser;
use crate::studies::tables::TableTask;
use crate::studies::tables::headings::{LABELLING, PEOPLE};
use crate::studies::tables::labels::{ColumnValues, USUAL_LABELS, codes_by_key};

const REMARKS: &str = "reason reasoning rationale explanation comment note notes id";
const FLAGS: &str = "0 1 true false yes no";

impl ColumnGuesser<'_> {
    /// Columns named as labels are, and any others that hold the same labels.
    pub(super) fn models(&mut self, task: TableTask, choice: &TableChoice) -> Vec<String> {
        let candidates: Vec<(usize, ColumnValues)> = self.free().map(|at| (at, self.values(at))).collect();
        let candidates = candidates.iter().filter(|(at, values)| {
            let name = &self.table.columns[*at];
            let is_remark = values.short.len() > USUAL_LABELS && has_word(name, REMARKS);
            task != TableTask::Own && values.are_labels() && !has_word(name, PEOPLE) && !is_remark
        });

        let named_by = |words| -> Vec<_> {
            candidates.clone().filter(|(at, values)| self.is_named(*at, values, words)).collect()
        };
        let named =
            Some(named_by(LABELLING)).filter(|named| !named.is_empty()).unwrap_or_else(|| named_by("model"));
        let named_columns: Vec<usize> = named.iter().map(|(at, _)| *at).collect();

        let mut known: BTreeSet<String> = codes_by_key(choice).into_keys().collect();
        let mut options = choice.labels.len();
        if task != TableTask::Comparison && known.is_empty() {
            let gold = self.table.column(&choice.gold).ok().map(|at| self.values(at));
            known.extend(
                named.iter().map(|(_, values)| values).chain(&gold).flat_map(|it| it.short.keys().cloned()),
            );
            options = known.len();
            let is_apart = |(_, values): &&(usize, ColumnValues)| {
                let has = |key: &str| values.short.contains_key(key);
                named[0].1.short.keys().all(|key| verdicts::label_in(key, &has).is_none())
            };
            if named.iter().any(is_apart) {
                let names = self.names(&named_columns);
                self.note_ambiguity(
                    "models",
                    &format!("{names} hold different kinds of label, and a task asks one question."),
                );
            }
        }

        let fits = |key: &str| {
            if task == TableTask::Comparison { verdict(key).is_some() } else { known.contains(key) }
        };
        let is_model = |(at, values): &&(usize, ColumnValues)| {
            let fitting =
                values.short.iter().filter(|(key, _)| fits(key)).map(|(_, (_, count))| count).sum::<usize>();
            // A column of turns, 1 and 2, is no judge.
            let is_varied = match task {
                TableTask::Comparison => values.short.keys().any(|key| key.parse::<f64>().is_err()),
                _ => values.short.len() >= 2 && values.short.len() * 2 > options,
            };
            match named_columns.contains(at) {
                true => fitting * 2 >= values.filled(),
                false => fitting * 10 >= values.filled() * 9 && is_varied,
            }
        };

        let models: Vec<usize> = candidates.filter(is_model).map(|(at, _)| *at).collect();
        self.check_criteria(&models);
        if task == TableTask::Comparison {
            self.check_flags(&named_columns);
        }
        models.into_iter().map(|at| self.take(at)).collect()
    }

    /// `fluency_score` and `coherence_score` share a scale, but are not two models' answers to one question.
    fn check_criteria(&mut self, columns: &[usize]) {
        let criteria: BTreeSet<String> =
            columns.iter().filter_map(|&at| criterion(&self.table.columns[at])).collect();
        if criteria.len() > 1 {
            let names = self.names(columns);
            self.note_ambiguity(
                "models",
                &format!("{names} seem to judge different things, and a task asks one question."),
            );
        }
    }

    /// In `winner_b`, a 1 means the second answer and not the first.
    fn check_flags(&mut self, columns: &[usize]) {
        let is_flag = |&at: &usize| {
            let keys = self.values(at).short.into_keys().collect::<Vec<_>>();
            keys.iter().any(|key| verdict(key).is_none()) && keys.iter().all(|key| among(FLAGS, key))
        };
        let flags: Vec<usize> = columns.iter().copied().filter(is_flag).collect();
        if flags.len() > 1 {
            let names = self.names(&flags);
            let problem = "each say only yes or no, and a model's verdicts go in one column as a, b or tie.";
            self.note_ambiguity("models", &format!("{names} {problem}"));
        }
    }

    /// A column called `model` may hold labels, or the name of whichever model wrote the text.
    fn is_named(&self, column: usize, values: &ColumnValues, words: &str) -> bool {
        let name = &self.table.columns[column];
        !values.short.keys().any(|key| names_family(key)) && (has_word(name, words) || names_family(name))
    }
}
