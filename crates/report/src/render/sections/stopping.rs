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
    let replay = results.stopping.map(|it| it.unweighted);
    let weighted = results.stopping.and_then(|it| it.weighted);
    let all_votes = replay.and_then(|it| it.gold_accuracy_of_all_votes);
    let mut rules = Vec::from_iter(
        replay.iter().flat_map(|it| [("Default", it.default), ("Plain, which keeps ties", it.plain)]),
    );
    rules.extend(weighted.map(|it| ("Weighing raters", it.outcome)));

    let mut note = format!(
        "Averaged over {} random orders of each item's votes. Labels changed is a share of the untied items, and \
         ties decided of the tied ones, which get a label by the luck of the order.",
        grouped(replay.map_or(0, |it| it.orders))
    );
    if let Some(weighted) = weighted {
        note += &format!(
            " Weighing raters is averaged over {}. It pays for four votes on a random {} of the items, and is only for \
             questions that have a true answer.",
            grouped(weighted.orders),
            NumberFormat::Percent.show(weighted.reliability_share)
        );
    }

    let percent = |share| ReportCell::optional(share, NumberFormat::Percent);
    let table = ReportTable::builder("stopping", "Stopping each item once it is settled", rules)
        .text("Rule", ColumnStyle::Name, |(rule, _)| *rule)
        .column("Votes saved", ColumnStyle::Number, |(_, it)| percent(it.saved))
        .column("Labels changed", ColumnStyle::Number, |(_, it)| percent(it.changed))
        .column("Ties decided", ColumnStyle::Number, |(_, it)| percent(it.ties_decided));
    let Some(all_votes) = all_votes else { return table.note(&note) };
    table.column("Right against gold", ColumnStyle::Number, |(_, it)| percent(it.gold_accuracy)).note(&format!(
        "{note} Against gold a tie is a toss among its leaders; so counted, the plurality of all votes is right on {}.",
        NumberFormat::Percent.show(all_votes)
    ))
}
