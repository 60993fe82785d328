//! How a table was read: which column for what, which were ignored, and the labels found.

use serde::{Deserialize, Serialize, Serializer};
use tacit_base::text::words::{counted, first_few, grouped, quoted};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TableInterpretation {
    pub file: String,
    /// The name of its layout. Empty for a table with one label for each item.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub layout: &'static str,
    /// The names of the columns in each role.
    #[serde(serialize_with = "as_object")]
    pub columns: Vec<(&'static str, Vec<String>)>,
    pub ignored: Vec<String>,
    /// Each label with its count, the commonest first.
    #[serde(serialize_with = "as_object")]
    pub labels: Vec<(String, usize)>,
    /// In place of labels, the least and the greatest of continuous scores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scores: Option<(f64, f64)>,
    /// Cells that hold no label.
    pub missing: usize,
    /// By model, the same for its labels.
    #[serde(serialize_with = "as_object", skip_serializing_if = "Vec::is_empty")]
    pub models: Vec<(String, TableInterpretation)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gold: Option<Box<TableInterpretation>>,
    /// What every figure must say if the ratings or the items are not real.
    #[serde(skip)]
    pub stamp: Option<&'static str>,
    /// Some are of simulated participants or of a model.
    #[serde(skip)]
    pub is_made_up: bool,
}

/// What a user can say that some labels are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScaleKind {
    Nominal,
    Ordinal,
    Interval,
}

impl ScaleKind {
    pub const ALL: [Self; 3] = [Self::Nominal, Self::Ordinal, Self::Interval];

    pub fn name(self) -> &'static str {
        match self {
            Self::Nominal => "nominal",
            Self::Ordinal => "ordinal",
            Self::Interval => "interval",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Nominal => "Classes, or their codes, in no order",
            Self::Ordinal => "Steps of a scale, such as 1 to 5",
            Self::Interval => "Scores whose differences can be compared, such as 0 to 100",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}

impl TableInterpretation {
    /// Of this file alone, in a few sentences.
    pub fn note(&self) -> String {
        format!("{} It has {}", self.uses(), self.counts())
    }

    /// What each column was taken for.
    pub fn uses(&self) -> String {
        let names = |names: &[String]| first_few(names.iter().map(|name| shown(name)));
        let roles = self.columns.iter().map(|(role, columns)| format!("{role} {}", names(columns)));
        let layout = if self.layout.is_empty() { String::new() } else { format!(" as {}", self.layout) };
        let mut note = format!("{} was read{layout}: {}.", self.file, roles.collect::<Vec<_>>().join("; "));
        if !self.ignored.is_empty() {
            note += &format!(" Ignored: {}.", names(&self.ignored));
        }
        note
    }

    /// The labels, as the end of a sentence.
    pub fn counts(&self) -> String {
        let counts =
            self.labels.iter().map(|(label, count)| format!("{} ({})", quoted(label), grouped(*count)));
        let missing = if self.missing > 0 {
            format!(" No label in {}.", counted(self.missing, "cell"))
        } else {
            String::new()
        };
        match self.scores {
            Some((low, high)) => format!("scores from {low} to {high}.{missing}"),
            None if self.labels.is_empty() => "none of the labels.".to_owned(),
            None => format!("{}: {}.{missing}", counted(self.labels.len(), "label"), first_few(counts)),
        }
    }
}

/// Sorts labels and their counts as a [`TableInterpretation`] has them, and drops the unused.
pub fn commonest_first(labels: impl IntoIterator<Item = (String, usize)>) -> Vec<(String, usize)> {
    let mut labels: Vec<_> = labels.into_iter().filter(|&(_, count)| count > 0).collect();
    labels.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    labels
}

fn shown(column: &str) -> String {
    if column.is_empty() { "(the column with no name)".to_owned() } else { quoted(column) }
}

fn as_object<S: Serializer>(pairs: &[(impl Serialize, impl Serialize)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}
