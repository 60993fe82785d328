//! Fleiss' kappa and Gwet's AC1, which differ only in what they take chance agreement to be.
//!
//! Both are in Gwet's form for unequal numbers of votes: pair agreement is the mean over the items with
//! two or more, and a label's share is the mean of its shares over all rated items.

use crate::statistic::{COEFFICIENT, beyond_chance, ratio, require_two_labels};
use crate::{Estimate, LeftOut, Ratings, Statistic, Tally, Undefined};

/// Fleiss' kappa: chance is the probability that two votes drawn from the labels' shares agree.
#[derive(Clone, Copy, Debug)]
pub struct FleissKappa<'a>(pub &'a Ratings);

/// Gwet's AC1, which stays high when raters agree and one label dominates. Its number of categories is
/// the number of labels that the raters used.
#[derive(Clone, Copy, Debug)]
pub struct GwetAc1<'a> {
    sums: FleissKappa<'a>,
    categories: usize,
}

impl Statistic for FleissKappa<'_> {
    fn items(&self) -> usize {
        self.0.items()
    }

    fn width(&self) -> usize {
        2 + self.0.labels()
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        add_tally(self.0.tally(item), sums);
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        let (observed, by_shares) = agreements(sums)?;
        beyond_chance(observed, by_shares)
    }

    fn bounds(&self) -> (f64, f64) {
        COEFFICIENT
    }

    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        if vote.rest.total >= 2 {
            add_tally(vote.rest, sums);
        }
    }
}

impl<'a> GwetAc1<'a> {
    /// Counts the labels that `ratings` uses.
    pub fn new(ratings: &'a Ratings) -> Self {
        let categories = ratings.label_totals().iter().filter(|&&total| total > 0).count();
        Self { sums: FleissKappa(ratings), categories }
    }
}

impl Statistic for GwetAc1<'_> {
    fn items(&self) -> usize {
        self.sums.items()
    }

    fn width(&self) -> usize {
        self.sums.width()
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        self.sums.add(item, sums);
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        let (observed, by_shares) = agreements(sums)?;
        beyond_chance(observed, (1.0 - by_shares) / (self.categories as f64 - 1.0))
    }

    fn bounds(&self) -> (f64, f64) {
        COEFFICIENT
    }

    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        self.sums.add_without(vote, sums);
    }
}

fn add_tally(tally: Tally, sums: &mut [f64]) {
    let votes = f64::from(tally.total);
    if tally.total >= 2 {
        sums[0] += tally.agreeing_pairs() / (votes * (votes - 1.0));
        sums[1] += 1.0;
    }
    for &(label, count) in tally.counts {
        sums[2 + usize::from(label)] += f64::from(count) / votes;
    }
}

/// The observed pair agreement, and the sum of the labels' squared shares.
fn agreements(sums: &[f64]) -> Result<(f64, f64), Undefined> {
    let observed = ratio(sums[0], sums[1], Undefined::NoItemRatedTwice)?;
    let shares = &sums[2..];
    require_two_labels(shares)?;
    let items: f64 = shares.iter().sum();
    Ok((observed, shares.iter().map(|share| (share / items).powi(2)).sum()))
}
