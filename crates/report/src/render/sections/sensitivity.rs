//! The results under other rules.

use super::{AssessedComparison, ReportBlock, ReportSection, by_model, title_of};
use crate::analysis::{Metric, Results, Variant, Variation};
use crate::render::table::{ColumnStyle, ReportCell, ReportTable, TableBuilder};

pub const SECTION: ReportSection = ReportSection {
    name: "sensitivity",
    title: "Do exclusions and ties matter?",
    introduction: "Whom to exclude and what to do with a tie are choices. A finding that holds under only one of them is fragile.",
    without_answers: false,
    blocks,
};

const STRICTNESS: [Metric; 4] =
    [Metric::ModelStrictRate, Metric::HumanStrictRate, Metric::McNemarP, Metric::BinomialP];

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let exclusion =
        |name, title, metric| Some(under(results, (name, title), metric, &Variant::EXCLUSION)?.note(""));
    let on_scale =
        exclusion("score-exclusion-rules", "Spearman's ρ under other exclusion rules", Metric::Spearman);
    let exclusion = exclusion("exclusion-rules", "MHA under other exclusion rules", Metric::Mha);
    let ties = under(
        results,
        ("tie-rules", "MHA under other rules for ties and consensus"),
        Metric::Mha,
        &Variant::CONSENSUS,
    );
    let ties =
        ties.map(|table| table.note("A tie goes to the model only if its answer is among those tied."));

    let all = ReportTable::builder("sensitivity", "Every figure under every rule", &results.sensitivity)
        .text("Measure", ColumnStyle::Name, |variation| title_of(results, &variation.measure))
        .text("Model", ColumnStyle::Name, |variation| variation.source.clone())
        .text("Rule", ColumnStyle::Name, |variation| variation.rule.title())
        .column("People", ColumnStyle::Number, |variation| ReportCell::count(variation.raters))
        .count("Items", |variation| variation.compared)
        .metrics(&[Metric::Mha, Metric::CohenKappa, Metric::Spearman], |variation| &variation.estimates)
        .metrics(&STRICTNESS, |variation| &variation.estimates);

    let tables = [on_scale, exclusion, ties, Some(straight_liners(results)), Some(all.first(0).note(""))];
    tables.into_iter().flatten().map(ReportBlock::from).collect()
}

fn variation<'a>(
    results: &'a Results,
    (assessment, model): &AssessedComparison,
    rule: Variant,
) -> Option<&'a Variation> {
    let is_it =
        |v: &&Variation| v.rule == rule && v.measure == assessment.measure().name && v.source == model.model;
    results.sensitivity.iter().find(is_it)
}

/// One figure of every model that has it, under each of `rules`.
fn under<'a>(
    results: &'a Results,
    (name, title): (&str, &str),
    metric: Metric,
    rules: &[Variant],
) -> Option<TableBuilder<AssessedComparison<'a>>> {
    results.sensitivity.iter().find(|variation| rules.contains(&variation.rule))?;

    let rows = results.comparisons().filter(|(_, model)| model.estimates.get(metric).is_some());
    let reported = |(_, model): &AssessedComparison| ReportCell::bare_metric(&model.estimates, metric);
    let table = by_model(name, title, rows).column("As reported", ColumnStyle::Number, reported);
    Some(rules.iter().fold(table, |table, &rule| {
        let cell = |row: &AssessedComparison| {
            variation(results, row, rule)
                .map_or(ReportCell::Empty, |v| ReportCell::metric(&v.estimates, metric))
        };
        table.column(rule.title(), ColumnStyle::Number, cell)
    }))
}

fn straight_liners(results: &Results) -> ReportTable {
    let strict = results.comparisons().filter(|(assessment, _)| assessment.panel.scale.strict().is_some());
    let rows = strict.filter_map(|row @ (assessment, model)| {
        let without = variation(results, &row, Variant::NoStraightLiners)?;
        Some([
            (row, "with", assessment.counts.raters, &model.estimates),
            (row, "without", without.raters, &without.estimates),
        ])
    });
    ReportTable::builder("straight-liners", "Strictness with and without straight-liners", rows.flatten())
        .text("Measure", ColumnStyle::Group, |((assessment, _), ..)| assessment.measure().title.clone())
        .text("Model", ColumnStyle::Group, |((_, model), ..)| model.model.clone())
        .text("Straight-liners", ColumnStyle::Name, |&(_, which, ..)| which)
        .count("People", |&(_, _, raters, _)| raters.unwrap_or_default())
        .metrics(&STRICTNESS, |(.., estimates)| estimates)
        .note("A straight-liner gave one answer to every row. If it was the strict one, they also pass every false check.")
}
