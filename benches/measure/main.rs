//! `cargo bench` measures everything, and `cargo bench -- NAME` one thing. `docs/performance.md` has the
//! method and the figures.
#![allow(clippy::unwrap_used)]

mod adaptive;
mod agree;
mod concurrency;
mod estimate;
mod large_inputs;
mod large_study;
mod rank;
mod reasoner;
mod sampled;
mod serving;
mod whole_process;
mod workbench;

fn main() {
    let benchmarks: &[(&str, fn())] = &[
        ("adaptive", adaptive::run),
        ("weighing", adaptive::weighing),
        ("agree", agree::run),
        ("many-models", agree::many_models),
        ("concurrency", concurrency::run),
        ("estimate", estimate::run),
        ("many-contexts", large_inputs::many_contexts),
        ("long-rows", large_inputs::long_rows),
        ("import", large_inputs::import),
        ("large-study", large_study::run),
        ("rank", rank::run),
        ("reasoner", reasoner::run),
        ("sampled", sampled::run),
        ("serving", serving::run),
        ("workbench", workbench::run),
    ];
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, run) in benchmarks {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            println!("== {name}");
            run();
        }
    }
}
