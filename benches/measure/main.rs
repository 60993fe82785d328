//! `cargo bench` measures everything, and `cargo bench -- NAME` one thing. `docs/performance.md` has the
//! method and the figures.
#![allow(clippy::unwrap_used)]

mod concurrency;
mod reasoner;
mod workbench;

fn main() {
    let benchmarks: [(&str, fn()); 3] =
        [("concurrency", concurrency::run), ("reasoner", reasoner::run), ("workbench", workbench::run)];
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, run) in benchmarks {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            println!("== {name}");
            run();
        }
    }
}
