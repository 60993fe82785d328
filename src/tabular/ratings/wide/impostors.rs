//! Columns of a wide table that may not be raters.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::shapes::{is_sum, numbers, row_sums};
use crate::doubt::{Doubt, Setting};
use crate::error::Result;
use crate::spelling::{is_missing, key};
use crate::tabular::Names;
use crate::tabular::heading::{criterion, words_of};
use crate::tabular::ratings::columns::{Columns, LABEL, PERSON, is_bookkeeping, names_model};
use crate::words::among;

/// Words that tell kinds of rater apart, and not what was rated.
const KINDS: &str = "expert novice crowd student turker human lay senior junior team group";
/// So many labels of its own make a column a stranger, even if it shares some.
const MANY_OWN_LABELS: usize = 5;
/// A column that merely follows the others is suspected once a real rater would have strayed this often.
const EXPECTED_STRAYS: f64 = 2.0;

/// If the user `said` that the table is wide, only what the cells show counts, and not a lone column's name.
pub fn refuse(columns: &Columns, raters: &[usize], said: bool) -> Result<()> {
    if raters.len() < 2 {
        return Ok(());
    }
    refuse_criteria(columns, raters)?;
    let strangers = strangers(columns, raters);
    let are_raters = strangers.is_empty() || (said && strangers.len() * 2 > raters.len());
    let (suspects, reason) = if !are_raters {
        (strangers, "has labels unlike the others'")
    } else if let Some(last) = summary(columns, raters) {
        (vec![last], "follows from the other columns")
    } else if said {
        return Ok(());
    } else {
        (misnamed(columns, raters), "is not named as the other columns are")
    };
    let Some(&first) = suspects.first() else { return Ok(()) };

    let rest: Vec<usize> = raters.iter().copied().filter(|at| !suspects.contains(at)).collect();
    let mut doubt = columns
        .frame
        .doubt(format!("the column {} {reason}, so it may not be a rater.", columns.quoted(first)));
    if rest.is_empty() {
        doubt = columns.or_each(doubt, &raters[..2], "is the only column of ratings", Setting::LabelColumn);
    } else {
        doubt = doubt.or("only the others are raters", Setting::Raters, columns.names(&rest));
    }
    let models: Vec<usize> = suspects.iter().copied().filter(|&at| names_model(columns.name(at))).collect();
    if !models.is_empty() {
        doubt = doubt.or("it is a model's", Setting::AgainstColumn, columns.names(&models));
    }
    Err(all_are(doubt, columns, raters).into())
}

fn all_are(doubt: Doubt, columns: &Columns, raters: &[usize]) -> Doubt {
    doubt.or("all of them are raters", Setting::Raters, columns.names(raters))
}

/// Names such as `ana_fluency` and `bo_accuracy` cross raters with what they rated.
fn refuse_criteria(columns: &Columns, raters: &[usize]) -> Result<()> {
    let mut groups: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for &at in raters {
        parts(columns.name(at)).into_iter().for_each(|part| groups.entry(part).or_default().push(at));
    }
    groups.retain(|_, group| (2..raters.len()).contains(&group.len()));
    let is_grid = raters.iter().all(|at| groups.values().filter(|group| group.contains(at)).count() > 1);
    groups
        .retain(|part, _| !part.starts_with(char::is_numeric) && !among(KINDS, part) && !among(PERSON, part));
    let criteria: BTreeSet<_> = raters.iter().filter_map(|&at| criterion(columns.name(at))).collect();
    if !(is_grid && groups.len() > 1) && criteria.len() < 2 {
        return Ok(());
    }
    if !is_grid {
        let with = |word: String| {
            let group =
                raters.iter().copied().filter(|&at| criterion(columns.name(at)).as_ref() == Some(&word));
            (word.clone(), group.collect())
        };
        groups = criteria.into_iter().map(with).collect();
    }
    let names = columns.frame.names(raters.iter().copied());
    let doubt = columns.frame.doubt(format!("the columns {names} seem to rate more than one thing."));
    let or = |doubt: Doubt, (part, group): (&String, &Vec<usize>)| {
        doubt.or(format!("the raters are the columns with \"{part}\""), Setting::Raters, columns.names(group))
    };
    Err(all_are(groups.iter().take(6).fold(doubt, or), columns, raters).into())
}

/// The words and numbers of a name.
fn parts(name: &str) -> BTreeSet<String> {
    let numbers = name.split(|c: char| !c.is_numeric()).filter(|digits| !digits.is_empty());
    words_of(name).into_iter().chain(numbers.map(str::to_owned)).collect()
}

/// A column with no label in common with the others, or many of its own, is more likely a description.
fn strangers(columns: &Columns, raters: &[usize]) -> Vec<usize> {
    let labels: Vec<HashSet<String>> = raters.iter().map(|&at| columns.keys(at)).collect();
    let mut users = HashMap::new();
    labels.iter().flatten().for_each(|label| *users.entry(label).or_insert(0) += 1);
    let is_stranger = |used: &HashSet<String>| {
        let own = used.iter().filter(|&label| users[label] == 1).count();
        let shared = used.len() - own;
        own > shared && (shared == 0 || own >= MANY_OWN_LABELS)
    };
    let alone: Vec<usize> =
        raters.iter().zip(&labels).filter(|(_, used)| is_stranger(used)).map(|(&at, _)| at).collect();
    if !alone.is_empty() {
        return alone;
    }
    // Two descriptions, such as the names of two systems, share labels with each other and with no rater.
    let fullest =
        labels.iter().max_by_key(|used| labels.iter().filter(|other| !other.is_disjoint(used)).count());
    let is_apart = |used: &HashSet<String>| {
        let bridges = |other: &HashSet<String>| {
            !other.is_disjoint(used) && fullest.is_some_and(|it| !other.is_disjoint(it))
        };
        !used.is_empty() && !labels.iter().any(bridges)
    };
    raters.iter().zip(&labels).filter(|(_, used)| is_apart(used)).map(|(&at, _)| at).collect()
}

/// The last or first column, if it is the others' sum, mean or commonest label.
fn summary(columns: &Columns, raters: &[usize]) -> Option<usize> {
    let ends = [raters.split_last(), raters.split_first()].into_iter().flatten().zip([1.0, 2.0]);
    let mut summaries = ends.filter(|&((&end, others), caution)| {
        // Two raters' third often sides with one of them.
        let needed = EXPECTED_STRAYS * caution * if others.len() == 2 { 4.0 } else { 1.0 };
        let Some(strays) = expected_strays(columns, others, None).filter(|_| others.len() > 1) else {
            return false;
        };
        (strays >= needed && expected_strays(columns, others, Some(end)).is_some())
            || (strays >= EXPECTED_STRAYS && (is_sum(columns, end, others) || is_mean(columns, end, others)))
    });
    summaries.next().map(|((&end, _), _)| end)
}

/// How often one more rater like the `others` would differ from their commonest label. `None` if `follower` does.
fn expected_strays(columns: &Columns, others: &[usize], follower: Option<usize>) -> Option<f64> {
    let mut keys = Names::default();
    let mut labels_of = |at: usize| {
        columns.at(at).by_code(|cell| (!is_missing(cell, false)).then(|| keys.intern(&key(cell))))
    };
    let labels: Vec<_> =
        others.iter().chain(&follower).map(|&at| (columns.at(at).codes(), labels_of(at))).collect();
    let (mut strays, mut votes) = (0.0, Vec::new());
    for row in 0..columns.frame.rows() {
        let label = |(codes, labels): &(&[u32], Vec<Option<u32>>)| labels[codes[row] as usize];
        votes.clear();
        votes.extend(labels[..others.len()].iter().filter_map(label));
        votes.sort_unstable();
        let Some(most) = votes.chunk_by(u32::eq).map(<[u32]>::len).max() else { continue };
        let is_commonest = |label: u32| votes.iter().filter(|&&vote| vote == label).count() == most;
        let is_tied = votes.chunk_by(u32::eq).filter(|same| same.len() == most).count() > 1;
        if follower.is_some() && !is_tied && !labels.last().and_then(label).is_some_and(is_commonest) {
            return None;
        }
        if !is_tied || others.len() == 2 {
            strays += (votes.len() - most) as f64 / votes.len() as f64;
        }
    }
    Some(strays)
}

fn is_mean(columns: &Columns, column: usize, others: &[usize]) -> bool {
    let Some((means, sums)) = numbers(columns, column).zip(row_sums(columns, others)) else { return false };
    means
        .iter()
        .zip(sums)
        .all(|(mean, (sum, count))| mean.is_some_and(|mean| (mean - sum / count as f64).abs() < 0.051))
}

/// A model or a true label among people, or `difficulty` beside `rater1` and `rater2`.
fn misnamed(columns: &Columns, raters: &[usize]) -> Vec<usize> {
    let those = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
        let found: Vec<usize> = raters.iter().copied().filter(|&at| test(columns.name(at))).collect();
        if found.len() < raters.len() { found } else { Vec::new() }
    };
    let odd = those(&|name| {
        names_model(name)
            || LABEL.rank(name).is_some()
            || is_bookkeeping(name)
            || words_of(name).iter().any(|it| it == "final")
    });
    let stem = |name: &str| words_of(name).join(" ");
    let mut uses: HashMap<String, usize> = HashMap::new();
    raters.iter().for_each(|&at| *uses.entry(stem(columns.name(at))).or_default() += 1);
    let is_numbered = uses.values().any(|&count| count > 1 && count * 2 >= raters.len());
    if !odd.is_empty() || !is_numbered { odd } else { those(&|name| uses[&stem(name)] == 1) }
}
