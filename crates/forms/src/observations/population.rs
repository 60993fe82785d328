//! A whole table as an estimate needs it: each row's context, groups and models' answers, and none of its text.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

/// Stands for an empty cell in a [`CodedColumn`].
const EMPTY: u32 = 0;

/// Every vector has an entry for each row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Population {
    /// As the items that people judge have them.
    pub ids: Vec<String>,
    /// Numbered from 0. A context is drawn whole.
    pub contexts: Vec<u32>,
    /// Named as items' tags are: `system`, `system_a`, `system_b`, or `tag_` and a column's name.
    pub tags: Vec<CodedColumn>,
    pub models: Vec<ModelColumn>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelColumn {
    pub measure: String,
    /// Its answers are numbers, which need not be on people's scale. Otherwise they are in the ratings' codes.
    pub has_scores: bool,
    /// Named after the model.
    pub answers: CodedColumn,
}

/// A column that keeps each different value once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CodedColumn {
    pub name: String,
    pub values: Vec<String>,
    /// By row, one more than the place of its value.
    codes: Vec<u32>,
}

impl Population {
    pub fn rows(&self) -> usize {
        self.ids.len()
    }

    pub fn context_count(&self) -> usize {
        self.contexts.iter().max().map_or(0, |&last| last as usize + 1)
    }

    /// Finds a column that does not fit the rows, in a population that was read from a file.
    pub fn is_sound(&self) -> bool {
        let fits = |column: &CodedColumn| {
            column.codes.len() == self.rows()
                && column.codes.iter().all(|&code| code as usize <= column.values.len())
        };
        self.contexts.len() == self.rows()
            && self.context_count() <= self.rows()
            && self.tags.iter().chain(self.models.iter().map(|model| &model.answers)).all(fits)
    }
}

impl CodedColumn {
    pub fn new<S: AsRef<str>>(name: &str, cells: impl IntoIterator<Item = Option<S>>) -> Self {
        let mut values = Vec::new();
        let mut known: HashMap<String, u32> = HashMap::new();
        let mut code = |cell: &str| {
            known.get(cell).copied().unwrap_or_else(|| {
                values.push(cell.to_owned());
                known.insert(cell.to_owned(), values.len() as u32);
                values.len() as u32
            })
        };
        let codes = cells.into_iter().map(|cell| cell.map_or(EMPTY, |cell| code(cell.as_ref()))).collect();
        Self { name: name.to_owned(), values, codes }
    }

    /// The place of the row's value among [`Self::values`], unless its cell is empty.
    pub fn place(&self, row: usize) -> Option<usize> {
        (self.codes[row] as usize).checked_sub(1)
    }

    pub fn value(&self, row: usize) -> Option<&str> {
        self.place(row).map(|place| self.values[place].as_str())
    }
}
