//! People's votes, grouped by item.

mod panels;

use std::sync::OnceLock;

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
///
/// On a scale each vote also has a score. That is its label's number, unless [`Self::with_scores`] or
/// [`Self::from_scores`] says otherwise.
#[derive(Clone, Debug)]
pub struct Ratings {
    labels: usize,
    rater_totals: Vec<usize>,
    votes: Vec<Vote>,
    vote_starts: Vec<usize>,
    counts: Vec<(Label, u32)>,
    count_starts: Vec<usize>,
    scores: Scores,
    /// Every interval needs them, and finding them takes a pass over the votes.
    panels: OnceLock<Vec<usize>>,
}

/// What the votes are worth on a scale.
#[derive(Clone, Debug)]
enum Scores {
    ByLabel(Vec<f64>),
    /// In the order of the votes.
    ByVote(Vec<f64>),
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
        let (mut labels, mut latest, mut is_in_order) = (labels, 0, true);
        let (mut grouped, mut rater_totals) = (Vec::new(), Vec::new());
        let mut vote_starts = vec![0; items + 1];
        let add_one = |counts: &mut Vec<usize>, at: usize| {
            if at >= counts.len() {
                counts.resize(at + 1, 0);
            }
            counts[at] += 1;
        };
        for (item, vote) in votes.clone() {
            add_one(&mut vote_starts, item as usize + 1);
            add_one(&mut rater_totals, vote.rater as usize);
            labels = labels.max(usize::from(vote.label) + 1);
            is_in_order &= std::mem::replace(&mut latest, item) <= item;
            grouped.push(vote);
        }
        grouped.shrink_to_fit();

        let mut total = 0;
        for start in &mut vote_starts {
            total += *start;
            *start = total;
        }

        if !is_in_order {
            let mut next = vote_starts.clone();
            for (item, vote) in votes {
                grouped[next[item as usize]] = vote;
                next[item as usize] += 1;
            }
        }
        let (counts, count_starts) = count(labels, &grouped, &vote_starts);
        let scores = Scores::ByLabel(Vec::new());
        let panels = OnceLock::new();
        Self { labels, rater_totals, votes: grouped, vote_starts, counts, count_starts, scores, panels }
    }

    /// From `(item, rater, score)` in any order, for scores that need not be steps of a scale. Every vote has
    /// the label 0.
    pub fn from_scores(items: usize, votes: impl Iterator<Item = (u32, u32, f64)> + Clone) -> Self {
        let unlabelled = votes.clone().map(|(item, rater, _)| (item, Vote { rater, label: 0 }));
        let ratings = Self::new(items, 1, unlabelled);

        let mut scores = vec![0.0; ratings.votes.len()];
        let mut next = ratings.vote_starts.clone();
        for (item, _, score) in votes {
            scores[next[item as usize]] = score;
            next[item as usize] += 1;
        }
        Self { scores: Scores::ByVote(scores), ..ratings }
    }

    /// Gives each label its score.
    pub fn with_scores(self, by_label: &[f64]) -> Self {
        Self { scores: Scores::ByLabel(by_label.to_vec()), ..self }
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
        self.retain(|item, vote| keep(item, vote.rater))
    }

    /// As [`Self::only`]. `keep` sees each vote once, in order.
    pub(crate) fn retain(&self, mut keep: impl FnMut(usize, Vote) -> bool) -> Self {
        let votes = (0..self.items()).flat_map(|item| self.votes(item).iter().map(move |&vote| (item, vote)));
        let is_kept: Vec<bool> = votes.clone().map(|(item, vote)| keep(item, vote)).collect();
        let kept = votes.zip(&is_kept).filter(|(_, is_kept)| **is_kept);

        let scores = match &self.scores {
            Scores::ByVote(scores) => {
                let kept = scores.iter().zip(&is_kept).filter(|(_, is_kept)| **is_kept);
                Scores::ByVote(kept.map(|(&score, _)| score).collect())
            }
            by_label => by_label.clone(),
        };
        let ratings = Self::new(self.items(), self.labels, kept.map(|((item, vote), _)| (item as u32, vote)));
        Self { scores, ..ratings }
    }

    /// The same votes with other labels, of which there are at least `labels`.
    #[doc(hidden)]
    pub fn relabelled(&self, labels: usize, relabel: impl Fn(usize, Vote) -> Label) -> Self {
        let votes = (0..self.items()).flat_map(|item| self.votes(item).iter().map(move |&vote| (item, vote)));
        Self::new(
            self.items(),
            labels,
            votes.map(|(item, vote)| (item as u32, Vote { label: relabel(item, vote), ..vote })),
        )
    }

    /// The items of all `parts`, one after another. They must share their raters and the first one's scale.
    #[doc(hidden)]
    pub fn joined(parts: &[&Self]) -> Self {
        let items = parts.iter().flat_map(|part| (0..part.items()).map(|item| part.votes(item)));
        let votes = (0..).zip(items).flat_map(|(item, votes)| votes.iter().map(move |&vote| (item, vote)));
        let count = parts.iter().map(|part| part.items()).sum();
        let joined = Self::new(count, parts.first().map_or(0, |first| first.labels), votes);

        match parts.first().map(|first| &first.scores) {
            Some(Scores::ByLabel(scores)) => joined.with_scores(scores),
            _ => joined.with_vote_scores(parts.iter().flat_map(|part| part.all_scores()).collect()),
        }
    }

    pub(crate) fn with_vote_scores(self, scores: Vec<f64>) -> Self {
        Self { scores: Scores::ByVote(scores), ..self }
    }

    /// The scores of one item's votes, in their order.
    pub fn scores(&self, item: usize) -> impl ExactSizeIterator<Item = f64> + Clone {
        (self.vote_starts[item]..self.vote_starts[item + 1]).map(|vote| self.score_of(vote))
    }

    /// The score of every vote, item after item.
    #[doc(hidden)]
    pub fn all_scores(&self) -> impl Iterator<Item = f64> + Clone {
        (0..self.votes.len()).map(|vote| self.score_of(vote))
    }

    /// The mean of an item's scores, if it has a vote.
    pub fn mean_score(&self, item: usize) -> Option<f64> {
        crate::mean(self.scores(item)).ok()
    }

    /// The place of an item's first vote among all votes.
    pub(crate) fn first_vote(&self, item: usize) -> usize {
        self.vote_starts[item]
    }

    /// By its place among all votes.
    pub(crate) fn score_of(&self, vote: usize) -> f64 {
        match &self.scores {
            Scores::ByVote(scores) => scores[vote],
            Scores::ByLabel(scores) => {
                let label = self.votes[vote].label;
                scores.get(usize::from(label)).copied().unwrap_or(f64::from(label))
            }
        }
    }

    /// Whether two votes with one label may differ in their scores.
    pub(crate) fn is_continuous(&self) -> bool {
        matches!(self.scores, Scores::ByVote(_))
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
        self.rater_totals.len()
    }

    /// Every vote, item after item.
    #[doc(hidden)]
    pub fn all_votes(&self) -> &[Vote] {
        &self.votes
    }

    /// The votes on one item, in the order given.
    #[inline]
    pub fn votes(&self, item: usize) -> &[Vote] {
        &self.votes[self.vote_starts[item]..self.vote_starts[item + 1]]
    }

    /// The votes on one item, counted by label.
    #[inline]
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
        self.rater_totals.clone()
    }

    /// For each rater, one of their panel.
    pub(crate) fn panels(&self) -> &[usize] {
        self.panels.get_or_init(|| panels::find(self))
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
    #[inline]
    pub fn count(self, label: Label) -> u32 {
        self.counts.iter().find(|(counted, _)| *counted == label).map_or(0, |&(_, count)| count)
    }

    /// The share of the votes that `label` got; 0 if there are none.
    #[inline]
    pub fn share(self, label: Label) -> f64 {
        f64::from(self.count(label)) / f64::from(self.total.max(1))
    }

    /// The votes of the label with most.
    #[doc(hidden)]
    #[inline]
    pub fn top_count(self) -> u32 {
        self.counts.iter().map(|&(_, count)| count).max().unwrap_or(0)
    }

    /// The share of the label with most votes; 0 if there are none.
    #[inline]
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

    /// With one vote fewer for `label`. The counts are written to `buffer`.
    #[inline]
    pub(super) fn without(self, label: Label, buffer: &mut Vec<(Label, u32)>) -> Tally<'_> {
        let fewer = self.counts.iter().map(|&(own, count)| (own, count - u32::from(own == label)));
        buffer.clear();
        buffer.extend(fewer.filter(|&(_, count)| count > 0));
        Tally { counts: buffer, total: self.total - 1 }
    }

    /// The ordered pairs of votes that name the same label.
    pub(super) fn agreeing_pairs(self) -> f64 {
        self.counts.iter().map(|&(_, count)| f64::from(count) * f64::from(count - 1)).sum()
    }
}
