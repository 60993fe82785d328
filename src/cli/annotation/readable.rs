//! Annotation studies in the terminal.

use tacit_app::workbench::annotation::AnnotationStudy;
use tacit_app::workbench::annotation::judging::{AdjudicationItem, AdjudicationSheet};
use tacit_app::workbench::annotation::progress::{AnnotationProgress, AnnotatorProgress, DocumentProgress};
use tacit_base::text::words::counted;
use tacit_items::adjudication::PoolVerdict;

use crate::cli::output;

pub fn studies(studies: &[AnnotationStudy]) -> String {
    if studies.is_empty() {
        return "There is no annotation study. Make one with `tacit annotation create NAME`.".to_owned();
    }
    let row = |study: &AnnotationStudy| {
        let state = if study.closed_at.is_some() { "closed" } else { "open" };
        vec![study.name.clone(), state.to_owned(), study.settings.title.clone()]
    };
    output::table(&["Name", "State", "Title"], studies.iter().map(row))
}

pub fn progress(progress: &AnnotationProgress) -> String {
    let document = |DocumentProgress { document, tasks, finished, .. }: &DocumentProgress| {
        let who =
            tasks.iter().map(|it| format!("{} ({}, {})", it.annotator, word(it.condition), word(it.stage)));
        let who = who.collect::<Vec<_>>().join(", ");
        vec![document.name.clone(), document.genre.clone(), format!("{finished} of {}", tasks.len()), who]
    };
    let annotator = |it: &AnnotatorProgress| {
        let done = format!("{} of {}", it.finished, it.tasks);
        let minutes = format!("{:.1}", it.minutes);
        vec![it.annotator.clone(), it.id.clone().unwrap_or_default(), it.standing.to_owned(), done, minutes]
    };

    format!(
        "{} of {} handed in, and {} still to assign.\n\n{}\n{}",
        progress.finished,
        counted(progress.tasks, "task"),
        progress.unassigned,
        output::table(
            &["Document", "Genre", "Handed in", "Annotators"],
            progress.documents.iter().map(document)
        ),
        output::table(
            &["Annotator", "Id", "Standing", "Handed in", "Minutes"],
            progress.annotators.iter().map(annotator)
        )
    )
}

pub fn sheet(sheet: &AdjudicationSheet, lists_all: bool) -> String {
    if sheet.annotators.is_empty() {
        return "Nobody has handed in this document yet.".to_owned();
    }

    let described = |item: &AdjudicationItem| {
        let stances =
            sheet.annotators.iter().zip(&item.stances).map(|(who, &it)| format!("{who} {}", word(it)));
        let excerpts: String =
            item.excerpts.iter().map(|pieces| format!("    “{}”\n", pieces.concat().trim())).collect();
        let stances = stances.collect::<Vec<_>>().join(", ");
        let verdict = word(item.verdict);
        format!("{}  {} ({verdict}: {stances})\n{excerpts}\n", item.id, item.label)
    };

    let items = || sheet.characters.iter().chain(&sheet.relations);
    let listed: String =
        items().filter(|it| lists_all || it.verdict == PoolVerdict::Open).map(described).collect();
    let conflicts: String =
        sheet.conflicts.iter().map(|conflict| format!("Conflict in the gold: {conflict}\n")).collect();
    let gold = items().filter(|item| item.verdict.is_gold()).count();
    format!("{listed}{conflicts}Of {}: {gold} gold, {} open.", counted(items().count(), "item"), sheet.open)
}

fn word(variant: impl serde::Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}
