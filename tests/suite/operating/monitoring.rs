//! Health, metrics and the log.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use reqwest::{Method, Url};
use serde_json::Value;
use sqlx::postgres::PgConnectOptions;
use tacit_harness::database::postgres_url;
use tacit_harness::process::Process;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HttpClient;
use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream, UnixStream};

use super::sql::execute;
use super::{enter, eventually, finish, last_part, publish};
use crate::participant::{answers, rows};

/// Passes connections on to the tests' PostgreSQL while `is_open`, and breaks them otherwise. Gives its URL.
async fn gate(url: &str, is_open: Arc<AtomicBool>) -> String {
    let (options, listener) =
        (url.parse::<PgConnectOptions>().unwrap(), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let mut gated = Url::parse(url).unwrap();
    let kept: Vec<(String, String)> =
        gated.query_pairs().into_owned().filter(|(name, _)| name != "host").collect();
    gated.query_pairs_mut().clear().extend_pairs(kept);
    gated.set_host(Some("127.0.0.1")).unwrap();
    gated.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
    tokio::spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            let (options, is_open) = (options.clone(), is_open.clone());
            tokio::spawn(async move {
                let (host, port) = (options.get_host(), options.get_port());
                let passing = async {
                    match options.get_socket().map(|folder| folder.join(format!(".s.PGSQL.{port}"))) {
                        Some(socket) => {
                            copy_bidirectional(&mut client, &mut UnixStream::connect(socket).await?).await
                        }
                        None => {
                            copy_bidirectional(&mut client, &mut TcpStream::connect((host, port)).await?)
                                .await
                        }
                    }
                };
                let closing = async {
                    while is_open.load(Ordering::Relaxed) {
                        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
                    }
                };
                tokio::select! {
                    biased;
                    () = closing => {}
                    _ = passing => {}
                }
            });
        }
    });
    gated.into()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_is_alive_but_not_ready_while_its_database_is_away() {
    let (tacit, is_open) = (Tacit::new().await, Arc::new(AtomicBool::new(true)));
    let gated = match postgres_url(&tacit) {
        Some(url) => gate(&url, is_open.clone()).await,
        None => String::new(),
    };
    let server = Process::serve(&tacit, &["--database-url", &gated, "--public-url", "http://localhost/lab"]);
    let status = async |path: &str| HttpClient::new().get(server.at(path)).await.status;
    for path in ["/healthz", "/readyz", "/lab/healthz", "/lab/readyz"] {
        assert_eq!(status(path).await, 200, "{path}");
    }
    // An open SQLite file cannot go away, so there a table does.
    let rename = async |from: &str, to: &str| {
        if gated.is_empty() {
            execute(&tacit, &format!("ALTER TABLE {from} RENAME TO {to}")).await;
        }
    };
    is_open.store(false, Ordering::Relaxed);
    rename("_sqlx_migrations", "away").await;
    eventually("not ready", async || status("/readyz").await == 503).await;
    assert_eq!(status("/healthz").await, 200);

    is_open.store(true, Ordering::Relaxed);
    rename("away", "_sqlx_migrations").await;
    eventually("ready again", async || status("/readyz").await == 200).await;
}

#[tokio::test]
async fn metrics_count_by_route_pattern_and_are_not_on_the_public_port() {
    let (tacit, visitor) = (Tacit::new().await, HttpClient::new());
    let (link, server) = (publish(&tacit, ""), Process::serve(&tacit, &["--metrics", "127.0.0.1:0"]));
    let first = enter(&visitor, &server.at(&link)).await;
    assert_eq!(visitor.submit(&first, &[("revision", "")]).await.status, 400);
    let (_, sent) = finish(&visitor, first, "").await;
    assert_eq!(visitor.get(server.at("/metrics")).await.status, 404);
    for odd in ["ONE", "TWO"] {
        let method = Method::from_bytes(odd.as_bytes()).unwrap();
        visitor.send(visitor.client.request(method, server.at(&format!("/{odd}")))).await;
    }

    let metrics = visitor.get(server.says("metrics")).await.body;
    let saved = "method=\"POST\",route=\"/s/{token}/{page}\",status=\"303\"";
    for line in [
        format!("tacit_pages_saved_total {sent}"),
        format!("tacit_http_requests_total{{{saved}}} {sent}"),
        format!("tacit_http_request_duration_seconds_bucket{{{saved},le=\"+Inf\"}} {sent}"),
        format!("tacit_http_request_duration_seconds_count{{{saved}}} {sent}"),
        "tacit_http_requests_total{method=\"other\",route=\"none\",status=\"404\"} 2".to_owned(),
        format!("tacit_http_request_duration_seconds_bucket{{{saved},le=\"15\"}} {sent}"),
        "# TYPE tacit_http_requests_total counter".to_owned(),
        "tacit_database_up 1".to_owned(),
        "tacit_jobs{state=\"waiting\"} 0".to_owned(),
        format!("tacit_build_info{{version=\"{}\"}} 1", env!("CARGO_PKG_VERSION")),
    ] {
        assert!(metrics.lines().any(|found| found == line), "{line} is not in {metrics}");
    }
    assert_eq!(Process::serve(&tacit, &[]).announced.get("metrics"), Some(&serde_json::Value::Null));
}

#[tokio::test]
async fn no_link_id_or_answer_reaches_the_log_even_when_requests_fail() {
    let (tacit, visitor) = (Tacit::new().await, HttpClient::new());
    let link = publish(&tacit, "entry = 'worker_id'\n[[cohort]]\nname = 'invited'\nentry = 'invitation'");
    tacit.write("people.csv", "ana@lab.example\n");
    let invitation =
        rows(&tacit.ok(&["study", "invite", "pilot", "people.csv", "--cohort", "invited"])).remove(0);
    let invitation = Url::parse(&invitation["link"]).unwrap().path().to_owned();
    let server = Process::serve(&tacit, &["--log-format", "json"]);
    let invited = enter(&visitor, &server.at(&invitation)).await;
    let done =
        finish(&visitor, enter(&visitor, &server.at(&format!("{link}?worker_id=W-77"))).await, "my-words")
            .await
            .0;
    assert_eq!(visitor.get(format!("{}/no/such/page", done.url)).await.status, 404);
    visitor.get(server.says("set_up_link")).await;

    execute(&tacit, "UPDATE sheets SET sheet = '\"my-words\"'").await;
    assert!(visitor.get(&done.url).await.status >= 500);
    execute(&tacit, "ALTER TABLE sittings RENAME TO away").await;
    assert!(visitor.submit(&invited, &answers(&invited, "my-words")).await.status >= 500);
    assert!(visitor.get(server.at(&format!("{link}?worker_id=W-77"))).await.status >= 500);

    let log = server.log();
    let tokens = [&link, &invitation, server.says("set_up_link")].map(last_part);
    let tokens = tokens.into_iter().chain([invited.token(), done.token()]);
    // Were anything hidden, a token would have got as far as the last defence.
    for secret in
        tokens.chain(["W-77", "w-77", "ana@", "my-words", "127.0.0.1", "[hidden]"].map(str::to_owned))
    {
        assert!(!log.contains(&secret), "{secret} is in {log}");
    }
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        lines
            .iter()
            .any(|line| line["route"] == "/join/{link}" && line["status"] == 303 && line["ms"].is_f64())
    );
    assert!(lines.iter().any(|line| line["level"] == "error"));
}
