//! Where a study's items come from.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tacit_items::model_use::ModelUse;

use super::distinct;

/// What the rule base that comes with Tacit is called.
pub const BUILT_IN_RULES: &str = "built-in";
pub const MAX_RULE_RELATIONS: usize = 250;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SourceKind {
    /// Runs of the implicit-information pipeline.
    Iie,
    /// Runs of the relationship pipeline.
    Relations,
    /// A rule base.
    Rules,
    /// A user's table.
    Table,
    /// The form's own questions are all that is asked.
    #[default]
    None,
}

/// What a report says of a source.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// Empty if there is no source.
    pub name: String,
    pub kind: SourceKind,
    /// Empty unless it is a run.
    pub model: String,
    /// How it was really asked, if that is known.
    #[serde(default, skip_serializing_if = "ModelUse::is_empty")]
    pub model_use: ModelUse,
    /// Written to show the product, and no model's output.
    pub example: bool,
    /// A digest of each prompt, by step.
    pub prompts: BTreeMap<String, String>,
}

/// The part of a rule base that people are to label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RuleChoice {
    /// [`BUILT_IN_RULES`], or the path of a rule base, relative to the study's file.
    pub base: String,
    pub relations: Vec<String>,
    /// How many relations to draw by lot, if none is named.
    pub sample: usize,
}

impl SourceKind {
    pub fn is_run(self) -> bool {
        matches!(self, Self::Iie | Self::Relations)
    }

    /// Completes "a study of …".
    pub fn noun(self) -> &'static str {
        match self {
            Self::Iie => "implicit-information runs",
            Self::Relations => "relationship runs",
            Self::Rules => "a rule base",
            Self::Table => "a table",
            Self::None => "its form's own questions",
        }
    }
}

impl RuleChoice {
    pub(super) fn find_fault(&self) -> Result<(), String> {
        if !(1..=MAX_RULE_RELATIONS).contains(&self.sample) || self.relations.len() > MAX_RULE_RELATIONS {
            return Err(format!("[rules] can name or sample from 1 to {MAX_RULE_RELATIONS} relations."));
        }
        distinct("relation", self.relations.iter())
    }
}

impl Default for RuleChoice {
    fn default() -> Self {
        Self { base: BUILT_IN_RULES.to_owned(), relations: Vec::new(), sample: 6 }
    }
}
