//! Reloading, Back, a second tab, a kept address and the study's link again.

use super::{FORWARD, PHONE, TICK_FIRST_OPTIONS, go_to, start};
use crate::browser::chromium::Chromium;
use crate::participant::{PilotFixture, answers};

const TICKED: &str = "document.querySelectorAll(':checked').length";
const IS_SAVED: &str = "document.querySelector('.status').innerText === 'Saved'";
const BACK: &str = "[value=back]";

async fn address(chromium: &Chromium) -> String {
    chromium.page.current_url().await.unwrap().into()
}

async fn reload(chromium: &Chromium) {
    chromium.leave_by(async { chromium.page.refresh().await.unwrap() }).await;
}

async fn go_back(chromium: &Chromium) {
    chromium.page.back().await.unwrap();
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn reloading_the_error_page_keeps_what_was_saved_since_and_back_returns_to_it() {
    let pilot = PilotFixture::new("").await;
    let chromium = start(&pilot, PHONE).await;
    go_to(&chromium, ".grid").await;
    chromium.click(".row:nth-child(1) input").await;
    chromium.follow(FORWARD).await;
    chromium.click(".row:nth-child(2) input").await;
    chromium.until(IS_SAVED).await;

    reload(&chromium).await;
    assert_eq!(chromium.eval(TICKED).await, 2);
    chromium.follow(FORWARD).await;
    chromium.until("document.activeElement.matches('.error-summary') && scrollY < 200").await;

    chromium.eval(TICK_FIRST_OPTIONS).await;
    chromium.follow(FORWARD).await;
    go_back(&chromium).await;
    chromium.until_it_says("You have done this page already").await;
    assert_eq!(chromium.eval(TICKED).await, pilot.export(&[]).len());
    go_back(&chromium).await;
    chromium.until_it_says("Give each statement one label").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn without_scripts_too_the_error_page_can_be_reloaded_and_returned_to() {
    let pilot = PilotFixture::new("").await;
    let chromium = Chromium::without_scripts(PHONE).await;
    chromium.open(&pilot.link()).await;
    go_to(&chromium, ".grid").await;
    assert_eq!(chromium.eval("document.querySelector('.keyboard').hidden").await, true);
    chromium.click(".row input").await;
    chromium.follow(FORWARD).await;

    reload(&chromium).await;
    chromium.until_it_says("Please check your answers").await;
    assert_eq!(chromium.eval(TICKED).await, 1);

    chromium.eval(TICK_FIRST_OPTIONS).await;
    chromium.follow(FORWARD).await;
    go_back(&chromium).await;
    chromium.until_it_says("You have done this page already").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_stale_tab_says_that_it_saves_nothing_and_back_returns_from_its_warning() {
    let pilot = PilotFixture::new("").await;
    let chromium = start(&pilot, PHONE).await;
    go_to(&chromium, ".grid").await;
    let other_tab = pilot.visitor.get(address(&chromium).await).await;
    pilot.visitor.submit(&other_tab, &answers(&other_tab, "")).await;

    chromium.eval(TICK_FIRST_OPTIONS).await;
    chromium.until_it_says("Not saved").await;
    chromium.follow(FORWARD).await;
    chromium.until_it_says("saved from another tab").await;
    chromium.follow(FORWARD).await;
    go_back(&chromium).await;
    chromium.until_it_says("You have done this page already").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_incomplete_change_is_not_shown_as_saved_and_is_brought_back_before_the_end() {
    let pilot = PilotFixture::new("").await;
    let chromium = start(&pilot, PHONE).await;
    go_to(&chromium, "[data-none]").await;
    chromium.click("[data-none]").await;
    chromium.follow(FORWARD).await;
    chromium.follow(BACK).await;
    chromium.click("[data-none]").await;
    chromium.type_into("textarea", "second thought").await;
    chromium.until_it_says("This change is incomplete").await;

    chromium.follow(".resume a").await;
    chromium.click("[data-none]").await;
    chromium.follow(FORWARD).await;
    chromium.until_it_says("You changed this page and left it incomplete").await;
    chromium.assert_accessible().await;

    chromium.click("[type=checkbox]").await;
    chromium.follow(FORWARD).await;
    chromium.until_it_says("You can withdraw later").await;
    assert!(pilot.export(&[]).iter().any(|row| row["answer"] == "second thought"));
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_kept_address_leads_to_where_they_left_off_and_a_reload_or_back_does_not() {
    let pilot = PilotFixture::new("").await;
    let chromium = start(&pilot, PHONE).await;
    chromium.follow(FORWARD).await;
    let kept = address(&chromium).await;
    go_to(&chromium, ".grid").await;
    let left_off = address(&chromium).await;

    chromium.follow(BACK).await;
    reload(&chromium).await;
    assert_eq!(address(&chromium).await, kept);

    for link in [kept.clone(), format!("{kept}."), format!("{kept}/")] {
        chromium.open("about:blank").await;
        chromium.open(&link).await;
        chromium.until(&format!("location.href === '{left_off}'")).await;
    }
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_open_link_leads_back_in_the_same_browser_unless_someone_else_has_come() {
    let pilot = PilotFixture::new("").await;
    let chromium = start(&pilot, PHONE).await;
    go_to(&chromium, ".grid").await;
    let left_off = address(&chromium).await;

    chromium.open(&format!("{}.", pilot.link())).await;
    chromium.assert_accessible().await;
    chromium.follow(".earlier a").await;
    assert_eq!(address(&chromium).await, left_off);
    assert_eq!(pilot.sittings().len(), 1);

    chromium.open(&pilot.link()).await;
    chromium.follow("[value=someone_else]").await;
    chromium.until_it_says("Give each statement one label").await;
    assert_eq!(pilot.sittings().len(), 2);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn going_back_to_decline_offers_to_erase_what_was_answered() {
    for (settings, query) in [("", ""), ("entry = 'worker_id'", "?worker_id=W1")] {
        let pilot = PilotFixture::new(settings).await;
        let chromium = Chromium::start(PHONE).await;
        chromium.open(&format!("{}{query}", pilot.link())).await;
        go_to(&chromium, ".grid").await;
        chromium.eval(TICK_FIRST_OPTIONS).await;
        chromium.follow(FORWARD).await;
        chromium.eval("history.go(-3)").await;
        chromium.until("document.querySelector('[value=no]') && document.readyState === 'complete'").await;

        chromium.follow("[value=no]").await;
        chromium.until_it_says("still stored").await;
        assert_ne!(pilot.export(&[]).len(), 0);
        chromium.follow(FORWARD).await;
        assert_eq!(pilot.export(&[]).len(), 0);
    }
}
