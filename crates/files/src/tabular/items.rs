//! A table of things to be judged, with all its columns.

mod chats;

use tacit_base::error::Result;
use tacit_base::text::words::{grouped, one_line, quoted};
use tacit_items::item_table::ItemTable;

use super::frame::{DataFrame, FrameColumn};
use super::row::Row;
use super::{
    ColumnSpec, Dialect, MAX_CELL_CHARS, Table, TabularFile, WithNotes, is_too_long, with_line_feeds,
};

/// Of an uploaded table of ratings.
pub const MAX_RATINGS_MEBIBYTES: usize = 32;
/// Of an uploaded table of items.
pub const MAX_UPLOAD_MEBIBYTES: usize = 100;
pub(super) const MAX_ROWS: usize = 1_000_000;
const MAX_COLUMNS: usize = 200;

/// Names by which the header is told from titles above it. None of them is likely to be a label.
const HEADINGS: [&str; 12] = [
    "text",
    "id",
    "sentence",
    "prompt",
    "response",
    "response_a",
    "answer_a",
    "output",
    "content",
    "context",
    "label",
    "gold",
];

pub fn read(file_name: &str, bytes: &[u8], dialect: Dialect) -> Result<WithNotes<ItemTable>> {
    let WithNotes { value: document, mut notes } = TabularFile::open_as(file_name, bytes, Some(dialect))?;
    let table = Table::find(&document, &[ColumnSpec::named(&HEADINGS)])?;
    let mut frame = DataFrame::from_cells_of(&table, Row::indented_cell)?;

    if frame.rows() == 0 {
        return Err(table.header_error("there is no row under this header. Add one for each item."));
    }
    if frame.rows() > MAX_ROWS {
        return Err(frame.row_error(
            MAX_ROWS,
            format!("a study takes at most {} rows. Split the table.", grouped(MAX_ROWS)),
        ));
    }

    // A column with no name, such as the index that pandas writes, could not be chosen.
    frame.columns.retain(|column| !column.name.is_empty());
    if frame.columns.len() > MAX_COLUMNS {
        return Err(table.header_error(format!("there are over {MAX_COLUMNS} columns. Remove some.")));
    }
    chats::prepare(&mut frame, &mut notes);
    frame.columns.iter().try_for_each(|column| check_cells(&frame, column))?;
    tell_apart(&mut frame.columns);
    frame.unnest(MAX_COLUMNS);

    let mut table = frame.to_item_table();
    for cell in table.rows.iter_mut().flat_map(|row| &mut row.cells).filter(|cell| cell.contains('\r')) {
        *cell = with_line_feeds(cell);
    }
    Ok(WithNotes { value: table, notes })
}

fn check_cells(frame: &DataFrame, column: &FrameColumn) -> Result<()> {
    let Some(row) = column.cells().position(is_too_long) else { return Ok(()) };
    let cell = quoted(column.cell(row));
    let most = grouped(MAX_CELL_CHARS);
    let problem = format!(
        "the cell {cell} has over {most} characters. Shorten it, or look for a stray quotation mark."
    );
    Err(frame.row_error(row, problem))
}

/// A second `notes` becomes `notes (2)`, unless it is empty or a copy.
fn tell_apart(columns: &mut Vec<FrameColumn>) {
    for mut column in std::mem::take(columns) {
        let name = one_line(&column.name);
        let twin = columns.iter().find(|earlier| earlier.name == name);
        if twin.is_some_and(|twin| column.distinct() == 0 || twin.cells().eq(column.cells())) {
            continue;
        }
        let mut names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name} ({number})")));
        column.name =
            names.find(|name| columns.iter().all(|earlier| earlier.name != *name)).unwrap_or_default();
        columns.push(column);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(name: &str, text: &str) -> Result<ItemTable> {
        read(name, text.as_bytes(), Dialect::default()).map(|read| read.value)
    }

    #[test]
    fn a_table_is_the_same_however_it_was_saved_and_keeps_its_line_breaks() {
        let saved = [
            ("t.csv", "label,text\nyes,\"One.\nTwo.\"\n"),
            ("t.csv", "\u{feff}My export\r\n\r\n;label;text\r\n0; yes ;\"One.\r\nTwo.\"\r\n;;\r\n"),
            ("t.jsonl", "{\"label\": \"yes\", \"text\": \"One.\\nTwo.\"}\n"),
        ];
        for (name, text) in saved {
            let ItemTable { columns, rows, .. } = table(name, text).unwrap();
            assert_eq!((columns, rows.len()), (vec!["label".to_owned(), "text".to_owned()], 1));
            assert_eq!(rows[0].cells, ["yes", "One.\nTwo."]);
        }
    }

    #[test]
    fn code_keeps_the_indentation_of_its_first_line() {
        let read = table("t.jsonl", r#"{"text": "\n    if x:\n        y()\n    z()\n", "label": "  a\nb "}"#)
            .unwrap();
        assert_eq!(read.rows[0].cells, ["    if x:\n        y()\n    z()", "a\nb"]);
    }

    #[test]
    fn repeated_names_and_nested_parts_get_columns_of_their_own() {
        assert_eq!(table("t.csv", "text,n,n,n,n\na,b,,b,c\n").unwrap().columns, ["text", "n", "n (2)"]);
        let nested =
            table("t.jsonl", r#"{"text": "a", "scores": {"judge": {"value": NaN}, "n": 2}}"#).unwrap();
        assert_eq!(nested.columns, ["text", "scores", "scores.judge.value", "scores.n"]);
        assert_eq!(nested.rows[0].cells[2..], ["", "2"]);
    }

    #[test]
    fn what_no_study_could_use_is_refused_with_its_line() {
        let refusal = |text: &str| table("t.csv", text).unwrap_err().to_string();
        assert!(refusal("text,label\n").contains("line 1: there is no row"));
        assert!(refusal(&format!("text\n{}\n", "x".repeat(50_001))).contains("line 2: the cell"));
        let rows = "x\n".repeat(1_000_001);
        assert!(refusal(&format!("text\n{rows}")).contains("line 1000002: a study takes"));
    }
}
