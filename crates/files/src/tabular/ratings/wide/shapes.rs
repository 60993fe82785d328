//! Tables that look wide and are not: counts of votes, and a row for each rater.

use tacit_base::error::Result;
use tacit_base::error::ambiguity::TableSetting;
use tacit_base::text::spelling;
use tacit_base::text::spelling::key;

use crate::tabular::heading::{has_word, words_of};
use crate::tabular::ratings::columns::{PERSON, RatingColumns};
use crate::tabular::ratings::{ColumnRoles, RatingsLayout};

/// Words in the name of a column of counts.
const TALLIES: &str = "yes no positive negative neutral pos neg true false agree disagree unsure tie count votes \
    cat category label class entailment contradiction";
/// Words in the name of a column that is an item.
const ITEM_WORDS: &str = "item q question unit u subject case stimulus essay doc document sample task";
const FEWEST_ROWS: usize = 3;
/// Fewer columns than this are more likely raters, however few the rows are.
const MANY_COLUMNS: usize = 10;

/// The cells as numbers, with `None` for a gap, if none is anything else.
pub fn numbers(columns: &RatingColumns, at: usize) -> Option<Vec<Option<f64>>> {
    let number = |cell: &str| {
        if spelling::is_missing(cell, false) { Some(None) } else { spelling::value(&key(cell)).map(Some) }
    };
    let by_code: Vec<Option<f64>> = columns.at(at).by_code(number).into_iter().collect::<Option<_>>()?;
    Some(columns.at(at).codes().iter().map(|&code| by_code[code as usize]).collect())
}

/// For each row, the sum of the columns and how many of them are filled.
pub fn row_sums(columns: &RatingColumns, parts: &[usize]) -> Option<Vec<(f64, usize)>> {
    let mut sums = vec![(0.0, 0); columns.frame.rows()];
    for &at in parts {
        for (sum, number) in sums.iter_mut().zip(numbers(columns, at)?) {
            *sum = (sum.0 + number.unwrap_or(0.0), sum.1 + usize::from(number.is_some()));
        }
    }
    Some(sums)
}

pub fn is_sum(columns: &RatingColumns, total: usize, parts: &[usize]) -> bool {
    let Some((totals, sums)) = numbers(columns, total).zip(row_sums(columns, parts)) else { return false };
    totals.iter().zip(sums).all(|(total, (sum, _))| total.is_some_and(|total| (total - sum).abs() < 1e-6))
}

/// Raters' numbers rise and fall together. A vote for one label is none for another, so counts do the opposite.
pub fn refuse_counts(columns: &RatingColumns, cells: &[usize]) -> Result<()> {
    let has_total = cells.len() > 2 && is_sum(columns, cells[cells.len() - 1], &cells[..cells.len() - 1]);
    let cells = &cells[..cells.len() - usize::from(has_total)];
    let rows = columns.frame.rows();
    if cells.len() <= 1 || rows < FEWEST_ROWS {
        return Ok(());
    }
    let Some(sums) = row_sums(columns, cells) else { return Ok(()) };

    let mut spread = 0.0;
    let mut lowest = f64::INFINITY;
    let mut highest = 0.0;
    for column in cells.iter().filter_map(|&at| numbers(columns, at)) {
        spread += variance(column.iter().map(|number| number.unwrap_or(0.0)));
        lowest = column.iter().flatten().copied().fold(lowest, f64::min);
        highest = column.into_iter().flatten().fold(highest, f64::max);
    }
    let ratio = variance(sums.iter().map(|&(sum, _)| sum)) / spread;

    let has_gaps = sums.iter().any(|&(_, filled)| filled < cells.len());
    let is_tally = |&at: &usize| has_word(columns.name(at), TALLIES);
    let has_bare_names = cells.iter().all(|&at| {
        !columns.name(at).contains(|c: char| c.is_ascii_digit()) && !has_word(columns.name(at), PERSON)
    });
    // Every item has some vote, where raters who often give 0 would now and then all do so.
    let is_likely = has_bare_names && highest > 2.0 && sums.iter().all(|&(sum, _)| sum > 1.0);
    // Standard errors below what raters who answer at random would give.
    let errors = if is_likely { 1.0 } else { 3.0 };
    let is_opposed = rows >= 2 * FEWEST_ROWS
        && !has_gaps
        && lowest == 0.0
        && ratio < (1.0 - errors * (2.0 / rows as f64).sqrt()).max(0.2);
    let is_named = has_bare_names && cells.iter().filter(|at| is_tally(at)).count() * 2 > cells.len();

    if lowest < 0.0 || !(ratio < 1e-3 || is_opposed || is_named) {
        return Ok(());
    }

    let names = columns.frame.names(cells.iter().copied());
    let ambiguity =
        columns.frame.ambiguity(format!("the numbers in {names} look like counts of votes for each label."));
    let ambiguity = ambiguity.or("they are counts", TableSetting::Layout, [RatingsLayout::Counts.name()]);
    Err(ambiguity.or("each column is a rater", TableSetting::Layout, [RatingsLayout::Wide.name()]).into())
}

pub fn refuse_raters_in_rows(columns: &RatingColumns, roles: &ColumnRoles) -> Result<()> {
    let cells = &roles.cells;
    let rows = columns.frame.rows();

    let names_people = |&at: &usize| {
        let column = columns.at(at);
        has_word(&column.name, PERSON) || column.values().all(|cell| has_word(cell, PERSON))
    };
    let is_thing =
        |&at: &usize| matches!(&words_of(columns.name(at))[..], [word] if has_word(word, ITEM_WORDS));
    let has_people_above = cells.iter().all(|&at| has_word(columns.name(at), PERSON));
    let is_flat = cells.len() >= MANY_COLUMNS && cells.len() > 2 * rows && !has_people_above;

    if !(roles.item.iter().any(names_people) || (cells.len() > 1 && cells.iter().all(is_thing)) || is_flat) {
        return Ok(());
    }

    let names = columns.frame.names(cells.iter().copied());
    let ambiguity = columns.frame.ambiguity(format!("the columns {names} could be items as well as raters."));
    let mut ambiguity =
        ambiguity.or("each row is a rater", TableSetting::Layout, [RatingsLayout::RatersInRows.name()]);
    if refuse_counts(columns, cells).is_err() {
        ambiguity = ambiguity.or(
            "they are labels, with counts of votes",
            TableSetting::Layout,
            [RatingsLayout::Counts.name()],
        );
    }
    Err(ambiguity.or("each column is a rater", TableSetting::Layout, [RatingsLayout::Wide.name()]).into())
}

fn variance(numbers: impl ExactSizeIterator<Item = f64> + Clone) -> f64 {
    let count = numbers.len() as f64;
    let mean = numbers.clone().sum::<f64>() / count;
    numbers.map(|number| (number - mean).powi(2)).sum::<f64>() / count
}
