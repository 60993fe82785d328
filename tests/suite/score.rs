//! `tacit score`, `tacit graph`, `tacit rules import` and `tacit rules test`.

use serde_json::{Value, json};
use tacit_harness::tacit::Tacit;

use crate::pipeline::mock::{ModelServer, completion};

const GOLD: &str = "document,genre,subject,relation,object,subject_aliases\n\
    mill,novel,Ada Finch,mother,Ben,Mrs Finch\nmill,novel,Ben,friend,Cy,\n\
    siege,history,Otto,enemy,Pia,\nsiege,history,Pia,sister,Quin,\n";

fn run_file(name: &str, method: &str, mill: &[[&str; 3]]) -> String {
    let document = |id: &str, facts: &[[&str; 3]]| {
        let names: std::collections::BTreeSet<_> =
            facts.iter().flat_map(|[subject, _, object]| [subject, object]).collect();
        let characters: Vec<Value> = names.iter().map(|name| json!({ "name": name })).collect();
        let relations: Vec<Value> =
            facts.iter().map(|[s, r, o]| json!({ "subject": s, "relation": r, "object": o })).collect();
        json!({ "id": id, "text": "A text.", "characters": characters, "relations": relations })
    };
    let documents = [document("mill", mill), document("siege", &[["Otto", "enemy", "Pia"]])];
    json!({ "format": 1, "name": name, "model": "mock", "method": method, "documents": documents })
        .to_string()
}

#[tokio::test]
async fn a_file_and_a_stored_run_are_scored_side_by_side() {
    let tacit = Tacit::new().await;
    tacit.write("gold/all.csv", GOLD);
    tacit.write("plain.json", run_file("plain", "direct", &[["mrs. finch", "parent", "Ben"]]));
    tacit.write(
        "run.json",
        run_file("ruled", "symbolic", &[["Ada Finch", "mother", "Ben"], ["Cy", "friend", "Ben"]]),
    );
    tacit.ok(&["run", "import", "run.json"]);

    let scored = tacit.json(&["score", "plain.json", "ruled", "--gold", "gold", "--out", "out"]);
    let recalls = |system: usize| {
        ["characters", "strict", "hierarchy", "entailed"]
            .map(|part| scored["systems"][system][part]["recall"].as_f64().unwrap())
    };
    assert_eq!([recalls(0), recalls(1)], [[4.0 / 6.0, 0.25, 0.5, 0.25], [5.0 / 6.0, 0.5, 0.5, 0.75]]);
    let world = &scored["documents"][0]["small_world"];
    assert_eq!(world.get("small_world_index"), Some(&serde_json::Value::Null));
    assert!(world["undefined"]["small_world_index"].is_string());
    assert!(tacit.read("out/tables/methods-by-model.csv").contains("direct,0.5,0.25,0.333"));
    assert!(
        tacit
            .read("out/tables/mistakes.csv")
            .contains("plain,mill,spurious relation,mrs. finch,parent,Ben,yes,yes")
    );
    assert!(tacit.read("out/tables/corpus.tex").contains("History"));
    assert!(tacit.read("out/figures/f1.svg").contains("ruled"));
    assert!(tacit.ok(&["score", "ruled", "--gold", "gold"]).contains("With 2 documents"));
    assert!(
        tacit.fails(&["score", "rulde", "--gold", "gold"]).contains("there is no file or folder \"rulde\"")
    );
}

#[tokio::test]
async fn a_graph_loses_nothing_in_another_format_and_is_never_overwritten() {
    let tacit = Tacit::new().await;
    tacit.write("gold.csv", GOLD);
    assert!(tacit.fails(&["graph", "gold.csv", "--out", "mill.svg"]).contains("--document"));
    assert!(tacit.fails(&["graph", "gold.csv", "--out", "./gold.csv"]).contains("being read"));
    tacit.ok(&[
        "graph",
        "gold.csv",
        "--document",
        "mill",
        "--out",
        "mill.graphml",
        "--out",
        "mill.json",
        "--out",
        "mill.svg",
    ]);
    let scored = tacit.json(&["score", "mill.graphml", "--gold", "mill.json"]);
    assert_eq!(
        (&scored["systems"][0]["strict"]["found"], &scored["systems"][0]["strict"]["f1"]),
        (&json!(2), &json!(1.0))
    );
    assert!(tacit.read("mill.svg").contains("Ada Finch → Ben: mother"));
}

#[tokio::test]
async fn imported_rules_are_read_by_the_reasoner() {
    let tacit = Tacit::new().await;
    let logic = json!({
        "gender": { "host of x": "U", "guest of x": "U" },
        "inversion": { "Host of x": ["guest of x"], "guest of x": ["host of x"] },
    });
    tacit.write("released/Relation_Logic.json", logic.to_string());
    tacit.write(
        "released/relation_logic_antisymmetric.csv",
        ",host of x,guest of x\nhost of x,Y,N\nguest of x,,Y\n",
    );
    let imported = tacit.json(&["rules", "import", "released", "--out", "rules.json"]);
    let kinds: Vec<&str> =
        imported["faults"].as_array().unwrap().iter().map(|fault| fault["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["contradiction", "contradiction", "missing", "missing", "missing", "spelling"]);

    tacit.write("facts.csv", "subject,relation,object\nAl,host of x,Bo\n");
    let reasoned = tacit.json(&["reason", "facts.csv", "--rules", "rules.json"]);
    assert!(reasoned["closure"].as_array().unwrap().contains(&json!(["Bo", "guest of x", "Al"])));
    assert!(
        tacit
            .fails(&["rules", "import", "released", "--out", "released/Relation_Logic.json"])
            .contains("being read")
    );
}

#[tokio::test]
async fn a_model_is_marked_against_the_rules_and_asked_only_once() {
    let server = ModelServer::answering(|_, body| {
        let question = body["messages"][1]["content"].as_str().unwrap();
        completion(if question.contains("What must") { "- Guest" } else { "Yes." })
    })
    .await;
    let tacit = server.tacit(0).await;
    let rules = json!({
        "relations": ["host", "guest"],
        "inverse": [["host", "guest"], ["guest", "host"]],
        "asymmetric": [["host", "host"]],
    });
    tacit.write("rules.json", rules.to_string());
    let command = ["rules", "test", "rules.json", "--model", "openai:mock", "--out", "out"];
    assert_eq!(tacit.json(&[&command[..], &["--estimate"]].concat())["openai:mock"]["calls"], 6);
    assert!(server.requests().is_empty());

    let marked = tacit.json(&command);
    let marks = &marked["models"][0];
    assert_eq!((&marks["add"]["f1"], &marks["remove"]["accuracy"]), (&json!(0.5), &json!(0.75)));
    assert_eq!(marks["remove"]["constant_baseline"], 0.75);
    assert!(tacit.read("out/tables/answers.csv").contains("host,guest,no"));
    assert_eq!((tacit.json(&command), server.requests().len()), (marked, 6));
}
