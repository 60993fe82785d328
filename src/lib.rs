//! Does this model read a text the way people do?
//!
//! Tacit generates items with a language model, puts them to people as questionnaires, and reports
//! how far the two agree. Most of it is used through the `tacit` binary; [`stats`], [`reasoner`]
//! and [`triplet`] also work alone. `docs/architecture.md` describes the crates behind this one.
#![warn(missing_docs)]

#[doc(hidden)]
pub mod cli;

#[doc(inline)]
pub use tacit_items::triplet;
#[doc(inline)]
pub use tacit_reasoner as reasoner;
#[doc(inline)]
pub use tacit_stats as stats;
