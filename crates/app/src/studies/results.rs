//! What comes of the answers: reports, exports, codes and bundles.

pub mod bundle;
pub mod coding;
pub mod downloads;
pub mod export;
pub(crate) mod logic_changes;
pub mod observing;
pub mod piloting;
pub mod probe;
pub mod reporting;
