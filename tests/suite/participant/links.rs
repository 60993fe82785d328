//! A link that is sent in a message still works with the punctuation that followed it.

use tacit_harness::process::Process;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HttpClient;

use super::PilotFixture;

const ENDINGS: [&str; 11] = ["/", ".", ",", ").", "/).", ">", "\"", "!", "%20", "%C2%A0", "。"];

pub async fn assert_forgives_punctuation(link: &str) {
    let visitor = HttpClient::new();
    let plain = visitor.get(link).await;
    assert_eq!(plain.status, 200);
    for ending in ENDINGS {
        assert_eq!(visitor.get(format!("{link}{ending}")).await.url, plain.url, "with {ending}");
    }
}

#[tokio::test]
async fn a_studys_link_and_a_sittings_addresses_forgive_punctuation() {
    let pilot = PilotFixture::new("").await;
    let first = pilot.start().await;
    let own_link = format!("{}/s/{}", pilot.server.url(), first.token());
    for link in [&pilot.link(), &own_link, first.url.as_str()] {
        assert_forgives_punctuation(link).await;
    }
}

#[tokio::test]
async fn an_accounts_link_forgives_punctuation() {
    let tacit = Tacit::new().await;
    let server = Process::serve(&tacit, &[]);
    assert_forgives_punctuation(server.says("set_up_link")).await;
}

#[tokio::test]
async fn the_id_that_follows_a_stray_slash_is_kept() {
    let pilot = PilotFixture::new("entry = 'worker_id'").await;
    pilot.start_at(&format!("{}/?worker_id=W1", pilot.link())).await;
    assert_eq!(pilot.sittings()[0]["recruitment_id"], "W1");
}

#[tokio::test]
async fn neither_a_program_nor_an_address_like_another_sites_is_redirected() {
    let pilot = PilotFixture::new("").await;
    for path in ["/api/v1/studies/", "//elsewhere.example/", "/%2Felsewhere.example."] {
        let page = pilot.visitor.get(format!("{}{path}", pilot.server.url())).await;
        assert!(!page.redirected, "{path}");
    }
}
