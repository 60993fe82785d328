//! Tables with a row for each rating: which column is the rater, and which the label.

mod items;
mod raters;

use std::cell::LazyCell;

use tacit_base::error::Result;
use tacit_base::error::ambiguity::TableSetting;
use tacit_base::text::spelling;
use tacit_base::text::words::among;

pub use self::items::or_divided;
use self::items::{refuse_division, refuse_id_of_rows};
pub use self::raters::refuse_others_among_people;
use self::raters::{refuse_labels_as_raters, refuse_unnamed_rater};
use super::columns::{LABEL, RATER, RatingColumns, is_bookkeeping, is_open, is_prose};
use super::ids::{RowIds, repeated_pair};
use super::labels::{FEW_LABELS, is_fine};
use super::{ColumnRoles, RatingsLayout};
use crate::tabular::frame::FrameColumn;
use crate::tabular::plain_name;

const COUNTS: &str = "count counts n votes nvotes numvotes freq frequency tally";
/// A column on which raters agree so far beyond chance is about the item.
const CLEAR_AGREEMENT: f64 = 0.3;

pub fn roles(
    columns: &RatingColumns,
    mut roles: ColumnRoles,
    free: &[usize],
    items: &RowIds,
) -> Result<ColumnRoles> {
    let mut free = free.to_vec();
    if columns.options.rater.is_none() {
        roles.rater = named_rater(columns, &free)?;
    }
    if roles.rater.is_none() {
        roles.count = count_column(columns, &roles, &free, items)?;
    }
    free.retain(|&at| Some(at) != roles.rater && Some(at) != roles.count);
    let label = match columns.label {
        Some(label) => label,
        None => label_column(columns, &roles, &free, items)?,
    };
    roles.cells = vec![label];
    free.retain(|&at| at != label);

    match (roles.rater, &columns.options.rater) {
        (Some(rater), None) => {
            refuse_labels_as_raters(columns, rater, label, items)?;
            refuse_others_among_people(columns.frame, rater, columns.options)?;
        }
        (None, None) if roles.count.is_none() => refuse_unnamed_rater(columns, &roles, &free, items)?,
        _ => {}
    }
    if columns.item.is_empty() {
        refuse_id_of_rows(columns, &roles, &free, items)?;
        refuse_division(columns, &roles, &free, items)?;
    }
    Ok(roles)
}

fn named_rater(columns: &RatingColumns, free: &[usize]) -> Result<Option<usize>> {
    let mut named = RATER.best_of(columns.frame, free.to_vec());
    named.dedup_by(|&mut b, &mut a| columns.at(a).codes() == columns.at(b).codes());
    if named.len() > 1 {
        let names = columns.frame.names(named.iter().copied());
        let ambiguity = columns.frame.ambiguity(format!("any of {names} could name the rater."));
        return Err(columns.or_each(ambiguity, &named, "names the rater", TableSetting::RaterColumn).into());
    }
    Ok(named.first().copied())
}

fn count_column(
    columns: &RatingColumns,
    roles: &ColumnRoles,
    free: &[usize],
    items: &RowIds,
) -> Result<Option<usize>> {
    let is_whole =
        |&at: &usize| columns.at(at).values().all(|cell| spelling::key(cell).parse::<u32>().is_ok());
    let whole: Vec<usize> = free.iter().copied().filter(is_whole).collect();

    // Votes repeat within an item, and the labels of a tally do not.
    let label = columns.label.or(LABEL.best_of(columns.frame, free.to_vec()).first().copied());
    let is_tally = items.repeat() && label.is_some_and(|at| tells_raters(columns.at(at), items));
    let is_beside_tally = |&at: &usize| {
        is_tally
            && Some(at) != label
            && !is_bookkeeping(columns.name(at))
            && items.difference_in(columns.at(at)).is_some()
    };
    let named = whole.iter().copied().find(|&at| among(COUNTS, &plain_name(columns.name(at))));
    let named = named.or(whole.iter().copied().rfind(is_beside_tally));

    match (roles.layout, named.filter(|_| free.len() + columns.label.iter().len() > 1)) {
        (RatingsLayout::Counts, named) => named.or(whole.last().copied()).map(Some).ok_or_else(|| {
            columns.frame.error("no column holds counts, which are whole numbers. Check the layout.")
        }),
        (_, Some(count)) if columns.options.layout.is_none() => {
            let ambiguity =
                columns.frame.ambiguity(format!("{} may hold counts of votes.", columns.quoted(count)));
            let ambiguity = ambiguity.or(
                "a row stands for that many votes",
                TableSetting::Layout,
                [RatingsLayout::Counts.name()],
            );
            Err(ambiguity.or("a row is one vote", TableSetting::Layout, [RatingsLayout::Long.name()]).into())
        }
        _ => Ok(None),
    }
}

/// Raters disagree somewhere, so the label varies within an item, as its text and its true label do not.
fn label_column(
    columns: &RatingColumns,
    roles: &ColumnRoles,
    free: &[usize],
    items: &RowIds,
) -> Result<usize> {
    let frame = columns.frame;
    let raters = LazyCell::new(|| roles.rater.map(|rater| RowIds::from_columns(frame, &[rater])));
    let rank = |at: usize| LABEL.rank(columns.name(at));
    let varies = |&at: &usize| items.difference_in(columns.at(at)).is_some();
    let is_of_rater =
        |at: usize| raters.as_ref().is_some_and(|raters| raters.difference_in(columns.at(at)).is_none());

    let is_plausible = |&at: &usize| match rank(at) {
        Some(0) => true,
        Some(_) => !is_prose(columns.at(at)),
        None => !is_open(columns.at(at)) && !is_bookkeeping(columns.name(at)) && !columns.name(at).is_empty(),
    };

    let plausible: Vec<usize> = free.iter().copied().filter(is_plausible).collect();
    let is_live = |at: &usize| varies(at) && (rank(*at).is_some() || !is_of_rater(*at));
    let live: Vec<usize> = plausible.iter().copied().filter(is_live).collect();
    let best = LABEL.best_of(frame, plausible.clone());

    let rivals: Vec<usize> = match best[..] {
        [best] if live.contains(&best) && rank(best) == Some(0) => return Ok(best),
        [best] if live.contains(&best) => {
            // A `score` may be a confidence or a time, and then raters agree more on the real label.
            let own = items.agreement_in(columns.at(best));
            let bar = match rank(best) {
                _ if is_measured(columns.at(best)) => f64::MIN,
                Some(1) => own.max(0.0) + CLEAR_AGREEMENT,
                _ => own.clamp(CLEAR_AGREEMENT / 3.0, CLEAR_AGREEMENT),
            };
            let is_rival = |&at: &usize| items.agreement_in(columns.at(at)) > bar;
            live.into_iter().filter(|at| rank(*at).is_some() || is_rival(at)).collect()
        }
        [] if live.is_empty() => plausible,
        [] => live,
        _ => [best.clone(), live.into_iter().filter(|at| !best.contains(at)).collect()].concat(),
    };

    let rivals = if rivals.is_empty() { LABEL.best_of(frame, free.to_vec()) } else { rivals };
    let names = frame.names(rivals.iter().copied());
    let ambiguity = match rivals[..] {
        [only] => return Ok(only),
        [] => {
            let ambiguity = frame.ambiguity(format!("no column among {} looks like the label.", frame.names(0..frame.columns.len())));
            return Err(columns.or_each(ambiguity, free, "holds the labels", TableSetting::LabelColumn).into());
        }
        [first, second, ..] if items.repeat() && !varies(&first) && varies(&second) => frame.ambiguity(format!(
            "{} is the same in all the rows of an item, and {} is not, so it may not be what the raters said.",
            columns.quoted(first),
            columns.quoted(second)
        )),
        _ => frame.ambiguity(format!("any of {names} could be the label.")),
    };

    let ambiguity = columns.or_each(
        ambiguity,
        &rivals[..rivals.len().min(6)],
        "holds the ratings",
        TableSetting::LabelColumn,
    );
    if items.repeat() {
        return Err(ambiguity
            .or("each of them is a criterion", TableSetting::Criteria, columns.names(&rivals))
            .into());
    }
    Err(ambiguity.or("each of them is a rater", TableSetting::Raters, columns.names(&rivals)).into())
}

/// Whether it has many different numbers, or ones that are finer than halves.
fn is_measured(column: &FrameColumn) -> bool {
    let numbers = || column.values().take(100).filter_map(|cell| spelling::value(&spelling::key(cell)));
    numbers().count() > FEW_LABELS || numbers().any(is_fine)
}

/// Whether no item has one of its cells twice.
pub fn tells_raters(column: &FrameColumn, items: &RowIds) -> bool {
    column.filled() == items.of_row.len() && repeated_pair(&items.of_row, column.codes()).is_none()
}
