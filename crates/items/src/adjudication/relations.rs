//! The relations that anyone gave, each once however it was worded.
//!
//! Every graph is completed by the strict rules, in both conditions, so that nobody gains or loses by
//! spelling out what follows anyway.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use tacit_reasoner::{Fact, Person, Premises, Rules, Sex, TooLarge, reason};

use super::characters::MemberIndex;
use super::{AnnotatorGraph, PoolVerdict, PooledCharacter, Ruling, item_id};
use crate::graph::{Edge, EdgeOrigin, Span};

/// The people of its facts are places among the pool's characters.
pub struct PooledRelation {
    pub id: String,
    /// The commonest of its wordings.
    pub fact: Fact,
    /// Such as "Ann is the mother of Bo" and "Bo is a son of Ann".
    pub wordings: Vec<Fact>,
    /// One for each annotator.
    pub stances: Vec<Stance>,
    pub evidence: Vec<Span>,
    pub verdict: PoolVerdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stance {
    Stated,
    /// It strictly follows from what they stated.
    Implied,
    Rejected,
    Silent,
}

/// One annotator's graph in the pool's terms.
struct AnnotatorFacts<'a> {
    stated: BTreeMap<Fact, &'a [Span]>,
    premises: Premises,
}

pub(super) fn gather(
    rules: &Rules,
    works: &[AnnotatorGraph],
    characters: &[PooledCharacter],
    rulings: &[Ruling],
) -> Result<Vec<PooledRelation>, TooLarge> {
    let index = MemberIndex::new(characters);
    let mut annotators: Vec<AnnotatorFacts> =
        works.iter().map(|work| AnnotatorFacts::new(rules, work, &index)).collect();

    let sexes = undisputed_sexes(rules, characters, &annotators)?;
    let ruled: Vec<(Fact, bool)> = rulings.iter().filter_map(|ruling| ruled(rules, &index, ruling)).collect();
    let mut uses: BTreeMap<Fact, usize> = ruled.iter().map(|&(it, _)| (it, 0)).collect();
    for &fact in annotators.iter().flat_map(|annotator| annotator.stated.keys()) {
        *uses.entry(fact).or_default() += 1;
    }

    let mut relations: Vec<PooledRelation> = equivalents(rules, &uses, &sexes)?
        .into_iter()
        .map(|wordings| PooledRelation::new(rules, characters, wordings))
        .collect();

    for annotator in &mut annotators {
        annotator.premises.sexes = sexes.iter().map(|(&person, &sex)| (person, sex)).collect();
        let closure = reason(rules, &annotator.premises)?;
        for relation in &mut relations {
            let has = |test: &dyn Fn(&Fact) -> bool| relation.wordings.iter().any(test);
            let stance = if has(&|fact| annotator.stated.contains_key(fact)) {
                Stance::Stated
            } else if has(&|&fact| closure.contains(fact)) {
                Stance::Implied
            } else if has(&|fact| annotator.premises.rejected.contains(fact)) {
                Stance::Rejected
            } else {
                Stance::Silent
            };
            relation.stances.push(stance);

            for &span in
                relation.wordings.iter().filter_map(|fact| annotator.stated.get(fact)).copied().flatten()
            {
                if !relation.evidence.contains(&span) {
                    relation.evidence.push(span);
                }
            }
        }
    }

    for relation in &mut relations {
        let latest = ruled.iter().rev().find(|(fact, _)| relation.wordings.contains(fact));
        let is_out = |person: Person| characters[person as usize].verdict == PoolVerdict::Rejected;
        relation.verdict = match latest {
            _ if is_out(relation.fact.subject) || is_out(relation.fact.object) => PoolVerdict::Moot,
            Some(&(_, accept)) => PoolVerdict::ruled(accept),
            None => PoolVerdict::before_ruling(relation.holders(), works.len()),
        };
    }

    // A rejection finds its item in any wording, but is no item by itself.
    let was_accepted = |relation: &PooledRelation| {
        ruled.iter().any(|(fact, accept)| *accept && relation.wordings.contains(fact))
    };
    relations.retain(|relation| relation.stances.contains(&Stance::Stated) || was_accepted(relation));
    Ok(relations)
}

impl PooledRelation {
    fn new(rules: &Rules, characters: &[PooledCharacter], wordings: Vec<Fact>) -> Self {
        let fact = wordings[0];
        let id = |person: Person| characters[person as usize].id.as_str();
        let id = item_id('r', &[id(fact.subject), rules.name(fact.relation), id(fact.object)]);
        Self { id, fact, wordings, stances: Vec::new(), evidence: Vec::new(), verdict: PoolVerdict::Open }
    }

    pub fn holders(&self) -> usize {
        self.stances.iter().filter(|stance| stance.holds()).count()
    }

    /// Its two characters, the earlier first.
    pub fn pair(&self) -> (Person, Person) {
        pair(self.fact)
    }
}

impl Stance {
    pub fn holds(self) -> bool {
        matches!(self, Self::Stated | Self::Implied)
    }
}

impl<'a> AnnotatorFacts<'a> {
    fn new(rules: &Rules, work: &'a AnnotatorGraph, index: &MemberIndex) -> Self {
        let fact = |Edge { claim, .. }: &Edge| {
            let subject = index.named(work, &claim.subject)?;
            let object = index.named(work, &claim.object)?;
            if subject == object {
                return None;
            }
            Some(Fact { subject, relation: rules.find(&claim.relation).ok()?, object })
        };

        let edges = |origin| work.graph.relations.iter().filter(move |edge| edge.origin == origin);
        let stated: BTreeMap<Fact, &[Span]> =
            edges(EdgeOrigin::Annotated).filter_map(|edge| Some((fact(edge)?, &*edge.evidence))).collect();
        let rejected =
            edges(EdgeOrigin::Rejected).filter_map(fact).filter(|it| !stated.contains_key(it)).collect();
        let premises = Premises::new(stated.keys().copied().collect()).rejecting(rejected);
        Self { stated, premises }
    }
}

fn ruled(rules: &Rules, index: &MemberIndex, ruling: &Ruling) -> Option<(Fact, bool)> {
    let Ruling::Relation { subject, relation, object, accept } = ruling else { return None };
    let subject = index.anchored(subject)?;
    let object = index.anchored(object)?;
    if subject == object {
        return None;
    }
    Some((Fact { subject, relation: rules.find(relation).ok()?, object }, *accept))
}

/// Shared among the annotators, because "mother" and "son" are one relation only if both sexes are known.
fn undisputed_sexes(
    rules: &Rules,
    characters: &[PooledCharacter],
    annotators: &[AnnotatorFacts],
) -> Result<BTreeMap<Person, Sex>, TooLarge> {
    let closures: Vec<_> =
        annotators.iter().map(|annotator| reason(rules, &annotator.premises)).collect::<Result<_, _>>()?;
    let sex = |(pooled, person): (&PooledCharacter, Person)| {
        let implied = closures.iter().filter_map(|closure| closure.sex(person));
        let given: BTreeSet<Sex> = pooled.characters().filter_map(|it| it.sex).chain(implied).collect();
        given.first().filter(|_| given.len() == 1).map(|&sex| (person, sex))
    };
    Ok(characters.iter().zip(0..).filter_map(sex).collect())
}

/// The facts in classes that imply each other, by pair of people. In a class the most used comes first.
fn equivalents(
    rules: &Rules,
    uses: &BTreeMap<Fact, usize>,
    sexes: &BTreeMap<Person, Sex>,
) -> Result<Vec<Vec<Fact>>, TooLarge> {
    let mut facts: Vec<Fact> = uses.keys().copied().collect();
    facts.sort_by_key(|fact| (pair(*fact), Reverse(uses[fact])));
    let mut classes = Vec::new();
    for of_pair in facts.chunk_by(|&a, &b| pair(a) == pair(b)) {
        let alone = |&fact: &Fact| {
            let known = [fact.subject, fact.object].into_iter().filter_map(|it| Some((it, *sexes.get(&it)?)));
            reason(rules, &Premises::new(vec![fact]).with_sexes(known.collect()))
        };
        let closures: Vec<_> = of_pair.iter().map(alone).collect::<Result<_, _>>()?;

        let mut left: Vec<usize> = (0..of_pair.len()).collect();
        while let Some(&first) = left.first() {
            let is_same = |&other: &usize| {
                other == first
                    || closures[first].contains(of_pair[other]) && closures[other].contains(of_pair[first])
            };
            let same: Vec<usize>;
            (same, left) = left.into_iter().partition(is_same);
            classes.push(same.into_iter().map(|place| of_pair[place]).collect());
        }
    }
    Ok(classes)
}

fn pair(fact: Fact) -> (Person, Person) {
    (fact.subject.min(fact.object), fact.subject.max(fact.object))
}
