use proptest::prelude::*;

use super::*;

const LONG: &str = "item,rater,label\n1,ana,yes\n1,bo,no\n2,ana,no\n";

fn ratings(content: &str) -> Read<Ratings> {
    read("r.csv", content.as_bytes(), &Options::default()).unwrap()
}

fn spelled_out(ratings: &Ratings) -> Vec<String> {
    let Ratings { item, rater, label, items, raters, labels, .. } = ratings;
    let spell =
        |at: usize| format!("{} {} {}", items.name(item[at]), raters.name(rater[at]), labels.name(label[at]));
    (0..item.len()).map(spell).collect()
}

#[test]
fn long_and_wide_tables_give_the_same_ratings() {
    let tables = [
        LONG,
        "Answer;WorkerId;Task;id\nyes;ana;1.0;a\nno;bo;1;b\n NO ;ana;2;c\n;bo;2;d\n",
        "item,text,ana,bo\n1,One,yes,no\n2,Two,no,NA\n",
        ",ana,bo\n1,yes,no\n2,no\n",
        "Task,sentiment\n\nid,ana,bo\n1,yes,no\n2,no,\n",
        r#"[{"item": 1, "ana": "yes", "bo": "no"}, {"item": 2, "ana": "no", "bo": null}]"#,
    ];
    for table in tables {
        assert_eq!(spelled_out(&ratings(table).value), ["1 ana yes", "1 bo no", "2 ana no"], "{table}");
    }
}

#[test]
fn options_name_the_columns_and_the_shape() {
    let name = |name: &str| Some(name.to_owned());
    let named = Options { item: name("pic"), rater: name("who"), label: name("said"), ..Options::default() };
    let wide = Options { wide: true, ..Options::default() };
    for (table, options) in [("Pic,who,said,label\n1,judge,yes,x\n", named), ("judge\nyes\n", wide)] {
        assert_eq!(spelled_out(&read("r.csv", table.as_bytes(), &options).unwrap().value), ["1 judge yes"]);
    }
}

#[test]
fn spellings_of_a_label_are_one_with_a_note() {
    let spellings = [
        "Très bien",
        "tre\u{300}s  BIEN.",
        "１.０",
        "1",
        "1,0",
        "1.0",
        "1.0E+00",
        "-1",
        "\u{2212}1",
        "01",
        "1,000",
    ];
    let rows: String =
        spellings.iter().enumerate().map(|(item, label)| format!("{item};ana;{label}\n")).collect();
    let read = ratings(&format!("item;rater;label\n{rows}"));
    assert_eq!(read.value.label, [0, 0, 1, 1, 1, 1, 1, 2, 2, 3, 4]);
    assert!(read.value.labels.iter().eq(["Très bien", "1", "-1", "01", "1,000"]));
    assert!(read.notes[0].contains("\"1.0\" as \"1\""));
    assert_eq!(read.value.labels.find(" TRÈS BIEN"), Some(0));
}

#[test]
fn na_is_missing_unless_kept_and_none_is_a_label() {
    let table = "item,rater,label\n1,ana,None\n2,bo,NA\n3,cy,\n";
    let Read { value, notes } = ratings(table);
    assert_eq!(
        (spelled_out(&value), value.items.len(), value.raters.len()),
        (vec!["1 ana None".into()], 1, 1)
    );
    assert!(
        notes[0].contains("1 empty label") && notes[1].contains("--keep-na") && notes[2].contains("\"None\"")
    );
    let kept = read("r.csv", table.as_bytes(), &Options { keep_na: true, ..Options::default() }).unwrap();
    assert_eq!(spelled_out(&kept.value), ["1 ana None", "2 bo NA"]);
}

#[test]
fn each_item_has_its_cluster() {
    let table = "item,rater,label,cluster\n1,ana,x,p\n2,ana,x,q\n3,ana,x,p\n1,bo,x,p\n";
    assert_eq!(ratings(table).value.cluster_of_item, Some(vec![0, 1, 0]));
    assert_eq!(ratings("item,rater,label,cluster\n1,ana,x,\n").value.cluster_of_item, None);
}

#[test]
fn contradictions_and_doubts_name_their_lines() {
    let many: String = (0..=1000).map(|number| format!("{number},ana,{number}\n")).collect();
    let faults = [
        (&*format!("{LONG}\n1,bo,no\n1,ana,no\n"), "line 6: rater \"bo\" already rated item \"1\" on line 3"),
        (
            "item,rater,label,cluster\n1,a,x,p\n1,b,x,q\n",
            "line 3: item \"1\" is in cluster \"q\" here, but in \"p\" on line 2",
        ),
        ("item,rater,label,cluster\n1,a,x,p\n2,a,x,\n", "line 3: the column \"cluster\" is empty here"),
        (&format!("{LONG}Total,,3\n"), "line 5: there is a label but no rater"),
        ("item,rater,label\n1,a,\"x\n2,a,y\"\n", "line 2: the label \"x 2,a,y\" runs over several lines"),
        ("item,rater,label\n", "no ratings"),
        ("item,label\n1,x\n", "--rater-column"),
        ("item,who,said\n1,a,x\n1,b,x\n", "line 3: item \"1\" is also on line 2"),
        ("item,a,a\n1,x,x\n", "two columns are named \"a\""),
        ("item,a,b,topic\n1,x,x,sport\n", "\"topic\" has labels unlike"),
        ("item,n,a,b\np,1,1,1\nq,2,1,1\nr,3,1,1\ns,4,1,1\nt,5,1,1\nu,6,1,1\n", "\"n\" has labels unlike"),
        ("item,a,b\n1,1,1\nTotal,1,1\n", "line 3: \"Total\" looks like a summary"),
        ("item,a,b\n1,x,x,y\n", "there are 4 cells"),
        ("item,a,,b\n1,x,y,x\n", "line 2: column 3 has a value but no name"),
        (&format!("item,rater,label\n{many}"), "line 1002: there are more than 1000 different labels"),
    ];
    for (table, expected) in faults {
        let error = read("r.csv", table.as_bytes(), &Options::default()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_file_of_labels_shares_the_items_and_labels_of_the_ratings() {
    let mut ratings = ratings(&format!("{LONG}3,ana,no\n")).value;
    let read =
        ratings.read_labels("m.csv", b"task,gpt\n2,YES\n9,other\n1.0,maybe\n", &Options::default()).unwrap();
    assert_eq!(read.value, [Some(2), Some(0), None]);
    assert!(ratings.labels.iter().eq(["yes", "no", "maybe"]));
    let notes = read.notes.join("\n");
    for expected in
        ["\"YES\" as \"yes\"", "nobody rated, left out: \"9\"", "no label here: \"3\"", "gave: \"maybe\""]
    {
        assert!(notes.contains(expected), "{notes}");
    }
}

#[test]
fn a_file_of_labels_that_repeats_or_misses_the_items_is_refused() {
    let refusal = |table: &str| {
        ratings(LONG)
            .value
            .read_labels("m.csv", table.as_bytes(), &Options::default())
            .unwrap_err()
            .to_string()
    };
    assert!(refusal("item,label\n1,yes\n1,no\n").contains("m.csv, line 3: item \"1\" is also on line 2"));
    assert!(refusal("item,label\nx,yes\n").contains("no rated item has a label here"));
}

proptest! {
    #![proptest_config(crate::seeded::property_config())]
    #[test]
    fn a_table_is_read_whole_unless_a_pair_repeats(rows in prop::collection::vec((0..9, 0..9, 0..3), 1..14)) {
        let lines: Vec<_> = rows.iter().map(|(item, rater, label)| format!("i{item} r{rater} {label}")).collect();
        let table = format!("item,rater,label\n{}", lines.join("\n").replace(' ', ","));
        let repeat = (0..rows.len()).find(|&at| rows[..at].iter().any(|row| (row.0, row.1) == (rows[at].0, rows[at].1)));
        match (read("r.csv", table.as_bytes(), &Options::default()), repeat) {
            (Ok(read), None) => prop_assert_eq!(spelled_out(&read.value), lines),
            (Err(error), Some(at)) => {
                let place = format!("r.csv, line {}:", at + 2);
                prop_assert!(error.to_string().starts_with(&place));
            }
            (read, repeat) => prop_assert!(false, "{:?} with a repeat at {:?}", read, repeat),
        }
    }
}

#[test]
fn markdown_emphasis_makes_no_new_label_but_stars_are_labels() {
    let keys = ["**Yes**", "**Yes.**", "*yes*.", "`yes`", "***", "A*"].map(crate::spelling::key);
    assert_eq!(keys, ["yes", "yes", "yes", "yes", "***", "a*"]);
}
