//! A form that is sent after its sign-in has ended.

use reqwest::header::{ORIGIN, REFERER};
use tacit_harness::console_client::{ADMINISTRATOR, ConsoleClient, PASSWORD};
use tacit_harness::visitor::{HtmlPage, HttpClient};

use super::{pilot, value};
use crate::participant::{NO_CHANGES, PilotFixture};

const WORDING: &str = "/study/pilot/wording";
const TYPED: &str = "An hour's \"work\",\n<b>Zoë</b> &amp; more";

fn sign_out(pilot: &PilotFixture) {
    pilot.tacit.ok(&["account", "sign-out", ADMINISTRATOR]);
}

/// `visitor`, with any cookie that `page` set.
fn after(visitor: &HttpClient, page: &HtmlPage) -> HttpClient {
    HttpClient { cookie: page.cookies.last().or(visitor.cookie.as_ref()).cloned(), ..HttpClient::new() }
}

async fn sign_in(visitor: &HttpClient, page: &HtmlPage, password: &str) -> HtmlPage {
    visitor.submit(page, &[("email", ADMINISTRATOR), ("password", password)]).await
}

fn consent(pilot: &PilotFixture) -> String {
    let file: toml::Table = pilot.tacit.ok(&["study", "show", "pilot"]).parse().unwrap();
    file["consent"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn what_was_typed_outlasts_signing_in_and_is_saved_only_when_sent_again() {
    for has_cookie in [true, false] {
        let (pilot, console) = pilot("").await;
        let (form, before) = (console.get(WORDING).await, consent(&pilot));
        sign_out(&pilot);
        let visitor = if has_cookie { console.visitor } else { HttpClient::new() };
        let asking = visitor.submit(&form, &[("consent", TYPED)]).await;
        assert!(asking.says("your form is not saved yet"));

        let visitor = after(&visitor, &asking);
        let mistyped = sign_in(&visitor, &asking, "not the password").await;
        let offer = sign_in(&visitor, &mistyped, PASSWORD).await;
        assert_eq!(offer.heading(), "Your form is not saved yet");
        assert_eq!(consent(&pilot), before);
        assert!(after(&visitor, &offer).submit(&offer, NO_CHANGES).await.says("The wording is saved."));
        assert_eq!(consent(&pilot), TYPED);
    }
}

#[tokio::test]
async fn a_form_from_before_a_new_sign_in_is_offered_again_unless_another_site_sent_it() {
    let (pilot, console) = pilot("").await;
    let form = console.get(WORDING).await;
    let visitor = ConsoleClient::sign_in(&pilot.server, ADMINISTRATOR).await.visitor;
    let offer = visitor.submit(&form, &[("consent", TYPED)]).await;
    assert_eq!(value(&offer, "consent"), TYPED);

    let request = visitor.client.post(form.action()).form(&form.fields_with(&[("consent", TYPED)]));
    let foreign = visitor.send(request.header(ORIGIN, "https://other.example")).await;
    assert_eq!(foreign.status, 403);
    assert!(!foreign.body.contains("Zoë"));
}

#[tokio::test]
async fn a_password_is_never_sent_back_and_signing_in_leads_to_its_page() {
    let (pilot, console) = pilot("").await;
    sign_out(&pilot);
    let request = console.visitor.client.post(format!("{}/account/password", console.console));
    let request = request.form(&[("current", PASSWORD), ("password", "four other words here")]);
    let request =
        request.header(ORIGIN, pilot.server.url()).header(REFERER, format!("{}/account", console.console));
    let asking = console.visitor.send(request).await;
    assert!(asking.says("nothing was changed"));
    assert!(!asking.body.contains("words here"));
    assert_eq!(sign_in(&console.visitor, &asking, PASSWORD).await.url.path(), "/console/account");
    assert!(!console.post("/account/sign-out", &[]).await.says("nothing was changed"));
}
