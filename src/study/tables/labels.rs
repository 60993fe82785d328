//! The labels that a table's cells hold, and their order if they have one.

use std::collections::BTreeMap;

use crate::definition::MAX_LABELS;
use crate::spelling;

const MAX_LABEL_CHARS: usize = 60;
const MAX_WORDS_SEEN_ONCE: usize = 3;
/// The longest scale whose unused steps are filled in.
const MAX_STEPS: usize = 11;
/// Usual scales of words, each from low to high.
const LADDERS: [&str; 5] = [
    "strongly disagree,disagree,somewhat disagree,slightly disagree,neutral,neither agree nor disagree,\
     slightly agree,somewhat agree,agree,strongly agree",
    "very poor,very bad,poor,bad,fair,average,acceptable,good,very good,excellent",
    "none,very low,low,medium,moderate,high,very high",
    "never,rarely,sometimes,often,always",
    "very negative,negative,neutral,positive,very positive",
];

/// What a column holds.
#[derive(Default)]
pub struct Values {
    /// By key, the commonest spelling and the count of all.
    pub short: BTreeMap<String, (String, usize)>,
    long: usize,
}

impl Values {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for cell in cells.filter(|cell| !spelling::is_missing(cell, false)) {
            *counts.entry(cell).or_default() += 1;
        }
        let (mut counts, mut values) = (Vec::from_iter(counts), Self::default());
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        for (cell, count) in counts {
            if cell.len() > MAX_LABEL_CHARS || cell.contains(char::is_control) {
                values.long += count;
            } else {
                values.add(spelling::key(cell), (cell.to_owned(), count));
            }
        }
        values
    }

    pub fn filled(&self) -> usize {
        self.short.values().map(|(_, count)| count).sum::<usize>() + self.long
    }

    /// Free text is not, and nor is a confidence such as 0.87.
    pub fn are_labels(&self) -> bool {
        let is_fine = |key: &&String| number(key).is_some_and(|number| (2.0 * number).fract() != 0.0);
        (1..=MAX_LABELS).contains(&self.short.len())
            && self.long * 5 <= self.filled()
            && self.short.keys().filter(is_fine).count() < MAX_STEPS
    }

    fn add(&mut self, key: String, (spelling, count): (String, usize)) {
        self.short.entry(key).or_insert((spelling, 0)).1 += count;
    }
}

/// The labels of these columns, from low to high if their order is known. A judge's odd sentence is none,
/// and nor is its odd word among scores.
pub fn used_in(columns: impl Iterator<Item = Values>) -> Vec<String> {
    let mut all = Values::default();
    columns.flat_map(|column| column.short).for_each(|(key, value)| all.add(key, value));
    let scores = || all.short.iter().filter(|(key, _)| number(key).is_some()).map(|(_, (_, count))| count);
    let are_scores = scores().count() > 2 && scores().sum::<usize>() * 10 >= all.filled() * 9;
    let label = |(key, (spelling, count)): (String, (String, usize))| match number(&key) {
        Some(_) => Some(key),
        None if are_scores => None,
        None => (count > 1 || key.split(' ').count() <= MAX_WORDS_SEEN_ONCE).then_some(spelling),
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

/// Every whole number from the first to the last, if `labels` are a few rising whole ones.
pub fn every_step(labels: &[String]) -> Option<Vec<String>> {
    let whole = |label: &String| number(label).and(label.parse::<i32>().ok());
    let numbers: Vec<i32> = labels.iter().map(whole).collect::<Option<_>>()?;
    let (&low, &high) = numbers.first().zip(numbers.last())?;
    ((high.abs_diff(low) as usize) < MAX_STEPS).then(|| (low..=high).map(|step| step.to_string()).collect())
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
    keys.iter().map(leading).collect::<Option<_>>().or_else(|| LADDERS.iter().find_map(on))
}

/// Codes such as `007` are names, and not numbers.
fn number(text: &str) -> Option<f64> {
    text.parse::<f64>().ok().filter(|number| number.is_finite() && number.to_string() == text)
}
