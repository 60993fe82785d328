//! Which column of a table of labels is the model's, or the true one.

use super::Reader;
use super::matching::Matched;
use crate::doubt::Setting;
use crate::error::Result;
use crate::spelling::key;
use crate::tabular::heading::{has_word, last_part};
use crate::tabular::quoted;
use crate::tabular::ratings::columns::{CLUSTER, ITEM, LABEL, is_bookkeeping, is_open, names_model};
use crate::tabular::ratings::labels::models::Verdict;

/// Words in the name of a column of true labels, or of people's.
const REFERENCE: &str = "gold truth true reference ref expected target actual human majority consensus";
/// Words in the name of a column that is the model's, whatever it holds.
const PREDICTION: &str = "pred predict predicted prediction predictions verdict";

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Model,
    Gold,
}

/// The columns that the user named, or else the only one that it can be.
pub fn columns(matched: &Matched, reader: &Reader, side: Side) -> Result<Vec<usize>> {
    let (frame, options) = (&matched.frame, reader.options);
    let chosen: Vec<usize> = match side {
        Side::Model => options.against.iter().filter_map(|name| frame.find(name)).collect(),
        Side::Gold => options.gold.iter().map(|name| frame.require(name)).collect::<Result<_>>()?,
    };
    if !chosen.is_empty() {
        return Ok(chosen);
    }

    let name = |at: usize| frame.columns[at].name.as_str();
    let is_free = |&at: &usize| {
        !matched.item.contains(&at) && !frame.columns[at].is_unnested && frame.columns[at].distinct() > 0
    };
    let free: Vec<usize> = (0..frame.columns.len()).filter(is_free).collect();
    let is_named = |at: usize| {
        LABEL.rank(name(at)).is_some() || options.label.as_ref().and_then(|it| frame.find(it)) == Some(at)
    };
    let is_other_sides = |at: usize| match side {
        Side::Model => has_word(name(at), REFERENCE) && !names_model(name(at)),
        Side::Gold => names_model(name(at)) || has_word(name(at), "judge verdict"),
    };
    let is_apart = |at: usize| {
        is_bookkeeping(name(at))
            || name(at).is_empty()
            || ITEM.rank(name(at)).or(CLUSTER.rank(name(at))).is_some()
    };
    let mut rivals: Vec<(usize, Vec<Option<String>>)> = Vec::new();
    for at in free.iter().copied().filter(|&at| !is_other_sides(at) && (is_named(at) || !is_apart(at))) {
        let (column, labels) = (&frame.columns[at], labels_in(matched, reader, at));
        let filled =
            matched.row_of_item.iter().flatten().filter(|&&row| !column.cell(row).is_empty()).count();
        let fits = labels.iter().flatten().count() * 2 > filled && (column.distinct() > 1 || is_named(at));
        let is_promised = has_word(last_part(name(at)), PREDICTION) && !is_open(column);
        // A reply and the label that was taken from it are one reading.
        let agrees = |(_, other): &&mut (usize, Vec<Option<String>>)| {
            fits && labels
                .iter()
                .zip(other)
                .all(|(one, other)| one.is_none() || other.is_none() || one == other)
        };
        match rivals.iter_mut().find(agrees).filter(|(_, other)| other.iter().any(Option::is_some)) {
            Some(twin) if labels.iter().flatten().count() > twin.1.iter().flatten().count() => {
                *twin = (at, labels)
            }
            None if fits || is_promised => rivals.push((at, labels)),
            _ => {}
        }
    }

    let mut rivals: Vec<usize> = rivals.into_iter().map(|(at, _)| at).collect();
    if rivals.is_empty() {
        rivals = LABEL.best_of(frame, free.clone());
    }
    if rivals.is_empty() {
        rivals = free;
    }
    let (whose, setting) = match side {
        Side::Model => ("the model's labels", Setting::AgainstColumn),
        Side::Gold => ("the true labels", Setting::GoldColumn),
    };
    match rivals[..] {
        [] => Err(frame.error("there is no column beside the item. Add one named label.")),
        [only] => Ok(vec![only]),
        _ => {
            let mut doubt =
                frame.doubt(format!("any of {} could hold {whose}.", frame.names(rivals.iter().copied())));
            for &at in rivals.iter().take(6) {
                doubt = doubt.or(format!("{} does", quoted(name(at))), setting, [name(at)]);
            }
            if side == Side::Model {
                doubt = doubt.or("each is a model's", setting, rivals.iter().map(|&at| name(at)));
            }
            Err(doubt.into())
        }
    }
}

/// For each rated item that has a row, which of people's labels the column gives it.
fn labels_in(matched: &Matched, reader: &Reader, at: usize) -> Vec<Option<String>> {
    let known = |verdict: Verdict| if let Verdict::Known(label) = verdict { Some(key(&label)) } else { None };
    let by_code: Vec<Option<String>> = reader.verdicts(&matched.frame, at).into_iter().map(known).collect();
    let codes = matched.frame.columns[at].codes();
    matched.row_of_item.iter().flatten().map(|&row| by_code[codes[row] as usize].clone()).collect()
}
