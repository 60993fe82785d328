//! How people rank the systems that made the items, and what each judge makes of them.

use tacit_stats::Undefined;

use super::{ReportBlock, ReportSection, figure, first_votes_note, point};
use crate::analysis::{Estimates, JudgeOfSystems, Metric, Results, SystemStanding, Systems};
use crate::plot::{AxisRange, IntervalPoint, Intervals, RowLabel};
use crate::render::table::{ColumnStyle, ReportCell, ReportTable, TableBuilder};

pub const SECTION: ReportSection = ReportSection {
    name: "systems",
    title: "How people rank the systems",
    introduction: "A system is whatever made the texts that were judged. To tell two apart, go by the interval of their \
                   difference: their own intervals share the luck of the questions, and so overlap more.",
    without_answers: false,
    blocks,
};

pub const JUDGES: ReportSection = ReportSection {
    name: "judges",
    title: "Do the judges rank the systems as people do?",
    introduction: "A judge that errs on single items may still order the systems rightly, and one that is mostly right \
                   may favour a long answer, or whichever it reads first.",
    without_answers: false,
    blocks: judges_blocks,
};

const MOST_SHOWN: usize = 100;
/// In a terminal, and in a chart.
const MOST_IN_BRIEF: usize = 40;
const STANDINGS: [Metric; 3] = [Metric::MeanScore, Metric::Rating, Metric::WinRate];

type Standing<'a> = (&'a Systems, &'a (String, SystemStanding));

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let table = with_counts(standings("systems", "The systems", results.systems.iter()));
    let table = table.first(MOST_SHOWN).note(&note(results));

    let rows =
        results.systems.iter().flat_map(|systems| systems.differences.iter().map(move |it| (systems, it)));
    let differences = ReportTable::builder("system-differences", "Differences between systems", rows)
        .text("Measure", ColumnStyle::Group, |(systems, _)| systems.title.clone())
        .text("First", ColumnStyle::Name, |(_, difference)| difference.first.clone())
        .text("Second", ColumnStyle::Name, |(_, difference)| difference.second.clone())
        .metrics(&[Metric::MeanDifference, Metric::RatingDifference], |(_, difference)| &difference.estimates)
        .first(MOST_SHOWN)
        .note(
            "The first minus the second; with over eight systems, each against the next. An interval that holds 0 does \
             not tell them apart. Intervals are not widened for the number of comparisons.",
        );

    let charts = results
        .systems
        .iter()
        .filter_map(|systems| chart(&format!("systems-{}", systems.title), systems, MOST_IN_BRIEF, &[]));
    charts.chain([table.into(), differences.into()]).collect()
}

/// Of the whole, where a table has groups.
pub fn brief(results: &Results) -> ReportTable {
    with_counts(standings("", "Systems", results.systems.iter().take(1))).first(MOST_IN_BRIEF).note("")
}

pub fn standings<'a>(
    name: &str,
    title: &str,
    all: impl Iterator<Item = &'a Systems>,
) -> TableBuilder<Standing<'a>> {
    let rows = all.flat_map(|systems| systems.ranked.0.iter().map(move |standing| (systems, standing)));
    ReportTable::builder(name, title, rows)
        .text("Measure", ColumnStyle::Group, |(systems, _)| systems.title.clone())
        .column("Rank", ColumnStyle::Number, |(_, (_, standing))| ReportCell::count(standing.rank))
        .text("System", ColumnStyle::Name, |(_, (name, _))| name.clone())
        .metrics(&STANDINGS, |(_, (_, standing))| &standing.estimates)
}

fn with_counts(table: TableBuilder<Standing<'_>>) -> TableBuilder<Standing<'_>> {
    let count = |is_pairwise: bool| {
        move |(systems, (_, it)): &Standing| {
            ReportCell::count((systems.is_pairwise == is_pairwise).then_some(it.count))
        }
    };
    table.column("Items", ColumnStyle::Number, count(false)).column("Votes", ColumnStyle::Number, count(true))
}

pub fn note(results: &Results) -> String {
    let ratings = "Ratings are Bradley-Terry strengths around a mean of 1000: a lead of 100 points wins 64% of the time. A \
                   tie is half a win. A win rate depends on whom a system met, and a rating does not.";
    let has_ratings = results.systems.iter().any(|systems| systems.is_pairwise);
    format!("{}{}", if has_ratings { ratings } else { "" }, first_votes_note(results))
}

/// The first `most` systems, with what some `judges` make of them.
pub fn chart(name: &str, systems: &Systems, most: usize, judges: &[JudgeOfSystems]) -> Option<ReportBlock> {
    let metric = systems.headline();
    let mut points = Vec::new();
    for (system, standing) in systems.ranked.0.iter().take(most) {
        let own = point("", system, standing.count, &standing.estimates, metric);
        let of_judge = |(series, judge): (usize, &JudgeOfSystems)| {
            let (_, standing) = judge.ranked.0.iter().find(|(other, _)| other == system)?;
            let label = RowLabel::clone(&own.label);
            Some(IntervalPoint { label, series, ..point("", "", 0, &standing.estimates, metric) })
        };
        let others: Vec<IntervalPoint> = (1..).zip(judges).filter_map(of_judge).collect();
        points.push(own);
        points.extend(others);
    }

    let names = judges.iter().map(|judge| judge.model.clone());
    let series =
        if judges.is_empty() { Vec::new() } else { ["People".to_owned()].into_iter().chain(names).collect() };
    let (axis, unit) =
        if systems.is_pairwise { ("Bradley-Terry rating", "votes") } else { ("Mean score", "items") };
    let chart =
        Intervals { axis: axis.to_owned(), range: AxisRange::Fitted, series, points, ..Intervals::default() };

    let which = if systems.ranked.0.len() > most {
        format!("The first {most} systems")
    } else {
        "The systems".to_owned()
    };
    let on = if systems.title.is_empty() { String::new() } else { format!(" on “{}”", systems.title) };
    let caption =
        format!("{which} as people rank them{on}, with 95% intervals. n is the number of people's {unit}.");
    chart.points.iter().any(|point| point.value.is_some()).then(|| figure(name, &caption, chart))
}

fn judges_blocks(results: &Results) -> Vec<ReportBlock> {
    let judges = || {
        results.systems.iter().flat_map(|systems| systems.judges.iter().map(move |judge| (systems, judge)))
    };
    let rows =
        judges().flat_map(|(systems, judge)| judge.ranked.0.iter().map(move |it| (systems, judge, it)));
    let own = ReportTable::builder("systems-by-judge", "The systems as each judge ranks them", rows)
        .text("Measure", ColumnStyle::Group, |(systems, ..)| systems.title.clone())
        .text("Model", ColumnStyle::Group, |(_, judge, _)| judge.model.clone())
        .column("Rank", ColumnStyle::Number, |(.., (_, standing))| ReportCell::count(standing.rank))
        .text("System", ColumnStyle::Name, |(.., (name, _))| name.clone())
        .metrics(&STANDINGS, |(.., (_, standing))| &standing.estimates)
        .first(MOST_IN_BRIEF)
        .note("");

    let [length, position] = leanings(results);
    vec![orders(results).into(), length.into(), position.into(), own.into()]
}

pub fn orders(results: &Results) -> ReportTable {
    let is_defined = |estimates: &Estimates| {
        estimates.get(Metric::SystemKendall).is_some_and(|it| it.value != Err(Undefined::TooFewSystems))
    };
    by_judge("system-orders", "Each judge's figures for the systems against people's", results, is_defined)
        .metrics(&[Metric::SystemKendall, Metric::SystemSpearman, Metric::SystemPearson], |row| row.2)
        .note("Correlations over the systems. Kendall's τ is 1 if the orders are the same, and falls with each pair that is swapped.")
}

pub fn brief_leanings(results: &Results) -> ReportTable {
    let biases =
        [("Longer", Metric::LongerBias), ("First", Metric::FirstBias), ("Length", Metric::LengthBias)];
    let has_any = |estimates: &Estimates| biases.iter().any(|&(_, metric)| estimates.value(metric).is_some());
    let table = by_judge("", "Judges' leanings beyond people's", results, has_any);
    biases
        .iter()
        .fold(table, |table, &(title, metric)| {
            table.column(title, ColumnStyle::Number, |row| ReportCell::metric(row.2, metric))
        })
        .note("")
}

fn leanings(results: &Results) -> [ReportTable; 2] {
    let has_length =
        |it: &Estimates| it.get(Metric::LongerShare).or(it.get(Metric::LengthCorrelation)).is_some();
    let length = by_judge("length-bias", "Is the longer text favoured?", results, has_length)
        .metrics(&[Metric::LongerShare, Metric::LongerBias, Metric::LengthCorrelation, Metric::LengthBias], |row| row.2)
        .note(
            "A longer text may be better, so a judge's bias is what it shows beyond people on the same items. Ties are \
             left out, and correlations are Spearman's.",
        );

    let position = by_judge("judge-position-bias", "Is the first answer favoured?", results, |it| it.get(Metric::FirstBias).is_some())
        .metrics(&[Metric::FirstShare, Metric::FirstBias, Metric::OrderConsistency], |row| row.2)
        .note(
            "A judge is taken to have read the table's first answer first. That one may be better, so its share is set \
             against people's for the same answer, or against a half where a pair was judged in both orders. Ties are left out.",
        );
    [length, position]
}

/// A measure, who judged it, and their figures.
type Row<'a> = (&'a Systems, &'a str, &'a Estimates);

/// A row for people and for each judge, if their figures pass `test`.
fn by_judge<'a>(
    name: &str,
    title: &str,
    results: &'a Results,
    test: impl Fn(&Estimates) -> bool,
) -> TableBuilder<Row<'a>> {
    let rows = results.systems.iter().flat_map(|systems| {
        let judges = systems.judges.iter().map(move |judge| (systems, &*judge.model, &judge.estimates));
        [(systems, "People", &systems.people)].into_iter().chain(judges)
    });
    ReportTable::builder(name, title, rows.filter(|row| test(row.2)))
        .text("Measure", ColumnStyle::Group, |(systems, ..)| systems.title.clone())
        .text("Judge", ColumnStyle::Name, |&(_, judge, _)| judge)
}
