//! Every measure that a study asked, so that none goes missing from its report.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;
use tacit_files::tabular::ratings::{EMPTY_SET, SET_JOINT};
use tacit_forms::form::{AnswerShape, IN_PRACTICE, ON_CHECKS, label_set, passes_check};
use tacit_forms::observations::{Item, Observations, Rating};
use tacit_forms::plan::{AnalysisPlan, Consensus, Measure, MeasureKind};
use tacit_items::item_table::LABEL_TAG;
use tacit_items::table_interpretation::ScaleKind;

use super::agreement::scale::{LabelSets, Scale};

/// A measure with its items and every answer to them.
pub struct MeasureData<'a> {
    pub scale: Arc<Scale>,
    pub planned: bool,
    /// Ascending indices into the study's items.
    pub items: Vec<usize>,
    pub ratings: Vec<&'a Rating>,
}

/// What became of one measure. Only included participants are counted.
#[derive(Clone, Debug, Serialize)]
pub struct MeasureSummary {
    pub measure: String,
    pub title: String,
    pub kind: MeasureKind,
    pub in_plan: bool,
    pub items: usize,
    pub unanswered_items: usize,
    pub answers: usize,
    /// Codes that the plan names and the form lacks, or that the form has and the plan does not score.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mismatched_codes: Vec<String>,
}

/// One attention check, over everyone who answered it.
#[derive(Clone, Debug, Serialize)]
pub struct CheckSummary {
    pub source: String,
    pub item: String,
    pub text: String,
    pub answered: usize,
    pub failed: usize,
}

/// Free text, as typed by an included participant.
#[derive(Clone, Debug)]
pub struct TextAnswer {
    pub measure: String,
    pub source: String,
    pub item: String,
    pub participant: String,
    pub text: String,
}

impl<'a> MeasureData<'a> {
    /// In the plan's order, then any measures that the plan does not know.
    pub fn index(observations: &'a Observations, plan: &AnalysisPlan) -> Vec<Self> {
        let mut items: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (index, item) in observations.items.iter().enumerate() {
            items.entry(&item.measure).or_default().push(index);
        }

        let mut measures: Vec<_> = items.into_iter().collect();
        measures.sort_by_key(|(name, _)| {
            plan.measures.iter().position(|m| m.name == *name).unwrap_or(usize::MAX)
        });

        let mut measure_of_item = vec![0; observations.items.len()];
        for (position, (_, items)) in measures.iter().enumerate() {
            items.iter().for_each(|&item| measure_of_item[item] = position);
        }
        let mut ratings = vec![Vec::new(); measures.len()];
        for rating in &observations.ratings {
            ratings[measure_of_item[rating.item as usize]].push(rating);
        }

        let measure_data = measures.into_iter().zip(ratings).map(|((name, items), ratings)| {
            let own = || items.iter().map(|&item| &observations.items[item]);
            let mut measure =
                plan.measure(name).cloned().unwrap_or_else(|| unplanned(observations, name, own()));
            if observations.weighed_measures.contains(name) && !measure.is_review() {
                measure.consensus = Consensus::Weighted;
            }
            let keys = own().filter_map(|item| item.model_answer.as_deref());
            let values = keys.chain(ratings.iter().map(|rating| &*rating.value));
            let scale = match (observations.shapes.get(name), measure.kind) {
                (Some(AnswerShape::Set), MeasureKind::Choice | MeasureKind::Background) => {
                    scale_of_sets(observations, measure, values.chain(models_answers(observations, &items)))
                }
                (Some(AnswerShape::Number), MeasureKind::Choice) => {
                    Scale::new(Measure { scale: Some(ScaleKind::Interval), ..measure }, Vec::new(), 0)
                }
                _ => scale(observations, measure, values),
            };
            Self { scale: Arc::new(scale), planned: plan.measure(name).is_some(), items, ratings }
        });
        measure_data.collect()
    }

    pub fn of_kind(measure_data: &[Self], kind: MeasureKind) -> impl Iterator<Item = &Self> {
        measure_data.iter().filter(move |data| data.scale.measure.kind == kind)
    }

    /// The answers of included participants, less any that are blank.
    pub fn counted(&self, observations: &'a Observations) -> impl Iterator<Item = &'a Rating> {
        let counts =
            |rating: &&Rating| observations.includes(rating.rater) && !rating.value.trim().is_empty();
        self.ratings.iter().copied().filter(counts)
    }

    pub fn question(&self, observations: &'a Observations) -> MeasureSummary {
        let Scale { measure, codes, .. } = &*self.scale;
        let mut answers = vec![0; observations.items.len()];
        self.counted(observations).for_each(|rating| answers[rating.item as usize] += 1);

        let named = measure.scores.keys().chain(&measure.strict_label).filter(|code| !codes.contains(code));
        let unscored = codes.iter().filter(|code| measure.is_review() && !measure.scores.contains_key(*code));
        // A sample is drawn ahead of need, so a row that nobody was asked about is no gap.
        let unanswered = self.items.iter().filter(|&&item| answers[item] == 0).count();
        let unneeded =
            if observations.sample.is_some() && measure.kind == MeasureKind::Choice { unanswered } else { 0 };
        MeasureSummary {
            measure: measure.name.clone(),
            title: measure.title.clone(),
            kind: measure.kind,
            in_plan: self.planned,
            items: self.items.len() - unneeded,
            unanswered_items: unanswered - unneeded,
            answers: answers.iter().sum(),
            mismatched_codes: named.chain(unscored).cloned().collect(),
        }
    }
}

fn unplanned<'a>(observations: &Observations, name: &str, items: impl Iterator<Item = &'a Item>) -> Measure {
    let items: Vec<&Item> = items.collect();
    let about_participant = items.iter().all(|item| item.source.is_empty());
    let kind = match observations.scales.contains_key(name) {
        _ if name.ends_with(ON_CHECKS) || name.ends_with(IN_PRACTICE) => MeasureKind::Ignored,
        true if about_participant => MeasureKind::Background,
        true => MeasureKind::Choice,
        false => MeasureKind::Text,
    };
    let mut measure = Measure::standard(name, kind);
    // "Yes" means little under a measure's name, and much under its question.
    if about_participant
        && let [only] = items[..]
        && !only.text.is_empty()
    {
        measure.title.clone_from(&only.text);
    }
    measure
}

/// A value that is off the form's scale joins its end, rather than being lost. A measure with no scale
/// at all is free text, whatever the plan says.
fn scale<'a>(
    observations: &Observations,
    mut measure: Measure,
    values: impl Iterator<Item = &'a str>,
) -> Scale {
    let mut codes = observations.scales.get(&measure.name).cloned().unwrap_or_default();
    let options = codes.len();
    if matches!(measure.kind, MeasureKind::Choice | MeasureKind::Opinion | MeasureKind::Background) {
        if codes.is_empty() {
            measure.kind = MeasureKind::Text;
        } else {
            let others: BTreeSet<&str> =
                values.filter(|value| !codes.iter().any(|code| code == value)).collect();
            codes.extend(others.into_iter().map(str::to_owned));
        }
    }
    Scale::new(measure, codes, options)
}

/// Each set that anyone gave is one label of it.
fn scale_of_sets<'a>(
    observations: &Observations,
    measure: Measure,
    values: impl Iterator<Item = &'a str>,
) -> Scale {
    let mut measure = Measure { scale: Some(ScaleKind::Nominal), ordered: false, ..measure };
    let mut members = observations.scales.get(&measure.name).cloned().unwrap_or_default();
    let codes: Vec<String> = values.collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect();

    let mut of_label = Vec::new();
    for code in &codes {
        let own = label_set::members(code).unwrap_or_default();
        let wording = if own.is_empty() { EMPTY_SET.to_owned() } else { own.join(SET_JOINT) };
        measure.labels.entry(code.clone()).or_insert(wording);
        let place = |member: String| {
            members.iter().position(|known| *known == member).unwrap_or_else(|| {
                members.push(member);
                members.len() - 1
            })
        };
        of_label.push(own.into_iter().map(place).collect());
    }
    let options = codes.len();
    Scale { sets: Some(LabelSets { members, of_label }), ..Scale::new(measure, codes, options) }
}

/// To the `items`, which ascend: those in the table, and those of models that sat the study.
fn models_answers<'a>(observations: &'a Observations, items: &[usize]) -> impl Iterator<Item = &'a str> {
    let tags = items.iter().flat_map(|&item| &observations.items[item].tags);
    let of_table = tags
        .filter(|(tag, label)| tag.starts_with(LABEL_TAG) && !label.is_empty())
        .map(|(_, label)| label.as_str());
    let sat = observations.model_cohorts.iter().flat_map(|cohort| &cohort.answers);
    let sat = sat.filter(|answer| items.binary_search(&(answer.item as usize)).is_ok());
    of_table.chain(sat.filter_map(|answer| answer.code.as_deref()))
}

/// The most often failed first.
pub fn checks(observations: &Observations, measure_data: &[MeasureData]) -> Vec<CheckSummary> {
    let mut counts: BTreeMap<usize, (usize, usize)> = BTreeMap::new();
    for measure_data in MeasureData::of_kind(measure_data, MeasureKind::Check) {
        counts.extend(measure_data.items.iter().map(|&item| (item, (0, 0))));
        for rating in &measure_data.ratings {
            let key = observations.items[rating.item as usize].model_answer.as_deref();
            let (answered, failed) = counts.entry(rating.item as usize).or_default();
            *answered += 1;
            *failed += usize::from(key.is_some_and(|key| !passes_check(&rating.value, key)));
        }
    }

    let checks = counts.into_iter().map(|(item, (answered, failed))| {
        let Item { source, id, text, .. } = observations.items[item].clone();
        CheckSummary { source, item: id, text, answered, failed }
    });
    let mut checks: Vec<CheckSummary> = checks.collect();
    checks.sort_by(|a, b| (b.failed * a.answered.max(1)).cmp(&(a.failed * b.answered.max(1))));
    checks
}

pub fn texts(observations: &Observations, measure_data: &[MeasureData]) -> Vec<TextAnswer> {
    let mut ratings: Vec<_> = MeasureData::of_kind(measure_data, MeasureKind::Text)
        .flat_map(|data| data.counted(observations))
        .collect();
    ratings.sort_by_key(|rating| (rating.item, rating.rater));
    let answers = ratings.into_iter().map(|rating| {
        let item = &observations.items[rating.item as usize];
        TextAnswer {
            measure: item.measure.clone(),
            source: item.source.clone(),
            item: item.text.clone(),
            participant: observations.raters[rating.rater as usize].pseudonym.clone(),
            text: rating.value.to_string(),
        }
    });
    answers.collect()
}
