//! Does this model read a text the way people do?
//!
//! Tacit generates items with a language model, puts them to people as questionnaires, and reports
//! how far the two agree. Most of it is used through the `tacit` binary; [`stats`] and [`triplet`]
//! also work alone. `docs/architecture.md` describes the layers below, whose imports point down.

// Entry
#[doc(hidden)]
pub mod cli;

// Workflows
mod pipeline;

// Adapters
mod assets;
mod llm;
mod report;
mod store;
mod tabular;

// Derived
mod analysis;
mod plot;

// Core
mod error;
mod extraction;
mod observations;
mod seeded;
pub mod stats;
pub mod triplet;
