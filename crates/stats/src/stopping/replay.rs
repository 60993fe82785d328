//! What stopping would have saved on votes that were all collected.

use std::cmp::Reverse;

use serde::Serialize;
use tacit_base::seeded::Seeded;

use super::{Race, Rule};
use crate::Ratings;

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
}

/// Shares, averaged over the orders. `None` where there is nothing to take a share of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Outcome {
    /// Of the votes, those not needed.
    pub saved: Option<f64>,
    /// Of the untied items, those that end with another leader.
    pub changed: Option<f64>,
    /// Of the tied items, those that end with a leader.
    pub ties_decided: Option<f64>,
}

/// Sums over items and orders.
#[derive(Clone, Copy, Default)]
struct ReplaySums {
    saved: usize,
    changed: usize,
    ties_decided: usize,
}

impl Replay {
    pub fn of(ratings: &Ratings, seed: u64) -> Self {
        let items = counts_by_rank(ratings);
        let votes = ratings.all_votes().len();
        let orders = (VOTES_REPLAYED / votes.max(1)).clamp(FEWEST_ORDERS, MAX_ORDERS);
        let rule = Rule::new(ratings.tallies().map(|tally| tally.total).max().unwrap_or(0));
        let mut rules = [rule.clone(), rule.keeping_ties()].map(|rule| (rule, ReplaySums::default()));
        let mut lot = Seeded::new(seed, "stopping");
        for counts in &items {
            replay(counts, orders, &mut rules, &mut lot);
        }
        let ties = items.iter().filter(|counts| is_tied(counts)).count();
        let share = |part: usize, whole: usize| (whole > 0).then(|| part as f64 / (whole * orders) as f64);
        let [default, plain] = rules.map(|(_, sums)| Outcome {
            saved: share(sums.saved, votes),
            changed: share(sums.changed, items.len() - ties),
            ties_decided: share(sums.ties_decided, ties),
        });
        Self { default, plain, orders, ties }
    }
}

/// Each rated item's counts, largest first. They are sorted, so that the order of a table's rows changes nothing.
fn counts_by_rank(ratings: &Ratings) -> Vec<Vec<u32>> {
    let ranked = ratings.tallies().filter(|tally| tally.total > 0).map(|tally| {
        let mut counts: Vec<u32> = tally.counts.iter().map(|&(_, count)| count).collect();
        counts.sort_unstable_by_key(|&count| Reverse(count));
        counts
    });
    let mut items: Vec<_> = ranked.collect();
    items.sort_unstable();
    items
}

fn is_tied(ranked: &[u32]) -> bool {
    ranked.first() == ranked.get(1)
}

/// No rule may stop sooner than the one before it.
fn replay(ranked: &[u32], orders: usize, rules: &mut [(Rule, ReplaySums)], lot: &mut Seeded) {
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
            sums.saved += cap - race.votes as usize;
            sums.changed += usize::from(!is_tied(ranked) && leader != Some(0));
            sums.ties_decided += usize::from(is_tied(ranked) && leader.is_some());
        }
    }
}
