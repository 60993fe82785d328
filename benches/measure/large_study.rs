//! A study of 1,000 and of 10,000 simulated participants: its commands, and its pages from a real server.

use std::time::Instant;

use reqwest::header::COOKIE;
use sqlx::Connection;
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::database;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;

use crate::whole_process::{ProcessCost, peak_mebibytes};

const SIZES: [usize; 2] = [1_000, 10_000];
const LOADS: usize = 3;
const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");
const STUDY: &str = "format = 1
name = 'large'
title = 'Large'
consent = 'You may stop.'
runs = ['example-a', 'example-b']
[[cohort]]
name = 'crowd'
kind = 'simulated'";
const COMMANDS: [&str; 5] = [
    "report large --out report",
    "export large",
    "export large --json",
    "export large --wide --out wide.xlsx",
    "export large --release --out release",
];
/// Those that keep a whole study in memory come last, since the server's peak is printed after each.
const PAGES: [&str; 11] = [
    "",
    "/sittings",
    "/sittings?show=excluded&page=3",
    "/sittings?find=worker-77",
    "/cohort/crowd",
    "/cohort/crowd/payments?list=all",
    "/sittings?show=flagged",
    "/data",
    "/data/export?shape=long&format=csv&cohort-crowd=yes",
    "/screening",
    "/data/report?cohort-crowd=yes",
];

pub fn run() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let [small, large] = SIZES.map(|participants| runtime.block_on(measure(participants)));
    println!("From {} to {} participants, the time grows:", SIZES[0], SIZES[1]);
    for (work, (small, large)) in COMMANDS.iter().chain(&PAGES).zip(small.iter().zip(large)) {
        println!("  {:54} {:.1} times", name(work), large / small);
    }
}

/// The seconds of each command, then of each page.
async fn measure(participants: usize) -> Vec<f64> {
    let tacit = populated(participants).await;
    let answers = tacit.ok(&["export", "large", "--format", "jsonl"]).lines().count();
    println!("{participants} participants, {answers} answers");
    let mut times = Vec::new();
    for command in COMMANDS {
        let cost = ProcessCost::median(&tacit, command);
        println!("  {:54} {cost}", name(command));
        times.push(cost.seconds);
    }
    let server = TestServer::start(&tacit, &["serve"]);
    let console = ConsoleClient::set_up(&server).await;
    for page in PAGES {
        let mut loads = Vec::new();
        for _ in 0..LOADS {
            loads.push(load(&console, &format!("/study/large{page}")).await);
        }
        loads.sort_by(f64::total_cmp);
        let (seconds, peak) = (loads[LOADS / 2], peak_mebibytes(server.id()).unwrap_or(f64::NAN));
        println!("  {:54} {:.0} ms, server's peak so far {peak:.0} MiB", name(page), seconds * 1000.0);
        times.push(seconds);
    }
    times
}

fn name(work: &str) -> String {
    match work {
        "" => "the dashboard".to_owned(),
        page if page.starts_with('/') => page.to_owned(),
        command => format!("tacit {command}"),
    }
}

/// Seconds from sending the request to the reply's last byte.
pub async fn load(console: &ConsoleClient, page: &str) -> f64 {
    let request = console.visitor.client.get(format!("{}{page}", console.console));
    let start = Instant::now();
    let mut response = request.header(COOKIE, console.visitor.cookie.as_ref().unwrap()).send().await.unwrap();
    assert_eq!(response.status(), 200, "{page}");
    while response.chunk().await.unwrap().is_some() {}
    start.elapsed().as_secs_f64()
}

async fn populated(participants: usize) -> Tacit {
    let tacit = Tacit::new().await;
    for run in ["example-a", "example-b"] {
        tacit.ok(&["run", "import", &format!("{EXAMPLES}/{run}.json")]);
    }
    tacit.write("large.toml", STUDY);
    tacit.ok(&["study", "publish", "large.toml", "--yes"]);
    tacit.ok(&["simulate", "large", "--participants", &participants.to_string()]);
    // Only people are paid and have their texts screened, so in this scratch database they pass for people.
    let disguise = "UPDATE cohorts SET settings = REPLACE(settings, '\"simulated\"', '\"people\"');
        INSERT INTO recruits (sitting_id, study_id, recruitment_id, person)
        SELECT sittings.id, study_id, 'worker-' || sittings.id, 'worker-' || sittings.id
        FROM sittings JOIN cohorts ON cohorts.id = cohort_id";
    let mut database = database::connect(&tacit).await;
    sqlx::raw_sql(disguise).execute(&mut database).await.unwrap();
    database.close().await.unwrap();
    tacit
}
