use std::io::{Cursor, Write as _};

use proptest::prelude::*;
use serde_json::{Value, json};
use tacit_items::item_table::ItemTable;
use tacit_test_support::export;
use tacit_test_support::fuzz::{FILE, placed, run};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::tabular::chat::message;
use crate::tabular::{Dialect, WithNotes, items};

fn read(bytes: &[u8]) -> WithNotes<ItemTable> {
    items::read("log", bytes, Dialect::default()).unwrap()
}

fn refusal(name: &str, bytes: &[u8]) -> String {
    items::read(name, bytes, Dialect::default()).unwrap_err().to_string()
}

fn column<'a>(table: &'a ItemTable, name: &str) -> Vec<&'a str> {
    table.cells(table.column(name).unwrap()).collect()
}

fn notes(read: &WithNotes<ItemTable>) -> String {
    read.notes.iter().map(|note| format!("{note}\n")).collect()
}

fn sample(id: impl Into<Value>, answer: &str, score: &Value) -> Value {
    let messages = [message("user", "Well?"), message("assistant", answer)];
    json!({ "id": id.into(), "epoch": 1, "messages": messages, "scores": { "s": score } })
}

fn log(samples: &[Value]) -> Vec<u8> {
    json!({ "status": "success", "eval": {}, "plan": {}, "samples": samples }).to_string().into()
}

fn archive(parts: &[(&str, &Value)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, part) in [("_journal/start.json", &json!({}))].iter().chain(parts) {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(part.to_string().as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn result(response: &Value) -> Vec<u8> {
    let prompt = json!({ "raw": "Well?" });
    json!({ "testIdx": 0, "promptIdx": 0, "provider": {}, "prompt": prompt, "response": response })
        .to_string()
        .into()
}

#[test]
fn epochs_of_inspect_are_a_cluster_and_an_error_is_no_verdict() {
    let read = read(&export("quiz.eval"));
    let table = &read.value;
    assert_eq!(column(table, "id")[..3], ["broken_epoch_1", "broken_epoch_2", "peru_epoch_1"]);
    assert_eq!(column(table, "cluster"), ["broken", "broken", "peru", "peru", "spider", "spider"]);
    assert_eq!(column(table, "prompt")[2], "What is the capital of Peru?");
    assert_eq!(
        column(table, "response")[1..5],
        ["", "The capital is Cusco.", "The capital is Cusco.", "A spider has 8 legs."]
    );
    assert_eq!(
        column(table, "judge_model_graded_qa"),
        ["", "", "incorrect", "incorrect", "correct", "correct"]
    );
    assert_eq!(column(table, "target")[2], "Lima");
    assert_eq!(column(table, "topic")[4], "nature");
    assert!(notes(&read).contains("no verdict for 2 outputs: \"broken_epoch_1\""));
}

#[test]
fn an_agents_log_has_whole_conversations_and_a_judge_for_each_part_of_a_score() {
    let table = read(&export("agent.json")).value;
    let messages = |row: usize| serde_json::from_str::<Value>(column(&table, "messages")[row]).unwrap();
    assert_eq!(column(&table, "id"), ["1", "2"]);
    assert_eq!(
        messages(0)[2]["tool_calls"],
        json!([{ "function": "add", "arguments": { "x": 17, "y": 25 } }])
    );
    assert_eq!(messages(0)[3], message("tool", "42"));
    assert_eq!(messages(1)[2], message("assistant", "Six."));
    assert_eq!(column(&table, "judge_includes"), ["correct", "incorrect"]);
    assert_eq!(column(&table, "judge_manner_short"), ["correct", "correct"]);
}

#[test]
fn an_older_deflated_log_and_one_in_utf16_give_the_same_table() {
    let text = String::from_utf8(export("agent.json")).unwrap();
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(&utf16), read(text.as_bytes()));
    assert_eq!(read(&export("agent-deflate.eval")), read(text.as_bytes()));
}

#[test]
fn grades_become_words_unless_the_letters_are_a_scorers_own() {
    let verdicts = |values: &[Value]| {
        let samples =
            (1..).zip(values).map(|(id, value): (u8, _)| sample(id, "Yes.", &json!({ "value": value })));
        column(&read(&log(&Vec::from_iter(samples))).value, "judge_s").join("|")
    };
    assert_eq!(
        verdicts(&["C", "P", "I", "N"].map(Value::from)),
        "correct|partly correct|incorrect|unanswered"
    );
    assert_eq!(verdicts(&["A", "C"].map(Value::from)), "A|C");
    assert_eq!(verdicts(&[json!(4), json!(0.5), json!(null)]), "4|0.5|");
}

#[test]
fn a_grader_that_failed_gave_no_verdict() {
    let samples = [
        sample(1, "Yes.", &json!({ "value": "I", "reason": "grader_failed" })),
        sample(2, "Yes.", &json!({ "value": "I", "explanation": "Grade not found in model output: Hm." })),
        sample(3, "Yes.", &json!({ "value": "I", "reason": "refusal" })),
    ];
    assert_eq!(column(&read(&log(&samples)).value, "judge_s"), ["", "", "incorrect"]);
}

#[test]
fn a_sample_is_put_together_from_its_input_output_and_attachments() {
    let sample = json!({
        "id": 1,
        "input": [message("system", "Be brief."), message("user", "attachment://k")],
        "output": { "choices": [{ "message": message("assistant", "{\"a\": 1}") }] },
        "attachments": { "k": "Well?" },
    });
    let table = read(&log(&[sample])).value;
    assert_eq!(
        column(&table, "prompt"),
        [json!([message("system", "Be brief."), message("user", "Well?")]).to_string()]
    );
    assert_eq!(column(&table, "response"), ["```json\n{\"a\": 1}\n```"]);
}

#[test]
fn one_very_long_answer_does_not_stop_a_log() {
    let score = json!({ "value": "C" });
    let read = read(&log(&[sample(1, &"x".repeat(50_001), &score), sample(2, "Yes.", &score)]));
    assert_eq!(column(&read.value, "response"), ["", "Yes."]);
    assert_eq!(notes(&read), "log: a text of over 50,000 characters was left out of 1 output: \"1\".\n");
}

#[test]
fn events_that_are_longer_than_any_cell_are_passed_over() {
    let mut bytes = log(&[sample(1, "Yes.", &json!({ "value": "C" }))]);
    let end = bytes.split_off(bytes.len() - "}]}".len());
    bytes.extend([b",\"events\":\"", &vec![b'x'; 1 << 20][..], b"\"", &end].concat());
    assert_eq!(column(&read(&bytes).value, "response"), ["Yes."]);
}

#[test]
fn a_log_that_cannot_be_used_says_where_and_why() {
    let (quiz, agent) = (export("quiz.eval"), export("agent.json"));
    let chunked = archive(&[("samples/1_epoch_1/sample.json", &json!({}))]);
    for (name, bytes, expected) in [
        ("a.eval", &quiz[..5000], "a.eval: this is not a readable log of Inspect"),
        ("a.json", &agent[..agent.len() / 2], "a.json, line "),
        ("a.json", &log(&[]), "a.json: this log of Inspect has no samples"),
        ("a.json", &log(&[json!({})]), "a.json, sample 1: "),
        (
            "a.eval",
            &archive(&[("samples/1_epoch_1.json", &json!(1))]),
            "a.eval, \"samples/1_epoch_1.json\": ",
        ),
        ("a.eval", &chunked, "a.eval: its samples were converted to chunks"),
    ] {
        let refusal = refusal(name, bytes);
        assert!(refusal.starts_with(expected), "{refusal}");
    }
}

#[test]
fn a_sample_is_not_unpacked_past_its_declared_size_or_the_limit() {
    let declaring = |size: u32| {
        let mut bytes = archive(&[("samples/1_epoch_1.json", &sample(1, "Yes.", &json!({})))]);
        let entry = bytes.windows(4).rposition(|mark| mark == b"PK\x01\x02").unwrap();
        bytes[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
        refusal("a.eval", &bytes)
    };
    assert!(declaring(300 << 20).contains("unpacks to more than 256 MiB for a sample"));
    assert!(declaring(10).contains("not a readable log"));
}

#[test]
fn promptfoos_providers_on_one_test_are_a_cluster_and_each_metric_is_a_judge() {
    let table = read(&export("promptfoo.json")).value;
    let joined = |name: &str| column(&table, name).join("|");
    assert_eq!(column(&table, "id")[..2], ["test_1_output_1", "test_1_output_2"]);
    assert_eq!(column(&table, "cluster")[3..5], ["test_1", "test_2"]);
    assert_eq!(column(&table, "system")[..4], ["careful", "careful", "hasty", "hasty"]);
    assert_eq!(column(&table, "tag_prompt")[..2], ["prompt 1", "prompt 2"]);
    assert_eq!(column(&table, "prompt")[1], "Answer briefly: How many legs has a spider?");
    assert_eq!(column(&table, "response")[0], "A spider has 8 legs.");
    assert_eq!(column(&table, "response")[6], "The capital is Cusco.");
    assert_eq!(
        joined("judge_exact"),
        "pass|pass|fail|fail|pass|pass|fail|fail|pass|pass||",
        "two calls failed"
    );
    assert_eq!(joined("judge_rubric"), "pass|pass|fail|fail|pass|pass|fail|fail||||", "and twice the grader");
    assert_eq!(joined("judge_all"), joined("judge_rubric"));
    assert_eq!(column(&table, "metric_rubric")[1..3], ["0.9", "0.2"]);
}

#[test]
fn promptfoos_repeats_are_a_cluster_and_a_test_without_assertions_has_no_verdict() {
    let table = read(&export("promptfoo-chat.jsonl")).value;
    assert_eq!(column(&table, "cluster"), ["test_1", "test_1", "test_3", "test_3", "test_5", "test_5"]);
    assert_eq!(column(&table, "judge_all"), ["pass", "pass", "fail", "fail", "", ""]);
    let messages: Value = serde_json::from_str(column(&table, "messages")[0]).unwrap();
    assert_eq!(messages[4], message("assistant", "A spider has 8 legs."));
}

#[test]
fn reasoning_that_promptfoo_put_before_an_answer_is_never_shown() {
    let raw = json!({ "output": [{ "type": "reasoning" }, { "type": "message", "content": [{ "text": "Yes." }] }] });
    for (response, shown) in [
        (json!({ "output": "Thinking: Hm.\n\nYes." }), "Yes."),
        (json!({ "output": "Thinking: Hm.\n\nSo.\nSignature: k\n\nYes.\n\nTruly." }), "Yes.\n\nTruly."),
        (json!({ "output": "Redacted Thinking: k\n\nYes." }), "Yes."),
        (json!({ "output": "Thinking: Hm.\n\nSo.\n\nYes." }), ""),
        (json!({ "output": "Reasoning: Hm.\nYes.", "raw": raw }), "Yes."),
        (json!({ "output": "Reasoning: as you asked. Yes." }), "Reasoning: as you asked. Yes."),
    ] {
        assert_eq!(column(&read(&result(&response)).value, "response"), [shown]);
    }
}

#[test]
fn fuzzed_logs_are_read_or_refused() {
    let sample = sample(1, "Yes.", &json!({ "value": { "a": "C" }, "explanation": "So." }));
    let line = export("promptfoo-chat.jsonl").split(|&byte| byte == b'\n').nth(2).unwrap().to_vec();
    let whole = [b"{\"evalId\":1,\"results\":{\"results\":[", &line[..], b"]}}"].concat();
    let samples = [archive(&[("samples/1_epoch_1.json", &sample)]), log(&[sample]), line, whole];
    run(200, &samples, |bytes| placed(items::read(FILE, bytes, Dialect::default())).is_some());
}

proptest! {
    #![proptest_config(tacit_test_support::property_config())]
    #[test]
    fn samples_are_in_the_order_of_their_ids_however_they_finished(ids in Just(Vec::from_iter(1..13)).prop_shuffle()) {
        let samples: Vec<Value> = ids.iter().map(|&id: &u8| sample(id, &format!("Answer {id}."), &json!({}))).collect();
        let table = read(&log(&samples)).value;
        prop_assert_eq!(column(&table, "response"), Vec::from_iter((1..13).map(|id| format!("Answer {id}."))));
    }
}
