//! The limit on how fast one address starts sittings.

use reqwest::header::RETRY_AFTER;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HtmlPage;

use super::{NO_CHANGES, PilotFixture, write_study};

async fn consent_from(pilot: &PilotFixture, consent: &HtmlPage, address: &str) -> HtmlPage {
    let post = pilot.visitor.client.post(consent.action()).form(&consent.fields());
    pilot.visitor.send(post.header("X-Forwarded-For", address)).await
}

#[tokio::test]
async fn a_newcomer_past_the_limit_is_asked_to_wait_and_nobody_who_has_started() {
    let pilot = PilotFixture::new("entries_per_hour = 2").await;
    let link = pilot.link();
    let consent = pilot.visitor.get(&link).await;
    let first = pilot.visitor.submit(&consent, NO_CHANGES).await;
    assert_eq!(pilot.visitor.submit(&consent, NO_CHANGES).await.url, first.url);
    assert_eq!(pilot.start_at(&link).await.status, 200);

    let waiting = consent_from(&pilot, &pilot.visitor.get(&link).await, "192.0.2.1").await;
    assert_eq!((waiting.status, waiting.heading().as_str()), (429, "Please wait a little"));
    let seconds: u64 = waiting.headers[RETRY_AFTER].to_str().unwrap().parse().unwrap();
    assert!((1500..=1800).contains(&seconds));
    assert!(waiting.says(&format!("in {} min", seconds.div_ceil(60))));
    assert_eq!(pilot.visitor.submit(&consent, NO_CHANGES).await.url, first.url);
    pilot.finish(first, "").await;
    assert_eq!(pilot.sittings().len(), 2);

    write_study_again(&pilot, "entries_per_hour = 0");
    assert_eq!(pilot.visitor.submit(&waiting, NO_CHANGES).await.status, 200);
    assert_eq!(pilot.sittings().len(), 3);
}

fn write_study_again(pilot: &PilotFixture, setting: &str) {
    pilot.tacit.write("pilot.toml", pilot.tacit.read("pilot.toml").replace("entries_per_hour = 2", setting));
    pilot.tacit.ok(&["study", "publish", "pilot.toml", "--yes"]);
}

#[tokio::test]
async fn behind_a_declared_proxy_each_forwarded_address_has_a_limit_of_its_own() {
    let tacit = Tacit::new().await.with_env("TACIT_TRUSTED_PROXY", "127.0.0.1");
    write_study(&tacit, "entries_per_hour = 1");
    let pilot = PilotFixture::publish(tacit);
    let link = pilot.link();
    for (address, status) in [("192.0.2.1", 200), ("192.0.2.2", 200), ("192.0.2.3, 192.0.2.1", 429)] {
        assert_eq!(consent_from(&pilot, &pilot.visitor.get(&link).await, address).await.status, status);
    }
}
