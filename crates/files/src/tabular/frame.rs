//! A whole table in memory, by column, so that questions about a column's values are quick to answer.

mod filling;
mod nesting;
mod recent_cells;

use std::fmt::Display;

use tacit_base::error::ambiguity::Ambiguity;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::{first_few, grouped, quoted};
use tacit_items::item_table::{FORMAT, ItemTable, TableRow};

use super::heading::plain_name;
use super::{ColumnSpec, Dialect, Interner, Table, TabularFile, WithNotes};

const MAX_CELLS: usize = 200_000_000;

/// A frame, after the name of its worksheet if it is one.
pub type NamedFrame = (Option<String>, DataFrame);

#[derive(Debug, Default)]
pub struct DataFrame {
    pub file_name: String,
    pub columns: Vec<FrameColumn>,
    /// The sheets or files that the rows come from.
    sources: Vec<FrameSource>,
    /// For each row, its source and its line there.
    places: Vec<(u32, u32)>,
}

#[derive(Clone, Debug)]
struct FrameSource {
    title: String,
    /// "line" or "row".
    line_noun: &'static str,
}

#[derive(Debug)]
pub struct FrameColumn {
    /// As in the header, so it may be empty or another's too.
    pub name: String,
    /// Its cells are JSON, whose parts have columns of their own.
    pub is_unnested: bool,
    values: Interner,
    codes: Vec<u32>,
}

impl DataFrame {
    /// A frame for each sheet that fits.
    pub(crate) fn read_sheets(
        file_name: &str,
        bytes: &[u8],
        dialect: Dialect,
        wanted: &[ColumnSpec],
    ) -> Result<WithNotes<Vec<NamedFrame>>> {
        let WithNotes { value: document, mut notes } = TabularFile::open_as(file_name, bytes, Some(dialect))?;
        let mut tables = Table::find_all(&document, wanted)?;

        // A codebook may have as many of the names, but not the first, which is the item's.
        let has_first =
            |table: &Table| wanted.first().is_some_and(|it| !it.candidates(&table.header).is_empty());
        if tables.iter().any(has_first) {
            tables.retain(has_first);
        }

        let is_unread = |name: &&str| tables.iter().all(|table| table.sheet.name() != Some(name));
        let unread: Vec<&str> = document.sheet_names().filter(is_unread).collect();
        if let Some(first) = tables[0].sheet.name()
            && !unread.is_empty()
        {
            let first = quoted(first);
            let unread = first_few(unread.into_iter().map(quoted));
            notes.push(format!("{file_name}: the sheet {first} was read, and not {unread}.").into());
        }

        let sheet = |table: &Table| Ok((table.sheet.name().map(str::to_owned), Self::from_table(table)?));
        Ok(WithNotes { value: tables.iter().map(sheet).collect::<Result<_>>()?, notes })
    }

    /// One frame under another, with their names in a last column called `heading`. Columns are matched by name, or
    /// by place in frames of one width where that name is in no other.
    pub fn stack(parts: Vec<(String, Self)>, heading: &str) -> Result<Self> {
        let mut files: Vec<String> = parts.iter().map(|(_, part)| part.file_name.clone()).collect();
        files.dedup();
        let mut whole = Self { file_name: first_few(files), ..Self::default() };
        let mut origin = FrameColumn::named(heading);

        for (name, part) in parts {
            let names = part.plain_names();
            let start = whole.rows();
            let known = whole.plain_names();
            let width = whole.columns.len();
            for (at, column) in part.columns.iter().enumerate() {
                let is_open = |place: &usize| whole.columns[*place].codes.len() == start;
                let by_name = (0..width).filter(is_open).find(|&place| known[place] == names[at]);
                let by_place = (names.len() == width && !names.contains(&known[at])).then_some(at);
                let place = by_name.or(by_place.filter(is_open)).unwrap_or(whole.columns.len());
                check_size(&whole.file_name, whole.columns.len().max(place + 1), start + part.rows())?;
                if place == whole.columns.len() {
                    whole.columns.push(FrameColumn::empty(&column.name, start));
                }
                whole.columns[place].extend(column.cells());
            }

            let first_source = whole.sources.len() as u32;
            whole.places.extend(part.places.iter().map(|&(source, line)| (first_source + source, line)));
            whole.sources.extend(part.sources);
            whole.columns.iter_mut().for_each(|column| column.codes.resize(whole.places.len(), 0));
            origin.extend((start..whole.rows()).map(|_| &name));
        }

        whole.columns.push(origin);
        Ok(whole)
    }

    /// The same columns with these rows, which may repeat.
    pub(crate) fn with_rows(&self, rows: &[usize]) -> Result<Self> {
        check_size(&self.file_name, self.columns.len(), rows.len())?;
        let part = |column: &FrameColumn| FrameColumn {
            is_unnested: column.is_unnested,
            ..column.mapped(&column.name, rows.iter().copied(), |code| column.value(code))
        };
        Ok(Self {
            file_name: self.file_name.clone(),
            columns: self.columns.iter().map(part).collect(),
            sources: self.sources.clone(),
            places: rows.iter().map(|&row| self.places[row]).collect(),
        })
    }

    /// A row for each row and each of the columns `stacked`. Their names go into a new column `heading`, and their
    /// cells into another called `cells`.
    pub(crate) fn melted(&self, stacked: &[usize], heading: &str, cells: &str) -> Result<Self> {
        let places =
            || (0..self.rows()).flat_map(|row| stacked.iter().map(move |&at| (row, &self.columns[at])));
        let mut long = self.with_rows(&Vec::from_iter(places().map(|(row, _)| row)))?;

        let kept = long.columns.into_iter().enumerate().filter(|(at, _)| !stacked.contains(at));
        long.columns = kept.map(|(_, column)| column).collect();
        long.columns.push(FrameColumn::from_cells(heading, places().map(|(_, column)| &column.name)));
        long.columns.push(FrameColumn::from_cells(cells, places().map(|(row, column)| column.cell(row))));
        Ok(long)
    }

    /// The same rows with this column alone.
    pub fn only(&self, at: usize) -> Self {
        let column = &self.columns[at];
        let sources = self.sources.clone();
        let places = self.places.clone();
        let columns = vec![column.mapped(&column.name, 0..self.rows(), |code| column.value(code))];
        Self { file_name: self.file_name.clone(), columns, sources, places }
    }

    pub fn retain(&mut self, keep: impl Fn(&Self, usize) -> bool) -> Result<()> {
        let rows: Vec<usize> = (0..self.rows()).filter(|&row| keep(self, row)).collect();
        if rows.len() < self.rows() {
            *self = self.with_rows(&rows)?;
        }
        Ok(())
    }

    pub fn rows(&self) -> usize {
        self.places.len()
    }

    /// The column with exactly this name.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name == name)
    }

    /// The column that a user means by `name`, if there is one.
    pub fn find(&self, name: &str) -> Option<usize> {
        let plain = plain_name(name);
        let is_alike = |column: &FrameColumn| !plain.is_empty() && plain_name(&column.name) == plain;
        self.position(name.trim()).or_else(|| self.columns.iter().position(is_alike))
    }

    pub fn require(&self, name: &str) -> Result<usize> {
        self.find(name).ok_or_else(|| {
            let name = quoted(name);
            let all = self.names(0..self.columns.len());
            self.error(format!("there is no column {name} among {all}. Choose one of those."))
        })
    }

    /// For a message.
    pub fn names(&self, columns: impl IntoIterator<Item = usize>) -> String {
        first_few(columns.into_iter().map(|column| quoted(&self.columns[column].name)))
    }

    /// "line 3" or "row 3".
    pub(crate) fn line_name(&self, row: usize) -> String {
        let (source, line) = self.places[row];
        format!("{} {line}", self.sources[source as usize].line_noun)
    }

    /// The file, the sheet and the line.
    pub fn place(&self, row: usize) -> String {
        format!("{}, {}", self.sources[self.places[row].0 as usize].title, self.line_name(row))
    }

    pub fn error(&self, problem: impl Display) -> Error {
        Error::invalid(format!("{}: {problem}", self.file_name))
    }

    pub fn row_error(&self, row: usize, problem: impl Display) -> Error {
        Error::invalid(format!("{}: {problem}", self.place(row)))
    }

    /// The same error, with the place of `row` before its problem.
    pub(super) fn at_row(&self, row: usize, error: Error) -> Error {
        error.map_problem(|problem| format!("{}: {problem}", self.place(row)))
    }

    pub fn ambiguity(&self, problem: impl Display) -> Ambiguity {
        Ambiguity::new(format!("{}: {problem}", self.file_name))
    }

    pub fn row_ambiguity(&self, row: usize, problem: impl Display) -> Ambiguity {
        Ambiguity::new(format!("{}: {problem}", self.place(row)))
    }

    /// As it is stored.
    pub fn to_item_table(&self) -> ItemTable {
        let row = |row: usize| TableRow {
            place: self.line_name(row),
            cells: self.columns.iter().map(|column| column.cell(row).to_owned()).collect(),
        };
        ItemTable {
            format: FORMAT,
            file: self.file_name.clone(),
            columns: self.columns.iter().map(|column| column.name.clone()).collect(),
            rows: (0..self.rows()).map(row).collect(),
            places_in_whole: Vec::new(),
        }
    }

    pub fn of_item_table(table: &ItemTable) -> Self {
        let is_of_sheet = table.rows.first().is_some_and(|row| row.place.starts_with("row"));
        let line = |row: &TableRow| row.place.split_once(' ').and_then(|(_, line)| line.parse().ok());
        let column = |(at, name): (usize, &String)| FrameColumn::from_cells(name, table.cells(at));
        Self {
            file_name: table.file.clone(),
            columns: table.columns.iter().enumerate().map(column).collect(),
            sources: vec![FrameSource {
                title: table.file.clone(),
                line_noun: if is_of_sheet { "row" } else { "line" },
            }],
            places: table.rows.iter().map(|row| (0, line(row).unwrap_or(0))).collect(),
        }
    }

    fn plain_names(&self) -> Vec<String> {
        self.columns.iter().map(|column| plain_name(&column.name)).collect()
    }
}

fn check_size(file_name: &str, columns: usize, rows: usize) -> Result<()> {
    if columns.saturating_mul(rows) <= MAX_CELLS {
        return Ok(());
    }
    let most = grouped(MAX_CELLS);
    Err(Error::invalid(format!("{file_name} has more than {most} cells. Keep the columns that are needed.")))
}

impl FrameColumn {
    /// The code of an empty cell.
    pub(crate) const EMPTY: u32 = 0;

    pub(crate) fn from_cells(name: &str, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut column = Self::named(name);
        column.extend(cells);
        column
    }

    fn named(name: &str) -> Self {
        Self::empty(name, 0)
    }

    fn empty(name: &str, rows: usize) -> Self {
        let mut values = Interner::default();
        values.intern("");
        Self { name: name.to_owned(), is_unnested: false, values, codes: vec![Self::EMPTY; rows] }
    }

    /// A column with, for each of `rows`, the text that `text` gives for its code here.
    fn mapped<'a>(
        &self,
        name: &str,
        rows: impl Iterator<Item = usize>,
        text: impl Fn(u32) -> &'a str,
    ) -> Self {
        let mut column = Self::named(name);
        let mut codes = vec![None; self.values.len()];
        for code in rows.map(|row| self.codes[row]) {
            let new = codes[code as usize].get_or_insert_with(|| column.values.intern(text(code)));
            column.codes.push(*new);
        }
        column
    }

    fn extend(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.codes.extend(cells.into_iter().map(|cell| self.values.intern(cell.as_ref())));
    }

    pub fn cell(&self, row: usize) -> &str {
        self.value(self.codes[row])
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.codes.iter().map(|&code| self.value(code))
    }

    /// For each row, a number that is the same for equal cells.
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// By code, the different cells.
    pub fn names(&self) -> &Interner {
        &self.values
    }

    pub fn value(&self, code: u32) -> &str {
        self.values.name(code)
    }

    /// What `read` makes of each different cell, by its code.
    pub(crate) fn by_code<T>(&self, read: impl FnMut(&str) -> T) -> Vec<T> {
        self.values.iter().map(read).collect()
    }

    /// The different cells but the empty one, in order of first appearance.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.values.iter().skip(1)
    }

    /// Each of [`Self::values`], with how many rows have it.
    pub fn tally(&self) -> Vec<(&str, usize)> {
        let mut counts = vec![0; self.values.len()];
        self.codes.iter().for_each(|&code| counts[code as usize] += 1);
        self.values.iter().zip(counts).skip(1).collect()
    }

    pub fn distinct(&self) -> usize {
        self.values.len() - 1
    }

    pub fn filled(&self) -> usize {
        self.codes.iter().filter(|&&code| code != Self::EMPTY).count()
    }
}
