//! Statistics of a model that may have answered an item several times.

use tacit_stats::{Estimate, Label, LeftOut, Statistic, Undefined};

/// The sum of the items' parts over the sum of their wholes.
#[derive(Clone)]
pub struct Ratio {
    terms: Vec<(f64, f64)>,
    if_empty: Undefined,
}

/// Cohen's κ, with each item's weight of 1 shared equally among the model's answers to it.
pub struct SharedKappa<'a> {
    pub labels: usize,
    /// By item.
    pub answers: &'a [Vec<Label>],
    pub consensus: &'a [Option<Label>],
}

impl Ratio {
    pub fn from_terms(terms: impl Iterator<Item = (f64, f64)>, if_empty: Undefined) -> Self {
        Self { terms: terms.collect(), if_empty }
    }
}

impl Statistic for Ratio {
    fn items(&self) -> usize {
        self.terms.len()
    }

    fn width(&self) -> usize {
        2
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        sums[0] += self.terms[item].0;
        sums[1] += self.terms[item].1;
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        if sums[1] > 0.0 { Ok(sums[0] / sums[1]) } else { Err(self.if_empty) }
    }
}

impl SharedKappa<'_> {
    fn add_weighted(&self, item: usize, (consensus, weight): (Label, f64), sums: &mut [f64]) {
        let answers = &self.answers[item];
        if answers.is_empty() {
            return;
        }
        sums[0] += weight * share_of(consensus, answers);
        for &answer in answers {
            sums[1 + usize::from(answer)] += weight / answers.len() as f64;
        }
        sums[1 + self.labels + usize::from(consensus)] += weight;
    }
}

impl Statistic for SharedKappa<'_> {
    fn items(&self) -> usize {
        self.answers.len()
    }

    /// The agreement, then the model's total and the consensus's for each label.
    fn width(&self) -> usize {
        1 + 2 * self.labels
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        self.consensus[item]
            .into_iter()
            .for_each(|consensus| self.add_weighted(item, (consensus, 1.0), sums));
    }

    fn bounds(&self) -> (f64, f64) {
        (-1.0, 1.0)
    }

    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        vote.weighted_leaders().for_each(|leader| self.add_weighted(vote.item, leader, sums));
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        let (model, people) = sums[1..].split_at(self.labels);
        let total = people.iter().sum::<f64>();
        let margins = model.iter().zip(people);
        let chance = margins.clone().map(|(model, people)| model * people).sum::<f64>() / (total * total);
        match margins.filter(|&(model, people)| model + people > 0.0).count() {
            0 => Err(Undefined::NothingCompared),
            1 => Err(Undefined::OneLabel),
            _ => Ok((sums[0] / total - chance) / (1.0 - chance)),
        }
    }
}

/// `answers` is not empty.
pub fn share_of(label: Label, answers: &[Label]) -> f64 {
    answers.iter().filter(|&&answer| answer == label).count() as f64 / answers.len() as f64
}

/// The chance that two different answers are equal; `None` with fewer than two.
pub fn agreeing_pairs(answers: &[Label]) -> Option<f64> {
    let count = answers.len();
    let equal = |&own: &Label| answers.iter().filter(|&&other| other == own).count() - 1;
    (count >= 2).then(|| answers.iter().map(equal).sum::<usize>() as f64 / (count * (count - 1)) as f64)
}
