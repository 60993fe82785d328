//! Tables with a row for each item, and all its votes or counts in one cell.

use std::collections::HashSet;

use tacit_base::error::Result;
use tacit_base::error::ambiguity::TableSetting;
use tacit_base::text::spelling::lists;

use super::columns::{PERSON, RatingColumns, SAMPLED_ROWS, is_prose};
use super::labels::FEW_LABELS;
use super::{ColumnRoles, RatingsLayout};
use crate::tabular::frame::FrameColumn;
use crate::tabular::heading::{has_word, last_part};

/// The roles if the table is plainly of this kind, and `None` if it is plainly not.
pub fn guessed(
    columns: &RatingColumns,
    roles: &ColumnRoles,
    free: &[usize],
    has_rater: bool,
) -> Result<Option<ColumnRoles>> {
    let open = columns.label.map_or_else(|| free.to_vec(), |label| vec![label]);
    let those = |test: fn(&FrameColumn) -> bool| -> Vec<usize> {
        open.iter().copied().filter(|&at| test(columns.at(at))).collect()
    };
    let counts = those(has_counts);
    let repeating = those(has_repeated_member);
    if repeating.iter().any(|at| !counts.contains(at)) {
        return self::roles(columns, roles.clone(), free).map(Some);
    }

    let listed = [those(has_lists), those(has_joined_votes)].concat();
    if has_rater {
        return Ok(None);
    }
    let [only] = listed[..] else { return Ok(None) };

    let mut ambiguity = columns.frame.ambiguity(format!("the cells of {} are lists.", columns.quoted(only)));
    if !counts.is_empty() {
        ambiguity = ambiguity.or(
            "each list counts the votes for each label",
            TableSetting::Layout,
            [RatingsLayout::Counts.name()],
        );
    }
    let ambiguity =
        ambiguity.or("each list is an item's votes", TableSetting::Layout, [RatingsLayout::VoteLists.name()]);
    Err(ambiguity
        .or("each list is one answer with several labels", TableSetting::Layout, [RatingsLayout::Long.name()])
        .into())
}

/// The column with a list of counts for each item, if there is one.
pub fn of_counts(columns: &RatingColumns, free: &[usize]) -> Option<usize> {
    let is_numbers = |&at: &usize| has_lists(columns.at(at)) && sums(columns.at(at)).is_some();
    let counts = free.iter().copied().find(|&at| has_counts(columns.at(at)));
    columns.label.or(counts).or(free.iter().copied().find(is_numbers)).filter(is_numbers)
}

pub fn roles(columns: &RatingColumns, roles: ColumnRoles, free: &[usize]) -> Result<ColumnRoles> {
    let listed: Vec<usize> = free.iter().copied().filter(|&at| has_lists(columns.at(at))).collect();
    let names_raters = |&at: &usize| {
        let name = last_part(columns.name(at));
        has_word(name, PERSON)
            && !has_repeated_member(columns.at(at))
            && listed.len() + columns.label.iter().len() > 1
    };

    let rater = match columns.options.rater {
        Some(_) => columns.rater,
        None => columns.rater.or(listed.iter().copied().find(names_raters)),
    };

    let mut votes: Vec<usize> = listed.iter().copied().filter(|&at| Some(at) != rater).collect();
    if votes.is_empty() {
        votes = free.iter().copied().filter(|&at| has_joined_votes(columns.at(at))).collect();
    }
    if votes.is_empty() {
        votes = free.iter().copied().filter(|&at| !is_prose(columns.at(at))).collect();
    }

    let label = match (columns.label, &votes[..]) {
        (Some(label), _) | (None, &[label]) => label,
        _ => {
            let ambiguity = columns.frame.ambiguity("it is not plain which column has the lists of votes.");
            return Err(columns
                .or_each(ambiguity, &votes, "has the votes", TableSetting::LabelColumn)
                .into());
        }
    };
    Ok(ColumnRoles { layout: RatingsLayout::VoteLists, rater, cells: vec![label], ..roles })
}

fn sampled_lists(column: &FrameColumn) -> impl Iterator<Item = Vec<String>> {
    column.values().take(SAMPLED_ROWS).map_while(lists::members)
}

fn has_lists(column: &FrameColumn) -> bool {
    let is_short = |list: &Vec<String>| list.iter().all(|member| member.len() < 100);
    sampled_lists(column).any(|list| list.len() > 1) && sampled_lists(column).all(|list| is_short(&list))
}

/// No set of labels has one twice, and votes nearly always do.
pub fn has_repeated_member(column: &FrameColumn) -> bool {
    let repeats = |list: &Vec<String>| list.iter().collect::<HashSet<_>>().len() < list.len();
    let members: HashSet<String> = sampled_lists(column).flatten().collect();
    has_lists(column) && members.len() <= 100 && sampled_lists(column).any(|list| repeats(&list))
}

/// As `yes;no;yes` does.
fn has_joined_votes(column: &FrameColumn) -> bool {
    let are_votes = |separator: &&str| {
        let lists: Vec<Vec<&str>> = column
            .values()
            .take(SAMPLED_ROWS)
            .map(|cell| cell.split(separator).map(str::trim).collect())
            .collect();
        let repeats = |list: &&Vec<&str>| list.iter().collect::<HashSet<_>>().len() < list.len();
        let members: HashSet<&&str> = lists.iter().flatten().collect();
        members.len() <= FEW_LABELS && lists.iter().filter(repeats).count() * 3 > lists.len().max(3)
    };
    !has_lists(column) && lists::SEPARATORS.iter().any(are_votes)
}

/// Lists of whole numbers that are so named, or that all have one sum.
fn has_counts(column: &FrameColumn) -> bool {
    let is_constant = |sums: Vec<u32>| sums.len() > 2 && sums.iter().all(|&sum| sum == sums[0]);
    let is_named = has_word(&column.name, "count counts distribution histogram");
    has_lists(column) && sums(column).is_some_and(|sums| is_named || is_constant(sums))
}

/// Of the different lists, if all their members are whole numbers.
fn sums(column: &FrameColumn) -> Option<Vec<u32>> {
    let sum = |list: Vec<String>| list.iter().map(|it| it.parse::<u16>().ok().map(u32::from)).sum();
    sampled_lists(column).map(sum).collect()
}
