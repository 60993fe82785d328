//! Means, shares and quantiles.

use crate::{Estimate, Undefined};

/// A 95% normal interval reaches this many standard errors each way.
#[doc(hidden)]
pub const Z_95: f64 = 1.959_963_984_540_054;

/// Two numbers that are this near, for their size, differ only by rounding error.
pub(crate) const ROUNDING: f64 = 1e-12;

/// The mean and the standard deviation of `values`, or a deviation of 1 if they do not vary. Sums of squares keep
/// their precision when the values are first put on this scale.
pub(crate) fn centre_and_spread(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let centre = mean(values.clone()).unwrap_or(0.0);
    let spread = mean(values.map(|value| (value - centre).powi(2))).unwrap_or(0.0).sqrt();
    (centre, if spread > ROUNDING * centre.abs() { spread } else { 1.0 })
}

/// The least and the greatest of `values`.
#[doc(hidden)]
pub fn extremes(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    values
        .into_iter()
        .map(|value| (value, value))
        .reduce(|(low, high), (value, _)| (low.min(value), high.max(value)))
}

/// The arithmetic mean.
#[doc(hidden)]
pub fn mean(values: impl IntoIterator<Item = f64>) -> Estimate {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    if count > 0.0 { Ok(sum / count) } else { Err(Undefined::NoData) }
}

/// `part` as a share of `whole`.
#[doc(hidden)]
pub fn share(part: usize, whole: usize) -> Estimate {
    if whole > 0 { Ok(part as f64 / whole as f64) } else { Err(Undefined::NoData) }
}

/// The middle value, or the mean of the middle two.
#[doc(hidden)]
pub fn median(values: impl IntoIterator<Item = f64>) -> Estimate {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    quantile(&values, 0.5)
}

/// The quantile of ascending values, interpolated linearly as in NumPy and R.
#[doc(hidden)]
pub fn quantile(sorted: &[f64], probability: f64) -> Estimate {
    let last = sorted.len().checked_sub(1).ok_or(Undefined::NoData)?;
    let position = probability.clamp(0.0, 1.0) * last as f64;
    let below = sorted[position.floor() as usize];
    let above = sorted[position.ceil() as usize];
    Ok(below + (above - below) * position.fract())
}
