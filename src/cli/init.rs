//! `tacit init` and `tacit completions`.

use std::path::PathBuf;

use clap::CommandFactory;
use serde_json::json;
use tacit_app::studies::design::starter_kit;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::counted;
use tacit_store::{DatabaseLocation, Store};

use super::{Cli, GlobalArgs};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write an example study, with forms, prompts and analysis plans to edit
    ///
    /// Files that are there already are left alone. The example's run is stored in the database that
    /// commands use when they are run in that folder.
    #[command(after_help = "Example:\n  tacit init my-study")]
    Init {
        /// The folder to write into
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
    },
    /// Print the script that completes commands and options in a shell
    #[command(after_help = "Examples:\n  \
        tacit completions bash > ~/.local/share/bash-completion/completions/tacit\n  \
        tacit completions fish > ~/.config/fish/completions/tacit.fish")]
    #[command(display_order = 100)]
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

pub async fn run(command: Command, global: &GlobalArgs) -> Result<()> {
    match command {
        Command::Init { folder } => init(folder, global).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tacit", &mut script);
            let script = String::from_utf8_lossy(&script);
            global.print(&json!({ "script": script }), || script.to_string())
        }
    }
}

async fn init(folder: PathBuf, global: &GlobalArgs) -> Result<()> {
    if folder.is_file() {
        return Err(Error::invalid(format!("{} is a file. Name a folder, old or new.", folder.display())));
    }
    let written = starter_kit::write(&folder)?;

    let location = match global.location() {
        DatabaseLocation::Folder(data) => DatabaseLocation::Folder(folder.join(data)),
        elsewhere => elsewhere,
    };
    let store = Store::open(&location).await?;
    starter_kit::import_run(&store).await?;
    store.close().await;
    if let DatabaseLocation::Folder(data) = &location {
        starter_kit::ignore_database(data)?;
    }

    global.print(&json!({ "folder": folder, "written": written }), || {
        let files = counted(written.len(), "file");
        let outcome = if written.contains(&folder.join("README.md")) {
            format!("Wrote {files}; README.md says what each is for")
        } else {
            format!("Wrote {files}, and left those that were there as they are")
        };
        let folder = folder.display();
        let go_there = if folder.to_string() == "." { String::new() } else { format!("  cd {folder}\n") };
        format!(
            "{outcome}. Next:\n{go_there}  \
             tacit study publish study.toml\n  tacit serve"
        )
    })
}
