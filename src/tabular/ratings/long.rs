//! Tables with a row for each rating: which column is the rater, and which the label.

use std::collections::HashMap;

use super::columns::{
    Columns, FEW_LABELS, ITEM, LABEL, PERSON, RATER, REFERENCE, is_bookkeeping, is_open, is_prose,
    mostly_within, names_model,
};
use super::ids::{Ids, repeated_pair};
use super::layout::refuse_peers;
use super::tools::Condition;
use super::{Layout, Options, Roles};
use crate::doubt::{Doubt, Setting};
use crate::error::Result;
use crate::spelling;
use crate::tabular::frame::{Column, Frame};
use crate::tabular::heading::{has_word, last_part};
use crate::tabular::{plain_name, quoted};
use crate::words::{among, first_few};

/// Names of a column that tells apart the things that were rated under one id.
const DIVISIONS: &str = "system systemid systemname model modelid modelname generator criterion aspect dimension \
    metric attribute measure question questionid";
const COUNTS: &str = "count counts n votes nvotes numvotes freq frequency tally";
/// A column on which raters agree so far beyond chance is about the item.
const CLEAR_AGREEMENT: f64 = 0.3;
/// With fewer items, an even split may be chance.
const FEWEST_SPLIT_ITEMS: usize = 5;

pub fn roles(columns: &Columns, mut roles: Roles, free: &[usize], items: &Ids) -> Result<Roles> {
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

fn named_rater(columns: &Columns, free: &[usize]) -> Result<Option<usize>> {
    let mut named = RATER.best_of(columns.frame, free.to_vec());
    named.dedup_by(|&mut b, &mut a| columns.at(a).codes() == columns.at(b).codes());
    if named.len() > 1 {
        let names = columns.frame.names(named.iter().copied());
        let doubt = columns.frame.doubt(format!("any of {names} could name the rater."));
        return Err(columns.or_each(doubt, &named, "names the rater", Setting::RaterColumn).into());
    }
    Ok(named.first().copied())
}

fn count_column(columns: &Columns, roles: &Roles, free: &[usize], items: &Ids) -> Result<Option<usize>> {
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
        (Layout::Counts, named) => named.or(whole.last().copied()).map(Some).ok_or_else(|| {
            columns.frame.error("no column holds counts, which are whole numbers. Check the layout.")
        }),
        (_, Some(count)) if columns.options.layout.is_none() => {
            let doubt = columns.frame.doubt(format!("{} may hold counts of votes.", columns.quoted(count)));
            let doubt =
                doubt.or("a row stands for that many votes", Setting::Layout, [Layout::Counts.name()]);
            Err(doubt.or("a row is one vote", Setting::Layout, [Layout::Long.name()]).into())
        }
        _ => Ok(None),
    }
}

/// Raters disagree somewhere, so the label varies within an item, as its text and its true label do not.
fn label_column(columns: &Columns, roles: &Roles, free: &[usize], items: &Ids) -> Result<usize> {
    let frame = columns.frame;
    let raters = roles.rater.map(|rater| Ids::of(frame, &[rater]));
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
    let doubt = match rivals[..] {
        [only] => return Ok(only),
        [] => {
            let doubt = frame.doubt(format!("no column among {} looks like the label.", frame.names(0..frame.columns.len())));
            return Err(columns.or_each(doubt, free, "holds the labels", Setting::LabelColumn).into());
        }
        [first, second, ..] if items.repeat() && !varies(&first) && varies(&second) => frame.doubt(format!(
            "{} is the same in all the rows of an item, and {} is not, so it may not be what the raters said.",
            columns.quoted(first),
            columns.quoted(second)
        )),
        _ => frame.doubt(format!("any of {names} could be the label.")),
    };
    let doubt =
        columns.or_each(doubt, &rivals[..rivals.len().min(6)], "holds the ratings", Setting::LabelColumn);
    if items.repeat() {
        return Err(doubt.into());
    }
    Err(doubt.or("each of them is a rater", Setting::Raters, columns.names(&rivals)).into())
}

/// Whether it has many different numbers, or ones that are finer than halves.
fn is_measured(column: &Column) -> bool {
    let numbers = || column.values().take(100).filter_map(|cell| spelling::value(&spelling::key(cell)));
    numbers().count() > FEW_LABELS || numbers().any(|number| (2.0 * number).fract() != 0.0)
}

/// A column called `judge` may hold a judge's labels.
fn refuse_labels_as_raters(columns: &Columns, rater: usize, label: usize, items: &Ids) -> Result<()> {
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
    let doubt =
        columns.frame.doubt(format!("{} holds labels, where raters' names were expected.", quoted(name)));
    let doubt = doubt.or("they are a model's labels", Setting::AgainstColumn, [name]);
    let doubt = doubt.or("the table names no raters", Setting::RaterColumn, [""]);
    Err(doubt.or("they are raters' names", Setting::RaterColumn, [name]).into())
}

/// The majority, the true label or a model may have rows of its own, as if it were a rater.
pub fn refuse_others_among_people(frame: &Frame, rater: usize, options: &Options) -> Result<()> {
    let column = &frame.columns[rater];
    let is_chosen_by =
        |text: &String| Condition::parse(text).is_ok_and(|it| frame.find(it.column) == Some(rater));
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
    let doubt = frame.doubt(format!("among the raters, {names} may be no person."));
    let without = others.iter().map(|name| format!("{}!={name}", column.name));
    let doubt = doubt.or("only the others are raters", Setting::Where, without);
    Err(doubt.or("all of them are raters", Setting::RaterColumn, [&column.name]).into())
}

/// Whether no item has one of its cells twice.
pub fn tells_raters(column: &Column, items: &Ids) -> bool {
    column.filled() == items.of_row.len() && repeated_pair(&items.of_row, column.codes()).is_none()
}

fn refuse_unnamed_rater(columns: &Columns, roles: &Roles, free: &[usize], items: &Ids) -> Result<()> {
    let recurs =
        |at: usize| columns.at(at).distinct() < columns.frame.rows() || has_word(columns.name(at), PERSON);
    let is_likely = |&at: &usize| items.repeat() && recurs(at) && tells_raters(columns.at(at), items);
    let Some(likely) = free.iter().copied().find(is_likely) else { return Ok(()) };
    let (name, both) = (columns.name(likely), [&roles.item[..], &[likely]].concat());
    let doubt = (columns
        .frame
        .doubt(format!("no column is called rater, and {} tells an item's rows apart.", quoted(name))))
    .or("it names the rater", Setting::RaterColumn, [name])
    .or("it is part of the item's name", Setting::ItemColumn, columns.names(&both));
    Err(doubt.or("the table names no raters", Setting::RaterColumn, [""]).into())
}

/// A database gives each rating an id of its own, and then another column names the item.
fn refuse_id_of_rows(columns: &Columns, roles: &Roles, free: &[usize], items: &Ids) -> Result<()> {
    let ([item], false) = (&roles.item[..], items.repeat()) else { return Ok(()) };
    let texts: Vec<usize> = free.iter().copied().filter(|&at| is_prose(columns.at(at))).collect();
    let could_be_item = |&at: &usize| {
        let (column, others) = (columns.at(at), Ids::of(columns.frame, &[at]));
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
    let (id, name) = (columns.quoted(*item), columns.quoted(other));
    let doubt =
        columns.frame.doubt(format!("every row has its own {id}, but several rows share each {name}."));
    Err(columns.or_each(doubt, &[others, vec![*item]].concat(), "names the item", Setting::ItemColumn).into())
}

/// Where each rater saw one system's answer to a question, no rating repeats, and yet the id is not the item.
fn refuse_division(columns: &Columns, roles: &Roles, free: &[usize], items: &Ids) -> Result<()> {
    for &at in free {
        let (column, name) = (columns.at(at), plain_name(last_part(columns.name(at))));
        let Some(rows) = items.difference_in(column) else { continue };
        let is_shown_text = || {
            let is_shared =
                column.distinct() * 3 <= column.filled() * 2 && column.filled() == columns.frame.rows();
            is_shared && !is_bookkeeping(&column.name) && is_prose(column)
        };
        let is_planned = || !is_bookkeeping(&column.name) && splits_evenly(columns, roles, at, items);
        if among(DIVISIONS, &name) || is_shown_text() || is_planned() {
            let (item, cells) = (
                quoted(items.names.name(items.of_row[rows.0])),
                [rows.0, rows.1].map(|row| quoted(column.cell(row))),
            );
            let problem = format!(
                "item {item} has {} in {} here, and {} on {}.",
                cells[1],
                columns.quoted(at),
                cells[0],
                columns.frame.line_name(rows.0)
            );
            let doubt = or_divided(
                columns.frame.row_doubt(rows.1, problem),
                &columns.names(&roles.item),
                column,
                rows.0,
            );
            return Err(doubt
                .or("they are ratings of one thing", Setting::IgnoreColumn, [&column.name])
                .into());
        }
    }
    Ok(())
}

/// Whether every item has each of the column's cells equally often, and not because of who rated it.
fn splits_evenly(columns: &Columns, roles: &Roles, at: usize, items: &Ids) -> bool {
    let (frame, column) = (columns.frame, columns.at(at));
    let is_of_rater =
        roles.rater.is_some_and(|rater| Ids::of(frame, &[rater]).difference_in(column).is_none());
    let parts = items.len() * column.distinct();
    if is_of_rater || items.len() < FEWEST_SPLIT_ITEMS || parts * 2 > frame.rows() {
        return false;
    }
    let mut sizes = HashMap::new();
    items.of_row.iter().zip(column.codes()).for_each(|part| *sizes.entry(part).or_insert(0) += 1);
    sizes.len() == parts && sizes.values().all(|&size| size * parts == frame.rows())
}

/// Adds the readings in which `column` tells apart the rows of one id.
pub fn or_divided(doubt: Doubt, item: &[&str], column: &Column, row: usize) -> Doubt {
    let (name, cell) = (column.name.as_str(), column.cell(row));
    let doubt = doubt.or(
        format!("{} is part of the item's name", quoted(name)),
        Setting::ItemColumn,
        [item, &[name]].concat(),
    );
    if is_prose(column) {
        return doubt;
    }
    doubt.or(format!("only the rows with {} count", quoted(cell)), Setting::Where, [format!("{name}={cell}")])
}
