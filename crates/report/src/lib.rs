//! From answers to results, figures and pages.

pub mod analysis;
pub mod diagram;
pub mod graph_export;
pub mod plot;
pub mod render;
pub mod scoring;
pub mod sizing;
