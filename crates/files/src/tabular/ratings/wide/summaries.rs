//! Columns of a wide table that were worked out from the raters' columns.

use super::grid::SampleGrid;

/// A column that merely sides with the others is suspected once a real rater would have strayed this often.
const EXPECTED_STRAYS: f64 = 2.0;
/// The same for a formula, of which there are many to fit by chance.
const EXPECTED_MISSES: usize = 6;
/// So many columns at the end are tried.
const MOST_SUMMARIES: usize = 4;
/// So many raters tell how often a real one misses a formula.
const PEERS: usize = 3;

/// One row of the raters' columns.
struct RaterRow {
    votes: Vec<u32>,
    /// Of the votes, in order. Empty unless all are numbers.
    numbers: Vec<f64>,
    /// The votes for the commonest label.
    most: usize,
}

/// Whether a cell, with its number if it has one, is what the formula makes of a row.
type Formula = fn(&RaterRow, Option<Option<f64>>) -> bool;

/// These fit a real rater only by chance.
const EXACT: [Formula; 2] = [|row, cell| is(cell, row.sum()), |row, cell| is_near(cell, row.mean(), 0.051)];
const FORMULAS: [Formula; 8] = [
    |row, cell| is_near(cell, row.mean(), 0.5),
    |row, cell| is(cell, row.numbers.first().copied()),
    |row, cell| is(cell, row.numbers.last().copied()),
    |row, cell| is(cell, row.numbers.last().map(|highest| highest - row.numbers[0])),
    |row, cell| is(cell, Some(row.votes.len() as f64)),
    |row, cell| is(cell, Some(row.most as f64)),
    |row, cell| is(cell, Some(row.is_unanimous().into())),
    |row, cell| is(cell, Some((!row.is_unanimous()).into())),
];
/// A tie-break is filled in only where it is needed.
const TIE_BREAK: Formula = |row, cell| cell.is_none() == row.is_unanimous();

/// The columns from the first summary to the end, or else the first column if it is one. A column that
/// `is_named_as_rater` needs stronger evidence.
pub fn find(grid: &SampleGrid, raters: &[usize], is_named_as_rater: impl Fn(usize) -> bool) -> Vec<usize> {
    let places = Vec::from_iter(0..raters.len());
    let follows = |place: usize, others: &[usize], caution: f64| {
        let rows = rows(grid, others);
        let cells = &grid.labels[place];
        let has_gaps = cells.iter().filter(|it| it.is_none()).count() > 2;
        let tie_break = has_gaps.then_some(&TIE_BREAK);
        let fits = |formula: &Formula| misses(grid, &rows, place, *formula) == 0;
        // Two raters' third often sides with one of them.
        let pair_caution = if others.len() == 2 { 4.0 } else { 1.0 };
        let strays = expected_strays(&rows, others.len());
        let fits_tellingly = |formula: &Formula| fits(formula) && is_telling(grid, others, *formula);
        (strays >= EXPECTED_STRAYS * caution * pair_caution && is_commonest(grid, &rows, cells))
            || (strays >= EXPECTED_STRAYS && EXACT.iter().any(fits))
            || (!is_named_as_rater(raters[place]) && FORMULAS.iter().chain(tie_break).any(fits_tellingly))
    };

    let last = raters.len() - 1;
    let ends = raters.len().saturating_sub(MOST_SUMMARIES).max(2)..=last;
    let mut ends = ends.filter(|&end| end == last || !is_named_as_rater(raters[end]));
    match ends.find(|&end| follows(end, &places[..end], if end == last { 1.0 } else { 3.0 })) {
        Some(end) => {
            // Beside one summary, less evidence is needed of another.
            let fits = |&place: &usize| {
                let rows = rows(grid, &places[..place]);
                FORMULAS.iter().any(|formula| misses(grid, &rows, place, *formula) == 0)
            };
            raters[(3..end).rev().take_while(fits).last().unwrap_or(end)..].to_vec()
        }
        None if last > 1 && follows(0, &places[1..], 2.0) => vec![raters[0]],
        None => Vec::new(),
    }
}

fn rows(grid: &SampleGrid, columns: &[usize]) -> Vec<RaterRow> {
    let row = |votes: Vec<u32>| {
        let numbers: Option<Vec<f64>> = votes.iter().map(|&vote| grid.numbers[vote as usize]).collect();
        let mut numbers = numbers.unwrap_or_default();
        numbers.sort_by(f64::total_cmp);
        RaterRow { most: votes.chunk_by(u32::eq).map(<[u32]>::len).max().unwrap_or(0), votes, numbers }
    };
    grid.votes(columns).into_iter().map(row).collect()
}

fn misses(grid: &SampleGrid, rows: &[RaterRow], column: usize, formula: Formula) -> usize {
    let cells = grid.labels[column].iter().map(|label| label.map(|label| grid.numbers[label as usize]));
    rows.iter().zip(cells).filter(|(row, cell)| !row.votes.is_empty() && !formula(row, *cell)).count()
}

/// Whether each of some real `raters` often misses the formula of the rest.
fn is_telling(grid: &SampleGrid, raters: &[usize], formula: Formula) -> bool {
    // With one other rater, every disagreement is a miss.
    let needed = if raters.len() == 2 { EXPECTED_MISSES * 3 / 2 } else { EXPECTED_MISSES };
    let missed = |&peer: &usize| {
        let rest: Vec<usize> = raters.iter().copied().filter(|&other| other != peer).collect();
        misses(grid, &rows(grid, &rest), peer, formula)
    };
    raters.iter().take(PEERS).map(missed).sum::<usize>() >= needed * raters.len().min(PEERS)
}

/// How often one more rater would differ from the commonest label.
fn expected_strays(rows: &[RaterRow], raters: usize) -> f64 {
    let counted = rows.iter().filter(|row| row.most > 0 && (raters == 2 || row.commonest().is_some()));
    counted.map(|row| 1.0 - row.most as f64 / row.votes.len() as f64).sum()
}

/// In a tie, a summary has one of the votes or a mark such as `tie` or `-1`.
fn is_commonest(grid: &SampleGrid, rows: &[RaterRow], cells: &[Option<u32>]) -> bool {
    let is_mark = |label: u32| grid.numbers[label as usize].is_none_or(|number| number < 0.0);
    rows.iter().zip(cells).all(|(row, &cell)| match row.commonest() {
        Some(label) => cell == Some(label),
        None => row.votes.is_empty() || cell.is_none_or(|label| row.votes.contains(&label) || is_mark(label)),
    })
}

fn is(cell: Option<Option<f64>>, expected: Option<f64>) -> bool {
    is_near(cell, expected, 1e-6)
}

fn is_near(cell: Option<Option<f64>>, expected: Option<f64>, margin: f64) -> bool {
    cell.flatten().zip(expected).is_some_and(|(number, expected)| (number - expected).abs() <= margin)
}

impl RaterRow {
    fn sum(&self) -> Option<f64> {
        (!self.numbers.is_empty()).then(|| self.numbers.iter().sum())
    }

    fn mean(&self) -> Option<f64> {
        Some(self.sum()? / self.numbers.len() as f64)
    }

    fn is_unanimous(&self) -> bool {
        self.most == self.votes.len()
    }

    /// `None` in a tie.
    fn commonest(&self) -> Option<u32> {
        let mut leaders = self.votes.chunk_by(u32::eq).filter(|same| same.len() == self.most);
        leaders.next().filter(|_| leaders.next().is_none()).map(|same| same[0])
    }
}
