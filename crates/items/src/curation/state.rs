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
    pub cast: CharacterRegistry,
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
    pub saying: NamedClaim,
    pub backing: ClaimEvidence,
    /// The reading itself gave it up.
    pub is_dropped: bool,
}

#[derive(Clone)]
pub struct Assertion {
    pub saying: NamedClaim,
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
        let cast = &mut self.cast;
        match decision {
            CurationDecision::Accept { characters } => {
                characters.iter().try_for_each(|it| cast.accept(it).map(drop))?
            }
            CurationDecision::Reject { characters } => {
                for character in characters {
                    cast.decide_on(character)?.1.verdict = Some(CuratorVerdict::Rejected);
                }
            }
            CurationDecision::Add { name, character, mentions } => {
                let person = match character {
                    Some(character) => self.vouch_for(character)?,
                    None => self.find_or_add(name)?,
                };
                self.cast.confirm_name(name, person, mentions)?;
            }
            CurationDecision::Rename { character, name, mentions } => {
                cast.rename(character, name, mentions)?
            }
            CurationDecision::RemoveAlias { name } => cast.retire(name)?,
            CurationDecision::Mark { mentions, character } => {
                let person = self.find_or_add(character)?;
                mentions.iter().for_each(|&span| self.cast.mark(span, person));
            }
            CurationDecision::Unmark { mentions } => mentions.iter().for_each(|&span| cast.unmark(span)),
            CurationDecision::Merge { characters, into } => {
                characters.iter().try_for_each(|character| cast.merge(character, into))?;
                cast.accept(into)?;
            }
            CurationDecision::KeepApart { characters } => self.keep_apart(characters)?,
            CurationDecision::Split { character, into, mentions, aliases, relations, rest, backing } => {
                let (from, to) = self.split(character, into, aliases)?;
                mentions.iter().for_each(|&span| self.cast.mark(span, to));
                self.move_relations(relations, from, to)?;
                for ClaimWithEvidence { claim, backing } in backing {
                    self.back(&self.moved(claim, from, to), backing);
                }
                if let Some(rest) = rest {
                    self.cast.rename(character, rest, &document.find(rest))?;
                }
            }
            CurationDecision::SetSex { character, sex } => cast.decide_on(character)?.1.sex = *sex,
            CurationDecision::Judge { retract, reject, confirm, evidence, backing } => {
                retract.iter().try_for_each(|claim| self.rule(claim, None, &[]))?;
                reject.iter().try_for_each(|claim| self.rule(claim, Some(CuratorVerdict::Rejected), &[]))?;
                let verdict = Some(CuratorVerdict::Confirmed);
                confirm.iter().try_for_each(|claim| self.rule(claim, verdict, evidence.as_slice()))?;
                backing.iter().for_each(|it| self.back(&it.claim, &it.backing));
            }
            CurationDecision::UseRules { version, .. } => self.rules = Some(*version),
        }
        Ok(())
    }

    /// The proposals to merge that are still open, each of two or more people.
    pub fn alias_groups(&self) -> Vec<Vec<Person>> {
        let owners = |names: &Vec<NameId>| -> BTreeSet<Person> {
            names.iter().map(|&name| self.cast.owner(name)).filter(|&it| self.cast.is_present(it)).collect()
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
            names.iter().map(|&name| self.cast.name(self.cast.owner(name)).to_owned()).collect()
        };
        let groups: BTreeSet<_> = self.apart.iter().map(owners).filter(|group| group.len() > 1).collect();
        groups.into_iter().map(Vec::from_iter).collect()
    }

    /// Whether a proposal or an assertion spells a relation so.
    pub fn has_word(&self, relation: &str) -> bool {
        let sayings =
            self.proposals.iter().map(|it| &it.saying).chain(self.assertions.iter().map(|it| &it.saying));
        sayings.map(|saying| &*saying.relation).any(|word| word == relation)
    }

    /// Whoever is given a name, a mention or a relation is a character.
    fn vouch_for(&mut self, name: &str) -> Result<Person, DecisionError> {
        match self.cast.decide_on(name)? {
            (person, member) if member.verdict == Some(CuratorVerdict::Confirmed) => Ok(person),
            _ => self.cast.accept(name),
        }
    }

    /// A new character is confirmed. The mentions of one who was proposed are left as they are.
    fn find_or_add(&mut self, name: &str) -> Result<Person, DecisionError> {
        if self.cast.find(name).is_none() || self.cast.is_retired(name) {
            if self.cast.members().count() >= MAX_CHARACTERS {
                return Err(format!("a workbench holds {} characters.", grouped(MAX_CHARACTERS)));
            }
            self.cast.add_person(name, None);
        }
        let (person, member) = self.cast.decide_on(name)?;
        member.verdict = Some(CuratorVerdict::Confirmed);
        Ok(person)
    }

    fn keep_apart(&mut self, characters: &[impl AsRef<str>]) -> Result<(), DecisionError> {
        let names = characters.iter().map(|name| Ok(self.cast.decide_on(name.as_ref())?.1.name));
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
        let is_new = self.cast.find(into).is_none_or(|person| person == from);
        let earlier: Vec<Assertion> = if is_new { self.rejections_of(from) } else { Vec::new() };
        let owners: Vec<_> = earlier.iter().map(|it| self.cast.owner(it.saying.subject) == from).collect();

        if self.cast.find(into) == Some(from) {
            self.cast
                .detach(into)
                .map_err(|_| format!("give the other person a name that is not {into}."))?;
        }

        let to = self.find_or_add(into)?;
        for alias in aliases {
            if self.cast.find(alias) == Some(from) {
                self.cast.reassign_alias(alias, to)?;
            }
        }

        self.keep_apart(&[self.cast.name(from).to_owned(), into.to_owned()])?;
        for (assertion, is_subject) in earlier.into_iter().zip(owners) {
            for name in [from, to].into_iter().filter_map(|person| Some(self.cast.member(person)?.name)) {
                let mut copy = assertion.clone();
                if is_subject {
                    copy.saying.subject = name;
                } else {
                    copy.saying.object = name;
                }
                self.assertions.push(copy);
            }
        }

        Ok((from, to))
    }

    fn rejections_of(&self, person: Person) -> Vec<Assertion> {
        let mut seen = BTreeSet::new();
        let latest = self.assertions.iter().rev().filter(|Assertion { saying, .. }| {
            let subject = self.cast.owner(saying.subject);
            let object = self.cast.owner(saying.object);
            (subject == person) != (object == person)
                && seen.insert((subject, saying.relation.clone(), object))
        });
        latest.filter(|assertion| assertion.verdict == Some(CuratorVerdict::Rejected)).cloned().collect()
    }

    fn move_relations(&mut self, relations: &[Claim], from: Person, to: Person) -> Result<(), DecisionError> {
        for claim in relations {
            let moved = self.moved(claim, from, to);
            self.rule(claim, Some(CuratorVerdict::Rejected), &[])?;
            self.rule(&moved, Some(CuratorVerdict::Confirmed), &[])?;
        }
        Ok(())
    }

    fn moved(&self, claim: &Claim, from: Person, to: Person) -> Claim {
        let mut moved = claim.clone();
        for name in [&mut moved.subject, &mut moved.object] {
            if self.cast.find(name) == Some(from) {
                *name = self.cast.name(to).to_owned();
            }
        }
        moved
    }

    fn back(&mut self, claim: &Claim, backing: &ClaimEvidence) {
        self.backings.extend(self.saying(claim).map(|saying| (saying, Arc::new(backing.clone()))));
    }

    fn rule(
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
                self.cast.decide_on(name)?;
            }
        }

        if is_confirmed && self.cast.find(&claim.subject) == self.cast.find(&claim.object) {
            return Err(format!("{} and {} are one character. Choose two.", claim.subject, claim.object));
        }

        let assertion =
            self.saying(claim).map(|saying| Assertion { saying, verdict, evidence: evidence.to_vec() });
        self.assertions.extend(assertion);
        Ok(())
    }

    fn saying(&self, claim: &Claim) -> Option<NamedClaim> {
        let subject = self.cast.name_id(&claim.subject)?;
        let object = self.cast.name_id(&claim.object)?;
        Some(NamedClaim { subject, relation: claim.relation.as_str().into(), object })
    }
}
