//! A table as CSV: every row, at full precision, with the ends of an interval in columns of their own.

use tacit_base::error::Result;
use tacit_files::tabular::write;
use tacit_files::tabular::write::TableWriter;

use super::table::{ReportCell, ReportColumn, ReportTable, unique};
use crate::analysis::NumberFormat;

pub fn write(table: &ReportTable, stamp: Option<&str>) -> Result<Vec<u8>> {
    let with_intervals: Vec<bool> = table.columns.iter().map(ReportColumn::has_intervals).collect();
    let is_undefined = |cell: &ReportCell| matches!(cell, ReportCell::Number { value: Err(_), .. });
    let with_reasons = table.columns.iter().flat_map(|column| &column.cells).any(is_undefined);
    let mut header = Vec::new();
    for (ReportColumn { key, .. }, &intervals) in table.columns.iter().zip(&with_intervals) {
        header.push(key.clone());
        header.extend(["low", "high"].iter().filter(|_| intervals).map(|end| format!("{key}_{end}")));
    }
    for name in [with_reasons.then_some("undefined"), stamp.map(|_| "notice")].into_iter().flatten() {
        header.push(unique(name, '_', |name| header.iter().any(|taken| taken == name)));
    }

    let mut writer = TableWriter::new(write::TableFormat::Csv, Vec::new(), &header)?;
    for row in 0..table.rows() {
        let mut cells = Vec::new();
        let reasons = reasons(table, row);
        for (column, &intervals) in table.columns.iter().zip(&with_intervals) {
            cells.extend(values(&column.cells[row]).into_iter().take(if intervals { 3 } else { 1 }));
        }
        if with_reasons {
            cells.push(write::OutputCell::Text(&reasons));
        }
        cells.extend(stamp.map(write::OutputCell::Text));
        writer.row(&cells)?;
    }
    writer.finish()
}

/// The value, then the ends of its interval.
fn values(cell: &ReportCell) -> [write::OutputCell<'_>; 3] {
    use write::OutputCell::{Empty, Integer, Number, Text};
    match *cell {
        ReportCell::Text(ref text) => [Text(text), Empty, Empty],
        ReportCell::Count(count) => [Integer(count as i64), Empty, Empty],
        ReportCell::Number { value: Ok(value), format: NumberFormat::Whole, .. } => {
            [Integer(value as i64), Empty, Empty]
        }
        ReportCell::Number { value: Ok(value), interval: Some(ends), .. } => {
            [value, ends.low, ends.high].map(Number)
        }
        ReportCell::Number { value: Ok(value), .. } => [Number(value), Empty, Empty],
        ReportCell::Number { .. } | ReportCell::Empty => [Empty; 3],
    }
}

fn reasons(table: &ReportTable, row: usize) -> String {
    let reason = |column: &ReportColumn| match column.cells[row] {
        ReportCell::Number { value: Err(reason), .. } => Some(format!("{}: {reason}", column.key)),
        _ => None,
    };
    table.columns.iter().filter_map(reason).collect::<Vec<_>>().join("; ")
}
