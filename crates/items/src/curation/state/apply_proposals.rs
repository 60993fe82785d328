//! How a reading enters the state: as proposals, and for a graph from a workbench as decisions too.

use std::sync::Arc;

use tacit_reasoner::Person;

use super::{CurationState, Proposal};
use crate::curation::characters::{CuratorVerdict, NameId};
use crate::curation::evidence::ClaimEvidence;
use crate::curation::{CurationDocument, DecisionError, ProposedGraph};
use crate::graph::{Character, EdgeOrigin, GraphDecisions};

impl CurationState {
    /// A name that is known stays with whomever a person gave it to, and so does a mention.
    pub(super) fn read(&mut self, reading: &ProposedGraph, document: &CurationDocument) {
        self.registry.begin_reading();
        let known = |character: &Character| {
            let mut by_alias = character.aliases.iter().filter_map(|alias| self.registry.find(alias));
            self.registry.find(&character.name).or(by_alias.find(|&person| self.registry.is_present(person)))
        };
        let known: Vec<Option<Person>> = reading.characters.iter().map(known).collect();

        let mut people = Vec::new();
        for (character, known) in reading.characters.iter().zip(known) {
            let known = known.or(self.registry.find(&character.name));
            people.push(known.unwrap_or_else(|| self.registry.add_person(&character.name, character.votes)));
        }

        for (character, person) in reading.characters.iter().zip(people) {
            let names = [&character.name].into_iter().chain(&character.aliases);
            let names: Vec<NameId> = names
                .map(|name| {
                    self.registry.name_id(name).unwrap_or_else(|| self.registry.add_name(name, person))
                })
                .collect();
            self.registry.propose_sex(person, character.sex);
            for &span in &character.mentions {
                let spelled =
                    if names.len() > 1 { self.registry.name_id(&document.words(span)) } else { None };
                self.registry
                    .propose_mention(span, spelled.filter(|it| names.contains(it)).unwrap_or(names[0]));
            }
        }

        let group =
            |names: &Vec<String>| names.iter().filter_map(|name| self.registry.name_id(name)).collect();
        self.alias_groups = Arc::new(reading.alias_groups.iter().map(group).collect());

        // A name that the file's editor has removed is refused, and changes nothing.
        if let Some(decisions) = &reading.decisions {
            for character in &reading.characters {
                self.restore(character, decisions).ok();
            }
            for character in &decisions.rejected {
                if let Ok((_, record)) = self.registry.decide_on(&character.name) {
                    record.verdict = Some(CuratorVerdict::Rejected);
                }
            }
            for group in &decisions.apart {
                self.keep_apart(group).ok();
            }
        }

        let mut proposals = Vec::new();
        for edge in &reading.relations {
            let verdict = match edge.origin {
                EdgeOrigin::Annotated => Some(CuratorVerdict::Confirmed),
                EdgeOrigin::Rejected if edge.by_person => Some(CuratorVerdict::Rejected),
                _ => None,
            };
            if verdict.is_some() {
                self.add_assertion(&edge.claim, verdict, &edge.evidence).ok();
                if edge.votes.is_some() {
                    self.add_backing(&edge.claim, &ClaimEvidence { votes: edge.votes, evidence: Vec::new() });
                }
            } else if let Some(named_claim) = self.named_claim(&edge.claim) {
                let backing = ClaimEvidence { votes: edge.votes, evidence: edge.evidence.clone() };
                proposals.push(Proposal { named_claim, backing, is_dropped: !edge.origin.is_held() });
            }
        }

        self.proposals = Arc::new(proposals);
        self.source = Some(reading.source.as_str().into());
    }

    /// Mentions are confirmed by their names where that comes to the same, so that they go with a name that
    /// is removed later.
    fn restore(&mut self, character: &Character, decisions: &GraphDecisions) -> Result<(), DecisionError> {
        let name = &character.name;
        let all = &character.mentions;
        let confirmed: Vec<_> =
            all.iter().filter(|&span| decisions.confirmed_mentions.contains(span)).collect();
        let is_accepted = decisions.accepted.contains(name);
        if is_accepted && confirmed.len() == all.len() {
            return self.registry.accept(name).map(drop);
        }

        if is_accepted {
            self.registry.decide_on(name)?.1.verdict = Some(CuratorVerdict::Confirmed);
        }
        for &span in confirmed {
            let person = self.registry.decide_on(name)?.0;
            self.registry.mark(span, person);
        }
        Ok(())
    }
}
