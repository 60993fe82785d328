//! A model's labels beside the consensus.

use std::sync::Arc;

use serde::Serialize;

use crate::statistic::SHARE;
use crate::{Estimate, ItemMean, Label, LeftOut, Undefined};

/// For each item, the model's label and the consensus, if it has both.
#[derive(Clone, Debug)]
pub struct Pairs {
    labels: usize,
    pairs: Vec<Option<(Label, Label)>>,
    /// Also where people tie, since a tie may be broken by leaving out a vote.
    model: Arc<[Option<Label>]>,
}

/// Counts of items: a row for each model label, a column for each consensus label.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Confusion(Vec<Vec<usize>>);

impl Confusion {
    #[doc(hidden)]
    pub const NONE: Self = Self(Vec::new());
}

impl Pairs {
    /// The scale has at least `labels` labels, and more if either side uses them.
    pub fn new(labels: usize, model: &[Option<Label>], consensus: &[Option<Label>]) -> Self {
        let pairs: Vec<_> = model.iter().zip(consensus).map(|(model, human)| model.zip(*human)).collect();
        let used = pairs.iter().flatten().map(|&(model, human)| usize::from(model.max(human)) + 1).max();
        Self { labels: labels.max(used.unwrap_or(0)), pairs, model: model.into() }
    }

    /// The model's label and the consensus, at a weight of 1, if the item has both.
    pub(super) fn whole(&self, item: usize) -> impl Iterator<Item = (Label, Label, f64)> {
        self.pairs[item].into_iter().map(|(model, human)| (model, human, 1.0))
    }

    /// The model's label and each consensus that the item has without `vote`, with the weight of that pair.
    pub(super) fn without(&self, vote: &LeftOut) -> impl Iterator<Item = (Label, Label, f64)> {
        let pairs = vote
            .weighted_leaders()
            .filter_map(|(human, weight)| Some((self.model[vote.item]?, human, weight)));
        pairs.filter(|&(model, human, _)| usize::from(model.max(human)) < self.labels)
    }

    #[doc(hidden)]
    pub fn labels(&self) -> usize {
        self.labels
    }

    /// Each item's (model, consensus) labels.
    #[doc(hidden)]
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

    /// The agreement of always giving the commonest consensus label. It is chosen once, on all the items: a
    /// resample that chose its own would never do worse, and so would bias the interval.
    pub fn constant_baseline(&self) -> ItemMean {
        let commonest = self.confusion().commonest_consensus();
        self.share_where(move |_, human| Some(human) == commonest)
    }

    /// The share of compared items whose (model, consensus) labels pass `test`.
    #[doc(hidden)]
    pub fn share_where(&self, test: impl Fn(Label, Label) -> bool + Send + Sync + 'static) -> ItemMean {
        let passed = |pair: &Option<(Label, Label)>| pair.map(|(model, human)| f64::from(test(model, human)));
        let share = ItemMean::new(self.pairs.iter().map(passed).collect());

        let model = Arc::clone(&self.model);
        share.or(Undefined::NothingCompared).within(SHARE).recounted(move |vote| {
            let model = model[vote.item]?;
            Some(vote.by_consensus(|human| f64::from(test(model, human))))
        })
    }

    /// The compared items, counted by their two labels.
    pub fn confusion(&self) -> Confusion {
        let mut counts = vec![vec![0; self.labels]; self.labels];
        for &(model, human) in self.pairs.iter().flatten() {
            counts[usize::from(model)][usize::from(human)] += 1;
        }
        Confusion(counts)
    }
}

impl Confusion {
    /// Indexed by the model's label, then by the consensus.
    pub fn rows(&self) -> &[Vec<usize>] {
        &self.0
    }

    /// The number of compared items.
    pub fn total(&self) -> usize {
        self.0.iter().flatten().sum()
    }

    /// How often the model gave each label.
    #[doc(hidden)]
    pub fn model_totals(&self) -> Vec<usize> {
        self.0.iter().map(|row| row.iter().sum()).collect()
    }

    /// How often each label was the consensus.
    #[doc(hidden)]
    pub fn consensus_totals(&self) -> Vec<usize> {
        (0..self.0.len()).map(|label| self.0.iter().map(|row| row[label]).sum()).collect()
    }

    /// The label that was most often the consensus; of equals, the last.
    #[doc(hidden)]
    pub fn commonest_consensus(&self) -> Option<Label> {
        let used = self.consensus_totals().into_iter().enumerate().filter(|&(_, total)| total > 0);
        used.max_by_key(|&(_, total)| total).map(|(label, _)| label as Label)
    }

    pub(super) fn require_items(&self) -> Estimate {
        Some(self.total() as f64).filter(|&total| total > 0.0).ok_or(Undefined::NothingCompared)
    }
}
