//! What participants see of each row of a study's table, to compare with the texts beside the ratings.

use std::collections::HashMap;

use tacit_base::error::Result;
use tacit_base::error::ambiguity::TableSetting;
use tacit_base::text::words::quoted;
use tacit_files::tabular::heading::last_part;
use tacit_files::tabular::plain_name;
use tacit_files::tabular::ratings::{ParsedRatings, RatingsOptions};
use tacit_forms::compose;
use tacit_items::item_table::ItemTable;
use tacit_store::Store;
use tacit_store::studies::Study;

use crate::studies::design::{drafting, uploads};

/// Empty for a study that is not of a table.
#[derive(Default)]
pub struct RowTexts {
    pub table: ItemTable,
    /// By row.
    pub ids: Vec<String>,
    pub shown: Vec<usize>,
    row_of_id: HashMap<String, usize>,
    /// The columns of the two answers, in a comparison.
    sides: Option<(usize, usize)>,
}

impl RowTexts {
    pub async fn load(store: &Store, study: &Study) -> Result<Self> {
        let published = store.read().await?.publications(study.id).await?.pop();
        let Some(draft) = published.map(|it| it.draft).filter(|draft| draft.table.is_some()) else {
            return Ok(Self::default());
        };
        let table = uploads::load_table(store, &draft).await?.table;
        let (ids, shown) = compose::identities(&draft.definition, &drafting::template(&draft)?, &table)?;
        let choice = draft.definition.table.unwrap_or_default();
        let sides = table.column(&choice.a).ok().zip(table.column(&choice.b).ok());
        Ok(Self { row_of_id: ids.iter().cloned().zip(0..).collect(), table, ids, shown, sides })
    }

    /// Two data sets often have the same ids. `items` gives the study's id for each rated item.
    pub fn refuse_others(
        &self,
        ratings: &ParsedRatings,
        items: &[Option<&str>],
        options: &RatingsOptions,
    ) -> Result<()> {
        let frame = &ratings.frame;
        let names: Vec<String> =
            self.shown.iter().map(|&at| plain_name(last_part(&self.table.columns[at]))).collect();
        for (at, column) in frame.columns.iter().enumerate() {
            let is_ignored = options.ignored.iter().any(|name| frame.find(name) == Some(at));
            if is_ignored
                || ratings.roles.cells.contains(&at)
                || !names.contains(&plain_name(last_part(&column.name)))
            {
                continue;
            }
            for (&row, id) in
                ratings.row_of_item.iter().zip(items).filter_map(|(row, id)| Some((row, (*id)?)))
            {
                let cell = column.cell(row as usize);
                if !cell.is_empty() && !self.shown.iter().any(|&shown| self.has(id, shown, cell)) {
                    let problem =
                        format!("the study's item {} does not have the text {}.", quoted(id), quoted(cell));
                    let ambiguity = frame.row_ambiguity(row as usize, problem);
                    return Err(ambiguity
                        .or("the ids are right all the same", TableSetting::IgnoreColumn, [&column.name])
                        .into());
                }
            }
        }
        Ok(())
    }

    /// Tells whether a row of the ratings has the two answers of the item with this id the other way round.
    pub fn traded_rows(
        &self,
        ratings: &ParsedRatings,
        items: &[Option<&str>],
    ) -> impl Fn(usize, &str) -> bool {
        let rated =
            || ratings.row_of_item.iter().zip(items).filter_map(|(&row, id)| Some((row as usize, (*id)?)));
        let first = self.sides.and_then(|(a, b)| {
            let mut columns: Vec<_> = ratings.frame.columns.iter().collect();
            columns.retain(|column| {
                let is_answer =
                    |&(row, id): &(usize, &str)| [a, b].iter().any(|&at| self.has(id, at, column.cell(row)));
                rated().take(100).filter(is_answer).count() * 2 > rated().take(100).count()
            });
            // `answer_a` sorts before `answer_b`, as `left` does before `right`.
            columns
                .iter()
                .copied()
                .min_by_key(|column| plain_name(&column.name))
                .filter(|_| columns.len() == 2)
        });
        move |row, id| {
            first.zip(self.sides).is_some_and(|(first, (a, b))| {
                // `-5` and `5` are alike but for a sign, so the exact text counts first.
                let cell = first.cell(row);
                let is = |at: usize| self.own(id, at) == Some(first.cell(row));
                !is(a) && (is(b) || (self.has(id, b, cell) && !self.has(id, a, cell)))
            })
        }
    }

    /// Tools change a text's spaces, quotation marks and case.
    fn has(&self, id: &str, column: usize, text: &str) -> bool {
        self.own(id, column).is_some_and(|own| own == text || plain_name(own) == plain_name(text))
    }

    fn own(&self, id: &str, column: usize) -> Option<&str> {
        self.row_of_id.get(id).map(|&row| self.table.rows[row].cells[column].as_str())
    }
}
