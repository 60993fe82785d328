//! A statement as (subject, relation, object), where the object may itself be a statement.
//!
//! ```
//! # mod tacit { pub use tacit_items::triplet; }
//! use tacit::triplet::{Object, Triplet};
//!
//! let triplet: Triplet = "(Zoë, hopes, (Zoë, movesTo, Paris, Texas))".parse()?;
//! assert!(matches!(triplet.object, Object::Nested(_)));
//! assert_eq!(triplet.to_string(), r#"(Zoë, hopes, (Zoë, movesTo, "Paris, Texas"))"#);
//! # Ok::<(), tacit::triplet::TripletError>(())
//! ```

mod notation;
#[cfg(test)]
mod tests;
mod typed;

use serde::{Deserialize, Serialize};
#[doc(hidden)]
pub use typed::{Entry, read_lines};
use unicode_normalization::UnicodeNormalization;

/// The most triplets that may stand one inside another, the outermost included.
pub const MAX_DEPTH: usize = 6;
/// The most characters in a subject, relation or object.
pub const MAX_PART_CHARS: usize = 300;

/// One statement. It is read with [`str::parse`], and displays in the same notation.
///
/// In JSON a triplet is `[subject, relation, object]`, whose object is a string, `null` or a triplet.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "(String, String, Object)", into = "(String, String, Object)")]
pub struct Triplet {
    /// Who or what the statement is about.
    pub subject: String,
    /// As written, such as `livesIn`.
    pub relation: String,
    /// What the relation points to.
    pub object: Object,
}

/// The third part of a [`Triplet`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Object {
    /// The relation takes no object, as in `(Ana, sleeps, <none>)`.
    None,
    /// A name or a phrase.
    Entity(String),
    /// Something believed, wanted or said. It is not asserted by itself.
    Nested(Box<Triplet>),
}

/// Why something is not a triplet.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TripletError {
    /// It does not start with a round bracket.
    #[error("a triplet stands in round brackets, as in (Ana, reads, letter)")]
    NotBracketed,
    /// A bracket is never closed.
    #[error("a closing bracket is missing")]
    Unclosed,
    /// Something follows the last bracket.
    #[error("there is more text after the closing bracket; give one triplet")]
    TrailingText,
    /// A subject alone, or less.
    #[error("a triplet has three parts, separated by commas, as in (Ana, reads, letter)")]
    TooFewParts,
    /// It is not clear which commas part it.
    #[error("there are more than three parts; put double quotes around a part that holds a comma")]
    TooManyParts,
    /// The part named is blank.
    #[error("the {0} is empty")]
    Empty(&'static str),
    /// The subject or the relation is a triplet.
    #[error("only the object may be a triplet")]
    MisplacedNesting,
    /// It goes past [`MAX_DEPTH`].
    #[error("more than {MAX_DEPTH} triplets stand inside one another")]
    TooDeep,
    /// The part named goes past [`MAX_PART_CHARS`].
    #[error("the {0} is longer than {MAX_PART_CHARS} characters")]
    TooLong(&'static str),
}

impl Triplet {
    /// Equal but for letter case, spacing and Unicode normalisation: `livesIn` is `lives in`.
    pub fn same_as(&self, other: &Self) -> bool {
        let same_object = match (&self.object, &other.object) {
            (Object::None, Object::None) => true,
            (Object::Entity(ours), Object::Entity(theirs)) => same_words(ours, theirs),
            (Object::Nested(ours), Object::Nested(theirs)) => ours.same_as(theirs),
            _ => false,
        };
        same_object
            && same_words(&self.subject, &other.subject)
            && same_words(&self.relation, &other.relation)
    }

    /// This triplet and those inside it, outermost first.
    pub fn levels(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |triplet| match &triplet.object {
            Object::Nested(inner) => Some(inner),
            _ => None,
        })
    }

    /// The subjects and objects, nested ones included.
    #[doc(hidden)]
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.levels().flat_map(|level| {
            let object = if let Object::Entity(name) = &level.object { Some(name.as_str()) } else { None };
            [level.subject.as_str()].into_iter().chain(object)
        })
    }

    /// Holds a triplet that was built or deserialised to the limits that the parser applies.
    pub fn check(&self) -> Result<(), TripletError> {
        if self.levels().count() > MAX_DEPTH {
            return Err(TripletError::TooDeep);
        }
        self.levels().try_for_each(|level| {
            check_part("subject", &level.subject)?;
            check_part("relation", &level.relation)?;
            match &level.object {
                Object::Entity(name) => check_part("object", name),
                _ => Ok(()),
            }
        })
    }
}

fn check_part(role: &'static str, text: &str) -> Result<(), TripletError> {
    if text.trim().is_empty() {
        Err(TripletError::Empty(role))
    } else if text.chars().count() > MAX_PART_CHARS {
        Err(TripletError::TooLong(role))
    } else {
        Ok(())
    }
}

#[doc(hidden)]
pub fn same_words(first: &str, second: &str) -> bool {
    first == second || folded(first) == folded(second)
}

/// `text` without the differences of case, spacing and typography that carry no meaning.
#[doc(hidden)]
pub fn folded(text: &str) -> String {
    let plain = |c| match c {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        other => other,
    };
    // Through upper case, so that ß meets ss and the two Greek sigmas meet.
    let letters = text.nfkc().filter(|&c| !c.is_whitespace() && c != '_').map(plain);
    letters.flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

/// Files made elsewhere have spaces around parts, and `<none>` where JSON would have `null`.
impl From<(String, String, Object)> for Triplet {
    fn from((subject, relation, object): (String, String, Object)) -> Self {
        let object = match object {
            Object::Entity(name) if name.trim().eq_ignore_ascii_case("<none>") => Object::None,
            Object::Entity(name) => Object::Entity(name.trim().to_owned()),
            other => other,
        };
        Self { subject: subject.trim().to_owned(), relation: relation.trim().to_owned(), object }
    }
}

impl From<Triplet> for (String, String, Object) {
    fn from(triplet: Triplet) -> Self {
        (triplet.subject, triplet.relation, triplet.object)
    }
}
