//! `tacit plan`.

use std::path::{Path, PathBuf};

use tacit_app::studies::design::catalogue;
use tacit_app::studies::results::piloting;
use tacit_app::studies::results::piloting::PilotSelection;
use tacit_base::error::ambiguity::{Ambiguity, TableSetting};
use tacit_base::error::{Error, Result};
use tacit_files::tabular::WithNotes;
use tacit_report::analysis::table::{AnalysisSettings, TableRequest};
use tacit_report::sizing::{Assumptions, Goal, ParticipantEffort, Pay, Pilot, SizingBasis, SizingRequest};
use tacit_report::{render, sizing};

use super::layout::{JudgeArgs, LayoutArgs, read_compared};
use super::{GlobalArgs, output};

/// Work out how many contexts and raters a study needs, and what it will cost
#[derive(clap::Args)]
#[command(
    after_help = "Shares are written as 0.1 or 10%.\n\nExample:\n  tacit plan --width 10% --mha 0.8 --rate 15\n  \
    tacit plan demo --cohort simulated --difference 5%\n  tacit plan ratings.csv --against judge.csv --out plan"
)]
// Here --raters is a number.
#[command(mut_arg("rater_columns", |option| option.long("rater-columns")))]
pub struct Arguments {
    /// A study's name, or a table of ratings as `agree` reads it. Without one, assumptions are used
    pilot: Option<PathBuf>,
    /// The width of MHA's 95% interval, from end to end
    #[arg(long, value_name = "SHARE", default_value_t = Goal::USUAL_WIDTH, value_parser = share)]
    width: f64,
    /// Instead, tell apart two models whose MHAs differ by this much
    #[arg(long, value_name = "SHARE", conflicts_with = "width", value_parser = share)]
    difference: Option<f64>,
    /// The chance of showing that difference
    #[arg(long, value_name = "SHARE", requires = "difference", default_value_t = Goal::USUAL_POWER, value_parser = share)]
    power: f64,
    /// Raters for each item [default: as many as make the cheapest sound design]
    #[arg(long, value_name = "N")]
    raters: Option<usize>,
    /// Write an HTML report, its table and its figures into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    costs: CostArgs,
    #[command(flatten)]
    assumed: AssumptionArgs,
    #[command(flatten)]
    piloted: PilotArgs,
    #[command(flatten)]
    layout: LayoutArgs,
    #[command(flatten)]
    judges: JudgeArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Time and money")]
struct CostArgs {
    /// Pay for an hour, in any currency
    #[arg(long, value_name = "AMOUNT", default_value_t = Pay::USUAL.hourly_rate)]
    rate: f64,
    /// The platform's fee, on top of the pay
    #[arg(long, value_name = "SHARE", default_value_t = Pay::USUAL.fee, value_parser = share)]
    fee: f64,
    /// Items that one participant judges [default: as in the pilot study, or 50]
    #[arg(long, value_name = "N")]
    per_participant: Option<u32>,
    /// Minutes that this takes them [default: as in the pilot study, or 12 for 50 items]
    #[arg(long, value_name = "M")]
    minutes: Option<f64>,
    /// Participants who finish and are paid, but do not count [default: as in the pilot study, or 15%]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    excluded: Option<f64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Assumptions, without a pilot")]
#[group(conflicts_with = "pilot")]
struct AssumptionArgs {
    /// How often the model, or the better of two, gives the label of a large crowd
    #[arg(long, value_name = "SHARE", default_value_t = Assumptions::USUAL.mha, value_parser = share)]
    mha: f64,
    /// Items from each text
    #[arg(long, value_name = "N", default_value_t = Assumptions::USUAL.items_per_context)]
    items_per_context: usize,
    /// Between two items of a context, in whether the model is right
    #[arg(long, value_name = "R", default_value_t = Assumptions::USUAL.correlation)]
    correlation: f64,
    /// How often one rater gives the label of a large crowd
    #[arg(long, value_name = "SHARE", default_value_t = Assumptions::USUAL.accuracy, value_parser = share)]
    accuracy: f64,
    /// How far raters differ in that, as a standard deviation
    #[arg(long, value_name = "SHARE", default_value_t = Assumptions::USUAL.rater_spread, value_parser = share)]
    rater_spread: f64,
    /// Labels to choose from
    #[arg(long, value_name = "N", default_value_t = Assumptions::USUAL.labels)]
    labels: usize,
    /// Items on which exactly one of two models is right
    #[arg(long, value_name = "SHARE", default_value_t = Assumptions::USUAL.disagreement, value_parser = share)]
    disagreement: f64,
}

#[derive(clap::Args)]
#[command(next_help_heading = "From a pilot")]
#[group(requires = "pilot")]
struct PilotArgs {
    /// For a table: a model's labels, with columns item and label. Twice for --difference
    #[arg(long, value_name = "LABELS", conflicts_with_all = ["cohort", "measure", "model"])]
    against: Vec<PathBuf>,
    /// For a table whose votes were collected adaptively: use only each item's first four
    #[arg(long, requires = "against")]
    first_four: bool,
    /// For a study: a cohort. Repeat it for more [default: all cohorts of people]
    #[arg(long, value_name = "NAME")]
    cohort: Vec<String>,
    /// For a study: the measure [default: the first]
    #[arg(long, value_name = "NAME")]
    measure: Option<String>,
    /// For a study: the model, as the report names it. Twice for --difference [default: the first]
    #[arg(long, value_name = "NAME")]
    model: Vec<String>,
}

pub async fn run(arguments: Arguments, global: &GlobalArgs) -> Result<()> {
    let Arguments { width, power, raters, ref costs, .. } = arguments;
    let goal = arguments
        .difference
        .map_or(Goal::Width { width }, |difference| Goal::Difference { difference, power });
    let effort = ParticipantEffort {
        items: costs.per_participant.map(f64::from),
        minutes: costs.minutes,
        excluded: costs.excluded,
    };
    let request =
        SizingRequest { goal, raters, effort, pay: Pay { hourly_rate: costs.rate, fee: costs.fee } };
    let sizing = sizing::size(&request, &basis(&arguments, goal, global).await?)?;
    if let Some(folder) = &arguments.out {
        render::write_files(&render::sizing::files(&sizing)?, folder)?;
        output::note(&format!("The report is in {}", folder.join("report.html").display()));
    }
    global.print(&sizing, || render::sizing::summary(&sizing))
}

async fn basis(arguments: &Arguments, goal: Goal, global: &GlobalArgs) -> Result<SizingBasis> {
    let Some(path) = &arguments.pilot else {
        let AssumptionArgs {
            mha,
            items_per_context,
            correlation,
            accuracy,
            rater_spread,
            labels,
            disagreement,
        } = arguments.assumed;
        return Ok(SizingBasis::Assumed(Assumptions {
            mha,
            items_per_context,
            correlation,
            accuracy,
            rater_spread,
            labels,
            disagreement,
        }));
    };

    let PilotArgs { against, cohort, measure, model, .. } = &arguments.piloted;
    let name = path.to_str().filter(|name| against.is_empty() && !name.contains(['.', '/']));
    let Some(name) = name else { return of_table(path, arguments, goal).map(SizingBasis::Piloted) };
    let store = global.existing_store().await?;
    let study = catalogue::named(&store, name).await?;
    let choice = PilotSelection { cohorts: cohort.clone(), measure: measure.clone(), models: model.clone() };
    piloting::pilot(&store, &study, &choice, goal).await.map(SizingBasis::Piloted)
}

fn of_table(path: &Path, arguments: &Arguments, goal: Goal) -> Result<Pilot> {
    let options = arguments.judges.options(&arguments.layout);
    let WithNotes { value: mut table, notes } =
        read_compared(&[path.to_owned()], &arguments.piloted.against, None, &options)
            .map_err(with_own_options)?;
    if table.models.len() != goal.models() {
        return Err(Error::invalid(
            "a table of ratings needs a model's labels: give --against once, or twice with --difference.",
        ));
    }
    output::notes(&notes);

    let subject = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let request = TableRequest {
        was_stopped: arguments.piloted.first_four,
        ..TableRequest::new(subject, AnalysisSettings::USUAL)
    };
    Pilot::of_table(&mut table, &options, &request)
}

fn with_own_options(error: Error) -> Error {
    let mut readings: Vec<_> = error.table_readings().cloned().collect();
    if readings.is_empty() {
        return error;
    }
    for reading in readings.iter_mut().filter(|reading| reading.setting == TableSetting::Raters) {
        reading.setting = TableSetting::RaterColumns;
    }
    Ambiguity { problem: error.problem().to_owned(), readings }.into()
}

/// Its range is checked with the rest of the request.
fn share(text: &str) -> Result<f64, String> {
    let (number, scale) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    let share = number.trim().parse::<f64>().map(|number| number / scale);
    share.ok().filter(|share| *share <= 1.0).ok_or_else(|| "write a share as 0.1 or 10%".to_owned())
}
