//! The models that sat the study, ranked on each measure.

use super::{ReportBlock, ReportSection, figure, point};
use crate::analysis::leaderboard::{
    AgreementDifference, Leaderboard, LeaderboardEntry, LeaderboardModel, MeasureLeaderboard,
};
use crate::analysis::{Metric, Reading, Results};
use crate::plot::{IntervalPoint, Intervals};
use crate::render::table::{ColumnStyle, ReportCell, ReportTable, TableBuilder};

pub const SECTION: ReportSection = ReportSection {
    name: "leaderboard",
    title: "Models as participants",
    introduction: "These models filled in the same forms as the participants above, and are scored against those \
                   participants' consensus on the items that both answered. No model's answer is part of it.",
    without_answers: true,
    blocks,
};

type Ranked<'a> = (&'a MeasureLeaderboard, &'a LeaderboardEntry);

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let Some(study) = &results.study else { return Vec::new() };
    let leaderboard = &study.leaderboard;
    let agreement = ranking("leaderboard", "The leaderboard", leaderboard)
        .count("Items", |(board, entry)| entry.items(board.readings[0]))
        .metrics(&[Metric::Spearman, Metric::Mae, Metric::Mha], |(_, entry)| &entry.estimates)
        .metric(Metric::ConstantBaseline, |(_, entry)| ReportCell::bare_metric(&entry.estimates, Metric::ConstantBaseline))
        .metrics(&[Metric::MhaOverBaseline, Metric::CohenKappa], |(_, entry)| &entry.estimates)
        .count("Contexts", |(_, entry)| entry.compared_clusters)
        .note(
            "The items of all sources are pooled. With several samples, an item counts by the share of them that \
             match. The baseline is taken on each model's own items. Where a decision is rated, the consensus \
             here is the rating with most votes. On a scale, a model's score is the mean of its samples', and Spearman's ρ ranks it.",
        );

    let ceiling = ranking("leaderboard-ceiling", "Each model beside one participant", leaderboard)
        .metric(Metric::HumanCeiling, |row| by_reading(row, Reading::ceiling))
        .metric(Metric::ModelHeldOut, |row| by_reading(row, Reading::held_out))
        .keyed("Model minus people", Metric::CeilingGap.key(), ColumnStyle::Number, |row| by_reading(row, Reading::gap))
        .note("On the items that the model answered, each vote is held out in turn and scored against the rest: by the share that match, or on a scale by Spearman's ρ.");

    let behaviour = ranking("leaderboard-behaviour", "How steadily each model answers", leaderboard)
        .count("Asked", |(_, entry)| entry.asked)
        .metrics(&[Metric::SelfConsistency, Metric::OrderBias, Metric::UnparseableShare], |(_, it)| &it.estimates)
        .note(
            "Self-consistency is the chance that two samples give an item the same answer. Order bias is how much \
             more often than chance the option shown first is chosen: 0 if the order does not matter.",
        );

    let tables = [agreement, differences(leaderboard), ceiling, behaviour, sittings_table(leaderboard)];
    chart(leaderboard).into_iter().chain(tables.map(ReportBlock::from)).collect()
}

pub fn brief(leaderboard: &Leaderboard) -> [ReportTable; 2] {
    let plain = [
        ("Baseline", Metric::ConstantBaseline),
        ("Ceiling", Metric::HumanCeiling),
        ("Consistency", Metric::SelfConsistency),
        ("Order bias", Metric::OrderBias),
    ];

    let table = ranking("", "Models as participants", leaderboard)
        .count("Items", |(board, entry)| entry.items(board.readings[0]))
        .metrics(&[Metric::Spearman, Metric::Mha], |(_, entry)| &entry.estimates);
    let table = plain.iter().fold(table, |table, &(title, metric)| {
        table.column(title, ColumnStyle::Number, |(_, entry)| {
            ReportCell::bare_metric(&entry.estimates, metric)
        })
    });

    let sittings = ReportTable::builder("", "The models' sittings", &leaderboard.models)
        .text("Cohort", ColumnStyle::Name, |it| it.cohort.clone())
        .count("Sittings", |it| it.sittings)
        .metrics(&[Metric::ChecksPassedShare, Metric::UnparseableShare], |it| &it.estimates)
        .count("Calls", |it| it.effort.calls)
        .metrics(&[Metric::Cost], |it| &it.estimates);
    [table.note(""), sittings.note("")]
}

/// The figure that `metric` picks for the reading that ranks the row's measure.
fn by_reading((board, entry): &Ranked, metric: fn(Reading) -> Metric) -> ReportCell {
    ReportCell::metric(&entry.estimates, metric(board.readings[0]))
}

fn rows(leaderboard: &Leaderboard) -> impl Iterator<Item = Ranked<'_>> {
    leaderboard.measures.iter().flat_map(|board| board.ranking.iter().map(move |entry| (board, entry)))
}

fn ranking<'a>(name: &str, title: &str, leaderboard: &'a Leaderboard) -> TableBuilder<Ranked<'a>> {
    ReportTable::builder(name, title, rows(leaderboard))
        .text("Measure", ColumnStyle::Group, |(board, _)| board.title.clone())
        .text("Cohort", ColumnStyle::Name, |(_, entry)| entry.cohort.clone())
}

fn chart(leaderboard: &Leaderboard) -> Option<ReportBlock> {
    let points = rows(leaderboard).map(|(board, entry)| IntervalPoint {
        references: Vec::from_iter(entry.estimates.value(Metric::ConstantBaseline)),
        ..point(&board.title, &entry.cohort, entry.compared, &entry.estimates, Metric::Mha)
    });
    let chart = Intervals {
        axis: "Model-human agreement".to_owned(),
        reference: "Constant baseline",
        points: points.collect(),
        ..Intervals::default()
    };
    let caption = "Models as participants: agreement with the consensus. n is the number of items compared.";
    chart.points.iter().any(|point| point.value.is_some()).then(|| figure("leaderboard-mha", caption, chart))
}

fn differences(leaderboard: &Leaderboard) -> ReportTable {
    let differences = leaderboard
        .measures
        .iter()
        .flat_map(|board| board.differences.iter().map(move |difference| (board, difference)));
    ReportTable::builder::<(&MeasureLeaderboard, &AgreementDifference)>(
        "leaderboard-differences",
        "Paired differences on the leaderboard",
        differences,
    )
    .text("Measure", ColumnStyle::Group, |(board, _)| board.title.clone())
    .text("First", ColumnStyle::Name, |(_, difference)| difference.first.clone())
    .text("Second", ColumnStyle::Name, |(_, difference)| difference.second.clone())
    .count("Shared items", |(_, difference)| difference.shared)
    .metrics(&[Metric::SpearmanDifference, Metric::MhaDifference], |(_, difference)| &difference.estimates)
    .note(
        "The first minus the second, on the items that both answered. An interval that holds 0 does not tell \
             them apart. Intervals are not widened for the number of comparisons.",
    )
}

fn sittings_table(leaderboard: &Leaderboard) -> ReportTable {
    ReportTable::builder::<&LeaderboardModel>("leaderboard-models", "The models' sittings", &leaderboard.models)
        .text("Cohort", ColumnStyle::Name, |it| it.cohort.clone())
        .text("Model", ColumnStyle::Name, |it| it.model.clone())
        .count("Samples", |it| it.samples)
        .count("Sittings", |it| it.sittings)
        .count("Checks", |it| it.checks)
        .metrics(&[Metric::ChecksPassedShare, Metric::UnparseableShare], |it| &it.estimates)
        .count("Calls", |it| it.effort.calls)
        .count("Tokens", |it| (it.effort.prompt_tokens + it.effort.completion_tokens) as usize)
        .metrics(&[Metric::Cost], |it| &it.estimates)
        .note(
            "Of finished sittings. A failed attention check excludes no model. The cost is at the prices given, and \
             counts replies that came from the cache too.",
        )
}
