//! Everything that an analysis found, and its JSON.

mod json;

use serde::Serialize;
use tacit_forms::definition::{CohortKind, Provenance, SourceKind};
use tacit_forms::observations::Versions;
use tacit_forms::plan::SectionName;
use tacit_items::stamps;
use tacit_items::table_interpretation::TableInterpretation;
use tacit_stats::stopping::{Replay, WeightedReplay};

use super::agreement::differences::ModelDifference;
use super::agreement::disagreements::Disagreement;
use super::agreement::panel::AnalysisSettings;
use super::agreement::sensitivity::Variation;
use super::agreement::{differences, sensitivity};
use super::estimation::SampleResults;
use super::judges::JudgeResults;
use super::leaderboard::Leaderboard;
use super::model_votes::{Tipping, WithoutFlagged};
use super::people::participants::Participants;
use super::probe::Probe;
use super::questions::{CheckSummary, MeasureSummary, TextAnswer};
use super::sources::coded::CodedResults;
use super::sources::lists::ListedLine;
use super::sources::outputs::{Addition, OutputSummary};
use super::{
    Acceptance, Assessment, Comparison, Opinion, PositionBias, RespondentClusters, RuleLabels, Systems,
};

#[derive(Clone, Debug)]
pub struct Results {
    /// The study's, or the names of the files.
    pub title: String,
    pub settings: AnalysisSettings,
    /// The report's sections, in order; all if `None`.
    pub sections: Option<Vec<SectionName>>,
    pub prose: Prose,
    /// By measure, then source. For a table, the whole and then each of its groups.
    pub assessments: Vec<Assessment>,
    pub systems: Vec<Systems>,
    pub differences: Vec<ModelDifference>,
    pub sensitivity: Vec<Variation>,
    pub disagreements: Vec<Disagreement>,
    pub raters: Vec<RaterReliability>,
    /// What adaptive collection would have saved, if that was asked.
    pub stopping: Option<StoppingReplays>,
    /// How a table of ratings was read.
    pub reading: Option<TableInterpretation>,
    /// Present for a table of pairwise votes.
    pub contests: Option<ContestFacts>,
    /// If the rated items are a sample of a larger table.
    pub sample: Option<SampleResults>,
    /// What only a study has. `None` for a table of ratings.
    pub study: Option<StudyResults>,
}

#[derive(Clone, Copy, Debug)]
pub struct ContestFacts {
    /// Whether a column told which votes share a question.
    pub has_clusters: bool,
    /// The votes of a person on a pair that they had voted on before.
    pub repeats: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct StudyResults {
    #[serde(rename = "study")]
    pub name: String,
    /// Whether any source is an example rather than a model's output.
    pub example: bool,
    /// Whether any cohort is made up.
    pub simulated: bool,
    pub sources: Vec<Provenance>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub versions: Option<Versions>,
    /// The ethics approval, as the study states it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub approval: String,
    pub participants: Participants,
    pub without_flagged: WithoutFlagged,
    pub tipping: Vec<Tipping>,
    pub questions: Vec<MeasureSummary>,
    pub checks: Vec<CheckSummary>,
    pub outputs: Vec<OutputSummary>,
    pub coded: CodedResults,
    pub clusters: Vec<RespondentClusters>,
    pub probes: Vec<Probe>,
    pub acceptance: Vec<Acceptance>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub position_bias: Vec<PositionBias>,
    pub opinions: Vec<Opinion>,
    pub rule_labels: Option<RuleLabels>,
    pub leaderboard: Leaderboard,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judges: Option<JudgeResults>,
    #[serde(serialize_with = "json::as_entries")]
    pub breakdowns: Vec<Assessment>,
    #[serde(skip)]
    pub additions: Vec<Addition>,
    #[serde(skip)]
    pub texts: Vec<TextAnswer>,
    #[serde(skip)]
    pub lists: Vec<ListedLine>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Prose {
    /// The report's own title.
    pub heading: String,
    /// The answer, in at most three sentences.
    pub summary: Vec<String>,
    /// Those of the warnings that could change it.
    pub caveats: Vec<String>,
    /// What the data do and do not show.
    pub findings: Vec<String>,
    /// Reasons not to take a figure at face value.
    pub warnings: Vec<String>,
    /// How the input files were read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// A paragraph for a paper.
    pub methods: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct RaterReliability {
    pub rater: String,
    pub measure: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub source: String,
    pub ratings: usize,
    pub reliability: f64,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct StoppingReplays {
    #[serde(flatten)]
    pub unweighted: Replay,
    /// Only where the consensus weighs raters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weighted: Option<WeightedReplay>,
}

impl Results {
    /// What follows from the assessments alone. The prose is written last, when all else is known.
    pub(super) fn new(
        title: &str,
        settings: AnalysisSettings,
        assessments: Vec<Assessment>,
        raters: &[&str],
    ) -> Self {
        Self {
            title: title.to_owned(),
            settings,
            sections: None,
            prose: Prose::default(),
            differences: differences::between_models(&assessments, settings),
            sensitivity: assessments.iter().flat_map(sensitivity::under_consensus_rules).collect(),
            disagreements: Vec::new(),
            raters: assessments.iter().flat_map(|assessment| reliabilities(assessment, raters)).collect(),
            assessments,
            systems: Vec::new(),
            contests: None,
            stopping: None,
            reading: None,
            sample: None,
            study: None,
        }
    }

    /// Every model on every measure.
    pub fn comparisons(&self) -> impl Iterator<Item = (&Assessment, &Comparison)> + Clone {
        self.assessments
            .iter()
            .flat_map(|assessment| assessment.models.iter().map(move |model| (assessment, model)))
    }

    /// The assessments of each measure.
    pub fn by_measure(&self) -> impl Iterator<Item = &[Assessment]> {
        Assessment::by_measure(&self.assessments)
    }

    /// The measures that have answers and open the report. Of a table with groups, those.
    pub fn leading_measures(&self) -> Vec<&[Assessment]> {
        let answered = self.by_measure().filter(|same| same.iter().any(|it| it.counts.ratings > 0));
        answered.skip(usize::from(self.has_groups())).collect()
    }

    /// Whether a table is reported on group by group.
    pub fn has_groups(&self) -> bool {
        self.assessments.iter().any(|assessment| assessment.panel.group.is_some())
    }

    /// Whether a sentence must say which measure it is about.
    pub fn names_measures(&self) -> bool {
        self.study.is_some() || self.has_groups()
    }

    /// Users' own, if the study ever had any.
    pub fn judges(&self) -> Option<&JudgeResults> {
        self.study.as_ref()?.judges.as_ref()
    }

    pub fn systems_of(&self, measure: &str) -> Option<&Systems> {
        self.systems.iter().find(|systems| systems.measure == measure)
    }

    pub fn has_ratings(&self) -> bool {
        self.contests.is_some()
            || self.sample.iter().any(|sample| sample.rated().next().is_some())
            || self.assessments.iter().any(|assessment| assessment.counts.ratings > 0)
    }

    /// Whether the intervals count the people, which they can only where those are named.
    pub fn counts_people(&self) -> bool {
        self.assessments.iter().any(|it| !it.panel.is_anonymous)
            || self.systems.iter().any(|it| it.counts.raters.is_some())
    }

    /// Whether any votes were collected adaptively, so that some figures use only the first of them.
    pub fn has_stopped_votes(&self) -> bool {
        self.assessments.iter().any(|assessment| !assessment.panel.adaptive.is_empty())
    }

    /// Whether any were stopped by weighing raters, so that some figures use only a random part of the items.
    pub fn has_weighed_votes(&self) -> bool {
        self.assessments.iter().any(|assessment| assessment.panel.adaptive.weighs_raters())
    }

    /// Ratings, or opinions.
    pub(crate) fn has_answers(&self) -> bool {
        self.has_ratings() || self.study.iter().flat_map(|study| &study.opinions).any(|it| it.answered() > 0)
    }

    /// What the intervals resample, in the singular.
    pub fn unit(&self) -> &'static str {
        if let Some(contests) = self.contests {
            return if contests.has_clusters { "question" } else { "vote" };
        }
        if self.study.iter().flat_map(|study| &study.sources).any(|source| source.kind == SourceKind::Table) {
            let is_clustered = self.assessments.iter().any(|it| it.counts.clusters < it.counts.items);
            return if is_clustered { "cluster" } else { "item" };
        }
        match self.assessments.iter().any(|assessment| !assessment.panel.items.contexts.is_empty()) {
            true if self.study.is_some() => "context",
            true => "cluster",
            false => "item",
        }
    }

    /// What every table and figure must say if its data are not real.
    pub fn stamp(&self) -> Option<&'static str> {
        let Some(study) = &self.study else { return self.reading.as_ref()?.stamp };
        let by_model = study.participants.cohorts.iter().any(|cohort| cohort.kind == CohortKind::Model);
        match (study.example, study.simulated) {
            (true, _) if by_model => Some("Example items, and a model in place of people: not real results"),
            (false, _) if by_model => Some(stamps::MODEL_FOR_PEOPLE),
            (true, true) => Some("Example items and simulated participants: not real results"),
            (true, false) => Some(stamps::EXAMPLE_ITEMS),
            (false, true) => Some(stamps::SIMULATED),
            (false, false) => None,
        }
    }
}

impl StudyResults {
    /// What was counted of people's activity, and how many it flagged. `None` if nothing was.
    pub fn flags_in_words(&self) -> Option<String> {
        super::prose::model_votes::flags(self)
    }
}

fn reliabilities(assessment: &Assessment, names: &[&str]) -> Vec<RaterReliability> {
    let Some(Ok(fit)) = &assessment.dawid_skene else { return Vec::new() };
    let raters = fit.reliability.iter().zip(assessment.panel.ratings.rater_totals()).zip(names);
    let rated = raters.filter_map(|((reliability, ratings), &name)| {
        Some(RaterReliability {
            reliability: reliability.ok()?,
            rater: name.to_owned(),
            measure: assessment.measure().name.clone(),
            source: assessment.panel.source.clone(),
            ratings,
        })
    });
    rated.collect()
}
