//! The human ceiling on a scale: how well one person's scores track the mean of everyone else's.

use std::sync::Arc;

use super::ranks::{RankFit, Ranks};
use crate::descriptive::centre_and_spread;
use crate::statistic::{COEFFICIENT, ratio};
use crate::{Estimate, LeftOut, Ratings, Statistic, Undefined};

/// For each person, Spearman's correlation between some scores and the mean of the other people's, on the items
/// that the person rated. The figure is the mean of those correlations, weighted by their numbers of items.
///
/// Taken person by person, it does not hold against people that some are more lenient than others.
#[derive(Clone, Debug)]
pub struct HeldOutScores<'a> {
    ratings: &'a Ratings,
    /// For each item, the sum of its votes' parts and their number.
    whole: Arc<[[f64; 2]]>,
    /// For each vote, the same of its item without it.
    without: Arc<[[f64; 2]]>,
}

/// With fewer items, a person's correlation says next to nothing.
const FEWEST_ITEMS: usize = 5;

/// A vote that is held out.
#[derive(Clone, Copy)]
struct Point {
    vote: usize,
    answer: f64,
    others: f64,
}

/// What a vote adds to the figure.
#[derive(Clone, Copy)]
struct Part {
    /// Its person's correlation, plus its own influence on that.
    value: f64,
    /// How `value` changes with the others' mean.
    slope: f64,
}

impl<'a> HeldOutScores<'a> {
    /// Correlates each person's own scores, on the items that `counts` accepts.
    pub fn people(ratings: &'a Ratings, counts: impl Fn(usize) -> bool) -> Self {
        Self::scoring(ratings, |item, held_out| counts(item).then_some(held_out))
    }

    /// Correlates the model's scores in place of each person's, with the very same means.
    pub fn model(ratings: &'a Ratings, model: &[Option<f64>]) -> Self {
        Self::scoring(ratings, |item, _| *model.get(item)?)
    }

    fn scoring(ratings: &'a Ratings, answer: impl Fn(usize, f64) -> Option<f64>) -> Self {
        let mut by_rater = vec![Vec::new(); ratings.raters()];
        for item in (0..ratings.items()).filter(|&item| ratings.votes(item).len() >= 2) {
            let total: f64 = ratings.scores(item).sum();
            let others = (ratings.votes(item).len() - 1) as f64;
            for (vote, own) in (ratings.first_vote(item)..).zip(ratings.scores(item)) {
                let point =
                    answer(item, own).map(|answer| Point { vote, answer, others: (total - own) / others });
                by_rater[ratings.all_votes()[vote].rater as usize].extend(point);
            }
        }

        let mut parts = vec![None; ratings.all_votes().len()];
        for points in by_rater.iter().filter(|points| points.len() >= FEWEST_ITEMS) {
            correlate(points, &mut parts);
        }

        let mut whole = Vec::with_capacity(ratings.items());
        let mut without = Vec::with_capacity(parts.len());
        for item in 0..ratings.items() {
            let own = &parts[ratings.first_vote(item)..ratings.first_vote(item + 1)];
            whole.push(
                own.iter().flatten().fold([0.0; 2], |[sum, count], part| [sum + part.value, count + 1.0]),
            );
            without.extend(without_each(own, ratings.scores(item)));
        }
        Self { ratings, whole: whole.into(), without: without.into() }
    }
}

/// Fills in the parts of one person's votes. Answers that never vary correlate 0.
fn correlate(points: &[Point], parts: &mut [Option<Part>]) {
    let others = points.iter().map(|point| point.others);
    let Ok(fit) = RankFit::new(points.iter().map(|point| (point.answer, point.others))) else {
        if Ranks::new(others).levels() > 1 {
            points.iter().for_each(|point| parts[point.vote] = Some(Part { value: 0.0, slope: 0.0 }));
        }
        return;
    };

    let (_, spread) = centre_and_spread(others);
    for (index, point) in points.iter().enumerate() {
        let slope = (fit.first.standardised(index) - fit.rho * fit.second.standardised(index)) / spread;
        parts[point.vote] = Some(Part { value: fit.rho + fit.influence(index), slope });
    }
}

/// An item's sums without each of its votes, which takes away that vote's part and moves the others' means.
fn without_each(
    parts: &[Option<Part>],
    scores: impl ExactSizeIterator<Item = f64> + Clone,
) -> impl Iterator<Item = [f64; 2]> {
    let votes = scores.len() as f64;
    let total: f64 = scores.clone().sum();

    // Without a vote of score s, a part becomes its first term less s times its second.
    let terms = parts.iter().zip(scores.clone()).map(move |(part, own)| match part {
        Some(Part { value, slope }) if votes > 2.0 => {
            let rate = slope / (votes - 2.0);
            [value + rate * (total - own) / (votes - 1.0), rate, 1.0]
        }
        _ => [0.0; 3],
    });
    let all = terms.clone().fold([0.0; 3], |all, own| [0, 1, 2].map(|term| all[term] + own[term]));

    let weight = votes / (votes - 1.0).max(1.0);
    terms.zip(scores).map(move |(own, score)| {
        let [value, rate, count] = [0, 1, 2].map(|term| all[term] - own[term]);
        [weight * (value - rate * score), weight * count]
    })
}

impl Statistic for HeldOutScores<'_> {
    fn items(&self) -> usize {
        self.whole.len()
    }

    fn width(&self) -> usize {
        2
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        sums[0] += self.whole[item][0];
        sums[1] += self.whole[item][1];
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        Ok(ratio(sums[0], sums[1], Undefined::TooFewItemsEach)?.clamp(-1.0, 1.0))
    }

    fn bounds(&self) -> (f64, f64) {
        COEFFICIENT
    }

    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        let Some([value, count]) = self.without.get(self.ratings.first_vote(vote.item) + vote.position)
        else {
            return;
        };
        sums[0] += value;
        sums[1] += count;
    }

    fn tells_raters_apart(&self) -> bool {
        true
    }
}
