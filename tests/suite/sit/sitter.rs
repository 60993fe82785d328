//! Mock models that fill in any form, each in the way that its name says.

use serde_json::{Value, json};
use tacit_harness::tacit::Tacit;
use wiremock::ResponseTemplate;

use crate::participant::write_study;
use crate::pipeline::mock::ModelServer;

pub async fn sitter() -> ModelServer {
    ModelServer::answering(|_, body| reply(body)).await
}

/// A study `pilot` of one form, which the simulated cohort `crowd` has answered.
pub async fn rehearsed(server: &ModelServer) -> Tacit {
    let tacit = server.tacit(0).await;
    write_study(&tacit, "quota = 1\n[[cohort]]\nname = 'crowd'\nkind = 'simulated'");
    tacit.ok(&["study", "publish", "pilot.toml", "--yes"]);
    tacit.ok(&["simulate", "pilot", "--cohort", "crowd", "--participants", "9"]);
    tacit
}

pub fn entrant<'a>(report: &'a Value, cohort: &str) -> &'a Value {
    report["leaderboard"]["models"].as_array().unwrap().iter().find(|it| it["cohort"] == cohort).unwrap()
}

/// `first` takes the option shown first, and `steady` the first in the alphabet. `sloppy` needs a reminder of
/// the format, and `mute` never keeps to it.
pub fn reply(body: &Value) -> ResponseTemplate {
    let model = body["model"].as_str().unwrap();
    let page = body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap();
    let text = match model {
        "sloppy" if page.contains("was unusable") => answers(page, model),
        "sloppy" | "mute" => "It is hard to say.".to_owned(),
        _ => answers(page, model),
    };
    ResponseTemplate::new(200).set_body_json(json!({
        "choices": [{ "message": { "role": "assistant", "content": text }, "finish_reason": "stop" }],
        "usage": { "prompt_tokens": 100, "completion_tokens": 10 },
    }))
}

fn answers(page: &str, model: &str) -> String {
    let mut reply = String::new();
    for block in page.split("\n\n") {
        let mut options = block.lines().filter_map(|line| line.strip_prefix("- ")?.split(" (").next());
        let chosen = if model == "steady" { options.min() } else { options.next() };
        let answer = chosen.unwrap_or(if block.contains("yes to tick") { "no" } else { "(tin, is, empty)" });
        for number in block.lines().filter_map(|line| line.split_once(". ")?.0.parse::<u32>().ok()) {
            reply += &format!("{number}. {answer}\n");
        }
    }
    reply
}
