use proptest::prelude::*;
use tacit_base::error::ErrorKind;

use super::*;

/// Each row as `line:name:age`.
fn people(file_name: &str, content: &str) -> Result<Vec<String>> {
    let document = TabularFile::open(file_name, content.as_bytes())?.value;
    let wanted = [ColumnSpec::named(&["name", "person", "who"]), ColumnSpec::named(&["age"])];
    let table = Table::find(&document, &wanted)?;
    let name = table.required(&wanted[0], &mut vec![])?;
    let age = table.required(&wanted[1], &mut vec![])?;
    let mut rows = Vec::new();
    table.for_each_row(|row| {
        rows.push(format!("{}:{}:{}", row.line(), row.cell(name), row.cell(age)));
        Ok(())
    })?;
    Ok(rows)
}

fn refusal(file_name: &str, content: &str) -> String {
    people(file_name, content).unwrap_err().to_string()
}

#[test]
fn rows_know_their_lines_however_the_file_is_laid_out() {
    let layouts = [
        ("name,age\nAna,3\nBo,4", 2, 3),
        ("AGE \tWho\r3\tAna\r\r4\tBo\r", 2, 4),
        ("sep=;\r\nname;age;\r\nAna;3;\r\nBo;4;\r\n;;\r\n", 3, 4),
        ("Name,class list\nMade on 1, 2, 3 May\n\nname|age\nAna|3\nBo|4\n", 5, 6),
        ("name, age, note\n\"Ana\", \"3\" , \"a,\nb\"\nBo, 4\n", 2, 4),
        ("```\n| name | age |\n|---|--:|\n| Ana | 3 |\n| Bo | 4 |\n```\n", 4, 5),
        ("name,age\nAna,3\n\u{feff}name,age\nBo,4\n", 2, 4),
        ("// class\n{\"name\": \"Ana\", \"age\": 3},\n{\"Age\": 4, \"name\": \"Bo\"}\n", 2, 3),
        ("[\n {\"name\": \"Ana\",\n  \"age\": 3},\n {\"name\": \"Bo\", \"age\": 4}\n]", 2, 4),
    ];
    for (content, ana, bo) in layouts {
        assert_eq!(
            people("f", content).unwrap(),
            [format!("{ana}:Ana:3"), format!("{bo}:Bo:4")],
            "{content}"
        );
    }
}

#[test]
fn a_cell_that_only_begins_with_a_quotation_keeps_it() {
    assert_eq!(people("f", "name\tage\n\"Red\" Ana\t3\n").unwrap(), ["2:\"Red\" Ana:3"]);
}

#[test]
fn objects_on_one_line_stay_apart() {
    assert_eq!(people("f", r#"[{"name": "Ana"}, {"age": 4}]"#).unwrap(), ["1:Ana:", "1::4"]);
}

#[test]
fn each_ambiguity_is_named_with_its_line() {
    let faults = [
        ("name,age\nAna,3\n\"Bo,4\nCy,5\n", "f, line 3: a quotation mark"),
        ("name,age\n\"Ana,3\n\"Bo\",4\n", "f, line 2: a quotation mark"),
        ("\"name,age\nAna,3\n", "f, line 1: a quotation mark"),
        ("name,age\nAna,3\nSmith, Bo,4\n", "f, line 3: there are 3 cells, but the header has 2"),
        ("person,who,age\nAna,A,3\n", "any of \"person\" (column 1), \"who\" (column 2) could be the name"),
        ("name,Name,age\nAna,A,3\n", "could be the name"),
        ("name,years\nAna,3\n", "f, line 1: there is no column \"age\" among \"name\", \"years\""),
        ("{\"name\": \"Ana\"}\n{\"name\": Bo}\n", "f, line 2: the record that begins here is not valid JSON"),
        ("{\"name\": \"Ana\"}\n{\"name\": \"\\ud800\"}\n", "f, line 2: the record"),
        ("{\"name\": \"Ana\"}\n7\n", "f, line 2: each record must be an object"),
        ("[{\"name\": \"Ana\"},\n", "cut short"),
        ("\n,,\n", "f is empty"),
        (" \n", "f is empty"),
    ];
    for (content, expected) in faults {
        assert!(refusal("f", content).contains(expected), "{content}: {}", refusal("f", content));
    }
    assert!(refusal("f", &"a,".repeat(20_000)).contains("more than 16384 columns"));
}

#[test]
fn raw_rows_include_every_header() {
    let document = TabularFile::open("f.csv", b"Q1,Q2\nAge?,Why?\n\n3, so \n").unwrap().value;
    let rows: Vec<Row> = document.sheets()[0].rows().collect::<Result<_>>().unwrap();
    let seen: Vec<_> = rows.iter().map(|row| (row.line(), row.as_typed(1))).collect();
    assert_eq!(seen, [(1, "Q2"), (2, "Why?"), (4, " so ")]);
}

proptest! {
    #![proptest_config(tacit_test_support::property_config())]

    #[test]
    fn what_another_writer_quotes_is_read_back_unless_its_lines_could_be_rows(
        rows in prop::collection::vec(["x[a-c é,;|\t\n\"]{0,8}x", "x[a-c é,;|\t\n\"]{0,8}x"], 1..8),
        separator in prop::sample::select(b",;\t|".to_vec()),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["name", "age"]).unwrap();
        let mut expected = Vec::new();
        let mut line = 2;
        for [name, age] in &rows {
            writer.write_record([name, age]).unwrap();
            expected.push(format!("{line}:{name}:{age}"));
            line += 1 + name.matches('\n').count() + age.matches('\n').count();
        }
        let content = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        match people("f.csv", &content) {
            Ok(people) => prop_assert_eq!(people, expected),
            Err(error) => prop_assert!(error.to_string().contains("those lines look like rows"), "{}", error),
        }
    }

    #[test]
    fn a_jumble_is_read_or_refused_by_name(content in "(name|age|sep=|```|---|[,;\t|\r\n\"{}\\[\\]:é 1]){0,40}") {
        if let Err(error) = people("f.csv", &content) {
            prop_assert!(error.kind() == ErrorKind::Invalid, "{}", error);
            prop_assert!(error.problem().starts_with("f.csv"), "{}", error);
        }
    }
}
