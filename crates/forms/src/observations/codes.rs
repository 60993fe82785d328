//! The codes that a study stores: an analyst's judgements, and a model's suggestions.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use tacit_items::extraction::{InferenceKind, Named, StatementId};

/// By the key of their slot.
pub type Codes = BTreeMap<String, Code>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Code {
    pub value: CodeValue,
    pub by: Coder,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Coder {
    Person(String),
    /// Its code is a suggestion, and is called model-labelled until a person confirms it.
    Model(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CodeQuestion {
    /// Which added triplets say the same.
    Group,
    /// How a group of added triplets stands to the model's.
    Relation,
    /// The inference type of such a group, or of a validated triplet.
    Type,
    Hallucinated,
    Sentiment,
    /// Which triplet of another source says the same.
    Match,
}

/// It displays as it is written in forms, spreadsheets and models' replies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CodeValue {
    /// Entries with the same number, added to one source's reading of one text, are one triplet.
    Group(u32),
    New,
    Modifies(StatementId),
    Discarded(StatementId),
    /// No triplet, or a mere repeat of one that the model kept.
    Unusable,
    Type(InferenceKind),
    Hallucinated(bool),
    Sentiment(Sentiment),
    Matches(StatementId),
    NoMatch,
}

/// Towards the model's decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sentiment {
    Positive,
    Neutral,
    Negative,
}

impl Code {
    pub(crate) fn is_suggestion(&self) -> bool {
        matches!(self.by, Coder::Model(_))
    }
}

impl Named for CodeQuestion {
    const NAMES: &[(Self, &str)] = &[
        (Self::Group, "group"),
        (Self::Relation, "relation"),
        (Self::Type, "type"),
        (Self::Hallucinated, "hallucinated"),
        (Self::Sentiment, "sentiment"),
        (Self::Match, "match"),
    ];
}

impl CodeQuestion {
    /// In the order in which they are best answered.
    pub fn all() -> Vec<Self> {
        Self::NAMES.iter().map(|&(question, _)| question).collect()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Group => "Suggested merges",
            Self::Relation => "Added triplets",
            Self::Type => "Inference types",
            Self::Hallucinated => "Hallucinations",
            Self::Sentiment => "Sentiment of comments",
            Self::Match => "Matches between sources",
        }
    }
}

impl Named for Sentiment {
    const NAMES: &[(Self, &str)] =
        &[(Self::Positive, "positive"), (Self::Neutral, "neutral"), (Self::Negative, "negative")];
}

impl fmt::Display for CodeValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Group(number) => number.fmt(f),
            Self::New => f.write_str("new"),
            Self::Modifies(id) => write!(f, "modifies t{id}"),
            Self::Discarded(id) => write!(f, "discarded t{id}"),
            Self::Unusable => f.write_str("unusable"),
            Self::Type(kind) => f.write_str(kind.name()),
            Self::Hallucinated(is) => f.write_str(if *is { "yes" } else { "no" }),
            Self::Sentiment(sentiment) => f.write_str(sentiment.name()),
            Self::Matches(id) => write!(f, "matches t{id}"),
            Self::NoMatch => f.write_str("none"),
        }
    }
}
