//! A header, wherever it is, and the rows under it.

use tacit_base::error::{Error, Message, Result};
use tacit_base::text::words::{first_few, quoted};

use super::delimited::NO_SEPARATOR;
use super::document::{TabularFile, TabularSheet};
use super::heading::{ColumnSpec, columns_named};
use super::row::Row;

/// How many rows that hold something are searched for the header.
const HEAD_ROWS: usize = 50;

pub struct Table<'a> {
    pub sheet: TabularSheet<'a>,
    pub header: Row,
    /// The rows above the header.
    titles: usize,
    /// How many of the wanted columns the header has.
    matches: usize,
    /// Whether the first rows under the header all have as many cells as it has.
    is_regular: bool,
}

impl<'a> Table<'a> {
    /// Finds the sheet, separator and row that give the most `wanted` columns. Where none has any,
    /// the header is the first row of full width.
    pub fn find(document: &'a TabularFile, wanted: &[ColumnSpec]) -> Result<Self> {
        let mut tables = Self::find_all(document, wanted)?;
        if tables.len() > 1 && tables[0].matches > 0 {
            let sheets = tables.iter().filter_map(|table| table.sheet.name());
            return Err(Self::several_sheets_error(document.file_name(), sheets));
        }
        Ok(tables.swap_remove(0))
    }

    /// As [`Self::find`], followed by the other worksheets that fit as well.
    pub(super) fn find_all(document: &'a TabularFile, wanted: &[ColumnSpec]) -> Result<Vec<Self>> {
        let readings = document.readings();
        let mut tables: Vec<_> = readings.iter().filter_map(|&sheet| Self::within(sheet, wanted)).collect();
        tables.sort_by_key(|table| std::cmp::Reverse(table.likelihood()));

        let empty = || Error::invalid(format!("{} is empty.", document.file_name()));
        if tables.first().is_none_or(|table| table.matches == 0) && document.text().is_some() {
            // What stops the likeliest reading explains more than a missing column in another would.
            readings[0].rows().next().ok_or_else(empty)??;
        }
        let mut tables = tables.into_iter();
        let best = tables.next().ok_or_else(empty)?;
        let fits_as_well = |table: &Self| match best.matches {
            0 => table.header.width() == best.header.width(),
            matches => table.matches == matches,
        };
        let others: Vec<Self> =
            tables.filter(|table| table.sheet.name().is_some() && fits_as_well(table)).collect();
        Ok(std::iter::once(best).chain(others).collect())
    }

    fn within(sheet: TabularSheet<'a>, wanted: &[ColumnSpec]) -> Option<Self> {
        let searched = if sheet.has_records() { 1 } else { HEAD_ROWS };
        let head: Vec<Row> = sheet.rows().map_while(Result::ok).take(searched).collect();
        if !sheet.has_header() {
            let header = head.iter().max_by_key(|row| row.len())?.numbers();
            return Some(Self { sheet, header, titles: 0, matches: 0, is_regular: true });
        }

        let usual_width = commonest(head.iter().map(Row::width).collect());
        let first_full = head.iter().position(|row| row.width() >= usual_width)?;
        let count_matches = |(index, row): (usize, &Row)| {
            // Labels such as "question" and "answer" come back in their column, and a heading does not.
            let recurs = |&column: &usize| {
                let has_it =
                    |other: &Row| other.cell(column) == row.cell(column) && !other.cells().eq(row.cells());
                index > first_full && head[first_full..].iter().any(has_it)
            };
            wanted.iter().filter(|one| !one.candidates(row).iter().all(recurs)).count()
        };
        let matches: Vec<usize> = head.iter().enumerate().map(count_matches).collect();
        let most = *matches.iter().max()?;
        let best = || (0..head.len()).filter(|&index| matches[index] == most);

        // A title or a line of export details may hold a wanted name too, but is narrower.
        let titles = best().find(|&index| head[index].width() >= usual_width).or(best().next())?;
        let is_regular =
            head.len() > titles + 1 && head[titles..].iter().all(|row| row.len() == head[titles].len());
        Some(Self { sheet, header: head[titles].clone(), titles, matches: most, is_regular })
    }

    /// A lone name above rows with commas heads one column of prose, even if a line of it, such as
    /// "By phone, text, or letter", could pass for a header.
    fn likelihood(&self) -> (usize, bool, bool) {
        let is_credible = self.is_regular || self.titles == 0 || self.matches == 0;
        (self.matches, self.header.len() > 1 && is_credible, self.is_unsplit())
    }

    fn is_unsplit(&self) -> bool {
        self.sheet.separator() == Some(NO_SEPARATOR.into())
    }

    /// Text as a single column, whatever separators it holds.
    pub(super) fn unsplit(document: &'a TabularFile) -> Option<Self> {
        document.readings().into_iter().filter_map(|sheet| Self::within(sheet, &[])).find(Self::is_unsplit)
    }

    /// The column, if there is one. Two that are equally likely are an error, as is a chosen one that is absent.
    pub fn column(&self, wanted: &ColumnSpec, notes: &mut Vec<Message>) -> Result<Option<usize>> {
        let name = |column: usize| quoted(self.header.cell(column));
        match wanted.candidates(&self.header)[..] {
            [] if wanted.chosen.is_some() => Err(self.lacks(wanted)),
            [] => Ok(None),
            [column] => {
                let mut others = columns_named(&self.header, wanted.names);
                others.retain(|&other| other != column && wanted.chosen.is_none());
                if !others.is_empty() {
                    let file = self.sheet.file_name();
                    let others = first_few(others.into_iter().map(name));
                    notes.push(
                        format!("{file}: the column {} was read, and not {others}.", name(column)).into(),
                    );
                }
                Ok(Some(column))
            }
            ref several => {
                let columns = first_few(
                    several.iter().map(|&column| format!("{} (column {})", name(column), column + 1)),
                );
                let problem = format!("any of {columns} could be the {}. Rename the others.", wanted.name());
                Err(wanted.offering_choice(self.header_error(problem)))
            }
        }
    }

    pub fn required(&self, wanted: &ColumnSpec, notes: &mut Vec<Message>) -> Result<usize> {
        self.column(wanted, notes)?.ok_or_else(|| self.lacks(wanted))
    }

    /// The error for a column that is not there.
    pub fn lacks(&self, wanted: &ColumnSpec) -> Error {
        let name = quoted(wanted.name());
        let found = first_few(self.header.filled().map(|(_, cell)| quoted(cell)));
        let problem = format!("there is no column {name} among {found}.");
        if wanted.chosen.is_some() {
            return self.header_error(format!("{problem} Choose one of those."));
        }
        wanted.offering_choice(self.header_error(format!("{problem} Give one that name in a header row.")))
    }

    pub(super) fn several_sheets_error<'s>(file_name: &str, sheets: impl Iterator<Item = &'s str>) -> Error {
        let sheets = first_few(sheets.map(quoted));
        Error::invalid(format!(
            "{file_name}: the sheets {sheets} all have the columns. Hide the others, or save the right one by itself."
        ))
    }

    pub(crate) fn header_error(&self, problem: impl std::fmt::Display) -> Error {
        self.sheet.error(self.header.line(), problem)
    }

    /// Whether this is surely a table, and not prose with a wanted name somewhere in it.
    pub(super) fn is_unmistakable(&self) -> bool {
        self.matches > 0 && (self.titles == 0 || (self.is_regular && self.header.len() > 1))
    }

    /// Visits each row under the header. Repeats of the header, as in files that were joined, are left out.
    pub fn for_each_row(&self, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut rows = self.sheet.rows();
        let (has_header, first_name) = (self.sheet.has_header(), self.header.cell(0));
        for _ in 0..self.titles + usize::from(has_header) {
            rows.next_row()?;
        }
        while let Some(row) = rows.next_row()? {
            if row.len() > self.header.len() {
                self.refuse_extra_cells(row)?;
            }
            let is_header = has_header && row.cell(0) == first_name && row.cells().eq(self.header.cells());
            if !is_header {
                visit(row)?;
            }
        }
        Ok(())
    }

    /// In text, an extra cell means that a value was split and the rest have shifted.
    fn refuse_extra_cells(&self, row: &Row) -> Result<()> {
        let cells = row.width();
        let columns = self.header.width();
        let Some(separator) = self.sheet.separator() else { return Ok(()) };
        if cells <= columns {
            return Ok(());
        }

        let problem = format!(
            "there are {cells} cells, but the header has {columns}. Put double quotes around any value that \
             contains {separator:?}, or name the extra column."
        );
        Err(self.sheet.error(row.line(), problem))
    }
}

/// The commonest of `widths`; of equals, the largest.
fn commonest(mut widths: Vec<usize>) -> usize {
    widths.sort_unstable();
    widths.chunk_by(usize::eq).max_by_key(|same| same.len()).map_or(0, |same| same[0])
}

#[cfg(test)]
mod tests;
