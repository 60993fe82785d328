//! Gathers the ratings of a table whose columns have their roles.

mod cells;
mod faults;

use std::collections::HashMap;

use tacit_base::error::{Message, Result};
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

    let (items, item) = merged(&votes.items, &votes.item, votes.raters.is_some().then_some(&votes.rater));
    let (raters, rater) = match &votes.raters {
        Some(names) => merged(names, &votes.rater, Some(&item)),
        None => (Interner::default(), places(&item, items.len())),
    };
    faults::refuse_repeats(&frame, &roles, &votes, [&item, &rater])?;

    let label: Vec<u32> = votes.cell.iter().filter_map(|&cell| label_of_cell[cell as usize]).collect();
    let mut row_of_item = vec![0; items.len()];
    item.iter().zip(&votes.row).rev().for_each(|(&item, &row)| row_of_item[item as usize] = row);
    let (clusters, cluster_of_item) = match roles.cluster {
        Some(column) => clusters(&frame, column, &votes, &item, &row_of_item)?,
        None => Default::default(),
    };

    notes.extend(
        alike_raters(&raters).map(|alike| about(format!("these count as different raters: {alike}.").into())),
    );

    let mut reading = TableInterpretation {
        layout: roles.layout.name(),
        missing: missing + votes.empty,
        ..reading(&frame, roles.named())
    };
    labels.describe(label.iter().copied(), &mut reading);
    let adaptive = Vec::new();
    Ok(ParsedRatings {
        item,
        rater,
        label,
        row: votes.row,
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

/// The names in use, in order of first use. `001` and `1` are one, unless both go with one of `beside`.
fn merged(names: &Interner, used: &[u32], beside: Option<&Vec<u32>>) -> (Interner, Vec<u32>) {
    let renumbered = |is_loose: bool| {
        let mut kept = Interner::with_capacity(names.len());
        let mut by_name = Interner::default();
        let mut places = vec![None; names.len()];
        let mut place = |name: &str| {
            if !is_loose {
                return kept.intern(name);
            }
            let place = by_name.intern(&loose(name));
            if place as usize == kept.len() { kept.intern(name) } else { place }
        };
        let used: Vec<u32> = used
            .iter()
            .map(|&id| *places[id as usize].get_or_insert_with(|| place(names.name(id))))
            .collect();
        (kept, used)
    };

    let exact = renumbered(false);
    if !exact.0.iter().any(|name| loose(name) != name) {
        return exact;
    }

    let (kept, used) = renumbered(true);
    let is_sound =
        kept.len() < exact.0.len() && beside.is_none_or(|beside| repeated_pair(&used, beside).is_none());
    if is_sound { (kept, used) } else { exact }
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
    item: &[u32],
    row_of_item: &[u32],
) -> Result<(Interner, Option<Vec<u32>>)> {
    let ids = RowIds::from_columns(frame, &[column]);
    let name = |row: u32| ids.names.name(ids.of_row[row as usize]);
    for (vote, &row) in votes.row.iter().enumerate() {
        let first = row_of_item[item[vote] as usize];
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
