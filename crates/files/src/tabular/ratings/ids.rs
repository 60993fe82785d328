//! The names of items, raters and clusters, however each is spelled.

use std::borrow::Cow;

use tacit_base::text::spelling::{is_invisible, unpadded};
use tacit_items::item_table::ID_JOINT;
use unicode_normalization::UnicodeNormalization;

use crate::tabular::frame::{DataFrame, FrameColumn};
use crate::tabular::{Interner, without_point_zero};

/// What each row is of. Rows with nothing in the columns are of [`RowIds::NONE`].
pub struct RowIds<'a> {
    pub names: Cow<'a, Interner>,
    pub of_row: Cow<'a, [u32]>,
}

impl<'a> RowIds<'a> {
    pub const NONE: u32 = 0;

    /// With no columns, the rows are numbered from 1.
    pub fn from_columns(frame: &'a DataFrame, columns: &[usize]) -> Self {
        if let [only] = *columns
            && frame.columns[only].values().all(|cell| canonical(cell).len() == cell.len() && cell.is_ascii())
        {
            let column = &frame.columns[only];
            return Self { names: Cow::Borrowed(column.names()), of_row: column.codes().into() };
        }

        let mut names = Interner::default();
        names.intern("");
        let of_row = match columns {
            [] => (1..=frame.rows()).map(|number| names.intern(&number.to_string())).collect(),
            [only] => {
                let column = &frame.columns[*only];
                let ids = column.by_code(|cell| names.intern(&canonical(cell)));
                column.codes().iter().map(|&code| ids[code as usize]).collect()
            }
            several => (0..frame.rows()).map(|row| names.intern(&joined(frame, several, row))).collect(),
        };
        Self { names: Cow::Owned(names), of_row }
    }

    pub fn len(&self) -> usize {
        self.names.len() - 1
    }

    /// Whether two rows are of one.
    pub fn repeat(&self) -> bool {
        self.of_row.iter().filter(|&&id| id != Self::NONE).count() > self.len()
    }

    /// Two rows of one id whose filled cells differ.
    pub fn difference_in(&self, column: &FrameColumn) -> Option<(usize, usize)> {
        let codes = column.codes();
        let mut first = vec![None; self.names.len()];
        let mut filled = (0..codes.len())
            .filter(|&row| codes[row] != FrameColumn::EMPTY && self.of_row[row] != Self::NONE);
        filled.find_map(|row| {
            let earlier: usize = *first[self.of_row[row] as usize].get_or_insert(row);
            (codes[earlier] != codes[row]).then_some((earlier, row))
        })
    }

    /// How far beyond chance a row has the cell of its id's row before. Near 0 for what is not about the id.
    pub fn agreement_in(&self, column: &FrameColumn) -> f64 {
        let mut latest = vec![FrameColumn::EMPTY; self.names.len()];
        let mut pairs = 0.0;
        let mut equal = 0.0;
        for (&id, &code) in
            self.of_row.iter().zip(column.codes()).filter(|(_, code)| **code != FrameColumn::EMPTY)
        {
            let earlier = std::mem::replace(&mut latest[id as usize], code);
            pairs += f64::from(earlier != FrameColumn::EMPTY);
            equal += f64::from(earlier == code);
        }

        let filled = column.filled() as f64;
        let chance: f64 = column.tally().iter().map(|&(_, count)| (count as f64 / filled).powi(2)).sum();
        (equal / pairs - chance) / (1.0 - chance)
    }
}

/// The first entry that has the same pair of numbers as an earlier one, after that earlier one.
/// Sorting takes a fraction of the time and memory that a set of pairs would.
pub fn repeated_pair(outer: &[u32], inner: &[u32]) -> Option<(usize, usize)> {
    // Most tables come in order, and then there is nothing to sort or to hold.
    let order = (!outer.is_sorted()).then(|| {
        let mut order: Vec<u32> = (0..outer.len() as u32).collect();
        order.sort_by_key(|&entry| outer[entry as usize]);
        order
    });
    let entries = (0..outer.len()).map(|at| order.as_ref().map_or(at, |order| order[at] as usize));
    let mut latest = vec![None; inner.iter().max().map_or(0, |&most| most as usize + 1)];
    let repeats = entries.filter_map(|entry| {
        let (earlier, its_outer) = latest[inner[entry] as usize].replace((entry, outer[entry]))?;
        (its_outer == outer[entry]).then_some((earlier, entry))
    });
    repeats.min_by_key(|&(_, entry)| entry)
}

/// Equal for names that differ only in the zeros that a spreadsheet drops.
pub fn loose(id: &str) -> Cow<'_, str> {
    if id.contains(ID_JOINT) {
        return id.split(ID_JOINT).map(unpadded).collect::<Vec<_>>().join(ID_JOINT).into();
    }
    unpadded(id).into()
}

pub fn canonical(name: &str) -> Cow<'_, str> {
    if name.is_ascii() {
        return without_point_zero(name).into();
    }
    name.nfc().filter(|&c| !is_invisible(c)).map(|c| if c == '\u{a0}' { ' ' } else { c }).collect()
}

fn joined(frame: &DataFrame, columns: &[usize], row: usize) -> String {
    let parts: Vec<_> = columns.iter().map(|&at| canonical(frame.columns[at].cell(row))).collect();
    if parts.iter().all(|part| part.is_empty()) { String::new() } else { parts.join(ID_JOINT) }
}
