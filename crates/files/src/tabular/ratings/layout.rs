//! The shape of a table, and the columns that name its items and clusters.

use std::collections::HashSet;

use tacit_base::error::Result;
use tacit_base::error::ambiguity::{Ambiguity, TableSetting};

use super::columns::{CLUSTER, ITEM, LABEL, PERSON, RATER, RatingColumns, is_prose};
use super::ids::RowIds;
use super::peers::{peers, refuse_peers};
use super::{ColumnRoles, RatingsLayout, listed, long, wide};
use crate::tabular::heading::{has_word, last_part, words_of};

pub fn roles(columns: &RatingColumns) -> Result<ColumnRoles> {
    let frame = columns.frame;
    let options = columns.options;
    if frame.rows() == 0 {
        return Err(frame.error("there are no ratings under the header."));
    }

    let said =
        if columns.raters.is_empty() { options.layout } else { options.layout.or(Some(RatingsLayout::Wide)) };
    if said == Some(RatingsLayout::RatersInRows) {
        return Ok(wide::by_rows(columns));
    }
    if options.dialect.no_header && frame.position("1") == Some(0) {
        return numbered(columns, said);
    }
    wide::refuse_data_as_header(columns)?;

    let mut item = item_columns(columns, said)?;
    let mut cluster = cluster_column(columns, &item)?;
    let undivided = item.clone();
    for &at in columns.divisions.iter().filter(|_| !undivided.is_empty()) {
        if RowIds::from_columns(frame, &item).difference_in(columns.at(at)).is_some() {
            item.push(at);
        }
    }
    // What was rated under one id, such as the answers to one question, is not independent.
    if let ([id], None, None) = (&undivided[..], cluster, &options.cluster)
        && item.len() > 1
    {
        cluster = Some(*id);
    }

    let roles = ColumnRoles::long(item, columns.rater, cluster);
    let free = columns.without(&[&roles.item[..], cluster.as_slice()].concat());
    let items = RowIds::from_columns(frame, &roles.item);
    match said {
        Some(RatingsLayout::Wide) => wide::roles(columns, roles, &free, true),
        Some(RatingsLayout::Counts) if !items.repeat() => Ok(wide::of_counts(columns, roles, &free)),
        Some(RatingsLayout::VoteLists) => listed::roles(columns, roles, &free),
        Some(layout) => long::roles(columns, ColumnRoles { layout, ..roles }, &free, &items),
        None => guessed(columns, roles, &free, &items),
    }
}

fn guessed(
    columns: &RatingColumns,
    roles: ColumnRoles,
    free: &[usize],
    items: &RowIds,
) -> Result<ColumnRoles> {
    let has_rater =
        columns.options.rater.is_some() || !RATER.best_of(columns.frame, free.to_vec()).is_empty();
    if !items.repeat()
        && let Some(roles) = listed::guessed(columns, &roles, free, has_rater)?
    {
        return Ok(roles);
    }

    let short: Vec<usize> = free.iter().copied().filter(|&at| !is_prose(columns.at(at))).collect();
    let label = LABEL.best_of(columns.frame, short.clone()).first().copied();
    let is_long = has_rater || columns.label.is_some() || short.len() < 2;
    match label {
        _ if is_long => {}
        Some(_) if items.repeat() => {}
        Some(label) => {
            // A column such as `category` may describe the item, beside a column for each rater.
            let others: Vec<usize> = short.iter().copied().filter(|&at| at != label).collect();
            refuse_peers(columns, label, &others)?;
            if others.iter().any(|&one| !peers(columns, one, &others).is_empty()) {
                return wide::roles(columns, roles, free, false);
            }
        }
        None => return wide::roles(columns, roles, free, false),
    }
    long::roles(columns, roles, free, items)
}

fn item_columns(columns: &RatingColumns, said: Option<RatingsLayout>) -> Result<Vec<usize>> {
    if !columns.item.is_empty() {
        return Ok(columns.item.clone());
    }
    let frame = columns.frame;
    let has_rater = columns.rater.is_some() || !RATER.best_of(frame, columns.free.clone()).is_empty();

    let is_id = |&at: &usize| {
        let name = last_part(columns.name(at));
        words_of(name).last().is_some_and(|word| word == "id")
            && !has_word(name, PERSON)
            && CLUSTER.rank(name).is_none()
    };

    let mut named = ITEM.best_of(frame, columns.free.clone());
    if named.is_empty() {
        named = columns.free.iter().copied().filter(is_id).collect();
    }

    // A `task` may be the kind of task, with several items in each.
    if let [kind] = named[..]
        && !is_id(&kind)
        && ITEM.rank(columns.name(kind)) != Some(0)
    {
        let is_finer = |&at: &usize| {
            let column = columns.at(at);
            let ids = RowIds::from_columns(frame, &[at]);
            let is_of_rows = has_rater && !ids.repeat();
            !is_of_rows
                && column.distinct() > columns.at(kind).distinct()
                && ids.difference_in(columns.at(kind)).is_none()
        };
        named.extend(columns.free.iter().copied().filter(is_id).filter(is_finer));
    }

    // Of two columns that divide the rows alike, such as a question and its id, either will do.
    named.sort_by_key(|&at| is_prose(columns.at(at)));
    named.dedup_by(|&mut b, &mut a| columns.at(a).codes() == columns.at(b).codes());
    match named[..] {
        [only] => return Ok(vec![only]),
        [] => {}
        _ => {
            let ambiguity = frame
                .ambiguity(format!("any of {} could name the item.", frame.names(named.iter().copied())));
            let ambiguity = columns.or_each(ambiguity, &named, "names the item", TableSetting::ItemColumn);
            return Err(ambiguity
                .or("they name the item together", TableSetting::ItemColumn, columns.names(&named))
                .into());
        }
    }

    let has_row_each = said.is_some_and(RatingsLayout::has_row_for_each_item);
    if (has_row_each || !has_rater) && names_rows(columns) {
        return Ok(vec![0]);
    }
    let is_listed =
        columns.free.iter().chain(&columns.label).any(|&at| listed::has_repeated_member(columns.at(at)));
    if has_row_each || is_listed {
        return Ok(Vec::new());
    }
    Err(no_item(columns, has_rater).into())
}

/// R and pandas leave the column of row names without a name. Any other first column must be unlike the rest.
fn names_rows(columns: &RatingColumns) -> bool {
    let first = columns.at(0);
    if !columns.free.contains(&0) || first.name.is_empty() {
        return columns.free.contains(&0);
    }
    let names = columns.keys(0);
    let rest = columns.without(&[0]);
    let is_unlike = |&at: &usize| columns.keys(at).is_disjoint(&names);
    first.distinct() == columns.frame.rows()
        && first.distinct() > 2
        && rest.iter().chain(&columns.raters).all(is_unlike)
}

fn no_item(columns: &RatingColumns, has_rater: bool) -> Ambiguity {
    let all = columns.frame.names(0..columns.frame.columns.len());
    let mut ambiguity = columns.frame.ambiguity(format!("no column among {all} is called item."));

    let mut likely = columns.free.clone();
    likely.retain(|&at| RATER.rank(columns.name(at)).is_none() && LABEL.rank(columns.name(at)).is_none());
    likely.sort_by_key(|&at| std::cmp::Reverse(columns.at(at).distinct()));
    likely.truncate(3);

    ambiguity = columns.or_each(ambiguity, &likely, "names the item", TableSetting::ItemColumn);
    if !has_rater {
        ambiguity = ambiguity.or(
            "each row is an item and each column a rater",
            TableSetting::Layout,
            [RatingsLayout::Wide.name()],
        );
    }
    ambiguity.or(
        "each row is a rater and each column an item",
        TableSetting::Layout,
        [RatingsLayout::RatersInRows.name()],
    )
}

fn cluster_column(columns: &RatingColumns, item: &[usize]) -> Result<Option<usize>> {
    if columns.options.cluster.is_some() {
        return Ok(columns.cluster);
    }
    match CLUSTER.best_of(columns.frame, columns.without(item))[..] {
        [] => Ok(None),
        [only] => Ok(Some(only)),
        ref several => {
            let names = columns.frame.names(several.iter().copied());
            let ambiguity = columns.frame.ambiguity(format!("any of {names} could be the cluster."));
            Err(columns.or_each(ambiguity, several, "is the cluster", TableSetting::ClusterColumn).into())
        }
    }
}

/// Without a header, the columns are called 1, 2, 3 and so on, and only their cells tell what they are.
fn numbered(columns: &RatingColumns, said: Option<RatingsLayout>) -> Result<ColumnRoles> {
    let first = columns.free.first().copied().filter(|&at| at == 0 && columns.item.is_empty());
    let is_wide = said.is_some_and(RatingsLayout::has_row_for_each_item);
    let rest: HashSet<String> =
        columns.without(&[0]).iter().chain(&columns.raters).flat_map(|&at| columns.keys(at)).collect();
    let names_items = |&at: &usize| {
        let is_unique = columns.at(at).distinct() == columns.frame.rows();
        let own = columns.keys(at).difference(&rest).count();
        if is_wide { is_unique && own > 1 } else { own > 1 || said.is_some() }
    };

    let item = first.filter(names_items).map_or_else(|| columns.item.clone(), |at| vec![at]);
    let items = RowIds::from_columns(columns.frame, &item);
    let free = columns.without(&item);
    let roles = ColumnRoles::long(item, columns.rater, columns.cluster);

    let is_long = items.repeat() || columns.label.is_some();
    let layout = said.unwrap_or(if is_long { RatingsLayout::Long } else { RatingsLayout::Wide });
    match (layout, &free[..], columns.rater.or(columns.label)) {
        (RatingsLayout::Wide, ..) => wide::roles(columns, roles, &free, said.is_some()),
        (RatingsLayout::Counts, ..) => Ok(wide::of_counts(columns, roles, &free)),
        (RatingsLayout::VoteLists, ..) => listed::roles(columns, roles, &free),
        (_, &[rater, label], None) if long::tells_raters(columns.at(rater), &items) => {
            Ok(ColumnRoles { rater: Some(rater), cells: vec![label], ..roles })
        }
        _ => long::roles(columns, ColumnRoles { layout, ..roles }, &free, &items),
    }
}
