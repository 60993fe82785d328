//! Forms from a user's table. Its rows are dealt out by lot, each to one form, with gold rows among them as
//! attention checks.

mod answers;
mod columns;
mod criteria;
mod dealing;
mod pages;
mod population;
mod questions;
mod rows;
mod sample;
#[cfg(test)]
mod tests;
mod texts;

use std::collections::{BTreeSet, HashMap};

use tacit_base::error::{Error, Remedy, Result};
use tacit_base::seeded::Seeded;
use tacit_base::text::words::{counted, grouped};
use tacit_items::item_table;
use tacit_items::item_table::{ItemTable, LENGTH_TAGS};

use self::columns::ItemColumns;
pub use self::criteria::{Criterion, PairSides};
use self::dealing::AssignedRow;
pub use self::dealing::rows_per_form;
use self::rows::ItemRow;
pub use self::sample::{Draw, DrawnRow, draw};
pub use self::texts::has_images;
use super::builder::FormBuilder;
use super::{CheckReview, ComposedForm, Composition, ContextReview, ItemSource};
use crate::definition::Definition;
use crate::form::template::Template;
use crate::form::{FormPresentation, Stimulus};

/// What a study can put on forms. From a larger table it draws a sample.
pub const MAX_ASKED_ROWS: usize = 20_000;
const MAX_SHOWN_MEBIBYTES: usize = 64;

const GOLD_ADVICE: &str = "A row with a gold answer is an attention check, and enters no figure. If the column holds \
    reference labels, make it a model's column, and have no gold.";

/// Each row's id, and the columns that participants see.
pub fn identities(
    definition: &Definition,
    template: &Template,
    table: &ItemTable,
) -> Result<(Vec<String>, Vec<usize>)> {
    let columns = ItemColumns::find(definition, template, table)?;
    Ok((rows::ids(&columns)?, columns.shown.iter().map(|&(_, column)| column).collect()))
}

pub(super) fn compose<F>(
    definition: &Definition,
    template: &Template,
    (source, table): (&ItemSource, &ItemTable),
    presentation: &FormPresentation,
    mut keep: impl FnMut(ComposedForm) -> Result<F>,
) -> Result<Composition<F>> {
    let columns = ItemColumns::find(definition, template, table)?;
    check_size(&columns)?;
    let mut warnings = Vec::new();
    let rows = rows::read(&columns, &mut warnings)?;
    if definition.sample.is_some() {
        // Drawing it has said the same of the whole table.
        warnings.clear();
    }
    let mut kept = in_play(definition, &rows)?;
    warnings.extend(texts::check(&columns, &kept)?);
    let own_practice = take_practice_row(&columns, &mut kept)?;
    let (gold, items): (Vec<&ItemRow>, Vec<&ItemRow>) = kept.into_iter().partition(|row| row.is_gold());
    if items.is_empty() {
        let remedy = if gold.is_empty() { "Each is dropped, or has no text." } else { GOLD_ADVICE };
        return Err(Error::invalid(format!("{} has no row left to ask about. {remedy}", table.file)));
    }

    let hands = dealing::deal(definition, &items, &gold, columns.choice.checks_per_form);
    let dealt: BTreeSet<&String> = hands.iter().flatten().map(|it| &it.row.id).collect();
    let (gold, spare): (Vec<&ItemRow>, Vec<_>) = gold.into_iter().partition(|row| dealt.contains(&row.id));
    if gold.is_empty() && definition.instructed_checks.unwrap_or(0) == 0 {
        warnings.push(
            "The forms have no attention checks. To get some, give a few plain rows a gold answer.".into(),
        );
    }
    if !spare.is_empty() {
        let spare = counted(spare.len(), "gold row");
        warnings.push(format!("The forms have no room for {spare}. {GOLD_ADVICE}"));
    }

    // Twin forms show each pair in both orders, and participants get them in turn.
    let twins: &[_] = if columns.has_sides() { &[("a", false), ("b", true)] } else { &[("", false)] };
    let mut forms = Vec::new();
    for (number, hand) in (1..).zip(&hands) {
        let elsewhere = items.iter().find(|row| hand.iter().all(|own| own.row.id != row.id));
        let practice = own_practice.or(spare.first().or(elsewhere).copied()).unwrap_or(items[0]);
        for &(suffix, flipped) in twins {
            let own: Vec<AssignedRow> =
                hand.iter().map(|it| AssignedRow { swapped: it.swapped != flipped, ..*it }).collect();
            let mut builder = FormBuilder::new(definition, template, presentation.clone(), source);
            pages::fill(&mut builder, &columns, &own, practice)?;
            forms.push(keep(ComposedForm {
                name: format!("form-{number}{suffix}"),
                form: builder.form,
                key: builder.key,
            })?);
        }
    }
    let checks = gold.iter().flat_map(|row| check_reviews(&columns, row)).collect();
    Ok(Composition { consent: definition.consent.clone(), forms, checks, warnings })
}

fn check_size(columns: &ItemColumns) -> Result<()> {
    let ItemTable { file, rows, .. } = columns.table;
    let shown = columns.shown.iter().flat_map(|&(_, column)| columns.table.cells(column));
    let problem = if rows.len() > MAX_ASKED_ROWS {
        let (rows, most) = (grouped(rows.len()), grouped(MAX_ASKED_ROWS));
        format!("{file} has {rows} rows, and people can be asked about {most}.")
    } else if shown.map(str::len).sum::<usize>() > MAX_SHOWN_MEBIBYTES << 20 {
        format!("{file} has more text than people can be shown, which is {MAX_SHOWN_MEBIBYTES} MiB.")
    } else {
        return Ok(());
    };
    Err(Error::invalid(problem).in_field("judgments").with_remedy(Remedy::DrawSample))
}

/// Takes the row that the study names for practice out of `rows`.
fn take_practice_row<'r>(
    columns: &ItemColumns,
    rows: &mut Vec<&'r ItemRow<'r>>,
) -> Result<Option<&'r ItemRow<'r>>> {
    let id = &columns.choice.practice_row;
    match rows.iter().position(|row| row.id == *id) {
        Some(place) => Ok(Some(rows.remove(place))),
        None if id.is_empty() => Ok(None),
        None => Err(Error::invalid(format!(
            "`practice_row` names `{id}`, which is dropped, or the id of no row with a text. Name another."
        ))),
    }
}

/// Every row, dropped or not.
pub(super) fn review(
    definition: &Definition,
    template: &Template,
    table: &ItemTable,
) -> Result<Vec<ContextReview>> {
    let columns = ItemColumns::find(definition, template, table)?;
    check_size(&columns)?;
    let reviews = rows::read(&columns, &mut Vec::new())?.into_iter().map(|row| ContextReview {
        text: row.describe(&columns, None),
        failed: row.is_blank,
        is_gold: row.is_gold(),
        facts: columns.facts(&row.written.cells),
        id: row.id,
        ..ContextReview::default()
    });
    Ok(reviews.collect())
}

/// By row's id, the length of its text or of its two answers, each under its tag.
pub fn text_lengths(
    definition: &Definition,
    template: &Template,
    table: &ItemTable,
) -> Result<HashMap<String, Vec<(&'static str, usize)>>> {
    let columns = ItemColumns::find(definition, template, table)?;
    let [_, _, texts @ ..] = columns.choice.shown().map(|(_, name)| table.column(name).ok());
    let lengths = |row: ItemRow| {
        let length = |at: usize| match row.text(at) {
            Some(text) => text.written_characters(),
            None => row.written.cells[at].chars().count(),
        };
        let own = LENGTH_TAGS.into_iter().zip(texts).filter_map(|(tag, at)| Some((tag, length(at?))));
        (row.id.clone(), own.collect())
    };
    Ok(rows::read(&columns, &mut Vec::new())?.into_iter().map(lengths).collect())
}

/// The columns that the study makes use of.
pub fn used_columns(
    definition: &Definition,
    template: &Template,
    table: &ItemTable,
) -> Result<BTreeSet<usize>> {
    let mut used = ItemColumns::find(definition, template, table)?.used();
    let strata = definition.sample.iter().filter(|sample| !sample.strata.is_empty());
    used.extend(strata.filter_map(|sample| table.column(&sample.strata).ok()));
    Ok(used)
}

/// The rows that are not left out, in an order that adding or dropping one does not upset.
fn in_play<'r>(definition: &Definition, rows: &'r [ItemRow<'r>]) -> Result<Vec<&'r ItemRow<'r>>> {
    let mut dropped: BTreeSet<&String> = definition.drop.iter().collect();
    let mut kept: Vec<&ItemRow> =
        rows.iter().filter(|row| !dropped.remove(&row.id) && !row.is_blank).collect();
    // A sample is in its order already, and `drop` may name rows that it does not have.
    if definition.sample.is_some() {
        return Ok(kept);
    }
    if let Some(id) = dropped.first() {
        let fault = match item_table::renumbered(id, rows.iter().map(|row| &row.id)) {
            Some(new) => format!("a row that has moved. Write `{new}` in its place"),
            None => "which is the id of no row. Remove it".to_owned(),
        };
        return Err(Error::invalid(format!("`drop` names `{id}`, {fault}.")));
    }
    kept.sort_by_cached_key(|row| Seeded::new(definition.seed, &format!("row {}", row.id)).below(usize::MAX));
    Ok(kept)
}

fn check_reviews(columns: &ItemColumns, row: &ItemRow) -> Vec<CheckReview> {
    let reviews = columns.judged.iter().filter_map(|judged| {
        Some(CheckReview {
            answer: row.answers.gold.get(judged.measure)?.clone(),
            context: row.id.clone(),
            text: row.describe(columns, None),
            statement: judged.prompt.to_owned(),
            stimulus: Stimulus::Text(judged.prompt.to_owned()),
            supplied: true,
            made_by_tacit: false,
        })
    });
    reviews.collect()
}
