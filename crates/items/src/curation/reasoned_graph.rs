//! Where each stated relation stands, and what the rules make of those that hold.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tacit_reasoner::{Closure, Fact, Person, Premises, Rules};

use super::characters::{CharacterRegistry, CuratorVerdict};
use super::evidence::ClaimEvidence;
use super::state::{CurationState, NamedClaim};
use super::vocabulary::{CurationVocabulary, RelationLink};
use super::{Curation, CurationMode};
use crate::graph::{Claim, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RelationScope {
    /// With the proposals on which nobody has decided.
    #[default]
    Everything,
    /// What a person confirmed, and what strictly follows from it.
    Confirmed,
}

/// In order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RelationStanding {
    Confirmed,
    /// By a reading.
    Proposed,
    /// By strict rules.
    Inferred,
    /// By a rule that usually holds.
    Likely,
    Rejected,
    /// By the reading that proposed it. Unlike a rejection, that blocks no inference.
    Dropped,
}

#[derive(Clone)]
pub struct StatedRelation {
    pub standing: RelationStanding,
    pub is_proposed: bool,
    /// By a person.
    cited: Vec<Span>,
    pub backing: ClaimEvidence,
}

pub struct ReasonedGraph<'a> {
    pub registry: &'a CharacterRegistry,
    pub vocabulary: CurationVocabulary<'a>,
    pub stated: BTreeMap<RelationLink, StatedRelation>,
    /// None in the manual mode, or when there is a `problem`.
    pub closure: Option<Closure<'a>>,
    pub problem: Option<String>,
    /// The pairs of people that it is confined to, if it is.
    pairs: Option<BTreeSet<(Person, Person)>>,
}

type Assertions<'a> = BTreeMap<(Person, Person), Vec<(RelationLink, CuratorVerdict, &'a [Span])>>;

impl StatedRelation {
    /// With a person's citation first.
    pub fn whole_backing(&self) -> ClaimEvidence {
        let mut whole = ClaimEvidence { votes: None, evidence: self.cited.clone() };
        whole.absorb(&self.backing);
        whole
    }
}

impl<'a> ReasonedGraph<'a> {
    pub fn compute(curation: &'a Curation, rules: &'a Rules, scope: RelationScope) -> Self {
        let mut reasoned = Self::stated(&curation.state, rules, None);
        if scope == RelationScope::Confirmed {
            reasoned.stated.retain(|_, it| {
                matches!(it.standing, RelationStanding::Confirmed | RelationStanding::Rejected)
            });
        }

        if curation.mode == CurationMode::Assisted {
            match tacit_reasoner::reason(rules, &reasoned.premises()) {
                Ok(closure) => reasoned.closure = Some(closure),
                Err(too_large) => reasoned.problem = Some(too_large.to_string()),
            }
        }
        reasoned
    }

    /// What is stated of the people of `claims`, without what follows from it.
    pub fn around(claims: &[Claim], state: &'a CurationState, rules: &'a Rules) -> Self {
        let people = claims
            .iter()
            .filter_map(|it| state.registry.find(&it.subject).zip(state.registry.find(&it.object)));
        Self::stated(state, rules, Some(people.flat_map(|(a, b)| [(a, b), (b, a)]).collect()))
    }

    fn stated(state: &'a CurationState, rules: &'a Rules, pairs: Option<BTreeSet<(Person, Person)>>) -> Self {
        let registry = &state.registry;
        let vocabulary = CurationVocabulary::new(rules);
        let mut reasoned =
            Self { registry, vocabulary, stated: BTreeMap::new(), closure: None, problem: None, pairs };

        let assertions = reasoned.assertions(state);
        for (link, verdict, cited) in assertions.values().flatten() {
            let standing = if *verdict == CuratorVerdict::Confirmed {
                RelationStanding::Confirmed
            } else {
                RelationStanding::Rejected
            };
            let stated = StatedRelation {
                standing,
                is_proposed: false,
                cited: cited.to_vec(),
                backing: ClaimEvidence::default(),
            };
            reasoned.stated.insert(link.clone(), stated);
        }

        for (named_claim, backing) in &state.backings {
            if let Some(stated) =
                reasoned.resolve(named_claim).and_then(|link| reasoned.stated.get_mut(&link))
            {
                stated.backing.absorb(backing);
            }
        }

        reasoned.add_proposals(state, &assertions);
        reasoned
    }

    pub fn claim(&self, link: &RelationLink) -> Claim {
        let name = |person| self.registry.name(person).to_owned();
        Claim {
            subject: name(link.subject),
            relation: link.relation.name.to_string(),
            object: name(link.object),
        }
    }

    pub fn find(&mut self, claim: &Claim) -> Option<RelationLink> {
        let subject = self.registry.find(&claim.subject)?;
        let object = self.registry.find(&claim.object)?;
        Some(RelationLink {
            subject,
            object,
            relation: self.vocabulary.word(&claim.relation.as_str().into()),
        })
    }

    /// What is worth showing of the closure, beyond what was stated. A likely relation is left out if it
    /// is only a vaguer form of one that was rejected.
    pub fn derived(&mut self) -> Vec<(RelationLink, RelationStanding)> {
        let Some(closure) = &self.closure else { return Vec::new() };
        let inferred = closure.principal().into_iter().map(|fact| (fact, RelationStanding::Inferred));
        let likely = closure.principal_suggestions().into_iter().map(|fact| (fact, RelationStanding::Likely));

        let mut rejected: BTreeMap<_, Vec<&RelationLink>> = BTreeMap::new();
        for (link, _) in
            self.stated.iter().filter(|(_, stated)| stated.standing == RelationStanding::Rejected)
        {
            rejected.entry(link.pair()).or_default().push(link);
        }

        let stated = self.stated.iter().filter(|(_, stated)| stated.standing != RelationStanding::Dropped);
        let stated: foldhash::HashSet<Fact> = stated.filter_map(|(link, _)| link.fact()).collect();
        let mut derived = Vec::new();
        for (fact, standing) in inferred.chain(likely) {
            let link = self.vocabulary.link(fact);
            let mut rivals = rejected.get(&link.pair()).into_iter().flatten();
            let is_ruled_out = standing == RelationStanding::Likely
                && rivals.any(|rival| {
                    self.vocabulary.entails(rival, &link) || self.vocabulary.entails(&link, rival)
                });
            if !is_ruled_out && !stated.contains(&fact) {
                derived.push((link, standing));
            }
        }

        derived
    }

    /// The latest assertion on a relation stands, and ends any that it contradicts: to confirm "father"
    /// ends a rejection of "parent", and to reject "parent" a confirmation of "father".
    fn assertions(&mut self, state: &'a CurationState) -> Assertions<'a> {
        let mut by_pair = Assertions::new();
        for assertion in &state.assertions {
            let Some(link) = self.resolve(&assertion.named_claim) else { continue };
            let of_pair = by_pair.entry(link.pair()).or_default();
            let cited = of_pair.iter().find(|(earlier, ..)| *earlier == link).map(|&(.., evidence)| evidence);
            of_pair.retain(|(earlier, verdict, _)| match (*verdict, assertion.verdict) {
                _ if *earlier == link => false,
                (CuratorVerdict::Rejected, Some(CuratorVerdict::Confirmed)) => {
                    !self.vocabulary.entails(&link, earlier)
                }
                (CuratorVerdict::Confirmed, Some(CuratorVerdict::Rejected)) => {
                    !self.vocabulary.entails(earlier, &link)
                }
                _ => true,
            });
            let evidence = cited.filter(|_| assertion.evidence.is_empty()).unwrap_or(&assertion.evidence);
            of_pair.extend(assertion.verdict.map(|verdict| (link, verdict, evidence)));
        }
        by_pair
    }

    /// A proposal that entails a rejected relation is rejected with it.
    fn add_proposals(&mut self, state: &CurationState, assertions: &Assertions) {
        for proposal in state.proposals.iter() {
            let Some(link) = self.resolve(&proposal.named_claim) else { continue };
            let is_rejected =
                assertions.get(&link.pair()).into_iter().flatten().any(|(other, verdict, _)| {
                    *verdict == CuratorVerdict::Rejected && self.vocabulary.entails(&link, other)
                });
            let standing = if is_rejected {
                RelationStanding::Rejected
            } else if proposal.is_dropped {
                RelationStanding::Dropped
            } else {
                RelationStanding::Proposed
            };

            let unseen = StatedRelation {
                standing,
                is_proposed: true,
                cited: Vec::new(),
                backing: ClaimEvidence::default(),
            };
            let stated = self.stated.entry(link).or_insert(unseen);
            if stated.standing == RelationStanding::Dropped {
                stated.standing = standing;
            }
            stated.is_proposed = true;
            stated.backing.absorb(&proposal.backing);
        }
    }

    /// `None` if either character was rejected, or the two have been merged.
    fn resolve(&mut self, named_claim: &NamedClaim) -> Option<RelationLink> {
        let subject = self.registry.owner(named_claim.subject);
        let object = self.registry.owner(named_claim.object);
        if self.pairs.as_ref().is_some_and(|pairs| !pairs.contains(&(subject, object))) {
            return None;
        }
        if subject == object || !self.registry.is_present(subject) || !self.registry.is_present(object) {
            return None;
        }
        Some(RelationLink { subject, object, relation: self.vocabulary.word(&named_claim.relation) })
    }

    fn premises(&self) -> Premises {
        let facts = |wanted: &[RelationStanding]| {
            let links = self.stated.iter().filter(|(_, stated)| wanted.contains(&stated.standing));
            links.filter_map(|(link, _)| link.fact()).collect()
        };
        Premises::new(facts(&[RelationStanding::Confirmed, RelationStanding::Proposed]))
            .rejecting(facts(&[RelationStanding::Rejected]))
            .with_sexes(
                self.registry.records().filter_map(|(person, record)| Some((person, record.sex?))).collect(),
            )
            .assuming_usual(false)
    }
}
