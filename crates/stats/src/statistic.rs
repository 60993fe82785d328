//! Figures that are functions of sums over items, which is what makes resampling cheap.

use std::fmt;
use std::sync::Arc;

use crate::{Estimate, Label, Ratings, Tally, Undefined};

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

    /// The least and the most that the figure can be. Its interval stays between them.
    fn bounds(&self) -> (f64, f64) {
        UNBOUNDED
    }

    /// Adds an item's part as it would be without one of its votes, at the same weight. This is how an interval
    /// learns what the figure owes to who was asked, so a figure that rests on votes should give it.
    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        self.add(vote.item, sums);
    }

    /// Whether it matters to [`Self::add_without`] which of two equal votes is left out.
    #[doc(hidden)]
    fn tells_raters_apart(&self) -> bool {
        false
    }
}

pub(super) const UNBOUNDED: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);
#[doc(hidden)]
pub const SHARE: (f64, f64) = (0.0, 1.0);
pub(super) const COEFFICIENT: (f64, f64) = (-1.0, 1.0);

/// One vote, and what remains of its item without it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LeftOut<'a> {
    /// The item that the vote is on.
    pub item: usize,
    /// The vote's place among the item's.
    pub position: usize,
    /// The vote's label.
    pub label: Label,
    /// The other votes.
    pub rest: Tally<'a>,
    /// Their mean score, if there are any.
    pub rest_mean: Option<f64>,
    /// Their consensus, or all the labels that tie for it.
    pub leaders: &'a [Label],
}

impl LeftOut<'_> {
    /// Each label that leads, with its weight. A tie of two counts as half.
    pub fn weighted_leaders(&self) -> impl Iterator<Item = (Label, f64)> {
        // An even number of votes decides no better than one fewer, so leaving one out of an odd number shows too
        // little of what a vote does. This makes that good for the close items, which are those that matter.
        let parity = if self.rest.total.is_multiple_of(2) { self.weight() } else { 1.0 };
        let weight = parity / self.leaders.len() as f64;
        self.leaders.iter().map(move |&label| (label, weight))
    }

    /// `value` of the consensus, as [`ItemMean::recounted`] needs it.
    #[doc(hidden)]
    pub fn by_consensus(&self, value: impl Fn(Label) -> f64) -> f64 {
        self.weighted_leaders().map(|(label, weight)| weight * value(label)).sum()
    }

    /// What the other votes must weigh, for a sum over votes to be as large as with all.
    pub(super) fn weight(&self) -> f64 {
        f64::from(self.rest.total + 1) / f64::from(self.rest.total.max(1))
    }
}

type Recount = Arc<dyn Fn(&LeftOut) -> Option<f64> + Send + Sync>;

/// The mean of a value that some items have.
#[derive(Clone)]
pub struct ItemMean {
    values: Arc<Vec<Option<f64>>>,
    if_empty: Undefined,
    bounds: (f64, f64),
    recount: Option<Recount>,
}

impl ItemMean {
    /// From a value for each item, or `None` for one that does not count.
    pub fn new(values: Vec<Option<f64>>) -> Self {
        Self { values: Arc::new(values), if_empty: Undefined::NoData, bounds: UNBOUNDED, recount: None }
    }

    /// Says that every value lies between two bounds, such as 0 and 1 for a share.
    pub fn within(self, bounds: (f64, f64)) -> Self {
        Self { bounds, ..self }
    }

    /// Says what an item's value would be without one of its votes.
    #[doc(hidden)]
    pub fn recounted(self, recount: impl Fn(&LeftOut) -> Option<f64> + Send + Sync + 'static) -> Self {
        Self { recount: Some(Arc::new(recount)), ..self }
    }

    #[doc(hidden)]
    pub fn or(self, if_empty: Undefined) -> Self {
        Self { if_empty, ..self }
    }
}

impl fmt::Debug for ItemMean {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("ItemMean").field("values", &self.values).finish_non_exhaustive()
    }
}

impl Ratings {
    /// The mean of `value` over the items that have a vote.
    pub fn mean_over_items(&self, value: impl Fn(Tally) -> f64) -> ItemMean {
        let of_tally = |tally: Tally| (tally.total > 0).then(|| value(tally));

        // `value` cannot be kept, so what it gives without each label's vote is worked out now.
        let mut rest = Vec::new();
        let mut without = Vec::new();
        let mut starts = vec![0];
        for tally in self.tallies() {
            for &(label, _) in tally.counts {
                without.push((label, of_tally(tally.without(label, &mut rest))));
            }
            starts.push(without.len());
        }

        ItemMean::new(self.tallies().map(of_tally).collect()).recounted(move |vote| {
            let own = &without[starts[vote.item]..starts[vote.item + 1]];
            own.iter().find(|&&(label, _)| label == vote.label)?.1
        })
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
        add_to_mean(self.values[item], sums);
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        ratio(sums[0], sums[1], self.if_empty)
    }

    fn bounds(&self) -> (f64, f64) {
        self.bounds
    }

    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        add_to_mean(self.recount.as_ref().map_or(self.values[vote.item], |recount| recount(vote)), sums);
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

    fn bounds(&self) -> (f64, f64) {
        let (first, second) = (self.0.bounds(), self.1.bounds());
        (first.0 - second.1, first.1 - second.0)
    }

    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        let (first, second) = sums.split_at_mut(self.0.width());
        self.0.add_without(vote, first);
        self.1.add_without(vote, second);
    }

    fn tells_raters_apart(&self) -> bool {
        self.0.tells_raters_apart() || self.1.tells_raters_apart()
    }
}

/// To a total and a count.
pub(super) fn add_to_mean(value: Option<f64>, sums: &mut [f64]) {
    if let Some(value) = value {
        sums[0] += value;
        sums[1] += 1.0;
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
