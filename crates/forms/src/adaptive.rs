//! Adaptive collection: how each item's votes stand, and the form that the next participant should get.

mod drawing;
mod refitting;
mod rounds;
mod sampled;
mod tally;
#[cfg(test)]
mod tests;
mod weighing;

pub use drawing::{FormLength, draw};
pub use refitting::{mark_weighed, refit};
pub use sampled::{FEWEST_RATERS, SampleCounts, WidthRule, drawn_items, follow_draw};
pub use tally::{
    CappedStoppingRule, ItemKey, ItemTally, SPARE_TURNS, SittingVotes, UNWEIGHED_TURN, VoteNeed,
};
pub use weighing::{is_for_reliability, weighed_measures};
