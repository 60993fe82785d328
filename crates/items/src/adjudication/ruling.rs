//! An adjudicator's decisions. They name characters as the annotators did, so that they still apply
//! when another graph comes in or one is withdrawn.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::pseudonym;

/// The version of a stored ruling's JSON.
pub const FORMAT: u32 = 1;

/// A character as one annotator named them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AnnotatedCharacter {
    /// `None` for one that the adjudicator added.
    pub annotator: Option<u32>,
    pub name: String,
}

/// A character, as its members at the time. It stands for the pooled character of the first that is still there.
pub type CharacterAnchor = Vec<AnnotatedCharacter>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Ruling {
    Character {
        who: CharacterAnchor,
        accept: bool,
    },
    /// Accepting one that no annotator gave adds it.
    Relation {
        subject: CharacterAnchor,
        relation: String,
        object: CharacterAnchor,
        accept: bool,
    },
    /// Corrects the matching. With nobody to go `to`, the member is a person of their own.
    Move {
        member: AnnotatedCharacter,
        to: CharacterAnchor,
    },
}

/// What was ruled about a character does not follow a member who is later moved out of it.
pub(super) fn in_force(rulings: &[Ruling]) -> Vec<Ruling> {
    let mut kept: Vec<Ruling> = Vec::new();
    for ruling in rulings {
        if let Ruling::Move { member, .. } = ruling {
            let anchors = kept.iter_mut().flat_map(|earlier| match earlier {
                Ruling::Character { who, .. } => vec![who],
                Ruling::Relation { subject, object, .. } => vec![subject, object],
                Ruling::Move { .. } => Vec::new(),
            });
            anchors.for_each(|anchor| anchor.retain(|other| other != member));
        }
        kept.push(ruling.clone());
    }
    kept
}

impl fmt::Display for AnnotatedCharacter {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.annotator.map_or("Added".to_owned(), pseudonym), self.name)
    }
}
