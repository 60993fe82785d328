//! The command line. Commands read arguments, call a use case and print; they hold no logic.

mod account;
mod agree;
mod annotation;
mod backup;
mod bundle;
mod choices;
mod code;
mod compare;
mod demo;
mod doctor;
mod erasing;
mod estimate;
mod export;
mod headings;
mod iie;
mod import;
mod init;
mod judge;
mod layout;
mod logging;
mod model_args;
mod models;
mod output;
mod panel;
mod plan;
mod probe;
mod progress;
mod rank;
mod reason;
mod relations;
mod remedies;
mod report;
mod rules;
mod run;
mod score;
mod screen;
mod serve;
mod simulate;
mod sit;
mod sitting;
mod stray_url;
mod study;
mod table_report;
#[cfg(test)]
mod tests;
mod token;
mod trusted_proxy;
mod workbench;
mod worker;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use tacit_base::disk::private_file;
use tacit_base::error::{Error, Result};
use tacit_llm::config::Config;
use tacit_store::{DatabaseLocation, Store};
use tacit_web::Site;

/// Does this model read a text the way people do?
#[derive(Parser)]
#[command(
    name = "tacit",
    version,
    after_help = "Start with `tacit demo`. Every command's --help has an example."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: GlobalArgs,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Arguments),
    #[command(flatten)]
    Init(init::Command),
    Serve(serve::Arguments),
    #[command(flatten)]
    Models(models::Command),

    Iie(iie::Arguments),
    #[command(flatten)]
    Relations(relations::Command),
    /// List, show, export and import runs
    #[command(subcommand)]
    Run(run::Command),
    #[command(flatten)]
    Compare(compare::Command),

    Plan(plan::Arguments),
    /// Create, publish and follow studies
    #[command(subcommand)]
    Study(study::Command),
    Simulate(simulate::Arguments),
    /// Inspect participants' sittings, and decide on inclusion and payment
    #[command(subcommand)]
    Sitting(sitting::Command),
    #[command(flatten)]
    Import(import::Command),
    #[command(flatten)]
    Sit(sit::Command),
    Judge(judge::Arguments),

    Report(report::Arguments),
    Export(export::Arguments),
    Screen(screen::Arguments),
    #[command(flatten)]
    Code(code::Command),
    #[command(flatten)]
    Probe(probe::Command),
    Agree(agree::Arguments),
    Estimate(estimate::Arguments),
    Rank(rank::Arguments),
    #[command(flatten)]
    Bundle(bundle::Command),

    #[command(flatten)]
    Workbench(workbench::Command),
    #[command(flatten)]
    Annotation(annotation::Command),
    #[command(flatten)]
    Score(score::Command),
    Reason(reason::Arguments),
    /// Read, check and try rule bases
    #[command(subcommand)]
    Rules(rules::Command),

    #[command(flatten)]
    Accounts(account::Command),
    /// Make, list and revoke tokens for the JSON API
    #[command(subcommand)]
    Token(token::Command),
    Worker(worker::Arguments),
    #[command(flatten)]
    Backup(backup::Command),
    /// Rewrite the SQLite file, so that it holds no trace of what was deleted
    #[command(after_help = "Example:\n  tacit vacuum")]
    Vacuum,
    Doctor(doctor::Arguments),
}

/// The options that every command takes.
#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
struct GlobalArgs {
    /// The folder that holds the SQLite database
    #[arg(long, global = true, env = "TACIT_DATA", default_value = "tacit-data", value_name = "DIR")]
    data: PathBuf,
    /// Use this PostgreSQL database instead
    #[arg(long, global = true, env = "TACIT_DATABASE_URL", hide_env_values = true, value_name = "URL")]
    database_url: Option<String>,
    /// The file that describes providers and models [default: tacit.toml in the data folder]
    #[arg(long, global = true, env = "TACIT_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
    /// The server's address as participants reach it, for links [default: the local address]
    #[arg(long, global = true, env = "TACIT_PUBLIC_URL", value_name = "URL")]
    public_url: Option<Site>,
    /// Print one JSON value, and nothing else, on standard output
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    logging: logging::LogArgs,
}

/// Ends the process if the arguments are wrong, or ask for help.
fn parse() -> Cli {
    let mut parser = headings::applied_to(Cli::command());
    if let Some(problem) = stray_url::find(&parser) {
        parser.error(clap::error::ErrorKind::InvalidValue, problem).exit();
    }
    Cli::from_arg_matches_mut(&mut parser.get_matches_mut())
        .unwrap_or_else(|error| error.format(&mut parser).exit())
}

pub fn main() -> ExitCode {
    let Cli { command, global } = parse();
    global.logging.start();
    if command.prints_private_data() {
        private_file::restrict_standard_output();
    }
    let runtime = tokio::runtime::Runtime::new().map_err(Error::internal);
    match runtime.and_then(|runtime| runtime.block_on(command.run(&global))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            global.logging.report(&error);
            ExitCode::FAILURE
        }
    }
}

impl Command {
    /// Answers, ids, links that work, or texts that may be unpublished.
    fn prints_private_data(&self) -> bool {
        matches!(
            self,
            Self::Run(_)
                | Self::Study(_)
                | Self::Sitting(_)
                | Self::Import(_)
                | Self::Sit(_)
                | Self::Judge(_)
                | Self::Report(_)
                | Self::Export(_)
                | Self::Screen(_)
                | Self::Code(_)
                | Self::Workbench(_)
                | Self::Annotation(_)
                | Self::Accounts(_)
                | Self::Token(_)
        )
    }

    async fn run(self, global: &GlobalArgs) -> Result<()> {
        match self {
            Self::Demo(arguments) => demo::run(arguments, global).await,
            Self::Init(command) => init::run(command, global).await,
            Self::Serve(arguments) => serve::run(arguments, global).await,
            Self::Models(command) => models::run(command, global).await,
            Self::Iie(arguments) => iie::run(arguments, global).await,
            Self::Relations(command) => relations::run(command, global).await,
            Self::Run(command) => run::run(command, global).await,
            Self::Compare(command) => compare::run(command, global).await,
            Self::Plan(arguments) => plan::run(arguments, global).await,
            Self::Study(command) => study::run(command, global).await,
            Self::Simulate(arguments) => simulate::run(arguments, global).await,
            Self::Sitting(command) => sitting::run(command, global).await,
            Self::Import(command) => import::run(command, global).await,
            Self::Sit(command) => sit::run(command, global).await,
            Self::Judge(arguments) => judge::run(arguments, global).await,
            Self::Report(arguments) => report::run(arguments, global).await,
            Self::Export(arguments) => export::run(arguments, global).await,
            Self::Screen(arguments) => screen::run(arguments, global).await,
            Self::Code(command) => code::run(command, global).await,
            Self::Probe(command) => probe::run(command, global).await,
            Self::Agree(arguments) => agree::run(arguments, global),
            Self::Estimate(arguments) => estimate::run(arguments, global),
            Self::Rank(arguments) => rank::run(arguments, global),
            Self::Bundle(command) => bundle::run(command, global).await,
            Self::Workbench(command) => workbench::run(command, global).await,
            Self::Annotation(command) => annotation::run(command, global).await,
            Self::Score(command) => score::run(command, global).await,
            Self::Reason(arguments) => reason::run(&arguments, global),
            Self::Rules(command) => rules::run(command, global).await,
            Self::Accounts(command) => account::run(command, global).await,
            Self::Token(command) => token::run(command, global).await,
            Self::Worker(arguments) => worker::run(arguments, global).await,
            Self::Backup(command) => backup::run(command, global).await,
            Self::Vacuum => erasing::vacuum(global).await,
            Self::Doctor(arguments) => doctor::run(arguments, global).await,
        }
    }
}

/// A study that cannot be brought up to date must not stop a backup, so that is only a warning.
async fn upgraded(store: Store) -> Store {
    match tacit_app::studies::versions::upgrading::upgrade_studies(&store).await {
        Ok(studies) => {
            for (name, remarked) in studies {
                output::note(&format!("{name}: {}", remarked.in_words().unwrap_or_default()));
            }
        }
        Err(error) => {
            output::note(&format!("warning: cannot mark earlier sittings by corrected checks: {error}"))
        }
    }
    store
}

impl GlobalArgs {
    fn location(&self) -> DatabaseLocation {
        match self.database_url.as_deref().filter(|url| !url.is_empty()) {
            Some(url) => DatabaseLocation::Postgres { url: url.to_owned() },
            None => DatabaseLocation::Folder(self.data.clone()),
        }
    }

    fn config(&self) -> Result<Config> {
        Config::load(self.config.as_deref(), &self.data)
    }

    /// Opens the database, creating it if need be.
    async fn store(&self) -> Result<Store> {
        let store = Store::open(&self.location()).await?;
        // Only now, as opening waits for a move that is under way.
        self.refuse_moved()?;
        Ok(upgraded(store).await)
    }

    async fn existing_store(&self) -> Result<Store> {
        if let Err(moved) = self.refuse_moved() {
            output::note(&format!("warning: {moved}"));
        }
        Ok(upgraded(Store::open_existing(&self.location()).await?).await)
    }

    /// For what needs no database, but can learn from one.
    async fn store_if_any(&self) -> Option<Store> {
        Store::open_existing(&self.location()).await.ok()
    }

    fn refuse_moved(&self) -> Result<()> {
        match self.location() {
            DatabaseLocation::Folder(folder) => tacit_app::server::backup::refuse_if_moved(&folder),
            DatabaseLocation::Postgres { .. } => Ok(()),
        }
    }

    /// `listening` is the address of a server that this process runs.
    fn site(&self, listening: Option<SocketAddr>) -> Result<Site> {
        let mut address = listening.unwrap_or(SocketAddr::new(serve::LOOPBACK, serve::DEFAULT_PORT));
        if address.ip().is_unspecified() {
            address.set_ip(serve::LOOPBACK);
        }
        self.public_url
            .clone()
            .map_or_else(|| format!("http://{address}").parse().map_err(Error::internal), Ok)
    }

    /// Prints `value` as JSON under `--json`, and otherwise `readable()`.
    fn print(&self, value: &impl serde::Serialize, readable: impl FnOnce() -> String) -> Result<()> {
        if self.json { output::json(value) } else { output::text(&readable()) }
    }
}
