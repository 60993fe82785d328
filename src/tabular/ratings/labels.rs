//! The labels in use, however each is spelled.

use std::collections::BTreeMap;
use std::ops::Deref;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::Names;
use crate::error::{Error, Result};
use crate::spelling::{is_missing, key};
use crate::tabular::quoted;
use crate::words::{counted, first_few};

const MAX_LABELS: usize = 1000;

/// Labels in order of first appearance, each as first spelled. Case, spacing, emphasis and a final
/// full stop do not tell labels apart, nor does the way a number is written.
#[derive(Debug, Default)]
pub struct Labels {
    names: Names,
    by_key: HashMap<String, u32>,
    /// The spellings met in the current file, so that each is worked out once.
    by_spelling: HashMap<String, u32>,
    respelled: Vec<String>,
    missing: BTreeMap<String, usize>,
}

impl Deref for Labels {
    type Target = Names;

    fn deref(&self) -> &Names {
        &self.names
    }
}

impl Labels {
    /// The label that the user means by `typed`, if it is in use.
    pub fn find(&self, typed: &str) -> Option<u32> {
        self.by_key.get(&key(typed)).copied()
    }

    /// As [`find`](Self::find), but adds a label not in use, such as an unused level of a scale.
    pub fn intern(&mut self, typed: &str) -> Result<u32> {
        if let Some(index) = self.find(typed) {
            return Ok(index);
        }
        if self.len() == MAX_LABELS {
            return Err(Error::Invalid(format!(
                "there are more than {MAX_LABELS} different labels. Check that the column holds categories, \
                 not free text or measurements."
            )));
        }
        let key = key(typed);
        let is_number = key.parse().is_ok_and(f64::is_finite);
        let index = self.names.intern(if is_number { &key } else { typed.trim() });
        self.by_key.insert(key, index);
        Ok(index)
    }

    /// The label in a cell, or `None` for a missing one.
    pub(super) fn read_cell(&mut self, cell: &str, keep_na: bool) -> Result<Option<u32>> {
        if let Some(&index) = self.by_spelling.get(cell) {
            return Ok(Some(index));
        }
        if let Some(count) = self.missing.get_mut(cell) {
            *count += 1;
            return Ok(None);
        }
        if is_missing(cell, keep_na) {
            self.missing.insert(cell.to_owned(), 1);
            return Ok(None);
        }
        if cell.contains(|c: char| c.is_control() && c != '\t') {
            let problem = "runs over several lines or holds a control character. Retype it, and \
                           look for a stray quotation mark";
            return Err(Error::Invalid(format!("the label {} {problem}.", quoted(cell))));
        }
        let index = self.intern(cell)?;
        if !cell.nfc().eq(self.name(index).chars()) {
            self.respelled.push(format!("{} as {}", quoted(cell), quoted(self.name(index))));
        }
        self.by_spelling.insert(cell.to_owned(), index);
        Ok(Some(index))
    }

    /// What was merged or missing in the file just read.
    pub(super) fn take_notes(&mut self, file_name: &str) -> Vec<String> {
        let mut notes = Vec::new();
        self.by_spelling.clear();
        if !self.respelled.is_empty() {
            let respelled = first_few(self.respelled.drain(..));
            notes.push(format!(
                "{file_name}: labels that differ only in case, spacing, emphasis, a full stop or number format are one: \
                 read {respelled}."
            ));
        }
        let mut missing = std::mem::take(&mut self.missing);
        if let Some(count) = missing.remove("") {
            notes.push(format!("{file_name}: {} counted as missing.", counted(count, "empty label")));
        }
        if !missing.is_empty() {
            let count = counted(missing.values().sum(), "cell");
            let spellings = first_few(missing.keys().map(|cell| quoted(cell)));
            notes.push(format!(
                "{file_name}: {count} with {spellings} counted as missing. If they are labels, add --keep-na."
            ));
        }
        if self.find("none").is_some_and(|index| self.name(index) == "None") {
            notes.push(format!(
                "{file_name}: \"None\" counts as a label. If it means no rating, empty those cells."
            ));
        }
        notes
    }
}
