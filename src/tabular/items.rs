//! A table of things to be judged, with all its columns.

use super::{Document, Read, Table, Wanted, quoted};
use crate::error::{Error, Result};
use crate::item_table::{FORMAT, ItemTable, TableRow};
use crate::words::{grouped, one_line};

pub const MAX_MEBIBYTES: usize = 32;
const MAX_ROWS: usize = 20_000;
const MAX_COLUMNS: usize = 200;
const MAX_CELL_CHARS: usize = 50_000;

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

pub fn read(file_name: &str, bytes: &[u8]) -> Result<Read<ItemTable>> {
    if bytes.len() > MAX_MEBIBYTES << 20 {
        return Err(Error::Invalid(format!(
            "{file_name} is larger than {MAX_MEBIBYTES} MiB. Take a sample of its rows, or remove columns."
        )));
    }
    let Read { value: document, notes } = Document::open(file_name, bytes)?;
    let table = Table::find(&document, &[Wanted::named(&HEADINGS)])?;
    let (places, columns): (Vec<usize>, Vec<String>) = columns(&table)?.into_iter().unzip();
    let mut rows = Vec::new();
    table.for_each_row(|row| {
        let refusal = |problem: String| Err(table.sheet.error(row.line(), problem));
        if rows.len() == MAX_ROWS {
            return refusal(format!("a study takes at most {} rows. Take a sample.", grouped(MAX_ROWS)));
        }
        if let Some(long) = row.cells().find(|cell| cell.chars().nth(MAX_CELL_CHARS).is_some()) {
            return refusal(format!(
                "the cell {} has over {} characters. Shorten it, or look for a stray quotation mark.",
                quoted(long),
                grouped(MAX_CELL_CHARS)
            ));
        }
        let cells = places.iter().map(|&at| row.cell(at).replace("\r\n", "\n").replace('\r', "\n"));
        rows.push(TableRow { place: table.sheet.line_name(row.line()), cells: cells.collect() });
        Ok(())
    })?;
    if rows.is_empty() {
        return Err(table.header_error("there is no row under this header. Add one for each item."));
    }
    Ok(Read { value: ItemTable { format: FORMAT, file: file_name.to_owned(), columns, rows }, notes })
}

/// The columns that have a name. One without, such as the index that pandas writes, could not be chosen.
fn columns(table: &Table) -> Result<Vec<(usize, String)>> {
    let mut columns: Vec<(usize, String)> = Vec::new();
    for (at, cell) in table.header.filled() {
        let name = one_line(cell);
        if columns.len() == MAX_COLUMNS {
            return Err(table.header_error(format!("there are over {MAX_COLUMNS} columns. Remove some.")));
        }
        if columns.iter().any(|(_, earlier)| *earlier == name) {
            return Err(table.header_error(format!("two columns are called {}. Rename one.", quoted(&name))));
        }
        columns.push((at, name));
    }
    Ok(columns)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(name: &str, text: &str) -> Result<ItemTable> {
        read(name, text.as_bytes()).map(|read| read.value)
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
    fn what_no_study_could_use_is_refused_with_its_line() {
        let refusal = |text: &str| table("t.csv", text).unwrap_err().to_string();
        assert!(refusal("text,label\n").contains("line 1: there is no row"));
        assert!(refusal("text,label,label\na,b,c\n").contains("two columns are called \"label\""));
        assert!(refusal(&format!("text\n{}\n", "x".repeat(50_001))).contains("line 2: the cell"));
        assert!(refusal(&format!("text\n{}", "x\n".repeat(20_001))).contains("line 20002: a study takes"));
    }
}
