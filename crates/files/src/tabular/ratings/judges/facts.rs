//! What a table tells of its items besides their labels.

use tacit_base::error::Result;
use tacit_base::text::spelling;

use super::matching;
use crate::tabular::Interner;
use crate::tabular::frame::{DataFrame, FrameColumn};
use crate::tabular::ratings::{ParsedRatings, RatingsOptions};

#[derive(Default)]
pub struct ItemFacts {
    pub groups: Option<ItemColumn>,
    pub systems: Option<ItemColumn>,
    /// Of each item.
    pub lengths: Option<Vec<Option<f64>>>,
}

/// A name for each item that has one. Names that differ only in their case or spacing are one.
pub struct ItemColumn {
    pub heading: String,
    pub names: Interner,
    pub of_item: Vec<Option<u32>>,
}

impl ItemFacts {
    /// From the columns among the ratings that `options` name.
    pub(super) fn beside(ratings: &ParsedRatings, options: &RatingsOptions) -> Result<Self> {
        let mut facts = Self::default();
        for name in options.facts().into_iter().flatten() {
            let matched = matching::beside(ratings, name)?;
            facts.add_missing(&matched.frame, &matched.row_of_item, options);
        }
        Ok(facts)
    }

    /// Takes from another table the columns that have not been found yet.
    pub(super) fn add_missing(
        &mut self,
        frame: &DataFrame,
        row_of_item: &[Option<usize>],
        options: &RatingsOptions,
    ) {
        let [groups, systems, texts] = options.facts().map(|name| Some(&frame.columns[frame.find(name?)?]));
        for (fact, column) in [(&mut self.groups, groups), (&mut self.systems, systems)] {
            if let (None, Some(column)) = (&fact, column) {
                *fact = Some(ItemColumn::new(column, row_of_item));
            }
        }
        if let (None, Some(column)) = (&self.lengths, texts) {
            let lengths = lengths(column);
            self.lengths =
                Some(row_of_item.iter().map(|&row| lengths[column.codes()[row?] as usize]).collect());
        }
    }
}

impl ItemColumn {
    pub(super) fn new(column: &FrameColumn, row_of_item: &[Option<usize>]) -> Self {
        let (mut names, mut keys) = (Interner::default(), Interner::default());
        let mut by_code = vec![None; column.names().len()];
        let mut number = |code: u32| {
            let number = *by_code[code as usize]
                .get_or_insert_with(|| keys.intern(&spelling::key(column.value(code))));
            if number as usize == names.len() {
                names.intern(column.value(code));
            }
            number
        };

        let codes = row_of_item
            .iter()
            .map(|&row| Some(column.codes()[row?]).filter(|&code| code != FrameColumn::EMPTY));
        let of_item = codes.map(|code| code.map(&mut number)).collect();
        Self { heading: column.name.clone(), names, of_item }
    }
}

/// By code, a column's numbers if it mostly has those, and otherwise its texts' lengths.
pub fn lengths(column: &FrameColumn) -> Vec<Option<f64>> {
    // No length has three decimals, so a comma there marks thousands.
    let is_grouped = |cell: &str| cell.split(',').skip(1).all(|digits| digits.len() == 3);
    let number = |cell: &str| {
        spelling::value(&spelling::key(&if is_grouped(cell) {
            cell.replace(',', "")
        } else {
            cell.to_owned()
        }))
    };
    let numbers = column.by_code(|cell| number(cell).filter(|&length| length >= 0.0));

    let count = column.codes().iter().filter(|&&code| numbers[code as usize].is_some()).count();
    let texts = text_lengths(column);
    let filled = column.codes().iter().filter(|&&code| texts[code as usize].is_some()).count();
    if count * 2 > filled { numbers } else { texts }
}

/// By code, a cell's number of characters.
pub fn text_lengths(column: &FrameColumn) -> Vec<Option<f64>> {
    column.by_code(|cell| (!spelling::is_missing(cell, false)).then(|| cell.chars().count() as f64))
}
