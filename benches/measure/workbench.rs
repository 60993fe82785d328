//! How long a real server takes to answer an edit at 300 characters: from the request's sending on
//! loopback to the reply's last byte, with the write to disk and all the reasoning.

use std::time::Instant;

use serde_json::{Value, json};
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;

const CHARACTERS: usize = 300;
const ROUNDS: usize = 40;
const TARGET_MILLISECONDS: f64 = 50.0;

pub fn run() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    println!("{CHARACTERS} characters; the target is {TARGET_MILLISECONDS} ms");
    for (shape, family) in [("ten families", CHARACTERS / 10), ("one dynasty", CHARACTERS)] {
        runtime.block_on(measure(shape, &claims(family)));
    }
}

fn name(person: usize) -> String {
    format!("Person {person}")
}

/// In each family, couples have three children, each of whom marries an outsider. Everyone also has a
/// friend and a rival elsewhere.
fn claims(family: usize) -> Vec<Value> {
    let mut claims = Vec::new();
    for person in 0..CHARACTERS {
        let mut claim = |subject, relation| {
            claims.push(json!({ "subject": name(subject), "relation": relation, "object": name(person) }));
        };
        let (founder, place) = (person - person % family, person % family);
        if place % 2 == 1 {
            claim(person - 1, "husband");
        } else if place > 0 {
            let father = founder + (place / 2 - 1) / 3 * 2;
            claim(father, "father");
            claim(father + 1, "mother");
        }
        claim((person + 37) % CHARACTERS, "friend");
        claim((person + 101) % CHARACTERS, "rival");
    }
    claims
}

async fn measure(shape: &str, claims: &[Value]) {
    let tacit = Tacit::new().await;
    tacit.write("saga.json", graph(claims).to_string());
    tacit.ok(&["workbench", "new", "saga.json"]);
    let server = TestServer::start(&tacit, &["serve"]);
    let mut editor = WorkbenchClient { console: ConsoleClient::set_up(&server).await, revision: 1 };
    let opened = editor.call(json!({ "call": "open" })).await;
    let ties = opened["changes"]["ties"].as_array().unwrap().len();
    println!("{shape}: {} relations proposed, {ties} ties shown", claims.len());
    let fathers: Vec<&Value> = claims.iter().filter(|claim| claim["relation"] == "father").collect();
    let mut times = ["confirm", "reject", "conflict", "merge", "undo"].map(|kind| (kind, Vec::new()));
    for round in 0..ROUNDS {
        let claim = fathers[round * fathers.len() / ROUNDS];
        let reversed =
            json!({ "subject": claim["object"], "relation": "father", "object": claim["subject"] });
        let decisions = [
            json!({ "kind": "judge", "confirm": [claim] }),
            json!({ "kind": "judge", "reject": [claim] }),
            json!({ "kind": "judge", "confirm": [reversed] }),
            json!({ "kind": "merge", "characters": [name(CHARACTERS - 1 - 2 * round)], "into": name(CHARACTERS - 3 - 2 * round) }),
        ];
        for (kind, decision) in decisions.into_iter().enumerate() {
            times[kind].1.push(editor.edit(json!({ "decide": decision })).await);
            if kind > 0 {
                times[4].1.push(editor.edit(json!({ "undo": editor.revision })).await);
            }
        }
    }
    for (kind, mut times) in times {
        times.sort_by(f64::total_cmp);
        let [median, high, most] = [50, 95, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
        println!(
            "  {kind:9} median {median:6.1} ms   95% {high:6.1} ms   slowest {most:6.1} ms   ({} edits)",
            times.len()
        );
    }
}

/// Someone who is signed in, with the workbench open.
struct WorkbenchClient {
    console: ConsoleClient,
    revision: u64,
}

impl WorkbenchClient {
    async fn send(&self, call: &Value) -> String {
        self.console.post("/workbench/saga/call", &[("call", &call.to_string())]).await.body
    }

    async fn call(&self, call: Value) -> Value {
        serde_json::from_str(&self.send(&call).await).unwrap()
    }

    /// In milliseconds.
    async fn edit(&mut self, action: Value) -> f64 {
        let call = json!({ "call": "edit", "since": self.revision, "key": self.revision.to_string(), "action": action });
        let start = Instant::now();
        let reply = self.send(&call).await;
        let time = start.elapsed().as_secs_f64() * 1000.0;
        self.revision += 1;
        assert_eq!(
            serde_json::from_str::<Value>(&reply).unwrap()["changes"]["revision"],
            self.revision,
            "{reply:.300}"
        );
        time
    }
}

/// Its text names each pair ten times, which makes it about as long as a novel.
fn graph(claims: &[Value]) -> Value {
    let (mut text, mut relations) = (String::new(), claims.to_vec());
    for edge in &mut relations {
        let [subject, relation, object] =
            ["subject", "relation", "object"].map(|part| edge[part].as_str().unwrap());
        text += &format!("It was said that {subject} was a {relation} to {object}, all that year.\n\n")
            .repeat(10);
        edge["origin"] = "extracted".into();
    }
    json!({ "id": "saga", "text": text, "relations": relations })
}
