//! What a person can decide. Characters go by any of their names, so that a decision made on a page
//! that is out of date still reaches the right one.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tacit_base::id::RuleVersionId;
use tacit_base::text::words::{counted, listed};
use tacit_reasoner::{Rules, Sex};

use super::CurationDocument;
use super::evidence::ClaimWithEvidence;
use crate::graph::{Claim, Span};

/// A summary spells out so many relations, and counts more.
const RELATIONS_SPELLED: usize = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum CurationDecision {
    /// Confirms characters and their mentions, or restores rejected ones.
    Accept {
        characters: Vec<String>,
    },
    /// They are not characters. Their relations go with them.
    Reject {
        characters: Vec<String>,
    },
    /// A new character, or another name for `character`, wherever the text has it.
    Add {
        name: String,
        #[serde(default)]
        character: Option<String>,
        #[serde(default)]
        mentions: Vec<Span>,
    },
    /// The old name stays as an alias if the text has it.
    Rename {
        character: String,
        name: String,
        #[serde(default)]
        mentions: Vec<Span>,
    },
    RemoveAlias {
        name: String,
    },
    /// These stretches mention `character`, who is added if new.
    Mark {
        mentions: Vec<Span>,
        character: String,
    },
    Unmark {
        mentions: Vec<Span>,
    },
    Merge {
        characters: Vec<String>,
        into: String,
    },
    /// Turns down a proposal to merge.
    KeepApart {
        characters: Vec<String>,
    },
    /// Gives some of a character's mentions, aliases and relations to `into`, who is added if new.
    Split {
        character: String,
        into: String,
        #[serde(default)]
        mentions: Vec<Span>,
        #[serde(default)]
        aliases: Vec<String>,
        #[serde(default)]
        relations: Vec<Claim>,
        /// A new name for the one who stays.
        #[serde(default)]
        rest: Option<String>,
        /// Of the `relations`. Filled in when the decision is made.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        backing: Vec<ClaimWithEvidence>,
    },
    SetSex {
        character: String,
        sex: Option<Sex>,
    },
    /// Applied in the order of its fields. To retract is to take back a confirmation or a rejection.
    Judge {
        #[serde(default)]
        retract: Vec<Claim>,
        #[serde(default)]
        reject: Vec<Claim>,
        #[serde(default)]
        confirm: Vec<Claim>,
        /// The passage that the person cites for what they confirm.
        #[serde(default)]
        evidence: Option<Span>,
        /// Of what is confirmed or rejected. Filled in when the decision is made.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        backing: Vec<ClaimWithEvidence>,
    },
    /// `version` is of a stored rule base, or `None` for the built-in one.
    UseRules {
        version: Option<RuleVersionId>,
        label: String,
    },
}

impl CurationDecision {
    pub(super) fn summary(&self, document: &CurationDocument, rules: &Rules) -> String {
        let quoted = |mentions: &[Span]| match mentions {
            [only] => format!("“{}”", document.words(*only)),
            _ => counted(mentions.len(), "mention"),
        };
        match self {
            Self::Accept { characters } => format!("Accepted {}", listed(characters)),
            Self::Reject { characters } => format!("Rejected {}", listed(characters)),
            Self::Add { name, character: None, mentions } => {
                format!("Added {name}, with {}", counted(mentions.len(), "mention"))
            }
            Self::Add { name, character: Some(character), .. } => {
                format!("Added {name} as a name of {character}")
            }
            Self::Rename { character, name, .. } => format!("Renamed {character} to {name}"),
            Self::RemoveAlias { name } => format!("Removed the name {name}"),
            Self::Mark { mentions, character } => format!("Marked {} as {character}", quoted(mentions)),
            Self::Unmark { mentions } => format!("Unmarked {}", quoted(mentions)),
            Self::Merge { characters, into } => format!("Merged {} into {into}", listed(characters)),
            Self::KeepApart { characters } => format!("Kept {} apart", listed(characters)),
            Self::Split { character, into, .. } => format!("Split {into} from {character}"),
            Self::SetSex { character, sex: Some(Sex::Female) } => format!("Noted that {character} is female"),
            Self::SetSex { character, sex: Some(Sex::Male) } => format!("Noted that {character} is male"),
            Self::SetSex { character, sex: None } => format!("Left the sex of {character} unstated"),
            Self::Judge { retract, reject, confirm, .. } => {
                let parts = [("Confirmed", confirm), ("Rejected", reject), ("Retracted", retract)];
                let parts = parts.iter().filter(|(_, claims)| !claims.is_empty());
                parts.map(|(verb, claims)| judged(verb, claims, rules)).collect::<Vec<_>>().join(". ")
            }
            Self::UseRules { label, .. } => format!("Changed the rules to {label}"),
        }
    }
}

fn judged(verb: &str, claims: &[Claim], rules: &Rules) -> String {
    // A relation and its inverse are one.
    let mut pairs = BTreeSet::new();
    let claims: Vec<&Claim> = claims
        .iter()
        .filter(|it| pairs.insert([(&it.subject).min(&it.object), (&it.subject).max(&it.object)]))
        .collect();

    if claims.len() > RELATIONS_SPELLED {
        return format!("{verb} relations of {}", counted(claims.len(), "pair"));
    }
    let sentences = claims.iter().map(|Claim { subject, relation, object }| match rules.find(relation) {
        Ok(relation) => rules.sentence(subject, relation, object),
        Err(_) => format!("{subject} is {relation} of {object}"),
    });
    format!("{verb} that {}", listed(sentences))
}
