//! The human ceiling: how well a person agrees with everyone else.

use std::fmt;
use std::sync::Arc;

use crate::consensus::sole_leader;
use crate::statistic::{SHARE, ratio};
use crate::{Estimate, Label, LeftOut, Ratings, Statistic, Tally, Undefined};

/// Holds out each vote in turn, and scores an answer against the plurality of the remaining votes on
/// that item. The figure is the share of matches over all such votes, leaving out those whose fellows tie.
#[derive(Clone)]
pub struct HeldOut {
    /// For each item: the matches, and the votes scored.
    scores: Arc<[(f64, f64)]>,
    credit: Arc<Credit>,
}

/// From an item, the held-out vote and the plurality of the rest, to how far the answer matches, if there is one.
type Credit = dyn Fn(usize, Label, Label) -> Option<f64> + Send + Sync;

impl HeldOut {
    /// Scores the held-out vote itself, on the items that `counts` accepts.
    pub fn people(ratings: &Ratings, counts: impl Fn(usize) -> bool) -> Self {
        let counts: Vec<bool> = (0..ratings.items()).map(counts).collect();
        Self::scoring(ratings, move |item, held_out, others| {
            counts[item].then_some(f64::from(held_out == others))
        })
    }

    /// Scores the model's label in place of the held-out vote, against the very same consensuses.
    pub fn model(ratings: &Ratings, model: &[Option<Label>]) -> Self {
        let model = model.to_vec();
        Self::scoring(ratings, move |item, _, others| Some(f64::from((*model.get(item)?)? == others)))
    }

    #[doc(hidden)]
    pub fn scoring(
        ratings: &Ratings,
        credit: impl Fn(usize, Label, Label) -> Option<f64> + Send + Sync + 'static,
    ) -> Self {
        let scores = (0..ratings.items()).map(|item| score(item, ratings.tally(item), &credit)).collect();
        Self { scores, credit: Arc::new(credit) }
    }
}

fn score(item: usize, tally: Tally, credit: impl Fn(usize, Label, Label) -> Option<f64>) -> (f64, f64) {
    let top = tally.top_count();
    let (mut matches, mut scored) = (0.0, 0.0);
    // Without any one vote, three labels that lead still tie.
    if tally.counts.iter().filter(|&&(_, count)| count == top).count() > 2 {
        return (matches, scored);
    }

    let leader = sole_leader(tally.counts.iter().copied());
    for &(held_out, voters) in tally.counts {
        let others = tally.counts.iter().map(|&(label, count)| (label, count - u32::from(label == held_out)));
        let leader = if voters == top { sole_leader(others) } else { leader };
        if let Some(credit) = leader.and_then(|leader| credit(item, held_out, leader)) {
            matches += credit * f64::from(voters);
            scored += f64::from(voters);
        }
    }
    (matches, scored)
}

impl fmt::Debug for HeldOut {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("HeldOut").field("scores", &self.scores).finish_non_exhaustive()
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
        sums[0] += matches;
        sums[1] += scored;
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        ratio(sums[0], sums[1], Undefined::NoOtherRaters)
    }

    fn bounds(&self) -> (f64, f64) {
        SHARE
    }

    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        let (matches, scored) = score(vote.item, vote.rest, &*self.credit);
        sums[0] += vote.weight() * matches;
        sums[1] += vote.weight() * scored;
    }
}
