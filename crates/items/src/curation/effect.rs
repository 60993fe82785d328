//! What other rules would make of a graph.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use tacit_reasoner::{Closure, Dispute, Fact, Rules};

use super::reasoned_graph::{ReasonedGraph, RelationScope, RelationStanding};
use super::{Curation, RelationLink};
use crate::graph::Claim;

/// Each as a sentence. A relation is given once, and not again the other way round.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct RuleEffect {
    pub facts: GainsAndLosses,
    pub suggestions: GainsAndLosses,
    pub conflicts: GainsAndLosses,
    pub warnings: GainsAndLosses,
    /// The relations that the graph uses and the new rules lack. They stay, and nothing follows from them.
    pub unknown: BTreeSet<String>,
    /// Why nothing would be inferred, if the new rules give up.
    pub problem: Option<String>,
}

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct GainsAndLosses {
    pub gained: Vec<String>,
    pub lost: Vec<String>,
}

impl Curation {
    pub fn effect(&self, before: &Rules, after: &Rules) -> RuleEffect {
        let [mut old, mut new] =
            [before, after].map(|rules| ReasonedGraph::compute(self, rules, RelationScope::Everything));

        let mut derived = |standing| GainsAndLosses {
            gained: only_in(&mut new, &old, standing),
            lost: only_in(&mut old, &new, standing),
        };
        let facts = derived(RelationStanding::Inferred);
        let mut suggestions = derived(RelationStanding::Likely);
        suggestions.gained.extend(proposed_only_in(&new, &mut old));
        suggestions.lost.extend(proposed_only_in(&old, &mut new));

        let [conflicts, warnings] = [true, false].map(|is_impossible| {
            let [old, new] = [&old, &new].map(|reasoned| conflict_explanations(reasoned, is_impossible));
            let only = |own: &ConflictExplanations, other: &ConflictExplanations| -> Vec<String> {
                own.iter().filter(|(key, _)| !other.contains_key(*key)).map(|(_, why)| why.clone()).collect()
            };
            GainsAndLosses { gained: only(&new, &old), lost: only(&old, &new) }
        });

        let used = new.stated.keys().map(|link| &link.relation);
        let unknown = used.filter(|word| word.known.is_none() && before.find(&word.name).is_ok());
        let unknown = unknown.map(|word| word.name.to_string()).collect();
        RuleEffect { facts, suggestions, conflicts, warnings, unknown, problem: new.problem }
    }
}

impl RuleEffect {
    /// The lists that are not empty, under their headings.
    pub fn lists(&self) -> Vec<(&'static str, &[String])> {
        let lists = [
            ("Conflicts raised", &self.conflicts.gained),
            ("Conflicts settled", &self.conflicts.lost),
            ("Facts gained", &self.facts.gained),
            ("Facts lost", &self.facts.lost),
            ("Newly unusual", &self.warnings.gained),
            ("No longer unusual", &self.warnings.lost),
            ("Suggestions gained", &self.suggestions.gained),
            ("Suggestions lost", &self.suggestions.lost),
        ];
        lists.into_iter().filter(|(_, list)| !list.is_empty()).map(|(title, list)| (title, &**list)).collect()
    }
}

/// What `own` derives with this standing and `other` does not.
fn only_in(own: &mut ReasonedGraph, other: &ReasonedGraph, standing: RelationStanding) -> Vec<String> {
    let is_in_other = |fact: Fact, name: &str| {
        let (Some(closure), Ok(relation)) = (&other.closure, other.vocabulary.rules.find(name)) else {
            return false;
        };
        let fact = Fact { relation, ..fact };
        // A fact that becomes merely likely is a suggestion gained, which someone will have to judge.
        match standing {
            RelationStanding::Likely => closure.suggestions().binary_search(&fact).is_ok(),
            _ => closure.contains(fact),
        }
    };

    let mut said = BTreeMap::<_, Vec<_>>::new();
    let mut sentences = Vec::new();
    for (link, _) in own.derived().into_iter().filter(|&(_, it)| it == standing) {
        let Some(fact) = link.fact().filter(|&fact| !is_in_other(fact, &link.relation.name)) else {
            continue;
        };
        let of_pair = said.entry(link.pair()).or_default();
        let mut repeats = |earlier: &_| {
            own.vocabulary.is_same_relationship(earlier, &link) || own.vocabulary.entails(earlier, &link)
        };
        if !of_pair.iter().any(&mut repeats) {
            let [subject, object] = [fact.subject, fact.object].map(|person| own.registry.name(person));
            sentences.push(format!("{}.", own.vocabulary.rules.sentence(subject, fact.relation, object)));
            of_pair.push(link);
        }
    }
    sentences
}

/// A reading's proposals that are open in `own` alone, since under the other rules a rejection covers them.
fn proposed_only_in(own: &ReasonedGraph, other: &mut ReasonedGraph) -> Vec<String> {
    let open = own.stated.iter().filter(|(_, stated)| stated.standing == RelationStanding::Proposed);
    let sentence = |(link, _): (&RelationLink, _)| {
        let claim = own.claim(link);
        let there = other.find(&claim)?;
        other.stated.get(&there).filter(|stated| stated.standing != RelationStanding::Proposed)?;
        let Claim { subject, relation, object } = claim;
        Some(match link.relation.known {
            Some(known) => format!("{}.", own.vocabulary.rules.sentence(&subject, known, &object)),
            None => format!("{subject} is {relation} of {object}."),
        })
    };
    open.filter_map(sentence).collect()
}

/// Each explanation, by the stated relations behind it.
type ConflictExplanations = BTreeMap<BTreeSet<(u32, String, u32)>, String>;

fn conflict_explanations(reasoned: &ReasonedGraph, is_impossible: bool) -> ConflictExplanations {
    let rules = reasoned.vocabulary.rules;
    let disputes =
        reasoned.closure.iter().flat_map(if is_impossible { Closure::disputes } else { Closure::doubts });
    let explained = |Dispute { asserted, conflicts }| {
        let key = asserted.iter().map(|it| (it.subject, rules.name(it.relation).to_owned(), it.object));
        Some((key.collect(), conflicts.first()?.explain(rules, |person| reasoned.registry.name(person))))
    };
    disputes.filter_map(explained).collect()
}
