//! The votes and passages behind a relation, which go with it when a person decides on it.
//!
//! A decision stores them, since the proposal that they came with may be corrected, moved to another
//! character, or replaced by a later reading.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tacit_reasoner::Rules;

use super::reasoned_graph::ReasonedGraph;
use super::state::CurationState;
use crate::graph::{Claim, Span};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClaimEvidence {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub votes: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClaimWithEvidence {
    #[serde(flatten)]
    pub claim: Claim,
    #[serde(flatten)]
    pub backing: ClaimEvidence,
}

impl ClaimEvidence {
    /// Two wordings may come from the same samples, so votes are not added up.
    pub fn absorb(&mut self, other: &Self) {
        self.votes = self.votes.max(other.votes);
        for span in &other.evidence {
            if !self.evidence.contains(span) {
                self.evidence.push(*span);
            }
        }
    }
}

impl ClaimWithEvidence {
    /// What readings gave for each of `claims`. A passage that a person cites stays with the relation anyway.
    pub(super) fn as_proposed(claims: &[Claim], state: &CurationState, rules: &Rules) -> Vec<Self> {
        let mut grounds = ReasonedGraph::around(claims, state, rules);
        let backed = |claim: &Claim| {
            let link = grounds.find(claim)?;
            Self::new(claim, grounds.stated.get(&link)?.backing.clone())
        };
        claims.iter().filter_map(backed).collect()
    }

    /// All that stands behind each of `claims`, which go to another character.
    pub(super) fn of_moved(claims: &[Claim], state: &CurationState, rules: &Rules) -> Vec<Self> {
        let mut grounds = ReasonedGraph::around(claims, state, rules);
        claims.iter().filter_map(|it| Self::inherited(it, std::slice::from_ref(it), &mut grounds)).collect()
    }

    /// A decision is a correction if it gives up relations of one pair of people, and confirms one relation
    /// of either of them in their place.
    pub(super) fn of_correction(
        given_up: &[Claim],
        confirmed: &[Claim],
        state: &CurationState,
        rules: &Rules,
    ) -> Option<Self> {
        let people = |it: &Claim| BTreeSet::from([&it.subject, &it.object].map(|name| state.cast.find(name)));
        let ([new], Some(pair)) = (confirmed, given_up.first().map(people)) else { return None };
        if pair.is_disjoint(&people(new)) || given_up.iter().any(|old| people(old) != pair) {
            return None;
        }
        Self::inherited(new, given_up, &mut ReasonedGraph::around(given_up, state, rules))
    }

    fn inherited(new: &Claim, old: &[Claim], grounds: &mut ReasonedGraph) -> Option<Self> {
        let mut backing = ClaimEvidence::default();
        for claim in old {
            if let Some(stated) = grounds.find(claim).and_then(|link| grounds.stated.get(&link)) {
                backing.absorb(&stated.whole_backing());
            }
        }
        Self::new(new, backing)
    }

    fn new(claim: &Claim, backing: ClaimEvidence) -> Option<Self> {
        (backing != ClaimEvidence::default()).then(|| Self { claim: claim.clone(), backing })
    }
}
