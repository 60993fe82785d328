//! The visible sheets of an xlsx or ods workbook, with each cell as its owner would type it.

mod extent;

use std::io;
use std::io::{Cursor, Read as _};

use calamine::{Data, ExcelDateTime, Ods, Reader, SheetType, SheetVisible, Xlsx};
use tacit_base::disk::in_file::MEBIBYTE;
use tacit_base::text::words::grouped;
use zip::ZipArchive;

use super::row::Grid;

const MAX_UNPACKED_BYTES: u64 = 512 * MEBIBYTE;
const MAX_PARTS: usize = 10_000;
const MAX_SHEETS: usize = 250;

type WorkbookCursor<'a> = Cursor<&'a [u8]>;
/// What is wrong, as the end of a sentence that begins with the file's name.
type WorkbookError = String;

pub fn looks_like(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || is_compound_file(bytes)
}

/// The container of .xls files, and of any workbook that has a password.
fn is_compound_file(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

/// Each sheet's name and cells.
pub fn read(bytes: &[u8]) -> Result<Vec<(String, Grid)>, WorkbookError> {
    if is_compound_file(bytes) {
        return Err(
            "this is an old Office file, or one with a password. Save it as .xlsx or CSV, with no password."
                .into(),
        );
    }

    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    // Survey tools hand out their CSV in one.
    if archive.index_for_name("[Content_Types].xml").or(archive.index_for_name("content.xml")).is_none() {
        return Err(
            "this is a zip archive, and not a readable workbook. Unpack it, and name the file inside.".into(),
        );
    }

    check_unpacked_size(&mut archive, MAX_UNPACKED_BYTES)?;
    if let Ok(mut part) = archive.by_name("content.xml") {
        let mut content = String::new();
        part.read_to_string(&mut content).map_err(unreadable)?;
        let extent = extent::of_ods(&content);
        if extent.cells > Grid::MAX_CELLS || extent.bytes > Grid::MAX_BYTES {
            return Err(Grid::too_large());
        }

        read_sheets(bytes, read_ods_sheet)
    } else {
        read_sheets(bytes, read_xlsx_sheet)
    }
}

fn unreadable(error: impl std::fmt::Display) -> WorkbookError {
    format!("this is not a readable workbook ({error}). Save it again as .xlsx, CSV or plain text.")
}

/// Also unpacks and counts, because the sizes that an archive declares can be false.
fn check_unpacked_size(archive: &mut ZipArchive<WorkbookCursor>, limit: u64) -> Result<(), WorkbookError> {
    if archive.len() > MAX_PARTS {
        return Err(format!("it has more than {} parts. Save the sheet as CSV.", grouped(MAX_PARTS)));
    }
    let mut left = limit;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        let declared = part.size();
        left = left.checked_sub(declared).ok_or_else(|| {
            format!("it unpacks to more than {} MiB. Save the sheet as CSV.", limit / MEBIBYTE)
        })?;
        if io::copy(&mut part.take(declared + 1), &mut io::sink()).map_err(unreadable)? > declared {
            return Err(unreadable("a part is larger than it declares"));
        }
    }
    Ok(())
}

fn read_sheets<'a, Book: Reader<WorkbookCursor<'a>, Error: std::fmt::Display>>(
    bytes: &'a [u8],
    read_sheet: fn(&mut Book, &str) -> Result<Grid, WorkbookError>,
) -> Result<Vec<(String, Grid)>, WorkbookError> {
    let mut book = Book::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut sheets = book.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);

    if sheets.len() > MAX_SHEETS {
        return Err(format!(
            "it shows more than {MAX_SHEETS} sheets. Hide some, or save the right one by itself."
        ));
    }

    let mut cells = 0;
    let mut bytes = 0;
    let mut grids = Vec::new();
    for sheet in sheets {
        let grid = read_sheet(&mut book, &sheet.name)?;
        cells += grid.cells();
        bytes += grid.bytes();
        if cells > Grid::MAX_CELLS || bytes > Grid::MAX_BYTES {
            return Err(Grid::too_large());
        }
        grids.push((sheet.name, grid));
    }
    Ok(grids)
}

/// Cell by cell, so that one stray cell in a far corner costs one row and not the whole rectangle.
fn read_xlsx_sheet(book: &mut Xlsx<WorkbookCursor>, name: &str) -> Result<Grid, WorkbookError> {
    let mut grid = Grid::default();
    let mut cells = book.worksheet_cells_reader(name).map_err(unreadable)?;
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        let (row, column) = cell.get_position();
        push(&mut grid, row as usize, column as usize, &cell.get_value().clone().into())?;
    }
    Ok(grid)
}

fn read_ods_sheet(book: &mut Ods<WorkbookCursor>, name: &str) -> Result<Grid, WorkbookError> {
    let mut grid = Grid::default();
    let range = book.worksheet_range(name).map_err(unreadable)?;
    let (top, left) = range.start().unwrap_or_default();
    for (row, column, value) in range.used_cells() {
        push(&mut grid, top as usize + row, left as usize + column, value)?;
    }
    Ok(grid)
}

fn push(grid: &mut Grid, row: usize, column: usize, value: &Data) -> Result<(), WorkbookError> {
    let text = match value {
        Data::Empty => return Ok(()),
        Data::Bool(true) => "TRUE".to_owned(),
        Data::Bool(false) => "FALSE".to_owned(),
        // Spreadsheets show fifteen digits, which hides the error in a sum such as 0.1 + 0.2.
        Data::Float(number) if number.fract() != 0.0 => {
            format!("{number:.14e}").parse().unwrap_or(*number).to_string()
        }
        Data::DateTime(moment) if moment.is_datetime() => iso_date(moment),
        other => other.to_string(),
    };
    grid.push(row + 1, column, &text).ok_or_else(Grid::too_large)
}

fn iso_date(moment: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    if (hour, minute, second) == (0, 0, 0) {
        date
    } else {
        format!("{date} {hour:02}:{minute:02}:{second:02}")
    }
}

#[cfg(test)]
mod tests;
