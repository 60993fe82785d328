//! The percentile bootstrap over clusters.

use std::collections::HashMap;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use serde::Serialize;
use tacit_base::seeded::Seeded;

use crate::{Statistic, quantile};

/// 95% percentile intervals from resampling whole clusters, such as the items of one text.
///
/// Each cluster is summed once. A resample is then a weighted sum of those rows, so its cost does not
/// depend on the number of ratings.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Bootstrap<'a> {
    /// The cluster of each item. Give every item its own to resample items.
    pub clusters: &'a [u32],
    /// How many times the clusters are drawn.
    pub resamples: usize,
    /// The same seed gives the same intervals on every machine.
    pub seed: u64,
}

/// A 95% interval. Serialised as `[low, high]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(into = "[f64; 2]")]
#[non_exhaustive]
pub struct Interval {
    /// The 2.5th percentile.
    pub low: f64,
    /// The 97.5th percentile.
    pub high: f64,
}

impl Interval {
    /// For an interval that is not from a bootstrap.
    #[doc(hidden)]
    pub fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }
}

/// With fewer clusters than this, percentile intervals tend to be too narrow.
#[doc(hidden)]
pub const ENOUGH_CLUSTERS: usize = 30;

/// Resamples summed side by side, which lets the compiler use vector instructions.
const LANES: usize = 16;

/// A figure that is undefined more often than this has no honest interval.
const MAX_UNDEFINED: f64 = 0.1;

/// The sums of each cluster that are not 0, as (column, value).
struct SparseClusterSums {
    cells: Vec<(u32, f64)>,
    ends: Vec<usize>,
    /// For each column, the first that is equal to it in every cluster. Only that one has cells.
    originals: Vec<u32>,
}

impl<'a> Bootstrap<'a> {
    /// `clusters` has a number for each item of the statistics. Any item past its end is left out.
    pub const fn new(clusters: &'a [u32], resamples: usize, seed: u64) -> Self {
        Self { clusters, resamples, seed }
    }

    /// An interval for each statistic, all from the same resamples. There is none with fewer than two
    /// clusters, or where the statistic is undefined in over a tenth of the resamples. A cluster that
    /// adds nothing to any of the statistics is not drawn.
    pub fn intervals(&self, statistics: &[&dyn Statistic]) -> Vec<Option<Interval>> {
        let rows = SparseClusterSums::new(if self.resamples > 0 { self.clusters } else { &[] }, statistics);
        if rows.ends.len() < 2 {
            return vec![None; statistics.len()];
        }

        let mut random = Seeded::new(self.seed, "bootstrap");
        let mut draws = vec![Vec::with_capacity(self.resamples); statistics.len()];
        let mut sums = Vec::new();
        for done in (0..self.resamples).step_by(LANES) {
            let totals = rows.resample(&mut random);
            #[allow(clippy::needless_range_loop, reason = "the lane is the second index")]
            for lane in 0..LANES.min(self.resamples - done) {
                let mut columns = rows.originals.iter().map(|&column| totals[column as usize][lane]);
                for (statistic, draws) in statistics.iter().zip(&mut draws) {
                    sums.clear();
                    sums.extend(columns.by_ref().take(statistic.width()));
                    draws.extend(statistic.value(&sums));
                }
            }
        }
        draws.into_iter().map(|draws| self.percentiles(draws)).collect()
    }

    fn percentiles(&self, mut draws: Vec<f64>) -> Option<Interval> {
        if (draws.len() as f64) < self.resamples as f64 * (1.0 - MAX_UNDEFINED) {
            return None;
        }
        draws.sort_by(f64::total_cmp);
        Some(Interval { low: quantile(&draws, 0.025).ok()?, high: quantile(&draws, 0.975).ok()? })
    }
}

impl SparseClusterSums {
    fn new(clusters: &[u32], statistics: &[&dyn Statistic]) -> Self {
        let mut items: Vec<usize> = (0..clusters.len()).collect();
        items.sort_by_key(|&item| clusters[item]);
        let (mut cells, mut ends) = (Vec::new(), Vec::new());
        let mut sums = vec![0.0; statistics.iter().map(|statistic| statistic.width()).sum()];
        for members in items.chunk_by(|&a, &b| clusters[a] == clusters[b]) {
            let mut start = 0;
            for statistic in statistics {
                let own = &mut sums[start..start + statistic.width()];
                start += own.len();
                for &item in members.iter().filter(|&&item| item < statistic.items()) {
                    statistic.add(item, own);
                }
            }
            let used = (0..).zip(&mut sums).filter(|(_, sum)| **sum != 0.0);
            cells.extend(used.map(|(column, sum)| (column, std::mem::take(sum))));
            if cells.len() > ends.last().copied().unwrap_or(0) {
                ends.push(cells.len());
            }
        }
        Self::without_repeats(cells, ends, sums.len())
    }

    /// Statistics share many of their sums, such as the number of items. Equal hashes find those.
    fn without_repeats(mut cells: Vec<(u32, f64)>, mut ends: Vec<usize>, width: usize) -> Self {
        let mut hashes = vec![0; width];
        let mut start = 0;
        for (cluster, &end) in ends.iter().enumerate() {
            for &(column, value) in &cells[std::mem::replace(&mut start, end)..end] {
                let hash: &mut u64 = &mut hashes[column as usize];
                *hash = FixedState::default().hash_one((*hash, cluster, value.to_bits()));
            }
        }

        let mut first = HashMap::new();
        let originals: Vec<u32> =
            (0..).zip(hashes).map(|(column, hash)| *first.entry(hash).or_insert(column)).collect();
        let is_original = |&(column, _): &(u32, f64)| originals[column as usize] == column;
        let (mut start, mut kept) = (0, 0);

        for end in &mut ends {
            kept += cells[std::mem::replace(&mut start, *end)..*end]
                .iter()
                .filter(|cell| is_original(cell))
                .count();
            *end = kept;
        }
        cells.retain(is_original);
        Self { cells, ends, originals }
    }

    /// The column totals of `LANES` resamples.
    fn resample(&self, random: &mut Seeded) -> Vec<[f64; LANES]> {
        let clusters = self.ends.len();
        let mut drawn = vec![0u16; clusters * LANES];
        for lane in drawn.chunks_mut(clusters) {
            for _ in 0..clusters {
                lane[random.below(clusters)] += 1;
            }
        }
        let mut totals = vec![[0.0; LANES]; self.originals.len()];
        let mut start = 0;
        for (cluster, &end) in self.ends.iter().enumerate() {
            let weights: [f64; LANES] =
                std::array::from_fn(|lane| f64::from(drawn[lane * clusters + cluster]));
            for &(column, value) in &self.cells[start..end] {
                for (total, weight) in totals[column as usize].iter_mut().zip(&weights) {
                    *total += value * weight;
                }
            }
            start = end;
        }
        totals
    }
}

impl Interval {
    /// The ends count as inside.
    pub fn contains(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

impl From<Interval> for [f64; 2] {
    fn from(interval: Interval) -> Self {
        [interval.low, interval.high]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{CohenKappa, Difference, FleissKappa, ItemMean, Label, Pairs, Ratings, consensus};

    const ITEMS_PER_CONTEXT: usize = 6;

    /// Contexts differ in how hard they are, for the model and for people alike.
    fn study(contexts: usize, random: &mut Seeded) -> (Ratings, Pairs) {
        let (mut rows, mut model) = (Vec::new(), Vec::new());
        for _ in 0..contexts {
            let ease = 0.35 + 0.65 * random.unit();
            for _ in 0..ITEMS_PER_CONTEXT {
                let truth = random.below(3);
                let mut answer =
                    |right| (if random.chance(right) { truth } else { random.below(3) }) as Label;
                model.push(Some(answer(ease * ease)));
                rows.push([(); 5].map(|()| answer(ease)));
            }
        }
        let ratings = Ratings::from_rows(3, &rows);
        let pairs = Pairs::new(3, &model, &consensus::plurality(&ratings));
        (ratings, pairs)
    }

    /// How often the intervals of MHA, Cohen's kappa and Fleiss' kappa hold the population's value.
    fn coverage(
        contexts: usize,
        (studies, resamples): (u64, usize),
        cluster_of: fn(usize) -> usize,
    ) -> Vec<f64> {
        let mut random = Seeded::new(1, "coverage");
        let (ratings, pairs) = study(20_000, &mut random);
        let truth =
            [pairs.agreement().estimate(), CohenKappa(&pairs).estimate(), FleissKappa(&ratings).estimate()];
        let clusters: Vec<u32> =
            (0..contexts * ITEMS_PER_CONTEXT).map(|item| cluster_of(item) as u32).collect();
        let mut covered = vec![0.0; 3];
        for seed in 0..studies {
            let (ratings, pairs) = study(contexts, &mut random);
            let bootstrap = Bootstrap { clusters: &clusters, resamples, seed };
            let intervals =
                bootstrap.intervals(&[&pairs.agreement(), &CohenKappa(&pairs), &FleissKappa(&ratings)]);
            for ((covered, interval), truth) in covered.iter_mut().zip(intervals).zip(truth) {
                *covered += f64::from(interval.unwrap().contains(truth.unwrap())) / studies as f64;
            }
        }
        println!("{contexts} contexts, {studies} studies: {covered:.3?}");
        covered
    }

    /// 600 studies measure a share to about one point, and the bounds allow for three.
    #[test]
    fn intervals_cover_about_95_percent_with_30_contexts() {
        let covered = coverage(30, (600, 320), |item| item / ITEMS_PER_CONTEXT);
        assert!(covered.iter().all(|share| (0.90..0.98).contains(share)), "{covered:?}");
    }

    #[test]
    #[ignore = "measures the coverage that docs/statistics.md states; run it in a release build"]
    fn coverage_approaches_95_percent_as_contexts_are_added() {
        let covered = [10, 30, 60, 120]
            .map(|contexts| coverage(contexts, (4000, 1000), |item| item / ITEMS_PER_CONTEXT));
        assert!(covered[1..].iter().flatten().all(|share| (0.92..0.96).contains(share)), "{covered:?}");
    }

    #[test]
    fn resampling_items_of_clustered_data_covers_too_little() {
        assert!(coverage(10, (100, 320), |item| item)[2] < 0.9);
    }

    #[test]
    fn a_statistic_paired_with_itself_differs_by_nothing() {
        let values = ItemMean::new((0..40).map(|value| Some(f64::from(value))).collect());
        let clusters: Vec<u32> = (0..40).collect();
        let bootstrap = Bootstrap { clusters: &clusters, resamples: 100, seed: 3 };
        let intervals = bootstrap.intervals(&[&values, &Difference(values.clone(), values.clone())]);
        assert!(intervals[0].unwrap().high - intervals[0].unwrap().low > 4.0);
        assert_eq!(intervals[1], Some(Interval { low: 0.0, high: 0.0 }));
    }

    #[test]
    fn one_cluster_or_a_mostly_undefined_figure_has_no_interval() {
        let sparse = ItemMean::new(vec![Some(1.0), None, None]);
        let full = ItemMean::new(vec![Some(1.0); 3]);
        let given = |clusters| {
            let intervals = Bootstrap { clusters, resamples: 100, seed: 1 }.intervals(&[&sparse, &full]);
            [intervals[0].is_some(), intervals[1].is_some()]
        };
        assert_eq!(given(&[0, 1, 2]), [false, true]);
        assert_eq!(given(&[7, 7, 7]), [false, false]);
        assert_eq!(given(&[]), [false, false]);
    }
}
