//! `tacit agree`.

use std::path::PathBuf;

use tacit_base::error::Result;
use tacit_files::tabular::WithNotes;
use tacit_files::tabular::ratings::RatingsOptions;
use tacit_forms::plan::Consensus;
use tacit_report::analysis::table;
use tacit_report::analysis::table::TableRequest;

use super::layout::{JudgeArgs, LayoutArgs, ScaleArgs, UNSTATED_SCALE, read_compared};
use super::table_report::ReportArgs;
use super::{GlobalArgs, output};

/// Measure agreement in any table of labels or scores, among its raters and against models
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tacit agree ratings.csv --against judge.csv --out report\n  \
    tacit agree scores.csv --against judge.csv --scale ordinal --by criterion --system-column system")]
pub struct Arguments {
    /// A table with columns item, rater, label and optionally cluster, or with a column for each rater.
    /// CSV, TSV, xlsx, JSON or Parquet. Several files are one for each rater
    #[arg(required = true)]
    ratings: Vec<PathBuf>,
    /// A model's labels, with columns item and label. Repeat it for more models; each is named by its file
    #[arg(long, value_name = "LABELS")]
    against: Vec<PathBuf>,
    #[command(flatten)]
    scale: ScaleArgs,
    /// The column with each item's text or its length, to find whether a model favours long ones
    #[arg(long, value_name = "NAME")]
    length_column: Option<String>,
    /// Test whether models give this label more or less often than people
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    strict_label: Option<String>,
    /// How an item's votes become one label [default: majority; for the export of a cohort that weighed raters, weighted]
    #[arg(long, value_name = "RULE")]
    consensus: Option<ConsensusArg>,
    /// True labels, with columns item and label, to score the consensus by
    #[arg(long, value_name = "FILE")]
    gold: Option<PathBuf>,
    /// The column with the true labels, in the --gold file or else among the ratings
    #[arg(long, value_name = "NAME")]
    gold_column: Option<String>,
    /// Find how many votes adaptive collection would have saved, and how many labels it would have changed. With
    /// --consensus dawid-skene, also by weighing raters
    #[arg(long)]
    replay_stopping: bool,
    /// The votes were collected adaptively: measure people's agreement on each item's first four in the table
    #[arg(long, conflicts_with = "replay_stopping")]
    first_four: bool,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    layout: LayoutArgs,
    #[command(flatten)]
    judges: JudgeArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ConsensusArg {
    /// The label with most votes. A tied item has none
    #[value(alias = "plurality")]
    Majority,
    /// Weigh each rater by how they err, and report their reliability
    DawidSkene,
    /// As an adaptive cohort weighs raters: more cautiously, for few votes an item
    Weighted,
}

pub fn run(arguments: Arguments, global: &GlobalArgs) -> Result<()> {
    let Arguments { ratings, against, gold, report, layout, judges, .. } = &arguments;
    let options = RatingsOptions {
        gold: arguments.gold_column.clone(),
        length: arguments.length_column.clone(),
        ..arguments.scale.options(judges.options(layout))
    };
    let WithNotes { value: table, notes } = read_compared(ratings, against, gold.as_ref(), &options)?;

    let request = TableRequest {
        consensus: arguments.consensus.map(Consensus::from),
        strict_label: arguments.strict_label.clone(),
        was_stopped: arguments.first_four,
        replays_stopping: arguments.replay_stopping,
        ..report.request(ratings, &notes)
    };
    let results = table::analyse(table, &options, request)?;
    report.deliver(&results, global)?;

    if results.assessments.iter().any(|assessment| assessment.panel.scale.kind.is_none()) {
        output::note(UNSTATED_SCALE);
    }
    Ok(())
}

impl From<ConsensusArg> for Consensus {
    fn from(rule: ConsensusArg) -> Self {
        match rule {
            ConsensusArg::Majority => Self::Plurality,
            ConsensusArg::DawidSkene => Self::DawidSkene,
            ConsensusArg::Weighted => Self::Weighted,
        }
    }
}
