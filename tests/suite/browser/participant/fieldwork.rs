//! What scripts add for paid participants.

use serde_json::json;

use super::{FORWARD, go_to, start};
use crate::browser::chromium::{Chromium, PHONE};
use crate::participant::PilotFixture;

#[tokio::test]
#[ignore = "needs Chromium"]
async fn someone_who_has_taken_part_learns_it_on_typing_their_id_and_their_own_browser_leads_on() {
    let pilot = PilotFixture::new("entry = 'worker_id'").await;
    let own = start(&pilot, PHONE).await;
    own.type_into("#id", "W1").await;
    own.follow(FORWARD).await;

    let other = start(&pilot, PHONE).await;
    other.type_into("#id", "w1\t").await;
    other.until_it_says("You have already started this study").await;
    assert_eq!(other.eval("document.querySelector('form').hidden").await, true);
    other.assert_accessible().await;

    own.open(&format!("{}?worker_id=W1", pilot.link())).await;
    own.until("document.querySelector('[data-way-back]').hidden").await;
    own.follow("form button").await;
    assert_eq!(own.eval("location.pathname.startsWith('/s/')").await, true);
    assert_eq!(pilot.sittings().len(), 1);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn copying_and_long_absences_are_counted_through_a_reload_and_short_ones_are_not() {
    let pilot = PilotFixture::new("").await;
    pilot.tacit.write("pilot.toml", format!("count_activity = true\n{}", pilot.tacit.read("pilot.toml")));
    pilot.tacit.ok(&["study", "publish", "pilot.toml", "--yes"]);
    let chromium = start(&pilot, PHONE).await;
    go_to(&chromium, ".grid").await;

    chromium
        .eval("document.querySelector('blockquote').dispatchEvent(new Event('copy', { bubbles: true }))")
        .await;
    for milliseconds in [100, 5000, 5000] {
        stay_away(&chromium, milliseconds).await;
    }
    chromium.leave_by(chromium.page.refresh()).await;
    go_to(&chromium, "[data-completion-code]").await;
    assert_eq!(pilot.sittings()[0]["activity"], json!({ "copied": 1, "left_tab": 2 }));
}

async fn stay_away(chromium: &Chromium, milliseconds: u32) {
    let script = format!(
        "(() => {{ dispatchEvent(new Event('blur')); const back = Date.now() + {milliseconds}; Date.now = () => back;
            dispatchEvent(new Event('focus')); }})()"
    );
    chromium.eval(&script).await;
}
