//! `tacit code`.

use wiremock::ResponseTemplate;

use super::{MODEL, answered, coder, codes, reported, row, scripted};
use crate::participant::privacy::is_on_disk;
use crate::participant::{ExportRow, NO_CHANGES, PilotFixture};
use crate::pipeline::mock::ModelServer;

const TEXTS: [&str; 2] = ["Zoë, wants, friends", "Zoë, seeks, company"];
const SUGGEST: [&str; 5] = ["code", "pilot", "suggest", "--model", MODEL];
const IMPORT: [&str; 4] = ["code", "pilot", "import", "edited.csv"];

/// As a spreadsheet saves it where the comma is the decimal sign.
fn edit(pilot: &PilotFixture, edits: &[(&ExportRow, &str)]) {
    let lines = edits.iter().map(|(row, code)| format!("{code};{};{}\r\n", row["exported_code"], row["id"]));
    pilot.tacit.write("edited.csv", format!("Code;Exported code;ID\r\n{}", lines.collect::<String>()));
}

#[tokio::test]
async fn a_table_is_imported_whole_or_not_at_all_and_reaches_the_report() {
    let (pilot, _) = answered(&coder().await, &TEXTS).await;
    assert_eq!(codes(&pilot).iter().filter(|row| row["question"] == "relation").count(), 4);
    assert_eq!(pilot.tacit.json(&["code", "pilot", "import", "codes.csv"])["imported"], 0);
    let (relation, kind) = (row(&pilot, "relation", "friends"), row(&pilot, "type", "friends"));

    edit(&pilot, &[(&relation, "Modifies T1"), (&kind, "hunch")]);
    assert!(
        pilot.tacit.fails(&IMPORT).contains("edited.csv, line 3: \"hunch\" is no code here. Write: fact,")
    );
    assert_eq!(reported(&pilot)["additions"].get("modifying"), Some(&serde_json::Value::Null));

    edit(&pilot, &[(&relation, "Modifies T1"), (&kind, "intent")]);
    assert_eq!([(); 2].map(|()| pilot.tacit.json(&IMPORT)["imported"].clone()), [2, 0]);
    let additions = &reported(&pilot)["additions"];
    assert_eq!([&additions["modifying"]["count"], &additions["uncoded"]], [1, 3]);

    edit(&pilot, &[(&relation, "new")]);
    assert!(
        pilot
            .tacit
            .fails(&IMPORT)
            .contains("line 2: (Zoë, wants, friends) was meanwhile coded \"modifies t1\"")
    );
}

#[tokio::test]
async fn suggestions_fill_only_the_gaps_and_stay_model_labelled_until_confirmed() {
    let model = coder().await;
    let (pilot, _) = answered(&model, &TEXTS).await;
    edit(&pilot, &[(&row(&pilot, "hallucinated", "bakes"), "yes")]);
    pilot.tacit.ok(&IMPORT);
    let outcome = pilot.tacit.json(&SUGGEST);

    let mine = row(&pilot, "hallucinated", "bakes");
    assert_eq!([&mine["code"], &mine["labelled_by"]], ["yes", "person"]);
    let merged = row(&pilot, "type", "friends) = (Zoë, seeks");
    assert_eq!([&merged["code"], &merged["labelled_by"]], ["intent", "model-labelled (openai:coder)"]);
    let comments: Vec<ExportRow> =
        codes(&pilot).into_iter().filter(|row| row["question"] == "sentiment").collect();
    assert!(!comments.is_empty());
    assert!(comments.iter().all(|row| row["code"].is_empty()));
    assert_eq!(outcome["unreadable"], comments.len());
    assert_eq!(
        pilot.tacit.ok(&["code", "pilot", "replies"]).matches("rather not").count(),
        3 * comments.len()
    );

    let asked = model.requests().len();
    pilot.tacit.ok(&SUGGEST);
    assert_eq!(model.requests().len(), asked + 3 * comments.len(), "only what was unreadable is asked again");
    let replies = pilot.tacit.ok(&["code", "pilot", "replies"]);
    assert_eq!(replies.matches("rather not").count(), 6 * comments.len(), "the earlier replies are kept");

    assert_eq!(reported(&pilot)["additions"]["model_labelled"], 2);
    let methods = pilot.tacit.json(&["report", "pilot"])["methods"].to_string();
    let retries = 4 * comments.len();
    assert!(methods.contains("given by 1 model (openai:coder, "), "{methods}");
    assert!(methods.contains(&format!("0.7 for {retries} replies), and no person")), "{methods}");
    pilot.tacit.ok(&["code", "pilot", "confirm", "--context", "1"]);
    assert_eq!(reported(&pilot)["additions"]["model_labelled"], 1);
    pilot.tacit.ok(&["code", "pilot", "discard"]);
    let additions = &reported(&pilot)["additions"];
    assert_eq!([&additions["total"], &additions["uncoded"], &additions["model_labelled"]], [3, 2, 0]);
}

#[tokio::test]
async fn suggesting_carries_on_after_the_model_has_failed() {
    let reply = |number, body: &_| if number == 5 { ResponseTemplate::new(401) } else { scripted(body) };
    let model = ModelServer::answering(reply).await;
    let (pilot, _) = answered(&model, &[]).await;
    let suggested = || pilot.tacit.json(&["code", "pilot"])["model_labelled"].as_u64().unwrap();
    assert!(pilot.tacit.fails(&[&SUGGEST[..], &["--concurrency", "1"]].concat()).contains("carries on"));
    assert_eq!(suggested(), 4);
    pilot.tacit.ok(&SUGGEST);
    assert_eq!(pilot.tacit.json(&["code", "pilot"])["uncoded"], 0);
}

#[tokio::test]
async fn nothing_of_a_withdrawn_participants_words_survives_in_codes_or_replies() {
    let model = coder().await;
    let (pilot, done) = answered(&model, &["Zoë, hides, xylophone\nZoë, is, kind", "Zoë, is, kind"]).await;
    let id = row(&pilot, "relation", "xylophone")["id"].clone();
    pilot.tacit.ok(&SUGGEST);
    let replies = || pilot.tacit.ok(&["code", "pilot", "replies"]);
    assert!(replies().contains("xylophone"));

    let link = done[0].url.join(&done[0].attributes("footer a", "href")[0]).unwrap();
    pilot.visitor.submit(&pilot.visitor.get(link).await, NO_CHANGES).await;
    assert!(!replies().contains("xylophone"));
    assert!(replies().contains("Zoë, is, kind"));
    assert_eq!(
        row(&pilot, "relation", "(Zoë, is, kind)")["code"],
        "new",
        "what another also typed stays coded"
    );
    assert!(!is_on_disk(pilot.tacit.folder(), "xylophone"));
    assert!(!is_on_disk(pilot.tacit.folder(), &id));
}
