//! `tacit plan`.

mod sample;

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
use tacit_store::Store;
use tacit_store::studies::Study;

use self::sample::SampleArgs;
use super::layout::{JudgeArgs, LayoutArgs, read_compared};
use super::{GlobalArgs, output};

const SHARE_ADVICE: &str = "write a share as 0.1 or 10%";

/// Work out how large a study must be and what it will cost, or what a sample gives for your money
#[derive(clap::Args)]
#[command(
    after_help = "Shares are written as 0.1 or 10%.\n\nExample:\n  tacit plan --width 10% --mha 0.8 --rate 15\n  \
    tacit plan --money 300 --rate 15 --rows 20000\n  \
    tacit plan demo --cohort simulated --difference 5%\n  tacit plan ratings.csv --against judge.csv --out sizes"
)]
// Here --raters is a number.
#[command(mut_arg("rater_columns", |option| option.long("rater-columns")))]
pub struct Arguments {
    /// A study's name, or a table of ratings as `agree` reads it. Without one, assumptions are used
    pilot: Option<PathBuf>,
    /// The width of MHA's 95% interval, from end to end; for a sample, of the estimate's [default: 10%]
    #[arg(long, value_name = "SHARE", value_parser = number_or_percent)]
    width: Option<f64>,
    /// Instead, tell apart two models whose MHAs differ by this much
    #[arg(long, value_name = "SHARE", conflicts_with = "width", value_parser = share)]
    difference: Option<f64>,
    /// The chance of showing that difference
    #[arg(long, value_name = "SHARE", requires = "difference", default_value_t = Goal::USUAL_POWER, value_parser = share)]
    power: f64,
    /// Raters for each item [default: as many as make the cheapest sound design; beside a sample, 5]
    #[arg(long, value_name = "N")]
    raters: Option<usize>,
    /// Write an HTML report, its table and its figures into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    costs: CostArgs,
    #[command(flatten)]
    sampled: SampleArgs,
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
    /// Items from each text [default: 5; for a sample, 1]
    #[arg(long, value_name = "N")]
    items_per_context: Option<usize>,
    /// Between two items of a context, in whether the model is right [default: 0.1; for a sample, in their votes, 0.3]
    #[arg(long, value_name = "R")]
    correlation: Option<f64>,
    /// How often one rater gives the label of a large crowd
    #[arg(long, value_name = "SHARE", default_value_t = Assumptions::USUAL.accuracy, value_parser = share)]
    accuracy: f64,
    /// How far raters differ in that, as a standard deviation [default: 10%; for a sample, in their own means, 5%]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    rater_spread: Option<f64>,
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

impl CostArgs {
    fn effort(&self) -> ParticipantEffort {
        ParticipantEffort {
            items: self.per_participant.map(f64::from),
            minutes: self.minutes,
            excluded: self.excluded,
        }
    }

    fn pay(&self) -> Pay {
        Pay { hourly_rate: self.rate, fee: self.fee }
    }
}

impl PilotArgs {
    fn selection(&self) -> PilotSelection {
        PilotSelection {
            cohorts: self.cohort.clone(),
            measure: self.measure.clone(),
            models: self.model.clone(),
        }
    }
}

pub async fn run(arguments: Arguments, global: &GlobalArgs) -> Result<()> {
    let study = named_study(&arguments, global).await?;
    let draws_sample = study.as_ref().is_some_and(|(_, study)| study.draft.definition.sample.is_some());
    if arguments.sampled.is_given() || (draws_sample && arguments.difference.is_none()) {
        return sample::run(&arguments, study, global).await;
    }

    let Arguments { width, power, raters, ref costs, .. } = arguments;
    let width = width.unwrap_or(Goal::USUAL_WIDTH);
    if width > 1.0 {
        return Err(Error::invalid(format!("the width is too large: {SHARE_ADVICE}.")));
    }
    let goal = arguments
        .difference
        .map_or(Goal::Width { width }, |difference| Goal::Difference { difference, power });
    let request = SizingRequest { goal, raters, effort: costs.effort(), pay: costs.pay() };
    let sizing = sizing::size(&request, &basis(&arguments, goal, study).await?)?;
    write_report(&arguments, || render::sizing::files(&sizing))?;
    global.print(&sizing, || render::sizing::summary(&sizing))
}

/// `None` if there is no pilot, or it is a file.
async fn named_study(arguments: &Arguments, global: &GlobalArgs) -> Result<Option<(Store, Study)>> {
    let name = arguments.pilot.as_deref().and_then(Path::to_str);
    let Some(name) = name.filter(|name| arguments.piloted.against.is_empty() && !name.contains(['.', '/']))
    else {
        return Ok(None);
    };
    let store = global.existing_store().await?;
    let study = catalogue::named(&store, name).await?;
    Ok(Some((store, study)))
}

fn write_report(arguments: &Arguments, files: impl FnOnce() -> Result<Vec<(String, Vec<u8>)>>) -> Result<()> {
    if let Some(folder) = &arguments.out {
        render::write_files(&files()?, folder)?;
        output::note(&format!("The report is in {}", folder.join("report.html").display()));
    }
    Ok(())
}

async fn basis(arguments: &Arguments, goal: Goal, study: Option<(Store, Study)>) -> Result<SizingBasis> {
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
            items_per_context: items_per_context.unwrap_or(Assumptions::USUAL.items_per_context),
            correlation: correlation.unwrap_or(Assumptions::USUAL.correlation),
            accuracy,
            rater_spread: rater_spread.unwrap_or(Assumptions::USUAL.rater_spread),
            labels,
            disagreement,
        }));
    };

    let Some((store, study)) = study else {
        return of_table(path, arguments, goal).map(SizingBasis::Piloted);
    };
    piloting::pilot(&store, &study, &arguments.piloted.selection(), goal).await.map(SizingBasis::Piloted)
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
    number_or_percent(text).ok().filter(|share| *share <= 1.0).ok_or_else(|| SHARE_ADVICE.to_owned())
}

/// A sample's width may be in a scale's points, and so above 1.
fn number_or_percent(text: &str) -> Result<f64, String> {
    let (number, scale) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    number.trim().parse::<f64>().map(|number| number / scale).map_err(|_| SHARE_ADVICE.to_owned())
}
