//! Does this model read a text the way people do?
//!
//! Tacit generates items with a language model, puts them to people as questionnaires, and reports
//! how far the two agree. Most of it is used through the `tacit` binary; [`stats`], [`reasoner`]
//! and [`triplet`] also work alone. `docs/architecture.md` describes the layers below, whose imports
//! point down.
#![warn(missing_docs, unnameable_types)]

// Entry
#[doc(hidden)]
pub mod cli;
mod web;

// Workflows
mod accounts;
mod annotation;
mod asking;
mod backup;
mod bundle;
mod coding;
mod doctor;
mod embedding;
mod importing;
mod jobs;
mod pipeline;
mod probe;
mod rule_tasks;
mod sit;
mod study;
mod workbench;

// Adapters
mod assets;
mod background;
mod config;
mod graph_file;
mod llm;
mod nli;
mod out_file;
mod partial_file;
mod private_file;
mod released_rules;
mod report;
mod secret;
mod stop;
mod store;
mod survey;
mod tabular;

// Derived
mod adaptive;
mod adjudication;
mod analysis;
mod changes;
mod compose;
mod diagram;
mod plot;
mod scoring;
mod sizing;

// Core
mod codes;
mod curation;
mod definition;
mod digest;
mod doubt;
mod entailment;
mod error;
mod extraction;
mod form;
mod graph;
mod item_table;
mod json_text;
mod line_changes;
mod lineage;
mod model_cohort;
mod names;
mod observations;
mod personal_details;
mod reading;
pub mod reasoner;
mod retrieval;
mod seeded;
mod sitting;
mod spelling;
pub mod stats;
mod toml_file;
pub mod triplet;
mod verbaliser;
mod words;

#[cfg(test)]
mod fuzz;
#[cfg(test)]
mod layers;
