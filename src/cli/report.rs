//! `tacit report`.

use std::path::PathBuf;

use tacit_app::studies::{drafting, history, observing};
use tacit_base::error::Result;
use tacit_forms::observations::CohortKind;
use tacit_report::render;

use super::{GlobalArgs, audit, output};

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
    let store = &global.existing_store().await?;
    let study = store.read().await?.study(&arguments.study).await?;
    let study = history::as_of(store, study, &arguments.as_of.unwrap_or_default()).await?;
    let plan = drafting::plan_or_file(&study.draft, arguments.plan.as_deref())?;
    let results = observing::results(store, &study, &arguments.cohorts, plan).await?;
    audit(store, &study.name, "made the report").await?;
    global.print(&results, || render::summary(&results))?;
    let left_out = study.draft.definition.cohorts.iter().filter(|cohort| cohort.kind != CohortKind::People);
    for cohort in left_out.filter(|_| arguments.cohorts.is_empty()) {
        output::note(&format!("The simulated cohort counts only when named: --cohort {}", cohort.name));
    }
    if let Some(folder) =
        arguments.out.or_else(|| (!global.json).then(|| format!("{}-report", study.name).into()))
    {
        render::write(&results, &folder)?;
        output::note(&format!(
            "Wrote {}, with its tables and figures beside it.",
            folder.join("report.html").display()
        ));
    }
    Ok(())
}
