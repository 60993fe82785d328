//! A workbench in words.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;
use tacit_app::workbench::{NumberedLogEntry, Snapshot};
use tacit_base::text::words::counted;
use tacit_items::curation::{
    ConflictLevel, CurationDocument, MergedRelation, RelationDetails, RelationLink, RelationStanding,
};
use tacit_items::graph::Claim;
use tacit_store::workbench::Workbench;

use crate::cli::output::table;

#[derive(Serialize)]
pub struct WorkbenchSummary {
    revision: usize,
    characters: Vec<CharacterLine>,
    relations: Vec<RelationLine>,
    /// Those that settle the most first.
    conflicts: Vec<ConflictLine>,
    to_review: usize,
    problem: Option<String>,
}

#[derive(Serialize)]
struct CharacterLine {
    name: String,
    aliases: Vec<String>,
    standing: RelationStanding,
    mentions: usize,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct RelationLine {
    standing: RelationStanding,
    #[serde(flatten)]
    claim: Claim,
    sentence: String,
    trouble: Option<ConflictLevel>,
}

#[derive(Serialize)]
struct ConflictLine {
    why: String,
    between: Vec<Claim>,
}

#[derive(Serialize)]
pub struct EditEffect {
    number: usize,
    summary: String,
    /// The relations that are new, or stand otherwise.
    changed: Vec<RelationLine>,
    withdrawn: Vec<RelationLine>,
    conflicts: usize,
}

impl WorkbenchSummary {
    pub fn from_snapshot(snapshot: &Snapshot) -> Self {
        let view = snapshot.view();
        let characters = view.characters.values().map(|it| CharacterLine {
            name: it.name.clone(),
            aliases: it.aliases.clone(),
            standing: it.standing,
            mentions: it.mentions.len(),
        });

        let conflicts =
            view.outline.queue.iter().filter(|task| task.trouble == Some(ConflictLevel::Conflict));
        let conflicts = conflicts.map(|task| ConflictLine {
            why: task.reasons.first().cloned().unwrap_or_default(),
            between: task.ties.iter().map(|link| view.claim(link)).collect(),
        });
        Self {
            revision: view.outline.revision,
            characters: characters.collect(),
            relations: rows(snapshot).into_iter().collect(),
            conflicts: conflicts.collect(),
            to_review: view.outline.tasks,
            problem: view.outline.problem.clone(),
        }
    }
}

impl EditEffect {
    pub fn between(before: &Snapshot, after: &Snapshot, number: usize) -> Self {
        let old = rows(before);
        let new = rows(after);
        let held: BTreeSet<&Claim> = new.iter().map(|row| &row.claim).collect();
        Self {
            number,
            summary: after.curation.summary(number).unwrap_or_default().to_owned(),
            changed: new.difference(&old).cloned().collect(),
            withdrawn: old.iter().filter(|row| !held.contains(&row.claim)).cloned().collect(),
            conflicts: after.view().outline.conflicts,
        }
    }
}

fn rows(snapshot: &Snapshot) -> BTreeSet<RelationLine> {
    let row = |tie: &MergedRelation| {
        let relation = tie.exact.as_ref().unwrap_or(&tie.link.relation).clone();
        let known = relation.known;
        let claim = snapshot.view().claim(&RelationLink { relation, ..tie.link.clone() });
        let Claim { subject, relation, object } = &claim;
        let sentence = match known {
            Some(known) => snapshot.rules.sentence(subject, known, object),
            None => format!("{subject} is {relation} of {object}"),
        };
        RelationLine { standing: tie.standing, claim, sentence, trouble: tie.trouble }
    };
    snapshot.view().ties.iter().map(row).collect()
}

fn word(standing: RelationStanding) -> &'static str {
    match standing {
        RelationStanding::Confirmed => "confirmed",
        RelationStanding::Proposed => "suggested",
        RelationStanding::Inferred => "follows",
        RelationStanding::Likely => "likely",
        RelationStanding::Rejected => "rejected",
        RelationStanding::Dropped => "dropped",
    }
}

impl fmt::Display for RelationLine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let trouble = match self.trouble {
            Some(ConflictLevel::Conflict) => " (in conflict)",
            Some(ConflictLevel::Unusual) => " (unusual)",
            None => "",
        };
        write!(out, "{:9}  {}{trouble}", word(self.standing), self.sentence)
    }
}

impl fmt::Display for WorkbenchSummary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let cells = |it: &CharacterLine| {
            vec![
                it.name.clone(),
                word(it.standing).to_owned(),
                it.mentions.to_string(),
                it.aliases.join(", "),
            ]
        };
        writeln!(
            out,
            "{}",
            table(&["Character", "Standing", "Mentions", "Also"], self.characters.iter().map(cells))
        )?;

        self.relations.iter().try_for_each(|row| writeln!(out, "{row}"))?;
        self.conflicts.iter().try_for_each(|conflict| writeln!(out, "\nConflict: {}", conflict.why))?;
        self.problem
            .iter()
            .try_for_each(|problem| writeln!(out, "\nNothing is inferred, because {problem}"))?;
        writeln!(out, "\n{} to review.", counted(self.to_review, "task"))
    }
}

impl fmt::Display for EditEffect {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}.", self.summary)?;
        self.changed.iter().try_for_each(|row| writeln!(out, "  {row}"))?;
        self.withdrawn.iter().try_for_each(|row| writeln!(out, "  withdrawn  {}", row.sentence))?;
        writeln!(out, "The graph has {}.", counted(self.conflicts, "conflict"))
    }
}

pub fn list(workbenches: &[Workbench]) -> String {
    if workbenches.is_empty() {
        return "There are no workbenches. Make one with `tacit workbench new FILE`.".to_owned();
    }
    let cells = |it: &Workbench| {
        let title = format!("{}{}", it.setting.title, if it.setting.example { " (example)" } else { "" });
        vec![
            it.name.clone().unwrap_or_default(),
            title,
            it.revision.to_string(),
            format!("{:.0}", it.changed_at),
        ]
    };
    table(&["Name", "Title", "Edits", "Changed"], workbenches.iter().map(cells))
}

pub fn about(about: &RelationDetails, document: &CurationDocument) -> String {
    let mut lines = match (about.standing, &about.proof[..]) {
        (_, proof @ [_, ..]) => proof.to_vec(),
        (Some(standing), _) => vec![format!("It is {}.", word(standing))],
        (None, _) => vec!["Nobody has said so, and it does not follow.".to_owned()],
    };
    lines.extend(about.conflicts.iter().map(|why| format!("Conflict: {why}")));
    lines.extend(about.evidence.iter().map(|&span| format!("Evidence: {}", document.words(span))));
    lines.extend(about.found.iter().map(|&span| format!("Found by searching: {}", document.words(span))));
    lines.join("\n")
}

pub fn log(log: &[NumberedLogEntry]) -> String {
    let cells = |NumberedLogEntry { number, undone, entry }: &NumberedLogEntry| {
        let summary = format!("{}{}", entry.summary, if *undone { " (undone)" } else { "" });
        vec![
            number.to_string(),
            format!("{:.0}", entry.at),
            entry.author.clone().unwrap_or_default(),
            summary,
        ]
    };
    table(&["", "When", "Who", "What"], log.iter().map(cells))
}
