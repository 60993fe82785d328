//! What the readings and decisions in force add up to, before any rule is applied.

mod apply_proposals;

use std::collections::BTreeSet;
use std::sync::Arc;

use tacit_base::id::RuleVersionId;
use tacit_base::text::words::grouped;
use tacit_reasoner::Person;

use super::characters::{CharacterRegistry, CuratorVerdict, NameId};
use super::evidence::{ClaimEvidence, ClaimWithEvidence};
use super::limits::MAX_CHARACTERS;
use super::{CurationDecision, CurationDocument, DecisionError, LogAction};
use crate::graph::{Claim, Span};

#[derive(Clone, Default)]
pub struct CurationState {
    pub registry: CharacterRegistry,
    pub source: Option<Arc<str>>,
    /// Of the latest reading.
    pub proposals: Arc<Vec<Proposal>>,
    alias_groups: Arc<Vec<Vec<NameId>>>,
    /// Oldest first.
    pub assertions: Vec<Assertion>,
    /// What stood behind relations when they were decided on.
    pub backings: Vec<(NamedClaim, Arc<ClaimEvidence>)>,
    /// Sets of names whose owners are different people.
    apart: Vec<Vec<NameId>>,
    /// The version of the rule base, once a decision has chosen one.
    pub rules: Option<Option<RuleVersionId>>,
}

/// A claim, by the names that it was made under.
#[derive(Clone)]
pub struct NamedClaim {
    pub subject: NameId,
    pub relation: Arc<str>,
    pub object: NameId,
}

pub struct Proposal {
    pub named_claim: NamedClaim,
    pub backing: ClaimEvidence,
    /// The reading itself gave it up.
    pub is_dropped: bool,
}

#[derive(Clone)]
pub struct Assertion {
    pub named_claim: NamedClaim,
    /// `None` takes back an earlier assertion.
    pub verdict: Option<CuratorVerdict>,
    pub evidence: Vec<Span>,
}

impl CurationState {
    /// A stored decision met the same state when it was made, and was not refused then.
    pub fn replay(&mut self, action: &LogAction, document: &CurationDocument) {
        match action {
            LogAction::Read(reading) => self.read(reading, document),
            LogAction::Decide(decision) => drop(self.decide(decision, document)),
            LogAction::Undo(_) | LogAction::Redo(_) => {}
        }
    }

    /// After a refusal the state is half changed, and must be dropped.
    pub fn decide(
        &mut self,
        decision: &CurationDecision,
        document: &CurationDocument,
    ) -> Result<(), DecisionError> {
        let registry = &mut self.registry;
        match decision {
            CurationDecision::Accept { characters } => {
                characters.iter().try_for_each(|it| registry.accept(it).map(drop))?
            }
            CurationDecision::Reject { characters } => {
                for character in characters {
                    registry.decide_on(character)?.1.verdict = Some(CuratorVerdict::Rejected);
                }
            }
            CurationDecision::Add { name, character, mentions } => {
                let person = match character {
                    Some(character) => self.vouch_for(character)?,
                    None => self.find_or_add(name)?,
                };
                self.registry.confirm_name(name, person, mentions)?;
            }
            CurationDecision::Rename { character, name, mentions } => {
                registry.rename(character, name, mentions)?
            }
            CurationDecision::RemoveAlias { name } => registry.retire(name)?,
            CurationDecision::Mark { mentions, character } => {
                let person = self.find_or_add(character)?;
                mentions.iter().for_each(|&span| self.registry.mark(span, person));
            }
            CurationDecision::Unmark { mentions } => mentions.iter().for_each(|&span| registry.unmark(span)),
            CurationDecision::Merge { characters, into } => {
                characters.iter().try_for_each(|character| registry.merge(character, into))?;
                registry.accept(into)?;
            }
            CurationDecision::KeepApart { characters } => self.keep_apart(characters)?,
            CurationDecision::Split { character, into, mentions, aliases, relations, rest, backing } => {
                let (from, to) = self.split(character, into, aliases)?;
                mentions.iter().for_each(|&span| self.registry.mark(span, to));
                self.move_relations(relations, from, to)?;
                for ClaimWithEvidence { claim, backing } in backing {
                    self.add_backing(&self.moved(claim, from, to), backing);
                }
                if let Some(rest) = rest {
                    self.registry.rename(character, rest, &document.find(rest))?;
                }
            }
            CurationDecision::SetSex { character, sex } => registry.decide_on(character)?.1.sex = *sex,
            CurationDecision::Judge { retract, reject, confirm, evidence, backing } => {
                retract.iter().try_for_each(|claim| self.add_assertion(claim, None, &[]))?;
                reject
                    .iter()
                    .try_for_each(|claim| self.add_assertion(claim, Some(CuratorVerdict::Rejected), &[]))?;
                let verdict = Some(CuratorVerdict::Confirmed);
                confirm
                    .iter()
                    .try_for_each(|claim| self.add_assertion(claim, verdict, evidence.as_slice()))?;
                backing.iter().for_each(|it| self.add_backing(&it.claim, &it.backing));
            }
            CurationDecision::UseRules { version, .. } => self.rules = Some(*version),
        }
        Ok(())
    }

    /// The proposals to merge that are still open, each of two or more people.
    pub fn alias_groups(&self) -> Vec<Vec<Person>> {
        let owners = |names: &Vec<NameId>| -> BTreeSet<Person> {
            names
                .iter()
                .map(|&name| self.registry.owner(name))
                .filter(|&it| self.registry.is_present(it))
                .collect()
        };
        let apart: Vec<_> = self.apart.iter().map(owners).collect();
        let is_open =
            |group: &BTreeSet<Person>| group.len() > 1 && !apart.iter().any(|it| group.is_subset(it));
        let groups: BTreeSet<_> = self.alias_groups.iter().map(owners).filter(is_open).collect();
        groups.into_iter().map(Vec::from_iter).collect()
    }

    /// The names of the people who were decided to be different, in groups.
    pub fn kept_apart(&self) -> Vec<Vec<String>> {
        let owners = |names: &Vec<NameId>| -> BTreeSet<String> {
            names.iter().map(|&name| self.registry.name(self.registry.owner(name)).to_owned()).collect()
        };
        let groups: BTreeSet<_> = self.apart.iter().map(owners).filter(|group| group.len() > 1).collect();
        groups.into_iter().map(Vec::from_iter).collect()
    }

    /// Whether a proposal or an assertion spells a relation so.
    pub fn has_word(&self, relation: &str) -> bool {
        let named_claims = self
            .proposals
            .iter()
            .map(|it| &it.named_claim)
            .chain(self.assertions.iter().map(|it| &it.named_claim));
        named_claims.map(|named_claim| &*named_claim.relation).any(|word| word == relation)
    }

    /// Whoever is given a name, a mention or a relation is a character.
    fn vouch_for(&mut self, name: &str) -> Result<Person, DecisionError> {
        match self.registry.decide_on(name)? {
            (person, record) if record.verdict == Some(CuratorVerdict::Confirmed) => Ok(person),
            _ => self.registry.accept(name),
        }
    }

    /// A new character is confirmed. The mentions of one who was proposed are left as they are.
    fn find_or_add(&mut self, name: &str) -> Result<Person, DecisionError> {
        if self.registry.find(name).is_none() || self.registry.is_retired(name) {
            if self.registry.records().count() >= MAX_CHARACTERS {
                return Err(format!("a workbench holds {} characters.", grouped(MAX_CHARACTERS)));
            }
            self.registry.add_person(name, None);
        }
        let (person, record) = self.registry.decide_on(name)?;
        record.verdict = Some(CuratorVerdict::Confirmed);
        Ok(person)
    }

    fn keep_apart(&mut self, characters: &[impl AsRef<str>]) -> Result<(), DecisionError> {
        let names = characters.iter().map(|name| Ok(self.registry.decide_on(name.as_ref())?.1.name));
        let names = names.collect::<Result<_, DecisionError>>()?;
        self.apart.push(names);
        Ok(())
    }

    /// What was rejected of one person is rejected of both whom they turn out to be.
    fn split(
        &mut self,
        character: &str,
        into: &str,
        aliases: &[String],
    ) -> Result<(Person, Person), DecisionError> {
        let from = self.vouch_for(character)?;
        let is_new = self.registry.find(into).is_none_or(|person| person == from);
        let earlier: Vec<Assertion> = if is_new { self.rejections_of(from) } else { Vec::new() };
        let owners: Vec<_> =
            earlier.iter().map(|it| self.registry.owner(it.named_claim.subject) == from).collect();

        if self.registry.find(into) == Some(from) {
            self.registry
                .detach(into)
                .map_err(|_| format!("give the other person a name that is not {into}."))?;
        }

        let to = self.find_or_add(into)?;
        for alias in aliases {
            if self.registry.find(alias) == Some(from) {
                self.registry.reassign_alias(alias, to)?;
            }
        }

        self.keep_apart(&[self.registry.name(from).to_owned(), into.to_owned()])?;
        for (assertion, is_subject) in earlier.into_iter().zip(owners) {
            for name in [from, to].into_iter().filter_map(|person| Some(self.registry.record(person)?.name)) {
                let mut copy = assertion.clone();
                if is_subject {
                    copy.named_claim.subject = name;
                } else {
                    copy.named_claim.object = name;
                }
                self.assertions.push(copy);
            }
        }

        Ok((from, to))
    }

    fn rejections_of(&self, person: Person) -> Vec<Assertion> {
        let mut seen = BTreeSet::new();
        let latest = self.assertions.iter().rev().filter(|Assertion { named_claim, .. }| {
            let subject = self.registry.owner(named_claim.subject);
            let object = self.registry.owner(named_claim.object);
            (subject == person) != (object == person)
                && seen.insert((subject, named_claim.relation.clone(), object))
        });
        latest.filter(|assertion| assertion.verdict == Some(CuratorVerdict::Rejected)).cloned().collect()
    }

    fn move_relations(&mut self, relations: &[Claim], from: Person, to: Person) -> Result<(), DecisionError> {
        for claim in relations {
            let moved = self.moved(claim, from, to);
            self.add_assertion(claim, Some(CuratorVerdict::Rejected), &[])?;
            self.add_assertion(&moved, Some(CuratorVerdict::Confirmed), &[])?;
        }
        Ok(())
    }

    fn moved(&self, claim: &Claim, from: Person, to: Person) -> Claim {
        let mut moved = claim.clone();
        for name in [&mut moved.subject, &mut moved.object] {
            if self.registry.find(name) == Some(from) {
                *name = self.registry.name(to).to_owned();
            }
        }
        moved
    }

    fn add_backing(&mut self, claim: &Claim, backing: &ClaimEvidence) {
        self.backings
            .extend(self.named_claim(claim).map(|named_claim| (named_claim, Arc::new(backing.clone()))));
    }

    fn add_assertion(
        &mut self,
        claim: &Claim,
        verdict: Option<CuratorVerdict>,
        evidence: &[Span],
    ) -> Result<(), DecisionError> {
        let is_confirmed = verdict == Some(CuratorVerdict::Confirmed);
        for name in [&claim.subject, &claim.object] {
            if is_confirmed {
                self.vouch_for(name)?;
            } else {
                self.registry.decide_on(name)?;
            }
        }

        if is_confirmed && self.registry.find(&claim.subject) == self.registry.find(&claim.object) {
            return Err(format!("{} and {} are one character. Choose two.", claim.subject, claim.object));
        }

        let assertion = self.named_claim(claim).map(|named_claim| Assertion {
            named_claim,
            verdict,
            evidence: evidence.to_vec(),
        });
        self.assertions.extend(assertion);
        Ok(())
    }

    fn named_claim(&self, claim: &Claim) -> Option<NamedClaim> {
        let subject = self.registry.name_id(&claim.subject)?;
        let object = self.registry.name_id(&claim.object)?;
        Some(NamedClaim { subject, relation: claim.relation.as_str().into(), object })
    }
}
