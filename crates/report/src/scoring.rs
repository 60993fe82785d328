//! How well character graphs match gold ones, and how well models know the rules.
//!
//! `docs/scoring.md` gives every definition.

mod cast;
mod comparison;
mod corpus;
mod counts;
mod evaluation;
#[cfg(test)]
pub mod fixture;
pub mod logic;
mod pairing;
mod small_world;
mod system;
#[cfg(test)]
mod tests;

pub use self::cast::plain;
pub use self::comparison::{Comparison, Judged, Matching, compare};
pub use self::corpus::Genre;
pub use self::counts::{Counts, METRICS, Scores};
pub use self::evaluation::{Evaluation, Settings, Source, evaluate};
pub use self::small_world::RANDOM_GRAPHS;
pub use self::system::{Breakdown, System};
