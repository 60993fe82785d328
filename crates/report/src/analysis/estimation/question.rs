//! What is estimated of one measure, and what each of its answers counts for.

use std::collections::{BTreeMap, HashMap};

use tacit_files::tabular::ratings::contests::Winner;
use tacit_forms::form::{AnswerShape, label_set};
use tacit_forms::plan::{AnalysisPlan, Measure, MeasureKind};
use tacit_items::table_interpretation::ScaleKind;
use tacit_stats::sampled::Outcome;

use super::figures::Quantity;
use crate::analysis::Reading;
use crate::analysis::agreement::scale::{LabelSets, Scale};

/// Beyond this, sums of squares would overflow.
const LARGEST_SCORE: f64 = 1e100;

#[derive(Clone, Debug)]
pub struct Question {
    pub(super) name: String,
    pub(super) title: String,
    scale: Scale,
    by_code: HashMap<String, usize>,
    /// By label, if each is a verdict on two answers.
    winners: Option<Vec<Winner>>,
}

/// The outcomes to which an answer gives a value, with that value. It gives 0 to the others.
pub(super) type Counted = Vec<(usize, f64)>;

impl Question {
    /// `scales` and `shapes` are as a study's observations have them.
    pub fn of_study(
        name: &str,
        plan: &AnalysisPlan,
        scales: &BTreeMap<String, Vec<String>>,
        shapes: &BTreeMap<String, AnswerShape>,
    ) -> Self {
        let measure =
            plan.measure(name).cloned().unwrap_or_else(|| Measure::standard(name, MeasureKind::Choice));
        let codes = scales.get(name).cloned().unwrap_or_default();
        let without_codes =
            |kind| Scale::new(Measure { scale: Some(kind), ..measure.clone() }, Vec::new(), 0);
        let scale = match shapes.get(name) {
            Some(AnswerShape::Number) => without_codes(ScaleKind::Interval),
            Some(AnswerShape::Set) => Scale {
                sets: Some(LabelSets { members: codes, of_label: Vec::new() }),
                ..without_codes(ScaleKind::Nominal)
            },
            None => Scale::new(measure.clone(), codes.clone(), codes.len()),
        };
        let winners = scale.winners();
        Self::new(scale, winners)
    }

    /// From the lowest that an estimate of a choice among `codes` can be to the highest: 1 for a share.
    pub fn range_of_choice(name: &str, plan: &AnalysisPlan, codes: Vec<String>) -> f64 {
        let question =
            Self::of_study(name, plan, &BTreeMap::from([(name.to_owned(), codes)]), &BTreeMap::new());
        let width = |quantity| match question.range(quantity) {
            Outcome::Score(low, high) => high - low,
            Outcome::Share => 1.0,
        };
        question.quantities().map(width).fold(0.0, f64::max)
    }

    pub(crate) fn new(scale: Scale, winners: Option<Vec<Winner>>) -> Self {
        Self {
            name: scale.measure.name.clone(),
            title: scale.measure.title.clone(),
            by_code: scale.codes.iter().cloned().zip(0..).collect(),
            winners: winners.filter(|winners| !winners.is_empty()),
            scale,
        }
    }

    pub(super) fn quantities(&self) -> impl Iterator<Item = Quantity> + use<> {
        let readings: &'static [Reading] = self.scale.readings();
        readings.iter().map(|reading| reading.either(Quantity::Share, Quantity::Mean))
    }

    pub(super) fn has_labels(&self) -> bool {
        self.scale.has_labels() || self.scale.sets.is_some()
    }

    pub(super) fn is_comparison(&self) -> bool {
        self.winners.is_some()
    }

    /// Whether an answer has exactly one label.
    pub(super) fn is_exclusive(&self) -> bool {
        self.scale.sets.is_none()
    }

    /// The code and the wording of each outcome. Both are empty unless it is a label's share.
    pub(super) fn outcomes(&self, quantity: Quantity) -> Vec<(String, String)> {
        if quantity != Quantity::Share {
            return vec![Default::default()];
        }
        let codes = self.scale.sets.as_ref().map_or(&self.scale.codes, |sets| &sets.members);
        let wording = |code: &String| self.scale.measure.labels.get(code).unwrap_or(code).clone();
        codes.iter().map(|code| (code.clone(), wording(code))).collect()
    }

    pub(super) fn range(&self, quantity: Quantity) -> Outcome {
        match (quantity, tacit_stats::extremes(self.scale.values.iter().copied())) {
            (Quantity::Mean, Some((low, high))) => Outcome::Score(low, high),
            (Quantity::Mean, None) => Outcome::Score(f64::NEG_INFINITY, f64::INFINITY),
            (Quantity::Share | Quantity::WinRate, _) => Outcome::Share,
        }
    }

    /// `None` if the code is no answer to the question.
    pub(super) fn count(&self, quantity: Quantity, code: &str) -> Option<Counted> {
        let label = self.by_code.get(code).copied();
        let value = match quantity {
            Quantity::Share => {
                return Some(self.labels(code, label)?.into_iter().map(|label| (label, 1.0)).collect());
            }
            Quantity::Mean if self.scale.has_labels() => *self.scale.values.get(label?)?,
            Quantity::Mean => number(code)?,
            Quantity::WinRate => self.winners.as_ref()?[label?].score(),
        };
        Some(vec![(0, value)])
    }

    fn labels(&self, code: &str, label: Option<usize>) -> Option<Vec<usize>> {
        let Some(LabelSets { members, of_label }) = &self.scale.sets else { return Some(vec![label?]) };
        if let Some(label) = label {
            return Some(of_label[label].clone());
        }
        let place = |member: &String| members.iter().position(|known| known == member);
        Some(label_set::members(code)?.iter().filter_map(place).collect())
    }
}

pub(super) fn number(code: &str) -> Option<f64> {
    code.trim().parse().ok().filter(|number: &f64| number.abs() < LARGEST_SCORE)
}
