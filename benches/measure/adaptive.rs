//! What adaptive collection saves on a live server, and what it does to the figures of a report.

use std::time::Instant;

use futures_util::future::join_all;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;
use tacit::stats::stopping::{self, Race, Rule};
use tacit::stats::{
    AltTest, FleissKappa, GwetAc1, HeldOut, Label, NominalAlpha, Pairs, Ratings, Statistic, Vote, consensus,
};
use tacit_harness::adaptive_crowd::{CAP, RecordedCrowd};
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HttpClient;
use tacit_harness::{adaptive_crowd as crowd, unequal_crowd};

const LIVE_ITEMS: usize = 800;
const ITEMS_PER_FORM: usize = 60;
const AT_ONCE: usize = 8;

const STUDIES: usize = 200;
const ITEMS: usize = 300;
const MODEL_IS_RIGHT: f64 = 0.8;
const FIGURES: [&str; 7] =
    ["MHA", "Fleiss' kappa", "alpha", "AC1", "majority agreement", "human ceiling", "advantage probability"];

pub fn run() {
    tokio::runtime::Runtime::new().unwrap().block_on(live());
    for cap in [10, CAP] {
        bias(cap);
    }
}

/// The same kind of crowd with and without weighing raters, on long forms and on short ones.
pub fn weighing() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    for (items, items_per_form) in
        [(LIVE_ITEMS, ITEMS_PER_FORM), (LIVE_ITEMS, 5), (10 * LIVE_ITEMS, ITEMS_PER_FORM)]
    {
        for weighs in [false, true] {
            let settings =
                format!("max_votes = 10, items_per_form = {items_per_form}, weigh_raters = {weighs}");
            runtime.block_on(with_unequal_raters(items, &settings));
        }
    }
}

async fn with_unequal_raters(items: usize, settings: &str) {
    let tacit = Tacit::new().await;
    RecordedCrowd::publish_study(&tacit, items, settings);
    let mut entries = unequal_crowd::settle(&tacit, AT_ONCE as u64, 1).await;
    entries.sort_unstable();
    let result = unequal_crowd::against_gold(&tacit);
    let figure = |key: &str| result[key].as_f64().unwrap();
    // A tie is a toss between two labels.
    let ties = figure("ties") / items as f64;
    println!(
        "{items} items, {settings}: {:.2} votes an item, {:.1}% right, alpha {:.3}; {} entries, median {:.0?}, slowest {:.0?}",
        figure("ratings") / items as f64,
        100.0 * (figure("gold_accuracy") * (1.0 - ties) + ties / 2.0),
        figure("krippendorff_alpha"),
        entries.len(),
        entries[entries.len() / 2],
        entries[entries.len() - 1]
    );
}

/// Two servers on one database. As soon as one participant finishes, another starts.
async fn live() {
    let (tacit, visitor) = (Tacit::new().await, HttpClient::new());
    let crowd = RecordedCrowd::publish(&tacit, LIVE_ITEMS, ITEMS_PER_FORM, 1);
    let servers = [(); 2].map(|()| TestServer::start(&tacit, &["serve"]));
    let links = servers.each_ref().map(|server| RecordedCrowd::link(&tacit, server.url()));
    let start = Instant::now();
    let lengths =
        join_all((0..AT_ONCE).map(|seat| keep_coming(&crowd, &visitor, &links[seat % 2]))).await.concat();
    let status = tacit.json(&["study", "status", "simulated"]);
    assert_eq!(status["cohorts"][0]["adaptive"]["settled"], LIVE_ITEMS);
    let full = lengths.iter().filter(|&&length| length == ITEMS_PER_FORM).count();
    println!(
        "{LIVE_ITEMS} items at a cap of {CAP}, {AT_ONCE} at once, in {:.0?}: {}",
        start.elapsed(),
        crowd.outcome(&tacit)
    );
    println!("{} participants, of whom {full} had a form of the full {ITEMS_PER_FORM} items", lengths.len());
}

/// Gives the length of each one's form.
async fn keep_coming(crowd: &RecordedCrowd, visitor: &HttpClient, link: &str) -> Vec<usize> {
    let mut lengths = Vec::new();
    while let Ok(page) = RecordedCrowd::enter(visitor, link).await {
        lengths.push(crowd.finish(visitor, page).await);
    }
    lengths
}

/// Means over many studies, each analysed as fixed forms and as an adaptive cohort would have collected it.
fn bias(cap: usize) {
    let (mut lot, rule) = (ChaCha8Rng::seed_from_u64(1), Rule::new(cap as u32));
    let plain = rule.clone().keeping_ties();
    let titles = [
        "fixed",
        "fixed, four votes",
        "stopped, all votes",
        "stopped, as reported",
        "the same, keeping ties",
    ];
    let (mut sums, mut moves) = ([[0.0; FIGURES.len()]; 5], [0.0; 2]);
    for _ in 0..STUDIES {
        let votes = crowd::sequences(ITEMS, &mut lot);
        let answer =
            |item: usize| Some(((item + usize::from(crowd::unit(&mut lot) > MODEL_IS_RIGHT)) % 3) as Label);
        let model: Vec<_> = (0..ITEMS).map(answer).collect();
        let [fixed, four] = [cap, 4].map(|votes_each| collected(&votes, |_| votes_each));
        let [stopped, kept] =
            [&rule, &plain].map(|rule| collected(&votes, |votes| needed(rule, &votes[..cap])));
        let first = |ratings: &Ratings| stopping::first_votes(ratings, |_| Some(0));
        let rows = [
            figures(&fixed, &fixed, &model),
            figures(&four, &four, &model),
            figures(&stopped, &stopped, &model),
            figures(&stopped, &first(&stopped), &model),
            figures(&kept, &first(&kept), &model),
        ];
        for (sum, figure) in sums.iter_mut().flatten().zip(rows.iter().flatten()) {
            *sum += figure / STUDIES as f64;
        }
        for (sum, row) in moves.iter_mut().zip(&rows[3..]) {
            *sum += 100.0 * (row[0] - rows[0][0]).abs() / STUDIES as f64;
        }
    }
    println!("\ncap {cap}, {STUDIES} studies of {ITEMS} items: {}", FIGURES.join(", "));
    for (title, means) in titles.iter().zip(sums) {
        println!("{title:24}{means:.3?}");
    }
    println!("a study's MHA moves by {:.2} points on average; keeping ties, by {:.2}", moves[0], moves[1]);
}

fn needed(rule: &Rule, votes: &[usize]) -> usize {
    let mut counts = [0; 3];
    let settles = |&vote: &usize| {
        counts[vote] += 1;
        rule.settles(Race::of(counts), votes.len() as u32)
    };
    votes.iter().position(settles).unwrap() + 1
}

fn collected(sequences: &[[usize; CAP]], length: impl Fn(&[usize]) -> usize) -> Ratings {
    let votes = sequences.iter().zip(0..).flat_map(|(votes, item)| {
        let taken = votes[..length(&votes[..])].iter().zip(0..);
        taken.map(move |(&label, rater)| (item, Vote { rater, label: label as Label }))
    });
    Ratings::new(sequences.len(), 3, votes.collect::<Vec<_>>().into_iter())
}

/// The consensus is that of `all`, and every other figure is made from `single`.
fn figures(all: &Ratings, single: &Ratings, model: &[Option<Label>]) -> [f64; FIGURES.len()] {
    [
        Pairs::new(3, model, &consensus::plurality(all)).agreement().estimate(),
        FleissKappa(single).estimate(),
        NominalAlpha(single).estimate(),
        GwetAc1::new(single).estimate(),
        single.mean_over_items(|tally| tally.top_share()).estimate(),
        HeldOut::people(single, |_| true).estimate(),
        AltTest::new(single, model, 0.1).map(|test| test.advantage_probability),
    ]
    .map(Result::unwrap)
}
