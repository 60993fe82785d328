//! Krippendorff's alpha: one minus observed over expected disagreement, among items rated at least twice.

use crate::statistic::require_two_labels;
use crate::{Estimate, Ratings, Statistic, Undefined};

/// Krippendorff's alpha where any two different labels are equally far apart.
#[derive(Clone, Copy, Debug)]
pub struct NominalAlpha<'a>(pub &'a Ratings);

/// Krippendorff's alpha for labels numbered in the order of their scale. Two labels are as far apart as
/// the number of votes that lie between them.
#[derive(Clone, Copy, Debug)]
pub struct OrdinalAlpha<'a>(pub &'a Ratings);

impl Statistic for NominalAlpha<'_> {
    fn items(&self) -> usize {
        self.0.items()
    }

    /// The disagreement, then each label's pairable votes.
    fn width(&self) -> usize {
        1 + self.0.labels()
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        let tally = self.0.tally(item);
        if tally.total >= 2 {
            let votes = f64::from(tally.total);
            sums[0] += votes - tally.agreeing_pairs() / (votes - 1.0);
            for &(label, count) in tally.counts {
                sums[1 + usize::from(label)] += f64::from(count);
            }
        }
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        let totals = &sums[1..];
        let votes = pairable(totals)?;
        let expected: f64 = totals.iter().map(|total| total * (votes - total)).sum();
        Ok(1.0 - (votes - 1.0) * sums[0] / expected)
    }
}

impl Statistic for OrdinalAlpha<'_> {
    fn items(&self) -> usize {
        self.0.items()
    }

    /// Each label's pairable votes, then the coincidence matrix, filled above its diagonal.
    fn width(&self) -> usize {
        self.0.labels() * (1 + self.0.labels())
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        let tally = self.0.tally(item);
        let labels = self.0.labels();
        if tally.total < 2 {
            return;
        }
        for (position, &(low, low_count)) in tally.counts.iter().enumerate() {
            sums[usize::from(low)] += f64::from(low_count);
            for &(high, high_count) in &tally.counts[position + 1..] {
                sums[labels * (1 + usize::from(low)) + usize::from(high)] +=
                    f64::from(low_count) * f64::from(high_count) / f64::from(tally.total - 1);
            }
        }
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        let (totals, coincidences) = sums.split_at(self.0.labels());
        let votes = pairable(totals)?;
        let (mut observed, mut expected) = (0.0, 0.0);
        for low in 0..totals.len() {
            let mut between = totals[low] / 2.0;
            for high in low + 1..totals.len() {
                let distance = (between + totals[high] / 2.0).powi(2);
                observed += coincidences[low * totals.len() + high] * distance;
                expected += totals[low] * totals[high] * distance;
                between += totals[high];
            }
        }
        Ok(1.0 - (votes - 1.0) * observed / expected)
    }
}

fn pairable(totals: &[f64]) -> Estimate {
    let votes: f64 = totals.iter().sum();
    if votes == 0.0 {
        return Err(Undefined::NoItemRatedTwice);
    }
    require_two_labels(totals).map(|()| votes)
}
