//! `tacit reason` and `tacit rules`.

use serde_json::{Value, json};
use tacit_harness::tacit::Tacit;

const FACTS: &str = "subject,relation,object\nAnn,Wife of x,Bo\nBo,son_of,Cy\nBo,father,Di\n";

async fn with_facts(facts: &str) -> Tacit {
    let tacit = Tacit::new().await;
    tacit.write("facts.csv", facts);
    tacit
}

fn has(result: &Value, key: &str, fact: [&str; 3]) -> bool {
    result[key].as_array().unwrap().contains(&json!(fact))
}

#[tokio::test]
async fn the_closure_suggestions_and_names_come_without_a_database() {
    let tacit = with_facts(FACTS).await;
    let result = tacit.json(&["reason", "facts.csv"]);
    assert!(has(&result, "closure", ["Ann", "daughter-in-law", "Cy"]));
    assert!(has(&result, "suggestions", ["Ann", "mother", "Di"]));
    assert_eq!(result["names"], json!({"Wife of x": "wife", "father": "father", "son_of": "son"}));
    assert_eq!(result["sexes"], json!({"Ann": "female", "Bo": "male"}));
    let assumed = tacit.json(&["reason", "facts.csv", "--assume-usual"]);
    assert!(has(&assumed, "closure", ["Ann", "mother", "Di"]));
    assert_eq!(assumed["suggestions"], json!([]));
    assert!(!tacit.folder().join("tacit-data").exists());
}

#[tokio::test]
async fn the_order_of_rows_the_separator_and_a_round_trip_change_nothing() {
    let tacit = with_facts(FACTS).await;
    let other = "My family\r\n\r\nObject;Relation;Subject\r\nDi;father;Bo\r\n;;\r\nCy;son_of;Bo\r\nBo;Wife of x;Ann\r\n";
    tacit.write("other.csv", other);
    let options = ["--reject", "Ann", "mother", "Di"];
    let result = tacit.json(&[&["reason", "facts.csv"][..], &options].concat());
    assert!(!has(&result, "suggestions", ["Ann", "mother", "Di"]));
    assert_eq!(tacit.json(&[&["reason", "other.csv"][..], &options].concat()), result);
    tacit.write("again.csv", tacit.ok(&[&["reason", "facts.csv", "--csv"][..], &options].concat()));
    let again = tacit.json(&["reason", "again.csv"]);
    assert_eq!((&again["closure"], &again["suggestions"]), (&result["closure"], &result["suggestions"]));
}

#[tokio::test]
async fn proofs_are_printed_on_request() {
    let tacit = with_facts(FACTS).await;
    let why = ["reason", "facts.csv", "--female", "Cy", "--why", "Cy", "grandmother", "Di"];
    assert!(tacit.ok(&why).ends_with("so by the sex given, Cy is a grandmother of Di.\n"));
    assert_eq!(tacit.json(&why)["why"].as_array().unwrap().last().unwrap()["reason"], "sex");
    let unproved = tacit.ok(&["reason", "facts.csv", "--why", "Cy", "grandmother", "Di"]);
    assert_eq!(unproved, "It does not follow that Cy is a grandmother of Di.\nCy is a grandparent of Di.\n");
    let proofs = tacit.json(&["reason", "facts.csv", "--proofs"])["proofs"].clone();
    let step = json!({"fact": ["Bo", "child", "Cy"], "reason": "subtype", "from": [["Bo", "son", "Cy"]]});
    assert!(proofs.as_array().unwrap().contains(&step));
}

#[tokio::test]
async fn a_conflict_is_explained_by_the_facts_behind_it() {
    let tacit = with_facts(&format!("{FACTS}Di,parent,Cy\n")).await;
    let printed = tacit.ok(&["reason", "facts.csv"]);
    assert!(printed.contains("given: Di is a parent of Cy"), "{printed}");
    assert!(printed.contains("1 conflict,"), "{printed}");
    let disputes = tacit.json(&["reason", "facts.csv", "--proofs"])["disputes"].clone();
    assert_eq!(
        disputes[0]["given"],
        json!([["Bo", "father", "Di"], ["Bo", "son", "Cy"], ["Di", "parent", "Cy"]])
    );
}

#[tokio::test]
async fn plain_json_rules_keep_their_names_and_directions() {
    let tacit = with_facts("subject,relation,object\na,Boss_of,b\na,Boss_of,c\n").await;
    let rules = json!({"relations": ["Boss_of", "under"], "inverse": [["Boss_of", "under"]], "exclusive": ["Boss_of"]});
    tacit.write("rules.json", rules.to_string());
    let result = tacit.json(&["reason", "facts.csv", "--rules", "rules.json"]);
    assert_eq!(result["closure"].as_array().unwrap().len(), 4);
    assert_eq!(
        result["conflicts"],
        json!([{"kind": "exclusive", "a": ["a", "Boss_of", "b"], "b": ["a", "Boss_of", "c"]}])
    );
}

#[tokio::test]
async fn unknown_relations_people_and_documents_are_named_with_a_remedy() {
    let tacit = with_facts(&format!("{FACTS}Di,sistre,Eve\n")).await;
    let error = tacit.fails(&["reason", "facts.csv"]);
    assert!(error.contains("line 5"), "{error}");
    assert!(error.contains("`sister`"), "{error}");
    tacit.write("two.csv", "story,subject,relation,object\none,Al,father,Bo\ntwo,Bo,father,Al\n");
    assert!(tacit.fails(&["reason", "two.csv"]).contains("Choose one with --document"));
    assert_eq!(tacit.json(&["reason", "two.csv", "--document", "two"])["conflicts"], json!([]));
    let error = tacit.fails(&["reason", "two.csv", "--document", "two", "--male", "Bob"]);
    assert!(error.contains("nobody called \"Bob\""), "{error}");
}

#[tokio::test]
async fn an_edited_copy_of_the_built_in_rules_is_checked() {
    let tacit = Tacit::new().await;
    let source = tacit.ok(&["rules", "show"]);
    tacit.write("same.toml", &source);
    assert_eq!(tacit.json(&["rules", "check", "same.toml"])["contradictions"], json!([]));
    tacit.write("mine.toml", source.replace("\nhost = { ", "\nhost = { symmetric = true, "));
    let output = tacit.output(&["rules", "check", "mine.toml"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stdout).starts_with("host: if A is a host of B, then"));
}
