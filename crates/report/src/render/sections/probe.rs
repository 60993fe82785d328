//! The three checks of the NLI probe.

use tacit_base::text::words::{counted, listed};
use tacit_forms::plan::ExtraStatistic;

use super::{ReportBlock, ReportSection, title_of};
use crate::analysis::probe::{MeanScores, Probe, ProbeCheck};
use crate::analysis::{Metric, NumberFormat, Results};
use crate::render::table::{ColumnStyle, ReportCell, ReportTable, TableBuilder};

pub const SECTION: ReportSection = ReportSection {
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

const CHECKS: [(ProbeCheck, &str, &str, &str); 3] = [
    (
        ProbeCheck::ByConsensus,
        "nli-by-consensus",
        "NLI scores by people's label",
        "Items with no consensus are left out.",
    ),
    (
        ProbeCheck::ByModel,
        "nli-by-model",
        "NLI scores by the model's label",
        "Every scored item counts, rated or not.",
    ),
    (
        ProbeCheck::Disagreement,
        "nli-disagreements",
        "NLI scores where the model and people disagree",
        "In A the model discarded a triplet that people accept; in B it kept one that they reject.",
    ),
];

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let Some(study) = &results.study else { return Vec::new() };
    let is_planned =
        results.assessments.iter().any(|assessment| assessment.measure().has(ExtraStatistic::NliProbe));
    if study.probes.is_empty() {
        let hint =
            format!("No triplet has been scored yet. To fill this section, run: tacit probe {}", study.name);
        return if is_planned { vec![ReportBlock::Remark(hint)] } else { Vec::new() };
    }

    let tables = checks(results, &study.probes).into_iter().chain([items(results, &study.probes)]);
    tables.map(ReportBlock::from).collect()
}

/// A table for each check.
pub fn checks(results: &Results, probes: &[Probe]) -> Vec<ReportTable> {
    let is_divided = probes.iter().flat_map(|probe| &probe.checks).any(|means| means.group.is_some());
    let group = |means: &MeanScores| match &means.group {
        Some(group) => group.to_string(),
        None if is_divided => "all".to_owned(),
        None => String::new(),
    };
    let metrics = [Metric::Entailment, Metric::Neutral, Metric::Contradiction, Metric::EntailRate];

    let table = |(check, name, title, remark): (ProbeCheck, &str, &str, &str)| {
        let rows = probes.iter().flat_map(|probe| probe.checks.iter().map(move |means| (probe, means)));
        by_probe(
            results,
            probes,
            ReportTable::builder(name, title, rows.filter(|(_, means)| means.check == check)),
        )
        .text("Group", ColumnStyle::Group, |(_, means)| group(means))
        .text("Label", ColumnStyle::Name, |(_, means)| means.wording.clone())
        .count("Items", |(_, means)| means.items)
        .count("Contexts", |(_, means)| means.contexts)
        .metrics(&metrics, |(_, means)| &means.estimates)
        .note(&format!("{remark} {}", note(probes)))
    };
    CHECKS.map(table).into()
}

/// Only a CSV file, for reading the cases one by one.
fn items(results: &Results, probes: &[Probe]) -> ReportTable {
    let rows = probes.iter().flat_map(|probe| probe.items.iter().map(move |item| (probe, item)));
    let probability = |value| ReportCell::number(Ok(value), NumberFormat::Decimal);
    by_probe(results, probes, ReportTable::builder("nli-scores", "The NLI score of each triplet", rows))
        .text("Item", ColumnStyle::Name, |(_, item)| item.item.clone())
        .text("Premise", ColumnStyle::Prose, |(_, item)| item.pair.premise.clone())
        .text("Hypothesis", ColumnStyle::Prose, |(_, item)| item.pair.hypothesis.clone())
        .text("Consensus", ColumnStyle::Name, |(_, item)| item.consensus.clone().unwrap_or_default())
        .text("Model's label", ColumnStyle::Name, |(_, item)| item.model_label.clone().unwrap_or_default())
        .column("Entailment", ColumnStyle::Number, |(_, item)| probability(item.score.entailment))
        .column("Neutral", ColumnStyle::Number, |(_, item)| probability(item.score.neutral))
        .column("Contradiction", ColumnStyle::Number, |(_, item)| probability(item.score.contradiction))
        .text("Truncated", ColumnStyle::Name, |(_, item)| item.score.truncated)
        .first(0)
        .note("")
}

/// Begins a table with the columns that tell probes apart. The note names a sole NLI model.
fn by_probe<'a, T>(
    results: &Results,
    probes: &[Probe],
    table: TableBuilder<(&'a Probe, T)>,
) -> TableBuilder<(&'a Probe, T)> {
    let varies = |part: fn(&Probe) -> &str| probes.iter().any(|probe| part(probe) != part(&probes[0]));
    let models = varies(|probe| &probe.nli_model);
    let measures = varies(|probe| &probe.measure);
    table
        .text("NLI model", ColumnStyle::Group, |(probe, _)| if models { &*probe.nli_model } else { "" })
        .text(
            "Measure",
            ColumnStyle::Group,
            |(probe, _)| if measures { title_of(results, &probe.measure) } else { "" },
        )
        .text("Source", ColumnStyle::Group, |(probe, _)| probe.source.clone())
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
