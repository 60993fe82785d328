//! The product from outside: every test runs the real binary on a fresh database.
#![allow(clippy::unwrap_used)]

mod agree;
mod browser;
mod coding;
mod console;
mod import;
mod participant;
mod pipeline;
mod probe;
mod runs_console;
#[path = "../../src/store/scratch.rs"]
mod scratch;
mod server;
mod study;
mod tacit;
mod visitor;
