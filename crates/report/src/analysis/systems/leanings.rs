//! Does a judge favour the longer answer, or the first?
//!
//! The longer or the first answer may well be the better one. So each leaning is also given beyond people's on the
//! same items, and that is the judge's bias.

use std::sync::Arc;

use tacit_files::tabular::ratings::contests::Winner;
use tacit_stats::{Difference, ItemMean, Label, Ratings, ScorePairs, Spearman, Tally, Undefined, mean};

use super::{Makers, Outputs};
use crate::analysis::agreement::panel::Sampling;
use crate::analysis::estimates::BootstrapBatch;
use crate::analysis::{Estimates, Metric};

pub fn of_people(outputs: &Outputs, votes: &Ratings, sampling: &Sampling) -> Estimates {
    if outputs.lengths.is_empty() {
        return Estimates::default();
    }

    let pairs = ScorePairs::new(&outputs.lengths, votes);
    let mut batch = BootstrapBatch::default();
    match outputs.makers {
        Makers::One(_) => batch.add(Metric::LengthCorrelation, Spearman::new(&pairs)),
        Makers::Pair(_) => {
            batch.add(Metric::LongerShare, by_side(votes, longer(outputs), |_, share| Some(share)))
        }
    }
    batch.estimate(sampling.bootstrap())
}

pub fn of_judge(outputs: &Outputs, own: &Ratings, people: &Ratings, sampling: &Sampling) -> Estimates {
    match outputs.makers {
        Makers::One(_) if outputs.lengths.is_empty() => Estimates::default(),
        Makers::One(_) => on_scores(&outputs.lengths, own, people, sampling),
        Makers::Pair(_) => on_pairs(outputs, own, people, sampling),
    }
}

fn on_scores(lengths: &[Option<f64>], own: &Ratings, people: &Ratings, sampling: &Sampling) -> Estimates {
    let scores: Vec<Option<f64>> = (0..own.items()).map(|item| own.mean_score(item)).collect();
    let lengths: Vec<Option<f64>> =
        lengths.iter().zip(&scores).map(|(&length, score)| score.and(length)).collect();
    let (own, theirs) = (ScorePairs::between(&lengths, &scores), ScorePairs::new(&lengths, people));

    let mut alone = BootstrapBatch::default();
    alone.add(Metric::LengthCorrelation, Spearman::new(&own));
    let mut beside = BootstrapBatch::default();
    beside.add(Metric::LengthBias, Difference(Spearman::new(&own), Spearman::new(&theirs)));
    alone.estimate(sampling.settings.bootstrap(sampling.clusters)).and(&beside.estimate(sampling.bootstrap()))
}

fn on_pairs(outputs: &Outputs, own: &Ratings, people: &Ratings, sampling: &Sampling) -> Estimates {
    let orders: Vec<Orders> = (0..own.items()).map(|item| Orders::new(own, item)).collect();
    let mut alone = BootstrapBatch::default();
    let mut beside = BootstrapBatch::default();

    alone.add(Metric::FirstShare, ItemMean::new(orders.iter().map(Orders::first_share).collect()));
    let consistent = orders.iter().map(|orders| orders.is_consistent.map(f64::from));
    alone.add(Metric::OrderConsistency, ItemMean::new(consistent.collect()).or(Undefined::OneOrder));
    beside.add(Metric::FirstBias, first_bias(orders.into(), people));

    if !outputs.lengths.is_empty() {
        let longer = longer(outputs);
        let shares: Arc<[Option<f64>]> =
            (0..own.items()).map(|item| share(own.tally(item), longer[item]?)).collect();
        alone.add(Metric::LongerShare, ItemMean::new(shares.to_vec()));
        beside.add(
            Metric::LongerBias,
            by_side(people, longer, move |item, theirs| Some(shares[item]? - theirs)),
        );
    }
    alone.estimate(sampling.settings.bootstrap(sampling.clusters)).and(&beside.estimate(sampling.bootstrap()))
}

/// A judge's verdicts on one pair, by the side that it saw first.
struct Orders {
    /// For each side, how often it won when it stood first. Ties are left out.
    wins_when_first: [Option<f64>; 2],
    /// If the pair was judged in both orders.
    is_consistent: Option<bool>,
}

impl Orders {
    fn new(own: &Ratings, item: usize) -> Self {
        let votes = own.votes(item);
        let with_first = |side: u32| votes.iter().filter(move |vote| vote.rater == side);
        let wins = |side: u32| {
            let decisive = with_first(side).filter(|vote| vote.label != Winner::Tie as Label);
            mean(decisive.map(|vote| f64::from(u32::from(vote.label) == side))).ok()
        };

        let has_both = with_first(0).next().is_some() && with_first(1).next().is_some();
        Self {
            wins_when_first: [0, 1].map(wins),
            is_consistent: has_both.then(|| own.tally(item).counts.len() == 1),
        }
    }

    fn first_share(&self) -> Option<f64> {
        mean(self.wins_when_first.into_iter().flatten()).ok()
    }

    /// `people` is their share for the pair's first side. Over both orders that makes no difference.
    fn beyond(&self, people: Option<f64>) -> Option<f64> {
        let expected = match self.wins_when_first {
            _ if self.is_consistent.is_some() => 0.5,
            [Some(_), _] => people?,
            [None, _] => 1.0 - people?,
        };
        Some(self.first_share()? - expected)
    }
}

fn first_bias(orders: Arc<[Orders]>, people: &Ratings) -> ItemMean {
    let bias = move |item: usize, tally: Tally| orders[item].beyond(share(tally, Winner::First));
    let biases = (0..people.items()).map(|item| bias(item, people.tally(item))).collect();
    ItemMean::new(biases).or(Undefined::NothingCompared).recounted(move |vote| bias(vote.item, vote.rest))
}

/// The mean over items of `value`, which is given an item and people's share for its one of `sides`.
fn by_side(
    people: &Ratings,
    sides: Vec<Option<Winner>>,
    value: impl Fn(usize, f64) -> Option<f64> + Send + Sync + 'static,
) -> ItemMean {
    let of_tally = move |item: usize, tally: Tally| value(item, share(tally, sides[item]?)?);
    let values = (0..people.items()).map(|item| of_tally(item, people.tally(item))).collect();
    ItemMean::new(values).or(Undefined::NothingCompared).recounted(move |vote| of_tally(vote.item, vote.rest))
}

/// By item, the side whose answer is longer.
fn longer(outputs: &Outputs) -> Vec<Option<Winner>> {
    let side = |gap: f64| (gap != 0.0).then_some(if gap > 0.0 { Winner::First } else { Winner::Second });
    outputs.lengths.iter().map(|&gap| side(gap?)).collect()
}

/// Of the votes that take a side.
fn share(tally: Tally, side: Winner) -> Option<f64> {
    let decisive = tally.total - tally.count(Winner::Tie as Label);
    (decisive > 0).then(|| f64::from(tally.count(side as Label)) / f64::from(decisive))
}
