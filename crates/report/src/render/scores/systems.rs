//! Models and methods side by side.

use tacit_base::text::words::grouped;

use super::{MATCHINGS, by_system, part_title};
use crate::analysis::Metric;
use crate::plot::{IntervalPoint, Intervals, RowLabel};
use crate::render::sections::{FilledSection, ReportBlock, figure};
use crate::render::table::{ColumnStyle, ReportCell, ReportTable, TableBuilder};
use crate::scoring::{
    Breakdown, Evaluation, METRICS, MatchCriterion, MatchedClaim, PrecisionRecall, SystemScores,
};

const PARTS: [Option<MatchCriterion>; 4] =
    [None, Some(MatchCriterion::Strict), Some(MatchCriterion::Hierarchy), Some(MatchCriterion::Entailed)];
const RELATIONS_SHOWN: usize = 15;

pub fn sections(evaluation: &Evaluation) -> Vec<FilledSection> {
    if evaluation.systems.is_empty() {
        return Vec::new();
    }

    let mut scores: Vec<ReportBlock> = vec![characters(evaluation).into(), relations(evaluation).into()];
    scores.extend(methods_by_model(evaluation).map(ReportBlock::from));
    scores.extend([chart(evaluation), differences(evaluation).into()]);

    let mut errors: Vec<ReportBlock> = vec![by_genre(evaluation).into(), by_document(evaluation).into()];
    errors.extend(evaluation.systems.iter().map(|system| by_relation(system).into()));
    errors.extend([
        mistakes(evaluation).into(),
        ReportBlock::Remark("Every mistake is in tables/mistakes.csv.".to_owned()),
    ]);

    vec![
        FilledSection {
            name: "scores",
            title: "Scores",
            introduction: "Precision is the share of what was predicted that is in the gold, and recall the share of \
                           the gold that was found. Where the gold is incomplete, precision is too low.",
            blocks: scores,
        },
        FilledSection {
            name: "errors",
            title: "Where the errors are",
            introduction: "By genre, document and relation.",
            blocks: errors,
        },
    ]
}

pub fn characters(evaluation: &Evaluation) -> ReportTable {
    let rows = evaluation.systems.iter().map(|system| (system, ()));
    made_by(by_system("characters", "Characters", rows), evaluation)
        .metrics(&METRICS, |(system, ())| &system.overall.characters.estimates)
        .note("")
}

pub fn relations(evaluation: &Evaluation) -> ReportTable {
    let rows = MatchCriterion::ALL
        .into_iter()
        .flat_map(|criterion| evaluation.systems.iter().map(move |system| (criterion, system)));
    ReportTable::builder("relations", "Relations", rows)
        .text("Matching", ColumnStyle::Group, |&(criterion, _)| part_title(Some(criterion)))
        .text("System", ColumnStyle::Name, |(_, system)| system.name.clone())
        .metrics(&METRICS, |&(criterion, system)| &system.overall.get(Some(criterion)).estimates)
        .note(MATCHINGS)
}

fn made_by<'a, R>(
    table: TableBuilder<(&'a SystemScores, R)>,
    evaluation: &Evaluation,
) -> TableBuilder<(&'a SystemScores, R)> {
    if evaluation.systems.iter().all(|system| system.model.is_none()) {
        return table;
    }
    table.text("Model", ColumnStyle::Name, |(system, _)| system.model.clone().unwrap_or_default()).text(
        "Method",
        ColumnStyle::Name,
        |(system, _)| system.method.clone().unwrap_or_default(),
    )
}

/// A row for each method and columns for each model, if those two tell the systems apart.
fn methods_by_model(Evaluation { systems, .. }: &Evaluation) -> Option<ReportTable> {
    let labels = systems.iter().map(|system| system.model.as_deref().zip(system.method.as_deref()));
    let labels: Vec<(&str, &str)> = labels.collect::<Option<_>>()?;
    if labels.len() < 2 || distinct(labels.iter()).len() < labels.len() {
        return None;
    }

    let methods = distinct(labels.iter().map(|label| label.1));
    let mut table = ReportTable::builder("methods-by-model", "Relations, by method and model", methods).text(
        "Method",
        ColumnStyle::Name,
        |&method| method,
    );

    for model in distinct(labels.iter().map(|label| label.0)) {
        for metric in METRICS {
            table = table.column(&format!("{model} {}", metric.title()), ColumnStyle::Number, |&method| {
                let system = labels.iter().position(|&label| label == (model, method)).map(|at| &systems[at]);
                system.map_or(ReportCell::Empty, |system| {
                    ReportCell::bare_metric(&system.overall.strict.estimates, metric)
                })
            });
        }
    }
    Some(table.note("Matched strictly. The table of relations has the intervals."))
}

fn distinct<T: PartialEq>(values: impl Iterator<Item = T>) -> Vec<T> {
    values.fold(Vec::new(), |mut kept, value| {
        if !kept.contains(&value) {
            kept.push(value);
        }
        kept
    })
}

fn chart(evaluation: &Evaluation) -> ReportBlock {
    let point = |part: Option<MatchCriterion>, system: &SystemScores| {
        let PrecisionRecall { counts, estimates } = system.overall.get(part);
        let title = part_title(part);
        let group = part.map_or(title.to_owned(), |_| format!("Relations: {}", title.to_lowercase()));
        IntervalPoint {
            label: RowLabel {
                group,
                name: system.name.clone(),
                note: format!("{} predicted", grouped(counts.predicted)),
            },
            value: estimates.value(Metric::F1),
            interval: estimates.interval(Metric::F1),
            ..IntervalPoint::default()
        }
    };
    let points =
        PARTS.into_iter().flat_map(|part| evaluation.systems.iter().map(move |system| point(part, system)));
    let chart = Intervals { axis: "F1".to_owned(), points: points.collect(), ..Intervals::default() };
    figure("f1", "F1 for characters, and for relations under each way of matching.", chart)
}

fn differences(Evaluation { systems, .. }: &Evaluation) -> ReportTable {
    let rows = systems.iter().filter_map(|system| Some((system, system.against_first.as_ref()?)));
    let table = by_system("differences", &format!("F1 minus that of {}, in points", systems[0].name), rows);
    let table = PARTS.into_iter().fold(table, |table, part| {
        table.column(part_title(part), ColumnStyle::Number, |(_, lead)| {
            ReportCell::metric(lead.get(part), Metric::F1Difference)
        })
    });
    table.note("Both systems are scored on the same resamples of documents.")
}

fn with_f1<R>(table: TableBuilder<R>, scores: impl Fn(&R) -> &Breakdown<PrecisionRecall>) -> TableBuilder<R> {
    PARTS.into_iter().fold(table, |table, part| {
        let title = format!("{} F1", part_title(part));
        table.column(&title, ColumnStyle::Number, |row| {
            ReportCell::metric(&scores(row).get(part).estimates, Metric::F1)
        })
    })
}

fn by_genre(Evaluation { systems, corpus, .. }: &Evaluation) -> ReportTable {
    let rows = systems
        .iter()
        .flat_map(|system| system.genres[..corpus.len() - 1].iter().map(move |genre| (system, genre)));
    let table = by_system("genres", "F1 by genre", rows)
        .text("Genre", ColumnStyle::Name, |(_, row)| row.genre.clone());
    with_f1(table, |(_, row)| &row.scores).note("")
}

fn by_document(Evaluation { systems, .. }: &Evaluation) -> ReportTable {
    let rows =
        systems.iter().flat_map(|system| system.documents.iter().map(move |document| (system, document)));
    let table =
        by_system("documents", "F1 by document", rows)
            .text("Document", ColumnStyle::Name, |(_, row)| row.id.clone());
    with_f1(table, |(_, row)| &row.scores).first(40).note("")
}

fn by_relation(system: &SystemScores) -> ReportTable {
    let title = format!("The gold's commonest relations, as found by {}", system.name);
    ReportTable::builder(&format!("by-relation-{}", system.name), &title, &system.by_relation)
        .text("Relation", ColumnStyle::Name, |row| row.relation.clone())
        .count("Gold", |row| row.scores.counts.gold)
        .count("Predicted", |row| row.scores.counts.predicted)
        .metrics(&METRICS, |row| &row.scores.estimates)
        .first(RELATIONS_SHOWN)
        .note("Matched strictly.")
}

struct Mistake<'a> {
    document: &'a str,
    kind: &'static str,
    subject: &'a str,
    /// `None` for a character.
    relation: Option<&'a MatchedClaim>,
}

fn mistakes(Evaluation { systems, documents, .. }: &Evaluation) -> ReportTable {
    let mut rows = Vec::new();
    for system in systems {
        for (comparison, document) in
            system.comparisons.iter().zip(documents.iter().map(|document| &*document.id))
        {
            for (kind, characters, relations) in [
                ("missed", &comparison.missed_characters, &comparison.gold),
                ("spurious", &comparison.spurious_characters, &comparison.predicted),
            ] {
                let wrong = relations.iter().filter(|matched| !matched.is_matched(MatchCriterion::Strict));
                let all = characters
                    .iter()
                    .map(|name| (name, None))
                    .chain(wrong.map(|matched| (&matched.claim.subject, Some(matched))));
                rows.extend(
                    all.map(|(subject, relation)| (system, Mistake { document, kind, subject, relation })),
                );
            }
        }
    }

    let passes = |row: &Mistake, criterion| {
        row.relation.map_or("", |matched| if matched.is_matched(criterion) { "yes" } else { "no" })
    };

    by_system("mistakes", "Mistakes", rows)
        .text("Document", ColumnStyle::Name, |(_, row)| row.document)
        .text("Mistake", ColumnStyle::Name, |(_, row)| {
            format!("{} {}", row.kind, row.relation.map_or("character", |_| "relation"))
        })
        .text("Subject", ColumnStyle::Name, |(_, row)| row.subject)
        .text("Relation", ColumnStyle::Name, |(_, row)| {
            row.relation.map_or("", |matched| &matched.claim.relation)
        })
        .text("Object", ColumnStyle::Name, |(_, row)| {
            row.relation.map_or("", |matched| &matched.claim.object)
        })
        .text("Matches by hierarchy", ColumnStyle::Name, |(_, row)| passes(row, MatchCriterion::Hierarchy))
        .text("Entailed", ColumnStyle::Name, |(_, row)| passes(row, MatchCriterion::Entailed))
        .first(0)
        .note("")
}
