//! On a scale: each model's scores against people's mean.

use super::{
    AssessedComparison, ReportBlock, ReportSection, agreement, by_model, figure, first_votes_note, point,
    with_scores,
};
use crate::analysis::{Metric, Results};
use crate::plot::{AxisRange, IntervalPoint, Intervals};
use crate::render::table::{ColumnStyle, ReportTable, TableBuilder};

pub const SECTION: ReportSection = ReportSection {
    name: "scores",
    title: "Models' scores against people's",
    introduction: "An item's human score is the mean of its ratings, so no item is left out as a tie. A correlation \
                   says whether a model puts the items in people's order, and an error how far its scores are from theirs.",
    without_answers: false,
    blocks,
};

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let correlations = table(
        "correlations",
        "Correlations with people's mean score",
        results,
        &[Metric::Spearman, Metric::Pearson, Metric::Kendall],
    )
    .column("Failed", ColumnStyle::Number, |(_, model)| agreement::failures(results, model.failures))
    .note(&format!(
        "Models are ranked by Spearman's ρ. Kendall's τ is τ-b, which allows for ties.{}",
        first_votes_note(results)
    ));
    let errors = table(
        "errors",
        "Errors against people's mean score",
        results,
        &[Metric::Mae, Metric::Rmse, Metric::MeanError],
    )
    .note("In the units of people's scores. The mean error is above 0 for a model that scores higher than people.");
    let differences = [Metric::SpearmanDifference, Metric::PearsonDifference, Metric::MaeDifference];

    let tables = [correlations, errors, agreement::differences(results, "score-differences", &differences)];
    chart(results).into_iter().chain(tables.map(ReportBlock::from)).collect()
}

pub fn brief(results: &Results) -> ReportTable {
    table(
        "",
        "Models' scores against people's mean",
        results,
        &[Metric::Spearman, Metric::Pearson, Metric::Mae],
    )
    .column("Failed", ColumnStyle::Number, |(_, model)| agreement::failures(results, model.failures))
    .note("")
}

fn table<'a>(
    name: &str,
    title: &str,
    results: &'a Results,
    metrics: &[Metric],
) -> TableBuilder<AssessedComparison<'a>> {
    by_model(name, title, with_scores(results))
        .count("Items", |(_, model)| model.scored.unwrap_or(0))
        .metrics(metrics, |(_, model)| &model.estimates)
}

fn chart(results: &Results) -> Option<ReportBlock> {
    let points = with_scores(results).into_iter().map(|(assessment, model)| IntervalPoint {
        ceiling: model.estimates.value(Metric::SpearmanCeiling),
        ..point(
            &assessment.measure().title,
            &model.model,
            model.scored.unwrap_or(0),
            &model.estimates,
            Metric::Spearman,
        )
    });
    let chart = Intervals {
        axis: "Spearman's ρ with people's mean".to_owned(),
        range: AxisRange::Coefficient,
        points: points.collect(),
        ..Intervals::default()
    };
    let caption = "Rank correlation with people's mean score. n is the number of items.";
    chart.points.iter().any(|point| point.value.is_some()).then(|| figure("spearman", caption, chart))
}
