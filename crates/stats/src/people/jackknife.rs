//! The people's part of the variance of any [`Statistic`].

use super::People;
use crate::clusters::{ClusterSums, Clusters};
use crate::consensus::{EVEN, poles};
use crate::{Label, LeftOut, Statistic, Tally};

/// A statistic, and how its figure changes with each of its sums.
pub(crate) struct Linearised<'a> {
    pub statistic: &'a dyn Statistic,
    pub slopes: Vec<f64>,
}

/// The share of a sum by which it is nudged to find a slope.
const NUDGE: f64 = 1e-7;

impl<'a> Linearised<'a> {
    /// `index` is the statistic's place among those of `sums`.
    pub fn new(statistic: &'a dyn Statistic, sums: &ClusterSums, index: usize) -> Self {
        let (mut totals, sizes) = sums.totals(index);
        let value = statistic.value(&totals);
        let slope = |column: usize| {
            let total = totals[column];
            let step = NUDGE * if sizes[column] > 0.0 { sizes[column] } else { 1.0 };
            totals[column] += step;
            let nudged = statistic.value(&totals);
            totals[column] = total;
            nudged.ok().zip(value.ok()).map_or(0.0, |(nudged, value)| (nudged - value) / step)
        };
        Self { statistic, slopes: (0..sizes.len()).map(slope).collect() }
    }

    /// How far the sums that `add` makes move the figure, or `None` if it makes none. `zeros` is left as it was.
    fn influence(&self, zeros: &mut [f64], add: impl FnOnce(&mut [f64])) -> Option<f64> {
        let sums = &mut zeros[..self.slopes.len()];
        add(sums);
        let mut influence = 0.0;
        let mut has_added = false;
        for (sum, slope) in sums.iter_mut().zip(&self.slopes) {
            has_added |= *sum != 0.0;
            influence += std::mem::take(sum) * slope;
        }
        has_added.then_some(influence)
    }
}

/// Buffers that serve one item after another.
struct Jackknife<'a> {
    people: &'a People<'a>,
    figures: &'a [Linearised<'a>],
    polarity: Option<&'a [f64]>,
    /// Whether votes with one label must still be left out one by one.
    is_by_vote: bool,
    zeros: Vec<f64>,
    rest: Vec<(Label, u32)>,
    leaders: Vec<Label>,
    /// For each of the item's votes, its row in `shifts`. Equal votes share one.
    row_of_vote: Vec<usize>,
    row_of_label: Vec<Option<usize>>,
    /// How many votes each row stands for.
    row_sizes: Vec<f64>,
    /// A row has, for each figure, how far it moves when a vote is left out.
    shifts: Vec<f64>,
    /// For each figure, whether the item counts in it without some vote.
    survives: Vec<bool>,
}

impl People<'_> {
    /// For each figure. `polarity` has each label's score, if that rule gives the consensus.
    pub fn variances(
        &self,
        clusters: &Clusters,
        figures: &[Linearised],
        polarity: Option<&[f64]>,
    ) -> Vec<f64> {
        let count = figures.len();
        let mut variances = vec![0.0; count];
        if self.freedom == 0.0 || count == 0 {
            return variances;
        }

        let mut jackknife = Jackknife::new(self, figures, polarity);
        let mut overall = vec![0.0; self.weights.len() * count];
        let mut in_cluster = overall.clone();
        let mut raters = Vec::new();
        for items in clusters.iter() {
            for &item in items.iter().filter(|&&item| item < self.ratings.items()) {
                jackknife.leave_out_each(item);
                for (vote, &row) in self.ratings.votes(item).iter().zip(&jackknife.row_of_vote) {
                    let own = &mut in_cluster[vote.rater as usize * count..][..count];
                    own.iter_mut()
                        .zip(&jackknife.shifts[row * count..])
                        .for_each(|(sum, shift)| *sum += shift);
                    raters.push(vote.rater as usize);
                }
            }

            // This cluster's shifts, times those of the same person in all the clusters before it.
            for rater in raters.drain(..) {
                let own = in_cluster[rater * count..].iter_mut().zip(&mut overall[rater * count..]);
                for (variance, (here, before)) in variances.iter_mut().zip(own) {
                    *variance += 2.0 * self.weights[rater] * *here * *before;
                    *before += std::mem::take(here);
                }
            }
        }
        variances.into_iter().map(|variance| variance.max(0.0)).collect()
    }
}

impl<'a> Jackknife<'a> {
    fn new(people: &'a People, figures: &'a [Linearised], polarity: Option<&'a [f64]>) -> Self {
        Self {
            people,
            figures,
            polarity,
            is_by_vote: people.ratings.is_continuous()
                || figures.iter().any(|figure| figure.statistic.tells_raters_apart()),
            zeros: vec![0.0; figures.iter().map(|figure| figure.slopes.len()).max().unwrap_or(0)],
            rest: Vec::new(),
            leaders: Vec::new(),
            row_of_vote: Vec::new(),
            row_of_label: vec![None; people.ratings.labels()],
            row_sizes: Vec::new(),
            shifts: Vec::new(),
            survives: vec![false; figures.len()],
        }
    }

    /// Fills `row_of_vote` and `shifts`.
    fn leave_out_each(&mut self, item: usize) {
        let ratings = self.people.ratings;
        let votes = ratings.votes(item);
        self.row_of_vote.clear();
        self.row_sizes.clear();
        self.shifts.clear();
        self.survives.fill(false);
        votes.iter().for_each(|vote| self.row_of_label[usize::from(vote.label)] = None);

        let total: f64 = ratings.scores(item).sum();
        for (position, (vote, score)) in votes.iter().zip(ratings.scores(item)).enumerate() {
            let first_row = self.row_of_label[usize::from(vote.label)];
            let row = first_row.filter(|_| !self.is_by_vote).unwrap_or(self.row_sizes.len());
            if row == self.row_sizes.len() {
                let rest_mean = (votes.len() > 1).then(|| (total - score) / (votes.len() - 1) as f64);
                self.add_row(item, position, rest_mean, first_row);
                self.row_of_label[usize::from(vote.label)] = Some(row);
            }
            self.row_sizes[row] += 1.0;
            self.row_of_vote.push(row);
        }
        self.centre(item);
    }

    /// `twin` is an earlier row of a vote with the same label.
    fn add_row(&mut self, item: usize, position: usize, rest_mean: Option<f64>, twin: Option<usize>) {
        let ratings = self.people.ratings;
        let label = ratings.votes(item)[position].label;
        let rest = ratings.tally(item).without(label, &mut self.rest);
        find_leaders(rest, self.polarity, &mut self.leaders);
        let vote = LeftOut { item, position, label, rest, rest_mean, leaders: &self.leaders };

        let twin = twin.filter(|_| !ratings.is_continuous());
        for (index, figure) in self.figures.iter().enumerate() {
            let shift = match twin {
                Some(row) if !figure.statistic.tells_raters_apart() => {
                    self.shifts[row * self.figures.len() + index]
                }
                _ if rest.total == 0 || item >= figure.statistic.items() => 0.0,
                _ => {
                    let influence =
                        figure.influence(&mut self.zeros, |sums| figure.statistic.add_without(&vote, sums));
                    self.survives[index] |= influence.is_some();
                    influence.unwrap_or(0.0)
                }
            };
            self.shifts.push(shift);
        }
        self.row_sizes.push(0.0);
    }

    /// Measures each shift from the item's mean shift. If the item cannot spare a vote, it is all its raters' doing.
    fn centre(&mut self, item: usize) {
        let votes = self.people.ratings.votes(item);
        let count = self.figures.len();
        for (index, figure) in self.figures.iter().enumerate().filter(|_| !votes.is_empty()) {
            let offset = if self.survives[index] {
                let shifts = self.shifts[index..].iter().step_by(count).zip(&self.row_sizes);
                -shifts.map(|(shift, size)| shift * size).sum::<f64>() / votes.len() as f64
            } else if item < figure.statistic.items() {
                let influence = figure.influence(&mut self.zeros, |sums| figure.statistic.add(item, sums));
                match votes {
                    [only] => self.people.of_only_vote(only.rater, influence.unwrap_or(0.0)),
                    _ => -influence.unwrap_or(0.0),
                }
            } else {
                0.0
            };
            self.shifts[index..].iter_mut().step_by(count).for_each(|shift| *shift += offset);
        }
    }
}

fn find_leaders(tally: Tally, polarity: Option<&[f64]>, leaders: &mut Vec<Label>) {
    leaders.clear();
    match polarity.and_then(|scores| Some((tally.mean_score(scores), poles(scores)?))) {
        Some((mean, (against, in_favour))) => {
            leaders.extend((mean <= EVEN).then_some(against));
            leaders.extend((mean >= -EVEN).then_some(in_favour));
        }
        None => {
            let top = tally.top_count();
            leaders.extend(tally.counts.iter().filter(|&&(_, count)| count == top).map(|&(label, _)| label));
        }
    }
}
