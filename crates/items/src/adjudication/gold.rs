//! What was agreed or accepted, as a graph.

use std::collections::BTreeSet;

use tacit_reasoner::{Closure, Fact, Person, Premises, Sex, TooLarge, reason};

use super::{Pool, PoolVerdict, PooledCharacter, PooledRelation};
use crate::extraction::Context;
use crate::graph::{Character, Claim, Edge, EdgeOrigin, Graph, Span};

impl<'a> Pool<'a> {
    /// With what strictly follows marked as inferred, and any conflict left in it among its warnings.
    pub fn gold(&self, context: Context) -> Result<Graph, TooLarge> {
        let closure = self.gold_closure()?;
        let mut graph = Graph::empty(context);
        let characters = || self.roles.iter().zip(0..).filter(|(pooled, _)| pooled.verdict.is_gold());
        graph.characters =
            characters().map(|(pooled, person)| self.character(pooled, closure.sex(person))).collect();

        let stated = |relation: &PooledRelation| Edge {
            evidence: relation.evidence.clone(),
            ..Edge::new(self.claim(relation.fact), EdgeOrigin::Annotated)
        };
        graph.relations = self.gold_relations().map(stated).collect();

        let given: BTreeSet<Fact> = self.gold_relations().map(|relation| relation.fact).collect();
        for fact in closure.principal().into_iter().filter(|fact| !given.contains(fact)) {
            let support = closure.support(fact).into_iter().map(|premise| self.commonest_wording(premise));
            let because = support.map(|premise| self.claim(premise)).collect();
            graph.relations.push(Edge { because, ..Edge::new(self.claim(fact), EdgeOrigin::Inferred) });
        }

        graph.warnings = self.conflicts()?;
        Ok(graph)
    }

    /// What cannot all be true of the gold so far, in words.
    pub fn conflicts(&self) -> Result<Vec<String>, TooLarge> {
        let disputes = self.gold_closure()?.disputes();
        let explained = disputes.iter().filter_map(|dispute| dispute.conflicts.first());
        let distinct: BTreeSet<String> =
            explained.map(|it| it.explain(self.rules, |person| self.name(person))).collect();
        Ok(distinct.into_iter().collect())
    }

    pub fn sentence(&self, fact: Fact) -> String {
        self.rules.sentence(self.name(fact.subject), fact.relation, self.name(fact.object))
    }

    pub(super) fn gold_relations(&self) -> impl Iterator<Item = &PooledRelation> {
        let is_in = |person: Person| self.roles[person as usize].verdict.is_gold();
        self.ties.iter().filter(move |relation| {
            relation.verdict.is_gold() && is_in(relation.fact.subject) && is_in(relation.fact.object)
        })
    }

    fn gold_closure(&self) -> Result<Closure<'a>, TooLarge> {
        let facts = self.gold_relations().flat_map(|relation| relation.wordings.clone()).collect();
        let rejected = self
            .ties
            .iter()
            .filter(|relation| relation.verdict == PoolVerdict::Rejected)
            .map(|relation| relation.fact)
            .collect();
        let mut premises = Premises::new(facts).rejecting(rejected);

        // An annotator's graph also gives the sex that a role implies, and that role may have been rejected.
        let unanimous = |(pooled, person): (&PooledCharacter, Person)| {
            let sex = pooled.characters().next()?.sex?;
            let is_unanimous =
                pooled.characters().count() >= 2 && pooled.characters().all(|it| it.sex == Some(sex));
            is_unanimous.then_some((person, sex))
        };
        premises.sexes = self.roles.iter().zip(0..).filter_map(unanimous).collect();
        reason(self.rules, &premises)
    }

    /// An alias or a mention goes to the character that most annotators gave it to.
    fn character(&self, pooled: &PooledCharacter, sex: Option<Sex>) -> Character {
        let rivals = || self.roles.iter().filter(|other| other.id != pooled.id && other.verdict.is_gold());
        let bearers = |pooled: &PooledCharacter, name: &str| {
            pooled.characters().filter(|it| it.names().any(|it| it == name)).count()
        };
        let is_own = |name: &&str| {
            rivals().all(|other| other.name != *name && bearers(other, name) < bearers(pooled, name))
        };

        let names: BTreeSet<&str> = pooled.characters().flat_map(Character::names).filter(is_own).collect();
        let aliases = names.into_iter().filter(|&name| name != pooled.name).map(str::to_owned).collect();
        Character {
            name: pooled.name.clone(),
            aliases,
            sex,
            votes: None,
            mentions: majority_mentions(pooled),
        }
    }

    fn commonest_wording(&self, fact: Fact) -> Fact {
        self.ties
            .iter()
            .find(|relation| relation.wordings.contains(&fact))
            .map_or(fact, |relation| relation.fact)
    }

    fn claim(&self, fact: Fact) -> Claim {
        let subject = self.name(fact.subject).to_owned();
        let object = self.name(fact.object).to_owned();
        Claim { subject, relation: self.rules.name(fact.relation).to_owned(), object }
    }

    fn name(&self, person: Person) -> &str {
        &self.roles[person as usize].name
    }
}

/// Where more than half of those who have the character marked them. Marks that overlap are one, the longest.
fn majority_mentions(pooled: &PooledCharacter) -> Vec<Span> {
    let mut marks: Vec<(Span, Option<u32>)> = Vec::new();
    for (member, annotated) in &pooled.members {
        marks.extend(annotated.iter().flat_map(|it| &it.mentions).map(|&span| (span, member.annotator)));
    }
    marks.sort_unstable();

    let count =
        |annotators: Vec<Option<u32>>| annotators.into_iter().flatten().collect::<BTreeSet<_>>().len();
    let all = count(pooled.members.iter().map(|(member, _)| member.annotator).collect());
    let places = marks.chunk_by(|(earlier, _), (later, _)| later.start < earlier.end);
    let agreed = places.filter(|place| 2 * count(place.iter().map(|&(_, by)| by).collect()) > all);
    agreed
        .filter_map(|place| place.iter().map(|&(span, _)| span).max_by_key(|it| it.end - it.start))
        .collect()
}
