//! A table that can be read in two ways, and the settings that choose between them.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq)]
pub struct Ambiguity {
    /// Whole sentences that name the file and the column or cell.
    pub problem: String,
    pub remedies: Vec<Remedy>,
}

/// One reading, and how to ask for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Remedy {
    /// A clause such as `"-99" means no rating`.
    pub case: String,
    pub setting: TableSetting,
    pub values: Vec<String>,
}

/// What a user can say about a table. `docs/tables.md` describes each.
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
    const MAX_REMEDIES: usize = 8;

    pub fn new(problem: impl ToString) -> Self {
        Self { problem: problem.to_string(), remedies: Vec::new() }
    }

    /// Adds a reading.
    pub fn or(
        mut self,
        case: impl ToString,
        setting: TableSetting,
        values: impl IntoIterator<Item = impl ToString>,
    ) -> Self {
        if self.remedies.len() < Self::MAX_REMEDIES {
            let values = values.into_iter().map(|value| value.to_string()).collect();
            self.remedies.push(Remedy { case: case.to_string(), setting, values });
        }
        self
    }

    /// Adds a reading whose setting takes no value.
    pub fn or_switch(self, case: &str, setting: TableSetting) -> Self {
        self.or(case, setting, [""; 0])
    }
}

/// As the command line words it. The console shows a button for each remedy.
impl fmt::Display for Ambiguity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.problem)?;
        self.remedies
            .iter()
            .try_for_each(|remedy| write!(out, "\n  If {}, add {}", remedy.case, remedy.typed()))
    }
}

impl Remedy {
    /// Ready to paste into a shell.
    fn typed(&self) -> String {
        let option = self.setting.option();
        let with = |value: &String| {
            let is_plain = |c: char| c.is_alphanumeric() || "_-.,=/:+@".contains(c);
            let joint = if value.starts_with('-') { '=' } else { ' ' };
            if !value.is_empty() && value.chars().all(is_plain) {
                format!("{option}{joint}{value}")
            } else {
                format!("{option}{joint}'{}'", value.replace('\'', r"'\''"))
            }
        };
        match self.setting {
            _ if self.values.is_empty() => option.to_owned(),
            TableSetting::Raters | TableSetting::RaterColumns => with(&self.values.join(",")),
            _ => self.values.iter().map(with).collect::<Vec<_>>().join(" "),
        }
    }
}

impl TableSetting {
    fn option(self) -> &'static str {
        match self {
            Self::Layout => "--layout",
            Self::ItemColumn => "--item-column",
            Self::RaterColumn => "--rater-column",
            Self::LabelColumn => "--label-column",
            Self::ClusterColumn => "--cluster-column",
            Self::Raters => "--raters",
            Self::RaterColumns => "--rater-columns",
            Self::IgnoreColumn => "--ignore-column",
            Self::AgainstColumn => "--against-column",
            Self::GoldColumn => "--gold-column",
            Self::Where => "--where",
            Self::Missing => "--missing",
            Self::KeepLabel => "--keep-label",
            Self::Read => "--read",
            Self::SetSeparator => "--set-separator",
            Self::NoHeader => "--no-header",
            Self::NoQuotes => "--no-quotes",
            Self::Measure => "--measure",
            Self::Overlap => "--overlap",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_remedy_can_be_pasted_into_a_shell() {
        let doubt = Ambiguity::new("f.csv: which?")
            .or("a", TableSetting::Missing, ["-99", "don't $know"])
            .or("b", TableSetting::Raters, ["Ana", "Bo Li"])
            .or("c", TableSetting::RaterColumn, [""])
            .or_switch("d", TableSetting::NoHeader);
        let lines = [
            "f.csv: which?",
            r"  If a, add --missing=-99 --missing 'don'\''t $know'",
            "  If b, add --raters 'Ana,Bo Li'",
            "  If c, add --rater-column ''",
            "  If d, add --no-header",
        ];
        assert_eq!(doubt.to_string(), lines.join("\n"));
    }
}
