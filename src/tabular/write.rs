//! Writing a table that opens rightly in a spreadsheet and in pandas.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use rust_xlsxwriter::{Workbook, Worksheet};
use serde_json::Value;

use super::quoted;
use crate::error::{Error, Result};

const XLSX_ROWS: u32 = 1_048_576;
const XLSX_COLUMNS: usize = 16_384;
const XLSX_CELL_LENGTH: usize = 32_767;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Comma-separated UTF-8. Text that a spreadsheet would run as a formula gets a leading apostrophe
    #[default]
    Csv,
    /// An Excel workbook, with text exactly as typed
    Xlsx,
    /// A JSON object on each line, with text exactly as typed
    #[value(name = "jsonl")]
    #[serde(rename = "jsonl")]
    JsonLines,
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Xlsx => "xlsx",
            Self::JsonLines => "jsonl",
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Csv => "text/csv; charset=utf-8",
            Self::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            Self::JsonLines => "application/jsonl",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    Text(&'a str),
    Integer(i64),
    /// Written as empty unless it is finite.
    Number(f64),
    Boolean(bool),
    Empty,
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// Writes rows as they come, except that a workbook is held until [`Writer::finish`].
pub struct Writer<W: Write> {
    header: Vec<String>,
    sink: Sink<W>,
}

enum Sink<W: Write> {
    Csv(Box<csv::Writer<W>>),
    JsonLines(BufWriter<W>),
    Xlsx { out: W, sheet: Box<Worksheet>, next_row: u32 },
}

impl<W: Write> Writer<W> {
    pub fn new(format: Format, mut out: W, header: &[impl AsRef<str>]) -> Result<Self> {
        let sink = match format {
            Format::Csv => {
                // Without the byte-order mark, Excel garbles accents.
                out.write_all("\u{feff}".as_bytes()).map_err(failed)?;
                Sink::Csv(Box::new(csv::Writer::from_writer(out)))
            }
            Format::JsonLines => Sink::JsonLines(BufWriter::new(out)),
            Format::Xlsx if header.len() > XLSX_COLUMNS => {
                return Err(beyond_xlsx(&format!("{XLSX_COLUMNS} columns")));
            }
            Format::Xlsx => Sink::Xlsx { out, sheet: Box::default(), next_row: 0 },
        };
        let mut writer = Self { header: header.iter().map(|name| name.as_ref().to_owned()).collect(), sink };
        if format != Format::JsonLines {
            writer.row(&header.iter().map(|name| Cell::Text(name.as_ref())).collect::<Vec<_>>())?;
        }
        Ok(writer)
    }

    /// Writes one cell for each column of the header.
    pub fn row(&mut self, cells: &[Cell]) -> Result<()> {
        if cells.len() != self.header.len() {
            return Err(Error::Internal(format!(
                "a row has {} cells for {} columns",
                cells.len(),
                self.header.len()
            )));
        }
        let cells = cells.iter().map(|&cell| match cell {
            Cell::Number(number) if !number.is_finite() => Cell::Empty,
            cell => cell,
        });
        match &mut self.sink {
            Sink::Csv(out) => write_csv(out, cells).map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(error) => failed(error),
                other => Error::Internal(format!("{other:?}")),
            }),
            Sink::JsonLines(out) => {
                let object: Value =
                    self.header.iter().map(String::as_str).zip(cells.map(json_value)).collect();
                writeln!(out, "{object}").map_err(failed)
            }
            Sink::Xlsx { next_row: XLSX_ROWS, .. } => Err(beyond_xlsx(&format!("{XLSX_ROWS} rows"))),
            Sink::Xlsx { sheet, next_row, .. } => {
                let row = std::mem::replace(next_row, *next_row + 1);
                cells.zip(0..).try_for_each(|(cell, column)| write_xlsx(sheet, row, column, cell))
            }
        }
    }

    /// Completes the file, and gives back where it was written.
    pub fn finish(self) -> Result<W> {
        let mut out = match self.sink {
            Sink::Csv(out) => out.into_inner().map_err(|error| failed(error.into_error()))?,
            Sink::JsonLines(out) => out.into_inner().map_err(|error| failed(error.into_error()))?,
            Sink::Xlsx { mut out, sheet, .. } => {
                out.write_all(&workbook_bytes(*sheet).map_err(Error::internal)?).map_err(failed)?;
                out
            }
        };
        out.flush().map_err(failed)?;
        Ok(out)
    }
}

/// Keeps the I/O error, so that a caller can tell a closed pipe from a full disk.
fn failed(source: io::Error) -> Error {
    Error::File { path: "the output".into(), source: source.into() }
}

fn write_csv<'a>(
    out: &mut csv::Writer<impl Write>,
    cells: impl Iterator<Item = Cell<'a>>,
) -> csv::Result<()> {
    for cell in cells {
        let text: Cow<str> = match cell {
            Cell::Text(text) if would_run(text) => format!("'{text}").into(),
            Cell::Text(text) => text.into(),
            Cell::Empty => "".into(),
            other => json_value(other).to_string().into(),
        };
        out.write_field(text.as_bytes())?;
    }
    out.write_record(None::<&[u8]>)
}

/// Whether a spreadsheet would take `text` for a formula.
fn would_run(text: &str) -> bool {
    let is_negative_number = text
        .strip_prefix('-')
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()) && rest.parse::<f64>().is_ok());
    let opens_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    text.starts_with(['\t', '\r']) || (opens_formula && !is_negative_number)
}

fn json_value(cell: Cell) -> Value {
    match cell {
        Cell::Text(text) => text.into(),
        Cell::Integer(integer) => integer.into(),
        Cell::Number(number) => number.into(),
        Cell::Boolean(boolean) => boolean.into(),
        Cell::Empty => Value::Null,
    }
}

fn write_xlsx(sheet: &mut Worksheet, row: u32, column: u16, cell: Cell) -> Result<()> {
    let written = match cell {
        Cell::Text(text) if text.encode_utf16().count() > XLSX_CELL_LENGTH => {
            let limit = format!(
                "{XLSX_CELL_LENGTH} characters in a cell, and {} in row {} has more",
                quoted(text),
                row + 1
            );
            return Err(beyond_xlsx(&limit));
        }
        Cell::Text(text) => sheet.write_string(row, column, text),
        // A spreadsheet would round off the digits after the fifteenth.
        Cell::Integer(integer) if integer.unsigned_abs() >= 10u64.pow(15) => {
            sheet.write_string(row, column, integer.to_string())
        }
        Cell::Integer(integer) => sheet.write_number(row, column, integer as f64),
        Cell::Number(number) => sheet.write_number(row, column, number),
        Cell::Boolean(boolean) => sheet.write_boolean(row, column, boolean),
        Cell::Empty => return Ok(()),
    };
    written.map(drop).map_err(Error::internal)
}

fn beyond_xlsx(limit: &str) -> Error {
    Error::Invalid(format!("an Excel sheet holds at most {limit}. Choose CSV or JSON Lines instead."))
}

fn workbook_bytes(mut sheet: Worksheet) -> Result<Vec<u8>, rust_xlsxwriter::XlsxError> {
    use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format};
    sheet.set_row_format(0, &Format::new().set_bold())?.set_freeze_panes(1, 0)?;
    sheet.set_autofit_max_width(400).autofit();
    let mut workbook = Workbook::new();
    // A fixed date, so that the same data give the same bytes.
    workbook
        .set_properties(&DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?));
    workbook.push_worksheet(sheet);
    workbook.save_to_buffer()
}

#[cfg(test)]
mod tests;
