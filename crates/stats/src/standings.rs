//! A figure for each system that made the items: its mean score, its win rate or its Bradley-Terry rating.

mod bradley_terry;
mod covariance;
#[cfg(test)]
mod tests;

use tacit_base::seeded::Seeded;

use self::covariance::{Covariance, Residual};
use crate::descriptive::ROUNDING;
use crate::matrix::Matrix;
use crate::statistic::{COEFFICIENT, SHARE, UNBOUNDED, ratio};
use crate::{
    Estimate, Interval, Kendall, Pearson, Ratings, ScorePairs, Spearman, Statistic, Undefined, extremes,
};

/// The votes that systems are measured by, and how they were sampled.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SystemVotes<'a> {
    ratings: &'a Ratings,
    systems: usize,
    clusters: Option<&'a [u32]>,
    counts_people: bool,
}

/// A figure for each system, with its uncertainty.
///
/// ```
/// # mod tacit { pub use tacit_stats as stats; }
/// use tacit::stats::{Ratings, Standings, SystemVotes};
///
/// // Four questions, on each of which system 0 met system 1. A score is the first one's share of the win.
/// let votes = [(0, 0, 1.0), (1, 0, 1.0), (2, 1, 0.5), (3, 1, 0.0)];
/// let ratings = Ratings::from_scores(4, votes.into_iter());
/// let votes = SystemVotes::new(&ratings, 2).with_clusters(&[0, 1, 2, 3]).with_people();
///
/// let pairs = [Some([0, 1]); 4];
/// assert_eq!(Standings::win_rates(votes, &pairs).value(0), Ok(0.625));
/// assert!(Standings::bradley_terry(votes, &pairs).value(0)? > 1000.0);
/// # Ok::<(), tacit::stats::Undefined>(())
/// ```
#[derive(Clone, Debug)]
pub struct Standings {
    values: Vec<Estimate>,
    counts: Vec<usize>,
    bounds: (f64, f64),
    covariance: Option<Covariance>,
}

/// How far two sides put the systems in one order.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OrderAgreement {
    /// Pearson's correlation over the systems, with its interval.
    pub pearson: (Estimate, Option<Interval>),
    /// Spearman's.
    pub spearman: (Estimate, Option<Interval>),
    /// Kendall's tau-b.
    pub kendall: (Estimate, Option<Interval>),
}

impl<'a> SystemVotes<'a> {
    /// The systems are numbered from 0, and there are at least `systems` of them.
    pub fn new(ratings: &'a Ratings, systems: usize) -> Self {
        Self { ratings, systems, clusters: None, counts_people: false }
    }

    /// Gives the figures intervals, given the cluster of each item, such as its question.
    pub fn with_clusters(self, clusters: &'a [u32]) -> Self {
        Self { clusters: Some(clusters), ..self }
    }

    /// Widens the intervals for the people, as [`Bootstrap::with_people`](crate::Bootstrap::with_people) does.
    pub fn with_people(self) -> Self {
        Self { counts_people: true, ..self }
    }

    /// An item's two different systems, its number of votes and the first one's wins.
    fn contest(&self, pairs: &[Option<[u32; 2]>], item: usize) -> Option<([usize; 2], f64, f64)> {
        let pair = pairs.get(item)?.filter(|[first, second]| first != second)?;
        let votes = Some(self.ratings.votes(item).len() as f64).filter(|&votes| votes > 0.0)?;
        Some((pair.map(|system| system as usize), votes, self.ratings.scores(item).sum()))
    }

    fn including<'b>(self, systems: impl Iterator<Item = &'b u32>) -> Self {
        Self { systems: systems.fold(self.systems, |count, &system| count.max(system as usize + 1)), ..self }
    }
}

impl Standings {
    /// The mean of each system's items' mean scores. `systems` has the system of each item.
    pub fn mean_scores(votes: SystemVotes, systems: &[Option<u32>]) -> Self {
        let votes = votes.including(systems.iter().flatten());
        let scored = |item: usize| Some(((*systems.get(item)?)? as usize, votes.ratings.mean_score(item)?));
        let mut totals = vec![(0.0, 0.0); votes.systems];
        for (system, score) in (0..votes.ratings.items()).filter_map(scored) {
            totals[system].0 += score;
            totals[system].1 += 1.0;
        }

        let bounds = extremes(votes.ratings.all_scores()).unwrap_or(UNBOUNDED);
        Self::of_means(votes, &totals, bounds, |item, means| {
            let (system, score) = scored(item)?;
            Some([Residual { system, value: score - means[system], slope: 1.0 }])
        })
    }

    /// Each system's share of the wins in its votes. `pairs` has the two systems of each item, and a vote's score is
    /// 1 if the first won, 0 if it lost and 0.5 for a tie.
    pub fn win_rates(votes: SystemVotes, pairs: &[Option<[u32; 2]>]) -> Self {
        let votes = votes.including(pairs.iter().flatten().flatten());
        let mut totals = vec![(0.0, 0.0); votes.systems];
        for ([first, second], count, wins) in
            (0..votes.ratings.items()).filter_map(|item| votes.contest(pairs, item))
        {
            for (system, wins) in [(first, wins), (second, count - wins)] {
                totals[system].0 += wins;
                totals[system].1 += count;
            }
        }

        Self::of_means(votes, &totals, SHARE, |item, rates| {
            let ([first, second], count, wins) = votes.contest(pairs, item)?;
            Some([
                Residual { system: first, value: wins - count * rates[first], slope: count },
                Residual { system: second, value: count - wins - count * rates[second], slope: -count },
            ])
        })
    }

    /// Bradley-Terry ratings by maximum likelihood, from the same votes as [`Self::win_rates`]. Their mean is 1000,
    /// and a lead of 400 means odds of ten to one.
    ///
    /// Only systems that are linked both ways by chains of wins have finite ratings. The largest such group is rated,
    /// from the votes within it, and each other system says why it is not.
    pub fn bradley_terry(votes: SystemVotes, pairs: &[Option<[u32; 2]>]) -> Self {
        const POINTS: f64 = 400.0 / std::f64::consts::LN_10;

        let votes = votes.including(pairs.iter().flatten().flatten());
        let mut wins = Matrix::zeros(votes.systems);
        for ([first, second], count, won) in
            (0..votes.ratings.items()).filter_map(|item| votes.contest(pairs, item))
        {
            wins[first][second] += won;
            wins[second][first] += count - won;
        }
        let fit = bradley_terry::fit(&wins);

        let covariance = Covariance::new(votes, &fit.inverse_information.times(POINTS), |item| {
            let ([first, second], count, won) = votes.contest(pairs, item)?;
            let chance = bradley_terry::chance(fit.strengths[first].ok()?, fit.strengths[second].ok()?);
            Some([
                Residual { system: first, value: won - count * chance, slope: count },
                Residual { system: second, value: count * chance - won, slope: -count },
            ])
        });
        let count =
            |system: usize| (0..votes.systems).map(|other| wins[system][other] + wins[other][system]).sum();
        Self {
            values: fit.strengths.iter().map(|&strength| Ok(1000.0 + POINTS * strength?)).collect(),
            counts: (0..votes.systems).map(count).map(|count: f64| count.round() as usize).collect(),
            bounds: UNBOUNDED,
            covariance,
        }
    }

    /// `totals` has each system's sum and count. `residuals` is given an item and the means.
    fn of_means<const N: usize>(
        votes: SystemVotes,
        totals: &[(f64, f64)],
        bounds: (f64, f64),
        residuals: impl Fn(usize, &[f64]) -> Option<[Residual; N]>,
    ) -> Self {
        let values: Vec<Estimate> =
            totals.iter().map(|&(sum, count)| ratio(sum, count, Undefined::NoData)).collect();
        let means: Vec<f64> = values.iter().map(|value| value.unwrap_or(0.0)).collect();
        let mut slopes = Matrix::zeros(totals.len());
        totals
            .iter()
            .enumerate()
            .for_each(|(system, &(_, count))| slopes[system][system] = 1.0 / count.max(1.0));

        let covariance = Covariance::new(votes, &slopes, |item| residuals(item, &means));
        Self { values, counts: totals.iter().map(|&(_, count)| count as usize).collect(), bounds, covariance }
    }

    /// The number of systems.
    pub fn systems(&self) -> usize {
        self.values.len()
    }

    /// One system's figure.
    pub fn value(&self, system: usize) -> Estimate {
        self.values.get(system).copied().unwrap_or(Err(Undefined::NoData))
    }

    /// A system's number of items for a mean score, and otherwise of votes.
    pub fn count(&self, system: usize) -> usize {
        self.counts.get(system).copied().unwrap_or(0)
    }

    /// The 95% interval of a system's figure. There is none if the system is in fewer than two clusters.
    pub fn interval(&self, system: usize) -> Option<Interval> {
        let value = self.value(system).ok()?;
        let variance = self.covariance.as_ref()?.of_sum(&[(system, 1.0)])?;
        let interval = match variance.margin() {
            margin if margin <= f64::EPSILON.sqrt() * value.abs() => {
                Interval::without_variation(value, self.count(system), self.bounds)
            }
            _ if self.bounds == SHARE => Interval::of_share(value, variance),
            margin => Interval::new(value - margin, value + margin).holding(value, self.bounds),
        };
        Some(interval).filter(|interval| interval.low < interval.high)
    }

    /// The first system's figure minus the second's, with an interval that keeps their questions and people paired.
    pub fn difference(&self, first: usize, second: usize) -> (Estimate, Option<Interval>) {
        let difference = self.value(first).and_then(|own| Ok(own - self.value(second)?));
        let interval = difference.ok().and_then(|difference| {
            let margin = self.covariance.as_ref()?.of_sum(&[(first, 1.0), (second, -1.0)])?.margin();
            let has_width = margin > f64::EPSILON.sqrt() * difference.abs();
            has_width.then(|| Interval::new(difference - margin, difference + margin))
        });
        (difference, interval)
    }

    /// Correlations over the systems that have a figure on both sides. Each interval is as wide as the middle 95% of `draws`
    /// in which every figure is drawn afresh from its own uncertainty.
    pub fn order_agreement(&self, other: &Self, draws: usize, seed: u64) -> OrderAgreement {
        let has_both = |&system: &usize| self.value(system).is_ok() && other.value(system).is_ok();
        let shared: Vec<usize> = (0..self.systems()).filter(has_both).collect();
        let sides = [self, other].map(|side| side.with_errors(&shared));

        let values = correlations(&sides, || 0.0);
        let is_known = sides.iter().flatten().all(|(_, error)| error.is_some());
        let mut random = Seeded::new(seed, "order of systems");
        let drawn: Vec<[Estimate; 3]> =
            (0..if is_known { draws } else { 0 }).map(|_| correlations(&sides, || random.normal())).collect();

        let [pearson, spearman, kendall] = [0, 1, 2].map(|kind| {
            let mut own: Vec<f64> = drawn.iter().filter_map(|all| all[kind].ok()).collect();
            own.sort_by(f64::total_cmp);
            let interval = || {
                // Noise on top of noise lowers every draw, so only their spread is kept.
                let value = values[kind].ok()?;
                // A rank correlation moves in steps, so each end is a value that was drawn.
                let at = |share: f64| own.get((share * own.len() as f64) as usize).copied();
                let [low, middle, high] = [0.025, 0.5, 0.975].map(at);
                let ends = Interval::new(value + low? - middle?, value + high? - middle?);
                Some(ends.holding(value, COEFFICIENT)).filter(|ends| ends.high - ends.low > ROUNDING)
            };
            (values[kind], interval())
        });
        OrderAgreement { pearson, spearman, kendall }
    }

    /// The figure of each of `systems`, with the standard error of its distance from their mean. What moves them all
    /// alike changes no order.
    fn with_errors(&self, systems: &[usize]) -> Vec<(f64, Option<f64>)> {
        let errors = self.covariance.as_ref().map(|covariance| covariance.errors_about_mean(systems));
        let error = |place: usize| errors.as_ref().and_then(|errors| errors[place]);
        (0..systems.len()).map(|place| (self.values[systems[place]].unwrap_or(0.0), error(place))).collect()
    }
}

/// Pearson's, Spearman's and Kendall's, with each figure moved by `deviate` times its error.
fn correlations(sides: &[Vec<(f64, Option<f64>)>; 2], mut deviate: impl FnMut() -> f64) -> [Estimate; 3] {
    if sides[0].len() < 3 {
        return [Err(Undefined::TooFewSystems); 3];
    }
    let [first, second] = sides.each_ref().map(|side| {
        Vec::from_iter(side.iter().map(|&(value, error)| Some(value + deviate() * error.unwrap_or(0.0))))
    });
    let pairs = ScorePairs::between(&first, &second);
    let spearman = Spearman::new(&pairs);
    [Pearson::new(&pairs).estimate(), spearman.estimate(), Kendall::beside(spearman).estimate()]
}
