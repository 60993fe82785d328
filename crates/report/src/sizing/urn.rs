//! The votes that a pilot's item might get from any number of raters: its own in a random order, and after
//! them draws from a Pólya urn, which is the posterior of a Dirichlet prior fitted to the pilot.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use tacit_base::seeded::Seeded;
use tacit_stats::Label;

/// So many votes stand for a large crowd.
pub(super) const LARGE_CROWD_VOTES: usize = 41;
/// Raters who agree no more than chance would give a prior of infinite weight.
const LEAST_COHESION: f64 = 0.01;

pub(super) struct PilotItem {
    pub models: [Option<Label>; 2],
    /// At least one.
    pub votes: Vec<Label>,
}

pub(super) struct PolyaUrn {
    /// All votes on the items to which the models gave these labels: the mean of those items' prior. With one
    /// prior for all, added votes would know nothing of the model, and pull MHA towards chance.
    pools: BTreeMap<[Option<Label>; 2], Vec<Label>>,
    /// How many votes the prior is worth.
    weight: f64,
    labels: usize,
}

impl PolyaUrn {
    /// By moments: two votes on one item agree more often than two from its pool, the lighter the prior.
    pub fn fit<'a>(items: impl Iterator<Item = &'a PilotItem> + Clone) -> Self {
        let mut pools: BTreeMap<_, Vec<Label>> = BTreeMap::new();
        for item in items.clone() {
            pools.entry(item.models).or_default().extend(&item.votes);
        }

        let by_chance: BTreeMap<_, f64> =
            pools.iter().map(|(models, pool)| (*models, alike(pool) / (pool.len() as f64).powi(2))).collect();
        let mut beyond_chance = 0.0;
        let mut room = 0.0;
        for item in items.filter(|item| item.votes.len() >= 2) {
            let votes = item.votes.len() as f64;
            let chance = by_chance[&item.models];
            beyond_chance += (alike(&item.votes) - votes) / (votes * (votes - 1.0)) - chance;
            room += 1.0 - chance;
        }

        let cohesion: f64 = if room > 0.0 { beyond_chance / room } else { 1.0 };
        let labels = pools.values().flatten().max().map_or(0, |&label| usize::from(label) + 1);
        Self { pools, weight: 1.0 / cohesion.clamp(LEAST_COHESION, 1.0) - 1.0, labels }
    }

    /// The consensus after each number of votes, from none to [`LARGE_CROWD_VOTES`].
    pub fn consensuses(
        &self,
        item: &PilotItem,
        random: &mut Seeded,
    ) -> [Option<Label>; LARGE_CROWD_VOTES + 1] {
        let mut votes = item.votes.clone();
        let pool = &self.pools[&item.models];
        let mut counts = vec![0; self.labels];
        let mut most = 0;
        let mut leaders = [None; LARGE_CROWD_VOTES + 1];
        for drawn in 0..LARGE_CROWD_VOTES {
            if drawn < votes.len() {
                let next = drawn + random.below(votes.len() - drawn);
                votes.swap(drawn, next);
            } else {
                // Past the votes cast lies the prior's share of the urn.
                let place = (random.unit() * (drawn as f64 + self.weight)) as usize;
                votes.push(votes.get(place).copied().unwrap_or_else(|| pool[random.below(pool.len())]));
            }

            let count = &mut counts[usize::from(votes[drawn])];
            *count += 1;
            leaders[drawn + 1] = match (*count).cmp(&most) {
                Ordering::Less => leaders[drawn],
                Ordering::Equal => None,
                Ordering::Greater => Some(votes[drawn]),
            };
            most = most.max(*count);
        }
        leaders
    }
}

/// The ordered pairs of equal votes, each vote with itself among them.
fn alike(votes: &[Label]) -> f64 {
    let mut sorted = votes.to_vec();
    sorted.sort_unstable();
    sorted.chunk_by(|a, b| a == b).map(|same| (same.len() as f64).powi(2)).sum()
}
