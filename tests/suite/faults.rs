//! What participants meet when the server or its database fails. Every fault is a real one.

#[cfg(unix)]
mod neighbours;
mod outages;
mod relay;

use std::cell::Cell;
use std::io::ErrorKind;
use std::time::Duration;

use futures_util::future::join_all;
use sqlx::{AnyConnection, Executor};
use tacit_harness::crowd::{self, Browser};
use tacit_harness::database;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HtmlPage;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::sleep;

use crate::participant::{PilotFixture, answers};

/// Keeps everyone else from writing to sittings until it is dropped. On SQLite, from writing at all.
async fn lock(tacit: &Tacit) -> AnyConnection {
    let mut database = database::connect(tacit).await;
    let lock = match database::postgres_url(tacit) {
        Some(_) => "BEGIN; LOCK TABLE sittings IN EXCLUSIVE MODE",
        None => "BEGIN IMMEDIATE",
    };
    database.execute(lock).await.unwrap();
    database
}

async fn at_a_text_box(pilot: &PilotFixture, link: &str) -> HtmlPage {
    pilot.go_to(pilot.start_at(link).await, "textarea", "").await
}

fn is_exported(pilot: &PilotFixture, text: &str) -> bool {
    pilot.export(&[]).iter().any(|row| row["answer"] == text)
}

#[tokio::test]
async fn a_server_killed_under_load_has_lost_no_answer_that_it_acknowledged() {
    let PilotFixture { tacit, mut server, .. } = PilotFixture::new("").await;
    let link = tacit.json(&["study", "status", "pilot"])["links"]["main"].as_str().unwrap().to_owned();
    let (port, mut everyone) = (server.port().to_owned(), Vec::new());
    for last_page in [150, 61, 97] {
        let mut browsers: Vec<_> = (0..16).map(|seed| Browser::new(&link, last_page + seed)).collect();
        let (pages, running) = (Cell::new(0), Cell::new(Some(server)));
        let take_part = async |browser: &mut Browser| -> std::io::Result<()> {
            loop {
                if !browser.is_answering() {
                    browser.enter().await?;
                }
                browser.save_draft().await?;
                browser.answer().await?;
                if pages.replace(pages.get() + 1) == last_page {
                    drop(running.take());
                }
            }
        };
        for ending in join_all(browsers.iter_mut().map(take_part)).await {
            let error = ending.unwrap_err();
            assert_ne!(error.kind(), ErrorKind::InvalidData, "{error}");
        }
        assert!(pages.get() > last_page);
        everyone.extend(browsers);
        server = TestServer::start(&tacit, &["serve", "--port", &port]);
    }
    assert!(crowd::verify(&mut database::connect(&tacit).await, &everyone).await > 300);
    assert!(!tacit.read("server.log").contains("tried alone"), "{}", tacit.read("server.log"));
}

#[tokio::test]
async fn a_page_that_cannot_be_saved_is_not_half_saved_and_fails_none_that_waited_with_it() {
    let pilot = PilotFixture::new("").await;
    let link = pilot.link();
    let pages = join_all((0..6).map(|_| at_a_text_box(&pilot, &link))).await;
    let send =
        async |who: usize, text: &str| pilot.visitor.submit(&pages[who], &answers(&pages[who], text)).await;
    assert_eq!(send(0, "the first kettle").await.status, 200);
    let mut database = database::connect(&pilot.tacit).await;
    let one_kettle = "CREATE UNIQUE INDEX trap ON sheets ((sitting_id * 0)) WHERE sheet LIKE '%kettle%'";
    database.execute(one_kettle).await.unwrap();
    let damage =
        "UPDATE sheets SET sheet = '{' WHERE sitting_id = (SELECT id FROM sittings WHERE token = $1)";
    sqlx::query(damage).bind(pages[3].token()).execute(&mut database).await.unwrap();

    let locked = lock(&pilot.tacit).await;
    let posts =
        [(1, "tea 1"), (2, "a second kettle"), (3, "tea 3"), (4, "tea 4"), (5, "tea 5"), (5, "tea 5")];
    let unlocking = async {
        sleep(Duration::from_millis(700)).await;
        drop(locked);
    };
    let (replies, ()) = tokio::join!(join_all(posts.map(|(who, text)| send(who, text))), unlocking);
    assert_eq!(replies.iter().map(|page| page.status).collect::<Vec<_>>(), [200, 503, 500, 200, 200, 200]);

    let mut stored = Vec::new();
    for who in [1, 2, 4, 5] {
        let select = "SELECT page, sheet FROM sittings JOIN sheets ON sitting_id = id WHERE token = $1";
        let (page, sheet): (i64, String) =
            sqlx::query_as(select).bind(pages[who].token()).fetch_one(&mut database).await.unwrap();
        let has_moved_on = !pages[who].url.path().ends_with(&format!("/{page}"));
        stored.push((has_moved_on, sheet.contains(posts[who - 1].1)));
    }
    assert_eq!(stored, [(true, true), (false, false), (true, true), (true, true)]);
}

#[cfg(unix)]
#[tokio::test]
async fn a_server_that_is_told_to_stop_first_saves_the_page_under_way() {
    let mut pilot = PilotFixture::new("").await;
    let page = at_a_text_box(&pilot, &pilot.link()).await;
    let post =
        pilot.visitor.client.post(page.action()).form(&page.fields_with(&answers(&page, "last words")));
    let post = post.build().unwrap();
    let (host, body) = (page.url.authority(), post.body().unwrap().as_bytes().unwrap());
    let head = format!(
        "POST {} HTTP/1.1\r\nHost: {host}\r\nContent-Length: {}\r\nExpect: 100-continue\r\n\
         Connection: close\r\n\r\n",
        page.url.path(),
        body.len()
    );
    let mut stream = TcpStream::connect(host).await.unwrap();
    stream.write_all(head.as_bytes()).await.unwrap();
    let mut go_on = [0; 25];
    stream.read_exact(&mut go_on).await.unwrap();
    assert_eq!(&go_on, b"HTTP/1.1 100 Continue\r\n\r\n");

    pilot.server.signal("TERM");
    while TcpStream::connect(host).await.is_ok() {
        sleep(Duration::from_millis(20)).await;
    }
    stream.write_all(body).await.unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).await.unwrap();
    assert!(reply.starts_with("HTTP/1.1 303"), "{reply}");
    drop(stream);
    assert!(pilot.server.wait().success());
    assert!(is_exported(&pilot, "last words"));
}
