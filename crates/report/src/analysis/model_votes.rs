//! What it would mean if some participants had let a model answer for them. Nothing here tells whether any did.

mod claims;
mod flagged;
#[cfg(test)]
mod tests;
mod tipping;

pub use claims::Finding;
pub use flagged::{FigureSubject, FlaggedFigure, WithoutFlagged};
pub use tipping::{MOST_PERCENT, Tipping, TippingOutcome};
