//! A long table's column of raters that may be something else, and one that may be so without the name.

use tacit_base::error::Result;
use tacit_base::error::ambiguity::TableSetting;
use tacit_base::text::spelling;
use tacit_base::text::words::{among, first_few, quoted};

use super::tells_raters;
use crate::tabular::frame::DataFrame;
use crate::tabular::heading::has_word;
use crate::tabular::ratings::columns::{PERSON, RATER, REFERENCE, RatingColumns, mostly_within, names_model};
use crate::tabular::ratings::ids::RowIds;
use crate::tabular::ratings::peers::refuse_peers;
use crate::tabular::ratings::tools::RowFilter;
use crate::tabular::ratings::{ColumnRoles, RatingsOptions};

/// A column called `judge` may hold a judge's labels.
pub fn refuse_labels_as_raters(
    columns: &RatingColumns,
    rater: usize,
    label: usize,
    items: &RowIds,
) -> Result<()> {
    let names = columns.keys(rater);
    // Raters are often numbered as the labels are.
    let is_numbered = names.iter().all(|name| spelling::value(name).is_some() || name.len() == 1);
    let signs = [is_numbered, items.repeat(), RATER.rank(columns.name(rater)) < Some(2)];
    let is_surely_rater = signs.into_iter().filter(|&sign| sign).count() > 1;
    if is_surely_rater || !mostly_within(&names, &columns.keys(label)) {
        return Ok(());
    }

    if !items.repeat() && columns.label.is_none() {
        refuse_peers(columns, label, &[rater])?;
    }

    let name = columns.name(rater);
    let ambiguity =
        columns.frame.ambiguity(format!("{} holds labels, where raters' names were expected.", quoted(name)));
    let ambiguity = ambiguity.or("they are a model's labels", TableSetting::AgainstColumn, [name]);
    let ambiguity = ambiguity.or("the table names no raters", TableSetting::RaterColumn, [""]);
    Err(ambiguity.or("they are raters' names", TableSetting::RaterColumn, [name]).into())
}

/// The majority, the true label or a model may have rows of its own, as if it were a rater.
pub fn refuse_others_among_people(frame: &DataFrame, rater: usize, options: &RatingsOptions) -> Result<()> {
    let column = &frame.columns[rater];
    let is_chosen_by =
        |text: &String| RowFilter::parse(text).is_ok_and(|it| frame.find(it.column) == Some(rater));
    let is_other = |name: &&str| {
        // An id such as `A3GPT5XQ` has every word in it now and then, and some people are called Claude.
        let first = name.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_lowercase();
        let is_given_name = among("ai claude gemma", &name.to_lowercase());
        first.len() > 2 && !is_given_name && (among(REFERENCE, &first) || names_model(&first))
    };

    let others: Vec<&str> = column.values().filter(is_other).collect();
    if others.is_empty() || others.len() == column.distinct() || options.conditions.iter().any(is_chosen_by) {
        return Ok(());
    }

    let names = first_few(others.iter().map(|name| quoted(name)));
    let ambiguity = frame.ambiguity(format!("among the raters, {names} may be no person."));
    let without = others.iter().map(|name| format!("{}!={name}", column.name));
    let ambiguity = ambiguity.or("only the others are raters", TableSetting::Where, without);
    Err(ambiguity.or("all of them are raters", TableSetting::RaterColumn, [&column.name]).into())
}

pub fn refuse_unnamed_rater(
    columns: &RatingColumns,
    roles: &ColumnRoles,
    free: &[usize],
    items: &RowIds,
) -> Result<()> {
    let recurs =
        |at: usize| columns.at(at).distinct() < columns.frame.rows() || has_word(columns.name(at), PERSON);
    let is_likely = |&at: &usize| items.repeat() && recurs(at) && tells_raters(columns.at(at), items);
    let Some(likely) = free.iter().copied().find(is_likely) else { return Ok(()) };

    let name = columns.name(likely);
    let both = [&roles.item[..], &[likely]].concat();
    let ambiguity = (columns
        .frame
        .ambiguity(format!("no column is called rater, and {} tells an item's rows apart.", quoted(name))))
    .or("it names the rater", TableSetting::RaterColumn, [name])
    .or("it is part of the item's name", TableSetting::ItemColumn, columns.names(&both));
    Err(ambiguity.or("the table names no raters", TableSetting::RaterColumn, [""]).into())
}
