//! The results that a study's report is made of.

use std::path::PathBuf;

use jiff::Timestamp;
use tacit_base::error::Result;
use tacit_report::analysis::Results;
use tacit_store::Store;
use tacit_store::studies::Study;

use super::observing;
use crate::accounts;
use crate::accounts::{Actor, Role};
use crate::studies::design::drafting;
use crate::studies::versions::history;

#[derive(Default)]
pub struct ReportRequest {
    /// With none, all cohorts of people.
    pub cohorts: Vec<String>,
    /// The number of the version to report on. Empty for the latest.
    pub as_of: String,
    /// An analysis plan to follow in place of the study's.
    pub plan_file: Option<PathBuf>,
}

/// It is audited, since a report quotes free text.
pub async fn report(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    request: &ReportRequest,
    now: Timestamp,
) -> Result<Results> {
    actor.require_role(store, &study.name, Role::Analyst).await?;

    let study = history::as_of(store, study.clone(), &request.as_of).await?;
    let plan = drafting::plan_or_file(&study.draft, request.plan_file.as_deref())?;
    let results = observing::results(store, &study, &request.cohorts, plan).await?;

    accounts::audit(store, actor, Some(&study.name), "read the report", now).await?;
    Ok(results)
}
