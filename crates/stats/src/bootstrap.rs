//! Intervals from resampling clusters, widened for the people.

#[cfg(test)]
mod tests;

use crate::clusters::{ClusterSums, Clusters};
use crate::draws::{DrawPlan, KeptDraws, LANES};
use crate::interval::Variance;
use crate::people::{Linearised, People};
use crate::statistic::{COEFFICIENT, SHARE};
use crate::{Estimate, Interval, Kinds, Ratings, Statistic, Z_95, quantile};

/// 95% intervals from resampling whole clusters, such as the items of one text. [`Self::with_people`] makes them
/// count that the raters are a sample too.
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
    people: Option<&'a Ratings>,
    polarity: Option<&'a [f64]>,
    kinds: &'a Kinds,
    draws: Option<&'a KeptDraws>,
}

/// With fewer clusters than this, intervals are rough.
#[doc(hidden)]
pub const ENOUGH_CLUSTERS: usize = 30;

/// With more clusters than this, what resampling would give is worked out directly.
#[doc(hidden)]
pub const MOST_RESAMPLED: usize = 5000;

/// A figure that is undefined more often than this has no honest interval.
const MAX_UNDEFINED: f64 = 0.1;

/// A standard error this small, for the figure's size, is rounding error.
const NO_ERROR: f64 = 1e-8;

/// How a figure varies over resamples of the clusters.
#[derive(Clone, Copy)]
struct Spread {
    variance: f64,
    /// The 2.5th, 50th and 97.5th percentiles.
    percentiles: [f64; 3],
}

impl<'a> Bootstrap<'a> {
    /// `clusters` has a number for each item of the statistics. Any item past its end is left out.
    pub const fn new(clusters: &'a [u32], resamples: usize, seed: u64) -> Self {
        Self { clusters, resamples, seed, people: None, polarity: None, kinds: Kinds::NONE, draws: None }
    }

    /// Widens the intervals for the chance that other people would have voted otherwise. `ratings` are the votes
    /// that the statistics were made from, and a rater's number must stand for one person throughout.
    pub const fn with_people(self, ratings: &'a Ratings) -> Self {
        Self { people: Some(ratings), ..self }
    }

    /// Says that the consensus is by [`polarity`](crate::consensus::polarity) with these scores. Otherwise the people's
    /// part is worked out as for a plurality.
    pub const fn with_polarity(self, scores: &'a [f64]) -> Self {
        Self { polarity: Some(scores), ..self }
    }

    /// Saves time. Items of one kind must have one tally among the people, and be alike to every statistic.
    #[doc(hidden)]
    pub const fn with_kinds(self, kinds: &'a Kinds) -> Self {
        Self { kinds, ..self }
    }

    /// Saves time where many calls have the same clusters.
    #[doc(hidden)]
    pub const fn with_draws(self, draws: &'a KeptDraws) -> Self {
        Self { draws: Some(draws), ..self }
    }

    /// As [`Statistic::estimate`], and quicker if the kinds are known.
    #[doc(hidden)]
    pub fn estimate(&self, statistic: &dyn Statistic) -> Estimate {
        self.kinds.sums(statistic).map_or_else(|| statistic.estimate(), |sums| statistic.value(&sums))
    }

    /// An interval for each statistic, all from the same resamples. There is none with fewer than two
    /// clusters, or where the statistic is undefined in over a tenth of the resamples. A cluster that
    /// adds nothing to any of the statistics is not drawn.
    pub fn intervals(&self, statistics: &[&dyn Statistic]) -> Vec<Option<Interval>> {
        let clusters = Clusters::new(if self.resamples > 0 { self.clusters } else { &[] });
        let mut sums = ClusterSums::new(&clusters, self.kinds, statistics);
        if sums.clusters() < 2 {
            return vec![None; statistics.len()];
        }

        let figures: Vec<Linearised> =
            (0..statistics.len()).map(|index| Linearised::new(statistics[index], &sums, index)).collect();
        let values: Vec<Option<f64>> =
            (0..statistics.len()).map(|index| statistics[index].value(&sums.totals(index).0).ok()).collect();
        let spreads = if sums.clusters() > MOST_RESAMPLED {
            let slopes: Vec<&[f64]> = figures.iter().map(|figure| &figure.slopes[..]).collect();
            let variances = sums.linear_variances(&slopes).into_iter().zip(&values);
            variances.map(|(variance, value)| Some(Spread::normal((*value)?, variance))).collect()
        } else {
            sums.drop_repeats();
            self.resample(&sums, statistics)
        };

        let people = self.people.map(People::new);
        let parts = people
            .as_ref()
            .map(|people| (people.variances(&clusters, self.kinds, &figures, self.polarity), people.freedom));
        let interval = |index: usize| {
            let count = Some(sums.counts[index] as f64).filter(|&count| count >= 2.0)?;
            let spread = spreads[index]?;
            let variance = Variance {
                contexts: (spread.variance * count / (count - 1.0), count - 1.0),
                people: parts
                    .as_ref()
                    .map_or((0.0, 0.0), |(variances, freedom)| (variances[index], *freedom)),
            };
            Some(self.widened(statistics[index], values[index]?, spread, variance))
        };
        (0..statistics.len()).map(interval).collect()
    }

    fn resample(&self, rows: &ClusterSums, statistics: &[&dyn Statistic]) -> Vec<Option<Spread>> {
        let plan = DrawPlan { seed: self.seed, clusters: rows.clusters(), resamples: self.resamples };
        let mut draws = vec![Vec::with_capacity(self.resamples); statistics.len()];
        let mut sums = Vec::new();
        let mut resamples = 0..self.resamples;
        plan.for_each(self.draws, |drawn| {
            let totals = rows.resample(drawn);
            for (lane, _) in (0..LANES).zip(&mut resamples) {
                let mut columns = totals.iter().map(|column| column[lane]);
                for (statistic, draws) in statistics.iter().zip(&mut draws) {
                    sums.clear();
                    sums.extend(columns.by_ref().take(statistic.width()));
                    draws.extend(statistic.value(&sums));
                }
            }
        });

        let fewest = self.resamples as f64 * (1.0 - MAX_UNDEFINED);
        draws.into_iter().map(|draws| Spread::of_draws(draws, fewest)).collect()
    }

    fn widened(&self, statistic: &dyn Statistic, value: f64, spread: Spread, variance: Variance) -> Interval {
        let bounds = statistic.bounds();
        let is_at_bound = bounds == SHARE && !(NO_ERROR..1.0 - NO_ERROR).contains(&value);
        if is_at_bound || variance.total().sqrt() <= NO_ERROR * value.abs().max(NO_ERROR.sqrt()) {
            return Interval::without_variation(value, self.counted_items(statistic), bounds);
        }
        if bounds == SHARE {
            return Interval::of_share(value, variance);
        }

        // Each side keeps the reach that resampling gave it, and gains the rest of the variance.
        let ends = |[low, middle, high]: [f64; 3], slope: f64| {
            let reach = |end: f64| {
                let own =
                    (variance.contexts.0 - spread.variance) * slope.powi(2) + ((end - middle) / Z_95).powi(2);
                let people = (variance.people.0 * slope.powi(2), variance.people.1);
                Variance { contexts: (own, variance.contexts.1), people }.margin()
            };
            [middle - reach(low), middle + reach(high)]
        };

        // On Fisher's scale, a high correlation has more room below it than above.
        let stretched = spread.percentiles.map(f64::atanh);
        let [low, high] = if bounds == COEFFICIENT && stretched.iter().all(|end| end.is_finite()) {
            ends(stretched, 1.0 / (1.0 - spread.percentiles[1].powi(2))).map(f64::tanh)
        } else {
            ends(spread.percentiles, 1.0)
        };
        Interval::new(low, high).holding(value, bounds)
    }

    fn counted_items(&self, statistic: &dyn Statistic) -> usize {
        let mut sums = vec![0.0; statistic.width()];
        let adds = |&item: &usize| {
            sums.fill(0.0);
            statistic.add(item, &mut sums);
            sums.iter().any(|&sum| sum != 0.0)
        };
        (0..statistic.items().min(self.clusters.len())).filter(adds).count()
    }
}

impl Spread {
    fn normal(value: f64, variance: f64) -> Self {
        Self { variance, percentiles: [-Z_95, 0.0, Z_95].map(|z| value + z * variance.sqrt()) }
    }

    fn of_draws(mut draws: Vec<f64>, fewest: f64) -> Option<Self> {
        if (draws.len() as f64) < fewest {
            return None;
        }
        draws.sort_by(f64::total_cmp);
        let mean = crate::mean(draws.iter().copied()).ok()?;
        let variance = crate::mean(draws.iter().map(|draw| (draw - mean).powi(2))).ok()?;
        let at = |probability| quantile(&draws, probability).ok();
        Some(Self { variance, percentiles: [at(0.025)?, at(0.5)?, at(0.975)?] })
    }
}
