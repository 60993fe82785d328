//! The headline: each model against the consensus, and against the other models.

use tacit_base::text::words::{counted, sentence_case};

use super::{AssessedComparison, ReportBlock, ReportSection, by_model, figure, point, with_labels};
use crate::analysis::{Metric, ModelDifference, Pairing, Reading, Results};
use crate::plot::{AxisRange, IntervalPoint, Intervals};
use crate::render::table::{ColumnStyle, ReportCell, ReportTable};

pub const SECTION: ReportSection = ReportSection {
    name: "agreement",
    title: "Models against people",
    introduction: "Model-human agreement (MHA) is the share of items on which the model's answer equals people's \
                   consensus. It means little unless it beats the constant baseline: the score of always giving the \
                   commonest consensus answer.",
    without_answers: false,
    blocks,
};

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let unit = results.unit();

    let table = by_model("agreement", "Model-human agreement", with_labels(results))
        .count("Items", |(_, model)| model.compared)
        .metrics(&[Metric::Mha], |(_, model)| &model.estimates)
        .metric(Metric::ConstantBaseline, baseline)
        .metrics(&[Metric::MhaOverBaseline], |(_, model)| &model.estimates)
        .metric(Metric::CohenKappa, |row| unless_review(row, Metric::CohenKappa))
        .column("Ties", ColumnStyle::Number, |(assessment, _)| match assessment.counts.even_splits {
            Some(_) => ReportCell::Empty,
            None => ReportCell::Count(assessment.counts.ties),
        })
        .column("Failed", ColumnStyle::Number, |(_, model)| failures(results, model.failures))
        .column("Even splits", ColumnStyle::Number, |(assessment, _)| {
            ReportCell::count(assessment.counts.even_splits)
        })
        .column(&sentence_case(&format!("{unit}s")), ColumnStyle::Number, |(_, model)| match unit {
            "item" => ReportCell::Empty,
            _ => ReportCell::Count(model.compared_clusters),
        });

    let with_kappa = with_labels(results).filter(|(assessment, _)| !assessment.measure().is_review());
    let kappas = by_model("kappa", "Cohen's κ in detail", with_kappa)
        .count("Items", |(_, model)| model.compared)
        .metrics(&[Metric::CohenKappa, Metric::KappaSe, Metric::WeightedKappa], |(_, model)| &model.estimates)
        .text("McHugh's band", ColumnStyle::Name, |(_, model)| model.kappa_band.unwrap_or_default())
        .note("The standard error takes items to be independent. Weights, given for ordered scales, are quadratic.");

    let mut note =
        "The lead is MHA minus the baseline. Tied items have no consensus and are not among those compared."
            .to_owned();
    if results.assessments.iter().any(|assessment| assessment.measure().is_review()) {
        note += " Where people rate the model's own decision, its side is constant and there is no baseline or κ. \
                 There an even split is no tie: it is among the items compared, and counts against the model.";
    }

    let mut blocks = Vec::new();
    blocks.extend(chart(results, Metric::Mha, "Model-human agreement", "Agreement with the human consensus"));
    blocks.push(table.note(&note).into());
    blocks.extend(chart(
        results,
        Metric::CohenKappa,
        "Cohen's κ",
        "Agreement beyond chance with the human consensus",
    ));
    blocks.extend([
        kappas.into(),
        differences(results, "differences", &[Metric::MhaDifference, Metric::KappaDifference]).into(),
    ]);
    blocks
}

pub fn brief(results: &Results) -> ReportTable {
    let rows =
        with_labels(results).filter(|(assessment, _)| assessment.panel.scale.is_read_as(Reading::Labels));
    by_model("", "Models against people", rows)
        .count("Items", |(_, model)| model.compared)
        .metrics(&[Metric::Mha], |(_, model)| &model.estimates)
        .column("Baseline", ColumnStyle::Number, baseline)
        .metric(Metric::CohenKappa, |row| unless_review(row, Metric::CohenKappa))
        .column("Failed", ColumnStyle::Number, |(_, model)| failures(results, model.failures))
        .note("")
}

/// The column is left out where no model failed.
pub fn failures(results: &Results, count: usize) -> ReportCell {
    if results.comparisons().any(|(_, model)| model.failures > 0) {
        ReportCell::Count(count)
    } else {
        ReportCell::Empty
    }
}

fn unless_review((assessment, model): &AssessedComparison, metric: Metric) -> ReportCell {
    if assessment.measure().is_review() {
        ReportCell::Empty
    } else {
        ReportCell::metric(&model.estimates, metric)
    }
}

fn baseline(row: &AssessedComparison) -> ReportCell {
    match unless_review(row, Metric::ConstantBaseline) {
        ReportCell::Number { value, format, .. } => ReportCell::number(value, format),
        other => other,
    }
}

fn chart(results: &Results, metric: Metric, axis: &str, caption: &str) -> Option<ReportBlock> {
    let is_mha = metric == Metric::Mha;
    let rows = with_labels(results).filter(|(assessment, _)| is_mha || !assessment.measure().is_review());
    let points = rows.map(|(assessment, model)| IntervalPoint {
        references: model
            .estimates
            .value(Metric::ConstantBaseline)
            .filter(|_| is_mha && !assessment.measure().is_review())
            .into_iter()
            .collect(),
        ..point(&assessment.measure().title, &model.model, model.compared, &model.estimates, metric)
    });

    let chart = Intervals {
        axis: axis.to_owned(),
        range: if is_mha { AxisRange::Percent } else { AxisRange::Coefficient },
        reference: "Constant baseline",
        points: points.collect(),
        ..Intervals::default()
    };
    let caption = format!("{caption}. n is the number of items compared.");
    chart.points.iter().any(|point| point.value.is_some()).then(|| figure(metric.key(), &caption, chart))
}

/// Of the pairs of models that have the first of `metrics`.
pub fn differences(results: &Results, name: &str, metrics: &[Metric]) -> ReportTable {
    let pairing = |difference: &&ModelDifference| match difference.paired_by {
        Pairing::Items => counted(difference.shared, "item"),
        Pairing::Contexts => counted(difference.shared, results.unit()),
        Pairing::Nothing => "nothing".to_owned(),
    };
    let rows = results.differences.iter().filter(|difference| difference.estimates.get(metrics[0]).is_some());
    ReportTable::builder(name, "Differences between models", rows)
        .text("Measure", ColumnStyle::Group, |difference| difference.title.clone())
        .text("First", ColumnStyle::Name, |difference| difference.first.clone())
        .text("Second", ColumnStyle::Name, |difference| difference.second.clone())
        .text("Paired on", ColumnStyle::Name, pairing)
        .metrics(metrics, |difference| &difference.estimates)
        .note(
            "The first model minus the second. An interval that holds 0 does not tell them apart. Intervals are not \
             widened for the number of comparisons.",
        )
}
