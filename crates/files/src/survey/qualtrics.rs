//! Qualtrics: a row of names, a row of titles and, in newer files, a row of JSON.

use jiff::tz::TimeZone;
use serde_json::Value;

use super::time::Time;
use super::zone::Zone;
use super::{ResponseState, Survey, SurveyColumn, SurveyFile, SurveyResponse, SurveyTool, cell, time};
use crate::tabular::{Row, plain_name, without_point_zero};

const OWN_COLUMNS: [&str; 25] = [
    "startdate",
    "enddate",
    "status",
    "responsetype",
    "ipaddress",
    "progress",
    "durationinseconds",
    "finished",
    "recordeddate",
    "responseid",
    "responseset",
    "name",
    "recipientlastname",
    "recipientfirstname",
    "externalreference",
    "externaldatareference",
    "locationlatitude",
    "locationlongitude",
    "locationaccuracy",
    "distributionchannel",
    "userlanguage",
    "qrecaptchascore",
    "qballotboxstuffing",
    "qduplicaterespondent",
    "lastmodifieddate",
];
/// Of the columns of timers and of the browser's details.
const OWN_ENDINGS: [&str; 8] = [
    "_first click",
    "_last click",
    "_page submit",
    "_click count",
    "_browser",
    "_version",
    "_operating system",
    "_resolution",
];
/// An option of the export writes this for a question that was seen and not answered.
const UNANSWERED: &str = "-99";

pub(super) fn fits(file: &SurveyFile) -> bool {
    file.find(&["responseid"]).or(file.find(&["startdate"]).and(file.find(&["enddate"]))).is_some()
}

pub(super) fn read(file: &mut SurveyFile, given_zone: Option<&TimeZone>) -> Survey {
    let id = file.find(&["responseid"]);
    let end = file.find(&["enddate"]).or(file.find(&["recordeddate"]));

    let is_json = |row: &Row| row.cells().any(|cell| cell.starts_with('{') && cell.contains("ImportId"));
    let is_titles = |row: &Row| match plain_name(cell(row, id)).as_str() {
        "responseid" => true,
        _ => !cell(row, id).contains('_') && !row.cells().any(Time::is_in) && !is_json(row),
    };
    let titles = file.rows.first().filter(|row| is_titles(row)).cloned();
    let titles = titles.as_ref();
    let zone = file.rows.iter().take(2).find_map(|row| time_zone(cell(row, end))).unwrap_or(Zone::Unstated);
    let mut columns = file.used_columns();
    columns.retain(|&column| is_question(file.title(column)));

    let mut rows = std::mem::take(&mut file.rows);
    rows.retain(|row| !is_json(row) && titles.is_none_or(|titles| !row.cells().eq(titles.cells())));
    let duration = file.find(&["durationinseconds"]);
    let start = file.find(&["startdate"]);
    let cells = rows.iter().flat_map(|row| [cell(row, start), cell(row, end)]);
    let mut times = time::read(cells, &zone, given_zone).into_iter();

    let statuses = StatusColumns::find(file);
    let may_count_choices = !statuses.are_words(&rows);
    let responses = rows.into_iter().map(|row| {
        let started = times.next().flatten();
        let ended = times.next().flatten();
        let seconds =
            super::seconds(cell(&row, duration)).or_else(|| ended.as_ref()?.seconds_since(&started?));
        let cells = columns.iter().map(|&column| row.cell(column));
        let cells = cells.map(|cell| if cell == UNANSWERED { "" } else { cell }).collect();
        SurveyResponse { state: statuses.of_row(&row), ended, seconds, ..file.response(&row, id, cells) }
    });
    let responses = responses.collect();

    let column = |column: usize| match titles.map(|titles| titles.cell(column)) {
        Some("") | None => file.column(column),
        Some(title) => {
            SurveyColumn { number: column + 1, name: file.title(column).to_owned(), title: title.to_owned() }
        }
    };
    let columns = columns.into_iter().map(column).collect();
    Survey { tool: SurveyTool::Qualtrics, columns, responses, may_count_choices }
}

fn is_question(name: &str) -> bool {
    let name = name.to_lowercase();
    let is_display_order = name.split('_').skip(1).any(|part| part == "do");
    !is_display_order
        && !OWN_COLUMNS.contains(&plain_name(&name).as_str())
        && !OWN_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn time_zone(cell: &str) -> Option<Zone> {
    Some(Zone::named(serde_json::from_str::<Value>(cell).ok()?.get("timeZone")?.as_str()?))
}

/// The columns that tell what became of a response, in words or in numbers.
struct StatusColumns {
    status: Option<usize>,
    channel: Option<usize>,
    finished: Option<usize>,
}

impl StatusColumns {
    fn find(file: &SurveyFile) -> Self {
        Self {
            status: file.find(&["status", "responsetype"]),
            channel: file.find(&["distributionchannel"]),
            finished: file.find(&["finished"]),
        }
    }

    /// An export of labels has words here, and a numeric one numbers. A spreadsheet turns neither into the other.
    fn are_words(&self, rows: &[Row]) -> bool {
        let cells = rows.iter().flat_map(|row| [cell(row, self.status), cell(row, self.finished)]);
        let mut filled = cells.filter(|cell| !cell.is_empty()).peekable();
        filled.peek().is_some() && filled.all(|cell| cell.contains(char::is_alphabetic))
    }

    fn of_row(&self, row: &Row) -> ResponseState {
        let [status, channel, finished] = [self.status, self.channel, self.finished]
            .map(|column| without_point_zero(cell(row, column)).to_lowercase());
        let is_trial = |text: &str| text.contains("preview") || text.contains("test");
        if is_trial(&status) || is_trial(&channel) || ["1", "2", "17"].contains(&status.as_str()) {
            ResponseState::Preview
        } else if status.contains("spam") || ["8", "9", "12"].contains(&status.as_str()) {
            ResponseState::Spam
        // Spreadsheets translate FALSE.
        } else if finished.starts_with("fa") || ["0", "no", "onwaar", "ложь"].contains(&finished.as_str())
        {
            ResponseState::Unfinished
        } else {
            ResponseState::Submitted
        }
    }
}
