//! Precision, recall and F1 of a model's labels, with the consensus as the truth.

use crate::statistic::{SHARE, ratio};
use crate::{Estimate, Label, LeftOut, Pairs, Statistic, Undefined};

/// One figure of one class, or its unweighted mean over several.
#[derive(Clone, Debug)]
pub struct ClassScore<'a> {
    pairs: &'a Pairs,
    measure: ClassMeasure,
    classes: usize,
    /// For each label, its place among the classes that count.
    class_of_label: Vec<Option<usize>>,
}

/// How a model's use of a class is scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClassMeasure {
    /// Of the items that the model put in the class, the share that people did.
    Precision,
    /// Of the items that people put in the class, the share that the model did.
    Recall,
    /// The harmonic mean of the two.
    F1,
}

impl<'a> ClassScore<'a> {
    /// Of one label.
    pub fn new(pairs: &'a Pairs, measure: ClassMeasure, label: Label) -> Self {
        Self::of_labels(pairs, measure, |own| own == usize::from(label))
    }

    /// The mean F1 of the labels that either side gave to a compared item.
    pub fn macro_f1(pairs: &'a Pairs) -> Self {
        let mut is_used = vec![false; pairs.labels()];
        for label in pairs.as_slice().iter().flatten().flat_map(|&pair| <[Label; 2]>::from(pair)) {
            is_used[usize::from(label)] = true;
        }
        Self::of_labels(pairs, ClassMeasure::F1, |label| is_used[label])
    }

    fn of_labels(pairs: &'a Pairs, measure: ClassMeasure, counts: impl Fn(usize) -> bool) -> Self {
        let mut class_of_label = vec![None; pairs.labels()];
        let mut classes = 0;
        for label in (0..pairs.labels()).filter(|&label| counts(label)) {
            class_of_label[label] = Some(classes);
            classes += 1;
        }
        Self { pairs, measure, classes, class_of_label }
    }

    fn add_pairs(&self, weighted: impl Iterator<Item = (Label, Label, f64)>, sums: &mut [f64]) {
        let (by_model, by_people) = match self.measure {
            ClassMeasure::Precision => (1.0, 0.0),
            ClassMeasure::Recall => (0.0, 1.0),
            ClassMeasure::F1 => (0.5, 0.5),
        };
        for (model, human, weight) in weighted {
            if let Some(class) = self.class_of_label[usize::from(model)] {
                sums[2 * class] += weight * f64::from(model == human);
                sums[2 * class + 1] += weight * by_model;
            }
            if let Some(class) = self.class_of_label[usize::from(human)] {
                sums[2 * class + 1] += weight * by_people;
            }
        }
    }
}

impl Statistic for ClassScore<'_> {
    fn items(&self) -> usize {
        self.pairs.as_slice().len()
    }

    /// For each class, the items that both sides put in it, and what that is a share of.
    fn width(&self) -> usize {
        2 * self.classes
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        self.add_pairs(self.pairs.whole(item), sums);
    }

    /// A resample may lack a class, and then its mean is over the others.
    fn value(&self, sums: &[f64]) -> Estimate {
        let if_empty = match self.measure {
            ClassMeasure::Precision => Undefined::NeverTheModelsLabel,
            ClassMeasure::Recall => Undefined::NeverTheConsensus,
            ClassMeasure::F1 => Undefined::NothingCompared,
        };
        crate::mean(sums.chunks(2).flat_map(|class| ratio(class[0], class[1], if_empty))).or(Err(if_empty))
    }

    fn bounds(&self) -> (f64, f64) {
        SHARE
    }

    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        self.add_pairs(self.pairs.without(vote), sums);
    }
}
