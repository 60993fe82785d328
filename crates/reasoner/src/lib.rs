//! What follows from facts about people, and what cannot all be true.
//!
//! [`reason`] applies a rule base to a fixpoint. Nothing is kept between calls, so a fact is retracted by
//! leaving it out of the next one. `docs/reference/rules.md` gives the semantics and the built-in rules.
//!
//! ```
//! # mod tacit { pub use tacit_reasoner as reasoner; }
//! use tacit::reasoner::{Fact, People, Premises, Rules, reason};
//!
//! let rules = Rules::built_in();
//! let mut people = People::default();
//! let [ann, bo, cy] = ["Ann", "Bo", "Cy"].map(|name| people.id(name));
//! let facts = vec![
//!     Fact { subject: ann, relation: rules.find("wife")?, object: bo },
//!     Fact { subject: bo, relation: rules.find("child")?, object: cy },
//! ];
//! let closure = reason(rules, &Premises::new(facts))?;
//! assert!(closure.contains(Fact { subject: ann, relation: rules.find("daughter-in-law")?, object: cy }));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![warn(missing_docs)]

mod check;
mod closure;
mod conflicts;
mod fixpoint;
mod index;
mod people;
mod proof;
mod rules;
mod sexes;
#[cfg(test)]
mod tests;
mod usual;

pub use check::Contradiction;
pub use closure::Closure;
#[doc(hidden)]
pub use closure::Dispute;
pub use conflicts::{Conflict, ConflictKind};
pub use fixpoint::Reason;
pub use people::People;
pub use proof::Step;
#[doc(hidden)]
pub use rules::Listing;
pub use rules::{Relation, Rules, RulesError, UnknownRelation};
use serde::{Deserialize, Serialize};
use tacit_base::text::words::grouped;

/// The most facts that a closure may have, and the most conflicts and warnings.
#[doc(hidden)]
pub const MAX_FACTS: usize = 10_000_000;
/// Dense rules can take hours to find nothing new, so the work is bounded as well as its result.
const MAX_JOINS: usize = 500_000_000;

/// Any number that stands for one person. [`People`] gives them out by name.
pub type Person = u32;

/// "`subject` is `relation` of `object`."
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fact {
    /// Ann, in "Ann is the mother of Bo".
    pub subject: Person,
    /// From the rule base that is reasoned with.
    pub relation: Relation,
    /// Bo, in the same.
    pub object: Person,
}

/// What chooses between the names of a relation, such as "mother" and "father".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sex {
    /// As of a mother or a wife.
    Female,
    /// As of a father or a husband.
    Male,
}

/// What is given.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Premises {
    /// Held to be true.
    pub facts: Vec<Fact>,
    /// Held to be false, even if among `facts`. Nor is anything derived that by itself implies one of them.
    pub rejected: Vec<Fact>,
    /// Stated outright. Roles such as "mother" imply the rest.
    pub sexes: Vec<(Person, Sex)>,
    /// Accept suggestions until none is left.
    pub assume_usual: bool,
}

/// Why reasoning was given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TooLarge {
    /// Too many facts follow.
    #[error("more than {} facts follow, which is the limit. {REMEDY}", grouped(MAX_FACTS))]
    Facts,
    /// There are too many conflicts or warnings.
    #[error("there are more than {} conflicts, which is the limit. {REMEDY}", grouped(MAX_FACTS))]
    Conflicts,
    /// The rules apply too many times.
    #[error("the rules apply more than {} times, which is the limit. {REMEDY}", grouped(MAX_JOINS))]
    Work,
}

const REMEDY: &str =
    "Look for one name, such as \"unknown\", that stands for many people, or split the facts by family.";

/// The closure of `premises` under `rules`, with its suggestions, conflicts and warnings.
pub fn reason<'r>(rules: &'r Rules, premises: &Premises) -> Result<Closure<'r>, TooLarge> {
    Closure::compute(rules, premises, MAX_FACTS)
}

impl Premises {
    /// These facts, and nothing else.
    pub fn new(facts: Vec<Fact>) -> Self {
        Self { facts, ..Self::default() }
    }

    /// Sets [`Self::rejected`].
    pub fn rejecting(self, rejected: Vec<Fact>) -> Self {
        Self { rejected, ..self }
    }

    /// Sets [`Self::sexes`].
    pub fn with_sexes(self, sexes: Vec<(Person, Sex)>) -> Self {
        Self { sexes, ..self }
    }

    /// Sets [`Self::assume_usual`].
    pub fn assuming_usual(self, assume_usual: bool) -> Self {
        Self { assume_usual, ..self }
    }
}

impl Fact {
    /// `relation` between the same two people, with their places swapped if `back`.
    fn with(self, relation: Relation, back: bool) -> Self {
        let (subject, object) = if back { (self.object, self.subject) } else { (self.subject, self.object) };
        Self { subject, relation, object }
    }
}

impl Sex {
    const BOTH: [Self; 2] = [Self::Female, Self::Male];
}
