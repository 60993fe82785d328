//! Live sampled studies against a fixed design, on votes that were recorded beforehand.
//!
//! `RATINGS` names a CSV file with the columns `item`, `label` and perhaps `cluster`. `JUDGES` names one with `item`
//! and a column for each model, or a folder of such files. Without them the votes are made up. `TRIALS` is the number
//! of studies.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use serde_json::Value;
use tacit_harness::sampled_crowd::{self, RecordedRow, SampledCrowd};
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HttpClient;

const TABLE_ROWS: usize = 20_000;
/// The fixed design rates this many contexts, or a tenth of them if that is fewer.
const FIXED_CONTEXTS: usize = 500;
const AT_ONCE: usize = 4;

type CsvRow = BTreeMap<String, String>;

/// A label's share, or with no label the mean score.
struct Target {
    label: Option<String>,
    /// Over all the votes on the whole table.
    truth: f64,
    /// Of the fixed design's interval, from its contexts alone.
    fixed_width: f64,
}

#[tokio::main]
pub async fn run() {
    let rows = match std::env::var_os("RATINGS").zip(std::env::var_os("JUDGES")) {
        Some((ratings, judges)) => enlarged(&recorded(ratings.as_ref(), judges.as_ref())),
        None => sampled_crowd::made_up_rows(TABLE_ROWS, 1),
    };
    let trials: u64 = std::env::var("TRIALS").map_or(100, |trials| trials.parse().unwrap());
    let contexts = rows.last().unwrap().cluster + 1;
    let fixed_contexts = FIXED_CONTEXTS.min(contexts / 10);
    let fixed_judgments = fixed_contexts * rows.iter().map(|row| row.votes.len()).sum::<usize>() / contexts;

    let labels: BTreeSet<&String> = rows.iter().flat_map(|row| &row.votes).collect();
    let is_scale = labels.iter().all(|label| label.parse::<f64>().is_ok());
    let targets: Vec<Target> = match is_scale {
        true => vec![Target::new(&rows, None, fixed_contexts)],
        false => labels.iter().map(|label| Target::new(&rows, Some(label), fixed_contexts)).collect(),
    };
    let width = targets.iter().map(|target| target.fixed_width).fold(0.0, f64::max);
    println!(
        "Fixed: {fixed_judgments} judgments on {fixed_contexts} contexts give an interval {width:.4} wide"
    );

    let tacit = Tacit::new().await;
    tacit.write("table.csv", sampled_crowd::table(&rows));
    let helped = width_with_models(&tacit, &rows, fixed_contexts, is_scale);
    let judgments = fixed_judgments as f64 * (helped / width).powi(2);
    println!("  With the models too: {helped:.4} wide, so about {judgments:.0} judgments for the same width");

    let labels = labels.into_iter().cloned().collect::<Vec<_>>().join(",");
    let form = if is_scale { "scale" } else { "choice" };
    let options =
        ["--table", "table.csv", "--form", form, "--labels", &labels, "--width", &width.to_string()];
    tacit.ok(&[&["study", "create", "trial"], &options[..]].concat());
    let server = TestServer::start(&tacit, &["serve"]);

    let mut results = Vec::new();
    for seed in 1..=trials {
        results.push(trial(&tacit, server.url(), &rows, seed).await);
    }
    print(&results, &targets, fixed_judgments);
}

/// The mean width that `tacit estimate` gives the fixed design, over ten parts of the table.
fn width_with_models(tacit: &Tacit, rows: &[RecordedRow], fixed_contexts: usize, is_scale: bool) -> f64 {
    let models = (0..rows[0].labels.len()).map(|model| format!(" --against-column judge_{model}"));
    let scale = if is_scale { "interval" } else { "nominal" };
    let command =
        format!("estimate votes.csv --against table.csv --scale {scale}{}", String::from_iter(models));

    let width = |part: usize| {
        let mut votes = "item,rater,label\n".to_owned();
        for (place, row) in rows.iter().enumerate().filter(|(_, row)| row.cluster / fixed_contexts == part) {
            votes.extend(
                row.votes.iter().zip(0..).map(|(vote, turn)| format!("r{place},p{place}-{turn},{vote}\n")),
            );
        }
        tacit.write("votes.csv", votes);
        let report = tacit.json(&Vec::from_iter(command.split(' ')));
        let figures = report["shares"].as_object().into_iter().flat_map(|shares| shares.values());
        let ends = figures.chain(report.get("mean")).map(|figure| &figure["intervals"]["estimate"]);
        ends.map(|ends| ends[1].as_f64().unwrap() - ends[0].as_f64().unwrap()).fold(0.0, f64::max)
    };
    (0..10).map(width).sum::<f64>() / 10.0
}

/// Gives the estimates at which the study stopped.
async fn trial(tacit: &Tacit, url: &str, rows: &[RecordedRow], seed: u64) -> Value {
    let name = format!("trial-{seed}");
    let study = tacit.read("trial.toml").replace("\"trial\"", &format!("\"{name}\""));
    let file = format!("{name}.toml");
    tacit.write(&file, study.replace("seed = 1\n", &format!("seed = {seed}\n")));
    tacit.ok(&["study", "publish", &file, "--yes"]);

    let links = vec![sampled_crowd::link(tacit, &name, "open", url); AT_ONCE];
    let crowd = SampledCrowd::new(rows, seed);
    crowd.work_through(&HttpClient::new(), &links).await;

    let mut sample = tacit.json(&["study", "status", &name])["cohorts"][0]["sample"].take();
    assert_eq!(sample["judgments"], crowd.given().values().sum::<usize>());
    assert_eq!(sample["state"], "narrow_enough");
    sample["estimates"][0]["width"] = sample["width"].take();
    sample["estimates"][0].take()
}

fn print(results: &[Value], targets: &[Target], fixed_judgments: usize) {
    let mean = |read: &dyn Fn(&Value) -> f64| results.iter().map(read).sum::<f64>() / results.len() as f64;
    let judgments = mean(&|result| result["judgments"].as_f64().unwrap());
    let most = results.iter().filter_map(|result| result["judgments"].as_u64()).max().unwrap();
    println!(
        "Sampled, {} studies: {judgments:.0} judgments on average ({:.1}% of the fixed design's), at most {most}; \
         interval {:.4} wide",
        results.len(),
        100.0 * judgments / fixed_judgments as f64,
        mean(&|result| result["width"].as_f64().unwrap())
    );

    for Target { label, truth, .. } in targets {
        let figure =
            |result: &Value| label.as_ref().map_or(&result["mean"], |it| &result["shares"][it]).clone();
        let covers = |result: &Value| {
            let [low, high] =
                [0, 1].map(|end| figure(result)["intervals"]["estimate"][end].as_f64().unwrap());
            f64::from((low..=high).contains(truth))
        };
        println!(
            "  {}: truth {truth:.4}, mean estimate {:.4}, covered {:.1}%",
            label.as_deref().unwrap_or("mean"),
            mean(&|result| figure(result)["estimate"].as_f64().unwrap()),
            100.0 * mean(&covers)
        );
    }
}

impl Target {
    fn new(rows: &[RecordedRow], label: Option<&String>, fixed_contexts: usize) -> Self {
        let value = |vote: &String| label.map_or_else(|| vote.parse().unwrap(), |it| f64::from(vote == it));
        let outcome = |row: &RecordedRow| row.votes.iter().map(value).sum::<f64>() / row.votes.len() as f64;
        let truth = rows.iter().map(outcome).sum::<f64>() / rows.len() as f64;

        let contexts: Vec<&[RecordedRow]> = rows.chunk_by(|a, b| a.cluster == b.cluster).collect();
        let deviation = |own: &&[RecordedRow]| own.iter().map(|row| outcome(row) - truth).sum::<f64>();
        let squares: f64 = contexts.iter().map(|own| deviation(own).powi(2)).sum();
        let of_table = squares.sqrt() / rows.len() as f64;
        let error = of_table * (contexts.len() as f64 / fixed_contexts as f64).sqrt();
        Self { label: label.cloned(), truth, fixed_width: 2.0 * 1.96 * error }
    }
}

fn read(path: &Path) -> Vec<CsvRow> {
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}

/// Each context's rows.
fn recorded(ratings: &Path, judges: &Path) -> Vec<Vec<RecordedRow>> {
    let files: BTreeSet<PathBuf> = match std::fs::read_dir(judges) {
        Ok(entries) => entries.map(|entry| entry.unwrap().path()).collect(),
        Err(_) => BTreeSet::from([judges.to_owned()]),
    };
    let mut labels: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for mut row in files.iter().flat_map(|file| read(file)) {
        labels.entry(row.remove("item").unwrap()).or_default().extend(row.into_values());
    }

    let mut contexts: BTreeMap<String, BTreeMap<String, RecordedRow>> = BTreeMap::new();
    for vote in read(ratings) {
        let item = &vote["item"];
        let rows = contexts.entry(vote.get("cluster").unwrap_or(item).clone()).or_default();
        let new = || RecordedRow { cluster: 0, labels: labels[item].clone(), votes: Vec::new() };
        rows.entry(item.clone()).or_insert_with(new).votes.push(vote["label"].clone());
    }
    contexts.into_values().map(|rows| rows.into_values().collect()).collect()
}

/// A large table, of contexts that are drawn from these with replacement.
fn enlarged(contexts: &[Vec<RecordedRow>]) -> Vec<RecordedRow> {
    let mut lot = ChaCha8Rng::seed_from_u64(1);
    let mut rows = Vec::new();
    for cluster in (0..).take(TABLE_ROWS) {
        if rows.len() < TABLE_ROWS {
            let drawn = &contexts[lot.next_u32() as usize % contexts.len()];
            rows.extend(drawn.iter().map(|row| RecordedRow { cluster, ..row.clone() }));
        }
    }
    rows
}
