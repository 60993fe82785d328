//! Several people's graphs of one document, laid over each other.
//!
//! A [`Pool`] has each character and each relation that anyone gave, once, with where every annotator
//! stands on it. Agreement, the gold graph and recall are all read from it. `docs/guides/annotation.md` gives
//! the method.

pub mod agreement;
pub mod assignment;
mod characters;
mod deciding;
mod gold;
mod relations;
pub mod results;
mod ruling;
#[cfg(test)]
mod tests;

pub use characters::PooledCharacter;
pub use relations::{PooledRelation, Stance};
pub use ruling::{AnnotatedCharacter, FORMAT, Ruling};
use serde::{Deserialize, Serialize};
use tacit_reasoner::{Rules, TooLarge};

use crate::curation::CurationMode;
use crate::graph::Graph;

/// One annotator's finished graph.
#[derive(Clone, Debug)]
pub struct AnnotatorGraph {
    /// Their number in the study.
    pub annotator: u32,
    pub mode: CurationMode,
    pub minutes: f64,
    /// Only its annotated and its rejected edges are read.
    pub graph: Graph,
}

pub struct Pool<'a> {
    pub rules: &'a Rules,
    pub works: &'a [AnnotatorGraph],
    /// In the order of their first mention.
    pub roles: Vec<PooledCharacter<'a>>,
    pub ties: Vec<PooledRelation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PoolVerdict {
    /// Every annotator has it, and there are at least two. It is gold unless rejected.
    Agreed,
    Open,
    Accepted,
    Rejected,
    /// A relation of a rejected character.
    Moot,
}

impl<'a> Pool<'a> {
    /// `rulings` are oldest first.
    pub fn new(rules: &'a Rules, works: &'a [AnnotatorGraph], rulings: &[Ruling]) -> Result<Self, TooLarge> {
        let rulings = ruling::in_force(rulings);
        let characters = characters::gather(works, &rulings);
        let relations = relations::gather(rules, works, &characters, &rulings)?;
        Ok(Self { rules, works, roles: characters, ties: relations })
    }

    /// How many characters and relations await a decision.
    pub fn open(&self) -> usize {
        let verdicts = self
            .roles
            .iter()
            .map(|character| character.verdict)
            .chain(self.ties.iter().map(|relation| relation.verdict));
        verdicts.filter(|&verdict| verdict == PoolVerdict::Open).count()
    }
}

impl PoolVerdict {
    pub fn is_gold(self) -> bool {
        matches!(self, Self::Agreed | Self::Accepted)
    }

    fn before_ruling(holders: usize, annotators: usize) -> Self {
        if holders == annotators && annotators >= 2 { Self::Agreed } else { Self::Open }
    }

    fn ruled(accept: bool) -> Self {
        if accept { Self::Accepted } else { Self::Rejected }
    }
}

/// How results name an annotator.
pub fn pseudonym(number: u32) -> String {
    format!("A{number}")
}

/// Short enough to type, and the same for as long as the item is.
fn item_id(kind: char, parts: &[&str]) -> String {
    format!("{kind}{:.9}", tacit_base::digest::sha256_hex(&parts.join("\n")))
}
