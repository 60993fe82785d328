//! The human ceiling: how well a person agrees with everyone else.

use crate::consensus::sole_leader;
use crate::statistic::ratio;
use crate::{Estimate, Label, Ratings, Statistic, Undefined};

/// Holds out each vote in turn, and scores an answer against the plurality of the remaining votes on
/// that item. The figure is the share of matches over all such votes, leaving out those whose fellows tie.
#[derive(Clone, Debug)]
pub struct HeldOut {
    /// For each item: the matches, and the votes scored.
    scores: Vec<(u32, u32)>,
}

impl HeldOut {
    /// Scores the held-out vote itself, on the items that `counts` accepts.
    pub fn people(ratings: &Ratings, counts: impl Fn(usize) -> bool) -> Self {
        Self::scoring(ratings, |item, held_out| counts(item).then_some(held_out))
    }

    /// Scores the model's label in place of the held-out vote, against the very same consensuses.
    pub fn model(ratings: &Ratings, model: &[Option<Label>]) -> Self {
        Self::scoring(ratings, |item, _| model.get(item).copied().flatten())
    }

    fn scoring(ratings: &Ratings, answer: impl Fn(usize, Label) -> Option<Label>) -> Self {
        let score = |item| {
            let counts = ratings.tally(item).counts;
            let (mut matches, mut scored) = (0, 0);
            for &(held_out, voters) in counts {
                let others =
                    counts.iter().map(|&(label, count)| (label, count - u32::from(label == held_out)));
                if let Some((consensus, answer)) = sole_leader(others).zip(answer(item, held_out)) {
                    matches += if consensus == answer { voters } else { 0 };
                    scored += voters;
                }
            }
            (matches, scored)
        };
        Self { scores: (0..ratings.items()).map(score).collect() }
    }
}

impl Statistic for HeldOut {
    fn items(&self) -> usize {
        self.scores.len()
    }

    fn width(&self) -> usize {
        2
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        let (matches, scored) = self.scores[item];
        sums[0] += f64::from(matches);
        sums[1] += f64::from(scored);
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        ratio(sums[0], sums[1], Undefined::NoOtherRaters)
    }
}
