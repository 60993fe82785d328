use std::io::Write as _;

use rust_xlsxwriter::{Format, Workbook};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;
use crate::tabular::column;

fn ids(bytes: &[u8]) -> Result<Vec<(usize, String)>, String> {
    column::read("f.xlsx", bytes, &["id"]).map(|read| read.value).map_err(|error| error.to_string())
}

fn ods(rows: &str) -> Vec<u8> {
    let content = format!(
        "<office:spreadsheet><table:table table:name=\"One\">{rows}</table:table></office:spreadsheet>"
    );
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &content),
    ] {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn the_sheet_with_the_column_is_read_as_it_was_typed() {
    let mut book = Workbook::new();
    book.add_worksheet().write(0, 0, "Read me").unwrap();
    book.add_worksheet().set_hidden(true).write(0, 0, "id").unwrap();
    let sheet = book.add_worksheet();
    sheet.write(0, 0, "Title").unwrap().write(2, 1, "ID").unwrap();
    sheet.write_column(3, 1, [1.0, 0.1 + 0.2, 1840000000123.0]).unwrap().write(6, 1, true).unwrap();
    sheet.write_with_format(7, 1, 45352, &Format::new().set_num_format("dd/mm/yyyy")).unwrap();
    sheet.write(1_000_000, 16_000, "stray").unwrap();
    let expected = [(4, "1"), (5, "0.3"), (6, "1840000000123"), (7, "TRUE"), (8, "2024-03-01")];
    assert_eq!(ids(&book.save_to_buffer().unwrap()).unwrap(), expected.map(|(row, id)| (row, id.to_owned())));
}

#[test]
fn two_sheets_with_the_column_are_an_ambiguity() {
    let mut book = Workbook::new();
    for _ in 0..2 {
        book.add_worksheet().write_column(0, 0, ["id", "ana"]).unwrap();
    }
    assert!(ids(&book.save_to_buffer().unwrap()).unwrap_err().contains("the sheets \"Sheet1\", \"Sheet2\""));
}

#[test]
fn ods_repeats_are_written_out_unless_they_are_vast() {
    let repeated = |rows: usize, columns: usize, cell: &str| {
        format!(
            "<table:table-row table:number-rows-repeated=\"{rows}\">\
             <table:table-cell table:number-columns-repeated=\"{columns}\" {cell}/></table:table-row>"
        )
    };
    let seven = "office:value-type=\"float\" office:value=\"7\"";
    let padded = repeated(2, 1, seven) + &repeated(1_000_000, 1024, "");
    assert_eq!(ids(&ods(&padded)).unwrap(), [(1, "7".into()), (2, "7".into())]);
    assert!(ids(&ods(&repeated(50_000, 1000, seven))).unwrap_err().contains("20 million cells"));
}

#[test]
fn an_archive_that_unpacks_past_the_limit_is_refused() {
    let bytes = ods(&" ".repeat(2 * MEBIBYTE as usize));
    let check = |limit| check_unpacked_size(&mut ZipArchive::new(Cursor::new(&bytes[..])).unwrap(), limit);
    assert!(check(MEBIBYTE).unwrap_err().contains("more than 1 MiB"));
    assert_eq!(check(3 * MEBIBYTE), Ok(()));
}

#[test]
fn damaged_and_old_workbooks_get_a_remedy() {
    assert!(ids(&ods("")[..80]).unwrap_err().contains("not a readable workbook"));
    assert!(ids(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1").unwrap_err().contains("Save it as .xlsx"));
}
