//! Who annotates which document, and in which condition.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tacit_base::seeded::Seeded;

use crate::curation::CurationMode;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AssignmentDesign {
    pub per_document: usize,
    pub conditions: Conditions,
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Conditions {
    /// Half of the tasks in each.
    Both,
    /// With a model's proposals and the reasoner.
    Assisted,
    /// With neither.
    Manual,
}

/// A document and an annotator, by their places in the lists given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AssignmentSlot {
    pub document: usize,
    pub annotator: usize,
    pub mode: CurationMode,
}

/// The tasks so far. A lean is by how many the assisted outnumber the manual.
struct Workloads<'a> {
    genres: &'a [&'a str],
    teams: Vec<Vec<usize>>,
    document_leans: Vec<i64>,
    genre_leans: BTreeMap<&'a str, i64>,
    loads: Vec<AnnotatorLoad>,
}

#[derive(Clone, Default)]
struct AnnotatorLoad {
    tasks: usize,
    lean: i64,
    /// How many documents they share with each other annotator.
    partners: BTreeMap<usize, usize>,
}

impl AssignmentDesign {
    /// The tasks that bring each document up to its number, in the order in which to work on them.
    ///
    /// Conditions are evened out within a document, then a genre, then the study. Of the `available`
    /// annotators the least loaded is chosen, then who has had that condition least, then who has least
    /// often shared a document with the others on it.
    pub fn assign(
        self,
        genres: &[&str],
        available: &[bool],
        existing: &[AssignmentSlot],
    ) -> Vec<AssignmentSlot> {
        let mut random = Seeded::new(self.seed, &format!("assignment after {}", existing.len()));
        let mut workloads = Workloads::new(genres, available.len());
        existing.iter().for_each(|&slot| workloads.add(slot));

        let mut documents: Vec<usize> = (0..genres.len()).collect();
        random.shuffle(&mut documents);
        documents.sort_by_key(|&document| genres[document]);

        let mut slots = Vec::new();
        for document in documents {
            let mut free: Vec<usize> = (0..available.len()).filter(|&it| available[it]).collect();
            free.retain(|annotator| !workloads.teams[document].contains(annotator));
            random.shuffle(&mut free);

            let mut team = workloads.teams[document].clone();
            let first = team.len();
            let mut modes = Vec::new();
            while team.len() < self.per_document {
                let mode = self.next_mode(workloads.leans(document), &modes, &mut random);
                let Some(place) =
                    (0..free.len()).min_by_key(|&it| workloads.loads[free[it]].cost(mode, &team))
                else {
                    break;
                };
                team.push(free.remove(place));
                modes.push(mode);
            }

            // Within the team, those who have been assisted least are assisted now.
            team[first..].sort_by_key(|&annotator| workloads.loads[annotator].lean);
            modes.sort_by_key(|&mode| mode == CurationMode::Manual);
            for (&annotator, mode) in team[first..].iter().zip(modes) {
                let slot = AssignmentSlot { document, annotator, mode };
                workloads.add(slot);
                slots.push(slot);
            }
        }

        random.shuffle(&mut slots);
        slots
    }

    /// `pending` are the document's tasks that `leans` do not count yet.
    fn next_mode(self, leans: [i64; 3], pending: &[CurationMode], random: &mut Seeded) -> CurationMode {
        let pending: i64 = pending.iter().map(|&mode| sign(mode)).sum();
        let uneven = leans.into_iter().map(|lean| lean + pending).find(|&lean| lean != 0);
        let is_assisted = match self.conditions {
            Conditions::Both => uneven.map_or_else(|| random.chance(0.5), |lean| lean < 0),
            only => only == Conditions::Assisted,
        };
        if is_assisted { CurationMode::Assisted } else { CurationMode::Manual }
    }
}

impl<'a> Workloads<'a> {
    fn new(genres: &'a [&'a str], annotators: usize) -> Self {
        Self {
            genres,
            teams: vec![Vec::new(); genres.len()],
            document_leans: vec![0; genres.len()],
            genre_leans: genres.iter().map(|&genre| (genre, 0)).collect(),
            loads: vec![AnnotatorLoad::default(); annotators],
        }
    }

    fn add(&mut self, AssignmentSlot { document, annotator, mode }: AssignmentSlot) {
        self.document_leans[document] += sign(mode);
        *self.genre_leans.entry(self.genres[document]).or_default() += sign(mode);
        self.loads[annotator].tasks += 1;
        self.loads[annotator].lean += sign(mode);
        for &partner in &self.teams[document] {
            *self.loads[annotator].partners.entry(partner).or_default() += 1;
            *self.loads[partner].partners.entry(annotator).or_default() += 1;
        }
        self.teams[document].push(annotator);
    }

    /// Of the document, its genre and the study.
    fn leans(&self, document: usize) -> [i64; 3] {
        [
            self.document_leans[document],
            self.genre_leans[self.genres[document]],
            self.genre_leans.values().sum(),
        ]
    }
}

impl AnnotatorLoad {
    fn cost(&self, mode: CurationMode, team: &[usize]) -> (usize, i64, usize) {
        (self.tasks, self.lean * sign(mode), team.iter().filter_map(|it| self.partners.get(it)).sum())
    }
}

fn sign(mode: CurationMode) -> i64 {
    if mode == CurationMode::Assisted { 1 } else { -1 }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    fn both(per_document: usize, seed: u64) -> AssignmentDesign {
        AssignmentDesign { per_document, conditions: Conditions::Both, seed }
    }

    fn lean(slots: &[AssignmentSlot], is_in: impl Fn(&AssignmentSlot) -> bool) -> i64 {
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
    fn annotators_change_partners() {
        for seed in 0..20 {
            let slots = both(2, seed).assign(&["novel"; 6], &[true; 4], &[]);
            let team =
                |document| slots.iter().filter(|it| it.document == document).map(|it| it.annotator).collect();
            let teams: BTreeSet<BTreeSet<usize>> = (0..6).map(team).collect();
            assert!(teams.len() >= 4, "{teams:?}");
        }
    }

    #[test]
    fn the_place_of_someone_who_left_is_filled_in_the_same_condition() {
        let mut slots = both(2, 1).assign(&["novel"], &[true, true, false], &[]);
        let left = slots.remove(0);
        let available: Vec<bool> = (0..3).map(|annotator| annotator != left.annotator).collect();
        assert_eq!(
            both(2, 1).assign(&["novel"], &available, &slots),
            [AssignmentSlot { annotator: 2, ..left }]
        );
    }

    proptest! {
        #![proptest_config(tacit_test_support::property_config())]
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
