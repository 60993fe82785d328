//! The results under other rules.

use super::{Block, Compared, Section, by_model, title_of};
use crate::analysis::{Format, Metric, Results, Variant, Variation};
use crate::render::table::{Cell, Role, Table};

pub const SECTION: Section = Section {
    name: "sensitivity",
    title: "Do exclusions and ties matter?",
    introduction: "Whom to exclude and what to do with a tie are choices. A finding that holds under only one of them is fragile.",
    without_answers: false,
    blocks,
};

const STRICTNESS: [Metric; 4] =
    [Metric::ModelStrictRate, Metric::HumanStrictRate, Metric::McNemarP, Metric::BinomialP];

fn blocks(results: &Results) -> Vec<Block> {
    let exclusion =
        mha_under(results, "exclusion-rules", "MHA under other exclusion rules", &Variant::EXCLUSION, "");
    let note = "A tie goes to the model only if its answer is among those tied.";
    let ties = mha_under(
        results,
        "tie-rules",
        "MHA under other rules for ties and consensus",
        &Variant::CONSENSUS,
        note,
    );
    let all = Table::of("sensitivity", "Every figure under every rule", &results.sensitivity)
        .text("Measure", Role::Name, |variation| title_of(results, &variation.measure))
        .text("Model", Role::Name, |variation| variation.source.clone())
        .text("Rule", Role::Name, |variation| variation.rule.title())
        .column("People", Role::Number, |variation| variation.raters.map_or(Cell::Empty, Cell::Count))
        .count("Items", |variation| variation.compared)
        .metrics(&[Metric::Mha, Metric::CohenKappa], |variation| &variation.estimates)
        .metrics(&STRICTNESS, |variation| &variation.estimates);
    let tables = [exclusion, ties, Some(straight_liners(results)), Some(all.first(0).note(""))];
    tables.into_iter().flatten().map(Block::from).collect()
}

fn variation<'a>(
    results: &'a Results,
    (assessment, model): &Compared,
    rule: Variant,
) -> Option<&'a Variation> {
    let is_it =
        |v: &&Variation| v.rule == rule && v.measure == assessment.measure().name && v.source == model.model;
    results.sensitivity.iter().find(is_it)
}

fn mha_under(results: &Results, name: &str, title: &str, rules: &[Variant], note: &str) -> Option<Table> {
    results.sensitivity.iter().find(|variation| rules.contains(&variation.rule))?;
    let reported = |(_, model): &Compared| {
        model.estimates.get(Metric::Mha).map_or(Cell::Empty, |mha| Cell::number(mha.value, Format::Percent))
    };
    let table = by_model(name, title, results.comparisons()).column("As reported", Role::Number, reported);
    let table = rules.iter().fold(table, |table, &rule| {
        let cell = |row: &Compared| {
            variation(results, row, rule).map_or(Cell::Empty, |v| Cell::metric(&v.estimates, Metric::Mha))
        };
        table.column(rule.title(), Role::Number, cell)
    });
    Some(table.note(note))
}

fn straight_liners(results: &Results) -> Table {
    let strict = results.comparisons().filter(|(assessment, _)| assessment.panel.scale.strict().is_some());
    let rows = strict.filter_map(|row @ (assessment, model)| {
        let without = variation(results, &row, Variant::NoStraightLiners)?;
        Some([
            (row, "with", assessment.counts.raters, &model.estimates),
            (row, "without", without.raters, &without.estimates),
        ])
    });
    Table::of("straight-liners", "Strictness with and without straight-liners", rows.flatten())
        .text("Measure", Role::Group, |((assessment, _), ..)| assessment.measure().title.clone())
        .text("Model", Role::Group, |((_, model), ..)| model.model.clone())
        .text("Straight-liners", Role::Name, |&(_, which, ..)| which)
        .count("People", |&(_, _, raters, _)| raters.unwrap_or_default())
        .metrics(&STRICTNESS, |(.., estimates)| estimates)
        .note("A straight-liner gave one answer to every row. If it was the strict one, they also pass every false check.")
}
