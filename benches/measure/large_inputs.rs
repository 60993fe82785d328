//! Studies of many items and imports of many responses, alone and beside a server that people are using.

use std::cell::Cell;
use std::fmt::Write;
use std::process::Stdio;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use serde_json::{Value, json};
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::crowd::Browser;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tokio::time::sleep;

use crate::large_study::load;
use crate::serving::{print_waits, timed};
use crate::whole_process::{ProcessCost, peak_mebibytes};

const PAGES: [&str; 7] = ["", "", "/wording", "/forms", "/forms/big-7/3", "/items", "/publish"];
const WORDS_PER_ROW: usize = 300;
const RATINGS_PER_RATER: usize = 200;
const FILE_BYTES: usize = 44_000_000;
/// Each sends a page about twice a second.
const PARTICIPANTS: u64 = 50;

#[tokio::main(flavor = "current_thread")]
pub async fn many_contexts() {
    let example: Value = serde_json::from_str(include_str!("../../examples/example-a.json")).unwrap();
    for size in [500, 5_000, 20_000] {
        println!("{size} contexts of triplets");
        let mut run = example.clone();
        let contexts = example["contexts"].as_array().unwrap().iter().cycle().zip(0..size);
        let numbered = contexts.map(|(context, number)| {
            let mut context = context.clone();
            context["id"] = json!(number.to_string());
            context["text"] = json!(format!("{number}. {}", context["text"].as_str().unwrap()));
            context
        });
        (run["name"], run["contexts"]) = (json!("big"), numbered.collect());

        let tacit = Tacit::new().await;
        tacit.write("run.json", run.to_string());
        let simulate = format!("simulate s --participants {}", size / 5);
        time(
            &tacit,
            &["run import run.json", "study create s --run big", "study publish s.toml --yes", &simulate],
        );

        let server = TestServer::start(&tacit, &["serve"]);
        let console = ConsoleClient::set_up(&server).await;
        for page in PAGES.map(|page| format!("/study/s{page}")) {
            let tabs = join_all([(); 4].map(|()| load(&console, &page))).await;
            let alone = load(&console, &page).await;
            println!(
                "  {page:28} four tabs {:.0} ms, then one {:.0} ms; server's peak so far {:.0} MiB",
                1000.0 * tabs.into_iter().fold(0.0, f64::max),
                1000.0 * alone,
                peak_mebibytes(server.id()).unwrap()
            );
        }
        time(&tacit, &["study status s", "report s --cohort open-rehearsal"]);
    }
}

#[tokio::main(flavor = "current_thread")]
pub async fn long_rows() {
    for size in [2_000, 20_000] {
        println!("{size} rows of {WORDS_PER_ROW} words, and 50 ratings of each");
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut below = |bound: usize| random.next_u32() as usize % bound;
        let mut table = "id,text,judge\n".to_owned();
        for row in 0..size {
            let text = [(); WORDS_PER_ROW].map(|()| format!("w{}", below(10_000))).join(" ");
            writeln!(table, "i{row},{text},{}", ["yes", "no"][below(2)]).unwrap();
        }
        let mut ratings = "item,rater,label\n".to_owned();
        for vote in 0..50 * size {
            let rater = vote / RATINGS_PER_RATER;
            let item = (vote * 7 + rater) % size;
            writeln!(ratings, "i{item},r{rater},{}", ["yes", "no"][below(2)]).unwrap();
        }

        let tacit = Tacit::new().await;
        tacit.write("table.csv", table);
        tacit.write("ratings.csv", ratings);
        time(
            &tacit,
            &[
                "study create s --table table.csv",
                "study publish s.toml --yes",
                "study preview s --out preview",
                "simulate s",
                "import s ratings.csv --cohort old --yes",
            ],
        );
    }
}

#[tokio::main(flavor = "current_thread")]
pub async fn import() {
    for bytes in [FILE_BYTES / 10, FILE_BYTES] {
        let tacit = Tacit::new().await;
        let server = TestServer::start(&tacit, &["demo"]);
        println!("{:.1} MB from Mechanical Turk", bytes as f64 / 1e6);
        tacit.write("responses.csv", responses(&tacit, bytes));
        let import = "import demo responses.csv --form example-a-1 --allow-gaps --cohort class";
        time(&tacit, &[import]);
        beside_people(&tacit, &server, &format!("{import} --yes")).await;
        beside_people(&tacit, &server, &format!("simulate demo --participants {} --fresh", bytes / 4400))
            .await;
    }
    let tacit = Tacit::new().await;
    drop(TestServer::start(&tacit, &["demo"]));
    println!("with no server");
    tacit.write("responses.csv", responses(&tacit, FILE_BYTES));
    time(&tacit, &["import demo responses.csv --form example-a-1 --allow-gaps --cohort class --yes"]);
}

fn time(tacit: &Tacit, commands: &[&str]) {
    for command in commands {
        let (cost, error) = ProcessCost::measure(tacit, command);
        assert_eq!(error, None);
        println!("  {command}: {cost}");
    }
}

/// Random answers to the form's choices.
fn responses(tacit: &Tacit, bytes: usize) -> String {
    let form = tacit.json(&["import", "demo", "--questions", "--form", "example-a-1"]);
    let list = |value: &Value| value.as_array().unwrap().clone();
    let mut columns = Vec::new();
    for question in list(&form["sections"]).iter().flat_map(|section| list(&section["questions"])) {
        let asked = match question["kind"].as_str() {
            Some("grid") => list(&question["rows"]),
            Some("choice") => vec![question.clone()],
            _ => continue,
        };
        columns.extend(
            asked.iter().map(|it| (it["name"].as_str().unwrap().to_owned(), list(&question["options"]))),
        );
    }

    let names: Vec<String> = columns.iter().map(|(name, _)| format!("Answer.{name}")).collect();
    let mut file = format!("AssignmentId,WorkerId,SubmitTime,{}\n", names.join(","));
    let mut random = ChaCha8Rng::seed_from_u64(1);
    while file.len() < bytes {
        let id = file.len();
        write!(file, "A{id},W{id},2026-03-16 10:02:11").unwrap();
        for (_, options) in &columns {
            write!(file, ",{}", options[random.next_u32() as usize % options.len()]).unwrap();
        }
        file.push('\n');
    }
    file
}

/// Times the command, and the pages that people send meanwhile. Any page that fails ends the benchmark.
async fn beside_people(tacit: &Tacit, server: &TestServer, command: &str) {
    let is_over = Cell::new(false);
    let work = async {
        let start = Instant::now();
        let mut child =
            tacit.command(&Vec::from_iter(command.split(' '))).stdout(Stdio::null()).spawn().unwrap();
        while child.try_wait().unwrap().is_none() {
            sleep(Duration::from_millis(20)).await;
        }
        assert!(child.wait().unwrap().success());
        println!("  {command}, beside {PARTICIPANTS} people: {:.1} s", start.elapsed().as_secs_f64());
        is_over.set(true);
    };
    let take_part = async |seed| {
        let (mut browser, mut waits) = (Browser::new(server.participant_link(), seed), Vec::new());
        while !is_over.get() {
            sleep(Duration::from_millis(browser.draw(1000))).await;
            waits.push(match browser.is_answering() {
                true => timed(browser.answer()).await,
                false => timed(browser.enter()).await,
            });
        }
        waits
    };
    let ((), waits) = tokio::join!(work, join_all((0..PARTICIPANTS).map(take_part)));
    print_waits("page", waits.concat());
}
