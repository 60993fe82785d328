//! A page of the console undoes no edit that was saved after it was opened.

use serde_json::{Value, json};
use tacit_harness::console_client::ConsoleClient;

use super::{ReviewsFixture, ferries};
use crate::participant::PilotFixture;

const WORDING: &str = "/study/pilot/wording";
const FIRST_TEXT: &str = "/study/pilot/items/example-a/1";

async fn at_desk() -> (PilotFixture, ConsoleClient) {
    let pilot = PilotFixture::new("").await;
    let console = ConsoleClient::set_up(&pilot.server).await;
    (pilot, console)
}

fn stored(pilot: &PilotFixture) -> Value {
    pilot.tacit.json(&["study", "show", "pilot"])
}

#[tokio::test]
async fn two_tabs_that_change_different_things_both_keep_their_change() {
    let (pilot, console) = at_desk().await;
    let item = console.get(FIRST_TEXT).await.attributes(".statement input", "name").remove(0);
    let edits = [
        (WORDING, ("consent", "Approved.\r\n\r\nIn two parts."), ("title", "Mine")),
        ("/study/pilot/cohort/main/settings", ("quota", "40"), ("bonus", "2")),
        ("/study/pilot/design", ("seed", "9"), ("contexts_per_form", "3")),
        (FIRST_TEXT, (item.as_str(), ""), ("check-0", "(Zoë, owns, the Moon)")),
    ];
    for (path, first, second) in edits {
        let stale = console.get(path).await;
        console.change(path, &[first]).await;
        assert!(console.visitor.submit(&stale, &[second]).await.redirected, "{path}");
    }

    let study = stored(&pilot);
    assert_eq!([&study["consent"], &study["title"]], ["Approved.\n\nIn two parts.", "Mine"]);
    assert_eq!([&study["cohort"][0]["quota"], &study["cohort"][0]["bonus"]], [&json!(40), &json!(2.0)]);
    assert_eq!([&study["seed"], &study["contexts_per_form"]], [9, 3]);
    assert_eq!(study["drop"][8], item.replace("keep-", "example-a/1/t"));
    assert_eq!(study["check"][0]["statement"], "(Zoë, owns, the Moon)");
}

#[tokio::test]
async fn two_tabs_that_change_one_thing_are_told_and_lose_no_typing() {
    let (pilot, console) = at_desk().await;
    let stale = console.get(WORDING).await;
    console.change(WORDING, &[("consent", "Theirs.")]).await;
    let refused = console.visitor.submit(&stale, &[("consent", "Mine."), ("contact", "Me")]).await;
    assert!(refused.says("Someone changed this to “Theirs.”"));
    assert_eq!(
        (refused.texts("#consent").concat(), &stored(&pilot)["consent"]),
        ("Mine.".into(), &json!("Theirs."))
    );

    console.visitor.post(refused.action(), &refused.fields()).await;
    assert_eq!([&stored(&pilot)["consent"], &stored(&pilot)["contact"]], ["Mine.", "Me"]);
}

#[tokio::test]
async fn swapping_a_run_or_the_form_and_back_keeps_what_was_written() {
    let (pilot, console) = at_desk().await;
    pilot.tacit.ok(&["run", "import", concat!(env!("CARGO_MANIFEST_DIR"), "/examples/example-b.json")]);
    console.change(FIRST_TEXT, &[("check-0", "(Zoë, owns, the Moon)")]).await;
    console.change(WORDING, &[("instructions-classification", "Read slowly.")]).await;
    let before = stored(&pilot);

    let swapped =
        console.change("/study/pilot/design", &[("run-example-a", ""), ("run-example-b", "yes")]).await;
    assert!(!swapped.says("cannot be made"));
    assert_eq!(stored(&pilot).get("check"), None);
    console.change("/study/pilot/design", &[("run-example-a", "yes"), ("run-example-b", "")]).await;
    assert_eq!(stored(&pilot), before);

    let template = console.get("/study/pilot/design/template").await.body;
    let renamed = template.replace("id = \"classification\"", "id = \"labels\"");
    console.upload("/study/pilot/design/template", &[], "mine.toml", renamed.as_bytes()).await;
    assert_eq!(stored(&pilot).get("instructions"), None);
    console.post("/study/pilot/design/template/reset", &[("was", &shown_template(&console).await)]).await;
    assert_eq!(stored(&pilot), before);
}

/// What the Design page sends back about the template that it showed.
async fn shown_template(console: &ConsoleClient) -> String {
    console.get("/study/pilot/design").await.attributes("[action$=template] [name=was]", "value").remove(0)
}

#[tokio::test]
async fn a_colleagues_template_is_not_replaced_from_a_page_that_did_not_show_it() {
    const TEMPLATE: &str = "/study/pilot/design/template";
    let (pilot, console) = at_desk().await;
    let (stale, built_in) = (shown_template(&console).await, console.get(TEMPLATE).await.body);
    let upload = async |was: &str, name: &str| {
        console.upload(TEMPLATE, &[("was", was)], name, format!("# {name}\n{built_in}").as_bytes()).await
    };
    for _ in 0..2 {
        assert!(upload(&stale, "theirs.toml").await.redirected);
    }

    assert!(upload(&stale, "mine.toml").await.says("someone uploaded another form template"));
    assert!(!console.post(&format!("{TEMPLATE}/reset"), &[("was", &stale)]).await.redirected);
    assert_eq!(stored(&pilot)["form"], "theirs.toml");

    upload(&shown_template(&console).await, "mine.toml").await;
    assert_eq!(stored(&pilot)["form"], "mine.toml");
}

#[tokio::test]
async fn a_stale_table_page_does_not_put_the_old_table_back() {
    let without_ids: String =
        ferries().lines().map(|line| format!("{}\n", line.split_once(',').unwrap().1)).collect();
    let study = ReviewsFixture::from_csv(&without_ids).await;
    let console = ConsoleClient::set_up(&study.server).await;
    console.change("/study/s/items/table/5", &[("keep", "")]).await;
    let (stale, stale_row) =
        (console.get("/study/s/table").await, console.get("/study/s/items/table/3").await);

    let shorter = without_ids.replace("Trip 1 by ferry was dreadful,positive,\n", "");
    let check = console.upload("/study/s/table/file", &[], "shorter.csv", shorter.as_bytes()).await;
    assert!(console.visitor.post(check.action(), &check.fields()).await.redirected);
    assert!(
        console
            .visitor
            .submit(&stale, &[("question", "Good?")])
            .await
            .says("Someone gave the study shorter.csv")
    );
    console.visitor.submit(&stale_row, &[("keep", "")]).await;

    let drop = study.tacit.json(&["study", "show", "s"])["drop"].take();
    let numbers: Vec<&str> = drop.as_array().unwrap().iter().map(|id| &id.as_str().unwrap()[..2]).collect();
    assert_eq!(numbers, ["4-", "2-"]);
}
