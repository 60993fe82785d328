//! Everything that an analysis found, and its JSON.

use serde::{Serialize, Serializer};
use tacit_forms::definition::{CohortKind, Provenance, SourceKind};
use tacit_forms::observations::Versions;
use tacit_forms::plan::{Consensus, SectionName};
use tacit_items::stamps;
use tacit_items::table_interpretation::TableInterpretation;
use tacit_stats::stopping::Replay;

use super::agreement::assessment::PanelCounts;
use super::agreement::differences::ModelDifference;
use super::agreement::disagreements::Disagreement;
use super::agreement::panel::{AnalysisSettings, ItemGroup};
use super::agreement::sensitivity::Variation;
use super::agreement::{differences, disagreements, sensitivity};
use super::estimates::OrderedMap;
use super::leaderboard::Leaderboard;
use super::people::participants::Participants;
use super::probe::Probe;
use super::questions::{CheckSummary, MeasureSummary, TextAnswer};
use super::sources::coded::CodedResults;
use super::sources::lists::ListedLine;
use super::sources::outputs::{Addition, OutputSummary};
use super::{
    Acceptance, Assessment, Comparison, Estimates, Opinion, PositionBias, RespondentClusters, RuleLabels,
};

#[derive(Clone, Debug)]
pub struct Results {
    pub title: String,
    pub settings: AnalysisSettings,
    /// The report's sections, in order; all if `None`.
    pub sections: Option<Vec<SectionName>>,
    pub prose: Prose,
    /// By measure, then source.
    pub assessments: Vec<Assessment>,
    pub differences: Vec<ModelDifference>,
    pub sensitivity: Vec<Variation>,
    pub disagreements: Vec<Disagreement>,
    pub raters: Vec<RaterReliability>,
    /// What adaptive collection would have saved, if that was asked.
    pub stopping: Option<Replay>,
    /// How a table of ratings was read.
    pub reading: Option<TableInterpretation>,
    /// What only a study has. `None` for a table of ratings.
    pub study: Option<StudyResults>,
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
    pub participants: Participants,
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
    #[serde(serialize_with = "as_entries")]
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

/// The version of the JSON.
const FORMAT: u32 = 1;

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
            disagreements: disagreements::sharpest(&assessments),
            raters: assessments.iter().flat_map(|assessment| reliabilities(assessment, raters)).collect(),
            assessments,
            stopping: None,
            reading: None,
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

    pub fn has_ratings(&self) -> bool {
        self.assessments.iter().any(|assessment| assessment.counts.ratings > 0)
    }

    /// Whether any votes were collected adaptively, so that some figures use only the first of them.
    pub fn has_stopped_votes(&self) -> bool {
        self.assessments.iter().any(|assessment| !assessment.panel.adaptive.is_empty())
    }

    /// Ratings, or opinions.
    pub(crate) fn has_answers(&self) -> bool {
        self.has_ratings() || self.study.iter().flat_map(|study| &study.opinions).any(|it| it.answered() > 0)
    }

    /// What the intervals resample, in the singular.
    pub fn unit(&self) -> &'static str {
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

#[derive(Serialize)]
struct ResultsJson<'a> {
    format: u32,
    title: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<&'a str>,
    #[serde(flatten)]
    prose: &'a Prose,
    #[serde(flatten)]
    settings: AnalysisSettings,
    #[serde(flatten)]
    agreement: Agreement<'a>,
    differences: &'a [ModelDifference],
    sensitivity: &'a [Variation],
    disagreements: &'a [Disagreement],
    rater_reliability: &'a [RaterReliability],
    #[serde(skip_serializing_if = "Option::is_none")]
    stopping: Option<Replay>,
    #[serde(skip_serializing_if = "Option::is_none")]
    read: Option<&'a TableInterpretation>,
    #[serde(flatten)]
    study: Option<&'a StudyResults>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Agreement<'a> {
    Study {
        results: Vec<AgreementEntry<'a>>,
    },
    Table {
        #[serde(flatten)]
        votes: VotesJson<'a>,
        #[serde(flatten)]
        people: &'a Estimates,
        models: OrderedMap<&'a str, &'a Comparison>,
    },
}

#[derive(Serialize)]
struct VotesJson<'a> {
    consensus: Consensus,
    /// The order of a confusion matrix's rows and columns.
    labels: &'a [String],
    #[serde(flatten)]
    counts: PanelCounts,
}

/// One source on one measure, with the figures for people and for the model side by side.
#[derive(Serialize)]
struct AgreementEntry<'a> {
    source: &'a str,
    measure: &'a str,
    #[serde(flatten)]
    group: Option<&'a ItemGroup>,
    #[serde(flatten)]
    votes: VotesJson<'a>,
    #[serde(flatten)]
    comparison: Option<Comparison>,
    /// Where no model answered the measure.
    #[serde(flatten)]
    people: Option<&'a Estimates>,
}

impl Serialize for Results {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let agreement = match (&self.study, &self.assessments[..]) {
            (None, [only]) => Agreement::Table {
                votes: votes(only),
                people: &only.people,
                models: OrderedMap(only.models.iter().map(|model| (model.model.as_str(), model)).collect()),
            },
            _ => Agreement::Study { results: entries(&self.assessments) },
        };
        let json = ResultsJson {
            format: FORMAT,
            title: &self.title,
            notice: self.stamp(),
            prose: &self.prose,
            settings: self.settings,
            agreement,
            differences: &self.differences,
            sensitivity: &self.sensitivity,
            disagreements: &self.disagreements,
            rater_reliability: &self.raters,
            stopping: self.stopping,
            read: self.reading.as_ref(),
            study: self.study.as_ref(),
        };
        json.serialize(serializer)
    }
}

fn votes(assessment: &Assessment) -> VotesJson<'_> {
    let scale = &assessment.panel.scale;
    VotesJson { consensus: scale.measure.consensus, labels: &scale.codes, counts: assessment.counts }
}

fn entries(assessments: &[Assessment]) -> Vec<AgreementEntry<'_>> {
    let entries = assessments.iter().flat_map(|assessment| {
        let models = assessment.models.iter().map(Some).chain(assessment.models.is_empty().then_some(None));
        models.map(move |model| AgreementEntry {
            source: model.map_or(&assessment.panel.source, |model| &model.model),
            measure: &assessment.measure().name,
            group: assessment.panel.group.as_ref(),
            votes: votes(assessment),
            comparison: model.map(|model| Comparison {
                estimates: model.estimates.and(&assessment.people),
                ..model.clone()
            }),
            people: model.is_none().then_some(&assessment.people),
        })
    });
    entries.collect()
}

fn as_entries<S: Serializer>(assessments: &[Assessment], serializer: S) -> Result<S::Ok, S::Error> {
    entries(assessments).serialize(serializer)
}
