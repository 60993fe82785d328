//! A data set fit to publish: nothing in it leads back to a person, or to the payment lists.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Cursor, Read, Seek};

use jiff::Timestamp;
use tacit_base::digest;
use tacit_base::disk::in_file::temporary_file;
use tacit_base::error::{Error, Result};
use tacit_base::id::SittingId;
use tacit_base::text::words::one_line;
use tacit_files::tabular::write::{OutputCell, TableFormat, TableWriter};
use tacit_forms::definition::CohortKind;
use tacit_forms::form::{Choice, Input};
use tacit_forms::lineage::{Lineage, QuestionMeaning, TracedItem};
use tacit_forms::sitting::Sitting;
use tacit_items::item_table::SHOWN_FIRST;
use tacit_store::Store;
use tacit_store::fieldwork::screenings::{ScreeningVerdict, Screenings};
use tacit_store::studies::Study;
use tacit_store::studies::cohorts::StoredCohort;

use super::respondent::Respondent;
use super::{AS_ASKED, LONG, TagColumns, shown_first, standing_code};
use crate::accounts;
use crate::accounts::{Actor, Role};
use crate::studies::answers::sheets;
use crate::studies::answers::sheets::{Forms, Participant};
use crate::studies::versions::history::History;

pub struct Release {
    /// Names and contents. Those that grow with the study wait in temporary files.
    pub files: Vec<(String, Box<dyn Read + Send>)>,
    /// Free-text answers that were left out because nobody has screened them.
    pub unscreened: usize,
}

const PARTICIPANTS: [&str; 8] =
    ["participant", "cohort", "form", "version", "included", "standing", "failed_checks", "minutes"];
const ITEMS: [&str; 6] = ["source", "measure", "item", "item_text", "context", "context_text"];

/// Covers the cohorts called `cohorts`, or with none all cohorts of people.
pub async fn release(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    cohorts: &[String],
    format: TableFormat,
    now: Timestamp,
) -> Result<Release> {
    actor.require_role(store, &study.name, Role::Analyst).await?;

    let cohorts =
        sheets::cohorts(store, study.id, cohorts, |cohort| cohort.settings.kind == CohortKind::People)
            .await?;
    let screenings = store.read().await?.screenings(study.id).await?;
    let history = History::load(&mut store.read().await?, study.id).await?;
    let forms = &history.forms;
    let lineage = history.lineage();

    let mut tables = ReleaseTables::new(&history, format)?;
    // In the order of new names, because the order of arrival would tell when someone took part.
    let new_name =
        |sitting: &Sitting| format!("r-{}", &digest::sha256_hex(&format!("release {}", sitting.token))[..10]);
    sheets::each_by_name(store, &cohorts, new_name, |name, cohort, participant| {
        tables.add(name, (cohort, participant), &lineage, &screenings)
    })
    .await?;

    let ReleaseTables { answers, participants, totals, .. } = tables;
    let simulated = cohorts.iter().any(|cohort| cohort.settings.kind == CohortKind::Simulated);
    let codebook = codebook(study, forms, &lineage, &totals, simulated, format)?;
    let named = |table: &str| format!("{table}.{}", format.extension());
    let files: Vec<(String, Box<dyn Read + Send>)> = vec![
        (named("answers"), Box::new(finished(answers)?)),
        (named("participants"), Box::new(finished(participants)?)),
        (named("items"), Box::new(Cursor::new(items(forms, &lineage, format)?))),
        ("codebook.md".to_owned(), Box::new(Cursor::new(codebook))),
    ];

    accounts::audit(store, actor, Some(&study.name), "exported a release", now).await?;
    Ok(Release { files, unscreened: totals.unscreened })
}

/// The tables to which each participant adds.
struct ReleaseTables {
    answers: TableWriter<File>,
    participants: TableWriter<File>,
    /// Whether answers say which of two things was shown first.
    has_sides: bool,
    has_versions: bool,
    totals: ReleaseTotals,
}

#[derive(Default)]
struct ReleaseTotals {
    participants: usize,
    /// Free-text answers.
    withheld: usize,
    unscreened: usize,
}

impl ReleaseTables {
    fn new(history: &History, format: TableFormat) -> Result<Self> {
        let has_sides = TagColumns::from_forms(&history.forms).of_items.contains(SHOWN_FIRST);
        let has_versions = history.version() > 1;
        let extras = [has_sides.then_some(SHOWN_FIRST), has_versions.then_some(AS_ASKED[0])];
        let header: Vec<&str> = LONG.into_iter().chain(extras.into_iter().flatten()).collect();
        Ok(Self {
            answers: TableWriter::new(format, temporary_file()?, &header)?,
            participants: TableWriter::new(format, temporary_file()?, &PARTICIPANTS)?,
            has_sides,
            has_versions,
            totals: ReleaseTotals::default(),
        })
    }

    fn add(
        &mut self,
        name: &str,
        (cohort, participant): (&StoredCohort, &Participant),
        lineage: &Lineage,
        screenings: &Screenings,
    ) -> Result<()> {
        let sitting = &participant.whole;
        let standing = sitting.standing(&cohort.settings);
        if standing.has_left() {
            return Ok(());
        }

        let sittings = Respondent::person(cohort, participant);
        let is_included = Respondent::is_included(&sittings, lineage);
        let (form, version) = participant.form();
        self.totals.participants += 1;
        self.participants.row(&[
            OutputCell::Text(name),
            OutputCell::Text(&cohort.settings.name),
            OutputCell::Text(form),
            OutputCell::Integer(version),
            OutputCell::Boolean(is_included),
            OutputCell::Text(standing_code(&standing)),
            OutputCell::Integer(sitting.failed_checks.into()),
            sitting
                .seconds()
                .map_or(OutputCell::Empty, |seconds| OutputCell::Integer((seconds / 60.0).round() as i64)),
        ])?;

        for (answered, respondent) in participant.sittings(cohort).zip(&sittings) {
            self.add_answers((name, is_included), (answered.sitting.id, respondent), lineage, screenings)?;
        }
        Ok(())
    }

    fn add_answers(
        &mut self,
        (name, is_included): (&str, bool),
        (sitting, respondent): (SittingId, &Respondent<'_>),
        lineage: &Lineage,
        screenings: &Screenings,
    ) -> Result<()> {
        let Respondent { cohort, form, .. } = *respondent;
        for (reading, meaning) in respondent.read(lineage) {
            let Some(given) = reading.answer.given() else { continue };
            let verdict = match form.key.is_free_text(reading.subject) {
                true => screenings.verdict(sitting, reading.question, given),
                false => Some(&ScreeningVerdict::Release),
            };
            let answer = meaning.code(given);
            let Some(answer) = self.totals.publishable(&answer, verdict) else { continue };
            let first = shown_first(reading, meaning);

            let TracedItem { subject, source, .. } = meaning.item;
            let mut cells = [name, cohort, source, &subject.measure, &subject.item, answer]
                .map(OutputCell::Text)
                .to_vec();
            cells.extend([
                subject.expected.as_deref().into(),
                OutputCell::Boolean(is_included && meaning.is_counted()),
            ]);
            cells.extend(self.has_sides.then(|| OutputCell::from(first.as_deref())));
            cells.extend(self.has_versions.then(|| OutputCell::Boolean(!meaning.is_counted())));
            self.answers.row(&cells)?;
        }
        Ok(())
    }
}

impl ReleaseTotals {
    /// What may be published of an answer. One that is left out is counted.
    fn publishable<'a>(&mut self, given: &'a str, verdict: Option<&'a ScreeningVerdict>) -> Option<&'a str> {
        match verdict {
            Some(ScreeningVerdict::Release) => return Some(given),
            Some(ScreeningVerdict::Redact(text)) => return Some(text),
            Some(ScreeningVerdict::Withhold) => self.withheld += 1,
            None => self.unscreened += 1,
        }
        None
    }
}

fn finished(table: TableWriter<File>) -> Result<File> {
    let mut file = table.finish()?;
    file.rewind().map_err(Error::internal)?;
    Ok(file)
}

fn items(forms: &Forms, lineage: &Lineage, format: TableFormat) -> Result<Vec<u8>> {
    let mut tags = TagColumns::from_forms(forms);
    tags.of_items.remove(SHOWN_FIRST);
    let header: Vec<&str> = ITEMS.into_iter().chain(tags.of_items.iter().map(String::as_str)).collect();
    let mut writer = TableWriter::new(format, Vec::new(), &header)?;
    for TracedItem { subject, source, context, .. } in &lineage.items {
        let (id, text) = context.as_ref().map_or(("", ""), |context| (&context.id, &context.text));
        let about = [source, &subject.measure, &subject.item, &subject.text, id, text];
        writer.row(
            &about.map(OutputCell::Text).into_iter().chain(tags.item_cells(subject)).collect::<Vec<_>>(),
        )?;
    }
    writer.finish()
}

fn codebook(
    study: &Study,
    forms: &Forms,
    lineage: &Lineage,
    totals: &ReleaseTotals,
    simulated: bool,
    format: TableFormat,
) -> Result<String> {
    let mut context = tera::Context::new();
    context.insert("title", &in_cell(&study.draft.definition.title));
    context.insert("extension", format.extension());
    context.insert("participants", &totals.participants);
    context.insert("withheld", &totals.withheld);
    context.insert("unscreened", &totals.unscreened);
    context.insert("simulated", &simulated);
    context.insert("example", &forms.values().any(|form| form.form.presentation.example));
    context.insert("tags", &TagColumns::from_forms(forms).of_items);
    context.insert("is_table", &study.draft.table.is_some());
    context.insert("measures", &measures(forms, lineage));
    context.insert("has_versions", &(study.version > 1));
    tera::Tera::one_off(include_str!("../../../../../../templates/codebook.md"), &context, false)
        .map_err(Error::internal)
}

#[derive(serde::Serialize)]
struct ReleaseMeasure {
    name: String,
    prompts: Vec<String>,
    answers: String,
}

/// In the latest version's words, and with the earlier prompts whose answers count.
fn measures(forms: &Forms, lineage: &Lineage) -> Vec<ReleaseMeasure> {
    let mut measures = Vec::new();
    let mut places = HashMap::new();
    let mut forms = Vec::from_iter(forms);
    forms.sort_by_key(|(_, form)| -form.version);

    for (&id, form) in forms {
        for block in form.form.pages.iter().flat_map(|page| &page.blocks) {
            for (question, subject) in
                block.questions.iter().filter_map(|it| form.key.subjects.get_key_value(&it.id))
            {
                let Some(meaning) = lineage.meaning(id, question).filter(QuestionMeaning::is_counted) else {
                    continue;
                };
                let measure = &meaning.item.subject.measure;
                let place = *places.entry(measure).or_insert(measures.len());
                if place == measures.len() {
                    measures.push(ReleaseMeasure {
                        name: in_cell(measure),
                        prompts: Vec::new(),
                        answers: match block.input.codes().filter(|_| subject.tags.contains_key(SHOWN_FIRST))
                        {
                            Some(codes) => {
                                in_cell(&format!("`{}`, in the table's own terms", codes.join("`, `")))
                            }
                            None => answers_to(&block.input),
                        },
                    });
                }
                let prompts = &mut measures[place].prompts;
                let prompt = in_cell(&block.full_prompt());
                if !prompts.contains(&prompt) {
                    prompts.push(prompt);
                }
            }
        }
    }
    measures
}

fn answers_to(input: &Input) -> String {
    let listed = |options: &[Choice]| {
        options
            .iter()
            .map(|option| format!("`{}` {}", option.code, option.label))
            .collect::<Vec<_>>()
            .join("; ")
    };
    in_cell(&match input {
        Input::Choice { options } => listed(options),
        Input::Several { options } => format!("A JSON list of any of: {}", listed(options)),
        Input::Number { range, ends: [low, high], .. } => {
            format!("A number from `{}` {low} to `{}` {high}", range.min, range.max)
        }
        Input::Checklist { ticked, unticked, .. } => format!("`{ticked}` ticked; `{unticked}` not ticked"),
        Input::Text | Input::Triplets | Input::Note => "Free text".to_owned(),
    })
}

/// Keeps an organiser's text inside its Markdown table cell, and out of HTML.
fn in_cell(text: &str) -> String {
    one_line(text).replace('|', "\\|").replace('<', "&lt;")
}
