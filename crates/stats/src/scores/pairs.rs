//! A model's scores beside people's mean, with the figures that are plain sums over them.

use crate::descriptive::centre_and_spread;
use crate::statistic::{COEFFICIENT, UNBOUNDED, add_to_mean, ratio};
use crate::{Estimate, LeftOut, Ratings, Statistic, Undefined, extremes};

/// For each item, the model's score and the mean of people's, if it has both.
#[derive(Clone, Debug)]
pub struct ScorePairs {
    pairs: Vec<Option<(f64, f64)>>,
    /// Whether the second of each pair is a mean of votes.
    is_of_votes: bool,
}

/// Pearson's correlation.
#[derive(Clone, Copy, Debug)]
pub struct Pearson<'a> {
    pairs: &'a ScorePairs,
    /// The centre and the spread of each side.
    scales: [(f64, f64); 2],
}

/// How far the model's score is from people's mean, on average.
#[derive(Clone, Copy, Debug)]
pub struct MeanError<'a> {
    pairs: &'a ScorePairs,
    kind: ErrorKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum ErrorKind {
    Absolute,
    Squared,
    Signed,
}

/// On standardised scores, a variance below this is rounding error.
const NO_VARIANCE: f64 = 1e-12;

impl ScorePairs {
    /// No item is left out as a tie.
    pub fn new(model: &[Option<f64>], ratings: &Ratings) -> Self {
        let pairs =
            model.iter().zip(0..ratings.items()).map(|(score, item)| score.zip(ratings.mean_score(item)));
        Self { pairs: pairs.collect(), is_of_votes: true }
    }

    /// Any two lists of numbers, neither of which rests on people's votes.
    pub fn between(first: &[Option<f64>], second: &[Option<f64>]) -> Self {
        Self {
            pairs: first.iter().zip(second).map(|(first, &second)| first.zip(second)).collect(),
            is_of_votes: false,
        }
    }

    /// The number of items that have both scores.
    pub fn compared(&self) -> usize {
        self.points().count()
    }

    /// Each item's (model, people) scores.
    #[doc(hidden)]
    pub fn as_slice(&self) -> &[Option<(f64, f64)>] {
        &self.pairs
    }

    /// The mean distance between the two scores.
    pub fn mean_absolute_error(&self) -> MeanError<'_> {
        MeanError { pairs: self, kind: ErrorKind::Absolute }
    }

    /// The square root of the mean squared distance.
    pub fn root_mean_squared_error(&self) -> MeanError<'_> {
        MeanError { pairs: self, kind: ErrorKind::Squared }
    }

    /// The model's score minus people's, on average: above 0 for a lenient model.
    pub fn mean_error(&self) -> MeanError<'_> {
        MeanError { pairs: self, kind: ErrorKind::Signed }
    }

    pub(super) fn points(&self) -> impl Iterator<Item = (f64, f64)> + Clone {
        self.pairs.iter().flatten().copied()
    }

    pub(super) fn without(&self, vote: &LeftOut) -> Option<(f64, f64)> {
        let (model, people) = self.pairs[vote.item]?;
        Some((model, if self.is_of_votes { vote.rest_mean? } else { people }))
    }
}

impl<'a> Pearson<'a> {
    /// Undefined if either side does not vary.
    pub fn new(pairs: &'a ScorePairs) -> Self {
        let first = centre_and_spread(pairs.points().map(|(first, _)| first));
        let second = centre_and_spread(pairs.points().map(|(_, second)| second));
        Self { pairs, scales: [first, second] }
    }

    fn add_point(&self, point: Option<(f64, f64)>, sums: &mut [f64]) {
        let Some((x, y)) = point else { return };
        let x = (x - self.scales[0].0) / self.scales[0].1;
        let y = (y - self.scales[1].0) / self.scales[1].1;
        for (sum, term) in sums.iter_mut().zip([1.0, x, y, x * x, y * y, x * y]) {
            *sum += term;
        }
    }
}

impl Statistic for Pearson<'_> {
    fn items(&self) -> usize {
        self.pairs.pairs.len()
    }

    fn width(&self) -> usize {
        6
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        self.add_point(self.pairs.pairs[item], sums);
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        let mean = |sum: usize| ratio(sums[sum], sums[0], Undefined::NothingScored);
        let (x, y) = (mean(1)?, mean(2)?);
        let variances = [mean(3)? - x * x, mean(4)? - y * y];
        if variances.iter().any(|&variance| variance < NO_VARIANCE) {
            return Err(Undefined::NoVariation);
        }
        Ok(((mean(5)? - x * y) / (variances[0] * variances[1]).sqrt()).clamp(-1.0, 1.0))
    }

    fn bounds(&self) -> (f64, f64) {
        COEFFICIENT
    }

    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        self.add_point(self.pairs.without(vote), sums);
    }
}

impl MeanError<'_> {
    fn error(&self, (model, people): (f64, f64)) -> f64 {
        match self.kind {
            ErrorKind::Absolute => (model - people).abs(),
            ErrorKind::Squared => (model - people).powi(2),
            ErrorKind::Signed => model - people,
        }
    }
}

impl Statistic for MeanError<'_> {
    fn items(&self) -> usize {
        self.pairs.pairs.len()
    }

    fn width(&self) -> usize {
        2
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        add_to_mean(self.pairs.pairs[item].map(|point| self.error(point)), sums);
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        let mean = ratio(sums[0], sums[1], Undefined::NothingScored)?;
        Ok(if self.kind == ErrorKind::Squared { mean.max(0.0).sqrt() } else { mean })
    }

    /// No error is larger than the span of the scores.
    fn bounds(&self) -> (f64, f64) {
        let Some((low, high)) = extremes(self.pairs.points().flat_map(<[f64; 2]>::from)) else {
            return UNBOUNDED;
        };
        (if self.kind == ErrorKind::Signed { low - high } else { 0.0 }, high - low)
    }

    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        add_to_mean(self.pairs.without(vote).map(|point| self.error(point)), sums);
    }
}
