//! How long a real server takes to answer an edit at 300 characters: from the request's sending on
//! loopback to the reply's last byte, with the write to disk and all the reasoning.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use reqwest::Client;
use reqwest::header::{COOKIE, SET_COOKIE};
use serde_json::{Value, json};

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
    let folder = tempfile::tempdir().unwrap();
    let mut editor = Editor::open(folder.path(), claims).await;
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

/// A server with one workbench, and someone signed in to it.
struct Editor {
    server: Child,
    client: Client,
    address: String,
    cookie: String,
    csrf: String,
    revision: u64,
}

impl Editor {
    async fn open(folder: &Path, claims: &[Value]) -> Self {
        let tacit = |arguments: &str| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_tacit"));
            command.args(arguments.split(' ')).current_dir(folder).env_clear().stdout(Stdio::piped());
            command
        };
        std::fs::write(folder.join("saga.json"), graph(claims).to_string()).unwrap();
        assert!(tacit("workbench new saga.json").output().unwrap().status.success());
        let mut server = tacit("serve --port 0 --json").spawn().unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
        let announced: Value =
            serde_json::from_str(&(lines.take_while(|line| line != "}").collect::<String>() + "}")).unwrap();
        let [console, link] = ["console", "set_up_link"].map(|key| announced[key].as_str().unwrap());
        let client =
            Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
        let (address, cookie, csrf) =
            (format!("{console}/workbench/saga/call"), String::new(), String::new());
        let mut editor = Self { server, client, address, cookie, csrf, revision: 1 };
        editor.visit(editor.client.get(link)).await;
        let account = [
            ("name", "Bench"),
            ("email", "bench@example.org"),
            ("password", "four plain words here"),
            ("csrf", &editor.csrf),
        ];
        editor.visit(editor.client.post(link).form(&account)).await;
        editor.visit(editor.client.get(format!("{console}/account"))).await;
        editor
    }

    /// Keeps the cookie and the token that a page gives.
    async fn visit(&mut self, request: reqwest::RequestBuilder) {
        let response = request.header(COOKIE, &self.cookie).send().await.unwrap();
        if let Some(cookie) = response.headers().get(SET_COOKIE) {
            cookie.to_str().unwrap().split(';').next().unwrap().clone_into(&mut self.cookie);
        }
        if let Some((_, rest)) = response.text().await.unwrap().split_once("name=\"csrf\" value=\"") {
            rest.split('"').next().unwrap().clone_into(&mut self.csrf);
        }
    }

    async fn send(&self, call: &Value) -> String {
        let request =
            self.client.post(&self.address).form(&[("csrf", &self.csrf), ("call", &call.to_string())]);
        request.header(COOKIE, &self.cookie).send().await.unwrap().text().await.unwrap()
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

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}
