//! Each model beside a single person.

use tacit_forms::plan::ExtraStatistic;

use super::{ReportBlock, ReportSection, by_model, first_votes_note};
use crate::analysis::{Metric, Results};
use crate::render::table::ColumnStyle;

pub const SECTION: ReportSection = ReportSection {
    name: "ceiling",
    title: "Could a model stand in for a person?",
    introduction: "People do not always match the consensus either, so the fair bar for a model is one person, not 100%.",
    without_answers: false,
    blocks,
};

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let rows =
        results.comparisons().filter(|(assessment, _)| assessment.measure().has(ExtraStatistic::Ceiling));
    let ceiling = by_model("ceiling", "The human ceiling", rows)
        .count("Votes", |(assessment, _)| assessment.panel.first_votes().all_votes().len())
        .metrics(&[Metric::HumanCeiling, Metric::ModelHeldOut, Metric::CeilingGap], |(_, model)| &model.estimates)
        .note(&format!(
            "Each vote is held out in turn. It, and the model's answer, are scored against the plurality of the rest.{}",
            first_votes_note(results)
        ));

    let tested = results.comparisons().filter(|(_, model)| model.alt_test.is_some());
    let verdict =
        |passes: Option<bool>| passes.map_or("", |passes| if passes { "passes" } else { "does not pass" });
    let alternative = by_model("alternative-annotator", "The alternative annotator test", tested)
        .metrics(&[Metric::RatersTested, Metric::WinningRate, Metric::AdvantageProbability], |(_, model)| {
            model.alt_test.as_ref().map_or(&model.estimates, |test| &test.estimates)
        })
        .text("Verdict", ColumnStyle::Name, |(_, model)| verdict(model.alt_test.as_ref().and_then(|test| test.passes)))
        .note(&format!(
            "The winning rate is the share of people whose lead over the model is shown to be below ε = {}; a model \
             passes at 50%. The advantage probability is how often the model does at least as well as a person. With \
             few items for each person, even a good model may not pass.{}",
            results.settings.epsilon,
            first_votes_note(results)
        ));
    vec![ceiling.into(), alternative.into()]
}
