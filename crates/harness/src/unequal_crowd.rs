//! The study of [`RecordedCrowd`], sat by people who differ in how often they are right.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use serde_json::Value;

use crate::adaptive_crowd::{LABELS, RecordedCrowd, unit};
use crate::server::TestServer;
use crate::tacit::Tacit;
use crate::visitor::HttpClient;

/// Sits the published study through two servers until it has all it needs. Gives how long each entry took.
pub async fn settle(tacit: &Tacit, at_once: u64, seed: u64) -> Vec<Duration> {
    let visitor = HttpClient::new();
    let servers = [(); 2].map(|()| TestServer::start(tacit, &["serve"]));
    let links = servers.each_ref().map(|server| RecordedCrowd::link(tacit, server.url()));
    let seat = |seat: u64| {
        keep_coming(&visitor, &links[seat as usize % 2], ChaCha8Rng::seed_from_u64(seed * at_once + seat))
    };
    join_all((0..at_once).map(seat)).await.concat()
}

/// One in four is right on 35 to 60% of the items, and the others on 75 to 95%. All pass the checks.
async fn keep_coming(visitor: &HttpClient, link: &str, mut lot: ChaCha8Rng) -> Vec<Duration> {
    let mut entries = Vec::new();
    loop {
        let start = Instant::now();
        let Ok(page) = RecordedCrowd::enter(visitor, link).await else { return entries };
        entries.push(start.elapsed());

        let skill =
            if unit(&mut lot) < 0.25 { 0.35 + 0.25 * unit(&mut lot) } else { 0.75 + 0.2 * unit(&mut lot) };
        let vote = |item: usize| {
            let slip = if unit(&mut lot) < skill { 0 } else { 1 + lot.next_u32() as usize % 2 };
            LABELS[(item + slip) % 3]
        };
        RecordedCrowd::finish_with(visitor, page, vote).await;
    }
}

/// What `tacit agree` makes of the study's export, against the true labels.
pub fn against_gold(tacit: &Tacit) -> Value {
    let export = tacit.ok(&["export", "simulated"]);
    let mut gold = std::collections::BTreeSet::new();
    for row in csv::Reader::from_reader(export.as_bytes()).records() {
        let row = row.unwrap();
        if &row[3] == "classification" {
            gold.insert(format!("{},{}\n", &row[4], LABELS[RecordedCrowd::number(&row[4]) % 3]));
        }
    }
    tacit.write("export.csv", &export);
    tacit.write("gold.csv", format!("item,label\n{}", String::from_iter(gold)));
    tacit.json(&["agree", "export.csv", "--gold", "gold.csv", "--resamples", "0"])
}
