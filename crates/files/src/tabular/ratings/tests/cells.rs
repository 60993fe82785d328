//! When two of people's cells are one label, and when one is none.

use super::*;

fn column(cells: &[&str]) -> String {
    table("item\trater\tlabel", cells.len(), |n| format!("{n}\tana\t{}", cells[n - 1]))
}

fn labels(ratings: &ParsedRatings) -> Vec<&str> {
    ratings.label.iter().map(|&label| ratings.labels.name(label)).collect()
}

#[test]
fn spellings_of_a_label_are_one_with_a_note() {
    let spellings = [
        "Très bien",
        "tre\u{300}s  BIEN.",
        "\u{200f}Très bien",
        "１.０",
        "1,0",
        "1.0E+00",
        "001",
        "['1']",
        "-2",
        "\u{2212}2",
        "2",
        "1,000",
    ];
    let read = attempt(&column(&spellings), &saying(&[(TableSetting::KeepLabel, "très bien")])).unwrap();
    assert_eq!(read.value.label, [0, 0, 0, 1, 1, 1, 1, 1, 2, 2, 3, 4]);
    assert!(read.value.labels.iter().eq(["Très bien", "1", "-2", "2", "1,000"]));
    assert!(read.notes[1].to_string().contains("\"1,0\" as \"1\""));
    assert_eq!(read.value.labels.find(" TRÈS BIEN"), Some(0));
}

#[test]
fn markdown_emphasis_makes_no_new_label_but_stars_are_labels() {
    let keys = ["**Yes**", "**Yes.**", "*yes*.", "`yes`", "***", "A*"].map(tacit_base::text::spelling::key);
    assert_eq!(keys, ["yes", "yes", "yes", "yes", "***", "a*"]);
}

#[test]
fn true_is_one_but_yes_is_asked_about() {
    assert_eq!(labels(&ratings(&column(&["1", "True", "FALSE", "0"])).value), ["1", "1", "0", "0"]);
    assert_eq!(
        labels(&settled(&column(&["yes", "1", "0"]), "--read 1=yes --read 0=no")),
        ["yes", "yes", "no"]
    );
}

#[test]
fn na_is_missing_unless_kept_and_none_is_a_label() {
    let table = "item,rater,label\n1,ana,None\n2,bo,NA\n3,cy,\n";
    let WithNotes { value, notes } = ratings(table);
    assert_eq!(
        (spelled_out(&value), value.items.len(), value.raters.len()),
        (vec!["1 ana None".into()], 1, 1)
    );
    assert!(value.reading.missing == 2);
    assert!(notes[1].remedies == [tacit_base::error::Remedy::KeepMissingMarks]);
    assert!(notes[2].to_string().contains("\"None\""));
    let kept = attempt(table, &RatingsOptions { keep_na: true, ..RatingsOptions::default() }).unwrap();
    assert_eq!(spelled_out(&kept.value), ["1 ana None", "2 bo NA"]);
}

#[test]
fn a_mark_that_may_mean_no_rating_is_asked_about() {
    for (mark, typed) in [(".", " ."), ("-99", "=-99"), ("99", " 99"), ("None", " None"), ("k.A.", " k.A.")] {
        let text = column(&["1", "2", mark, "3"]);
        assert_eq!(labels(&settled(&text, &format!("--missing{typed}"))), ["1", "2", "3"]);
        assert_eq!(settled(&text, &format!("--keep-label{typed}")).label.len(), 4);
    }
    assert_eq!(labels(&settled(&column(&["1", "about 2", "2"]), "--read 'about 2=2'")), ["1", "2", "2"]);
    for mark in ["skip", "undefined", "0", "'not rated'"] {
        let text = column(&["cat", mark.trim_matches('\''), "dog"]);
        assert_eq!(labels(&settled(&text, &format!("--missing {mark}"))), ["cat", "dog"]);
    }
    for scale in [["-1", "0", "1"], ["+", "-", "+"], ["pass", "fail", "none"]] {
        assert_eq!(ratings(&column(&scale)).value.label.len(), 3);
    }
}

#[test]
fn a_set_has_no_order_and_a_ranking_has() {
    let sets = column(&["['b', 'A']", "['a', 'b']", "['a']", "[]"]);
    assert_eq!(labels(&ratings(&sets).value), ["a + b", "a + b", "a", "(none)"]);
    assert_eq!(labels(&ratings(&column(&["['b', 'a']", "['a', 'b']"])).value), ["b > a", "a > b"]);
    let joined = column(&["b;a", "a; b", "a"]);
    assert_eq!(labels(&settled(&joined, "--set-separator ';'")), ["a + b", "a + b", "a"]);
    assert_eq!(settled(&joined, "--set-separator ''").labels.len(), 3);
}

#[test]
fn an_explanation_is_dropped_but_a_scales_own_wording_is_not() {
    let text = "item;rater;label\n1;a;Yes\n1;b;Yes, it names the town.\n2;a;Yes, but it has small faults\n2;b;Yes, but it has small faults\n";
    assert!(ratings(text).value.labels.iter().eq(["Yes", "Yes, but it has small faults"]));
}

#[test]
fn a_row_that_begins_with_backticks_is_a_row() {
    assert_eq!(ratings("text,item,rater,label\n```py,1,a,x\nok,2,a,y\n").value.item.len(), 2);
    assert_eq!(ratings(&format!("```csv\n{LONG}```\n")).value.item.len(), 3);
}
