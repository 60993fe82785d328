//! One graph against another.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use tacit_base::text::same_name::loose_key;

use serde::Serialize;
use tacit_items::graph::{Claim, Graph};
use tacit_reasoner::{Closure, Fact, Person, Premises, Relation, Rules, TooLarge, reason};

use super::MatchCounts;
use super::character_matching::identify;

/// When a relation of one graph counts as being in the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MatchCriterion {
    /// The other has the same relation from the same person to the same person.
    Strict,
    /// It has that, or a wider or narrower one: "parent" for "father".
    Hierarchy,
    /// It follows from the other by the strict rules.
    Entailed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GraphComparison {
    pub characters: MatchCounts,
    /// Indexed by [`MatchCriterion`].
    relations: [MatchCounts; 3],
    /// Gold characters whom nobody stands for.
    pub missed_characters: Vec<String>,
    /// Predicted characters who are not in the gold graph.
    pub spurious_characters: Vec<String>,
    /// Each distinct relation of the gold graph, and of the predicted one.
    pub gold: Vec<MatchedClaim>,
    pub predicted: Vec<MatchedClaim>,
    /// Names that the rule base lacks, which match only themselves.
    pub unknown_relations: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MatchedClaim {
    /// With the rule base's name for the relation.
    pub claim: Claim,
    /// Indexed by [`MatchCriterion`].
    matched: [bool; 3],
}

/// Only the edges that each graph holds are compared: not suggested or rejected ones.
pub fn compare(gold: &Graph, predicted: &Graph, rules: &Rules) -> Result<GraphComparison, TooLarge> {
    let identities = identify(&gold.characters, &predicted.characters);
    let found: HashSet<usize> = identities.iter().flatten().copied().collect();
    let gold_characters = gold.characters.len();
    let wanted = AlignedGraph::new(gold, 0..gold_characters, rules)?;
    let given = AlignedGraph::new(
        predicted,
        identities.iter().zip(gold_characters..).map(|(known, new)| known.unwrap_or(new)),
        rules,
    )?;

    let in_gold = wanted.judged_by(&given, rules);
    let in_predicted = given.judged_by(&wanted, rules);
    let counts = |criterion| {
        let matched =
            |side: &[MatchedClaim]| side.iter().filter(|judged| judged.is_matched(criterion)).count();
        let found = matched(&in_gold);
        let correct = matched(&in_predicted);
        MatchCounts { gold: in_gold.len(), found, predicted: in_predicted.len(), correct }
    };

    let missed = gold.characters.iter().enumerate().filter(|(index, _)| !found.contains(index));
    let spurious = predicted.characters.iter().zip(&identities).filter(|(_, known)| known.is_none());
    Ok(GraphComparison {
        characters: MatchCounts {
            gold: gold_characters,
            found: found.len(),
            predicted: identities.len(),
            correct: found.len(),
        },
        relations: MatchCriterion::ALL.map(counts),
        missed_characters: missed.map(|(_, character)| character.name.clone()).collect(),
        spurious_characters: spurious.map(|(character, _)| character.name.clone()).collect(),
        unknown_relations: wanted.unknown().chain(given.unknown()).collect(),
        gold: in_gold,
        predicted: in_predicted,
    })
}

impl MatchCriterion {
    pub const ALL: [Self; 3] = [Self::Strict, Self::Hierarchy, Self::Entailed];
}

impl GraphComparison {
    pub fn relations(&self, criterion: MatchCriterion) -> MatchCounts {
        self.relations[criterion as usize]
    }
}

impl MatchedClaim {
    pub(crate) fn is_matched(&self, criterion: MatchCriterion) -> bool {
        self.matched[criterion as usize]
    }
}

/// A relation of the rule base, or else its name made plain.
type RelationKey = Result<Relation, String>;

/// One graph, with its people numbered as in the gold one.
struct AlignedGraph<'a> {
    pairs: BTreeMap<(Person, Person), BTreeMap<RelationKey, &'a Claim>>,
    closure: Closure<'a>,
}

impl<'a> AlignedGraph<'a> {
    fn new(
        graph: &'a Graph,
        numbers: impl Iterator<Item = usize>,
        rules: &'a Rules,
    ) -> Result<Self, TooLarge> {
        let names = graph.characters.iter().map(|character| &*character.name);
        let people: HashMap<&str, Person> = names.zip(numbers.map(|number| number as Person)).collect();
        let mut keys: HashMap<&str, RelationKey> = HashMap::new();
        let mut pairs: BTreeMap<_, BTreeMap<RelationKey, &Claim>> = BTreeMap::new();
        let mut premises = Premises::default();

        for claim in graph.held().map(|edge| &edge.claim) {
            let Some((&subject, &object)) = people.get(&*claim.subject).zip(people.get(&*claim.object))
            else {
                continue;
            };
            let name = &*claim.relation;
            let key = keys.entry(name).or_insert_with(|| rules.find(name).map_err(|_| loose_key(name)));
            premises.facts.extend(key.iter().map(|&relation| Fact { subject, relation, object }));
            pairs.entry((subject, object)).or_default().entry(key.clone()).or_insert(claim);
        }

        let sexes = graph.characters.iter().filter_map(|who| Some((people[&*who.name], who.sex?)));
        premises.sexes = sexes.collect();
        Ok(Self { pairs, closure: reason(rules, &premises)? })
    }

    fn judged_by(&self, other: &Self, rules: &Rules) -> Vec<MatchedClaim> {
        let mut judged = Vec::new();
        for (&(subject, object), keys) in &self.pairs {
            let theirs = other.pairs.get(&(subject, object));
            for (key, &claim) in keys {
                let same = theirs.is_some_and(|theirs| theirs.contains_key(key));
                let Ok(relation) = *key else {
                    judged.push(MatchedClaim { claim: claim.clone(), matched: [same; 3] });
                    continue;
                };
                let mut known = theirs.into_iter().flat_map(BTreeMap::keys).flatten();
                let akin =
                    known.any(|&other| rules.implies(relation, other) || rules.implies(other, relation));
                let follows = other.closure.contains(Fact { subject, relation, object });
                let claim = Claim { relation: rules.name(relation).to_owned(), ..claim.clone() };
                judged.push(MatchedClaim { claim, matched: [same, akin, same || follows] });
            }
        }
        judged
    }

    fn unknown(&self) -> impl Iterator<Item = String> {
        let claims = self.pairs.values().flatten().filter(|(key, _)| key.is_err());
        claims.map(|(_, claim)| claim.relation.clone())
    }
}
