//! The commands that delete for good: a study, a run, a participant, a study's ids, and the traces of these.

use jiff::Timestamp;
use serde_json::{Value, json};
use tacit_app::accounts::Actor;
use tacit_app::pipelines;
use tacit_app::studies::design::catalogue;
use tacit_app::studies::erasure::{deleting, erasing};
use tacit_base::error::{Error, Result};
use tacit_base::text::words::{counted, listed};
use tacit_store::{DatabaseLocation, DeletionTraces, Store};

use super::{GlobalArgs, output};

#[derive(clap::Args)]
pub struct Confirmation {
    /// Do not ask first. It cannot be undone
    #[arg(long)]
    yes: bool,
}

#[derive(clap::Subcommand)]
pub enum StudyCommand {
    /// Delete every recruitment id and invitation of a closed study, once everyone is paid
    #[command(after_help = "Example:\n  tacit study purge-ids first --yes")]
    PurgeIds {
        /// The study's name
        name: String,
        #[command(flatten)]
        confirmation: Confirmation,
    },
    /// Delete a study that is not open, with its answers and all that only it uses. Its runs stay
    #[command(after_help = "Example:\n  tacit study delete first --yes")]
    Delete {
        /// The study's name
        name: String,
        #[command(flatten)]
        confirmation: Confirmation,
    },
}

#[derive(clap::Args)]
pub struct RunArguments {
    /// The run's name
    name: String,
    /// Also delete an unfinished run's cached replies. A finished run's always go
    #[arg(long)]
    forget_replies: bool,
    #[command(flatten)]
    confirmation: Confirmation,
}

impl Confirmation {
    /// `consequences` are whole sentences.
    pub fn ask(&self, consequences: &str) -> Result<()> {
        if self.yes {
            return Ok(());
        }
        output::note(&format!("{consequences}\nThis cannot be undone."));
        match output::ask("Go ahead? [y/N]")?.as_deref() {
            Some("y" | "yes") => Ok(()),
            Some(_) => Err(Error::invalid("nothing was deleted.")),
            None => Err(Error::invalid("nothing was deleted. To go ahead, add --yes.")),
        }
    }
}

impl StudyCommand {
    pub async fn run(self, store: &Store, global: &GlobalArgs) -> Result<()> {
        match self {
            Self::PurgeIds { name, confirmation } => purge_ids(store, global, &name, &confirmation).await,
            Self::Delete { name, confirmation } => delete_study(store, global, &name, &confirmation).await,
        }
    }
}

async fn delete_study(
    store: &Store,
    global: &GlobalArgs,
    name: &str,
    confirmation: &Confirmation,
) -> Result<()> {
    let study = catalogue::named(store, name).await?;
    let contents = deleting::preview(store, Actor::CommandLine, &study, Timestamp::now()).await?;
    confirmation.ask(&format!("This deletes the study {name}, with {}.", contents.in_words()))?;

    let (contents, traces) = deleting::delete(store, Actor::CommandLine, &study, Timestamp::now()).await?;
    let runs = contents.unused_runs.iter();
    let runs: String = runs
        .map(|run| format!("No study uses the run {run} now. To delete it too: tacit run delete {run}\n"))
        .collect();
    let mut value = json!(contents);
    value["deleted"] = json!(name);
    report(
        global,
        value,
        &traces,
        &format!("Deleted the study {name}, with {}.\n{runs}", contents.in_words()),
    )
}

async fn purge_ids(
    store: &Store,
    global: &GlobalArgs,
    name: &str,
    confirmation: &Confirmation,
) -> Result<()> {
    let study = catalogue::named(store, name).await?;
    let held = erasing::held_ids(store, Actor::CommandLine, &study, Timestamp::now()).await?;
    confirmation.ask(&format!(
        "This deletes {} of {name}. The payment lists will name nobody, so pay everyone first.",
        held.in_words()
    ))?;

    let purged = erasing::purge_ids(store, Actor::CommandLine, &study, Timestamp::now()).await?;
    report(global, json!(purged), &purged.traces, &purged.summary_message())
}

pub async fn erase_participant(
    store: &Store,
    global: &GlobalArgs,
    study: &str,
    name: &str,
    confirmation: &Confirmation,
) -> Result<()> {
    let study = catalogue::named(store, study).await?;
    let person = erasing::person(store, Actor::CommandLine, &study, name).await?;
    let id = person.recruitment_id.as_ref().map(|id| format!(" ({id})")).unwrap_or_default();
    let pay = if person.approved { " They leave the approval list, so pay them first." } else { "" };
    confirmation
        .ask(&format!("This erases {}{id}, with all that the study holds of them.{pay}", person.label()))?;

    let confirmed = person.participant.as_deref().unwrap_or(name);
    let (person, traces) =
        erasing::erase(store, Actor::CommandLine, &study, confirmed, Timestamp::now()).await?;
    let (studies, annotation_studies) = match &person.recruitment_id {
        Some(id) => erasing::studies_with_id(store, Actor::CommandLine, id).await?,
        None => Default::default(),
    };

    let mut news = format!("Erased {}.", person.label());
    let annotated = annotation_studies.iter().map(|name| format!("the annotation study {name}"));
    let elsewhere: Vec<String> =
        studies.iter().map(|name| format!("the study {name}")).chain(annotated).collect();
    if !elsewhere.is_empty() {
        news += &format!(" The same id is still in {}.", listed(elsewhere));
    }
    let value = json!({
        "erased": person.participant,
        "invitations": person.invitations,
        "other_studies": studies,
        "annotation_studies": annotation_studies,
    });
    report(global, value, &traces, &news)
}

pub async fn delete_run(arguments: RunArguments, global: &GlobalArgs) -> Result<()> {
    let RunArguments { name, forget_replies, confirmation } = arguments;
    let store = &global.existing_store().await?;
    let run = pipelines::deletable(store, &name).await?;
    // With its replies in the cache, nothing is lost that was paid for.
    let keeps_replies = !run.finished && !forget_replies;
    if !keeps_replies {
        let texts = counted(run.contexts, run.kind.unit());
        let calls = counted(run.calls, "model call");
        confirmation
            .ask(&format!("This deletes the run {name}, with {texts} and the replies to {calls}."))?;
    }

    let traces = pipelines::delete(store, Actor::CommandLine, &run, forget_replies, Timestamp::now()).await?;
    let cache = if keeps_replies { " Its replies stay in the cache." } else { "" };
    report(global, json!({ "deleted": name }), &traces, &format!("Deleted the run \"{name}\".{cache}"))
}

pub async fn vacuum(global: &GlobalArgs) -> Result<()> {
    if let DatabaseLocation::Postgres { .. } = global.location() {
        return Err(Error::invalid(
            "this is for SQLite. On PostgreSQL, have its administrator run VACUUM FULL at a quiet time.",
        ));
    }
    match global.existing_store().await?.vacuum().await.warning() {
        Some(warning) => Err(Error::invalid(warning)),
        None => global.print(&json!({ "vacuumed": true }), || {
            "Rewrote the database's file. It holds nothing that was deleted.".to_owned()
        }),
    }
}

/// Prints how a deletion went. It stands even if it has left traces.
pub fn report(global: &GlobalArgs, mut value: Value, traces: &DeletionTraces, news: &str) -> Result<()> {
    value["warning"] = json!(traces);
    global.print(&value, || news.to_owned())?;
    if let Some(warning) = traces.warning() {
        output::note(&format!("warning: {warning}"));
    }
    Ok(())
}
