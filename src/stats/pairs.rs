//! A model's labels beside the consensus.

use serde::Serialize;

use super::statistic::ratio;
use super::{Estimate, ItemMean, Label, Statistic, Undefined};

/// For each item, the model's label and the consensus, if it has both.
#[derive(Clone, Debug)]
pub struct Pairs {
    labels: usize,
    pairs: Vec<Option<(Label, Label)>>,
}

/// Counts of items: a row for each model label, a column for each consensus label.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Confusion(Vec<Vec<usize>>);

/// The agreement of always giving the commonest consensus label.
#[derive(Clone, Copy, Debug)]
pub struct ConstantBaseline<'a>(pub &'a Pairs);

impl Pairs {
    /// The scale has at least `labels` labels, and more if either side uses them.
    pub fn new(labels: usize, model: &[Option<Label>], consensus: &[Option<Label>]) -> Self {
        let pairs: Vec<_> = model.iter().zip(consensus).map(|(model, human)| model.zip(*human)).collect();
        let used = pairs.iter().flatten().map(|&(model, human)| usize::from(model.max(human)) + 1).max();
        Self { labels: labels.max(used.unwrap_or(0)), pairs }
    }

    pub fn labels(&self) -> usize {
        self.labels
    }

    /// Each item's (model, consensus) labels.
    pub fn as_slice(&self) -> &[Option<(Label, Label)>] {
        &self.pairs
    }

    /// The number of items that have both labels.
    pub fn compared(&self) -> usize {
        self.pairs.iter().flatten().count()
    }

    /// Model-human agreement (MHA): the share of compared items on which the two are equal.
    pub fn agreement(&self) -> ItemMean {
        self.share_where(|model, human| model == human)
    }

    /// The share of compared items whose (model, consensus) labels pass `test`.
    pub fn share_where(&self, test: impl Fn(Label, Label) -> bool) -> ItemMean {
        let passed = |pair: &Option<(Label, Label)>| pair.map(|(model, human)| f64::from(test(model, human)));
        ItemMean::new(self.pairs.iter().map(passed).collect()).or(Undefined::NothingCompared)
    }

    pub fn confusion(&self) -> Confusion {
        let mut counts = vec![vec![0; self.labels]; self.labels];
        for &(model, human) in self.pairs.iter().flatten() {
            counts[usize::from(model)][usize::from(human)] += 1;
        }
        Confusion(counts)
    }
}

impl Confusion {
    pub fn rows(&self) -> &[Vec<usize>] {
        &self.0
    }

    pub fn total(&self) -> usize {
        self.0.iter().flatten().sum()
    }

    /// How often the model gave each label.
    pub fn model_totals(&self) -> Vec<usize> {
        self.0.iter().map(|row| row.iter().sum()).collect()
    }

    /// How often each label was the consensus.
    pub fn consensus_totals(&self) -> Vec<usize> {
        (0..self.0.len()).map(|label| self.0.iter().map(|row| row[label]).sum()).collect()
    }

    pub(super) fn require_items(&self) -> Estimate {
        Some(self.total() as f64).filter(|&total| total > 0.0).ok_or(Undefined::NothingCompared)
    }
}

impl Statistic for ConstantBaseline<'_> {
    fn items(&self) -> usize {
        self.0.pairs.len()
    }

    fn width(&self) -> usize {
        self.0.labels
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        if let Some((_, human)) = self.0.pairs[item] {
            sums[usize::from(human)] += 1.0;
        }
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        ratio(sums.iter().copied().fold(0.0, f64::max), sums.iter().sum(), Undefined::NothingCompared)
    }
}
