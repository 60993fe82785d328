//! `tacit study`.

mod creating;
mod reviewing;
mod status;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::json;

use super::{Global, audit, output};
use crate::definition::{Draft, State};
use crate::error::Result;
use crate::store::Store;
use crate::study::{drafting, invitations, payments, publishing, simulation};
use crate::tabular;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write the file of a new study, to edit and publish
    Create(creating::Arguments),
    /// Find a study's faults, and show its forms and attention checks
    Check(Source),
    /// List a study's questions with their ids, or write its forms as pages
    Preview {
        #[command(flatten)]
        source: Source,
        /// Write an HTML file for each form here
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Fix a study's forms as a new version, and open it to participants
    Publish {
        #[command(flatten)]
        source: Source,
        /// The attention checks have been reviewed: do not ask
        #[arg(long)]
        yes: bool,
        /// Remove stored cohorts that the file lacks. Their links stop working
        #[arg(long)]
        remove_cohorts: bool,
    },
    /// List the stored studies
    List,
    /// Print a stored study as a file to edit and publish again
    Show { name: String },
    /// Show each cohort's link and progress
    Status { name: String },
    /// Let nobody new start; those under way can finish
    Pause { name: String },
    /// Open a paused or closed study again
    Resume { name: String },
    /// Take no more answers
    Close { name: String },
    /// Store an unpublished copy of a study, without its participants
    Duplicate { name: String, new_name: String },
    /// Make a personal link for everyone in a file, and print all the cohort's links as CSV
    Invite {
        name: String,
        /// Emails or other ids: one on each line, or a column of a table
        file: Option<PathBuf>,
        #[arg(long)]
        cohort: String,
    },
    /// Fill a cohort of kind "simulated" with made-up participants, to rehearse the report
    Simulate {
        name: String,
        #[arg(long)]
        cohort: String,
        /// How many the cohort should have
        #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u16).range(1..=20_000))]
        participants: u16,
    },
    /// Print who is to be paid
    Payments {
        name: String,
        #[arg(long)]
        cohort: String,
        #[arg(long, value_enum, default_value = "all")]
        list: payments::List,
    },
}

#[derive(clap::Args)]
pub struct Source {
    /// A study's TOML file, or the name of a stored study
    #[arg(value_name = "FILE_OR_NAME")]
    study: PathBuf,
}

pub async fn run(command: Command, global: &Global) -> Result<()> {
    let store = &match &command {
        // A study that needs no run may be the first thing in its database.
        Command::Create(arguments) if !arguments.has_runs() => global.store().await?,
        _ => global.existing_store().await?,
    };
    match command {
        Command::Create(arguments) => creating::create(store, global, arguments).await,
        Command::Check(source) => reviewing::check(store, global, &source.draft(store).await?).await,
        Command::Preview { source, out } => {
            reviewing::preview(store, global, &source.draft(store).await?, out).await
        }
        Command::Publish { source, yes, remove_cohorts } => {
            let draft = source.draft(store).await?;
            reviewing::compare_cohorts(store, &draft, remove_cohorts).await?;
            reviewing::publish(store, global, &draft, yes).await
        }
        Command::List => status::list(store, global).await,
        Command::Status { name } => status::show(store, global, &name).await,
        Command::Show { name } => {
            let definition = store.read().await?.study(&name).await?.draft.definition;
            let toml = definition.to_toml()?;
            global.print(&definition, || toml)
        }
        Command::Pause { name } => set_state(store, global, &name, State::Paused).await,
        Command::Resume { name } => set_state(store, global, &name, State::Open).await,
        Command::Close { name } => set_state(store, global, &name, State::Closed).await,
        Command::Duplicate { name, new_name } => {
            drafting::duplicate(store, &name, &new_name, Timestamp::now()).await?;
            audit(store, &new_name, &format!("copied the study from {name}")).await?;
            let next =
                format!("Stored {new_name}. To edit it: tacit study show {new_name} > {new_name}.toml");
            global.print(&json!({ "study": new_name }), || next)
        }
        Command::Invite { name, file, cohort } => {
            invite(store, global, &name, &cohort, file.as_deref()).await
        }
        Command::Simulate { name, cohort, participants } => {
            simulate(store, global, &name, &cohort, participants).await
        }
        Command::Payments { name, cohort, list } => {
            let study = store.read().await?.study(&name).await?;
            let payments = payments::of_cohort(store, study.id, &cohort).await?;
            audit(store, &name, &format!("listed the payments of cohort {cohort}")).await?;
            if global.json {
                output::json(&payments)
            } else {
                output::bytes(&payments::write(&payments, list)?)
            }
        }
    }
}

impl Source {
    async fn draft(&self, store: &Store) -> Result<Draft> {
        match self.study.to_str().filter(|name| !self.study.is_file() && !name.contains(['.', '/'])) {
            Some(name) => Ok(store.read().await?.study(name).await?.draft),
            None => drafting::read(store, &self.study).await,
        }
    }
}

async fn set_state(store: &Store, global: &Global, name: &str, state: State) -> Result<()> {
    publishing::set_state(store, name, state).await?;
    audit(store, name, &format!("set the study to {}", state.as_str())).await?;
    global.print(&json!({ "study": name, "state": state }), || format!("{name} is {}.", state.as_str()))
}

async fn simulate(store: &Store, global: &Global, name: &str, cohort: &str, count: u16) -> Result<()> {
    let study = store.read().await?.study(name).await?;
    simulation::fill(store, study.id, cohort, count.into(), study.draft.definition.seed, Timestamp::now())
        .await?;
    audit(store, name, &format!("filled cohort {cohort} with {count} simulated participants")).await?;
    status::show(store, global, name).await
}

async fn invite(store: &Store, global: &Global, name: &str, cohort: &str, file: Option<&Path>) -> Result<()> {
    let study = store.read().await?.study(name).await?;
    if let Some(file) = file {
        let bytes = tabular::read_file(file)?;
        let invited =
            invitations::invite(store, study.id, cohort, &file.display().to_string(), &bytes).await?;
        audit(store, name, &format!("invited {} people to cohort {cohort}", invited.added)).await?;
        invited.notes.iter().for_each(|note| output::note(note));
        output::note(&format!("{} invited; {} had a link already.", invited.added, invited.already_invited));
    }
    let site = global.site(None)?;
    let links = invitations::links(store, study.id, cohort, |token| site.join_link(token)).await?;
    audit(store, name, &format!("listed the personal links of cohort {cohort}")).await?;
    if global.json { output::json(&links) } else { output::bytes(&invitations::to_csv(&links)?) }
}
