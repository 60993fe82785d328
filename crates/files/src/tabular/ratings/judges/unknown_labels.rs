//! A model's cells that may be other words for people's labels, or failures.

use std::collections::{BTreeMap, HashSet};

use tacit_base::error::ambiguity::{Ambiguity, TableSetting};
use tacit_base::error::{Error, Result};
use tacit_base::text::spelling::{key, value};
use tacit_base::text::words::{first_few, quoted};

use crate::tabular::frame::DataFrame;
use crate::tabular::ratings::labels::FEW_LABELS;
use crate::tabular::ratings::labels::models::ModelCell;

/// `rated` has the row and the cell of each rated item in the column `at`. `people` are their labels.
pub fn refuse<'a>(
    frame: &DataFrame,
    at: usize,
    people: &[&str],
    rated: impl Iterator<Item = (usize, &'a ModelCell)>,
) -> Result<()> {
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
    let ambiguity = frame.row_ambiguity(rows[0], problem).or(
        "they are other words for people's labels, say so for each as in this example",
        TableSetting::Read,
        [format!("{}={}", cells[0], people[0])],
    );
    ambiguity.or("they are labels of their own", TableSetting::KeepLabel, cells).into()
}

fn shown(labels: &[&str]) -> String {
    first_few(labels.iter().copied().map(quoted))
}
