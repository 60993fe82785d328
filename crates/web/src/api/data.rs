//! What comes out of a study: its answers and its report.

use actix_web::HttpResponse;
use serde::Deserialize;
use tacit_app::accounts::Role;
use tacit_app::studies::export::ExportOptions;
use tacit_app::studies::history;
use tacit_files::tabular::write::TableFormat;
use tacit_store::studies::Study;

use super::call::{ApiRequest, ApiResult, encoded, reply_encoded};
use super::router::ApiRouter;
use crate::downloads;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct AnswersQuery {
    cohorts: String,
    format: TableFormat,
    wide: BoolParam,
    unanswered: BoolParam,
}

/// As JSON, Python and R write it.
#[derive(Default, PartialEq, Deserialize)]
enum BoolParam {
    #[default]
    #[serde(rename = "false", alias = "False", alias = "FALSE")]
    Off,
    #[serde(rename = "true", alias = "True", alias = "TRUE")]
    On,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ReportQuery {
    cohorts: String,
    as_of: String,
}

pub fn routes(table: &mut ApiRouter) {
    table
        .open_to(Role::Analyst)
        .get("/answers", answers)
        .get("/report", report)
        .get("/report.zip", report_files);
}

async fn answers(call: ApiRequest, study: Study) -> ApiResult {
    let AnswersQuery { cohorts, format, wide, unanswered } = call.query()?;
    let (wide, unanswered) = (wide == BoolParam::On, unanswered == BoolParam::On);
    let options = ExportOptions { cohorts: names(&cohorts), format, wide, unanswered };
    logged(&call, &study, downloads::answers(call.store(), &study, options).await?).await
}

async fn report(call: ApiRequest, study: Study) -> ApiResult {
    let ReportQuery { cohorts, as_of } = call.query()?;
    let study = history::as_of(call.store(), study, &as_of).await?;
    let report = downloads::from_results(call.store(), &study, names(&cohorts), encoded).await?;
    call.audit(Some(&study.name), "downloaded the report").await?;
    reply_encoded(report)
}

async fn report_files(call: ApiRequest, study: Study) -> ApiResult {
    let ReportQuery { cohorts, as_of } = call.query()?;
    let study = history::as_of(call.store(), study, &as_of).await?;
    logged(&call, &study, downloads::report(call.store(), &study, names(&cohorts)).await?).await
}

async fn logged(call: &ApiRequest, study: &Study, download: HttpResponse) -> ApiResult {
    if let Some(action) = downloads::audit_action(&download) {
        call.audit(Some(&study.name), &action).await?;
    }
    Ok(download)
}

fn names(list: &str) -> Vec<String> {
    list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}
