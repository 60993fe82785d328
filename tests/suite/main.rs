//! The product from outside: every test runs the real binary on a fresh database.
#![allow(clippy::unwrap_used)]

mod agree;
mod annotation;
mod browser;
mod bundle;
mod coding;
mod console;
mod import;
mod participant;
mod pipeline;
mod probe;
mod providers;
mod questionnaires;
mod reason;
mod relations;
mod resuming;
mod runs_console;
mod score;
#[path = "../../src/store/scratch.rs"]
mod scratch;
mod server;
mod sit;
mod study;
mod tacit;
mod visitor;
mod workbench;
