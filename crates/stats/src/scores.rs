//! Ratings on a scale: reliability among people, and a model's scores against people's mean.

mod ceiling;
mod pairs;
mod rank_correlation;
mod ranks;
mod reliability;
#[cfg(test)]
mod tests;

pub use ceiling::HeldOutScores;
pub use pairs::{MeanError, Pearson, ScorePairs};
pub use rank_correlation::{Kendall, Spearman};
pub use reliability::{Icc, IccForm, IntervalAlpha};
