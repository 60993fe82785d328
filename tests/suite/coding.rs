//! Coding a study.

mod commands;
mod pages;

use serde_json::Value;
use tacit_harness::visitor::HtmlPage;
use wiremock::ResponseTemplate;

use crate::participant::{ExportRow, PilotFixture, rows, write_study};
use crate::pipeline::mock::{ModelServer, completion};

pub const MODEL: &str = "openai:coder";

/// Words of a prompt's instructions, and the reply.
const SCRIPT: [(&str, &str); 5] = [
    ("each wrote down", "same as 1"),
    ("then added one", "new"),
    ("kind of claim", "Intent."),
    ("made up", "no"),
    ("commented", "I would rather not say"),
];

async fn coder() -> ModelServer {
    ModelServer::answering(|_, body| scripted(body)).await
}

/// It quotes the question in its thinking, and has no usable answer on sentiment.
pub fn scripted(body: &Value) -> ResponseTemplate {
    let messages = body["messages"].as_array().unwrap();
    let content = |message: &Value| message["content"].as_str().unwrap().to_owned();
    let (_, reply) = SCRIPT.iter().find(|(words, _)| content(&messages[0]).contains(words)).unwrap();
    completion(&format!("<think>{}</think>{reply}", content(messages.last().unwrap())))
}

/// A study in which each participant typed their text into every box, and their last pages.
pub async fn answered(model: &ModelServer, texts: &[&str]) -> (PilotFixture, Vec<HtmlPage>) {
    let tacit = model.tacit(0).await;
    tacit.write("tacit-data/tacit.toml", format!("format = 1\n[[models]]\nmodel = '{MODEL}'"));
    write_study(&tacit, "");
    let (pilot, mut pages) = (PilotFixture::publish(tacit), Vec::new());
    for text in texts {
        pages.push(pilot.finish(pilot.start().await, text).await);
    }
    (pilot, pages)
}

fn codes(pilot: &PilotFixture) -> Vec<ExportRow> {
    pilot.tacit.ok(&["code", "pilot", "export", "--out", "codes.csv"]);
    rows(&pilot.tacit.read("codes.csv"))
}

/// The first row of a question whose item holds `words`.
fn row(pilot: &PilotFixture, question: &str, words: &str) -> ExportRow {
    codes(pilot).into_iter().find(|row| row["question"] == question && row["item"].contains(words)).unwrap()
}

fn reported(pilot: &PilotFixture) -> Value {
    pilot.tacit.json(&["report", "pilot"])["coded"]["parts"][0].clone()
}
