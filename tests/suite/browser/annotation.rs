//! An annotator's way through a task, the adjudication and the editor of rules, with every page accessible.

use tacit_harness::console_client::{ADMINISTRATOR, PASSWORD};

use super::chromium::{Chromium, DESKTOP, PHONE};
use crate::annotation::{AnnotationFixture, STORY};

async fn follow(browser: &Chromium, selectors: &[&str]) {
    for selector in selectors {
        browser.follow(selector).await;
        browser.assert_accessible().await;
    }
}

async fn organiser(tales: &AnnotationFixture, width: u32) -> Chromium {
    let browser = Chromium::start(width).await;
    browser.open(tales.server.announced["set_up_link"].as_str().unwrap()).await;
    for (field, text) in [("#name", "Test"), ("#email", ADMINISTRATOR), ("#password", PASSWORD)] {
        browser.type_into(field, text).await;
    }
    browser.follow("main button").await;
    follow(&browser, &["nav a[href$=annotations]"]).await;
    browser
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_annotator_consents_works_and_hands_in_with_their_time_recorded() {
    let tales = AnnotationFixture::new().await;
    let browser = Chromium::start(PHONE).await;
    browser.open(&tales.assisted.link).await;
    browser.assert_accessible().await;
    follow(&browser, &["[value=yes]"]).await;
    browser.follow("ol a.button").await;
    browser.until("document.querySelector('mark[data-id]')").await;
    browser.assert_accessible().await;
    browser.click("[popovertarget]").await;
    browser.until_it_says("Please work alone").await;
    browser.click("#instructions button").await;
    browser.click("[aria-label='Accept Ada']").await;
    follow(&browser, &["form[action$=hand-in] button"]).await;
    browser.until_it_says("8 suggested characters").await;
    follow(&browser, &["main form button"]).await;
    browser.until_it_says("You have handed in everything").await;
    let status = tales.tacit.json(&["annotation", "status", "tales"]);
    assert!(status["finished"] == 1, "{status}");
    assert!(status["minutes"].as_f64() > Some(0.0), "{status}");
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_document_is_adjudicated_by_keyboard() {
    let tales = AnnotationFixture::handed_in().await;
    let browser = organiser(&tales, PHONE).await;
    let tabs =
        ["a[href$=documents]", "a[href$=annotators]", "a[href$=A1]", "a[href$=settings]", "a[href$=tales]"];
    follow(&browser, &[&[".cards a"], &tabs[..], &["a[href*='document/']"]].concat()).await;
    for key in ["a", "a", "r", "a"] {
        browser.page.active_element().await.unwrap().send_keys(key).await.unwrap();
    }
    browser.until_it_says("0 open, not saved").await;
    follow(&browser, &[":focus", ".settled a"]).await;
    browser.until_it_says("Gold of 1 document").await;
    let report = tales.tacit.json(&["annotation", "report", "tales"]);
    assert_eq!(report["conditions"][1]["precision"]["value"], 0.75);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_faulty_rule_is_pointed_at_and_a_mended_one_previewed_and_saved() {
    let tales = AnnotationFixture::new().await;
    tales.tacit.ok(&["workbench", "new", STORY, "--name", "story"]);
    let browser = organiser(&tales, DESKTOP).await;
    browser.open(&format!("{}/console/rules?workbench=story", tales.server.url())).await;
    follow(&browser, &[".card a.button"]).await;
    let text = "document.getElementById('text')";
    browser
        .eval(&format!("{text}.value = {text}.value.replace('\"parent + parent', '\"parent + parnet')"))
        .await;
    follow(&browser, &["[value=check]"]).await;
    let selected =
        browser.eval(&format!("{text}.value.slice({text}.selectionStart, {text}.selectionEnd)")).await;
    assert_eq!(selected, "  \"parent + parnet = grandparent\",");
    browser.eval(&format!("{text}.setRangeText('')")).await;
    follow(&browser, &["[value=check]"]).await;
    browser.until_it_says("Tobias Wren is a grandfather of Ada.").await;
    browser.type_into("#name", "own").await;
    follow(&browser, &["[value=save]"]).await;
    browser.follow("form[action*=adopt] button").await;
    browser.until_it_says("now reasons by own, version 1").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_double_click_on_save_does_nothing_on_the_page_that_follows() {
    let tales = AnnotationFixture::handed_in().await;
    let browser = organiser(&tales, PHONE).await;
    browser.open(&format!("{}/console/annotation/tales/document/1", tales.server.url())).await;
    browser.click(".item .accept").await;
    let saved = "document.readyState === 'complete' && document.body.innerText.includes('Saved 1 decision')";
    browser.double_click(".saving > button", saved).await;
    assert_eq!(browser.eval("document.querySelector('[data-left]').textContent").await, "2 open");
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_key_that_is_held_down_decides_one_item() {
    let tales = AnnotationFixture::handed_in().await;
    let browser = organiser(&tales, DESKTOP).await;
    browser.open(&format!("{}/console/annotation/tales/document/1", tales.server.url())).await;
    let hold = "[false, false, true, true].forEach((repeat) =>
        document.activeElement.dispatchEvent(new KeyboardEvent('keydown', { key: 'a', repeat, bubbles: true })))";
    browser.eval(hold).await;
    assert_eq!(browser.eval("document.querySelector('[data-left]').textContent").await, "2 open, not saved");
}
