//! The alternative annotator test (Calderon, Reichart and Dror 2025).

use std::cmp::Ordering;

use crate::descriptive::ROUNDING;
use crate::{Label, Ratings, TTest, Undefined, mean};

/// Could the model stand in for one of the people?
///
/// On each item, a person's label and the model's are scored by how many of the other people gave them,
/// and each wins if its score is at least the other's. For each person with 30 such items, a t-test asks
/// whether their lead in wins is below `epsilon`; Benjamini-Yekutieli holds false discoveries to 5%.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AltTest {
    /// The people tested.
    pub raters: usize,
    /// The share of them whose lead is shown to be below `epsilon`.
    pub winning_rate: f64,
    /// The mean over them of the share of items that the model wins.
    pub advantage_probability: f64,
}

const FEWEST_ITEMS: usize = 30;
const FALSE_DISCOVERY_RATE: f64 = 0.05;

/// One person's items, and those that only one side won.
#[derive(Clone, Copy, Default)]
struct WinCounts {
    items: usize,
    person: usize,
    model: usize,
}

impl AltTest {
    /// `epsilon` is the lead conceded to people because the model is cheaper.
    pub fn new(ratings: &Ratings, model: &[Option<Label>], epsilon: f64) -> Result<Self, Undefined> {
        let mut contests = vec![WinCounts::default(); ratings.raters()];
        let mut support = vec![0; ratings.labels()];
        for (item, label) in model.iter().enumerate().take(ratings.items()) {
            let tally = ratings.tally(item);
            let Some(label) = label.filter(|_| tally.total >= 2) else { continue };
            for &(label, count) in tally.counts {
                support[usize::from(label)] = count;
            }
            let for_model = tally.count(label);
            for vote in ratings.votes(item) {
                let person = support[usize::from(vote.label)] - 1;
                let model = for_model - u32::from(vote.label == label);
                contests[vote.rater as usize].add(person.cmp(&model));
            }
        }
        Self::from_contests(contests, epsilon)
    }

    /// For a scale: an answer does better the smaller its root mean squared distance from the other people's
    /// scores.
    pub fn by_distance(ratings: &Ratings, model: &[Option<f64>], epsilon: f64) -> Result<Self, Undefined> {
        let mut contests = vec![WinCounts::default(); ratings.raters()];
        for (item, score) in model.iter().enumerate().take(ratings.items()) {
            let others = ratings.votes(item).len() as f64 - 1.0;
            let Some(model) = score.filter(|_| others >= 1.0) else { continue };
            let total: f64 = ratings.scores(item).sum();
            let size: f64 = ratings.scores(item).map(f64::abs).sum();
            for (vote, person) in ratings.votes(item).iter().zip(ratings.scores(item)) {
                // Whichever is nearer to the others' mean has the smaller squared distances from them.
                let distance = |score: f64| (others * score - (total - person)).abs();
                let lead = distance(model) - distance(person);
                let lead = if lead.abs() <= ROUNDING * size { 0.0 } else { lead };
                contests[vote.rater as usize].add(lead.total_cmp(&0.0));
            }
        }
        Self::from_contests(contests, epsilon)
    }

    fn from_contests(mut contests: Vec<WinCounts>, epsilon: f64) -> Result<Self, Undefined> {
        contests.retain(|contest| contest.items >= FEWEST_ITEMS);
        let wins = contests.iter().map(|contest| 1.0 - contest.person as f64 / contest.items as f64);
        let advantage_probability = mean(wins).map_err(|_| Undefined::TooFewSharedItems)?;
        let rejected = benjamini_yekutieli(contests.iter().map(|contest| contest.p(epsilon)).collect());
        let raters = contests.len();
        Ok(Self { raters, winning_rate: rejected as f64 / raters as f64, advantage_probability })
    }

    /// Whether the model could stand in for at least half of the people.
    pub fn passes(self) -> bool {
        self.winning_rate >= 0.5
    }
}

impl WinCounts {
    /// From how the person's answer compares with the model's.
    fn add(&mut self, person: Ordering) {
        self.items += 1;
        self.person += usize::from(person.is_gt());
        self.model += usize::from(person.is_lt());
    }

    fn p(self, epsilon: f64) -> f64 {
        let items = self.items as f64;
        let lead = (self.person as f64 - self.model as f64) / items;
        let squares = (self.person + self.model) as f64 - items * lead * lead;
        // A lead that never varies is certainly below epsilon, or certainly not.
        TTest::from_moments(self.items, epsilon - lead, squares)
            .map_or(f64::from(lead >= epsilon), |test| test.p)
    }
}

/// How many hypotheses are rejected.
fn benjamini_yekutieli(mut p_values: Vec<f64>) -> usize {
    p_values.sort_by(f64::total_cmp);
    let harmonic: f64 = (1..=p_values.len()).map(|rank| 1.0 / rank as f64).sum();
    let step = FALSE_DISCOVERY_RATE / (p_values.len() as f64 * harmonic);
    (1..=p_values.len()).rev().find(|&rank| p_values[rank - 1] <= step * rank as f64).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_p_value_under_its_threshold_carries_the_earlier_ones() {
        // The thresholds for three tests are 0.0091, 0.0182 and 0.0273.
        assert_eq!(benjamini_yekutieli(vec![0.018, 0.5, 0.01]), 2);
        assert_eq!(benjamini_yekutieli(vec![0.019, 0.5, 0.01]), 0);
    }

    #[test]
    fn a_model_that_echoes_the_majority_passes_and_one_that_opposes_it_fails() {
        let rows: Vec<Vec<Label>> =
            (0..40).map(|item| (0..4).map(|rater| Label::from(item % 4 == rater)).collect()).collect();
        let test = |label, items| AltTest::new(&Ratings::from_rows(2, &rows), &vec![Some(label); items], 0.1);
        assert_eq!(test(0, 40), Ok(AltTest { raters: 4, winning_rate: 1.0, advantage_probability: 1.0 }));
        assert_eq!(test(1, 40), Ok(AltTest { raters: 4, winning_rate: 0.0, advantage_probability: 0.25 }));
        assert_eq!(test(0, 29), Err(Undefined::TooFewSharedItems));
    }
}
