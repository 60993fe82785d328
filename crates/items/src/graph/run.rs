//! The graphs that one model made of some documents. These types are also a relationship run's file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Character, Graph};
use crate::model_use::ModelUse;

/// The version of the file's format that this release writes.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphRun {
    pub format: u32,
    pub name: String,
    /// The model, as `PROVIDER:NAME`, or whatever an imported file says made it.
    pub model: String,
    /// How it was really asked, if that is known.
    #[serde(default, skip_serializing_if = "ModelUse::is_empty")]
    pub model_use: ModelUse,
    /// The name of a [`Method`], or whatever an imported file says.
    #[serde(default)]
    pub method: String,
    /// Written to show the product, not produced by any model's run. Labelled so wherever it appears.
    #[serde(default)]
    pub example: bool,
    /// Known if Tacit's pipeline made the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<GraphRunSettings>,
    /// The text of the rule base of a run without `settings`, unless it is the built-in one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<String>,
    /// A digest of each prompt used, by step.
    #[serde(default)]
    pub prompts: BTreeMap<String, String>,
    pub documents: Vec<Graph>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Voting, then completion by rules, then a question for each conflict.
    #[default]
    Symbolic,
    /// One reply, taken as it is.
    Direct,
    /// Voting alone.
    SelfConsistency,
    /// One reply, which the model is then asked to review.
    SelfReflection,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphRunSettings {
    /// How often each question about a piece of text is asked.
    pub samples: u32,
    /// How many samples must agree.
    pub threshold: u32,
    /// About how much of a document the model is shown at once.
    pub piece_tokens: usize,
    /// The most conflicts of one document that are put to the model.
    pub max_questions: usize,
    /// What ranks passages: `lexical`, or an embedding model.
    pub retrieval: String,
    /// Decides the order of each question's options.
    pub seed: u64,
    /// The text of the rule base, unless it is the built-in one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<String>,
    /// The characters of the documents with these ids, which the model is then not asked for.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub casts: BTreeMap<String, Vec<Character>>,
}

impl GraphRun {
    /// The text of its rule base, unless that is the built-in one.
    pub fn own_rules(&self) -> Option<&str> {
        self.settings.as_ref().and_then(|settings| settings.rules.as_deref()).or(self.rules.as_deref())
    }
}

impl Method {
    pub const ALL: [Self; 4] = [Self::Symbolic, Self::Direct, Self::SelfConsistency, Self::SelfReflection];

    /// Whether it takes several samples.
    pub fn votes(self) -> bool {
        matches!(self, Self::Symbolic | Self::SelfConsistency)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Symbolic => "symbolic",
            Self::Direct => "direct",
            Self::SelfConsistency => "self-consistency",
            Self::SelfReflection => "self-reflection",
        }
    }
}
