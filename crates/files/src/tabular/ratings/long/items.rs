//! A long table's id that may not be the item's, or not the whole of it.

use std::collections::HashMap;

use tacit_base::error::Result;
use tacit_base::error::ambiguity::{Ambiguity, TableSetting};
use tacit_base::text::words::{among, quoted};

use super::tells_raters;
use crate::tabular::frame::FrameColumn;
use crate::tabular::heading::{has_word, last_part};
use crate::tabular::plain_name;
use crate::tabular::ratings::ColumnRoles;
use crate::tabular::ratings::columns::{ITEM, RatingColumns, is_bookkeeping, is_prose};
use crate::tabular::ratings::ids::RowIds;

/// Names of a column that tells apart the things that were rated under one id.
const DIVISIONS: &str = "system systemid systemname model modelid modelname generator criterion aspect dimension \
    metric attribute measure question questionid";
const SYSTEMS: &str = "system model generator";
/// With fewer items, an even split may be chance.
const FEWEST_SPLIT_ITEMS: usize = 5;

/// A database gives each rating an id of its own, and then another column names the item.
pub fn refuse_id_of_rows(
    columns: &RatingColumns,
    roles: &ColumnRoles,
    free: &[usize],
    items: &RowIds,
) -> Result<()> {
    let [item] = &roles.item[..] else { return Ok(()) };
    if items.repeat() {
        return Ok(());
    }

    let texts: Vec<usize> = free.iter().copied().filter(|&at| is_prose(columns.at(at))).collect();
    let could_be_item = |&at: &usize| {
        let column = columns.at(at);
        let others = RowIds::from_columns(columns.frame, &[at]);
        let is_named = is_prose(column) || ITEM.rank(&column.name).is_some() || has_word(&column.name, "id");
        let is_shared = column.distinct() * 3 <= column.filled() * 2;
        let is_one_thing = || texts.iter().all(|&text| others.difference_in(columns.at(text)).is_none());
        is_shared
            && match roles.rater {
                Some(rater) => {
                    (is_named || column.distinct() > 3) && tells_raters(columns.at(rater), &others)
                }
                None => is_named && is_one_thing(),
            }
    };

    let others: Vec<usize> = free.iter().copied().filter(could_be_item).collect();
    let Some(&other) = others.first() else { return Ok(()) };
    let id = columns.quoted(*item);
    let name = columns.quoted(other);
    let ambiguity =
        columns.frame.ambiguity(format!("every row has its own {id}, but several rows share each {name}."));
    Err(columns
        .or_each(ambiguity, &[others, vec![*item]].concat(), "names the item", TableSetting::ItemColumn)
        .into())
}

/// Where each rater saw one system's answer to a question, no rating repeats, and yet the id is not the item.
pub fn refuse_division(
    columns: &RatingColumns,
    roles: &ColumnRoles,
    free: &[usize],
    items: &RowIds,
) -> Result<()> {
    for &at in free {
        let column = columns.at(at);
        let name = plain_name(last_part(columns.name(at)));
        let Some(rows) = items.difference_in(column) else { continue };
        let is_shown_text = || {
            let is_shared =
                column.distinct() * 3 <= column.filled() * 2 && column.filled() == columns.frame.rows();
            is_shared && !is_bookkeeping(&column.name) && is_prose(column)
        };
        let is_planned = || !is_bookkeeping(&column.name) && splits_evenly(columns, roles, at, items);
        if among(DIVISIONS, &name) || is_shown_text() || is_planned() {
            let item = quoted(items.names.name(items.of_row[rows.0]));
            let cells = [rows.0, rows.1].map(|row| quoted(column.cell(row)));
            let problem = format!(
                "item {item} has {} in {} here, and {} on {}.",
                cells[1],
                columns.quoted(at),
                cells[0],
                columns.frame.line_name(rows.0)
            );
            let ambiguity = or_divided(
                columns.frame.row_ambiguity(rows.1, problem),
                &columns.names(&roles.item),
                column,
                rows.0,
            );
            return Err(ambiguity
                .or("they are ratings of one thing", TableSetting::IgnoreColumn, [&column.name])
                .into());
        }
    }
    Ok(())
}

/// Whether every item has each of the column's cells equally often, and not because of who rated it.
fn splits_evenly(columns: &RatingColumns, roles: &ColumnRoles, at: usize, items: &RowIds) -> bool {
    let frame = columns.frame;
    let column = columns.at(at);
    let is_of_rater = |rater: usize| RowIds::from_columns(frame, &[rater]).difference_in(column).is_none();
    let parts = items.len() * column.distinct();
    if items.len() < FEWEST_SPLIT_ITEMS || parts * 2 > frame.rows() || roles.rater.is_some_and(is_of_rater) {
        return false;
    }
    let mut sizes = HashMap::new();
    items.of_row.iter().zip(column.codes()).for_each(|part| *sizes.entry(part).or_insert(0) += 1);
    sizes.len() == parts && sizes.values().all(|&size| size * parts == frame.rows())
}

/// Adds the readings in which `column` tells apart the rows of one id.
pub fn or_divided(ambiguity: Ambiguity, item: &[&str], column: &FrameColumn, row: usize) -> Ambiguity {
    let name = column.name.as_str();
    let cell = column.cell(row);
    let ambiguity = ambiguity.or(
        format!("{} is part of the item's name", quoted(name)),
        TableSetting::ItemColumn,
        [item, &[name]].concat(),
    );
    if is_prose(column) {
        return ambiguity;
    }
    let ambiguity = ambiguity.or(
        format!("only the rows with {} count", quoted(cell)),
        TableSetting::Where,
        [format!("{name}={cell}")],
    );
    if has_word(name, SYSTEMS) {
        return ambiguity.or("it names the systems to rank", TableSetting::SystemColumn, [name]);
    }
    ambiguity.or("each of its values is to have results of its own", TableSetting::ByColumn, [name])
}
