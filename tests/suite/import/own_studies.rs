//! Imports into studies of their own questions or scales, where few answers tell respondents apart.

use serde_json::{Value, json};
use tacit_harness::tacit::Tacit;

use crate::participant::rows;

const AGAIN: &str = "Would you pick this tool for another task like this one?";
const EDITS: &str = "How did the page react to your edits?";

async fn usability() -> Tacit {
    let tacit = Tacit::new().await;
    tacit.ok(&["init"]);
    tacit.ok(&["study", "create", "own", "--form", "usability"]);
    tacit.ok(&["study", "publish", "own.toml", "--yes"]);
    tacit
}

/// A study of one text, to be rated on `labels`.
async fn scale(labels: &str) -> Tacit {
    let tacit = Tacit::new().await;
    tacit.write("texts.csv", "id,text\n1,The kite fell.\n");
    let create =
        ["study", "create", "own", "--table", "texts.csv", "--form", "scale", "--question", "How sad?"];
    tacit.ok(&[&create[..], &[&format!("--labels={labels}")]].concat());
    tacit.ok(&["study", "publish", "own.toml", "--yes"]);
    tacit
}

fn importing<'a>(tacit: &Tacit, file: &str, options: &[&'a str]) -> Vec<&'a str> {
    tacit.write("responses.csv", file);
    [&["import", "own", "responses.csv", "--cohort", "class", "--yes"], options].concat()
}

/// How many of the `lines` under `header` are new.
fn added(tacit: &Tacit, header: &str, lines: &[&str]) -> Value {
    let file = format!("{header},{AGAIN}\n{}\n", lines.join("\n"));
    tacit.json(&importing(tacit, &file, &[]))["responses"]["new"].take()
}

fn exported(tacit: &Tacit, column: &str) -> Vec<String> {
    rows(&tacit.ok(&["export", "own"])).into_iter().map(|row| row[column].clone()).collect()
}

/// `finished` is 1 in a numeric export, and True in one of labels.
fn qualtrics(finished: &str, values: &[&str]) -> String {
    let lines = values.iter().zip(1..).map(|(value, id)| format!("R_{id},{finished},{value}\n"));
    format!(
        "ResponseId,Finished,Q1\nResponse ID,Finished,The kite fell. How sad?\n{}",
        lines.collect::<String>()
    )
}

#[tokio::test]
async fn a_study_with_only_its_own_questions_takes_responses() {
    let tacit = usability().await;
    let file =
        format!("Timestamp,Do you consent?,{EDITS},{AGAIN}\n2025/03/20 3:30:07 PM EET,Yes,Slowly,Perhaps\n");
    assert!(tacit.ok(&importing(&tacit, &file, &[])).contains("Stored 1 new response."));
    assert_eq!(exported(&tacit, "answer"), ["slowly", "perhaps"]);
    assert_eq!(exported(&tacit, "included"), ["true"; 2]);
    assert_eq!(exported(&tacit, "answered_at"), ["2025-03-20T13:30:07Z"; 2]);
    assert!(tacit.ok(&importing(&tacit, &file, &[])).contains("Nothing was added"));
}

#[tokio::test]
async fn a_reworded_own_question_is_not_dropped() {
    let tacit = usability().await;
    let file = format!("Timestamp,Tempo,{AGAIN}\n2025/03/20 10:00:07,Very slowly,No\n");
    assert!(tacit.fails(&importing(&tacit, &file, &[])).contains("\"Tempo\", looks like answers"));
}

#[tokio::test]
async fn an_import_that_would_store_nothing_fails() {
    let tacit = usability().await;
    for (file, reason) in [
        (format!("Timestamp,{AGAIN}\n2025/03/20 10:00:07,\n"), "1 with no answer"),
        (format!("ResponseId,Status,{AGAIN}\nR_1,Survey Preview,Yes\n"), "1 marked as a preview"),
    ] {
        let refusal = tacit.fails(&importing(&tacit, &file, &[]));
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[tokio::test]
async fn two_respondents_of_one_second_stay_two_however_often_they_are_imported() {
    let tacit = usability().await;
    let (twin, later) = ("2025/03/20 10:00:07,Yes", "2025/03/20 10:04:31,No");
    assert_eq!(added(&tacit, "Timestamp", &[twin, twin, later]), 3);
    assert_eq!(added(&tacit, "Timestamp", &[twin, twin, later]), 0);
    assert_eq!(added(&tacit, "Timestamp", &[twin, twin, later, twin, twin, later]), 0);
    assert_eq!(added(&tacit, "Timestamp", &[twin, twin, twin, later]), 1);
    assert_eq!(exported(&tacit, "answer"), ["yes", "yes", "no", "yes"]);
}

#[tokio::test]
async fn the_same_answers_in_another_file_are_another_persons_if_the_time_or_the_email_says_so() {
    let tacit = usability().await;
    for line in ["2025/03/20 10:00:07,Yes", "2025/03/27 10:00:07,Yes", "2025/03/20 10:15:44,Yes"] {
        assert_eq!(added(&tacit, "Timestamp", &[line]), 1, "{line}");
    }
    let (ana, ben) = ("2025/04/21 09:01:02,ana@example.org,No", "2025/04/21 09:01:02,ben@example.org,No");
    assert_eq!(added(&tacit, "Timestamp,Email", &[ana]), 1);
    assert_eq!(added(&tacit, "Timestamp,Email", &[ben]), 1);
    assert_eq!(added(&tacit, "Timestamp,Email", &[ben, ana]), 0);
}

#[tokio::test]
async fn numbers_with_two_readings_wait_for_the_option_that_settles_them() {
    for (labels, option, expected) in [
        ("0,1,2,3,4", "positions", ["0", "3"]),
        ("0,1,2,3,4", "labels", ["1", "4"]),
        ("5,4,3,2,1", "positions", ["5", "2"]),
        ("0 Never,1 Once,2 Seldom,3 Often,4 Always", "labels", ["1 Once", "4 Always"]),
    ] {
        let (tacit, file) = (scale(labels).await, qualtrics("1", &["1", "4"]));
        assert!(tacit.fails(&importing(&tacit, &file, &[])).contains("--numbers positions"), "{labels}");
        tacit.ok(&importing(&tacit, &file, &["--numbers", option]));
        assert_eq!(exported(&tacit, "answer"), expected, "{labels}");
    }
}

#[tokio::test]
async fn numbers_with_one_reading_need_no_option() {
    for (labels, finished, values, expected) in [
        ("0,1,2,3,4", "1", ["1", "5"], ["0", "4"]),
        ("0,1,2,3,4", "1", ["0", "4"], ["0", "4"]),
        ("0,1,2,3,4", "True", ["1", "4"], ["1", "4"]),
        ("-2,-1,0,1,2", "1", ["1", "3"], ["-2", "0"]),
        ("1,2,3,4,5", "1", ["1", "4"], ["1", "4"]),
    ] {
        let tacit = scale(labels).await;
        tacit.ok(&importing(&tacit, &qualtrics(finished, &values), &[]));
        let answers = exported(&tacit, "answer");
        assert_eq!(answers, expected, "{values:?} on {labels}");
    }
}

#[tokio::test]
async fn a_written_map_keeps_the_reading_of_numbers() {
    let (tacit, file) = (scale("0,1,2,3,4").await, qualtrics("1", &["1", "4"]));
    tacit.ok(&importing(&tacit, &file, &["--numbers", "positions", "--write-map", "map.toml"]));
    let again = tacit.json(&importing(&tacit, &file, &["--map", "map.toml"]));
    assert_eq!((&again["problems"], &again["responses"]["known"]), (&json!([]), &json!(2)));
}
