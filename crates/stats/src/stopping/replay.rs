//! What stopping would have saved on votes that were all collected.

use std::cmp::Reverse;

use serde::Serialize;
use tacit_base::seeded::Seeded;

use super::{Race, Rule};
use crate::{Label, Ratings};

/// A small table gets more orders, up to about this many votes in all.
const VOTES_REPLAYED: usize = 4_000_000;
const FEWEST_ORDERS: usize = 100;
const MAX_ORDERS: usize = 1000;

/// Each item's votes, met in random orders by both rules. An item's cap is the number that it has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[doc(hidden)]
pub struct Replay {
    /// By [`Rule::new`].
    #[serde(flatten)]
    pub default: Outcome,
    /// By [`Rule::keeping_ties`], in the same orders.
    pub plain: Outcome,
    pub orders: usize,
    /// The items on which all the votes tie.
    pub ties: usize,
    /// That of the plurality of all the votes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gold_accuracy_of_all_votes: Option<f64>,
}

/// Shares, averaged over the orders. `None` where there is nothing to take a share of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[doc(hidden)]
pub struct Outcome {
    /// Of the votes, those not needed.
    pub saved: Option<f64>,
    /// Of the untied items, those that end with another leader.
    pub changed: Option<f64>,
    /// Of the tied items, those that end with a leader.
    pub ties_decided: Option<f64>,
    /// Of the items with a true label, those that end with it. A tie is a toss among its leaders.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gold_accuracy: Option<f64>,
}

/// Sums over items and orders.
#[derive(Clone, Copy, Default)]
pub(super) struct ReplaySums {
    saved: usize,
    untied: usize,
    changed: usize,
    ties: usize,
    ties_decided: usize,
    with_gold: usize,
    right: f64,
}

/// One item's votes, without their labels.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RankedItem {
    /// Largest first.
    counts: Vec<u32>,
    /// The rank of the true label, if that is known. It is past the last if nobody gave it.
    gold: Option<usize>,
}

impl Replay {
    /// `gold` has each item's true label, or is empty.
    pub fn of(ratings: &Ratings, gold: &[Option<Label>], seed: u64) -> Self {
        let items = ranked_items(ratings, gold);
        let votes = ratings.all_votes().len();
        let orders = (VOTES_REPLAYED / votes.max(1)).clamp(FEWEST_ORDERS, MAX_ORDERS);
        let rule = Rule::new(ratings.tallies().map(|tally| tally.total).max().unwrap_or(0));
        let mut rules = [rule.clone(), rule.keeping_ties()].map(|rule| (rule, ReplaySums::default()));
        let mut lot = Seeded::new(seed, "stopping");
        for item in &items {
            replay(item, orders, &mut rules, &mut lot);
        }

        let ties = items.iter().filter(|item| is_tied(&item.counts)).count();
        let [default, plain] = rules.map(|(_, sums)| sums.outcome(votes * orders));
        let right = items.iter().filter_map(|item| Some(chance_of_right(&item.counts, item.gold?)));
        Self { default, plain, orders, ties, gold_accuracy_of_all_votes: crate::mean(right).ok() }
    }
}

impl ReplaySums {
    /// For one item in one order. `was_tied` and `is_same` compare with the plurality of all its votes.
    pub fn add(&mut self, saved: usize, was_tied: bool, has_label: bool, is_same: bool) {
        self.saved += saved;
        if was_tied {
            self.ties += 1;
            self.ties_decided += usize::from(has_label);
        } else {
            self.untied += 1;
            self.changed += usize::from(!is_same);
        }
    }

    pub fn add_gold(&mut self, chance_of_right: f64) {
        self.with_gold += 1;
        self.right += chance_of_right;
    }

    /// `votes` are those of all orders together.
    pub fn outcome(self, votes: usize) -> Outcome {
        let share = |part: f64, whole: usize| (whole > 0).then(|| part / whole as f64);
        Outcome {
            saved: share(self.saved as f64, votes),
            changed: share(self.changed as f64, self.untied),
            ties_decided: share(self.ties_decided as f64, self.ties),
            gold_accuracy: share(self.right, self.with_gold),
        }
    }
}

/// The rated items. They are sorted, so that the order of a table's rows changes nothing.
fn ranked_items(ratings: &Ratings, gold: &[Option<Label>]) -> Vec<RankedItem> {
    let ranked = ratings.tallies().enumerate().filter(|(_, tally)| tally.total > 0).map(|(item, tally)| {
        let mut counts: Vec<u32> = tally.counts.iter().map(|&(_, count)| count).collect();
        counts.sort_unstable_by_key(|&count| Reverse(count));
        let truth = gold.get(item).copied().flatten();
        let gold = truth.map(|truth| counts.partition_point(|&count| count > tally.count(truth)));
        RankedItem { counts, gold }
    });
    let mut items: Vec<_> = ranked.collect();
    items.sort_unstable();
    items
}

/// That a toss among the leaders gives the label at `gold`.
fn chance_of_right(counts: &[u32], gold: usize) -> f64 {
    let top = counts.iter().max();
    let leaders = counts.iter().filter(|&count| Some(count) == top).count();
    f64::from(counts.get(gold) == top) / leaders as f64
}

fn is_tied(ranked: &[u32]) -> bool {
    ranked.first() == ranked.get(1)
}

/// No rule may stop sooner than the one before it.
fn replay(item: &RankedItem, orders: usize, rules: &mut [(Rule, ReplaySums)], lot: &mut Seeded) {
    let ranked = &item.counts;
    let ranks = ranked.iter().enumerate();
    let mut votes: Vec<usize> =
        ranks.flat_map(|(rank, &count)| std::iter::repeat_n(rank, count as usize)).collect();
    let cap = votes.len();
    let mut counts = vec![0; ranked.len()];
    for _ in 0..orders {
        counts.fill(0);
        let mut race = Race::default();
        let mut leading = 0;
        for (rule, sums) in rules.iter_mut() {
            while !rule.settles(race, cap as u32) {
                let next = race.votes as usize;
                votes.swap(next, next + lot.below(cap - next));
                let rank = votes[next];
                counts[rank] += 1;
                race.votes += 1;
                if counts[rank] > race.leader {
                    (race.leader, leading) = (counts[rank], rank);
                } else {
                    race.runner_up = race.runner_up.max(counts[rank]);
                }
            }
            let leader = (race.leader > race.runner_up).then_some(leading);
            sums.add(cap - race.votes as usize, is_tied(ranked), leader.is_some(), leader == Some(0));
            if let Some(gold) = item.gold {
                sums.add_gold(chance_of_right(&counts, gold));
            }
        }
    }
}
