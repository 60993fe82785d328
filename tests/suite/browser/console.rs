//! The live dashboard, a form that outlasts its sign-in, and a report on an uploaded file.

use tacit_harness::console_client::{ADMINISTRATOR, ConsoleClient, PASSWORD};

use super::chromium::{Chromium, DESKTOP, PHONE};
use crate::participant::PilotFixture;

const STARTED: &str = "document.querySelector('.figures dd')?.textContent";

async fn signed_in_at(path: &str, width: u32) -> (PilotFixture, Chromium) {
    let pilot = PilotFixture::new("").await;
    let (console, browser) = (ConsoleClient::set_up(&pilot.server).await, Chromium::start(width).await);
    browser.open(&format!("{}{path}", console.console)).await;
    sign_in(&browser).await;
    (pilot, browser)
}

async fn sign_in(browser: &Chromium) {
    browser.type_into("#email", ADMINISTRATOR).await;
    browser.type_into("#password", PASSWORD).await;
    browser.follow("main .button").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn the_dashboard_goes_on_after_copy_and_keeps_the_focus_and_the_selection() {
    let (pilot, browser) = signed_in_at("/study/pilot", DESKTOP).await;
    browser.click("[data-copy]").await;
    for started in 1..=2 {
        pilot.start().await;
        browser.until(&format!("{STARTED} === '{started}'")).await;
        browser.until("document.activeElement.matches('[data-copy], #link-main')").await;
        browser.until("(it => it.selectionEnd - it.selectionStart === it.value.length)(document.getElementById('link-main'))").await;
    }
    browser.until("document.querySelector('[data-copy]').textContent === 'Copy'").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_form_is_saved_after_signing_in_again_and_a_reload() {
    let (pilot, browser) = signed_in_at("/study/pilot/wording", PHONE).await;
    browser.type_into("#consent", "\n\nAsk Zoë <first>.").await;
    pilot.tacit.ok(&["account", "sign-out", ADMINISTRATOR]);
    browser.follow("main form .button").await;
    browser.until_it_says("your form is not saved yet").await;
    browser.assert_accessible().await;
    sign_in(&browser).await;
    browser.page.refresh().await.unwrap();
    browser.until_it_says("Ask Zoë <first>.").await;
    browser.assert_accessible().await;
    browser.follow("main form .button").await;
    browser.until_it_says("The wording is saved.").await;
    browser.until("document.getElementById('consent').value.endsWith('\\n\\nAsk Zoë <first>.')").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_uploaded_files_report_fits_a_phone_and_a_desktop() {
    const ONE_DRAWING: &str =
        "[...document.querySelectorAll('#overview svg')].filter(it => it.checkVisibility()).length === 1";
    for width in [PHONE, DESKTOP] {
        let (pilot, browser) = signed_in_at("/ratings", width).await;
        browser.assert_accessible().await;
        pilot.tacit.write("votes.csv", include_str!("../../../examples/votes.csv"));
        browser.type_into("#file", pilot.tacit.folder().join("votes.csv").to_str().unwrap()).await;
        browser.follow("main form .button").await;
        browser.until_it_says("320 votes").await;
        browser.assert_accessible().await;

        browser.follow("[formaction]").await;
        browser.page.refresh().await.unwrap();
        browser.until_it_says("put made-up-a first").await;
        browser.until(ONE_DRAWING).await;
        browser.eval("document.querySelectorAll('details').forEach(it => it.open = true)").await;
        browser.assert_accessible().await;
    }
}
