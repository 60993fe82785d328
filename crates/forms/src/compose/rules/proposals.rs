//! Chooses the rules to put to people. Nearly all conceivable rules are plainly false, so a grid takes in
//! turn one that the rule base holds and a near miss.

use std::collections::BTreeSet;

use tacit_base::error::{Error, Result};
use tacit_base::seeded::Seeded;
use tacit_reasoner::{Closure, Fact, Person, Premises, Relation, Rules, reason};

use crate::compose::in_turns;
use crate::definition::RuleKind;

/// How many of the chosen relations are tried after each one, in search of compositions.
const MAX_TRIED: usize = 20;

#[derive(Clone, Copy)]
pub(super) struct RuleProposal {
    pub kind: RuleKind,
    /// What would follow from the given facts, or conflict with them.
    pub fact: Fact,
    /// The rule base's answer.
    pub holds: bool,
}

pub(super) struct Proposer<'a> {
    rules: &'a Rules,
    chosen: &'a [Relation],
    seed: u64,
    rows: usize,
    /// A conflict is the same rule from either side, and is asked once.
    conflicts_asked: BTreeSet<(RuleKind, [Relation; 2])>,
}

impl<'a> Proposer<'a> {
    pub fn new(rules: &'a Rules, chosen: &'a [Relation], seed: u64, rows: usize) -> Self {
        Self { rules, chosen, seed, rows, conflicts_asked: BTreeSet::new() }
    }

    /// Inverses, then conflicts.
    pub fn of_one(&mut self, given: Fact) -> Result<Vec<RuleProposal>> {
        let mut proposals = self.consequences(RuleKind::Inverse, &[given], (given.object, given.subject))?;
        let inverses: Vec<_> = proposals.iter().filter(|it| it.holds).map(|it| it.fact.relation).collect();
        proposals.extend(self.conflicts(given, &inverses)?);
        Ok(proposals)
    }

    pub fn of_two(&self, first: Fact, second: Fact) -> Result<Vec<RuleProposal>> {
        self.consequences(RuleKind::Compose, &[first, second], (first.subject, second.object))
    }

    /// Facts that go on from `first` to a third person; before all, those of which the rules make something.
    pub fn followers(&self, first: Fact, most: usize) -> Result<Vec<Fact>> {
        let mut relations = self.chosen.to_vec();
        self.lot("followers", &[first]).shuffle(&mut relations);
        let mut ranked = Vec::new();
        for relation in relations.into_iter().take(MAX_TRIED) {
            let second = Fact { subject: first.object, relation, object: 2 };
            let closure = self.closure(&[first, second])?;
            let joins = |fact: &Fact| (fact.subject, fact.object) == (first.subject, second.object);
            let follows = closure.facts().any(|it| joins(&it));
            let is_usual = closure.suggestions().iter().any(joins);
            // Anything follows from what cannot be.
            if closure.conflicts().is_empty() {
                ranked.push((!follows, !is_usual, second));
            }
        }
        ranked.sort_by_key(|&(nothing_follows, nothing_is_usual, _)| (nothing_follows, nothing_is_usual));
        Ok(ranked.into_iter().take(most).map(|(_, _, second)| second).collect())
    }

    fn consequences(
        &self,
        kind: RuleKind,
        given: &[Fact],
        (subject, object): (Person, Person),
    ) -> Result<Vec<RuleProposal>> {
        let closure = self.closure(given)?;
        let found = closure.principal().into_iter().chain(closure.principal_suggestions());
        let found = found.filter(|fact| (fact.subject, fact.object) == (subject, object));
        let found: Vec<Relation> = found.map(|fact| fact.relation).collect();
        // A narrower relation, such as "son" where only "child" follows, is the likeliest slip.
        let is_narrower =
            |&other: &Relation| found.iter().any(|&it| it != other && self.rules.implies(other, it));
        let narrower =
            self.lot("narrower", given).sample(self.rules.relations().filter(is_narrower).collect(), 1);
        let proposals = self.candidates(given, [found, narrower].concat()).into_iter().map(|relation| {
            let fact = Fact { subject, relation, object };
            RuleProposal { kind, fact, holds: closure.contains(fact) }
        });
        Ok(self.grid(proposals.collect()))
    }

    fn conflicts(&mut self, given: Fact, inverses: &[Relation]) -> Result<Vec<RuleProposal>> {
        let key = |kind, other: Relation| (kind, [given.relation.min(other), given.relation.max(other)]);
        let mut facts = vec![(RuleKind::Exclusive, Fact { object: 2, ..given })];
        for relation in self.candidates(&[given], inverses.to_vec()) {
            facts.push((RuleKind::Incompatible, Fact { relation, ..given }));
            facts.push((
                RuleKind::Asymmetric,
                Fact { subject: given.object, relation, object: given.subject },
            ));
        }

        let known = self.closure(&[given])?;
        let mut proposals = Vec::new();
        for (kind, fact) in facts {
            if !known.contains(fact) && !self.conflicts_asked.contains(&key(kind, fact.relation)) {
                proposals.push(RuleProposal {
                    kind,
                    fact,
                    holds: !self.closure(&[given, fact])?.conflicts().is_empty(),
                });
            }
        }

        let grid = self.grid(proposals);
        self.conflicts_asked.extend(grid.iter().map(|it| key(it.kind, it.fact.relation)));
        Ok(grid)
    }

    /// `first`, then the given relations, the study's others, and more from the same group.
    fn candidates(&self, given: &[Fact], first: Vec<Relation>) -> Vec<Relation> {
        let rules = self.rules;
        let mut lot = self.lot("candidates", given);
        let mut others: Vec<Relation> = rules.relations().collect();
        lot.shuffle(&mut others);
        others.sort_by_key(|&it| {
            (!self.chosen.contains(&it), rules.group(it) != rules.group(given[0].relation))
        });
        let mut seen = BTreeSet::new();
        let all = first.into_iter().chain(given.iter().map(|fact| fact.relation)).chain(others);
        all.filter(|&relation| seen.insert(relation)).take(2 * self.rows).collect()
    }

    fn grid(&self, proposals: Vec<RuleProposal>) -> Vec<RuleProposal> {
        in_turns(proposals, |proposal| !proposal.holds).into_iter().take(self.rows).collect()
    }

    fn closure(&self, facts: &[Fact]) -> Result<Closure<'a>> {
        reason(self.rules, &Premises::new(facts.to_vec())).map_err(Error::invalid)
    }

    fn lot(&self, purpose: &str, given: &[Fact]) -> Seeded {
        let names: Vec<&str> = given.iter().map(|fact| self.rules.name(fact.relation)).collect();
        Seeded::new(self.seed, &format!("{purpose} {}", names.join(" + ")))
    }
}
