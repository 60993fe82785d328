//! `tacit agree` on a generated table of ratings and one model's labels: with intervals, and by Dawid-Skene.

use std::fmt::Write;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use tacit_harness::tacit::Tacit;

use crate::whole_process::ProcessCost;

const LABELS: [&str; 3] = ["yes", "no", "unclear"];
const VOTES: u32 = 10;
const RATERS: u32 = 2_000;
const ITEMS_PER_CLUSTER: u32 = 10;

#[tokio::main(flavor = "current_thread")]
pub async fn run() {
    println!("{VOTES} votes on each item from {RATERS} raters, {ITEMS_PER_CLUSTER} items in a cluster");
    for items in [10_000, 100_000] {
        let tacit = Tacit::new().await;
        generate(&tacit, items);
        for options in ["--resamples 1000", "--resamples 0 --consensus dawid-skene"] {
            let arguments = format!("agree ratings.csv --against model.csv --json {options}");
            let cost = ProcessCost::median(&tacit, &arguments);
            println!("{} ratings, {options}: {cost}", items * VOTES);
        }
    }
}

/// Raters name the true label for 40 to 90% of the items, the model for 70%, and otherwise they guess.
fn generate(tacit: &Tacit, items: u32) {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut below = |bound: u32| random.next_u32() % bound;
    let (mut ratings, mut model) = ("item,rater,label,cluster\n".to_owned(), "item,label\n".to_owned());
    for item in 0..items {
        let (truth, first, stride) = (below(3), below(RATERS), 1 + below(RATERS / VOTES));
        let mut answer = |percent| LABELS[if below(100) < percent { truth } else { below(3) } as usize];
        for rater in (0..VOTES).map(|vote| (first + vote * stride) % RATERS) {
            let (label, cluster) = (answer(40 + rater % 51), item / ITEMS_PER_CLUSTER);
            writeln!(ratings, "item{item},rater{rater},{label},text{cluster}").unwrap();
        }
        writeln!(model, "item{item},{}", answer(70)).unwrap();
    }
    tacit.write("ratings.csv", ratings);
    tacit.write("model.csv", model);
}
