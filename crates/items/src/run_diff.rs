//! How two runs differ: first in how they were made, then text by text.

mod findings;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use serde::Serialize;
use serde_json::Value;
use tacit_base::text::line_changes;
use tacit_base::text::line_changes::DiffLine;
use tacit_base::text::words::shortened;

pub use self::findings::FindingKind;
use self::findings::{Findings, ToFindings};
use crate::extraction::{Context, Run};
use crate::graph::GraphRun;

/// The text of each prompt, by step. Empty for an imported run, of which only digests are known.
pub type PromptSources = BTreeMap<String, String>;

#[derive(Debug, Serialize)]
pub struct RunDiff {
    pub first: String,
    pub second: String,
    /// Whether either run is an example, and no model's output.
    pub example: bool,
    /// The model, the method and other settings, where they differ.
    pub settings: Vec<SettingChange>,
    pub prompts: Vec<PromptChange>,
    pub summary: DiffSummary,
    /// The texts that both runs read, and read differently.
    pub contexts: Vec<ContextChanges>,
    /// The ids of the texts that the other run lacks.
    pub only_in_first: Vec<String>,
    pub only_in_second: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct SettingChange {
    pub name: String,
    pub first: Value,
    pub second: Value,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct PromptChange {
    pub step: String,
    /// Digests; `None` where the run records no such prompt.
    pub first: Option<String>,
    pub second: Option<String>,
    /// Those removed and added, in their order, if both texts are known.
    pub lines: Vec<DiffLine>,
}

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct DiffSummary {
    pub shared_contexts: usize,
    pub changed_contexts: usize,
    /// Triplets or relations that a run holds true, in the shared texts on which neither failed.
    pub held_by_both: usize,
    pub held_by_first_only: usize,
    pub held_by_second_only: usize,
}

#[derive(Debug, Serialize)]
pub struct ContextChanges {
    /// As in the first run.
    pub id: String,
    /// Its opening, if it is long.
    pub text: String,
    pub changes: Vec<FindingChange>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct FindingChange {
    pub kind: FindingKind,
    pub what: String,
    /// What each run made of it; `None` where the run does not have it.
    pub first: Option<String>,
    pub second: Option<String>,
}

const SHOWN_TEXT_CHARS: usize = 300;

impl RunDiff {
    pub fn of_triplets([first, second]: [&Run; 2], sources: [&PromptSources; 2]) -> Self {
        let mut changes = Self::between([&first.name, &second.name], first.example || second.example);
        changes.note_setting("model", first.model.as_str().into(), second.model.as_str().into());
        changes.note_prompts([&first.prompts, &second.prompts], sources);
        changes.note_contexts(&first.contexts, &second.contexts);
        changes
    }

    pub fn of_graphs([first, second]: [&GraphRun; 2], sources: [&PromptSources; 2]) -> Self {
        let mut changes = Self::between([&first.name, &second.name], first.example || second.example);
        changes.note_setting("model", first.model.as_str().into(), second.model.as_str().into());
        changes.note_setting("method", first.method.as_str().into(), second.method.as_str().into());

        let [ours, theirs] = [first, second].map(|run| serde_json::json!(run.settings));
        let names = [&ours, &theirs].into_iter().filter_map(Value::as_object).flat_map(|all| all.keys());
        for name in names.collect::<BTreeSet<_>>() {
            changes.note_setting(name, ours[name].clone(), theirs[name].clone());
        }

        changes.note_prompts([&first.prompts, &second.prompts], sources);
        changes.note_contexts(&first.documents, &second.documents);
        changes
    }

    fn between([first, second]: [&String; 2], example: bool) -> Self {
        Self {
            first: first.clone(),
            second: second.clone(),
            example,
            settings: Vec::new(),
            prompts: Vec::new(),
            summary: DiffSummary::default(),
            contexts: Vec::new(),
            only_in_first: Vec::new(),
            only_in_second: Vec::new(),
        }
    }

    fn note_setting(&mut self, name: &str, first: Value, second: Value) {
        if first != second {
            self.settings.push(SettingChange { name: name.to_owned(), first, second });
        }
    }

    fn note_prompts(&mut self, digests: [&BTreeMap<String, String>; 2], sources: [&PromptSources; 2]) {
        for step in digests.into_iter().flat_map(BTreeMap::keys).collect::<BTreeSet<_>>() {
            let [first, second] = digests.map(|all| all.get(step).cloned());
            let mut lines: Vec<DiffLine> = match sources.map(|all| all.get(step)) {
                [Some(ours), Some(theirs)] => line_changes::between(ours, theirs).concat(),
                _ => Vec::new(),
            };
            lines.retain(|line| line.change != line_changes::LineChange::Kept);
            if first != second {
                self.prompts.push(PromptChange { step: step.clone(), first, second, lines });
            }
        }
    }

    fn note_contexts<T: ToFindings>(&mut self, first: &[T], second: &[T]) {
        // Ids are often row numbers, so they stand in only where a file came without its texts.
        let by_id = first.iter().chain(second).any(|read| read.context().text.is_empty());
        let key = |context: &Context| if by_id { context.id.clone() } else { context.text.clone() };

        let mut waiting: HashMap<String, VecDeque<usize>> = HashMap::new();
        for (position, read) in second.iter().enumerate() {
            waiting.entry(key(read.context())).or_default().push_back(position);
        }

        for ours in first {
            match waiting.get_mut(&key(ours.context())).and_then(VecDeque::pop_front) {
                Some(position) => self.note_context(ours, &second[position]),
                None => self.only_in_first.push(ours.context().id.clone()),
            }
        }

        let unpaired: BTreeSet<usize> = waiting.into_values().flatten().collect();
        self.only_in_second = unpaired.into_iter().map(|at| second[at].context().id.clone()).collect();
    }

    fn note_context<T: ToFindings>(&mut self, ours: &T, theirs: &T) {
        let changes = match [ours, theirs].map(|read| read.failure().map(str::to_owned)) {
            [None, None] => self.compare(&ours.findings(ours), &theirs.findings(ours)),
            [first, second] if first == second => Vec::new(),
            [first, second] => {
                vec![FindingChange { kind: FindingKind::Failure, what: String::new(), first, second }]
            }
        };

        self.summary.shared_contexts += 1;
        if !changes.is_empty() {
            let Context { id, text, .. } = ours.context();
            let text = shortened(text, SHOWN_TEXT_CHARS);
            self.summary.changed_contexts += 1;
            self.contexts.push(ContextChanges { id: id.clone(), text, changes });
        }
    }

    fn compare(&mut self, ours: &Findings, theirs: &Findings) -> Vec<FindingChange> {
        let mut changes = Vec::new();
        for key in ours.keys().chain(theirs.keys()).collect::<BTreeSet<_>>() {
            let pair = [ours.get(key), theirs.get(key)];
            match pair.map(|finding| finding.is_some_and(|finding| finding.is_held)) {
                [true, true] => self.summary.held_by_both += 1,
                [true, false] => self.summary.held_by_first_only += 1,
                [false, true] => self.summary.held_by_second_only += 1,
                [false, false] => {}
            }

            let [first, second] = pair.map(|finding| finding.map(|finding| finding.state.clone()));
            // An order comes and goes with its events, which are listed themselves.
            let is_implied = key.0 == FindingKind::Order && pair.iter().any(Option::is_none);
            if first != second
                && !is_implied
                && let Some(finding) = pair[0].or(pair[1])
            {
                changes.push(FindingChange { kind: key.0, what: finding.what.clone(), first, second });
            }
        }
        changes
    }
}
