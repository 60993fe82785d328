//! Which column of a table of labels is the model's, or the true one.

use tacit_base::error::Result;
use tacit_base::error::ambiguity::TableSetting;
use tacit_base::text::spelling::key;
use tacit_base::text::words::{among, quoted};
use tacit_items::item_table::names_family;

use super::JudgeReader;
use super::matching::MatchedRows;
use crate::tabular::heading::{has_word, last_part};
use crate::tabular::plain_name;
use crate::tabular::ratings::columns::{
    CLUSTER, ITEM, LABEL, PREDICTION, REFERENCE, SAMPLED_ROWS, is_bookkeeping, is_open, is_prose, names_model,
};
use crate::tabular::ratings::ids::RowIds;
use crate::tabular::ratings::labels::models::ModelCell;

/// Words in the name of what a model wrote.
const REPLIES: &str = "output completion response reply generation raw";

#[derive(Clone, Copy, PartialEq)]
pub enum JudgeKind {
    Model,
    Gold,
}

/// The columns that the user named, or else the only one that it can be, or for an estimate all that fit.
/// It is none of the `described`.
pub fn columns(
    matched: &MatchedRows,
    reader: &JudgeReader,
    kind: JudgeKind,
    described: &[usize],
) -> Result<Vec<usize>> {
    let frame = &matched.frame;
    let options = reader.options;
    let chosen: Vec<usize> = match kind {
        JudgeKind::Model => options.against.iter().filter_map(|name| frame.find(name)).collect(),
        JudgeKind::Gold => options.gold.iter().map(|name| frame.require(name)).collect::<Result<_>>()?,
    };
    if !chosen.is_empty() || (reader.whole.is_some() && !options.against.is_empty()) {
        return Ok(chosen);
    }

    let name = |at: usize| frame.columns[at].name.as_str();
    let facts = options.facts().map(|name| frame.find(name?));
    let is_free = |&at: &usize| {
        !matched.item.contains(&at)
            && !described.contains(&at)
            && !facts.contains(&Some(at))
            && !frame.columns[at].is_unnested
            && frame.columns[at].distinct() > 0
    };
    let free: Vec<usize> = (0..frame.columns.len()).filter(is_free).collect();
    // A file may only list the table's rows for an estimate.
    if free.len() == 1 || (free.is_empty() && reader.whole.is_some()) {
        return Ok(free);
    }

    let is_named = |at: usize| {
        LABEL.rank(name(at)).is_some() || options.label.as_ref().and_then(|it| frame.find(it)) == Some(at)
    };
    let is_of_other_kind = |at: usize| match kind {
        JudgeKind::Model => {
            (has_word(name(at), REFERENCE) || has_word(name(at), "human")) && !names_model(name(at))
        }
        JudgeKind::Gold => is_models(name(at)),
    };
    let is_apart = |at: usize| {
        is_bookkeeping(name(at))
            || name(at).is_empty()
            || ITEM.rank(name(at)).or(CLUSTER.rank(name(at))).is_some()
    };

    let mut rivals: Vec<(usize, Vec<Option<String>>)> = Vec::new();
    for at in free.iter().copied().filter(|&at| !is_of_other_kind(at) && (is_named(at) || !is_apart(at))) {
        let column = &frame.columns[at];
        let labels = labels_in(matched, reader, at);
        let filled =
            matched.row_of_item.iter().flatten().filter(|&&row| !column.cell(row).is_empty()).count();
        let fits = labels.iter().flatten().count() * 2 > filled && (column.distinct() > 1 || is_named(at));
        let own_name = last_part(name(at));
        let is_promised =
            (has_word(own_name, PREDICTION) || has_word(own_name, "verdict")) && !is_open(column);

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

    let mut unread = Vec::new();
    if let ([(only, labels)], JudgeKind::Model) = (&rivals[..], kind)
        && !is_models(name(*only))
    {
        let others = free.iter().copied().filter(|&at| at != *only && !is_of_other_kind(at) && !is_apart(at));
        unread.extend(others.filter(|&at| is_other_answer(matched, reader, at, (*only, labels))));
    }
    // An estimate gains from every model. A column that only the rated rows have would be people's own answer.
    let is_of_table = |at: usize| frame.columns[at].filled() * 10 >= frame.rows() * 9;
    let is_mostly_unrated = matched.row_of_item.iter().flatten().count() * 10 < frame.rows() * 9;
    if reader.whole.is_some()
        && is_mostly_unrated
        && rivals.len() > 1
        && rivals.iter().all(|&(at, _)| is_of_table(at))
    {
        return Ok(rivals.into_iter().map(|(at, _)| at).collect());
    }
    let mut rivals: Vec<usize> = rivals.into_iter().map(|(at, _)| at).chain(unread).collect();
    if rivals.is_empty() {
        rivals = LABEL.best_of(frame, free.clone());
    }
    if rivals.is_empty() {
        rivals = free;
    }

    let (whose, setting) = match kind {
        JudgeKind::Model => ("the model's labels", TableSetting::AgainstColumn),
        JudgeKind::Gold => ("the true labels", TableSetting::GoldColumn),
    };
    match rivals[..] {
        [] => Err(frame.error("there is no column beside the item. Add one named label.")),
        [only] => Ok(vec![only]),
        _ => {
            let mut ambiguity = frame
                .ambiguity(format!("any of {} could hold {whose}.", frame.names(rivals.iter().copied())));
            for &at in rivals.iter().take(6) {
                ambiguity = ambiguity.or(format!("{} does", quoted(name(at))), setting, [name(at)]);
            }
            if kind == JudgeKind::Model {
                ambiguity = ambiguity.or("each is a model's", setting, rivals.iter().map(|&at| name(at)));
            }
            Err(ambiguity.into())
        }
    }
}

fn is_models(name: &str) -> bool {
    names_model(name) || has_word(name, "judge verdict")
}

/// Whether the column may be the model's answer, though it cannot be read, and differs from the one that can.
/// That one is then as likely to be the reference.
fn is_other_answer(
    matched: &MatchedRows,
    reader: &JudgeReader,
    at: usize,
    read: (usize, &[Option<String>]),
) -> bool {
    let frame = &matched.frame;
    let column = &matched.frame.columns[at];
    if !(is_models(&column.name) || has_word(&column.name, REPLIES)) || column.distinct() < 2 {
        return false;
    }

    if !is_prose(column) && column.distinct() * 2 <= column.filled() {
        let names_writers =
            column.values().any(names_family) || among("model modelname", &plain_name(&column.name));
        let is_probability = column.values().any(|cell| key(cell).starts_with("0."));
        let differs = RowIds::from_columns(frame, &[at]).difference_in(&frame.columns[read.0]).is_some();
        return differs && !names_writers && !is_probability;
    }

    let labels: Vec<String> = reader.ratings.labels.iter().take(reader.used_by_raters).map(key).collect();
    let mut mentions = 0;
    let mut strays = 0;
    for (&row, given) in matched.row_of_item.iter().flatten().zip(read.1).take(SAMPLED_ROWS) {
        let text = format!(" {} ", key(column.cell(row)).replace(|c: char| !c.is_alphanumeric(), " "));
        let has = |label: &String| text.contains(&format!(" {label} "));
        mentions += usize::from(labels.iter().any(has));
        strays += usize::from(labels.iter().any(has) && given.as_ref().is_some_and(|given| !has(given)));
    }
    strays > 0 && mentions * 2 > read.1.len().min(SAMPLED_ROWS)
}

/// For each rated item that has a row, which of people's labels the column gives it.
fn labels_in(matched: &MatchedRows, reader: &JudgeReader, at: usize) -> Vec<Option<String>> {
    let known = |model_cell: ModelCell| {
        if let ModelCell::Known(label) = model_cell { Some(key(&label)) } else { None }
    };
    let by_code: Vec<Option<String>> =
        reader.model_cells(&matched.frame, at).into_iter().map(known).collect();
    let codes = matched.frame.columns[at].codes();
    matched.row_of_item.iter().flatten().map(|&row| by_code[codes[row] as usize].clone()).collect()
}
