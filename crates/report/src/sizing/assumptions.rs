//! A study that is only imagined. Its moments are exact, so nothing here is drawn.

use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_stats::Label;

use super::moments::{ItemSums, Moments};
use super::{Goal, check_number, check_share};

/// Steps in the integral over items' difficulty.
const DIFFICULTIES: usize = 20;
const TRUE: Option<Label> = Some(0);
/// The wrong label that a model gives.
const FALSE: Option<Label> = Some(1);
const ANOTHER: Option<Label> = Some(2);

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Assumptions {
    /// How often the model, or the better of two, gives the label of a large crowd.
    pub mha: f64,
    pub items_per_context: usize,
    /// Between two items of a context, in whether the model is right.
    pub correlation: f64,
    /// How often one rater gives the label of a large crowd.
    pub accuracy: f64,
    /// The standard deviation of that over raters.
    pub rater_spread: f64,
    pub labels: usize,
    /// The share of items on which one of two models is right and the other wrong.
    pub disagreement: f64,
}

impl Assumptions {
    pub const MAX_ITEMS: usize = 1000;
    pub const MAX_LABELS: usize = 20;
    pub const USUAL: Self = Self {
        mha: 0.75,
        items_per_context: 5,
        correlation: 0.1,
        accuracy: 0.8,
        rater_spread: 0.1,
        labels: 3,
        disagreement: 0.2,
    };

    /// For each number of raters, those of the one typical context.
    pub(super) fn moments(&self, goal: Goal, raters: &[usize]) -> Result<Vec<Vec<Moments>>> {
        self.check()?;
        let cases = self.cases(goal)?;
        Ok(raters.iter().map(|&raters| vec![self.context(&cases, &self.verdicts(raters, 0.0))]).collect())
    }

    /// The standard deviation of the goal's figure, were one person to give all of each item's `raters` votes. The
    /// figure moves with the people's mean accuracy, so it is that slope times their spread.
    pub(super) fn per_person(&self, goal: Goal, raters: usize) -> Result<f64> {
        const NUDGE: f64 = 0.01;
        let cases = self.cases(goal)?;
        let [worse, better] =
            [-NUDGE, NUDGE].map(|skill| self.context(&cases, &self.verdicts(raters, skill)).figure(goal));
        Ok(self.rater_spread * (better - worse).abs() / (2.0 * NUDGE))
    }

    /// The lowest and highest accuracy of an item, between which items are spread evenly: as wide as can be
    /// without going past 1, or below a guess.
    pub(super) fn accuracies(&self) -> [f64; 2] {
        let reach = (1.0 - self.accuracy).min(self.accuracy - 1.0 / self.labels as f64);
        [self.accuracy - reach, self.accuracy + reach]
    }

    fn check(&self) -> Result<()> {
        check_share("the model's agreement", self.mha, 0.01..=0.99)?;
        check_number("the items in a context", self.items_per_context as f64, 1.0..=Self::MAX_ITEMS as f64)?;
        check_number("the correlation", self.correlation, 0.0..=1.0)?;
        check_share("the raters' spread", self.rater_spread, 0.0..=0.3)?;
        check_number("the number of labels", self.labels as f64, 2.0..=Self::MAX_LABELS as f64)?;
        let above_guessing = (100.0 / self.labels as f64 + 5.0).floor() / 100.0;
        check_share("a rater's accuracy, with this many labels,", self.accuracy, above_guessing..=1.0)
    }

    /// The models' labels for an item, each with its chance.
    fn cases(&self, goal: Goal) -> Result<Vec<([Option<Label>; 2], f64)>> {
        let Goal::Difference { difference, .. } = goal else {
            return Ok(vec![([TRUE, None], self.mha), ([FALSE, None], 1.0 - self.mha)]);
        };
        let most = (2.0 * self.mha - difference).min(2.0 * (1.0 - self.mha) + difference);
        if most < difference {
            return Err(Error::invalid("the difference cannot exceed the better model's agreement."));
        }

        let what = "with this agreement and difference, the share of items on which only one model is right";
        check_share(what, self.disagreement, difference - 1e-9..=most + 1e-9)?;
        let [first, second] = [difference, -difference].map(|lead| (self.disagreement + lead) / 2.0);
        Ok(vec![
            ([TRUE, FALSE], first),
            ([FALSE, TRUE], second),
            ([TRUE, TRUE], self.mha - first),
            ([FALSE, FALSE], 1.0 - self.mha - second),
        ])
    }

    /// What `raters` people make of an item, each with its chance, if they are better than usual by `skill`.
    fn verdicts(&self, raters: usize, skill: f64) -> [(Option<Label>, f64); 4] {
        let [low, high] = self.accuracies();
        let others = self.labels - 1;
        let mut right = 0.0;
        let mut each_wrong = 0.0;
        for step in 0..DIFFICULTIES {
            let accuracy = (skill + low + (high - low) * (step as f64 + 0.5) / DIFFICULTIES as f64).min(1.0);
            let mut chances = vec![(1.0 - accuracy) / others as f64; self.labels];
            chances[0] = accuracy;
            right += first_wins(&chances, raters) / DIFFICULTIES as f64;
            chances.swap(0, 1);
            each_wrong += first_wins(&chances, raters) / DIFFICULTIES as f64;
        }

        let tie = 1.0 - right - each_wrong * others as f64;
        [(TRUE, right), (FALSE, each_wrong), (ANOTHER, each_wrong * (others - 1) as f64), (None, tie)]
    }

    /// Two items of a context are of one case with the chance `correlation`, and otherwise independent.
    fn context(&self, cases: &[([Option<Label>; 2], f64)], verdicts: &[(Option<Label>, f64)]) -> Moments {
        let items = self.items_per_context as f64;
        let pairs = items * (items - 1.0);

        let mut moments = Moments::default();
        let mut mean_item = ItemSums::default();
        for &(models, chance) in cases {
            let mut mean_of_case = ItemSums::default();
            for &(consensus, likelihood) in verdicts {
                let mut item = ItemSums::default();
                item.add_item(models, consensus, TRUE, 1.0);
                moments.add_products(item.scores, items * chance * likelihood);
                mean_of_case.add(&item, likelihood);
            }
            moments.add_products(mean_of_case.scores, pairs * self.correlation * chance);
            mean_item.add(&mean_of_case, chance);
        }

        moments.add_products(mean_item.scores, pairs * (1.0 - self.correlation));
        let mut mean_context = ItemSums::default();
        mean_context.add(&mean_item, items);
        moments.add_context(&mean_context, 1.0);
        moments
    }
}

/// The chance that the first label gets strictly the most of `votes`, given each label's chance of a vote.
fn first_wins(chances: &[f64], votes: usize) -> f64 {
    // A label's factor in the multinomial probability, for each count: chance^count / count!.
    let factors = |chance: f64| -> Vec<f64> {
        let next =
            |factor: &mut f64, count: usize| Some(std::mem::replace(factor, *factor * chance / count as f64));
        (1..=votes + 1).scan(1.0, next).collect()
    };

    let own = factors(chances[0]);
    let rivals = chances[1..].iter().map(|&it| factors(it)).collect::<Vec<_>>();
    let wins_with = |count: usize| {
        // By the number of votes that the rivals so far share, none of them reaching `count`.
        let mut ways = vec![0.0; votes - count + 1];
        ways[0] = 1.0;
        for rival in &rivals {
            let sharing =
                |total: usize| (0..count.min(total + 1)).map(|its| rival[its] * ways[total - its]).sum();
            ways = (0..ways.len()).map(sharing).collect();
        }
        own[count] * ways[votes - count]
    };
    (1..=votes).map(wins_with).sum::<f64>() * (1..=votes).map(|count| count as f64).product::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chance_of_a_plurality_is_that_of_counting_every_outcome() {
        let chances = [0.5, 0.3, 0.2];
        for votes in 1..=7 {
            let outcome = |number: usize| {
                let mut counts = [0; 3];
                let mut chance = 1.0;
                for label in (0..votes).map(|vote| number / 3usize.pow(vote) % 3) {
                    counts[label] += 1;
                    chance *= chances[label];
                }
                if counts[0] > counts[1].max(counts[2]) { chance } else { 0.0 }
            };
            let counted: f64 = (0..3usize.pow(votes)).map(outcome).sum();
            assert!((first_wins(&chances, votes as usize) - counted).abs() < 1e-12, "{votes}");
        }
    }
}
