//! Who gave which label to which item, from anyone's table.
//!
//! Where a table has one plain reading, that is taken. Where it has two, the error is an
//! [`Ambiguity`](tacit_base::error::ambiguity::Ambiguity) that names the setting for each. `docs/reference/tables.md` gives the
//! rules.

mod columns;
pub mod contests;
mod ids;
mod judges;
mod labels;
mod layout;
mod listed;
mod long;
mod options;
mod peers;
mod roles;
mod sources;
mod tools;
mod votes;
pub mod weighing_column;
mod wide;

use std::collections::BTreeMap;

use tacit_base::error::Result;
use tacit_items::table_interpretation::TableInterpretation;

use self::columns::{ITEM, LABEL, RATER, RatingColumns};
pub use self::judges::{
    ItemColumn, ItemFacts, JudgeLabels, JudgeSource, RatingsWithJudges, SampledRatings, WholeTable,
    read as read_compared, read_sampled,
};
pub use self::labels::{
    EMPTY_SET, FEW_LABELS, LabelSet, MAX_LABELS, MAX_LEVELS, SET_JOINT, are_continuous, is_fine,
    too_many_labels,
};
pub use self::options::{RatingsLayout, RatingsOptions};
pub use self::roles::ColumnRoles;
pub use self::sources::{RatingSources, open as open_sources};
use super::frame::DataFrame;
use super::{Dialect, InputFile, Interner, WithNotes};

/// One entry of `item`, `rater`, `label` and `row` for each rating, in the file's order. The first three are
/// indices into `items`, `raters` and `labels`. Every item and rater has at least one rating.
#[derive(Debug)]
pub struct ParsedRatings {
    pub item: Vec<u32>,
    /// Where the table names no raters, the vote's place among its item's votes.
    pub rater: Vec<u32>,
    pub label: Vec<u32>,
    /// In `frame`.
    pub row: Vec<u32>,
    /// For each item, an index into `clusters`, if the table has that column.
    pub cluster_of_item: Option<Vec<u32>>,
    pub items: Interner,
    /// Empty where the table names no raters.
    pub raters: Interner,
    pub labels: LabelSet,
    pub clusters: Interner,
    /// By rater, the number of their cohort if it was adaptive. Only Tacit's own export tells.
    pub adaptive: Vec<Option<usize>>,
    /// By item and such a cohort, where it weighed raters: whether the item is in the reliability part.
    pub weighed: BTreeMap<(usize, usize), bool>,
    pub reading: TableInterpretation,
    /// The rows that were read, and what each column was taken for.
    pub frame: DataFrame,
    pub roles: ColumnRoles,
    /// For each item, its first row in `frame`.
    pub row_of_item: Vec<u32>,
}

/// Several files are one for each rater, unless they have a rater column.
pub fn read(files: &[InputFile], options: &RatingsOptions) -> Result<WithNotes<ParsedRatings>> {
    let WithNotes { value: RatingSources { frame, options }, notes } = sources::open(files, options)?;
    let read = of_frame(frame, &options)?;
    Ok(WithNotes { value: read.value, notes: [notes, read.notes].concat() })
}

/// A file's table before any column has a role. Sheets that fit are stacked, with their names in a column.
pub fn open(file: InputFile, dialect: Dialect) -> Result<DataFrame> {
    let options = RatingsOptions { dialect, layout: Some(RatingsLayout::Long), ..RatingsOptions::default() };
    Ok(sources::open(&[file], &options)?.value.frame)
}

/// Equal for two ways to write one id, such as `007` and `7.0`.
pub fn loose_id(id: &str) -> String {
    ids::loose(&ids::canonical(id)).into_owned()
}

/// Whether the items go by numbers that no one gave them: the rows', or a tool's own for its tasks.
pub fn has_made_up_ids(ratings: &ParsedRatings) -> bool {
    match ratings.roles.item[..] {
        [] => ratings.roles.layout != RatingsLayout::RatersInRows,
        [only] => {
            let name = ratings.frame.columns[only].name.as_str();
            name == "(row)" || (name == "id" && ratings.frame.position("completed_by").is_some())
        }
        _ => false,
    }
}

/// Whether a header has the usual names of a long table.
pub(crate) fn names_long_table<'a>(header: impl Iterator<Item = &'a str> + Clone) -> bool {
    [ITEM, RATER, LABEL].iter().all(|role| header.clone().any(|name| role.rank(name).is_some()))
}

/// As [`read`], for a table that is already in memory.
pub fn of_frame(frame: DataFrame, options: &RatingsOptions) -> Result<WithNotes<ParsedRatings>> {
    let mut options = options.clone();
    let mut notes = Vec::new();
    let prepared = tools::prepare(frame, &mut options, &mut notes)?;
    let roles = layout::roles(&RatingColumns::new(&prepared.frame, &options)?)?;
    let mut ratings = votes::gather(prepared.frame, roles, &options, &mut notes)?;
    if prepared.is_own_export {
        tools::own::annotate(&mut ratings);
    }
    notes.insert(0, ratings.reading.note().into());
    Ok(WithNotes { value: ratings, notes })
}

impl ParsedRatings {
    pub fn is_anonymous(&self) -> bool {
        self.raters.is_empty()
    }
}

#[cfg(test)]
mod tests;
