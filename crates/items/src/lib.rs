//! What is judged: triplets, character graphs and rows, and people's decisions about graphs. There is no I/O here.

pub mod adjudication;
pub mod changes;
pub mod curation;
pub mod entailment;
pub mod extraction;
pub mod graph;
pub mod item_table;
pub mod reading;
pub mod retrieval;
#[warn(missing_docs)]
pub mod triplet;
pub mod verbaliser;
