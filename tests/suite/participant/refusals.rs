//! A page that is refused or left incomplete is kept, and its author is told.

use tacit_harness::visitor::{HtmlPage, PostedFields};

use super::{NO_CHANGES, PilotFixture, answers};

const CHECKLIST: &str = "[data-none]";

/// With all but its first row answered.
fn with_a_gap(grid: &HtmlPage) -> PostedFields {
    grid.fields_with(&answers(grid, "")[1..])
}

#[tokio::test]
async fn a_refused_page_is_kept_but_counts_nowhere() {
    let pilot = PilotFixture::new("").await;
    let grid = pilot.go_to(pilot.start().await, ".grid", "").await;

    let refused = pilot.visitor.post(grid.action(), &with_a_gap(&grid)).await;
    assert_eq!(refused.status, 422);
    assert!(!refused.redirected);

    let later = pilot.visitor.get(&grid.url).await;
    assert_eq!(later.status, 200);
    assert_eq!(later.fields(), with_a_gap(&grid));
    assert_eq!(pilot.export(&[]).len(), 0);
}

#[tokio::test]
async fn a_browser_is_led_to_a_refusal_that_it_can_fetch_again() {
    let pilot = PilotFixture::new("").await;
    let grid = pilot.go_to(pilot.start().await, ".grid", "").await;
    for (name, value) in [("Sec-Fetch-Mode", "navigate"), ("Upgrade-Insecure-Requests", "1")] {
        let post = pilot.visitor.client.post(grid.action()).header(name, value).form(&with_a_gap(&grid));
        let refused = pilot.visitor.send(post).await;
        assert!(refused.redirected);
        assert_eq!(refused.status, 422);
        assert_eq!(refused.texts(".error-summary li").len(), 1);
        assert_eq!(refused.fields(), with_a_gap(&grid));
        assert_eq!(pilot.visitor.get(&refused.url).await.body, refused.body);
    }
}

#[tokio::test]
async fn a_browser_is_still_told_of_a_field_that_is_not_kept() {
    let pilot = PilotFixture::new("").await;
    let grid = pilot.go_to(pilot.start().await, ".grid", "").await;
    let fields = [grid.fields_with(&answers(&grid, "")), vec![("stray".into(), "1".into())]].concat();
    let post = pilot.visitor.client.post(grid.action()).header("Sec-Fetch-Mode", "navigate").form(&fields);
    assert!(pilot.visitor.send(post).await.says("not one of its questions"));
}

#[tokio::test]
async fn an_incomplete_change_to_an_earlier_page_must_be_completed_before_the_end() {
    let pilot = PilotFixture::new("").await;
    let list = pilot.go_to(pilot.start().await, CHECKLIST, "").await;
    let last = pilot.visitor.submit(&list, &answers(&list, "first thought")).await;
    let list = pilot.visitor.get(&list.url).await;
    let text_box = list.attributes("textarea", "name").remove(0);
    let unticked = [("revision".to_owned(), "1".to_owned()), (text_box, "second thought".to_owned())];
    assert_eq!(pilot.visitor.post(list.action(), &unticked).await.status, 422);

    let reopened = pilot.visitor.submit(&last, &answers(&last, "last words")).await;
    assert_eq!(reopened.url, list.url);
    assert!(reopened.says("You changed this page and left it incomplete"));
    assert!(reopened.says("Tick at least one box"));
    assert_eq!(pilot.sittings()[0]["standing"], "unfinished");

    let done =
        pilot.visitor.submit(&reopened, &[(list.attributes(CHECKLIST, "name").remove(0), "keep")]).await;
    assert!(done.completion_code().is_some());
    let added = pilot.export(&[]).into_iter().filter(|row| row["measure"] == "additions");
    assert_eq!(added.map(|row| row["answer"].clone()).collect::<Vec<_>>(), ["second thought", "last words"]);
}

#[tokio::test]
async fn only_looking_at_an_earlier_page_reopens_nothing() {
    let pilot = PilotFixture::new("").await;
    let list = pilot.go_to(pilot.start().await, CHECKLIST, "").await;
    let last = pilot.visitor.submit(&list, &answers(&list, "")).await;
    let list = pilot.visitor.submit(&last, &[("go", "back")]).await;
    let introduction = pilot.visitor.submit(&list, &[("go", "back")]).await;
    assert_eq!(pilot.visitor.submit(&introduction, NO_CHANGES).await.url, list.url);
    assert!(pilot.visitor.submit(&last, &answers(&last, "")).await.completion_code().is_some());
}
