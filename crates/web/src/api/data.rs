//! What comes out of a study: its answers and its report.

use actix_web::HttpResponse;
use serde::Deserialize;
use tacit_app::accounts::Role;
use tacit_app::studies::export::Options;
use tacit_app::studies::history;
use tacit_files::tabular::write::Format;
use tacit_store::studies::Study;

use super::call::{Call, Reply, encoded, reply_encoded};
use super::table::Table;
use crate::downloads;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct AnswersWanted {
    cohorts: String,
    format: Format,
    wide: Flag,
    unanswered: Flag,
}

/// As JSON, Python and R write it.
#[derive(Default, PartialEq, Deserialize)]
enum Flag {
    #[default]
    #[serde(rename = "false", alias = "False", alias = "FALSE")]
    Off,
    #[serde(rename = "true", alias = "True", alias = "TRUE")]
    On,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ReportWanted {
    cohorts: String,
    as_of: String,
}

pub fn routes(table: &mut Table) {
    table
        .open_to(Role::Analyst)
        .get("/answers", answers)
        .get("/report", report)
        .get("/report.zip", report_files);
}

async fn answers(call: Call, study: Study) -> Reply {
    let AnswersWanted { cohorts, format, wide, unanswered } = call.query()?;
    let (wide, unanswered) = (wide == Flag::On, unanswered == Flag::On);
    let options = Options { cohorts: names(&cohorts), format, wide, unanswered };
    logged(&call, &study, downloads::answers(call.store(), &study, options).await?).await
}

async fn report(call: Call, study: Study) -> Reply {
    let ReportWanted { cohorts, as_of } = call.query()?;
    let study = history::as_of(call.store(), study, &as_of).await?;
    let report = downloads::from_results(call.store(), &study, names(&cohorts), encoded).await?;
    call.audit(Some(&study.name), "downloaded the report").await?;
    reply_encoded(report)
}

async fn report_files(call: Call, study: Study) -> Reply {
    let ReportWanted { cohorts, as_of } = call.query()?;
    let study = history::as_of(call.store(), study, &as_of).await?;
    logged(&call, &study, downloads::report(call.store(), &study, names(&cohorts)).await?).await
}

async fn logged(call: &Call, study: &Study, download: HttpResponse) -> Reply {
    if let Some(action) = downloads::audit_action(&download) {
        call.audit(Some(&study.name), &action).await?;
    }
    Ok(download)
}

fn names(list: &str) -> Vec<String> {
    list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}
