//! Several people's graphs of one document, laid over each other.
//!
//! A [`Pool`] has each character and each relation that anyone gave, once, with where every annotator
//! stands on it. Agreement, the gold graph and recall are all read from it. `docs/annotation.md` gives
//! the method.

pub mod agreement;
pub mod assignment;
mod cast;
mod gold;
pub mod results;
mod ruling;
#[cfg(test)]
mod tests;
mod ties;

pub use cast::{Member, Role};
pub use ruling::{FORMAT, Ruling};
use serde::{Deserialize, Serialize};
use tacit_reasoner::{Rules, TooLarge};
pub use ties::{Stance, Tie};

use crate::curation::Mode;
use crate::graph::Graph;

/// One annotator's finished graph.
#[derive(Clone, Debug)]
pub struct Work {
    /// Their number in the study.
    pub annotator: u32,
    pub mode: Mode,
    pub minutes: f64,
    /// Only its annotated and its rejected edges are read.
    pub graph: Graph,
}

pub struct Pool<'a> {
    pub rules: &'a Rules,
    pub works: &'a [Work],
    /// In the order of their first mention.
    pub roles: Vec<Role<'a>>,
    pub ties: Vec<Tie>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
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
    pub fn of(rules: &'a Rules, works: &'a [Work], rulings: &[Ruling]) -> Result<Self, TooLarge> {
        let rulings = ruling::in_force(rulings);
        let roles = cast::gather(works, &rulings);
        let ties = ties::gather(rules, works, &roles, &rulings)?;
        Ok(Self { rules, works, roles, ties })
    }

    /// How many characters and relations await a decision.
    pub fn open(&self) -> usize {
        let verdicts =
            self.roles.iter().map(|role| role.verdict).chain(self.ties.iter().map(|tie| tie.verdict));
        verdicts.filter(|&verdict| verdict == Verdict::Open).count()
    }
}

impl Verdict {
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
    format!("{kind}{:.9}", tacit_base::digest::of(&parts.join("\n")))
}
