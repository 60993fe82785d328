//! How well character graphs match gold ones, and how well models know the rules.
//!
//! `docs/reference/scoring.md` gives every definition.

mod character_matching;
mod comparison;
mod corpus;
mod counts;
mod evaluation;
#[cfg(test)]
pub mod fixture;
mod inputs;
pub mod logic;
mod pairing;
mod small_world;
mod system;
#[cfg(test)]
mod tests;

pub use self::comparison::{GraphComparison, MatchCriterion, MatchedClaim, compare};
pub use self::corpus::Genre;
pub use self::counts::{METRICS, MatchCounts, PrecisionRecall};
pub use self::evaluation::{Evaluation, evaluate};
pub use self::inputs::{GraphSource, ScoringSettings};
pub use self::small_world::RANDOM_GRAPHS;
pub use self::system::{Breakdown, SystemScores};
