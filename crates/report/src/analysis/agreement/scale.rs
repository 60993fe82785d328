//! A closed measure together with its answer codes.

use tacit_forms::plan::Measure;
use tacit_stats::Label;

#[derive(Clone, Debug)]
pub struct Scale {
    pub measure: Measure,
    /// A [`Label`] is an index into these.
    pub codes: Vec<String>,
    /// How many answers a rater could choose from.
    pub options: usize,
}

impl Scale {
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

    /// By label; 0 for one that the plan does not score.
    pub fn scores(&self) -> Vec<f64> {
        self.codes.iter().map(|code| self.measure.scores.get(code).copied().unwrap_or(0.0)).collect()
    }
}
