//! From a completion code to an empty server, by the pages' own links.

use tacit_harness::console_client::{ADMINISTRATOR, PASSWORD};

use super::chromium::{Chromium, DESKTOP, PHONE};
use crate::participant::PilotFixture;

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_owner_erases_purges_and_deletes_on_accessible_pages() {
    for width in [PHONE, DESKTOP] {
        let (pilot, browser) = (PilotFixture::new("entry = 'worker_id'").await, Chromium::start(width).await);
        let start = async |id: &str| pilot.start_at(&format!("{}?worker_id={id}", pilot.link())).await;
        let code = pilot.finish(start("WORKER-1").await, "").await.completion_code().unwrap();
        start("WORKER-2").await;
        pilot.tacit.ok(&["study", "close", "pilot", "--now"]);
        let follow = async |selector: &str| {
            browser.follow(selector).await;
            browser.assert_accessible().await;
        };
        let confirm = async |news: &str| {
            browser.click("#confirm").await;
            follow("button.risky").await;
            browser.until_it_says(news).await;
        };
        let open = async |path: &str| browser.open(&format!("{}/console{path}", pilot.server.url())).await;

        browser.open(pilot.server.says("set_up_link")).await;
        for (field, text) in [("#name", "Test"), ("#email", ADMINISTRATOR), ("#password", PASSWORD)] {
            browser.type_into(field, text).await;
        }
        follow("main button").await;

        open("/study/pilot/sittings").await;
        follow("a[href$='/erase']").await;
        browser.type_into("#who", &code).await;
        follow("main button").await;
        confirm("Erased p-").await;

        open("/study/pilot").await;
        follow("a[href$='/purge']").await;
        confirm("Purged 1 recruitment id").await;

        open("/study/pilot").await;
        follow("a[href$='/delete']").await;
        browser.type_into("#name", "pilot").await;
        follow("button.risky").await;
        browser.until_it_says("Deleted the study").await;

        open("/run/example-a").await;
        follow("a[href$='/delete']").await;
        confirm("There are no runs yet").await;
    }
}
