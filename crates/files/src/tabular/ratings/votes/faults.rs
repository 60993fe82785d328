//! Rows that contradict each other, or that are no ratings.

use std::collections::HashSet;

use tacit_base::error::ambiguity::TableSetting;
use tacit_base::error::{Error, Result};
use tacit_base::text::reading::fewest_words;
use tacit_base::text::spelling;
use tacit_base::text::spelling::{key, lists};
use tacit_base::text::words::{among, quoted};

use super::RawVotes;
use crate::tabular::frame::DataFrame;
use crate::tabular::plain_name;
use crate::tabular::ratings::columns::{SAMPLED_ROWS, is_bookkeeping};
use crate::tabular::ratings::ids::{RowIds, repeated_pair};
use crate::tabular::ratings::long::{or_divided, tells_raters};
use crate::tabular::ratings::{ColumnRoles, RatingsLayout, RatingsOptions};

const SUMMARIES: &str = "total totals grandtotal sum mean average avg median sd std stdev";
/// With fewer rows, none stands out.
const FEWEST_ROWS: usize = 5;
/// Second headers and totals are among this many rows at the top or the foot.
const EDGE: usize = 2;
/// A mean, a deviation and their like take up to this many rows.
const FOOT: usize = 5;

/// A second header, a row of units or a row of totals.
pub fn refuse_odd_row(
    frame: &DataFrame,
    roles: &ColumnRoles,
    votes: &RawVotes,
    options: &RatingsOptions,
) -> Result<()> {
    let naming =
        if roles.layout == RatingsLayout::RatersInRows { roles.rater } else { roles.item.first().copied() };
    let name_of = |row: usize| naming.map_or("", |at| frame.columns[at].cell(row));
    let refusal = |row: usize, problem: &str| {
        let ambiguity = frame.row_ambiguity(row, format!("{problem} Remove the row if it is no rating."));
        let condition = naming.map(|at| format!("{}!={}", frame.columns[at].name, name_of(row)));
        match condition {
            Some(condition) => ambiguity.or("the file must stay as it is", TableSetting::Where, [condition]),
            None => ambiguity,
        }
    };

    let edges = (0..frame.rows()).filter(|&row| row < EDGE || row + EDGE >= frame.rows());
    let is_alone = |row: usize| {
        let codes = naming.map(|at| frame.columns[at].codes());
        codes.is_none_or(|codes| codes.iter().filter(|&&code| code == codes[row]).count() == 1)
    };

    for row in edges.filter(|&row| is_alone(row)) {
        let is_said = options.layout == Some(RatingsLayout::Wide)
            || options.kept.iter().any(|kept| kept == name_of(row));
        let is_grid = roles.cells.len() > 1 || roles.layout == RatingsLayout::Wide;
        let is_summary =
            || among(SUMMARIES, &plain_name(name_of(row))) || is_footer(frame, roles, naming, row);
        if is_grid && !is_said && is_summary() {
            let ambiguity = refusal(row, &format!("{} looks like a summary.", quoted(name_of(row))));
            return Err(ambiguity.or("it is an item", TableSetting::KeepLabel, [name_of(row)]).into());
        }
        let odd = if frame.rows() < FEWEST_ROWS { Vec::new() } else { odd_cells(votes, row, options) };
        if let Some(first) = odd.first() {
            let ambiguity = refusal(
                row,
                &format!(
                    "{} is unlike the cells of other rows, as a second header or a total is.",
                    quoted(first)
                ),
            );
            return Err(ambiguity.or("it holds labels", TableSetting::KeepLabel, &odd).into());
        }
    }
    Ok(())
}

/// Whether a row at the foot has numbers that no row in the body has, and they or its name are of another kind.
fn is_footer(frame: &DataFrame, roles: &ColumnRoles, naming: Option<usize>, row: usize) -> bool {
    let body = frame.rows().saturating_sub(FOOT).max(FEWEST_ROWS);
    if row < body {
        return false;
    }

    let body = 0..body.min(SAMPLED_ROWS);
    let columns = || roles.cells.iter().map(|&at| &frame.columns[at]);
    let usual: HashSet<&str> = columns().flat_map(|it| body.clone().map(|row| it.cell(row))).collect();
    let is_fraction = |cell: &&str| spelling::value(&key(cell)).is_some_and(|number| number.fract() != 0.0);
    let is_new = |cell: &&str| !usual.contains(cell) && cell.contains(char::is_numeric);
    let new: Vec<&str> = columns().map(|column| column.cell(row)).filter(is_new).collect();

    let is_numbered =
        |row: usize| naming.is_some_and(|at| frame.columns[at].cell(row).contains(char::is_numeric));
    let has_first_fractions = new.iter().any(is_fraction) && !usual.iter().any(is_fraction);
    !is_numbered(row) && !new.is_empty() && (has_first_fractions || body.clone().all(is_numbered))
}

/// The cells of `row`, if it is the only one with any of them, and they are of another kind than the rest.
fn odd_cells<'a>(votes: &'a RawVotes, row: usize, options: &RatingsOptions) -> Vec<&'a str> {
    let mut is_here = vec![false; votes.cells.len()];
    let mut is_elsewhere = vec![false; votes.cells.len()];
    for (&cell, &other) in votes.cell.iter().zip(&votes.row) {
        if other as usize == row {
            is_here[cell as usize] = true;
        } else {
            is_elsewhere[cell as usize] = true;
        }
    }

    let is_said = |cell: &str| options.missing.iter().chain(&options.kept).any(|said| key(said) == key(cell));
    let those = |flags: &[bool]| -> Vec<&str> {
        let cells = votes.cells.iter().zip(flags).filter(|&(_, &flag)| flag).map(|(cell, _)| cell);
        cells
            .filter(|cell| !spelling::is_missing(cell, options.keep_na) && !is_said(cell))
            .take(1000)
            .collect()
    };
    let here = those(&is_here);
    let rest = those(&is_elsewhere);

    let number = |cell: &&str| spelling::value(&key(cell));
    let highest = rest.iter().filter_map(number).fold(1.0, f64::max);
    let words = |cell: &&str| fewest_words(cell);
    let is_odd = |cell: &&str| match (number(cell), rest.iter().filter_map(number).count()) {
        _ if rest
            .iter()
            .any(|other| key(other) == key(cell) || key(cell).starts_with(&format!("{},", key(other)))) =>
        {
            false
        }
        (Some(number), numbers) => numbers == 0 || number > 2.5 * highest,
        (None, numbers) if numbers * 2 > rest.len() => !["true", "false"].contains(&key(cell).as_str()),
        (None, _) => {
            let is_marked =
                |cell: &&str| cell.contains(['(', '/', '{', '?']) && lists::members(cell).is_none();
            (is_marked(cell) && !rest.iter().any(is_marked))
                || rest.iter().all(|other| words(other) + 2 < words(cell))
        }
    };

    if !rest.is_empty() && here.iter().all(is_odd) { here } else { Vec::new() }
}

pub fn refuse_nameless(frame: &DataFrame, votes: &RawVotes) -> Result<()> {
    let lacks_rater = |vote: usize| votes.raters.is_some() && votes.rater[vote] == RowIds::NONE;
    let Some(vote) = (0..votes.row.len()).find(|&vote| votes.item[vote] == RowIds::NONE || lacks_rater(vote))
    else {
        return Ok(());
    };
    let absent = if votes.item[vote] == RowIds::NONE { "item" } else { "rater" };
    let problem = format!(
        "there is a label but no {absent}. Fill it in, or remove the row if it is a total or a note."
    );
    Err(frame.row_error(votes.row[vote] as usize, problem))
}

pub fn refuse_repeats(frame: &DataFrame, roles: &ColumnRoles, votes: &RawVotes) -> Result<()> {
    let RawVotes { item, rater, .. } = votes;
    let has_row_each = matches!(roles.layout, RatingsLayout::Wide | RatingsLayout::VoteLists);
    let mut first_votes = vec![None; if has_row_each { votes.items.len() } else { 0 }];
    let in_second_row = |vote: usize| {
        let first: usize = *first_votes[item[vote] as usize].get_or_insert(vote);
        (votes.row[first] != votes.row[vote]).then_some((first, vote))
    };
    let second_row = if has_row_each { (0..item.len()).find_map(in_second_row) } else { None };
    let Some((first, second)) = second_row.or_else(|| repeated_pair(item, rater)) else { return Ok(()) };

    let earlier = votes.row[first] as usize;
    let row = votes.row[second] as usize;
    let name = quoted(votes.items.name(votes.item[first]));
    let line = frame.line_name(earlier);
    let problem = match &votes.raters {
        Some(raters) if second_row.is_none() => {
            format!("rater {} already rated item {name} on {line}.", quoted(raters.name(votes.rater[first])))
        }
        _ => format!(
            "item {name} is also on {line}, but a {} table has one row for each.",
            roles.layout.name()
        ),
    };

    let mut ambiguity = frame.row_ambiguity(row, format!("{problem} Keep one of the two."));
    let pairs = RowIds::from_columns(frame, &[&roles.item[..], roles.rater.as_slice()].concat());
    let divides = |&at: &usize| {
        let column = &frame.columns[at];
        let is_free = (has_row_each || !roles.cells.contains(&at)) && !is_bookkeeping(&column.name);
        is_free && column.distinct() < frame.rows() && tells_raters(column, &pairs)
    };

    let mut dividing: Vec<usize> = (0..frame.columns.len()).filter(divides).collect();
    dividing.sort_by_key(|&at| frame.columns[at].distinct());
    let item: Vec<&str> = roles.item.iter().map(|&at| frame.columns[at].name.as_str()).collect();
    for column in dividing.iter().take(2).map(|&at| &frame.columns[at]).filter(|_| !item.is_empty()) {
        ambiguity = or_divided(ambiguity, &item, column, earlier);
        if roles.layout == RatingsLayout::Wide {
            ambiguity = ambiguity.or(
                format!("{} names the rater", quoted(&column.name)),
                TableSetting::RaterColumn,
                [&column.name],
            );
        }
    }

    if roles.layout == RatingsLayout::Wide {
        ambiguity =
            ambiguity.or("each row is one rating", TableSetting::Layout, [RatingsLayout::Long.name()]);
    }
    Err(ambiguity.into())
}

/// `rows` are two of the item's, each with its cluster.
pub fn two_clusters(
    frame: &DataFrame,
    item: &str,
    [(earlier, first), (row, second)]: [(usize, &str); 2],
) -> Error {
    let item = quoted(item);
    let first = quoted(first);
    let second = quoted(second);
    let line = frame.line_name(earlier);
    let problem = format!(
        "item {item} is in cluster {second} here, but in {first} on {line}. Give each item one cluster."
    );
    frame.row_ambiguity(row, problem).or("there are no clusters", TableSetting::ClusterColumn, [""]).into()
}

pub fn no_cluster(frame: &DataFrame, column: usize, row: usize) -> Error {
    let problem = format!("the column {} is empty here. Give every item a cluster.", frame.names([column]));
    frame.row_ambiguity(row, problem).or("there are no clusters", TableSetting::ClusterColumn, [""]).into()
}
