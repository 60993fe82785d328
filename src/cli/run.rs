//! `tacit run`.

mod execution;
mod readable;

use std::path::{Path, PathBuf};

pub(super) use execution::ExecutionArgs;
pub(super) use readable::calls as readable_calls;
use serde_json::json;
use tacit_app::pipelines::recording;
use tacit_app::{jobs, pipelines};
use tacit_base::disk::{in_file, out_file};
use tacit_base::error::{Error, Result};
use tacit_base::text::words::counted;
use tacit_store::run_usage::RunUsage;
use tacit_store::runs::{AnyRun, RunCall};

use super::{GlobalArgs, audit_server, erasing, output, relations};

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
    /// Stop a run that a server is carrying out. It can be resumed
    #[command(after_help = "Example:\n  tacit run cancel pilot")]
    Cancel {
        /// The run's name
        name: String,
    },
    /// Delete a run that no study uses, with its texts and calls
    #[command(after_help = "Example:\n  tacit run delete pilot --yes")]
    Delete(erasing::RunArguments),
    /// Write the built-in prompts to a folder, to edit them for `tacit iie --prompts`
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
            let runs = global.existing_store().await?.read().await?.runs().await?;
            global.print(&runs, || readable::list(&runs))
        }
        Command::Show { name } => show(&name, global).await,
        Command::Export { name, out } => {
            let store = &global.existing_store().await?;
            let run = store.read().await?.any_finished_run(&name).await?;
            audit_server(store, &format!("exported the run {name}")).await?;
            let Some(path) = out else { return output::json(&run) };
            let files: Vec<String> =
                write_run(&run, &path)?.iter().map(|file| file.display().to_string()).collect();
            global.print(&json!({ "files": files }), || format!("Wrote {}.", files.join(", ")))
        }
        Command::Import { file, name } => import(&file, name, global).await,
        Command::Calls { name, context } => {
            let calls = calls(&name, context.as_deref(), global).await?;
            global.print(&calls, || readable::calls(&calls))
        }
        Command::Usage { name } => {
            let mut db = global.existing_store().await?.read().await?;
            let run = db.run(&name).await?;
            let RunUsage { terms, tally } = db.ledger(run.id).await?;
            global.print(&json!({ "usage": tally, "budget": terms.budget, "prices": terms.prices }), || {
                tally.to_string()
            })
        }
        Command::Record { name, out } => record(&name, out, global).await,
        Command::Replay { file, name } => replay(&file, name, global).await,
        Command::Resume { name, execution } => {
            let store = global.existing_store().await?;
            let run = store.read().await?.run(&name).await?;
            execution.complete(&store, &run, global).await
        }
        Command::Cancel { name } => {
            jobs::cancel(&global.existing_store().await?, &name).await?;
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
                let (count, folder) = (written.len(), folder.display());
                format!("Wrote the {count} prompts that {folder} lacked. Edit them, and run `tacit {command} --prompts {folder}`.")
            })
        }
    }
}

async fn show(name: &str, global: &GlobalArgs) -> Result<()> {
    let mut db = global.existing_store().await?.read().await?;
    let summary = db.run(name).await?;
    let run = db.any_run_so_far(&summary).await?;
    if !summary.finished {
        let cause = summary
            .last_error
            .as_ref()
            .map(|error| format!("It stopped because {error}\n"))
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
    let store = global.store().await?;
    pipelines::import(&store, run).await?;
    let summary = store.read().await?.run(&name).await?;
    global.print(&summary, || format!("Imported the run \"{name}\".\n{}", readable::next_step(&summary)))
}

async fn record(name: &str, out: Option<PathBuf>, global: &GlobalArgs) -> Result<()> {
    let store = &global.existing_store().await?;
    let recording = recording::load_recording(store, name).await?.ok_or_else(|| {
        Error::invalid(format!(
            "the run \"{name}\" was imported, so it has no calls. `tacit run export` writes it."
        ))
    })?;
    audit_server(store, &format!("exported the recording of the run {name}")).await?;
    let Some(path) = out else { return output::json(&recording) };
    let json = serde_json::to_string_pretty(&recording).map_err(Error::internal)?;
    out_file::write(&path, json + "\n")?;
    global.print(&json!({ "files": [&path] }), || format!("Wrote {}.", path.display()))
}

async fn replay(file: &Path, name: Option<String>, global: &GlobalArgs) -> Result<()> {
    let mut recording = recording::read(&file.to_string_lossy(), &in_file::read_file(file)?)?;
    recording.name = name.unwrap_or(recording.name);
    let (name, store) = (recording.name.clone(), global.store().await?);
    recording::replay(&store, recording).await?;
    let summary = store.read().await?.run(&name).await?;
    global.print(&summary, || {
        let calls = counted(summary.calls, "recorded call");
        format!("Replayed \"{name}\" from {calls}, with the same results.\n{}", readable::next_step(&summary))
    })
}

async fn calls(name: &str, context: Option<&str>, global: &GlobalArgs) -> Result<Vec<RunCall>> {
    let mut db = global.existing_store().await?.read().await?;
    let run = db.run(name).await?;
    let mut positions = 0..run.contexts;
    if let Some(id) = context {
        let position = db.run_contexts(run.id).await?.iter().position(|(context, _)| context.id == id);
        let missing = || {
            Error::not_found(format!(
                "the run has no context \"{id}\". `tacit run show {name}` gives the ids."
            ))
        };
        positions = position.map(|position| position..position + 1).ok_or_else(missing)?;
    }
    let mut calls = Vec::new();
    for position in positions {
        calls.extend(db.calls(run.id, position).await?);
    }
    Ok(calls)
}

/// Gives the files written.
fn write_run(run: &AnyRun, path: &Path) -> Result<Vec<PathBuf>> {
    if let AnyRun::Relations(run) = run {
        return relations::results::write(run, path);
    }
    let json = serde_json::to_string_pretty(run).map_err(Error::internal)?;
    out_file::write(path, json + "\n")?;
    Ok(vec![path.to_owned()])
}
