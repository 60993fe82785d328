//! A workbook of one sheet. Its rows wait in a nameless temporary file, so memory stays flat.

use std::fs::File;
use std::io::Seek;

use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};
use tacit_base::disk::in_file::temporary_file;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::quoted;

use super::OutputCell;

pub const ROWS: u32 = 1_048_576;
pub const COLUMNS: usize = 16_384;
pub const CELL_LENGTH: usize = 32_767;
/// In characters.
const NARROWEST: usize = 8;
const WIDEST: usize = 56;

pub struct Spreadsheet {
    workbook: Workbook,
    sheet: Worksheet,
    rows: u32,
    /// The longest text so far in each column.
    widths: Vec<usize>,
}

impl Spreadsheet {
    pub fn new(columns: usize) -> Result<Self> {
        if columns > COLUMNS {
            return Err(beyond(&format!("{COLUMNS} columns")));
        }
        let mut workbook = Workbook::new();
        let mut sheet = workbook.new_worksheet_with_constant_memory().map_err(Error::internal)?;
        let header = sheet.set_row_format(0, &Format::new().set_bold());
        header.and_then(|sheet| sheet.set_freeze_panes(1, 0)).map_err(Error::internal)?;
        Ok(Self { workbook, sheet, rows: 0, widths: vec![NARROWEST; columns] })
    }

    pub fn row<'a>(&mut self, cells: impl Iterator<Item = OutputCell<'a>>) -> Result<()> {
        if self.rows == ROWS {
            return Err(beyond(&format!("{ROWS} rows")));
        }
        cells.zip(0..).try_for_each(|(cell, column)| self.cell(column, cell))?;
        self.rows += 1;
        Ok(())
    }

    fn cell(&mut self, column: u16, cell: OutputCell) -> Result<()> {
        let sheet = &mut self.sheet;
        let row = self.rows;
        let written = match cell {
            OutputCell::Text(text) => {
                let length = text.encode_utf16().count();
                if length > CELL_LENGTH {
                    let text = quoted(text);
                    let row = row + 1;
                    return Err(beyond(&format!(
                        "{CELL_LENGTH} characters in a cell, and {text} in row {row} has more"
                    )));
                }
                let width = &mut self.widths[usize::from(column)];
                *width = length.clamp(*width, WIDEST);
                sheet.write_string(row, column, text)
            }
            // A spreadsheet would round off the digits after the fifteenth.
            OutputCell::Integer(integer) if integer.unsigned_abs() >= 10u64.pow(15) => {
                return self.cell(column, OutputCell::Text(&integer.to_string()));
            }
            OutputCell::Integer(integer) => sheet.write_number(row, column, integer as f64),
            OutputCell::Number(number) => sheet.write_number(row, column, number),
            OutputCell::Boolean(boolean) => sheet.write_boolean(row, column, boolean),
            OutputCell::Empty => return Ok(()),
        };
        written.map(drop).map_err(Error::internal)
    }

    /// The whole workbook, ready to be read.
    pub fn finish(self) -> Result<File> {
        let mut file = temporary_file()?;
        self.save(&mut file).map_err(Error::internal)?;
        file.rewind().map_err(Error::internal)?;
        Ok(file)
    }

    fn save(mut self, file: &mut File) -> Result<(), XlsxError> {
        for (width, column) in self.widths.into_iter().zip(0..) {
            self.sheet.set_column_width(column, width as f64 + 2.0)?;
        }
        // A fixed date, so that the same data give the same bytes.
        let created = ExcelDateTime::from_ymd(2000, 1, 1)?;
        self.workbook.set_properties(&DocProperties::new().set_creation_datetime(&created));
        self.workbook.push_worksheet(self.sheet);
        self.workbook.save_to_writer(file)
    }
}

fn beyond(limit: &str) -> Error {
    Error::invalid(format!("an Excel sheet holds at most {limit}. Choose CSV or JSON Lines instead."))
}
