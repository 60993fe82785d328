//! CSV and its relatives. The `csv` crate splits the text, and takes any quoting without a word. So each record
//! with a quotation mark is compared with what was written, lest a stray one swallow rows unseen.

use std::io::{Cursor, SeekFrom};

use csv::{Position, Reader, ReaderBuilder, StringRecord};
use memchr::memchr;

use super::row::{Grid, Row};
use super::{line_ends, split_line, with_line_feeds};

/// In order of preference, where a file reads equally well with several.
const SEPARATORS: [u8; 4] = *b"\t;,|";
const LINE_ENDS: [char; 2] = ['\r', '\n'];

/// Splits nothing, for a file of one column. No text has this byte.
pub const NO_SEPARATOR: u8 = 0;

pub struct Splitter<'a> {
    text: &'a str,
    separator: char,
    reader: Reader<Cursor<&'a [u8]>>,
    record: StringRecord,
    /// The byte up to which lines are counted, and its line.
    counted: (usize, usize),
    /// The byte of the next quotation mark that may open a cell.
    next_quote: Option<usize>,
    /// Whether every line has as many separators as the first, once that was needed.
    is_even: Option<bool>,
}

pub enum CsvFault {
    TooWide,
    UnclosedQuote,
    /// A quoted cell runs to this line, over lines that could each be a row.
    QuoteOverRows(usize),
}

impl<'a> Splitter<'a> {
    pub fn new(text: &'a str, separator: u8, has_quotes: bool) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(separator).quoting(has_quotes);
        Self {
            text,
            separator: separator.into(),
            reader: builder.from_reader(Cursor::new(text.as_bytes())),
            record: StringRecord::new(),
            counted: (0, 1),
            next_quote: memchr(b'"', text.as_bytes()).filter(|_| has_quotes),
            is_even: None,
        }
    }

    /// Fills `row` with the next row, if there is one. A fault is on that row's line.
    pub fn read(&mut self, row: &mut Row) -> Result<bool, CsvFault> {
        while let Some((start, written)) = self.next_record() {
            let (counted, line) = self.counted;
            row.restart(line + line_ends(&self.text.as_bytes()[counted..start]));
            self.counted = (start + written.len(), row.line());
            if is_markdown_rule(written) || (start == 0 && declared_separator(written).is_some()) {
                continue;
            }

            if self.next_quote.is_some_and(|quote| quote < start + written.len()) {
                self.read_quoted(start, written, row)?;
            } else {
                self.record.iter().take(Grid::MAX_COLUMNS + 1).for_each(|cell| row.push(cell));
            }
            return if row.len() > Grid::MAX_COLUMNS { Err(CsvFault::TooWide) } else { Ok(true) };
        }
        Ok(false)
    }

    /// The next record's first byte, and the record as it was written.
    fn next_record(&mut self) -> Option<(usize, &'a str)> {
        let from = self.reader.position().byte() as usize;
        // Reading valid text from memory cannot fail.
        self.reader.read_record(&mut self.record).ok().filter(|&found| found)?;
        let to = self.reader.position().byte() as usize;
        let written = self.text[from..to].trim_start_matches(LINE_ENDS);
        Some((to - written.len(), written.trim_end_matches(LINE_ENDS)))
    }

    fn read_quoted(&mut self, start: usize, written: &'a str, row: &mut Row) -> Result<(), CsvFault> {
        let mut part = (start, written);
        // People put a space before an opening quote, which the crate does not allow. It goes on from the quote.
        while let Some(skipped) = self.push_cells(part.1, row)? {
            let quote = (part.0 + skipped) as u64;
            let mut position = Position::new();
            position.set_byte(quote);
            self.reader.seek_raw(SeekFrom::Start(quote), position).map_err(|_| CsvFault::UnclosedQuote)?;
            part = self.next_record().ok_or(CsvFault::UnclosedQuote)?;
        }

        let end = part.0 + part.1.len();
        let written = &self.text[start..end];
        let last_line = row.line() + line_ends(written.as_bytes());
        self.counted = (end, last_line);
        self.next_quote = self.text[end..].find('"').map(|at| end + at);
        if last_line > row.line() && self.could_be_rows(written, row.len()) {
            return Err(CsvFault::QuoteOverRows(last_line));
        }
        Ok(())
    }

    /// Stops at a quotation mark that follows a space, and gives its place in `written`.
    fn push_cells(&self, written: &str, row: &mut Row) -> Result<Option<usize>, CsvFault> {
        let mut start = 0;
        for cell in &self.record {
            if row.len() > Grid::MAX_COLUMNS {
                return Err(CsvFault::TooWide);
            }
            let rest = written.get(start..).unwrap_or_default();
            let next_separator = rest.match_indices(self.separator).nth(cell.matches(self.separator).count());
            let typed = &rest[..next_separator.map_or(rest.len(), |(at, _)| at)];
            match typed.trim_start_matches(' ') {
                opened if !opened.starts_with('"') => row.push(cell),
                opened if opened.len() < typed.len() => return Ok(Some(start + typed.len() - opened.len())),
                _ if is_wholly_quoted(typed) && cell.contains('\r') => {
                    row.push(&with_line_feeds(cell));
                }
                _ if is_wholly_quoted(typed) => row.push(cell),
                // It only begins with a quotation, as in `"Red" Ana`.
                _ if typed[1..].contains('"') && !cell.contains(LINE_ENDS) => row.push(typed),
                _ => return Err(CsvFault::UnclosedQuote),
            }
            start += typed.len() + 1;
        }
        Ok(None)
    }

    /// Whether each line of a record is itself a row of `width` cells, as when texts begin or end with a quotation.
    fn could_be_rows(&mut self, written: &str, width: usize) -> bool {
        let separator = self.separator;
        let has_width = |line: &str| line.split(separator).count() == width;
        let is_row = |line: &str| {
            has_width(line) && !line.starts_with(separator) && !line.contains(&format!("{separator} "))
        };
        if width < 2 || !filled_lines(written).all(is_row) {
            return false;
        }
        // Commas are common in texts, so there the rest of the file must do without quoting too.
        separator == '\t' || *self.is_even.get_or_insert_with(|| filled_lines(self.text).all(has_width))
    }
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(LINE_ENDS).filter(|line| !line.is_empty())
}

fn is_wholly_quoted(typed: &str) -> bool {
    let inside = typed.trim_end_matches(' ')[1..].strip_suffix('"');
    inside.is_some_and(|inside| inside.split("\"\"").all(|part| !part.contains('"')))
}

/// Whether `line` is only a code fence, or the rule under a Markdown table's header.
pub fn is_markdown_rule(line: &str) -> bool {
    match line.strip_prefix("```") {
        Some(language) => language.trim_end().bytes().all(|byte| byte.is_ascii_alphabetic()),
        None => {
            line.starts_with(['|', '-'])
                && line.contains("---")
                && line.bytes().all(|byte| b"|-: ".contains(&byte))
        }
    }
}

/// Excel's `sep=;` on the first line.
fn declared_separator(text: &str) -> Option<u8> {
    match split_line(text).0.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator] => Some(*separator),
        _ => None,
    }
}

/// The separators that `text` may use, the likeliest first: that which gives most rows one width.
pub fn likely_separators(text: &str, has_quotes: bool) -> Vec<u8> {
    if let Some(separator) = declared_separator(text) {
        return vec![separator];
    }
    let regularity = |separator| regularity(Splitter::new(text, separator, has_quotes));
    let mut ranked: Vec<_> = SEPARATORS.iter().filter_map(|&one| Some((regularity(one)?, one))).collect();
    ranked.sort_by_key(|&(regularity, _)| std::cmp::Reverse(regularity));
    ranked.into_iter().map(|(_, separator)| separator).chain([NO_SEPARATOR]).collect()
}

/// How many of the first rows share the commonest width above one, and that width.
fn regularity(mut splitter: Splitter) -> Option<(usize, usize)> {
    let mut row = Row::default();
    let mut widths = Vec::new();
    for _ in 0..200 {
        match splitter.read(&mut row) {
            Ok(true) if row.len() > 1 => widths.push(row.len()),
            Ok(true) => {}
            // A row that is too wide still shows the separator, and is reported when it is read.
            Err(CsvFault::TooWide) => return Some((1, row.len())),
            _ => break,
        }
    }
    widths.sort_unstable();
    widths.chunk_by(usize::eq).map(|same| (same.len(), same[0])).max()
}
