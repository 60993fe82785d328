//! Coming back: by the study's link, by a kept address, to decline after all, or to withdraw.

use tacit_harness::visitor::{HtmlPage, HttpClient};

use super::{NO_CHANGES, PilotFixture};

const NO: &[(&str, &str)] = &[("consent", "no")];

/// The browser that `page` was opened in, with the cookie that it got on the way.
fn browser_of(page: &HtmlPage) -> HttpClient {
    HttpClient { cookie: page.cookies.last().cloned(), ..HttpClient::new() }
}

/// Sends the consent form by another button than its first.
async fn press(browser: &HttpClient, page: &HtmlPage, consent: &str) -> HtmlPage {
    let mut fields = page.fields_with(&[("consent", consent)]);
    fields.retain(|(name, _)| name != "resume");
    browser.post(page.action(), &fields).await
}

async fn follow(browser: &HttpClient, page: &HtmlPage, link: &str) -> HtmlPage {
    browser.get(page.url.join(&page.attributes(link, "href")[0]).unwrap()).await
}

#[tokio::test]
async fn an_open_link_offers_the_sitting_that_this_browser_started() {
    let pilot = PilotFixture::new("").await;
    let first = pilot.start().await;
    let (browser, grid) = (browser_of(&first), pilot.go_to(first, ".grid", "").await);

    let again = browser.get(pilot.link()).await;
    assert!(again.says("already started in this browser"));
    assert_eq!(follow(&browser, &again, ".earlier a").await.url, grid.url);
    assert_eq!(browser.submit(&again, NO_CHANGES).await.url, grid.url);
    assert_eq!(pilot.sittings().len(), 1);
}

#[tokio::test]
async fn someone_else_on_that_browser_gets_a_sitting_of_their_own() {
    let pilot = PilotFixture::new("").await;
    let first = pilot.start().await;
    let browser = browser_of(&first);

    let second = press(&browser, &browser.get(pilot.link()).await, "someone_else").await;
    assert_ne!(second.token(), first.token());
    assert!(!browser_of(&second).get(pilot.link()).await.body.contains(&first.token()));
}

#[tokio::test]
async fn a_consent_page_that_was_open_in_another_tab_starts_nothing_unasked() {
    let pilot = PilotFixture::new("").await;
    let other_tab = pilot.visitor.get(pilot.link()).await;
    let browser = browser_of(&pilot.start().await);

    assert!(browser.submit(&other_tab, NO_CHANGES).await.says("already started in this browser"));
    assert_eq!(pilot.sittings().len(), 1);
}

#[tokio::test]
async fn a_full_study_leads_back_to_the_code_and_a_withdrawn_sitting_is_not_offered() {
    let pilot = PilotFixture::new("quota = 1").await;
    let first = pilot.start().await;
    let (browser, done) = (browser_of(&first), pilot.finish(first, "").await);

    let full = browser.get(pilot.link()).await;
    assert_eq!(full.completion_code(), None);
    assert_eq!(follow(&browser, &full, ".earlier a").await.completion_code(), done.completion_code());

    browser.submit(&follow(&browser, &done, "footer a").await, NO_CHANGES).await;
    assert_eq!(browser.get(pilot.link()).await.texts(".earlier").len(), 0);
}

#[tokio::test]
async fn only_consent_in_an_open_cohort_sets_a_cookie_and_only_its_link_gets_it() {
    let pilot = PilotFixture::new("").await;
    let consent = pilot.visitor.get(pilot.link()).await;
    assert_eq!(consent.cookies.len(), 0);
    assert_eq!(pilot.visitor.submit(&consent, NO).await.cookies.len(), 0);

    let started = pilot.visitor.client.post(consent.action()).form(&consent.fields()).send().await.unwrap();
    let cookie = started.headers()["set-cookie"].to_str().unwrap();
    let attributes = format!("Path={}; Max-Age=2592000; HttpOnly; SameSite=Lax", consent.url.path());
    assert_eq!(cookie.split_once("; ").unwrap().1, attributes);

    let workers = PilotFixture::new("entry = 'worker_id'").await;
    assert_eq!(workers.start_at(&format!("{}?worker_id=W1", workers.link())).await.cookies.len(), 0);
}

#[tokio::test]
async fn declining_after_starting_says_that_the_answers_are_stored_and_offers_to_erase_them() {
    let pilot = PilotFixture::new("no_consent_code = 'NOPE'").await;
    let consent = pilot.visitor.get(pilot.link()).await;
    let first = pilot.visitor.submit(&consent, NO_CHANGES).await;
    let browser = browser_of(&first);
    pilot.go_to(first, "input[value=disagree]", "").await;

    let by_same_page = pilot.visitor.submit(&consent, NO).await;
    assert!(by_same_page.says("the answers given are still stored"));

    let by_cookie = press(&browser, &browser.get(pilot.link()).await, "no").await;
    assert_eq!(by_cookie.heading(), "Earlier answers are still stored");
    assert_eq!(by_cookie.texts("form").len(), 0);
    let offer = follow(&browser, &by_cookie, "main a").await;
    assert_eq!(offer.url.path(), by_same_page.url.path());
    assert_ne!(pilot.export(&[]).len(), 0);

    let gone = browser.submit(&offer, NO_CHANGES).await;
    assert_eq!(pilot.export(&[]).len(), 0);
    assert_eq!(gone.texts(".code code"), ["NOPE"]);
    assert_eq!(gone.completion_code(), None);
}

#[tokio::test]
async fn declining_on_the_consent_page_of_the_person_before_does_not_lead_to_their_sitting() {
    let pilot = PilotFixture::new("").await;
    let consent = pilot.visitor.get(pilot.link()).await;
    let first = pilot.visitor.submit(&consent, NO_CHANGES).await;
    let second = press(&browser_of(&first), &pilot.visitor.get(pilot.link()).await, "someone_else").await;

    let declined = browser_of(&second).submit(&consent, NO).await;
    assert_eq!(follow(&pilot.visitor, &declined, "main a").await.token(), second.token());
}

#[tokio::test]
async fn declining_with_an_id_that_has_started_tells_the_truth_and_opens_nothing() {
    let pilot = PilotFixture::new("entry = 'worker_id'").await;
    let link = format!("{}?worker_id=W1", pilot.link());
    let first = pilot.start_at(&link).await;

    let declined = pilot.visitor.submit(&pilot.visitor.get(&link).await, NO).await;
    assert!(declined.says("The answers that you gave are still stored"));
    assert!(!declined.body.contains(&first.token()));
}

#[tokio::test]
async fn a_kept_address_of_an_answered_page_shows_the_way_to_where_they_left_off() {
    let pilot = PilotFixture::new("").await;
    let first = pilot.start().await;
    let grid = pilot.go_to(first.clone(), ".grid", "").await;
    assert!(!grid.says("where you left off"));

    let kept = pilot.visitor.get(&first.url).await;
    assert!(kept.says("Go to where you left off"));
    assert_eq!(follow(&pilot.visitor, &kept, ".resume a").await.url, grid.url);
}

#[tokio::test]
async fn the_last_page_gives_the_address_for_withdrawing_later() {
    let pilot = PilotFixture::new("").await;
    let done = pilot.finish(pilot.start().await, "").await;
    assert!(done.says("You can withdraw later"));
    assert_eq!(done.texts(".own-link a"), [done.url.as_str()]);
}
