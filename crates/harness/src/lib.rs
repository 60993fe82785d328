//! Runs the real `tacit` on a database of its own, and visits it as people do. For the suite and the benchmarks.
#![allow(clippy::unwrap_used, clippy::new_without_default)]

pub mod adaptive_crowd;
pub mod console_client;
pub mod crowd;
pub mod database;
pub mod process;
pub mod sampled_crowd;
pub mod script;
pub mod server;
pub mod tacit;
pub mod test_database;
pub mod visitor;
