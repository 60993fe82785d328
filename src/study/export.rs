//! A study's answers as a table. No export holds a recruitment id.

mod release;

use std::collections::{BTreeSet, HashMap};
use std::io::Write;

use jiff::Timestamp;

pub use release::release;

use super::sheets::{self, Answered, Forms};
use crate::error::Result;
use crate::form::{Answer, Reading};
use crate::observations::{CohortKind, Standing};
use crate::store::Store;
use crate::store::cohorts::StoredCohort;
use crate::tabular::write::{Cell, Format, Writer};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// With none, every cohort.
    pub cohorts: Vec<String>,
    pub format: Format,
    /// A row for each participant and a column for each question.
    pub wide: bool,
    /// Rows for skipped and unshown questions too.
    pub unanswered: bool,
}

const LONG: [&str; 8] =
    ["participant", "cohort", "source", "measure", "item", "answer", "model_answer", "included"];
const LONG_DETAILS: [&str; 10] = [
    "standing",
    "status",
    "answered_at",
    "form",
    "version",
    "context",
    "item_text",
    "example",
    "simulated",
    "imported_from",
];
const WIDE: [&str; 13] = [
    "participant",
    "cohort",
    "source",
    "form",
    "version",
    "included",
    "standing",
    "failed_checks",
    "started_at",
    "seconds",
    "example",
    "simulated",
    "imported_from",
];

pub async fn export<W: Write>(store: &Store, study: i64, options: &Options, out: W) -> Result<W> {
    let cohorts = sheets::cohorts(store, study, &options.cohorts, |_| true).await?;
    if options.wide {
        return wide(store, study, &cohorts, options.format, out).await;
    }
    let tags = tag_names(&sheets::forms(store, study).await?);
    let header = LONG.iter().chain(&LONG_DETAILS).map(|&title| title.to_owned());
    let header: Vec<String> = header.chain(tags.iter().map(|tag| format!("tag_{tag}"))).collect();
    let mut writer = Writer::new(options.format, out, &header)?;
    sheets::each(store, &cohorts, |answered| {
        let route = answered.route();
        let wanted = |reading: &Reading<'_>| options.unanswered || reading.answer.given().is_some();
        answered
            .form
            .key
            .read(&route)
            .filter(wanted)
            .try_for_each(|reading| long_row(&mut writer, &answered, reading, &tags))
    })
    .await?;
    writer.finish()
}

fn tag_names(forms: &Forms) -> BTreeSet<String> {
    forms
        .values()
        .flat_map(|form| &form.key.contexts)
        .flat_map(|context| context.tags.keys().cloned())
        .collect()
}

fn long_row(
    writer: &mut Writer<impl Write>,
    answered: &Answered<'_>,
    reading: Reading<'_>,
    tags: &BTreeSet<String>,
) -> Result<()> {
    let (key, subject, standing) = (&answered.form.key, reading.subject, answered.standing());
    let saved = answered.sheet.saved(reading.page).filter(|_| reading.answer != Answer::NotShown);
    let answered_at =
        saved.and_then(|saved| Timestamp::from_millisecond(saved.saved_at).ok()).map(to_the_second);
    let mut cells = vec![
        Cell::Text(&answered.sitting.pseudonym),
        Cell::Text(&answered.cohort.settings.name),
        Cell::Text(key.source_of(subject)),
        Cell::Text(&subject.measure),
        Cell::Text(&subject.item),
        reading.answer.given().into(),
        subject.expected.as_deref().into(),
        Cell::Boolean(standing.is_included()),
        Cell::Text(standing_code(&standing)),
        Cell::Text(match reading.answer {
            Answer::Given(_) => "answered",
            Answer::Skipped => "skipped",
            Answer::NotShown => "not_shown",
        }),
        answered_at.as_deref().into(),
        Cell::Text(&answered.form.name),
        Cell::Integer(answered.form.version),
        key.context_of(subject).map(|context| context.id.as_str()).into(),
        Cell::Text(&subject.text),
        Cell::Boolean(answered.form.form.voice.example),
        Cell::Boolean(answered.cohort.settings.kind == CohortKind::Simulated),
        answered.sheet.imported_from().into(),
    ];
    cells.extend(tags.iter().map(|tag| {
        Cell::from(key.context_of(subject).and_then(|context| context.tags.get(tag)).map(String::as_str))
    }));
    writer.row(&cells)
}

async fn wide<W: Write>(
    store: &Store,
    study: i64,
    cohorts: &[StoredCohort],
    format: Format,
    out: W,
) -> Result<W> {
    let mut header: Vec<String> = WIDE.map(str::to_owned).to_vec();
    let mut columns = HashMap::new();
    let title = |subject: &crate::form::Subject| format!("{}:{}", subject.measure, subject.item);
    for (_, form) in sheets::forms(store, study).await? {
        for title in form.subjects().map(|(_, subject)| title(subject)) {
            columns.entry(title).or_insert_with_key(|title| {
                header.push(title.clone());
                header.len() - 1
            });
        }
    }
    let mut writer = Writer::new(format, out, &header)?;
    sheets::each(store, cohorts, |answered| {
        let (route, started_at) = (answered.route(), to_the_second(answered.sitting.started_at));
        let mut cells = about_sitting(&answered, &started_at);
        cells.resize(header.len(), Cell::Empty);
        for reading in answered.form.key.read(&route) {
            if let (Some(answer), Some(&column)) =
                (reading.answer.given(), columns.get(&title(reading.subject)))
            {
                cells[column] = Cell::Text(answer);
            }
        }
        writer.row(&cells)
    })
    .await?;
    writer.finish()
}

fn about_sitting<'a>(answered: &Answered<'a>, started_at: &'a str) -> Vec<Cell<'a>> {
    let (sitting, form, standing) = (answered.sitting, answered.form, answered.standing());
    vec![
        Cell::Text(&sitting.pseudonym),
        Cell::Text(&answered.cohort.settings.name),
        Cell::Text(&form.key.source),
        Cell::Text(&form.name),
        Cell::Integer(form.version),
        Cell::Boolean(standing.is_included()),
        Cell::Text(standing_code(&standing)),
        Cell::Integer(sitting.failed_checks.into()),
        Cell::Text(started_at),
        sitting.seconds().map_or(Cell::Empty, |seconds| Cell::Integer(seconds.round() as i64)),
        Cell::Boolean(form.form.voice.example),
        Cell::Boolean(answered.cohort.settings.kind == CohortKind::Simulated),
        answered.sheet.imported_from().into(),
    ]
}

pub fn standing_code(standing: &Standing) -> &'static str {
    match standing {
        Standing::Included => "included",
        Standing::IncludedByOrganiser { .. } => "included_by_organiser",
        Standing::Unfinished => "unfinished",
        Standing::FailedChecks => "failed_checks",
        Standing::ExcludedByOrganiser { .. } => "excluded_by_organiser",
        Standing::Withdrawn => "withdrawn",
    }
}

fn to_the_second(time: Timestamp) -> String {
    format!("{time:.0}")
}
