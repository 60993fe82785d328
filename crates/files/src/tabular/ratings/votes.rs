//! Gathers the ratings of a table whose columns have their roles.

mod cells;
mod faults;

use std::borrow::Cow;
use std::collections::HashMap;

use tacit_base::error::{Message, Result};
use tacit_base::parallel::both;
use tacit_base::text::words::{first_few, quoted};
use tacit_items::table_interpretation::TableInterpretation;

use self::cells::RawVotes;
use super::ids::{RowIds, loose, repeated_pair};
use super::labels::LabelSet;
use super::{ColumnRoles, ParsedRatings, RatingsOptions, labels};
use crate::tabular::Interner;
use crate::tabular::frame::DataFrame;

pub fn gather(
    frame: DataFrame,
    roles: ColumnRoles,
    options: &RatingsOptions,
    notes: &mut Vec<Message>,
) -> Result<ParsedRatings> {
    let mut votes = RawVotes::from_frame(&frame, &roles, options)?;
    faults::refuse_odd_row(&frame, &roles, &votes, options)?;

    let mut labels = LabelSet::new(options)?;
    let cells = votes.uses();
    let label_of_cell = labels::people::assign_labels(&mut labels, &frame, &cells, options)?;
    let about = |note: Message| note.at(&frame.file_name);
    notes.extend(labels::people::notes(&labels, &cells, &label_of_cell).into_iter().map(about));

    let missing = votes.retain(|cell| label_of_cell[cell as usize].is_some());
    if votes.row.is_empty() {
        return Err(frame.error("there are no ratings under the header."));
    }
    faults::refuse_nameless(&frame, &votes)?;

    let items = merge(&votes.items, &mut votes.item, votes.raters.is_some().then_some(&votes.rater));
    let raters = match &votes.raters {
        Some(names) => merge(names, &mut votes.rater, Some(&votes.item)),
        None => {
            votes.rater = places(&votes.item, items.len());
            Interner::default()
        }
    };
    votes.items = Cow::Borrowed(&items);
    votes.raters = votes.raters.map(|_| Cow::Borrowed(&raters));

    let of_items = || {
        let mut row_of_item = vec![0; items.len()];
        votes.item.iter().zip(&votes.row).rev().for_each(|(&item, &row)| row_of_item[item as usize] = row);
        let clusters = roles.cluster.map(|column| clusters(&frame, column, &votes, &row_of_item));
        (row_of_item, clusters)
    };
    let (repeats, (row_of_item, clusters)) =
        both(|| faults::refuse_repeats(&frame, &roles, &votes), of_items);
    repeats?;
    let (clusters, cluster_of_item) = clusters.transpose()?.unwrap_or_default();

    notes.extend(
        alike_raters(&raters).map(|alike| about(format!("these count as different raters: {alike}.").into())),
    );

    let RawVotes { item, rater, cell: mut label, row, empty, .. } = votes;
    label.iter_mut().for_each(|cell| *cell = label_of_cell[*cell as usize].unwrap_or_default());
    let mut reading = TableInterpretation {
        layout: roles.layout.name(),
        missing: missing + empty,
        ..reading(&frame, roles.named())
    };
    labels.describe(label.iter().copied(), &mut reading);
    let adaptive = Vec::new();
    Ok(ParsedRatings {
        item,
        rater,
        label,
        row,
        cluster_of_item,
        items,
        raters,
        labels,
        clusters,
        adaptive,
        weighed: Default::default(),
        reading,
        frame,
        roles,
        row_of_item,
    })
}

/// Which of a frame's columns had these roles, and which had none.
pub fn reading(frame: &DataFrame, roles: Vec<(&'static str, Vec<usize>)>) -> TableInterpretation {
    let name = |at: usize| frame.columns[at].name.clone();
    let mut is_ignored: Vec<bool> = frame
        .columns
        .iter()
        .map(|it| !it.is_unnested && (it.distinct() > 0 || !it.name.is_empty()))
        .collect();
    roles.iter().flat_map(|(_, columns)| columns).for_each(|&at| is_ignored[at] = false);
    TableInterpretation {
        file: frame.file_name.clone(),
        ignored: (0..frame.columns.len()).filter(|&at| is_ignored[at]).map(name).collect(),
        columns: roles
            .into_iter()
            .map(|(role, columns)| (role, columns.into_iter().map(name).collect()))
            .collect(),
        ..TableInterpretation::default()
    }
}

/// Gives the names in use, in order of first use, and numbers `used` by them. `001` and `1` are one, unless both go
/// with one of `beside`.
fn merge(names: &Interner, used: &mut [u32], beside: Option<&Vec<u32>>) -> Interner {
    let mut numbers = vec![None; names.len()];
    let mut firsts = Vec::new();
    for id in used.iter_mut() {
        *id = *numbers[*id as usize].get_or_insert_with(|| {
            firsts.push(*id);
            firsts.len() as u32 - 1
        });
    }
    let exact = names.only(&firsts);
    if !exact.iter().any(|name| loose(name) != name) {
        return exact;
    }

    let (mut by_name, mut kept) = (Interner::default(), Interner::default());
    let place = |name: &str| {
        let place = by_name.intern(&loose(name));
        if place as usize == kept.len() { kept.intern(name) } else { place }
    };
    let places: Vec<u32> = exact.iter().map(place).collect();
    let merged: Vec<u32> = used.iter().map(|&id| places[id as usize]).collect();
    if kept.len() == exact.len() || beside.is_some_and(|beside| repeated_pair(&merged, beside).is_some()) {
        return exact;
    }
    used.copy_from_slice(&merged);
    kept
}

/// Each vote's place among those of its item.
fn places(item: &[u32], items: usize) -> Vec<u32> {
    let mut counts = vec![0; items];
    let place = |&item: &u32| {
        counts[item as usize] += 1;
        counts[item as usize] - 1
    };
    item.iter().map(place).collect()
}

fn clusters(
    frame: &DataFrame,
    column: usize,
    votes: &RawVotes,
    row_of_item: &[u32],
) -> Result<(Interner, Option<Vec<u32>>)> {
    let ids = RowIds::from_columns(frame, &[column]);
    let name = |row: u32| ids.names.name(ids.of_row[row as usize]);
    for (vote, &row) in votes.row.iter().enumerate() {
        let first = row_of_item[votes.item[vote] as usize];
        if ids.of_row[row as usize] != ids.of_row[first as usize] {
            return Err(faults::two_clusters(
                frame,
                votes.items.name(votes.item[vote]),
                [first, row].map(|row| (row as usize, name(row))),
            ));
        }
    }

    let mut clusters = Interner::default();
    let of_item: Vec<u32> = row_of_item.iter().map(|&row| clusters.intern(name(row))).collect();
    match row_of_item.iter().find(|&&row| name(row).is_empty()) {
        None => Ok((clusters, Some(of_item))),
        Some(_) if clusters.len() == 1 => Ok(Default::default()),
        Some(&row) => Err(faults::no_cluster(frame, column, row as usize)),
    }
}

fn alike_raters(raters: &Interner) -> Option<String> {
    let mut spellings = HashMap::new();
    let alike = raters.iter().filter_map(|name| Some((spellings.insert(name.to_lowercase(), name)?, name)));
    let pairs = first_few(alike.map(|(first, second)| format!("{} and {}", quoted(first), quoted(second))));
    (!pairs.is_empty()).then_some(pairs)
}
