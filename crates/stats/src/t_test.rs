//! Student's one-sample t-test.

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::Undefined;

/// The outcome of a one-sided t-test.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub struct TTest {
    pub t: f64,
    pub degrees_of_freedom: usize,
    pub p: f64,
}

/// A variance below this is rounding error in shares that are all the same.
const NO_VARIANCE: f64 = 1e-20;

impl TTest {
    /// Tests whether the mean of `values` is above 0.
    pub fn above_zero(values: &[f64]) -> Result<Self, Undefined> {
        let mean = crate::mean(values.iter().copied())?;
        Self::from_moments(values.len(), mean, values.iter().map(|value| (value - mean).powi(2)).sum())
    }

    /// The same, from the values' mean and the sum of their squared deviations from it.
    pub(super) fn from_moments(count: usize, mean: f64, squares: f64) -> Result<Self, Undefined> {
        let degrees_of_freedom = count.saturating_sub(1);
        let student =
            StudentsT::new(0.0, 1.0, degrees_of_freedom as f64).map_err(|_| Undefined::NoVariation)?;
        let variance = squares / degrees_of_freedom as f64;
        if variance < NO_VARIANCE {
            return Err(Undefined::NoVariation);
        }
        let t = mean / (variance / count as f64).sqrt();
        Ok(Self { t, degrees_of_freedom, p: student.sf(t) })
    }
}
