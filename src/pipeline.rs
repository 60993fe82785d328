//! Model pipelines: from texts to the items that people judge.

mod run_file;

pub use run_file::{import, read_run};
