//! Importing a run, and reading its contexts.

use serde_json::{Value, json};
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HtmlPage;

use super::{RUN, RunsFixture};
use crate::pipeline::mock::{ModelServer, completion};

const MARKUP: &str = "<img src=x>\"'&amp;</text>";

async fn import(lab: &RunsFixture, contexts: Value) -> HtmlPage {
    let run = json!({ "format": 1, "name": "made", "model": MARKUP, "example": true, "contexts": contexts });
    lab.console.upload("/runs/import", &[], "made.json", run.to_string().as_bytes()).await
}

/// Has every kind of part, with `word` in each.
fn context(word: &str) -> Value {
    let triplet = |relation: &str| json!([word, relation, [word, word, word]]);
    let pair = |first, second, forward, backward| json!({ "first": first, "second": second, "forward": forward, "backward": backward });
    json!({
        "id": word, "text": format!("One {word} two three."), "tags": { word: word }, "warnings": [word],
        "entities": [{ "name": word, "type": "person" }],
        "triplets": [
            { "id": 0, "triplet": triplet("a"), "status": "explicit", "snippet": format!("{word} two"), "time_reference": word },
            { "id": 2, "triplet": triplet("b"), "status": "explicit", "snippet": "two three" },
            { "id": 3, "triplet": triplet("c"), "status": "explicit", "snippet": format!("not {word}") },
            { "id": 4, "triplet": triplet("d"), "status": "discarded", "reason": word, "correction": { "proposed": triplet("f") } },
            { "id": 5, "triplet": triplet("e"), "status": "duplicate", "of": 0 },
            { "id": 6, "triplet": triplet("f"), "status": "validated", "premises": [0], "inference": "intent", "corrects": 4 },
            { "id": 7, "triplet": triplet("g"), "status": "unjudged" },
            { "id": 8, "triplet": triplet("h"), "status": "discarded", "reason": "", "correction": { "proposed": triplet("i") } },
        ],
        "temporal": [
            pair(0, 2, "before", "after"), pair(2, 3, "before", "after"), pair(3, 0, "before", "after"),
            pair(0, 6, "before", "while"),
        ],
        "fabricated": [triplet("z")],
    })
}

#[tokio::test]
async fn a_context_shows_its_snippets_graphs_timeline_and_trails() {
    let lab = RunsFixture::new(Tacit::new().await).await;
    assert!(import(&lab, json!([context("Ana")])).await.says("It is not the output of a model's run"));
    let page = lab.console.get("/run/made/context/1").await;
    assert_eq!(page.texts("mark"), ["Ana", "two", "three"]);
    assert_eq!(page.texts("mark.overlap"), ["two"]);
    assert_eq!(page.texts(".unfound a"), ["3"]);
    assert_eq!(page.texts("svg[role=img][aria-label]").len(), 2);
    assert_eq!(page.texts(".moment.cycle .id"), ["0", "2", "3"]);
    assert_eq!(page.texts(".unordered .single .id"), ["6"]);
    assert_eq!(page.texts(".unsettled li"), ["0 and 6: 0 before 6, but then 6 while 0"]);
    assert_eq!(
        page.attributes("#triplet-4 + .step", "id"),
        ["triplet-6"],
        "a correction follows its discard"
    );
    assert_eq!(page.texts("#triplet-6 dd"), ["Triplet 4", "Kept, as an intent", "0 Ana a Ana Ana Ana"]);
    assert_eq!(page.texts("#triplet-5 dd .id"), ["0"]);
    assert!(page.texts("[style], style, script:not([src])").is_empty(), "the policy would block them");
}

#[tokio::test]
async fn markup_in_a_run_stays_text() {
    let lab = RunsFixture::new(Tacit::new().await).await;
    import(&lab, json!([context(MARKUP)])).await;
    for path in ["/runs", "/run/made", "/run/made/context/1"] {
        let page = lab.console.get(path).await;
        assert!(page.says(MARKUP), "{path}");
        assert!(page.texts("img").is_empty(), "{path}");
    }
    assert!(lab.console.get("/run/made/context/1").await.texts("svg text").contains(&"<img".to_owned()));
}

#[tokio::test]
async fn raw_replies_are_shown_as_text_and_can_be_downloaded() {
    let model = ModelServer::always(completion(MARKUP)).await;
    let lab = RunsFixture::running(&model, 1).await;
    lab.at_stage(RUN, "Finished").await;
    let page = lab.console.get(&format!("{RUN}/context/1")).await;
    assert_eq!(page.texts(".calls li").len(), model.requests().len());
    assert!(page.texts(".calls pre").contains(&MARKUP.to_owned()));
    assert!(page.texts("img").is_empty());
    let saved: Value =
        serde_json::from_str(&lab.console.get(&format!("{RUN}/context/1/calls")).await.body).unwrap();
    assert_eq!(saved, lab.tacit.json(&["run", "calls", "kites-mock"]));
}

#[tokio::test]
async fn contexts_come_in_pages_and_lead_to_their_neighbours() {
    let lab = RunsFixture::new(Tacit::new().await).await;
    let contexts = (1..=26).map(|n| json!({ "id": n.to_string(), "text": format!("Text {n}.") }));
    assert_eq!(import(&lab, contexts.collect()).await.texts("tbody tr").len(), 25);
    assert_eq!(lab.console.get("/run/made?page=2").await.texts("tbody th"), ["Text 26."]);
    let last = lab.console.get("/run/made/context/26").await;
    assert_eq!(last.attributes(".heading a[rel]", "href"), ["/console/run/made/context/25"]);
    for missing in ["?page=3", "?page=x", "/context/0", "/context/27", "/context/18446744073709551615"] {
        assert_eq!(lab.console.get(&format!("/run/made{missing}")).await.status, 404, "{missing}");
    }
}

#[tokio::test]
async fn a_faulty_import_names_the_field_and_stores_nothing() {
    let lab = RunsFixture::new(Tacit::new().await).await;
    let page = lab.console.upload("/runs/import", &[("name", "kept")], "notes.json", b"not JSON").await;
    assert!(page.says("notes.json: this is not JSON"));
    assert!(page.attributes("#name", "value") == ["kept"]);
    import(&lab, json!([context("Ana")])).await;
    assert_eq!(import(&lab, json!([context("Bo")])).await.attributes(".error-summary a", "href"), ["#name"]);
    assert_eq!(lab.console.get("/runs").await.texts("tbody th"), ["made Example"]);
}
