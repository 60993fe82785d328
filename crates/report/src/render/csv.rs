//! A table as CSV: every row, at full precision, with the ends of an interval in columns of their own.

use tacit_base::error::Result;
use tacit_files::tabular::write;
use tacit_files::tabular::write::Writer;

use super::table::{Cell, Column, Table, unique};
use crate::analysis::Format;

pub fn write(table: &Table, stamp: Option<&str>) -> Result<Vec<u8>> {
    let with_intervals: Vec<bool> = table.columns.iter().map(Column::has_intervals).collect();
    let is_undefined = |cell: &Cell| matches!(cell, Cell::Number { value: Err(_), .. });
    let with_reasons = table.columns.iter().flat_map(|column| &column.cells).any(is_undefined);
    let mut header = Vec::new();
    for (Column { key, .. }, &intervals) in table.columns.iter().zip(&with_intervals) {
        header.push(key.clone());
        header.extend(["low", "high"].iter().filter(|_| intervals).map(|end| format!("{key}_{end}")));
    }
    for name in [with_reasons.then_some("undefined"), stamp.map(|_| "notice")].into_iter().flatten() {
        header.push(unique(name, '_', |name| header.iter().any(|taken| taken == name)));
    }

    let mut writer = Writer::new(write::Format::Csv, Vec::new(), &header)?;
    for row in 0..table.rows() {
        let (mut cells, reasons) = (Vec::new(), reasons(table, row));
        for (column, &intervals) in table.columns.iter().zip(&with_intervals) {
            cells.extend(values(&column.cells[row]).into_iter().take(if intervals { 3 } else { 1 }));
        }
        cells.extend(with_reasons.then_some(write::Cell::Text(&reasons)));
        cells.extend(stamp.map(write::Cell::Text));
        writer.row(&cells)?;
    }
    writer.finish()
}

/// The value, then the ends of its interval.
fn values(cell: &Cell) -> [write::Cell<'_>; 3] {
    use write::Cell::{Empty, Integer, Number, Text};
    match *cell {
        Cell::Text(ref text) => [Text(text), Empty, Empty],
        Cell::Count(count) => [Integer(count as i64), Empty, Empty],
        Cell::Number { value: Ok(value), format: Format::Whole, .. } => [Integer(value as i64), Empty, Empty],
        Cell::Number { value: Ok(value), interval: Some(ends), .. } => {
            [value, ends.low, ends.high].map(Number)
        }
        Cell::Number { value: Ok(value), .. } => [Number(value), Empty, Empty],
        Cell::Number { .. } | Cell::Empty => [Empty; 3],
    }
}

fn reasons(table: &Table, row: usize) -> String {
    let reason = |column: &Column| match column.cells[row] {
        Cell::Number { value: Err(reason), .. } => Some(format!("{}: {reason}", column.key)),
        _ => None,
    };
    table.columns.iter().filter_map(reason).collect::<Vec<_>>().join("; ")
}
