//! Votes as they would be without those that a model made.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use tacit_base::seeded::Seeded;

use crate::{Label, Ratings};

/// The supposition that a share of the votes are copies of a model's label, whatever the item and whoever voted.
///
/// Only a vote that equals the label can be a copy, but not all such votes are as likely to be. One that stands alone
/// against the other votes is more suspect than one among many. An even lot would take too many votes from items where
/// they change nothing, and so make a finding look safer than it is.
#[derive(Clone, Debug)]
pub struct Copies<'a> {
    ratings: &'a Ratings,
    /// Each vote that equals the model's label: its place among all votes, and the odds that it is a copy.
    suspects: Vec<(usize, f64)>,
    count: usize,
}

/// An item's number of votes, and how many of them equal the model's label.
type Split = (u32, u32);

/// How many different chances of a person giving the model's label an item may have.
const CHANCES: usize = 20;
const ROUNDS: usize = 100;

impl<'a> Copies<'a> {
    /// `share` is of the votes on the items that the model labelled. If fewer equal its labels, all those are copies.
    pub fn new(ratings: &'a Ratings, model: &[Option<Label>], share: f64) -> Self {
        let share = if share > 0.0 { share.min(1.0) } else { 0.0 };
        let labelled = || (0..ratings.items()).zip(model).filter_map(|(item, label)| Some((item, (*label)?)));
        let split = |item: usize, label: Label| (ratings.tally(item).total, ratings.tally(item).count(label));

        let mut splits: BTreeMap<Split, f64> = BTreeMap::new();
        for (item, label) in labelled() {
            *splits.entry(split(item, label)).or_default() += 1.0;
        }
        let odds = odds_of_a_copy(&splits, share);

        let (mut suspects, mut votes) = (Vec::new(), 0);
        for (item, label) in labelled() {
            let own_odds = odds[&split(item, label)];
            let places = (ratings.first_vote(item)..).zip(ratings.votes(item));
            suspects
                .extend(places.filter(|(_, vote)| vote.label == label).map(|(place, _)| (place, own_odds)));
            votes += ratings.votes(item).len();
        }
        let count = suspects.len().min((share * votes as f64).round() as usize);
        Self { ratings, suspects, count }
    }

    /// The votes that are left when the copies are drawn by lot. Under one seed a vote keeps its luck at every share.
    pub fn taken_out(&self, seed: u64) -> Ratings {
        // Pareto sampling, which draws an exact number with nearly the wanted chances.
        let mut random = Seeded::new(seed, "copies");
        let lot = |&(place, odds): &(usize, f64)| {
            let luck = random.unit();
            (luck / (1.0 - luck) / odds, place)
        };
        let mut lots: Vec<(f64, usize)> = self.suspects.iter().map(lot).collect();
        if self.count < lots.len() {
            lots.select_nth_unstable_by(self.count, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        }

        let mut is_kept = vec![true; self.ratings.all_votes().len()];
        for &(_, place) in &lots[..self.count] {
            is_kept[place] = false;
        }
        let mut is_kept = is_kept.into_iter();
        self.ratings.retain(|_, _| is_kept.next().unwrap_or(true))
    }
}

/// For a vote that equals the model's label, by its item's split. `splits` counts the items.
///
/// Items differ in the chance that a person gives the model's label. How common each chance is, is fitted by EM.
fn odds_of_a_copy(splits: &BTreeMap<Split, f64>, share: f64) -> BTreeMap<Split, f64> {
    // For each chance, that of a vote being equal, whether by a person or as a copy.
    let equal: [f64; CHANCES] =
        std::array::from_fn(|step| share + (1.0 - share) * (step as f64 + 0.5) / CHANCES as f64);
    let likelihoods: Vec<[f64; CHANCES]> = splits.keys().map(|&split| likelihood(split, &equal)).collect();

    let mut prior = [1.0; CHANCES];
    for _ in 0..ROUNDS {
        let mut next = [0.0; CHANCES];
        for (likelihood, items) in likelihoods.iter().zip(splits.values()) {
            for (sum, weight) in next.iter_mut().zip(posterior(&prior, likelihood)) {
                *sum += items * weight;
            }
        }
        prior = next;
    }

    let odds = |likelihood| {
        let weighted = posterior(&prior, likelihood).into_iter().zip(equal);
        let chance: f64 = weighted.map(|(weight, equal)| weight * share / equal).sum();
        chance / (1.0 - chance).max(f64::EPSILON)
    };
    splits.keys().copied().zip(likelihoods.iter().map(odds)).collect()
}

/// Relative to the greatest, since with many votes they are all too small for a float.
fn likelihood((votes, matches): Split, equal: &[f64; CHANCES]) -> [f64; CHANCES] {
    let logs = equal.map(|equal| {
        f64::from(matches) * equal.ln() + f64::from(votes - matches) * (1.0 - equal).max(f64::EPSILON).ln()
    });
    let greatest = logs.into_iter().fold(f64::MIN, f64::max);
    logs.map(|log| (log - greatest).exp())
}

fn posterior(prior: &[f64; CHANCES], likelihood: &[f64; CHANCES]) -> [f64; CHANCES] {
    let joint: [f64; CHANCES] = std::array::from_fn(|step| prior[step] * likelihood[step]);
    let total = joint.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    joint.map(|weight| weight / total)
}
