//! JSON Lines, or a JSON array of objects, as a table whose columns are the keys.

use std::collections::HashMap;

use serde_json::{Deserializer, Map, Value};

use super::delimited::{Fault, split_line};
use super::heading::plain_name;
use super::line_ends;
use super::row::{Grid, Row};
use crate::json_text;

/// The keys, and a row for each object.
pub fn read(text: &str) -> Result<(Row, Grid), Fault> {
    json_text::check(text).map_err(|problem| (1, problem))?;
    let (mut keys, mut grid) = (Keys::default(), Grid::default());
    let mut rest = skip_filler(text);
    let in_array = rest.starts_with('[');
    rest = skip_filler(&rest[usize::from(in_array)..]);
    let (mut line, mut counted) = (1, 0);
    loop {
        let offset = text.len() - rest.len();
        line += line_ends(&text.as_bytes()[counted..offset]);
        counted = offset;
        if in_array && rest.strip_prefix(']').is_some_and(|after| skip_filler(after).is_empty()) {
            return Ok((keys.header, grid));
        }
        let mut objects = Deserializer::from_str(rest).into_iter::<Map<String, Value>>();
        let object = match objects.next() {
            Some(object) => object.map_err(|error| fault(line, &error))?,
            None if in_array => {
                return Err((line, "the list has no closing ]. Is the file cut short?".to_owned()));
            }
            None => return Ok((keys.header, grid)),
        };
        push(&object, line, &mut keys, &mut grid).ok_or_else(|| (line, Grid::too_large()))?;
        rest = skip_filler(&rest[objects.byte_offset()..]);
    }
}

/// Whether `text` begins as an object, or a list of them, does.
pub fn looks_like(text: &str) -> bool {
    let start = skip_filler(text);
    let start = start.strip_prefix('[').map_or(start, skip_filler);
    start.strip_prefix('{').is_some_and(|inside| inside.trim_start().starts_with('"'))
}

/// Skips what may stand between objects: space, commas, comments and code fences.
fn skip_filler(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, ',' | '\u{feff}'));
        if !["//", "#", "```"].iter().any(|mark| text.starts_with(mark)) {
            return text;
        }
        text = split_line(text).1;
    }
}

fn fault(line: usize, error: &serde_json::Error) -> Fault {
    if error.is_data() {
        return (line, "each record must be an object, such as {\"name\": \"value\"}.".to_owned());
    }
    let message = json_text::explained(error);
    let cause = message.split(" at line ").next().unwrap_or_default();
    (line, format!("the record that begins here is not valid JSON ({cause}). Correct it or remove it."))
}

fn push(object: &Map<String, Value>, line: usize, keys: &mut Keys, grid: &mut Grid) -> Option<()> {
    let mut cells = Vec::with_capacity(object.len());
    for (key, value) in object {
        cells.push((keys.column(key, object)?, value));
    }
    cells.sort_by_key(|&(column, _)| column);
    // Always writing the first column keeps apart two objects on one line.
    if cells.first().is_some_and(|&(column, _)| column > 0) {
        grid.push(line, 0, "")?;
    }
    cells.into_iter().try_for_each(|(column, value)| match value {
        Value::Null => grid.push(line, column, ""),
        Value::String(text) => grid.push(line, column, text),
        other => grid.push(line, column, &other.to_string()),
    })
}

#[derive(Default)]
struct Keys {
    header: Row,
    by_spelling: HashMap<String, usize>,
    by_plain_name: HashMap<String, usize>,
}

impl Keys {
    /// `Label` in one object is `label` in another, unless one object has both.
    fn column(&mut self, key: &str, object: &Map<String, Value>) -> Option<usize> {
        if let Some(&column) = self.by_spelling.get(key) {
            return Some(column);
        }
        let next = self.header.len();
        let mut column = *self.by_plain_name.entry(plain_name(key)).or_insert(next);
        if column == next || object.contains_key(self.header.as_typed(column)) {
            column = next;
            self.header.push(key);
        }
        self.by_spelling.insert(key.to_owned(), column);
        (column < Grid::MAX_COLUMNS).then_some(column)
    }
}
