//! From what a model wrote to the labels that people used, or to a failure.

use std::collections::HashSet;

use super::Labels;
use crate::spelling::failures::{is_failure, is_mark, may_be_failure, off_scale};
use crate::spelling::{self, key, verdicts};

const MOST_WORDS_IN_NEW_LABEL: usize = 3;
/// `neg` may be `negative`, but `no` is not `not sure`.
const SHORTEST_STEM: usize = 3;

/// What one of a model's cells is.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// One of people's labels, or one that the user named.
    Known(String),
    /// A label that no rater gave.
    New(String),
    /// A new label, or another way to write this one of people's.
    Like(String, String),
    /// A new label, or a failure.
    Doubtful(String),
    /// Nothing, or a program's report that the call failed.
    Failure,
    /// Something was said, but no label can be found in it.
    Unreadable,
}

/// The verdict of each of a column's different `cells`. People used the first `used` of `labels`.
pub fn read(labels: &Labels, used: usize, cells: &[&str]) -> Vec<Verdict> {
    let keys: Vec<String> = labels.iter().take(used).map(key).collect();
    let known: HashSet<&str> = keys.iter().chain(&labels.kept).map(String::as_str).collect();
    let scale: Option<Vec<f64>> = keys.iter().map(|key| spelling::value(key)).collect();
    let find = |cell: &str| {
        let bare = cell.trim_matches(['"', '\'', '(', ')', '[', ']', '<', '>', '!']);
        let score = cell
            .split_once('/')
            .filter(|(_, top)| scale.is_some() && top.trim().starts_with(char::is_numeric));
        let among = |is_label: &dyn Fn(&str) -> bool| {
            [cell, bare]
                .into_iter()
                .chain(score.map(|(score, _)| score))
                .find_map(|it| verdicts::label_in(it, is_label))
        };
        among(&|key| known.contains(key))
            .or_else(|| among(&|key| scale.is_some() && spelling::value(key).is_some()))
    };
    let plain: Vec<Option<String>> = cells.iter().map(|cell| labels.plain(cell)).collect();
    let texts: Vec<&str> = plain.iter().map(|cell| cell.as_deref().unwrap_or_default()).collect();
    let found: Vec<Option<String>> = texts.iter().map(|text| find(text)).collect();
    let unified = verdicts::unified(&texts, |index| found[index].is_none());

    let mut numbers: Vec<f64> =
        found.iter().flatten().chain(&keys).filter_map(|key| spelling::value(key)).collect();
    numbers.sort_by(f64::total_cmp);
    numbers.dedup();
    let off = off_scale(&numbers);
    let lowest = scale.as_ref().map(|scale| scale.iter().copied().fold(f64::INFINITY, f64::min));
    let verdict = |(text, found): (&str, Option<String>)| match (found, lowest) {
        _ if text.is_empty() => Verdict::Failure,
        (Some(key), _) if known.contains(key.as_str()) => {
            Verdict::Known(if spelling::key(text) == key { text.to_owned() } else { key })
        }
        (Some(key), Some(lowest)) => match spelling::value(&key).unwrap_or_default() {
            number if off.contains(&number) => Verdict::Failure,
            number if number <= 0.0 && number < lowest && lowest >= 0.0 => Verdict::Doubtful(key),
            _ => Verdict::New(key),
        },
        _ => foreign(text, &keys, lowest.is_some()),
    };
    unified.into_iter().zip(found).map(verdict).collect()
}

/// A cell in which none of people's labels was found.
fn foreign(text: &str, known: &[String], is_scale: bool) -> Verdict {
    let key = key(text);
    let is_set = text.contains(" + ") || text.contains(" > ");
    let is_stem = |short: &str, long: &str| {
        long.starts_with(short) && (short.len() >= SHORTEST_STEM || short.len() == 1)
    };
    let alike = known.iter().find(|label| is_stem(label, &key) || is_stem(&key, label));
    if is_failure(&key) || is_mark(&key) || spelling::value(&key).is_some_and(|number| number < 0.0) {
        Verdict::Failure
    } else if is_set {
        Verdict::New(text.to_owned())
    } else if is_scale || key.split(' ').count() > MOST_WORDS_IN_NEW_LABEL || text.contains(char::is_control)
    {
        Verdict::Unreadable
    } else if may_be_failure(&key) || key == "none" {
        Verdict::Doubtful(text.to_owned())
    } else {
        alike.map_or_else(
            || Verdict::New(text.to_owned()),
            |label| Verdict::Like(text.to_owned(), label.clone()),
        )
    }
}
