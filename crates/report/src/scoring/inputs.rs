//! What is scored, and with which settings.

use serde::Serialize;
use tacit_items::graph::Graph;
use tacit_items::model_use::ModelUse;

/// The graphs of one run, file or folder.
#[derive(Clone, Debug, Default)]
pub struct GraphSource {
    pub name: String,
    pub model: Option<String>,
    pub model_use: ModelUse,
    pub method: Option<String>,
    pub example: bool,
    pub graphs: Vec<Graph>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct ScoringSettings {
    pub resamples: usize,
    pub seed: u64,
}
