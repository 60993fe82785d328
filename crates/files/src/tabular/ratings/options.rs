//! What a user can say about a table of ratings.

use tacit_base::error::doubt::Setting;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::quoted;

use crate::tabular::Dialect;

/// Columns go by their names. An empty name for the rater or the cluster says that there is none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub layout: Option<Layout>,
    /// Together these name an item.
    pub item: Vec<String>,
    pub rater: Option<String>,
    pub label: Option<String>,
    pub cluster: Option<String>,
    /// The table is wide, and exactly these columns are raters.
    pub raters: Vec<String>,
    pub ignored: Vec<String>,
    /// The columns with models' labels, in their own files or else among the ratings.
    pub against: Vec<String>,
    pub gold: Option<String>,
    /// `COLUMN=VALUE` or `COLUMN!=VALUE`, to choose rows.
    pub conditions: Vec<String>,
    /// Cells that mean no rating.
    pub missing: Vec<String>,
    /// Cells that are labels, however they look.
    pub kept: Vec<String>,
    /// `CELL=LABEL`.
    pub read_as: Vec<String>,
    /// Empty if cells are not sets.
    pub set_separator: Option<String>,
    /// `NA` and its like are labels, not missing ratings.
    pub keep_na: bool,
    pub dialect: Dialect,
    /// For an import, the study's question that the labels answer.
    pub measure: Option<String>,
    /// For an import, `same` if ratings like stored ones are those again, and `new` if they are not.
    pub overlap: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Long,
    Wide,
    Counts,
    RatersInRows,
    VoteLists,
    SheetPerRater,
}

impl Layout {
    pub const ALL: [Self; 6] =
        [Self::Long, Self::Wide, Self::Counts, Self::RatersInRows, Self::VoteLists, Self::SheetPerRater];

    pub fn name(self) -> &'static str {
        match self {
            Self::Long => "long",
            Self::Wide => "wide",
            Self::Counts => "counts",
            Self::RatersInRows => "raters-in-rows",
            Self::VoteLists => "vote-lists",
            Self::SheetPerRater => "sheet-per-rater",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Long => "A row for each rating",
            Self::Wide => "A row for each item and a column for each rater",
            Self::Counts => "A row for each item and a column for each label, with its number of votes",
            Self::RatersInRows => "A row for each rater and a column for each item",
            Self::VoteLists => "A row for each item, with its votes as a list in one cell",
            Self::SheetPerRater => "A sheet or file for each rater",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|layout| layout.name() == name)
    }
}

impl Options {
    /// Takes one value of a setting, as a remedy gives it.
    pub fn set(&mut self, setting: Setting, value: &str) {
        let text = value.to_owned();
        match setting {
            Setting::Layout => self.layout = Layout::named(value),
            Setting::ItemColumn if self.item.contains(&text) => {}
            Setting::ItemColumn => self.item.push(text),
            Setting::RaterColumn => self.rater = Some(text),
            Setting::LabelColumn => self.label = Some(text),
            Setting::ClusterColumn => self.cluster = Some(text),
            Setting::Raters | Setting::RaterColumns => self.raters.push(text),
            Setting::IgnoreColumn => self.ignored.push(text),
            Setting::AgainstColumn => self.against.push(text),
            Setting::GoldColumn => self.gold = Some(text),
            Setting::Where => self.conditions.push(text),
            Setting::Missing => self.missing.push(text),
            Setting::KeepLabel => self.kept.push(text),
            Setting::Read => self.read_as.push(text),
            Setting::SetSeparator => self.set_separator = Some(text),
            Setting::NoHeader => self.dialect.no_header = true,
            Setting::NoQuotes => self.dialect.no_quotes = true,
            Setting::Measure => self.measure = Some(text),
            Setting::Overlap => self.overlap = Some(text),
        }
    }
}

/// The two sides of `COLUMN=VALUE` or `CELL=LABEL`.
pub(super) fn sides<'a>(pair: &'a str, example: &str) -> Result<(&'a str, &'a str)> {
    let sides = pair.split_once('=').map(|(left, right)| (left.trim(), right.trim()));
    sides.ok_or_else(|| {
        Error::Invalid(format!("{} has no equals sign. Write it as in {example}", quoted(pair)))
    })
}
