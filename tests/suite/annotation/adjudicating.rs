//! From two graphs to gold, and the tables.

use serde_json::{Value, json};
use tacit_harness::console_client::ConsoleClient;

use super::{AnnotationFixture, STORY, faults};

const SHEET: &str = "/annotation/tales/document/1";

fn id_of(sheet: &Value, label: &str) -> String {
    let mut items = ["characters", "relations"].iter().flat_map(|kind| sheet[kind].as_array().unwrap());
    let item = items.find(|item| item["label"].as_str().unwrap().starts_with(label));
    item.unwrap_or_else(|| panic!("no {label} in {sheet:#}"))["id"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn adjudication_by_command_gives_gold_that_can_be_scored_and_the_table_of_conditions() {
    let tales = AnnotationFixture::handed_in().await;
    let before = tales.json("report");
    assert_eq!(before["agreement"][0]["character_f1"]["value"], 10.0 / 11.0);
    assert_eq!(before["agreement"][0]["relation_f1"]["value"], 4.0 / 6.0);
    assert_eq!(before["conditions"][0]["recall"]["value"], Value::Null);
    assert!(tales.tacit.fails(&["annotation", "export", "tales"]).contains("no document is adjudicated"));

    let sheet = tales.json("adjudicate|the-ferry");
    assert_eq!(sheet["open"], 3);
    let refused = ["annotation", "adjudicate", "tales", "the-ferry", "--reject", &id_of(&sheet, "Ada"), "r0"];
    assert!(tales.tacit.fails(&refused).contains("no item `r0`"));
    let wrong = id_of(&sheet, "Captain Harrow is");
    let missed = "--add-relation|Eleanor Quill|mother|Ada";
    assert_eq!(
        tales.json(&format!("adjudicate|the-ferry|--reject|{wrong}|{missed}|--accept-rest"))["open"],
        0
    );

    let after = tales.json("report|--out|tables");
    let figures = |row: &Value| json!([row["condition"], row["recall"]["value"], row["precision"]["value"]]);
    let rows: Vec<Value> = after["conditions"].as_array().unwrap().iter().map(figures).collect();
    assert_eq!(
        json!(rows),
        json!([["manual", 0.5, 1.0], ["assisted", 0.75, 0.75], ["difference", 0.25, -0.25]])
    );
    assert_eq!(after["agreement"], before["agreement"]);
    let [csv, latex] = ["csv", "tex"].map(|ending| tales.tacit.read(&format!("tables/conditions.{ending}")));
    assert!(csv.contains("fiction,Assisted,1,1,1,0.75,0.75"), "{csv}");
    assert!(csv.contains("model-written"), "{csv}");
    assert!(latex.contains("75.0\\%"), "{latex}");
    assert!(latex.contains("model-written"), "{latex}");

    let gold = tales.tacit.ok(&["annotation", "export", "tales"]);
    assert!(!gold.contains("example.org"));
    tales.tacit.write("gold.json", gold);
    tales
        .tacit
        .write("own.json", tales.json(&format!("export|--annotator|{}", tales.manual.pseudonym)).to_string());
    let scores = tales.tacit.ok(&["score", STORY, "own.json", "--gold", "gold.json", "--out", "scores"]);
    assert!(scores.contains(&tales.manual.pseudonym), "{scores}");
}

#[tokio::test]
async fn the_page_shows_who_said_what_and_a_stale_one_undoes_nobodys_decision() {
    let tales = AnnotationFixture::handed_in().await;
    let console = ConsoleClient::set_up(&tales.server).await;
    let (stale, sheet) = (console.get(SHEET).await, tales.json("adjudicate|the-ferry"));
    let open = stale.texts(".adjudication > .items .item");
    let (has, lacks) =
        (format!("{} has it", tales.assisted.pseudonym), format!("{} lacks it", tales.manual.pseudonym));
    assert!(open.len() == 3, "{open:?}");
    assert!(open.iter().all(|item| item.contains(&has) && item.contains(&lacks)), "{open:?}");
    assert!(open.concat().contains("only daughter"), "{open:?}");
    assert!(!stale.says("assisted"), "{open:?}");

    let field = |label| format!("item-{}", id_of(&sheet, label));
    console.post(SHEET, &[(&field("Tobias Wren is"), "reject")]).await;
    let choices = [(field("Jory Pask"), "reject"), (field("Captain Harrow is"), "accept")];
    let mistyped = [("wish".to_owned(), "relation"), ("relation".to_owned(), "muther")];
    let people = [("subject".to_owned(), "Eleanor Quill"), ("object".to_owned(), "Ada")];
    let refused = console.visitor.submit(&stale, &[&choices[..], &mistyped, &people].concat()).await;
    assert!(faults(&refused).contains("Did you mean mother?"), "{}", faults(&refused));
    assert_eq!(refused.attributes(".adjudication > .items [checked]", "value"), ["reject", "accept"]);

    let saved = console.visitor.submit(&stale, &choices).await;
    assert!(saved.says("Saved 2 decisions"));
    assert!(saved.says("Nothing is open"));
    assert!(saved.says("contradicts itself"));
    let gold = console.get("/annotation/tales/gold").await.body;
    let gold: Value = serde_json::from_str(&gold).unwrap();
    let held = gold["documents"][0]["relations"].to_string();
    assert!(held.contains("Captain Harrow"), "{held}");
    assert!(!held.contains("Tobias"), "{held}");
    assert!(!held.contains("Jory"), "{held}");
    assert!(console.get("/annotation/tales/results").await.says("Recall and time by genre and condition"));
    assert!(console.get("/annotation/tales/results/conditions.tex").await.body.contains("\\toprule"));
    assert!(console.get("/log").await.says("made 2 decisions on \"the-ferry\""));
}

#[tokio::test]
async fn a_stale_page_that_would_overturn_a_decision_is_refused_with_its_choices_kept() {
    let tales = AnnotationFixture::handed_in().await;
    let console = ConsoleClient::set_up(&tales.server).await;
    let (stale, sheet) = (console.get(SHEET).await, tales.json("adjudicate|the-ferry"));
    let (harrow, jory) = (id_of(&sheet, "Captain Harrow is"), id_of(&sheet, "Jory Pask"));
    tales.json(&format!("adjudicate|the-ferry|--reject|{harrow}"));

    let choices = [harrow, jory].map(|id| (format!("item-{id}"), "accept"));
    let refused = console.visitor.submit(&stale, &choices).await;
    assert!(faults(&refused).contains("someone has rejected “Captain Harrow is"), "{}", faults(&refused));
    assert_eq!(refused.attributes("[checked][value=accept]", "name").len(), 2);
    assert_eq!(tales.json("adjudicate|the-ferry")["rulings"], 1);

    // The second is the other half of a double click.
    for _ in 0..2 {
        assert!(console.visitor.submit(&refused, &[("wish", "save")]).await.says("Saved 2 decisions"));
    }
}

#[tokio::test]
async fn a_stale_page_does_not_match_a_character_anew_that_someone_has_matched_since() {
    let tales = AnnotationFixture::handed_in().await;
    let console = ConsoleClient::set_up(&tales.server).await;
    let (stale, member) = (console.get(SHEET).await, format!("{}: Harrow", tales.manual.pseudonym));
    tales.json(&format!("adjudicate|the-ferry|--match|{member}|Jory Pask"));
    let refused =
        console.visitor.submit(&stale, &[("wish", "rematch"), ("member", &*member), ("to", "")]).await;
    assert!(faults(&refused).contains("someone has said who"), "{}", faults(&refused));
}

#[tokio::test]
async fn accepting_the_rest_takes_nothing_from_work_that_the_page_has_not_shown() {
    let tales = AnnotationFixture::new().await;
    let console = ConsoleClient::set_up(&tales.server).await;
    let (first, second) = (tales.manual.begin().await, tales.assisted.begin().await);
    first.add(&["Ada"]).await;
    first.hand_in().await;
    let stale = console.get(SHEET).await;
    second.decide(json!({ "kind": "accept", "characters": ["Marigold"] })).await;
    second.hand_in().await;

    let refused = console.visitor.submit(&stale, &[("wish", "rest")]).await;
    assert!(faults(&refused).contains("Work was handed in"), "{}", faults(&refused));
    assert_eq!(tales.json("adjudicate|the-ferry")["open"], 2);
}

#[tokio::test]
async fn accepting_the_rest_leaves_a_colleagues_decision_and_takes_no_item_that_a_new_match_made() {
    let tales = AnnotationFixture::handed_in().await;
    let console = ConsoleClient::set_up(&tales.server).await;
    let stale = console.get(SHEET).await;
    tales.json(&format!("adjudicate|the-ferry|--match|{}: Harrow|Jory Pask", tales.manual.pseudonym));
    let refused = console.visitor.submit(&stale, &[("wish", "rest")]).await;
    assert!(faults(&refused).contains("matched anew"), "{}", faults(&refused));

    let harrow = id_of(&tales.json("adjudicate|the-ferry"), "Captain Harrow is");
    tales.json(&format!("adjudicate|the-ferry|--reject|{harrow}"));
    assert!(console.visitor.submit(&refused, &[("wish", "rest")]).await.says("Saved"));
    let sheet = tales.json("adjudicate|the-ferry");
    let item = sheet["relations"].as_array().unwrap().iter().find(|it| it["id"] == harrow).unwrap();
    assert_eq!([&sheet["open"], &item["verdict"]], [&json!(0), &json!("rejected")]);
}
