//! Precision, recall and F1.

use std::iter::Sum;

use serde::Serialize;
use tacit_stats::{Bootstrap, Estimate, Statistic, Undefined};

use crate::analysis::{BootstrapBatch, Estimates, Metric};

/// `found` and `correct` differ where one thing may match several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct MatchCounts {
    pub gold: usize,
    /// Of the gold.
    pub found: usize,
    pub predicted: usize,
    /// Of the predicted.
    pub correct: usize,
}

/// Pooled counts, and the precision, recall and F1 that they give.
#[derive(Clone, Debug, Serialize)]
pub struct PrecisionRecall {
    #[serde(flatten)]
    pub counts: MatchCounts,
    #[serde(flatten)]
    pub estimates: Estimates,
}

/// A figure of the counts of some items, pooled. It takes them in the order of [`MatchCounts`]' fields.
pub struct Pooled<'a>(pub &'a [MatchCounts], pub fn([f64; 4]) -> Estimate);

pub const METRICS: [Metric; 3] = [Metric::Precision, Metric::Recall, Metric::F1];

impl MatchCounts {
    pub fn precision(self) -> Estimate {
        precision(self.sums())
    }

    pub fn recall(self) -> Estimate {
        recall(self.sums())
    }

    /// 0 if one side is empty, and undefined only if both are.
    pub fn f1(self) -> Estimate {
        f1(self.sums())
    }

    fn sums(self) -> [f64; 4] {
        [self.gold, self.found, self.predicted, self.correct].map(|count| count as f64)
    }
}

fn precision([_, _, predicted, correct]: [f64; 4]) -> Estimate {
    if predicted > 0.0 { Ok(correct / predicted) } else { Err(Undefined::NothingPredicted) }
}

fn recall([gold, found, ..]: [f64; 4]) -> Estimate {
    if gold > 0.0 { Ok(found / gold) } else { Err(Undefined::NothingToFind) }
}

pub fn f1(sums: [f64; 4]) -> Estimate {
    match (precision(sums), recall(sums)) {
        (Err(_), Err(reason)) => Err(reason),
        (Ok(precision), Ok(recall)) if precision + recall > 0.0 => {
            Ok(2.0 * precision * recall / (precision + recall))
        }
        _ => Ok(0.0),
    }
}

impl Sum for MatchCounts {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self {
            gold: a.gold + b.gold,
            found: a.found + b.found,
            predicted: a.predicted + b.predicted,
            correct: a.correct + b.correct,
        })
    }
}

impl PrecisionRecall {
    pub fn compute(items: &[MatchCounts], bootstrap: Bootstrap) -> Self {
        let mut batch = BootstrapBatch::default();
        for (metric, figure) in METRICS.into_iter().zip([precision, recall, f1]) {
            batch.add(metric, Pooled(items, figure));
        }
        Self { counts: items.iter().copied().sum(), estimates: batch.estimate(bootstrap) }
    }
}

impl Statistic for Pooled<'_> {
    fn items(&self) -> usize {
        self.0.len()
    }

    fn width(&self) -> usize {
        4
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        sums.iter_mut().zip(self.0[item].sums()).for_each(|(sum, count)| *sum += count);
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        self.1(std::array::from_fn(|index| sums[index]))
    }
}
