//! `tacit annotation`.

mod adjudicating;
mod readable;
mod settings;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::json;

use super::{Global, output};
use crate::accounts::{self, Actor};
use crate::adjudication::pseudonym;
use crate::annotation::progress::Progress;
use crate::annotation::{self, Study, cohort, documents, judging};
use crate::error::{Error, Result};
use crate::report;
use crate::store::Store;
use crate::tabular::{self, Read};
use crate::words::counted;
use crate::workbench::sources::Start;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Have a cohort annotate relationships, with a model's help and without
    #[command(subcommand)]
    Annotation(Step),
}

#[derive(clap::Subcommand)]
pub enum Step {
    /// Make an annotation study
    #[command(
        after_help = "Example: tacit annotation create novels --per-document 2 --contact lab@example.org"
    )]
    Create {
        study: String,
        /// A stored rule base, as NAME or NAME@2. It is fixed for the study
        #[arg(long, default_value = "built-in")]
        rules: String,
        #[command(flatten)]
        options: settings::Options,
    },
    /// Change a study's wording or design
    #[command(after_help = "Example: tacit annotation set novels --consent consent.md --questionnaire")]
    Set {
        study: String,
        #[command(flatten)]
        options: settings::Options,
    },
    /// List the annotation studies
    #[command(after_help = "Example: tacit annotation list")]
    List,
    /// Add documents from files, or those of a run with its model's proposals
    #[command(after_help = "Example: tacit annotation add novels chapters/*.txt --genre novel")]
    Add {
        study: String,
        /// A text, a table with columns id, text and genre, or graphs as JSON
        #[arg(required_unless_present = "run")]
        files: Vec<PathBuf>,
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
    #[command(after_help = "Example: tacit annotation document novels emma --genre novel")]
    Document {
        study: String,
        document: String,
        #[arg(long, required_unless_present = "remove")]
        genre: Option<String>,
        #[arg(long, conflicts_with = "genre")]
        remove: bool,
    },
    /// Add annotators, and print everyone's personal link as CSV
    #[command(after_help = "Example: tacit annotation invite novels people.csv > links.csv")]
    Invite {
        study: String,
        /// Emails or other ids: one on each line, or a column of a table
        file: Option<PathBuf>,
        /// One person; repeat for more
        #[arg(long = "id", value_name = "ID")]
        ids: Vec<String>,
    },
    /// Give out the tasks that are still to be given
    #[command(after_help = "Example: tacit annotation assign novels")]
    Assign {
        study: String,
    },
    /// Show how far each document and each annotator has come
    #[command(after_help = "Example: tacit annotation status novels")]
    Status {
        study: String,
    },
    /// Let an annotator go on with a document that they handed in
    #[command(after_help = "Example: tacit annotation reopen novels A2 emma")]
    Reopen {
        study: String,
        annotator: String,
        document: String,
    },
    /// Give an annotator a new link, and stop the old one
    #[command(after_help = "Example: tacit annotation renew novels A2")]
    Renew {
        study: String,
        annotator: String,
    },
    /// End an annotator's part: what they handed in stays, and their unfinished work is deleted
    #[command(after_help = "Example: tacit annotation remove novels A2")]
    Remove {
        study: String,
        annotator: String,
        /// Also delete what they handed in, and their id
        #[arg(long)]
        erase: bool,
    },
    /// Take no more work
    #[command(after_help = "Example: tacit annotation close novels")]
    Close {
        study: String,
    },
    /// Open a closed study again
    #[command(after_help = "Example: tacit annotation resume novels")]
    Resume {
        study: String,
    },
    /// Delete a study with its documents and annotators. One that holds work must be closed first
    #[command(after_help = "Example: tacit annotation delete novels")]
    Delete {
        study: String,
    },
    Adjudicate(adjudicating::Arguments),
    /// Print the gold graphs as JSON, which `tacit score` reads
    #[command(after_help = "Example: tacit annotation export novels > gold.json")]
    Export {
        study: String,
        /// What this annotator handed in, instead
        #[arg(long)]
        annotator: Option<String>,
    },
    /// Report agreement, and recall and time by genre and condition
    #[command(after_help = "Example: tacit annotation report novels --out novels-tables")]
    Report {
        study: String,
        /// Write every table here, as CSV and LaTeX
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
}

/// A study that a command works on.
struct Open<'a> {
    store: Store,
    study: Study,
    global: &'a Global,
}

pub async fn run(Command::Annotation(step): Command, global: &Global) -> Result<()> {
    let open = async |name: String| {
        let store = global.existing_store().await?;
        let study = store.read().await?.annotation_study_named(&name).await?;
        Ok::<_, Error>(Open { store, study, global })
    };
    match step {
        Step::Create { study, rules, options } => settings::create(&study, &rules, options, global).await,
        Step::Set { study, options } => settings::set(open(study).await?, options).await,
        Step::List => {
            let studies = global.existing_store().await?.read().await?.annotation_studies().await?;
            global.print(&studies, || readable::studies(&studies))
        }
        Step::Add { study, files, run, genre, column } => {
            open(study).await?.add(&files, run.as_deref(), genre.as_deref(), column.as_deref()).await
        }
        Step::Document { study, document, genre, .. } => {
            open(study).await?.change_document(&document, genre).await
        }
        Step::Invite { study, file, ids } => open(study).await?.invite(file.as_deref(), &ids).await,
        Step::Assign { study } => {
            let open = open(study).await?;
            let assigned = cohort::assign(&open.store, &open.study).await?;
            open.audit(&format!("assigned {}", counted(assigned.tasks, "task"))).await?;
            global.print(&assigned, || assigned.news())
        }
        Step::Status { study } => {
            let Open { store, study, .. } = open(study).await?;
            let progress = Progress::of(&store, &study, true).await?;
            global.print(&progress, || readable::progress(&progress))
        }
        Step::Reopen { study, annotator, document } => {
            let open = open(study).await?;
            let ((annotator, who), document) =
                (open.annotator(&annotator).await?, open.document(&document).await?);
            cohort::reopen(&open.store, &annotator, document.id).await?;
            open.done(&format!("reopened a task of {who}")).await
        }
        Step::Renew { study, annotator } => {
            let open = open(study).await?;
            let (annotator, who) = open.annotator(&annotator).await?;
            let link = global.site(None)?.annotator_link(&cohort::renew_link(&open.store, &annotator).await?);
            open.audit(&format!("gave {who} a new link")).await?;
            global.print(&json!({ "annotator": who, "link": link }), || link.clone())
        }
        Step::Remove { study, annotator, erase } => {
            let open = open(study).await?;
            let (annotator, who) = open.annotator(&annotator).await?;
            cohort::remove(&open.store, &annotator, erase, Timestamp::now()).await?;
            open.done(&format!("{} {who}", if erase { "erased" } else { "removed" })).await
        }
        Step::Close { study } => open(study).await?.close_at(Some(Timestamp::now()), "closed it").await,
        Step::Resume { study } => open(study).await?.close_at(None, "opened it again").await,
        Step::Delete { study } => {
            let open = open(study).await?;
            annotation::delete(&open.store, &open.study).await?;
            open.done("deleted it").await
        }
        Step::Adjudicate(arguments) => {
            adjudicating::run(open(arguments.study.clone()).await?, arguments).await
        }
        Step::Export { study, annotator } => open(study).await?.export(annotator.as_deref()).await,
        Step::Report { study, out } => open(study).await?.report(out.as_deref()).await,
    }
}

impl Open<'_> {
    async fn add(
        &self,
        files: &[PathBuf],
        run: Option<&str>,
        genre: Option<&str>,
        column: Option<&str>,
    ) -> Result<()> {
        let mut starts = Vec::new();
        for file in files {
            starts.extend(noted(Start::all_of_file(
                &file.display().to_string(),
                &tabular::read_file(file)?,
                column,
            )?));
        }
        if let Some(run) = run {
            starts.extend(noted(documents::of_run(&self.store, run).await?));
        }
        let added = documents::add(&self.store, &self.study, starts, genre).await?;
        self.audit("added documents").await?;
        self.global.print(&added, || added.news())
    }

    /// Without a genre, removes it.
    async fn change_document(&self, name: &str, genre: Option<String>) -> Result<()> {
        let document = self.document(name).await?;
        let action = match genre {
            Some(genre) => {
                documents::set_genre(&self.store, &document, &genre).await.map(|()| "changed the genre of")
            }
            None => documents::remove(&self.store, &self.study, &document).await.map(|()| "removed"),
        };
        self.done(&format!("{} \"{name}\"", action?)).await
    }

    async fn invite(&self, file: Option<&Path>, ids: &[String]) -> Result<()> {
        let Self { store, study, global } = self;
        let mut added = 0;
        if let Some(file) = file {
            let invited =
                cohort::invite(store, study, &file.display().to_string(), &tabular::read_file(file)?).await?;
            added += noted(Read { value: invited.added, notes: invited.notes });
        }
        added += cohort::invite_typed(store, study, ids.iter().map(String::as_str)).await?.added;
        let (site, added) = (global.site(None)?, counted(added, "annotator"));
        let links = cohort::links(store, study, |token| site.annotator_link(token)).await?;
        self.audit(&format!("added {added} and listed the links")).await?;
        output::note(&format!("Added {added}."));
        if global.json { output::json(&links) } else { output::bytes(&cohort::links_csv(&links)?) }
    }

    async fn close_at(&self, at: Option<Timestamp>, action: &str) -> Result<()> {
        annotation::change(&self.store, self.study.id, |study| study.closed_at = at).await?;
        self.done(action).await
    }

    async fn export(&self, annotator: Option<&str>) -> Result<()> {
        output::json(&match annotator {
            Some(name) => {
                judging::graphs(&self.store, &self.study, self.annotator(name).await?.0.number).await?
            }
            None => noted(judging::gold(&self.store, &self.study).await?),
        })
    }

    async fn report(&self, folder: Option<&Path>) -> Result<()> {
        let results = judging::results(&self.store, &self.study).await?;
        self.global.print(&results, || report::annotation::summary(&results))?;
        if let Some(folder) = folder {
            let written = output::files(folder, &report::annotation::files(&results)?)?;
            output::note(&format!("Wrote {} in {}.", counted(written.len(), "file"), folder.display()));
        }
        Ok(())
    }

    /// With their pseudonym.
    async fn annotator(&self, name: &str) -> Result<(annotation::Annotator, String)> {
        let annotator = cohort::named(&mut self.store.read().await?, &self.study, name).await?;
        let pseudonym = pseudonym(annotator.number);
        Ok((annotator, pseudonym))
    }

    async fn document(&self, name: &str) -> Result<annotation::Document> {
        documents::named(&mut self.store.read().await?, &self.study, name).await
    }

    async fn audit(&self, action: &str) -> Result<()> {
        let action = annotation::audited(&self.study, action);
        accounts::audit(&self.store, Actor::CommandLine, None, &action, Timestamp::now()).await
    }

    async fn done(&self, action: &str) -> Result<()> {
        self.audit(action).await?;
        let name = &self.study.name;
        self.global.print(&json!({ "study": name, "done": action }), || format!("{name}: {action}."))
    }
}

fn noted<T>(Read { value, notes }: Read<T>) -> T {
    notes.iter().for_each(|note| output::note(note));
    value
}
