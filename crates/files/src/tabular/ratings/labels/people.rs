//! From the cells that people filled in to their labels.

use std::collections::{BTreeSet, HashMap};

use tacit_base::error::ambiguity::{Ambiguity, TableSetting};
use tacit_base::error::{Message, Remedy, Result};
use tacit_base::text::spelling;
use tacit_base::text::spelling::failures::{is_failure, is_mark, off_scale, says_absent};
use tacit_base::text::spelling::{is_missing, key, lists, verdicts};
use tacit_base::text::words::{among, counted, first_few, quoted};
use unicode_normalization::UnicodeNormalization;

use super::{LabelSet, Lists};
use crate::tabular::frame::DataFrame;
use crate::tabular::ratings::RatingsOptions;

const SEPARATORS: [&str; 8] = ["#", ";", "|", ",", "+", "&", "/", "\n"];
/// Gaps, even among labels that are words.
const GAPS: &str = r"n.a n/d skip skipped (blank) (empty) \n undefined missing 0 9 99 999 -1 -9 -99 -999";
/// Ways to say yes and no, of which a table should have one.
const BINARY: [[&str; 2]; 5] = [["yes", "no"], ["1", "0"], ["true", "false"], ["y", "n"], ["t", "f"]];

/// One of a table's different cells.
pub struct DistinctCell<'a> {
    pub cell: &'a str,
    pub count: usize,
    pub first_row: usize,
    /// Whether just one of several raters wrote it.
    pub is_one_raters: bool,
}

/// For each of `cells`, its label, or `None` if it holds no rating.
pub fn assign_labels(
    labels: &mut LabelSet,
    frame: &DataFrame,
    cells: &[DistinctCell],
    options: &RatingsOptions,
) -> Result<Vec<Option<u32>>> {
    labels.lists = kind_of_lists(cells);
    let mut order: Vec<usize> = (0..cells.len()).filter(|&at| cells[at].count > 0).collect();
    order.sort_by_key(|&at| cells[at].first_row);

    let (places, plain): (Vec<usize>, Vec<String>) =
        order.into_iter().filter_map(|at| Some((at, labels.plain(cells[at].cell)?))).unzip();
    let texts: Vec<&str> = plain.iter().map(String::as_str).collect();
    // A scale's own wording, such as "Yes, but with small faults", is used by several people.
    let may_explain = |index: usize| {
        let used = &cells[places[index]];
        (used.count == 1 || used.is_one_raters) && !labels.kept.contains(&key(texts[index]))
    };

    let unified = verdicts::unified(&texts, may_explain);
    let found: Vec<(String, &DistinctCell)> =
        unified.iter().zip(&places).map(|(label, &at)| (key(label), &cells[at])).collect();

    if options.set_separator.is_none() {
        refuse_sets(frame, &found)?;
    }
    refuse_two_codings(labels, frame, &found)?;
    refuse_gaps(labels, frame, &found)?;

    let mut settled = vec![None; cells.len()];
    for (label, at) in unified.into_iter().zip(places) {
        let row = cells[at].first_row;
        if label.contains(|c: char| c.is_control() && c != '\t') {
            return Err(frame.row_error(row, format!(
                "the label {} runs over several lines or holds a control character. Retype it, and look for a \
                 stray quotation mark.",
                quoted(label)
            )));
        }
        settled[at] = Some(labels.intern(label).map_err(|error| frame.at_row(row, error))?);
    }
    Ok(settled)
}

fn kind_of_lists(cells: &[DistinctCell]) -> Lists {
    let lists: Vec<Vec<String>> = cells.iter().filter_map(|used| lists::members(used.cell)).collect();
    let sets: BTreeSet<BTreeSet<String>> =
        lists.iter().map(|list| list.iter().map(|it| key(it)).collect()).collect();
    let are_all_lists = cells.iter().filter(|used| !is_missing(used.cell, false)).count() == lists.len();
    match lists.iter().any(|list| list.len() > 1) {
        true if sets.len() == 1 && lists.len() > 1 && are_all_lists => Lists::Rankings,
        true => Lists::Sets,
        false => Lists::Wrappers,
    }
}

/// Two cells with the same parts are one set or two rankings.
fn refuse_sets(frame: &DataFrame, found: &[(String, &DistinctCell)]) -> Result<()> {
    // Numbers with decimal commas have such twins too. No set is written as 5,5 or -0,5 or 3,05.
    let is_no_set = |cell: &str| {
        let parts = cell.split_once(',');
        parts.is_some_and(|(units, rest)| {
            units == rest || units.starts_with('-') || (rest.starts_with('0') && rest != "0")
        })
    };
    let are_numbers =
        || spelling::values(&Vec::from_iter(found.iter().map(|(key, _)| key))).iter().all(Option::is_some);
    if found.iter().any(|(_, used)| is_no_set(used.cell)) && are_numbers() {
        return Ok(());
    }

    for separator in SEPARATORS {
        let mut seen: HashMap<BTreeSet<String>, (&str, &str)> = HashMap::new();
        for (label, used) in found
            .iter()
            .filter(|(_, used)| used.cell.contains(separator) && lists::members(used.cell).is_none())
        {
            let parts: BTreeSet<String> = used.cell.split(separator).map(key).collect();
            if parts.contains("") {
                continue;
            }
            let (other, other_cell) = *seen.entry(parts).or_insert((label, used.cell));
            if other != label {
                let problem =
                    format!("{} and {} have the same parts.", quoted(used.cell), quoted(other_cell));
                let ambiguity = frame.row_ambiguity(used.first_row, problem);
                let ambiguity = ambiguity.or(
                    "a cell holds several labels, in no order",
                    TableSetting::SetSeparator,
                    [separator],
                );
                return Err(ambiguity
                    .or("they are different labels", TableSetting::SetSeparator, [""])
                    .into());
            }
        }
    }
    Ok(())
}

/// Marks such as `.` and `-99` mean no rating more often than not.
fn refuse_gaps(labels: &LabelSet, frame: &DataFrame, found: &[(String, &DistinctCell)]) -> Result<()> {
    let keys: BTreeSet<&str> = found.iter().map(|(key, _)| key.as_str()).collect();
    let numbers: Vec<f64> = keys.iter().filter_map(|key| spelling::value(key)).collect();
    let off = off_scale(&numbers);
    let is_scale = numbers.len() > 1 && numbers.len() * 2 > keys.len();
    let is_gap = |key: &str, count: usize| match spelling::value(key) {
        Some(number) if numbers.len() > 1 => off.contains(&number),
        Some(_) => keys.len() > 2 && !keys.contains("+") && among(GAPS, key),
        None if is_mark(key) => !keys.contains("+"),
        // `5+` is a step of the scale, and a lone `about 2` is not.
        None if is_scale && key.contains(char::is_numeric) => {
            is_failure(key) || (count == 1 && key.contains([' ', '?']))
        }
        None if is_scale => coding(key).is_none(),
        None => among(GAPS, key) || says_absent(key),
    };

    let mut gaps: Vec<_> =
        found.iter().filter(|(key, used)| is_gap(key, used.count) && !labels.kept.contains(key)).collect();
    gaps.dedup_by_key(|(key, _)| key);
    let Some((_, first)) = gaps.first() else { return Ok(()) };

    let marks: Vec<String> = gaps.iter().map(|(_, used)| lists::unwrapped(used.cell)).collect();
    let problem =
        format!("{} may mean that no rating was given.", first_few(marks.iter().map(|it| quoted(it))));
    let mut ambiguity = frame.row_ambiguity(first.first_row, problem).or(
        "that means no rating",
        TableSetting::Missing,
        &marks,
    );

    for number in marks[0].split([' ', '?']).filter(|part| *part != marks[0] && keys.contains(part)) {
        ambiguity = ambiguity.or(
            format!("it means {number}"),
            TableSetting::Read,
            [format!("{}={number}", marks[0])],
        );
    }
    Err(ambiguity.or("that is a label", TableSetting::KeepLabel, &marks).into())
}

/// The way to say yes and no that it belongs to, if any.
pub fn coding(key: &str) -> Option<&'static [&'static str; 2]> {
    BINARY.iter().find(|pair| pair.contains(&key))
}

/// One rater's `yes` may be another's `1`.
fn refuse_two_codings(labels: &LabelSet, frame: &DataFrame, found: &[(String, &DistinctCell)]) -> Result<()> {
    let Some(first) = found.first().and_then(|(key, _)| coding(key)) else { return Ok(()) };
    let is_other =
        |(key, _): &&(String, &DistinctCell)| coding(key) != Some(first) && !labels.kept.contains(key);
    let Some((other_key, used)) = found.iter().find(is_other) else { return Ok(()) };
    let Some(other) = coding(other_key) else { return Ok(()) };
    if found.iter().any(|(key, _)| coding(key).is_none()) {
        return Ok(());
    }

    let problem = format!(
        "{} stands beside {}, as if they were two ways to write one thing.",
        quoted(used.cell),
        quoted(found[0].1.cell)
    );
    let ambiguity: Ambiguity = frame.row_ambiguity(used.first_row, problem);
    let same = [0, 1].map(|side| format!("{}={}", other[side], first[side]));
    let mut ambiguity = ambiguity.or("they mean the same", TableSetting::Read, same);
    if found.iter().all(|(key, _)| key == other_key || coding(key) == Some(first)) {
        ambiguity = ambiguity.or(
            format!("{} means no rating", quoted(used.cell)),
            TableSetting::Missing,
            [used.cell],
        );
    }
    Err(ambiguity.or("they are different labels", TableSetting::KeepLabel, other).into())
}

/// What was merged or missing.
pub fn notes(labels: &LabelSet, cells: &[DistinctCell], settled: &[Option<u32>]) -> Vec<Message> {
    let mut notes = Vec::new();
    let used = || cells.iter().zip(settled).filter(|(used, _)| used.count > 0);
    notes.extend(
        respelled(used().filter_map(|(used, &label)| Some((used.cell, labels.name(label?)))))
            .map(Message::from),
    );

    let missing: Vec<&DistinctCell> =
        used().filter(|(_, label)| label.is_none()).map(|(used, _)| used).collect();
    if !missing.is_empty() {
        let count = counted(missing.iter().map(|used| used.count).sum(), "cell");
        let spellings = first_few(missing.iter().map(|used| quoted(used.cell)));
        let is_by_default = missing.iter().any(|used| !used.cell.is_empty() && is_missing(used.cell, false));
        let note = Message::from(format!("{count} with {spellings} counted as missing."));
        notes.push(if is_by_default { note.with_remedy(Remedy::KeepMissingMarks) } else { note });
    }

    if labels.find("none").is_some_and(|index| labels.name(index) == "None") {
        notes.push(
            Message::from("\"None\" counts as a label.")
                .with_remedy(Remedy::CountAsMissing { label: "None".to_owned() }),
        );
    }
    notes
}

/// A note on the cells that are not spelled as their labels are.
pub fn respelled<'a>(cells: impl Iterator<Item = (&'a str, &'a str)>) -> Option<String> {
    let differing = cells.filter(|(cell, label)| !cell.nfc().eq(label.chars()));
    let pairs = first_few(differing.map(|(cell, label)| format!("{} as {}", quoted(cell), quoted(label))));
    (!pairs.is_empty()).then(|| format!("ways to write one label count as one: read {pairs}."))
}
