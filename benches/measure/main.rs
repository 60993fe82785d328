//! `cargo bench` measures everything, and `cargo bench -- NAME` one thing. `docs/performance.md` has the
//! method and the figures.
#![allow(clippy::unwrap_used)]

mod adaptive;
mod agree;
mod concurrency;
mod large_study;
mod reasoner;
mod serving;
mod whole_process;
mod workbench;

// The suite's way to run a server and to visit it.
#[path = "../../tests/suite/crowd.rs"]
mod crowd;
#[path = "../../tests/suite/database.rs"]
mod database;
#[allow(dead_code)]
#[path = "../../tests/suite/console/desk.rs"]
mod desk;
#[allow(dead_code)]
#[path = "../../tests/suite/process.rs"]
mod process;
#[allow(dead_code)]
#[path = "../../src/store/scratch.rs"]
mod scratch;
#[allow(dead_code)]
#[path = "../../tests/suite/server.rs"]
mod server;
#[allow(dead_code)]
#[path = "../../tests/suite/tacit.rs"]
mod tacit;
#[allow(dead_code)]
#[path = "../../tests/suite/visitor.rs"]
mod visitor;

fn main() {
    let benchmarks: &[(&str, fn())] = &[
        ("adaptive", adaptive::run),
        ("agree", agree::run),
        ("concurrency", concurrency::run),
        ("large-study", large_study::run),
        ("reasoner", reasoner::run),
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
