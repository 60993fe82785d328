//! `tacit study`.

mod creating;
mod paying;
mod reviewing;
mod sample;
mod stale;
mod status;
mod table;
mod versions;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::json;
use tacit_app::accounts::Actor;
use tacit_app::studies::appendix;
use tacit_app::studies::design::{catalogue, editing, study_file};
use tacit_app::studies::fieldwork::closing::UnderWay;
use tacit_app::studies::fieldwork::{closing, invitations};
use tacit_base::disk::{in_file, out_file};
use tacit_base::error::Result;
use tacit_files::tabular::InputFile;
use tacit_forms::definition::{Draft, FileOrigin, StudyState};
use tacit_store::Store;
use tacit_store::studies::Study;
use tacit_web::preview;

use super::{GlobalArgs, erasing, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write the file of a new study, of a table or of runs, to edit and publish
    Create(Box<creating::Arguments>),
    /// Find a study's faults, and show its forms and attention checks
    #[command(after_help = "Example:\n  tacit study check first.toml")]
    Check(StudyArg),
    /// List a study's questions with their ids, or write its forms as pages
    #[command(after_help = "Example:\n  tacit study preview first.toml --out preview")]
    Preview {
        #[command(flatten)]
        source: StudyArg,
        /// Write an HTML file for each form here
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Fix a study's forms as a new version, and open it to participants
    #[command(after_help = "Example:\n  tacit study publish first.toml")]
    Publish {
        #[command(flatten)]
        source: StudyArg,
        /// The attention checks have been reviewed: do not ask
        #[arg(long)]
        yes: bool,
        /// Remove stored cohorts that the file lacks. Their links stop working
        #[arg(long)]
        remove_cohorts: bool,
        /// Replace edits that were stored after the file was written, such as those made in the console
        #[arg(long)]
        overwrite: bool,
        #[command(flatten)]
        decisions: versions::DecisionArgs,
    },
    /// List a study's versions and what each did to earlier answers, or decide that
    #[command(after_help = "Example:\n  tacit study versions first")]
    Versions {
        /// The study's name
        name: String,
        #[command(flatten)]
        decisions: versions::DecisionArgs,
    },
    /// List the stored studies
    #[command(after_help = "Example:\n  tacit study list")]
    List,
    /// Print a stored study as a file to edit and publish again
    #[command(after_help = "Example:\n  tacit study show first > first.toml")]
    Show {
        /// The study's name
        name: String,
    },
    /// Show each cohort's link and progress
    #[command(after_help = "Example:\n  tacit study status first")]
    Status {
        /// The study's name
        name: String,
    },
    /// Let nobody new start; those under way can finish
    #[command(after_help = "Example:\n  tacit study pause first")]
    Pause {
        /// The study's name
        name: String,
    },
    /// Open a paused or closed study again
    #[command(after_help = "Example:\n  tacit study resume first")]
    Resume {
        /// The study's name
        name: String,
    },
    /// End the study. Those under way get at least an hour to finish
    #[command(after_help = "Example:\n  tacit study close first")]
    Close {
        /// The study's name
        name: String,
        /// Cut off those under way. They get no completion code
        #[arg(long)]
        now: bool,
    },
    /// Store an unpublished copy of a study, without its participants
    #[command(after_help = "Example:\n  tacit study duplicate first second")]
    Duplicate {
        /// The study's name
        name: String,
        /// The copy's name
        new_name: String,
    },
    /// Make a personal link for everyone in a file, and print all the cohort's links as CSV
    #[command(after_help = "Example:\n  tacit study invite first class.csv --cohort class > links.csv")]
    Invite {
        /// The study's name
        name: String,
        /// Emails or other ids: one on each line, or a column of a table
        file: Option<PathBuf>,
        /// The cohort's name
        #[arg(long)]
        cohort: String,
    },
    /// Write one page for an ethics board or a reviewer: consent, a sample form, pay, what is stored, who took part
    #[command(after_help = "Example:\n  tacit study appendix first --out appendix.html")]
    Appendix {
        #[command(flatten)]
        source: StudyArg,
        /// Where to write it [default: NAME-appendix.html]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    #[command(flatten)]
    Paying(paying::Command),
    #[command(flatten)]
    Erasing(erasing::StudyCommand),
}

#[derive(clap::Args)]
pub struct StudyArg {
    /// A study's TOML file, or the name of a stored study
    #[arg(value_name = "FILE_OR_NAME")]
    study: PathBuf,
}

/// A draft, with the stored study of its name and the file that it is from.
struct LoadedDraft {
    draft: Draft,
    stored: Option<Study>,
    file: Option<FileOrigin>,
}

pub async fn run(command: Command, global: &GlobalArgs) -> Result<()> {
    let store = &match &command {
        // A study that needs no run may be the first thing in its database.
        Command::Create(arguments) if !arguments.has_runs() => global.store().await?,
        _ => global.existing_store().await?,
    };
    match command {
        Command::Create(arguments) => creating::create(store, global, *arguments).await,
        Command::Check(source) => {
            let LoadedDraft { draft, stored, .. } = source.read(store).await?;
            reviewing::check(store, global, draft, stored).await
        }
        Command::Preview { source, out } => {
            reviewing::preview(store, global, &source.read(store).await?.draft, out).await
        }
        Command::Publish { source, yes, remove_cohorts, overwrite, decisions } => {
            let LoadedDraft { draft, stored, file } = source.read(store).await?;
            if let Some((stored, file)) = stored.as_ref().zip(file.as_ref()) {
                if !overwrite {
                    stale::check_edits(store, stored, &draft, file).await?;
                }
                stale::check_cohorts(stored, &draft, remove_cohorts)?;
            }
            let options = reviewing::PublishOptions { reviewed: yes, choices: decisions.into(), file };
            reviewing::publish(store, global, draft, stored, options).await
        }
        Command::Erasing(command) => command.run(store, global).await,
        Command::Versions { name, decisions } => versions::run(store, global, &name, &decisions.into()).await,
        Command::List => status::list(store, global).await,
        Command::Status { name } => status::show(store, global, &name).await,
        Command::Show { name } => {
            let draft = catalogue::named(store, &name).await?.draft;
            let toml = draft.to_file()?;
            global.print(&draft.definition, || toml)
        }
        Command::Pause { name } => set_state(store, global, &name, StudyState::Paused, false).await,
        Command::Resume { name } => set_state(store, global, &name, StudyState::Open, false).await,
        Command::Close { name, now } => set_state(store, global, &name, StudyState::Closed, now).await,
        Command::Duplicate { name, new_name } => {
            let original = catalogue::named(store, &name).await?;
            editing::duplicate(store, Actor::CommandLine, &original, &new_name, Timestamp::now()).await?;
            let next =
                format!("Stored {new_name}. To edit it: tacit study show {new_name} > {new_name}.toml");
            global.print(&json!({ "study": new_name }), || next)
        }
        Command::Invite { name, file, cohort } => {
            invite(store, global, &name, &cohort, file.as_deref()).await
        }
        Command::Appendix { source, out } => {
            write_appendix(store, global, source.read(store).await?, out).await
        }
        Command::Paying(command) => command.run(store, global).await,
    }
}

impl StudyArg {
    async fn read(&self, store: &Store) -> Result<LoadedDraft> {
        match self.study.to_str().filter(|name| !self.study.is_file() && !name.contains(['.', '/'])) {
            Some(name) => {
                if Path::new(&format!("{name}.toml")).is_file() {
                    output::note(&format!("`{name}` means a stored study. For the file, write {name}.toml."));
                }
                let study = catalogue::named(store, name).await?;
                Ok(LoadedDraft { draft: study.draft.clone(), stored: Some(study), file: None })
            }
            None => {
                let (draft, file) = study_file::read(store, &self.study).await?;
                let stored = catalogue::find(store, &draft.definition.name).await?;
                Ok(LoadedDraft { draft, stored, file: Some(file) })
            }
        }
    }
}

async fn set_state(
    store: &Store,
    global: &GlobalArgs,
    name: &str,
    state: StudyState,
    insists: bool,
) -> Result<()> {
    let change = (state, UnderWay::cut_off_if(insists));
    let grace = closing::set_state(store, Actor::CommandLine, name, change, Timestamp::now()).await?;
    global.print(&json!({ "study": name, "state": state, "under_way": grace }), || {
        let grace = grace.map(|grace| format!(" {} To cut them off, add --now.", grace.in_words()));
        format!("{name} is {}.{}", state.as_str(), grace.unwrap_or_default())
    })
}

/// A file is described as it stands, and a stored study as its participants get it.
async fn write_appendix(
    store: &Store,
    global: &GlobalArgs,
    loaded: LoadedDraft,
    out: Option<PathBuf>,
) -> Result<()> {
    let LoadedDraft { draft, stored, file } = loaded;
    let now = Timestamp::now();
    let written = match &stored {
        Some(study) if file.is_none() => {
            appendix::of_study(store, Actor::CommandLine, study, false, now).await?
        }
        _ => appendix::of_draft(store, &draft, now).await?,
    };
    if file.is_some() && stored.is_some_and(|study| study.version > 0) {
        output::note(&format!(
            "This describes the file. For who took part: tacit study appendix {}",
            written.study
        ));
    }

    let path = out.unwrap_or_else(|| format!("{}-appendix.html", written.study).into());
    out_file::write(&path, preview::appendix(&written)?)?;
    global.print(&json!({ "file": path }), || {
        format!("Wrote {}. Open it in a browser to print it.", path.display())
    })
}

async fn invite(
    store: &Store,
    global: &GlobalArgs,
    name: &str,
    cohort: &str,
    file: Option<&Path>,
) -> Result<()> {
    let study = catalogue::named(store, name).await?;
    if let Some(file) = file {
        let bytes = in_file::read_file(file)?;
        let file = InputFile { name: &file.display().to_string(), bytes: &bytes };
        let invited =
            invitations::invite(store, Actor::CommandLine, &study, cohort, file, Timestamp::now()).await?;
        output::notes(&invited.notes);
        output::note(&format!("{} invited; {} had a link already.", invited.added, invited.already_invited));
    }

    let site = global.site(None)?;
    let address = |token: &str| site.join_link(token);
    let links =
        invitations::links(store, Actor::CommandLine, &study, cohort, address, Timestamp::now()).await?;
    if global.json { output::json(&links) } else { output::bytes(&invitations::to_csv(&links)?) }
}
