//! `tacit workbench`.

mod asking;
mod editing;
mod readable;

use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::json;
use tacit_app::accounts::Actor;
use tacit_app::workbench;
use tacit_app::workbench::sources;
use tacit_app::workbench::sources::WorkbenchSource;
use tacit_base::disk::{in_file, out_file};
use tacit_base::error::{Error, Result};
use tacit_files::graph_file::GraphFormat;
use tacit_items::curation::RelationScope;
use tacit_items::graph::Claim;
use tacit_llm::EXAMPLE_MODEL;
use tacit_store::Store;
use tacit_store::workbench::Workbench;

use super::{GlobalArgs, output};
use crate::cli::choices::Choice;

const ACTOR: Actor<'static> = Actor::CommandLine;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Correct and complete a text's character graph
    #[command(subcommand, after_help = "Example:\n  tacit workbench new chapter.txt --name chapter")]
    Workbench(WorkbenchCommand),
}

#[derive(clap::Subcommand)]
pub enum WorkbenchCommand {
    /// Make a workbench from a text, a graph's JSON, or a document of a run
    #[command(after_help = "Example:\n  tacit workbench new chapter.txt --name chapter")]
    New(NewWorkbenchArgs),
    /// List the workbenches
    #[command(after_help = "Example:\n  tacit workbench list")]
    List,
    /// Show the characters, the relations, and what is left to review
    #[command(after_help = "Example:\n  tacit workbench show demo")]
    Show {
        /// The workbench's name
        workbench: String,
    },
    /// Explain why a relation holds, and what it conflicts with
    #[command(after_help = "Example:\n  tacit workbench why demo \"Ruth Wren\" aunt Ada")]
    Why(RelationArgs),
    #[command(flatten)]
    Edit(editing::EditCommand),
    /// Have a model suggest relations, keeping every decision
    #[command(after_help = format!("Example:\n  tacit workbench read demo --model {EXAMPLE_MODEL}"))]
    Read(asking::ReadArgs),
    /// Ask a model about the conflict that a relation is part of; nothing is changed
    #[command(
        after_help = format!("Example:\n  tacit workbench ask demo \"Captain Harrow\" father Ada --model {EXAMPLE_MODEL}")
    )]
    Ask(asking::AskArgs),
    /// List every edit, the oldest first
    #[command(after_help = "Example:\n  tacit workbench log demo")]
    Log {
        /// The workbench's name
        workbench: String,
    },
    /// Write the graph as data or as a drawing
    #[command(after_help = "Example:\n  tacit workbench export demo --scope confirmed --out ferry.graphml")]
    Export(WorkbenchExportArgs),
    /// Store corrected graphs as a run, of which a questionnaire can be made
    #[command(after_help = "Example:\n  tacit workbench to-run demo --name ferry-corrected")]
    ToRun(ToRunArgs),
    /// Delete a workbench, with its text and its log
    #[command(after_help = "Example:\n  tacit workbench delete chapter")]
    Delete {
        /// The workbench's name
        workbench: String,
    },
}

#[derive(clap::Args)]
pub struct NewWorkbenchArgs {
    /// Plain text, a table of texts, or the JSON of a graph with its text
    #[arg(required_unless_present = "run", conflicts_with = "run")]
    file: Option<PathBuf>,
    /// Start from what this run made
    #[arg(long)]
    run: Option<String>,
    /// The id of the document, where there are several
    #[arg(long, value_name = "ID")]
    document: Option<String>,
    /// For its address and for commands [default: after the title]
    #[arg(long)]
    name: Option<String>,
    /// Heads its page [default: the file's name]
    #[arg(long)]
    title: Option<String>,
}

/// "SUBJECT is RELATION of OBJECT".
#[derive(clap::Args)]
pub struct RelationArgs {
    /// The workbench's name
    workbench: String,
    /// A character's name
    subject: String,
    /// What the subject is to the object, such as "mother"
    relation: String,
    /// Another character
    object: String,
}

#[derive(clap::Args)]
pub struct WorkbenchExportArgs {
    /// The workbench's name
    workbench: String,
    /// [default: by the ending of --out, or else json]
    #[arg(long, value_parser = GraphFormat::parser())]
    format: Option<GraphFormat>,
    /// Which relations to write
    #[arg(long, default_value = "everything", value_parser = RelationScope::parser())]
    scope: RelationScope,
    /// [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct ToRunArgs {
    /// Their names. Each becomes a document of the run
    #[arg(required = true)]
    workbenches: Vec<String>,
    /// Which relations to take
    #[arg(long, default_value = "everything", value_parser = RelationScope::parser())]
    scope: RelationScope,
    /// The run's name [default: after the first workbench]
    #[arg(long)]
    name: Option<String>,
}

pub async fn run(Command::Workbench(action): Command, global: &GlobalArgs) -> Result<()> {
    let store = &match action {
        WorkbenchCommand::New(_) => global.store().await?,
        _ => global.existing_store().await?,
    };
    match action {
        WorkbenchCommand::New(new) => new.run(store, global).await,
        WorkbenchCommand::List => {
            let workbenches = workbench::list(store, ACTOR).await?;
            global.print(&workbenches, || readable::list(&workbenches))
        }
        WorkbenchCommand::Show { workbench } => {
            let snapshot = workbench::open(store, named(store, &workbench).await?.id).await?;
            let shown = readable::WorkbenchSummary::from_snapshot(&snapshot);
            global.print(&shown, || shown.to_string())
        }
        WorkbenchCommand::Why(relation) => {
            let snapshot = workbench::open(store, named(store, &relation.workbench).await?.id).await?;
            let curation = &snapshot.curation;
            let claim = relation.claim();
            curation.check_claim(&claim, &snapshot.rules).map_err(Error::invalid)?;
            let about = curation.about(&[claim], &snapshot.rules);
            global.print(&about, || readable::about(&about, &curation.document))
        }
        WorkbenchCommand::Edit(edit) => edit.run(store, global).await,
        WorkbenchCommand::Read(read) => read.run(store, global).await,
        WorkbenchCommand::Ask(ask) => ask.run(store, global).await,
        WorkbenchCommand::Log { workbench } => {
            let log = workbench::log(store, named(store, &workbench).await?.id).await?;
            global.print(&log, || readable::log(&log))
        }
        WorkbenchCommand::Export(export) => export.run(store, global).await,
        WorkbenchCommand::ToRun(to_run) => to_run.run(store, global).await,
        WorkbenchCommand::Delete { workbench: name } => {
            let traces =
                workbench::delete(store, ACTOR, &named(store, &name).await?, Timestamp::now()).await?;
            let news = format!(
                "Deleted the workbench {name}. Any run that has its text stays: see `tacit run list`."
            );
            super::erasing::report(global, json!({ "deleted": name }), &traces, &news)
        }
    }
}

impl NewWorkbenchArgs {
    async fn run(self, store: &Store, global: &GlobalArgs) -> Result<()> {
        let document = self.document.as_deref();
        let source = match &self.file {
            Some(path) => {
                let read = WorkbenchSource::of_file(
                    &path.display().to_string(),
                    &in_file::read_file(path)?,
                    document,
                )?;
                output::notes(&read.notes);
                read.value
            }
            None => WorkbenchSource::of_run(store, &self.run.unwrap_or_default(), document).await?,
        };
        let source = source.titled(self.title.as_deref())?;
        let workbench = sources::create(store, ACTOR, source, self.name, Timestamp::now()).await?;

        let name = workbench.name.unwrap_or_default();
        let url = global.site(None)?.workbench(&name);
        let said = || format!("Made the workbench {name}. Run `tacit serve`, and open {url}");
        global.print(&json!({ "name": name, "url": url }), said)
    }
}

impl RelationArgs {
    fn claim(self) -> Claim {
        Claim { subject: self.subject, relation: self.relation, object: self.object }
    }
}

impl WorkbenchExportArgs {
    async fn run(self, store: &Store, global: &GlobalArgs) -> Result<()> {
        let format = match (self.format, self.out.as_ref().and_then(|path| path.extension())) {
            (Some(format), _) => format,
            (None, None) => GraphFormat::Json,
            (None, Some(ending)) => GraphFormat::named(&ending.to_string_lossy()).ok_or_else(|| {
                Error::invalid(format!("no format ends in .{}. Choose one with --format.", ending.display()))
            })?,
        };
        let content =
            workbench::export(store, &named(store, &self.workbench).await?, self.scope, format).await?;
        let Some(path) = self.out else { return output::bytes(&content) };
        out_file::write(&path, content)?;
        global.print(&json!({ "file": path }), || format!("Wrote {}.", path.display()))
    }
}

impl ToRunArgs {
    async fn run(self, store: &Store, global: &GlobalArgs) -> Result<()> {
        let mut workbenches = Vec::new();
        for name in &self.workbenches {
            let workbench = named(store, name).await?;
            if !workbenches.contains(&workbench) {
                workbenches.push(workbench);
            }
        }

        let name = self.name.as_deref();
        let run =
            workbench::to_run::save(store, ACTOR, &workbenches, self.scope, name, Timestamp::now()).await?;
        global.print(&json!({ "run": run }), || {
            format!(
                "Stored the run {run}. Make a questionnaire of it with: tacit study create NAME --run {run}"
            )
        })
    }
}

/// With the result of a run that has finished since it was last opened.
async fn named(store: &Store, name: &str) -> Result<Workbench> {
    let workbench = workbench::named(store, ACTOR, name).await?;
    if let Some(run) = workbench::model::poll_pending_run(store, &workbench, Timestamp::now()).await? {
        output::note(&format!("The run {0} has given no result so far. See `tacit run show {0}`.", run.name));
    }
    Ok(workbench)
}
