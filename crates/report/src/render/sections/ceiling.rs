//! Each model beside a single person.

use super::{ReportBlock, ReportSection, by_model, first_votes_note};
use crate::analysis::{AltOutcome, Comparison, Metric, Reading, Results};
use crate::render::table::{ColumnStyle, ReportTable};

pub const SECTION: ReportSection = ReportSection {
    name: "ceiling",
    title: "Could a model stand in for a person?",
    introduction: "People do not always match the consensus either, so the fair bar for a model is one person, not 100%.",
    without_answers: false,
    blocks,
};

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let ceiling = |name: &str, title: &str, reading: Reading, note: &str| {
        let rows = results.comparisons().filter(|(_, model)| model.estimates.get(reading.gap()).is_some());
        by_model(name, title, rows)
            .count("Votes", |(assessment, _)| assessment.panel.reliability_votes().all_votes().len())
            .metrics(&[reading.ceiling(), reading.held_out(), reading.gap()], |(_, model)| &model.estimates)
            .note(&format!("{note}{}", first_votes_note(results)))
    };
    let on_scale = ceiling(
        "score-ceiling",
        "The human ceiling on a scale",
        Reading::Scores,
        "Each person's scores, and the model's on the same items, are correlated with the mean of the other people's. \
         The figures are the mean of those Spearman's ρ.",
    );
    let on_labels = ceiling(
        "ceiling",
        "The human ceiling",
        Reading::Labels,
        "Each vote is held out in turn. It, and the model's answer, are scored against the plurality of the rest.",
    );

    let tests = [
        alternative("alternative-annotator", "The alternative annotator test", results, |it| {
            it.alt_test.as_ref()
        }),
        alternative(
            "alternative-annotator-by-distance",
            "The same test, if the labels are scores",
            results,
            |it| it.alt_test_by_distance.as_ref(),
        ),
    ];
    [on_scale, on_labels].into_iter().chain(tests).map(ReportBlock::from).collect()
}

fn alternative(
    name: &str,
    title: &str,
    results: &Results,
    test: fn(&Comparison) -> Option<&AltOutcome>,
) -> ReportTable {
    let verdict = |passes: bool| if passes { "passes" } else { "does not pass" };
    let has_scale = results.assessments.iter().any(|assessment| assessment.panel.scale.has_scores());
    by_model(name, title, results.comparisons().filter(|(_, model)| test(model).is_some()))
        .metrics(&[Metric::RatersTested, Metric::WinningRate, Metric::AdvantageProbability], |(_, model)| {
            test(model).map_or(&model.estimates, |test| &test.estimates)
        })
        .text("Verdict", ColumnStyle::Name, |(_, model)| test(model).and_then(|test| test.passes).map_or("", verdict))
        .note(&format!(
            "The winning rate is the share of people whose lead over the model is shown to be below ε = {}; a model \
             passes at 50%. The advantage probability is how often the model does at least as well as a person.{} With \
             few items for each person, even a good model may not pass.{}",
            results.settings.epsilon,
            if has_scale { " Of two scores, the one nearer to the other people's does better." } else { "" },
            first_votes_note(results)
        ))
}
