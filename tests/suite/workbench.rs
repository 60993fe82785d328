//! The workbench, by command and through the calls that its editor makes.

mod asking_people;
mod keeping;

use futures_util::future::join_all;
use serde_json::{Value, json};
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;

use crate::pipeline::mock::{ModelServer, completion};

pub const STORY: &str = "🌊 At dawn Mara Voss rowed out with her son Piet, and old Piet watched from the pier.\n\n\
    In the village they called her Mam. She told Lena that Piet was her father, and Lena told Joris.\n\n\
    Then little Piet waved to his sister Lena, and to Mam, and the boat left Harwick behind.";

/// One browser tab with the editor open.
#[derive(Clone)]
struct Tab {
    client: ConsoleClient,
    path: String,
}

impl Tab {
    async fn call(&self, call: Value) -> (u16, Value) {
        let page = self.client.post(&self.path, &[("call", &call.to_string())]).await;
        (page.status, serde_json::from_str(&page.body).unwrap_or_else(|_| panic!("{}", page.body)))
    }

    /// As a page that has seen nothing since it was opened.
    async fn edit(&self, key: &str, action: Value) -> (u16, Value) {
        self.call(json!({ "call": "edit", "since": 1, "key": key, "action": action })).await
    }
}

fn confirming(subject: &str, relation: &str, object: &str) -> Value {
    let claim = json!({ "subject": subject, "relation": relation, "object": object });
    json!({ "decide": { "kind": "judge", "confirm": [claim] } })
}

async fn with_story(tacit: Tacit) -> Tacit {
    tacit.write("story.txt", STORY);
    assert_eq!(tacit.json(&["workbench", "new", "story.txt"])["name"], "story");
    tacit
}

async fn tab(server: &TestServer) -> Tab {
    Tab { client: ConsoleClient::set_up(server).await, path: "/workbench/story/call".to_owned() }
}

/// Each as "Ann/mother/Bo".
fn exported(tacit: &Tacit, name: &str, origin: &str) -> Vec<String> {
    let graph = tacit.json(&["workbench", "export", name]);
    let edges = graph["relations"].as_array().unwrap().iter().filter(|edge| edge["origin"] == origin);
    edges
        .map(|edge| ["subject", "relation", "object"].map(|part| edge[part].as_str().unwrap()).join("/"))
        .collect()
}

#[tokio::test]
async fn a_graph_is_built_explained_undone_and_exported_by_command() {
    let tacit = with_story(Tacit::new().await).await;
    let run = |words: &str| tacit.ok(&[&["workbench"], &words.split('|').collect::<Vec<_>>()[..]].concat());
    run("dismiss|story|Harwick");
    run("merge|story|Mam|--into|Mara Voss");
    run("split|story|Piet|--into|Old Piet|--mentions|2,3");
    run("confirm|story|Mam|mother|Piet");
    assert!(
        run("confirm|story|Old Piet|father|Mam").contains("follows    Old Piet is a grandfather of Piet")
    );
    assert!(run("why|story|Old Piet|grandfather|Piet").contains("It is given that Mara Voss is"));
    assert!(run("confirm|story|Piet|father|Old Piet").contains("(in conflict)"));
    assert!(run("undo|story").contains("The graph has 0 conflicts."));
    assert!(run("log|story").contains("of Old Piet (undone)"));
    let refusal = tacit.fails(&["workbench", "split", "story", "Piet", "--into", "X", "--mentions", "3"]);
    assert!(refusal.contains("Piet has 2 mentions"), "{refusal}");

    run("export|story|--scope|confirmed|--out|story.csv");
    assert!(tacit.read("story.csv").contains("Old Piet,grandfather,Piet"));
    run("export|story|--out|again.json");
    run("new|again.json|--name|again");
    assert_eq!(exported(&tacit, "again", "annotated"), exported(&tacit, "story", "annotated"));
    assert_eq!(exported(&tacit, "again", "annotated").len(), 2);
    run("delete|again");
    assert_eq!(tacit.json(&["workbench", "list"]).as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_text_is_the_same_however_it_was_saved() {
    let tacit = with_story(Tacit::new().await).await;
    let windows = format!("\u{feff}{}", STORY.replace('\n', "\r\n"));
    tacit.write("notepad/story.txt", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(tacit.json(&["workbench", "new", "notepad/story.txt"])["name"], "story-2");
    assert_eq!(
        tacit.json(&["workbench", "export", "story-2"]),
        tacit.json(&["workbench", "export", "story"])
    );
    tacit.write("empty.txt", " \n");
    assert!(tacit.fails(&["workbench", "new", "empty.txt"]).contains("has no text"));
    tacit.write("texts.csv", "id,text\none,Ann met Bo.\ntwo,Cy saw Di.\n");
    assert!(tacit.fails(&["workbench", "new", "texts.csv"]).contains("several documents"));
    tacit.ok(&["workbench", "new", "texts.csv", "--document", "two"]);
    assert_eq!(tacit.json(&["workbench", "export", "two"])["text"], "Cy saw Di.");
}

#[tokio::test]
async fn two_tabs_on_two_servers_lose_nothing_and_repeat_nothing() {
    let tacit = with_story(Tacit::new().await).await;
    let server = TestServer::start(&tacit, &["serve"]);
    let first = tab(&server).await;
    let other_server = TestServer::start(&tacit, &["serve"]);
    let mut second = first.clone();
    second.client.console = format!("{}/console", other_server.url());

    let relations = ["friend", "neighbour", "colleague", "rival", "teacher", "employer"];
    let mut edits = Vec::new();
    for relation in relations {
        for subject in ["Lena", "Mam"] {
            // Each is sent twice, as after a lost reply.
            edits.extend([&first, &second].map(|tab| async move {
                tab.edit(&format!("{subject} {relation}"), confirming(subject, relation, "Joris")).await.0
            }));
        }
    }
    assert_eq!(join_all(edits).await, [200; 24]);
    assert_eq!(exported(&tacit, "story", "annotated").len(), 12);
    assert_eq!(tacit.json(&["workbench", "log", "story"]).as_array().unwrap().len(), 13);

    first
        .edit("merge", json!({ "decide": { "kind": "merge", "characters": ["Mam"], "into": "Mara Voss" } }))
        .await;
    let (status, refusal) = second.edit("late undo", json!({ "undo": 13 })).await;
    assert_eq!(status, 400);
    assert!(refusal["error"].as_str().unwrap().contains("changed elsewhere"));
    second.edit("old name", confirming("Mam", "mother", "Lena")).await;
    assert!(exported(&tacit, "story", "annotated").contains(&"Mara Voss/mother/Lena".to_owned()));
    let (_, news) = first.call(json!({ "call": "poll", "since": 14 })).await;
    assert_eq!([&news["changes"]["since"], &news["changes"]["revision"]], [14, 15]);
    assert_eq!(news["changes"]["ties"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn the_editor_cannot_forge_a_reading_change_the_rules_or_inflate_its_time() {
    let tacit = with_story(Tacit::new().await).await;
    let server = TestServer::start(&tacit, &["serve"]);
    let tab = tab(&server).await;
    let reading = json!({ "read": { "source": "x", "characters": [], "alias_groups": [], "relations": [] } });
    for action in [reading, json!({ "decide": { "kind": "use_rules", "version": null, "label": "x" } })] {
        assert_eq!(tab.edit("key", action).await.0, 400);
    }
    tab.call(json!({ "call": "activity", "milliseconds": u64::MAX })).await;
    let listed = &tacit.json(&["workbench", "list"])[0];
    assert_eq!(listed["revision"], 1, "{listed}");
    assert!(listed["active_seconds"].as_u64().unwrap() < 1000, "{listed}");
}

/// It gives Lena two fathers and, when asked about them, chooses Joris.
pub async fn model_server() -> ModelServer {
    ModelServer::answering(|_, body| {
        let messages = body["messages"].as_array().unwrap();
        let [instructions, question] = [&messages[0], messages.last().unwrap()].map(|it| it["content"].as_str().unwrap());
        let mut options = question.lines().filter(|line| line.starts_with(char::is_numeric));
        completion(match options.find(|line| line.contains("Joris is")) {
            Some(option) => &option[..1],
            None if instructions.starts_with("List the characters") => "Mara Voss\nMam\nPiet\nLena\nJoris\nHarwick",
            None => "Mam | mother of | Piet\nJoris | father of | Lena\nPiet | enemy of | Joris\nHarwick | friend of | Lena",
        })
    })
    .await
}

#[tokio::test]
async fn a_model_reads_again_and_advises_but_every_decision_stands() {
    let model = model_server().await;
    let tacit = with_story(model.tacit(0).await).await;
    let run = |words: &str| tacit.ok(&[&["workbench"], &words.split('|').collect::<Vec<_>>()[..]].concat());
    for words in [
        "dismiss|story|Harwick",
        "merge|story|Mam|--into|Mara Voss",
        "reject|story|Piet|enemy|Joris",
        "confirm|story|Piet|father|Lena",
    ] {
        run(words);
    }
    for seek in ["relations", "everything"] {
        run(&format!("read|story|--model|openai:mock|--seek|{seek}"));
        assert_eq!(exported(&tacit, "story", "extracted"), ["Joris/father/Lena", "Mara Voss/mother/Piet"]);
        assert_eq!(exported(&tacit, "story", "annotated"), ["Piet/father/Lena"]);
        assert_eq!(exported(&tacit, "story", "rejected"), ["Piet/enemy/Joris"]);
    }
    let advice = run("ask|story|Piet|father|Lena|--model|openai:mock");
    assert!(advice.contains("It holds that Joris is"), "{advice}");
    assert_eq!(exported(&tacit, "story", "annotated"), ["Piet/father/Lena"]);
}

#[tokio::test]
async fn a_pasted_text_is_read_in_the_background_and_its_run_can_start_another_workbench() {
    let model = model_server().await;
    let tacit = model.tacit(0).await;
    tacit.write("tacit.toml", "format = 1\n[[models]]\nmodel = \"openai:mock\"\n");
    let server = TestServer::start(&tacit, &["serve", "--config", "tacit.toml"]);
    let tab = tab(&server).await;
    let fields = [("text", STORY), ("title", "Story"), ("model", "openai:mock")];
    assert_eq!(tab.client.upload("/workbenches/new", &fields, "", b"").await.heading(), "Story");
    for _ in 0..600 {
        if tab.call(json!({ "call": "poll", "since": 1 })).await.1["status"]["run"].is_null() {
            break;
        }
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
    tab.edit("second father", confirming("Piet", "father", "Lena")).await;
    let claims = json!([{ "subject": "Piet", "relation": "father", "object": "Lena" }]);
    let (_, advice) = tab.call(json!({ "call": "ask", "model": "openai:mock", "claims": claims })).await;
    assert_eq!(advice["rejected"], claims, "{advice}");
    assert_eq!(tab.call(json!({ "call": "ask", "model": "openai:other", "claims": claims })).await.0, 400);

    let opened = tab.client.change("/workbenches/new?run=story-mock", &[]).await;
    assert!(opened.url.path().ends_with("/workbench/story-2"), "{}", opened.url);
    assert_eq!(exported(&tacit, "story-2", "extracted"), exported(&tacit, "story", "extracted"));
}

#[tokio::test]
async fn reading_and_questions_are_estimated_and_keep_to_their_budgets() {
    let model = ModelServer::always(completion("1")).await;
    let tacit = with_story(model.tacit(0).await).await;
    tacit.write("tacit-data/tacit.toml", "format = 1\n[[models]]\nmodel = 'openai:mock'");
    let server = TestServer::start(&tacit, &["serve"]);
    let tab = tab(&server).await;
    tab.edit("one", confirming("Piet", "father", "Lena")).await;
    tab.edit("other", confirming("Lena", "father", "Piet")).await;

    let fields = [("model", "openai:mock"), ("seek", "relations"), ("max_calls", "4"), ("estimate", "yes")];
    let run = tab.client.post("/workbench/story/read", &fields).await;
    assert_eq!(run.texts(".estimate dd")[0], "5");
    assert_eq!(run.attributes("#max_calls", "value"), ["4"]);

    let ask = ["workbench", "ask", "story", "Piet", "father", "Lena", "--model", "openai:mock"];
    assert_eq!(tacit.json(&[&ask[..], &["--estimate"]].concat())["calls"], 1);
    let questions = "/workbench/story/questions";
    assert_eq!(tab.client.post(questions, &[("max_calls", "0")]).await.texts(".estimate dd")[0], "1");
    let claims = json!([{ "subject": "Piet", "relation": "father", "object": "Lena" }]);
    let (_, refused) = tab.call(json!({ "call": "ask", "model": "openai:mock", "claims": claims })).await;
    assert_eq!(refused["error"], "the budget of 0 calls allows no further call. Raise it to go on.");
    assert!(tacit.fails(&ask).contains("Raise it with --max-calls."));
    assert_eq!(model.requests().len(), 0);

    tacit.ok(&[&ask[..], &["--max-calls", "9"]].concat());
    assert!(tab.client.get(questions).await.says(&format!("Usage: {} call", model.requests().len())));
    tacit.ok(&["workbench", "delete", "story"]);
}

#[tokio::test]
async fn the_demo_has_a_story_with_a_conflict_and_keeps_what_was_decided() {
    let tacit = Tacit::new().await;
    let server = TestServer::start(&tacit, &["demo"]);
    let page = ConsoleClient::set_up(&server)
        .await
        .visitor
        .get(server.announced["workbench"].as_str().unwrap())
        .await;
    assert!(page.heading().ends_with("Model-written example"), "{}", page.heading());
    let conflicts = || tacit.json(&["workbench", "show", "demo"])["conflicts"].as_array().unwrap().len();
    assert_eq!(conflicts(), 1);
    tacit.ok(&["workbench", "reject", "demo", "the captain", "father", "Ada"]);
    drop((server, TestServer::start(&tacit, &["demo"])));
    assert_eq!(conflicts(), 0);
    tacit.ok(&["workbench", "export", "demo", "--out", "copy.json"]);
    tacit.ok(&["workbench", "new", "copy.json", "--name", "copy"]);
    for name in ["demo", "copy"] {
        assert!(tacit.ok(&["workbench", "export", name, "--format", "svg"]).contains("An example"), "{name}");
    }
}
