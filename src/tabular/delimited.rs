//! CSV and its relatives. The `csv` crate accepts any quoting without a word, so one stray quote
//! would swallow rows unseen; this splitter reports it, and allows a space before an opening quote.

use super::line_ends;
use super::row::{Grid, Row};

/// In order of preference, where a file reads equally well with several.
const SEPARATORS: [u8; 4] = *b"\t;,|";

/// Splits nothing, for a file of one column.
pub const NO_SEPARATOR: u8 = b'\n';

pub struct Splitter<'a> {
    rest: &'a str,
    separator: u8,
    line: usize,
}

/// A line, and what is wrong with it.
pub type Fault = (usize, String);

impl<'a> Splitter<'a> {
    pub fn new(text: &'a str, separator: u8) -> Self {
        let mut splitter = Self { rest: text, separator, line: 1 };
        if declared_separator(text).is_some() {
            splitter.skip_line();
        }
        splitter
    }

    /// Fills `row` with the next row, if there is one.
    pub fn read(&mut self, row: &mut Row) -> Result<bool, Fault> {
        while is_markdown_rule(self.rest) {
            self.skip_line();
        }
        if self.rest.is_empty() {
            return Ok(false);
        }
        if self.read_plain(row) { Ok(true) } else { self.read_cells(row).map(|()| true) }
    }

    /// A short cut for the usual line, which has no quotation mark. It looks at eight bytes at a time, so
    /// it leaves the last few of a file to [`Self::read_cells`] as well.
    fn read_plain(&mut self, row: &mut Row) -> bool {
        row.restart(self.line);
        let bytes = self.rest.as_bytes();
        for (index, &word) in bytes.as_chunks().0.iter().enumerate() {
            for at in places_of([self.separator, b'\n', b'\r', b'"'], word).map(|place| 8 * index + place) {
                if bytes[at] == b'"' || row.len() == Grid::MAX_COLUMNS {
                    return false;
                }
                row.end_cell_at(at);
                if matches!(bytes[at], b'\n' | b'\r') {
                    let (line, rest) = self.rest.split_at(at);
                    row.copy_line(line);
                    self.rest = rest;
                    self.skip_line();
                    return true;
                }
            }
        }
        false
    }

    fn read_cells(&mut self, row: &mut Row) -> Result<(), Fault> {
        row.restart(self.line);
        loop {
            if !self.read_quoted(row)? {
                let (cell, rest) = self.rest.split_at(self.cell_end(self.rest));
                row.push(cell);
                self.rest = rest;
            }
            if self.separator == NO_SEPARATOR || self.rest.as_bytes().first() != Some(&self.separator) {
                self.skip_line();
                return Ok(());
            }
            if row.len() >= Grid::MAX_COLUMNS {
                let problem =
                    format!("there are more than {} columns. Keep those that are needed.", Grid::MAX_COLUMNS);
                return Err((self.line, problem));
            }
            self.rest = &self.rest[1..];
        }
    }

    fn cell_end(&self, text: &str) -> usize {
        text.bytes()
            .position(|byte| byte == self.separator || matches!(byte, b'\n' | b'\r'))
            .unwrap_or(text.len())
    }

    /// Reads a cell that is wholly in quotes. One that only begins with a quotation is left as typed.
    fn read_quoted(&mut self, row: &mut Row) -> Result<bool, Fault> {
        let Some(inside) = self.rest.trim_start_matches(' ').strip_prefix('"') else { return Ok(false) };
        let unclosed = || {
            let problem = "a quotation mark (\") opens a cell and is not closed, so it would swallow the rows \
                           below. Close it or remove it.";
            (self.line, problem.to_owned())
        };
        let close = closing_quote(inside).ok_or_else(unclosed)?;
        let (cell, after) = (&inside[..close], inside[close + 1..].trim_start_matches(' '));
        let lines = line_ends(cell.as_bytes());
        if self.cell_end(after) > 0 {
            return if lines == 0 { Ok(false) } else { Err(unclosed()) };
        }
        if cell.contains(['"', '\r']) {
            row.push(&cell.replace("\"\"", "\"").replace("\r\n", "\n").replace('\r', "\n"));
        } else {
            row.push(cell);
        }
        self.line += lines;
        self.rest = after;
        Ok(true)
    }

    fn skip_line(&mut self) {
        self.rest = split_line(self.rest).1;
        self.line += 1;
    }
}

/// Where in `word` any of the `wanted` bytes is, in order.
fn places_of(wanted: [u8; 4], word: [u8; 8]) -> impl Iterator<Item = usize> {
    const LOW_BITS: u64 = u64::from_le_bytes([0x7f; 8]);
    // Adding 0x7f carries into the top bit of every byte but 0, which is what a match leaves.
    let top_bits_of = |byte: u8| {
        let difference = u64::from_le_bytes(word) ^ u64::from_le_bytes([byte; 8]);
        !(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS)
    };
    let mut found = wanted.into_iter().fold(0, |found, byte| found | top_bits_of(byte));
    std::iter::from_fn(move || {
        let place = std::num::NonZero::new(found)?.trailing_zeros() / 8;
        found &= found - 1;
        Some(place as usize)
    })
}

/// The first line of `text`, and what follows its line end.
pub fn split_line(text: &str) -> (&str, &str) {
    match text.bytes().position(|byte| matches!(byte, b'\n' | b'\r')) {
        Some(end) => (&text[..end], &text[end + if text[end..].starts_with("\r\n") { 2 } else { 1 }..]),
        None => (text, ""),
    }
}

/// Whether `text` begins with a code fence, or the rule under a Markdown table's header.
pub fn is_markdown_rule(text: &str) -> bool {
    let is_rule = |line: &str| line.contains("---") && line.bytes().all(|byte| b"|-: ".contains(&byte));
    text.starts_with("```") || (text.starts_with(['|', '-']) && is_rule(split_line(text).0))
}

fn closing_quote(inside: &str) -> Option<usize> {
    let mut at = 0;
    loop {
        at += inside[at..].find('"')?;
        if !inside[at + 1..].starts_with('"') {
            return Some(at);
        }
        at += 2;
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
pub fn likely_separators(text: &str) -> Vec<u8> {
    if let Some(separator) = declared_separator(text) {
        return vec![separator];
    }
    let mut ranked: Vec<_> =
        SEPARATORS.iter().filter_map(|&one| Some((regularity(text, one)?, one))).collect();
    ranked.sort_by_key(|&(regularity, _)| std::cmp::Reverse(regularity));
    ranked.into_iter().map(|(_, separator)| separator).chain([NO_SEPARATOR]).collect()
}

/// How many of the first rows share the commonest width above one, and that width.
fn regularity(text: &str, separator: u8) -> Option<(usize, usize)> {
    let (mut splitter, mut row, mut widths) = (Splitter::new(text, separator), Row::default(), Vec::new());
    for _ in 0..200 {
        match splitter.read(&mut row) {
            Ok(true) if row.len() > 1 => widths.push(row.len()),
            Ok(true) => {}
            // A row that is too wide still shows the separator, and is reported when it is read.
            Err(_) if row.len() >= Grid::MAX_COLUMNS => return Some((1, row.len())),
            _ => break,
        }
    }
    widths.sort_unstable();
    widths.chunk_by(usize::eq).map(|same| (same.len(), same[0])).max()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded::property_config())]
        #[test]
        fn the_short_cut_reads_a_line_as_the_long_way_does(
            text in "([a ,;¬Ċ-]{0,12}[\"\r\n]){6}",
            separator in proptest::sample::select(&[b',', NO_SEPARATOR]),
        ) {
            let (mut short, mut long) = (Splitter::new(&text, separator), Splitter::new(&text, separator));
            let (mut row, mut expected) = (Row::default(), Row::default());
            while short.read_plain(&mut row) {
                long.read_cells(&mut expected).unwrap();
                let cells = |row: &Row| (0..row.len()).map(|it| row.as_typed(it).to_owned()).collect::<Vec<_>>();
                prop_assert_eq!((cells(&row), short.rest, short.line), (cells(&expected), long.rest, long.line));
            }
        }
    }
}
