//! A model's cells that may be other words for people's labels, or failures.

use std::collections::{BTreeMap, HashSet};

use tacit_base::error::ambiguity::{Ambiguity, TableSetting};
use tacit_base::error::{Error, Result};
use tacit_base::text::spelling::{key, value};
use tacit_base::text::words::{first_few, quoted};
use tacit_items::table_interpretation::ScaleKind;

use crate::tabular::frame::DataFrame;
use crate::tabular::ratings::RatingsOptions;
use crate::tabular::ratings::labels::models::ModelCell;
use crate::tabular::ratings::labels::{FEW_LABELS, is_fine};

/// A model that leaves people's range more often than once in so many items has a scale of its own.
const RARE: usize = 10;

/// `rated` has the row and the cell of each rated item in the column `at`. `people` are their labels.
pub fn refuse<'a>(
    frame: &DataFrame,
    at: usize,
    people: &[&str],
    rated: impl Iterator<Item = (usize, &'a ModelCell)> + Clone,
    options: &RatingsOptions,
) -> Result<()> {
    refuse_strays(frame, people, rated.clone(), options)?;

    let mut known = 0;
    let mut given = HashSet::new();
    let mut foreign = Vec::new();
    let mut rows_of_new: BTreeMap<&str, Vec<usize>> = BTreeMap::new();

    for (row, model_cell) in rated {
        match model_cell {
            ModelCell::Doubtful(cell) => return Err(unknown(frame, row, cell, people, Vec::new())),
            ModelCell::Like(cell) => return Err(unknown(frame, row, cell, people, people.to_vec())),
            ModelCell::Known(label) => {
                known += 1;
                given.insert(label);
            }
            ModelCell::New(label) => {
                foreign.push(row);
                rows_of_new.entry(label).or_default().push(row);
            }
            ModelCell::Unreadable => foreign.push(row),
            ModelCell::Failure => {}
        }
    }

    if foreign.len() > known {
        return Err(mostly_foreign(frame, at, &foreign, people));
    }

    // A word that the model often gives may stand for a label that it never gives.
    let given: HashSet<String> = given.into_iter().map(|label| key(label)).collect();
    let unused: Vec<&str> = people.iter().copied().filter(|label| !given.contains(&key(label))).collect();
    let is_usual =
        |(label, rows): &(&str, Vec<usize>)| value(label).is_none() && rows.len() > (known / 10).max(2);
    if !unused.is_empty()
        && people.len() <= FEW_LABELS
        && let Some((cell, rows)) = rows_of_new.into_iter().find(is_usual)
    {
        return Err(unknown(frame, rows[0], cell, people, unused));
    }
    Ok(())
}

/// One 45 among scores from 1 to 5 would swamp every correlation and error.
fn refuse_strays<'a>(
    frame: &DataFrame,
    people: &[&str],
    rated: impl Iterator<Item = (usize, &'a ModelCell)>,
    options: &RatingsOptions,
) -> Result<()> {
    let steps = people.iter().map(|label| value(label)).collect::<Option<Vec<f64>>>();
    let Some(steps) = steps.filter(|steps| steps.len() > 2 && options.scale != Some(ScaleKind::Nominal))
    else {
        return Ok(());
    };
    let [low, high] =
        [f64::min, f64::max].map(|further| steps.iter().copied().reduce(further).unwrap_or(0.0));

    let score = |(row, cell): (usize, &'a ModelCell)| match cell {
        ModelCell::Known(text) | ModelCell::New(text) => Some((row, text, value(text)?)),
        _ => None,
    };
    let scores: Vec<_> = rated.filter_map(score).collect();
    let beyond = |score: f64| (low - score).max(score - high);
    let outside = scores.iter().filter(|&&(.., score)| beyond(score) > 0.0).count();
    if outside * RARE > scores.len() || scores.iter().any(|&(.., score)| is_fine(score)) {
        return Ok(());
    }

    let is_kept = |text: &str| options.kept.iter().chain(&options.levels).any(|kept| key(kept) == key(text));
    match scores.into_iter().find(|&(_, text, score)| beyond(score) > high - low && !is_kept(text)) {
        Some((row, text, _)) => Err(unknown(frame, row, text, people, Vec::new())),
        None => Ok(()),
    }
}

/// Of the labels that the cell may mean, those come first that begin as it does.
fn unknown(frame: &DataFrame, row: usize, cell: &str, people: &[&str], mut meanings: Vec<&str>) -> Error {
    meanings.sort_by_key(|label| key(label).chars().next() != key(cell).chars().next());
    let or = |ambiguity: Ambiguity, label: &&str| {
        ambiguity.or(format!("it means {}", quoted(label)), TableSetting::Read, [format!("{cell}={label}")])
    };
    let problem = format!("no rater gave {}. People's labels are {}.", quoted(cell), shown(people));
    let ambiguity = meanings.iter().take(6).fold(frame.row_ambiguity(row, problem), or);
    let ambiguity = ambiguity.or("it means that the model failed", TableSetting::Missing, [cell]);
    ambiguity.or("it is a label of its own", TableSetting::KeepLabel, [cell]).into()
}

fn mostly_foreign(frame: &DataFrame, at: usize, rows: &[usize], people: &[&str]) -> Error {
    let mut cells: Vec<&str> = rows.iter().map(|&row| frame.columns[at].cell(row)).collect();
    cells.sort_unstable();
    cells.dedup();
    let name = frame.names([at]);
    let has = shown(&cells);
    let gave = shown(people);
    let problem =
        format!("most cells of {name} are none of people's labels. It has {has}, and people gave {gave}.");
    cells.truncate(8);
    let mut ambiguity = frame.row_ambiguity(rows[0], problem);
    if cells.iter().chain(people).all(|cell| value(cell).is_some()) {
        ambiguity = ambiguity.or("they are scores on another scale", TableSetting::Scale, ["ordinal"]);
    }
    let ambiguity = ambiguity.or(
        "they are other words for people's labels, say so for each as in this example",
        TableSetting::Read,
        [format!("{}={}", cells[0], people[0])],
    );
    ambiguity.or("they are labels of their own", TableSetting::KeepLabel, cells).into()
}

fn shown(labels: &[&str]) -> String {
    first_few(labels.iter().copied().map(quoted))
}
