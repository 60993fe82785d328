//! Adaptive collection: how each item's votes stand, and the form that the next participant should get.

mod drawing;
mod rounds;
mod tally;
#[cfg(test)]
mod tests;

pub use drawing::{Length, draw};
pub use tally::{Ballot, ItemKey, ItemTally, Judge, Need, SPARE_TURNS};
