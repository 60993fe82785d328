//! Columns of a wide table that may not be raters.

use std::collections::{HashMap, HashSet};

use tacit_base::error::Result;
use tacit_base::error::ambiguity::TableSetting;
use tacit_base::text::spelling::values;

use super::grid::SampleGrid;
use super::names::{all_are, is_numbered, misnamed, refuse_criteria};
use super::summaries;
use crate::tabular::ratings::columns::{RatingColumns, names_model};
use crate::tabular::ratings::labels::FEW_LABELS;

/// So many labels of its own make a column a stranger, even if it shares some.
const MANY_OWN_LABELS: usize = 5;
/// With fewer rows, a rater may well not have come to use a label.
const FEWEST_ROWS: usize = 8;
/// Among more raters than this, some always stand out.
const MOST_COMPARED: usize = 12;

/// If the user `said` that the table is wide, only what the cells show counts, and not a lone column's name.
pub fn refuse(columns: &RatingColumns, raters: &[usize], said: bool) -> Result<()> {
    if raters.len() < 2 {
        return Ok(());
    }
    refuse_criteria(columns, raters)?;

    let strangers = strangers(columns, raters);
    let are_raters = strangers.is_empty() || (said && strangers.len() * 2 > raters.len());
    let grid = SampleGrid::from_columns(columns, raters);
    let summaries = summaries::find(&grid, raters, |at| is_numbered(columns, raters, at));

    let findings = [
        (if are_raters { Vec::new() } else { strangers }, "has labels unlike the others'"),
        (summaries, "follows from the other columns"),
        (if said { Vec::new() } else { misnamed(columns, raters) }, "is not named as the other columns are"),
        (outsiders(columns, &grid, raters), "is unlike the other columns"),
    ];

    let mut suspects: Vec<usize> = findings.iter().flat_map(|(found, _)| found).copied().collect();
    let reason = findings.iter().find(|(found, _)| !found.is_empty()).map_or("", |&(_, reason)| reason);
    let mut seen = HashSet::new();
    suspects.retain(|&at| seen.insert(at));
    let Some(&first) = suspects.first() else { return Ok(()) };

    let rest: Vec<usize> = raters.iter().copied().filter(|at| !suspects.contains(at)).collect();
    let mut problem = format!("the column {} {reason}, so it may not be a rater.", columns.quoted(first));
    if suspects.len() > 1 {
        problem += &format!(" Nor may {}.", columns.frame.names(suspects[1..].iter().copied()));
    }

    let mut ambiguity = columns.frame.ambiguity(problem);
    if rest.is_empty() {
        ambiguity = columns.or_each(
            ambiguity,
            &raters[..2],
            "is the only column of ratings",
            TableSetting::LabelColumn,
        );
    } else {
        ambiguity = ambiguity.or("only the others are raters", TableSetting::Raters, columns.names(&rest));
    }

    let models: Vec<usize> = suspects.iter().copied().filter(|&at| names_model(columns.name(at))).collect();
    if !models.is_empty() {
        ambiguity = ambiguity.or("it is a model's", TableSetting::AgainstColumn, columns.names(&models));
    }
    Err(all_are(ambiguity, columns, raters).into())
}

/// A column with no label in common with the others, or many of its own, is more likely a description.
fn strangers(columns: &RatingColumns, raters: &[usize]) -> Vec<usize> {
    let labels: Vec<HashSet<String>> = raters.iter().map(|&at| columns.keys(at)).collect();
    let mut users = HashMap::new();
    labels.iter().flatten().for_each(|label| *users.entry(label).or_insert(0) += 1);

    let all: Vec<&str> = users.keys().map(|label| label.as_str()).collect();
    let numbers: HashMap<&str, Option<f64>> = all.iter().copied().zip(values(&all)).collect();
    let value = |label: &str| numbers[label];

    // Scores from 0 to 100 seldom meet, so among those it is enough to lie in another such column's range.
    let range = |used: &HashSet<String>| {
        let numbers: Vec<f64> = used.iter().map(|label| value(label)).collect::<Option<_>>()?;
        let low = numbers.iter().copied().reduce(f64::min)?;
        let high = numbers.iter().copied().reduce(f64::max)?;
        let own = used.iter().filter(|&label| users[label] == 1).count();
        let is_scattered =
            own >= MANY_OWN_LABELS || used.len() > FEW_LABELS.min(columns.frame.rows() / 2).max(2);
        is_scattered.then_some(low..=high)
    };
    let ranges: Vec<_> = labels.iter().filter_map(range).collect();

    let is_within = |label: &str| {
        let is_scores = ranges.len() * 2 > raters.len();
        is_scores
            && value(label)
                .is_some_and(|it| ranges.iter().filter(|range| range.contains(&it)).nth(1).is_some())
    };

    let is_stranger = |used: &HashSet<String>| {
        let own = used.iter().filter(|&label| users[label] == 1 && !is_within(label)).count();
        let shared = used.len() - own;
        own > shared && (shared == 0 || own >= MANY_OWN_LABELS)
    };
    let alone: Vec<usize> =
        raters.iter().zip(&labels).filter(|(_, used)| is_stranger(used)).map(|(&at, _)| at).collect();
    if !alone.is_empty() || ranges.len() == raters.len() {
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

/// Of three signs a column shows two: its labels, its name, and its disagreeing with raters who agree.
fn outsiders(columns: &RatingColumns, grid: &SampleGrid, raters: &[usize]) -> Vec<usize> {
    if raters.len() < 3 || raters.len() > MOST_COMPARED {
        return Vec::new();
    }

    let places = Vec::from_iter(0..raters.len());
    let style = |place: usize| {
        let name = columns.name(raters[place]);
        (name.starts_with(char::is_lowercase), name.contains('_'), name.contains(char::is_numeric))
    };

    let is_outsider = |&place: &usize| {
        let others: Vec<usize> = places.iter().copied().filter(|&other| other != place).collect();
        let own: Vec<u32> = grid.votes(&[place]).concat();
        let theirs: Vec<u32> = grid.votes(&others).concat();
        let agreement = grid.agreement(others[0], &others);
        let signs = [
            own.len() >= FEWEST_ROWS && (unshared(&own, &theirs) > 0.15 || unshared(&theirs, &own) > 0.35),
            others.iter().all(|&other| style(other) == style(others[0])) && style(place) != style(others[0]),
            agreement > 0.2 && grid.agreement(place, &others) < agreement / 3.0,
        ];
        !is_numbered(columns, raters, raters[place]) && signs.into_iter().filter(|&sign| sign).count() > 1
    };
    places.iter().filter(|place| is_outsider(place)).map(|&place| raters[place]).collect()
}

/// The share of `votes` whose label is none of the `others`.
fn unshared(votes: &[u32], others: &[u32]) -> f64 {
    let labels: HashSet<&u32> = others.iter().collect();
    votes.iter().filter(|vote| !labels.contains(vote)).count() as f64 / votes.len() as f64
}
