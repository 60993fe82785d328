//! What participants think, as a diverging bar chart and in counts.

use tacit_stats::share;

use super::{ReportBlock, ReportSection, figure, n};
use crate::analysis::{Metric, NumberFormat, Opinion, Results};
use crate::plot::{Diverging, RowLabel, ScoreSign};
use crate::render::table::{ColumnStyle, ReportCell, ReportTable};

pub const SECTION: ReportSection = ReportSection {
    name: "opinions",
    title: "What participants think",
    introduction: "Some answers, such as “I did not use it”, state a fact and give no view. They are grey in the chart, \
                   and no part of the shares in favour and against.",
    without_answers: true,
    blocks,
};

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let opinions = answered(results);
    if opinions.is_empty() {
        return Vec::new();
    }

    let rows = opinions.iter().map(|opinion| {
        let label = RowLabel {
            group: opinion.topic.clone(),
            name: opinion.title.clone(),
            note: n(opinion.answered()),
        };
        let segments =
            opinion.answers.iter().map(|answer| (ScoreSign::from_score(answer.score), answer.count));
        (label, segments.collect())
    });

    let chart = Diverging {
        axis: "Share of answers: against on the left, in favour on the right".into(),
        rows: rows.collect(),
    };
    let caption =
        "The answers to each question. A segment is one answer, and its number is how many gave it.";

    let answers =
        opinions.iter().flat_map(|opinion| opinion.answers.iter().map(move |answer| (opinion, answer)));
    let counts = ReportTable::builder("opinion-answers", "Every answer", answers)
        .text("Question", ColumnStyle::Group, |(opinion, _)| opinion.title.clone())
        .text("Answer", ColumnStyle::Name, |(_, answer)| answer.wording.clone())
        .count("People", |(_, answer)| answer.count)
        .column("Share", ColumnStyle::Number, |(opinion, answer)| {
            ReportCell::number(share(answer.count, opinion.answered()), NumberFormat::Percent)
        })
        .note("");

    vec![figure("opinions", caption, chart), shares(results, true).into(), counts.into()]
}

pub fn brief(results: &Results) -> ReportTable {
    shares(results, false)
}

fn answered(results: &Results) -> Vec<&Opinion> {
    results.study.iter().flat_map(|study| &study.opinions).filter(|opinion| opinion.answered() > 0).collect()
}

fn shares(results: &Results, in_full: bool) -> ReportTable {
    ReportTable::builder("opinion-shares", "Views for and against", answered(results))
        .text("Question", ColumnStyle::Name, |opinion| opinion.title.clone())
        .text(
            "As asked",
            ColumnStyle::Prose,
            |opinion| {
                if in_full { opinion.question.clone() } else { String::new() }
            },
        )
        .count("Answers", |opinion| opinion.answered())
        .count("Views", |opinion| opinion.views())
        .metrics(&[Metric::Favourable, Metric::Unfavourable], |opinion| &opinion.estimates)
        .note("Shares are of the views, which include neutral ones.")
}
