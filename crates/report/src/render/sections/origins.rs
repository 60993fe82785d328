//! Relations by their origin, and those that people missed.

use tacit_base::text::words::sentence_case;

use super::{ReportBlock, ReportSection, figure, n, title_of};
use crate::analysis::{Acceptance, LogicEffectVerdict, Metric, OriginRate, Results};
use crate::plot::{IntervalPoint, Intervals, RowLabel};
use crate::render::table::{ColumnStyle, ReportTable};

pub const SECTION: ReportSection = ReportSection {
    name: "origins",
    title: "Did the logic help?",
    introduction: "The model extracted some relations from the text. The rules then inferred more, and found conflicts \
                   in which some were rejected. Participants saw all three kinds alike. The logic helps if they accept \
                   what it inferred, and do not accept what it rejected.",
    without_answers: false,
    blocks,
};

pub const LISTS: ReportSection = ReportSection {
    name: "lists",
    title: "What people added",
    introduction: "Agreement covers only what was asked about. An entry here may be missing from the source, or be in \
                   it and not on this participant's page.",
    without_answers: false,
    blocks: lists,
};

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let points = rates(results).map(|(acceptance, rate)| IntervalPoint {
        label: RowLabel { group: acceptance.source.clone(), name: origin(rate), note: n(rate.items) },
        value: rate.estimates.value(Metric::Acceptance),
        interval: rate.estimates.interval(Metric::Acceptance),
        ..IntervalPoint::default()
    });
    let chart =
        Intervals { axis: "Accepted by people".into(), points: points.collect(), ..Intervals::default() };
    if chart.points.is_empty() {
        return Vec::new();
    }

    let logic = ReportTable::builder("logic", "The changes that the logic made", results.study.iter().flat_map(|it| &it.acceptance))
        .text("Model", ColumnStyle::Name, |it| it.source.clone())
        .count("Changes", |it| it.logic.changes)
        .metrics(&[Metric::Upheld, Metric::SignP], |it| &it.logic.estimates)
        .text("Verdict", ColumnStyle::Name, |it| match it.logic.verdict {
            LogicEffectVerdict::Helped => "helped",
            LogicEffectVerdict::Harmed => "did harm",
            LogicEffectVerdict::Unclear => "not shown",
        })
        .count("Left out", |it| it.logic.left_out)
        .note(
            "A change is a relation that the rules inferred or a conflict cost, counted once however it was worded. \
             Left out are items that say another relation the other way round, and a person's rejections. \
             Above 50%, the logic mends more than it breaks. A verdict \
             needs both an interval that leaves out 50% and p < 0.05. Forms sample the origins evenly, so on a long \
             text the changes are not in the proportions of the whole graph, and neither are the items behind MHA.",
        );

    let caption = "The share of relations that the consensus accepts, by origin. n counts untied relations.";
    vec![figure("acceptance", caption, chart), table(results).into(), logic.into()]
}

pub fn table(results: &Results) -> ReportTable {
    ReportTable::builder("acceptance-by-origin", "Acceptance by origin", rates(results))
        .text("Model", ColumnStyle::Group, |(acceptance, _)| acceptance.source.clone())
        .text("Origin", ColumnStyle::Name, |(_, rate)| origin(rate))
        .count("Items", |(_, rate)| rate.items)
        .metrics(&[Metric::Acceptance, Metric::AcceptanceShare], |(_, rate)| &rate.estimates)
        .count("Ties", |(_, rate)| rate.ties)
        .note(
            "The first rate is a share of untied items. The second is each item's share of votes, averaged. Where \
             resampling gives the first no interval, as with one passage, it has Wilson's, \
             which takes relations to be independent.",
        )
}

fn rates(results: &Results) -> impl Iterator<Item = (&Acceptance, &OriginRate)> {
    let sources = results.study.iter().flat_map(|study| &study.acceptance);
    sources.flat_map(|acceptance| acceptance.origins.iter().map(move |rate| (acceptance, rate)))
}

fn origin(rate: &OriginRate) -> String {
    sentence_case(rate.origin.as_str())
}

fn lists(results: &Results) -> Vec<ReportBlock> {
    let table = ReportTable::builder(
        "lists",
        "The entries that people typed most often",
        results.study.iter().flat_map(|it| &it.lists),
    )
    .text("Measure", ColumnStyle::Group, |entry| title_of(results, &entry.measure))
    .text("Entry", ColumnStyle::Prose, |entry| entry.text.clone())
    .text("About", ColumnStyle::Name, |entry| entry.item.clone())
    .count("People", |entry| entry.people)
    .first(15)
    .note("Matching is by wording. Screen these for personal details before you share the report.");
    vec![table.into()]
}
