//! Means, shares and quantiles.

use crate::{Estimate, Undefined};

/// A 95% normal interval reaches this many standard errors each way.
#[doc(hidden)]
pub const Z_95: f64 = 1.959_963_984_540_054;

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
