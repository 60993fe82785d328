//! From the text in a cell to a question's codes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use tacit_files::survey::{Survey, SurveyResponse};
use tacit_forms::form::{Choice, Input, MAX_TEXT_CHARS};

use super::cells::{is_ticked, means_none, number};
use super::corrections::{ResolvedCorrections, ValueLabels};
use super::matching::{ColumnMatch, SideOrder};
use super::numbers::{MeasureValues, NumberMeaning};
use super::targets::{ColumnTarget, ColumnTargets, SIDES, TargetKind};
use super::words::NormalisedText;

/// Question ids with their answers.
pub type ValueAnswers = Vec<(String, String)>;

/// What each value in each matched column means.
#[derive(Default)]
pub struct ValueMap<'a> {
    /// By column. A value that is not understood is missing.
    meanings: BTreeMap<usize, HashMap<&'a str, ValueAnswers>>,
    /// By measure, the options that numbers were taken to count through.
    pub numbered: BTreeMap<String, Vec<String>>,
    /// By measure whose numbers have two readings: a value, and its code as a label and as a position.
    pub ambiguities: BTreeMap<String, [String; 3]>,
}

impl<'a> ValueMap<'a> {
    pub fn new(
        survey: &'a Survey,
        responses: &[&'a SurveyResponse],
        targets: &ColumnTargets,
        roles: &[ColumnMatch],
        corrected: &ResolvedCorrections,
        asked: Option<NumberMeaning>,
    ) -> Self {
        let columns: Vec<ColumnValueReader> = (0..survey.columns.len())
            .filter_map(|column| {
                let ColumnMatch::Question { target, sides, .. } = roles[column] else { return None };
                let target = &targets.all[target];
                let own = corrected.columns.get(&column).map(|correction| &correction.values);
                let labels = [own, corrected.values.get(target.measure)];
                let cells = responses.iter().map(|response| &response.cells[column]);
                Some(ColumnValueReader {
                    column,
                    targets,
                    target,
                    sides,
                    labels,
                    values: cells.filter(|cell| !cell.is_empty()).collect(),
                })
            })
            .collect();

        let mut by_measure: BTreeMap<&str, Vec<&ColumnValueReader>> = BTreeMap::new();
        columns.iter().for_each(|reader| by_measure.entry(reader.target.measure).or_default().push(reader));

        let mut value_map = Self::default();
        for (measure, readers) in by_measure {
            let cells = MeasureValues {
                values: readers.iter().flat_map(|reader| reader.open_choices()).collect(),
                recoded: readers.iter().any(|reader| reader.is_recoded()),
            };
            let numbers = cells.reading(survey.may_count_choices, asked);
            match (numbers, cells.values.first()) {
                (None, _) => value_map
                    .ambiguities
                    .extend(cells.ambiguity().map(|ambiguity| (measure.to_owned(), ambiguity))),
                (Some(NumberMeaning::Positions), Some((options, _))) => {
                    let codes = options.iter().map(|option| option.code.clone()).collect();
                    value_map.numbered.insert(measure.to_owned(), codes);
                }
                _ => {}
            }
            for reader in readers {
                let meanings =
                    reader.values.iter().filter_map(|&value| Some((value, reader.read(value, numbers)?)));
                value_map.meanings.insert(reader.column, meanings.collect());
            }
        }
        value_map
    }

    /// Each filled cell of a matched column, with its meaning if that is known.
    pub fn read(&self, response: &'a SurveyResponse) -> impl Iterator<Item = (usize, Option<&ValueAnswers>)> {
        let filled = self.meanings.iter().filter(|&(&column, _)| !response.cells[column].is_empty());
        filled.map(|(&column, meanings)| (column, meanings.get(&response.cells[column])))
    }
}

/// Reads one column.
struct ColumnValueReader<'r, 'a> {
    column: usize,
    targets: &'r ColumnTargets<'r>,
    target: &'r ColumnTarget<'r>,
    sides: SideOrder,
    /// The column's own corrections, and its measure's.
    labels: [Option<&'r ValueLabels>; 2],
    values: BTreeSet<&'a str>,
}

impl ColumnValueReader<'_, '_> {
    fn corrected(&self, value: &str) -> Option<&str> {
        self.labels.iter().flatten().find_map(|labels| labels.get(value))
    }

    /// The values of a choice that the map has not settled.
    fn open_choices(&self) -> Vec<(&[Choice], &str)> {
        let TargetKind::Choice(options) = self.target.kind else { return Vec::new() };
        let open = self.values.iter().filter(|value| self.corrected(value).is_none());
        open.map(|&value| (options, value)).collect()
    }

    fn is_recoded(&self) -> bool {
        let has_code = |value| self.corrected(value).is_some_and(|code| !code.is_empty());
        matches!(self.target.kind, TargetKind::Choice(_))
            && self.values.iter().any(|&value| number(value).is_some() && has_code(value))
    }

    fn read(&self, value: &str, numbers: Option<NumberMeaning>) -> Option<ValueAnswers> {
        let answer = |answer: &str| vec![(self.target.question.id.clone(), answer.to_owned())];
        let corrected = self.corrected(value);
        match (self.target.kind, &self.target.block.input) {
            _ if corrected == Some("") => Some(Vec::new()),
            (TargetKind::Choice(options), _) => {
                let code = corrected.or_else(|| Some(&numbers?.read(options, value)?.code))?;
                let side =
                    SIDES.iter().position(|side| *side == code).filter(|_| self.sides == SideOrder::Swapped);
                Some(answer(side.map_or(code, |side| SIDES[1 - side])))
            }
            (TargetKind::Text, _) => (value.chars().count() <= MAX_TEXT_CHARS).then(|| answer(value)),
            (TargetKind::Written, input) => input.read(corrected.unwrap_or(value)).map(|read| answer(&read)),
            (kind, Input::Checklist { ticked, unticked, .. }) => {
                let ticks = match kind {
                    TargetKind::List => self.ticks(value)?,
                    _ => match (is_ticked(self.targets, self.target, corrected.unwrap_or(value))?, kind) {
                        (true, TargetKind::Tick) => return Some(answer(ticked)),
                        (false, TargetKind::Tick) => return Some(answer(unticked)),
                        (true, _) => Vec::new(),
                        (false, _) => return Some(Vec::new()),
                    },
                };
                let code = |id: &str| if ticks.contains(&id) { ticked.clone() } else { unticked.clone() };
                Some(self.target.block.questions.iter().map(|row| (row.id.clone(), code(&row.id))).collect())
            }
            _ => None,
        }
    }

    /// The ids of the rows that a cell lists. Triplets hold commas, so it is searched for the rows, and not split.
    fn ticks(&self, value: &str) -> Option<Vec<&str>> {
        if let Some(ticks) = self.ticks_of_option(value) {
            return Some(ticks);
        }
        // An option that needed correcting is found only between separators.
        let separator = if value.contains([';', '|']) { &[';', '|'][..] } else { &[','] };
        let options = value.split(separator).map(str::trim).filter(|option| !option.is_empty());
        let ticks: Vec<Vec<&str>> =
            options.map(|option| self.ticks_of_option(option)).collect::<Option<_>>()?;
        let has_none = ticks.iter().any(Vec::is_empty);
        Some(ticks.concat()).filter(|all| !ticks.is_empty() && (all.is_empty() || !has_none))
    }

    fn ticks_of_option(&self, value: &str) -> Option<Vec<&str>> {
        let rows = || self.targets.rows_of(self.target);
        if let Some(ids) = self.corrected(value) {
            let ids = ids.split_whitespace().filter(|id| !means_none(self.target, id));
            return ids.map(|id| Some(rows().find(|row| row.id == id)?.id.as_str())).collect();
        }
        if means_none(self.target, value) {
            return Some(Vec::new());
        }

        let words = NormalisedText::new(value);
        let mentions = self.targets.phrases.find(&words);
        let numbers_a_row = |index: &usize| {
            number(words.word(*index)).is_some()
                && mentions.iter().any(|mention| mention.words.start == index + 1)
        };
        if mentions.is_empty() || !words.outside(&mentions).iter().all(numbers_a_row) {
            return None;
        }

        let row = |phrase| {
            let mut found = rows().filter(|row| row.cues.own.contains(&phrase) || row.cues.name == phrase);
            Some(found.next().filter(|_| found.next().is_none())?.id.as_str())
        };
        mentions.iter().map(|mention| row(mention.phrase)).collect()
    }
}
