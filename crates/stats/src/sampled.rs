//! What people would say of a whole table, when models labelled all of it and people a random sample of its contexts.
//!
//! This is survey sampling's regression estimator. People's mean in the sample is moved by as much as the models'
//! answers there differ from their answers on the whole table. A poor model makes the interval no narrower, but does not
//! bias the estimate.
//!
//! ```
//! # mod tacit { pub use tacit_stats as stats; }
//! use tacit::stats::sampled::{Outcome, Regression, Sample};
//!
//! // A model says yes to half of 1,000 rows, and to 30 of the 40 that one person each has rated.
//! let contexts: Vec<u32> = (0..40).collect();
//! let sample = Sample::new(&contexts, (0..40).map(|row| (row, row as u32)), 1000);
//! let model: Vec<f64> = (0..40).map(|row| if row < 30 { 1.0 } else { -1.0 }).collect();
//! let votes: Vec<f64> = (0..40).map(|row| f64::from(row < 28)).collect();
//!
//! let share = Regression::fit(&sample, Outcome::Share, votes, &[&model]).of_table();
//! assert_eq!(share.people_only().value, Ok(0.7));
//! assert!((share.corrected().value? - 0.525).abs() < 0.001);
//! # Ok::<(), tacit::stats::Undefined>(())
//! ```

mod mean;
mod regression;
mod sample;
mod spread;
#[cfg(test)]
mod tests;
mod variance;

pub use mean::{Measured, Outcome, TableMean, unseen_errors};
pub use regression::{Group, Member, Regression};
pub use sample::Sample;
#[doc(hidden)]
pub use spread::Spread;
