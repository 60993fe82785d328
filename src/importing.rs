//! Brings responses that were gathered in another tool into a study's cohort. See `docs/import.md`.
//!
//! Columns are matched to a form's questions ([`matching`]), cells are read as codes ([`values`]), rows become
//! sheets ([`entries`]), and those not yet stored ([`recognition`]) are saved in one transaction ([`saving`]).

mod candidates;
mod choosing;
mod corrections;
mod entries;
mod map;
mod matching;
pub mod questions;
mod recognition;
mod report;
mod saving;
mod targets;
#[cfg(test)]
mod tests;
mod values;
mod words;

use std::collections::HashSet;

use jiff::Timestamp;

pub use self::corrections::Corrections;
use self::entries::{Entry, Reader};
pub use self::matching::How;
use self::recognition::Destination;
pub use self::report::{ColumnReport, Report, Tally};
use self::saving::Saver;
use self::targets::Targets;
use self::values::Glossary;
use crate::error::{Error, Result};
use crate::store::{Db, Store};
use crate::survey::{Response, State, Survey};

pub struct Request<'a> {
    pub study: &'a str,
    pub cohort: &'a str,
    pub survey: &'a Survey,
    /// `NAME` or `NAME@VERSION`. Without it, the corrections or the columns tell.
    pub form: Option<&'a str>,
    pub corrections: Option<&'a Corrections<'a>>,
    /// A submitted response counts as finished even if it lacks required answers.
    pub allow_gaps: bool,
    /// Otherwise the import is only reported.
    pub confirmed: bool,
}

/// Stores nothing unless the request is confirmed and the report has no problems.
pub async fn import(store: &Store, request: &Request<'_>, now: Timestamp) -> Result<Report> {
    let survey = request.survey;
    let study = store.read().await?.study(request.study).await?;
    let samples = matching::samples(survey);
    let forms = choosing::forms(store, &study, wanted_form(request)?).await?;
    let (form_id, form) = choosing::best_fit(forms, survey, &samples)?;

    let targets = Targets::of(&form);
    let corrected =
        request.corrections.map(|file| file.resolve(survey, &targets)).transpose()?.unwrap_or_default();
    let roles = matching::of(survey, &samples, &targets, &corrected).roles;
    let is_real = |response: &&Response| !matches!(response.state, State::Preview | State::Spam);
    let responses: Vec<&Response> = survey.responses.iter().filter(is_real).collect();
    let glossary = Glossary::of(survey, &responses, &targets, &roles, &corrected);
    let reader = Reader::new(survey, &form, &targets, &roles, &glossary, request.allow_gaps);
    let entries: Vec<Entry> = responses.iter().filter_map(|response| reader.entry(response, now)).collect();

    let mut report = Report::new(survey.tool, &form, request.cohort);
    report.add_columns(survey, &targets, &roles);
    report.add_values(survey, &responses, &targets, &roles, &glossary);
    report.add_left_out(&form, &targets, &reader.left_out);
    report.map = map::write(&report, &survey.columns, &targets, &roles, &corrected);

    report.stored = request.confirmed && report.problems.is_empty();
    let mut db = if report.stored { store.write().await? } else { store.read().await? };
    if report.stored {
        db.lock_study(study.id).await?;
    }
    let cohort = saving::existing_cohort(&mut db, study.id, request.cohort).await?;
    let stored = db.imported(study.id, survey.tool.name()).await?;
    let destination = Destination { tool: survey.tool, form: &form.name, cohort: request.cohort };
    let fates =
        recognition::fates(&entries, &stored, &destination, known_people(&mut db, study.id, &entries).await?);
    report.add_responses(survey, &entries, &fates);
    report.new_cohort = cohort.is_none()
        && report.responses.new + report.responses.completed + report.responses.rejected_since > 0;
    if !report.stored || (cohort.is_none() && !report.new_cohort) {
        return Ok(report);
    }

    let cohort = match cohort {
        Some(cohort) => cohort,
        None => saving::create_cohort(&mut db, &study, request.cohort).await?,
    };
    let pages = form.form.pages.len();
    let saver =
        Saver { tool: survey.tool, cohort: &cohort, form: form_id, pages, extras: &reader.extras, now };
    for (entry, fate) in entries.iter().zip(fates) {
        saver.save(&mut db, entry, fate).await?;
    }
    db.commit().await?;
    Ok(report)
}

/// The questions of a study's form, which must be named if it has several.
pub async fn questionnaire(
    store: &Store,
    study: &str,
    form: Option<&str>,
) -> Result<questions::Questionnaire> {
    let study = store.read().await?.study(study).await?;
    let (_, form) =
        choosing::newest_of_one(choosing::forms(store, &study, form).await?, "the study has several forms")?;
    Ok(questions::of(&form))
}

/// The ids in corrections mean other questions in any other form or version.
fn wanted_form<'a>(request: &Request<'a>) -> Result<Option<&'a str>> {
    match (request.form, request.corrections.and_then(Corrections::form)) {
        (Some(asked), Some(mapped)) if asked != mapped && mapped.split('@').next() != Some(asked) => {
            Err(Error::Invalid(format!(
                "the map is for the form `{mapped}`, not `{asked}`. Leave out --form, or write a new map."
            )))
        }
        (asked, mapped) => Ok(mapped.or(asked)),
    }
}

async fn known_people(db: &mut Db, study: i64, entries: &[Entry<'_>]) -> Result<HashSet<String>> {
    let mut people = HashSet::new();
    for recruit in entries.iter().filter_map(|entry| entry.recruit.as_ref()) {
        if db.sitting_of_person(study, &recruit.person).await?.is_some() {
            people.insert(recruit.person.clone());
        }
    }
    Ok(people)
}
