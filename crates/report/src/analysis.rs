//! From observations to results.
//!
//! A study, or anyone's table of ratings, becomes one [`Panel`](agreement::panel::Panel) for each source and closed
//! measure, and every agreement figure is computed from a panel. The
//! [`AnalysisPlan`](tacit_forms::plan::AnalysisPlan) says which.

mod agreement;
pub mod contests;
mod estimates;
pub mod estimation;
#[cfg(test)]
pub mod fixture;
pub mod judges;
pub mod leaderboard;
mod metric;
pub mod model_votes;
mod people;
pub mod probe;
mod prose;
#[cfg(test)]
mod questionnaire_tests;
mod questions;
mod results;
mod sources;
mod study;
mod systems;
pub mod table;
#[cfg(test)]
mod tests;

pub use agreement::assessment::Assessment;
pub use agreement::comparison::{AltOutcome, Comparison};
pub use agreement::differences::{ModelDifference, Pairing};
pub use agreement::disagreements::Disagreement;
pub use agreement::ranking;
pub use agreement::scale::Reading;
pub use agreement::sensitivity::{Variant, Variation};
pub use estimates::{BootstrapBatch, Estimates, MetricEstimate, OrderedMap};
pub use metric::{Metric, NumberFormat};
pub use people::clusters::RespondentClusters;
pub use people::opinions::Opinion;
pub use people::participants::{CohortCounts, Participants};
pub use people::positions::PositionBias;
pub use results::{Results, StudyResults};
pub use sources::coded::{CodedPart, Share};
pub use sources::origins::{Acceptance, CHANGE_TAG, LogicEffectVerdict, NO_CHANGE, OriginRate};
pub use sources::outputs::OutputSummary;
pub use sources::rule_labels::{LabelledRule, MAX_PAIRED, RuleLabel, RuleLabels};
pub use study::{analyse, participants, rank_judges, review_judges};
pub use systems::{JudgeOfSystems, SystemStanding, Systems};
