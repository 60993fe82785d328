//! What adaptive collection would have saved.

use tacit_base::text::words::grouped;

use super::{ReportBlock, ReportSection};
use crate::analysis::{NumberFormat, Results};
use crate::render::table::{ColumnStyle, ReportCell, ReportTable};

pub const SECTION: ReportSection = ReportSection {
    name: "stopping",
    title: "Were all these votes needed?",
    introduction: "An item whose votes agree early on gains little from more of them.",
    without_answers: false,
    blocks: |results| vec![ReportBlock::Table(table(results))],
};

pub fn table(results: &Results) -> ReportTable {
    let replay = results.stopping;
    let rules = replay.iter().flat_map(|it| [("Default", it.default), ("Plain, which keeps ties", it.plain)]);
    ReportTable::builder("stopping", "Stopping each item once it is settled", rules)
        .text("Rule", ColumnStyle::Name, |(rule, _)| *rule)
        .column("Votes saved", ColumnStyle::Number, |(_, it)| ReportCell::optional(it.saved, NumberFormat::Percent))
        .column("Labels changed", ColumnStyle::Number, |(_, it)| ReportCell::optional(it.changed, NumberFormat::Percent))
        .column("Ties decided", ColumnStyle::Number, |(_, it)| ReportCell::optional(it.ties_decided, NumberFormat::Percent))
        .note(&format!(
            "Averaged over {} random orders of each item's votes. Labels changed is a share of the untied items, and \
             ties decided of the tied ones, which get a label by the luck of the order.",
            grouped(replay.map_or(0, |it| it.orders))
        ))
}
