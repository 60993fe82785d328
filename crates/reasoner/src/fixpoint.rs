//! Applying the strict rules until nothing new follows.
//!
//! This is Knuth's generalisation of Dijkstra's algorithm. Facts are settled in order of the length of their
//! proofs, and each is joined, once, with those settled before it. So every fact ends with a shortest proof.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use crate::index::{FactId, FactIndex};
use crate::rules::{CompositionRule, FactSide, RuleSet};
use crate::sexes::Sexes;
use crate::{Fact, MAX_JOINS, Person, Premises, Relation, Rules, TooLarge};

const NO_PREMISE: FactId = FactId::MAX;

/// The kind of rule behind a [`Step`](crate::Step).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// It is a premise.
    Asserted,
    /// The same relation, the other way round.
    Symmetry,
    /// Its counterpart the other way round, as "child" is of "parent".
    Inverse,
    /// A wider name, as "parent" is for "mother".
    Subtype,
    /// Two facts that share a person.
    Composition,
    /// The sexed name of the first premise. A second premise shows the sex, unless it was stated.
    Sex,
    /// A rule that usually holds.
    Usual,
}

/// A fact, with the last step of its proof.
#[derive(Clone, Copy)]
pub(super) struct DerivedFact {
    pub fact: Fact,
    pub reason: Reason,
    from: [FactId; 2],
    /// The steps in the whole proof.
    pub length: u32,
    settled: bool,
}

pub(super) struct FactTable<'r> {
    pub rules: &'r Rules,
    pub rows: Vec<DerivedFact>,
    pub sexes: Sexes,
    index: FactIndex,
    /// The facts of transitive relations that are single hops, by their object.
    hops: HashMap<(Person, Relation), Vec<FactId>>,
    blocked: HashSet<Fact>,
    waiting: BTreeMap<u32, Vec<FactId>>,
    joins: usize,
    pub most_facts: usize,
}

impl<'r> FactTable<'r> {
    /// The asserted facts, waiting to be settled.
    pub fn new(rules: &'r Rules, premises: &Premises, most_facts: usize) -> Result<Self, TooLarge> {
        let rejected: HashSet<Fact> = premises.rejected.iter().copied().collect();
        let mut asserted: Vec<Fact> =
            premises.facts.iter().copied().filter(|fact| !rejected.contains(fact)).collect();
        // So that the order of the input decides no proof.
        asserted.sort_unstable();
        asserted.dedup();

        let mut table = Self {
            rules,
            rows: Vec::new(),
            sexes: Sexes::new(rules, &asserted, &premises.sexes),
            index: FactIndex::new(rules),
            hops: HashMap::default(),
            blocked: HashSet::default(),
            waiting: BTreeMap::new(),
            joins: 0,
            most_facts,
        };

        for fact in asserted {
            table.insert_or_improve(DerivedFact {
                fact,
                reason: Reason::Asserted,
                from: [NO_PREMISE; 2],
                length: 0,
                settled: false,
            })?;
        }

        table.blocked = rejected.iter().flat_map(|&fact| table.impliers(fact)).collect();
        Ok(table)
    }

    pub fn id(&self, fact: Fact) -> Option<FactId> {
        self.index.id(fact)
    }

    pub fn row(&self, id: FactId) -> &DerivedFact {
        &self.rows[id as usize]
    }

    pub fn with(&self, side: FactSide, person: Person, relation: Relation) -> &[FactId] {
        self.index.with(side, person, relation)
    }

    pub fn is_blocked(&self, fact: Fact) -> bool {
        !self.blocked.is_empty() && self.blocked.contains(&fact)
    }

    pub fn saturate(&mut self) -> Result<(), TooLarge> {
        let mut derived = Vec::new();
        while let Some((_, ids)) = self.waiting.pop_first() {
            for id in ids {
                // A fact whose proof was shortened waits twice.
                if std::mem::replace(&mut self.rows[id as usize].settled, true) {
                    continue;
                }
                self.note_hop(id);
                self.follow_alone(id, &mut derived);
                self.join(&self.rules.strict, Reason::Composition, id, &mut derived);
                self.count_joins(derived.len())?;
                derived.drain(..).try_for_each(|row| self.insert_or_improve(row).map(drop))?;
            }
        }
        Ok(())
    }

    /// Keeps the row if its fact is new, in which case its id is returned, or if its proof is shorter.
    pub fn insert_or_improve(&mut self, row: DerivedFact) -> Result<Option<FactId>, TooLarge> {
        let DerivedFact { fact, length, .. } = row;
        if self.is_blocked(fact) {
            return Ok(None);
        }

        let id = self.index.id_or_insert(fact, self.rows.len() as FactId);
        let is_new = match self.rows.get_mut(id as usize) {
            Some(kept) if kept.settled || kept.length <= length => return Ok(None),
            Some(kept) => {
                *kept = row;
                false
            }
            None if id as usize == self.most_facts => return Err(TooLarge::Facts),
            None => {
                self.rows.push(row);
                true
            }
        };

        self.waiting.entry(length).or_default().push(id);
        Ok(is_new.then_some(id))
    }

    /// What strictly follows from one fact, given what is known of its subject's sex.
    pub fn follow_alone(&self, id: FactId, derived: &mut Vec<DerivedFact>) {
        let fact = self.row(id).fact;
        for link in &self.rules.strict.links[fact.relation.index()] {
            let reason = match link.back {
                true if link.relation == fact.relation => Reason::Symmetry,
                true => Reason::Inverse,
                false => Reason::Subtype,
            };
            derived.push(self.step(link.from(fact), reason, id, None));
        }

        let forms = self.rules.info(fact.relation).forms;
        if forms != [None; 2]
            && let Some((sex, role)) = self.sexes.shown(fact.subject)
            && let Some(form) = forms[sex as usize]
        {
            derived.push(self.step(fact.with(form, false), Reason::Sex, id, role));
        }
    }

    /// What the compositions of `set` make of one fact and the settled ones.
    pub fn join(&self, set: &RuleSet, reason: Reason, id: FactId, derived: &mut Vec<DerivedFact>) {
        let fact = self.row(id).fact;
        let mut compose = |relation, first: FactId, second: FactId| {
            let (left, right) = (self.row(first), self.row(second));
            let (subject, object) = (left.fact.subject, right.fact.object);
            if left.settled && right.settled && subject != object {
                derived.push(self.step(Fact { subject, relation, object }, reason, first, Some(second)));
            }
        };

        let by_hops = |rule: &CompositionRule| reason == Reason::Composition && self.goes_by_hops(rule);
        for rule in &set.as_first[fact.relation.index()] {
            if !by_hops(rule) || self.is_hop(id) {
                let seconds = self.with(FactSide::Subject, fact.object, rule.second);
                seconds.iter().for_each(|&second| compose(rule.result, id, second));
            }
        }

        for rule in &set.as_second[fact.relation.index()] {
            let firsts = if by_hops(rule) {
                self.hops.get(&(fact.subject, rule.first)).map_or(&[][..], Vec::as_slice)
            } else {
                self.with(FactSide::Object, fact.subject, rule.first)
            };
            firsts.iter().for_each(|&first| compose(rule.result, first, id));
        }
    }

    pub fn step(&self, fact: Fact, reason: Reason, first: FactId, second: Option<FactId>) -> DerivedFact {
        let premises = self.row(first).length.saturating_add(second.map_or(0, |id| self.row(id).length));
        let from = [first, second.unwrap_or(NO_PREMISE)];
        DerivedFact { fact, reason, from, length: premises.saturating_add(1), settled: false }
    }

    pub fn count_joins(&mut self, count: usize) -> Result<(), TooLarge> {
        self.joins += count;
        if self.joins > MAX_JOINS { Err(TooLarge::Work) } else { Ok(()) }
    }

    /// A transitive relation's paths can all be grown a hop at a time, which takes quadratic and not cubic
    /// time. A rejection could block the one way of growing a path and leave another open.
    fn goes_by_hops(&self, rule: &CompositionRule) -> bool {
        rule.first == rule.second && rule.second == rule.result && self.blocked.is_empty()
    }

    fn is_hop(&self, id: FactId) -> bool {
        let row = self.row(id);
        row.reason != Reason::Composition
            || row.premises().any(|premise| self.row(premise).fact.relation != row.fact.relation)
    }

    fn note_hop(&mut self, id: FactId) {
        let Fact { relation, object, .. } = self.row(id).fact;
        if self.rules.strict.as_first[relation.index()].iter().any(|rule| self.goes_by_hops(rule))
            && self.is_hop(id)
        {
            self.hops.entry((object, relation)).or_default().push(id);
        }
    }

    /// The facts that by themselves imply `fact`.
    fn impliers(&self, fact: Fact) -> Vec<Fact> {
        // A sexed form is also implied by whatever implies its plain name, if the subject is of that sex.
        let sex = self.sexes.sex_of(fact.subject);
        let is_form_of =
            |plain| sex.is_some_and(|sex| self.rules.info(plain).forms[sex as usize] == Some(fact.relation));

        let mut found = Vec::new();
        for relation in self.rules.relations() {
            for link in &self.rules.info(relation).implied {
                if link.relation == fact.relation || is_form_of(link.relation) {
                    found.push(fact.with(relation, link.back));
                }
            }
        }
        found
    }
}

impl DerivedFact {
    pub fn premises(&self) -> impl DoubleEndedIterator<Item = FactId> + use<> {
        self.from.into_iter().filter(|&id| id != NO_PREMISE)
    }
}
