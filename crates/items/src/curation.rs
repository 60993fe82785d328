//! A person's decisions about a character graph, and what they make of a model's proposals.
//!
//! A [`Curation`] is a document and a log that only grows. The log holds readings (what a model
//! proposed), decisions, and the undoing and redoing of decisions. All else is computed from it.

mod capitals;
mod characters;
mod completion;
mod decision;
mod document;
mod effect;
mod evidence;
mod export;
mod limits;
mod merged_relations;
mod proposed_graph;
mod reasoned_graph;
mod relation_details;
mod state;
#[cfg(test)]
mod tests;
mod view;
mod view_diff;
mod vocabulary;

use std::sync::Arc;

pub use capitals::names_by_capitals;
pub use decision::CurationDecision;
pub use document::CurationDocument;
pub use effect::RuleEffect;
use jiff::Timestamp;
pub use limits::MAX_NAME_CHARS;
pub use merged_relations::{ConflictLevel, MergedRelation};
pub use proposed_graph::ProposedGraph;
pub use reasoned_graph::{RelationScope, RelationStanding};
pub use relation_details::RelationDetails;
use serde::{Deserialize, Serialize};
use tacit_base::id::RuleVersionId;
use tacit_reasoner::Rules;
pub use view::EditorView;
pub use view_diff::ViewDiff;
pub use vocabulary::{CurationVocabulary, RelationLink};

use self::limits::MAX_ENTRIES;
use self::state::CurationState;

/// The version of a stored entry's JSON.
pub const FORMAT: u32 = 1;

/// Why a decision cannot be taken, in words for the person who tried.
type DecisionError = String;

#[derive(Clone)]
pub struct Curation {
    pub document: Arc<CurationDocument>,
    pub mode: CurationMode,
    /// The version of the rule base that it began with, if not the built-in one.
    first_rules: Option<RuleVersionId>,
    /// An entry's number is its place here, counted from 1.
    log: Vec<Arc<LogEntry>>,
    /// The numbers of the decisions in force, and of those that can be redone. The next is last.
    done: Vec<usize>,
    undone: Vec<usize>,
    state: CurationState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CurationMode {
    Assisted,
    /// No proposals, no inferences and no conflicts.
    Manual,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogEntry {
    pub at: Timestamp,
    /// The name of the account that made it, if one did.
    pub author: Option<String>,
    /// In the names and rules of its time.
    pub summary: String,
    pub action: LogAction,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LogAction {
    /// Replaces whatever was proposed before and nobody has decided on. It cannot be undone.
    Read(ProposedGraph),
    Decide(CurationDecision),
    /// With the decision's number, so that a page cannot undo one that it has not shown.
    Undo(usize),
    Redo(usize),
}

impl Curation {
    pub fn new(document: Arc<CurationDocument>, mode: CurationMode, rules: Option<RuleVersionId>) -> Self {
        Self {
            document,
            mode,
            first_rules: rules,
            log: Vec::new(),
            done: Vec::new(),
            undone: Vec::new(),
            state: CurationState::default(),
        }
    }

    /// How many entries the log has.
    pub fn revision(&self) -> usize {
        self.log.len()
    }

    /// The version of the rule base in force, if not the built-in one.
    pub fn rules(&self) -> Option<RuleVersionId> {
        self.state.rules.unwrap_or(self.first_rules)
    }

    /// Each entry with its number, and whether it stands undone.
    pub fn log(&self) -> impl DoubleEndedIterator<Item = (usize, &LogEntry, bool)> {
        self.log.iter().enumerate().map(|(index, entry)| {
            let is_decision = matches!(entry.action, LogAction::Decide(_));
            (index + 1, &**entry, is_decision && self.done.binary_search(&(index + 1)).is_err())
        })
    }

    pub fn summary(&self, number: usize) -> Option<&str> {
        Some(&self.log.get(number.checked_sub(1)?)?.summary)
    }

    /// Who made the proposals that stand.
    pub fn source(&self) -> Option<&str> {
        self.state.source.as_deref()
    }

    /// Whether a person has decided anything that is in force, here or in the graph that it was opened from.
    pub fn has_decisions(&self) -> bool {
        let is_decided = |(_, record): (_, &characters::CharacterRecord)| record.verdict.is_some();
        !self.done.is_empty()
            || !self.state.assertions.is_empty()
            || self.state.registry.records().any(is_decided)
    }

    /// Takes in entries that were checked when they were made.
    pub fn extend(&mut self, entries: impl IntoIterator<Item = LogEntry>) {
        let mut is_stale = false;
        for entry in entries {
            is_stale |= matches!(entry.action, LogAction::Undo(_) | LogAction::Redo(_));
            if !is_stale {
                self.state.replay(&entry.action, &self.document);
            }
            self.push(entry);
        }

        if is_stale {
            let mut state = CurationState::default();
            for (_, entry, _) in self.log().filter(|(_, _, is_undone)| !is_undone) {
                state.replay(&entry.action, &self.document);
            }
            self.state = state;
        }
    }

    /// The curation after `action`, and the entry to store for it.
    pub fn after(
        mut self,
        action: LogAction,
        rules: &Rules,
        author: Option<&str>,
        at: Timestamp,
    ) -> Result<(Self, LogEntry), DecisionError> {
        if self.log.len() >= MAX_ENTRIES {
            return Err("this workbench's log is full. Export the graph, and open that in a new one.".into());
        }

        let action = match action {
            LogAction::Decide(decision) => {
                LogAction::Decide(decision.completed(&self.state, &self.document, rules)?)
            }
            other => other,
        };

        let summary = match &action {
            LogAction::Read(reading) => reading.summary(),
            LogAction::Decide(decision) => decision.summary(&self.document, rules),
            LogAction::Undo(number) => {
                format!("Undid: {}", self.summary_of_next(&self.done, *number, "undone")?)
            }
            LogAction::Redo(number) => {
                format!("Redid: {}", self.summary_of_next(&self.undone, *number, "redone")?)
            }
        };

        let entry = LogEntry { at, author: author.map(str::to_owned), summary, action };
        if let LogAction::Decide(decision) = &entry.action {
            self.state.decide(decision, &self.document)?;
            self.push(entry.clone());
        } else {
            self.extend([entry.clone()]);
        }
        Ok((self, entry))
    }

    fn summary_of_next(&self, stack: &[usize], number: usize, verb: &str) -> Result<&str, DecisionError> {
        match stack.last() {
            Some(&next) if next == number => Ok(&self.log[number - 1].summary),
            _ => Err(format!("the graph was changed elsewhere in the meantime, so nothing was {verb}.")),
        }
    }

    fn push(&mut self, entry: LogEntry) {
        match entry.action {
            LogAction::Read(_) => {}
            LogAction::Decide(_) => {
                self.done.push(self.log.len() + 1);
                self.undone.clear();
            }
            LogAction::Undo(_) => self.undone.extend(self.done.pop()),
            LogAction::Redo(_) => self.done.extend(self.undone.pop()),
        }
        self.log.push(Arc::new(entry));
    }
}
