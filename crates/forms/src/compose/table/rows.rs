//! A table's rows as items: their ids, texts, clusters and tags.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use tacit_base::error::{Error, Result};
use tacit_base::text::reading::reading_length;
use tacit_base::text::words::listed;
use tacit_items::extraction::Context;
use tacit_items::item_table;
use tacit_items::item_table::{ID_JOINT, TableRow};

use super::answers;
use super::answers::RowAnswers;
use super::columns::ItemColumns;
use crate::definition::TableChoice;
use crate::form::Stimulus;
use crate::form::template::role;

const MAX_ID_CHARS: usize = 200;
const MAX_TAG_VALUES: usize = 1000;
/// A shorter context is soon read again, and its rows are better judged by different people.
const DOCUMENT_CHARS: usize = 200;

pub(super) struct ItemRow<'a> {
    pub id: String,
    pub written: &'a TableRow,
    /// Each shown column that is filled, in the form's order.
    texts: Vec<(usize, Stimulus)>,
    /// Its context, if that is one to read once for all the rows that have it.
    pub document: Option<&'a str>,
    /// Its cluster. A row that is in none is one of its own.
    pub context: Context,
    /// There is nothing in it to judge.
    pub is_blank: bool,
    pub tags: BTreeMap<String, String>,
    pub answers: RowAnswers<'a>,
}

impl ItemRow<'_> {
    pub fn is_gold(&self) -> bool {
        !self.answers.gold.is_empty()
    }

    pub fn text(&self, column: usize) -> Option<&Stimulus> {
        self.texts.iter().find(|(own, _)| *own == column).map(|(_, text)| text)
    }

    /// What is shown of it, in the table's own terms, but for the column `except`. A long context comes last,
    /// so that the beginning tells this row from the others.
    pub fn describe(&self, columns: &ItemColumns, except: Option<usize>) -> String {
        let mut shown: Vec<_> = self.texts.iter().collect();
        if shown.len() > 1 {
            shown.retain(|(column, _)| Some(*column) != except);
        }
        shown.sort_by_key(|(column, text)| Some(*column) == columns.context && text.room() >= DOCUMENT_CHARS);
        let named =
            |(column, text): &(usize, Stimulus)| format!("{}: {text}", columns.table.columns[*column]);
        match shown[..] {
            [(_, only)] => only.to_string(),
            _ => shown.into_iter().map(named).collect::<Vec<_>>().join("\n\n"),
        }
    }
}

/// Whether the rows that have this `context` are kept together.
pub(super) fn is_document(choice: &TableChoice, context: &str) -> bool {
    let is_named_so = !choice.cluster.is_empty() && !context.is_empty();
    !choice.rows_apart && (is_named_so || reading_length(context) >= DOCUMENT_CHARS)
}

pub(super) fn read<'a>(columns: &'a ItemColumns<'a>, warnings: &mut Vec<String>) -> Result<Vec<ItemRow<'a>>> {
    let table = columns.table;
    let (mut rows, mut clusters) = (Vec::new(), HashMap::new());
    for (id, row) in ids(columns)?.into_iter().zip(&table.rows) {
        let cluster = columns.cluster.map(|column| &row.cells[column]).filter(|cell| !cell.is_empty());
        // A context that is a whole passage goes by the id of its first row.
        let name = match cluster {
            Some(text) if columns.choice.cluster.is_empty() => {
                clusters.entry(text).or_insert(id.clone()).clone()
            }
            cluster => cluster.unwrap_or(&id).clone(),
        };
        let tags = columns.tags.iter().filter(|&&(_, column)| !row.cells[column].is_empty());
        let filled = columns.shown.iter().filter(|&&(_, column)| !row.cells[column].is_empty());
        let text = |cell: &str| Stimulus::of_cell(cell, columns.choice.markdown);
        let context = columns.context.map(|column| row.cells[column].as_str());
        rows.push(ItemRow {
            context: Context {
                id: name,
                text: text(cluster.unwrap_or(&id)).to_string(),
                tags: BTreeMap::new(),
            },
            id,
            written: row,
            texts: filled.map(|&(_, column)| (column, text(&row.cells[column]))).collect(),
            document: context.filter(|context| is_document(columns.choice, context)),
            is_blank: is_blank(columns, row),
            tags: tags.map(|(tag, column)| (tag.clone(), row.cells[*column].clone())).collect(),
            answers: RowAnswers::default(),
        });
    }

    warnings.extend(blank_warning(columns));
    warnings.extend(repeats(columns));

    for (row, answers) in rows.iter_mut().zip(answers::read(columns, warnings)?) {
        row.answers = answers;
    }
    Ok(rows)
}

/// By row. Fails on a table whose ids or tags are unfit.
pub(super) fn ids(columns: &ItemColumns) -> Result<Vec<String>> {
    let table = columns.table;
    check_tags(columns)?;
    let ids = table.rows.iter().enumerate().map(|(place, row)| id(columns, table.number(place), row));
    let ids = ids.collect::<Result<Vec<_>>>()?;

    let mut places = HashMap::with_capacity(ids.len());
    for (id, row) in ids.iter().zip(&table.rows) {
        if let Some(earlier) = places.insert(id, &row.place) {
            let fault = format!(
                "the id `{id}` is on {earlier} too. Each item takes one row, with a column for each model. If rows \
                 share this value on purpose, make it the cluster, or name all the columns that make the id."
            );
            return Err(table.error(row, fault));
        }
    }
    Ok(ids)
}

pub(super) fn blank_warning(columns: &ItemColumns) -> Option<String> {
    let blank = columns.table.rows.iter().filter(|row| is_blank(columns, row));
    let blank = listed(blank.map(|row| row.place.as_str()));
    (!blank.is_empty()).then(|| format!("{}: left out for want of a text: {blank}.", columns.table.file))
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
    columns.shown.iter().map(|&(_, column)| row.cells[column].trim_start()).collect()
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

pub(super) fn is_blank(columns: &ItemColumns, row: &TableRow) -> bool {
    let is_empty = |&(_, column): &(&str, usize)| row.cells[column].is_empty();
    let mut essential =
        columns.shown.iter().filter(|(field, _)| matches!(role(field), Some("text" | "a" | "b")));
    columns.shown.iter().all(is_empty) || essential.any(is_empty)
}

fn check_tags(columns: &ItemColumns) -> Result<()> {
    let values = |column| columns.table.cells(column).collect::<HashSet<_>>().len();
    match columns.tag_columns().find(|&column| values(column) > MAX_TAG_VALUES) {
        Some(column) => Err(Error::invalid(format!(
            "the tag `{}` has over {MAX_TAG_VALUES} values, too many to break results down by. Leave it out.",
            columns.table.columns[column]
        ))),
        None => Ok(()),
    }
}
