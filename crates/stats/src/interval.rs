//! From how much a figure varies over contexts and over people, to its 95% interval.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::Z_95;

/// A 95% interval. Serialised as `[low, high]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(into = "[f64; 2]")]
#[non_exhaustive]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// A figure's variance from two sources, each with its degrees of freedom.
#[derive(Clone, Copy, Debug, Default)]
#[doc(hidden)]
pub struct Variance {
    pub contexts: (f64, f64),
    pub people: (f64, f64),
}

/// Past this many degrees of freedom, Student's quantile is the normal one to four digits.
const AS_GOOD_AS_NORMAL: f64 = 10_000.0;

impl Interval {
    #[doc(hidden)]
    pub fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }

    /// The ends count as inside.
    pub fn contains(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// Wilson's interval for a share of `count` independent items.
    #[doc(hidden)]
    pub fn wilson(share: f64, count: f64) -> Self {
        Self::wilson_at(share, Z_95 * Z_95 / count)
    }

    /// Wilson's interval for a share, at the number of independent items that would give it this variance.
    pub(crate) fn of_share(share: f64, variance: Variance) -> Self {
        Self::wilson_at(share, variance.margin().powi(2) / (share * (1.0 - share)))
    }

    /// `pull` is the squared quantile over the number of items.
    pub(crate) fn wilson_at(share: f64, pull: f64) -> Self {
        let reach = (pull * share * (1.0 - share) + pull * pull / 4.0).sqrt();
        let end = |reach: f64| (share + pull / 2.0 + reach) / (1.0 + pull);
        Self::new(end(-reach), end(reach)).holding(share, (0.0, 1.0))
    }

    /// For a figure on which all `count` items agree: as many unseen items as Wilson's interval allows could lie at
    /// either bound. For a share of 0 or 1, this is Wilson's interval.
    pub(crate) fn without_variation(value: f64, count: usize, (low, high): (f64, f64)) -> Self {
        let unseen = Self::wilson(0.0, count as f64).high;
        let towards = |bound: f64| if bound.is_finite() { value + unseen * (bound - value) } else { value };
        Self::new(towards(low), towards(high)).holding(value, (low, high))
    }

    /// Cut at the `bounds`, and stretched to hold `value`.
    pub(crate) fn holding(self, value: f64, (low, high): (f64, f64)) -> Self {
        Self::new(self.low.max(low).min(value), self.high.min(high).max(value))
    }
}

impl From<Interval> for [f64; 2] {
    fn from(interval: Interval) -> Self {
        [interval.low, interval.high]
    }
}

impl Variance {
    pub fn total(self) -> f64 {
        self.contexts.0 + self.people.0
    }

    /// Half the width of a symmetric interval. Each part has Student's quantile for its own degrees of freedom
    /// (Banerjee 1961). Satterthwaite's pooled degrees trust a small part too much when it is known from three people.
    pub fn margin(self) -> f64 {
        let squared = |(variance, freedom): (f64, f64)| student_quantile(freedom).powi(2) * variance;
        (squared(self.contexts) + squared(self.people)).sqrt()
    }
}

fn student_quantile(freedom: f64) -> f64 {
    let student = StudentsT::new(0.0, 1.0, freedom.max(1.0)).ok().filter(|_| freedom < AS_GOOD_AS_NORMAL);
    student.map_or(Z_95, |student| student.inverse_cdf(0.975))
}
