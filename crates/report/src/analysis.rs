//! From observations to results.
//!
//! A study, or anyone's table of ratings, becomes one [`panel::Panel`] for each source and closed
//! measure, and every agreement figure is computed from a panel. The
//! [`AnalysisPlan`](tacit_forms::plan::AnalysisPlan) says which.

mod assessment;
mod clusters;
mod coded;
mod comparison;
mod differences;
mod disagreements;
mod estimates;
#[cfg(test)]
pub mod fixture;
pub mod leaderboard;
mod lists;
mod metric;
mod opinions;
mod origins;
mod outputs;
mod panel;
mod participants;
mod positions;
pub mod probe;
mod prose;
#[cfg(test)]
mod questionnaire_tests;
mod questions;
mod results;
mod rule_labels;
mod scale;
mod sensitivity;
mod study;
pub mod table;
#[cfg(test)]
mod tests;

pub use assessment::Assessment;
pub use clusters::RespondentClusters;
pub use coded::{CodedPart, Share};
pub use comparison::Comparison;
pub use differences::{ModelDifference, Pairing};
pub use estimates::{BootstrapBatch, Estimates, MetricEstimate};
pub use metric::{Metric, NumberFormat};
pub use opinions::Opinion;
pub use origins::{Acceptance, CHANGE_TAG, LogicEffectVerdict, NO_CHANGE, OriginRate};
pub use outputs::OutputSummary;
pub use positions::PositionBias;
pub use results::{Results, StudyResults};
pub use rule_labels::{LabelledRule, MAX_PAIRED, RuleLabel, RuleLabels};
pub use sensitivity::{Variant, Variation};
pub use study::analyse;
