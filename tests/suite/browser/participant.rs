//! What scripts add to participants' pages, and that every kind of page is accessible.

mod fieldwork;
mod history;
mod keys;
mod layout;
mod tables;

use std::collections::HashSet;

use fantoccini::key::Key;
use tacit_harness::server::TestServer;

use super::chromium::{Chromium, DESKTOP, PHONE};
use crate::participant::PilotFixture;

const FORWARD: &str = "form .button";
const TICK_FIRST_OPTIONS: &str = "document.querySelectorAll('form fieldset label:first-child input:not(:checked)').forEach((input) => input.click())";

async fn go_to(chromium: &Chromium, selector: &str) {
    while chromium.eval(&format!("!document.querySelector('{selector}')")).await == true {
        chromium.eval(TICK_FIRST_OPTIONS).await;
        chromium.follow(FORWARD).await;
    }
}

async fn press(chromium: &Chromium, keys: &str) {
    chromium.page.active_element().await.unwrap().send_keys(keys).await.unwrap();
}

async fn start(pilot: &PilotFixture, width: u32) -> Chromium {
    let chromium = Chromium::start(width).await;
    chromium.open(&pilot.link()).await;
    chromium
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn every_kind_of_page_is_accessible_and_light_on_a_phone_and_a_desktop() {
    for width in [PHONE, DESKTOP] {
        let pilot = PilotFixture::new("entry = 'worker_id'\npractice = true\ndemographics = true").await;
        let chromium = start(&pilot, width).await;
        chromium.follow(FORWARD).await;
        chromium.assert_accessible().await;
        chromium.type_into("#id", "W1").await;
        let mut seen = HashSet::new();
        while chromium.eval("!!document.querySelector('form')").await == true {
            let kind = chromium
                .eval("document.querySelector('h1').innerText + document.querySelector('.prompt')?.innerText")
                .await;
            if seen.insert(kind.to_string()) {
                chromium.eval("document.querySelector('details')?.setAttribute('open', '')").await;
                chromium.assert_accessible().await;
                let bytes = chromium.eval("performance.getEntries().reduce((sum, entry) => sum + (entry.decodedBodySize ?? 0), 0)").await;
                assert!((10_000..=60_000).contains(&bytes.as_u64().unwrap()), "{kind} weighs {bytes}");
            }
            chromium.eval(TICK_FIRST_OPTIONS).await;
            chromium.follow(FORWARD).await;
        }
        assert!(seen.len() >= 14, "{seen:?}");
        for (words, onward) in [("Your completion code", "footer a"), ("cannot be undone", FORWARD)] {
            chromium.until_it_says(words).await;
            chromium.assert_accessible().await;
            chromium.follow(onward).await;
        }
        chromium.assert_accessible().await;
    }
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn the_error_summary_leads_to_each_question_and_the_keyboard_answers_a_grid() {
    let pilot = PilotFixture::new("").await;
    let chromium = start(&pilot, PHONE).await;
    go_to(&chromium, ".grid").await;
    chromium.follow(FORWARD).await;
    chromium.until("document.activeElement.matches('.error-summary')").await;
    chromium.assert_accessible().await;
    chromium.click(".error-summary li:nth-child(5) a").await;
    let in_view = "document.activeElement.closest('.row:nth-child(5)').getBoundingClientRect().top \
        >= document.querySelector('.context').getBoundingClientRect().bottom";
    chromium.until(in_view).await;

    chromium.click(".error-summary a").await;
    let rows = chromium.eval("document.querySelectorAll('.row').length").await.as_u64().unwrap() as usize;
    press(&chromium, &format!("12{}", "3".repeat(rows - 2))).await;
    chromium.leave_by(press(&chromium, &format!("{0}{0}", char::from(Key::Enter)))).await;
    chromium.until_it_says("Text 2 of 2").await;
    let given: Vec<String> = pilot.export(&[]).into_iter().map(|row| row["answer"].clone()).collect();
    assert_eq!(given, [vec!["factual", "deducible"], vec!["wrong"; rows - 2]].concat());
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn typing_is_understood_live_and_survives_a_reload_and_the_back_button() {
    let pilot = PilotFixture::new("").await;
    let chromium = start(&pilot, DESKTOP).await;
    go_to(&chromium, ".understood").await;
    let typed = "Zoë, wants, (tin, holds, <b>plums</b>)\njust a thought";
    chromium.click("[type=checkbox]").await;
    chromium.click("[data-none]").await;
    chromium.type_into("textarea", typed).await;
    chromium.until_it_says("just a thought (kept as you typed it)").await;
    chromium.until("document.querySelector('.status').innerText === 'Saved'").await;
    assert_eq!(
        chromium.eval("document.querySelector('.understood .nested').innerText").await,
        "tin holds <b>plums</b>"
    );

    let state = "[document.querySelector('textarea').value, [...document.querySelectorAll(':checked')].map((box) => box.value)]";
    chromium.page.refresh().await.unwrap();
    assert_eq!(chromium.eval(state).await, serde_json::json!([typed, ["keep"]]));
    chromium.follow(FORWARD).await;
    chromium.page.back().await.unwrap();
    chromium.until("document.querySelector('[name=revision]').value === '1'").await;
    assert_eq!(chromium.eval(state).await, serde_json::json!([typed, ["keep"]]));
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn when_the_network_drops_the_page_says_so_retries_and_loses_nothing() {
    let pilot = PilotFixture::new("").await;
    let chromium = start(&pilot, PHONE).await;
    go_to(&chromium, ".grid").await;
    let PilotFixture { tacit, server, visitor } = pilot;
    let port = server.port().to_owned();
    drop(server);
    chromium.eval(TICK_FIRST_OPTIONS).await;
    chromium.click(FORWARD).await;
    chromium.until_it_says("No connection").await;
    chromium.assert_accessible().await;
    let rows = chromium.eval("document.querySelectorAll(':checked').length").await;

    let pilot =
        PilotFixture { server: TestServer::start(&tacit, &["serve", "--port", &port]), tacit, visitor };
    chromium.until_it_says("Text 2 of 2").await;
    assert_eq!(rows, pilot.export(&[]).len());
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_typed_id_leads_back_to_its_sitting_from_the_same_browser_only() {
    let pilot = PilotFixture::new("entry = 'worker_id'").await;
    let chromium = Chromium::start(PHONE).await;
    let enter = async |id| {
        chromium.open(&pilot.link()).await;
        chromium.type_into("#id", id).await;
        chromium.follow(FORWARD).await;
        chromium.page.current_url().await.unwrap()
    };
    let (first, other) = (enter("W1").await, enter("W2").await);
    assert!(enter("w1").await == first);
    assert!(other != first);
    chromium.eval("localStorage.clear()").await;
    enter("W1").await;
    chromium.until_it_says("You have already started").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn going_back_to_the_consent_page_starts_no_second_sitting_and_the_keys_can_be_turned_off() {
    let pilot = PilotFixture::new("").await;
    let chromium = start(&pilot, DESKTOP).await;
    chromium.follow(FORWARD).await;
    chromium.page.back().await.unwrap();
    chromium.until("document.querySelector('[name=entry_key]') && document.readyState === 'complete'").await;
    go_to(&chromium, ".grid").await;
    assert_eq!(pilot.sittings().len(), 1);

    chromium.type_into("body", "x").await;
    chromium.click(".keyboard button").await;
    chromium.page.refresh().await.unwrap();
    chromium.type_into("body", "1").await;
    assert_eq!(chromium.eval("document.querySelectorAll(':checked').length").await, 0);
    chromium.click(".keyboard button").await;
    chromium.type_into("body", "1").await;
    assert_eq!(chromium.eval("document.querySelectorAll(':checked').length").await, 1);
}
