//! The files that survey tools export, as columns and responses that mean nothing yet.
//!
//! A reader drops what its tool records about a respondent, such as names, addresses and locations. It keeps
//! an email or a worker id as a column like any other. `docs/guides/import.md` describes the layouts.

mod cells;
mod forms;
mod mturk;
mod qualtrics;
#[cfg(test)]
mod tests;
mod time;
mod tokens;
mod zone;

use jiff::tz::TimeZone;
use serde::Serialize;
use tacit_base::error::{Error, Remedy, Result};
use tacit_base::text::words::{counted, first_few, quoted};
use unicode_normalization::UnicodeNormalization;

pub use self::cells::Cells;
pub use self::time::{Time, could_be_one_moment, read_in_utc};
pub use self::zone::parse_time_zone;
use crate::tabular;
use crate::tabular::{ColumnSpec, Row, Table, TabularFile, WithNotes, plain_name};

const MAX_COLUMNS: usize = 5_000;
const MAX_RESPONSES: usize = 50_000;
const MAX_CELLS: usize = 10_000_000;
/// Names by which a tool's header is known.
const HEADER_SIGNATURES: [&[&str]; 8] = [
    &["response id"],
    &["start date"],
    &["end date"],
    &["hit id"],
    &["assignment id"],
    &["start time"],
    &["completion time"],
    &["timestamp"],
];

#[derive(Debug)]
pub struct Survey {
    pub tool: SurveyTool,
    pub columns: Vec<SurveyColumn>,
    pub responses: Vec<SurveyResponse>,
    /// Whether a choice may be written as its place among the options, and not as its label.
    pub may_count_choices: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SurveyTool {
    MicrosoftForms,
    GoogleForms,
    Qualtrics,
    MechanicalTurk,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SurveyColumn {
    /// Its place in the file, from 1. The fields of Mechanical Turk's JSON come after the last column.
    pub number: usize,
    /// Qualtrics' short name, such as `Q1_2`. Empty for other tools.
    pub name: String,
    pub title: String,
}

#[derive(Clone, Debug, Default)]
pub struct SurveyResponse {
    /// Such as "line 3" or "row 3".
    pub place: String,
    pub id: Option<String>,
    pub state: ResponseState,
    pub ended: Option<Time>,
    pub seconds: Option<u32>,
    /// One for each of the survey's columns.
    pub cells: Cells,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ResponseState {
    #[default]
    Submitted,
    Approved,
    Rejected,
    Unfinished,
    /// A preview or a test.
    Preview,
    Spam,
}

/// `zone` is that of the times whose own is missing or not understood.
pub fn read(file_name: &str, bytes: &[u8], zone: Option<&TimeZone>) -> Result<WithNotes<Survey>> {
    let WithNotes { value: document, mut notes } = TabularFile::open(file_name, bytes)?;
    let mut file =
        SurveyFile::from_table(Table::find(&document, &HEADER_SIGNATURES.map(ColumnSpec::named))?)?;
    let survey = if mturk::fits(&file) {
        mturk::read(&mut file, zone, &mut notes)?
    } else if qualtrics::fits(&file) {
        qualtrics::read(&mut file, zone)
    } else {
        forms::read(&mut file, zone).ok_or_else(|| file.is_unknown())?
    };

    if survey.responses.is_empty() {
        return Err(file.table.header_error("there are no responses under the header."));
    }
    for SurveyResponse { place, ended, .. } in &survey.responses {
        if let Some(name) = ended.as_ref().and_then(|time| time.unknown_zone.as_deref()) {
            return Err(Error::invalid(format!(
                "{file_name}, {place}: the time zone {} is unknown, or stands for several.",
                quoted(name)
            ))
            .with_remedy(Remedy::NameTimeZone));
        }
    }

    let undated =
        survey.responses.iter().filter(|one| one.ended.as_ref().is_none_or(|time| time.at.is_none()));
    if let undated @ 1.. = undated.count() {
        notes.push(format!(
            "{file_name}: the date of {} is missing, or could be read in two ways: day or month first, or \
             before or after noon. The time of the import stands in. To keep the dates, write them as 2025-03-01 14:30.",
            counted(undated, "response")
        ).into());
    }

    Ok(WithNotes { value: survey, notes })
}

impl SurveyTool {
    pub fn name(self) -> &'static str {
        match self {
            Self::MicrosoftForms => "Microsoft Forms",
            Self::GoogleForms => "Google Forms",
            Self::Qualtrics => "Qualtrics",
            Self::MechanicalTurk => "Mechanical Turk",
        }
    }

    /// Microsoft Forms numbers each survey's responses from 1.
    pub fn has_unique_ids(self) -> bool {
        matches!(self, Self::Qualtrics | Self::MechanicalTurk)
    }
}

/// A header and every row under it.
struct SurveyFile<'a> {
    table: Table<'a>,
    /// The header's cells without case, spaces and punctuation.
    names: Vec<String>,
    /// A reader takes them as it makes responses of them, so that the file is not in memory twice.
    rows: Vec<Row>,
}

impl<'a> SurveyFile<'a> {
    fn from_table(table: Table<'a>) -> Result<Self> {
        let mut rows = Vec::new();
        let width = table.header.width();
        table.for_each_row(|row| {
            rows.push(row.clone());
            check_size(table.sheet.file_name(), width, rows.len())
        })?;
        Ok(Self { names: table.header.cells().map(plain_name).collect(), table, rows })
    }

    /// The first column that has one of the plain `names`.
    fn find(&self, names: &[&str]) -> Option<usize> {
        self.names.iter().position(|name| names.contains(&name.as_str()))
    }

    /// The columns that have a title or a value.
    fn used_columns(&self) -> Vec<usize> {
        let width = self.rows.iter().map(Row::width).chain([self.table.header.width()]).max().unwrap_or(0);
        let is_used =
            |&column: &usize| self.values(column).next().is_some() || !self.title(column).is_empty();
        (0..width).filter(is_used).take(MAX_COLUMNS).collect()
    }

    fn title(&self, column: usize) -> &str {
        self.table.header.cell(column)
    }

    fn values(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().map(move |row| row.cell(column)).filter(|cell| !cell.is_empty())
    }

    fn column(&self, column: usize) -> SurveyColumn {
        SurveyColumn { number: column + 1, name: String::new(), title: self.title(column).to_owned() }
    }

    fn response(&self, row: &Row, id: Option<usize>, cells: Cells) -> SurveyResponse {
        let id = Some(tabular::without_point_zero(cell(row, id))).filter(|id| !id.is_empty());
        SurveyResponse {
            place: self.table.sheet.line_name(row.line()),
            id: id.map(str::to_owned),
            cells,
            ..SurveyResponse::default()
        }
    }

    fn is_unknown(&self) -> Error {
        self.table.header_error(format!(
            "the columns {} are not those of Microsoft Forms (ID, Start time, Completion time), Google Forms \
             (Timestamp), Qualtrics (ResponseId) or Mechanical Turk (AssignmentId, Answer.*). Import the file \
             with the columns that the tool gave it.",
            first_few(self.table.header.filled().map(|(_, title)| quoted(title)))
        )).with_remedy(Remedy::NameLayout)
    }
}

/// Whether a file is a tool's export with a row for each sitting, and not a table of ratings.
pub fn holds_responses(file_name: &str, bytes: &[u8]) -> bool {
    let Ok(WithNotes { value: document, .. }) = TabularFile::open(file_name, bytes) else { return false };
    let Ok(table) = Table::find(&document, &HEADER_SIGNATURES.map(ColumnSpec::named)) else { return false };

    let is_long = tabular::ratings::names_long_table(table.header.cells());
    let is_telling = table
        .header
        .cells()
        .any(|name| HEADER_SIGNATURES.iter().any(|it| plain_name(it[0]) == plain_name(name)));
    match SurveyFile::from_table(table) {
        Ok(file) if mturk::fits(&file) => mturk::varied_inputs(&file).is_empty(),
        Ok(mut file) => qualtrics::fits(&file) || (!is_long && forms::read(&mut file, None).is_some()),
        Err(_) => is_telling && !is_long,
    }
}

fn cell(row: &Row, column: Option<usize>) -> &str {
    column.map_or("", |column| row.cell(column))
}

/// The tools count whole seconds, so a mark before three digits groups thousands.
fn seconds(cell: &str) -> Option<u32> {
    let cell: String = cell.nfkc().collect();
    let groups: Vec<&str> = cell.split([',', '.', ' ', '\'']).collect();
    let is_grouped = groups[1..].iter().all(|group| group.len() == 3);
    let number = if is_grouped { groups.concat() } else { cell.replace(',', ".") };
    let seconds: f64 = number.parse().ok()?;
    (0.0..=f64::from(u32::MAX)).contains(&seconds).then_some(seconds.round() as u32)
}

fn check_size(file_name: &str, columns: usize, responses: usize) -> Result<()> {
    if columns <= MAX_COLUMNS && responses <= MAX_RESPONSES && columns * responses <= MAX_CELLS {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "{file_name} has more than {MAX_COLUMNS} columns, {MAX_RESPONSES} responses or {} million cells. \
         Import it in parts.",
        MAX_CELLS / 1_000_000
    )))
}
