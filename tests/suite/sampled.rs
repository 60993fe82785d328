//! Studies that ask about a sample of their table, through the live server.

use serde_json::Value;
use tacit_harness::adaptive_crowd::RecordedCrowd;
use tacit_harness::sampled_crowd::{self, RecordedRow, SampledCrowd};
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HttpClient;

const ENOUGH: &str = "This study has all the answers it needs";

async fn created(rows: &[RecordedRow], options: &[&str]) -> Tacit {
    let tacit = Tacit::new().await;
    tacit.write("table.csv", sampled_crowd::table(rows));
    tacit.ok(&[&["study", "create", "s", "--table", "table.csv"], options].concat());
    tacit
}

fn edit(tacit: &Tacit, old: &str, new: &str) {
    let file = tacit.read("s.toml");
    assert!(file.contains(old), "{file}");
    tacit.write("s.toml", file.replace(old, new));
}

fn publish(tacit: &Tacit) {
    tacit.ok(&["study", "publish", "s.toml", "--yes"]);
}

fn progress(tacit: &Tacit) -> Value {
    tacit.json(&["study", "status", "s"])["cohorts"][0]["sample"].take()
}

#[tokio::test]
async fn a_study_on_two_servers_closes_itself_at_the_wanted_width_and_opens_again_for_an_exclusion() {
    let rows = sampled_crowd::made_up_rows(2000, 1);
    let tacit = created(&rows, &["--width", "0.15"]).await;
    edit(&tacit, "contexts_per_form = 20", "contexts_per_form = 8");
    publish(&tacit);

    let servers = [(); 2].map(|()| TestServer::start(&tacit, &["serve"]));
    let links = servers.each_ref().map(|server| sampled_crowd::link(&tacit, "s", "open", server.url()));
    let (crowd, visitor) = (SampledCrowd::new(&rows, 1), HttpClient::new());
    assert_eq!(crowd.work_through(&visitor, &links).await.heading(), ENOUGH);

    let sample = progress(&tacit);
    assert_eq!(sample["state"], "narrow_enough");
    assert!((0.12..=0.15).contains(&sample["width"].as_f64().unwrap()), "{sample}");
    assert_eq!(sample["judgments"], crowd.given().values().sum::<usize>());
    let most = sample["most_judgments"].as_u64().unwrap();
    assert!(sample["judgments"].as_u64().unwrap() < most / 2, "{sample}");

    let end = |figure: &Value, end: usize| figure["intervals"]["estimate"][end].as_f64().unwrap();
    let live = &sample["estimates"][0]["shares"]["yes"];
    let report = tacit.json(&["report", "s"]);
    let reported = &report["estimates"][0]["shares"]["yes"];
    for side in 0..2 {
        assert!((end(live, side) - end(reported, side)).abs() < 1e-9, "{live} {reported}");
    }
    tacit.ok(&["bundle", "s", "--out", "s.zip"]);
    tacit.ok(&["reproduce", "s.zip"]);

    for sitting in &tacit.json(&["sitting", "list", "s"]).as_array().unwrap()[..6] {
        tacit.ok(&[
            "sitting",
            "exclude",
            "s",
            sitting["participant"].as_str().unwrap(),
            "--reason",
            "A test",
        ]);
    }
    assert_eq!(progress(&tacit)["state"], "collecting");
    assert!(RecordedCrowd::enter(&visitor, &links[0]).await.is_ok());
}

#[tokio::test]
async fn a_width_on_a_scale_is_in_its_points() {
    let tacit = Tacit::new().await;
    let row = |number: usize| format!("Text {number},{}\n", number % 5 + 1);
    tacit.write("table.csv", format!("text,judge\n{}", (0..500).map(row).collect::<String>()));
    let drawn = |name: &str, width: &str| {
        let create = ["study", "create", name, "--table", "table.csv", "--width", width];
        tacit.json(&create)["sample"]["rows"].take()
    };
    // Half as many again as (1.96 x 4 / width)^2, and enough for ten forms.
    assert_eq!(drawn("narrow", "0.5"), 369);
    assert_eq!(drawn("wide", "1.5"), 200);
}

#[tokio::test]
async fn two_cohorts_share_one_budget_and_a_larger_one_carries_on() {
    let rows = sampled_crowd::made_up_rows(400, 2);
    let tacit = created(&rows, &["--judgments", "100"]).await;
    edit(&tacit, "[[cohort]]", "[[cohort]]\nname = 'second'\n[[cohort]]");
    publish(&tacit);

    let server = TestServer::start(&tacit, &["serve"]);
    let links = ["second", "open"].map(|cohort| sampled_crowd::link(&tacit, "s", cohort, server.url()));
    let (crowd, visitor) = (SampledCrowd::new(&rows, 1), HttpClient::new());
    assert_eq!(crowd.work_through(&visitor, &links).await.heading(), ENOUGH);
    assert_eq!(crowd.given().values().sum::<usize>(), 100);
    assert!(crowd.given().values().all(|votes| [1, 3].contains(votes)));
    assert_eq!(progress(&tacit)["state"], "used_up");

    edit(&tacit, "judgments = 100", "judgments = 140");
    publish(&tacit);
    crowd.work_through(&visitor, &links).await;
    assert_eq!(crowd.given().values().sum::<usize>(), 140);
    assert_eq!(progress(&tacit)["judgments"], 140);

    // Asking for less takes no answer away.
    let estimate = |all: &Value| all["estimates"][0]["shares"]["yes"]["estimate"].as_f64().unwrap();
    let before = estimate(&progress(&tacit));
    edit(&tacit, "judgments = 140", "judgments = 30\nwidth = 0.5");
    for _ in 0..2 {
        assert_eq!(tacit.json(&["study", "publish", "s.toml", "--yes"])["version"], 3);
    }
    assert_eq!(estimate(&progress(&tacit)), before);
    assert!((estimate(&tacit.json(&["report", "s"])) - before).abs() < 1e-9);
    assert_eq!(crowd.work_through(&visitor, &links).await.heading(), ENOUGH);
    assert_eq!(crowd.given().values().sum::<usize>(), 140);

    edit(&tacit, "seed = 1", "seed = 2");
    assert!(tacit.fails(&["study", "publish", "s.toml", "--yes"]).contains("drawn in another order"));
    edit(&tacit, "seed = 2", "seed = 1");
    tacit.write("table.csv", sampled_crowd::table(&sampled_crowd::made_up_rows(402, 2)));
    let refusal = tacit.fails(&["study", "publish", "s.toml", "--yes"]);
    assert!(refusal.contains("the table has 2 rows that the published one lacks"), "{refusal}");
}

#[tokio::test]
async fn imported_ratings_of_picked_rows_stop_nothing_and_are_not_called_a_draw() {
    let rows = sampled_crowd::made_up_rows(1000, 3);
    let tacit = created(&rows, &["--width", "0.3"]).await;
    publish(&tacit);
    let picked = rows.iter().enumerate().filter(|(_, row)| row.labels[0] == "no");
    let votes = picked.map(|(place, row)| format!("r{place},p{},{}\n", place % 20, row.votes[0]));
    tacit.write("picked.csv", format!("item,rater,label\n{}", String::from_iter(votes)));
    tacit.ok(&["import", "s", "picked.csv", "--cohort", "earlier", "--yes"]);

    let sample = progress(&tacit);
    assert!(sample["width"].as_f64().unwrap() < 0.3 && sample["state"] == "collecting", "{sample}");
    assert!(tacit.ok(&["report", "s"]).contains("Ratings were imported"));
    assert!(!tacit.read("s-report/methods.txt").contains("seeded random order"));

    tacit.ok(&["bundle", "s", "--out", "s.zip"]);
    let mut bundle =
        zip::ZipArchive::new(std::fs::File::open(tacit.folder().join("s.zip")).unwrap()).unwrap();
    let texts = std::io::read_to_string(bundle.by_name("study/table.jsonl").unwrap()).unwrap();
    assert_eq!(texts.matches("Row #").count(), 200);
}

#[tokio::test]
async fn a_table_too_long_to_ask_about_is_sampled_and_rehearsed_to_its_budget() {
    let tacit = Tacit::new().await;
    let row = |number: usize| format!("Text {number},{}\n", ["yes", "no"][number % 2]);
    tacit.write("long.csv", format!("text,judge\n{}", (0..20_001).map(row).collect::<String>()));
    let create = ["study", "create", "s", "--table", "long.csv"];
    let refusal = tacit.fails(&create);
    assert!(refusal.contains("has 20,001 rows") && refusal.contains("--judgments"), "{refusal}");

    let summary = tacit.ok(&[&create[..], &["--judgments", "120"]].concat());
    assert!(summary.contains("from 20,001, for 120 judgments"), "{summary}");
    std::fs::remove_file(tacit.folder().join("long.csv")).unwrap();
    publish(&tacit);
    tacit.ok(&["simulate", "s"]);
    let status = tacit.json(&["study", "status", "s"]);
    assert_eq!(status["cohorts"][0]["sample"]["judgments"], 0);
    assert_eq!(status["cohorts"][1]["sample"]["state"], "used_up");
}
