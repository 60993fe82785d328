//! The ranks of a list of numbers, and Spearman's correlation with each point's influence on it.
//!
//! A point's influence is how far the figure moves when that point weighs more. Its mean over a resample is
//! nearly the resample's own departure, which saves ranking each resample afresh.

use crate::Undefined;
use crate::descriptive::ROUNDING;

/// The different values of a list, in ascending order. Values that differ only by rounding error are one.
#[derive(Clone, Debug)]
pub struct Ranks {
    levels: Vec<f64>,
    /// For each level, and past the last, how many values lie below it.
    below: Vec<usize>,
    /// The level of each value, in the list's order.
    pub level_of: Vec<usize>,
    /// Nearer to 0 than this, a mean is 0 but for rounding.
    noise: f64,
}

/// Spearman's correlation of some points.
#[derive(Clone, Debug)]
pub struct RankFit {
    pub rho: f64,
    pub first: RankSide,
    pub second: RankSide,
}

#[derive(Clone, Debug)]
pub struct RankSide {
    pub ranks: Ranks,
    /// The standard deviation of the values' centred ranks, as shares of the list.
    spread: f64,
    /// For each level, and past the last: what a point gains by moving the ranks of that level and all above.
    above: Vec<f64>,
}

impl Ranks {
    pub fn new(values: impl Iterator<Item = f64>) -> Self {
        let mut sorted: Vec<(f64, usize)> = values.zip(0..).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let largest = sorted.iter().fold(0.0, |largest: f64, (value, _)| largest.max(value.abs()));

        let level_of = vec![0; sorted.len()];
        let mut ranks =
            Self { levels: Vec::new(), below: Vec::new(), level_of, noise: 4.0 * f64::EPSILON * largest };
        for (place, &(value, index)) in sorted.iter().enumerate() {
            if ranks.levels.last().is_none_or(|&level| ranks.is_below(level, value)) {
                ranks.levels.push(value);
                ranks.below.push(place);
            }
            ranks.level_of[index] = ranks.levels.len() - 1;
        }
        ranks.below.push(sorted.len());
        ranks
    }

    pub fn levels(&self) -> usize {
        self.levels.len()
    }

    /// How many values are at this level.
    pub fn size(&self, level: usize) -> usize {
        self.below[level + 1] - self.below[level]
    }

    /// The level's middle rank as a share of the list, from -0.5 to 0.5.
    pub fn centred(&self, level: usize) -> f64 {
        self.centred_between((level, level + 1))
    }

    fn centred_between(&self, (from, to): (usize, usize)) -> f64 {
        (self.below[from] + self.below[to]) as f64 / (2 * self.level_of.len()) as f64 - 0.5
    }

    /// The levels that `value` ties with: one, or none if it falls between two.
    fn locate(&self, value: f64) -> (usize, usize) {
        let from = self.levels.partition_point(|&level| self.is_below(level, value));
        let is_tied = self.levels.get(from).is_some_and(|&level| !self.is_below(value, level));
        (from, from + usize::from(is_tied))
    }

    fn is_below(&self, one: f64, other: f64) -> bool {
        other - one > self.noise + ROUNDING * one.abs().max(other.abs())
    }
}

impl RankFit {
    pub fn new(points: impl Iterator<Item = (f64, f64)> + Clone) -> Result<Self, Undefined> {
        let mut first = RankSide::new(Ranks::new(points.clone().map(|(first, _)| first)))?;
        let mut second = RankSide::new(Ranks::new(points.map(|(_, second)| second)))?;

        let count = first.ranks.level_of.len();
        let products = (0..count).map(|point| first.standardised(point) * second.standardised(point));
        let rho = (products.sum::<f64>() / count as f64).clamp(-1.0, 1.0);

        first.weigh(&second, rho);
        second.weigh(&first, rho);
        Ok(Self { rho, first, second })
    }

    /// Of one of the points that were fitted, by its place among them.
    pub fn influence(&self, point: usize) -> f64 {
        let level = self.second.ranks.level_of[point];
        self.influence_between(point, (level, level + 1))
    }

    /// The same, had its second value been `second`.
    pub fn influence_at(&self, point: usize, second: f64) -> f64 {
        self.influence_between(point, self.second.ranks.locate(second))
    }

    fn influence_between(&self, point: usize, levels: (usize, usize)) -> f64 {
        let level = self.first.ranks.level_of[point];
        let x = self.first.standardised(point);
        let y = self.second.ranks.centred_between(levels) / self.second.spread;
        let on_others = self.first.moved((level, level + 1)) + self.second.moved(levels);
        x * y - self.rho / 2.0 * (x * x + y * y) + on_others
    }
}

impl RankSide {
    fn new(ranks: Ranks) -> Result<Self, Undefined> {
        match ranks.levels() {
            0 => return Err(Undefined::NothingScored),
            1 => return Err(Undefined::NoVariation),
            _ => {}
        }
        let squares =
            (0..ranks.levels()).map(|level| ranks.size(level) as f64 * ranks.centred(level).powi(2));
        let spread = (squares.sum::<f64>() / ranks.level_of.len() as f64).sqrt();
        Ok(Self { ranks, spread, above: Vec::new() })
    }

    /// A point's rank, in standard deviations from the middle.
    pub fn standardised(&self, point: usize) -> f64 {
        self.ranks.centred(self.ranks.level_of[point]) / self.spread
    }

    fn weigh(&mut self, other: &Self, rho: f64) {
        let count = self.ranks.level_of.len() as f64;
        let mut above = vec![0.0; self.ranks.levels() + 1];
        for (point, &level) in self.ranks.level_of.iter().enumerate() {
            above[level] +=
                (other.standardised(point) - rho * self.standardised(point)) / (self.spread * count);
        }
        for level in (0..self.ranks.levels()).rev() {
            above[level] += above[level + 1];
        }
        self.above = above;
    }

    /// A point lifts the ranks above it by one place, and those that it ties with by half.
    fn moved(&self, (from, to): (usize, usize)) -> f64 {
        (self.above[from] + self.above[to]) / 2.0
    }
}
