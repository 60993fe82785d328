//! The answers that a table holds: models' labels and scores, and the right answers of its checks.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use tacit_base::error::Result;
use tacit_base::text::spelling;
use tacit_base::text::spelling::{failures, verdicts};
use tacit_base::text::words::{counted, first_few, listed};
use tacit_items::item_table::{ItemTable, TableRow};

use super::columns::{ItemColumns, JudgedColumns};
use crate::form::{Choice, Input, NumberRange};
use crate::observations::population::CodedColumn;

/// Fewer numbers make no scale.
const FEWEST_STEPS: usize = 3;
/// Nobody hits a point on a slider, so its check is passed this share of its length to either side.
const SLIDER_TOLERANCE: f64 = 0.25;

/// Each by measure.
#[derive(Default)]
pub(super) struct RowAnswers<'a> {
    /// Each model's name, and its label or set of labels.
    pub labels: BTreeMap<&'a str, Vec<(&'a str, String)>>,
    /// The name and the score of each model that gives numbers which are no labels.
    pub scores: BTreeMap<&'a str, Vec<(&'a str, f64)>>,
    pub gold: BTreeMap<&'a str, String>,
}

/// One model's column, by row.
pub(super) enum ModelAnswers {
    Labels(CodedColumn),
    Scores(Vec<Option<f64>>),
}

/// For each of the table's rows.
pub(super) fn read<'a>(
    columns: &'a ItemColumns<'a>,
    warnings: &mut Vec<String>,
) -> Result<Vec<RowAnswers<'a>>> {
    let mut rows: Vec<RowAnswers> = columns.table.rows.iter().map(|_| RowAnswers::default()).collect();
    for judged in &columns.judged {
        for (place, answer) in gold(columns, judged)? {
            rows[place].gold.insert(judged.measure, answer);
        }
        for (model, column) in &judged.models {
            let answers = of_model(columns, judged, *column, warnings)?;
            for (place, row) in rows.iter_mut().enumerate() {
                match &answers {
                    ModelAnswers::Labels(labels) => {
                        let label = labels.value(place).map(|code| (model.as_str(), code.to_owned()));
                        row.labels.entry(judged.measure).or_default().extend(label);
                    }
                    ModelAnswers::Scores(scores) => {
                        let score = scores[place].map(|score| (model.as_str(), score));
                        row.scores.entry(judged.measure).or_default().extend(score);
                    }
                }
            }
        }
    }
    Ok(rows)
}

pub(super) fn of_model(
    columns: &ItemColumns,
    judged: &JudgedColumns,
    column: usize,
    warnings: &mut Vec<String>,
) -> Result<ModelAnswers> {
    if let Input::Number { range, .. } = &judged.input {
        return numbers(columns, range, column, warnings).map(ModelAnswers::Scores);
    }
    let Some(scores) = own_scores(columns, judged, column) else {
        return labels(columns, judged, column, warnings).map(ModelAnswers::Labels);
    };
    let ItemTable { file, columns: names, .. } = columns.table;
    let name = &names[column];
    warnings.push(format!(
        "{file}: `{name}` has scores on a scale of its own, so it is not compared label by label."
    ));
    Ok(ModelAnswers::Scores(scores))
}

/// What `read` makes of each cell. A long column has few different ones, and each is read once.
fn by_cell<'a, T: Clone>(
    cells: impl Iterator<Item = &'a str>,
    read: impl Fn(&str) -> T,
) -> impl Iterator<Item = T> {
    let mut known = HashMap::new();
    cells.map(move |cell| known.entry(cell).or_insert_with(|| read(cell)).clone())
}

/// A number's is that number, or a range such as `80..100`.
fn right_answer(judged: &JudgedColumns, cell: &str) -> Option<String> {
    let Input::Number { range, slider, .. } = &judged.input else { return judged.answer(cell) };
    if let Some((low, high)) = NumberRange::bounds(cell) {
        let is_reached = (low..=high).contains(&range.nearest(f64::midpoint(low, high)));
        return is_reached.then(|| format!("{low}..{high}"));
    }
    let number = range.read(cell)?;
    let share = range.share_of(spelling::value(&number)?);
    let around = format!("{}..{}", range.at(share - SLIDER_TOLERANCE), range.at(share + SLIDER_TOLERANCE));
    Some(if *slider { around } else { number })
}

/// A model's answers to a number or a slider. They need not be on its steps, nor in its range.
fn numbers(
    columns: &ItemColumns,
    range: &NumberRange,
    column: usize,
    warnings: &mut Vec<String>,
) -> Result<Vec<Option<f64>>> {
    let table = columns.table;
    let is_number = |key: &str| spelling::value(key).is_some();
    let key = |cell: &str| match spelling::key(cell) {
        _ if columns.choice.is_missing(cell) => String::new(),
        whole if is_number(&whole) => whole,
        whole => verdicts::label_in(cell, &is_number).unwrap_or(whole),
    };
    let mut scores = spelling::values(&Vec::from_iter(by_cell(table.cells(column), key)));
    let mut failures = failures::among_scores(scores.iter().flatten().copied());
    failures.retain(|failure| !(range.min..=range.max).contains(failure));
    scores.iter_mut().for_each(|score| _ = score.take_if(|score| failures.contains(score)));

    let is_unread = |(row, score): &(&TableRow, &Option<f64>)| {
        score.is_none() && !columns.choice.is_missing(&row.cells[column])
    };
    let unread: Vec<&TableRow> =
        table.rows.iter().zip(&scores).filter(is_unread).map(|(row, _)| row).collect();
    if let Some(first) = unread.first() {
        let (name, example) = (&table.columns[column], opening(&first.cells[column]));
        if table.places_in_whole.is_empty() && scores.iter().all(Option::is_none) {
            return Err(
                table.error(first, format!("`{name}` has `{example}`, and no number. Name another column."))
            );
        }
        warnings.push(format!(
            "{}: `{name}` is not compared where it has no score, such as `{example}`: {}.",
            table.file,
            listed(unread.iter().map(|row| row.place.as_str()))
        ));
    }
    Ok(scores)
}

/// The place of each row that has a right answer, with that answer.
pub(super) fn gold(columns: &ItemColumns, judged: &JudgedColumns) -> Result<Vec<(usize, String)>> {
    let Some(column) = judged.gold else { return Ok(Vec::new()) };
    let read = |cell: &str| (right_answer(judged, cell), columns.choice.is_missing(cell));
    let mut gold = Vec::new();
    for (place, (answer, is_missing)) in by_cell(columns.table.cells(column), read).enumerate() {
        if let Some(answer) = answer {
            gold.push((place, answer));
        } else if !is_missing {
            let written = &columns.table.rows[place];
            let cell = &written.cells[column];
            let fault = format!(
                "the gold answer `{}` is one that participants cannot give. They choose from: {}.",
                opening(cell),
                codes(judged)
            );
            return Err(columns.table.error(written, fault));
        }
    }
    Ok(gold)
}

/// For each row, if the options are numbers and the column has many others, as a metric does.
fn own_scores(columns: &ItemColumns, judged: &JudgedColumns, column: usize) -> Option<Vec<Option<f64>>> {
    let is_number = |option: &Choice| spelling::value(&option.code).is_some();
    if judged.input.codes().is_none()
        || judged.options.len() < FEWEST_STEPS
        || !judged.options.iter().all(is_number)
    {
        return None;
    }

    let cells = columns.table.cells(column);
    let key = |cell: &str| if columns.choice.is_missing(cell) { String::new() } else { spelling::key(cell) };
    let keys = Vec::from_iter(by_cell(cells.clone(), key));
    let mut scores = spelling::values(&keys);
    let failures = failures::among_scores(scores.iter().flatten().copied());
    scores.iter_mut().for_each(|score| _ = score.take_if(|score| failures.contains(score)));

    // One number that is no option may be a step that the labels lack, or a count from 0.
    let is_option = by_cell(cells.clone(), |cell| judged.answer(cell).is_some());
    let others =
        cells.zip(is_option).zip(&scores).filter(|((_, is_option), score)| score.is_some() && !is_option);
    let others = Vec::from_iter(others.map(|((cell, _), _)| cell));
    let filled = keys.iter().filter(|key| !key.is_empty()).count();
    (BTreeSet::from_iter(&others).len() >= FEWEST_STEPS && others.len() * 5 > filled).then_some(scores)
}

/// A judge now and then fails or rambles, which gets a warning. A column that often rambles is a mistake.
fn labels(
    columns: &ItemColumns,
    judged: &JudgedColumns,
    column: usize,
    warnings: &mut Vec<String>,
) -> Result<CodedColumn> {
    let table = columns.table;
    let name = &table.columns[column];
    let labels = CodedColumn::new(name, by_cell(table.cells(column), |cell| judged.answer(cell)));
    let unlabelled = table.rows.iter().enumerate().filter(|&(place, _)| labels.place(place).is_none());
    let mut unread: Vec<&TableRow> = unlabelled.map(|(_, row)| row).collect();
    let read = table.rows.len() - unread.len();
    unread.retain(|row| !columns.choice.is_missing(&row.cells[column]));

    let options: Vec<String> = judged.options.iter().map(|option| spelling::key(&option.code)).collect();
    let has_failed = |row: &TableRow| {
        let key = spelling::key(&row.cells[column]);
        key == "-1" || failures::may_be_failure(&key) || failures::is_failure_beside(&key, &options)
    };
    let strange: Vec<&TableRow> = unread.iter().copied().filter(|row| !has_failed(row)).collect();
    let Some(first) = strange.first().or(unread.first()) else { return Ok(labels) };
    let example = opening(&first.cells[column]);

    // A 0 beside 1s means that the answers are counted from 0, and so that each 1 was misread.
    let is_from_zero =
        columns.has_sides() && unread.iter().any(|row| spelling::key(&row.cells[column]) == "0");
    // A sample's column was judged whole, before it was drawn.
    let is_whole = table.places_in_whole.is_empty();
    if is_whole && (strange.len() * 4 > read || read == 0 || is_from_zero) {
        let fault = format!(
            "`{name}` has the label `{example}`, which no option has, and {} in all. Use only: {}.",
            counted(strange.len().max(1), "such cell"),
            codes(judged)
        );
        return Err(table.error(first, fault));
    }

    warnings.push(format!(
        "{}: `{name}` is not compared where its label is none of the options, such as `{example}`: {}.",
        table.file,
        listed(unread.iter().map(|row| row.place.as_str()))
    ));
    Ok(labels)
}

fn codes(judged: &JudgedColumns) -> String {
    match &judged.input {
        Input::Number { range, .. } => format!("{} to {}, in steps of {}", range.min, range.max, range.step),
        _ => first_few(judged.options.iter().map(|option| option.code.clone())),
    }
}

fn opening(cell: &str) -> String {
    cell.chars().take(40).map(|c| if c.is_control() { ' ' } else { c }).collect()
}
