//! A file of any tabular format, as rows with no meaning yet.

use std::borrow::Cow;
use std::path::Path;

use tacit_base::error::doubt::{Doubt, Setting};
use tacit_base::error::{Error, Result};
use tacit_base::text::encoding::decode;
use tacit_base::text::words::quoted;

use super::delimited::{Fault, Splitter};
use super::row::{Grid, Row};
use super::{Read, delimited, json, workbook};

/// Use [`Table`](super::Table) for a file with one header row, and [`Document::sheets`] for any other.
pub struct Document<'a> {
    file_name: &'a str,
    dialect: Option<Dialect>,
    content: Content<'a>,
}

/// What the user can say of how a table was written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    /// The first row is data.
    pub no_header: bool,
    /// Quotation marks are ordinary characters.
    pub no_quotes: bool,
}

enum Content<'a> {
    Text(Cow<'a, str>),
    Json { keys: Row, records: Grid },
    Workbook(Vec<(String, Grid)>),
}

/// One grid of cells: a worksheet, JSON records under their keys, or text split at one separator.
#[derive(Clone, Copy)]
pub struct Sheet<'a> {
    file_name: &'a str,
    dialect: Option<Dialect>,
    cells: Cells<'a>,
}

#[derive(Clone, Copy)]
enum Cells<'a> {
    Text { text: &'a str, separator: u8 },
    Json { keys: &'a Row, records: &'a Grid },
    Worksheet { name: &'a str, grid: &'a Grid },
}

impl<'a> Document<'a> {
    /// The content decides the format, because files are often misnamed.
    pub fn open(file_name: &'a str, bytes: &'a [u8]) -> Result<Read<Self>> {
        Self::open_as(file_name, bytes, None)
    }

    /// A `dialect` is given where the user has those settings, so that a doubt can name them.
    pub(super) fn open_as(
        file_name: &'a str,
        bytes: &'a [u8],
        dialect: Option<Dialect>,
    ) -> Result<Read<Self>> {
        if workbook::looks_like(bytes) {
            let sheets =
                workbook::read(bytes).map_err(|problem| Error::Invalid(format!("{file_name}: {problem}")))?;
            return Ok(Read {
                value: Self { file_name, dialect, content: Content::Workbook(sheets) },
                notes: Vec::new(),
            });
        }
        let Read { value: text, notes } = decode(file_name, bytes)?;
        let content = if json::looks_like(&text) || has_extension(file_name, &["json", "jsonl", "ndjson"]) {
            let (keys, records) = json::read(&text, dialect.is_some())
                .map_err(|(line, problem)| Error::Invalid(format!("{file_name}, line {line}: {problem}")))?;
            Content::Json { keys, records }
        } else {
            Content::Text(text)
        };
        Ok(Read { value: Self { file_name, dialect, content }, notes })
    }

    /// The visible sheets of a workbook, or the one sheet of any other file.
    pub fn sheets(&self) -> Vec<Sheet<'_>> {
        let cells = match &self.content {
            Content::Text(text) => {
                vec![Cells::Text { text, separator: self.separators(text)[0] }]
            }
            Content::Json { keys, records } => vec![Cells::Json { keys, records }],
            Content::Workbook(sheets) => {
                sheets.iter().map(|(name, grid)| Cells::Worksheet { name, grid }).collect()
            }
        };
        cells.into_iter().map(|cells| self.sheet(cells)).collect()
    }

    /// The names of a workbook's visible sheets that hold something.
    pub(super) fn sheet_names(&self) -> impl Iterator<Item = &str> {
        let sheets = if let Content::Workbook(sheets) = &self.content { &sheets[..] } else { &[] };
        sheets.iter().filter(|(_, grid)| grid.bytes() > 0).map(|(name, _)| name.as_str())
    }

    /// Every sheet that a header may be in. For text, these are the ways to split it, likeliest first.
    pub fn readings(&self) -> Vec<Sheet<'_>> {
        let Some(text) = self.text() else { return self.sheets() };
        self.separators(text)
            .into_iter()
            .map(|separator| self.sheet(Cells::Text { text, separator }))
            .collect()
    }

    fn separators(&self, text: &str) -> Vec<u8> {
        delimited::likely_separators(text, !self.dialect.unwrap_or_default().no_quotes)
    }

    fn sheet<'s>(&'s self, cells: Cells<'s>) -> Sheet<'s> {
        Sheet { file_name: self.file_name, dialect: self.dialect, cells }
    }

    /// The text, unless this is JSON or a workbook.
    pub(super) fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(super) fn file_name(&self) -> &str {
        self.file_name
    }
}

pub(super) fn has_extension(file_name: &str, extensions: &[&str]) -> bool {
    let extension = Path::new(file_name).extension().unwrap_or_default();
    extensions.iter().any(|one| extension.eq_ignore_ascii_case(one))
}

impl<'a> Sheet<'a> {
    /// Every row that holds something, titles and headers included.
    pub fn rows(&self) -> Rows<'a> {
        let source = match self.cells {
            Cells::Text { text, separator } => Source::Text(
                Splitter::new(text, separator, !self.dialect.unwrap_or_default().no_quotes).into(),
            ),
            Cells::Json { keys, records } => Source::Grid { keys: Some(keys), grid: records, next: 0 },
            Cells::Worksheet { grid, .. } => Source::Grid { keys: None, grid, next: 0 },
        };
        Rows { sheet: *self, source, row: Row::default() }
    }

    /// A worksheet's name.
    pub fn name(&self) -> Option<&'a str> {
        match self.cells {
            Cells::Worksheet { name, .. } => Some(name),
            _ => None,
        }
    }

    /// What the user's editor calls a [`Row::line`]: "line 3" or "row 3".
    pub fn line_name(&self, line: usize) -> String {
        format!("{} {line}", self.line_noun())
    }

    pub(super) fn line_noun(&self) -> &'static str {
        if self.name().is_some() { "row" } else { "line" }
    }

    /// The file's name, and a worksheet's.
    pub(super) fn title(&self) -> String {
        let sheet = self.name().map(|name| format!(", sheet {}", quoted(name))).unwrap_or_default();
        format!("{}{sheet}", self.file_name)
    }

    /// An error that names the file, the sheet and the line. The keys of JSON are on no line, which is 0.
    pub fn error(&self, line: usize, problem: impl std::fmt::Display) -> Error {
        let line = if line == 0 { String::new() } else { format!(", {}", self.line_name(line)) };
        Error::Invalid(format!("{}{line}: {problem}", self.title()))
    }

    fn refusal(&self, line: usize, fault: Fault) -> Error {
        let problem = match fault {
            Fault::TooWide => {
                let most = Grid::MAX_COLUMNS;
                return self
                    .error(line, format!("there are more than {most} columns. Keep those that are needed."));
            }
            Fault::UnclosedQuote => {
                "is not closed, so it would swallow the rows below. Close it or remove it".into()
            }
            Fault::QuoteOverRows(last) => format!(
                "is closed on line {last}, but those lines look like rows. Remove it, or if they are one text, save \
                 the table as xlsx"
            ),
        };
        let error = self.error(line, format!("a quotation mark (\") opens a cell and {problem}."));
        match self.dialect {
            Some(_) => {
                Doubt::new(error).or_switch("quotation marks are part of the texts", Setting::NoQuotes).into()
            }
            None => error,
        }
    }

    /// The keys of JSON are always a header.
    pub(super) fn has_header(&self) -> bool {
        self.is_json() || !self.dialect.unwrap_or_default().no_header
    }

    pub fn file_name(&self) -> &'a str {
        self.file_name
    }

    pub(super) fn separator(&self) -> Option<char> {
        match self.cells {
            Cells::Text { separator, .. } => Some(separator.into()),
            _ => None,
        }
    }

    pub(super) fn is_json(&self) -> bool {
        matches!(self.cells, Cells::Json { .. })
    }
}

/// Lends one row at a time, from one buffer. As an [`Iterator`], it gives copies.
pub struct Rows<'a> {
    sheet: Sheet<'a>,
    source: Source<'a>,
    row: Row,
}

enum Source<'a> {
    Text(Box<Splitter<'a>>),
    Grid { keys: Option<&'a Row>, grid: &'a Grid, next: usize },
    Failed,
}

impl Rows<'_> {
    pub fn next_row(&mut self) -> Result<Option<&Row>> {
        while self.advance()? {
            if self.row.filled().next().is_some() {
                return Ok(Some(&self.row));
            }
        }
        Ok(None)
    }

    fn advance(&mut self) -> Result<bool> {
        match &mut self.source {
            Source::Text(splitter) => splitter.read(&mut self.row).map_err(|fault| {
                self.source = Source::Failed;
                self.sheet.refusal(self.row.line(), fault)
            }),
            Source::Grid { keys, grid, next } => {
                if let Some(keys) = keys.take() {
                    self.row.clone_from(keys);
                    return Ok(true);
                }
                *next += 1;
                Ok(grid.read(*next - 1, &mut self.row))
            }
            Source::Failed => Ok(false),
        }
    }
}

impl Iterator for Rows<'_> {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_row().map(Option::<&Row>::cloned).transpose()
    }
}
