//! Items that are alike. With a few labels, 100,000 items are of a few hundred kinds, and an interval need work out
//! only once what each kind adds to a figure.

use std::hash::Hash;

use foldhash::HashMap;

use crate::{Label, Ratings, Statistic};

/// Where items differ in more ways than this, few of the later kinds would come again.
const MOST: usize = 4096;
const NO_KIND: u16 = u16::MAX;

/// For each item, a number that it shares only with items like it. An item may have none.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Kinds {
    of_item: Vec<u16>,
    /// Of each kind, its first item and how many it has.
    examples: Vec<(usize, usize)>,
}

impl Kinds {
    pub(crate) const NONE: &'static Self = &Self { of_item: Vec::new(), examples: Vec::new() };

    /// Items are alike if their tallies are.
    pub fn new(ratings: &Ratings) -> Self {
        Self { of_item: vec![0; ratings.items()], examples: Vec::new() }.and_tallies(ratings)
    }

    /// Their tallies in these votes must be equal too.
    pub fn and_tallies(&self, ratings: &Ratings) -> Self {
        self.split(ratings.tallies().map(|tally| tally.counts))
    }

    /// So must these labels, such as a model's or the consensus.
    pub fn and_labels(&self, labels: &[Option<Label>]) -> Self {
        self.split(labels.iter().map(|label| label.map_or(u32::MAX, u32::from)))
    }

    fn split<K: Hash + Eq>(&self, keys: impl Iterator<Item = K>) -> Self {
        let (mut known, mut examples) = (HashMap::default(), Vec::new());
        let number = |(item, key): (usize, (u16, K))| {
            let kind = match known.get(&key) {
                Some(&kind) => kind,
                None if key.0 == NO_KIND || examples.len() == MOST => return NO_KIND,
                None => {
                    examples.push((item, 0));
                    *known.entry(key).or_insert(examples.len() as u16 - 1)
                }
            };
            examples[usize::from(kind)].1 += 1;
            kind
        };
        let of_item = self.of_item.iter().copied().zip(keys).enumerate().map(number).collect();
        Self { of_item, examples }
    }

    pub(crate) fn count(&self) -> usize {
        self.examples.len()
    }

    /// A statistic's sums over its items, if each of them has a kind.
    pub(crate) fn sums(&self, statistic: &dyn Statistic) -> Option<Vec<f64>> {
        let with_kind: usize = self.examples.iter().map(|&(_, items)| items).sum();
        if with_kind == 0 || with_kind != self.of_item.len() || with_kind != statistic.items() {
            return None;
        }
        let mut sums = vec![0.0; statistic.width()];
        let mut own = sums.clone();
        for &(example, items) in &self.examples {
            statistic.add(example, &mut own);
            sums.iter_mut().zip(&mut own).for_each(|(sum, own)| *sum += items as f64 * std::mem::take(own));
        }
        Some(sums)
    }

    #[inline]
    pub(crate) fn of(&self, item: usize) -> Option<usize> {
        self.of_item.get(item).filter(|&&kind| kind != NO_KIND).map(|&kind| kind.into())
    }
}

#[cfg(test)]
mod tests {
    use tacit_base::seeded::Seeded;

    use super::*;
    use crate::{
        Bootstrap, ClassScore, CohenKappa, Difference, FleissKappa, HeldOut, MOST_RESAMPLED, Pairs, Vote,
        consensus,
    };

    /// Up to `most` votes on each item, from 40 people who each lean to a label of their own.
    fn votes(random: &mut Seeded, items: usize, labels: usize, most: usize) -> Ratings {
        let mut votes = Vec::new();
        for item in 0..items as u32 {
            let (count, truth) = (random.below(most + 1), random.below(labels));
            for rater in random.sample(Vec::from_iter(0..40), count) {
                let choices = [truth, rater % labels, random.below(labels)];
                votes.push((item, Vote { rater: rater as u32, label: choices[random.below(3)] as Label }));
            }
        }
        Ratings::new(items, labels, votes.into_iter())
    }

    #[test]
    fn knowing_the_kinds_moves_no_figure_and_no_interval() {
        let many = 2 * MOST_RESAMPLED;
        let shapes = [(300, 1, 2, 3), (300, 7, 3, 5), (many, 1, 3, 4), (many, 1, 9, 12), (many, 40, 9, 12)];
        for (seed, (items, in_cluster, labels, most)) in (0..).zip(shapes) {
            let mut random = Seeded::new(seed, "test");
            let ratings = votes(&mut random, items, labels, most);
            let answer = |_| random.chance(0.9).then(|| random.below(labels) as Label);
            let model = Vec::from_iter((0..items).map(answer));
            let clusters = Vec::from_iter((0..items).map(|item| (item / in_cluster) as u32));

            let consensus = consensus::plurality(&ratings);
            let pairs = Pairs::new(labels, &model, &consensus);
            let statistics: [&dyn Statistic; 5] = [
                &FleissKappa(&ratings),
                &pairs.agreement(),
                &CohenKappa(&pairs),
                &ClassScore::macro_f1(&pairs),
                &Difference(HeldOut::model(&ratings, &model), HeldOut::people(&ratings, |_| true)),
            ];
            let kinds = Kinds::new(&ratings).and_labels(&model);
            assert_eq!(kinds.count() == MOST, labels == 9);

            let bootstrap = Bootstrap::new(&clusters, 100, seed).with_people(&ratings);
            for statistic in statistics {
                let quick = bootstrap.with_kinds(&kinds).estimate(statistic);
                assert!((quick.unwrap() - statistic.estimate().unwrap()).abs() < 1e-12);
            }
            let quick = bootstrap.with_kinds(&kinds).intervals(&statistics);
            for (quick, slow) in quick.into_iter().zip(bootstrap.intervals(&statistics)) {
                let (quick, slow) = (quick.unwrap(), slow.unwrap());
                let distance = (quick.low - slow.low).abs() + (quick.high - slow.high).abs();
                assert!(distance < 1e-7, "{quick:?} against {slow:?} in shape {seed}");
            }
        }
    }
}
