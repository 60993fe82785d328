use proptest::prelude::*;

use super::*;
use crate::tabular::TabularFile;

fn written(format: TableFormat, header: &[&str], cells: &[OutputCell]) -> Result<Vec<u8>> {
    let mut writer = TableWriter::new(format, Vec::new(), header)?;
    writer.row(cells)?;
    writer.finish()
}

fn as_text(format: TableFormat, header: &[&str], cells: &[OutputCell]) -> String {
    String::from_utf8(written(format, header, cells).unwrap()).unwrap()
}

#[test]
fn each_kind_of_cell_is_written_in_its_own_way() {
    let header = ["t", "i", "n", "b", "e", "nan"];
    let cells = [
        "é, \"x\"".into(),
        OutputCell::Integer(-3),
        OutputCell::Number(0.5),
        OutputCell::Boolean(true),
        OutputCell::Empty,
        OutputCell::Number(f64::NAN),
    ];
    assert_eq!(
        as_text(TableFormat::Csv, &header, &cells),
        "\u{feff}t,i,n,b,e,nan\n\"é, \"\"x\"\"\",-3,0.5,true,,\n"
    );
    let object = r#"{"t":"é, \"x\"","i":-3,"n":0.5,"b":true,"e":null,"nan":null}"#;
    assert_eq!(as_text(TableFormat::JsonLines, &header, &cells), format!("{object}\n"));
    assert_eq!(as_text(TableFormat::Json, &header, &cells), format!("[{object}]\n"));
    assert_eq!(TableWriter::new(TableFormat::Json, Vec::new(), &header).unwrap().finish().unwrap(), b"[]\n");
}

#[test]
fn csv_disarms_formulas_but_not_negative_numbers() {
    let cell = |text: &str| as_text(TableFormat::Csv, &["a"], &[text.into()]).replace("\u{feff}a\n", "");
    for formula in ["=1+1", "+1", "-1+1", "@SUM(A1)", " =1", "\tx", "-inf"] {
        assert_eq!(cell(formula), format!("'{formula}\n"));
    }
    for harmless in ["-1", "-0.5", "a=b", "'tis"] {
        assert_eq!(cell(harmless), format!("{harmless}\n"));
    }
}

#[test]
fn what_a_sheet_cannot_hold_is_refused_with_the_remedy() {
    let is_refused = |result: Result<()>| result.unwrap_err().to_string().contains("Choose CSV");
    let long = "😀".repeat(xlsx::CELL_LENGTH / 2 + 1);
    assert!(is_refused(written(TableFormat::Xlsx, &["a"], &[long.as_str().into()]).map(drop)));
    assert!(is_refused(
        TableWriter::new(TableFormat::Xlsx, Vec::new(), &vec!["a"; xlsx::COLUMNS + 1]).map(drop)
    ));
    let mut writer = TableWriter::new(TableFormat::Xlsx, Vec::new(), &["a"]).unwrap();
    (1..xlsx::ROWS).for_each(|_| writer.row(&[OutputCell::Empty]).unwrap());
    assert!(is_refused(writer.row(&[OutputCell::Empty])));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, ..tacit_test_support::property_config() })]
    #[test]
    fn xlsx_and_json_lines_hold_text_exactly_as_typed(text in "(=1\\+1|_x0041_|[ \n\r\t<&\"']|\\PC){1,12}") {
        for format in [TableFormat::Xlsx, TableFormat::JsonLines] {
            let bytes = written(format, &["n", "text"], &[OutputCell::Integer(1), text.as_str().into()]).unwrap();
            let document = TabularFile::open("f", &bytes).unwrap().value;
            let row = document.sheets()[0].rows().last().unwrap().unwrap();
            prop_assert_eq!(row.as_typed(1), &text);
        }
    }
}
