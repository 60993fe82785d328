//! Spearman's and Kendall's correlations. Ranks are no sums over items, so resamples go by each item's influence.

use std::sync::Arc;

use super::ScorePairs;
use super::ranks::{RankFit, Ranks};
use crate::statistic::{COEFFICIENT, add_to_mean, ratio};
use crate::{Estimate, LeftOut, Statistic, Undefined};

/// Spearman's rank correlation. Equal values share their middle rank.
#[derive(Clone, Debug)]
pub struct Spearman<'a> {
    pairs: &'a ScorePairs,
    fit: Result<Arc<RankFit>, Undefined>,
    /// For each item, how many before it are compared.
    point_of_item: Arc<[u32]>,
}

/// Kendall's tau-b, which allows for ties on both sides.
#[derive(Clone, Debug)]
pub struct Kendall<'a> {
    spearman: Spearman<'a>,
    tau: Estimate,
    /// Of each compared item.
    influences: Vec<f64>,
    /// How far tau moves when rho does.
    slope: f64,
}

impl<'a> Spearman<'a> {
    /// Undefined if either side does not vary.
    pub fn new(pairs: &'a ScorePairs) -> Self {
        let next = |count: &mut u32, pair: &Option<(f64, f64)>| {
            Some(std::mem::replace(count, *count + u32::from(pair.is_some())))
        };
        let point_of_item = pairs.as_slice().iter().scan(0, next).collect();
        Self { pairs, fit: RankFit::new(pairs.points()).map(Arc::new), point_of_item }
    }

    fn point(&self, item: usize) -> Option<(&RankFit, usize)> {
        self.pairs.as_slice()[item]?;
        Some((self.fit.as_deref().ok()?, self.point_of_item[item] as usize))
    }
}

impl Statistic for Spearman<'_> {
    fn items(&self) -> usize {
        self.point_of_item.len()
    }

    fn width(&self) -> usize {
        2
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        add_to_mean(self.point(item).map(|(fit, point)| fit.influence(point)), sums);
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        moved(self.estimate()?, sums)
    }

    fn estimate(&self) -> Estimate {
        self.fit.as_ref().map(|fit| fit.rho).map_err(|&reason| reason)
    }

    fn bounds(&self) -> (f64, f64) {
        COEFFICIENT
    }

    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        let found = self.point(vote.item).zip(self.pairs.without(vote));
        add_to_mean(found.map(|((fit, point), (_, people))| fit.influence_at(point, people)), sums);
    }
}

impl<'a> Kendall<'a> {
    /// Undefined if either side does not vary.
    pub fn new(pairs: &'a ScorePairs) -> Self {
        Self::beside(Spearman::new(pairs))
    }

    /// With the ranks that `spearman` has already found.
    #[doc(hidden)]
    pub fn beside(spearman: Spearman<'a>) -> Self {
        let fit = match &spearman.fit {
            Ok(fit) => fit,
            &Err(reason) => return Self { spearman, tau: Err(reason), influences: Vec::new(), slope: 0.0 },
        };
        let (tau, influences) = tau_b(&fit.first.ranks, &fit.second.ranks);

        let (mut products, mut squares) = (0.0, 0.0);
        for (point, own) in influences.iter().enumerate() {
            products += own * fit.influence(point);
            squares += fit.influence(point).powi(2);
        }
        let slope = if squares > f64::EPSILON { products / squares } else { 1.0 };
        Self { spearman, tau: Ok(tau), influences, slope }
    }
}

impl Statistic for Kendall<'_> {
    fn items(&self) -> usize {
        self.spearman.items()
    }

    fn width(&self) -> usize {
        2
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        add_to_mean(self.spearman.point(item).map(|(_, point)| self.influences[point]), sums);
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        moved(self.tau?, sums)
    }

    fn estimate(&self) -> Estimate {
        self.tau
    }

    fn bounds(&self) -> (f64, f64) {
        COEFFICIENT
    }

    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        let found = self.spearman.point(vote.item).zip(self.spearman.pairs.without(vote));
        let influence = found.map(|((fit, point), (_, people))| {
            self.influences[point] + self.slope * (fit.influence_at(point, people) - fit.influence(point))
        });
        add_to_mean(influence, sums);
    }
}

/// A correlation, moved by the mean influence in `sums`. On Fisher's scale, it stays between -1 and 1.
fn moved(correlation: f64, sums: &[f64]) -> Estimate {
    let shift = ratio(sums[0], sums[1], Undefined::NothingScored)?;
    let room = 1.0 - correlation * correlation;
    Ok(if room > f64::EPSILON { (correlation.atanh() + shift / room).tanh() } else { correlation })
}

/// With each point's influence.
fn tau_b(first: &Ranks, second: &Ranks) -> (f64, Vec<f64>) {
    let count = first.level_of.len();
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_unstable_by_key(|&point| first.level_of[point]);

    // For each point, those in the same order with it on both sides, less those in the opposite order.
    let mut concordance = vec![0.0; count];
    for direction in [1.0, -1.0] {
        let mut passed = LevelCounts::new(second.levels());
        for tied in order.chunk_by(|&a, &b| first.level_of[a] == first.level_of[b]) {
            tied.iter()
                .for_each(|&point| concordance[point] += direction * passed.balance(second.level_of[point]));
            tied.iter().for_each(|&point| passed.add(second.level_of[point]));
        }
        order.reverse();
    }

    let untied = |ranks: &Ranks, point: usize| (count - ranks.size(ranks.level_of[point])) as f64;
    let [first_untied, second_untied] =
        [first, second].map(|ranks| (0..count).map(|point| untied(ranks, point)).sum::<f64>());
    let pairs = (first_untied * second_untied).sqrt();
    let tau = concordance.iter().sum::<f64>() / pairs;

    let influence = |point: usize| {
        let on_ties = untied(first, point) / first_untied + untied(second, point) / second_untied;
        count as f64 * (2.0 * concordance[point] / pairs - tau * on_ties)
    };
    (tau, (0..count).map(influence).collect())
}

/// A Fenwick tree, which counts the values below any level in logarithmic time.
struct LevelCounts {
    tree: Vec<usize>,
    total: usize,
}

impl LevelCounts {
    fn new(levels: usize) -> Self {
        Self { tree: vec![0; levels], total: 0 }
    }

    fn add(&mut self, mut level: usize) {
        self.total += 1;
        while level < self.tree.len() {
            self.tree[level] += 1;
            level |= level + 1;
        }
    }

    fn below(&self, mut level: usize) -> usize {
        let mut count = 0;
        while level > 0 {
            count += self.tree[level - 1];
            level &= level - 1;
        }
        count
    }

    /// Those below `level`, less those above it.
    fn balance(&self, level: usize) -> f64 {
        self.below(level) as f64 - (self.total - self.below(level + 1)) as f64
    }
}
