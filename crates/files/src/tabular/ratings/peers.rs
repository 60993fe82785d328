//! Columns that hold the same labels as another.

use tacit_base::error::Result;
use tacit_base::error::ambiguity::TableSetting;

use super::columns::{RatingColumns, is_open, mostly_within, names_model};

/// Those of `others` that hold the labels of `column`.
pub fn peers(columns: &RatingColumns, column: usize, others: &[usize]) -> Vec<usize> {
    let labels = columns.keys(column);
    let is_peer =
        |&at: &usize| at != column && !is_open(columns.at(at)) && mostly_within(&columns.keys(at), &labels);
    others.iter().copied().filter(is_peer).collect()
}

/// With one row for each item, a second column of the same labels is a rater's, a model's or the true one.
pub fn refuse_peers(columns: &RatingColumns, label: usize, others: &[usize]) -> Result<()> {
    let peers = peers(columns, label, others);
    if peers.is_empty() {
        return Ok(());
    }

    let name = columns.quoted(label);
    let names = columns.frame.names(peers.iter().copied());
    let all = [&[label][..], &peers].concat();
    let mut ambiguity = columns
        .frame
        .ambiguity(format!("each item has one row, and the labels of {name} are also in {names}."))
        .or("each of these columns is a rater", TableSetting::Raters, columns.names(&all));

    let people: Vec<usize> = peers.iter().copied().filter(|&at| !names_model(columns.name(at))).collect();
    if people.len() > 1 {
        ambiguity = ambiguity.or(format!("{name} is no rater"), TableSetting::Raters, columns.names(&people));
    }
    let ambiguity = ambiguity.or(
        format!("{name} is people's, and the others are models'"),
        TableSetting::AgainstColumn,
        columns.names(&peers),
    );
    Err(ambiguity.or(format!("only {name} counts"), TableSetting::LabelColumn, [columns.name(label)]).into())
}
