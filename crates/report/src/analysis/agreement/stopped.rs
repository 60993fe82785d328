//! How adaptive collection bore on a panel's votes.

use std::collections::BTreeMap;

use tacit_stats::stopping::{FIRST_VOTES, WeightedRule};
use tacit_stats::{Label, Ratings, stopping};

#[derive(Clone, Debug, Default)]
pub struct StoppedVotes {
    /// By rater, the number of their cohort if it is adaptive. Empty if none is.
    pub cohort_of_rater: Vec<Option<usize>>,
    /// By item and cohort, where raters were weighed: whether the item is in the reliability part.
    pub weighed: BTreeMap<(usize, usize), bool>,
    /// For some of a study's items, the weighted consensus of all. Their own votes would tell too little of the raters.
    pub consensus_of_whole: Option<Vec<Option<Label>>>,
}

impl StoppedVotes {
    pub fn is_empty(&self) -> bool {
        self.cohort_of_rater.is_empty()
    }

    pub fn weighs_raters(&self) -> bool {
        !self.weighed.is_empty()
    }

    /// The votes that each item got whatever they said.
    pub(super) fn first_votes(&self, ratings: &Ratings) -> Ratings {
        self.first(ratings, WeightedRule::first_votes)
    }

    /// Of those, the ones on items that were sure of four.
    pub(super) fn reliability_votes(&self, ratings: &Ratings) -> Ratings {
        self.first(ratings, |is_for_reliability| if is_for_reliability { FIRST_VOTES } else { 0 })
    }

    fn first(&self, ratings: &Ratings, of_weighed: impl Fn(bool) -> u32) -> Ratings {
        let count =
            |item, cohort| self.weighed.get(&(item, cohort)).map_or(FIRST_VOTES, |&it| of_weighed(it));
        stopping::first_votes_up_to(ratings, |rater| self.cohort_of_rater[rater as usize], count)
    }
}
