//! A workbench in words.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;
use tacit_app::workbench::{Logged, Snapshot};
use tacit_base::text::words::counted;
use tacit_items::curation::{About, Document, Link, Standing, Tie, Trouble};
use tacit_items::graph::Claim;
use tacit_store::workbench::Workbench;

use crate::cli::output::table;

#[derive(Serialize)]
pub struct Shown {
    revision: usize,
    characters: Vec<Member>,
    relations: Vec<Row>,
    /// Those that settle the most first.
    conflicts: Vec<Conflict>,
    to_review: usize,
    problem: Option<String>,
}

#[derive(Serialize)]
struct Member {
    name: String,
    aliases: Vec<String>,
    standing: Standing,
    mentions: usize,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Row {
    standing: Standing,
    #[serde(flatten)]
    claim: Claim,
    sentence: String,
    trouble: Option<Trouble>,
}

#[derive(Serialize)]
struct Conflict {
    why: String,
    between: Vec<Claim>,
}

#[derive(Serialize)]
pub struct Effect {
    number: usize,
    summary: String,
    /// The relations that are new, or stand otherwise.
    changed: Vec<Row>,
    withdrawn: Vec<Row>,
    conflicts: usize,
}

impl Shown {
    pub fn of(snapshot: &Snapshot) -> Self {
        let view = snapshot.view();
        let characters = view.characters.values().map(|it| {
            let (name, aliases) = (it.name.clone(), it.aliases.clone());
            Member { name, aliases, standing: it.standing, mentions: it.mentions.len() }
        });
        let conflicts = view.outline.queue.iter().filter(|task| task.trouble == Some(Trouble::Conflict));
        let conflicts = conflicts.map(|task| Conflict {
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

impl Effect {
    pub fn between(before: &Snapshot, after: &Snapshot, number: usize) -> Self {
        let (old, new) = (rows(before), rows(after));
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

fn rows(snapshot: &Snapshot) -> BTreeSet<Row> {
    let row = |tie: &Tie| {
        let relation = tie.exact.as_ref().unwrap_or(&tie.link.relation).clone();
        let known = relation.known;
        let claim = snapshot.view().claim(&Link { relation, ..tie.link.clone() });
        let Claim { subject, relation, object } = &claim;
        let sentence = match known {
            Some(known) => snapshot.rules.sentence(subject, known, object),
            None => format!("{subject} is {relation} of {object}"),
        };
        Row { standing: tie.standing, claim, sentence, trouble: tie.trouble }
    };
    snapshot.view().ties.iter().map(row).collect()
}

fn word(standing: Standing) -> &'static str {
    match standing {
        Standing::Confirmed => "confirmed",
        Standing::Proposed => "suggested",
        Standing::Inferred => "follows",
        Standing::Likely => "likely",
        Standing::Rejected => "rejected",
        Standing::Dropped => "dropped",
    }
}

impl fmt::Display for Row {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let trouble = match self.trouble {
            Some(Trouble::Conflict) => " (in conflict)",
            Some(Trouble::Unusual) => " (unusual)",
            None => "",
        };
        write!(out, "{:9}  {}{trouble}", word(self.standing), self.sentence)
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let cells = |it: &Member| {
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

impl fmt::Display for Effect {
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

pub fn about(about: &About, document: &Document) -> String {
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

pub fn log(log: &[Logged]) -> String {
    let cells = |Logged { number, undone, entry }: &Logged| {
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
