//! Krippendorff's alpha for labels: one minus observed over expected disagreement, among items rated at least
//! twice.

use crate::statistic::{COEFFICIENT, require_two_labels};
use crate::{Estimate, LeftOut, Ratings, Statistic, Tally, Undefined};

/// Krippendorff's alpha where any two different labels are equally far apart.
#[derive(Clone, Copy, Debug)]
pub struct NominalAlpha<'a>(pub &'a Ratings);

/// Krippendorff's alpha for labels numbered in the order of their scale. Two labels are as far apart as
/// the number of votes that lie between them.
#[derive(Clone, Copy, Debug)]
pub struct OrdinalAlpha<'a>(pub &'a Ratings);

/// Krippendorff's alpha where each label stands for a set, with Passonneau's MASI distance between two sets.
#[derive(Clone, Debug)]
pub struct MasiAlpha<'a> {
    ratings: &'a Ratings,
    /// For each label, the labels whose sets meet its own, in ascending order, with one minus their distance.
    likenesses: Vec<Vec<(usize, f64)>>,
}

impl Statistic for NominalAlpha<'_> {
    fn items(&self) -> usize {
        self.0.items()
    }

    /// The disagreement, then each label's pairable votes.
    fn width(&self) -> usize {
        1 + self.0.labels()
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        add_disagreement(self.0.tally(item), 1.0, sums, Tally::agreeing_pairs);
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        from_disagreement(sums, |totals| totals.iter().map(|total| total * total).sum())
    }

    fn bounds(&self) -> (f64, f64) {
        COEFFICIENT
    }

    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        add_disagreement(vote.rest, vote.weight(), sums, Tally::agreeing_pairs);
    }
}

impl<'a> MasiAlpha<'a> {
    /// `sets` has, for each label, the numbers of its different members.
    pub fn new(ratings: &'a Ratings, sets: &[impl AsRef<[usize]>]) -> Self {
        let set = |label: usize| sets.get(label).map_or(&[][..], AsRef::as_ref);
        let alike = |own: usize| {
            let likenesses = (0..ratings.labels()).map(|other| (other, likeness(set(own), set(other))));
            likenesses.filter(|&(_, likeness)| likeness > 0.0).collect()
        };
        Self { ratings, likenesses: (0..ratings.labels()).map(alike).collect() }
    }

    /// The likeness of each ordered pair of different votes, summed.
    fn alike_pairs(&self, tally: Tally) -> f64 {
        let mut alike = -f64::from(tally.total);
        for &(own, own_count) in tally.counts {
            let row = &self.likenesses[usize::from(own)];
            for &(other, other_count) in tally.counts {
                let found = row.binary_search_by_key(&usize::from(other), |&(label, _)| label);
                alike += found.map_or(0.0, |at| row[at].1) * f64::from(own_count) * f64::from(other_count);
            }
        }
        alike
    }
}

/// Jaccard's index, less a third if one set holds the other, and less two thirds if they only overlap.
fn likeness(one: &[usize], other: &[usize]) -> f64 {
    let shared = one.iter().filter(|member| other.contains(member)).count();
    let either = one.len() + other.len() - shared;
    if shared == either {
        return 1.0;
    }
    let thirds = if shared == one.len().min(other.len()) { 2.0 } else { 1.0 };
    shared as f64 / either as f64 * thirds / 3.0
}

impl Statistic for MasiAlpha<'_> {
    fn items(&self) -> usize {
        self.ratings.items()
    }

    fn width(&self) -> usize {
        NominalAlpha(self.ratings).width()
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        add_disagreement(self.ratings.tally(item), 1.0, sums, |tally| self.alike_pairs(tally));
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        from_disagreement(sums, |totals| {
            let with_all = |row: &Vec<(usize, f64)>| -> f64 {
                row.iter().map(|&(other, likeness)| totals[other] * likeness).sum()
            };
            totals.iter().zip(&self.likenesses).map(|(total, row)| total * with_all(row)).sum()
        })
    }

    fn bounds(&self) -> (f64, f64) {
        COEFFICIENT
    }

    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        add_disagreement(vote.rest, vote.weight(), sums, |tally| self.alike_pairs(tally));
    }
}

fn add_disagreement<'a>(
    tally: Tally<'a>,
    weight: f64,
    sums: &mut [f64],
    alike_pairs: impl Fn(Tally<'a>) -> f64,
) {
    if tally.total >= 2 {
        let votes = f64::from(tally.total);
        sums[0] += weight * (votes - alike_pairs(tally) / (votes - 1.0));
        for &(label, count) in tally.counts {
            sums[1 + usize::from(label)] += weight * f64::from(count);
        }
    }
}

/// `alike_by_chance` sums the likeness of every vote to every vote, given each label's total.
fn from_disagreement(sums: &[f64], alike_by_chance: impl Fn(&[f64]) -> f64) -> Estimate {
    let totals = &sums[1..];
    let votes = pairable(totals)?;
    Ok(1.0 - (votes - 1.0) * sums[0] / (votes * votes - alike_by_chance(totals)))
}

impl OrdinalAlpha<'_> {
    fn add_tally(self, tally: Tally, weight: f64, sums: &mut [f64]) {
        let labels = self.0.labels();
        if tally.total < 2 {
            return;
        }
        for (position, &(low, low_count)) in tally.counts.iter().enumerate() {
            let low_weight = weight * f64::from(low_count);
            sums[usize::from(low)] += low_weight;
            for &(high, high_count) in &tally.counts[position + 1..] {
                sums[labels * (1 + usize::from(low)) + usize::from(high)] +=
                    low_weight * f64::from(high_count) / f64::from(tally.total - 1);
            }
        }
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
        self.add_tally(self.0.tally(item), 1.0, sums);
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

    fn bounds(&self) -> (f64, f64) {
        COEFFICIENT
    }

    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        self.add_tally(vote.rest, vote.weight(), sums);
    }
}

fn pairable(totals: &[f64]) -> Estimate {
    let votes: f64 = totals.iter().sum();
    if votes == 0.0 {
        return Err(Undefined::NoItemRatedTwice);
    }
    require_two_labels(totals).map(|()| votes)
}
