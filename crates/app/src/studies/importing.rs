//! Brings responses that were gathered in another tool into a study's cohort. See `docs/guides/import.md`.
//!
//! Columns are matched to a form's questions ([`matching`]), cells are read as codes ([`values`]), rows become
//! sheets ([`entries`]), and those not yet stored ([`deduplication`]) are saved ([`saving`]) a batch at a time ([`batches`]).

mod batches;
mod candidates;
mod cells;
mod choosing;
mod corrections;
mod deduplication;
mod entries;
mod map;
mod matching;
mod numbers;
pub mod questions;
pub mod ratings;
mod report;
mod saving;
mod targets;
#[cfg(test)]
mod tests;
mod values;
mod words;

use jiff::Timestamp;
use tacit_base::error::{Error, Remedy, Result};
use tacit_files::survey::{ResponseState, Survey, SurveyResponse};
use tacit_store::Store;

pub use self::corrections::Corrections;
use self::entries::{ParsedResponse, ResponseReader};
pub use self::matching::MatchMethod;
pub use self::numbers::NumberMeaning;
pub use self::report::{ColumnReport, RowCounts, SurveyImportReport};
use self::saving::SurveyImport;
use self::targets::ColumnTargets;
use self::values::ValueMap;
use crate::accounts::{Actor, Role};

pub struct SurveyImportRequest<'a> {
    pub study: &'a str,
    pub cohort: &'a str,
    pub survey: &'a Survey,
    /// `NAME` or `NAME@VERSION`. Without it, the corrections or the columns tell.
    pub form: Option<&'a str>,
    pub corrections: Option<&'a Corrections<'a>>,
    /// Settles a scale whose numbers could be its labels, or count through them.
    pub numbers: Option<NumberMeaning>,
    /// A submitted response counts as finished even if it lacks required answers.
    pub allow_gaps: bool,
    /// Otherwise the import is only reported.
    pub confirmed: bool,
}

/// Stores nothing unless the request is confirmed and the report has no problems.
pub async fn import(
    store: &Store,
    actor: Actor<'_>,
    request: &SurveyImportRequest<'_>,
    now: Timestamp,
) -> Result<SurveyImportReport> {
    actor.require_role(store, request.study, Role::Organiser).await?;

    let survey = request.survey;
    let study = store.read().await?.study(request.study).await?;
    let samples = matching::samples(survey);
    let forms = choosing::forms(store, &study, wanted_form(request)?).await?;
    let (form_id, form) = choosing::best_fit(forms, survey, &samples)?;

    let targets = ColumnTargets::from_form(&form);
    let corrected =
        request.corrections.map(|file| file.resolve(survey, &targets)).transpose()?.unwrap_or_default();
    let roles = matching::match_columns(survey, &samples, &targets, &corrected).roles;
    let is_real =
        |response: &&SurveyResponse| !matches!(response.state, ResponseState::Preview | ResponseState::Spam);
    let responses: Vec<&SurveyResponse> = survey.responses.iter().filter(is_real).collect();
    let value_map = ValueMap::new(survey, &responses, &targets, &roles, &corrected, request.numbers);
    let reader = ResponseReader::new(survey, &form, &targets, &roles, &value_map, request.allow_gaps);
    let checks = store.read().await?.corrected_checks(form_id).await?;
    let entries: Vec<ParsedResponse> =
        responses.iter().filter_map(|response| reader.entry(response, &checks, now)).collect();

    let mut report = SurveyImportReport::new(survey.tool, &form, request.cohort);
    report.add_columns(survey, &targets, &roles);
    report.add_values(survey, &responses, &targets, &roles, &value_map);
    report.add_left_out(&form, &targets, &reader.left_out);
    report.map = map::write(&report, &survey.columns, &targets, &roles, &corrected);

    report.stored = request.confirmed && report.problems.is_empty();
    let import =
        SurveyImport { study: &study, survey, form: &form, form_id, reader: &reader, entries: &entries, now };
    import.run(store, actor, &mut report).await?;
    Ok(report)
}

/// How many have started in the cohort, which need not exist yet.
pub async fn participants(store: &Store, study: &str, cohort: &str) -> Result<usize> {
    let mut db = store.read().await?;
    let study = db.study(study).await?;
    match saving::existing_cohort(&mut db, &study, cohort).await? {
        Some(cohort) => Ok(db.starts(cohort.id).await?.0),
        None => Ok(0),
    }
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
    Ok(questions::build_questionnaire(&form))
}

/// The ids in corrections mean other questions in any other form or version.
fn wanted_form<'a>(request: &SurveyImportRequest<'a>) -> Result<Option<&'a str>> {
    match (request.form, request.corrections.and_then(Corrections::form)) {
        (Some(asked), Some(mapped)) if asked != mapped && mapped.split('@').next() != Some(asked) => {
            Err(Error::invalid(format!("the map is for the form `{mapped}`, not `{asked}`."))
                .with_remedy(Remedy::FollowMap))
        }
        (asked, mapped) => Ok(mapped.or(asked)),
    }
}
