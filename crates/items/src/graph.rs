//! Who is in a document, and how they are related. These types are also the JSON of a character graph,
//! whether a model, a person or a gold standard made it.

mod check;
mod decisions;
mod run;

pub use check::{MAX_DOCUMENT_CHARS, check_documents};
pub use decisions::GraphDecisions;
pub use run::{FORMAT, GraphRun, GraphRunSettings, Method};
use serde::{Deserialize, Serialize};
use tacit_base::text::words::one_line;
use tacit_reasoner::Sex;
use unicode_normalization::UnicodeNormalization;

use crate::extraction::Context;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    /// The document. Its tag `genre` is what scores are grouped by.
    #[serde(flatten)]
    pub context: Context,
    #[serde(default)]
    pub characters: Vec<Character>,
    /// Names that may belong to one character, each group a proposal that nobody has confirmed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alias_groups: Vec<Vec<String>>,
    #[serde(default)]
    pub relations: Vec<Edge>,
    /// The conflicts that were put to a model, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<ConflictQuestion>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Why the pipeline gave up on this document, if it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Character {
    /// Unique within its graph.
    pub name: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// Stated by a person, or implied by a role. Never guessed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sex: Option<Sex>,
    /// How many of a model's samples named the character.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub votes: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mentions: Vec<Span>,
}

/// A stretch of the document, counted in Unicode code points as Python slices are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

/// "`subject` is `relation` of `object`", by the characters' names and the rule base's name for the relation.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Claim {
    pub subject: String,
    pub relation: String,
    pub object: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    #[serde(flatten)]
    pub claim: Claim,
    #[serde(default)]
    pub origin: EdgeOrigin,
    /// For a rejected edge, that it was a person's decision and not a model's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_person: bool,
    /// How many of a model's samples gave it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub votes: Option<u32>,
    /// The passages that bear on it, the best first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Span>,
    /// For an inferred or suggested edge, the edges that it rests on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub because: Vec<Claim>,
    /// The other edges of a conflict that was left standing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conflicts_with: Vec<Claim>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EdgeOrigin {
    /// Entered or confirmed by a person, or given in a file that does not say.
    #[default]
    Annotated,
    /// Read from the text by a model.
    Extracted,
    /// Follows from other edges by strict rules.
    Inferred,
    /// Follows by a rule that usually holds. Not part of the graph until someone accepts it.
    Suggested,
    /// Given up, to settle a conflict or by a person. Not part of the graph.
    Rejected,
}

/// A conflict as a multiple-choice question, and what came of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConflictQuestion {
    /// Why the options cannot all be true.
    pub conflict: String,
    /// In the order shown, before "neither". Each option asserts all of its claims.
    pub options: Vec<Vec<Claim>>,
    /// What the model was given to read.
    pub passages: Vec<Span>,
    pub answer: ConflictAnswer,
    /// What the answer gives up.
    pub rejected: Vec<Claim>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConflictAnswer {
    /// An index into the options.
    Option(usize),
    Neither,
    Unreadable,
}

/// "Short  Story " and "short story" are one genre.
pub fn plain_genre(genre: &str) -> String {
    one_line(genre).to_lowercase().nfc().collect()
}

impl Graph {
    /// A document of which nothing is known yet.
    pub fn empty(context: Context) -> Self {
        Self {
            context,
            characters: Vec::new(),
            alias_groups: Vec::new(),
            relations: Vec::new(),
            questions: Vec::new(),
            warnings: Vec::new(),
            failure: None,
        }
    }

    /// As it is grouped by, if the document states one.
    pub fn genre(&self) -> Option<String> {
        let (_, genre) = self.context.tags.iter().find(|(tag, _)| tag.eq_ignore_ascii_case("genre"))?;
        Some(plain_genre(genre)).filter(|genre| !genre.is_empty())
    }

    /// The edges that the graph holds to be true.
    pub fn held(&self) -> impl Iterator<Item = &Edge> {
        self.relations.iter().filter(|edge| edge.origin.is_held())
    }
}

impl Character {
    /// The name, then the aliases.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.aliases).map(String::as_str)
    }
}

impl Span {
    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }
}

impl Edge {
    pub fn new(claim: Claim, origin: EdgeOrigin) -> Self {
        Self {
            claim,
            origin,
            by_person: false,
            votes: None,
            evidence: Vec::new(),
            because: Vec::new(),
            conflicts_with: Vec::new(),
        }
    }
}

impl EdgeOrigin {
    /// The tag that holds it, on an item of a study.
    pub const TAG: &str = "origin";

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Annotated => "annotated",
            Self::Extracted => "extracted",
            Self::Inferred => "inferred",
            Self::Suggested => "suggested",
            Self::Rejected => "rejected",
        }
    }

    pub fn is_held(self) -> bool {
        matches!(self, Self::Annotated | Self::Extracted | Self::Inferred)
    }
}
