//! The NLI probe: an inference model's scores, grouped by what people and the pipeline said.

#[cfg(test)]
mod tests;

use std::collections::HashMap;

use serde::Serialize;
use tacit_base::text::words::listed;
use tacit_forms::observations::Observations;
use tacit_forms::plan::ExtraStatistic;
use tacit_items::entailment::{Pair, Score};
use tacit_stats::{ItemMean, Label, SHARE};

use super::agreement::panel::{AnalysisSettings, ItemGroup};
use super::estimates::BootstrapBatch;
use super::{Assessment, Estimates, Metric};

/// One NLI model on one source's items under one measure.
#[derive(Clone, Debug, Serialize)]
pub struct Probe {
    pub nli_model: String,
    pub source: String,
    pub measure: String,
    /// Triplets that the NLI model has yet to score. They are in no figure.
    pub unscored: usize,
    /// Scored triplets that were cut to the model's length.
    pub truncated: usize,
    pub checks: Vec<MeanScores>,
    pub items: Vec<ScoredItem>,
}

/// The mean scores of the items that a check puts under one label.
#[derive(Clone, Debug, Serialize)]
pub struct MeanScores {
    pub check: ProbeCheck,
    #[serde(flatten)]
    pub group: Option<ItemGroup>,
    pub label: String,
    #[serde(skip)]
    pub wording: String,
    pub items: usize,
    pub contexts: usize,
    #[serde(flatten)]
    pub estimates: Estimates,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ProbeCheck {
    ByConsensus,
    ByModel,
    /// Where only one side chose the measure's strict label.
    Disagreement,
}

#[derive(Clone, Debug, Serialize)]
pub struct ScoredItem {
    pub item: String,
    #[serde(flatten)]
    pub pair: Pair,
    pub consensus: Option<String>,
    pub model_label: Option<String>,
    #[serde(flatten)]
    pub score: Score,
    /// Its place in the panel.
    #[serde(skip)]
    place: usize,
}

/// A row of a check, and which of the panel's items belong in it.
struct ProbeClass {
    check: ProbeCheck,
    label: String,
    wording: String,
    members: Vec<bool>,
}

/// For each NLI model that has scored any of the items that the plan probes.
pub(super) fn all(
    observations: &Observations,
    assessments: &[Assessment],
    tags: &[ItemGroup],
    settings: AnalysisSettings,
) -> Vec<Probe> {
    let mut probes = Vec::new();
    for (nli_model, scores) in &observations.entailment {
        let probed =
            assessments.iter().filter(|assessment| assessment.measure().has(ExtraStatistic::NliProbe));
        let mut own = Vec::new();
        for assessment in probed {
            let (items, unscored) = scored(assessment, scores);
            own.push(Probe {
                nli_model: nli_model.clone(),
                source: assessment.panel.source.clone(),
                measure: assessment.measure().name.clone(),
                unscored,
                truncated: items.iter().filter(|item| item.score.truncated).count(),
                checks: checks(observations, assessment, &items, tags, settings),
                items,
            });
        }
        if own.iter().any(|probe| !probe.items.is_empty()) {
            probes.extend(own);
        }
    }
    probes
}

/// The sentence of the methods paragraph.
pub(super) fn method(probes: &[Probe]) -> Option<String> {
    let mut models: Vec<&str> = probes.iter().map(|probe| &*probe.nli_model).collect();
    models.dedup();
    if models.is_empty() {
        return None;
    }

    Some(format!(
        "Each triplet was put into words by fixed rules and scored as a hypothesis, with its context as the \
             premise, by natural language inference with {}.",
        listed(models)
    ))
}

/// The items that have a score, and the number of triplets that have none.
fn scored(assessment: &Assessment, scores: &HashMap<Pair, Score>) -> (Vec<ScoredItem>, usize) {
    let items = &assessment.panel.items;
    let scale = &assessment.panel.scale;
    let code = |label: Option<Label>| label.map(|label| scale.code(label).to_owned());
    let pairs = (0..items.ids.len()).filter_map(|i| Some((i, Pair::new(items.context(i), items.text(i))?)));

    let mut scored = Vec::new();
    let mut unscored = 0;
    for (place, pair) in pairs {
        match scores.get(&pair) {
            None => unscored += 1,
            Some(&score) => scored.push(ScoredItem {
                item: items.ids[place].clone(),
                pair,
                consensus: code(assessment.consensus[place]),
                model_label: code(items.models[0].labels[place]),
                score,
                place,
            }),
        }
    }
    (scored, unscored)
}

/// For all items, then for each group of contexts. A label with no items has no row.
fn checks(
    observations: &Observations,
    assessment: &Assessment,
    scored: &[ScoredItem],
    tags: &[ItemGroup],
    settings: AnalysisSettings,
) -> Vec<MeanScores> {
    let classes = classes(assessment);
    let clusters = &assessment.panel.items.clusters;

    let mut rows = Vec::new();
    for group in std::iter::once(None).chain(tags.iter().map(Some)) {
        let context = |item: &ScoredItem| &observations.contexts[clusters[item.place] as usize];
        let inside = || scored.iter().filter(|item| group.is_none_or(|group| group.holds(context(item))));
        for class in &classes {
            let members = inside().filter(|item| class.members[item.place]);
            let (scores, mut contexts): (Vec<Score>, Vec<u32>) =
                members.map(|item| (item.score, clusters[item.place])).unzip();
            let estimates = means(&scores, &contexts, settings);
            contexts.sort_unstable();
            contexts.dedup();
            rows.push(MeanScores {
                check: class.check,
                group: group.cloned(),
                label: class.label.clone(),
                wording: class.wording.clone(),
                items: scores.len(),
                contexts: contexts.len(),
                estimates,
            });
        }
    }

    rows.retain(|row| row.items > 0);
    rows
}

fn classes(assessment: &Assessment) -> Vec<ProbeClass> {
    let scale = &assessment.panel.scale;
    let people = &assessment.consensus;
    let model = &assessment.panel.items.models[0].labels;
    let mut classes = Vec::new();
    for (check, labels) in [(ProbeCheck::ByConsensus, people), (ProbeCheck::ByModel, model)] {
        classes.extend(scale.labels().map(|label| ProbeClass {
            check,
            label: scale.code(label).to_owned(),
            wording: scale.wording(label).to_owned(),
            members: labels.iter().map(|&given| given == Some(label)).collect(),
        }));
    }

    let Some(strict) = scale.strict() else { return classes };
    for (label, who, strict_side, other_side) in
        [("A", "the model", model, people), ("B", "people", people, model)]
    {
        let differs = |(&one, &other): (&Option<Label>, &Option<Label>)| {
            one == Some(strict) && other.is_some_and(|other| other != strict)
        };
        classes.push(ProbeClass {
            check: ProbeCheck::Disagreement,
            label: label.to_owned(),
            wording: format!("{label}: {} to {who} only", scale.wording(strict)),
            members: strict_side.iter().zip(other_side).map(differs).collect(),
        });
    }
    classes
}

fn means(scores: &[Score], contexts: &[u32], settings: AnalysisSettings) -> Estimates {
    let mean = |value: fn(&Score) -> f64| {
        ItemMean::new(scores.iter().map(|score| Some(value(score))).collect()).within(SHARE)
    };
    let mut batch = BootstrapBatch::default();
    batch.add(Metric::Entailment, mean(|score| score.entailment));
    batch.add(Metric::Neutral, mean(|score| score.neutral));
    batch.add(Metric::Contradiction, mean(|score| score.contradiction));
    batch.add(Metric::EntailRate, mean(|score| f64::from(score.is_entailed())));
    batch.estimate(settings.bootstrap(contexts))
}
