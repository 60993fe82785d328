//! `tacit estimate`.

use std::path::PathBuf;

use tacit_base::error::Result;
use tacit_files::tabular::WithNotes;
use tacit_report::analysis::table;

use super::layout::{JudgeArgs, LayoutArgs, ScaleArgs, UNSTATED_SCALE, read_sampled};
use super::table_report::ReportArgs;
use super::{GlobalArgs, output};

/// Estimate what people would say of a whole table, from their votes on a sample and models' labels for all of it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tacit estimate sample.csv --against labelled.csv --out report\n  \
    tacit estimate scores.csv --against judged.csv --scale interval --system-column system")]
#[command(mut_args(hide_unused))]
pub struct Arguments {
    /// People's votes on a random sample of the items, in any shape that `tacit agree` reads
    #[arg(required = true)]
    ratings: Vec<PathBuf>,
    /// Every item, rated or not, with the models' labels and its cluster if it has one. Repeat it for more models
    #[arg(long, value_name = "TABLE", required = true)]
    against: Vec<PathBuf>,
    #[command(flatten)]
    scale: ScaleArgs,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    layout: LayoutArgs,
    #[command(flatten)]
    judges: JudgeArgs,
}

/// Nothing here is resampled or tested. The options are accepted so that one set of them serves this and `agree`.
fn hide_unused(argument: clap::Arg) -> clap::Arg {
    let is_unused = ["epsilon", "resamples", "seed"].contains(&argument.get_id().as_str());
    if is_unused { argument.hide(true) } else { argument }
}

pub fn run(arguments: Arguments, global: &GlobalArgs) -> Result<()> {
    let Arguments { ratings, against, scale, report, layout, judges } = &arguments;
    let options = scale.options(judges.options(layout));
    let WithNotes { value: sampled, notes } = read_sampled(ratings, against, &options)?;
    let results = table::estimate(sampled, &options, report.request(ratings, &notes))?;
    report.deliver(&results, global)?;

    if results.sample.iter().flat_map(|sample| &sample.measures).any(|measure| measure.has_both_readings()) {
        output::note(UNSTATED_SCALE);
    }
    Ok(())
}
