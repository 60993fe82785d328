//! The results of an annotation study as tables.

use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::counted;
use tacit_items::adjudication::results::{Condition, ConditionRow, FEWEST_DOCUMENTS, Figure, Results};
use tacit_items::curation::Mode;
use tacit_stats::ENOUGH_CLUSTERS;

use super::table::{Cell, Role, Table};
use super::{csv, latex, page, terminal};
use crate::analysis::Format;

const EXAMPLE: &str = "Made on example documents with model-written proposals";

pub fn stamp(results: &Results) -> Option<&'static str> {
    results.example.then_some(EXAMPLE)
}

pub fn summary(results: &Results) -> String {
    let mut parts: Vec<String> = stamp(results).map(|stamp| format!("{stamp}.\n")).into_iter().collect();
    parts.extend(tables(results).iter().take(2).map(terminal::aligned));
    parts.extend(warnings(results).iter().map(|warning| terminal::wrapped(warning, "", "")));
    parts.join("\n")
}

/// Each table's name, and the table as a page shows it.
pub fn views(results: &Results) -> Vec<(String, impl Serialize + use<>)> {
    tables(results)
        .iter()
        .zip(1..)
        .map(|(table, number)| (table.name.clone(), page::table_view(table, number)))
        .collect()
}

/// The results as JSON, and each table as CSV and LaTeX.
pub fn files(results: &Results) -> Result<Vec<(String, Vec<u8>)>> {
    let json = serde_json::to_string_pretty(results).map_err(Error::internal)?;
    let mut files = vec![("results.json".to_owned(), format!("{json}\n").into_bytes())];
    for table in tables(results) {
        files.push((format!("{}.csv", table.name), csv::write(&table, stamp(results))?));
        files.push((format!("{}.tex", table.name), latex::write(&table, stamp(results)).into_bytes()));
    }
    Ok(files)
}

pub fn warnings(results: &Results) -> Vec<String> {
    let (documents, open) =
        (results.documents.len(), results.documents.iter().filter(|it| it.open > 0).count());
    let size = match documents {
        0 => Some("Nobody has handed in a document yet.".to_owned()),
        1..FEWEST_DOCUMENTS => {
            Some(format!("A figure has an interval once it rests on {FEWEST_DOCUMENTS} documents."))
        }
        FEWEST_DOCUMENTS..ENOUGH_CLUSTERS => {
            Some(format!("With fewer than {ENOUGH_CLUSTERS} documents, intervals tend to be too narrow."))
        }
        _ => None,
    };
    let unscored = format!(
        "Recall and precision leave out the documents that are not adjudicated: {open} of {documents}."
    );
    let alone = results.documents.iter().filter(|it| it.open == 0 && it.annotators == 1).count();
    let inflated = format!(
        "The gold of {} rests on one annotator, whose recall that inflates.",
        counted(alone, "document")
    );
    [(open > 0).then_some(unscored), (alone > 0).then_some(inflated), size].into_iter().flatten().collect()
}

fn tables(results: &Results) -> Vec<Table> {
    let share =
        |value: Option<f64>| value.map_or(Cell::Empty, |value| Cell::number(Ok(value), Format::Percent));
    let agreement = Table::of("agreement", "Agreement between annotators", &results.agreement)
        .text("Annotators", Role::Name, |row| row.condition.map_or("All", mode))
        .count("Documents", |row| row.documents)
        .column("Characters F1", Role::Number, |row| cell(row.character_f1, Format::Percent))
        .keyed("Mentions α", "mentions_alpha", Role::Number, |row| cell(row.mention_alpha, Format::Decimal))
        .column("Relations F1", Role::Number, |row| cell(row.relation_f1, Format::Percent))
        .keyed("Relations α", "relations_alpha", Role::Number, |row| cell(row.relation_alpha, Format::Decimal))
        .note(
            "Before adjudication. F1 is over all pairs of annotators, and α is Krippendorff's, which corrects for \
             chance. Assisted annotators start from the same proposals, which raises their agreement.",
        );
    let pairs = Table::of("pairs", "Agreement by pair", &results.pairs)
        .text("Annotators", Role::Name, |row| row.annotators.join(" and "))
        .count("Documents", |row| row.documents)
        .column("Characters F1", Role::Number, |row| cell(row.character_f1, Format::Percent))
        .column("Relations F1", Role::Number, |row| cell(row.relation_f1, Format::Percent))
        .note("");
    let documents = Table::of("documents", "Agreement by document", &results.documents)
        .text("Document", Role::Name, |row| &row.document)
        .text("Genre", Role::Name, |row| &row.genre)
        .count("Annotators", |row| row.annotators)
        .column("Characters F1", Role::Number, |row| share(row.character_f1))
        .column("Relations F1", Role::Number, |row| share(row.relation_f1))
        .count("Open items", |row| row.open)
        .column("Gold relations", Role::Number, |row| row.gold_relations.map_or(Cell::Empty, Cell::Count))
        .note("");
    let tasks = Table::of("tasks", "Each finished task", &results.tasks)
        .text("Document", Role::Group, |row| &row.document)
        .text("Genre", Role::Group, |row| &row.genre)
        .text("Annotator", Role::Name, |row| &row.annotator)
        .text("Condition", Role::Name, |row| mode(row.condition))
        .column("Recall", Role::Number, |row| share(row.recall))
        .column("Precision", Role::Number, |row| share(row.precision))
        .column("Character recall", Role::Number, |row| share(row.character_recall))
        .column("Minutes", Role::Number, |row| Cell::number(Ok(row.minutes), Format::Tenths))
        .note("");
    [conditions(results), agreement, pairs, documents, tasks]
        .into_iter()
        .filter(|table| table.rows() > 0)
        .collect()
}

fn conditions(results: &Results) -> Table {
    let share = |row: &ConditionRow, figure| match row.condition {
        _ if row.scored == 0 => Cell::Empty,
        Condition::Difference => cell(figure, Format::Points),
        _ => cell(figure, Format::Percent),
    };
    Table::of("conditions", "Recall and time by genre and condition", &results.conditions)
        .text("Genre", Role::Group, |row| row.genre.as_deref().unwrap_or("All genres"))
        .text("Condition", Role::Name, |row| format!("{:?}", row.condition))
        .count("Documents", |row| row.documents)
        .count("Tasks", |row| row.tasks)
        .count("Scored", |row| row.scored)
        .column("Recall", Role::Number, |row| share(row, row.recall))
        .column("Precision", Role::Number, |row| share(row, row.precision))
        .column("Character recall", Role::Number, |row| share(row, row.character_recall))
        .column("Minutes", Role::Number, |row| cell(row.minutes, Format::Tenths))
        .note(
            "Means over documents. Recall and precision are of relations, in the tasks scored against gold; minutes are \
             active time. A difference is assisted minus manual, on the documents done both ways. The gold is merged \
             from these same graphs, so what everyone missed lowers nobody's recall unless the adjudicator added it.",
        )
}

fn cell(Figure { value, interval }: Figure, format: Format) -> Cell {
    Cell::Number { value, interval, format }
}

fn mode(mode: Mode) -> &'static str {
    match mode {
        Mode::Assisted => "Assisted",
        Mode::Manual => "Manual",
    }
}
