//! JSON Lines, or a JSON array of objects, as a table whose columns are the keys.

mod shapes;

use std::collections::HashMap;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, JsonValue};
use serde_json::{Map, Value};
use tacit_base::text::json_text;

use super::heading::plain_name;
use super::row::{Grid, Row};
use super::{line_ends, split_line};

/// A line, and what is wrong with it.
pub type JsonLineError = (usize, String);
type Record = Map<String, Value>;

/// The keys, and a row for each object. With `unpack`, a lone object may hold a whole table.
pub fn read(text: &str, unpack: bool) -> Result<(Row, Grid), JsonLineError> {
    json_text::check(text).map_err(|problem| (1, problem))?;

    let mut keys = Keys::default();
    let mut grid = Grid::default();
    let mut rest = skip_filler(text);
    let in_array = rest.starts_with('[');
    rest = skip_filler(&rest[usize::from(in_array)..]);

    let mut line = 1;
    let mut counted = 0;
    loop {
        let offset = text.len() - rest.len();
        line += line_ends(&text.as_bytes()[counted..offset]);
        counted = offset;
        if in_array && rest.is_empty() {
            return Err((line, "the list has no closing ]. Is the file cut short?".to_owned()));
        }
        if rest.is_empty()
            || (in_array && rest.strip_prefix(']').is_some_and(|it| skip_filler(it).is_empty()))
        {
            return Ok((keys.header, grid));
        }

        let (value, after) = parse_first(rest).map_err(|error| (line, explained(&error)))?;
        let Value::Object(object) = value else {
            return Err((line, "each record must be an object, such as {\"name\": \"value\"}.".to_owned()));
        };
        rest = skip_filler(after);
        let is_lone = !in_array && rest.is_empty() && grid.cells() == 0;
        let records = if unpack && is_lone { shapes::records(object) } else { vec![object] };
        for record in &records {
            push(record, line, &mut keys, &mut grid).ok_or_else(|| (line, Grid::too_large()))?;
        }
    }
}

/// The value that is the whole of `text`, if it is JSON.
pub fn parse(text: &str) -> Option<Value> {
    let (value, after) = parse_first(text).ok()?;
    after.trim().is_empty().then_some(value)
}

/// A value as a cell holds it. Lists and objects stay JSON.
pub fn to_cell(value: &Value) -> std::borrow::Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        other => other.to_string().into(),
    }
}

/// The first value of `text`, and what follows it. Python's `NaN` and `Infinity` are null.
fn parse_first(text: &str) -> Result<(Value, &str), JiterError> {
    let mut parser = Jiter::new(text.as_bytes()).with_allow_inf_nan();
    let value = converted(&parser.next_value()?);
    Ok((value, &text[parser.current_index()..]))
}

fn converted(value: &JsonValue) -> Value {
    match value {
        JsonValue::Null => Value::Null,
        JsonValue::Bool(truth) => Value::from(*truth),
        JsonValue::Int(number) => Value::from(*number),
        // An id, which a float would round.
        JsonValue::BigInt(number) => Value::from(number.to_string()),
        JsonValue::Float(number) => Value::from(*number),
        JsonValue::Str(text) => Value::from(&**text),
        JsonValue::Array(values) => values.iter().map(converted).collect(),
        JsonValue::Object(pairs) => pairs.iter().map(|(key, value)| (&**key, converted(value))).collect(),
    }
}

/// Whether `text` begins as an object, or a list of them, does.
pub fn looks_like(text: &str) -> bool {
    let start = skip_filler(text);
    let start = start.strip_prefix('[').map_or(start, skip_filler);
    start.strip_prefix('{').is_some_and(|inside| inside.trim_start().starts_with('"'))
}

/// Skips what may stand between objects: space, commas, comments, code fences, and the marks of joined files.
fn skip_filler(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, ',' | '\u{feff}'));
        if !["//", "#", "```"].iter().any(|mark| text.starts_with(mark)) {
            return text;
        }
        text = split_line(text).1;
    }
}

fn explained(error: &JiterError) -> String {
    let cause = match &error.error_type {
        JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded) => {
            "lists and objects are nested more than 200 deep".to_owned()
        }
        other => other.to_string(),
    };
    format!("the record that begins here is not valid JSON ({cause}). Correct it or remove it.")
}

fn push(object: &Record, line: usize, keys: &mut Keys, grid: &mut Grid) -> Option<()> {
    let mut cells = Vec::with_capacity(object.len());
    for (key, value) in object {
        cells.push((keys.column(key, object)?, value));
    }
    cells.sort_by_key(|&(column, _)| column);
    // Always writing the first column keeps apart two objects on one line.
    if cells.first().is_some_and(|&(column, _)| column > 0) {
        grid.push(line, 0, "")?;
    }
    cells.into_iter().try_for_each(|(column, value)| grid.push(line, column, &to_cell(value)))
}

#[derive(Default)]
struct Keys {
    header: Row,
    by_spelling: HashMap<String, usize>,
    by_plain_name: HashMap<String, usize>,
}

impl Keys {
    /// `Label` in one object is `label` in another, unless one object has both.
    fn column(&mut self, key: &str, object: &Record) -> Option<usize> {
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
