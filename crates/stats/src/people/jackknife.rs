//! The people's part of the variance of any [`Statistic`].

use super::People;
use crate::clusters::{ClusterSums, Clusters};
use crate::consensus::{EVEN, poles};
use crate::{Kinds, Label, LeftOut, Statistic, Tally, Vote};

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

/// So many figures share a pass over the votes.
const MOST_IN_PASS: usize = 12;

/// Buffers that serve one item after another.
struct Jackknife<'a> {
    people: &'a People<'a>,
    figures: &'a [Linearised<'a>],
    polarity: Option<&'a [f64]>,
    /// Whether votes with one label must still be left out one by one.
    is_by_vote: bool,
    /// Of a row of `shifts`, which may have room for more figures than there are.
    width: usize,
    zeros: Vec<f64>,
    rest: Vec<(Label, u32)>,
    leaders: Vec<Label>,
    /// A row for each of the item's votes if it `is_by_vote`, and otherwise for each label in its tally. A row has,
    /// for each figure, how far it moves when such a vote is left out.
    shifts: Vec<f64>,
    /// Of each label, the item's first vote.
    first_of_label: Vec<usize>,
    /// How many votes each row stands for.
    row_sizes: Vec<f64>,
    /// For each figure, whether the item counts in it without some vote.
    survives: Vec<bool>,
}

/// One person's shifts in each figure, summed.
#[derive(Clone, Copy)]
struct Leaning<const N: usize> {
    so_far: [f64; N],
    before_cluster: [f64; N],
    /// That of their latest vote.
    cluster: u32,
    weight: f64,
}

impl People<'_> {
    /// For each figure. `polarity` has each label's score, if that rule gives the consensus.
    pub fn variances(
        &self,
        clusters: &Clusters,
        kinds: &Kinds,
        figures: &[Linearised],
        polarity: Option<&[f64]>,
    ) -> Vec<f64> {
        if self.freedom == 0.0 {
            return vec![0.0; figures.len()];
        }
        // A length known at compile time keeps a vote's arithmetic in vector registers.
        let of_some = |figures: &[Linearised]| match figures.len() {
            ..=2 => self.in_one_pass::<2>(clusters, kinds, figures, polarity),
            3..=6 => self.in_one_pass::<6>(clusters, kinds, figures, polarity),
            7..=8 => self.in_one_pass::<8>(clusters, kinds, figures, polarity),
            _ => self.in_one_pass::<MOST_IN_PASS>(clusters, kinds, figures, polarity),
        };
        figures.chunks(MOST_IN_PASS).flat_map(of_some).collect()
    }

    /// For up to `N` figures.
    fn in_one_pass<const N: usize>(
        &self,
        clusters: &Clusters,
        kinds: &Kinds,
        figures: &[Linearised],
        polarity: Option<&[f64]>,
    ) -> Vec<f64> {
        let mut jackknife = Jackknife::new(self, figures, polarity, N);
        let is_by_vote = jackknife.is_by_vote;
        let mut shifts_of_kind = vec![None; kinds.count()];
        let mut row_of_label = vec![0; self.ratings.labels()];
        let unseen = |&weight| Leaning { so_far: [0.0; N], before_cluster: [0.0; N], cluster: 0, weight };
        let mut leanings = Vec::from_iter(self.weights.iter().map(unseen));
        let mut halves = [0.0; N];

        for &item in clusters.items.iter().filter(|&&item| item < self.ratings.items()) {
            let votes = self.ratings.votes(item);
            // What an only vote does depends on who gave it.
            let shifts: &[f64] = match kinds.of(item).filter(|_| !is_by_vote && votes.len() > 1) {
                Some(kind) => {
                    shifts_of_kind[kind].get_or_insert_with(|| jackknife.leave_out_each(item).to_vec())
                }
                None => jackknife.leave_out_each(item),
            };
            for (row, &(label, _)) in self.ratings.tally(item).counts.iter().enumerate() {
                row_of_label[usize::from(label)] = row;
            }
            let rows = (!is_by_vote).then_some(&row_of_label[..]);
            add_votes(votes, clusters.of_item[item], shifts.as_chunks().0, rows, &mut leanings, &mut halves);
        }
        halves[..figures.len()].iter().map(|half| (2.0 * half).max(0.0)).collect()
    }
}

/// Adds to `products` each vote's shifts, times those of the same person in all the clusters before this one.
/// Without `row_of_label`, each vote has a row of its own.
#[inline(never)]
fn add_votes<const N: usize>(
    votes: &[Vote],
    cluster: u32,
    shifts: &[[f64; N]],
    row_of_label: Option<&[usize]>,
    leanings: &mut [Leaning<N>],
    products: &mut [f64; N],
) {
    let mut sums = *products;
    for (position, vote) in votes.iter().enumerate() {
        let shifts = &shifts[row_of_label.map_or(position, |rows| rows[usize::from(vote.label)])];
        let leaning = &mut leanings[vote.rater as usize];
        if std::mem::replace(&mut leaning.cluster, cluster) != cluster {
            leaning.before_cluster = leaning.so_far;
        }
        for figure in 0..N {
            sums[figure] += leaning.weight * shifts[figure] * leaning.before_cluster[figure];
            leaning.so_far[figure] += shifts[figure];
        }
    }
    *products = sums;
}

impl<'a> Jackknife<'a> {
    fn new(people: &'a People, figures: &'a [Linearised], polarity: Option<&'a [f64]>, width: usize) -> Self {
        Self {
            people,
            figures,
            polarity,
            is_by_vote: people.ratings.is_continuous()
                || figures.iter().any(|figure| figure.statistic.tells_raters_apart()),
            width,
            zeros: vec![0.0; figures.iter().map(|figure| figure.slopes.len()).max().unwrap_or(0)],
            rest: Vec::new(),
            leaders: Vec::new(),
            first_of_label: vec![0; people.ratings.labels()],
            row_sizes: Vec::new(),
            shifts: Vec::new(),
            survives: vec![false; figures.len()],
        }
    }

    /// Fills `shifts`, and gives them.
    fn leave_out_each(&mut self, item: usize) -> &[f64] {
        let ratings = self.people.ratings;
        let votes = ratings.votes(item);
        self.row_sizes.clear();
        self.shifts.clear();
        self.survives.fill(false);
        for (position, vote) in votes.iter().enumerate().rev() {
            self.first_of_label[usize::from(vote.label)] = position;
        }

        let total: f64 = ratings.scores(item).sum();
        let rest_mean = |position: usize| {
            let score = ratings.score_of(ratings.first_vote(item) + position);
            (votes.len() > 1).then(|| (total - score) / (votes.len() - 1) as f64)
        };
        if self.is_by_vote {
            for (position, vote) in votes.iter().enumerate() {
                let twin =
                    Some(self.first_of_label[usize::from(vote.label)]).filter(|&first| first < position);
                self.add_row(item, position, rest_mean(position), twin);
                self.row_sizes.push(1.0);
            }
        } else {
            for &(label, count) in ratings.tally(item).counts {
                let position = self.first_of_label[usize::from(label)];
                self.add_row(item, position, rest_mean(position), None);
                self.row_sizes.push(count.into());
            }
        }
        self.centre(item);
        &self.shifts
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
                Some(row) if !figure.statistic.tells_raters_apart() => self.shifts[row * self.width + index],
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
        self.shifts.resize(self.shifts.len() + self.width - self.figures.len(), 0.0);
    }

    /// Measures each shift from the item's mean shift. If the item cannot spare a vote, it is all its raters' doing.
    fn centre(&mut self, item: usize) {
        let votes = self.people.ratings.votes(item);
        for (index, figure) in self.figures.iter().enumerate().filter(|_| !votes.is_empty()) {
            let offset = if self.survives[index] {
                let shifts = self.shifts[index..].iter().step_by(self.width).zip(&self.row_sizes);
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
            self.shifts[index..].iter_mut().step_by(self.width).for_each(|shift| *shift += offset);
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
