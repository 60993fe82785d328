//! A study's answers as a table. No export holds a recruitment id.

mod release;
mod respondent;
mod rule_base;

use std::collections::{BTreeSet, HashMap};
use std::io::Write;

use jiff::Timestamp;

pub use release::release;
pub use rule_base::rule_base;

use self::respondent::{Respondent, Respondents};
use super::sheets::{self, Forms};
use crate::error::Result;
use crate::form::{Answer, Reading, Subject};
use crate::observations::Standing;
use crate::store::Store;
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
const LONG_DETAILS: [&str; 13] = [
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
    "model",
    "sample",
    "options_shown",
];
const WIDE: [&str; 15] = [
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
    "model",
    "sample",
];

pub async fn export<W: Write>(store: &Store, study: i64, options: &Options, out: W) -> Result<W> {
    let respondents = Respondents::of(store, study, &options.cohorts).await?;
    if options.wide {
        return wide(store, study, &respondents, options.format, out).await;
    }
    let tags = Tags::of(&sheets::forms(store, study).await?);
    let header = LONG.iter().chain(&LONG_DETAILS).map(|&title| title.to_owned());
    let header: Vec<String> = header
        .chain(tags.of_items.clone())
        .chain(tags.of_contexts.iter().map(|tag| format!("tag_{tag}")))
        .collect();
    let mut writer = Writer::new(options.format, out, &header)?;
    respondents
        .each(store, |answered| {
            let wanted = |reading: &Reading<'_>| {
                options.unanswered || !matches!(reading.answer, Answer::Skipped | Answer::NotShown)
            };
            answered
                .form
                .key
                .read(&answered.route)
                .filter(wanted)
                .try_for_each(|reading| long_row(&mut writer, &answered, reading, &tags))
        })
        .await?;
    writer.finish()
}

/// The names of the tags that a study's forms have. Each is a column.
struct Tags {
    of_items: BTreeSet<String>,
    of_contexts: BTreeSet<String>,
}

impl Tags {
    fn of(forms: &Forms) -> Self {
        let keys = || forms.values().map(|form| &form.key);
        Self {
            of_items: keys()
                .flat_map(|key| key.subjects.values())
                .flat_map(|it| it.tags.keys().cloned())
                .collect(),
            of_contexts: keys()
                .flat_map(|key| &key.contexts)
                .flat_map(|it| it.tags.keys().cloned())
                .collect(),
        }
    }

    fn item_cells<'a>(&self, subject: &'a Subject) -> impl Iterator<Item = Cell<'a>> {
        self.of_items.iter().map(|tag| subject.tags.get(tag).map(String::as_str).into())
    }
}

fn long_row(
    writer: &mut Writer<impl Write>,
    answered: &Respondent<'_>,
    reading: Reading<'_>,
    tags: &Tags,
) -> Result<()> {
    let (key, subject, standing) = (&answered.form.key, reading.subject, &answered.standing);
    let saved = answered.sheet.saved(reading.page).filter(|_| reading.answer != Answer::NotShown);
    let answered_at =
        saved.and_then(|saved| Timestamp::from_millisecond(saved.saved_at).ok()).map(to_the_second);
    let order =
        answered.model.and_then(|model| model.orders.get(reading.question)).map(|codes| codes.join("|"));
    let mut cells = vec![
        Cell::Text(&answered.participant),
        Cell::Text(answered.cohort),
        Cell::Text(key.source_of(subject)),
        Cell::Text(&subject.measure),
        Cell::Text(&subject.item),
        reading.answer.given().into(),
        subject.expected.as_deref().into(),
        Cell::Boolean(standing.is_included()),
        Cell::Text(standing_code(standing)),
        Cell::Text(match reading.answer {
            Answer::Given(_) => "answered",
            Answer::Skipped => "skipped",
            Answer::NotShown => "not_shown",
            Answer::Unparseable => "unparseable",
        }),
        answered_at.as_deref().into(),
        Cell::Text(&answered.form.name),
        Cell::Integer(answered.form.version),
        key.context_of(subject).map(|context| context.id.as_str()).into(),
        Cell::Text(&subject.text),
        Cell::Boolean(answered.form.form.voice.example),
        Cell::Boolean(answered.simulated),
        answered.sheet.imported_from().into(),
    ];
    cells.extend(answered.model_cells());
    cells.push(order.as_deref().into());
    cells.extend(tags.item_cells(subject));
    cells.extend(tags.of_contexts.iter().map(|tag| {
        Cell::from(key.context_of(subject).and_then(|context| context.tags.get(tag)).map(String::as_str))
    }));
    writer.row(&cells)
}

async fn wide<W: Write>(
    store: &Store,
    study: i64,
    respondents: &Respondents,
    format: Format,
    out: W,
) -> Result<W> {
    let mut header: Vec<String> = WIDE.map(str::to_owned).to_vec();
    let mut columns = HashMap::new();
    let title = |subject: &Subject| format!("{}:{}", subject.measure, subject.item);
    for (_, form) in sheets::forms(store, study).await? {
        for title in form.subjects().map(|(_, subject)| title(subject)) {
            columns.entry(title).or_insert_with_key(|title| {
                header.push(title.clone());
                header.len() - 1
            });
        }
    }
    let mut writer = Writer::new(format, out, &header)?;
    respondents
        .each(store, |answered| {
            let started_at = answered.started_at.map(to_the_second);
            let mut cells = about_sitting(&answered, started_at.as_deref());
            cells.extend(answered.model_cells());
            cells.resize(header.len(), Cell::Empty);
            for reading in answered.form.key.read(&answered.route) {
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

fn about_sitting<'a>(answered: &'a Respondent<'a>, started_at: Option<&'a str>) -> Vec<Cell<'a>> {
    let (form, standing) = (answered.form, &answered.standing);
    vec![
        Cell::Text(&answered.participant),
        Cell::Text(answered.cohort),
        Cell::Text(&form.key.source.name),
        Cell::Text(&form.name),
        Cell::Integer(form.version),
        Cell::Boolean(standing.is_included()),
        Cell::Text(standing_code(standing)),
        Cell::Integer(answered.failed_checks.into()),
        started_at.into(),
        answered.seconds.map_or(Cell::Empty, |seconds| Cell::Integer(seconds.round() as i64)),
        Cell::Boolean(form.form.voice.example),
        Cell::Boolean(answered.simulated),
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
