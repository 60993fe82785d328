//! From a run to a published study.

use serde_json::{Value, json};
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::visitor::HtmlPage;

use super::{faults, pilot, value};
use crate::participant::PilotFixture;

const FIRST_TEXT: &str = "/study/pilot/items/example-a/1";

fn definition(pilot: &PilotFixture) -> Value {
    pilot.tacit.json(&["study", "show", "pilot"])
}

async fn publish(console: &ConsoleClient, study: &str) -> HtmlPage {
    console.change(&format!("/study/{study}/publish"), &[("reviewed", "yes")]).await
}

#[tokio::test]
async fn a_study_is_built_from_a_run_previewed_reviewed_and_published() {
    let (pilot, console) = pilot("").await;
    let taken = console.change("/studies/new?run=example-a", &[("name", "Pilot"), ("title", "Mine")]).await;
    assert!(taken.says("already called pilot"));
    assert!(value(&taken, "title") == "Mine");
    let made = console.visitor.submit(&taken, &[("name", "Main Study")]).await;
    assert_eq!(
        (made.url.path(), made.heading().as_str()),
        ("/console/study/main-study", "Before you publish")
    );
    assert!(made.says("Model-written example items"));

    let (mut page, mut pages) = (console.get("/study/main-study/forms/example-a-2/0").await, 0);
    while page.heading() != "Forms" {
        let next = page.url.join(&page.attributes(".actions a", "href")[0]).unwrap();
        (page, pages) = (console.visitor.get(next).await, pages + 1);
    }
    let forms = pilot.tacit.json(&["study", "preview", "main-study"]);
    assert_eq!(pages, forms[1]["form"]["pages"].as_array().unwrap().len() + 1);

    let review = console.get("/study/main-study/publish").await;
    assert_eq!(review.texts(".triplet").len(), 10);
    assert!(console.change("/study/main-study/publish", &[]).await.says("tick the box"));
    console.change("/study/main-study/wording", &[("consent", "Changed meanwhile.")]).await;
    assert!(console.visitor.submit(&review, &[("reviewed", "yes")]).await.says("changed after you opened"));
    let live = publish(&console, "main-study").await;
    assert!(live.says("Version 1 is published"));
    assert!(pilot.visitor.get(&live.attributes("#link-open", "value")[0]).await.says("Changed meanwhile."));
}

#[tokio::test]
async fn new_wording_reaches_participants_only_once_published() {
    let (pilot, console) = pilot("").await;
    let before = definition(&pilot);
    assert!(!console.change("/study/pilot/wording", &[]).await.says("Unpublished changes"));
    assert_eq!(definition(&pilot), before);

    let refused = console
        .change("/study/pilot/wording", &[("title", " "), ("contact", &"x".repeat(201)), ("consent", "Kept")])
        .await;
    assert_eq!(faults(&refused), ["Enter a title.", "This has 201 characters. Shorten it to 200."]);
    assert_eq!(refused.texts("#consent"), ["Kept"]);

    console.change("/study/pilot/wording", &[("instructions-classification", "Read *slowly*.")]).await;
    assert!(console.get("/study/pilot").await.says("Unpublished changes. Participants still get version 1."));
    assert!(!pilot.start().await.says("Read slowly."));
    // Someone is under way, and will answer after the earlier instructions.
    let asked = publish(&console, "pilot").await;
    assert_eq!(faults(&asked), ["Say what becomes of the earlier answers."]);
    let change = asked.attributes("input[value=keep]", "name").remove(0);
    assert!(!console.visitor.submit(&asked, &[(&change, "keep")]).await.says("Unpublished changes"));
    assert!(pilot.start().await.says("Read slowly."));
    assert!(console.get("/study/pilot/definition").await.body.contains("Read *slowly*."));
}

#[tokio::test]
async fn items_are_dropped_and_restored_and_checks_are_edited() {
    let (pilot, console) = pilot("").await;
    let before = definition(&pilot);
    let item = console.get(FIRST_TEXT).await.attributes(".statement input", "name").remove(0);
    console.change(FIRST_TEXT, &[(&item, "")]).await;
    assert_eq!(definition(&pilot)["drop"][8], item.replace("keep-", "example-a/1/t"));
    console.change(FIRST_TEXT, &[(&item, "yes")]).await;
    assert_eq!(definition(&pilot), before);

    let refused = console.change(FIRST_TEXT, &[("check-1", "Zoë exists")]).await;
    assert_eq!((faults(&refused).len(), value(&refused, "check-1").as_str()), (2, "Zoë exists"));
    console.visitor.submit(&refused, &[("check-1", "Zoë, has, a neighbour"), ("answer-1", "factual")]).await;
    let added =
        json!([{ "context": "example-a/1", "statement": "(Zoë, has, a neighbour)", "answer": "factual" }]);
    assert_eq!(definition(&pilot)["check"], added);

    let unfair = console.change(FIRST_TEXT, &[("check-0", "(Zoë, bakes, lemon cake)")]).await;
    assert!(unfair.says("The forms cannot be made yet"));
    assert!(unfair.says("also another row"));
    assert!(console.post("/study/pilot/publish", &[("reviewed", "yes")]).await.says("Nothing was published"));
    console.change(FIRST_TEXT, &[("check-0", ""), ("check-1", "")]).await;
    assert_eq!(definition(&pilot), before);
}

#[tokio::test]
async fn a_text_without_a_check_is_pointed_out_and_can_be_given_one() {
    let (pilot, console) = pilot("").await;
    let mut run: Value = serde_json::from_str(include_str!("../../../examples/example-b.json")).unwrap();
    run["contexts"][2]["fabricated"] = json!([]);
    // Nothing that Tacit could make up is foreign to this text.
    run["contexts"][2]["text"] =
        json!("Jupiter, Saturn, a teapot, elephants, Cleopatra, marshmallows, a submarine and a dinosaur.");
    pilot.tacit.write("run.json", run.to_string());
    pilot.tacit.ok(&["run", "import", "run.json"]);
    let blocked =
        console.change("/study/pilot/design", &[("run-example-a", ""), ("run-example-b", "yes")]).await;
    assert_eq!(blocked.attributes(".blocking a", "href"), ["/console/study/pilot/items/example-b/3"]);
    let check = [("check-0", "(Priya, owns, the Moon)"), ("answer-0", "wrong")];
    assert!(
        console.change("/study/pilot/items?context=example-b%2F3", &check).await.says("Unpublished changes")
    );
}

#[tokio::test]
async fn a_template_or_a_plan_is_uploaded_unless_it_is_faulty_and_can_be_reset() {
    let (pilot, console) = pilot("").await;
    let before = definition(&pilot);
    for part in ["template", "plan"] {
        let path = format!("/study/pilot/design/{part}");
        let own = console.get(&path).await.body + "\n# Ours.\n";
        assert!(
            faults(&console.upload(&path, &[], "own.toml", b"format = 1\n\nnonsense").await)[0]
                .starts_with("own.toml")
        );
        assert_eq!(faults(&console.upload(&path, &[], "", b"").await), ["Choose a file first."]);
        assert_eq!(definition(&pilot), before);
        console.upload(&path, &[], "own.toml", format!("\u{feff}{own}").as_bytes()).await;
        assert_eq!(console.get(&path).await.body, own);
        let was = console.get("/study/pilot/design").await.attributes("[action$=reset] [name=was]", "value");
        console.post(&format!("{path}/reset"), &[("was", &was[0])]).await;
        assert_eq!(definition(&pilot), before);
    }
    assert_eq!(
        console.upload("/study/pilot/design/plan", &[], "big.toml", &vec![b'#'; 1 << 20]).await.status,
        413
    );
}
