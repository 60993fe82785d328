//! Who annotates which document, and in which condition.

use serde::{Deserialize, Serialize};

use crate::curation::Mode;
use crate::seeded::Seeded;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Design {
    pub per_document: usize,
    pub conditions: Conditions,
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Conditions {
    /// Half of the tasks in each
    Both,
    /// With a model's proposals and the reasoner
    Assisted,
    /// With neither
    Manual,
}

/// A document and an annotator, by their places in the lists given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub document: usize,
    pub annotator: usize,
    pub mode: Mode,
}

/// Tasks so far: how many, and by how many the assisted outnumber the manual.
#[derive(Clone, Copy, Default)]
struct Load {
    tasks: usize,
    lean: i64,
}

impl Design {
    /// The tasks that bring each document up to its number, in the order in which to work on them.
    ///
    /// Conditions are evened out within a document, then a genre, then the study. The least loaded of
    /// the `available` annotators are chosen, and each gets the condition that they have had less.
    pub fn assign(self, genres: &[&str], available: &[bool], existing: &[Slot]) -> Vec<Slot> {
        let mut random = Seeded::new(self.seed, &format!("assignment after {}", existing.len()));
        let mut loads = vec![Load::default(); available.len()];
        existing.iter().for_each(|slot| loads[slot.annotator].add(slot.mode));
        let mut documents: Vec<usize> = (0..genres.len()).collect();
        random.shuffle(&mut documents);
        documents.sort_by_key(|&document| genres[document]);
        let mut slots = existing.to_vec();
        for document in documents {
            let mut free: Vec<usize> = (0..available.len()).filter(|&it| available[it]).collect();
            let taken: Vec<Slot> = slots.iter().copied().filter(|slot| slot.document == document).collect();
            free.retain(|&annotator| taken.iter().all(|slot| slot.annotator != annotator));
            random.shuffle(&mut free);
            let first = slots.len();
            for _ in taken.len()..self.per_document {
                let mode = self.next_mode(&slots, genres, document, &mut random);
                let need = |&place: &usize| (loads[free[place]].tasks, loads[free[place]].lean * sign(mode));
                let Some(place) = (0..free.len()).min_by_key(need) else { break };
                slots.push(Slot { document, annotator: free.remove(place), mode });
            }
            let new = &mut slots[first..];
            let mut chosen: Vec<usize> = new.iter().map(|slot| slot.annotator).collect();
            chosen.sort_by_key(|&annotator| loads[annotator].lean);
            new.sort_by_key(|slot| slot.mode == Mode::Manual);
            for (slot, annotator) in new.iter_mut().zip(chosen) {
                slot.annotator = annotator;
                loads[annotator].add(slot.mode);
            }
        }
        let mut new = slots.split_off(existing.len());
        random.shuffle(&mut new);
        new
    }

    fn next_mode(self, slots: &[Slot], genres: &[&str], document: usize, random: &mut Seeded) -> Mode {
        let lean = |is_in: &dyn Fn(usize) -> bool| -> i64 {
            slots.iter().filter(|slot| is_in(slot.document)).map(|slot| sign(slot.mode)).sum()
        };
        let is_assisted = match self.conditions {
            Conditions::Both => {
                let leans =
                    [lean(&|it| it == document), lean(&|it| genres[it] == genres[document]), lean(&|_| true)];
                leans.into_iter().find(|&lean| lean != 0).map_or_else(|| random.chance(0.5), |lean| lean < 0)
            }
            only => only == Conditions::Assisted,
        };
        if is_assisted { Mode::Assisted } else { Mode::Manual }
    }
}

impl Load {
    fn add(&mut self, mode: Mode) {
        self.tasks += 1;
        self.lean += sign(mode);
    }
}

fn sign(mode: Mode) -> i64 {
    if mode == Mode::Assisted { 1 } else { -1 }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    fn both(per_document: usize, seed: u64) -> Design {
        Design { per_document, conditions: Conditions::Both, seed }
    }

    fn lean(slots: &[Slot], is_in: impl Fn(&Slot) -> bool) -> i64 {
        slots.iter().filter(|slot| is_in(slot)).map(|slot| sign(slot.mode)).sum::<i64>().abs()
    }

    #[test]
    fn two_annotators_take_turns_at_each_condition_and_the_seed_decides_who_starts() {
        let assign = |seed| both(2, seed).assign(&["novel"; 6], &[true; 2], &[]);
        assert_eq!(lean(&assign(1), |slot| slot.annotator == 0), 0);
        assert_eq!(assign(1), assign(1));
        assert_ne!(assign(1), assign(2));
    }

    #[test]
    fn the_place_of_someone_who_left_is_filled_in_the_same_condition() {
        let mut slots = both(2, 1).assign(&["novel"], &[true, true, false], &[]);
        let left = slots.remove(0);
        let available: Vec<bool> = (0..3).map(|annotator| annotator != left.annotator).collect();
        assert_eq!(both(2, 1).assign(&["novel"], &available, &slots), [Slot { annotator: 2, ..left }]);
    }

    proptest! {
        #![proptest_config(crate::seeded::property_config())]
        #[test]
        fn documents_genres_and_annotators_are_balanced(
            genres in prop::collection::vec(prop::sample::select(vec!["history", "novel", "life"]), 1..25),
            annotators in 1usize..8,
            per_document in 1usize..5,
            seed: u64,
        ) {
            let design = both(per_document, seed);
            let slots = design.assign(&genres, &vec![true; annotators], &[]);
            let pairs: BTreeSet<_> = slots.iter().map(|slot| (slot.document, slot.annotator)).collect();
            prop_assert_eq!([slots.len(), pairs.len()], [genres.len() * per_document.min(annotators); 2]);
            for (document, genre) in genres.iter().enumerate() {
                prop_assert!(lean(&slots, |slot| slot.document == document) <= 1);
                prop_assert!(lean(&slots, |slot| genres[slot.document] == *genre) <= 1);
            }
            prop_assert!(lean(&slots, |_| true) <= 1);
            for annotator in 0..annotators {
                let load = slots.iter().filter(|slot| slot.annotator == annotator).count();
                prop_assert!((slots.len() / annotators..=slots.len().div_ceil(annotators)).contains(&load));
                prop_assert!(lean(&slots, |slot| slot.annotator == annotator) <= 3);
            }
            prop_assert_eq!(design.assign(&genres, &vec![true; annotators], &slots), []);
        }
    }
}
