//! A real PgBouncer between Tacit and PostgreSQL.

use futures_util::future::join_all;
use tacit_harness::process::Process;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HttpClient;

use super::backups::back_up;
use super::daemons::{DATABASE_PASSWORD, Daemons, free_port};
use super::{enter, finish, publish};

const PEOPLE: usize = 12;

/// Gives the URL of its databases, without a name. All but `settings` is as PgBouncer has it by default.
async fn start_pooler(daemons: &mut Daemons, settings: &str) -> String {
    let (postgres, port) = (daemons.start_postgres("").await, free_port());
    for name in ["study", "restored", "moved"] {
        let server = format!("postgres://tacit:{DATABASE_PASSWORD}@127.0.0.1:{postgres}/postgres");
        daemons.run(&format!("createdb --maintenance-db {server} {name}"));
    }
    daemons.write("users", &format!(r#""tacit" "{DATABASE_PASSWORD}""#));
    daemons.write(
        "pgbouncer.ini",
        &format!(
            "[databases]\n* = host=127.0.0.1 port={postgres}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
             listen_port = {port}\nunix_socket_dir =\nauth_file = users\n{settings}\n"
        ),
    );
    daemons.start("pgbouncer pgbouncer.ini", "process up").await;
    format!("postgres://tacit:{DATABASE_PASSWORD}@127.0.0.1:{port}")
}

async fn on(url: &str) -> Tacit {
    Tacit::on_sqlite().await.with_env("TACIT_DATABASE_URL", url)
}

async fn run_a_study_through(settings: &str) {
    let mut daemons = Daemons::new();
    let pooler = start_pooler(&mut daemons, settings).await;
    let tacit = on(&format!("{pooler}/study")).await;

    let servers = [(); 2].map(|()| Process::spawn(&tacit, &["serve", "--port", "0"])).map(Process::started);
    assert_eq!(servers.iter().filter(|server| server.log().contains("up to date")).count(), 1);
    let (link, visitor) = (publish(&tacit, ""), HttpClient::new());
    let take_part = async |person: usize| {
        let first = enter(&visitor, &servers[person % 2].at(&link)).await;
        finish(&visitor, first, &format!("words of {person}.")).await
    };
    join_all((0..PEOPLE).map(take_part)).await;

    let export = |tacit: &Tacit| tacit.ok(&["export", "pilot"]);
    let expected = export(&tacit);
    assert!((0..PEOPLE).all(|person| expected.contains(&format!("words of {person}."))));
    assert!(tacit.json(&["report", "pilot"]).is_object());
    assert!(tacit.ok(&["doctor", "--public-url", &servers[0].at("")]).contains("up to date"));
    let backup = back_up(&tacit);
    assert!(tacit.ok(&["audit"]).contains("backup"));
    for log in servers.map(|server| server.log()) {
        assert!(!log.contains("ERROR") && !log.contains("cannot"), "{log}");
    }

    let restored = on(&format!("{pooler}/restored")).await;
    restored.ok(&["restore", &backup]);
    assert_eq!(export(&restored), expected);
    let sqlite = Tacit::on_sqlite().await;
    sqlite.ok(&["restore", &backup]);
    sqlite.ok(&["move", "--to", &format!("{pooler}/moved")]);
    assert_eq!(export(&on(&format!("{pooler}/moved")).await), expected);

    let with_schema = on(&format!("{pooler}/study?options=-csearch_path%3Dother")).await;
    assert!(with_schema.fails(&["study", "list"]).contains("ALTER ROLE"));
}

#[tokio::test]
#[ignore = "needs pgbouncer, and PostgreSQL's programs on the path"]
async fn postgres_serves_a_study_through_session_pooling() {
    run_a_study_through("pool_mode = session").await;
}

/// Whatever counts on its session fails here, as each session is wiped after every transaction.
#[tokio::test]
#[ignore = "needs pgbouncer, and PostgreSQL's programs on the path"]
async fn postgres_serves_a_study_through_transaction_pooling() {
    run_a_study_through(
        "pool_mode = transaction\nserver_reset_query_always = 1\nignore_startup_parameters = options",
    )
    .await;
}
