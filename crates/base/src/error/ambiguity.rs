//! A table that can be read in two ways, and the settings that choose between them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq)]
pub struct Ambiguity {
    /// Whole sentences that name the file and the column or cell.
    pub problem: String,
    pub readings: Vec<TableReading>,
}

/// One reading, and how to ask for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableReading {
    /// A clause such as `"-99" means no rating`.
    pub case: String,
    pub setting: TableSetting,
    pub values: Vec<String>,
}

/// What a user can say about a table. `docs/reference/tables.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TableSetting {
    Layout,
    ItemColumn,
    RaterColumn,
    LabelColumn,
    ClusterColumn,
    Raters,
    /// The same, where "raters" means something else.
    RaterColumns,
    IgnoreColumn,
    AgainstColumn,
    GoldColumn,
    ByColumn,
    Criteria,
    SystemColumn,
    LengthColumn,
    FirstColumn,
    SecondColumn,
    WinnerColumn,
    Scale,
    Levels,
    Where,
    Missing,
    KeepLabel,
    Read,
    SetSeparator,
    NoHeader,
    NoQuotes,
    Measure,
    Overlap,
}

impl Ambiguity {
    const MAX_READINGS: usize = 8;

    pub fn new(problem: impl ToString) -> Self {
        Self { problem: problem.to_string(), readings: Vec::new() }
    }

    /// Adds a reading.
    pub fn or(
        mut self,
        case: impl ToString,
        setting: TableSetting,
        values: impl IntoIterator<Item = impl ToString>,
    ) -> Self {
        if self.readings.len() < Self::MAX_READINGS {
            let values = values.into_iter().map(|value| value.to_string()).collect();
            self.readings.push(TableReading { case: case.to_string(), setting, values });
        }
        self
    }

    /// Adds a reading whose setting takes no value.
    pub fn or_switch(self, case: &str, setting: TableSetting) -> Self {
        self.or(case, setting, [""; 0])
    }
}
