//! `tacit estimate` and a sampled study, on a generated table of models' labels with people's votes on a sample of it.

use std::fmt::Write;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use tacit_harness::tacit::Tacit;

use crate::whole_process::ProcessCost;

const LABELS: [&str; 3] = ["negative", "neutral", "positive"];
const RATED: u32 = 2_000;
const ROWS_PER_CLUSTER: u32 = 4;
const ROWS_PER_RATER: u32 = 40;
const TOPICS: u32 = 20;
const WORDS_PER_TEXT: usize = 30;
const STUDY: [&str; 5] = [
    "study create s --table table.csv --model one --model two --model three --judgments 2000",
    "study publish s.toml --yes",
    "simulate s",
    "study status s",
    "report s --cohort open-rehearsal",
];

#[tokio::main(flavor = "current_thread")]
pub async fn run() {
    println!("3 models, {ROWS_PER_CLUSTER} systems, {TOPICS} topics, one vote on each of {RATED} rows");
    for rows in [20_000, 1_000_000] {
        let tacit = Tacit::new().await;
        let (table, votes) = generate(rows);
        tacit.write("table.csv", table);
        tacit.write("votes.csv", votes);
        let command = "estimate votes.csv --against table.csv --against-column one --against-column two \
                       --against-column three --system-column system --by topic --json";
        println!("{rows} rows, estimate: {}", ProcessCost::median(&tacit, command));

        for command in STUDY {
            let (cost, error) = ProcessCost::measure(&tacit, command);
            assert_eq!(error, None);
            println!("  {command}: {cost}");
        }
    }
}

/// Models and people each give a row's own label four times in five, and otherwise guess.
fn generate(rows: u32) -> (String, String) {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut below = |bound: u32| random.next_u32() % bound;
    let mut table = "item,cluster,system,topic,one,two,three,text\n".to_owned();
    let mut votes = "item,rater,label\n".to_owned();
    for row in 0..rows {
        let (own, topic) = (below(3), below(TOPICS));
        let [one, two, three, vote] =
            [(); 4].map(|()| LABELS[if below(5) > 0 { own } else { below(3) } as usize]);
        let (cluster, system) = (row / ROWS_PER_CLUSTER, row % ROWS_PER_CLUSTER);
        let text = [(); WORDS_PER_TEXT].map(|()| format!("w{}", below(10_000))).join(" ");
        writeln!(table, "i{row},c{cluster},s{system},t{topic},{one},{two},{three},{text}").unwrap();
        if row < RATED {
            writeln!(votes, "i{row},r{},{vote}", row / ROWS_PER_RATER).unwrap();
        }
    }
    (table, votes)
}
