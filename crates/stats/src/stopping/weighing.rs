//! Stopping that weighs raters, for questions that have a true answer.

use serde::Serialize;
use tacit_base::seeded::Seeded;

use super::replay::{Outcome, ReplaySums};
use super::{CERTAINTY, FIRST_VOTES};
use crate::consensus::plurality;
use crate::{Label, Ratings, Undefined, Vote, WeightedConsensus};

/// Each order takes a fit for each round, so a large table gets fewer: up to about this many votes in all.
const VOTES_REPLAYED: usize = 5_000_000;
const FEWEST_ORDERS: usize = 3;
const MAX_ORDERS: usize = 100;

/// How many votes one item gets when raters are weighed.
#[derive(Clone, Copy, Debug)]
pub struct WeightedRule {
    /// The item is in the random part from which reliability is measured.
    pub is_for_reliability: bool,
    /// The most that it gets.
    pub cap: u32,
}

/// What the weighted rule would have done with votes that were all collected.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[doc(hidden)]
pub struct WeightedReplay {
    /// The reliability part is paid for in `saved`.
    #[serde(flatten)]
    pub outcome: Outcome,
    /// Of the items.
    pub reliability_share: f64,
    /// Of all votes, those that were asked of a sure item because it is in the reliability part.
    pub reliability_cost: Option<f64>,
    pub orders: usize,
}

impl WeightedRule {
    /// A rater's matrix has the square of this to learn, from one form.
    pub const MAX_LABELS: usize = 20;
    /// The share of the items that are in the reliability part, unless another is chosen.
    pub const RELIABILITY_SHARE: f64 = 0.1;
    /// The highest cap of an adaptive cohort.
    pub const MAX_CAP: u32 = 200;

    /// The votes that the item gets whatever they say.
    pub fn first_votes(is_for_reliability: bool) -> u32 {
        if is_for_reliability { FIRST_VOTES } else { 2 }
    }

    /// Whether a label with this [`WeightedConsensus::certainty`] needs no more votes.
    pub fn is_sure(certainty: f64) -> bool {
        certainty >= CERTAINTY
    }

    /// The votes that an item needs at the least, if it has `votes`.
    pub fn fewest_more(self, votes: u32, is_sure: bool) -> u32 {
        let owed = Self::first_votes(self.is_for_reliability).saturating_sub(votes);
        owed.max(u32::from(!is_sure)).min(self.cap.saturating_sub(votes))
    }
}

impl WeightedReplay {
    /// `gold` has each item's true label, or is empty.
    pub fn of(ratings: &Ratings, gold: &[Option<Label>], seed: u64) -> Result<Self, Undefined> {
        let all_votes = ratings.all_votes().len();
        let orders = (VOTES_REPLAYED / all_votes.max(1)).clamp(FEWEST_ORDERS, MAX_ORDERS);
        let mut lot = Seeded::new(seed, "weighted stopping");
        let mut votes: Vec<Vec<Vote>> =
            (0..ratings.items()).map(|item| ratings.votes(item).to_vec()).collect();
        let leaders = plurality(ratings);

        let mut sums = ReplaySums::default();
        let mut for_reliability = 0;
        for _ in 0..orders {
            votes.iter_mut().for_each(|votes| lot.shuffle(votes));
            let (asked, fit) = collect(&votes, ratings.labels(), &mut lot, &mut for_reliability)?;
            for item in (0..votes.len()).filter(|&item| !votes[item].is_empty()) {
                let label = fit.consensus[item];
                sums.add(
                    votes[item].len() - asked[item] as usize,
                    leaders[item].is_none(),
                    label.is_some(),
                    label == leaders[item],
                );
                if let Some(&Some(truth)) = gold.get(item) {
                    // The rare tie is a toss between two labels.
                    let is_possible =
                        votes[item][..asked[item] as usize].iter().any(|vote| vote.label == truth);
                    sums.add_gold(
                        label.map_or(0.5 * f64::from(is_possible), |label| f64::from(label == truth)),
                    );
                }
            }
        }

        Ok(Self {
            outcome: sums.outcome(all_votes * orders),
            reliability_share: WeightedRule::RELIABILITY_SHARE,
            reliability_cost: (all_votes > 0).then(|| for_reliability as f64 / (all_votes * orders) as f64),
            orders,
        })
    }
}

/// Takes each item's votes in their order, one a round, until none needs more. Gives how many each got, and the last
/// fit. A new fit may reopen an item.
fn collect(
    votes: &[Vec<Vote>],
    labels: usize,
    lot: &mut Seeded,
    for_reliability: &mut usize,
) -> Result<(Vec<u32>, WeightedConsensus), Undefined> {
    let rule = |votes: &Vec<Vote>| WeightedRule {
        is_for_reliability: lot.chance(WeightedRule::RELIABILITY_SHARE),
        cap: WeightedRule::MAX_CAP.min(votes.len() as u32),
    };
    let rules: Vec<WeightedRule> = votes.iter().map(rule).collect();
    let mut asked: Vec<u32> =
        rules.iter().map(|rule| rule.cap.min(WeightedRule::first_votes(false))).collect();
    loop {
        let taken = (0..).zip(votes.iter().zip(&asked));
        let taken = taken.flat_map(|(item, (votes, &asked))| {
            votes[..asked as usize].iter().map(move |&vote| (item, vote))
        });
        let fit = WeightedConsensus::fit(&Ratings::new(votes.len(), labels, taken))?;

        let mut is_done = true;
        for ((asked, rule), &certainty) in asked.iter_mut().zip(&rules).zip(&fit.certainty) {
            let is_sure = WeightedRule::is_sure(certainty);
            if rule.fewest_more(*asked, is_sure) > 0 {
                *asked += 1;
                *for_reliability += usize::from(is_sure);
                is_done = false;
            }
        }
        if is_done {
            return Ok((asked, fit));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stopping::Replay;

    #[test]
    fn an_item_gets_its_first_votes_and_then_one_at_a_time_up_to_the_cap() {
        let needs = |is_for_reliability, is_sure| {
            [0, 1, 2, 3, 4, 5, 6]
                .map(|votes| WeightedRule { is_for_reliability, cap: 5 }.fewest_more(votes, is_sure))
        };
        assert_eq!(needs(false, true), [2, 1, 0, 0, 0, 0, 0]);
        assert_eq!(needs(true, true), [4, 3, 2, 1, 0, 0, 0]);
        assert_eq!(needs(false, false), [2, 1, 1, 1, 1, 0, 0]);
    }

    #[test]
    fn unanimous_items_cost_two_votes_and_the_reliability_part_two_more() {
        let rows: Vec<[Label; 10]> = (0..20).map(|item| [item % 2; 10]).collect();
        let replay = WeightedReplay::of(&Ratings::from_rows(2, &rows), &[], 1).unwrap();
        let cost = replay.reliability_cost.unwrap();
        assert!((cost - 0.02).abs() < 0.005, "{cost}");
        assert!((replay.outcome.saved.unwrap() + cost - 0.8).abs() < 1e-9);
        assert_eq!((replay.outcome.changed, replay.outcome.gold_accuracy), (Some(0.0), None));
    }

    #[test]
    fn with_unequal_raters_it_is_right_more_often_from_fewer_votes() {
        let skill = [0.97, 0.95, 0.95, 0.9, 0.55, 0.5, 0.5, 0.5];
        let mut lot = Seeded::new(1, "test");
        let truth: Vec<bool> = (0..60).map(|_| lot.chance(0.5)).collect();
        let rows: Vec<_> =
            truth.iter().map(|&truth| skill.map(|it| Label::from(truth == lot.chance(it)))).collect();
        let gold: Vec<_> = truth.iter().map(|&truth| Some(truth.into())).collect();
        let ratings = Ratings::from_rows(2, &rows);
        let weighted = WeightedReplay::of(&ratings, &gold, 1).unwrap().outcome;
        let unweighted = Replay::of(&ratings, &gold, 1).default;
        assert!(weighted.saved > unweighted.saved, "{weighted:?} {unweighted:?}");
        assert!(weighted.gold_accuracy > unweighted.gold_accuracy, "{weighted:?} {unweighted:?}");
    }
}
