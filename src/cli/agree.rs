//! `tacit agree`.

mod input;

use std::path::PathBuf;

use tacit_base::error::{Error, Result};
use tacit_forms::plan::{AnalysisPlan, Consensus};
use tacit_report::analysis::table;
use tacit_report::analysis::table::{AnalysisSettings, StoppingOptions};
use tacit_report::render;

use super::layout::{JudgeArgs, LayoutArgs};
use super::{GlobalArgs, output};

/// Measure agreement in any table of ratings, among its raters and against models
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tacit agree ratings.csv --against judge.csv --out report")]
pub struct Arguments {
    /// A table with columns item, rater, label and optionally cluster, or with a column for each rater.
    /// CSV, TSV, xlsx or JSON. Several files are one for each rater
    #[arg(required = true)]
    ratings: Vec<PathBuf>,
    /// A model's labels, with columns item and label. Repeat it for more models; each is named by its file
    #[arg(long, value_name = "LABELS")]
    against: Vec<PathBuf>,
    /// Write the HTML report, its tables and its figures into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Test whether models give this label more or less often than people
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    strict_label: Option<String>,
    /// Every label in order, for ordinal alpha and weighted kappa: low,mid,high
    #[arg(long, value_name = "LABELS", value_delimiter = ',', allow_hyphen_values = true)]
    levels: Vec<String>,
    /// How an item's votes become one label
    #[arg(long, value_name = "RULE", default_value = "majority")]
    consensus: ConsensusArg,
    /// True labels, with columns item and label, to score the consensus by
    #[arg(long, value_name = "FILE")]
    gold: Option<PathBuf>,
    /// The column with the true labels, in the --gold file or else among the ratings
    #[arg(long, value_name = "NAME")]
    gold_column: Option<String>,
    /// Find how many votes adaptive collection would have saved, and how many labels it would have changed
    #[arg(long)]
    replay_stopping: bool,
    /// The votes were collected adaptively: measure people's agreement on each item's first four in the table
    #[arg(long, conflicts_with = "replay_stopping")]
    first_four: bool,
    /// The lead that the alternative annotator test concedes to people
    #[arg(long, value_name = "E", default_value_t = AnalysisPlan::DEFAULT_EPSILON, value_parser = epsilon)]
    epsilon: f64,
    /// Bootstrap resamples for the intervals; 0 skips them
    #[arg(long, value_name = "N", default_value_t = AnalysisPlan::DEFAULT_RESAMPLES, value_parser = resamples)]
    resamples: usize,
    /// The seed of the resamples and of the replay
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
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
}

pub fn run(arguments: Arguments, global: &GlobalArgs) -> Result<()> {
    let Arguments { resamples, seed, epsilon, .. } = arguments;
    let table = input::read(&arguments)?;
    table.notes.iter().for_each(|note| output::note(note));
    if table.raters.is_empty() && matches!(arguments.consensus, ConsensusArg::DawidSkene) {
        return Err(Error::invalid(
            "Dawid-Skene weighs raters, and this table names none. Use --consensus majority.",
        ));
    }

    let stopping = StoppingOptions { was_used: arguments.first_four, replay: arguments.replay_stopping };
    let results = table::analyse(table, AnalysisSettings { resamples, seed, epsilon }, stopping);
    if let Some(Err(reason)) =
        results.assessments.iter().find_map(|assessment| assessment.dawid_skene.as_ref())
    {
        return Err(Error::invalid(format!(
            "Dawid-Skene cannot be used: {reason}. Use --consensus majority."
        )));
    }

    if let Some(folder) = &arguments.out {
        render::write(&results, folder)?;
    }
    global.print(&results, || render::summary(&results))?;
    if let Some(folder) = &arguments.out {
        output::note(&format!("The report is in {}", folder.join("report.html").display()));
    }
    Ok(())
}

fn epsilon(text: &str) -> Result<f64, String> {
    let epsilon = text.parse().unwrap_or(f64::NAN);
    AnalysisPlan::check_epsilon(epsilon).map(|()| epsilon)
}

pub(super) fn resamples(text: &str) -> Result<usize, String> {
    let resamples = text.parse().unwrap_or(usize::MAX);
    AnalysisPlan::check_resamples(resamples).map(|()| resamples)
}

impl From<ConsensusArg> for Consensus {
    fn from(rule: ConsensusArg) -> Self {
        match rule {
            ConsensusArg::Majority => Self::Plurality,
            ConsensusArg::DawidSkene => Self::DawidSkene,
        }
    }
}
