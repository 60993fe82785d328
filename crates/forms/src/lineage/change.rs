//! A difference between two versions that touches earlier answers, and what becomes of them.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use tacit_base::digest;
use tacit_base::text::words::where_they_differ;

use super::labels::Recoding;

/// Long enough that no two changes of the largest table share an id.
const ID_CHARS: usize = 10;
const QUOTED_CHARS: usize = 240;

/// The organiser's, by a change's id.
pub type ChangeDecisions = BTreeMap<String, RecordedDecision>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordedDecision {
    pub decision: ChangeDecision,
    /// Which new option an earlier one is, where the organiser has said. An empty code is none of them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub recoding: Recoding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeDecision {
    Keep,
    SetAside,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct VersionChange {
    pub id: String,
    /// The version that made it.
    pub version: i64,
    pub kind: ChangeKind,
    /// The measure, the items or the source that it concerns.
    pub about: String,
    pub before: String,
    pub after: String,
    /// The earlier codes that are written otherwise if the answers are kept.
    pub recoded: Recoding,
    /// Both are empty unless the options have other words.
    pub earlier_options: Vec<OfferedOption>,
    pub later_options: Vec<OfferedOption>,
    /// The earlier codes of which the organiser must say which new option they are, to keep the answers.
    pub unclear: Vec<String>,
    pub decision: Option<ChangeDecision>,
    /// Only the organiser can tell what it means, and has not said.
    pub awaits_decision: bool,
    pub outcome: ChangeOutcome,
    /// How many earlier answers it touches.
    pub answers: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct OfferedOption {
    pub code: String,
    pub label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    /// A question or its labels differ only in capitals, spacing, order or codes.
    Respelled,
    Reworded,
    /// A choice has become free text, or the like.
    OtherInput,
    /// Or a section's title, notes or headings.
    Instructions,
    QuestionRemoved,
    TextEdited,
    Renumbered,
    /// A row's answer A is now its answer B.
    SidesTraded,
    RowsDeleted,
    /// Most of the table is new.
    TableReplaced,
    Dropped,
    SourceRemoved,
    ModelAnswers,
    CheckCorrected,
    CheckWithdrawn,
    CheckRemoved,
}

/// What a change does to the earlier answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeOutcome {
    /// They are counted together with later ones.
    Pooled,
    /// They count for the items that they were given to, which are no longer asked.
    Separate,
    /// They are in no figure.
    SetAside,
}

/// Collects the changes while a study's versions are gone through.
pub(super) struct ChangeCollector<'a> {
    pub version: i64,
    pub list: Vec<VersionChange>,
    decisions: &'a ChangeDecisions,
    by_id: HashMap<String, usize>,
}

impl ChangeKind {
    /// Whether only the organiser can tell what it means, so that publishing asks.
    fn is_doubtful(self) -> bool {
        matches!(
            self,
            Self::Reworded | Self::Instructions | Self::TextEdited | Self::TableReplaced | Self::CheckRemoved
        )
    }

    pub fn takes_decision(self) -> bool {
        self.is_doubtful() || matches!(self, Self::RowsDeleted | Self::SourceRemoved | Self::QuestionRemoved)
    }

    /// With no decision, answers to different words are never pooled.
    pub fn outcome(self, decision: Option<ChangeDecision>) -> ChangeOutcome {
        use ChangeDecision::{Keep, SetAside};
        match (self, decision) {
            (
                Self::Respelled
                | Self::Renumbered
                | Self::SidesTraded
                | Self::ModelAnswers
                | Self::CheckCorrected,
                _,
            ) => ChangeOutcome::Pooled,
            (Self::OtherInput | Self::Dropped | Self::CheckWithdrawn, _) | (_, Some(SetAside)) => {
                ChangeOutcome::SetAside
            }
            (Self::Reworded | Self::TextEdited, Some(Keep)) | (Self::Instructions, _) => {
                ChangeOutcome::Pooled
            }
            (Self::Reworded | Self::TextEdited | Self::RowsDeleted, None) => ChangeOutcome::SetAside,
            (
                Self::RowsDeleted
                | Self::TableReplaced
                | Self::SourceRemoved
                | Self::QuestionRemoved
                | Self::CheckRemoved,
                _,
            ) => ChangeOutcome::Separate,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Respelled => "A question or its labels are spelled otherwise",
            Self::Reworded => "A question or its options are reworded",
            Self::OtherInput => "A question takes another kind of answer",
            Self::Instructions => "The instructions, a note or a heading are reworded",
            Self::QuestionRemoved => "A question is no longer asked",
            Self::TextEdited => "An item's text is changed",
            Self::Renumbered => "Rows have other ids",
            Self::SidesTraded => "The two answers of a row have traded places",
            Self::RowsDeleted => "Rows are gone from the table",
            Self::TableReplaced => "Most of the table is new, and earlier rows are gone",
            Self::Dropped => "Items are left out",
            Self::SourceRemoved => "A source is no longer asked about",
            Self::ModelAnswers => "A model's answers are added or changed",
            Self::CheckCorrected => "An attention check has another right answer",
            Self::CheckWithdrawn => "An attention check is now an ordinary item",
            Self::CheckRemoved => "An attention check that someone failed is gone",
        }
    }

    /// Completes "version 2 …".
    pub fn verb_phrase(self) -> &'static str {
        match self {
            Self::Respelled => "spelled a question or its labels otherwise",
            Self::Reworded => "reworded a question",
            Self::OtherInput => "changed a question's kind of answer",
            Self::Instructions => "reworded the instructions",
            Self::QuestionRemoved => "removed a question",
            Self::TextEdited => "changed an item's text",
            Self::Renumbered => "gave rows other ids",
            Self::SidesTraded => "swapped the two answers of a row",
            Self::RowsDeleted => "deleted rows",
            Self::TableReplaced => "replaced most of the table",
            Self::Dropped => "left items out",
            Self::SourceRemoved => "removed a source",
            Self::ModelAnswers => "added or changed a model's answers",
            Self::CheckCorrected => "corrected an attention check",
            Self::CheckWithdrawn => "made an attention check an ordinary item",
            Self::CheckRemoved => "removed an attention check",
        }
    }

    /// What an outcome means for a change of this kind.
    pub fn consequence(self, outcome: ChangeOutcome) -> &'static str {
        match (self, outcome) {
            (Self::Renumbered, _) => "Each answer stays with its own text.",
            (Self::SidesTraded, _) => "Each vote stays with the answer that it chose.",
            (Self::QuestionRemoved, ChangeOutcome::Separate) => {
                "Earlier answers still count, for that question."
            }
            (Self::ModelAnswers, _) => "Earlier answers are compared with the new ones.",
            (Self::CheckCorrected, _) => "Everyone is marked by the new answer.",
            (Self::CheckRemoved | Self::CheckWithdrawn, ChangeOutcome::SetAside) => {
                "It is held against nobody."
            }
            (Self::CheckRemoved, _) => "Those who failed it still have.",
            (_, ChangeOutcome::Pooled) => "Earlier answers are counted together with later ones.",
            (_, ChangeOutcome::Separate) => {
                "Earlier answers still count, for the texts that they were given to."
            }
            (_, ChangeOutcome::SetAside) => "Earlier answers leave the figures, and stay in the export.",
        }
    }

    /// When an organiser would decide so.
    pub fn reason(self, decision: ChangeDecision) -> &'static str {
        let (keep, set_aside) = match self {
            Self::TextEdited => ("It is the same text, mended.", "It is another text."),
            Self::TableReplaced => {
                ("The earlier rows belong to the study too.", "The earlier rows were a mistake.")
            }
            Self::RowsDeleted | Self::SourceRemoved | Self::QuestionRemoved => {
                ("It had enough answers.", "It does not belong in the study.")
            }
            Self::CheckRemoved => ("The check was fair.", "The check was unfair."),
            _ => ("It asks the same thing.", "It asks something else."),
        };
        if decision == ChangeDecision::Keep { keep } else { set_aside }
    }
}

impl From<ChangeDecision> for RecordedDecision {
    fn from(decision: ChangeDecision) -> Self {
        Self { decision, recoding: Recoding::new() }
    }
}

impl VersionChange {
    /// The decision that is in force, made or not. `None` if there is none to make, or it must be made.
    pub fn effective_decision(&self) -> Option<ChangeDecision> {
        let usual = if self.outcome == ChangeOutcome::SetAside {
            ChangeDecision::SetAside
        } else {
            ChangeDecision::Keep
        };
        (self.kind.takes_decision() && !self.awaits_decision).then(|| self.decision.unwrap_or(usual))
    }
}

impl<'a> ChangeCollector<'a> {
    pub fn new(decisions: &'a ChangeDecisions) -> Self {
        Self { version: 0, list: Vec::new(), decisions, by_id: HashMap::new() }
    }

    /// Gives its index. The same edit in several places is one change.
    pub fn add(&mut self, kind: ChangeKind, about: &str, before: &str, after: &str) -> usize {
        // Decisions are stored under this id, so what goes into it must stay as it is.
        let identity = serde_json::json!([self.version, kind, before, after]).to_string();
        let id = digest::sha256_hex(&identity)[..ID_CHARS].to_owned();
        if let Some(&index) = self.by_id.get(&id) {
            return index;
        }

        let decision = self.decisions.get(&id).map(|it| it.decision).filter(|_| kind.takes_decision());
        let (before, after) = match before == after {
            true => Default::default(),
            false => where_they_differ(before, after, QUOTED_CHARS),
        };
        self.by_id.insert(id.clone(), self.list.len());

        self.list.push(VersionChange {
            id,
            version: self.version,
            kind,
            about: about.to_owned(),
            before,
            after,
            recoded: Recoding::new(),
            earlier_options: Vec::new(),
            later_options: Vec::new(),
            unclear: Vec::new(),
            decision,
            awaits_decision: kind.is_doubtful() && decision.is_none(),
            outcome: kind.outcome(decision),
            answers: 0,
        });
        self.list.len() - 1
    }

    pub fn stated_recoding(&self, index: usize) -> Recoding {
        self.decisions.get(&self.list[index].id).map(|it| it.recoding.clone()).unwrap_or_default()
    }
}
