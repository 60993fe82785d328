//! The votes of each layout, while their cells are not yet labels.

use std::borrow::Cow;

use tacit_base::error::{Error, Result};
use tacit_base::text::spelling;
use tacit_base::text::spelling::{key, lists};
use tacit_base::text::words::{grouped, quoted};

use crate::tabular::Interner;
use crate::tabular::frame::{DataFrame, FrameColumn};
use crate::tabular::heading::last_part;
use crate::tabular::ratings::ids::{RowIds, canonical};
use crate::tabular::ratings::labels::people::DistinctCell;
use crate::tabular::ratings::{ColumnRoles, RatingsLayout, RatingsOptions};

const MAX_RATINGS: usize = 20_000_000;

/// One entry of `item`, `rater`, `cell` and `row` for each vote. The name at [`RowIds::NONE`] is empty.
#[derive(Default)]
pub struct RawVotes<'a> {
    pub item: Vec<u32>,
    pub rater: Vec<u32>,
    pub cell: Vec<u32>,
    pub row: Vec<u32>,
    pub items: Cow<'a, Interner>,
    /// `None` where the table names no raters.
    pub raters: Option<Cow<'a, Interner>>,
    pub cells: Interner,
    /// Cells with nothing in them, which are no votes.
    pub empty: usize,
}

impl<'a> RawVotes<'a> {
    pub fn from_frame(frame: &'a DataFrame, roles: &ColumnRoles, options: &RatingsOptions) -> Result<Self> {
        let mut votes = Self::default();
        let items = RowIds::from_columns(frame, &roles.item);
        match roles.layout {
            RatingsLayout::Wide => {
                votes.raters =
                    Some(votes.add_grid(frame, &roles.cells, |row, column| (items.of_row[row], column))?);
            }
            RatingsLayout::RatersInRows => {
                let raters = RowIds::from_columns(frame, roles.rater.as_slice());
                votes.items =
                    votes.add_grid(frame, &roles.cells, |row, column| (column, raters.of_row[row]))?;
                votes.raters = Some(raters.names);
                return Ok(votes);
            }
            RatingsLayout::Counts => votes.add_counts(frame, roles, &items)?,
            RatingsLayout::VoteLists => votes.add_lists(frame, roles, &items, options)?,
            RatingsLayout::Long | RatingsLayout::SheetPerRater => {
                let raters = roles.rater.map(|rater| RowIds::from_columns(frame, &[rater]));
                let rater = |row: usize| raters.as_ref().map_or(0, |raters| raters.of_row[row]);
                votes.add_grid(frame, &roles.cells, |row, _| (items.of_row[row], rater(row)))?;
                votes.raters = raters.map(|raters| raters.names);
            }
        }
        votes.items = items.names;
        Ok(votes)
    }

    /// A vote for each filled cell of `columns`, whose names are returned. `whose` gives the item and the rater.
    fn add_grid(
        &mut self,
        frame: &DataFrame,
        columns: &[usize],
        whose: impl Fn(usize, u32) -> (u32, u32),
    ) -> Result<Cow<'a, Interner>> {
        let mut names = Interner::default();
        names.intern("");

        let mut grid = Vec::new();
        for column in columns.iter().map(|&at| &frame.columns[at]) {
            let cells = column.by_code(|cell| self.cells.intern(cell));
            grid.push((names.intern(&canonical(&column.name)), column.codes(), cells));
        }

        let votes = columns.iter().map(|&at| frame.columns[at].filled()).sum::<usize>().min(MAX_RATINGS);
        for entries in [&mut self.item, &mut self.rater, &mut self.cell, &mut self.row] {
            entries.reserve(votes);
        }
        for row in 0..frame.rows() {
            for (name, codes, cells) in &grid {
                match codes[row] {
                    FrameColumn::EMPTY => self.empty += 1,
                    code => self.add(frame, row, whose(row, *name), cells[code as usize])?,
                }
            }
        }
        Ok(Cow::Owned(names))
    }

    fn add_counts(&mut self, frame: &DataFrame, roles: &ColumnRoles, items: &RowIds) -> Result<()> {
        for row in 0..frame.rows() {
            let mut add = |label: &str, count: &str| {
                let whole =
                    if spelling::is_missing(count, false) { Ok(0) } else { key(count).parse::<usize>() };
                let problem = || format!("{} is no count of votes. Give whole numbers.", quoted(count));
                let whole = whole.map_err(|_| frame.row_error(row, problem()))?;
                let cell = self.cells.intern(label);
                (0..whole).try_for_each(|_| self.add(frame, row, (items.of_row[row], 0), cell))
            };
            for column in roles.cells.iter().map(|&at| &frame.columns[at]) {
                let name = column.name.as_str();
                let cell = column.cell(row);
                match (roles.count, lists::members(cell)) {
                    (Some(count), _) => add(cell, frame.columns[count].cell(row))?,
                    (None, Some(counts)) => (0..)
                        .zip(counts)
                        .try_for_each(|(place, count): (u32, _)| add(&place.to_string(), &count))?,
                    (None, None) if name.ends_with(char::is_numeric) => add(name, cell)?,
                    (None, None) => add(last_part(name), cell)?,
                }
            }
        }
        Ok(())
    }

    fn add_lists(
        &mut self,
        frame: &DataFrame,
        roles: &ColumnRoles,
        items: &RowIds,
        options: &RatingsOptions,
    ) -> Result<()> {
        let lists_of = |at: usize| {
            let column = &frame.columns[at];
            let is_bare = |cell: &&str| lists::members(cell).is_none();
            let has =
                |&separator: &&str| column.values().filter(is_bare).any(|cell| cell.contains(separator));
            let usual = lists::SEPARATORS
                .into_iter()
                .filter(|it| options.set_separator.as_deref() != Some(it))
                .find(has);
            let split =
                |cell: &str| cell.split(usual.unwrap_or("\n")).map(|vote| vote.trim().to_owned()).collect();
            (column.codes(), column.by_code(|cell| lists::members(cell).unwrap_or_else(|| split(cell))))
        };

        let (codes, lists) = lists_of(roles.cells[0]);
        let who = roles.rater.map(lists_of);
        let mut raters = Interner::default();
        raters.intern("");

        for (row, list) in codes.iter().map(|&code| &lists[code as usize]).enumerate() {
            let names = who.as_ref().map(|(codes, lists)| &lists[codes[row] as usize]);
            if names.is_some_and(|names| names.len() != list.len()) {
                return Err(frame.row_error(
                    row,
                    "the lists of votes and of raters differ in length. Give each vote its rater.",
                ));
            }
            for (place, vote) in list.iter().enumerate() {
                let rater = names.map_or(0, |names| raters.intern(&canonical(&names[place])));
                let cell = self.cells.intern(vote);
                self.add(frame, row, (items.of_row[row], rater), cell)?;
            }
        }

        self.raters = who.map(|_| Cow::Owned(raters));
        Ok(())
    }

    #[inline(always)]
    fn add(&mut self, frame: &DataFrame, row: usize, (item, rater): (u32, u32), cell: u32) -> Result<()> {
        if self.row.len() == MAX_RATINGS {
            return Err(too_many(frame, row));
        }
        self.item.push(item);
        self.rater.push(rater);
        self.cell.push(cell);
        self.row.push(row as u32);
        Ok(())
    }

    /// How each different cell is used.
    pub fn uses(&self) -> Vec<DistinctCell<'_>> {
        let unused = |cell| DistinctCell {
            cell,
            count: 0,
            first_row: 0,
            is_one_raters: self.raters.as_ref().is_some_and(|it| it.len() > 2),
        };
        let mut uses: Vec<DistinctCell> = self.cells.iter().map(unused).collect();
        let mut first_raters = vec![0; uses.len()];

        for ((&cell, &rater), &row) in self.cell.iter().zip(&self.rater).zip(&self.row) {
            let used = &mut uses[cell as usize];
            let first_rater = &mut first_raters[cell as usize];
            if used.count == 0 {
                used.first_row = row as usize;
                *first_rater = rater;
            }
            used.count += 1;
            used.is_one_raters &= rater == *first_rater;
        }
        uses
    }

    /// Keeps the votes whose cell `keep` accepts, and counts the others.
    pub fn retain(&mut self, keep: impl Fn(u32) -> bool) -> usize {
        if self.cell.iter().all(|&cell| keep(cell)) {
            return 0;
        }
        let flags: Vec<bool> = self.cell.iter().map(|&cell| keep(cell)).collect();
        for entries in [&mut self.item, &mut self.rater, &mut self.cell, &mut self.row] {
            let mut flags = flags.iter();
            entries.retain(|_| flags.next() == Some(&true));
        }
        flags.len() - self.row.len()
    }
}

#[cold]
fn too_many(frame: &DataFrame, row: usize) -> Error {
    frame.row_error(row, format!("there are more than {} ratings. Split the table.", grouped(MAX_RATINGS)))
}
