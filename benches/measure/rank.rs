//! `tacit rank` on generated pairwise votes.

use std::fmt::Write;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use tacit_harness::tacit::Tacit;

use crate::whole_process::ProcessCost;

const SYSTEMS: u32 = 100;
const RATERS: u32 = 2_000;
const VOTES_PER_QUESTION: u32 = 5;

#[tokio::main(flavor = "current_thread")]
pub async fn run() {
    println!("{SYSTEMS} systems, {RATERS} raters, {VOTES_PER_QUESTION} votes on each question");
    for votes in [100_000, 1_000_000] {
        let tacit = Tacit::new().await;
        tacit.write("votes.csv", generate(votes));
        println!("{votes} votes: {}", ProcessCost::median(&tacit, "rank votes.csv --json"));
    }
}

/// A tenth are ties. Otherwise the system with the higher number wins more often, by up to nine to one.
fn generate(votes: u32) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut below = |bound: u32| random.next_u32() % bound;
    let mut table = "question_id,model_a,model_b,winner,rater\n".to_owned();
    for vote in 0..votes {
        let first = below(SYSTEMS);
        let second = (first + 1 + below(SYSTEMS - 1)) % SYSTEMS;
        let winner = match below(10) {
            0 => "tie",
            _ if below(SYSTEMS * 5) < SYSTEMS * 5 / 2 + 2 * first - 2 * second => "model_a",
            _ => "model_b",
        };
        let (question, rater) = (vote / VOTES_PER_QUESTION, below(RATERS));
        writeln!(table, "q{question},system{first},system{second},{winner},rater{rater}").unwrap();
    }
    table
}
