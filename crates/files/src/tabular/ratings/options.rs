//! What a user can say about a table of ratings.

use tacit_base::error::ambiguity::TableSetting;
use tacit_base::error::{Error, Remedy, Result};
use tacit_base::text::words::quoted;
use tacit_items::table_interpretation::ScaleKind;

use crate::tabular::Dialect;

/// The column that the names of `criteria` go into, unless `by` names another.
const CRITERION: &str = "criterion";

/// Columns go by their names. An empty name for the rater or the cluster says that there is none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RatingsOptions {
    pub layout: Option<RatingsLayout>,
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
    /// The column whose values are reported on one by one, such as the criterion.
    pub by: Option<String>,
    /// Columns that each hold the ratings on one criterion.
    pub criteria: Vec<String>,
    /// The column that names what made each item.
    pub system: Option<String>,
    /// The column with each item's text, or its length.
    pub length: Option<String>,
    /// For pairwise votes, the columns that name the two systems. `label` is then the winner's.
    pub sides: [Option<String>; 2],
    pub scale: Option<ScaleKind>,
    /// Every label, from the lowest to the highest.
    pub levels: Vec<String>,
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
pub enum RatingsLayout {
    Long,
    Wide,
    Counts,
    RatersInRows,
    VoteLists,
    SheetPerRater,
}

impl RatingsLayout {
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

    pub(super) fn has_row_for_each_item(self) -> bool {
        matches!(self, Self::Wide | Self::Counts | Self::VoteLists)
    }
}

impl RatingsOptions {
    /// The columns that tell of the items: their group, their system and their length.
    pub(super) fn facts(&self) -> [Option<&str>; 3] {
        let criterion = (!self.criteria.is_empty()).then_some(CRITERION);
        [self.by.as_deref().or(criterion), self.system.as_deref(), self.length.as_deref()]
    }

    /// Whether the user has said that the labels are scores.
    pub fn says_scores(&self) -> bool {
        self.scale.map_or(!self.levels.is_empty(), |scale| scale != ScaleKind::Nominal)
    }

    /// Takes one value of a setting, as a remedy gives it.
    pub fn set(&mut self, setting: TableSetting, value: &str) {
        let text = value.to_owned();
        match setting {
            TableSetting::Layout => self.layout = RatingsLayout::named(value),
            TableSetting::ItemColumn if self.item.contains(&text) => {}
            TableSetting::ItemColumn => self.item.push(text),
            TableSetting::RaterColumn => self.rater = Some(text),
            TableSetting::LabelColumn | TableSetting::WinnerColumn => self.label = Some(text),
            TableSetting::ClusterColumn => self.cluster = Some(text),
            TableSetting::Raters | TableSetting::RaterColumns => self.raters.push(text),
            TableSetting::IgnoreColumn => self.ignored.push(text),
            TableSetting::AgainstColumn => self.against.push(text),
            TableSetting::GoldColumn => self.gold = Some(text),
            TableSetting::ByColumn => self.by = Some(text),
            TableSetting::Criteria => self.criteria.push(text),
            TableSetting::SystemColumn => self.system = Some(text),
            TableSetting::LengthColumn => self.length = Some(text),
            TableSetting::FirstColumn => self.sides[0] = Some(text),
            TableSetting::SecondColumn => self.sides[1] = Some(text),
            TableSetting::Scale => self.scale = ScaleKind::named(value),
            TableSetting::Levels => self.levels.push(text),
            TableSetting::Where => self.conditions.push(text),
            TableSetting::Missing => self.missing.push(text),
            TableSetting::KeepLabel => self.kept.push(text),
            TableSetting::Read => self.read_as.push(text),
            TableSetting::SetSeparator => self.set_separator = Some(text),
            TableSetting::NoHeader => self.dialect.no_header = true,
            TableSetting::NoQuotes => self.dialect.no_quotes = true,
            TableSetting::Measure => self.measure = Some(text),
            TableSetting::Overlap => self.overlap = Some(text),
        }
    }
}

/// The two sides of `COLUMN=VALUE` or `CELL=LABEL`.
pub(super) fn sides<'a>(pair: &'a str, setting: TableSetting, example: &str) -> Result<(&'a str, &'a str)> {
    let sides = pair.split_once('=').map(|(left, right)| (left.trim(), right.trim()));
    sides.ok_or_else(|| {
        let remedy = Remedy::FollowExample { setting, example: example.to_owned() };
        Error::invalid(format!("{} has no equals sign.", quoted(pair))).with_remedy(remedy)
    })
}
