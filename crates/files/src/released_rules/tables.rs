//! The three tables, each with a row and a column for every relation.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use tacit_base::error::{Error, Result};
use tacit_base::text::words::{counted, listed, quoted};

use super::{RuleFaultKind, RuleFile, RuleFileKind, RuleFileReader, key};
use crate::tabular::{Row, TabularFile, TabularSheet, WithNotes};

/// How far down the header may be, under titles.
const MAX_TITLE_ROWS: usize = 20;

struct RuleTableCell {
    place: String,
    row: String,
    column: String,
    text: String,
}

impl RuleFileReader {
    /// A cell gives what A is to C, where A is its row to B, and B is its column to C.
    pub(super) fn compositions(&mut self, file: &RuleFile) -> Result<()> {
        let mut seen = HashSet::new();
        for RuleTableCell { place, row, column, text } in self.cells(file)? {
            if text.eq_ignore_ascii_case("n") {
                continue;
            }
            if text.contains('/') && !self.names.contains_key(&key(&text)) {
                let options = listed(text.split('/').map(quoted));
                self.fault(
                    RuleFaultKind::Alternatives,
                    &place,
                    format!("{row} + {column} gives one of {options}."),
                );
            } else if let Some(result) = self.relation(&text, &place) {
                let rule = [row, column, result];
                if seen.insert(rule.clone()) {
                    self.listing.compose.push(rule);
                }
            }
        }
        Ok(())
    }

    /// N marks a conflict and Y a pair that is allowed. Either triangle may hold a pair's answer.
    pub(super) fn clashes(&mut self, file: &RuleFile) -> Result<()> {
        let mut answers: BTreeMap<[String; 2], BTreeSet<bool>> = BTreeMap::new();
        for RuleTableCell { place, row, column, text } in self.cells(file)? {
            let conflicts = match &*text.to_lowercase() {
                "n" | "no" => Some(true),
                "y" | "yes" => Some(false),
                _ => None,
            };
            if conflicts.is_none() {
                self.fault(
                    RuleFaultKind::Unreadable,
                    &place,
                    format!("{} under {} is neither Y nor N.", quoted(&text), quoted(&column)),
                );
            }

            let pair = if row < column { [row, column] } else { [column, row] };
            answers.entry(pair).or_default().extend(conflicts);
        }

        let is_one_way = file.part == RuleFileKind::Antisymmetric;
        let count = self.listing.relations.len();
        answers.retain(|[one, other], _| is_one_way || one != other);
        let pairs = if is_one_way { count * (count + 1) / 2 } else { count * (count - 1) / 2 };
        let unanswered = pairs - answers.len();
        if unanswered > 0 {
            self.fault(
                RuleFaultKind::Missing,
                &file.name,
                format!("there is no answer for {}.", counted(unanswered, "pair")),
            );
        }

        for (pair, said) in answers.into_iter().filter(|(_, said)| said.contains(&true)) {
            match (said.len(), is_one_way) {
                (1, true) => self.listing.asymmetric.push(pair),
                (1, false) => self.listing.incompatible.push(pair),
                _ => self.fault(
                    RuleFaultKind::Unreadable,
                    &file.name,
                    format!("{} are given both Y and N.", listed(pair.map(|name| quoted(&name)))),
                ),
            }
        }
        Ok(())
    }

    /// The cells that hold something, and whose row and column are relations.
    fn cells(&mut self, file: &RuleFile) -> Result<Vec<RuleTableCell>> {
        let WithNotes { value: document, notes } = TabularFile::open(&file.name, &file.bytes)?;
        self.notes.extend(notes);
        let found = document.readings().into_iter().filter_map(|sheet| Some((self.header(&sheet)?, sheet)));
        let Some(((_, header), sheet)) = found.min_by_key(|((named, _), _)| std::cmp::Reverse(*named)) else {
            return Err(Error::invalid(format!(
                "{} has no header of relations' names. It needs a column and a row for each relation.",
                file.name
            )));
        };

        let place = |row: &Row| format!("{}, {}", file.name, sheet.line_name(row.line()));
        // The corner above the rows' names may have a title.
        let is_heading = |&(column, text): &(usize, &str)| column > 0 || self.names.contains_key(&key(text));
        let headings: Vec<_> = header.filled().filter(is_heading).collect();
        let mut columns = BTreeMap::new();
        for (column, text) in headings {
            columns.extend(self.relation(text, &place(&header)).map(|relation| (column, relation)));
        }

        let mut cells = Vec::new();
        let mut rows = Vec::new();
        for row in sheet.rows() {
            let row = row?;
            if row.line() <= header.line() {
                continue;
            }
            let Some((label, text)) = row.filled().find(|(column, _)| !columns.contains_key(column)) else {
                continue;
            };
            let Some(relation) = self.relation(text, &place(&row)) else { continue };
            for (column, text) in row.filled().filter(|&(column, _)| column != label) {
                match columns.get(&column) {
                    Some(column) => cells.push(RuleTableCell {
                        place: place(&row),
                        row: relation.clone(),
                        column: column.clone(),
                        text: text.to_owned(),
                    }),
                    None if header.cell(column).is_empty() => {
                        self.fault(
                            RuleFaultKind::Unreadable,
                            &place(&row),
                            format!("{} is under no heading.", quoted(text)),
                        );
                    }
                    None => {}
                }
            }
            rows.push(relation);
        }

        if rows.is_empty() {
            return Err(sheet.error(
                header.line(),
                "no row below this header is named after a relation. Add a column of their names.",
            ));
        }

        self.each_once(&rows, "row", file);
        self.each_once(&Vec::from_iter(columns.into_values()), "column", file);
        Ok(cells)
    }

    /// The first row that names relations after its first cell, and how many.
    fn header(&self, sheet: &TabularSheet) -> Option<(usize, Row)> {
        let named =
            |row: &Row| row.cells().skip(1).filter(|cell| self.names.contains_key(&key(cell))).count();
        let rows = sheet.rows().take(MAX_TITLE_ROWS).map_while(Result::ok);
        rows.map(|row| (named(&row), row)).find(|(named, _)| *named > 0)
    }

    fn each_once(&mut self, names: &[String], what: &str, file: &RuleFile) {
        for relation in self.listing.relations.clone() {
            match names.iter().filter(|name| **name == relation).count() {
                0 => self.fault(
                    RuleFaultKind::Missing,
                    &file.name,
                    format!("{} has no {what}.", quoted(&relation)),
                ),
                1 => {}
                count => self.fault(
                    RuleFaultKind::Repeated,
                    &file.name,
                    format!("{} has {count} {what}s.", quoted(&relation)),
                ),
            }
        }
    }
}
