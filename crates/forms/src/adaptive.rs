//! Adaptive collection: how each item's votes stand, and the form that the next participant should get.

mod drawing;
mod rounds;
mod sampled;
mod tally;
#[cfg(test)]
mod tests;

pub use drawing::{FormLength, draw};
pub use sampled::{SampleCounts, WidthRule, drawn_items, follow_draw};
pub use tally::{CappedStoppingRule, ItemKey, ItemTally, SPARE_TURNS, SittingVotes, VoteNeed};
