//! `tacit agree` on generated tables of ratings: against one model, with intervals and by Dawid-Skene, and against
//! many. The 30 models are also reported on as a study.

use std::fmt::Write;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use tacit_harness::tacit::Tacit;

use crate::whole_process::ProcessCost;

const LABELS: [&str; 3] = ["yes", "no", "unclear"];
const VOTES: u32 = 10;
const RATERS: u32 = 2_000;
const ITEMS_PER_CLUSTER: u32 = 10;
/// Enough for four or five votes on each of 20,000 rows.
const PARTICIPANTS: u32 = 2_500;

#[tokio::main(flavor = "current_thread")]
pub async fn run() {
    println!("{VOTES} votes on each item from {RATERS} raters, {ITEMS_PER_CLUSTER} items in a cluster");
    for items in [10_000, 100_000] {
        let tacit = generate(items, ITEMS_PER_CLUSTER, 1).await;
        for options in ["--resamples 1000", "--resamples 0 --consensus dawid-skene"] {
            let arguments = format!("agree ratings.csv --against model0.csv --json {options}");
            let cost = ProcessCost::median(&tacit, &arguments);
            println!("{} ratings, {options}: {cost}", items * VOTES);
        }
    }
}

#[tokio::main(flavor = "current_thread")]
pub async fn many_models() {
    let each = |models: usize, option: &str| -> String {
        (0..models).map(|model| option.replace('#', &model.to_string())).collect()
    };
    let agree = |models: usize| format!("agree ratings.csv{}", each(models, " --against model#.csv"));

    let tacit = generate(100_000, 1, 8).await;
    let [one, eight] = [1, 8].map(|models| ProcessCost::median(&tacit, &(agree(models) + " --json")));
    println!("a million ratings without clusters, one model: {one}");
    println!("  eight models: {eight}, which is {:.1} times as long", eight.seconds / one.seconds);

    for in_cluster in [1, ITEMS_PER_CLUSTER] {
        let tacit = generate(20_000, in_cluster, 30).await;
        let cost = ProcessCost::median(&tacit, &(agree(30) + " --out report"));
        println!("20,000 rows, {in_cluster} in a cluster, 30 models, agree with a report's folder: {cost}");

        let create = format!("study create s --table table.csv{}", each(30, " --model model#"));
        for command in
            [&create, "study publish s.toml --yes", &format!("simulate s --participants {PARTICIPANTS}")]
        {
            tacit.ok(&Vec::from_iter(command.split(' ')));
        }
        println!("  as a study, report: {}", ProcessCost::median(&tacit, "report s --cohort open-rehearsal"));
    }
}

/// Raters name the true label for 40 to 90% of the items, a model for 70%, and otherwise they guess. Each model has a
/// file of its own, and a column in `table.csv`.
async fn generate(items: u32, in_cluster: u32, models: usize) -> Tacit {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut below = |bound: u32| random.next_u32() % bound;
    let cluster_cell = |cell: &str| if in_cluster > 1 { format!(",{cell}") } else { String::new() };
    let mut ratings = format!("item,rater,label{}\n", cluster_cell("cluster"));
    let mut table = format!("item,text{}", cluster_cell("cluster"));
    (0..models).for_each(|model| write!(table, ",model{model}").unwrap());
    let mut files = vec!["item,label\n".to_owned(); models];

    for item in 0..items {
        let (truth, first, stride) = (below(3), below(RATERS), 1 + below(RATERS / VOTES));
        let mut answer = |percent| LABELS[if below(100) < percent { truth } else { below(3) } as usize];
        let cluster = cluster_cell(&format!("text{}", item / in_cluster));
        for rater in (0..VOTES).map(|vote| (first + vote * stride) % RATERS) {
            writeln!(ratings, "item{item},rater{rater},{}{cluster}", answer(40 + rater % 51)).unwrap();
        }
        write!(table, "\nitem{item},This is sentence {item}.{cluster}").unwrap();
        for file in &mut files {
            let label = answer(70);
            writeln!(file, "item{item},{label}").unwrap();
            write!(table, ",{label}").unwrap();
        }
    }

    let tacit = Tacit::new().await;
    tacit.write("ratings.csv", ratings);
    tacit.write("table.csv", table);
    for (model, file) in files.into_iter().enumerate() {
        tacit.write(&format!("model{model}.csv"), file);
    }
    tacit
}
