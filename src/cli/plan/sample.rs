//! `tacit plan` for a sample of a table.

use std::path::Path;

use tacit_app::studies::results::piloting;
use tacit_base::error::{Error, Result};
use tacit_files::tabular::WithNotes;
use tacit_files::tabular::ratings::RatingsOptions;
use tacit_items::table_interpretation::ScaleKind;
use tacit_report::analysis::table;
use tacit_report::analysis::table::{AnalysisSettings, TableRequest};
use tacit_report::render;
use tacit_report::sizing::sample::{SampleAssumptions, SampleBasis, SampleGoal, SampleRequest, size_sample};
use tacit_store::Store;
use tacit_store::studies::Study;

use super::{Arguments, share, with_own_options, write_report};
use crate::cli::layout::read_sampled;
use crate::cli::{GlobalArgs, output};

#[derive(clap::Args)]
#[command(next_help_heading = "A sample of a table")]
#[group(conflicts_with_all = ["difference", "first_four", "model"])]
pub struct SampleArgs {
    /// Work out the size of a sample, from which a whole table is estimated. The options below, or a study's [sample], imply it
    #[arg(long)]
    sample: bool,
    /// What there is to spend, with the fee and the pay of the excluded
    #[arg(long, value_name = "AMOUNT", conflicts_with_all = ["width", "judgments"])]
    money: Option<f64>,
    /// Instead, how many judgments there are to spend
    #[arg(long, value_name = "N", conflicts_with = "width")]
    judgments: Option<usize>,
    /// The rows of the whole table [default: as in the study or pilot, or very many]
    #[arg(long, value_name = "N")]
    rows: Option<usize>,
    /// Without votes: the share of the label that is nearest to half [default: 50%]
    #[arg(long, value_name = "SHARE", value_parser = share, conflicts_with = "range")]
    share: Option<f64>,
    /// Estimate a mean score, on a scale whose ends are this far apart: 4 for 1 to 5
    #[arg(long, value_name = "POINTS")]
    range: Option<f64>,
    /// Without votes: how many times the judgments the models' labels are worth [default: 1.1]
    #[arg(long, value_name = "FACTOR")]
    gain: Option<f64>,
}

impl SampleArgs {
    pub fn is_given(&self) -> bool {
        let Self { sample, money, judgments, rows, share, range, gain } = *self;
        sample || judgments.or(rows).is_some() || money.or(share).or(range).or(gain).is_some()
    }
}

pub async fn run(arguments: &Arguments, study: Option<(Store, Study)>, global: &GlobalArgs) -> Result<()> {
    let basis = match (study, &arguments.pilot) {
        (Some((store, study)), _) => {
            piloting::sample_basis(&store, &study, &arguments.piloted.selection()).await?
        }
        (None, Some(path)) => of_files(path, arguments)?,
        (None, None) => SampleBasis::default(),
    };
    let sizing = size_sample(&request(arguments), &basis)?;
    write_report(arguments, || render::sizing::sample::files(&sizing))?;
    global.print(&sizing, || render::sizing::sample::summary(&sizing))
}

fn request(Arguments { sampled, assumed, costs, width, raters, .. }: &Arguments) -> SampleRequest {
    let usual = SampleAssumptions::USUAL;
    let budget = sampled.money.map(SampleGoal::Money).or(sampled.judgments.map(SampleGoal::Judgments));
    SampleRequest {
        goal: budget.or(width.map(SampleGoal::Width)),
        rows: sampled.rows,
        fixed_votes: *raters,
        assumptions: SampleAssumptions {
            share: sampled.share.unwrap_or(usual.share),
            range: sampled.range,
            gain: sampled.gain.unwrap_or(usual.gain),
            rows_per_context: assumed.items_per_context.map_or(usual.rows_per_context, |rows| rows as f64),
            correlation: assumed.correlation.unwrap_or(usual.correlation),
            rater_spread: assumed.rater_spread.unwrap_or(usual.rater_spread),
        },
        effort: costs.effort(),
        pay: costs.pay(),
    }
}

fn of_files(path: &Path, arguments: &Arguments) -> Result<SampleBasis> {
    if arguments.piloted.against.is_empty() {
        return Err(Error::invalid("a table of ratings needs the models' labels: give --against."));
    }
    let scale = arguments.sampled.range.map(|_| ScaleKind::Interval);
    let options = RatingsOptions { scale, ..arguments.judges.options(&arguments.layout) };
    let WithNotes { value: sampled, notes } =
        read_sampled(&[path.to_owned()], &arguments.piloted.against, &options).map_err(with_own_options)?;
    output::notes(&notes);

    let subject = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let results =
        table::estimate(sampled, &options, TableRequest::new(subject.clone(), AnalysisSettings::USUAL))?;
    let notice = results.stamp();
    let estimates = results.sample.and_then(|sample| sample.measures.into_iter().next());
    let estimates = estimates.ok_or_else(|| Error::internal("the files gave no estimate"))?;
    Ok(SampleBasis { notice, ..SampleBasis::of_files(subject, estimates) })
}
