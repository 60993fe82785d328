//! When an item has had enough votes. `docs/guides/adaptive.md` has the rule and what it saves.
//!
//! ```
//! # mod tacit { pub use tacit_stats as stats; }
//! use tacit::stats::stopping::{Race, Rule};
//!
//! let rule = Rule::new(20);
//! assert!(rule.settles(Race::of([4, 0, 0]), 20));
//! assert_eq!(rule.fewest_more(Race::of([3, 1, 0]), 20), 3);
//! ```

mod replay;
#[cfg(test)]
mod tests;
mod weighing;

use statrs::function::beta::beta_reg;

#[doc(hidden)]
pub use self::replay::{Outcome, Replay};
#[doc(hidden)]
pub use self::weighing::WeightedReplay;
pub use self::weighing::WeightedRule;
use crate::Ratings;

/// Every item gets this many votes, whatever they say.
pub const FIRST_VOTES: u32 = 4;

/// How sure it must be that the leader's rate is above the runner-up's, or where raters are weighed, of the true label.
const CERTAINTY: f64 = 0.95;

/// How an item's votes stand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Race {
    /// The votes of the label with most.
    pub leader: u32,
    /// The votes of the next.
    pub runner_up: u32,
    /// All of them, with any that went to no label.
    pub votes: u32,
}

/// Settles an item once the votes that are left cannot change its leader, or are unlikely to.
#[derive(Clone, Debug)]
pub struct Rule {
    /// By the runner-up's votes: the fewest with which the leader is clear.
    clear_at: Vec<u32>,
    /// Whether to go on while the runner-up could still draw level.
    keeps_ties: bool,
}

impl Race {
    /// From the votes of each label.
    pub fn of(counts: impl IntoIterator<Item = u32>) -> Self {
        counts.into_iter().fold(Self::default(), |race, count| Self {
            leader: race.leader.max(count),
            runner_up: race.runner_up.max(race.leader.min(count)),
            votes: race.votes + count,
        })
    }
}

impl Rule {
    /// Stops when the leader cannot be overtaken. For items of at most `most_votes`.
    pub fn new(most_votes: u32) -> Self {
        let mut leader = 0;
        let clear_at = (0..=most_votes / 2).map(|runner_up| {
            while chance_of_lead(leader, runner_up) < CERTAINTY {
                leader += 1;
            }
            leader
        });
        Self { clear_at: clear_at.collect(), keeps_ties: false }
    }

    /// The plain posterior rule, which goes on until the leader cannot even be caught.
    pub fn keeping_ties(self) -> Self {
        Self { keeps_ties: true, ..self }
    }

    /// Whether an item that would get `cap` votes without the rule needs no more.
    pub fn settles(&self, race: Race, cap: u32) -> bool {
        let left = cap.saturating_sub(race.votes);
        let is_safe = race.leader.saturating_sub(race.runner_up) >= left + u32::from(self.keeps_ties);
        let is_clear = self.clear_at.get(race.runner_up as usize).is_some_and(|&clear| race.leader >= clear);
        left == 0 || (race.votes >= FIRST_VOTES && (is_safe || is_clear))
    }

    /// The votes that the item needs at the least. So many can be asked for at once, and none be wasted.
    pub fn fewest_more(&self, race: Race, cap: u32) -> u32 {
        let at_best = |more| Race { leader: race.leader + more, votes: race.votes + more, ..race };
        (0..cap).find(|&more| self.settles(at_best(more), cap)).unwrap_or(cap)
    }
}

/// P(the leader's rate > the runner-up's) under a flat Dirichlet prior.
fn chance_of_lead(leader: u32, runner_up: u32) -> f64 {
    beta_reg(f64::from(runner_up) + 1.0, f64::from(leader) + 1.0, 0.5)
}

/// The votes that were collected whatever they said, and so the only ones that tell how far people agree.
///
/// `adaptive` numbers the groups of raters whose votes were stopped. Each item keeps the first
/// [`FIRST_VOTES`] from each group, in the order given, and all from raters who are in none.
pub fn first_votes(ratings: &Ratings, adaptive: impl Fn(u32) -> Option<usize>) -> Ratings {
    first_votes_up_to(ratings, adaptive, |_, _| FIRST_VOTES)
}

/// As [`first_votes`], where `count` says how many an item keeps from a group.
#[doc(hidden)]
pub fn first_votes_up_to(
    ratings: &Ratings,
    adaptive: impl Fn(u32) -> Option<usize>,
    count: impl Fn(usize, usize) -> u32,
) -> Ratings {
    let mut taken = Vec::<u32>::new();
    let mut latest = None;
    ratings.retain(|item, vote| {
        if latest.replace(item) != Some(item) {
            taken.fill(0);
        }
        adaptive(vote.rater).is_none_or(|group| {
            taken.resize(taken.len().max(group + 1), 0);
            taken[group] += 1;
            taken[group] <= count(item, group)
        })
    })
}
