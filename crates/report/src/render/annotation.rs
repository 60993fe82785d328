//! The results of an annotation study as tables.

use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::counted;
use tacit_items::adjudication::results::{
    AnnotationCondition, AnnotationResults, ConditionRow, FEWEST_DOCUMENTS, FigureWithInterval,
};
use tacit_items::curation::CurationMode;
use tacit_stats::ENOUGH_CLUSTERS;

use super::table::{ColumnStyle, ReportCell, ReportTable};
use super::{csv, latex, page, terminal};
use crate::analysis::NumberFormat;

const EXAMPLE: &str = "Made on example documents with model-written proposals";

pub fn stamp(results: &AnnotationResults) -> Option<&'static str> {
    results.example.then_some(EXAMPLE)
}

pub fn summary(results: &AnnotationResults) -> String {
    let mut parts: Vec<String> = stamp(results).map(|stamp| format!("{stamp}.\n")).into_iter().collect();
    parts.extend(tables(results).iter().take(2).map(terminal::aligned));
    parts.extend(warnings(results).iter().map(|warning| terminal::wrapped(warning, "", "")));
    parts.join("\n")
}

/// Each table's name, and the table as a page shows it.
pub fn views(results: &AnnotationResults) -> Vec<(String, impl Serialize + use<>)> {
    tables(results)
        .iter()
        .zip(1..)
        .map(|(table, number)| (table.name.clone(), page::table_view(table, number)))
        .collect()
}

/// The results as JSON, and each table as CSV and LaTeX.
pub fn files(results: &AnnotationResults) -> Result<Vec<(String, Vec<u8>)>> {
    let json = serde_json::to_string_pretty(results).map_err(Error::internal)?;
    let mut files = vec![("results.json".to_owned(), format!("{json}\n").into_bytes())];
    for table in tables(results) {
        files.push((format!("{}.csv", table.name), csv::write(&table, stamp(results))?));
        files.push((format!("{}.tex", table.name), latex::write(&table, stamp(results)).into_bytes()));
    }
    Ok(files)
}

pub fn warnings(results: &AnnotationResults) -> Vec<String> {
    let documents = results.documents.len();
    let open = results.documents.iter().filter(|it| it.open > 0).count();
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

fn tables(results: &AnnotationResults) -> Vec<ReportTable> {
    let share = |value| ReportCell::optional(value, NumberFormat::Percent);
    let agreement = ReportTable::builder("agreement", "Agreement between annotators", &results.agreement)
        .text("Annotators", ColumnStyle::Name, |row| row.condition.map_or("All", mode))
        .count("Documents", |row| row.documents)
        .column("Characters F1", ColumnStyle::Number, |row| cell(row.character_f1, NumberFormat::Percent))
        .keyed("Mentions α", "mentions_alpha", ColumnStyle::Number, |row| cell(row.mention_alpha, NumberFormat::Decimal))
        .column("Relations F1", ColumnStyle::Number, |row| cell(row.relation_f1, NumberFormat::Percent))
        .keyed("Relations α", "relations_alpha", ColumnStyle::Number, |row| cell(row.relation_alpha, NumberFormat::Decimal))
        .note(
            "Before adjudication. F1 is over all pairs of annotators, and α is Krippendorff's, which corrects for \
             chance. Assisted annotators start from the same proposals, which raises their agreement.",
        );

    let pairs = ReportTable::builder("pairs", "Agreement by pair", &results.pairs)
        .text("Annotators", ColumnStyle::Name, |row| row.annotators.join(" and "))
        .count("Documents", |row| row.documents)
        .column("Characters F1", ColumnStyle::Number, |row| cell(row.character_f1, NumberFormat::Percent))
        .column("Relations F1", ColumnStyle::Number, |row| cell(row.relation_f1, NumberFormat::Percent))
        .note("");

    let documents = ReportTable::builder("documents", "Agreement by document", &results.documents)
        .text("Document", ColumnStyle::Name, |row| &row.document)
        .text("Genre", ColumnStyle::Name, |row| &row.genre)
        .count("Annotators", |row| row.annotators)
        .column("Characters F1", ColumnStyle::Number, |row| share(row.character_f1))
        .column("Relations F1", ColumnStyle::Number, |row| share(row.relation_f1))
        .count("Open items", |row| row.open)
        .column("Gold relations", ColumnStyle::Number, |row| ReportCell::count(row.gold_relations))
        .note("");

    let tasks = ReportTable::builder("tasks", "Each finished task", &results.tasks)
        .text("Document", ColumnStyle::Group, |row| &row.document)
        .text("Genre", ColumnStyle::Group, |row| &row.genre)
        .text("Annotator", ColumnStyle::Name, |row| &row.annotator)
        .text("Condition", ColumnStyle::Name, |row| mode(row.condition))
        .column("Recall", ColumnStyle::Number, |row| share(row.recall))
        .column("Precision", ColumnStyle::Number, |row| share(row.precision))
        .column("Character recall", ColumnStyle::Number, |row| share(row.character_recall))
        .column("Minutes", ColumnStyle::Number, |row| {
            ReportCell::number(Ok(row.minutes), NumberFormat::Tenths)
        })
        .note("");

    [conditions(results), agreement, pairs, documents, tasks]
        .into_iter()
        .filter(|table| table.rows() > 0)
        .collect()
}

fn conditions(results: &AnnotationResults) -> ReportTable {
    let share = |row: &ConditionRow, figure| match row.condition {
        _ if row.scored == 0 => ReportCell::Empty,
        AnnotationCondition::Difference => cell(figure, NumberFormat::Points),
        _ => cell(figure, NumberFormat::Percent),
    };
    ReportTable::builder("conditions", "Recall and time by genre and condition", &results.conditions)
        .text("Genre", ColumnStyle::Group, |row| row.genre.as_deref().unwrap_or("All genres"))
        .text("Condition", ColumnStyle::Name, |row| format!("{:?}", row.condition))
        .count("Documents", |row| row.documents)
        .count("Tasks", |row| row.tasks)
        .count("Scored", |row| row.scored)
        .column("Recall", ColumnStyle::Number, |row| share(row, row.recall))
        .column("Precision", ColumnStyle::Number, |row| share(row, row.precision))
        .column("Character recall", ColumnStyle::Number, |row| share(row, row.character_recall))
        .column("Minutes", ColumnStyle::Number, |row| cell(row.minutes, NumberFormat::Tenths))
        .note(
            "Means over documents. Recall and precision are of relations, in the tasks scored against gold; minutes are \
             active time. A difference is assisted minus manual, on the documents done both ways. The gold is merged \
             from these same graphs, so what everyone missed lowers nobody's recall unless the adjudicator added it.",
        )
}

fn cell(FigureWithInterval { value, interval }: FigureWithInterval, format: NumberFormat) -> ReportCell {
    ReportCell::Number { value, interval, format }
}

fn mode(mode: CurationMode) -> &'static str {
    match mode {
        CurationMode::Assisted => "Assisted",
        CurationMode::Manual => "Manual",
    }
}
