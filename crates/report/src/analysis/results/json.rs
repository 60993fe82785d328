//! The shape of the results in JSON.

use serde::{Serialize, Serializer};
use tacit_forms::definition::SampleSettings;
use tacit_forms::plan::Consensus;
use tacit_items::table_interpretation::{ScaleKind, TableInterpretation};

use super::{Prose, RaterReliability, Results, StoppingReplays, StudyResults};
use crate::analysis::agreement::assessment::PanelCounts;
use crate::analysis::agreement::disagreements::Disagreement;
use crate::analysis::agreement::panel::{AnalysisSettings, ItemGroup};
use crate::analysis::agreement::ranking;
use crate::analysis::estimates::OrderedMap;
use crate::analysis::estimation::{PartEstimates, TableEstimates};
use crate::analysis::systems::{SystemDifference, SystemStanding};
use crate::analysis::{Assessment, Comparison, Estimates, ModelDifference, Systems, Variation};

const FORMAT: u32 = 1;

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
    body: Body<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stopping: Option<StoppingReplays>,
    #[serde(skip_serializing_if = "Option::is_none")]
    read: Option<&'a TableInterpretation>,
    #[serde(flatten)]
    study: Option<&'a StudyResults>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Body<'a> {
    Study {
        /// How a sample was drawn, and by measure what it says of the whole table.
        #[serde(skip_serializing_if = "Option::is_none")]
        sample: Option<&'a SampleSettings>,
        #[serde(skip_serializing_if = "Option::is_none")]
        estimates: Option<&'a [TableEstimates]>,
        results: Vec<AgreementEntry<'a>>,
        /// By measure.
        rankings: OrderedMap<&'a str, Option<Vec<&'a str>>>,
        /// Of the first measure that has any.
        #[serde(flatten)]
        systems: Option<SystemsJson<'a>>,
        #[serde(skip_serializing_if = "OrderedMap::is_empty")]
        systems_by_measure: OrderedMap<&'a str, SystemsJson<'a>>,
        #[serde(flatten)]
        lists: Lists<'a>,
    },
    Table {
        #[serde(flatten)]
        whole: Option<Box<TableJson<'a>>>,
        #[serde(skip_serializing_if = "OrderedMap::is_empty")]
        groups: OrderedMap<&'a str, TableJson<'a>>,
    },
    /// From files, which have one tag at most.
    Estimate {
        #[serde(flatten)]
        whole: Box<TableEstimates>,
        #[serde(skip_serializing_if = "Option::is_none")]
        groups: Option<&'a OrderedMap<String, PartEstimates>>,
    },
    /// Pairwise votes with no judge beside them.
    Ranking {
        items: usize,
        raters: Option<usize>,
        ratings: usize,
        clusters: usize,
        #[serde(flatten)]
        systems: SystemsJson<'a>,
        #[serde(flatten)]
        people: &'a Estimates,
    },
}

/// A table, or one of its groups.
#[derive(Serialize)]
struct TableJson<'a> {
    #[serde(flatten)]
    votes: VotesJson<'a>,
    #[serde(flatten)]
    people: Estimates,
    ranking: Option<Vec<&'a str>>,
    models: OrderedMap<&'a str, ModelJson<'a>>,
    #[serde(flatten)]
    systems: Option<SystemsJson<'a>>,
    #[serde(flatten)]
    lists: Lists<'a>,
}

#[derive(Serialize)]
struct Lists<'a> {
    differences: Vec<&'a ModelDifference>,
    sensitivity: Vec<&'a Variation>,
    disagreements: Vec<&'a Disagreement>,
    rater_reliability: Vec<&'a RaterReliability>,
}

#[derive(Serialize)]
struct SystemsJson<'a> {
    systems: &'a OrderedMap<String, SystemStanding>,
    system_differences: &'a [SystemDifference],
}

#[derive(Serialize)]
struct VotesJson<'a> {
    consensus: Consensus,
    scale: Option<ScaleKind>,
    /// The order of a confusion matrix's rows and columns.
    labels: &'a [String],
    #[serde(flatten)]
    counts: PanelCounts,
    #[serde(skip_serializing_if = "OrderedMap::is_empty")]
    set_members: &'a OrderedMap<String, Estimates>,
}

#[derive(Serialize)]
struct ModelJson<'a> {
    #[serde(flatten)]
    comparison: Comparison,
    /// As this model would rank them.
    #[serde(skip_serializing_if = "Option::is_none")]
    systems: Option<&'a OrderedMap<String, SystemStanding>>,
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
    model: Option<ModelJson<'a>>,
    /// Where no model answered the measure.
    #[serde(flatten)]
    people: Option<&'a Estimates>,
}

impl Serialize for Results {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = ResultsJson {
            format: FORMAT,
            title: &self.title,
            notice: self.stamp(),
            prose: &self.prose,
            settings: self.settings,
            body: self.body(),
            stopping: self.stopping,
            read: self.reading.as_ref(),
            study: self.study.as_ref(),
        };
        json.serialize(serializer)
    }
}

impl Results {
    fn body(&self) -> Body<'_> {
        if self.study.is_some() {
            let rankings = self.by_measure().map(|same| (&*same[0].measure().name, ranking::agreed(same)));
            let ranked = || self.systems.iter().filter(|systems| !systems.ranked.is_empty());
            let all =
                ranked().filter(|_| ranked().count() > 1).map(|systems| (&*systems.measure, systems.into()));
            return Body::Study {
                sample: self.sample.as_ref().and_then(|sample| sample.settings()),
                estimates: self.sample.as_ref().map(|sample| &sample.measures[..]),
                results: entries(&self.assessments, &self.systems),
                rankings: OrderedMap(rankings.collect()),
                systems: ranked().next().map(Into::into),
                systems_by_measure: OrderedMap(all.collect()),
                lists: self.lists(|_| true),
            };
        }

        if let Some(estimates) = self.sample.as_ref().and_then(|sample| sample.measures.first()) {
            let whole = Box::new(TableEstimates { tags: OrderedMap(Vec::new()), ..estimates.clone() });
            return Body::Estimate { whole, groups: estimates.tag_values().next() };
        }

        if let ([], [systems]) = (&self.assessments[..], &self.systems[..]) {
            let counts = systems.counts;
            return Body::Ranking {
                items: counts.items,
                raters: counts.raters,
                ratings: counts.votes,
                clusters: counts.clusters,
                systems: systems.into(),
                people: &systems.people,
            };
        }

        let groups =
            self.assessments.iter().filter_map(|it| Some((&*it.panel.group.as_ref()?.value, self.table(it))));
        Body::Table {
            whole: self.assessments.first().map(|whole| self.table(whole).into()),
            groups: OrderedMap(groups.collect()),
        }
    }

    fn table<'a>(&'a self, assessment: &'a Assessment) -> TableJson<'a> {
        let name = &assessment.measure().name;
        let systems = self.systems_of(name);
        let models = assessment.models.iter().map(|model| (&*model.model, ModelJson::new(model, systems)));
        TableJson {
            votes: assessment.into(),
            people: systems
                .map_or(assessment.people.clone(), |systems| assessment.people.and(&systems.people)),
            ranking: match assessment.panel.group {
                None if self.has_groups() => ranking::over_groups(&self.assessments[1..]),
                _ => ranking::agreed(std::slice::from_ref(assessment)),
            },
            models: OrderedMap(models.collect()),
            systems: systems.filter(|systems| !systems.ranked.is_empty()).map(Into::into),
            lists: self.lists(|measure| measure == name),
        }
    }

    fn lists(&self, is_wanted: impl Fn(&String) -> bool) -> Lists<'_> {
        Lists {
            differences: self.differences.iter().filter(|it| is_wanted(&it.measure)).collect(),
            sensitivity: self.sensitivity.iter().filter(|it| is_wanted(&it.measure)).collect(),
            disagreements: self.disagreements.iter().filter(|it| is_wanted(&it.measure)).collect(),
            rater_reliability: self.raters.iter().filter(|it| is_wanted(&it.measure)).collect(),
        }
    }
}

impl<'a> From<&'a Systems> for SystemsJson<'a> {
    fn from(systems: &'a Systems) -> Self {
        Self { systems: &systems.ranked, system_differences: &systems.differences }
    }
}

impl<'a> From<&'a Assessment> for VotesJson<'a> {
    fn from(assessment: &'a Assessment) -> Self {
        let scale = &assessment.panel.scale;
        Self {
            consensus: scale.measure.consensus,
            scale: scale.kind,
            labels: &scale.codes,
            counts: assessment.counts,
            set_members: &assessment.members,
        }
    }
}

impl<'a> ModelJson<'a> {
    fn new(model: &Comparison, systems: Option<&'a Systems>) -> Self {
        let judge = systems.and_then(|systems| systems.judge(&model.model));
        let estimates = judge.map_or(model.estimates.clone(), |judge| model.estimates.and(&judge.estimates));
        Self {
            comparison: Comparison { estimates, ..model.clone() },
            systems: judge.map(|judge| &judge.ranked).filter(|ranked| !ranked.is_empty()),
        }
    }
}

fn entries<'a>(assessments: &'a [Assessment], systems: &'a [Systems]) -> Vec<AgreementEntry<'a>> {
    let entries = assessments.iter().flat_map(|assessment| {
        let systems = systems.iter().find(|systems| systems.measure == assessment.measure().name);
        let with_people = move |model: &Comparison| {
            let mut json = ModelJson::new(model, systems);
            json.comparison.estimates = json.comparison.estimates.and(&assessment.people);
            json
        };

        let models = assessment.models.iter().map(Some).chain(assessment.models.is_empty().then_some(None));
        models.map(move |model| AgreementEntry {
            source: model.map_or(&assessment.panel.source, |model| &model.model),
            measure: &assessment.measure().name,
            group: assessment.panel.group.as_ref(),
            votes: assessment.into(),
            model: model.map(with_people),
            people: model.is_none().then_some(&assessment.people),
        })
    });
    entries.collect()
}

pub fn as_entries<S: Serializer>(assessments: &[Assessment], serializer: S) -> Result<S::Ok, S::Error> {
    entries(assessments, &[]).serialize(serializer)
}
