//! The votes and passages behind a relation, which go with it when a person decides on it.
//!
//! A decision stores them, since the proposal that they came with may be corrected, moved to another
//! character, or replaced by a later reading.

use serde::{Deserialize, Serialize};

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
    pub(crate) fn absorb(&mut self, other: &Self) {
        self.votes = self.votes.max(other.votes);
        for span in &other.evidence {
            if !self.evidence.contains(span) {
                self.evidence.push(*span);
            }
        }
    }
}
