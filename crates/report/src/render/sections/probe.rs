//! The three checks of the NLI probe.

use tacit_base::text::words::{counted, listed};
use tacit_forms::plan::Extra;

use super::{Block, Section, title_of};
use crate::analysis::probe::{Check, Means, Probe};
use crate::analysis::{Format, Metric, Results};
use crate::render::table::{Builder, Cell, Role, Table};

pub const SECTION: Section = Section {
    name: "probe",
    title: "An inference model's view",
    introduction: "A natural language inference (NLI) model reads each context and says how likely it is to entail \
                   each triplet, to leave it open or to contradict it. Entailment is stricter than what a reader \
                   infers, and such models are swayed by shared words: this is a diagnostic, not a judge.",
    without_answers: true,
    blocks,
};

/// The model behind tables 7 to 9 of the implicit-information paper.
const PAPERS_MODEL: &str = "microsoft/deberta-large-mnli";

const CHECKS: [(Check, &str, &str, &str); 3] = [
    (
        Check::ByConsensus,
        "nli-by-consensus",
        "NLI scores by people's label",
        "Items with no consensus are left out.",
    ),
    (
        Check::ByModel,
        "nli-by-model",
        "NLI scores by the model's label",
        "Every scored item counts, rated or not.",
    ),
    (
        Check::Disagreement,
        "nli-disagreements",
        "NLI scores where the model and people disagree",
        "In A the model discarded a triplet that people accept; in B it kept one that they reject.",
    ),
];

fn blocks(results: &Results) -> Vec<Block> {
    let Some(study) = &results.study else { return Vec::new() };
    let is_planned = results.assessments.iter().any(|assessment| assessment.measure().has(Extra::NliProbe));
    if study.probes.is_empty() {
        let hint =
            format!("No triplet has been scored yet. To fill this section, run: tacit probe {}", study.name);
        return is_planned.then_some(Block::Remark(hint)).into_iter().collect();
    }
    let tables = checks(results, &study.probes).into_iter().chain([items(results, &study.probes)]);
    tables.map(Block::from).collect()
}

/// A table for each check.
pub fn checks(results: &Results, probes: &[Probe]) -> Vec<Table> {
    let is_divided = probes.iter().flat_map(|probe| &probe.checks).any(|means| means.group.is_some());
    let group = |means: &Means| match &means.group {
        Some(group) => format!("{}: {}", group.by, group.value),
        None => if is_divided { "all" } else { "" }.to_owned(),
    };
    let metrics = [Metric::Entailment, Metric::Neutral, Metric::Contradiction, Metric::EntailRate];
    let table = |(check, name, title, remark): (Check, &str, &str, &str)| {
        let rows = probes.iter().flat_map(|probe| probe.checks.iter().map(move |means| (probe, means)));
        by_probe(results, probes, Table::of(name, title, rows.filter(|(_, means)| means.check == check)))
            .text("Group", Role::Group, |(_, means)| group(means))
            .text("Label", Role::Name, |(_, means)| means.wording.clone())
            .count("Items", |(_, means)| means.items)
            .count("Contexts", |(_, means)| means.contexts)
            .metrics(&metrics, |(_, means)| &means.estimates)
            .note(&format!("{remark} {}", note(probes)))
    };
    CHECKS.map(table).into()
}

/// Only a CSV file, for reading the cases one by one.
fn items(results: &Results, probes: &[Probe]) -> Table {
    let rows = probes.iter().flat_map(|probe| probe.items.iter().map(move |item| (probe, item)));
    let probability = |value| Cell::number(Ok(value), Format::Decimal);
    by_probe(results, probes, Table::of("nli-scores", "The NLI score of each triplet", rows))
        .text("Item", Role::Name, |(_, item)| item.item.clone())
        .text("Premise", Role::Prose, |(_, item)| item.pair.premise.clone())
        .text("Hypothesis", Role::Prose, |(_, item)| item.pair.hypothesis.clone())
        .text("Consensus", Role::Name, |(_, item)| item.consensus.clone().unwrap_or_default())
        .text("Model's label", Role::Name, |(_, item)| item.model_label.clone().unwrap_or_default())
        .column("Entailment", Role::Number, |(_, item)| probability(item.score.entailment))
        .column("Neutral", Role::Number, |(_, item)| probability(item.score.neutral))
        .column("Contradiction", Role::Number, |(_, item)| probability(item.score.contradiction))
        .text("Truncated", Role::Name, |(_, item)| item.score.truncated)
        .first(0)
        .note("")
}

/// Begins a table with the columns that tell probes apart. The note names a sole NLI model.
fn by_probe<'a, T>(
    results: &Results,
    probes: &[Probe],
    table: Builder<(&'a Probe, T)>,
) -> Builder<(&'a Probe, T)> {
    let varies = |part: fn(&Probe) -> &str| probes.iter().any(|probe| part(probe) != part(&probes[0]));
    let (models, measures) = (varies(|probe| &probe.nli_model), varies(|probe| &probe.measure));
    table
        .text("NLI model", Role::Group, |(probe, _)| if models { &*probe.nli_model } else { "" })
        .text(
            "Measure",
            Role::Group,
            |(probe, _)| if measures { title_of(results, &probe.measure) } else { "" },
        )
        .text("Source", Role::Group, |(probe, _)| probe.source.clone())
}

/// What holds for all three tables.
pub fn note(probes: &[Probe]) -> String {
    let models = probes.chunk_by(|a, b| a.nli_model == b.nli_model).map(|own| {
        let total = |count: fn(&Probe) -> usize| own.iter().map(count).sum::<usize>();
        let flaws =
            [(total(|p| p.unscored), "without a score yet"), (total(|p| p.truncated), "cut to its length")];
        let flaws = flaws.iter().filter(|(count, _)| *count > 0);
        match &*listed(flaws.map(|(count, flaw)| format!("{} {flaw}", counted(*count, "triplet")))) {
            "" => own[0].nli_model.clone(),
            flaws => format!("{} ({flaws})", own[0].nli_model),
        }
    });
    format!(
        "Mean probabilities from {}; the implicit-information paper used another model, {PAPERS_MODEL}. The entail \
         rate is the share of items for which entailment is likeliest. Intervals from under 30 contexts are too \
         narrow.",
        listed(models)
    )
}
