//! A mock model with a readable reply to every prompt that the manual's commands send.

use serde_json::Value;
use tacit_harness::script::{completion, scripted};
use wiremock::ResponseTemplate;

use crate::sit::sitter;

const RELATIONS: &str = "Tobias Wren | father of | Eleanor Quill\nEleanor Quill | mother of | Ada\n\
    Martin Quill | husband of | Eleanor Quill";

/// Words of a prompt's instructions, and the reply. Those about people fit `examples/the-ferry.txt`.
const SCRIPT: [(&str, &str); 13] = [
    ("Is this answer to the question correct?", "correct"),
    ("Work out your own answer", r#"{"reasons": "It differs.", "verdict": "fail"}"#),
    ("List the characters", "Tobias Wren\nEleanor Quill\nMartin Quill\nAda"),
    ("how the listed characters are related", RELATIONS),
    ("You drafted a list", RELATIONS),
    ("what one person must be", "parent"),
    ("two statements about the same two people", "no"),
    ("each wrote down statements", "new"),
    ("A reader then added one", "new"),
    ("Is the statement made up", "no"),
    ("Two programs read one text", "none"),
    ("a reader commented", "neutral"),
    ("what kind of claim", "fact"),
];

pub fn reply(body: &Value) -> ResponseTemplate {
    let instructions = body["messages"][0]["content"].as_str().unwrap();
    match SCRIPT.iter().find(|(words, _)| instructions.contains(words)) {
        Some((_, text)) => completion(text),
        None if instructions.starts_with("You are a participant") => sitter::reply(body),
        None => scripted(body),
    }
}
