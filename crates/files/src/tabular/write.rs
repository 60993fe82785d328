//! Writing a table that opens rightly in a spreadsheet and in pandas.

mod xlsx;

use std::io;
use std::io::{BufWriter, Write};

use serde::{Serialize, Serializer};
use tacit_base::error::{Error, Result};

use self::xlsx::Spreadsheet;

/// A spreadsheet runs a cell that begins with one.
pub(crate) const FORMULA_MARKS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
const BUFFER_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TableFormat {
    /// Comma-separated UTF-8. Text that a spreadsheet would run as a formula gets a leading apostrophe.
    #[default]
    Csv,
    /// An Excel workbook, with text exactly as typed.
    Xlsx,
    /// A JSON object on each line, with text exactly as typed.
    #[serde(rename = "jsonl")]
    JsonLines,
    /// One JSON array of such objects.
    #[serde(skip)]
    Json,
}

impl TableFormat {
    /// In any letter case.
    pub fn from_extension(extension: &str) -> Option<Self> {
        serde_json::from_value(extension.to_lowercase().into()).ok()
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Xlsx => "xlsx",
            Self::JsonLines => "jsonl",
            Self::Json => "json",
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Csv => "text/csv; charset=utf-8",
            Self::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            Self::JsonLines => "application/jsonl",
            Self::Json => "application/json",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum OutputCell<'a> {
    Text(&'a str),
    Integer(i64),
    /// Written as empty unless it is finite.
    Number(f64),
    Boolean(bool),
    Empty,
}

impl<'a> From<&'a str> for OutputCell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl<'a, T: Into<OutputCell<'a>>> From<Option<T>> for OutputCell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// Writes rows as they come, in constant memory. A workbook reaches `W` only on [`TableWriter::finish`].
pub struct TableWriter<W: Write> {
    header: Vec<String>,
    sink: Sink<W>,
}

enum Sink<W: Write> {
    Csv(Box<csv::Writer<W>>),
    JsonLines(BufWriter<W>),
    Json { out: BufWriter<W>, is_empty: bool },
    Xlsx { out: W, sheet: Box<Spreadsheet> },
}

impl<W: Write> TableWriter<W> {
    pub fn new(format: TableFormat, mut out: W, header: &[impl AsRef<str>]) -> Result<Self> {
        let sink = match format {
            TableFormat::Csv => {
                // Without the byte-order mark, Excel garbles accents.
                out.write_all("\u{feff}".as_bytes()).map_err(failed)?;
                Sink::Csv(Box::new(csv::WriterBuilder::new().buffer_capacity(BUFFER_BYTES).from_writer(out)))
            }
            TableFormat::JsonLines => Sink::JsonLines(BufWriter::with_capacity(BUFFER_BYTES, out)),
            TableFormat::Json => {
                Sink::Json { out: BufWriter::with_capacity(BUFFER_BYTES, out), is_empty: true }
            }
            TableFormat::Xlsx => Sink::Xlsx { out, sheet: Box::new(Spreadsheet::new(header.len())?) },
        };

        let mut writer = Self { header: header.iter().map(|name| name.as_ref().to_owned()).collect(), sink };
        if matches!(format, TableFormat::Csv | TableFormat::Xlsx) {
            writer.row(&header.iter().map(|name| OutputCell::Text(name.as_ref())).collect::<Vec<_>>())?;
        }
        Ok(writer)
    }

    /// Writes one cell for each column of the header.
    pub fn row(&mut self, cells: &[OutputCell]) -> Result<()> {
        if cells.len() != self.header.len() {
            return Err(Error::internal(format!(
                "a row has {} cells for {} columns",
                cells.len(),
                self.header.len()
            )));
        }

        let cells = cells.iter().map(|&cell| match cell {
            OutputCell::Number(number) if !number.is_finite() => OutputCell::Empty,
            cell => cell,
        });
        match &mut self.sink {
            Sink::Csv(out) => write_csv(out, cells).map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(error) => failed(error),
                other => Error::internal(format!("{other:?}")),
            }),
            Sink::JsonLines(out) => {
                write_json(out, &self.header, cells).and_then(|()| out.write_all(b"\n")).map_err(failed)
            }
            Sink::Json { out, is_empty } => {
                let before = if std::mem::take(is_empty) { "[" } else { ",\n" };
                out.write_all(before.as_bytes())
                    .and_then(|()| write_json(out, &self.header, cells))
                    .map_err(failed)
            }
            Sink::Xlsx { sheet, .. } => sheet.row(cells),
        }
    }

    /// Completes the file, and gives back where it was written.
    pub fn finish(self) -> Result<W> {
        let mut out = match self.sink {
            Sink::Csv(out) => out.into_inner().map_err(|error| failed(error.into_error()))?,
            Sink::JsonLines(out) => out.into_inner().map_err(|error| failed(error.into_error()))?,
            Sink::Json { mut out, is_empty } => {
                out.write_all(if is_empty { b"[]\n" } else { b"]\n" }).map_err(failed)?;
                out.into_inner().map_err(|error| failed(error.into_error()))?
            }
            Sink::Xlsx { mut out, sheet } => {
                io::copy(&mut sheet.finish()?, &mut out).map_err(failed)?;
                out
            }
        };

        out.flush().map_err(failed)?;
        Ok(out)
    }
}

/// Keeps the I/O error, so that a caller can tell a closed pipe from a full disk.
fn failed(source: io::Error) -> Error {
    Error::at("the output".as_ref())(source)
}

fn write_csv<'a>(
    out: &mut csv::Writer<impl Write>,
    cells: impl Iterator<Item = OutputCell<'a>>,
) -> csv::Result<()> {
    for cell in cells {
        match cell {
            OutputCell::Text(text) if would_run(text) => out.write_field(format!("'{text}")),
            OutputCell::Text(text) => out.write_field(text),
            OutputCell::Integer(integer) => out.write_field(integer.to_string()),
            OutputCell::Number(number) => out.write_field(serde_json::Value::from(number).to_string()),
            OutputCell::Boolean(boolean) => out.write_field(if boolean { "true" } else { "false" }),
            OutputCell::Empty => out.write_field(""),
        }?;
    }
    out.write_record(None::<&[u8]>)
}

/// Whether a spreadsheet would take `text` for a formula.
fn would_run(text: &str) -> bool {
    let is_negative_number = text
        .strip_prefix('-')
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()) && rest.parse::<f64>().is_ok());
    let opens_formula = text.trim_start().starts_with(FORMULA_MARKS);
    text.starts_with(['\t', '\r']) || (opens_formula && !is_negative_number)
}

fn write_json<'a>(
    out: &mut impl Write,
    header: &[String],
    cells: impl Iterator<Item = OutputCell<'a>>,
) -> io::Result<()> {
    Ok(serde_json::Serializer::new(out).collect_map(header.iter().zip(cells))?)
}

#[cfg(test)]
mod tests;
