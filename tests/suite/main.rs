//! The product from outside: every test runs the real binary on a fresh database.
#![allow(clippy::unwrap_used)]

mod agree;
mod pipeline;
#[path = "../../src/store/scratch.rs"]
mod scratch;
mod tacit;
