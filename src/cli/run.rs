//! `tacit run`.

mod execution;
mod graphs;
mod readable;

use std::path::{Path, PathBuf};

pub(super) use execution::ExecutionArgs;
pub(super) use readable::calls as readable_calls;
use serde_json::json;
use tacit_app::accounts::Actor;
use tacit_app::pipelines;
use tacit_app::pipelines::{queries, recording};
use tacit_base::disk::{in_file, out_file};
use tacit_base::error::{Error, Result};
use tacit_base::text::words::counted;
use tacit_store::runs::AnyRun;

use super::{GlobalArgs, erasing, output, remedies};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the runs, and how far each has got
    #[command(after_help = "Example:\n  tacit run list")]
    List,
    /// Print a run's triplets and their history, or its characters and their relations
    #[command(after_help = "Example:\n  tacit run show pilot")]
    Show {
        /// The run's name
        name: String,
    },
    /// Write a finished run as JSON
    #[command(after_help = "Example:\n  tacit run export pilot --out pilot.json")]
    Export {
        /// The run's name
        name: String,
        /// Write to this file, and not to standard output. Character graphs can also be .csv, .graphml or .svg
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Store a run from a JSON file, made here or elsewhere
    #[command(after_help = "Example:\n  tacit run import pilot.json --name earlier")]
    Import {
        /// The JSON file
        file: PathBuf,
        /// Store it under this name, and not the file's own
        #[arg(long)]
        name: Option<String>,
    },
    /// Print what the model was asked, and its raw replies; --json adds instructions and examples
    #[command(after_help = "Example:\n  tacit run calls pilot --context 3")]
    Calls {
        /// The run's name
        name: String,
        /// Only for the context with this id
        #[arg(long, value_name = "ID")]
        context: Option<String>,
    },
    /// Print the calls, tokens and cost of a run so far, and what went wrong on the way
    #[command(after_help = "Example:\n  tacit run usage pilot --json")]
    Usage {
        /// The run's name
        name: String,
    },
    /// Write a finished run's texts, prompts and replies, from which `replay` makes it again
    #[command(after_help = "Example:\n  tacit run record pilot --out pilot.recording.json")]
    Record {
        /// The run's name
        name: String,
        /// Write to this file, and not to standard output
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Make a run again from its recording, with no model, key or network
    #[command(after_help = "Example:\n  tacit run replay pilot.recording.json")]
    Replay {
        /// The JSON file
        file: PathBuf,
        /// Store it under this name, and not the recording's own
        #[arg(long)]
        name: Option<String>,
    },
    /// Continue an unfinished run
    #[command(after_help = "Example:\n  tacit run resume pilot")]
    Resume {
        /// The run's name
        name: String,
        #[command(flatten)]
        execution: ExecutionArgs,
    },
    /// Stop a run that a server or another terminal is carrying out. It can be resumed
    #[command(after_help = "Example:\n  tacit run cancel pilot")]
    Cancel {
        /// The run's name
        name: String,
    },
    /// Delete a run that no study uses, with its texts and calls
    #[command(after_help = "Example:\n  tacit run delete pilot --yes")]
    Delete(erasing::RunArguments),
    /// Write the built-in prompts to a folder, to edit them for implicit information extraction (`tacit iie --prompts`)
    #[command(after_help = "Example:\n  tacit run prompts my-prompts")]
    Prompts {
        /// The folder to write into
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Those of `tacit relations`
        #[arg(long)]
        relations: bool,
        /// That of `tacit sit`
        #[arg(long, conflicts_with = "relations")]
        sit: bool,
    },
}

pub async fn run(command: Command, global: &GlobalArgs) -> Result<()> {
    match command {
        Command::List => {
            let mut runs: Vec<_> =
                queries::list(&global.existing_store().await?).await?.into_iter().map(|it| it.run).collect();
            remedies::word_in_place(runs.iter_mut().filter_map(|run| run.last_error.as_mut()));
            global.print(&runs, || readable::list(&runs))
        }
        Command::Show { name } => show(&name, global).await,
        Command::Export { name, out } => {
            let run = queries::export(&global.existing_store().await?, Actor::CommandLine, &name).await?;
            let Some(path) = out else { return output::json(&run) };
            let files: Vec<String> =
                write_run(&run, &path)?.iter().map(|file| file.display().to_string()).collect();
            global.print(&json!({ "files": files }), || format!("Wrote {}.", files.join(", ")))
        }
        Command::Import { file, name } => import(&file, name, global).await,
        Command::Calls { name, context } => {
            let calls = queries::calls(&global.existing_store().await?, &name, context.as_deref()).await?;
            global.print(&calls, || readable::calls(&calls))
        }
        Command::Usage { name } => {
            let job = queries::progress(&global.existing_store().await?, &name).await?.job;
            let usage =
                json!({ "usage": job.tally, "budget": job.policy.budget, "prices": job.policy.prices });
            global.print(&usage, || job.tally.to_string())
        }
        Command::Record { name, out } => record(&name, out, global).await,
        Command::Replay { file, name } => replay(&file, name, global).await,
        Command::Resume { name, execution } => {
            let store = global.existing_store().await?;
            let run = queries::summary(&store, &name).await?;
            execution.complete(&store, &run, global).await
        }
        Command::Cancel { name } => {
            pipelines::cancel(&global.existing_store().await?, Actor::CommandLine, &name).await?;
            global.print(&json!({ "cancelled": name }), || format!("Cancelled the run \"{name}\"."))
        }
        Command::Delete(arguments) => erasing::delete_run(arguments, global).await,
        Command::Prompts { folder, relations, sit } => {
            let (command, prompts) = match relations {
                true => ("relations FILE", pipelines::relations::prompts(None)?),
                false if sit => ("sit STUDY --model M", tacit_app::studies::model_sittings::prompts(None)?),
                false => ("iie FILE", pipelines::iie_prompts(None)?),
            };
            let written = prompts.write_missing(&folder)?;
            global.print(&json!({ "written": written }), || {
                let count = written.len();
                let folder = folder.display();
                format!("Wrote the {count} prompts that {folder} lacked. Edit them, and run `tacit {command} --prompts {folder}`.")
            })
        }
    }
}

async fn show(name: &str, global: &GlobalArgs) -> Result<()> {
    let store = &global.existing_store().await?;
    let summary = queries::summary(store, name).await?;
    let run = queries::results_so_far(store, &summary).await?;
    if !summary.finished {
        let cause = summary
            .last_error
            .as_ref()
            .map(|error| format!("It stopped because {}\n", remedies::worded(error)))
            .unwrap_or_default();
        output::note(&format!("{cause}{}", readable::how_to_resume(&summary)));
    }
    global.print(&run, || readable::run(&run))
}

async fn import(file: &Path, name: Option<String>, global: &GlobalArgs) -> Result<()> {
    let bytes = in_file::read_file_within(file, pipelines::MAX_RUN_MEBIBYTES)?;
    let mut run = pipelines::read_any_run(&file.to_string_lossy(), &bytes)?;
    let name = name.unwrap_or_else(|| run.name().to_owned());
    run.rename(name.clone());
    let summary = pipelines::import_as(&global.store().await?, Actor::CommandLine, run).await?;
    global.print(&summary, || format!("Imported the run \"{name}\".\n{}", readable::next_step(&summary)))
}

async fn record(name: &str, out: Option<PathBuf>, global: &GlobalArgs) -> Result<()> {
    let recording = recording::export(&global.existing_store().await?, Actor::CommandLine, name).await?;
    let Some(path) = out else { return output::json(&recording) };
    let json = serde_json::to_string_pretty(&recording).map_err(Error::internal)?;
    out_file::write(&path, json + "\n")?;
    global.print(&json!({ "files": [&path] }), || format!("Wrote {}.", path.display()))
}

async fn replay(file: &Path, name: Option<String>, global: &GlobalArgs) -> Result<()> {
    let mut recording = recording::read(&file.to_string_lossy(), &in_file::read_file(file)?)?;
    recording.name = name.unwrap_or(recording.name);
    let name = recording.name.clone();
    let store = global.store().await?;
    recording::replay(&store, recording).await?;
    let summary = queries::summary(&store, &name).await?;
    global.print(&summary, || {
        let calls = counted(summary.calls, "recorded call");
        format!("Replayed \"{name}\" from {calls}, with the same results.\n{}", readable::next_step(&summary))
    })
}

/// Gives the files written.
fn write_run(run: &AnyRun, path: &Path) -> Result<Vec<PathBuf>> {
    if let AnyRun::Relations(run) = run {
        return graphs::write(run, path);
    }
    let json = serde_json::to_string_pretty(run).map_err(Error::internal)?;
    out_file::write(path, json + "\n")?;
    Ok(vec![path.to_owned()])
}
