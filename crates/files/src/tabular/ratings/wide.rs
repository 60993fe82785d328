//! Tables with a column for each rater, each label or each item: which columns those are.

mod grid;
mod names;
mod non_raters;
mod shapes;
mod summaries;

use std::collections::HashSet;

use tacit_base::error::Result;
use tacit_base::error::ambiguity::TableSetting;
use tacit_base::text::spelling;
use tacit_base::text::spelling::key;
use tacit_base::text::words::{among, quoted};

use super::columns::{ITEM, LABEL, RATER, RatingColumns, is_bookkeeping, is_open, is_prose, mostly_within};
use super::{ColumnRoles, RatingsLayout, listed};
use crate::tabular::heading::has_word;
use crate::tabular::plain_name;

/// Columns that describe the item.
const DESCRIPTIONS: &str = "id index unnamed0 description text sentence premise hypothesis question context \
    dataset genre";
/// Words in the name of a column that sums up the raters, or that is a remark of one.
const NON_RATER_WORDS: &str = "gold majority consensus plurality total sum mean average avg median std truth adjudicated \
    aggregated agreement note notes remark remarks comment comments";

/// Unless the user `said` that the table is wide, one that may have another shape is refused.
pub fn roles(columns: &RatingColumns, roles: ColumnRoles, free: &[usize], said: bool) -> Result<ColumnRoles> {
    if !columns.raters.is_empty() {
        return Ok(ColumnRoles {
            layout: RatingsLayout::Wide,
            rater: None,
            cells: columns.raters.clone(),
            ..roles
        });
    }

    let raters = candidates(columns, free);
    if raters.is_empty() {
        return Err(columns.frame.error("there is no column of ratings. Add columns named rater and label."));
    }

    refuse_bad_names(columns, &raters)?;
    let roles = ColumnRoles { layout: RatingsLayout::Wide, rater: None, cells: raters, ..roles };

    // An item with two rows is the plainer fault, and is named when the votes are gathered.
    if roles.item.iter().all(|&at| columns.at(at).distinct() == columns.at(at).filled())
        || roles.item.len() > 1
    {
        if !said {
            shapes::refuse_raters_in_rows(columns, &roles)?;
            shapes::refuse_counts(columns, &roles.cells)?;
        }
        non_raters::refuse(columns, &roles.cells, said)?;
    }
    Ok(roles)
}

pub fn of_counts(columns: &RatingColumns, roles: ColumnRoles, free: &[usize]) -> ColumnRoles {
    if let Some(lists) = listed::of_counts(columns, free) {
        return ColumnRoles { layout: RatingsLayout::Counts, rater: None, cells: vec![lists], ..roles };
    }

    let is_number = |cell: &str| spelling::is_missing(cell, false) || spelling::value(&key(cell)).is_some();
    let is_count = |&at: &usize| columns.at(at).values().any(is_number) && !is_aside(columns.name(at));
    let mut cells: Vec<usize> = free.iter().copied().filter(is_count).collect();
    if cells.len() > 2 && shapes::is_sum(columns, cells[cells.len() - 1], &cells[..cells.len() - 1]) {
        cells.pop();
    }
    ColumnRoles { layout: RatingsLayout::Counts, rater: None, cells, ..roles }
}

pub fn by_rows(columns: &RatingColumns) -> ColumnRoles {
    let named = RATER.best_of(columns.frame, columns.free.clone()).first().copied();
    let is_unlike_next =
        || columns.free.get(1).is_some_and(|&next| !mostly_within(&columns.keys(0), &columns.keys(next)));
    let first =
        (columns.free.first() == Some(&0) && (columns.name(0).is_empty() || is_unlike_next())).then_some(0);
    let rater = if columns.options.rater.is_some() { columns.rater } else { named.or(first) };
    let cells = candidates(columns, &columns.without(rater.as_slice()));
    ColumnRoles {
        layout: RatingsLayout::RatersInRows,
        item: Vec::new(),
        rater,
        cells,
        count: None,
        cluster: None,
    }
}

/// The columns that are neither texts nor named as something else than ratings.
fn candidates(columns: &RatingColumns, free: &[usize]) -> Vec<usize> {
    let closed: Vec<usize> = free.iter().copied().filter(|&at| !is_open(columns.at(at))).collect();
    // Among numbers, a column that scatters may be a rater who uses more of the scale.
    let is_score = |&at: &usize| !is_bookkeeping(columns.name(at)) && shapes::numbers(columns, at).is_some();
    let has_scores = closed.iter().any(is_score);
    let is_scattered = |at: usize| !(closed.contains(&at) || (has_scores && is_score(&at)));
    let is_text = |at: usize| is_prose(columns.at(at)) || (closed.len() > 1 && is_scattered(at));
    let is_index = |at: usize| at == 0 && columns.name(at).is_empty();
    free.iter().copied().filter(|&at| !is_aside(columns.name(at)) && !is_text(at) && !is_index(at)).collect()
}

fn is_aside(name: &str) -> bool {
    among(DESCRIPTIONS, &plain_name(name))
        || has_word(name, NON_RATER_WORDS)
        || ["(file)", "(sheet)"].contains(&name)
}

fn refuse_bad_names(columns: &RatingColumns, raters: &[usize]) -> Result<()> {
    let mut seen = HashSet::new();
    for &at in raters {
        let column = columns.at(at);
        if column.name.is_empty() {
            let row = column.cells().position(|cell| !cell.is_empty()).unwrap_or_default();
            let problem = format!("column {} has a value but no name. Name its rater, or remove it.", at + 1);
            return Err(columns.frame.row_error(row, problem));
        }
        if !seen.insert(&column.name) {
            let name = quoted(&column.name);
            return Err(columns
                .frame
                .error(format!("two columns are named {name}. Give each rater their own name.")));
        }
    }
    Ok(())
}

/// A first row with no usual name in it, whose cells come again below, is likely to be data.
pub fn refuse_data_as_header(columns: &RatingColumns) -> Result<()> {
    let frame = columns.frame;
    let is_usual =
        |name: &str| name.is_empty() || [ITEM, RATER, LABEL].iter().any(|role| role.rank(name).is_some());
    let is_said = columns.free.len() < frame.columns.iter().filter(|column| column.distinct() > 0).count();

    if is_said
        || columns.options.layout == Some(RatingsLayout::Counts)
        || frame.columns.iter().any(|it| is_usual(&it.name))
    {
        return Ok(());
    }

    let recurs = |&&at: &&usize| columns.keys(at).contains(&key(columns.name(at)));
    let recurring = columns.free.iter().filter(recurs).count();
    if recurring == 0 || recurring * 3 < columns.free.len() {
        return Ok(());
    }

    let names = frame.names(0..frame.columns.len());
    let ambiguity = frame
        .ambiguity(format!("the first row, {names}, looks like the rows under it, and not like a header."));
    let ambiguity = ambiguity.or_switch("it is data", TableSetting::NoHeader);
    Err(ambiguity
        .or("it names the raters", TableSetting::Raters, columns.names(&candidates(columns, &columns.free)))
        .into())
}
