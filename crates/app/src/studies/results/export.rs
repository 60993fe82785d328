//! A study's answers as a table. No export holds a recruitment id.

mod release;
mod respondent;
mod rule_base;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use jiff::Timestamp;
pub use release::release;
pub use rule_base::rule_base;
use tacit_base::error::Result;
use tacit_base::id::StudyId;
use tacit_files::tabular::ratings::weighing_column;
use tacit_files::tabular::write::{OutputCell, TableFormat, TableWriter};
use tacit_forms::adaptive;
use tacit_forms::definition::AdaptiveSettings;
use tacit_forms::form::{AnswerState, KeyedAnswer, QuestionSubject};
use tacit_forms::lineage::{ItemStatus, Lineage, QuestionMeaning, TracedItem};
use tacit_forms::observations::Standing;
use tacit_items::item_table::SHOWN_FIRST;
use tacit_store::Store;
use tacit_store::studies::Study;

use self::respondent::{Respondent, Respondents};
use crate::accounts;
use crate::accounts::{Actor, Role};
use crate::studies::answers::sheets::Forms;
use crate::studies::versions::history::History;

#[derive(Clone, Debug, Default)]
pub struct ExportOptions {
    /// With none, every cohort.
    pub cohorts: Vec<String>,
    pub format: TableFormat,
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

/// A study of several versions has these too, after all others.
const AS_ASKED: [&str; 3] = ["set_aside", "item_as_asked", "answer_as_given"];

/// When whoever asked gets what is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Delivery {
    /// Row by row, so that an export that breaks off has still given answers out.
    Streamed,
    /// Only once all of it is written.
    Whole,
}

pub async fn answers<W: Write>(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    options: &ExportOptions,
    out: W,
    delivery: Delivery,
    now: Timestamp,
) -> Result<W> {
    actor.require_role(store, &study.name, Role::Analyst).await?;
    let audit = async || accounts::audit(store, actor, Some(&study.name), "exported the answers", now).await;

    if delivery == Delivery::Streamed {
        audit().await?;
    }
    let out = write_table(store, study.id, options, out).await?;
    if delivery == Delivery::Whole {
        audit().await?;
    }
    Ok(out)
}

pub(crate) async fn write_table<W: Write>(
    store: &Store,
    study: StudyId,
    options: &ExportOptions,
    out: W,
) -> Result<W> {
    let respondents = Respondents::load(store, study, &options.cohorts).await?;
    let history = History::load(&mut store.read().await?, study).await?;
    let lineage = history.lineage();
    if options.wide {
        return wide(store, &lineage, &respondents, options.format, out).await;
    }

    let tags = TagColumns::from_forms(&history.forms);
    let has_versions = history.version() > 1;
    let weighing = WeighingColumn::of(&respondents, &history)?;
    let header = LONG.iter().chain(&LONG_DETAILS).map(|&title| title.to_owned());
    let header: Vec<String> = header
        .chain(tags.of_items.clone())
        .chain(tags.of_contexts.iter().map(|tag| format!("tag_{tag}")))
        .chain(weighing.iter().map(|_| weighing_column::NAME.to_owned()))
        .chain(AS_ASKED.into_iter().filter(|_| has_versions).map(str::to_owned))
        .collect();

    let mut writer = TableWriter::new(options.format, out, &header)?;
    respondents
        .each(store, |sittings| {
            let is_included = Respondent::is_included(sittings, &lineage);
            for answered in sittings {
                for (reading, meaning) in answered.read(&lineage) {
                    if options.unanswered
                        || !matches!(reading.answer, AnswerState::Skipped | AnswerState::NotShown)
                    {
                        let row = LongRow { answered, is_included, reading, meaning };
                        row.write(&mut writer, &tags, weighing.as_ref(), has_versions)?;
                    }
                }
            }
            Ok(())
        })
        .await?;
    writer.finish()
}

/// The names of the tags that a study's forms have. Each is a column.
struct TagColumns {
    of_items: BTreeSet<String>,
    of_contexts: BTreeSet<String>,
}

impl TagColumns {
    fn from_forms(forms: &Forms) -> Self {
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

    fn item_cells<'a>(&self, subject: &'a QuestionSubject) -> impl Iterator<Item = OutputCell<'a>> {
        self.of_items.iter().map(|tag| subject.tags.get(tag).map(String::as_str).into())
    }
}

/// Says of each answer whether its item was stopped by weighing raters, and whether it is in the reliability part.
struct WeighingColumn {
    cohorts: BTreeMap<String, AdaptiveSettings>,
    measures: BTreeSet<String>,
}

impl WeighingColumn {
    /// `None` if no cohort weighs raters.
    fn of(respondents: &Respondents, history: &History) -> Result<Option<Self>> {
        let cohorts = respondents.weighing_cohorts();
        if cohorts.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self { cohorts, measures: history.weighed_measures()? }))
    }

    fn cell(&self, cohort: &str, subject: &QuestionSubject) -> OutputCell<'static> {
        let settings = self.cohorts.get(cohort).filter(|_| self.measures.contains(&subject.measure));
        settings.map(|&it| weighing_column::code(adaptive::is_for_reliability(&subject.item, it))).into()
    }
}

/// One answer, in the terms of the latest version that asks its question.
struct LongRow<'a> {
    answered: &'a Respondent<'a>,
    is_included: bool,
    reading: KeyedAnswer<'a>,
    meaning: QuestionMeaning<'a>,
}

impl LongRow<'_> {
    fn write(
        &self,
        writer: &mut TableWriter<impl Write>,
        tags: &TagColumns,
        weighing: Option<&WeighingColumn>,
        has_versions: bool,
    ) -> Result<()> {
        let Self { answered, is_included, reading, meaning } = *self;
        let TracedItem { subject, source, context, .. } = meaning.item;
        let saved = answered.sheet.saved(reading.page).filter(|_| reading.answer != AnswerState::NotShown);
        let answered_at =
            saved.and_then(|saved| Timestamp::from_millisecond(saved.saved_at).ok()).map(to_the_second);
        let order = answered.model.and_then(|model| model.orders.get(reading.question));
        let order =
            order.map(|codes| codes.iter().map(|code| meaning.code(code)).collect::<Vec<_>>().join("|"));
        let answer = reading.answer.given().map(|given| meaning.code(given));
        let first = shown_first(reading, meaning);

        let mut cells = vec![
            OutputCell::Text(&answered.participant),
            OutputCell::Text(answered.cohort),
            OutputCell::Text(source),
            OutputCell::Text(&subject.measure),
            OutputCell::Text(&subject.item),
            answer.as_deref().into(),
            subject.expected.as_deref().into(),
            OutputCell::Boolean(is_included && meaning.is_counted()),
            OutputCell::Text(standing_code(&answered.standing)),
            OutputCell::Text(match reading.answer {
                AnswerState::Given(_) => "answered",
                AnswerState::Skipped => "skipped",
                AnswerState::NotShown => "not_shown",
                AnswerState::Unparseable => "unparseable",
            }),
            answered_at.as_deref().into(),
            OutputCell::Text(&answered.form.name),
            OutputCell::Integer(answered.form.version),
            context.as_ref().map(|context| context.id.as_str()).into(),
            OutputCell::Text(&reading.subject.text),
            OutputCell::Boolean(answered.form.form.presentation.example),
            OutputCell::Boolean(answered.simulated),
            answered.sheet.imported_from().into(),
        ];

        cells.extend(answered.model_cells());
        cells.push(order.as_deref().into());
        cells.extend(tags.of_items.iter().map(|tag| match tag.as_str() {
            SHOWN_FIRST => OutputCell::from(first.as_deref()),
            tag => subject.tags.get(tag).map(String::as_str).into(),
        }));
        cells.extend(tags.of_contexts.iter().map(|tag| {
            OutputCell::from(context.as_ref().and_then(|context| context.tags.get(tag)).map(String::as_str))
        }));
        cells.extend(weighing.map(|column| column.cell(answered.cohort, subject)));
        if has_versions {
            let as_asked = OutputCell::Text(&reading.subject.item);
            cells.extend([
                OutputCell::Boolean(!meaning.is_counted()),
                as_asked,
                reading.answer.given().into(),
            ]);
        }
        writer.row(&cells)
    }
}

fn shown_first<'a>(reading: KeyedAnswer<'a>, meaning: QuestionMeaning<'a>) -> Option<Cow<'a, str>> {
    reading.subject.tags.get(SHOWN_FIRST).map(|code| meaning.code(code))
}

async fn wide<W: Write>(
    store: &Store,
    lineage: &Lineage,
    respondents: &Respondents,
    format: TableFormat,
    out: W,
) -> Result<W> {
    let title = |TracedItem { subject, fate, .. }: &TracedItem| {
        let mark = if *fate == ItemStatus::Counted { "" } else { "set_aside:" };
        format!("{mark}{}:{}", subject.measure, subject.item)
    };
    let header: Vec<String> =
        WIDE.map(str::to_owned).into_iter().chain(lineage.items.iter().map(title)).collect();
    let mut writer = TableWriter::new(format, out, &header)?;
    respondents
        .each(store, |sittings| {
            let Some(answered) = sittings.first() else { return Ok(()) };
            let started_at = answered.started_at.map(to_the_second);
            let answers = sittings.iter().flat_map(|answered| answered.read(lineage));
            let answers: Vec<_> = answers
                .filter_map(|(it, meaning)| Some((meaning.index, meaning.code(it.answer.given()?))))
                .collect();

            let mut cells =
                about_sitting(answered, Respondent::is_included(sittings, lineage), started_at.as_deref());
            cells.extend(answered.model_cells());
            cells.resize(header.len(), OutputCell::Empty);
            for (index, answer) in &answers {
                cells[WIDE.len() + index] = OutputCell::Text(answer);
            }
            writer.row(&cells)
        })
        .await?;
    writer.finish()
}

fn about_sitting<'a>(
    answered: &'a Respondent<'a>,
    is_included: bool,
    started_at: Option<&'a str>,
) -> Vec<OutputCell<'a>> {
    let form = answered.form;
    let (name, version) = answered.whole_form;
    let standing = &answered.standing;
    vec![
        OutputCell::Text(&answered.participant),
        OutputCell::Text(answered.cohort),
        OutputCell::Text(&form.key.source.name),
        OutputCell::Text(name),
        OutputCell::Integer(version),
        OutputCell::Boolean(is_included),
        OutputCell::Text(standing_code(standing)),
        OutputCell::Integer(answered.failed_checks.into()),
        started_at.into(),
        answered.seconds.map_or(OutputCell::Empty, |seconds| OutputCell::Integer(seconds.round() as i64)),
        OutputCell::Boolean(form.form.presentation.example),
        OutputCell::Boolean(answered.simulated),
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
        Standing::Returned => "returned",
    }
}

fn to_the_second(time: Timestamp) -> String {
    format!("{time:.0}")
}
