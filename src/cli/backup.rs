//! `tacit backup`, `tacit restore` and `tacit move`.

use std::path::PathBuf;

use tacit_app::accounts::Actor;
use tacit_app::server::backup;
use tacit_app::server::backup::{BackupContents, BackupProgress, MadeBackup};
use tacit_base::error::{Error, Result};
use tacit_base::process::shutdown::ShutdownSignal;
use tacit_base::text::words::{counted, grouped};
use tacit_store::DatabaseLocation;

use super::{GlobalArgs, output, progress};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Copy the whole database into one file, also while it is being served
    #[command(after_help = "Example:\n  tacit backup monday.backup")]
    Backup {
        /// The file to write. It will hold personal data, and only you may read it
        file: PathBuf,
        /// Replace an earlier backup of this name, once the new one is whole
        #[arg(long)]
        replace: bool,
    },
    /// Prove a backup whole, and load it into a new folder or an empty PostgreSQL database
    #[command(after_help = "Example:\n  tacit restore monday.backup --data restored")]
    Restore {
        /// A file that `tacit backup` wrote
        file: PathBuf,
        /// Only prove it whole, by restoring it to a temporary file
        #[arg(long)]
        check: bool,
    },
    /// Move the data folder's SQLite database to an empty PostgreSQL database
    #[command(after_help = "Example:\n  tacit move --to postgres://tacit@localhost/tacit")]
    Move {
        /// The PostgreSQL database [default: that of --database-url]
        #[arg(long, value_name = "URL")]
        to: Option<String>,
    },
}

pub async fn run(command: Command, global: &GlobalArgs) -> Result<()> {
    let progress = BackupProgress::default();
    let stop = ShutdownSignal::on_signal()?;

    let look = async || progress.current_step().map(|(step, done)| (done, format!("{step}: {done}%")));
    let (contents, words) = tokio::select! {
        done = run_command(command, global, &progress, &stop) => done?,
        never = progress::show(100, look) => match never {},
    };
    global.print(&contents, || words)
}

async fn run_command(
    command: Command,
    global: &GlobalArgs,
    progress: &BackupProgress,
    stop: &ShutdownSignal,
) -> Result<(BackupContents, String)> {
    let location = global.location();
    match command {
        Command::Backup { file, replace } => {
            let MadeBackup { contents, audit_failure } =
                backup::make(&location, Actor::CommandLine, &file, replace, progress, stop).await?;
            if let Some(error) = audit_failure {
                output::note(&format!("warning: the backup is whole, but is not in the audit log: {error}"));
            }
            let words = format!(
                "Wrote {}: {}.\nIt holds answers, recruitment ids, password hashes and links that work. Only \
                 you may read the file; keep its copies as safe.\nIt does not hold tacit.toml.",
                file.display(),
                described(&contents)
            );
            Ok((contents, words))
        }
        Command::Restore { file, check } => {
            let target = if check { None } else { Some(&location) };
            let contents = backup::restore(Actor::CommandLine, &file, target, progress, stop).await?;

            let outcome = match location {
                _ if check => "Nothing was restored.".to_owned(),
                DatabaseLocation::Folder(folder) => format!("It is restored in {}.", folder.display()),
                DatabaseLocation::Postgres { .. } => "It is restored in PostgreSQL.".to_owned(),
            };
            let file = file.display();
            let made_at = output::minute(contents.header.made_at);
            let words = format!(
                "{file}, made {made_at}, is whole: {}.\n{VERIFIED_MESSAGE}\n{outcome}",
                described(&contents)
            );
            Ok((contents, words))
        }
        Command::Move { to } => {
            let ((Some(url), _) | (None, DatabaseLocation::Postgres { url })) = (to, location) else {
                return Err(Error::invalid(
                    "name the PostgreSQL database, as in --to postgres://user@host/name.",
                ));
            };
            let contents =
                backup::move_to_postgres(Actor::CommandLine, &global.data, &url, progress, stop).await?;
            let words = format!(
                "Moved {}.\n{VERIFIED_MESSAGE}\nNow set TACIT_DATABASE_URL for every server and command. The SQLite file \
                 stays in {}, where no server will start on it.",
                described(&contents),
                global.data.display()
            );
            Ok((contents, words))
        }
    }
}

const VERIFIED_MESSAGE: &str =
    "Once loaded, every table had the count and digest it should, and no reference dangled.";

fn described(contents: &BackupContents) -> String {
    let studies = match contents.rows_of("studies") {
        1 => "1 study".to_owned(),
        count => format!("{} studies", grouped(count)),
    };
    format!(
        "{studies}, {} and {}, in {} of {}",
        counted(contents.rows_of("sittings"), "sitting"),
        counted(contents.rows_of("runs"), "run"),
        counted(contents.rows(), "row"),
        counted(contents.tables.len(), "table")
    )
}
