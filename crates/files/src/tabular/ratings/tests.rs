mod cells;
mod judges;
mod shapes;
mod tools;

use proptest::prelude::*;
use tacit_base::error::Error;
use tacit_base::error::ambiguity::{TableReading, TableSetting};

use super::*;

const LONG: &str = "item,rater,label\n1,ana,yes\n1,bo,no\n2,ana,no\n";

fn attempt(content: &str, options: &RatingsOptions) -> Result<WithNotes<ParsedRatings>> {
    read(&[InputFile { name: "r.csv", bytes: content.as_bytes() }], options)
}

fn ratings(content: &str) -> WithNotes<ParsedRatings> {
    attempt(content, &RatingsOptions::default()).unwrap()
}

fn refusal(content: &str) -> String {
    attempt(content, &RatingsOptions::default()).map(|read| read.notes).unwrap_err().to_string()
}

fn saying(settings: &[(TableSetting, &str)]) -> RatingsOptions {
    let mut options = RatingsOptions::default();
    settings.iter().for_each(|&(setting, value)| options.set(setting, value));
    options
}

/// The options after taking the reading that `typed` stands for. It is written as on the command line.
fn following(error: Error, typed: &str, mut options: RatingsOptions) -> RatingsOptions {
    let (setting, values) = setting_and_values(typed);
    let is_meant = |reading: &&TableReading| reading.setting == setting && reading.values == values;
    let remedy = error.table_readings().find(is_meant).unwrap_or_else(|| panic!("no {typed} in {error:?}"));
    remedy.values.iter().for_each(|value| options.set(remedy.setting, value));
    if remedy.values.is_empty() {
        options.set(remedy.setting, "");
    }
    options
}

fn setting_and_values(typed: &str) -> (TableSetting, Vec<String>) {
    let words = shlex::split(&typed.trim_start_matches("add ").replace("=-", " -")).unwrap();
    let setting = serde_json::from_value(words[0][2..].replace('-', "_").into()).unwrap();
    let values = words.iter().skip(1).step_by(2);
    match setting {
        TableSetting::Raters => {
            (setting, values.flat_map(|names| names.split(',')).map(str::to_owned).collect())
        }
        _ => (setting, values.cloned().collect()),
    }
}

/// The table stops, and the remedy `typed` then reads it.
fn settled(content: &str, typed: &str) -> ParsedRatings {
    let error = attempt(content, &RatingsOptions::default()).map(|read| read.notes).expect_err(content);
    attempt(content, &following(error, typed, RatingsOptions::default())).unwrap().value
}

fn spelled_out(ratings: &ParsedRatings) -> Vec<String> {
    let ParsedRatings { item, rater, label, items, raters, labels, .. } = ratings;
    let who = |at: usize| if ratings.is_anonymous() { "?" } else { raters.name(rater[at]) };
    (0..item.len())
        .map(|at| format!("{} {} {}", items.name(item[at]), who(at), labels.name(label[at])))
        .collect()
}

/// A header, and a row for each number from 1 to `rows`.
fn table(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}", (1..=rows).map(|number| row(number) + "\n").collect::<String>())
}

#[test]
fn long_and_wide_tables_give_the_same_ratings() {
    let tables = [
        LONG,
        "Answer;WorkerId;Task;id\nyes;ana;1.0;a\nno;bo;1;b\n NO ;ana;2;c\n;bo;2;d\n",
        "item,text,ana,bo\n1,One,yes,no\n2,Two,no,NA\n",
        ",ana,bo\n1,yes,no\n2,no\n",
        "Task,sentiment\n\nid,ana,bo\n1,yes,no\n2,no,\n",
        "photo_id,coder,mood\n1,ana,yes\n001,bo,no\n2,ana,no\n",
        r#"[{"item": 1, "ana": "yes", "bo": "no"}, {"item": 2, "ana": "no", "bo": NaN}]"#,
        r#"{"item": {"0": 1, "1": 2}, "ana": {"0": "yes", "1": "no"}, "bo": {"0": "no", "1": null}}"#,
        r#"[{"id": 1, "ratings": [{"rater": "ana", "label": "yes"}, {"rater": "bo", "label": ["no"]}]},
            {"id": 2, "ratings": [{"rater": "ana", "label": "no"}]}]"#,
    ];
    for table in tables {
        assert_eq!(spelled_out(&ratings(table).value), ["1 ana yes", "1 bo no", "2 ana no"], "{table}");
    }
}

#[test]
fn options_name_the_columns_and_the_shape() {
    let named = saying(&[
        (TableSetting::ItemColumn, "pic"),
        (TableSetting::RaterColumn, "who"),
        (TableSetting::LabelColumn, "said"),
    ]);
    let wide = saying(&[(TableSetting::Layout, "wide")]);
    for (table, options) in [("Pic,who,said,label\n1,judge,yes,x\n", named), ("judge\nyes\n", wide)] {
        assert_eq!(spelled_out(&attempt(table, &options).unwrap().value), ["1 judge yes"]);
    }
}

#[test]
fn what_was_read_is_always_told() {
    let WithNotes { value, notes } =
        ratings("item,rater,label,seconds\n1,ana,yes,3\n1,bo,no,4\n2,ana,no,5\n2,bo,,6\n");
    let told = "r.csv was read as long: item \"item\"; rater \"rater\"; label \"label\". Ignored: \"seconds\". \
                It has 2 labels: \"no\" (2), \"yes\" (1). No label in 1 cell.";
    assert_eq!(notes, [told]);
    let json = serde_json::to_value(&value.reading).unwrap();
    assert_eq!((&json["columns"]["label"][0], &json["labels"]["no"]), (&"label".into(), &2.into()));
}

#[test]
fn the_label_is_the_column_that_varies_within_an_item() {
    let row =
        |n: usize| format!("q{},r{},The shop opens at {} and shuts late,{}", n / 2, n % 2, n / 2, n % 3);
    assert_eq!(ratings(&table("id,annotator,response,score", 9, row)).value.labels.len(), 3);
    let row = |n: usize| format!("q{},r{},x,{}", n / 2, n % 2, n % 3);
    assert_eq!(settled(&table("id,annotator,label,mood", 9, row), "--label-column mood").labels.len(), 3);
    let row = |n: usize| format!("q{},r{},{},{}", n / 3, n % 3, n * n % 5, ["glad", "sad"][n / 4 % 2]);
    assert_eq!(settled(&table("id,annotator,score,mood", 20, row), "--label-column mood").labels.len(), 2);
    assert_eq!(ratings(&table("id,annotator,Raum,score", 20, row)).value.labels.len(), 2);
    // People may well agree, and what describes them or their work is no rival.
    let row = |n: usize| format!("q{},r{},x,{},{}", n / 2, n % 2, n % 3, 30 + n % 2);
    assert_eq!(ratings(&table("id,annotator,label,seconds,age", 9, row)).value.labels.len(), 1);
}

#[test]
fn an_id_that_is_not_the_whole_item_stops_the_reading() {
    let repeated = "id,variant,rater,label\n1,A,ana,x\n1,B,ana,y\n1,A,bo,x\n1,B,bo,x\n";
    assert_eq!(spelled_out(&settled(repeated, "--item-column id --item-column variant"))[1], "1 / B ana y");
    assert_eq!(spelled_out(&settled(repeated, "--where variant=A")), ["1 ana x", "1 bo x"]);
    let between = "id,system,rater,label\n1,A,ana,x\n1,B,bo,y\n";
    assert_eq!(settled(between, "--item-column id --item-column system").items.len(), 2);
    let numbered = table("id,doc_id,rater,label", 8, |n| format!("{n},d{},r{},x", (n - 1) / 2, n % 2));
    assert_eq!(settled(&numbered, "--item-column doc_id").items.len(), 4);
    let kinds = table("task,doc_id,label", 8, |n| format!("t{},d{},x", (n - 1) / 4, (n - 1) / 2));
    assert_eq!(settled(&kinds, "add --item-column doc_id").items.len(), 4);
    let texts = table("id,text,label", 30, |n| format!("{n},The shop opens at {} and shuts late,x", n / 3));
    assert_eq!(settled(&texts, "--item-column text").items.len(), 11);
    let even =
        table("id,Modell,rater,label", 20, |n| format!("q{},m{},r{},{}", (n - 1) / 4, n % 2, n % 5, n % 3));
    assert_eq!(settled(&even, "--item-column id --item-column Modell").items.len(), 10);
}

#[test]
fn votes_need_no_rater() {
    assert_eq!(spelled_out(&ratings("item,label\n1,x\n1,y\n2,x\n").value), ["1 ? x", "1 ? y", "2 ? x"]);
    assert_eq!(spelled_out(&ratings("id,topic,label\n1,sport,x\n2,arts,y\n").value), ["1 ? x", "2 ? y"]);
    let unnamed = "item,who,label\n1,a,x\n1,b,y\n2,a,x\n";
    assert_eq!(settled(unnamed, "--rater-column who").raters.len(), 2);
    assert!(settled(unnamed, "--rater-column ''").is_anonymous());
}

#[test]
fn zeros_before_an_id_matter_only_if_one_rater_has_both() {
    assert_eq!(ratings("item,rater,label\n01,a,x\n1,a,x\n").value.items.len(), 2);
    assert_eq!(spelled_out(&ratings("item,rater,label\n01,a,x\n1,b,x\n").value), ["01 a x", "01 b x"]);
}

#[test]
fn each_item_has_its_cluster() {
    let table = "item,rater,label,cluster\n1,ana,x,p\n2,ana,x,q\n3,ana,x,p\n1,bo,x,p\n";
    assert_eq!(ratings(table).value.cluster_of_item, Some(vec![0, 1, 0]));
    assert_eq!(ratings("item,rater,label,cluster\n1,ana,x,\n").value.cluster_of_item, None);
}

#[test]
fn contradictions_name_their_lines() {
    let many: String = (0..=1000).map(|number| format!("{number},ana,class {number}\n")).collect();
    let faults = [
        (&*format!("{LONG}\n1,bo,no\n1,ana,no\n"), "line 6: rater \"bo\" already rated item \"1\" on line 3"),
        (
            "item,rater,label,cluster\n1,a,x,p\n1,b,x,q\n",
            "line 3: item \"1\" is in cluster \"q\" here, but in \"p\" on line 2",
        ),
        ("item,rater,label,cluster\n1,a,x,p\n2,a,x,\n", "line 3: the column \"cluster\" is empty here"),
        (&format!("{LONG}Total,,3\n"), "line 5: there is a label but no rater"),
        ("item,rater,label\n1,a,\"x\n2,a,y\"\n", "line 2: "),
        ("item,rater,label\n", "no ratings"),
        ("item,who,said\n1,a,x\n1,b,x\n", "line 3: item \"1\" is also on line 2"),
        ("item,a,a\n1,x,x\n", "two columns are named \"a\""),
        ("item,a,b\n1,1,1\nTotal,1,1\n", "line 3: \"Total\" looks like a summary"),
        ("item,a,b\n1,x,x,y\n", "there are 4 cells"),
        ("item,a,,b\n1,x,y,x\n", "line 2: column 3 has a value but no name"),
        (&format!("item,rater,label\n{many}"), "line 1002: there are more than 1000 different labels"),
    ];
    for (table, expected) in faults {
        let error = refusal(table);
        assert!(error.contains(expected), "{error}");
    }
}

proptest! {
    #![proptest_config(tacit_test_support::property_config())]
    #[test]
    fn a_table_is_read_whole_unless_a_pair_repeats(rows in prop::collection::vec((0..9, 0..9, 0..3), 1..14)) {
        let lines: Vec<_> = rows.iter().map(|(item, rater, label)| format!("i{item} r{rater} {label}")).collect();
        let table = format!("item,rater,label\n{}", lines.join("\n").replace(' ', ","));
        let repeat = (0..rows.len()).find(|&at| rows[..at].iter().any(|row| (row.0, row.1) == (rows[at].0, rows[at].1)));
        match (attempt(&table, &RatingsOptions::default()), repeat) {
            (Ok(read), None) => prop_assert_eq!(spelled_out(&read.value), lines),
            (Err(error), Some(at)) => {
                let place = format!("r.csv, line {}:", at + 2);
                prop_assert!(error.to_string().starts_with(&place));
            }
            (read, repeat) => prop_assert!(false, "{:?} with a repeat at {:?}", read, repeat),
        }
    }
}
