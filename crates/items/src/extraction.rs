//! What the implicit-information pipeline makes of a text: a relational and a temporal graph, with
//! the history of every triplet. These types are also the run file's JSON format.

mod check;
mod names;
mod timeline;

use std::collections::BTreeMap;

pub(crate) use check::check_model;
pub use check::{check_contexts, check_label};
pub use names::Named;
use serde::{Deserialize, Serialize};

use crate::model_use::ModelUse;
use crate::triplet::Triplet;

/// The version of the run file's format that this release writes.
pub const FORMAT: u32 = 1;

/// Everything one model made of a set of texts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The version of this format.
    pub format: u32,
    /// Names the run in commands and studies, and is its `source` in exports and reports.
    pub name: String,
    /// The model, as `PROVIDER:NAME`, or whatever an imported file says made it.
    pub model: String,
    /// How it was really asked, if that is known.
    #[serde(default, skip_serializing_if = "ModelUse::is_empty")]
    pub model_use: ModelUse,
    /// Written to show the product, not produced by any model's run. Labelled so wherever it appears.
    #[serde(default)]
    pub example: bool,
    /// A digest of each prompt used, by step.
    #[serde(default)]
    pub prompts: BTreeMap<String, String>,
    pub contexts: Vec<Extraction>,
}

/// A sentence or passage.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Context {
    /// Unique within its run.
    pub id: String,
    pub text: String,
    /// What reports may group by, such as `dataset`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tags: BTreeMap<String, String>,
}

impl Context {
    /// The tag that says whom a document calls "I" or "you".
    pub const NARRATOR: &str = "narrator";

    pub fn tag(&self, name: &str) -> Option<&str> {
        self.tags.get(name).map(String::as_str)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extraction {
    #[serde(flatten)]
    pub context: Context,
    #[serde(default)]
    pub entities: Vec<Entity>,
    #[serde(default)]
    pub triplets: Vec<Statement>,
    /// Every pair of events that was asked about.
    #[serde(default)]
    pub temporal: Vec<EventPair>,
    /// Plainly false triplets, made up to serve as attention checks.
    #[serde(default)]
    pub fabricated: Vec<Triplet>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Why the pipeline gave up on this context, if it did. Such a context enters no form.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entity {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: EntityKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EntityKind {
    Person,
    Animal,
    Organisation,
    GeoPolitical,
    Facility,
    Object,
    Occupation,
    Time,
    Number,
    Miscellaneous,
}

/// Unique within a context.
pub type StatementId = u32;

/// A triplet and what became of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statement {
    pub id: StatementId,
    pub triplet: Triplet,
    #[serde(flatten)]
    pub status: StatementStatus,
    /// The discarded statement that this one corrects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub corrects: Option<StatementId>,
    /// Known only for explicit and validated statements, and only if the model's reply was readable.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aspect: Option<Aspect>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_reference: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum StatementStatus {
    /// Stated in the text.
    Explicit {
        #[serde(default)]
        snippet: String,
    },
    /// Inferred, and kept when challenged.
    Validated {
        #[serde(default)]
        premises: Vec<StatementId>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        inference: Option<InferenceKind>,
    },
    /// Inferred, and given up when challenged.
    Discarded { reason: String, correction: Correction },
    /// Says what another statement already says. Not wrong, and never shown to participants.
    Duplicate {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        of: Option<StatementId>,
    },
    /// No readable verdict was given. Never shown to participants.
    Unjudged,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Correction {
    Proposed(Triplet),
    NonePossible,
    /// The third discard in a lineage is final.
    NotAsked,
    Unreadable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aspect {
    Event,
    State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InferenceKind {
    Fact,
    PreCondition,
    PostCondition,
    Intent,
    Reaction,
    Attribute,
}

/// Two events, and the model's answer in each order; `None` where it was unreadable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EventPair {
    pub first: StatementId,
    pub second: StatementId,
    /// `first` relative to `second`.
    pub forward: Option<Temporal>,
    /// `second` relative to `first`.
    pub backward: Option<Temporal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Temporal {
    Before,
    After,
    While,
    None,
}

impl Extraction {
    /// A context of which nothing is known yet.
    pub fn empty(context: Context) -> Self {
        Self {
            context,
            entities: Vec::new(),
            triplets: Vec::new(),
            temporal: Vec::new(),
            fabricated: Vec::new(),
            warnings: Vec::new(),
            failure: None,
        }
    }

    pub fn statement(&self, id: StatementId) -> Option<&Statement> {
        self.triplets.iter().find(|statement| statement.id == id)
    }

    /// The explicit and validated statements: the model's final reading of the text.
    pub fn asserted(&self) -> impl Iterator<Item = &Statement> {
        self.triplets.iter().filter(|statement| statement.is_asserted())
    }
}

impl Statement {
    pub fn is_asserted(&self) -> bool {
        matches!(self.status, StatementStatus::Explicit { .. } | StatementStatus::Validated { .. })
    }
}

impl EventPair {
    /// How `first` stands to `second`: only answers that agree in both orders count. An unreadable
    /// answer leaves the pair unjudged.
    pub fn relation(&self) -> Option<Temporal> {
        let (forward, backward) = (self.forward?, self.backward?);
        Some(if forward == backward.reversed() { forward } else { Temporal::None })
    }
}

impl Temporal {
    pub fn reversed(self) -> Self {
        match self {
            Self::Before => Self::After,
            Self::After => Self::Before,
            symmetric => symmetric,
        }
    }
}
