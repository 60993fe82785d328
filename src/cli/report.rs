//! `tacit report`.

use std::path::PathBuf;

use jiff::Timestamp;
use tacit_app::accounts::Actor;
use tacit_app::studies::design::catalogue;
use tacit_app::studies::results::reporting;
use tacit_app::studies::results::reporting::ReportRequest;
use tacit_base::error::Result;
use tacit_forms::definition::CohortKind;
use tacit_report::render;

use super::{GlobalArgs, output};

/// Report how far the model and the participants of a study agree
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tacit report first\n  tacit report first --cohort prolific --json")]
pub struct Arguments {
    /// The study's name
    study: String,
    /// Only this cohort; repeat for several [default: every cohort of people]
    #[arg(long = "cohort", value_name = "COHORT")]
    cohorts: Vec<String>,
    /// The folder for report.html, its tables and its figures [default: STUDY-report, or none with --json]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// An analysis plan to follow in place of the study's
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// Report as of this version, on its questions and the answers given up to it [default: the latest]
    #[arg(long, value_name = "NUMBER")]
    as_of: Option<String>,
}

pub async fn run(arguments: Arguments, global: &GlobalArgs) -> Result<()> {
    let Arguments { study, cohorts, out, plan, as_of } = arguments;
    let store = &global.existing_store().await?;
    let study = catalogue::named(store, &study).await?;

    let request = ReportRequest { cohorts, as_of: as_of.unwrap_or_default(), plan_file: plan };
    let results = reporting::report(store, Actor::CommandLine, &study, &request, Timestamp::now()).await?;
    global.print(&results, || render::summary(&results))?;

    if request.cohorts.is_empty() {
        for cohort in study.draft.definition.cohorts.iter().filter(|it| it.kind != CohortKind::People) {
            output::note(&format!("The simulated cohort counts only when named: --cohort {}", cohort.name));
        }
    }

    if out.is_some() || !global.json {
        let folder = out.unwrap_or_else(|| format!("{}-report", study.name).into());
        render::write(&results, &folder)?;
        output::note(&format!(
            "Wrote {}, with its tables and figures beside it.",
            folder.join("report.html").display()
        ));
    }
    Ok(())
}
