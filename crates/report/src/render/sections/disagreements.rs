//! The items on which model and people part most, and a file of every item.

use std::collections::BTreeSet;

use tacit_stats::Label;

use super::{ReportBlock, ReportSection, title_of};
use crate::analysis::{Assessment, Disagreement, NumberFormat, Results};
use crate::render::table::{ColumnStyle, ReportCell, ReportTable};

pub const SECTION: ReportSection = ReportSection {
    name: "disagreements",
    title: "Where models and people part most",
    introduction: "Read these before trusting any average. They show a model's faults, and sometimes a question's.",
    without_answers: false,
    blocks,
};

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let wording = |measure: &str, code: &String| {
        let measure = results.assessments.iter().map(Assessment::measure).find(|known| known.name == measure);
        measure.and_then(|measure| measure.labels.get(code)).unwrap_or(code).clone()
    };

    // Those of a table's whole are among those of its groups.
    let is_whole =
        |measure: &String| results.has_groups() && *measure == results.assessments[0].measure().name;
    let mut rows: Vec<&Disagreement> =
        results.disagreements.iter().filter(|row| !is_whole(&row.measure)).collect();
    if results.has_groups() {
        rows.sort_by(|a, b| b.sharpness.total_cmp(&a.sharpness));
    }
    let is_by_votes = |row: &Disagreement| row.distance.is_none();
    let decimal = |value: Option<f64>| ReportCell::optional(value, NumberFormat::Decimal);

    let sharpest = ReportTable::builder("disagreements", "The sharpest disagreements", rows)
        .text("Item", ColumnStyle::Prose, |row| {
            if row.text.is_empty() { row.item.clone() } else { row.text.clone() }
        })
        .text("Context", ColumnStyle::Prose, |row| row.context.clone())
        .text("Measure", ColumnStyle::Name, |row| title_of(results, &row.measure))
        .text("Model", ColumnStyle::Name, |row| row.source.clone())
        .text("Model says", ColumnStyle::Name, |row| wording(&row.measure, &row.model_answer))
        .text("People say", ColumnStyle::Name, |row| {
            if is_by_votes(row) { wording(&row.measure, &row.consensus) } else { String::new() }
        })
        .column("People's mean", ColumnStyle::Number, |row| decimal(row.people_mean))
        .column("Distance", ColumnStyle::Number, |row| decimal(row.distance))
        .column("Votes for model", ColumnStyle::Number, |row| {
            ReportCell::count(is_by_votes(row).then_some(row.votes_for_model as usize))
        })
        .count("All votes", |row| row.votes as usize)
        .first(10)
        .note("");

    vec![sharpest.into(), every_item(results).into()]
}

fn every_item<'a>(results: &'a Results) -> ReportTable {
    let code = |assessment: &Assessment, label: Option<Label>| {
        label.map_or("", |l| assessment.panel.scale.code(l)).to_owned()
    };
    let tally = |&(assessment, item): &(&Assessment, usize)| {
        let counts = assessment.panel.ratings.tally(item).counts.iter();
        counts
            .filter(|_| assessment.panel.scale.has_labels())
            .map(|&(label, count)| format!("{}: {count}", assessment.panel.scale.code(label)))
            .collect::<Vec<_>>()
            .join("; ")
    };

    let parts = &results.assessments[usize::from(results.has_groups())..];
    let rows = parts.iter().flat_map(|a| (0..a.consensus.len()).map(move |item| (a, item)));
    let mut table = ReportTable::builder("items", "Every item", rows)
        .text("Measure", ColumnStyle::Name, |(a, _)| {
            if results.study.is_some() { a.measure().name.clone() } else { a.measure().title.clone() }
        })
        .text("Source", ColumnStyle::Name, |(a, _)| a.panel.source.clone())
        .text("Item", ColumnStyle::Name, |&(a, item)| a.panel.items.ids[item].clone())
        .text("Text", ColumnStyle::Prose, |&(a, item)| a.panel.items.text(item).to_owned())
        .text("Context", ColumnStyle::Prose, |&(a, item)| a.panel.items.context(item).to_owned())
        .count("Votes", |&(a, item)| a.panel.ratings.votes(item).len())
        .text("Tally", ColumnStyle::Prose, tally)
        .text("Consensus", ColumnStyle::Name, |&(a, item)| code(a, a.consensus[item]))
        .column("Mean", ColumnStyle::Number, |&(a, item)| {
            ReportCell::optional(
                a.panel.ratings.mean_score(item).filter(|_| a.panel.scale.has_scores()),
                NumberFormat::Decimal,
            )
        });

    // A run's answers are those of the item's source, and share one column.
    fn column<'a>(a: &Assessment, model: &'a str) -> &'a str {
        if model == a.panel.source { "model_answer" } else { model }
    }
    let mut names: Vec<&str> = Vec::new();
    for name in results.comparisons().map(|(a, model)| column(a, &model.model)) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    for name in &names {
        let of_part =
            |a: &'a Assessment| a.panel.items.models.iter().find(|model| column(a, &model.name) == *name);
        let models = Vec::from_iter(parts.iter().map(of_part));
        table = table.named(name, ColumnStyle::Name, |&(a, item)| {
            let model = models[parts.element_offset(a).unwrap_or(0)];
            match model.and_then(|model| model.own_scores.as_ref()) {
                Some(scores) => ReportCell::optional(scores[item], NumberFormat::Decimal),
                None => ReportCell::text(code(a, model.and_then(|model| model.labels[item]))),
            }
        });
    }

    // The panels of a study share their contexts.
    let tags = results.assessments.iter().take(1).flat_map(|a| a.panel.items.tags.iter());
    for tag in tags.flat_map(|tags| tags.keys()).collect::<BTreeSet<_>>() {
        table =
            table.named(tag, ColumnStyle::Name, |&(a, item)| ReportCell::text(a.panel.items.tag(item, tag)));
    }
    table.first(0).note("")
}
