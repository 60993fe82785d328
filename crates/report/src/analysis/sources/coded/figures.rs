//! The figures that rest on codes, as the JSON gives them.

use std::collections::BTreeMap;

use serde::Serialize;
use tacit_forms::codes::Coverage;
use tacit_items::extraction::InferenceKind;
use tacit_stats::Interval;

use crate::analysis::agreement::panel::ItemGroup;

/// One source over all its contexts, or over one group of them.
#[derive(Clone, Debug, Serialize)]
pub struct CodedPart {
    pub source: String,
    #[serde(flatten)]
    pub group: Option<ItemGroup>,
    pub additions: Additions,
    pub types: Vec<TypeCounts>,
    /// Final triplets that have no inference type.
    pub untyped: usize,
    pub hallucinated_before_validation: Hallucinations,
    pub hallucinated_after_validation: Hallucinations,
    pub comments: Vec<Comments>,
    pub overlaps: Vec<SourceOverlap>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Share {
    pub count: usize,
    pub share: f64,
    /// Whether some are uncoded, so that the share may yet rise.
    pub lower_bound: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<Interval>,
}

/// Each group of entries counts once. Shares are of all that are not known to be unusable.
#[derive(Clone, Debug, Serialize)]
pub struct Additions {
    #[serde(flatten)]
    pub coverage: Coverage,
    /// The part of the uncoded that has a relation, and lacks only a type. No figure here waits for it.
    pub only_type_uncoded: usize,
    pub unusable: Option<usize>,
    /// For each context that people saw. Known once all are coded.
    pub median: Option<f64>,
    pub new: Option<Share>,
    pub modifying: Option<Share>,
    pub matching_discarded: Option<Share>,
    pub undefined: UndefinedReasons,
}

#[derive(Clone, Debug, Serialize)]
pub struct TypeCounts {
    pub inference: InferenceKind,
    /// Explicit triplets are facts.
    pub model: usize,
    /// With no counterpart among the final triplets.
    pub added: Option<usize>,
    pub modifying: Option<usize>,
    pub model_labelled: usize,
    pub undefined: UndefinedReasons,
}

/// The share is of those that are coded.
#[derive(Clone, Debug, Serialize)]
pub struct Hallucinations {
    #[serde(flatten)]
    pub coverage: Coverage,
    pub hallucinated: Option<Share>,
    pub undefined: UndefinedReasons,
}

/// The comments of those who gave one answer.
#[derive(Clone, Debug, Serialize)]
pub struct Comments {
    pub answer: String,
    #[serde(flatten)]
    pub coverage: Coverage,
    pub positive: Option<usize>,
    pub neutral: Option<usize>,
    pub negative: Option<usize>,
    pub undefined: UndefinedReasons,
}

/// This source's final triplets, on the texts that `other` also read. Shares are of them all.
#[derive(Clone, Debug, Serialize)]
pub struct SourceOverlap {
    pub other: String,
    pub contexts: usize,
    #[serde(flatten)]
    pub coverage: Coverage,
    pub exact: Option<Share>,
    pub semantic: Option<Share>,
    pub none: Option<Share>,
    pub undefined: UndefinedReasons,
}

/// Why each figure that is `None` is so, by its key.
#[derive(Clone, Debug, Serialize)]
pub struct UndefinedReasons(BTreeMap<&'static str, &'static str>);

impl UndefinedReasons {
    /// From each figure's key, whether it is missing, and the reason if so.
    pub(crate) fn from_figures(figures: &[(&'static str, bool, &'static str)]) -> Self {
        Self(
            figures
                .iter()
                .filter(|(_, is_missing, _)| *is_missing)
                .map(|&(key, _, why)| (key, why))
                .collect(),
        )
    }
}

impl Share {
    /// A lower bound of 0 says nothing, and would be read as a finding.
    pub(crate) fn says_something(&self) -> bool {
        !self.lower_bound || self.count > 0
    }
}
