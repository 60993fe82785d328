//! Agreement statistics for labels, scores and pairwise votes, with intervals that count both the texts and the
//! people as samples.
//!
//! Items, raters and labels are numbered from 0. [`Ratings`] holds people's votes. [`Pairs`] sets a model's labels
//! beside their consensus, [`ScorePairs`] sets its scores beside their mean, and [`Standings`] ranks the systems that
//! made the items. [`sampled`] estimates a whole table from votes on a sample of it.
//! A figure that the data cannot give is an [`Undefined`] that says why, never NaN or 0.
//! `docs/reference/statistics.md` gives every definition.
//!
//! ```
//! # mod tacit { pub use tacit_stats as stats; }
//! use tacit::stats::{Bootstrap, CohenKappa, FleissKappa, Pairs, Ratings, Statistic, consensus};
//!
//! // Four items, each judged 0 or 1 by three people.
//! let ratings = Ratings::from_rows(2, &[[0, 0, 0], [0, 0, 1], [1, 1, 1], [1, 1, 1]]);
//! assert!((FleissKappa(&ratings).estimate()? - 0.657).abs() < 0.001);
//!
//! let model = [Some(0), Some(1), Some(1), Some(1)];
//! let pairs = Pairs::new(2, &model, &consensus::plurality(&ratings));
//! assert_eq!(CohenKappa(&pairs).estimate(), Ok(0.5));
//!
//! // The first two items come from one text and the last two from another.
//! let bootstrap = Bootstrap::new(&[0, 0, 1, 1], 1000, 1).with_people(&ratings);
//! let intervals = bootstrap.intervals(&[&FleissKappa(&ratings), &CohenKappa(&pairs)]);
//! assert_eq!(intervals.len(), 2);
//! # Ok::<(), tacit::stats::Undefined>(())
//! ```
#![warn(missing_docs)]

mod alpha;
mod alt_test;
mod bootstrap;
mod ceiling;
mod classes;
mod clusters;
mod cohen;
pub mod consensus;
mod copies;
#[cfg(test)]
mod coverage;
mod dawid_skene;
mod descriptive;
mod draws;
mod fleiss;
mod interval;
mod k_means;
mod kinds;
mod majority;
mod marginals;
mod matrix;
mod pairs;
mod people;
mod principal;
mod ratings;
pub mod sampled;
mod scores;
mod standings;
mod statistic;
pub mod stopping;
mod strictness;
mod t_test;
#[cfg(test)]
mod tests;
mod undefined;

pub use alpha::{MasiAlpha, NominalAlpha, OrdinalAlpha};
pub use alt_test::AltTest;
pub use bootstrap::Bootstrap;
#[doc(hidden)]
pub use bootstrap::{ENOUGH_CLUSTERS, MOST_RESAMPLED};
pub use ceiling::HeldOut;
pub use classes::{ClassMeasure, ClassScore};
pub use cohen::{CohenKappa, WeightedKappa};
#[doc(hidden)]
pub use cohen::{kappa_band, kappa_standard_error};
pub use copies::Copies;
pub use dawid_skene::{DawidSkene, WeightedConsensus};
#[doc(hidden)]
pub use descriptive::{Z_95, extremes, mean, median, quantile, share};
#[doc(hidden)]
pub use draws::KeptDraws;
pub use fleiss::{FleissKappa, GwetAc1};
pub use interval::Interval;
#[doc(hidden)]
pub use interval::Variance;
#[doc(hidden)]
pub use k_means::Clustering;
#[doc(hidden)]
pub use kinds::Kinds;
#[doc(hidden)]
pub use majority::AgainstChance;
#[doc(hidden)]
pub use marginals::{ChiSquared, goodness_of_fit, stuart_maxwell};
pub use pairs::{Confusion, Pairs};
#[doc(hidden)]
pub use people::variance_of_one_person;
#[doc(hidden)]
pub use principal::{Plane, Standardiser};
pub use ratings::{Label, Ratings, Tally, Vote};
pub use scores::{
    HeldOutScores, Icc, IccForm, IntervalAlpha, Kendall, MeanError, Pearson, ScorePairs, Spearman,
};
pub use standings::{OrderAgreement, Standings, SystemVotes};
#[doc(hidden)]
pub use statistic::SHARE;
pub use statistic::{Difference, ItemMean, LeftOut, Statistic};
#[doc(hidden)]
pub use strictness::Strictness;
#[doc(hidden)]
pub use t_test::TTest;
pub use undefined::{Estimate, Undefined};
