//! What a workbench keeps through runs and exports, and who may delete it.

use serde_json::{Value, json};
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;

use super::{STORY, exported, model_server};
use crate::annotation::STORY as FERRY;

pub const SEA_RULES: &str =
    "format = 1\n[relations.sea]\ncaptain = { inverse = \"crewman\", says = \"commands\" }\ncrewman = {}\n";

/// Imports the run `voyage`, which was made under the [`SEA_RULES`].
pub fn import_voyage(tacit: &Tacit) {
    let settings = json!({ "samples": 1, "threshold": 1, "piece_tokens": 1000, "max_questions": 0,
        "retrieval": "lexical", "seed": 0, "rules": SEA_RULES });
    let document = json!({ "id": "boat", "text": STORY, "characters": [{ "name": "Mam" }, { "name": "Piet" }],
        "relations": [{ "subject": "Mam", "relation": "captain", "object": "Piet", "origin": "extracted" }] });
    let run = json!({ "format": 1, "name": "voyage", "model": "openai:mock", "settings": settings, "documents": [document] });
    tacit.write("voyage.json", run.to_string());
    tacit.ok(&["run", "import", "voyage.json"]);
}

fn sex_of(tacit: &Tacit, workbench: &str, name: &str) -> Value {
    let graph = tacit.json(&["workbench", "export", workbench]);
    graph["characters"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()["sex"].clone()
}

#[tokio::test]
async fn a_run_opens_under_its_own_rules_which_are_stored_once() {
    let tacit = Tacit::new().await;
    import_voyage(&tacit);
    for (name, source) in [("of-run", &["--run", "voyage"][..]), ("of-file", &["voyage.json"])] {
        tacit.ok(&[&["workbench", "new", "--name", name], source].concat());
        tacit.ok(&["workbench", "confirm", name, "Mam", "captain", "Piet"]);
        assert_eq!(exported(&tacit, name, "inferred"), ["Piet/crewman/Mam"], "{name}");
    }
    assert_eq!(tacit.json(&["rules", "list"]).as_array().unwrap().len(), 1);
    assert_eq!(tacit.ok(&["rules", "export", "of-run-rules"]), SEA_RULES);
}

#[tokio::test]
async fn an_annotation_study_refuses_proposals_that_its_rules_cannot_confirm() {
    let tacit = Tacit::new().await;
    import_voyage(&tacit);
    tacit.ok(&["annotation", "create", "tales"]);
    assert!(
        tacit.fails(&["annotation", "add", "tales", "voyage.json"]).contains("lack its relation `captain`")
    );
}

#[tokio::test]
async fn an_export_opens_on_another_server_with_its_decisions_and_rules() {
    let (here, there) = (Tacit::new().await, Tacit::new().await);
    here.ok(&["workbench", "new", FERRY, "--name", "ferry"]);
    here.write(
        "own.toml",
        here.ok(&["rules", "show"]) + "\n[relations.sea]\nshipmate = { symmetric = true }\n",
    );
    here.ok(&["rules", "save", "own", "own.toml"]);
    here.ok(&["rules", "adopt", "own", "--workbench", "ferry"]);
    here.ok(&["workbench", "accept", "ferry", "Ruth Wren"]);
    here.ok(&["workbench", "confirm", "ferry", "Jory Pask", "shipmate", "Martin Quill"]);
    here.ok(&["workbench", "confirm", "ferry", "Martin Quill", "father", "Ada"]);
    here.ok(&["workbench", "decide", "ferry", r#"{"kind": "set_sex", "character": "Ada", "sex": "female"}"#]);

    there.write("ferry.json", here.ok(&["workbench", "export", "ferry"]));
    there.ok(&["workbench", "new", "ferry.json", "--name", "ferry"]);
    assert_eq!(sex_of(&there, "ferry", "Ada"), "female");
    let [before, after] = [&here, &there].map(|it| it.json(&["workbench", "show", "ferry"]));
    assert_eq!(after["characters"], before["characters"]);
    assert_eq!(after["relations"], before["relations"]);
    let [before, after] = [&here, &there].map(|it| it.json(&["workbench", "export", "ferry"]));
    assert_eq!(after, before);
}

#[tokio::test]
async fn a_file_without_decisions_keeps_the_sexes_that_no_role_implies() {
    let tacit = Tacit::new().await;
    let graph = json!({ "text": STORY,
        "characters": [{ "name": "Mam", "sex": "female" }, { "name": "Piet", "sex": "male" }],
        "relations": [{ "subject": "Mam", "relation": "mother", "object": "Piet", "origin": "extracted" },
            { "subject": "Piet", "relation": "son", "object": "Mam", "origin": "inferred" }] });
    tacit.write("earlier.json", graph.to_string());
    tacit.ok(&["workbench", "new", "earlier.json"]);
    assert_eq!(exported(&tacit, "earlier", "inferred"), ["Piet/son/Mam"]);

    tacit.ok(&["workbench", "reject", "earlier", "Mam", "mother", "Piet"]);
    assert_eq!(["Mam", "Piet"].map(|name| sex_of(&tacit, "earlier", name)), [Value::Null, json!("male")]);
}

#[tokio::test]
async fn a_models_reading_keeps_the_sex_that_a_title_gave() {
    let model = model_server().await;
    let tacit = model.tacit(0).await;
    tacit.write("story.txt", format!("{STORY} They all waved to Mrs. Hale."));
    tacit.ok(&["workbench", "new", "story.txt"]);
    tacit.ok(&["workbench", "read", "story", "--model", "openai:mock", "--seek", "relations"]);
    assert_eq!(sex_of(&tacit, "story", "Mrs. Hale"), "female");
    tacit.ok(&["workbench", "new", "--run", "story-mock", "--name", "again"]);
    assert_eq!(sex_of(&tacit, "again", "Mrs. Hale"), "female");

    // A sex that only a role implied goes with the role.
    tacit.ok(&["workbench", "reject", "story", "Mam", "mother", "Piet"]);
    assert_eq!(sex_of(&tacit, "story", "Mam"), Value::Null);
}

#[tokio::test]
async fn graphml_has_the_suggestions_if_its_scope_does() {
    let tacit = Tacit::new().await;
    tacit.ok(&["workbench", "new", FERRY, "--name", "ferry"]);
    let suggested = |scope| {
        let graphml = tacit.ok(&["workbench", "export", "ferry", "--format", "graphml", "--scope", scope]);
        graphml.matches(">suggested<").count()
    };
    assert_eq!(exported(&tacit, "ferry", "suggested").len(), 8);
    assert_eq!([suggested("everything"), suggested("confirmed")], [8, 0]);
}

#[tokio::test]
async fn only_its_maker_or_an_administrator_deletes_a_workbench() {
    let tacit = Tacit::new().await;
    tacit.ok(&["workbench", "new", FERRY, "--name", "nobodys"]);
    let server = TestServer::start(&tacit, &["serve"]);
    let administrator = ConsoleClient::set_up(&server).await;
    let researcher = async |email| {
        let invited =
            tacit.json(&["account", "invite", email, "--rank", "researcher", "--public-url", server.url()]);
        ConsoleClient::register(&server, invited["link"].as_str().unwrap(), email).await
    };
    let (maker, other) = (researcher("maker@example.org").await, researcher("other@example.org").await);
    for title in ["First", "Second"] {
        maker.upload("/workbenches/new", &[("text", STORY), ("title", title)], "", b"").await;
    }

    let offered = async |console: &ConsoleClient| {
        console.get("/workbenches").await.attributes("[action$=delete]", "action").len()
    };
    assert_eq!([offered(&other).await, offered(&maker).await, offered(&administrator).await], [0, 2, 3]);
    for (console, name, status) in [
        (&other, "first", 403),
        (&maker, "nobodys", 403),
        (&maker, "first", 200),
        (&administrator, "second", 200),
        (&administrator, "nobodys", 200),
    ] {
        assert_eq!(console.post(&format!("/workbench/{name}/delete"), &[]).await.status, status, "{name}");
    }
    assert_eq!(tacit.json(&["workbench", "list"]), json!([]));
}
