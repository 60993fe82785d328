//! Tables with a row for each item and a column for each rater.

use std::collections::{HashMap, HashSet};

use super::builder::Builder;
use crate::error::Result;
use crate::spelling::{is_missing, key};
use crate::tabular::heading::{columns_named, plain_name};
use crate::tabular::{Row, Table, Wanted, quoted};
use crate::words::{counted, first_few};

/// Columns that describe the item, or sum up the raters.
const NOT_RATERS: &[&str] = &[
    "id",
    "index",
    "unnamed 0",
    "remark",
    "remarks",
    "description",
    "text",
    "sentence",
    "premise",
    "hypothesis",
    "question",
    "context",
    "dataset",
    "genre",
    "note",
    "notes",
    "comment",
    "comments",
    "gold",
    "majority",
    "consensus",
    "total",
    "mean",
];
const SUMMARY_ROWS: [&str; 5] = ["total", "totals", "sum", "mean", "average"];
const IF_LONG: &str = "If each row is one rating, name the columns with --rater-column and --label-column.";

/// Unless the user `asked` for this shape, a table that only doubtfully has it is refused.
pub fn read(
    table: &Table,
    item: &Wanted,
    asked: bool,
    builder: &mut Builder,
    notes: &mut Vec<String>,
) -> Result<()> {
    let file_name = table.sheet.file_name();
    // R and pandas leave the column of row names without a name.
    let unnamed = table.header.cell(0).is_empty().then_some(0);
    let item_column = table.column(item, notes)?.or(unnamed);
    if item_column.is_none() {
        if !asked {
            return Err(table.lacks(item));
        }
        notes.push(format!("{file_name} has no item column, so its rows are numbered from 1."));
    }
    let raters = rater_columns(table, [item_column, builder.cluster_column], notes)?;
    let mut lines = HashMap::new();
    table.for_each_row(|row| {
        let name =
            item_column.map_or_else(|| (lines.len() + 1).to_string(), |column| row.cell(column).to_owned());
        if let Some(earlier) = lines.insert(name.clone(), row.line()).filter(|_| !name.is_empty()) {
            let (name, earlier) = (quoted(&name), table.sheet.line_name(earlier));
            let problem =
                format!("item {name} is also on {earlier}, but a wide table has one row for each. {IF_LONG}");
            return Err(table.sheet.error(row.line(), problem));
        }
        if let Some(column) = nameless(table, row).find(|&column| Some(column) != unnamed) {
            let problem =
                format!("column {} has a value but no name. Name its rater, or remove it.", column + 1);
            return Err(table.sheet.error(row.line(), problem));
        }
        if !asked {
            refuse_summary(table, row, &name)?;
        }
        raters.iter().try_for_each(|&(column, rater)| builder.add(row, &name, rater, row.cell(column)))
    })?;
    if asked { Ok(()) } else { refuse_stranger(table, &raters, builder.keep_na) }
}

fn rater_columns<'a>(
    table: &'a Table,
    taken: [Option<usize>; 2],
    notes: &mut Vec<String>,
) -> Result<Vec<(usize, &'a str)>> {
    let described = columns_named(&table.header, NOT_RATERS);
    let free = table.header.filled().filter(|&(column, _)| !taken.contains(&Some(column)));
    let (others, raters): (Vec<_>, Vec<_>) = free.partition(|(column, _)| described.contains(column));
    let mut seen = HashSet::new();
    if let Some((_, name)) = raters.iter().find(|(_, name)| !seen.insert(name)) {
        return Err(table.header_error(format!(
            "two columns are named {}. Give each rater their own name.",
            quoted(name)
        )));
    }
    if raters.is_empty() {
        return Err(table.header_error("there is no column of ratings. Add columns named rater and label."));
    }
    let names = |columns: &[(usize, &str)]| first_few(columns.iter().map(|(_, name)| quoted(name)));
    let left_out = if others.is_empty() { String::new() } else { format!(" Left out: {}.", names(&others)) };
    let (file_name, count) = (table.sheet.file_name(), counted(raters.len(), "rater"));
    notes.push(format!("{file_name} was read as a wide table with {count}: {}.{left_out}", names(&raters)));
    Ok(raters)
}

/// The columns in which `row` has a value and the header has none.
fn nameless(table: &Table, row: &Row) -> impl Iterator<Item = usize> {
    row.filled().map(|(column, _)| column).filter(|&column| table.header.cell(column).is_empty())
}

fn refuse_summary(table: &Table, row: &Row, item: &str) -> Result<()> {
    if !SUMMARY_ROWS.contains(&plain_name(item).as_str()) {
        return Ok(());
    }
    let problem =
        format!("{} looks like a summary. Remove the row, or add --wide if it is an item.", quoted(item));
    Err(table.sheet.error(row.line(), problem))
}

/// A column with no label in common with the others, or many of its own, is more likely a description
/// or a row number than a rater.
fn refuse_stranger(table: &Table, raters: &[(usize, &str)], keep_na: bool) -> Result<()> {
    let mut spellings = vec![HashSet::new(); raters.len()];
    table.for_each_row(|row| {
        for (seen, &(column, _)) in spellings.iter_mut().zip(raters) {
            if !seen.contains(row.cell(column)) && !is_missing(row.cell(column), keep_na) {
                seen.insert(row.cell(column).to_owned());
            }
        }
        Ok(())
    })?;
    let labels: Vec<HashSet<_>> =
        spellings.iter().map(|seen| seen.iter().map(|cell| key(cell)).collect()).collect();
    let mut users = HashMap::new();
    labels.iter().flatten().for_each(|label| *users.entry(label).or_insert(0) += 1);
    let is_stranger = |used: &HashSet<String>| {
        let own = used.iter().filter(|&label| users[label] == 1).count();
        let shared = used.len() - own;
        own > shared && (shared == 0 || own >= 5)
    };
    let Some(stranger) = labels.iter().position(is_stranger) else { return Ok(()) };
    Err(table.header_error(format!(
        "the column {} has labels unlike the others', so it may not be a rater. Remove it, or add --wide if it is \
         one. {IF_LONG}",
        quoted(raters[stranger].1)
    )))
}
