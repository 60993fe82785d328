//! The two kinds of run, and how each comes about.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tacit_base::digest;
use tacit_items::graph::{GraphRunSettings, Method};
use tacit_llm::Sampling;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunKind {
    /// Triplets from sentences.
    Iie,
    /// Character graphs from documents.
    Relations,
}

type ByStep = BTreeMap<String, String>;

/// How a run's results come about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "pipeline", rename_all = "snake_case")]
pub enum RunRecipe {
    Iie {
        format: u32,
        prompts: ByStep,
        digests: ByStep,
        #[serde(default, skip_serializing_if = "Sampling::is_default")]
        sampling: Sampling,
    },
    Imported {
        format: u32,
        digests: ByStep,
    },
    Relations {
        format: u32,
        prompts: ByStep,
        digests: ByStep,
        method: Method,
        settings: GraphRunSettings,
        #[serde(default, skip_serializing_if = "Sampling::is_default")]
        sampling: Sampling,
        /// The built-in rules as they were, unless `settings` has others.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        built_in_rules: Option<String>,
    },
    ImportedGraphs {
        format: u32,
        digests: ByStep,
        method: String,
        settings: Option<GraphRunSettings>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        rules: Option<String>,
    },
}

impl RunKind {
    /// Also the command that makes such a run.
    pub fn name(self) -> &'static str {
        match self {
            Self::Iie => "iie",
            Self::Relations => "relations",
        }
    }

    /// What such a run holds.
    pub fn results(self) -> &'static str {
        match self {
            Self::Iie => "triplets",
            Self::Relations => "character graphs",
        }
    }

    /// What its contexts are called.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Iie => "context",
            Self::Relations => "document",
        }
    }
}

impl RunRecipe {
    pub fn kind(&self) -> RunKind {
        match self {
            Self::Iie { .. } | Self::Imported { .. } => RunKind::Iie,
            Self::Relations { .. } | Self::ImportedGraphs { .. } => RunKind::Relations,
        }
    }

    /// The name of the method that made a run's graphs, and its settings if they are known.
    pub fn graph_method(&self) -> Option<(String, Option<GraphRunSettings>)> {
        match self {
            Self::Relations { method, settings, .. } => {
                Some((method.name().to_owned(), Some(settings.clone())))
            }
            Self::ImportedGraphs { method, settings, .. } => Some((method.clone(), settings.clone())),
            Self::Iie { .. } | Self::Imported { .. } => None,
        }
    }

    /// The text of the rule base that an imported run states beside its settings.
    pub fn stated_rules(&self) -> Option<String> {
        match self {
            Self::ImportedGraphs { rules, .. } => rules.clone(),
            _ => None,
        }
    }

    pub fn sampling(&self) -> Sampling {
        match self {
            Self::Iie { sampling, .. } | Self::Relations { sampling, .. } => *sampling,
            Self::Imported { .. } | Self::ImportedGraphs { .. } => Sampling::default(),
        }
    }

    /// With the digests that its prompts really have.
    pub fn with_digests(mut self) -> Self {
        if let Self::Iie { prompts, digests, .. } | Self::Relations { prompts, digests, .. } = &mut self {
            *digests =
                prompts.iter().map(|(step, source)| (step.clone(), digest::sha256_hex(source))).collect();
        }
        self
    }

    /// Of each prompt.
    pub fn digests(&self) -> &ByStep {
        let (Self::Iie { digests, .. }
        | Self::Imported { digests, .. }
        | Self::Relations { digests, .. }
        | Self::ImportedGraphs { digests, .. }) = self;
        digests
    }
}
