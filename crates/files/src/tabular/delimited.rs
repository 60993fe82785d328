//! CSV and its relatives. Most readers take any quoting without a word, so that a stray quotation mark swallows rows
//! unseen. Here that is a fault.

use memchr::{memchr, memchr2, memchr3};

use super::row::{Grid, Row};
use super::{line_ends, split_line, with_line_feeds};

/// In order of preference, where a file reads equally well with several.
const SEPARATORS: [u8; 4] = *b"\t;,|";
const LINE_ENDS: [char; 2] = ['\r', '\n'];

/// Splits nothing, for a file of one column. No text has this byte.
pub const NO_SEPARATOR: u8 = 0;

pub struct Splitter<'a> {
    text: &'a str,
    separator: u8,
    has_quotes: bool,
    /// The next byte to read, and its line.
    at: usize,
    line: usize,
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
        let at = text.len() - text.trim_start_matches('\u{feff}').len();
        let declaration = declared_separator(text).map_or(0, |_| split_line(text).0.len());
        Self { text, separator, has_quotes, at: at + declaration, line: 1, is_even: None }
    }

    /// Fills `row` with the next row, if there is one. A fault is on that row's line.
    pub fn read(&mut self, row: &mut Row) -> Result<bool, CsvFault> {
        while self.skip_line_ends() {
            row.restart(self.line);
            let rest = &self.text[self.at..];
            let quote = if self.has_quotes { b'"' } else { b'\n' };
            let length = memchr3(b'\n', b'\r', quote, rest.as_bytes()).unwrap_or(rest.len());
            if rest[length..].starts_with('"') {
                self.read_quoted(row)?;
            } else {
                self.at += length;
                if is_markdown_rule(&rest[..length]) {
                    continue;
                }
                row.split(rest, length, self.separator);
            }
            return if row.len() > Grid::MAX_COLUMNS { Err(CsvFault::TooWide) } else { Ok(true) };
        }
        Ok(false)
    }

    /// Whether anything follows them.
    fn skip_line_ends(&mut self) -> bool {
        loop {
            match self.text.as_bytes()[self.at..] {
                [b'\r', b'\n', ..] => self.at += 2,
                [b'\r' | b'\n', ..] => self.at += 1,
                ref rest => return !rest.is_empty(),
            }
            self.line += 1;
        }
    }

    /// A record with a quotation mark in it, which may run over several lines.
    fn read_quoted(&mut self, row: &mut Row) -> Result<(), CsvFault> {
        let start = self.at;
        self.read_cell(row)?;
        while self.text.as_bytes().get(self.at) == Some(&self.separator) {
            if row.len() > Grid::MAX_COLUMNS {
                return Err(CsvFault::TooWide);
            }
            self.at += 1;
            self.read_cell(row)?;
        }

        if self.line > row.line() && self.could_be_rows(&self.text[start..self.at], row.len()) {
            return Err(CsvFault::QuoteOverRows(self.line));
        }
        Ok(())
    }

    fn read_cell(&mut self, row: &mut Row) -> Result<(), CsvFault> {
        let (text, start) = (self.text, self.at);
        let bytes = text.as_bytes();
        // People put a space before an opening quote.
        let spaces = bytes[start..].iter().take_while(|&&byte| byte == b' ' && byte != self.separator);
        let opening = start + spaces.count();
        if bytes.get(opening) != Some(&b'"') {
            self.at = self.end_of_cell(opening);
            row.push(&text[start..self.at]);
            return Ok(());
        }

        let (closing, has_doubled) = closing_quote(bytes, opening);
        self.at = closing.map_or(text.len(), |closing| self.end_of_cell(closing + 1));
        let typed = &text[opening..self.at];
        let has_lines = memchr2(b'\n', b'\r', typed.as_bytes()).is_some();
        match closing.map(|closing| (&text[opening + 1..closing], &text[closing + 1..self.at])) {
            Some((inside, "")) if !has_doubled && !has_lines => row.push(inside),
            Some((inside, after)) if after.bytes().all(|byte| byte == b' ') => {
                row.push(&(with_line_feeds(inside).replace("\"\"", "\"") + after));
                self.line += line_ends(inside.as_bytes());
            }
            // It only begins with a quotation, as in `"Red" Ana`.
            _ if typed[1..].contains('"') && !has_lines => row.push(typed),
            _ => return Err(CsvFault::UnclosedQuote),
        }
        Ok(())
    }

    /// The first separator or line end at or after `from`.
    fn end_of_cell(&self, from: usize) -> usize {
        match &self.text.as_bytes()[from..] {
            // As after most closing quotes.
            &[next, ..] if [self.separator, b'\n', b'\r'].contains(&next) => from,
            rest => from + memchr3(self.separator, b'\n', b'\r', rest).unwrap_or(rest.len()),
        }
    }

    /// Whether each line of a record is itself a row of `width` cells, as when texts begin or end with a quotation.
    fn could_be_rows(&mut self, written: &str, width: usize) -> bool {
        let separator = char::from(self.separator);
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

/// The quotation mark that closes the one at `opening`, if any does, and whether doubled ones come before it.
fn closing_quote(bytes: &[u8], opening: usize) -> (Option<usize>, bool) {
    let mut from = opening + 1;
    loop {
        match memchr(b'"', &bytes[from..]).map(|at| from + at) {
            Some(quote) if bytes.get(quote + 1) == Some(&b'"') => from = quote + 2,
            closing => return (closing, from > opening + 1),
        }
    }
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(tacit_test_support::property_config())]

        #[test]
        fn sound_text_is_split_as_the_csv_crate_splits_it(
            text in "(([ab é;]{0,20}|\"([a,é]|\"\"){0,9}\" ?|a\"b)(,|,|\n|\r\n|\r|\n\n)){0,12}b?",
        ) {
            let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
            let (mut splitter, mut row) = (Splitter::new(&text, b',', true), Row::default());
            for record in reader.records() {
                prop_assert!(matches!(splitter.read(&mut row), Ok(true)));
                let record = record.unwrap();
                prop_assert_eq!(Vec::from_iter((0..row.len()).map(|at| row.as_typed(at))), Vec::from_iter(&record));
            }
            prop_assert!(matches!(splitter.read(&mut row), Ok(false)));
        }
    }
}
