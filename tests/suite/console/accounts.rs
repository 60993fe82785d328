//! Setting up, signing in and out, and passwords.

use std::io::Write;
use std::process::Stdio;

use tacit_harness::console_client::{
    ADMINISTRATOR, ConsoleClient, PASSWORD, submit_in_new_browser, try_password,
};
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HttpClient;

use super::{faults, shown_link, value};

const NEW_PASSWORD: &str = "five other words go here";

async fn set_up() -> (Tacit, TestServer, ConsoleClient) {
    let tacit = Tacit::new().await;
    let server = TestServer::start(&tacit, &["serve"]);
    let client = ConsoleClient::set_up(&server).await;
    (tacit.with_env("TACIT_PUBLIC_URL", server.url()), server, client)
}

async fn is_signed_in(client: &ConsoleClient) -> bool {
    client.get("").await.heading() == "Studies"
}

#[tokio::test]
async fn the_set_up_link_is_printed_until_it_is_used_and_works_once() {
    let tacit = Tacit::new().await;
    let earlier = TestServer::start(&tacit, &["serve"]);
    let server = TestServer::start(&tacit, &["serve"]);
    let link = |server: &TestServer| server.announced["set_up_link"].as_str().unwrap().to_owned();
    assert_eq!(HttpClient::new().get(link(&earlier)).await.status, 404);
    assert_eq!(HttpClient::new().get(server.url()).await.heading(), "Nobody has an account yet");

    let refused = submit_in_new_browser(
        &link(&server),
        &[("name", "Ana"), ("email", "ana"), ("password", "tiny-secret")],
    )
    .await;
    assert_eq!((refused.status, faults(&refused).len(), value(&refused, "name")), (422, 2, "Ana".to_owned()));
    assert!(!refused.body.contains("tiny-secret"));

    assert!(ConsoleClient::set_up(&server).await.get("").await.says("Upload texts"));
    assert_eq!(HttpClient::new().get(link(&server)).await.status, 404);
    assert_eq!(
        TestServer::start(&tacit, &["serve"]).announced.get("set_up_link"),
        Some(&serde_json::Value::Null)
    );
    assert_eq!(tacit.json(&["account", "list"])[0]["rank"], "administrator");
}

#[tokio::test]
async fn the_cookie_is_kept_from_scripts_participants_pages_and_plain_http() {
    let (tacit, server, _) = set_up().await;
    let cookie = async |url: String| {
        HttpClient::new().get(url).await.headers["set-cookie"].to_str().unwrap().to_owned()
    };
    let plain = cookie(format!("{}/console/sign-in", server.url())).await;
    assert!(plain.contains("; Path=/console;"), "{plain}");
    assert!(plain.ends_with("; HttpOnly; SameSite=Lax"), "{plain}");

    let port = server.port().to_owned();
    drop(server);
    let _server =
        TestServer::start(&tacit, &["serve", "--port", &port, "--public-url", "https://lab.example/lab"]);
    let secure = cookie(format!("http://127.0.0.1:{port}/lab/")).await;
    assert!(secure.contains("; Path=/lab/console;"), "{secure}");
    assert!(secure.ends_with("; Secure"), "{secure}");
}

#[tokio::test]
async fn signing_in_gives_a_new_key_and_leads_on_only_within_the_console() {
    let (_tacit, server, client) = set_up().await;
    let credentials = [("email", ADMINISTRATOR), ("password", PASSWORD)];
    let page = HttpClient::new().get(format!("{}/people", client.console)).await;
    let before = HttpClient { cookie: page.cookies.last().cloned(), ..HttpClient::new() };
    assert_eq!(before.submit(&page, &credentials).await.heading(), "People");
    assert_eq!(before.get(&client.console).await.heading(), "Sign in");

    let elsewhere = [&credentials[..], &[("next", "/../join/x")]].concat();
    assert_eq!(
        submit_in_new_browser(&format!("{}/console/sign-in", server.url()), &elsewhere).await.url.path(),
        "/console"
    );
}

#[tokio::test]
async fn a_reset_link_lets_in_someone_who_is_throttled_and_ends_their_other_sign_ins() {
    let (tacit, server, client) = set_up().await;
    for _ in 0..5 {
        assert_eq!(
            faults(&try_password(&server, ADMINISTRATOR, "a guess").await),
            ["The email or the password is wrong."]
        );
    }
    assert!(try_password(&server, ADMINISTRATOR, PASSWORD).await.says("Too many wrong passwords"));
    let link = tacit.json(&["account", "reset", ADMINISTRATOR])["link"].as_str().unwrap().to_owned();
    assert_eq!(submit_in_new_browser(&link, &[("password", NEW_PASSWORD)]).await.heading(), "Studies");
    assert_eq!(HttpClient::new().get(&link).await.status, 404);
    assert!(!is_signed_in(&client).await);
    assert_eq!(try_password(&server, ADMINISTRATOR, PASSWORD).await.status, 422);
    assert_eq!(try_password(&server, ADMINISTRATOR, NEW_PASSWORD).await.heading(), "Studies");
}

#[tokio::test]
async fn a_sign_in_ends_by_signing_out_by_revoking_by_a_new_password_and_by_command() {
    let (tacit, server, client) = set_up().await;
    let other = ConsoleClient::sign_in(&server, ADMINISTRATOR).await;
    other.post("/account/sign-out", &[]).await;
    assert!(!is_signed_in(&other).await);

    let other = ConsoleClient::sign_in(&server, ADMINISTRATOR).await;
    let newest = &tacit.json(&["account", "sign-ins", ADMINISTRATOR])[0]["id"];
    client.post(&format!("/account/sign-ins/{newest}/end"), &[]).await;
    assert!(!is_signed_in(&other).await);

    let other = ConsoleClient::sign_in(&server, ADMINISTRATOR).await;
    let change = async |current| {
        client.post("/account/password", &[("current", current), ("password", NEW_PASSWORD)]).await
    };
    assert_eq!(faults(&change("a guess").await), ["Your current password is wrong."]);
    assert!(is_signed_in(&other).await);
    assert!(change(PASSWORD).await.says("Your password is changed"));
    assert!(!client.get("/account").await.says("Your password is changed"));
    assert!(!is_signed_in(&other).await);
    assert!(is_signed_in(&client).await);

    tacit.ok(&["account", "sign-out", ADMINISTRATOR]);
    assert!(!is_signed_in(&client).await);
}

#[tokio::test]
async fn an_administrator_invites_demotes_and_removes_but_cannot_leave_the_server_without_one() {
    let (tacit, server, client) = set_up().await;
    let link = shown_link(&client.post("/people", &[("invitee", "B"), ("rank", "researcher")]).await);
    let taken =
        submit_in_new_browser(&link, &[("name", "B"), ("email", ADMINISTRATOR), ("password", NEW_PASSWORD)])
            .await;
    assert!(taken.says("has an account already"));
    let other = ConsoleClient::register(&server, &link, "b@example.org").await;
    assert_eq!(other.get("/studies/new").await.status, 200);
    let pages = client.get("/people").await.attributes(".plain-list a", "href");
    let [own, others] = [0, 1].map(|row| pages[row].replace("/console", ""));

    other
        .post(
            &format!(
                "/account/sign-ins/{}/end",
                tacit.json(&["account", "sign-ins", ADMINISTRATOR])[0]["id"]
            ),
            &[],
        )
        .await;
    assert!(client.post(&own, &[("rank", "guest")]).await.says("is the only administrator"));
    assert!(tacit.fails(&["account", "remove", ADMINISTRATOR]).contains("only administrator"));
    client.post(&others, &[("rank", "guest")]).await;
    assert_eq!(other.get("/studies/new").await.status, 403);
    client.post(&format!("{others}/remove"), &[]).await;
    assert!(!is_signed_in(&other).await);
    assert!(client.get("/log").await.says("admin@example.org removed the account b@example.org"));
}

#[tokio::test]
async fn a_command_adds_the_first_account_and_no_secret_is_stored_as_it_is() {
    let tacit = Tacit::new().await;
    let mut adding = tacit.command(&["account", "add", ADMINISTRATOR, "--name", "A", "--rank", "guest"]);
    let mut adding = adding.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    write!(adding.stdin.take().unwrap(), "{PASSWORD}\r\n").unwrap();
    assert!(adding.wait().unwrap().success());
    let server = TestServer::start(&tacit, &["serve"]);
    let client = ConsoleClient::sign_in(&server, ADMINISTRATOR).await;
    let link = shown_link(&client.post("/people", &[("invitee", "B"), ("rank", "guest")]).await);
    assert_eq!(tacit.json(&["audit"])[2]["actor"], "command line");

    // On PostgreSQL there is no folder, and only the log is searched.
    let files = std::fs::read_dir(tacit.folder().join("tacit-data")).into_iter().flatten();
    let stored: Vec<u8> = files.flat_map(|file| std::fs::read(file.unwrap().path()).unwrap()).collect();
    let stored = tacit.read("server.log") + &String::from_utf8_lossy(&stored);
    let cookie = client.visitor.cookie.unwrap();
    for secret in
        [PASSWORD, cookie.rsplit('=').next().unwrap(), link.rsplit('/').next().unwrap(), "127.0.0.1"]
    {
        assert!(!stored.contains(secret), "{secret}");
    }
}
