//! `tacit compare`.

use serde_json::json;
use tacit_harness::tacit::Tacit;

use crate::pipeline::mock::ModelServer;

#[tokio::test]
async fn an_edited_prompt_is_shown_with_what_it_changed() {
    let server = ModelServer::start().await;
    let tacit = server.tacit(2).await;
    tacit.ok(&["iie", "kites.txt", "--model", "openai:mock", "--name", "before"]);
    // The mock knows a prompt by these words, and gives no usable reply without them.
    tacit.write("own/inference.toml", "format = 1\ninstructions = 'Name its kind.'\nquestion = '{{ text }}'");
    tacit.ok(&["iie", "kites.txt", "--model", "openai:mock", "--name", "after", "--prompts", "own"]);

    let changes = tacit.json(&["compare", "before", "after"]);
    assert!(changes["settings"] == json!([]));
    assert!(changes["prompts"].as_array().unwrap().len() == 1);
    assert_eq!(changes["summary"]["changed_contexts"], 2);
    let readable = tacit.ok(&["compare", "before", "after"]);
    assert!(readable.contains("Prompt inference: changed"));
    assert!(readable.contains("+ instructions = 'Name its kind.'"));
    assert!(
        readable.contains("~ (kite, falls, <none>): validated, post-condition, event -> validated, event")
    );
    assert!(tacit.ok(&["compare", "after", "after"]).contains("Of 2 texts that both read, 0 changed."));
}

#[tokio::test]
async fn character_graphs_are_compared_with_each_other_and_not_with_triplets() {
    let tacit = Tacit::new().await;
    for (name, method, relation) in [("a", "direct", "sister"), ("b", "symbolic", "cousin")] {
        let document = json!({
            "id": "1", "text": "Ada and Bo.", "characters": [{ "name": "Ada" }, { "name": "Bo" }],
            "relations": [{ "subject": "Ada", "relation": relation, "object": "Bo", "origin": "extracted" }],
        });
        let run =
            json!({ "format": 1, "name": name, "model": "m", "method": method, "documents": [document] });
        tacit.write("run.json", run.to_string());
        tacit.ok(&["run", "import", "run.json"]);
    }
    let readable = tacit.ok(&["compare", "a", "b"]);
    for line in
        ["method: direct -> symbolic", "- (Ada, sister, Bo): extracted", "+ (Ada, cousin, Bo): extracted"]
    {
        assert!(readable.contains(line), "{readable}");
    }
    tacit.ok(&["run", "import", concat!(env!("CARGO_MANIFEST_DIR"), "/examples/example-a.json")]);
    assert!(tacit.fails(&["compare", "a", "example-a"]).contains("two runs of one kind"));
}
