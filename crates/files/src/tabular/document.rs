//! A file of any tabular format, as rows with no meaning yet.

use std::borrow::Cow;

use tacit_base::error::ambiguity::{Ambiguity, TableSetting};
use tacit_base::error::{Error, Result};
use tacit_base::text::encoding::decode;
use tacit_base::text::words::quoted;

use super::delimited::{CsvFault, Splitter};
use super::evaluation::EvaluationFormat;
use super::records::Records;
use super::row::{Grid, Row};
use super::{WithNotes, delimited, has_extension, json, parquet, workbook};

/// Use [`Table`](super::Table) for a file with one header row, and [`TabularFile::sheets`] for any other.
pub struct TabularFile<'a> {
    file_name: &'a str,
    dialect: Option<Dialect>,
    content: FileContent<'a>,
}

/// What the user can say of how a table was written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    /// The first row is data.
    pub no_header: bool,
    /// Quotation marks are ordinary characters.
    pub no_quotes: bool,
}

enum FileContent<'a> {
    Text(Cow<'a, str>),
    /// With the word for where a record is: "line" or "row".
    Records(Box<Records>, &'static str),
    Workbook(Vec<(String, Grid)>),
}

/// One grid of cells: a worksheet, records under their keys, or text split at one separator.
#[derive(Clone, Copy)]
pub struct TabularSheet<'a> {
    file_name: &'a str,
    dialect: Option<Dialect>,
    cells: SheetCells<'a>,
}

#[derive(Clone, Copy)]
enum SheetCells<'a> {
    Text { text: &'a str, separator: u8 },
    Records(&'a Records, &'static str),
    Worksheet { name: &'a str, grid: &'a Grid },
}

impl<'a> TabularFile<'a> {
    /// The content decides the format, because files are often misnamed.
    pub fn open(file_name: &'a str, bytes: &'a [u8]) -> Result<WithNotes<Self>> {
        Self::open_as(file_name, bytes, None)
    }

    /// A `dialect` is given where the user has those settings, so that an error can name them.
    pub(super) fn open_as(
        file_name: &'a str,
        bytes: &'a [u8],
        dialect: Option<Dialect>,
    ) -> Result<WithNotes<Self>> {
        let WithNotes { value: content, notes } = FileContent::read(file_name, bytes, dialect.is_some())?;
        Ok(WithNotes { value: Self { file_name, dialect, content }, notes })
    }

    /// The visible sheets of a workbook, or the one sheet of any other file.
    pub fn sheets(&self) -> Vec<TabularSheet<'_>> {
        let cells = match &self.content {
            FileContent::Text(text) => {
                vec![SheetCells::Text { text, separator: self.separators(text)[0] }]
            }
            FileContent::Records(records, noun) => vec![SheetCells::Records(records, noun)],
            FileContent::Workbook(sheets) => {
                sheets.iter().map(|(name, grid)| SheetCells::Worksheet { name, grid }).collect()
            }
        };
        cells.into_iter().map(|cells| self.sheet(cells)).collect()
    }

    /// The names of a workbook's visible sheets that hold something.
    pub(super) fn sheet_names(&self) -> impl Iterator<Item = &str> {
        let sheets = if let FileContent::Workbook(sheets) = &self.content { &sheets[..] } else { &[] };
        sheets.iter().filter(|(_, grid)| grid.bytes() > 0).map(|(name, _)| name.as_str())
    }

    /// Every sheet that a header may be in. For text, these are the ways to split it, likeliest first.
    pub fn readings(&self) -> Vec<TabularSheet<'_>> {
        let Some(text) = self.text() else { return self.sheets() };
        self.separators(text)
            .into_iter()
            .map(|separator| self.sheet(SheetCells::Text { text, separator }))
            .collect()
    }

    fn separators(&self, text: &str) -> Vec<u8> {
        delimited::likely_separators(text, !self.dialect.unwrap_or_default().no_quotes)
    }

    fn sheet<'s>(&'s self, cells: SheetCells<'s>) -> TabularSheet<'s> {
        TabularSheet { file_name: self.file_name, dialect: self.dialect, cells }
    }

    /// The text, unless this is a workbook or has records.
    pub(super) fn text(&self) -> Option<&str> {
        match &self.content {
            FileContent::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(super) fn file_name(&self) -> &str {
        self.file_name
    }
}

impl<'a> FileContent<'a> {
    /// With `unpack`, a lone object of JSON may hold a whole table.
    fn read(file_name: &str, bytes: &'a [u8], unpack: bool) -> Result<WithNotes<Self>> {
        let in_file = |problem| Error::invalid(format!("{file_name}: {problem}"));
        let without_notes = |value| Ok(WithNotes { value, notes: Vec::new() });
        if parquet::looks_like(bytes) {
            return without_notes(Self::Records(parquet::read(bytes).map_err(in_file)?.into(), "row"));
        }
        if let Some(format) = EvaluationFormat::detect(file_name, bytes) {
            return Self::from_evaluation(format, file_name, bytes);
        }
        if workbook::looks_like(bytes) {
            return without_notes(Self::Workbook(workbook::read(bytes).map_err(in_file)?));
        }

        let WithNotes { value: text, notes } = decode(file_name, bytes)?;
        // PowerShell saves what is piped to a file as UTF-16.
        if matches!(text, Cow::Owned(_))
            && let Some(format) = EvaluationFormat::detect(file_name, text.as_bytes())
        {
            return Self::from_evaluation(format, file_name, text.as_bytes());
        }
        if !json::looks_like(&text) && !has_extension(file_name, &["json", "jsonl", "ndjson"]) {
            return Ok(WithNotes { value: Self::Text(text), notes });
        }
        let records = json::read(&text, unpack)
            .map_err(|(line, problem)| Error::invalid(format!("{file_name}, line {line}: {problem}")))?;
        Ok(WithNotes { value: Self::Records(records.into(), "line"), notes })
    }

    fn from_evaluation(format: EvaluationFormat, file_name: &str, bytes: &[u8]) -> Result<WithNotes<Self>> {
        let WithNotes { value: records, notes } = format.read(file_name, bytes)?;
        Ok(WithNotes { value: Self::Records(records.into(), "row"), notes })
    }
}

impl<'a> TabularSheet<'a> {
    /// Every row that holds something, titles and headers included.
    pub fn rows(&self) -> RowReader<'a> {
        let source = match self.cells {
            SheetCells::Text { text, separator } => RowSource::Text(
                Splitter::new(text, separator, !self.dialect.unwrap_or_default().no_quotes).into(),
            ),
            SheetCells::Records(records, _) => {
                RowSource::Grid { keys: Some(&records.header), grid: &records.grid, next: 0 }
            }
            SheetCells::Worksheet { grid, .. } => RowSource::Grid { keys: None, grid, next: 0 },
        };
        RowReader { sheet: *self, source, row: Row::default() }
    }

    /// A worksheet's name.
    pub fn name(&self) -> Option<&'a str> {
        match self.cells {
            SheetCells::Worksheet { name, .. } => Some(name),
            _ => None,
        }
    }

    /// What the user's editor calls a [`Row::line`]: "line 3" or "row 3".
    pub(crate) fn line_name(&self, line: usize) -> String {
        format!("{} {line}", self.line_noun())
    }

    pub(super) fn line_noun(&self) -> &'static str {
        match self.cells {
            SheetCells::Text { .. } => "line",
            SheetCells::Records(_, noun) => noun,
            SheetCells::Worksheet { .. } => "row",
        }
    }

    /// The file's name, and a worksheet's.
    pub(super) fn title(&self) -> String {
        let sheet = self.name().map(|name| format!(", sheet {}", quoted(name))).unwrap_or_default();
        format!("{}{sheet}", self.file_name)
    }

    /// An error that names the file, the sheet and the line. The keys of records are on no line, which is 0.
    pub fn error(&self, line: usize, problem: impl std::fmt::Display) -> Error {
        let line = if line == 0 { String::new() } else { format!(", {}", self.line_name(line)) };
        Error::invalid(format!("{}{line}: {problem}", self.title()))
    }

    fn refusal(&self, line: usize, fault: CsvFault) -> Error {
        let problem = match fault {
            CsvFault::TooWide => {
                let most = Grid::MAX_COLUMNS;
                return self
                    .error(line, format!("there are more than {most} columns. Keep those that are needed."));
            }
            CsvFault::UnclosedQuote => {
                "is not closed, so it would swallow the rows below. Close it or remove it".into()
            }
            CsvFault::QuoteOverRows(last) => format!(
                "is closed on line {last}, but those lines look like rows. Remove it, or if they are one text, save \
                 the table as xlsx"
            ),
        };

        let error = self.error(line, format!("a quotation mark (\") opens a cell and {problem}."));
        match self.dialect {
            Some(_) => Ambiguity::new(error)
                .or_switch("quotation marks are part of the texts", TableSetting::NoQuotes)
                .into(),
            None => error,
        }
    }

    /// The keys of records are always a header.
    pub(super) fn has_header(&self) -> bool {
        self.has_records() || !self.dialect.unwrap_or_default().no_header
    }

    pub fn file_name(&self) -> &'a str {
        self.file_name
    }

    pub(super) fn separator(&self) -> Option<char> {
        match self.cells {
            SheetCells::Text { separator, .. } => Some(separator.into()),
            _ => None,
        }
    }

    pub(super) fn has_records(&self) -> bool {
        matches!(self.cells, SheetCells::Records(..))
    }
}

/// Lends one row at a time, from one buffer. As an [`Iterator`], it gives copies.
pub struct RowReader<'a> {
    sheet: TabularSheet<'a>,
    source: RowSource<'a>,
    row: Row,
}

enum RowSource<'a> {
    Text(Box<Splitter<'a>>),
    Grid { keys: Option<&'a Row>, grid: &'a Grid, next: usize },
    Failed,
}

impl RowReader<'_> {
    pub(crate) fn next_row(&mut self) -> Result<Option<&Row>> {
        while self.advance()? {
            if !self.row.is_blank() {
                return Ok(Some(&self.row));
            }
        }
        Ok(None)
    }

    fn advance(&mut self) -> Result<bool> {
        match &mut self.source {
            RowSource::Text(splitter) => splitter.read(&mut self.row).map_err(|fault| {
                self.source = RowSource::Failed;
                self.sheet.refusal(self.row.line(), fault)
            }),
            RowSource::Grid { keys, grid, next } => {
                if let Some(keys) = keys.take() {
                    self.row.clone_from(keys);
                    return Ok(true);
                }
                *next += 1;
                Ok(grid.read(*next - 1, &mut self.row))
            }
            RowSource::Failed => Ok(false),
        }
    }
}

impl Iterator for RowReader<'_> {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_row().map(Option::<&Row>::cloned).transpose()
    }
}
