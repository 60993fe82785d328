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
// Nothing here is resampled or tested. They are accepted so that one set of options serves this and `agree`.
#[command(mut_arg("epsilon", hidden), mut_arg("resamples", hidden), mut_arg("seed", hidden))]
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

fn hidden(argument: clap::Arg) -> clap::Arg {
    argument.hide(true)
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
