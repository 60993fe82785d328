//! Mechanical Turk's batch results. Answers are in `Answer.*` columns, or all in one column of JSON.

use std::collections::HashMap;

use jiff::tz::TimeZone;
use serde_json::Value;
use tacit_base::error::{Message, Remedy, Result};
use tacit_base::text::words::{first_few, quoted};

use super::zone::Zone;
use super::{
    ResponseState, Survey, SurveyColumn, SurveyFile, SurveyResponse, SurveyTool, cell, check_size, time,
};
use crate::tabular::Row;

const ANSWER: &str = "answer.";
const JSON: &str = "answertaskanswers";
/// What the service itself puts between several values of one field.
const SEPARATOR: &str = "|";

pub(super) fn fits(file: &SurveyFile) -> bool {
    file.find(&["assignmentid", "hitid"]).is_some()
        && file.table.header.cells().any(|title| without_prefix(title, ANSWER).is_some())
}

pub(super) fn read(
    file: &mut SurveyFile,
    zone: Option<&TimeZone>,
    notes: &mut Vec<Message>,
) -> Result<Survey> {
    let [id, worker, status, submitted, seconds, json] =
        ["assignmentid", "workerid", "assignmentstatus", "submittime", "worktimeinseconds", JSON]
            .map(|name| file.find(&[name]));

    let mut fields = TaskFields::of_columns(file, worker, json);
    let mut responses = Vec::new();
    let times = time::read(file.rows.iter().map(|row| cell(row, submitted)), &Zone::Unstated, zone);
    notes.extend(note_on_inputs(file));
    let count = file.rows.len();
    for (row, ended) in std::mem::take(&mut file.rows).into_iter().zip(times) {
        let row = &row;
        let state = match cell(row, status).to_lowercase().as_str() {
            "approved" => ResponseState::Approved,
            "rejected" => ResponseState::Rejected,
            _ => ResponseState::Submitted,
        };
        let mut cells = fields.cells(row);
        fields.add_json((file, count), row, json, &mut cells)?;
        let seconds = super::seconds(cell(row, seconds));
        responses.push(SurveyResponse {
            state,
            ended,
            seconds,
            ..file.response(row, id, cells.iter().collect())
        });
    }

    Ok(Survey {
        tool: SurveyTool::MechanicalTurk,
        columns: fields.columns,
        responses,
        may_count_choices: false,
    })
}

/// The fields of the task's HTML form.
#[derive(Default)]
struct TaskFields {
    columns: Vec<SurveyColumn>,
    by_title: HashMap<String, usize>,
    /// Each column of the file with its field and, if it tells whether one option was chosen, that option.
    sources: Vec<(usize, usize, Option<String>)>,
}

impl TaskFields {
    fn of_columns(file: &SurveyFile, worker: Option<usize>, json: Option<usize>) -> Self {
        let mut fields = Self::default();
        for (column, title) in file.table.header.filled().filter(|&(column, _)| Some(column) != json) {
            let Some(name) = without_prefix(title, ANSWER).or((Some(column) == worker).then_some(title))
            else {
                continue;
            };
            let is_switch = file.values(column).next().is_some()
                && file.values(column).all(|cell| switch(cell).is_some());
            let (field, option) = match name.rsplit_once('.').filter(|_| is_switch) {
                Some((name, option)) => (fields.named(name, column + 1), Some(option.to_owned())),
                None => (fields.add(name, column + 1), None),
            };
            fields.sources.push((column, field, option));
        }
        fields
    }

    fn named(&mut self, title: &str, number: usize) -> usize {
        self.by_title.get(title).copied().unwrap_or_else(|| self.add(title, number))
    }

    fn add(&mut self, title: &str, number: usize) -> usize {
        self.by_title.insert(title.to_owned(), self.columns.len());
        self.columns.push(SurveyColumn { number, name: String::new(), title: title.to_owned() });
        self.columns.len() - 1
    }

    fn cells(&self, row: &Row) -> Vec<String> {
        let mut cells = vec![String::new(); self.columns.len()];
        for (column, field, option) in &self.sources {
            match (option, row.cell(*column)) {
                (Some(option), cell) if switch(cell) == Some(true) => append(&mut cells[*field], option),
                // An empty text box is exported as `{}`.
                (Some(_), _) | (None, "{}") => {}
                (None, cell) => append(&mut cells[*field], cell),
            }
        }
        cells
    }

    fn add_json(
        &mut self,
        (file, responses): (&SurveyFile, usize),
        row: &Row,
        json: Option<usize>,
        cells: &mut Vec<String>,
    ) -> Result<()> {
        let damaged = || {
            let problem = "Answer.taskAnswers is not a JSON list of objects. Download the results again.";
            file.table.sheet.error(row.line(), problem)
        };
        let objects = match cell(row, json) {
            "" => return Ok(()),
            text => match serde_json::from_str(text).map_err(|_| damaged())? {
                Value::Array(objects) => objects,
                object => vec![object],
            },
        };

        for object in &objects {
            for (name, value) in object.as_object().ok_or_else(damaged)? {
                let last =
                    self.columns.last().map_or(0, |column| column.number).max(file.table.header.width());
                let field = self.named(name, last + 1);
                check_size(file.table.sheet.file_name(), self.columns.len(), responses)?;
                cells.resize(self.columns.len(), String::new());
                append(&mut cells[field], &text_of(value));
            }
        }
        Ok(())
    }
}

/// A group of radio buttons or boxes is an object that says of each option whether it was chosen.
fn text_of(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(SEPARATOR);
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.replace("\r\n", "\n").trim().to_owned(),
        Value::Array(values) => joined(values.iter().map(text_of).collect()),
        Value::Object(options) => {
            let chosen = options.iter().filter(|(_, value)| **value != Value::Bool(false));
            joined(
                chosen
                    .map(|(name, value)| if value.is_boolean() { name.clone() } else { text_of(value) })
                    .collect(),
            )
        }
        other => other.to_string(),
    }
}

fn append(cell: &mut String, text: &str) {
    if !cell.is_empty() && !text.is_empty() {
        cell.push_str(SEPARATOR);
    }
    cell.push_str(text);
}

fn switch(cell: &str) -> Option<bool> {
    cell.to_lowercase().parse().ok()
}

fn without_prefix<'a>(title: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = title.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// The `Input.` columns that differ between rows, as they do where each HIT asks about another item.
pub(super) fn varied_inputs(file: &SurveyFile) -> Vec<String> {
    let varies = |column| file.values(column).zip(file.values(column).skip(1)).any(|(one, next)| one != next);
    let is_varied =
        |&(column, title): &(usize, &str)| without_prefix(title, "input.").is_some() && varies(column);
    file.table.header.filled().filter(is_varied).map(|(_, title)| quoted(title)).collect()
}

/// In a batch of several HITs, one field can stand for another question in each.
fn note_on_inputs(file: &SurveyFile) -> Option<Message> {
    let inputs = varied_inputs(file);
    if inputs.is_empty() {
        return None;
    }

    let note = format!(
        "{}: the rows differ in {}, but each answer column is read as one question.",
        file.table.sheet.file_name(),
        first_few(inputs)
    );
    Some(Message::from(note).with_remedy(Remedy::ImportAsRatings))
}
