//! The database's password is never shown, wherever a slip puts it.

use std::os::unix::fs::PermissionsExt;

use tacit_harness::process::Process;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HttpClient;

use super::daemons::{DATABASE_PASSWORD, Daemons};
use super::publish;

/// All that the command prints, which must not hold even half of the password.
#[track_caller]
fn printed(tacit: &Tacit, arguments: &[&str]) -> String {
    let output = tacit.output(arguments);
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(!printed.contains("hush"), "{arguments:?}: {printed}");
    printed
}

#[tokio::test]
async fn a_faulty_url_is_explained_without_its_password() {
    let mut tacit = Tacit::on_sqlite().await;
    publish(&tacit, "");
    // A socket that is not there.
    let nowhere = format!("host={}", tacit.folder().display());
    let url = |rest: &str| format!("postgres://{}", rest.replace("NOWHERE", &nowhere));
    for (url, words) in [
        (url("me:hush@localhost/x?NOWHERE"), "cannot reach"),
        (url("me@localhost/x?NOWHERE&password=hush"), "cannot reach"),
        (url("me@localhost/x?NOWHERE&pasword=hush"), "parameter 2"),
        (url("me@localhost/x?NOWHERE&password=hush&hush"), "parameter 3"),
        (url("me:hush/hush@localhost/x"), "invalid port number"),
        (url("localhost:1/hush@localhost/x?NOWHERE"), "out of place"),
        (url("localhost:1?hush@localhost/x&NOWHERE"), "out of place"),
        (url("me@localhost/x?NOWHERE&password=hush#hush"), "out of place"),
        (url("me@localhost/x?NOWHERE&sslmode=require?password=hush"), "not allowed"),
        (url("me@localhost/x&password=hush?NOWHERE"), "another part"),
        (url("localhost/x?NOWHERE&user=me;Password=hush"), "another part"),
        (url("me%3Ahush@localhost/x?NOWHERE"), "another part"),
        ("host=localhost password=hush".to_owned(), "must start with"),
    ] {
        tacit = tacit.with_env("TACIT_DATABASE_URL", &url);
        for command in [&["study", "list", "--log-format", "json"][..], &["doctor"], &["move", "--to", &url]]
        {
            let printed = printed(&tacit, command);
            assert!(printed.contains(words), "{url}: {printed}");
        }
    }
    assert!(printed(&tacit, &["serve", "--help"]).contains("TACIT_DATABASE_URL"));
}

#[tokio::test]
async fn a_url_in_the_wrong_place_is_refused_and_not_repeated() {
    let (tacit, url) = (Tacit::on_sqlite().await, "postgres://me:hush@localhost/x");
    let joined = format!("--public-url={url}");
    for command in [
        &[url][..],
        &["move", url],
        &["restore", url],
        &["move", "postgresql+psycopg://me:hush@localhost/x"],
        &["doctor", "--data", url],
        &["doctor", &joined],
        &["doctor", "--database-url", "host=localhost", "password=hush"],
    ] {
        assert!(printed(&tacit, command).contains("--database-url"));
    }
    for name in ["TACIT_DATA", "TACIT_HOST"] {
        let tacit = Tacit::on_sqlite().await.with_env(name, url);
        assert!(printed(&tacit, &["serve", "--help"]).contains(&format!("{name} holds")));
    }
}

#[tokio::test]
async fn a_malformed_line_of_the_password_file_is_not_logged() {
    let tacit = Tacit::on_sqlite().await.with_env("PGPASSFILE", "pgpass");
    let file = tacit.write("pgpass", "*:*:*:me hush");
    std::fs::set_permissions(file, PermissionsExt::from_mode(0o600)).unwrap();
    let url = format!("postgres://me@localhost/x?host={}", tacit.folder().display());
    assert!(printed(&tacit, &["doctor", "--database-url", &url]).contains("Malformed line"));
}

#[tokio::test]
#[ignore = "needs PostgreSQL's programs on the path"]
async fn the_password_of_postgres_is_in_no_log_metric_or_audit_entry() {
    let mut daemons = Daemons::new();
    let port = daemons.start_postgres("").await;
    let url = format!("postgres://tacit@127.0.0.1:{port}/postgres?password={DATABASE_PASSWORD}");
    let tacit = Tacit::on_sqlite().await;
    let link = publish(&tacit, "");
    assert!(printed(&tacit, &["move", "--to", &format!("{url}-wrong")]).contains("authentication failed"));
    assert!(printed(&tacit, &["move", "--to", &url]).contains("Moved"));

    let tacit = tacit.with_env("TACIT_DATABASE_URL", &format!("{url}&sslpassword=hush"));
    assert!(printed(&tacit, &["backup", "copy.backup"]).contains("Wrote"));
    assert!(printed(&tacit, &["audit"]).contains("backup"));
    assert!(printed(&tacit, &["doctor"]).contains("up to date"));
    let (server, visitor) = (Process::serve(&tacit, &["--metrics", "127.0.0.1:0"]), HttpClient::new());
    drop(daemons);
    let page = visitor.get(server.at(&link)).await;
    assert_eq!(page.status, 503);
    let metrics = visitor.get(server.says("metrics")).await.body;
    for text in [page.body, metrics, server.log(), server.announced.to_string(), tacit.read("copy.backup")] {
        assert!(!text.contains("hush"), "{text}");
    }
}
