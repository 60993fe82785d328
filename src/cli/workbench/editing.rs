//! The commands that add an entry to a workbench's log.

use jiff::Timestamp;
use tacit_app::workbench;
use tacit_base::error::{Error, Result};
use tacit_base::secret;
use tacit_base::text::words::counted;
use tacit_items::curation::{CurationDecision, EditorView, LogAction};
use tacit_items::graph::Span;
use tacit_store::Store;

use super::readable::EditEffect;
use super::{RelationArgs, named};
use crate::cli::GlobalArgs;

#[derive(clap::Subcommand)]
pub enum EditCommand {
    /// Accept characters, with their mentions
    #[command(after_help = "Example:\n  tacit workbench accept demo Ada \"Jory Pask\"")]
    Accept(CharacterArgs),
    /// Reject names that are not characters
    #[command(after_help = "Example:\n  tacit workbench dismiss demo Marigold")]
    Dismiss(CharacterArgs),
    /// Add a character, or another name for one, wherever the text has it
    #[command(after_help = "Example:\n  tacit workbench add demo \"the schoolmaster\" --to Martin")]
    Add {
        /// The workbench's name
        workbench: String,
        /// A name that the text uses
        name: String,
        /// The character whose name it is
        #[arg(long, value_name = "CHARACTER")]
        to: Option<String>,
    },
    /// Make one character of several
    #[command(after_help = "Example:\n  tacit workbench merge demo Nell --into \"Eleanor Quill\"")]
    Merge {
        #[command(flatten)]
        merged: CharacterArgs,
        /// The character that they become
        #[arg(long, value_name = "CHARACTER")]
        into: String,
    },
    /// Give some of a character's mentions or names to someone else
    #[command(
        after_help = "Example:\n  tacit workbench split demo \"Tobias Wren\" --into \"Young Tobias\" --mentions 2,3,4"
    )]
    Split {
        /// The workbench's name
        workbench: String,
        /// The character that loses the names
        character: String,
        /// A new name, or another character
        #[arg(long, value_name = "NAME")]
        into: String,
        /// Counted from 1, in the order of the text
        #[arg(long, value_delimiter = ',', value_name = "NUMBERS")]
        mentions: Vec<usize>,
        /// A name that goes too, with all that is said under it; may be repeated
        #[arg(long = "alias", value_name = "NAME")]
        aliases: Vec<String>,
    },
    /// Confirm or add a relation
    #[command(after_help = "Example:\n  tacit workbench confirm demo \"Captain Harrow\" godfather Ada")]
    Confirm(RelationArgs),
    /// Reject a relation, so that neither a model nor a rule brings it back
    #[command(after_help = "Example:\n  tacit workbench reject demo \"Captain Harrow\" father Ada")]
    Reject(RelationArgs),
    /// Take back a confirmation or a rejection
    #[command(after_help = "Example:\n  tacit workbench retract demo \"Captain Harrow\" godfather Ada")]
    Retract(RelationArgs),
    /// Take any decision, given as the JSON that `log --json` shows
    #[command(after_help = r#"Example:
  tacit workbench decide demo '{"kind": "rename", "character": "Ada", "name": "Ada Quill"}'"#)]
    Decide {
        /// The workbench's name
        workbench: String,
        /// What is decided
        decision: String,
    },
    /// Undo the latest decision
    #[command(after_help = "Example:\n  tacit workbench undo demo")]
    Undo {
        /// The workbench's name
        workbench: String,
    },
    /// Redo the decision that was undone last
    #[command(after_help = "Example:\n  tacit workbench redo demo")]
    Redo {
        /// The workbench's name
        workbench: String,
    },
}

#[derive(clap::Args)]
pub struct CharacterArgs {
    /// The workbench's name
    workbench: String,
    /// Their names
    #[arg(required = true)]
    characters: Vec<String>,
}

impl EditCommand {
    pub async fn run(self, store: &Store, global: &GlobalArgs) -> Result<()> {
        let id = named(store, self.workbench()).await?.id;
        let before = workbench::open(store, id).await?;
        let edit = workbench::WorkbenchEdit {
            key: &secret::token()?,
            action: self.action(before.view())?,
            author: None,
        };
        let (after, number) = workbench::edit(store, id, edit, Timestamp::now()).await?;
        let effect = EditEffect::between(&before, &after, number);
        global.print(&effect, || effect.to_string())
    }

    fn workbench(&self) -> &str {
        match self {
            Self::Accept(it) | Self::Dismiss(it) | Self::Merge { merged: it, .. } => &it.workbench,
            Self::Confirm(it) | Self::Reject(it) | Self::Retract(it) => &it.workbench,
            Self::Add { workbench, .. }
            | Self::Split { workbench, .. }
            | Self::Decide { workbench, .. }
            | Self::Undo { workbench }
            | Self::Redo { workbench } => workbench,
        }
    }

    fn action(self, view: &EditorView) -> Result<LogAction> {
        let judge = |retract, reject, confirm| CurationDecision::Judge {
            retract,
            reject,
            confirm,
            evidence: None,
            backing: vec![],
        };
        let nothing_to = |verb| Error::invalid(format!("there is nothing to {verb}."));
        Ok(LogAction::Decide(match self {
            Self::Accept(CharacterArgs { characters, .. }) => CurationDecision::Accept { characters },
            Self::Dismiss(CharacterArgs { characters, .. }) => CurationDecision::Reject { characters },
            Self::Add { name, to, .. } => CurationDecision::Add { name, character: to, mentions: vec![] },
            Self::Merge { merged, into } => CurationDecision::Merge { characters: merged.characters, into },
            Self::Split { character, into, mentions, aliases, .. } => {
                let mentions = mentions.into_iter().map(|number| mention(view, &character, number));
                let mentions = mentions.collect::<Result<_>>()?;
                CurationDecision::Split {
                    character,
                    into,
                    mentions,
                    aliases,
                    relations: vec![],
                    rest: None,
                    backing: vec![],
                }
            }
            Self::Confirm(relation) => judge(vec![], vec![], vec![relation.claim()]),
            Self::Reject(relation) => judge(vec![], vec![relation.claim()], vec![]),
            Self::Retract(relation) => judge(vec![relation.claim()], vec![], vec![]),
            Self::Decide { decision, .. } => serde_json::from_str(&decision)
                .map_err(|error| Error::invalid(format!("the decision cannot be read: {error}.")))?,
            Self::Undo { .. } => {
                let entry = view.outline.undo.as_ref().ok_or_else(|| nothing_to("undo"))?;
                return Ok(LogAction::Undo(entry.number));
            }
            Self::Redo { .. } => {
                let entry = view.outline.redo.as_ref().ok_or_else(|| nothing_to("redo"))?;
                return Ok(LogAction::Redo(entry.number));
            }
        }))
    }
}

fn mention(view: &EditorView, name: &str, number: usize) -> Result<Span> {
    let is_meant = |other: &String| other.to_lowercase() == name.to_lowercase();
    let character = view.characters.values().find(|it| it.aliases.iter().chain([&it.name]).any(is_meant));
    let character =
        character.ok_or_else(|| Error::invalid(format!("there is no character called {name:.60}.")))?;
    let found = number.checked_sub(1).and_then(|index| character.mentions.get(index));
    found.map(|&(start, end, _)| Span { start, end }).ok_or_else(|| {
        Error::invalid(format!(
            "{name} has {}, and none numbered {number}.",
            counted(character.mentions.len(), "mention")
        ))
    })
}
