//! Finding a sitting, and forms about sittings and screening: what is typed is kept or refused, and an old page
//! undoes nothing.

use serde_json::{Value, json};
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::visitor::HtmlPage;

use super::{faults, invitation, pilot, value};
use crate::participant::{NO_CHANGES, PilotFixture};

const SCREENING: &str = "/study/pilot/screening";

/// With one finished sitting, and its path.
async fn answered() -> (PilotFixture, ConsoleClient, String) {
    let (pilot, console) = pilot("").await;
    pilot.finish(pilot.start().await, "A fair call").await;
    let path = format!("/study/pilot/sittings/{}", sitting(&pilot)["participant"].as_str().unwrap());
    (pilot, console, path)
}

fn sitting(pilot: &PilotFixture) -> Value {
    pilot.sittings().remove(0)
}

fn decide(pilot: &PilotFixture, verb: &str, options: &[&str]) {
    let pseudonym = sitting(pilot)["participant"].take();
    pilot.tacit.ok(&[&["sitting", verb, "pilot", pseudonym.as_str().unwrap()], options].concat());
}

/// Sends the payment form of `page`.
async fn pay(console: &ConsoleClient, path: &str, page: &HtmlPage, approve: &str, bonus: &str) -> HtmlPage {
    let [was_approve, was_bonus] = ["was-approve", "was-bonus"].map(|field| value(page, field));
    let fields =
        [("approve", approve), ("bonus", bonus), ("was-approve", &was_approve), ("was-bonus", &was_bonus)];
    console.post(&format!("{path}/payment"), &fields).await
}

/// The screening page, the field of its first answer, and that answer's id.
async fn to_screen(pilot: &PilotFixture, console: &ConsoleClient) -> (HtmlPage, String, String) {
    let page = console.get(SCREENING).await;
    let field = page.attributes("[value=redact]", "name").remove(0);
    (page, field, pilot.tacit.json(&["screen", "pilot", "--all"])[0]["id"].as_str().unwrap().to_owned())
}

fn verdict(pilot: &PilotFixture, id: &str) -> Value {
    let texts = pilot.tacit.json(&["screen", "pilot", "--all"]);
    texts.as_array().unwrap().iter().find(|text| text["id"] == id).unwrap()["verdict"].clone()
}

#[tokio::test]
async fn a_sitting_is_found_by_its_completion_code_but_not_by_an_analyst() {
    let (pilot, console, _) = answered().await;
    let code = pilot.finish(pilot.start().await, "").await.completion_code().unwrap();
    let pseudonym = pilot.sittings()[1]["participant"].as_str().unwrap().to_owned();
    let search = format!("/study/pilot/sittings?find={}", code.to_lowercase());

    assert_eq!(console.get(&search).await.texts("tbody th"), [&*pseudonym]);
    assert_eq!(pilot.tacit.json(&["sitting", "show", "pilot", &code])["participant"], pseudonym);

    let analyst =
        ConsoleClient::register(&pilot.server, &invitation(&console, "analyst").await, "ada@example.org")
            .await;
    assert!(analyst.get(&search).await.says("No sitting matches"));
    assert!(!analyst.get(&format!("/study/pilot/sittings/{pseudonym}")).await.says(&code));
}

#[tokio::test]
async fn a_decision_by_recruitment_id_is_logged_by_pseudonym() {
    let (pilot, _) = pilot("entry = 'worker_id'").await;
    pilot.start_at(&format!("{}?worker_id=WORKER-1", pilot.link())).await;

    let decided = pilot.tacit.json(&["sitting", "approve", "pilot", "worker-1"]);

    let logged = pilot.tacit.json(&["audit"])[0]["action"].take();
    assert_eq!(logged, format!("approved {}", decided["participant"].as_str().unwrap()));
}

#[tokio::test]
async fn a_reason_without_a_decision_is_refused_and_stays_in_its_box() {
    let (pilot, console, path) = answered().await;

    let refused = console.change(&path, &[("reason", "A test of our own")]).await;

    assert!(faults(&refused).concat().contains("Choose Include or Exclude"));
    console.visitor.submit(&refused, &[("include", "no")]).await;
    assert_eq!(sitting(&pilot)["reason"], "A test of our own");
}

#[tokio::test]
async fn a_decision_is_handed_back_to_the_rule_with_its_old_reason_still_in_the_box() {
    let (pilot, console, path) = answered().await;
    decide(&pilot, "exclude", &["--reason", "A mistake"]);

    assert!(console.change(&path, &[("include", "rule")]).await.says("Your decision is saved"));

    assert_eq!(sitting(&pilot)["standing"], "included");
}

#[tokio::test]
async fn an_old_page_replaces_a_newer_exclusion_only_after_showing_it() {
    let (pilot, console, path) = answered().await;
    let old = console.get(&path).await;
    decide(&pilot, "exclude", &["--reason", "A duplicate"]);

    assert!(console.visitor.submit(&old, NO_CHANGES).await.says("Nothing changed"));
    let refused = console.visitor.submit(&old, &[("include", "yes"), ("reason", "Careful")]).await;
    assert!(faults(&refused).concat().contains("A duplicate"));
    assert_eq!(sitting(&pilot)["reason"], "A duplicate");

    console.visitor.submit(&refused, NO_CHANGES).await;
    assert_eq!(sitting(&pilot)["reason"], "Careful");
}

#[tokio::test]
async fn a_bonus_from_an_old_page_does_not_approve_someone_who_is_held_back_since() {
    let (pilot, console, path) = answered().await;
    let old = console.get(&path).await;
    decide(&pilot, "withhold", &[]);

    let saved = pay(&console, &path, &old, "rule", "2").await;

    assert_eq!(sitting(&pilot)["approved"], false);
    assert!(saved.says("not on the bonus list while they are held back"));
}

#[tokio::test]
async fn a_payment_is_saved_whole_or_not_at_all() {
    let (pilot, console, path) = answered().await;
    let old = console.get(&path).await;
    decide(&pilot, "approve", &[]);

    assert_eq!(pay(&console, &path, &old, "no", "2").await.status, 422);

    assert_eq!(sitting(&pilot)["bonus"], json!(null));
}

#[tokio::test]
async fn an_edited_text_is_not_dropped_for_the_original_without_a_word() {
    let (pilot, console, _) = answered().await;
    let (page, field, id) = to_screen(&pilot, &console).await;
    let text = format!("{field}-text");

    let unchosen = console.visitor.submit(&page, &[(&text, "A call")]).await;
    assert!(faults(&unchosen).concat().contains("Choose Edit first"));
    let released = console.visitor.submit(&page, &[(&*text, "A call"), (&*field, "release")]).await;
    assert!(faults(&released).concat().contains("Choose Edit first"));
    assert_eq!(verdict(&pilot, &id), json!(null));

    console.visitor.submit(&released, &[(&field, "redact")]).await;
    assert_eq!(verdict(&pilot, &id), json!({ "redact": "A call" }));
}

#[tokio::test]
async fn an_old_screening_page_does_not_release_what_is_left_out_since() {
    let (pilot, console, _) = answered().await;
    let (old, field, id) = to_screen(&pilot, &console).await;
    pilot.tacit.ok(&["screen", "pilot", "--withhold", &id]);

    let refused = console.visitor.submit(&old, &[(&field, "release")]).await;
    assert!(faults(&refused).concat().contains("someone left out"));
    console.visitor.submit(&old, &[("rest", "yes")]).await;
    assert_eq!(verdict(&pilot, &id), "withhold");

    console.visitor.submit(&refused, NO_CHANGES).await;
    assert_eq!(verdict(&pilot, &id), "release");
}

#[tokio::test]
async fn a_choice_on_an_answer_that_has_gone_is_said_not_to_be_saved() {
    let (pilot, console, _) = answered().await;
    let (old, field, _) = to_screen(&pilot, &console).await;
    decide(&pilot, "erase", &["--yes"]);

    assert!(console.visitor.submit(&old, &[(&field, "release")]).await.says("Not saved: 1 choice"));
}
