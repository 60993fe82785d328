//! What a user can do about a problem, when how to do it depends on the front end.
//!
//! Advice that reads the same everywhere is simply part of the problem's text.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::ambiguity::{TableReading, TableSetting};

/// A job's error is stored with its remedies, so a variant about models keeps its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "remedy", rename_all = "snake_case")]
pub enum Remedy {
    // A table
    ReadTableAs(TableReading),
    FollowExample { setting: TableSetting, example: String },
    CompareInBatches,
    ChooseColumn,
    KeepMissingMarks,
    CountAsMissing { label: String },
    ExportLong,
    NameTable,
    DrawSample,

    // Importing
    NameLayout,
    ImportAsRatings,
    NameTimeZone,
    ChooseForm { forms: String },
    FollowMap,
    ListQuestions,
    ChooseNumberMeaning,
    AllowGaps,

    // Studies and workbenches
    MapOldLabels,
    CreateRuleStudy,
    LeaveOutRecordings,
    ChooseDocument { ids: String },

    // Models
    RaiseCallBudget,
    RaiseTokenBudget,
    RaiseCostBudget,
    GivePrices,
    SlowDown,
    AllowMoreTime,
    AllowLongerReplies,
    NameServedModel,
    SkipFailed { run: String },
    SkipUnfinished,

    // The installation
    DemoElsewhere,
    ReplaceBackup,
    ChooseAddress,
    CheckDatabaseUrl,
    UseFolderForSqlite,
    ChooseDataFolder,
    FindDataFolder,
    NewDataFolder,
    ShareDatabase,
    SetPublicUrl { url: String },
    CheckProxy,
}

/// In words that suit any front end. The command line has its own, which name its options.
impl fmt::Display for Remedy {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::ReadTableAs(reading) => write!(out, "It may be that {}.", reading.case),
            Self::FollowExample { example, .. } => write!(out, "Write it as in {example}"),
            Self::CompareInBatches => write!(out, "Compare them in batches."),
            Self::ChooseColumn => write!(out, "Or say which column to read."),
            Self::KeepMissingMarks => write!(out, "They can be kept as labels."),
            Self::CountAsMissing { label } => {
                write!(out, "If it means no rating, list \"{label}\" among the marks for a missing one.")
            }
            Self::ExportLong => {
                write!(out, "Export it again with a row for each answer, and give that file.")
            }
            Self::NameTable => write!(out, "Name one."),
            Self::DrawSample => {
                write!(out, "Draw a sample: give it a number of judgments, or a wanted width.")
            }
            Self::NameLayout => write!(out, "For a table of ratings, say its layout."),
            Self::ImportAsRatings => write!(
                out,
                "If the HITs asked about different items, import it as a table with a row for each rating."
            ),
            Self::NameTimeZone => write!(out, "Say which is meant, as in Asia/Kolkata or +05:30."),
            Self::ChooseForm { forms } => write!(out, "Choose one: {forms}."),
            Self::FollowMap => write!(out, "Leave the form to the map, or write a new map."),
            Self::ListQuestions => write!(out, "The map that Tacit writes lists the ids."),
            Self::ChooseNumberMeaning => write!(out, "Say whether they are labels or positions."),
            Self::AllowGaps => write!(out, "If gaps are allowed, they count as finished."),
            Self::MapOldLabels => write!(
                out,
                "Say for each what it is now, or that it is gone: in `read` for the API, or in the console's lists."
            ),
            Self::CreateRuleStudy => {
                write!(out, "To have people label rules, make a study with the form `relation-logic`.")
            }
            Self::LeaveOutRecordings => write!(out, "Make one without the recordings."),
            Self::ChooseDocument { ids } => write!(out, "Give it alone, or name one of {ids}."),
            Self::RaiseCallBudget | Self::RaiseTokenBudget | Self::RaiseCostBudget => {
                write!(out, "Raise it to go on.")
            }
            Self::GivePrices => write!(out, "List them in `tacit.toml`."),
            Self::SlowDown => write!(
                out,
                "Lower the model's `concurrency`, `requests_per_minute` or `tokens_per_minute` in `tacit.toml`."
            ),
            Self::AllowMoreTime => write!(
                out,
                "Lower the model's `concurrency` in `tacit.toml`, or allow more seconds with TACIT_MODEL_TIMEOUT."
            ),
            Self::AllowLongerReplies => write!(
                out,
                "Raise the model's `reply_tokens` in `tacit.toml` and resume, or start anew with a lower `reasoning_effort`."
            ),
            Self::NameServedModel => {
                write!(
                    out,
                    "Name a server's model in `tacit.toml`, or build Tacit with its default features."
                )
            }
            Self::SkipFailed { .. } => write!(out, "If that lasts, resume the run and skip those that fail."),
            Self::SkipUnfinished => write!(out, "Or resume, and count such pages as unreadable."),
            Self::DemoElsewhere => write!(out, "Try the demo in another data folder."),
            Self::ReplaceBackup => write!(out, "Choose another name, or have it replaced."),
            Self::ChooseAddress => write!(out, "Choose another port or host."),
            Self::CheckDatabaseUrl => write!(out, "Check the database's URL and the server."),
            Self::UseFolderForSqlite => write!(out, "For SQLite, name a data folder."),
            Self::ChooseDataFolder => write!(out, "Choose another data folder."),
            Self::FindDataFolder => write!(out, "Name the right data folder."),
            Self::NewDataFolder => {
                write!(out, "Name a new data folder, or stop the server and move this one aside.")
            }
            Self::ShareDatabase => write!(out, "Give that server the same database."),
            Self::SetPublicUrl { url } => write!(out, "Start it with the public address {url}."),
            Self::CheckProxy => write!(
                out,
                "Check that the proxy passes the whole path on, and that the server has the same public address."
            ),
        }
    }
}
