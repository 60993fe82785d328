//! People's votes, grouped by item.

use crate::ItemMean;

/// A label's position on its scale.
pub type Label = u16;

/// One rater's label for an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vote {
    /// Raters are numbered from 0, without large gaps.
    pub rater: u32,
    /// What they chose.
    pub label: Label,
}

/// Any number of votes on each item, from any raters. An item may have none.
#[derive(Clone, Debug)]
pub struct Ratings {
    labels: usize,
    raters: usize,
    votes: Vec<Vote>,
    vote_starts: Vec<usize>,
    counts: Vec<(Label, u32)>,
    count_starts: Vec<usize>,
}

/// How many votes each label got on one item.
#[derive(Clone, Copy, Debug)]
pub struct Tally<'a> {
    /// The labels that got a vote, in ascending order, with their counts.
    #[doc(hidden)]
    pub counts: &'a [(Label, u32)],
    #[doc(hidden)]
    pub total: u32,
}

impl Ratings {
    /// Groups `(item, vote)` pairs, which may come in any order. There are at least `items` items and
    /// `labels` labels, and more if the votes name them. A rater should vote once on an item.
    pub fn new(items: usize, labels: usize, votes: impl Iterator<Item = (u32, Vote)> + Clone) -> Self {
        let (mut labels, mut raters) = (labels, 0);
        let mut vote_starts = vec![0; items + 1];
        for (item, vote) in votes.clone() {
            let after = item as usize + 1;
            if after >= vote_starts.len() {
                vote_starts.resize(after + 1, 0);
            }
            vote_starts[after] += 1;
            labels = labels.max(usize::from(vote.label) + 1);
            raters = raters.max(vote.rater as usize + 1);
        }

        let mut total = 0;
        for start in &mut vote_starts {
            total += *start;
            *start = total;
        }

        let mut grouped = vec![Vote { rater: 0, label: 0 }; total];
        let mut next = vote_starts.clone();
        for (item, vote) in votes {
            grouped[next[item as usize]] = vote;
            next[item as usize] += 1;
        }
        let (counts, count_starts) = count(labels, &grouped, &vote_starts);
        Self { labels, raters, votes: grouped, vote_starts, counts, count_starts }
    }

    /// From a row of labels for each item, in which a rater is a position.
    pub fn from_rows(labels: usize, rows: &[impl AsRef<[Label]>]) -> Self {
        let votes = rows.iter().zip(0..).flat_map(|(row, item)| {
            row.as_ref().iter().zip(0..).map(move |(&label, rater)| (item, Vote { rater, label }))
        });
        Self::new(rows.len(), labels, votes)
    }

    /// The same items with only the votes whose (item, rater) `keep` accepts.
    pub fn only(&self, keep: impl Fn(usize, u32) -> bool) -> Self {
        let votes =
            (0..self.items()).flat_map(|item| self.votes(item).iter().map(move |&v| (item as u32, v)));
        Self::new(self.items(), self.labels, votes.filter(|(item, vote)| keep(*item as usize, vote.rater)))
    }

    /// The number of items, rated or not.
    pub fn items(&self) -> usize {
        self.vote_starts.len() - 1
    }

    /// The length of the scale, used or not.
    pub fn labels(&self) -> usize {
        self.labels
    }

    /// One more than the highest rater's number.
    pub fn raters(&self) -> usize {
        self.raters
    }

    /// Every vote, item after item.
    #[doc(hidden)]
    pub fn all_votes(&self) -> &[Vote] {
        &self.votes
    }

    /// The votes on one item, in the order given.
    pub fn votes(&self, item: usize) -> &[Vote] {
        &self.votes[self.vote_starts[item]..self.vote_starts[item + 1]]
    }

    /// The votes on one item, counted by label.
    pub fn tally(&self, item: usize) -> Tally<'_> {
        let counts = &self.counts[self.count_starts[item]..self.count_starts[item + 1]];
        Tally { counts, total: self.votes(item).len() as u32 }
    }

    /// The tally of each item, in order.
    pub fn tallies(&self) -> impl Iterator<Item = Tally<'_>> {
        (0..self.items()).map(|item| self.tally(item))
    }

    /// How many votes each label got over all items.
    #[doc(hidden)]
    pub fn label_totals(&self) -> Vec<usize> {
        let mut totals = vec![0; self.labels];
        for &(label, count) in &self.counts {
            totals[usize::from(label)] += count as usize;
        }
        totals
    }

    /// How many votes each rater gave.
    #[doc(hidden)]
    pub fn rater_totals(&self) -> Vec<usize> {
        let mut totals = vec![0; self.raters];
        for vote in &self.votes {
            totals[vote.rater as usize] += 1;
        }
        totals
    }

    /// The mean of `value` over the items that have a vote.
    pub fn mean_over_items(&self, value: impl Fn(Tally) -> f64) -> ItemMean {
        ItemMean::new(self.tallies().map(|tally| (tally.total > 0).then(|| value(tally))).collect())
    }
}

fn count(labels: usize, votes: &[Vote], starts: &[usize]) -> (Vec<(Label, u32)>, Vec<usize>) {
    let mut counts = Vec::new();
    let mut count_starts = vec![0];
    let mut running = vec![0; labels];
    for bounds in starts.windows(2) {
        for vote in &votes[bounds[0]..bounds[1]] {
            running[usize::from(vote.label)] += 1;
        }
        let used = running.iter_mut().enumerate().filter(|(_, count)| **count > 0);
        counts.extend(used.map(|(label, count)| (label as Label, std::mem::take(count))));
        count_starts.push(counts.len());
    }
    (counts, count_starts)
}

impl Tally<'_> {
    /// The votes that `label` got.
    pub fn count(self, label: Label) -> u32 {
        self.counts.iter().find(|(counted, _)| *counted == label).map_or(0, |&(_, count)| count)
    }

    /// The share of the votes that `label` got; 0 if there are none.
    pub fn share(self, label: Label) -> f64 {
        f64::from(self.count(label)) / f64::from(self.total.max(1))
    }

    /// The votes of the label with most.
    #[doc(hidden)]
    pub fn top_count(self) -> u32 {
        self.counts.iter().map(|&(_, count)| count).max().unwrap_or(0)
    }

    /// The share of the label with most votes; 0 if there are none.
    pub fn top_share(self) -> f64 {
        f64::from(self.top_count()) / f64::from(self.total.max(1))
    }

    /// The mean score of the votes, given a score for each label; 0 if there are none.
    #[doc(hidden)]
    pub fn mean_score(self, scores: &[f64]) -> f64 {
        let score = |label: Label| scores.get(usize::from(label)).copied().unwrap_or(0.0);
        let sum: f64 = self.counts.iter().map(|&(label, count)| score(label) * f64::from(count)).sum();
        sum / f64::from(self.total.max(1))
    }

    /// The ordered pairs of votes that name the same label.
    pub(super) fn agreeing_pairs(self) -> f64 {
        self.counts.iter().map(|&(_, count)| f64::from(count) * f64::from(count - 1)).sum()
    }
}
