//! The rows that a sample is drawn from, and that its estimate speaks of.

use std::collections::HashMap;

use tacit_base::error::{Error, Result};
use tacit_base::text::spelling;
use tacit_items::item_table::{GROUP_TAG, SYSTEM_TAGS};

use super::answers::ModelAnswers;
use super::columns::ItemColumns;
use super::{GOLD_ADVICE, answers, rows};
use crate::observations::population::{CodedColumn, ModelColumn, Population};

const MAX_STRATA: usize = 1000;

pub(super) struct SamplingFrame {
    pub population: Population,
    /// By the population's row, its place in the table.
    pub places: Vec<usize>,
    /// By the population's row. All are empty if the sample has no strata.
    pub strata: CodedColumn,
    /// The places of the gold rows and of the row for practice, which are asked about and enter no figure.
    pub aside: Vec<usize>,
}

pub(super) fn read(columns: &ItemColumns, strata: &str, warnings: &mut Vec<String>) -> Result<SamplingFrame> {
    let table = columns.table;
    let mut ids = rows::ids(columns)?;
    warnings.extend(rows::blank_warning(columns));

    let mut is_aside: Vec<bool> = ids.iter().map(|id| *id == columns.choice.practice_row).collect();
    for judged in &columns.judged {
        answers::gold(columns, judged)?.into_iter().for_each(|(place, _)| is_aside[place] = true);
    }
    let with_text = (0..ids.len()).filter(|&place| !rows::is_blank(columns, &table.rows[place]));
    let (aside, places): (Vec<usize>, Vec<usize>) = with_text.partition(|&place| is_aside[place]);
    if places.is_empty() {
        let remedy = if aside.is_empty() { "None has a text." } else { GOLD_ADVICE };
        return Err(Error::invalid(format!("{} has no row to draw. {remedy}", table.file)));
    }

    let mut population = Population {
        ids: places.iter().map(|&place| std::mem::take(&mut ids[place])).collect(),
        contexts: contexts(columns, &places),
        tags: tags(columns, &places),
        models: models(columns, &places, warnings)?,
    };
    let strata = add_strata(columns, strata, &places, &mut population)?;
    Ok(SamplingFrame { population, places, strata, aside })
}

/// Rows that are dealt out one by one are drawn so too.
fn contexts(columns: &ItemColumns, places: &[usize]) -> Vec<u32> {
    let cluster = columns.cluster.filter(|_| !columns.choice.rows_apart);
    let mut known: HashMap<&str, u32> = HashMap::new();
    let mut count = 0;
    let number = |&place: &usize| {
        let number = match cluster.map_or("", |column| &columns.table.rows[place].cells[column]) {
            "" => count,
            name => *known.entry(name).or_insert(count),
        };
        count = count.max(number + 1);
        number
    };
    places.iter().map(number).collect()
}

fn tags(columns: &ItemColumns, places: &[usize]) -> Vec<CodedColumn> {
    // A system is one however its name is spelled, as in a ranking.
    let mut first_spellings: HashMap<String, &str> = HashMap::new();
    let mut systems: HashMap<&str, &str> = HashMap::new();
    let mut tags = Vec::new();
    for (tag, column) in &columns.tags {
        let cells = cells(columns, *column, places);
        tags.push(if SYSTEM_TAGS.contains(&tag.as_str()) {
            let mut system = |name| {
                let first = || *first_spellings.entry(spelling::key(name)).or_insert(name);
                *systems.entry(name).or_insert_with(first)
            };
            CodedColumn::new(tag, cells.map(|cell| cell.map(&mut system)))
        } else {
            CodedColumn::new(tag, cells)
        });
    }
    tags
}

fn models(columns: &ItemColumns, places: &[usize], warnings: &mut Vec<String>) -> Result<Vec<ModelColumn>> {
    let mut models = Vec::new();
    for judged in &columns.judged {
        for (name, column) in &judged.models {
            let (has_scores, answers) = match answers::of_model(columns, judged, *column, warnings)? {
                ModelAnswers::Labels(labels) => {
                    (false, CodedColumn::new(name, places.iter().map(|&place| labels.value(place))))
                }
                ModelAnswers::Scores(scores) => {
                    let written = places.iter().map(|&place| scores[place].map(|score| score.to_string()));
                    (true, CodedColumn::new(name, written))
                }
            };
            models.push(ModelColumn { measure: judged.measure.to_owned(), has_scores, answers });
        }
    }
    Ok(models)
}

/// The estimate gains from strata only if it knows them, so a column that it would not see becomes a tag.
fn add_strata(
    columns: &ItemColumns,
    name: &str,
    places: &[usize],
    population: &mut Population,
) -> Result<CodedColumn> {
    if name.is_empty() {
        return Ok(CodedColumn::new(name, places.iter().map(|_| None::<&str>)));
    }
    let fault = |problem: String| Error::invalid(problem).in_field("strata");
    let column = columns.table.column(name).map_err(|problem| fault(format!("for `strata`, {problem}")))?;

    let mut models = columns.judged.iter().flat_map(|judged| &judged.models);
    let strata = if let Some(model) = models.position(|&(_, own)| own == column) {
        population.models[model].answers.clone()
    } else if let Some(tag) = columns.tag_columns().position(|own| own == column) {
        population.tags[tag].clone()
    } else {
        let tag = format!("{GROUP_TAG}{}", columns.table.columns[column]);
        let strata = CodedColumn::new(&tag, cells(columns, column, places));
        population.tags.push(strata.clone());
        strata
    };

    if strata.values.len() > MAX_STRATA {
        return Err(fault(format!(
            "`{name}` has over {MAX_STRATA} values, too many for `strata`. Name another."
        )));
    }
    Ok(strata)
}

fn cells<'a>(
    columns: &ItemColumns<'a>,
    column: usize,
    places: &[usize],
) -> impl Iterator<Item = Option<&'a str>> {
    let rows = &columns.table.rows;
    places.iter().map(move |&place| Some(rows[place].cells[column].as_str()).filter(|cell| !cell.is_empty()))
}
