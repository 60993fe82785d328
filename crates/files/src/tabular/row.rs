//! Rows of cells, held without an allocation for each cell.

use std::ops::Range;

#[derive(Clone, Debug, Default)]
pub struct Row {
    line: usize,
    /// Each cell is followed by one byte, so that a plain line of CSV can be copied whole.
    text: String,
    ends: Vec<usize>,
}

impl Row {
    /// The line of the file, or the row of the sheet, on which this begins. The first is 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// A cell without the space around it. Cells past the end of the row are empty.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        let cell = self.as_typed(column);
        match cell.as_bytes() {
            [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] | [] => cell,
            _ => trimmed(cell),
        }
    }

    /// As [`Self::cell`], but a text of several lines keeps the indentation of its first, as code needs.
    pub fn indented_cell(&self, column: usize) -> &str {
        let (typed, cell) = (self.as_typed(column), self.cell(column));
        let Some(start) = typed.find(cell).filter(|_| cell.contains("\n ") || cell.contains("\n\t")) else {
            return cell;
        };
        &typed[typed[..start].trim_end_matches([' ', '\t']).len()..start + cell.len()]
    }

    #[inline]
    pub fn as_typed(&self, column: usize) -> &str {
        self.span(column).map_or("", |span| &self.text[span])
    }

    /// A number above 0 that is equal only for cells that were typed alike. There is none for a cell of over 15 bytes,
    /// or near the end of the row.
    #[inline]
    pub(super) fn as_number(&self, column: usize) -> Option<u128> {
        let span = self.span(column).filter(|span| span.len() < 16)?;
        let bytes = u128::from_le_bytes(*self.text.as_bytes()[span.start..].first_chunk()?);
        let end = 1 << (8 * span.len());
        Some(bytes & (end - 1) | end)
    }

    #[inline]
    fn span(&self, column: usize) -> Option<Range<usize>> {
        let end = *self.ends.get(column)?;
        Some(column.checked_sub(1).map_or(0, |before| self.ends[before] + 1)..end)
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|column| self.cell(column))
    }

    /// The cells that hold something, each with its column.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells().enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    #[inline]
    pub(super) fn is_blank(&self) -> bool {
        let starts_with_ink = self.ends.first() > Some(&0) && self.text.as_bytes()[0].is_ascii_graphic();
        !starts_with_ink && self.filled().next().is_none()
    }

    /// The number of cells up to the last that holds something.
    pub fn width(&self) -> usize {
        (0..self.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    /// A header for rows as long as this one, which names the columns 1, 2, 3 and so on.
    pub(super) fn numbers(&self) -> Self {
        let mut header = Self::default();
        (1..=self.len()).for_each(|number| header.push(&number.to_string()));
        header
    }

    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(super) fn restart(&mut self, line: usize) {
        self.line = line;
        self.text.clear();
        self.ends.clear();
    }

    pub(super) fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
        self.text.push('\n');
    }

    /// Fills an empty row with the cells in the first `length` bytes of `text`, up to one more than it may have.
    pub(super) fn split(&mut self, text: &str, length: usize, separator: u8) {
        // Eight bytes at a time, since cells are too short for a search each.
        for start in (0..length).step_by(8) {
            let rest = &text.as_bytes()[start..];
            let bytes = rest.first_chunk().copied();
            let bytes = bytes.unwrap_or_else(|| std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0)));
            let in_line = u64::MAX >> (8 * (start + 8).saturating_sub(length));
            let mut places = places_of(separator, bytes) & in_line;
            while places != 0 && self.len() < Grid::MAX_COLUMNS {
                self.ends.push(start + places.trailing_zeros() as usize / 8);
                places &= places - 1;
            }
        }
        self.push(&text[..length]);
    }

    pub(super) fn append(&mut self, other: &Self) {
        self.ends.extend(other.ends.iter().map(|end| self.text.len() + end));
        self.text.push_str(&other.text);
    }
}

#[inline(never)]
fn trimmed(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'))
}

/// The top bit of each of the eight bytes that is `wanted`.
fn places_of(wanted: u8, bytes: [u8; 8]) -> u64 {
    const LOW_BITS: u64 = u64::from_le_bytes([0x7f; 8]);
    let differences = u64::from_le_bytes(bytes) ^ u64::from_le_bytes([wanted; 8]);
    !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS)
}

/// pandas writes the id 12 as `12.0` once its column has a gap.
pub fn without_point_zero(id: &str) -> &str {
    let is_whole = |digits: &&str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    id.strip_suffix('0').and_then(|id| id.strip_suffix('.')).filter(is_whole).unwrap_or(id)
}

/// Rows that cannot be streamed: those of a worksheet, or of JSON, whose keys are known only at its end.
#[derive(Debug, Default)]
pub(super) struct Grid {
    /// Those that were given. The gaps between them take no memory.
    cells: Row,
    columns: Vec<u16>,
    /// The cells with the gaps, which is what reading every row costs.
    spanned: usize,
    /// Each row's line, and the index of its first cell.
    starts: Vec<(usize, usize)>,
}

impl Grid {
    pub const MAX_CELLS: usize = 20_000_000;
    pub const MAX_COLUMNS: usize = 16_384;
    pub const MAX_BYTES: usize = 512 << 20;

    /// Adds a cell after all the others. `None` once the grid is too large.
    pub fn push(&mut self, line: usize, column: usize, cell: &str) -> Option<()> {
        if column >= Self::MAX_COLUMNS || self.cells() >= Self::MAX_CELLS || self.bytes() > Self::MAX_BYTES {
            return None;
        }

        let on_same_line = self.starts.last().is_some_and(|&(last, _)| last == line);
        let width = self.columns.last().map(|&last| usize::from(last) + 1);
        let width = width.filter(|&width| on_same_line && width <= column);
        if width.is_none() {
            self.starts.push((line, self.cells.len()));
        }

        self.spanned += column + 1 - width.unwrap_or(0);
        self.columns.push(column as u16);
        self.cells.push(cell);
        Some(())
    }

    /// Copies a row into `row`, if there is one at `index`.
    pub fn read(&self, index: usize, row: &mut Row) -> bool {
        let Some(&(line, start)) = self.starts.get(index) else { return false };
        let end = self.starts.get(index + 1).map_or(self.cells.len(), |next| next.1);
        row.restart(line);
        for cell in start..end {
            (row.len()..self.columns[cell].into()).for_each(|_| row.push(""));
            row.push(self.cells.as_typed(cell));
        }
        true
    }

    pub fn bytes(&self) -> usize {
        self.cells.text.len() - self.cells.len()
    }

    pub fn cells(&self) -> usize {
        self.spanned
    }

    pub fn too_large() -> String {
        format!(
            "there are more than {} columns, {} million cells (empty ones between others count) or {} MiB of \
             text. Keep the columns that are needed, or save it as CSV.",
            Self::MAX_COLUMNS,
            Self::MAX_CELLS / 1_000_000,
            Self::MAX_BYTES >> 20
        )
    }
}
