//! `tacit annotation`.

mod adjudicating;
mod readable;
mod session;
mod settings;

use std::path::PathBuf;

use tacit_app::accounts::Actor;
use tacit_app::workbench::annotation;
use tacit_base::error::Result;
use tacit_files::tabular::WithNotes;

use self::session::AnnotationSession;
use super::erasing::Confirmation;
use super::{GlobalArgs, output};

const ACTOR: Actor<'static> = Actor::CommandLine;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Have a cohort annotate relationships, with a model's help and without
    #[command(subcommand)]
    Annotation(AnnotationCommand),
}

#[derive(clap::Subcommand)]
pub enum AnnotationCommand {
    /// Make an annotation study
    #[command(
        after_help = "Example:\n  tacit annotation create novels --per-document 2 --contact lab@example.org"
    )]
    Create {
        /// The study's name
        study: String,
        /// A stored rule base, as NAME or NAME@2. It is fixed for the study
        #[arg(long, default_value = "built-in")]
        rules: String,
        #[command(flatten)]
        options: settings::AnnotationSettingsArgs,
    },
    /// Change a study's wording or design
    #[command(after_help = "Example:\n  tacit annotation set novels --consent consent.md --questionnaire")]
    Set {
        /// The study's name
        study: String,
        #[command(flatten)]
        options: settings::AnnotationSettingsArgs,
    },
    /// List the annotation studies
    #[command(after_help = "Example:\n  tacit annotation list")]
    List,
    /// Add documents from files, or those of a run with its model's proposals
    #[command(after_help = "Example:\n  tacit annotation add novels chapters/*.txt --genre novel")]
    Add {
        /// The study's name
        study: String,
        /// A text, a table with columns id, text and genre, or graphs as JSON
        #[arg(required_unless_present = "run")]
        files: Vec<PathBuf>,
        /// Take a relationship run's texts, and its graphs as proposals
        #[arg(long)]
        run: Option<String>,
        /// For the documents that state none
        #[arg(long)]
        genre: Option<String>,
        /// The heading of the texts in a table
        #[arg(long)]
        column: Option<String>,
    },
    /// Change a document's genre, or remove one that nobody has begun
    #[command(after_help = "Example:\n  tacit annotation document novels emma --genre novel")]
    Document {
        /// The study's name
        study: String,
        /// The document's id
        document: String,
        /// Such as novel or biography
        #[arg(long, required_unless_present = "remove")]
        genre: Option<String>,
        /// Take it out of the study
        #[arg(long, conflicts_with = "genre")]
        remove: bool,
    },
    /// Add annotators, and print everyone's personal link as CSV
    #[command(after_help = "Example:\n  tacit annotation invite novels people.csv > links.csv")]
    Invite {
        /// The study's name
        study: String,
        /// Emails or other ids: one on each line, or a column of a table
        file: Option<PathBuf>,
        /// One person; repeat for more
        #[arg(long = "id", value_name = "ID")]
        ids: Vec<String>,
    },
    /// Give out the tasks that are still to be given
    #[command(after_help = "Example:\n  tacit annotation assign novels")]
    Assign {
        /// The study's name
        study: String,
    },
    /// Show how far each document and each annotator has come
    #[command(after_help = "Example:\n  tacit annotation status novels")]
    Status {
        /// The study's name
        study: String,
    },
    /// Let an annotator go on with a document that they handed in
    #[command(after_help = "Example:\n  tacit annotation reopen novels A2 emma")]
    Reopen {
        /// The study's name
        study: String,
        /// A pseudonym, such as A2
        annotator: String,
        /// The document's id
        document: String,
    },
    /// Give an annotator a new link, and stop the old one
    #[command(after_help = "Example:\n  tacit annotation renew novels A2")]
    Renew {
        /// The study's name
        study: String,
        /// A pseudonym, such as A2
        annotator: String,
    },
    /// End an annotator's part: what they handed in stays, and their unfinished work is deleted
    #[command(after_help = "Example:\n  tacit annotation remove novels A2")]
    Remove {
        /// The study's name
        study: String,
        /// A pseudonym, such as A2
        annotator: String,
        /// Also delete what they handed in, and their id
        #[arg(long)]
        erase: bool,
    },
    /// Take no more work
    #[command(after_help = "Example:\n  tacit annotation close novels")]
    Close {
        /// The study's name
        study: String,
    },
    /// Open a closed study again
    #[command(after_help = "Example:\n  tacit annotation resume novels")]
    Resume {
        /// The study's name
        study: String,
    },
    /// Delete the annotators' emails or other ids, once the study is closed and everyone is paid
    #[command(after_help = "Example:\n  tacit annotation purge-ids novels --yes")]
    PurgeIds {
        /// The study's name
        study: String,
        #[command(flatten)]
        confirmation: Confirmation,
    },
    /// Delete a study with its documents and annotators. One that holds work must be closed first
    #[command(after_help = "Example:\n  tacit annotation delete novels")]
    Delete {
        /// The study's name
        study: String,
    },
    Adjudicate(adjudicating::Arguments),
    /// Print the gold graphs as JSON, which `tacit score` reads
    #[command(after_help = "Example:\n  tacit annotation export novels > gold.json")]
    Export {
        /// The study's name
        study: String,
        /// What this annotator handed in, instead
        #[arg(long)]
        annotator: Option<String>,
    },
    /// Report agreement, and recall and time by genre and condition
    #[command(after_help = "Example:\n  tacit annotation report novels --out novels-tables")]
    Report {
        /// The study's name
        study: String,
        /// Write every table here, as CSV and LaTeX
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
}

pub async fn run(Command::Annotation(command): Command, global: &GlobalArgs) -> Result<()> {
    let open = async |name: String| AnnotationSession::open(&name, global).await;
    match command {
        AnnotationCommand::Create { study, rules, options } => {
            settings::create(&study, &rules, options, global).await
        }
        AnnotationCommand::Set { study, options } => settings::set(open(study).await?, options).await,
        AnnotationCommand::List => {
            let studies = annotation::list(&global.existing_store().await?, ACTOR).await?;
            global.print(&studies, || readable::studies(&studies))
        }
        AnnotationCommand::Add { study, files, run, genre, column } => {
            open(study).await?.add(&files, run.as_deref(), genre.as_deref(), column.as_deref()).await
        }
        AnnotationCommand::Document { study, document, genre, .. } => {
            open(study).await?.change_document(&document, genre).await
        }
        AnnotationCommand::Invite { study, file, ids } => {
            open(study).await?.invite(file.as_deref(), &ids).await
        }
        AnnotationCommand::Assign { study } => open(study).await?.assign().await,
        AnnotationCommand::Status { study } => open(study).await?.status().await,
        AnnotationCommand::Reopen { study, annotator, document } => {
            open(study).await?.reopen(&annotator, &document).await
        }
        AnnotationCommand::Renew { study, annotator } => open(study).await?.renew(&annotator).await,
        AnnotationCommand::Remove { study, annotator, erase } => {
            open(study).await?.remove(&annotator, erase).await
        }
        AnnotationCommand::Close { study } => open(study).await?.set_closed(true).await,
        AnnotationCommand::Resume { study } => open(study).await?.set_closed(false).await,
        AnnotationCommand::PurgeIds { study, confirmation } => {
            open(study).await?.purge_ids(&confirmation).await
        }
        AnnotationCommand::Delete { study } => open(study).await?.delete().await,
        AnnotationCommand::Adjudicate(arguments) => {
            adjudicating::run(open(arguments.study.clone()).await?, arguments).await
        }
        AnnotationCommand::Export { study, annotator } => {
            open(study).await?.export(annotator.as_deref()).await
        }
        AnnotationCommand::Report { study, out } => open(study).await?.report(out.as_deref()).await,
    }
}

fn noted<T>(WithNotes { value, notes }: WithNotes<T>) -> T {
    output::notes(&notes);
    value
}
