//! A file of any tabular format, as rows with no meaning yet.

use std::borrow::Cow;
use std::path::Path;

use super::delimited::{self, Splitter};
use super::row::{Grid, Row};
use super::{Read, decode, json, quoted, workbook};
use crate::error::{Error, Result};

/// Use [`Table`](super::Table) for a file with one header row, and [`Document::sheets`] for any other.
pub struct Document<'a> {
    file_name: &'a str,
    content: Content<'a>,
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
        if workbook::looks_like(bytes) {
            let sheets =
                workbook::read(bytes).map_err(|problem| Error::Invalid(format!("{file_name}: {problem}")))?;
            return Ok(Read {
                value: Self { file_name, content: Content::Workbook(sheets) },
                notes: Vec::new(),
            });
        }
        let Read { value: text, notes } = decode(file_name, bytes)?;
        let content = if json::looks_like(&text) || has_extension(file_name, &["json", "jsonl", "ndjson"]) {
            let (keys, records) = json::read(&text)
                .map_err(|(line, problem)| Error::Invalid(format!("{file_name}, line {line}: {problem}")))?;
            Content::Json { keys, records }
        } else {
            Content::Text(text)
        };
        Ok(Read { value: Self { file_name, content }, notes })
    }

    /// The visible sheets of a workbook, or the one sheet of any other file.
    pub fn sheets(&self) -> Vec<Sheet<'_>> {
        let cells = match &self.content {
            Content::Text(text) => {
                vec![Cells::Text { text, separator: delimited::likely_separators(text)[0] }]
            }
            Content::Json { keys, records } => vec![Cells::Json { keys, records }],
            Content::Workbook(sheets) => {
                sheets.iter().map(|(name, grid)| Cells::Worksheet { name, grid }).collect()
            }
        };
        cells.into_iter().map(|cells| Sheet { file_name: self.file_name, cells }).collect()
    }

    /// Every sheet that a header may be in. For text, these are the ways to split it, likeliest first.
    pub fn readings(&self) -> Vec<Sheet<'_>> {
        let Some(text) = self.text() else { return self.sheets() };
        let split_at =
            |separator| Sheet { file_name: self.file_name, cells: Cells::Text { text, separator } };
        delimited::likely_separators(text).into_iter().map(split_at).collect()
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
            Cells::Text { text, separator } => Source::Text(Splitter::new(text, separator)),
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
        format!("{} {line}", if self.name().is_some() { "row" } else { "line" })
    }

    /// An error that names the file, the sheet and the line. The keys of JSON are on no line, which is 0.
    pub fn error(&self, line: usize, problem: impl std::fmt::Display) -> Error {
        let sheet = self.name().map(|name| format!(", sheet {}", quoted(name))).unwrap_or_default();
        let line = if line == 0 { String::new() } else { format!(", {}", self.line_name(line)) };
        Error::Invalid(format!("{}{sheet}{line}: {problem}", self.file_name))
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
    Text(Splitter<'a>),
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
            Source::Text(splitter) => splitter.read(&mut self.row).map_err(|(line, problem)| {
                self.source = Source::Failed;
                self.sheet.error(line, problem)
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
