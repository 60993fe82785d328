//! What is judged: triplets, character graphs and rows, and people's decisions about graphs. There is no I/O here.

pub mod adjudication;
pub mod attention;
pub mod curation;
pub mod entailment;
pub mod extraction;
pub mod graph;
pub mod item_table;
pub mod model_use;
pub mod retrieval;
pub mod run_diff;
pub mod stamps;
pub mod table_interpretation;
#[warn(missing_docs)]
pub mod triplet;
pub mod verbaliser;
