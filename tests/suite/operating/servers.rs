//! Two servers on one database, and nothing that ties a visitor to either.

use futures_util::future::join_all;
use tacit_harness::console_client::{ADMINISTRATOR, PASSWORD, submit_in_new_browser};
use tacit_harness::process::Process;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::{HtmlPage, HttpClient};

use super::{enter, publish};
use crate::participant::{answers, rows};

async fn two_servers(cohort_settings: &str) -> (Tacit, String, [Process; 2]) {
    let tacit = Tacit::new().await;
    let link = publish(&tacit, cohort_settings);
    let servers = [(); 2].map(|()| Process::serve(&tacit, &[]));
    (tacit, link, servers)
}

/// Sends the page's form to `server`, whichever showed it.
async fn send_to(
    server: &Process,
    visitor: &HttpClient,
    page: &HtmlPage,
    changes: &[(String, String)],
) -> HtmlPage {
    visitor.post(server.at(page.action().path()), &page.fields_with(changes)).await
}

#[tokio::test]
async fn a_sitting_alternates_between_servers_and_a_page_sent_to_both_counts_once() {
    let ((tacit, link, [one, other]), visitor) = (two_servers("").await, HttpClient::new());
    let consent = visitor.get(one.at(&link)).await;
    let mut page = send_to(&other, &visitor, &consent, &[]).await;
    let given = answers(&page, "");
    let twice =
        tokio::join!(send_to(&one, &visitor, &page, &given), send_to(&other, &visitor, &page, &given));
    assert_eq!(twice.0.url.path(), twice.1.url.path());
    page = twice.0;
    for server in [&other, &one].into_iter().cycle() {
        page = send_to(server, &visitor, &page, &answers(&page, "typed")).await;
        assert_eq!(page.status, 200, "{}", page.body);
        if page.completion_code().is_some() {
            break;
        }
    }
    super::finish(&visitor, enter(&visitor, &one.at(&link)).await, "typed").await;
    let exported = rows(&tacit.ok(&["export", "pilot"]));
    let (alternating, staying): (Vec<_>, Vec<_>) =
        exported.iter().partition(|row| row["participant"] == exported[0]["participant"]);
    assert!(alternating.iter().map(|row| &row["answer"]).eq(staying.iter().map(|row| &row["answer"])));
}

#[tokio::test]
async fn a_crowd_at_both_servers_fills_the_quota_exactly() {
    let ((tacit, link, servers), visitor) = (two_servers("quota = 5").await, HttpClient::new());
    let consents = join_all((0..24).map(|person| visitor.get(servers[person % 2].at(&link)))).await;
    let racing = consents
        .iter()
        .zip(servers.iter().cycle())
        .map(|(page, server)| send_to(server, &visitor, page, &[]));
    let pages = join_all(racing).await;
    assert_eq!(pages.iter().filter(|page| page.url.path().starts_with("/s/")).count(), 5);
    assert_eq!(pages.iter().filter(|page| page.heading() == "This study is full").count(), 19);
    assert_eq!(tacit.json(&["sitting", "list", "pilot"]).as_array().unwrap().len(), 5);
}

#[tokio::test]
async fn what_is_published_or_closed_holds_at_once_on_a_server_that_showed_the_old() {
    let ((tacit, link, servers), visitor) = (two_servers("").await, HttpClient::new());
    let shown = async |words: &str| {
        for server in &servers {
            let page = visitor.get(server.at(&link)).await;
            assert!(page.says(words), "{words}: {:?}", page.texts("main"));
        }
    };
    shown("You may stop.").await;
    tacit.write("pilot.toml", tacit.read("pilot.toml").replace("**stop**", "leave"));
    tacit.ok(&["study", "publish", "pilot.toml", "--yes"]);
    shown("You may leave.").await;
    tacit.ok(&["study", "close", "pilot"]);
    shown("closed").await;
}

#[tokio::test]
async fn a_sign_in_and_its_end_hold_on_both_servers() {
    let (_tacit, _, [one, other]) = two_servers("").await;
    let account = [("name", "Test"), ("email", ADMINISTRATOR), ("password", PASSWORD)];
    submit_in_new_browser(other.says("set_up_link"), &account).await;

    let form = HttpClient::new().get(one.at("/console/sign-in")).await;
    let stranger = HttpClient { cookie: form.cookies.last().cloned(), ..HttpClient::new() };
    let cookie =
        stranger.post(other.at("/console/sign-in"), &form.fields_with(&account[1..])).await.cookies.pop();
    let organiser = HttpClient { cookie, ..HttpClient::new() };
    let page = organiser.get(one.at("/console/account")).await;
    assert!(!page.redirected);
    assert!(page.says(ADMINISTRATOR));

    let csrf = [("csrf".to_owned(), page.attributes("[name=csrf]", "value").remove(0))];
    organiser.post(other.at("/console/account/sign-out"), &csrf).await;
    assert_eq!(organiser.get(one.at("/console/account")).await.url.path(), "/console/sign-in");
}
