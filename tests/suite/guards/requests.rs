//! Requests that are too large or never end, to a server under a cap on memory and time.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use tacit_harness::console_client::ConsoleClient;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;

use super::inspector::assert_guarded;
use crate::participant::{PilotFixture, write_study};

async fn capped() -> PilotFixture {
    let tacit = Tacit::new().await.capped(512, 30);
    write_study(&tacit, "");
    PilotFixture::publish(tacit)
}

/// Sends the head of a post and the first bytes of its body, and reads until the server hangs up.
fn answer_to_unfinished(server: &TestServer, path: &str, length: usize, cookie: Option<&str>) -> String {
    let mut connection = TcpStream::connect(("127.0.0.1", server.port().parse().unwrap())).unwrap();
    let head = format!(
        "POST {path} HTTP/1.1\r\nHost: localhost\r\nCookie: {}\r\nContent-Length: {length}\r\n\r\nab",
        cookie.unwrap_or("none=")
    );
    connection.write_all(head.as_bytes()).unwrap();
    connection.set_read_timeout(Some(Duration::from_secs(90))).unwrap();
    let mut answer = String::new();
    connection.read_to_string(&mut answer).unwrap();
    answer
}

#[tokio::test]
async fn a_body_is_refused_unread_if_it_is_too_large_or_a_strangers_upload() {
    let pilot = capped().await;
    let (console, page) = (ConsoleClient::set_up(&pilot.server).await, pilot.start().await);
    let (server, cookie) = (&pilot.server, console.visitor.cookie.as_deref());
    let forms = [page.url.path(), "/join/a", "/annotate/a", "/console/sign-in"].map(|path| (path, 1));
    let uploads = [
        ("/console/runs/import", 100),
        ("/console/runs/new", 32),
        ("/console/workbenches/new", 32),
        ("/console/study/pilot/coding/table", 64),
        ("/console/study/pilot/cohort/main/invitations", 10),
        ("/console/study/pilot/design/form", 1),
    ];
    std::thread::scope(|threads| {
        for (path, mebibytes) in forms.into_iter().chain(uploads) {
            threads.spawn(move || {
                let answer = answer_to_unfinished(server, path, (mebibytes << 20) + 1, cookie);
                let names_limit = answer.contains(&format!("limit of {mebibytes} MiB. Go back"));
                assert!(answer.starts_with("HTTP/1.1 413"), "{path}: {answer}");
                assert!(names_limit, "{path}: {answer}");
            });
        }
        for (path, _) in uploads {
            threads.spawn(move || {
                let answer = answer_to_unfinished(server, path, 1000, None);
                assert!(answer.starts_with("HTTP/1.1 303"), "{path}: {answer}");
                assert!(answer.contains("/sign-in"), "{path}: {answer}");
            });
        }
    });
    let refused = pilot.visitor.submit(&page, &[("q", "x".repeat(1 << 19)), ("r", "\0".to_owned())]).await;
    assert!(refused.status < 500);
    assert_guarded(refused.url.as_str(), &refused.headers);
}

#[tokio::test]
async fn endless_brackets_in_a_box_take_little_time() {
    let pilot = capped().await;
    let page = pilot.go_to(pilot.start().await, ".understood", "").await;
    let name = page.attributes(".understood", "id")[0].replace("-understood", "");
    for pattern in ["a()", "(a]", "(a,"] {
        let fields = page.fields_with(&[(&name, pattern.repeat(100_000))]);
        let draft = pilot.visitor.post(format!("{}/draft", page.url), &fields).await;
        assert!(draft.status == 200, "{pattern}: {:.200}", draft.body);
        assert!(draft.body.contains(&format!("\"{name}\"")), "{pattern}: {:.200}", draft.body);
        assert!(pilot.visitor.post(page.action(), &fields).await.says("20000 characters"), "{pattern}");
    }
}

#[tokio::test]
#[ignore = "waits half a minute"]
async fn a_stalled_request_is_dropped() {
    let pilot = capped().await;
    let answer = answer_to_unfinished(&pilot.server, pilot.start().await.url.path(), 1000, None);
    assert!(answer.starts_with("HTTP/1.1 408"), "{answer}");
    assert!(answer.contains("30 seconds"), "{answer}");
}
