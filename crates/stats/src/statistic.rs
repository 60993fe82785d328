//! Figures that are functions of sums over items, which is what makes resampling cheap.

use crate::{Estimate, Undefined};

/// A figure computed from a few running sums, to which each item adds independently.
pub trait Statistic {
    /// The number of items.
    fn items(&self) -> usize;

    /// The number of sums.
    fn width(&self) -> usize;

    /// Adds one item's part to `sums`, whose length is [`Self::width`].
    fn add(&self, item: usize, sums: &mut [f64]);

    /// The figure for the items that were added to `sums`.
    fn value(&self, sums: &[f64]) -> Estimate;

    /// The figure for all items.
    fn estimate(&self) -> Estimate {
        let mut sums = vec![0.0; self.width()];
        for item in 0..self.items() {
            self.add(item, &mut sums);
        }
        self.value(&sums)
    }
}

/// The mean of a value that some items have.
#[derive(Clone, Debug)]
pub struct ItemMean {
    values: Vec<Option<f64>>,
    if_empty: Undefined,
}

impl ItemMean {
    /// From a value for each item, or `None` for one that does not count.
    pub fn new(values: Vec<Option<f64>>) -> Self {
        Self { values, if_empty: Undefined::NoData }
    }

    pub(super) fn or(self, if_empty: Undefined) -> Self {
        Self { if_empty, ..self }
    }
}

impl Statistic for ItemMean {
    fn items(&self) -> usize {
        self.values.len()
    }

    fn width(&self) -> usize {
        2
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        if let Some(value) = self.values[item] {
            sums[0] += value;
            sums[1] += 1.0;
        }
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        ratio(sums[0], sums[1], self.if_empty)
    }
}

/// The first statistic minus the second. They number their items alike, so resampling keeps them paired.
#[derive(Clone, Copy, Debug)]
pub struct Difference<A, B>(pub A, pub B);

impl<A: Statistic, B: Statistic> Statistic for Difference<A, B> {
    fn items(&self) -> usize {
        self.0.items().min(self.1.items())
    }

    fn width(&self) -> usize {
        self.0.width() + self.1.width()
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        let (first, second) = sums.split_at_mut(self.0.width());
        self.0.add(item, first);
        self.1.add(item, second);
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        let (first, second) = sums.split_at(self.0.width());
        Ok(self.0.value(first)? - self.1.value(second)?)
    }
}

pub(super) fn ratio(part: f64, whole: f64, if_empty: Undefined) -> Estimate {
    if whole > 0.0 { Ok(part / whole) } else { Err(if_empty) }
}

/// Agreement beyond chance, as a share of the most there could be.
pub(super) fn beyond_chance(observed: f64, chance: f64) -> Estimate {
    ratio(observed - chance, 1.0 - chance, Undefined::OneLabel)
}

/// Checked on the counts themselves: rounding can leave one label's chance agreement just short of 1.
pub(super) fn require_two_labels(totals: &[f64]) -> Result<(), Undefined> {
    if totals.iter().filter(|&&total| total > 0.0).count() >= 2 { Ok(()) } else { Err(Undefined::OneLabel) }
}
