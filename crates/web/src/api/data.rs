//! What comes out of a study: its answers and its report.

use serde::Deserialize;
use tacit_app::accounts::Role;
use tacit_app::studies::results::export::ExportOptions;
use tacit_app::studies::results::reporting::ReportRequest;
use tacit_base::error::Result;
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
    let options = ExportOptions {
        cohorts: names(&cohorts),
        format,
        wide: wide == BoolParam::On,
        unanswered: unanswered == BoolParam::On,
    };
    Ok(downloads::answers(call.requester(), &study, options).await?)
}

async fn report(call: ApiRequest, study: Study) -> ApiResult {
    reply_encoded(downloads::from_results(call.requester(), &study, report_request(&call)?, encoded).await?)
}

async fn report_files(call: ApiRequest, study: Study) -> ApiResult {
    Ok(downloads::report(call.requester(), &study, report_request(&call)?).await?)
}

fn report_request(call: &ApiRequest) -> Result<ReportRequest> {
    let ReportQuery { cohorts, as_of } = call.query()?;
    Ok(ReportRequest { cohorts: names(&cohorts), as_of, plan_file: None })
}

fn names(list: &str) -> Vec<String> {
    list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}
