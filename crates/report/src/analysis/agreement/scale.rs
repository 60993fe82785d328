//! A closed measure together with its answer codes, and what those stand for.

use tacit_base::text::spelling;
use tacit_files::tabular::ratings::contests::Winner;
use tacit_forms::plan::Measure;
use tacit_items::table_interpretation::ScaleKind;
use tacit_stats::Label;

use crate::analysis::Metric;

#[derive(Clone, Debug)]
pub struct Scale {
    pub measure: Measure,
    /// A [`Label`] is an index into these. Continuous scores have none.
    pub codes: Vec<String>,
    /// How many answers a rater could choose from.
    pub options: usize,
    /// `None` if the codes may be scores or classes, and nobody has said which.
    pub kind: Option<ScaleKind>,
    /// By label, its score. Empty for classes.
    pub values: Vec<f64>,
    /// If each label stands for a set of others.
    pub sets: Option<LabelSets>,
}

#[derive(Clone, Debug)]
pub struct LabelSets {
    pub members: Vec<String>,
    /// By label, its members.
    pub of_label: Vec<Vec<usize>>,
}

/// A way to set a model beside people, with the figures that lead in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// Its label against their consensus.
    Labels,
    /// Its score against their mean.
    Scores,
}

/// With only two codes, a distance says no more than a disagreement.
const FEWEST_STEPS: usize = 3;

impl Scale {
    /// What the measure does not say is told from the codes, as far as they can.
    pub fn new(measure: Measure, codes: Vec<String>, options: usize) -> Self {
        let numbers = numbers(&codes);
        let has_steps = codes.len() >= FEWEST_STEPS && !measure.is_review();
        let kind = match (measure.scale, measure.ordered, numbers.is_some()) {
            (Some(kind), ..) => Some(kind),
            _ if !has_steps => Some(ScaleKind::Nominal),
            (None, true, true) => Some(ScaleKind::Ordinal),
            (None, false, false) => Some(ScaleKind::Nominal),
            (None, ..) => None,
        };

        // Steps in words count from 1, but two of them are a no and a yes, whose mean is a share.
        let places = || (0..codes.len()).map(|place| (place + usize::from(codes.len() > 2)) as f64).collect();
        let values =
            if kind == Some(ScaleKind::Nominal) { Vec::new() } else { numbers.unwrap_or_else(places) };
        Self { measure, codes, options, kind, values, sets: None }
    }

    pub fn label(&self, code: &str) -> Option<Label> {
        self.codes.iter().position(|known| known == code).and_then(|index| index.try_into().ok())
    }

    pub fn code(&self, label: Label) -> &str {
        &self.codes[usize::from(label)]
    }

    /// The label as readers should see it.
    pub fn wording(&self, label: Label) -> &str {
        self.measure.labels.get(self.code(label)).map_or(self.code(label), String::as_str)
    }

    pub fn labels(&self) -> impl Iterator<Item = Label> + Clone + use<> {
        (0..self.codes.len()).map(|index| index as Label)
    }

    pub fn wordings(&self) -> Vec<String> {
        self.labels().map(|label| self.wording(label).to_owned()).collect()
    }

    pub fn strict(&self) -> Option<Label> {
        self.label(self.measure.strict_label.as_deref()?)
    }

    /// For the polarity rule, by label; 0 for one that the plan does not score.
    pub fn scores(&self) -> Vec<f64> {
        self.codes.iter().map(|code| self.measure.scores.get(code).copied().unwrap_or(0.0)).collect()
    }

    /// By label, if each is a verdict on two answers.
    pub fn winners(&self) -> Option<Vec<Winner>> {
        self.codes.iter().map(|code| Winner::ALL.into_iter().find(|winner| winner.code() == code)).collect()
    }

    pub fn has_labels(&self) -> bool {
        !self.codes.is_empty()
    }

    pub fn has_scores(&self) -> bool {
        self.kind != Some(ScaleKind::Nominal)
    }

    /// Whether the labels' places are known to be evenly spaced steps, which weighted κ takes them for.
    pub fn has_even_steps(&self) -> bool {
        let steps = || self.values.windows(2).map(|pair| pair[1] - pair[0]);
        let is_even =
            steps().all(|step| steps().take(1).all(|first| (step - first).abs() < 1e-9 * first.abs()));
        self.measure.ordered || (self.has_labels() && self.has_scores() && is_even)
    }

    /// Those by which models are ranked: both, if it is not known what the codes are.
    pub fn readings(&self) -> &'static [Reading] {
        match self.kind {
            Some(ScaleKind::Nominal) => &[Reading::Labels],
            Some(_) => &[Reading::Scores],
            None => &[Reading::Labels, Reading::Scores],
        }
    }

    pub fn is_read_as(&self, reading: Reading) -> bool {
        self.readings().contains(&reading)
    }

    /// The figure of agreement among people that suits the reading.
    pub fn reliability(&self, reading: Reading) -> Metric {
        match (reading, self.kind) {
            (Reading::Labels, _) if self.sets.is_some() => Metric::MasiAlpha,
            (Reading::Labels, _) => Metric::Alpha,
            (Reading::Scores, Some(ScaleKind::Interval)) => Metric::IntervalAlpha,
            (Reading::Scores, _) => Metric::OrdinalAlpha,
        }
    }
}

/// The number that each code is or begins with, as `5` and `5 - Excellent` do, if they all rise or all fall.
pub fn numbers(codes: &[String]) -> Option<Vec<f64>> {
    let first_word =
        |code: &String| spelling::key(code.split([' ', ':', '=', ')']).next().unwrap_or_default());
    let numbers: Vec<f64> =
        spelling::values(&Vec::from_iter(codes.iter().map(first_word))).into_iter().collect::<Option<_>>()?;
    (numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b)).then_some(numbers)
}

impl Reading {
    /// What models are ranked by.
    pub fn headline(self) -> Metric {
        self.either(Metric::Mha, Metric::Spearman)
    }

    pub fn difference(self) -> Metric {
        self.either(Metric::MhaDifference, Metric::SpearmanDifference)
    }

    pub fn ceiling(self) -> Metric {
        self.either(Metric::HumanCeiling, Metric::SpearmanCeiling)
    }

    /// The model, scored as each person is for the ceiling.
    pub fn held_out(self) -> Metric {
        self.either(Metric::ModelHeldOut, Metric::SpearmanHeldOut)
    }

    pub fn gap(self) -> Metric {
        self.either(Metric::CeilingGap, Metric::SpearmanGap)
    }

    pub fn either<T>(self, for_labels: T, for_scores: T) -> T {
        match self {
            Self::Labels => for_labels,
            Self::Scores => for_scores,
        }
    }
}
