//! Which of a table's rows go on which form, and in which order.

use std::collections::HashMap;

use tacit_base::seeded::Seeded;
use tacit_base::text::reading::reading_length;
use tacit_items::item_table::ItemTable;

use super::MAX_ASKED_ROWS;
use super::rows::{ItemRow, is_document};
use crate::compose::shares::{balanced_shares, even_shares};
use crate::definition::{Definition, MAX_CONTEXTS_PER_FORM, TableChoice};
use crate::form::Stimulus;

/// What a new study's forms give each participant to read: about six minutes' worth.
const CHARS_PER_FORM: usize = 7000;
const ROWS_PER_FORM: (usize, usize) = (5, 40);
/// A sample's rows have one vote each, so its estimate needs many people more than it needs long forms.
const MOST_ROWS_OF_SAMPLE: usize = 20;

/// A row on a form.
#[derive(Clone, Copy)]
pub(super) struct AssignedRow<'a> {
    pub row: &'a ItemRow<'a>,
    /// Its two answers trade places.
    pub swapped: bool,
}

/// The rows of each form, with up to `checks` of the `gold` ones among them. A document's rows stay together.
pub(super) fn deal<'a>(
    definition: &Definition,
    items: &[&'a ItemRow<'a>],
    gold: &[&'a ItemRow<'a>],
    checks: usize,
) -> Vec<Vec<AssignedRow<'a>>> {
    let checks = checks.min(gold.len());
    let mut gold_of_document: HashMap<&str, Vec<&ItemRow>> = HashMap::new();
    for &row in gold {
        row.document.into_iter().for_each(|document| gold_of_document.entry(document).or_default().push(row));
    }
    let mut in_turn = gold.iter().copied().cycle();

    let hand = |(number, share): (usize, Vec<&'a ItemRow<'a>>)| {
        // A check on a document that is read anyway costs no reading, and does not stand out.
        let nearby = share.iter().filter_map(|row| gold_of_document.get(row.document?)).flatten().copied();
        let mut candidates = nearby.chain(&mut in_turn);
        let mut own: Vec<&ItemRow> = Vec::new();
        while own.len() < checks {
            own.extend(candidates.next().filter(|row| own.iter().all(|other| other.id != row.id)));
        }

        let rows = share.iter().copied().chain(own).enumerate();
        let mut dealt: Vec<_> = rows.map(|(at, row)| AssignedRow { row, swapped: at % 2 == 1 }).collect();
        Seeded::new(definition.seed, &format!("form {number}")).shuffle(&mut dealt);
        by_document(dealt, |it| it.row.document).concat()
    };
    (1..).zip(shares(items, definition.contexts_per_form)).map(hand).collect()
}

fn shares<'a>(items: &[&'a ItemRow<'a>], limit: usize) -> Vec<Vec<&'a ItemRow<'a>>> {
    let groups = by_document(items.to_vec(), |row| row.document);
    if groups.len() == items.len() {
        return even_shares(items, limit).map(<[_]>::to_vec).collect();
    }

    let parts: Vec<&[&ItemRow]> = groups.iter().flat_map(|group| even_shares(group, limit)).collect();
    let sizes: Vec<u64> = parts.iter().map(|part| part.len() as u64).collect();
    let rows = |places: Vec<usize>| places.into_iter().flat_map(|place| parts[place]).copied().collect();
    balanced_shares(&sizes, limit as u64, limit).into_iter().map(rows).collect()
}

/// In the order of each group's first row. A row without a document is a group of its own.
fn by_document<'d, T>(rows: Vec<T>, document: impl Fn(&T) -> Option<&'d str>) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    let mut places = HashMap::new();
    for row in rows {
        let place = document(&row).map_or(groups.len(), |it| *places.entry(it).or_insert(groups.len()));
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(row);
    }
    groups
}

/// For a new study: as many as make a few minutes of reading, and all of a document's.
pub fn rows_per_form(table: &ItemTable, choice: &TableChoice, is_sampled: bool) -> usize {
    let length = |cell: &str| reading_length(&Stimulus::of_cell(cell, Some(false)).to_string());
    let [context, texts @ ..] = choice.shown().map(|(_, name)| table.column(name).ok());
    let mut texts: Vec<usize> = texts.into_iter().flatten().collect();
    if texts.is_empty() && context.is_none() {
        texts.extend(0..table.columns.len());
    }

    let contexts: Vec<&str> = context.into_iter().flat_map(|column| table.cells(column)).collect();
    let documents = by_document(contexts, |&cell| is_document(choice, cell).then_some(cell));
    // Of a long table, some rows tell enough.
    let step = table.rows.len().div_ceil(MAX_ASKED_ROWS).max(1);
    let cells = texts.into_iter().flat_map(|column| table.cells(column).step_by(step));
    let chars: usize = cells.chain(documents.iter().step_by(step).map(|rows| rows[0])).map(length).sum();
    let most = if is_sampled { MOST_ROWS_OF_SAMPLE } else { ROWS_PER_FORM.1 };
    let by_length = (CHARS_PER_FORM * table.rows.len() / (step * chars).max(1)).clamp(ROWS_PER_FORM.0, most);

    let mut sizes: Vec<usize> = documents.iter().map(Vec::len).collect();
    sizes.sort_unstable();
    // Nine documents in ten stay whole, and one with hundreds of rows sets no size for the rest.
    let usual = sizes.get(sizes.len() * 9 / 10).copied().filter(|&size| size <= MAX_CONTEXTS_PER_FORM);
    let size = usual.unwrap_or(1);
    (by_length / size).max(1) * size
}
