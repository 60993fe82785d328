//! What the rules make of a document's claims.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tacit_base::text::words::{counted, grouped};
use tacit_items::graph::{Character, Claim, Edge, EdgeOrigin};
use tacit_reasoner::{Closure, Dispute, Fact, Person, Premises, Rules, Sex, TooLarge, reason};

use super::characters::DocumentCharacters;
use super::claims::{Claims, Support, implies};
use super::evidence::EvidenceByFact;

/// More could be neither drawn nor read, and come only of claims that are nonsense.
const MAX_DERIVED_EDGES: usize = 100_000;
const MAX_RIVALS_NAMED: usize = 8;
const MAX_DOUBTS_REPORTED: usize = 10;

/// A document's claims, and which of them have been given up.
#[derive(Clone)]
pub struct ClaimSet {
    pub rules: Arc<Rules>,
    pub cast: Arc<DocumentCharacters>,
    claims: Claims,
    rejected: BTreeSet<Fact>,
    /// Those whom the model listed with one sex, and then upheld in a role of the other.
    sex_doubted: BTreeSet<Person>,
}

/// Claims that cannot all be true.
pub struct ClaimConflict {
    /// The least supported first.
    pub facts: Vec<Fact>,
    pub why: String,
}

pub struct CompletedGraph {
    pub characters: Vec<Character>,
    pub edges: Vec<Edge>,
    pub warnings: Vec<String>,
}

impl ClaimSet {
    pub fn new(rules: Arc<Rules>, cast: Arc<DocumentCharacters>, claims: Claims) -> Self {
        Self { rules, cast, claims, rejected: BTreeSet::new(), sex_doubted: BTreeSet::new() }
    }

    /// Up to `most` that are not among `asked`, the simplest first. No two concern the same pair of people, so
    /// no answer makes another question needless. There are none where the closure is too large to know.
    pub fn open_conflicts(&self, asked: &BTreeSet<Vec<Fact>>, most: usize) -> Vec<ClaimConflict> {
        let pair = |fact: &Fact| (fact.subject.min(fact.object), fact.subject.max(fact.object));
        let mut taken = BTreeSet::new();
        let mut conflicts = Vec::new();
        for dispute in self.closure().map(|closure| closure.disputes()).unwrap_or_default() {
            if conflicts.len() == most {
                break;
            }
            let mut facts = dispute.asserted.clone();
            facts.sort_by_key(|fact| self.claims.get(fact).map(|it| (it.votes, it.pieces.len())));
            if !asked.contains(&facts) && !facts.iter().any(|fact| taken.contains(&pair(fact))) {
                taken.extend(facts.iter().map(pair));
                conflicts.push(ClaimConflict { facts, why: self.explain(&dispute) });
            }
        }
        conflicts
    }

    /// Gives up `facts`, and with them any claim that says the same in other words. Gives all of these.
    pub fn reject(&mut self, facts: &[Fact]) -> Vec<Fact> {
        let falls = |claim: &Fact| facts.iter().any(|&fact| implies(&self.rules, *claim, fact));
        let fallen: Vec<Fact> = self.standing().filter(falls).collect();
        self.rejected.extend(&fallen);
        fallen
    }

    /// A claim that is impossible by itself goes against its subject's sex, which must yield if a model gave it.
    pub fn uphold(&mut self, fact: Fact) {
        if self.cast.is_voted {
            self.sex_doubted.insert(fact.subject);
        }
    }

    pub fn claim(&self, fact: Fact) -> Claim {
        Claim {
            subject: self.cast.name(fact.subject).to_owned(),
            relation: self.rules.name(fact.relation).to_owned(),
            object: self.cast.name(fact.object).to_owned(),
        }
    }

    /// Conflicts are marked in any case, but only if it `infers` is anything added.
    pub fn draw(&self, mut evidence: EvidenceByFact, infers: bool) -> CompletedGraph {
        let closure = self.closure();
        let disputes = closure.as_ref().map(Closure::disputes).unwrap_or_default();
        let mut rivals = rivals(&disputes);

        let edge = |(&fact, support): (&Fact, &Support)| {
            let origin =
                if self.rejected.contains(&fact) { EdgeOrigin::Rejected } else { EdgeOrigin::Extracted };
            Edge {
                votes: Some(support.votes),
                evidence: evidence.remove(&fact).unwrap_or_default(),
                conflicts_with: self.claims_of(rivals.remove(&fact).unwrap_or_default()),
                ..Edge::new(self.claim(fact), origin)
            }
        };
        let edges = self.claims.iter().map(edge).collect();

        let mut drawn =
            CompletedGraph { characters: self.cast.characters.clone(), edges, warnings: Vec::new() };
        match closure {
            Ok(closure) if infers => self.complete(&closure, &mut drawn),
            Ok(_) => {}
            Err(too_large) => drawn.warnings.push(format!("The rules were not applied, because {too_large}")),
        }
        drawn.edges.sort_by_key(|edge| edge.origin);
        drawn
    }

    fn complete(&self, closure: &Closure, drawn: &mut CompletedGraph) {
        for (person, character) in (0..).zip(&mut drawn.characters) {
            character.sex = self.stated_sex(person).or(closure.sex(person));
        }
        let inferred = closure.principal().into_iter().map(|fact| (fact, EdgeOrigin::Inferred));
        let suggested = closure.principal_suggestions().into_iter().map(|fact| (fact, EdgeOrigin::Suggested));
        let mut derived = inferred.chain(suggested).filter(|(fact, _)| !self.claims.contains_key(fact));
        drawn.edges.extend(derived.by_ref().take(MAX_DERIVED_EDGES).map(|(fact, origin)| Edge {
            because: self.claims_of(closure.support(fact)),
            ..Edge::new(self.claim(fact), origin)
        }));
        if let more @ 1.. = derived.count() {
            drawn.warnings.push(format!("{} more relations follow than a graph lists.", grouped(more)));
        }
        let doubts = closure.doubts();
        drawn.warnings.extend(doubts.iter().take(MAX_DOUBTS_REPORTED).map(|doubt| self.explain(doubt)));
        if let more @ 1.. = doubts.len().saturating_sub(MAX_DOUBTS_REPORTED) {
            drawn.warnings.push(format!("The rules find {}.", counted(more, "more unusual case")));
        }
    }

    fn standing(&self) -> impl Iterator<Item = Fact> {
        self.claims.keys().copied().filter(|fact| !self.rejected.contains(fact))
    }

    fn stated_sex(&self, person: Person) -> Option<Sex> {
        self.cast.character(person).sex.filter(|_| !self.sex_doubted.contains(&person))
    }

    fn closure(&self) -> Result<Closure<'_>, TooLarge> {
        let sexes = (0..)
            .zip(&self.cast.characters)
            .filter_map(|(person, _)| Some((person, self.stated_sex(person)?)));
        let premises = Premises::new(self.standing().collect())
            .rejecting(self.rejected.iter().copied().collect())
            .with_sexes(sexes.collect())
            .assuming_usual(false);
        reason(&self.rules, &premises)
    }

    fn explain(&self, dispute: &Dispute) -> String {
        dispute.explain(&self.rules, |person| self.cast.name(person))
    }

    fn claims_of(&self, facts: impl IntoIterator<Item = Fact>) -> Vec<Claim> {
        facts.into_iter().map(|fact| self.claim(fact)).collect()
    }
}

/// For each claim in a dispute, some of the others; or itself, if it needs no other to be impossible.
fn rivals(disputes: &[Dispute]) -> BTreeMap<Fact, BTreeSet<Fact>> {
    let mut rivals = BTreeMap::<Fact, BTreeSet<Fact>>::new();
    for Dispute { asserted, .. } in disputes {
        for &fact in asserted {
            let known = rivals.entry(fact).or_default();
            let others = asserted.iter().filter(|&&other| other != fact || asserted.len() == 1);
            known.extend(others.take(MAX_RIVALS_NAMED - known.len()));
        }
    }
    rivals
}
