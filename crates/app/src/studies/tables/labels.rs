//! The labels that a table's cells hold, and their order if they have one.

use std::collections::{BTreeMap, HashMap};

use tacit_base::text::reading::fewest_words;
use tacit_base::text::spelling;
use tacit_base::text::spelling::failures::{is_failure_beside, may_be_failure};
use tacit_base::text::spelling::{lists, value as number, verdicts};
use tacit_base::text::words::among;
use tacit_forms::definition::{MAX_LABELS, TableChoice};
use tacit_items::item_table::ItemTable;

pub const MAX_LABEL_CHARS: usize = 60;
const MAX_WORDS_SEEN_ONCE: usize = 3;
/// A column with more labels than this is more likely to be short texts or measurements.
pub const USUAL_LABELS: usize = 50;
/// Beside one of these, `fail` and `invalid` are labels.
const SUCCESSES: &str = "pass passed valid success succeeded complied compliant answered allowed ok";
/// The longest scale whose unused steps are filled in.
const MAX_STEPS: usize = 11;
/// Usual scales of words, each from low to high.
const ORDINAL_SCALES: [&str; 5] = [
    "strongly disagree,disagree,somewhat disagree,slightly disagree,neutral,neither agree nor disagree,\
     slightly agree,somewhat agree,agree,strongly agree",
    "very poor,very bad,poor,bad,fair,average,acceptable,good,very good,excellent",
    "none,very low,low,medium,moderate,high,very high",
    "never,rarely,sometimes,often,always",
    "very negative,negative,neutral,positive,very positive",
];

/// What a column holds, but for failures such as `ERROR` and `-1`.
#[derive(Default)]
pub struct ColumnValues {
    /// By key, the commonest spelling and the count of all.
    pub short: BTreeMap<String, (String, usize)>,
    long: usize,
}

impl ColumnValues {
    /// A judge's verdict may be followed by its explanation, if the column `is_judges`.
    pub fn in_column(table: &ItemTable, choice: &TableChoice, column: usize, is_judges: bool) -> Self {
        let mut written: HashMap<&str, usize> = HashMap::new();
        table.cells(column).for_each(|cell| *written.entry(cell).or_default() += 1);
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        for (cell, count) in written.into_iter().filter(|(cell, _)| !choice.is_missing(cell)) {
            *counts.entry(lists::unwrapped(cell)).or_default() += count;
        }

        let mut counts = Vec::from_iter(counts);
        let mut values = Self::default();
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let mut cells: Vec<&str> = counts.iter().map(|(cell, _)| cell.as_str()).collect();
        let options = codes_by_key(choice);
        if is_judges {
            let code = |cell: &str| options.get(&verdicts::label_in(cell, &|key| options.contains_key(key))?);
            let codes: Vec<Option<&String>> = cells.iter().map(|cell| code(cell)).collect();
            let unified = verdicts::unified(&cells, |index| codes[index].is_none());
            cells = codes
                .into_iter()
                .zip(unified)
                .map(|(code, cell)| code.map_or(cell, String::as_str))
                .collect();
        }

        // A label is spelled as it is where it stands alone.
        let mut cells: Vec<_> = cells.into_iter().zip(&counts).collect();
        cells.sort_by_key(|(label, (cell, _))| label != cell);
        for (cell, &(_, count)) in cells {
            if cell.len() > MAX_LABEL_CHARS || cell.contains(char::is_control) {
                values.long += count;
            } else {
                values
                    .add(spelling::key(cell), (cell.trim_matches(spelling::is_invisible).to_owned(), count));
            }
        }

        if values.short.len() <= MAX_LABELS {
            let keys: Vec<String> = values.short.keys().cloned().collect();
            values.short.retain(|key, _| options.contains_key(key) || !is_failure_beside(key, &keys));
        }
        values
    }

    pub fn filled(&self) -> usize {
        self.short.values().map(|(_, count)| count).sum::<usize>() + self.long
    }

    /// Free text is not, and nor is a confidence such as 0.87.
    pub fn are_labels(&self) -> bool {
        let is_fine = |key: &&String| number(key).is_some_and(|number| (2.0 * number).fract() != 0.0);
        // Classes are numbered without gaps, as scores from 0 to 100 seldom are.
        let highest = self.short.keys().filter_map(|key| number(key)).fold(0.0, f64::max);
        (1..=MAX_LABELS).contains(&self.short.len())
            && (self.short.len() <= USUAL_LABELS || highest <= self.short.len() as f64)
            && self.long * 5 <= self.filled()
            && self.short.keys().filter(is_fine).count() < MAX_STEPS
    }

    pub fn add(&mut self, key: String, (spelling, count): (String, usize)) {
        self.short.entry(key).or_insert((spelling, 0)).1 += count;
    }
}

/// The code of each option that is known already, by the keys of its code and its wording.
pub fn codes_by_key(choice: &TableChoice) -> BTreeMap<String, String> {
    let options = choice.options();
    options
        .iter()
        .flat_map(|it| [&it.label, &it.code].map(|word| (spelling::key(word), it.code.clone())))
        .collect()
}

/// The labels of these columns, from low to high if their order is known. A judge's odd sentence is none,
/// and nor is its odd word among scores.
pub fn used_in(columns: impl Iterator<Item = ColumnValues>) -> Vec<String> {
    let mut all = ColumnValues::default();
    columns.flat_map(|column| column.short).for_each(|(key, value)| all.add(key, value));

    // One model's True is another's 1.
    for (word, digit) in [("true", "1"), ("false", "0")] {
        let is_binary = all.short.keys().all(|key| among("true false 0 1", key));
        if is_binary && all.short.keys().any(|key| number(key).is_some()) {
            let merged = all.short.remove(word);
            merged.into_iter().for_each(|value| all.add(digit.to_owned(), value));
        }
    }

    let scores = || all.short.iter().filter(|(key, _)| number(key).is_some()).map(|(_, (_, count))| count);
    let are_scores = scores().count() > 2 && scores().sum::<usize>() * 10 >= all.filled() * 9;
    let repeated = all.short.iter().filter(|(_, (_, count))| *count > 1).map(|(key, _)| fewest_words(key));
    let most_words = match all.short.len() > USUAL_LABELS {
        true => usize::MAX,
        false => repeated.fold(MAX_WORDS_SEEN_ONCE, usize::max),
    };
    let label = |(key, (spelling, _)): (String, (String, usize))| match number(&key) {
        Some(_) => Some(key),
        None if are_scores => None,
        None => (fewest_words(&key) <= most_words).then_some(spelling),
    };

    let labels: Vec<String> = all.short.into_iter().filter_map(label).collect();
    let Some(ranks) = ranks(&labels) else { return labels };
    let mut ranked: Vec<_> = ranks.into_iter().zip(labels).collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranked.into_iter().map(|(_, label)| label).collect()
}

/// Whether they are known to rise, or to fall.
pub fn are_in_order(labels: &[String]) -> bool {
    ranks(labels).is_some_and(|ranks| ranks.is_sorted_by(|a, b| a < b) || ranks.is_sorted_by(|a, b| a > b))
}

/// Whether they can only be measurements. Whole numbers may be the codes of classes, however many.
pub fn are_continuous(labels: &[String]) -> bool {
    let numbers = labels.iter().map(|label| number(label)).collect::<Option<Vec<f64>>>();
    // Scores from 0 to 100 leave most numbers out, and would be odd options.
    let are_scattered = |numbers: &[f64]| {
        let span = tacit_stats::extremes(numbers.iter().copied()).map_or(0.0, |(low, high)| high - low);
        numbers.len() > 2 * MAX_STEPS && span <= 100.0 && span > 1.5 * numbers.len() as f64
    };
    numbers.is_some_and(|it| tacit_files::tabular::ratings::are_continuous(&it) || are_scattered(&it))
}

/// A label such as `refused`, which may be a judge's failure, among others that would do without it.
pub fn doubtful(labels: &[String]) -> Option<&String> {
    let is_fault = |label: &&String| may_be_failure(&spelling::key(label));
    let others = || labels.iter().filter(|label| !is_fault(label));
    let has_opposite = others().any(|label| among(SUCCESSES, &spelling::key(label)));
    labels.iter().find(is_fault).filter(|_| (2..=MAX_STEPS).contains(&others().count()) && !has_opposite)
}

/// Whether `-1` is the rarest beside 0 and 1, and so may be a judge's failure and not the foot of a scale.
pub fn has_rare_minus_one(values: &ColumnValues) -> bool {
    let count = |key: &str| values.short.get(key).map_or(0, |&(_, count)| count);
    let is_rare = count("-1") * 4 <= values.filled() && count("-1") < count("0").min(count("1"));
    values.short.len() == 3 && count("-1") > 0 && is_rare
}

/// Every step from the first to the last, if `labels` are a few rising numbers, whole or with halves.
pub fn every_step(labels: &[String]) -> Option<Vec<String>> {
    let halves = |label: &String| Some(2.0 * number(label)?).filter(|it| it.fract() == 0.0 && it.abs() < 1e9);
    let halves: Vec<i64> = labels.iter().map(|label| Some(halves(label)? as i64)).collect::<Option<_>>()?;
    let step = if halves.iter().all(|half| half % 2 == 0) { 2 } else { 1 };
    let (&low, &high) = halves.first().zip(halves.last())?;
    // A scale ends on whole numbers.
    let low = low - low.rem_euclid(2);
    let high = high + high.rem_euclid(2);
    let steps = (low..=high).step_by(step).map(|half| (half as f64 / 2.0).to_string());
    ((high.abs_diff(low) as usize) < 2 * MAX_STEPS).then(|| steps.collect())
}

/// By the number that each begins with, as `4/5` and `4 - Good` do, or by their places on a usual scale.
fn ranks(labels: &[String]) -> Option<Vec<f64>> {
    let keys: Vec<String> = labels.iter().map(|label| spelling::key(label).replace('_', " ")).collect();
    let leading = |key: &String| {
        let is_past = |&(at, c): &(usize, char)| !(c.is_ascii_digit() || c == '.' || (at == 0 && c == '-'));
        number(key[..key.char_indices().find(is_past).map_or(key.len(), |(at, _)| at)].trim_end_matches('.'))
    };
    let on = |ladder: &&str| -> Option<Vec<f64>> {
        keys.iter().map(|key| ladder.split(',').position(|step| step == key).map(|at| at as f64)).collect()
    };
    keys.iter().map(leading).collect::<Option<_>>().or_else(|| ORDINAL_SCALES.iter().find_map(on))
}
