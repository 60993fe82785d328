//! A table's rows as items: their ids, clusters, tags and answers.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use tacit_base::error::{Error, Result};
use tacit_base::text::spelling;
use tacit_base::text::spelling::failures;
use tacit_base::text::words::{counted, first_few, listed};
use tacit_items::extraction::Context;
use tacit_items::item_table;
use tacit_items::item_table::{ID_JOINT, TableRow};

use super::columns::{ItemColumns, JudgedColumns};
use crate::form::Choice;
use crate::form::template::role;

const MAX_ID_CHARS: usize = 200;
const MAX_TAG_VALUES: usize = 1000;
/// Fewer numbers make no scale.
const FEWEST_STEPS: usize = 3;

pub(super) struct ItemRow<'a> {
    pub id: String,
    pub cells: &'a [String],
    /// Its cluster. A row that is in none is one of its own.
    pub context: Context,
    /// There is nothing in it to judge.
    pub is_blank: bool,
    pub tags: BTreeMap<String, String>,
    /// By measure, each model's name and code.
    pub labels: BTreeMap<&'a str, Vec<(&'a str, &'a str)>>,
    /// By measure, the name and the score of each model that has a scale of its own.
    pub scores: BTreeMap<&'a str, Vec<(&'a str, f64)>>,
    /// By measure.
    pub gold: BTreeMap<&'a str, &'a str>,
}

impl ItemRow<'_> {
    pub fn is_gold(&self) -> bool {
        !self.gold.is_empty()
    }
}

pub(super) fn read<'a>(columns: &'a ItemColumns<'a>, warnings: &mut Vec<String>) -> Result<Vec<ItemRow<'a>>> {
    let table = columns.table;
    check_tags(columns)?;
    let (mut rows, mut places, mut clusters) = (Vec::new(), HashMap::new(), HashMap::new());
    for (number, row) in (1..).zip(&table.rows) {
        let id = id(columns, number, row)?;
        if let Some(earlier) = places.insert(id.clone(), &row.place) {
            let fault = format!(
                "the id `{id}` is on {earlier} too. Each item takes one row, with a column for each model. If rows \
                 share this value on purpose, make it the cluster, or name all the columns that make the id."
            );
            return Err(table.error(row, fault));
        }
        let cluster = columns.cluster.map(|column| &row.cells[column]).filter(|cell| !cell.is_empty());
        // A context that is a whole passage goes by the id of its first row.
        let name = match cluster {
            Some(text) if columns.choice.cluster.is_empty() => {
                clusters.entry(text).or_insert(id.clone()).clone()
            }
            cluster => cluster.unwrap_or(&id).clone(),
        };
        let tags = columns.tags.iter().filter(|&&(_, column)| !row.cells[column].is_empty());
        rows.push(ItemRow {
            context: Context { id: name, text: cluster.unwrap_or(&id).clone(), tags: BTreeMap::new() },
            id,
            cells: &row.cells,
            is_blank: is_blank(columns, row),
            tags: tags.map(|(tag, column)| (tag.clone(), row.cells[*column].clone())).collect(),
            labels: BTreeMap::new(),
            scores: BTreeMap::new(),
            gold: BTreeMap::new(),
        });
    }

    let blank = rows.iter().zip(&table.rows).filter(|(row, _)| row.is_blank);
    let blank = listed(blank.map(|(_, row)| row.place.as_str()));
    warnings.extend(
        (!blank.is_empty()).then(|| format!("{}: left out for want of a text: {blank}.", table.file)),
    );
    warnings.extend(repeats(columns));

    for judged in &columns.judged {
        add_gold(columns, judged, &mut rows)?;
        for (model, column) in &judged.models {
            let Some(scores) = own_scores(columns, judged, *column) else {
                warnings.extend(add_labels(columns, judged, (model, *column), &mut rows)?);
                continue;
            };
            for (row, score) in rows.iter_mut().zip(scores) {
                row.scores
                    .entry(judged.measure)
                    .or_default()
                    .extend(score.map(|score| (model.as_str(), score)));
            }
            let name = &table.columns[*column];
            warnings.push(format!(
                "{}: `{name}` has scores on a scale of its own, so it is only correlated.",
                table.file
            ));
        }
    }
    Ok(rows)
}

/// Without an id, a row goes by its number and its words, so that an edited table never pools two texts' answers.
fn id(columns: &ItemColumns, number: usize, row: &TableRow) -> Result<String> {
    if columns.id.is_empty() {
        return Ok(item_table::id_by_number(number, &shown(columns, row).join("\n")));
    }
    let parts: Vec<&str> = columns.id.iter().map(|&column| row.cells[column].as_str()).collect();
    let id = parts.join(ID_JOINT);
    if parts.contains(&"") || id.contains(char::is_control) || id.chars().count() > MAX_ID_CHARS {
        let fault =
            format!("`{}` needs an id on one line, of up to {MAX_ID_CHARS} characters.", columns.choice.id);
        return Err(columns.table.error(row, fault));
    }
    Ok(id)
}

fn shown<'a>(columns: &ItemColumns, row: &'a TableRow) -> Vec<&'a str> {
    columns.shown.iter().map(|&(_, column)| row.cells[column].as_str()).collect()
}

/// A table with a row for each text and model would pass for one model's. Where it has ids, they give it away.
fn repeats(columns: &ItemColumns) -> Option<String> {
    let mut seen = BTreeSet::new();
    let rows = columns.table.rows.iter().filter(|row| columns.id.is_empty() && !is_blank(columns, row));
    let places = listed(rows.filter(|row| !seen.insert(shown(columns, row))).map(|row| row.place.as_str()));
    (!places.is_empty()).then(|| {
        format!(
            "{}: an earlier row is asked again as another item on {places}. Give each text one row, with a column \
             for each model.",
            columns.table.file
        )
    })
}

fn is_blank(columns: &ItemColumns, row: &TableRow) -> bool {
    let is_empty = |&(_, column): &(&str, usize)| row.cells[column].is_empty();
    let mut essential =
        columns.shown.iter().filter(|(field, _)| matches!(role(field), Some("text" | "a" | "b")));
    columns.shown.iter().all(is_empty) || essential.any(is_empty)
}

fn check_tags(columns: &ItemColumns) -> Result<()> {
    let values = |column| columns.table.cells(column).collect::<BTreeSet<_>>().len();
    match columns.tag_columns().find(|&column| values(column) > MAX_TAG_VALUES) {
        Some(column) => Err(Error::invalid(format!(
            "the tag `{}` has over {MAX_TAG_VALUES} values, too many to break results down by. Leave it out.",
            columns.table.columns[column]
        ))),
        None => Ok(()),
    }
}

fn add_gold<'a>(columns: &ItemColumns, judged: &JudgedColumns<'a>, rows: &mut [ItemRow<'a>]) -> Result<()> {
    let Some(column) = judged.gold else { return Ok(()) };
    for (row, written) in rows.iter_mut().zip(&columns.table.rows) {
        let cell = &written.cells[column];
        if let Some(code) = judged.code(cell) {
            row.gold.insert(judged.measure, code);
        } else if !columns.choice.is_missing(cell) {
            let fault = format!(
                "the gold answer `{}` is one that participants cannot give. They choose from: {}.",
                opening(cell),
                codes(judged)
            );
            return Err(columns.table.error(written, fault));
        }
    }
    Ok(())
}

/// For each row, if the options are numbers and the column has many others, as a metric does.
fn own_scores(columns: &ItemColumns, judged: &JudgedColumns, column: usize) -> Option<Vec<Option<f64>>> {
    let is_number = |option: &Choice| spelling::value(&option.code).is_some();
    if judged.options.len() < FEWEST_STEPS || !judged.options.iter().all(is_number) {
        return None;
    }

    let cells = Vec::from_iter(
        columns.table.cells(column).map(|it| if columns.choice.is_missing(it) { "" } else { it }),
    );
    let mut scores = spelling::values(&Vec::from_iter(cells.iter().map(|cell| spelling::key(cell))));
    let mut different = Vec::from_iter(scores.iter().flatten().copied());
    different.sort_by(f64::total_cmp);
    different.dedup();
    let failures = failures::off_scale(&different);
    scores.iter_mut().for_each(|score| _ = score.take_if(|score| failures.contains(score)));

    // One number that is no option may be a step that the labels lack, or a count from 0.
    let others =
        cells.iter().zip(&scores).filter(|(cell, score)| score.is_some() && judged.code(cell).is_none());
    let others = Vec::from_iter(others.map(|(cell, _)| cell));
    let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
    (BTreeSet::from_iter(&others).len() >= FEWEST_STEPS && others.len() * 5 > filled).then_some(scores)
}

/// A judge now and then fails or rambles, which gets a warning. A column that often rambles is a mistake.
fn add_labels<'a>(
    columns: &ItemColumns,
    judged: &JudgedColumns<'a>,
    (model, column): (&'a str, usize),
    rows: &mut [ItemRow<'a>],
) -> Result<Option<String>> {
    let table = columns.table;
    let mut unread = Vec::new();
    let mut read = 0;
    for (row, written) in rows.iter_mut().zip(&table.rows) {
        if let Some(code) = judged.code(&written.cells[column]) {
            row.labels.entry(judged.measure).or_default().push((model, code));
            read += 1;
        } else if !columns.choice.is_missing(&written.cells[column]) {
            unread.push(written);
        }
    }

    let options: Vec<String> = judged.options.iter().map(|option| spelling::key(&option.code)).collect();
    let has_failed = |row: &TableRow| {
        let key = spelling::key(&row.cells[column]);
        key == "-1" || failures::may_be_failure(&key) || failures::is_failure_beside(&key, &options)
    };
    let strange: Vec<&TableRow> = unread.iter().copied().filter(|row| !has_failed(row)).collect();
    let Some(first) = strange.first().or(unread.first()) else { return Ok(None) };
    let name = &table.columns[column];
    let example = opening(&first.cells[column]);

    // A 0 beside 1s means that the answers are counted from 0, and so that each 1 was misread.
    let is_from_zero =
        columns.has_sides() && unread.iter().any(|row| spelling::key(&row.cells[column]) == "0");
    if strange.len() * 4 > read || read == 0 || is_from_zero {
        let fault = format!(
            "`{name}` has the label `{example}`, which no option has, and {} in all. Use only: {}.",
            counted(strange.len().max(1), "such cell"),
            codes(judged)
        );
        return Err(table.error(first, fault));
    }

    Ok(Some(format!(
        "{}: `{name}` is not compared where its label is none of the options, such as `{example}`: {}.",
        table.file,
        listed(unread.iter().map(|row| row.place.as_str()))
    )))
}

fn codes(judged: &JudgedColumns) -> String {
    first_few(judged.options.iter().map(|option| option.code.clone()))
}

fn opening(cell: &str) -> String {
    cell.chars().take(40).map(|c| if c.is_control() { ' ' } else { c }).collect()
}
