//! Use cases: each thing that a user can do, written once for the command line, the console and the API.

pub mod accounts;
mod assets;
#[cfg(test)]
mod fuzz;
pub mod jobs;
pub mod model_calls;
pub mod pipelines;
pub mod rating_files;
pub mod server;
pub mod studies;
pub mod workbench;
