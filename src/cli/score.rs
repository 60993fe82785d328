//! `tacit score` and `tacit graph`.

mod graph;
mod sources;

use std::path::PathBuf;

use tacit_base::error::{Error, Result};
use tacit_forms::plan::AnalysisPlan;
use tacit_report::scoring::ScoringSettings;
use tacit_report::{render, scoring};

use self::sources::GraphLoader;
use super::{GlobalArgs, output, rules, table_report};
use crate::cli::remedies;

const MAX_SYSTEMS: usize = 50;

#[derive(clap::Subcommand)]
pub enum Command {
    Score(Arguments),
    Graph(graph::Arguments),
}

/// Score character graphs against gold ones, with models and methods side by side
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tacit score direct-run symbolic-run --gold gold.csv --out scores")]
pub struct Arguments {
    /// Each is a stored run, a graph file (a table, JSON or GraphML) or a folder of them. Differences are
    /// from the first. With none, the gold is only described
    #[arg(value_name = "SYSTEM")]
    systems: Vec<PathBuf>,
    /// The true graphs: a file, a folder or a stored run. Repeat it to join several
    #[arg(long, required = true)]
    gold: Vec<PathBuf>,
    /// The rule base that names relations and orders them, in TOML or JSON [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// A folder for report.html, its tables and its figures
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Resamples of documents for the intervals; 0 skips them
    #[arg(long, value_name = "N", default_value_t = AnalysisPlan::DEFAULT_RESAMPLES, value_parser = table_report::resamples)]
    resamples: usize,
    /// The seed of the resamples and of the random graphs
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
}

pub async fn run(command: Command, global: &GlobalArgs) -> Result<()> {
    match command {
        Command::Score(arguments) => score(&arguments, global).await,
        Command::Graph(arguments) => graph::run(&arguments, global),
    }
}

async fn score(arguments: &Arguments, global: &GlobalArgs) -> Result<()> {
    if arguments.systems.len() > MAX_SYSTEMS {
        return Err(Error::invalid(format!(
            "at most {MAX_SYSTEMS} systems are scored at once. If these files are the documents of one system, \
             name their folder."
        )));
    }

    let rules = rules::load(arguments.rules.as_deref())?;
    let mut reader = GraphLoader { global, notes: Vec::new() };
    let gold = reader.gold(&arguments.gold).await?;
    let systems = reader.systems(&arguments.systems).await?;
    output::notes(&reader.notes);

    let settings = ScoringSettings { resamples: arguments.resamples, seed: arguments.seed };
    let evaluation = scoring::evaluate(&gold, &systems, &rules, settings).map_err(Error::invalid)?;
    global.print(&evaluation, || render::scores::summary(&evaluation))?;
    if let Some(folder) = &arguments.out {
        render::scores::write(&evaluation, &remedies::all_worded(&reader.notes), folder)?;
        output::note(&format!("The report is in {}", folder.join("report.html").display()));
    }
    Ok(())
}
