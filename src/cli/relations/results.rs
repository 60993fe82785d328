//! A relationship run as text for people, and as files.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::graph::GraphRun;
use crate::words::counted;

pub fn readable(run: &GraphRun) -> String {
    format!("Run \"{}\" by {}: {}.", run.name, run.model, counted(run.documents.len(), "document"))
}

pub fn next_step(run: &str) -> String {
    format!("Next, draw it: tacit run export {run} --out graph.svg")
}

/// Gives the files written.
pub fn write(run: &GraphRun, path: &Path) -> Result<Vec<PathBuf>> {
    let json = serde_json::to_string_pretty(run).map_err(Error::internal)?;
    std::fs::write(path, json + "\n").map_err(Error::at(path))?;
    Ok(vec![path.to_owned()])
}
