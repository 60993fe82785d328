//! Finding a fact's row, or the rows of all facts about one person.
//!
//! Reasoning is bound by memory, not arithmetic. Each relation has small maps of its own, so that the few
//! relations being worked on at any time stay in the processor's cache.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use crate::rules::FactSide;
use crate::{Fact, Person, Relation, Rules};

/// A place in the rows of a table of facts.
pub(super) type FactId = u32;

pub(super) struct FactIndex(Vec<RelationIndex>);

struct RelationIndex {
    /// By subject and object.
    ids: HashMap<(Person, Person), FactId>,
    /// Only for the sides by which some rule looks facts up.
    by_side: Vec<(FactSide, HashMap<Person, Vec<FactId>>)>,
}

impl FactIndex {
    pub fn new(rules: &Rules) -> Self {
        let empty = |relation| RelationIndex {
            ids: HashMap::default(),
            by_side: rules.info(relation).sought_by.iter().map(|&side| (side, HashMap::default())).collect(),
        };
        Self(rules.relations().map(empty).collect())
    }

    pub fn id(&self, fact: Fact) -> Option<FactId> {
        self.0.get(fact.relation.index())?.ids.get(&(fact.subject, fact.object)).copied()
    }

    /// The facts of `relation` that have `person` on `side`, if some rule looks them up so.
    pub fn with(&self, side: FactSide, person: Person, relation: Relation) -> &[FactId] {
        let people = self.0[relation.index()].by_side.iter().find(|(own, _)| *own == side);
        people.and_then(|(_, people)| people.get(&person)).map_or(&[], Vec::as_slice)
    }

    /// The id that `fact` has, which is `new` if it had none.
    pub fn id_or_insert(&mut self, fact: Fact, new: FactId) -> FactId {
        let RelationIndex { ids, by_side } = &mut self.0[fact.relation.index()];
        match ids.entry((fact.subject, fact.object)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => {
                for (side, people) in by_side {
                    people.entry(side.person_in(fact)).or_default().push(new);
                }
                *place.insert(new)
            }
        }
    }
}
