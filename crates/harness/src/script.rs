//! What the mock model replies to each built-in prompt.

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

/// Words of a prompt's instructions, words of its question, and the reply.
const SCRIPT: [(&str, &str, &str); 12] = [
    ("people and things", "", "Zoë: person\nkite: object"),
    ("what the text states", "", "(Zoë, drops, kite) | dropped kite"),
    ("what a reader would infer", "", "<think>(kite, is, red)?</think>\n(kite, falls, <none>)"),
    ("only rewords", "", "new"),
    ("sensible reader", "(kite, eats", "no: Kites do not eat."),
    ("sensible reader", "", "yes"),
    ("rest on", "", "1"),
    ("type of the inference", "", "post-condition"),
    ("or state", "", "1. event\n2. event"),
    ("relative to B", "A: (Zoë", "1. before"),
    ("relative to B", "", "1. after"),
    ("plainly false", "", "(kite, eats, Zoë)"),
];

pub fn completion(text: &str) -> ResponseTemplate {
    let choice = json!({ "message": { "role": "assistant", "content": text }, "finish_reason": "stop" });
    let usage = json!({ "prompt_tokens": 100, "completion_tokens": 10 });
    ResponseTemplate::new(200).set_body_json(json!({ "choices": [choice], "usage": usage }))
}

pub fn scripted(body: &Value) -> ResponseTemplate {
    completion(scripted_text(body).unwrap_or("The mock knows no such prompt."))
}

pub fn scripted_text(body: &Value) -> Option<&'static str> {
    let messages = body["messages"].as_array().unwrap();
    let holds = |message: &Value, words| message["content"].as_str().unwrap().contains(words);
    let line = SCRIPT
        .iter()
        .find(|(step, cue, _)| holds(&messages[0], *step) && holds(messages.last().unwrap(), *cue));
    line.map(|(_, _, reply)| *reply)
}
